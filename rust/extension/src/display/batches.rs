//! Draws many splines together, in cells that the renderer culls. An edit redoes one cell, at the end of the frame.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Affine3A, IVec3};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{ArrayMesh, GeometryInstance3D, MeshInstance3D, MultiMesh};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use splineworks_mesh::{Chunk, Combined, Copies, ModelKey, combine};

use super::appearance::DrawSettings;
use super::batch::SplineBatch;
use super::mesh_readers::MeshReaders;
use crate::control::ancestors;
use crate::internal::{self, InternalChild};
use crate::workers::POOL;
use crate::{convert, surfaces};

/// Metres.
const CELL_SIZE: f32 = 26.0;
/// A cell with more is drawn in several parts, so that an edit takes no longer in a crowded level.
const MAX_MEMBERS: usize = 160;
const MAX_VERTICES: usize = 60_000;
/// Splines that are drawn in yet another way draw themselves.
const MAX_LOOKS: usize = 16;

/// What a spline gives the batches to draw.
#[derive(Default)]
pub struct Handed {
    pub(super) chunks: Vec<Arc<Chunk>>,
    /// Into the batches' space. It only turns and moves.
    pub(super) transform: Affine3A,
    /// None is the usual one.
    pub(super) look: Option<DrawSettings>,
}

/// One chunk of a spline.
struct Member {
    spline: InstanceId,
    chunk: Arc<Chunk>,
    transform: Affine3A,
    vertices: usize,
}

/// A cell, and the number of the look that its members share. None is the usual one.
type CellKey = (IVec3, Option<usize>);

/// What is drawn by one mesh, and one set of instances for each model.
#[derive(Default)]
struct Part {
    look: Option<usize>,
    members: Vec<Member>,
    nodes: Vec<InternalChild<SplineBatch>>,
}

#[derive(Default)]
struct Cells {
    parts: Vec<Part>,
    by_cell: FxHashMap<CellKey, Vec<usize>>,
    /// The parts that each spline is in.
    by_spline: FxHashMap<InstanceId, Vec<usize>>,
    changed: BTreeSet<usize>,
    looks: Vec<DrawSettings>,
    models: FxHashMap<ModelKey, Gd<ArrayMesh>>,
}

/// An internal child of the node whose splines it draws.
#[derive(GodotClass)]
#[class(tool, init, internal, base = Node3D)]
pub struct SplineBatches {
    holder: Option<InstanceId>,
    cells: RefCell<Cells>,
    _readers: Option<MeshReaders>,
}

#[godot_api]
impl SplineBatches {
    #[func(gd_self)]
    fn _flush(this: Gd<Self>) {
        let nodes = this.bind().cells.borrow_mut().redraw();
        let (id, holder) = (this.instance_id(), this.bind().holder);
        nodes.into_iter().for_each(|node| internal::attach(node, id));
        holder.into_iter().for_each(|holder| internal::attach(id, holder));
    }
}

impl SplineBatches {
    pub fn under(holder: InstanceId) -> InternalChild<Self> {
        InternalChild::new(
            Gd::from_object(Self {
                holder: Some(holder),
                cells: RefCell::default(),
                _readers: Some(MeshReaders::new()),
            }),
            "Batches",
        )
    }

    /// Those of the nearest node above that batches its splines, with that node.
    pub fn above(node: &Gd<MeshInstance3D>) -> Option<(InstanceId, InstanceId)> {
        let mut holders = ancestors(node).filter(|above| above.is_class("SplineManager") || above.is_class("PipeFill"));
        holders.find_map(|mut holder| {
            Some((holder.call("_get_batches", &[]).try_to::<Gd<Self>>().ok()?.instance_id(), holder.instance_id()))
        })
    }

    /// Takes a spline's chunks in place of any that it had. False if it cannot draw them so.
    pub(super) fn put(this: &Gd<Self>, spline: InstanceId, handed: &Handed) -> bool {
        let own = this.bind();
        let mut cells = own.cells.borrow_mut();
        let was_idle = cells.changed.is_empty();
        let is_taken = cells.put(spline, handed);
        if was_idle && !cells.changed.is_empty() {
            this.clone().upcast::<Object>().call_deferred("_flush", &[]);
        }
        is_taken
    }

