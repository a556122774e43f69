//! What a display has put off to later frames. No old chunk goes until all that may replace it has come.

use glam::Vec3A;
use godot::classes::MeshInstance3D;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use splineworks_mesh::{Chunk, CollisionBatch};
use splineworks_path::{Bounds, Id};
use splineworks_scheduler::Publish;

use super::collision::Shape;
use super::slot::Slot;
use super::{Display, Pace, pacing};
use crate::surfaces::Filled;

/// The engine takes about a quarter of a millisecond over this many.
const BATCH_TRIANGLES: usize = 500;

/// A new chunk that is not all there yet.
pub struct Waiting {
    pub id: Id,
    bounds: Bounds,
    pub chunk: Chunk,
    pub surfaces: Option<Vec<Filled>>,
    /// From last to first.
    pub collision_batches: Vec<CollisionBatch>,
}

impl Waiting {
    pub fn new(id: Id, bounds: Bounds, chunk: Chunk, surfaces: Vec<Filled>) -> Self {
        let collision_batches = chunk.collision_batches(BATCH_TRIANGLES).into_iter().rev().collect();
        Self { id, bounds, chunk, surfaces: Some(surfaces), collision_batches }
    }
}

/// An old chunk that still stands in for new ones. Its slot may have been taken over.
pub struct Leaving {
    pub id: Id,
    pub bounds: Bounds,
    pub slot: Option<Slot>,
}

/// Distances are squared, and from the eye.
#[derive(Default)]
pub struct Backlog {
    /// The nearest is last.
    pub waiting: Vec<Waiting>,
    pub leaving: Vec<Leaving>,
    eye: Vec3A,
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.leaving.is_empty()
    }

    pub fn take_waiting(&mut self) -> FxHashMap<Id, Waiting> {
        self.waiting.drain(..).map(|waiting| (waiting.id, waiting)).collect()
    }

    /// Returns how far from the eye all must be done now, so that all within `near` is as it should be.
    pub fn look_from(&mut self, eye: Vec3A, near: f32) -> f32 {
        self.eye = eye;
        self.waiting.sort_by(|a, b| b.bounds.distance_squared(eye).total_cmp(&a.bounds.distance_squared(eye)));
        let in_the_way = self.leaving.iter().filter(|old| old.bounds.distance_squared(eye) <= near);
        in_the_way.map(|old| old.bounds.furthest_squared(eye)).fold(near, f32::max)
    }

    pub fn next_distance(&self) -> Option<f32> {
        self.waiting.last().map(|next| next.bounds.distance_squared(self.eye))
    }

    pub fn take_replaced(&mut self) -> Vec<Leaving> {
        let (next, eye) = (self.next_distance(), self.eye);
        self.leaving.extract_if(.., |old| next.is_none_or(|next| old.bounds.furthest_squared(eye) < next)).collect()
    }
}

impl Display {
    pub(super) fn catch_up_nearby(&mut self, node: &Gd<MeshInstance3D>) {
        if !self.backlog.is_empty() && node.is_instance_valid() {
            let (eye, near) = pacing::view_of(node);
            // Edits that come faster than the budget allows must not pile up.
            let is_swamped = self.backlog.leaving.len() > 2 * self.slots.len() + 8;
            let reach = self.backlog.look_from(eye, if is_swamped { f32::INFINITY } else { near });
            self.take_steps(|distance, _| distance <= reach);
        }
    }

    /// Uploads one mesh or makes one shape, for as long as the next one's distance and the steps so far allow.
    pub(super) fn take_steps(&mut self, goes_on: impl Fn(f32, usize) -> bool) {
        let (mut slots, mut shapes) = (std::mem::take(&mut self.slots), Vec::new());
        for taken in 0.. {
            let is_due = self.backlog.next_distance().is_some_and(|distance| goes_on(distance, taken));
            let Some(mut next) = self.backlog.waiting.pop_if(|_| is_due) else { break };
            match (next.surfaces.take(), slots.iter_mut().find(|slot| slot.id == next.id)) {
                (Some(surfaces), Some(slot)) => self.upload(slot, surfaces, Pace::AtOnce),
                _ => shapes.extend(next.collision_batches.pop().map(|batch| Shape::new(next.id, &next.chunk, &batch))),
            }
            self.backlog.waiting.extend((!next.collision_batches.is_empty()).then_some(next));
        }
        self.slots = slots;
        let replaced = self.backlog.take_replaced();
        let removed: Vec<Id> = replaced.iter().map(|old| old.id).collect();
        self.bodies.values_mut().for_each(|body| body.change(&removed, &shapes));
        replaced.into_iter().filter_map(|old| old.slot).for_each(|slot| self.empty(slot));
        self.announce(Publish::All);
    }
}
