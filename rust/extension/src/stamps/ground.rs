//! Joins one terrain's `Stamps` to its images in the engine.

use std::collections::BTreeMap;

use godot::prelude::*;
use splineworks_scheduler::Event;
use splineworks_terrain::Stamps;

use super::copy::ShapedCopy;
use crate::adapters::{EngineTerrain, Upload};
use crate::schedule;
use crate::workers::POOL;

pub struct Ground {
    terrain: Box<dyn EngineTerrain>,
    pub stamps: Stamps,
    /// Only a height map has one, once something is stamped.
    pub(super) copy: Option<ShapedCopy>,
    /// The target of each `SplineTerrain` that shapes this ground.
    targets: BTreeMap<InstanceId, InstanceId>,
    uploads: Vec<Upload>,
}

// SAFETY: it is only used under its lock, by whichever thread has the terrain's nodes at the time. The engine counts
// references atomically.
unsafe impl Send for Ground {}

impl Ground {
    pub(super) fn new(terrain: Box<dyn EngineTerrain>) -> Self {
        Self { terrain, stamps: Stamps::default(), copy: None, targets: BTreeMap::new(), uploads: Vec::new() }
    }

    pub fn is_stamped_in_place(&self) -> bool {
        self.terrain.as_height_map().is_none()
    }

    pub fn join(&mut self, node: InstanceId, target: InstanceId) {
        self.targets.insert(node, target);
        self.stamps.join(schedule::key(node));
    }

    /// Takes a `SplineTerrain`'s stamps away.
    pub fn leave(&mut self, node: InstanceId) {
        if self.targets.len() == 1 && !self.is_stamped_in_place() {
            self.copy = None;
            self.stamps = Stamps::default();
        } else {
            self.follow_replaced_images();
            self.stamps.leave(schedule::key(node), self.terrain.grid());
            self.stamp();
            self.queue_upload();
        }
        self.targets.remove(&node);
    }

    /// Whether this still has the images and the heights that the terrain has, and the physics has its copy.
    pub fn is_current(&self, fresh: &dyn EngineTerrain) -> bool {
        self.terrain.has_same_images(fresh)
            && !self.terrain.was_edited_into(fresh)
            && self.copy.as_ref().is_none_or(ShapedCopy::is_in_body)
    }

    /// Replaces the adapter with a newly opened one, and notes what the user has edited meanwhile.
    pub fn adopt(&mut self, mut fresh: Box<dyn EngineTerrain>) {
        if !self.terrain.has_same_images(&*fresh) {
            self.copy = None;
            self.stamps.move_to_new_images(&mut *self.terrain, &mut *fresh);
        } else if self.terrain.was_edited_into(&*fresh) {
            self.stamps.find_edits(&*self.terrain, &*fresh);
        }
        self.queue_upload();
        self.terrain = fresh;
    }

    fn follow_replaced_images(&mut self) {
        if let Some(fresh) = self.terrain.reopen()
            && fresh.key() == self.terrain.key()
            && !self.terrain.has_same_images(&*fresh)
        {
            self.adopt(fresh);
        }
    }

    /// Shapes the tiles that need it.
    pub fn stamp(&mut self) {
        let Some(own) = self.terrain.as_height_map() else {
            return self.stamps.stamp_in_place(&mut *self.terrain, &POOL);
        };
        if self.copy.is_some() || self.stamps.has_beds() {
            self.uploads.extend(ShapedCopy::stamp(&mut self.copy, own, &mut self.stamps));
        }
    }

    pub fn has_patches(&self) -> bool {
        matches!(self.copy, Some(ShapedCopy::Patched(_)))
    }

    pub fn follow_collider(&mut self) {
        if let Some(ShapedCopy::Patched(patches)) = &mut self.copy {
            patches.follow_collider();
        }
    }

    pub(super) fn uncover(&mut self) {
        self.stamps.uncover(&mut *self.terrain);
    }

    pub fn lift(&mut self) {
        if !self.stamps.is_lifted() {
            self.follow_replaced_images();
            self.stamps.lift(&mut *self.terrain);
        }
    }

    /// Takes the stamps out of a resource that is about to be written. They go back later in the frame.
    pub(super) fn uncover_for_save(&mut self, resource: InstanceId) {
        if !self.is_stamped_in_place() {
            return;
        }
        self.follow_replaced_images();
        let Some(within) = self.terrain.tiles_in(resource) else { return };
        self.stamps.uncover_for_save(&mut *self.terrain, within);
        self.terrain.derive_images();
        for &node in self.targets.keys() {
            schedule::send(node, Event::Edited);
        }
    }

    pub(super) fn targets(&self) -> Vec<InstanceId> {
        self.targets.values().copied().collect()
    }

    pub(super) fn take_uploads(&mut self) -> Vec<Upload> {
        self.queue_upload();
        std::mem::take(&mut self.uploads)
    }

    fn queue_upload(&mut self) {
        let upload = self.terrain.take_upload(self.targets());
        self.uploads.push(upload);
    }
}
