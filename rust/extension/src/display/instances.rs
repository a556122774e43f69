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
pub struct BatchMeshes(Vec<BatchMesh>);

struct BatchMesh {
    asset: Arc<Asset>,
    mirrored: bool,
    mesh: Gd<ArrayMesh>,
}

impl BatchMeshes {
    fn mesh(&mut self, batch @ Batch { asset, mirrored, .. }: &Batch) -> Gd<ArrayMesh> {
        if let Some(known) = self.0.iter().find(|known| Arc::ptr_eq(&known.asset, asset) && known.mirrored == *mirrored)
        {
            return known.mesh.clone();
        }
        let mesh = surfaces::mesh_of(&batch.mesh());
        self.0.push(BatchMesh { asset: asset.clone(), mirrored: *mirrored, mesh: mesh.clone() });
        mesh
    }

    pub fn multimesh(&mut self, batch: &Batch) -> Gd<MultiMesh> {
        // Each instance has its transform's rows, then any colour, then any custom data.
        let stride = 12 + 4 * (usize::from(batch.has_colors) + usize::from(batch.has_distances));
        let mut buffer = PackedFloat32Array::new();
        buffer.resize(stride * batch.transforms.len());
        for (index, (out, &transform)) in
            buffer.as_mut_slice().chunks_exact_mut(stride).zip(&batch.transforms).enumerate()
        {
            out[..12].copy_from_slice(&convert::rows(transform));
            let Some(VertexAttributes { color, along }) = batch.marks.get(index) else { continue };
            if batch.has_colors {
                out[12..16].copy_from_slice(&color.map(|channel| f32::from(channel) / 255.0));
            }
            if batch.has_distances {
                out[stride - 4..].copy_from_slice(&[along.x, along.y, 0.0, 0.0]);
            }
        }
        let mut multimesh = MultiMesh::new_gd();
        multimesh.set_transform_format(TransformFormat::TRANSFORM_3D);
        multimesh.set_use_colors(batch.has_colors);
        multimesh.set_use_custom_data(batch.has_distances);
        multimesh.set_mesh(&self.mesh(batch));
        multimesh.set_instance_count(batch.transforms.len() as i32);
        multimesh.set_buffer(&buffer);
        multimesh
    }
}

/// A new node that shows a mesh or a scene.
pub fn instantiate(source: u64) -> Option<Gd<Node3D>> {
    Some(match convert::object::<Resource>(source)?.try_cast::<PackedScene>() {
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
    })
}

struct LiveScene {
    node: InternalChild<Node3D>,
    /// The id and the version of the resource that it was made from.
    source: (u64, u32),
    own_transform: Transform3D,
}

/// The instances of one segment.
#[derive(Default)]
struct SegmentNodes {
    id: Id,
    batches: Vec<InternalChild<MultiMeshInstance3D>>,
    scenes: Vec<LiveScene>,
}

/// The nodes of a spline's instances. A changed segment's nodes are reused, in order along the path.
#[derive(Default)]
pub struct InstanceNodes {
    segments: Vec<SegmentNodes>,
    meshes: BatchMeshes,
    /// These two number the nodes' names.
    batches_made: usize,
    scenes_made: usize,
}

impl InstanceNodes {
    /// Adds the nodes that it makes to `loose`.
    pub fn show(
        &mut self,
        ids: &[Id],
        new: Vec<(Id, Instances)>,
        settings: &DrawSettings,
        loose: &mut Vec<InstanceId>,
    ) {
        let (mut spare, mut places) = (Vec::new(), Vec::new());
        let replace = |index: usize, old: Option<SegmentNodes>| {
            spare.extend(old);
            places.push(index);
            SegmentNodes { id: ids[index], ..SegmentNodes::default() }
        };
        let unused = realign(&mut self.segments, |segment| segment.id, ids, replace);
        let (mut batches, mut scenes) = (VecDeque::new(), BTreeMap::<_, VecDeque<LiveScene>>::new());
        for segment in spare.into_iter().chain(unused) {
            batches.extend(segment.batches.into_iter().filter(|batch| batch.get().is_some()));
            for scene in segment.scenes.into_iter().filter(|scene| scene.node.get().is_some()) {
                scenes.entry(scene.source).or_default().push_back(scene);
            }
        }
        let mut versions = BTreeMap::new();
        for (place, (_, instances)) in places.into_iter().zip(new) {
            for batch in &instances.batches {
                let node = batches.pop_front().unwrap_or_else(|| {
                    let node = MultiMeshInstance3D::new_alloc();
                    settings.apply(&node);
                    loose.push(node.instance_id());
                    self.batches_made += 1;
                    InternalChild::new(node, &format!("Instances{}", self.batches_made - 1))
                });
                if let Some(mut node) = node.get() {
                    node.set_multimesh(&self.meshes.multimesh(batch));
                }
                self.segments[place].batches.push(node);
            }
            for wanted in &instances.scenes {
                let version = || convert::object(wanted.source).as_ref().map_or(0, models::version);
                let source = (wanted.source, *versions.entry(wanted.source).or_insert_with(version));
                let scene = match scenes.get_mut(&source).and_then(VecDeque::pop_front) {
                    Some(spare) => spare,
                    None => {
                        let Some(node) = instantiate(wanted.source) else { continue };
                        loose.push(node.instance_id());
                        self.scenes_made += 1;
                        let (name, own_transform) = (format!("Scene{}", self.scenes_made), node.get_transform());
                        LiveScene { node: InternalChild::new(node, &name), source, own_transform }
                    }
                };
                if let Some(mut node) = scene.node.get() {
                    node.set_transform(convert::transform(wanted.transform) * scene.own_transform);
                }
                self.segments[place].scenes.push(scene);
            }
        }
        self.meshes.0.retain(|known| !self.segments.is_empty() && Arc::strong_count(&known.asset) > 1);
    }

    pub fn batches(&self) -> impl Iterator<Item = Gd<MultiMeshInstance3D>> {
        self.segments.iter().flat_map(|segment| &segment.batches).filter_map(InternalChild::get)
    }

    pub fn nodes(&self) -> impl Iterator<Item = Gd<Node3D>> {
        let scenes = self.segments.iter().flat_map(|segment| &segment.scenes).filter_map(|scene| scene.node.get());
        self.batches().map(Gd::upcast).chain(scenes)
    }

    pub fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }
}
