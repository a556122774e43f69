//! What scripts may ask of a spline.

use std::rc::Rc;
use std::sync::Arc;

use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags};
use splineworks_mesh::PlacementKind;
use splineworks_path::{Problem, SegmentedPath, Warnings};
use splineworks_scheduler::Event;

use super::{Input, PointSource, Spline};
use crate::display::FILL;
use crate::{convert, schedule};

impl Spline {
    /// The input as it is now, whether or not the mesh has caught up.
    pub fn input(&self) -> Rc<Input> {
        if self.node().is_some_and(|node| !self.reader.is_current(self, &node)) {
            self.send(Event::Asked);
        }
        self.reader.input()
    }

    pub(super) fn spline_path_of(&self, input: &Input) -> Arc<SegmentedPath> {
        // Roads of one network would climb on each other, and so move the junctions that cut them.
        let is_apart = |id| schedule::network_of(id).is_none_or(|other| Some(other) != schedule::network_of(self.id));
        let is_scenery = |id| schedule::find::<Self>(id).is_some_and(|other| other.is_scenery() && is_apart(id));
        if input.kind().rests_on_world()
            && let Some(node) = self.node()
        {
            return input.spline_path(&node.upcast(), &is_scenery);
        }
        input.undraped.get().clone()
    }

    /// Whether other splines may rest on this one, as of its last reading.
    pub fn is_scenery(&self) -> bool {
        self.reader.input().kind().is_scenery()
    }

    pub fn spline_path(&self) -> Arc<SegmentedPath> {
        self.spline_path_of(&self.input())
    }

    /// The segmented path after every change that has been reported. It is quicker, since it asks no plain child whether it has moved.
    pub fn reported_path(&self) -> Arc<SegmentedPath> {
        if schedule::with_dirty_flags(self.id, |dirty| dirty.is_any) {
            self.spline_path()
        } else {
            self.spline_path_of(&self.reader.input())
        }
    }

    /// The splines whose paths depend directly on this one's.
    pub fn branches(&self) -> Vec<Rc<Self>> {
        schedule::find_all(|scheduler| scheduler.branches(schedule::key(self.id)))
    }

    pub(super) fn branch_nodes(&self) -> Vec<Gd<Node>> {
        self.branches().iter().filter_map(|branch| Some(branch.node()?.upcast())).collect()
    }

    pub fn control_nodes(&self) -> Array<Gd<Node3D>> {
        if self.has_child_points() { self.reader.children().nodes().iter().cloned().collect() } else { Array::new() }
    }

    pub(super) fn has_child_points(&self) -> bool {
        self.input().reading.source == PointSource::Children
    }

    pub(super) fn child(&self, index: usize) -> Option<Gd<Node3D>> {
        self.reader.children().nodes().get(index).cloned()
    }

    pub fn placements(&self) -> Array<VarDictionary> {
        let build = self.builder.builds.build.borrow();
        let placements = build.placements().map(|placement| {
            let kind = match placement.kind {
                PlacementKind::Connector => "connector",
                PlacementKind::End => "end",
                PlacementKind::Junction => "junction",
                PlacementKind::Support => "support",
                PlacementKind::Inline => "inline",
                PlacementKind::Straight => "straight",
                PlacementKind::Elbow => "elbow",
                PlacementKind::Tile => "tile",
            };
            vdict! {
                "kind" => kind,
                "transform" => convert::transform(placement.transform),
                "distance" => placement.distance,
                "template" => placement.template,
            }
        });
        placements.collect()
    }

    /// Nil unless it has a level of its own.
    pub fn fill(&self) -> Variant {
        self.display.liquid.borrow().fill.map(|fill| fill.to_variant()).unwrap_or_default()
    }

    /// The engine lists only a shader's instance uniforms, and a liquid's `fill` is none.
    pub fn liquid_properties(&self) -> Vec<PropertyInfo> {
        let mut usage = PropertyUsageFlags::EDITOR | PropertyUsageFlags::CHECKABLE;
        if self.display.liquid.borrow().fill.is_some() {
            usage |= PropertyUsageFlags::STORAGE | PropertyUsageFlags::CHECKED;
        } else if !self.reader.input().reading.settings.sources.has_liquid {
            return Vec::new();
        }
        let hint_info = PropertyHintInfo { hint: PropertyHint::RANGE, hint_string: "0,1,0.001".into() };
        vec![PropertyInfo { usage, hint_info, ..PropertyInfo::new_export::<f32>(FILL) }]
    }

    /// Says why a call had no answer, until the next such call or build.
    pub fn report(&self, problem: Option<Problem>) {
        self.call_problem.replace(problem);
        if let Some(mut node) = self.node() {
            node.update_configuration_warnings();
        }
    }

    /// The path's warnings are the input's. The mesh's are those of its last build.
    pub(super) fn problems(&self, input: &Input) -> Warnings {
        let settings = &input.reading.settings;
        let mut warnings = settings.sources.warnings.clone();
        warnings.extend(&input.reading.warnings);
        if settings.source_path.was_freed() {
            warnings.warn("The source_path node was freed, so the spline's own points are used.");
        }
        input.kind().check().unwrap_or_else(|problem| warnings.add(problem));
        warnings.extend(&self.spline_path_of(input).warnings());
        warnings.extend(&self.builder.problems());
        if !self.is_off() && self.display.has_stale_lightmap() {
            warnings.warn("The lightmap is stale, since it was baked for another mesh. Bake the LightmapGI again.");
        }
        if let Some(problem) = self.call_problem.borrow().clone() {
            warnings.add(problem);
        }
        warnings
    }

    pub(super) fn describe_problems(&self, input: &Input) -> PackedStringArray {
        let (problems, children) = (self.problems(input), self.reader.children());
        let label = |point: usize| {
            let Some(own) = input.own_point(point) else { return "at the junction".into() };
            match children.nodes().get(own) {
                Some(node) if input.reading.source == PointSource::Children && node.is_instance_valid() => {
                    format!("{own} ({})", node.get_name())
                }
                _ => own.to_string(),
            }
        };
        problems.iter().map(|problem| GString::from(&problem.describe(label))).collect()
    }

    pub fn warnings(&self) -> PackedStringArray {
        self.describe_problems(&self.input())
    }
}
