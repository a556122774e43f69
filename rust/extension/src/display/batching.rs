//! Hands a spline's chunks to the batches above it, for as long as those can draw it.
//!
//! Its own meshes are then filled only if something asks for them.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use glam::{Affine3A, Mat3A};
use godot::classes::base_material_3d::{BillboardMode, Flags, Transparency};
use godot::classes::{BaseMaterial3D, Engine, Material, MeshInstance3D, RenderingServer};
use godot::prelude::*;
use splineworks_mesh::Chunk;

use super::batches::Handed;
use super::{Display, SplineBatches};
use crate::control::relative_transform;
use crate::convert::{affine, material};

/// A basis that is this near to a rotation is one.
const RIGID_TOLERANCE: f32 = 1e-4;

/// A spline that has moved in this many frames running draws itself from then on, since each move redraws a whole cell.
const RESTLESS_FRAMES: u32 = 5;

/// The last frame in which a spline moved among the batches, and in how many running it had then.
#[derive(Clone, Copy, Default)]
struct Moves {
    frame: u64,
    count: u32,
}

#[derive(Default)]
pub(super) struct Batching {
    /// The batches, and the node that they are under.
    above: Cell<Option<(InstanceId, InstanceId)>>,
    /// What the batches were last given.
    handed: RefCell<Option<Handed>>,
    moves: Cell<Moves>,
}

impl Handed {
    pub fn has_chunks(&self) -> bool {
        !self.chunks.is_empty()
    }

    fn is_same(&self, other: &Self) -> bool {
        self.chunks.iter().map(Arc::as_ptr).eq(other.chunks.iter().map(Arc::as_ptr))
            && (self.transform, &self.look) == (other.transform, &other.look)
    }
}

fn is_rigid(transform: Affine3A) -> bool {
    let basis = transform.matrix3;
    transform.is_finite()
        && basis.determinant() > 0.0
        && (basis * basis.transpose()).abs_diff_eq(Mat3A::IDENTITY, RIGID_TOLERANCE)
}

/// Whether it is mapped, turned or sorted by the node that it is drawn with.
fn needs_own_node(material: Gd<Material>) -> bool {
    material.try_cast::<BaseMaterial3D>().is_ok_and(|material| {
        let is_local = |triplanar, in_world| material.get_flag(triplanar) && !material.get_flag(in_world);
        is_local(Flags::UV1_USE_TRIPLANAR, Flags::UV1_USE_WORLD_TRIPLANAR)
            || is_local(Flags::UV2_USE_TRIPLANAR, Flags::UV2_USE_WORLD_TRIPLANAR)
            || material.get_billboard_mode() != BillboardMode::DISABLED
            || material.get_transparency() == Transparency::ALPHA
    })
}

impl Display {
    pub fn is_under_batches(&self) -> bool {
        self.batching.above.get().is_some()
    }

    pub fn find_batches(&self, node: &Gd<MeshInstance3D>) {
        let above = SplineBatches::above(node);
        self.batching.moves.take();
        if above != self.batching.above.get() {
            self.leave_batches(node.instance_id());
            self.batching.above.set(above);
            self.show_own(node, true);
        }
    }

    pub fn leave_batches(&self, spline: InstanceId) {
        if self.batching.handed.take().is_some()
            && let Some((batches, _)) = self.batches()
        {
            SplineBatches::put(&batches, spline, &Handed::default());
        }
    }

    fn batches(&self) -> Option<(Gd<SplineBatches>, Gd<Node3D>)> {
        let (batches, holder) = self.batching.above.get()?;
        Gd::try_from_instance_id(batches).ok().zip(Gd::try_from_instance_id(holder).ok())
    }

    /// Follows any change to its chunks, its place or how it is drawn.
    pub fn update_batches(&self, node: &Gd<MeshInstance3D>) {
        if !self.is_under_batches() || (self.summary().triangle_count == 0 && self.batching.handed.borrow().is_none()) {
            return;
        }
        let Some((batches, holder)) = self.batches().filter(|_| node.is_instance_valid() && node.is_inside_tree())
        else {
            return;
        };
        let Some(chunks) = self.lend(|generated| Some(generated.chunks_to_batch())) else { return };
        let wanted = chunks.and_then(|chunks| self.handing(node, &holder, chunks)).filter(|new| !self.is_restless(new));
        let is_same = |new: &Handed| self.batching.handed.borrow().as_ref().is_some_and(|old| new.is_same(old));
        match wanted.filter(|new| is_same(new) || SplineBatches::put(&batches, node.instance_id(), new)) {
            Some(handed) => _ = self.batching.handed.replace(Some(handed)),
            None => self.leave_batches(node.instance_id()),
        }
        let draws_itself = self.batching.handed.borrow().is_none();
        self.show_own(node, draws_itself);
    }

    /// Counts a move, if this is one.
    fn is_restless(&self, new: &Handed) -> bool {
        let old = self.batching.moves.get();
        if self.batching.handed.borrow().as_ref().is_some_and(|handed| handed.transform != new.transform) {
            let frame = Engine::singleton().get_process_frames();
            let count = match frame - old.frame {
                0 => old.count,
                1 => old.count + 1,
                _ => 1,
            };
            self.batching.moves.set(Moves { frame, count });
        }
        self.batching.moves.get().count >= RESTLESS_FRAMES
    }

    /// None if it must draw itself.
    pub fn handing(
        &self,
        node: &Gd<MeshInstance3D>,
        holder: &Gd<Node3D>,
        mut chunks: Vec<Arc<Chunk>>,
    ) -> Option<Handed> {
        let transform = affine(relative_transform(node, holder));
        let look = if self.is_restyled() { Some(self.appearance(node).read_shared(node)?) } else { None };
        let materials =
            chunks.iter().flat_map(|chunk| &chunk.surfaces).filter_map(|surface| material(surface.material));
        if !is_rigid(transform)
            || self.liquid.borrow().is_used()
            || materials.chain(node.get_material_override()).any(needs_own_node)
        {
            return None;
        }
        let mut link: Gd<Node3D> = node.clone().upcast();
        while link != *holder {
            // The batches move and hide with the holder, so the spline must too.
            if link.is_set_as_top_level() || !link.get_visibility_parent().is_empty() {
                return None;
            }
            if !link.is_visible() {
                chunks.clear();
            }
            link = link.get_parent()?.try_cast().ok()?;
        }
        Some(Handed { chunks, transform, look })
    }

    /// The editor picks a spline by its own mesh, so there that is always filled.
    fn show_own(&self, node: &Gd<MeshInstance3D>, is_shown: bool) {
        if is_shown || Engine::singleton().is_editor_hint() {
            self.fill_meshes(node);
        }
        if node.is_inside_tree() {
            RenderingServer::singleton()
                .instance_set_visible(node.get_instance(), is_shown && node.is_visible_in_tree());
        }
        // The engine would show these again whenever the spline is shown, and the editor picks only visible nodes.
        for instance in self.chunk_instances() {
            let layers = if is_shown { instance.get_layer_mask() } else { 0 };
            RenderingServer::singleton().instance_set_layer_mask(instance.get_instance(), layers);
        }
    }

    /// Fills those of its meshes that were left empty for the batches.
    pub fn fill_meshes(&self, node: &Gd<MeshInstance3D>) {
        if self.lend(super::Generated::fill_deferred) && node.is_instance_valid() {
            self.appearance.borrow().restore_overrides(&mut node.clone());
            self.draw_liquid(node);
        }
    }
}
