//! What a display has put off to later frames. No old chunk goes until all that may replace it has come.

use glam::Vec3A;
use godot::classes::MeshInstance3D;
use godot::prelude::*;
use splineworks_mesh::{Chunk, CollisionBatch};
use splineworks_path::{Bounds, Id};
use splineworks_scheduler::Publish;

use super::collision::ChunkFaces;
use super::slot::Slot;
use super::{Generated, Pace, pacing};
use crate::surfaces::Filled;

/// The engine takes about a quarter of a millisecond over this many.
const BATCH_TRIANGLES: usize = 500;

/// A new chunk that is not all there yet.
pub struct WaitingChunk {
    pub id: Id,
    bounds: Bounds,
    chunk: Chunk,
    surfaces: Option<Vec<Filled>>,
    /// From last to first.
    pub collision_batches: Vec<CollisionBatch>,
}

impl WaitingChunk {
    pub fn new(id: Id, bounds: Bounds, chunk: Chunk, surfaces: Vec<Filled>) -> Self {
        let collision_batches = chunk.collision_batches(BATCH_TRIANGLES).into_iter().rev().collect();
        Self { id, bounds, chunk, surfaces: Some(surfaces), collision_batches }
    }
}

/// An old chunk that still stands in for new ones. Its slot may have been taken over.
pub struct LeavingChunk {
    pub id: Id,
    pub bounds: Bounds,
    pub slot: Option<Slot>,
}

/// All its distances are squared, and measured from the camera.
#[derive(Default)]
pub struct Backlog {
    /// The nearest is last.
    pub waiting: Vec<WaitingChunk>,
    pub leaving: Vec<LeavingChunk>,
    eye: Vec3A,
}

impl Backlog {
    /// Sorts the chunks. Returns how far out they must be finished now, for nothing within `near` to be stale.
    fn look_from(&mut self, eye: Vec3A, near: f32) -> f32 {
        self.eye = eye;
        self.waiting.sort_by(|a, b| b.bounds.distance_squared(eye).total_cmp(&a.bounds.distance_squared(eye)));
        let in_the_way = self.leaving.iter().filter(|old| old.bounds.distance_squared(eye) <= near);
        in_the_way.map(|old| old.bounds.furthest_squared(eye)).fold(near, f32::max)
    }

    pub fn next_distance(&self) -> Option<f32> {
        self.waiting.last().map(|next| next.bounds.distance_squared(self.eye))
    }

    fn take_replaced(&mut self) -> Vec<LeavingChunk> {
        let (next, eye) = (self.next_distance(), self.eye);
        self.leaving.extract_if(.., |old| next.is_none_or(|next| old.bounds.furthest_squared(eye) < next)).collect()
    }
}

impl Generated {
    pub(super) fn catch_up_nearby(&mut self, node: &Gd<MeshInstance3D>) {
        let has_backlog = !self.backlog.waiting.is_empty() || !self.backlog.leaving.is_empty();
        if has_backlog && node.is_instance_valid() {
            let (eye, near) = pacing::view_of(node);
            // Edits that come faster than the budget allows must not pile up.
            let is_swamped = self.backlog.leaving.len() > 2 * self.slots.len() + 8;
            let reach = self.backlog.look_from(eye, if is_swamped { f32::INFINITY } else { near });
            self.take_steps(|distance, _| distance <= reach);
        }
    }

    /// Each step uploads one mesh or makes one shape. `goes_on` is given the next step's distance and the steps so far.
    pub(super) fn take_steps(&mut self, goes_on: impl Fn(f32, usize) -> bool) {
        let (mut steps, mut shapes) = (0, Vec::new());
        while self.backlog.next_distance().is_some_and(|distance| goes_on(distance, steps))
            && let Some(mut next) = self.backlog.waiting.pop()
        {
            if let Some(surfaces) = next.surfaces.take()
                && let Some(slot) = self.slots.iter_mut().find(|slot| slot.id == next.id)
            {
                slot.upload(surfaces, Pace::AtOnce, &mut self.changed_meshes);
            } else if let Some(batch) = next.collision_batches.pop() {
                shapes.push(ChunkFaces::new(next.id, &next.chunk, &batch));
            }
            if !next.collision_batches.is_empty() {
                self.backlog.waiting.push(next);
            }
            steps += 1;
        }
        let replaced = self.backlog.take_replaced();
        let removed: Vec<Id> = replaced.iter().map(|old| old.id).collect();
        self.bodies.values_mut().for_each(|body| body.change(&removed, &shapes));
        replaced.into_iter().filter_map(|old| old.slot).for_each(|slot| slot.clear(&mut self.changed_meshes));
        self.announce(Publish::All);
    }
}