    /// Plain nodes that draw what some splines would hand over, and those of the splines that they draw.
    pub fn bake(splines: Vec<(InstanceId, Handed)>) -> (Vec<Gd<GeometryInstance3D>>, Vec<InstanceId>) {
        let mut cells = Cells::default();
        let taken = splines.into_iter().filter(|(spline, handed)| cells.put(*spline, handed));
        let taken = taken.map(|(spline, _)| spline).collect();
        cells.redraw();
        let mut nodes = Vec::new();
        for part in &cells.parts {
            for node in part.nodes.iter().filter_map(|node| node.get()?.bind().to_plain()) {
                part.look.iter().for_each(|&look| cells.looks[look].apply(&node));
                nodes.push(node);
            }
        }
        (nodes, taken)
    }
}

impl Cells {
    fn put(&mut self, spline: InstanceId, Handed { chunks, transform, look }: &Handed) -> bool {
        for part in self.by_spline.remove(&spline).unwrap_or_default() {
            self.parts[part].members.retain(|member| member.spline != spline);
            self.changed.insert(part);
        }
        let look = look.as_ref().map(|look| {
            self.looks.iter().position(|known| known == look).unwrap_or_else(|| {
                self.looks.push(look.clone());
                self.looks.len() - 1
            })
        });
        if self.looks.len() > MAX_LOOKS {
            self.looks.pop();
            return false;
        }
        for chunk in chunks {
            let cell = (transform.transform_point3(chunk.anchor()) / CELL_SIZE).round().as_ivec3();
            let member =
                Member { spline, chunk: chunk.clone(), transform: *transform, vertices: chunk.own_vertex_count() };
            let has_room = |part: &Part| {
                let vertices: usize = part.members.iter().map(|member| member.vertices).sum();
                part.members.is_empty()
                    || (part.members.len() < MAX_MEMBERS && vertices + member.vertices <= MAX_VERTICES)
            };
            let parts = self.by_cell.entry((cell, look)).or_default();
            // One that is being redone anyway is the first choice.
            let fitting = parts.iter().rev().copied().filter(|&part| has_room(&self.parts[part]));
            let part = fitting.min_by_key(|part| !self.changed.contains(part)).unwrap_or_else(|| {
                parts.push(self.parts.len());
                self.parts.push(Part { look, ..Part::default() });
                self.parts.len() - 1
            });
            self.parts[part].members.push(member);
            self.by_spline.entry(spline).or_default().push(part);
            self.changed.insert(part);
        }
        true
    }

    /// Returns the nodes that it has made.
    fn redraw(&mut self) -> Vec<InstanceId> {
        let mut made = Vec::new();
        for number in std::mem::take(&mut self.changed) {
            let part = &mut self.parts[number];
            let look = part.look.map(|look| &self.looks[look]);
            let Combined { mut merged, copies } =
                combine(part.members.iter().map(|member| (&*member.chunk, member.transform)));
            merged.finish(&POOL);
            let mut drawn: Vec<Gd<Resource>> = Vec::new();
            if !merged.surfaces.is_empty() {
                drawn.push(surfaces::lasting_mesh_of(&merged).upcast());
            }
            for copies in &copies {
                let mesh = self.models.entry(copies.key).or_insert_with(|| mesh_of(copies));
                drawn.push(multimesh(mesh, &copies.transforms).upcast());
            }
            part.nodes.resize_with(drawn.len(), || new_node(look, &mut made));
            for (node, drawn) in part.nodes.iter().filter_map(InternalChild::get).zip(drawn) {
                SplineBatch::show(node, drawn);
            }
        }
        self.models.retain(|_, mesh| mesh.get_reference_count() > 1);
        made
    }
}

fn new_node(look: Option<&DrawSettings>, made: &mut Vec<InstanceId>) -> InternalChild<SplineBatch> {
    let node = SplineBatch::new_alloc();
    look.iter().for_each(|look| look.apply(&node));
    made.push(node.instance_id());
    let name = format!("Batch{}", node.instance_id());
    InternalChild::new(node, &name)
}

fn mesh_of(copies: &Copies) -> Gd<ArrayMesh> {
    let mut chunk = copies.mesh();
    chunk.finish(&POOL);
    surfaces::lasting_mesh_of(&chunk)
}

fn multimesh(mesh: &Gd<ArrayMesh>, transforms: &[Affine3A]) -> Gd<MultiMesh> {
    let rows: Vec<[f32; 12]> = transforms.iter().map(|&transform| convert::rows(transform)).collect();
    let mut multimesh = MultiMesh::new_gd();
    multimesh.set_transform_format(TransformFormat::TRANSFORM_3D);
    multimesh.set_mesh(mesh);
    multimesh.set_instance_count(rows.len() as i32);
    multimesh.set_buffer(&PackedFloat32Array::from(rows.as_flattened()));
    multimesh
}
