//! Holds a display, and lends it out whole, so that no borrow is held while the user's code runs.

use std::cell::{Cell, Ref, RefCell};

use glam::Affine3A;
use godot::classes::MeshInstance3D;
use godot::prelude::*;
use splineworks_scheduler::{CatchUp, Event, Publish};

use super::lightmap::save_chunk_count;
use super::{Appearance, BodySettings, Built, Display, Pace, Summary};

pub struct Stage {
    display: Cell<Option<Box<Display>>>,
    summary: RefCell<Summary>,
    appearance: RefCell<Appearance>,
}

impl Default for Stage {
    fn default() -> Self {
        Self { display: Cell::new(Some(Box::default())), summary: RefCell::default(), appearance: RefCell::default() }
    }
}

impl Stage {
    /// Does nothing while the display is lent out already.
    fn lend<R: Default>(&self, work: impl FnOnce(&mut Display) -> R) -> R {
        let Some(mut display) = self.display.take() else { return R::default() };
        let result = work(&mut display);
        self.display.set(Some(display));
        result
    }

    pub fn summary(&self) -> Ref<'_, Summary> {
        self.summary.borrow()
    }

    /// A copy of the appearance, with the surface overrides that the node has now.
    pub fn appearance(&self, node: &Gd<MeshInstance3D>) -> Appearance {
        let mut appearance = self.appearance.borrow_mut();
        appearance.remember_overrides(node);
        appearance.clone()
    }

    /// Notes a property that is being set. True if other nodes draw for the spline and need it too.
    pub fn note(&self, property: &StringName, value: &Variant) -> bool {
        self.appearance.borrow_mut().note(property, value) && self.summary.borrow().has_instances
    }

    /// Gives a lightmap that enters the tree with the spline the meshes that it will look for.
    pub fn reserve(&self, node: &mut Gd<MeshInstance3D>, count: usize) {
        self.lend(|display| {
            display.assign_mesh(node);
            if count > 1 {
                display.show(Built::default(), &BodySettings::default(), count, Pace::AtOnce);
                display.attach(&node.clone(), || self.appearance(node));
            }
        });
    }

    pub fn show(
        &self,
        node: &mut Gd<MeshInstance3D>,
        built: Built,
        body: &BodySettings,
        min_chunks: usize,
        pace: Pace,
    ) {
        self.appearance.borrow_mut().remember_overrides(node);
        self.lend(|display| {
            display.assign_mesh(node);
            display.show(built, body, min_chunks, pace);
            display.summarise(&mut self.summary.borrow_mut());
        });
    }

    pub fn pose(&self, bones: &[Affine3A]) {
        self.lend(|display| {
            if let Some(skeleton) = &mut display.skeleton {
                skeleton.pose(bones);
            }
        });
    }

    /// Returns the scheduler's `Backlog`, if there is one.
    pub fn publish(&self, node: &mut Gd<MeshInstance3D>, publish: Publish) -> Option<Event> {
        self.announcing(node, |display, node| {
            display.catch_up_nearby(node);
            display.publish(publish);
        })
    }

    /// Returns the scheduler's `Backlog`, if there still is one.
    pub fn catch_up(&self, node: &mut Gd<MeshInstance3D>, catch_up: CatchUp) -> Option<Event> {
        self.announcing(node, |display, node| match catch_up {
            CatchUp::Nearby => display.catch_up_nearby(node),
            CatchUp::NextStep => display.take_steps(|_, taken| taken == 0),
        })
    }

    /// Does work that may emit a mesh's `changed`, and restores the surface overrides that the node then loses.
    fn announcing(
        &self,
        node: &mut Gd<MeshInstance3D>,
        work: impl FnOnce(&mut Display, &Gd<MeshInstance3D>),
    ) -> Option<Event> {
        self.lend(|display| work(display, node));
        if node.is_instance_valid() {
            self.appearance.borrow().restore_overrides(node);
        }
        let distance = self.lend(|display| display.backlog.next_distance())?;
        Some(Event::Backlog(Some(distance)))
    }

    pub fn attach(&self, node: &Gd<MeshInstance3D>) {
        self.lend(|display| display.attach(node, || self.appearance(node)));
    }

    /// `saved` is the node that is saved: the one that draws, or its parent.
    pub fn prepare_to_save(&self, node: &Gd<MeshInstance3D>, saved: &Gd<Node>, is_lightmapped: bool) {
        self.lend(|display| display.own_instances(node));
        let count = if is_lightmapped { self.summary.borrow().meshes.len() } else { 0 };
        save_chunk_count(&mut saved.clone(), count);
    }

    pub fn release(&self) {
        self.display.take();
    }
}
