//! The tiles and fittings that are not merged into a spline's mesh: instanced, or live scenes.

use std::collections::BTreeMap;
use std::sync::Arc;

use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{ArrayMesh, Mesh, MeshInstance3D, MultiMesh, MultiMeshInstance3D, PackedScene};
use godot::prelude::*;
use splineworks_geometry::{Asset, Batch, LiveScene};

use super::appearance::Look;
use super::hidden::Hidden;
use crate::{convert, models, surfaces};

/// One mesh for each model, however many chunks draw it.
#[derive(Default)]
pub struct BatchMeshes(Vec<(Arc<Asset>, bool, Gd<ArrayMesh>)>);

impl BatchMeshes {
    /// The batch as a multimesh. `old` holds meshes that can be used again.
    pub fn multimesh(&mut self, batch: &Batch, old: &Self) -> Gd<MultiMesh> {
        let find = |meshes: &Self| {
            meshes
                .0
                .iter()
                .find(|known| Arc::ptr_eq(&known.0, &batch.asset) && known.1 == batch.mirrored)
                .map(|known| known.2.clone())
        };
        let mesh = find(self).unwrap_or_else(|| {
            let mesh = find(old).unwrap_or_else(|| surfaces::mesh_of(&batch.mesh()));
            self.0.push((batch.asset.clone(), batch.mirrored, mesh.clone()));
            mesh
        });
        let rows = batch
            .transforms
            .iter()
            .flat_map(|transform| (0..3).flat_map(|row| transform.to_cols_array_2d().map(|column| column[row])));
        let mut multimesh = MultiMesh::new_gd();
        multimesh.set_transform_format(TransformFormat::TRANSFORM_3D);
        multimesh.set_mesh(&mesh);
        multimesh.set_instance_count(batch.transforms.len() as i32);
        multimesh.set_buffer(&PackedFloat32Array::from(rows.collect::<Vec<f32>>()));
        multimesh
    }
}

#[derive(Default)]
pub struct Instances {
    nodes: Vec<Hidden<MultiMeshInstance3D>>,
    meshes: BatchMeshes,
}

impl Instances {
    pub fn show(&mut self, batches: &[Batch], look: &Look) {
        self.nodes.truncate(batches.len());
        for index in self.nodes.len()..batches.len() {
            let node = MultiMeshInstance3D::new_alloc();
            look.apply(&node);
            self.nodes.push(Hidden::new(node, &format!("Instances{index}")));
        }
        let old = std::mem::take(&mut self.meshes);
        for (node, batch) in self.nodes.iter().zip(batches) {
            node.get().iter_mut().for_each(|node| node.set_multimesh(&self.meshes.multimesh(batch, &old)));
        }
    }

    pub fn nodes(&self) -> &[Hidden<MultiMeshInstance3D>] {
        &self.nodes
    }
}

/// A new copy of a mesh or scene, and the transform that its root came with.
pub fn instantiate(source: u64) -> Option<(Gd<Node3D>, Transform3D)> {
    let node = match convert::object::<Resource>(source)?.try_cast::<PackedScene>() {
        Ok(scene) => scene.instantiate()?.try_cast::<Node3D>().unwrap_or_else(|root| {
            let mut holder = Node3D::new_alloc();
            holder.add_child(&root);
            holder
        }),
        Err(mesh) => {
            let mesh = mesh.try_cast::<Mesh>().ok()?;
            let mut instance = MeshInstance3D::new_alloc();
            instance.set_mesh(&mesh);
            instance.upcast()
        }
    };
    Some((node.clone(), node.get_transform()))
}

struct Pool {
    contents: u32,
    copies: Vec<(Hidden<Node3D>, Transform3D)>,
}

/// Live copies by source, in order along the path, kept from one rebuild to the next.
#[derive(Default)]
pub struct LiveScenes {
    pools: BTreeMap<u64, Pool>,
    made: usize,
}

impl LiveScenes {
    pub fn show(&mut self, scenes: &[LiveScene]) {
        let mut wanted: BTreeMap<u64, Vec<Transform3D>> = BTreeMap::new();
        scenes
            .iter()
            .for_each(|scene| wanted.entry(scene.source).or_default().push(convert::transform(scene.transform)));
        self.pools.retain(|source, _| wanted.contains_key(source));
        for (source, transforms) in wanted {
            let contents = convert::object(source).as_ref().map_or(0, models::contents);
            let pool = self.pools.entry(source).or_insert(Pool { contents, copies: Vec::new() });
            let is_current = std::mem::replace(&mut pool.contents, contents) == contents;
            pool.copies.retain(|(copy, _)| is_current && copy.get().is_some());
            pool.copies.truncate(transforms.len());
            for (node, own) in (pool.copies.len()..transforms.len()).map_while(|_| instantiate(source)) {
                self.made += 1;
                pool.copies.push((Hidden::new(node, &format!("Scene{}", self.made)), own));
            }
            for ((copy, own), transform) in pool.copies.iter().zip(transforms) {
                copy.get().iter_mut().for_each(|copy| copy.set_transform(transform * *own));
            }
        }
    }

    pub fn attach(&self, parent: &Gd<MeshInstance3D>) {
        self.pools.values().flat_map(|pool| &pool.copies).for_each(|(copy, _)| copy.attach(parent));
    }
}
