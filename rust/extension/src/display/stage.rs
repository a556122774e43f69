//! Holds a display, and lends it out whole, so that no borrow is held while the user's code runs.

use std::cell::{Cell, Ref, RefCell};

use godot::classes::MeshInstance3D;
use godot::prelude::*;
use splineworks_scheduler::Publish;

use super::lightmap::save_chunk_count;
use super::{Appearance, BodySettings, Built, Display, Summary};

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
    fn lend(&self, work: impl FnOnce(&mut Display)) {
        if let Some(mut display) = self.display.take() {
            work(&mut display);
            self.display.set(Some(display));
        }
    }

    pub fn summary(&self) -> Ref<'_, Summary> {
        self.summary.borrow()
    }

    /// With the overrides that the node has now.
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
                display.show(Built::default(), &BodySettings::default(), count, false);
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
        streams: bool,
    ) {
        self.appearance.borrow_mut().remember_overrides(node);
        self.lend(|display| {
            display.assign_mesh(node);
            display.show(built, body, min_chunks, streams);
            display.summarise(&mut self.summary.borrow_mut());
        });
    }

    pub fn publish(&self, node: &mut Gd<MeshInstance3D>, publish: Publish) {
        self.lend(|display| display.publish(publish));
        if node.is_instance_valid() {
            self.appearance.borrow().restore_overrides(node);
        }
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
