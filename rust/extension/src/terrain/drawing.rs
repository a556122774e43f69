//! Shows a height map that draws nothing itself.

use std::cell::RefCell;

use godot::classes::{Camera3D, EditorInterface, Engine, Material, MeshInstance3D};
use godot::prelude::*;
use splineworks_scheduler::Publish;
use splineworks_terrain::{TerrainMesher, Tiles};

use crate::adapters::EngineTerrain;
use crate::convert::{material_id, transform, vec3};
use crate::display::{BodySettings, Display, FilledChunk, Pace};
use crate::internal::{self, InternalChild};
use crate::workers::POOL;

/// Metres. The patches are chosen again when the camera has moved this far.
const EYE_STEP: f32 = 8.0;

struct DrawnGround {
    holder: InternalChild<MeshInstance3D>,
    display: Display,
    mesher: TerrainMesher,
    /// In the world, when the patches were chosen.
    eye: Option<Vector3>,
}

#[derive(Default)]
pub struct Drawing(RefCell<Option<DrawnGround>>);

impl Drawing {
    /// `changed` is None if any height may have.
    pub fn show(
        &self,
        parent: &Gd<Node3D>,
        subject: Option<(Box<dyn EngineTerrain>, Gd<Material>)>,
        changed: Option<&Tiles>,
    ) {
        let old = self.0.take().filter(|shown| shown.holder.get().is_some());
        let Some((terrain, material)) = subject else { return };
        let mut shown = old.unwrap_or_else(|| {
            let holder = InternalChild::new(MeshInstance3D::new_alloc(), "Ground");
            DrawnGround { holder, display: Display::default(), mesher: TerrainMesher::default(), eye: None }
        });
        let Some(mut holder) = shown.holder.get() else { return };
        shown.eye = eye_of(parent);
        let eye =
            shown.eye.map_or(glam::Vec3::INFINITY, |eye| terrain.grid().to_world.inverse().transform_point3(vec3(eye)));
        let update = shown.mesher.update(&*terrain, changed, material_id(Some(&material)), eye, &POOL);
        parent.clone().set_process_internal(shown.mesher.follows_eye());
        holder.set_as_top_level(true);
        holder.set_transform(transform(terrain.grid().to_world));
        shown.display.show(&mut holder, update.filled(FilledChunk::of_all), &BodySettings::default(), 1, Pace::AtOnce);
        shown.display.publish(&mut holder, Publish::All);
        shown.display.attach(&holder);
        self.0.replace(Some(shown));
        internal::attach(holder.instance_id(), parent.instance_id_unchecked());
    }

    /// Whether the camera has moved so far that other patches are wanted.
    pub fn is_behind(&self, parent: &Gd<Node3D>) -> bool {
        let is_far = |shown: &DrawnGround, eye: Vector3| shown.eye.is_none_or(|old| old.distance_to(eye) > EYE_STEP);
        self.0.borrow().as_ref().zip(eye_of(parent)).is_some_and(|(shown, eye)| is_far(shown, eye))
    }

    pub fn release(&self) {
        self.0.take();
    }
}

fn eye_of(node: &Gd<Node3D>) -> Option<Vector3> {
    let viewport = if Engine::singleton().is_editor_hint() {
        EditorInterface::singleton().get_editor_viewport_3d()?.upcast()
    } else {
        node.get_viewport()?
    };
    let camera: Gd<Camera3D> = viewport.get_camera_3d().filter(|camera| camera.is_inside_tree())?;
    Some(camera.get_global_position()).filter(|eye| eye.is_finite())
}
