//! One state of a spline's input, and the path that it makes.

use std::any::Any;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use godot::prelude::*;
use splineworks_mesh::{Draping, LazyPath};
use splineworks_path::{ControlPoints, End, SegmentedPath, Warnings};

use super::kind::{Joints, Kind, Settings};
use crate::display::BodySettings;
use crate::world::{LastGround, World};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum PointSource {
    #[default]
    Arrays,
    Children,
    Path,
}

/// What was read from the scene.
#[derive(Clone, Default)]
pub struct Reading {
    pub settings: Rc<Settings>,
    pub body: Rc<BodySettings>,
    pub points: Arc<ControlPoints>,
    pub source: PointSource,
    pub joints: Joints,
    /// Where the node was in the world, if that matters.
    pub placement: Option<Transform3D>,
    pub warnings: Warnings,
}

impl PartialEq for Reading {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.settings, &other.settings)
            && Rc::ptr_eq(&self.body, &other.body)
            && (Arc::ptr_eq(&self.points, &other.points) || self.points == other.points)
            && (self.source, &self.joints, self.placement, &self.warnings)
                == (other.source, &other.joints, other.placement, &other.warnings)
    }
}

/// Never changes: an edit makes a new one.
pub struct Input {
    pub reading: Reading,
    /// The path through the points, before it is draped or given its supports.
    pub undraped: Arc<LazyPath>,
    pub draping: Draping,
    last_ground: LastGround,
}

impl Default for Input {
    fn default() -> Self {
        Self::new(Reading::default(), None)
    }
}

impl Input {
    /// Keeps what it can of what was worked out for the `earlier` input.
    pub fn new(reading: Reading, earlier: Option<&Self>) -> Self {
        let Settings { kind, options, .. } = &*reading.settings;
        let undraped =
            LazyPath::new(reading.points.clone(), kind.recipe(), *options, earlier.map(|old| &*old.undraped));
        let draping = match earlier {
            Some(Self { reading: old, draping, last_ground, .. }) if Rc::ptr_eq(&old.settings, &reading.settings) => {
                let has_moved = old.placement != reading.placement;
                let has_left_its_ground = has_moved && last_ground.has_stayed();
                draping.after_edit(has_moved, old.points == reading.points && !has_left_its_ground)
            }
            _ => Draping::default(),
        };
        let last_ground = earlier.map(|old| old.last_ground.clone()).unwrap_or_default();
        Self { reading, undraped: Arc::new(undraped), draping, last_ground }
    }

    /// The same input, with the world still to be asked.
    pub fn unprobed(&self) -> Self {
        let Self { reading, undraped, draping, last_ground } = self;
        Self {
            reading: reading.clone(),
            undraped: undraped.clone(),
            draping: draping.asked_again(),
            last_ground: last_ground.clone(),
        }
    }

    pub fn kind(&self) -> &dyn Kind {
        &*self.reading.settings.kind
    }

    pub fn kind_as<K: Kind>(&self) -> Option<&K> {
        (self.kind() as &dyn Any).downcast_ref()
    }

    /// The path as it lies in the world, or undraped until the world can be asked.
    pub fn spline_path(&self, node: &Gd<Node3D>, is_scenery: &dyn Fn(InstanceId) -> bool) -> Arc<SegmentedPath> {
        let distance = self.reading.placement.map_or(0.0, |placement| placement.origin.length());
        self.draping.ask(&self.undraped, distance, |path| {
            let placement = if node.is_instance_valid() { self.reading.placement } else { None };
            let world = placement.map(|placement| World {
                node: node.clone(),
                placement,
                is_scenery,
                last_ground: &self.last_ground,
            });
            self.kind().probe(path, world.as_ref())
        });
        self.draping.path().unwrap_or_else(|| self.undraped.get().clone())
    }

    /// The world was asked, and could not answer yet.
    pub fn is_provisional(&self) -> bool {
        self.draping.is_provisional()
    }

    /// The indices of the points that are the spline's own, and not joints.
    pub fn own_points(&self) -> Range<usize> {
        let Reading { points, joints, .. } = &self.reading;
        joints.added[End::Start]..points.positions.len() - joints.added[End::End]
    }

    pub fn own_point(&self, point: usize) -> Option<usize> {
        self.own_points().contains(&point).then(|| point - self.reading.joints.added[End::Start])
    }
}
