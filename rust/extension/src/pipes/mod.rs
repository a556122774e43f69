//! All that is particular to pipes: their joints, fittings, brackets, routes, graph, liquid and cables.

mod flowing;
pub mod graph;
mod joints;
pub mod overlaps;
pub mod plumbing;
mod routing;
pub mod settling;
mod simulation;

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;

pub use flowing::Flowing;
use godot::classes::MeshInstance3D;
use godot::prelude::*;
pub use joints::hosts;
pub use routing::{RouteRequest, find_route, visit_pipes};
pub use simulation::Simulation;
use splineworks_mesh::{Attachments, Inline, Recipe};
use splineworks_path::{ControlPoints, End, Path, Probed, Warnings};
use splineworks_pipes::Pipe;
use splineworks_scheduler::Host;

use crate::control::{FittedPoint, relative_transform, world_transform};
use crate::convert::{affine, vec3};
use crate::properties::NodeRef;
use crate::sources::Sources;
use crate::spline::{Gravity, Input, Joints, Kind, PointSource, Spline};
use crate::world::{Rays, World};

pub struct PipeKind {
    pub pipe: Arc<Pipe>,
    /// `start_point` and `end_point`.
    pub end_points: [NodeRef<Node3D>; 2],
    pub support_mask: u32,
    /// In world space, if the pipe hangs.
    pub gravity: Option<Gravity>,
    pub simulation: Rc<Simulation>,
    pub kept: Kept,
}

/// Answers that are worked out once.
#[derive(Default)]
pub struct Kept {
    reach: OnceCell<f32>,
    last_trace: Cell<Option<graph::LastTrace>>,
}

impl PipeKind {
    /// From the centre line to the outside of the bundle. Zero if there is no pipe.
    fn reach(&self) -> f32 {
        *self.kept.reach.get_or_init(|| self.pipe.reach().unwrap_or(0.0))
    }
}

impl Kind for PipeKind {
    fn recipe(&self) -> Arc<dyn Recipe> {
        self.pipe.clone()
    }

    fn rests_on_world(&self) -> bool {
        self.pipe.support_spacing != 0.0
    }

    fn probe(&self, path: &Arc<Path>, world: Option<&World>) -> Option<Probed> {
        self.pipe.find_footings(path, affine(world?.placement), &mut Rays::new(world?, self.support_mask)?)
    }

    fn is_scenery(&self) -> bool {
        false
    }

    fn watched(&self) -> [Option<Gd<Node3D>>; 2] {
        self.end_points.each_ref().map(NodeRef::get)
    }

    fn watched_transforms(&self, node: &Gd<MeshInstance3D>) -> Vec<Transform3D> {
        let ends = self.end_points.iter().filter_map(|end| joints::in_reach(node, end));
        let in_world =
            self.gravity.map(|_| if self.pipe.simulated { world_transform(node) } else { Gravity::turn_of(node) });
        ends.map(|end| relative_transform(&end, node)).chain(in_world).collect()
    }

    fn surround(
        &self,
        spline: &Spline,
        refused: &[Host],
        points: &mut Arc<ControlPoints>,
        source: PointSource,
        warnings: &mut Warnings,
    ) -> Joints {
        let Some(node) = spline.node() else { return Joints::default() };
        if let Some(gravity) = self.gravity {
            gravity.pull(&node, points);
        }
        let joints = self.join(&node, refused, points, warnings);
        if source == PointSource::Children {
            joints::mark_branched(spline, &joints, points);
        }
        self.simulation.shape(self, &node.upcast(), points, warnings);
        joints
    }

    fn process(&self, spline: &Spline) {
        if let Some(node) = spline.node() {
            self.simulation.process(spline, &node.upcast());
        }
    }

    fn physics_process(&self, spline: &Spline) {
        if let Some(node) = spline.node() {
            self.simulation.physics_process(self, &node.upcast());
        }
    }

    fn attachments(&self, spline: &Spline, input: &Input, sources: &mut Sources) -> Attachments {
        let (joints, has_children) = (&input.reading.joints, input.reading.source == PointSource::Children);
        let points = if has_children { spline.reader.children().with_fittings() } else { Vec::new() };
        let mut inlines = Vec::new();
        // Reading a model runs its scripts, which may free a point.
        for FittedPoint { index, node, basis } in points.into_iter().filter(|point| point.node.is_instance_valid()) {
            let Some(model) = node.bind().inline_model(sources) else { continue };
            let point = index + joints.added[End::Start];
            inlines.push(Inline { point, model, up: vec3(basis.col_b()), back: vec3(basis.col_c()) });
        }
        Attachments {
            inlines,
            branches: joints::branches(spline),
            landings: self.landings(input),
            ..Attachments::default()
        }
    }
}
