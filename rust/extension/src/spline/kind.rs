//! What differs from one class of spline to another.

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use glam::Affine3A;
use godot::classes::{MeshInstance3D, Path3D};
use godot::prelude::*;
use splineworks_layers::Style;
use splineworks_mesh::{Attachments, Joint, Options, Recipe};
use splineworks_path::{ControlPoints, End, Path, Probed, Result, Warnings};
use splineworks_scheduler::Host;

use super::{Gravity, Input, PointSource, Spline};
use crate::control::arrays::AttributeArray;
use crate::display::BodySettings;
use crate::properties::NodeRef;
use crate::sources::Sources;
use crate::world::{GroundSource, World};

pub type ArrayVisitor<'a> = dyn FnMut(&PackedVector3Array, &[&dyn AttributeArray]) + 'a;

/// A node whose properties describe a spline.
pub trait SplineNode {
    fn settings(&self) -> Settings;

    /// With none of the surfaces, which come from the layers in `settings`.
    fn body(&self) -> BodySettings;

    /// Lends the node's `points` and attribute arrays.
    fn arrays(&self, look: &mut ArrayVisitor);

    /// The properties that describe one end of the spline.
    fn end_properties(&self, end: End) -> &'static [&'static str];

    fn hosts(&self) -> Vec<Host>;

    fn joins_networks(&self) -> bool;
}

/// A snapshot of a node's properties, but for its points and its collision body.
pub struct Settings {
    pub kind: Rc<dyn Kind>,
    pub options: Options,
    /// An empty list of points that has `closed` and the end directions set.
    pub blank: ControlPoints,
    pub source_path: NodeRef<Path3D>,
    pub sources: Sources,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            kind: Rc::new(MeshKind { style: Arc::default(), ground: None, is_road: false, gravity: None }),
            options: Options::default(),
            blank: ControlPoints::default(),
            source_path: NodeRef::NONE,
            sources: Sources::default(),
        }
    }
}

/// One end of a spline, on its host.
#[derive(Clone, PartialEq)]
pub struct Joined {
    pub host: InstanceId,
    /// The index among the host's points, with its joints.
    pub point: usize,
    /// How far past that point a tee is.
    pub beyond: f64,
    /// Along the host.
    pub distance: f64,
    /// In the branch's space.
    pub joint: Joint,
    pub to_host: Affine3A,
}

#[derive(Clone, Default, PartialEq)]
pub struct Joints {
    pub ends: [Option<Joined>; 2],
    /// Where an end is fixed to a node that is on no pipe, that node's transform in the spline's space.
    pub sockets: [Option<Affine3A>; 2],
    /// How many points were put before and after the spline's own.
    pub added: [usize; 2],
}

impl Joints {
    pub fn is_fixed(&self, end: End) -> bool {
        self.ends[end].is_some() || self.sockets[end].is_some()
    }
}

/// The part of the settings that is a class's own.
pub trait Kind: Any {
    fn recipe(&self) -> Arc<dyn Recipe>;

    /// Whether its mesh depends on what `probe` finds.
    fn rests_on_world(&self) -> bool;

    /// None if the world cannot be asked yet.
    fn probe(&self, path: &Arc<Path>, world: Option<&World>) -> Option<Probed>;

    /// Whether other splines rest on this one. Two that both rest on the world would climb on each other,
    /// in an order that no one chose.
    fn is_scenery(&self) -> bool {
        !self.rests_on_world()
    }

    fn shapes_ground(&self) -> bool {
        false
    }

    fn wants_point_ups(&self) -> bool {
        false
    }

    /// What is wrong that no signal reports.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// The nodes elsewhere whose moves matter.
    fn watched(&self) -> [Option<Gd<Node3D>>; 2] {
        [None, None]
    }

    /// The transforms that `surround` depends on, besides those of the hosts.
    fn watched_transforms(&self, _node: &Gd<MeshInstance3D>) -> Vec<Transform3D> {
        Vec::new()
    }

    /// Fits the points to what is around them. The hosts have been read.
    fn surround(
        &self,
        _spline: &Spline,
        _refused: &[Host],
        _points: &mut Arc<ControlPoints>,
        _source: PointSource,
        _warnings: &mut Warnings,
    ) -> Joints {
        Joints::default()
    }

    /// Called in each frame, for as long as it has the node's internal processing on.
    fn process(&self, _spline: &Spline) {}

    fn physics_process(&self, _spline: &Spline) {}

    /// The branches have been read.
    fn attachments(&self, _spline: &Spline, _input: &Input, _sources: &mut Sources) -> Attachments {
        Attachments::default()
    }
}

/// The kind of a spline that draws a style.
pub struct MeshKind {
    pub style: Arc<Style>,
    pub ground: Option<GroundSource>,
    pub is_road: bool,
    /// Set if it hangs.
    pub gravity: Option<Gravity>,
}

impl Kind for MeshKind {
    fn recipe(&self) -> Arc<dyn Recipe> {
        self.style.clone()
    }

    fn rests_on_world(&self) -> bool {
        self.ground.is_some()
    }

    fn probe(&self, path: &Arc<Path>, world: Option<&World>) -> Option<Probed> {
        self.ground.as_ref()?.drape(&self.style, path, world)
    }

    fn shapes_ground(&self) -> bool {
        self.style.shapes_ground()
    }

    fn wants_point_ups(&self) -> bool {
        self.style.frame_mode == splineworks_path::FrameMode::PointUp
    }

    fn check(&self) -> Result<()> {
        self.ground.as_ref().map_or(Ok(()), GroundSource::check)
    }

    fn watched_transforms(&self, node: &Gd<MeshInstance3D>) -> Vec<Transform3D> {
        self.gravity.iter().map(|_| Gravity::turn_of(node)).collect()
    }

    fn surround(
        &self,
        spline: &Spline,
        _: &[Host],
        points: &mut Arc<ControlPoints>,
        _: PointSource,
        _: &mut Warnings,
    ) -> Joints {
        if let Some((gravity, node)) = self.gravity.zip(spline.node()) {
            gravity.pull(&node, points);
        }
        Joints::default()
    }

    fn attachments(&self, spline: &Spline, input: &Input, _sources: &mut Sources) -> Attachments {
        Attachments { slides: input.reading.settings.sources.slides(), ..spline.network_attachments() }
    }
}
