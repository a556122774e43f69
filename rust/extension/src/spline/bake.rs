//! A spline's output as plain engine nodes.

use godot::classes::{ArrayMesh, CollisionShape3D, MeshInstance3D, MultiMeshInstance3D, StaticBody3D};
use godot::prelude::*;

use super::copies::{self, BatchMeshes};
use super::job::Built;
use super::{Spline, collision};
use crate::{convert, surfaces};

impl Spline {
    pub fn bake(&self) -> Gd<Node3D> {
        let (node, shape) = (self.node(), self.shape());
        let (snapshot, fitted) = (&shape.input.snapshot, self.fitted(&shape));
        let Built { plan, changes, has_collision, .. } = self.job(&shape, &fitted, Vec::new()).run();
        let materials = changes[0].chunk.surfaces.iter().map(|surface| convert::material(surface.material)).collect();
        let look = self
            .output
            .try_borrow_mut()
            .map(|mut output| output.appearance.read_for(&node, materials))
            .unwrap_or_default();

        let mut root = Node3D::new_alloc();
        root.set_name(&format!("{}Baked", node.get_name()));
        root.set_transform(node.get_transform());
        let adopt = |parent: Gd<Node>, mut child: Gd<Node>, name: &str| {
            child.set_name(name);
            parent.clone().add_child(&child);
            child.set_owner(&root);
        };
        for change in changes.iter().filter(|change| !change.surfaces.is_empty()) {
            let (mut mesh, mut instance) = (ArrayMesh::new_gd(), MeshInstance3D::new_alloc());
            change.hint_lightmap_size(&mut mesh);
            surfaces::upload(&mut mesh, &change.surfaces);
            instance.set_mesh(&mesh);
            look.apply(&instance);
            adopt(root.clone().upcast(), instance.upcast(), &format!("Chunk{}", change.slot));
        }
        let mut meshes = BatchMeshes::default();
        for (index, batch) in plan.batches.iter().enumerate() {
            let mut instance = MultiMeshInstance3D::new_alloc();
            instance.set_multimesh(&meshes.multimesh(batch, &BatchMeshes::default()));
            look.apply(&instance);
            adopt(root.clone().upcast(), instance.upcast(), &format!("Instances{index}"));
        }
        if has_collision {
            let mut body = StaticBody3D::new_alloc();
            snapshot.body.apply(&mut body);
            adopt(root.clone().upcast(), body.clone().upcast(), "Collision");
            for (slot, shape) in
                changes.iter().filter_map(|change| Some((change.slot, collision::shape_of(&change.chunk)?)))
            {
                let mut holder = CollisionShape3D::new_alloc();
                holder.set_shape(&shape);
                adopt(body.clone().upcast(), holder.upcast(), &format!("Shape{slot}"));
            }
        }
        for (index, scene) in plan.scenes.iter().enumerate() {
            let Some((mut copy, own)) = copies::instantiate(scene.source) else { continue };
            copy.set_transform(convert::transform(scene.transform) * own);
            let is_instance = !copy.get_scene_file_path().is_empty();
            adopt(root.clone().upcast(), copy.clone().upcast(), &format!("Scene{index}"));
            // A scene with no file of its own can only be saved node by node.
            if !is_instance {
                let parts = copy.find_children_ex("*").owned(false).done();
                let is_its_own = |part: &Gd<Node>| part.get_owner().is_none_or(|owner| owner == copy.clone().upcast());
                parts.iter_shared().filter(is_its_own).for_each(|mut part| part.set_owner(&root));
            }
        }
        root
    }
}
