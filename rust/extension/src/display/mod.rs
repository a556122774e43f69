//! What a spline shows: a mesh and a collision shape for each chunk, and the copies that are not merged.
//!
//! Almost any call here can run the user's code, which may free the spline.

mod appearance;
mod backlog;
mod bake;
mod built;
mod collision;
mod instances;
mod lightmap;
mod pacing;
mod skeleton;
mod slot;
mod stage;

use std::collections::BTreeMap;

use appearance::DrawSettings;
pub use appearance::{Appearance, UNIFORM_PREFIX};
use backlog::{Backlog, Leaving, Waiting};
pub use bake::{bake, gather};
pub use built::Built;
use built::FilledChunk;
pub use collision::BodySettings;
use collision::{Body, Shape};
use godot::classes::{ArrayMesh, Engine, MeshInstance3D};
use godot::prelude::*;
use instances::CopyNodes;
pub use lightmap::saved_chunk_count;
pub use pacing::Pace;
use rustc_hash::FxHashMap;
use skeleton::Skeleton;
use slot::Slot;
use splineworks_mesh::Chunk;
use splineworks_path::{Bounds, Id, realign};
use splineworks_scheduler::Publish;
pub use stage::Stage;

use crate::internal;
use crate::surfaces::{self, Filled};

/// What scripts may ask of the last build. It is kept apart, so that they can ask during the next.
#[derive(Default)]
pub struct Summary {
    pub meshes: Vec<Gd<ArrayMesh>>,
    /// Vertices and triangles.
    pub counts: [usize; 2],
    pub bodies: Vec<Rid>,
    /// Whether other nodes draw for the spline.
    pub has_instances: bool,
}

/// A mesh that is still to emit `changed`.
struct Unannounced {
    mesh: Gd<ArrayMesh>,
    instance: Option<Gd<MeshInstance3D>>,
    /// How many surfaces its instance thinks that it has.
    surfaces: i32,
}

#[derive(Default)]
struct Display {
    slots: Vec<Slot>,
    chunk_ids: Vec<Id>,
    counts: [usize; 2],
    /// Whether the meshes, or their order, differ from those of the last summary.
    is_rearranged: bool,
    has_streams: bool,
    unannounced: FxHashMap<InstanceId, Unannounced>,
    bodies: BTreeMap<u8, Body>,
    /// The chunks whose collision is still to be made.
    unsolid: BTreeMap<Id, Chunk>,
    /// Those whose collision is still to be removed.
    discarded: Vec<Id>,
    backlog: Backlog,
    skeleton: Option<Skeleton>,
    /// The node may still have one that is gone.
    has_new_skeleton: bool,
    instances: CopyNodes,
    /// What the instances were last given.
    settings: DrawSettings,
    /// The nodes that are still to be attached.
    loose: Vec<InstanceId>,
    owns_instances: bool,
    needs_names: bool,
}

impl Display {
    /// A lightmap is dropped if the mesh is replaced after it attaches, so this is done early, once.
    pub fn assign_mesh(&mut self, node: &mut Gd<MeshInstance3D>) {
        if self.slots.is_empty() {
            self.slots.push(Slot::new(0, &self.settings));
        }
        let mesh = &self.slots[0].mesh;
        if node.get_mesh().is_none_or(|assigned| assigned.instance_id() != mesh.instance_id()) {
            node.set_mesh(mesh);
        }
    }

    /// Draws a build, in at least `min_chunks` meshes. The rest is left to `publish` and `attach`.
    pub fn show(&mut self, built: Built, body: &BodySettings, min_chunks: usize, mut pace: Pace) {
        let Built { mut chunk_ids, new_chunks, new_collision, copy_ids, new_instances, bodies } = built;
        chunk_ids.resize_with(chunk_ids.len().max(min_chunks), Id::unique);
        if let Some(bones) = new_chunks.first().map(|(_, filled)| filled.chunk.bones) {
            self.has_new_skeleton |= self.skeleton.is_some();
            self.skeleton = Skeleton::new(bones);
            pace = if bones > 0 { Pace::AtOnce } else { pace };
        }
        let mut new_chunks: FxHashMap<_, _> = new_chunks.into_iter().collect();
        let (mut slots, mut unfinished) = (std::mem::take(&mut self.slots), self.backlog.take_waiting());
        let unused = realign(
            &mut slots,
            |slot| slot.id,
            &chunk_ids,
            |index, spare| {
                let spare = spare.and_then(|spare| self.discard(spare, pace, &mut unfinished));
                let id = chunk_ids[index];
                self.fill(index, spare, id, new_chunks.remove(&id).unwrap_or_default(), pace)
            },
        );
        self.is_rearranged |= !unused.is_empty();
        self.has_streams |= pace == Pace::Streamed;
        (self.slots, self.chunk_ids) = (slots, chunk_ids);
        for slot in unused {
            self.discard(slot, pace, &mut unfinished).into_iter().for_each(|slot| self.empty(slot));
        }
        for (id, chunk) in new_collision {
            if let Some(waiting) = unfinished.get_mut(&id) {
                waiting.collision_batches.clear();
            }
            self.discarded.push(id);
            self.unsolid.insert(id, chunk);
        }
        self.backlog.waiting.extend(unfinished.into_values());

        self.bodies.retain(|number, _| bodies >> number & 1 == 1);
        for number in collision::numbers(bodies) {
            let each = self.bodies.entry(number).or_insert_with(|| {
                let new = Body::new(number);
                self.loose.push(new.node.id());
                new
            });
            each.node.get().iter_mut().for_each(|node| body.apply(number, node));
        }
        self.instances.show(&copy_ids, new_instances, &self.settings, &mut self.loose);
    }

