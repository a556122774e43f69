//! A spline's output as plain engine nodes.

use godot::classes::{ArrayMesh, CollisionShape3D, MeshInstance3D, MultiMeshInstance3D, StaticBody3D};
use godot::prelude::*;
use splineworks_path::Id;

use super::built::FilledChunk;
use super::collision::ChunkFaces;
use super::instances::{self, BatchMeshes};
use super::slot::Slot;
use super::{Appearance, BodySettings, Built, collision};
use crate::control::relative_transform;
use crate::{convert, surfaces};

/// `built` must be a whole build.
pub fn bake(
    node: &Gd<MeshInstance3D>,
    built: Built,
    body_settings: &BodySettings,
    appearance: &Appearance,
) -> Gd<Node3D> {
    let chunks = || built.new_chunks.iter().map(|(_, chunk)| chunk).enumerate();
    let instances = || built.new_instances.iter().map(|(_, instances)| instances);
    let first_surfaces = chunks().take(1).flat_map(|(_, first)| &first.chunk.surfaces);
    let settings =
        appearance.read_for(node, first_surfaces.map(|surface| convert::material(surface.material)).collect());

    let mut root = Node3D::new_alloc();
    root.set_name(&format!("{}Baked", node.get_name()));
    root.set_transform(node.get_transform());
    let adopt = |parent: Gd<Node>, mut child: Gd<Node>, name: &str| {
        child.set_name(name);
        parent.clone().add_child(&child);
        child.set_owner(&root);
    };
    for (index, filled) in chunks().filter(|(_, filled)| !filled.surfaces.is_empty()) {
        let (mut mesh, mut instance) = (ArrayMesh::new_gd(), MeshInstance3D::new_alloc());
        filled.hint_lightmap_size(&mut mesh);
        surfaces::upload(&mut mesh, &filled.surfaces);
        instance.set_mesh(&mesh);
        settings.apply(&instance);
        adopt(root.clone().upcast(), instance.upcast(), &Slot::name(index));
    }
    let mut meshes = BatchMeshes::default();
    for (index, batch) in instances().flat_map(|instances| &instances.batches).enumerate() {
        let mut instance = MultiMeshInstance3D::new_alloc();
        instance.set_multimesh(&meshes.multimesh(batch));
        settings.apply(&instance);
        adopt(root.clone().upcast(), instance.upcast(), &format!("Instances{index}"));
    }
    for number in collision::numbers(built.bodies) {
        let mut body = StaticBody3D::new_alloc();
        body_settings.apply(number, &mut body);
        adopt(root.clone().upcast(), body.clone().upcast(), &collision::name(number));
        for (index, FilledChunk { chunk, .. }) in chunks().filter(|(_, filled)| filled.chunk.collides_in(number)) {
            let mut holder = CollisionShape3D::new_alloc();
            holder.set_shape(&ChunkFaces::new(Id::default(), chunk, &chunk.whole(number)).to_shape());
            adopt(body.clone().upcast(), holder.upcast(), &format!("Shape{index}"));
        }
    }
    for (index, scene) in instances().flat_map(|instances| &instances.scenes).enumerate() {
        let Some(mut instance) = instances::instantiate(scene.source) else { continue };
        let transform = convert::transform(scene.transform) * instance.get_transform();
        instance.set_transform(transform);
        let has_file = !instance.get_scene_file_path().is_empty();
        adopt(root.clone().upcast(), instance.clone().upcast(), &format!("Scene{index}"));
        // A scene with no file of its own can only be saved node by node.
        if !has_file {
            let parts = instance.find_children_ex("*").owned(false).done();
            let is_its_own = |part: &Gd<Node>| part.get_owner().is_none_or(|owner| owner == instance.clone().upcast());
            parts.iter_shared().filter(is_its_own).for_each(|mut part| part.set_owner(&root));
        }
    }
    root
}

/// Puts a node's bake under `root`, which stands for `space` and comes to own it.
pub fn gather(root: &Gd<Node3D>, space: &Gd<Node3D>, node: Gd<Node3D>, bake: impl FnOnce() -> Gd<Node3D>) {
    let (transform, mut baked) = (relative_transform(&node, space), bake());
    baked.set_transform(transform);
    root.clone().add_child_ex(&baked).force_readable_name(true).done();
    let (owner, parts) = (Some(baked.clone().upcast()), baked.find_children("*"));
    parts.iter_shared().filter(|part| part.get_owner() == owner).for_each(|mut part| part.set_owner(root));
    baked.set_owner(root);
}
