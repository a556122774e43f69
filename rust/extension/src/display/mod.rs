//! What a spline shows: a mesh and a collision shape for each chunk, and the instances that are not merged.
//!
//! Almost any call here can run the user's code, which may free the spline.

mod appearance;
mod backlog;
mod bake;
mod batch;
mod batches;
mod batching;
mod built;
mod collision;
mod generated;
mod instances;
mod lightmap;
mod liquid;
mod mesh_readers;
mod pacing;
mod skeleton;
mod slot;

use std::cell::{Cell, Ref, RefCell};

pub use appearance::{Appearance, DrawSettings, UNIFORM_PREFIX};
pub use bake::{bake, gather};
pub use batches::{Handed, SplineBatches};
pub use built::{Built, FilledChunk};
pub use collision::BodySettings;
use generated::Generated;
pub use generated::{Summary, own_holder};
use glam::Affine3A;
use godot::classes::{MeshInstance3D, RenderingServer};
use godot::prelude::*;
use lightmap::save_chunk_count;
pub use lightmap::saved_chunk_count;
use liquid::Liquid;
pub use liquid::{Current, FILL};
pub use pacing::Pace;
use splineworks_scheduler::{CatchUp, Event, Publish};

pub struct Display {
    /// It is lent out whole, so that no borrow is held while the user's code runs.
    generated: Cell<Option<Box<Generated>>>,
    summary: RefCell<Summary>,
    appearance: RefCell<Appearance>,
    batching: batching::Batching,
    pub liquid: RefCell<Liquid>,
    /// The signature of the meshes that a lightmap was baked for, if the editor has found one.
    pub lightmapped: RefCell<Option<PackedFloat64Array>>,
}

impl Default for Display {
    fn default() -> Self {
        Self {
            generated: Cell::new(Some(Box::default())),
            summary: RefCell::default(),
            appearance: RefCell::default(),
            batching: batching::Batching::default(),
            liquid: RefCell::default(),
            lightmapped: RefCell::default(),
        }
    }
}

impl Display {
    /// Does nothing while it is lent out already.
    fn lend<R: Default>(&self, work: impl FnOnce(&mut Generated) -> R) -> R {
        let Some(mut generated) = self.generated.take() else { return R::default() };
        let result = work(&mut generated);
        self.generated.set(Some(generated));
        result
    }

