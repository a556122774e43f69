//! The tiles and fittings that are not merged into a spline's mesh: instanced, or live scenes.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{ArrayMesh, Mesh, MeshInstance3D, MultiMesh, MultiMeshInstance3D, PackedScene};
use godot::prelude::*;
use splineworks_mesh::{Asset, Batch, Instances, VertexAttributes};
use splineworks_path::{Id, realign};

use super::appearance::DrawSettings;
use crate::internal::InternalChild;
use crate::{convert, models, surfaces};

/// One mesh for each model, however many chunks draw it.
#[derive(Default)]
pub struct BatchMeshes(Vec<(Arc<Asset>, bool, Gd<ArrayMesh>)>);

impl BatchMeshes {
    pub fn multimesh(&mut self, batch: &Batch) -> Gd<MultiMesh> {
        let known = self.0.iter().find(|known| Arc::ptr_eq(&known.0, &batch.asset) && known.1 == batch.mirrored);
        let mesh = known.map(|known| known.2.clone()).unwrap_or_else(|| {
            let mesh = surfaces::mesh_of(&batch.mesh());
            self.0.push((batch.asset.clone(), batch.mirrored, mesh.clone()));
            mesh
        });
        let mut buffer = Vec::with_capacity(12 * batch.transforms.len());
        for (index, &transform) in batch.transforms.iter().enumerate() {
            buffer.extend(convert::rows(transform));
            if let Some(VertexAttributes { color, along }) = batch.marks.get(index) {
                buffer.extend(color.iter().filter(|_| batch.has_colors).map(|&channel| f32::from(channel) / 255.0));
                buffer.extend([along.x, along.y, 0.0, 0.0].into_iter().filter(|_| batch.has_distances));
            }
        }
        let mut multimesh = MultiMesh::new_gd();
        multimesh.set_transform_format(TransformFormat::TRANSFORM_3D);
        multimesh.set_use_colors(batch.has_colors);
        multimesh.set_use_custom_data(batch.has_distances);
        multimesh.set_mesh(&mesh);
        multimesh.set_instance_count(batch.transforms.len() as i32);
        multimesh.set_buffer(&PackedFloat32Array::from(buffer));
        multimesh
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

struct Scene {
    node: InternalChild<Node3D>,
    /// The source's id, and the state of it that this is a copy of.
    source: (u64, u32),
    own_transform: Transform3D,
}

/// The copies of one segment.
#[derive(Default)]
struct Group {
    id: Id,
    batches: Vec<InternalChild<MultiMeshInstance3D>>,
    scenes: Vec<Scene>,
}

/// The nodes of a spline's copies. Those of a segment that has changed are used again, in order along the path.
#[derive(Default)]
pub struct CopyNodes {
    groups: Vec<Group>,
    meshes: BatchMeshes,
    /// How many nodes have been made, which numbers their names.
    made: [usize; 2],
}

impl CopyNodes {
    /// Adds the nodes that it makes to `loose`.
    pub fn show(
        &mut self,
        ids: &[Id],
        new: Vec<(Id, Instances)>,
        settings: &DrawSettings,
        loose: &mut Vec<InstanceId>,
    ) {
        let (mut spare, mut places) = (Vec::new(), Vec::new());
        let unused = realign(
            &mut self.groups,
            |group| group.id,
            ids,
            |index, group| {
                spare.extend(group);
                places.push(index);
                Group { id: ids[index], ..Group::default() }
            },
        );
        let (mut batches, mut scenes) = (VecDeque::new(), BTreeMap::<_, VecDeque<Scene>>::new());
        for group in spare.into_iter().chain(unused) {
            batches.extend(group.batches.into_iter().filter(|batch| batch.get().is_some()));
            for scene in group.scenes.into_iter().filter(|scene| scene.node.get().is_some()) {
                scenes.entry(scene.source).or_default().push_back(scene);
            }
        }
        let mut contents = BTreeMap::new();
        for (place, (_, instances)) in places.into_iter().zip(new) {
            for batch in &instances.batches {
                let node = batches.pop_front().unwrap_or_else(|| {
                    let node = MultiMeshInstance3D::new_alloc();
                    settings.apply(&node);
                    loose.push(node.instance_id());
                    self.made[0] += 1;
                    InternalChild::new(node, &format!("Instances{}", self.made[0] - 1))
                });
                node.get().iter_mut().for_each(|node| node.set_multimesh(&self.meshes.multimesh(batch)));
                self.groups[place].batches.push(node);
            }
            for wanted in &instances.scenes {
                let state = || convert::object(wanted.source).as_ref().map_or(0, models::contents);
                let source = (wanted.source, *contents.entry(wanted.source).or_insert_with(state));
                let scene = scenes.get_mut(&source).and_then(VecDeque::pop_front).or_else(|| {
                    let (node, own_transform) = instantiate(wanted.source)?;
                    loose.push(node.instance_id());
                    self.made[1] += 1;
                    Some(Scene {
                        node: InternalChild::new(node, &format!("Scene{}", self.made[1])),
                        source,
                        own_transform,
                    })
                });
                let Some(scene) = scene else { continue };
                let transform = convert::transform(wanted.transform) * scene.own_transform;
                scene.node.get().iter_mut().for_each(|node| node.set_transform(transform));
                self.groups[place].scenes.push(scene);
            }
        }
        let is_needed = !self.groups.is_empty();
        self.meshes.0.retain(|(asset, ..)| is_needed && Arc::strong_count(asset) > 1);
    }

    pub fn batches(&self) -> impl Iterator<Item = Gd<MultiMeshInstance3D>> {
        self.groups.iter().flat_map(|group| &group.batches).filter_map(InternalChild::get)
    }

    pub fn nodes(&self) -> impl Iterator<Item = Gd<Node3D>> {
        let scenes = self.groups.iter().flat_map(|group| &group.scenes).filter_map(|scene| scene.node.get());
        self.batches().map(Gd::upcast).chain(scenes)
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }
}
