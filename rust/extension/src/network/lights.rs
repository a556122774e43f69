//! Shows a network's traffic lights.

use std::cell::{OnceCell, RefCell};

use godot::classes::base_material_3d::ShadingMode;
use godot::classes::{ArrayMesh, BoxMesh, MeshInstance3D, SphereMesh, StandardMaterial3D, SurfaceTool};
use godot::prelude::*;
use splineworks_roads::flat::at_height;
use splineworks_roads::{Light, LightPost};

use crate::convert::vector3;
use crate::internal::{self, InternalChild};

/// In the order of `Light`, from the top down.
const LAMPS: [Color; 3] =
    [Color::from_rgb(1.0, 0.12, 0.08), Color::from_rgb(1.0, 0.65, 0.05), Color::from_rgb(0.1, 1.0, 0.4)];
const HOUSING: Color = Color::from_rgb(0.1, 0.11, 0.11);
/// How much darker a lamp is while it is off.
const UNLIT: f64 = 0.82;
/// Metres.
const HEAD_HEIGHT: f32 = 3.0;
const LAMP_SPACING: f32 = 0.32;
const LAMP_RADIUS: f32 = 0.12;

struct ShownPost {
    post: LightPost,
    node: InternalChild<MeshInstance3D>,
    light: Option<Light>,
}

#[derive(Default)]
pub(super) struct Lights {
    posts: RefCell<Vec<ShownPost>>,
    /// One for each light.
    meshes: OnceCell<[Gd<ArrayMesh>; 3]>,
}

/// It faces +Z.
fn post_showing(lit: usize) -> Gd<ArrayMesh> {
    let mesh = ArrayMesh::new_gd();
    let add_surface = |parts: &[(Gd<godot::classes::Mesh>, Vector3)], color: Color, shading: ShadingMode| {
        let (mut tool, mut material) = (SurfaceTool::new_gd(), StandardMaterial3D::new_gd());
        for (part, place) in parts {
            tool.append_from(part, 0, Transform3D::new(Basis::IDENTITY, *place));
        }
        material.set_albedo(color);
        material.set_shading_mode(shading);
        tool.set_material(&material);
        tool.commit_ex().existing(&mesh).done();
    };
    let block = |size: Vector3, height: f32| {
        let mut block = BoxMesh::new_gd();
        block.set_size(size);
        (block.upcast(), Vector3::UP * height)
    };
    let housing = [
        block(Vector3::new(0.1, HEAD_HEIGHT, 0.1), 0.5 * HEAD_HEIGHT),
        block(Vector3::new(0.36, 1.05, 0.22), HEAD_HEIGHT),
    ];
    add_surface(&housing, HOUSING, ShadingMode::PER_PIXEL);
    let mut lamp = SphereMesh::new_gd();
    lamp.set_radius(LAMP_RADIUS);
    lamp.set_height(2.0 * LAMP_RADIUS);
    lamp.set_radial_segments(12);
    lamp.set_rings(6);
    for (index, color) in LAMPS.into_iter().enumerate() {
        let place = Vector3::new(0.0, HEAD_HEIGHT + LAMP_SPACING * (1.0 - index as f32), 0.5 * LAMP_RADIUS);
        add_surface(
            &[(lamp.clone().upcast(), place)],
            if index == lit { color } else { color.darkened(UNLIT) },
            ShadingMode::UNSHADED,
        );
    }
    mesh
}

impl Lights {
    pub fn show(&self, posts: impl Iterator<Item = LightPost>) {
        let mut old = self.posts.take();
        let shown = |post: LightPost| match old.iter().position(|shown| shown.post == post) {
            Some(index) => old.swap_remove(index),
            None => {
                let mut node = MeshInstance3D::new_alloc();
                node.set_position(vector3(post.foot.as_vec3()));
                node.set_basis(Basis::looking_at(-vector3(at_height(post.facing, 0.0).as_vec3())));
                let name = format!("Light{}", node.instance_id());
                ShownPost { post, node: InternalChild::new(node, &name), light: None }
            }
        };
        self.posts.replace(posts.map(shown).collect());
    }

    pub fn is_empty(&self) -> bool {
        self.posts.borrow().is_empty()
    }

    pub fn attach(&self, parent: InstanceId) {
        let nodes: Vec<InstanceId> = self.posts.borrow().iter().map(|shown| shown.node.id()).collect();
        nodes.into_iter().for_each(|node| internal::attach(node, parent));
    }

    pub fn follow(&self, clock: f64) {
        for shown in self.posts.borrow_mut().iter_mut() {
            let light = shown.post.phase.light(clock);
            if shown.light.replace(light) != Some(light)
                && let Some(mut node) = shown.node.get()
            {
                node.set_mesh(&self.meshes.get_or_init(|| [0, 1, 2].map(post_showing))[light as usize]);
            }
        }
    }

    pub fn release(&self) {
        self.posts.take();
    }
}
