//! The meshes, bodies and instances of one display, kept from one build to the next.

use std::collections::BTreeMap;
use std::sync::Arc;

use godot::classes::{ArrayMesh, Engine, MeshInstance3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use splineworks_mesh::Chunk;
use splineworks_path::{Bounds, Id, realign};
use splineworks_scheduler::Publish;

use super::appearance::{Appearance, DrawSettings};
use super::backlog::{Backlog, LeavingChunk, WaitingChunk};
use super::built::{Built, FilledChunk};
use super::collision::{self, Body, BodySettings, ChunkFaces};
use super::instances::InstanceNodes;
use super::lightmap;
use super::pacing::Pace;
use super::skeleton::Skeleton;
use super::slot::{ChangedMeshes, Slot};
use crate::internal;

/// What scripts may ask of the last build. It is kept apart, so that they can ask during the next.
#[derive(Default)]
pub struct Summary {
    pub meshes: Vec<Gd<ArrayMesh>>,
    pub vertex_count: usize,
    pub triangle_count: usize,
    pub bodies: Vec<Rid>,
    /// Whether other nodes draw for the spline.
    pub has_instances: bool,
}

#[derive(Default)]
pub(super) struct Generated {
    pub slots: Vec<Slot>,
    vertex_count: usize,
    triangle_count: usize,
    has_streams: bool,
    pub changed_meshes: ChangedMeshes,
    pub bodies: BTreeMap<u8, Body>,
    /// The chunks whose collision is still to be made.
    new_collision: BTreeMap<Id, Chunk>,
    /// The chunks whose collision is still to be removed.
    old_collision: Vec<Id>,
    pub backlog: Backlog,
    pub skeleton: Option<Skeleton>,
    /// The skeleton was replaced, so the node may still refer to the freed one.
    has_new_skeleton: bool,
    instances: InstanceNodes,
    /// What the instances were last given.
    settings: DrawSettings,
    /// The nodes that are still to be attached.
    unattached: Vec<InstanceId>,
    owns_instances: bool,
    needs_names: bool,
}

impl Generated {
    /// A lightmap is dropped if the mesh is replaced after it attaches, so this is done early, once.
    pub fn assign_mesh(&mut self, node: &mut Gd<MeshInstance3D>) {
        if self.slots.is_empty() {
            self.slots.push(Slot::new());
        }
        let mesh = &self.slots[0].mesh;
        if node.get_mesh().is_none_or(|assigned| assigned.instance_id() != mesh.instance_id()) {
            node.set_mesh(mesh);
        }
    }

    /// Draws a build, in at least `min_chunks` meshes. The rest is left to `publish` and `attach`.
    pub fn show(&mut self, built: Built, body_settings: &BodySettings, min_chunks: usize, mut pace: Pace) {
        let Built { mut chunk_ids, new_chunks, new_collision, instance_ids, new_instances, bodies } = built;
        chunk_ids.resize_with(chunk_ids.len().max(min_chunks), Id::unique);
        if let Some(bones) = new_chunks.first().map(|(_, filled)| filled.chunk.bones) {
            self.has_new_skeleton |= self.skeleton.is_some();
            self.skeleton = Skeleton::new(bones);
            if bones > 0 {
                pace = Pace::AtOnce;
            }
        }
        let mut new_chunks: FxHashMap<_, _> = new_chunks.into_iter().collect();
        let mut unfinished = self.backlog.waiting.drain(..).map(|chunk| (chunk.id, chunk)).collect();
        let mut slots = std::mem::take(&mut self.slots);
        let refill = |index: usize, spare: Option<Slot>| {
            let spare = spare.and_then(|spare| self.discard(spare, pace, &mut unfinished));
            let id = chunk_ids[index];
            self.fill(spare.unwrap_or_else(Slot::new), id, new_chunks.remove(&id).unwrap_or_default(), pace)
        };
        let unused = realign(&mut slots, |slot| slot.id, &chunk_ids, refill);
        self.has_streams |= pace == Pace::Streamed;
        for (index, slot) in slots.iter_mut().enumerate() {
            if slot.instance.is_some() != (index > 0) {
                self.unattached.extend(slot.seat(index, &self.settings));
            }
        }
        self.slots = slots;
        for slot in unused {
            if let Some(slot) = self.discard(slot, pace, &mut unfinished) {
                slot.clear(&mut self.changed_meshes);
            }
        }
        for (id, chunk) in new_collision {
            if let Some(waiting) = unfinished.get_mut(&id) {
                waiting.collision_batches.clear();
            }
            self.old_collision.push(id);
            self.new_collision.insert(id, chunk);
        }
        self.backlog.waiting.extend(unfinished.into_values());

        self.bodies.retain(|number, _| bodies >> number & 1 == 1);
        for number in collision::numbers(bodies) {
            let body = self.bodies.entry(number).or_insert_with(|| Body::new(number, &mut self.unattached));
            if let Some(mut node) = body.node.get() {
                body_settings.apply(number, &mut node);
            }
        }
        self.instances.show(&instance_ids, new_instances, &self.settings, &mut self.unattached);
    }

    /// Lets go of a slot's chunk. The slot is returned, unless its mesh must stay for now.
    fn discard(&mut self, slot: Slot, pace: Pace, unfinished: &mut FxHashMap<Id, WaitingChunk>) -> Option<Slot> {
        let Slot { id, bounds, .. } = slot;
        self.vertex_count -= slot.vertex_count;
        self.triangle_count -= slot.triangle_count;
        self.new_collision.remove(&id);
        if unfinished.remove(&id).is_some() || pace != Pace::Spread || bounds == Bounds::EMPTY {
            self.old_collision.push(id);
            return Some(slot);
        }
        let (stays, spare) = if slot.instance.is_some() { (Some(slot), None) } else { (None, Some(slot)) };
        self.backlog.leaving.push(LeavingChunk { id, bounds, slot: stays });
        spare
    }

    fn fill(&mut self, mut slot: Slot, id: Id, filled: FilledChunk, pace: Pace) -> Slot {
        slot.assign(id, &filled);
        self.vertex_count += slot.vertex_count;
        self.triangle_count += slot.triangle_count;
        let FilledChunk { chunk, surfaces, is_for_batches } = filled;
        self.needs_names |= chunk.lightmap_size != glam::UVec2::ZERO;
        if pace == Pace::Spread && slot.bounds != Bounds::EMPTY && !is_for_batches {
            self.backlog.waiting.push(WaitingChunk::new(id, slot.bounds, chunk, surfaces));
        } else {
            if !is_for_batches {
                slot.upload(surfaces, pace, &mut self.changed_meshes);
            } else if pace == Pace::Streamed || slot.mesh.get_surface_count() > 0 {
                // What changes in every frame is drawn by its own spline, and a mesh that was once asked for may be in use.
                slot.fill_deferred(pace, &mut self.changed_meshes);
            }
            if chunk.has_collision() {
                self.new_collision.insert(id, chunk);
            }
        }
        slot
    }

    /// None unless batches could draw all that it has.
    pub fn chunks_to_batch(&self) -> Option<Vec<Arc<Chunk>>> {
        let drawn = self.slots.iter().filter(|slot| slot.triangle_count > 0);
        drawn.map(|slot| slot.chunk.clone().filter(|_| !slot.is_streaming())).collect()
    }

    /// False if there was nothing to fill.
    pub fn fill_deferred(&mut self) -> bool {
        let filled = self.slots.iter_mut().map(|slot| slot.fill_deferred(Pace::AtOnce, &mut self.changed_meshes));
        let has_filled = filled.filter(|&has_filled| has_filled).count() > 0;
        if has_filled {
            self.announce(Publish::All);
        }
        has_filled
    }

    pub fn summarise(&mut self, summary: &mut Summary) {
        let drawn = self.slots.iter().filter(|slot| slot.triangle_count > 0);
        let ids = drawn.clone().map(|slot| slot.mesh.instance_id_unchecked());
        if !ids.eq(summary.meshes.iter().map(Gd::instance_id_unchecked)) {
            // Cloning a `Gd` calls the engine, so the last summary's references are reused.
            let mut known: FxHashMap<_, _> =
                summary.meshes.drain(..).map(|mesh| (mesh.instance_id_unchecked(), mesh)).collect();
            summary.meshes.extend(
                drawn.map(|slot| known.remove(&slot.mesh.instance_id_unchecked()).unwrap_or_else(|| slot.mesh.clone())),
            );
        }
        summary.vertex_count = self.vertex_count;
        summary.triangle_count = self.triangle_count;
        summary.bodies = self.bodies.values().filter_map(|body| body.node.get()).map(|body| body.get_rid()).collect();
        summary.has_instances = self.has_instances();
    }

    /// Makes the collision, and tells the engine of the new meshes.
    pub fn publish(&mut self, publish: Publish) {
        if publish == Publish::All && std::mem::take(&mut self.has_streams) {
            for slot in &mut self.slots {
                slot.end_stream(&mut self.changed_meshes);
            }
        }
        if publish != Publish::Drawing {
            let (added, removed) = (std::mem::take(&mut self.new_collision), std::mem::take(&mut self.old_collision));
            for (&number, body) in &mut self.bodies {
                body.change(&removed, &ChunkFaces::of_all(added.iter(), number));
            }
        }
        self.announce(publish);
    }

    pub fn announce(&mut self, publish: Publish) {
        // Instances learn how many surfaces a mesh has only from its `changed` signal.
        let due = self.changed_meshes.extract_if(|_, changed| {
            publish != Publish::Drawing || changed.old_surface_count != changed.mesh.get_surface_count()
        });
        for (_, mut changed) in due {
            changed.mesh.emit_changed();
            if let Some(mut instance) = changed.instance.filter(Gd::is_instance_valid) {
                self.settings.apply_overrides(&mut instance);
            }
        }
    }

    fn has_instances(&self) -> bool {
        self.slots.len() > 1 || !self.instances.is_empty()
    }

    /// Brings the internal children into the tree, looking as the spline does.
    pub fn attach(&mut self, node: &Gd<MeshInstance3D>, appearance: impl FnOnce() -> Appearance) {
        if self.has_instances() {
            let settings = appearance().read(node);
            if self.settings != settings {
                self.slots.iter().filter_map(Slot::instance).for_each(|instance| settings.apply(&instance));
                self.instances.batches().for_each(|batch| settings.apply(&batch));
                self.settings = settings;
            }
        }
        if std::mem::take(&mut self.has_new_skeleton) || self.skeleton.is_some() {
            Skeleton::attach(self.skeleton.as_ref(), node);
        }
        let has_new_nodes = !self.unattached.is_empty();
        for child in std::mem::take(&mut self.unattached) {
            internal::attach(child, node.instance_id_unchecked());
        }
        if std::mem::take(&mut self.needs_names) {
            lightmap::name_in_order(&self.slots);
        }
        if Engine::singleton().is_editor_hint()
            && node.is_instance_valid()
            && (has_new_nodes || self.owns_instances == is_root(node))
        {
            self.own_instances(node);
        }
    }

    /// The editor picks, lightmaps and exports only nodes that have an owner. But a scene saves
    /// whatever its root owns, so a spline that is a root owns nothing.
    pub fn own_instances(&mut self, node: &Gd<MeshInstance3D>) {
        self.owns_instances = !is_root(node);
        let owner = self.owns_instances.then(|| node.clone().upcast::<Node>());
        let instances = self.slots.iter().filter_map(Slot::instance).map(Gd::upcast).chain(self.instances.nodes());
        for instance in instances.filter(|instance| instance.get_parent().is_some() && instance.get_owner() != owner) {
            internal::set_owner(instance, owner.as_ref());
        }
    }
}

fn is_root(node: &Gd<impl Inherits<Node>>) -> bool {
    let node = node.upcast_ref();
    node.get_owner().is_none() || !node.get_scene_file_path().is_empty()
}

/// Gives the internal child that draws for a node an owner, since the editor picks, lightmaps and exports only what has
/// one. Under a root it gets none, because a scene would save what its root owns.
pub fn own_holder(holder: Gd<MeshInstance3D>, node: &Gd<Node3D>) {
    let owner = (!is_root(node)).then(|| node.clone().upcast::<Node>());
    if Engine::singleton().is_editor_hint() && holder.get_parent().is_some() && holder.get_owner() != owner {
        internal::set_owner(holder.upcast(), owner.as_ref());
    }
}
