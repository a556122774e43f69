//! One state of a spline's input, and the path that it makes.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use godot::prelude::*;
use splineworks_mesh::{Options, Recipe};
use splineworks_path::{ControlPoints, SegmentedPath, Warnings};

use super::kind::{Joints, Kind, Settings};
use crate::world::World;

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
            && (Arc::ptr_eq(&self.points, &other.points) || self.points == other.points)
            && (self.source, &self.joints, self.placement, &self.warnings)
                == (other.source, &other.joints, other.placement, &other.warnings)
    }
}

/// A segmented path that is measured once, by whichever thread needs it first.
pub struct LazyPath {
    points: Arc<ControlPoints>,
    recipe: Arc<dyn Recipe>,
    options: Options,
    /// The spline's last segmented path, whose unchanged segments are kept.
    last: Arc<Mutex<Arc<SegmentedPath>>>,
    spline_path: OnceLock<Arc<SegmentedPath>>,
}

impl LazyPath {
    pub fn get(&self) -> &Arc<SegmentedPath> {
        self.spline_path.get_or_init(|| {
            let Self { points, recipe, options, .. } = self;
            let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
            Arc::make_mut(&mut last).update(
                points.clone(),
                |warnings| recipe.rules(points, warnings),
                options.division,
                &options.limits,
            );
            last.clone()
        })
    }
}

/// Never changes: an edit makes a new one.
pub struct Input {
    pub reading: Reading,
    pub in_the_air: Arc<LazyPath>,
    /// The last segmented path that the world answered for. Its segments are not asked about again.
    in_the_world: RefCell<Arc<SegmentedPath>>,
    /// Whether the world has answered for this input. None until it is asked.
    is_answered: Cell<Option<bool>>,
    is_asking: Cell<bool>,
}

impl Input {
    /// Keeps what it can of what was worked out for the `earlier` input.
    pub fn new(reading: Reading, earlier: Option<&Self>) -> Self {
        let Settings { kind, options, .. } = &*reading.settings;
        let last = earlier.map(|earlier| earlier.in_the_air.last.clone()).unwrap_or_default();
        let in_the_air = LazyPath {
            points: reading.points.clone(),
            recipe: kind.recipe(),
            options: *options,
            last,
            spline_path: OnceLock::new(),
        };
        let is_in_place = |earlier: &&Self| {
            Rc::ptr_eq(&earlier.reading.settings, &reading.settings) && earlier.reading.placement == reading.placement
        };
        let in_the_world = earlier.filter(is_in_place).map(|earlier| earlier.in_the_world.clone()).unwrap_or_default();
        Self {
            reading,
            in_the_air: Arc::new(in_the_air),
            in_the_world,
            is_answered: Cell::new(None),
            is_asking: Cell::new(false),
        }
    }

    /// The same input, with the world still to be asked. Unless the last answer is missing, all of it is asked again.
    pub fn unprobed(&self) -> Self {
        let in_the_world = if self.is_provisional() { self.in_the_world.clone() } else { RefCell::default() };
        let (is_answered, is_asking) = Default::default();
        Self {
            reading: self.reading.clone(),
            in_the_air: self.in_the_air.clone(),
            in_the_world,
            is_answered,
            is_asking,
        }
    }

    pub fn kind(&self) -> &dyn Kind {
        &*self.reading.settings.kind
    }

    pub fn kind_as<K: Kind>(&self) -> Option<&K> {
        (self.kind() as &dyn Any).downcast_ref()
    }

    /// The segmented path as it lies in the world, or in the air until the world can be asked.
    pub fn spline_path(&self, node: &Gd<Node3D>, is_scenery: &dyn Fn(InstanceId) -> bool) -> Arc<SegmentedPath> {
        // A terrain script may ask about the very path that it is being asked for.
        if self.is_answered.get().is_none() && self.kind().rests_on_world() && !self.is_asking.replace(true) {
            let mut spline_path = SegmentedPath::clone(&self.in_the_world.borrow());
            let is_answered = spline_path.probe(self.in_the_air.get(), |path| {
                let placement = self.reading.placement.filter(|_| node.is_instance_valid());
                self.kind().probe(
                    path,
                    placement.map(|placement| World { node: node.clone(), placement, is_scenery }).as_ref(),
                )
            });
            if is_answered {
                self.in_the_world.replace(Arc::new(spline_path));
            }
            self.is_answered.set(Some(is_answered));
        }
        if self.is_answered.get() == Some(true) {
            self.in_the_world.borrow().clone()
        } else {
            self.in_the_air.get().clone()
        }
    }

    /// The world was asked, and could not answer yet.
    pub fn is_provisional(&self) -> bool {
        self.is_answered.get() == Some(false)
    }

    /// The indices of the points that are the spline's own, and not joints.
    pub fn own_points(&self) -> Range<usize> {
        let Reading { points, joints, .. } = &self.reading;
        joints.added[0]..points.positions.len() - joints.added[1]
    }

    pub fn own_point(&self, point: usize) -> Option<usize> {
        self.own_points().contains(&point).then(|| point - self.reading.joints.added[0])
    }
}