    /// Lets go of a slot's chunk. The slot is returned, unless its mesh must stay for now.
    fn discard(&mut self, slot: Slot, pace: Pace, unfinished: &mut FxHashMap<Id, Waiting>) -> Option<Slot> {
        let Slot { id, bounds, counts, .. } = slot;
        self.counts = [0, 1].map(|count| self.counts[count] - counts[count]);
        self.unsolid.remove(&id);
        if unfinished.remove(&id).is_some() || pace != Pace::Spread || bounds == Bounds::EMPTY {
            self.discarded.push(id);
            return Some(slot);
        }
        let (stays, spare) = if slot.instance.is_some() { (Some(slot), None) } else { (None, Some(slot)) };
        self.backlog.leaving.push(Leaving { id, bounds, slot: stays });
        spare
    }

    fn fill(&mut self, index: usize, spare: Option<Slot>, id: Id, filled: FilledChunk, pace: Pace) -> Slot {
        let mut slot = spare.unwrap_or_else(|| Slot::new(index, &self.settings));
        let (old_id, was_empty) = (slot.id, slot.counts[1] == 0);
        self.loose.extend(slot.instance.iter().filter(|_| old_id == Id::default()).map(|instance| instance.id()));
        slot.assign(id, &filled);
        self.counts = [0, 1].map(|count| self.counts[count] + slot.counts[count]);
        self.is_rearranged |= self.chunk_ids.get(index) != Some(&old_id) || was_empty != (slot.counts[1] == 0);
        let FilledChunk { chunk, surfaces } = filled;
        self.needs_names |= chunk.lightmap_size != glam::UVec2::ZERO;
        if pace == Pace::Spread && slot.bounds != Bounds::EMPTY {
            self.backlog.waiting.push(Waiting::new(id, slot.bounds, chunk, surfaces));
        } else {
            self.upload(&mut slot, surfaces, pace);
            self.unsolid.extend(chunk.has_collision().then_some((id, chunk)));
        }
        slot
    }

    fn upload(&mut self, slot: &mut Slot, surfaces: Vec<Filled>, pace: Pace) {
        let before = slot.mesh.get_surface_count();
        if slot.upload(surfaces, pace == Pace::Streamed) {
            self.note_upload(slot, before);
        }
    }

    fn empty(&mut self, mut slot: Slot) {
        self.unannounced.remove(&slot.mesh.instance_id());
        surfaces::upload(&mut slot.mesh, &[]);
    }

    fn note_upload(&mut self, slot: &Slot, surfaces: i32) {
        let unannounced = || Unannounced { mesh: slot.mesh.clone(), instance: slot.instance(), surfaces };
        self.unannounced.entry(slot.mesh.instance_id()).or_insert_with(unannounced);
    }

    pub fn summarise(&mut self, summary: &mut Summary) {
        if std::mem::take(&mut self.is_rearranged) {
            let drawn = self.slots.iter().filter(|slot| slot.counts[1] > 0);
            // Most are where they were, or close by, and to take a reference is a call into the engine.
            let mut known: FxHashMap<_, _> =
                summary.meshes.drain(..).map(|mesh| (mesh.instance_id_unchecked(), mesh)).collect();
            summary.meshes.extend(
                drawn.map(|slot| known.remove(&slot.mesh.instance_id_unchecked()).unwrap_or_else(|| slot.mesh.clone())),
            );
        }
        summary.counts = self.counts;
        summary.bodies = self.bodies.values().filter_map(|body| body.node.get()).map(|body| body.get_rid()).collect();
        summary.has_instances = self.has_instances();
    }

    /// Makes the collision, and tells the engine of the new meshes.
    pub fn publish(&mut self, publish: Publish) {
        if publish == Publish::All && std::mem::take(&mut self.has_streams) {
            let mut slots = std::mem::take(&mut self.slots);
            for slot in &mut slots {
                if slot.end_stream() {
                    self.note_upload(slot, slot.mesh.get_surface_count());
                }
            }
            self.slots = slots;
        }
        if publish != Publish::Drawing {
            let (unsolid, removed) = (std::mem::take(&mut self.unsolid), std::mem::take(&mut self.discarded));
            for (&number, body) in &mut self.bodies {
                let solid = unsolid.iter().filter(|(_, chunk)| chunk.collides_in(number));
                body.change(
                    &removed,
                    &solid.map(|(&id, chunk)| Shape::new(id, chunk, &chunk.whole(number))).collect::<Vec<_>>(),
                );
            }
        }
        self.announce(publish);
    }

    fn announce(&mut self, publish: Publish) {
        // Instances learn how many surfaces a mesh has only from its `changed` signal.
        let cannot_wait =
            |each: &Unannounced| publish != Publish::Drawing || each.surfaces != each.mesh.get_surface_count();
        for (_, mut each) in self.unannounced.extract_if(|_, each| cannot_wait(each)) {
            each.mesh.emit_changed();
            each.instance
                .iter_mut()
                .filter(|instance| instance.is_instance_valid())
                .for_each(|instance| self.settings.apply_overrides(instance));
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
        let has_new_nodes = !self.loose.is_empty();
        std::mem::take(&mut self.loose)
            .into_iter()
            .for_each(|child| internal::attach(child, node.instance_id_unchecked()));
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

pub fn is_root(node: &Gd<impl Inherits<Node>>) -> bool {
    let node = node.upcast_ref();
    node.get_owner().is_none() || !node.get_scene_file_path().is_empty()
}