    pub fn summary(&self) -> Ref<'_, Summary> {
        self.summary.borrow()
    }

    pub fn lightmap_signature(&self) -> PackedFloat64Array {
        lightmap::signature(&self.summary().meshes)
    }

    pub fn has_stale_lightmap(&self) -> bool {
        self.lightmapped.borrow().as_ref().is_some_and(|baked| !lightmap::is_same(&self.lightmap_signature(), baked))
    }

    /// A copy of the appearance, with the surface overrides that the node has now.
    pub fn appearance(&self, node: &Gd<MeshInstance3D>) -> Appearance {
        let mut appearance = self.appearance.borrow_mut();
        appearance.remember_overrides(node);
        appearance.clone()
    }

    /// Notes a property that is being set. True if other nodes or materials draw for the spline, and need it too.
    pub fn note(&self, property: &StringName, value: &Variant, has_junctions: bool) -> bool {
        let mut liquid = self.liquid.borrow_mut();
        if *property == FILL {
            liquid.fill = value.try_to_relaxed().ok();
            return true;
        }
        if self.is_under_batches() && (*property == "visibility_parent" || *property == "top_level") {
            return true;
        }
        self.appearance.borrow_mut().note(property, value)
            && (self.summary.borrow().has_instances || has_junctions || liquid.is_used() || self.is_under_batches())
    }

    /// The nodes that draw the chunks after the first.
    pub fn chunk_instances(&self) -> Vec<Gd<MeshInstance3D>> {
        self.lend(|generated| generated.slots.iter().filter_map(slot::Slot::instance).collect())
    }

    /// Whether anything has ever been set that changes how it is drawn.
    pub fn is_restyled(&self) -> bool {
        self.appearance.borrow().is_restyled
    }

    /// On a spline with no liquid, `fill` is an instance uniform like any other.
    pub fn pass_on_fill(&self, node: &Gd<MeshInstance3D>) {
        self.draw_liquid(node);
        if let Some(fill) = self.liquid.borrow().fill_for_engine() {
            self.appearance.borrow_mut().note(&FILL.into(), &fill.to_variant());
            RenderingServer::singleton().instance_geometry_set_shader_parameter(
                node.get_instance(),
                "fill",
                &fill.to_variant(),
            );
        }
    }

    /// The renderer forgets the liquid's materials when a mesh or an override changes.
    pub fn draw_liquid(&self, node: &Gd<MeshInstance3D>) {
        if self.liquid.borrow().is_used() && node.is_instance_valid() {
            let chunks = self.chunk_instances();
            self.liquid.borrow_mut().draw(chunks.into_iter().chain([node.clone()]));
        }
    }

    /// Gives a lightmap that enters the tree with the spline the meshes that it will look for.
    pub fn reserve(&self, node: &mut Gd<MeshInstance3D>, count: usize) {
        self.lend(|generated| {
            generated.assign_mesh(node);
            if count > 1 {
                generated.show(Built::default(), &BodySettings::default(), count, Pace::AtOnce);
                generated.attach(&node.clone(), || self.appearance(node));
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
        self.lend(|generated| {
            generated.assign_mesh(node);
            generated.show(built, body, min_chunks, pace);
            // A network's junctions are in the order of their places, so any of them may have become the first.
            generated.assign_mesh(node);
            generated.summarise(&mut self.summary.borrow_mut());
        });
    }

    pub fn pose(&self, bones: &[Affine3A]) {
        self.lend(|generated| {
            if let Some(skeleton) = &mut generated.skeleton {
                skeleton.pose(bones);
            }
        });
    }

    /// Returns the scheduler's `Backlog`, if there is one.
    pub fn publish(&self, node: &mut Gd<MeshInstance3D>, publish: Publish) -> Option<Event> {
        self.announcing(node, |generated, node| {
            generated.catch_up_nearby(node);
            generated.publish(publish);
        })
    }

    /// Returns the scheduler's `Backlog`, if there still is one.
    pub fn catch_up(&self, node: &mut Gd<MeshInstance3D>, catch_up: CatchUp) -> Option<Event> {
        self.announcing(node, |generated, node| match catch_up {
            CatchUp::Nearby => generated.catch_up_nearby(node),
            CatchUp::NextStep => generated.take_steps(|_, taken| taken == 0),
        })
    }

    /// Does work that may emit a mesh's `changed`, and restores the surface overrides that the node then loses.
    fn announcing(
        &self,
        node: &mut Gd<MeshInstance3D>,
        work: impl FnOnce(&mut Generated, &Gd<MeshInstance3D>),
    ) -> Option<Event> {
        self.lend(|generated| work(generated, node));
        if node.is_instance_valid() {
            self.appearance.borrow().restore_overrides(node);
        }
        self.draw_liquid(node);
        self.update_batches(node);
        let distance = self.lend(|generated| generated.backlog.next_distance())?;
        Some(Event::Backlog(Some(distance)))
    }

    pub fn attach(&self, node: &Gd<MeshInstance3D>) {
        self.lend(|generated| generated.attach(node, || self.appearance(node)));
        self.draw_liquid(node);
        self.update_batches(node);
    }

    /// `saved` is the node that is saved: the one that draws, or its parent.
    pub fn prepare_to_save(&self, node: &Gd<MeshInstance3D>, saved: &Gd<Node>, is_lightmapped: bool) {
        self.lend(|generated| generated.own_instances(node));
        let count = if is_lightmapped { self.summary.borrow().meshes.len() } else { 0 };
        save_chunk_count(&mut saved.clone(), count);
    }

    pub fn release(&self) {
        self.generated.take();
    }
}
