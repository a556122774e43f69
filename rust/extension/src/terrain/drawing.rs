//! Shows a height map that draws nothing itself.

use std::cell::RefCell;

use godot::classes::{Camera3D, EditorInterface, Engine, MeshInstance3D};
use godot::prelude::*;
use splineworks_scheduler::Publish;
use splineworks_terrain::{GroundLook, TerrainMesher, Tiles};

use crate::adapters::EngineTerrain;
use crate::convert::{transform, vec3};
use crate::display::{BodySettings, Display, FilledChunk, Pace, own_holder, saved_chunk_count};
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

impl DrawnGround {
    fn new() -> Self {
        let holder = InternalChild::new(MeshInstance3D::new_alloc(), "Ground");
        Self { holder, display: Display::default(), mesher: TerrainMesher::default(), eye: None }
    }
}

#[derive(Default)]
pub struct Drawing(RefCell<Option<DrawnGround>>);

impl Drawing {
    /// `changed` is None if any height may have.
    pub fn show(
        &self,
        parent: &Gd<Node3D>,
        subject: Option<(Box<dyn EngineTerrain>, GroundLook)>,
        changed: Option<&Tiles>,
    ) {
        let old = self.0.take().filter(|shown| shown.holder.get().is_some());
        let Some((terrain, look)) = subject else { return };
        let mut shown = old.unwrap_or_else(DrawnGround::new);
        let Some(mut holder) = shown.holder.get() else { return };
        shown.eye = eye_of(parent);
        let eye =
            shown.eye.map_or(glam::Vec3::INFINITY, |eye| terrain.grid().to_world.inverse().transform_point3(vec3(eye)));
        let update = shown.mesher.update(&*terrain, changed, look, eye, &POOL);
        parent.clone().set_process_internal(shown.mesher.follows_eye());
        holder.set_as_top_level(true);
        holder.set_transform(transform(terrain.grid().to_world));
        shown.display.show(&mut holder, update.filled(FilledChunk::of_all), &BodySettings::default(), 1, Pace::AtOnce);
        shown.display.publish(&mut holder, Publish::All);
        shown.display.attach(&holder);
        self.0.replace(Some(shown));
        internal::attach(holder.instance_id(), parent.instance_id_unchecked());
        if look.texel_size.is_some() {
            self.prepare_to_save(parent, true);
        }
    }

    /// Gives a lightmap that enters the tree with the terrain the meshes that it will look for.
    pub fn reserve(&self, parent: &Gd<Node3D>) {
        if self.0.borrow().is_some() {
            return;
        }
        let shown = DrawnGround::new();
        let Some(mut holder) = shown.holder.get() else { return };
        internal::attach(holder.instance_id(), parent.instance_id());
        shown.display.reserve(&mut holder, saved_chunk_count(parent));
        self.0.replace(Some(shown));
    }

    /// Lets the editor's lightmapper see the meshes, and notes how many there are.
    pub fn prepare_to_save(&self, parent: &Gd<Node3D>, is_lightmapped: bool) {
        if !Engine::singleton().is_editor_hint() || !parent.is_instance_valid() {
            return;
        }
        let Some(shown) = self.0.take() else { return };
        if let Some(holder) = shown.holder.get() {
            if is_lightmapped {
                own_holder(holder.clone(), parent);
            }
            shown.display.prepare_to_save(&holder, &parent.clone().upcast(), is_lightmapped);
        }
        self.0.replace(Some(shown));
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
