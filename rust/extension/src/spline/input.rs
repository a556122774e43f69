//! One state of a spline's input, and the path that it makes.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock};

use godot::prelude::*;
use splineworks_mesh::{Options, Recipe};
use splineworks_path::{ControlPoints, End, SegmentedPath, Warnings};

use super::kind::{Joints, Kind, Settings};
use crate::display::BodySettings;
use crate::workers::locked;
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
            let rules = |warnings: &mut Warnings| recipe.rules(points, warnings);
            let mut last = locked(&self.last);
            Arc::make_mut(&mut last).update(points.clone(), rules, options.division, &options.limits);
            last.clone()
        })
    }
}

/// How far the probing of the world has got, for one input.
#[derive(Clone, Copy, PartialEq)]
enum ProbeState {
    Unasked,
    /// A terrain's script may ask about the very path that is being draped on it.
    Awaited,
    /// The world could not be asked yet.
    Missing,
    Given,
}

/// Never changes: an edit makes a new one.
pub struct Input {
    pub reading: Reading,
    /// The path through the points, before it is draped or given its supports.
    pub undraped: Arc<LazyPath>,
    /// The last path that the world answered for. Its segments are not asked about again.
    draped: RefCell<Arc<SegmentedPath>>,
    answer: Cell<ProbeState>,
    /// The path that was in use before the spline moved. It stays in use if the ground has moved with the spline.
    carried: RefCell<Option<Arc<SegmentedPath>>>,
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
        let undraped = LazyPath {
            points: reading.points.clone(),
            recipe: kind.recipe(),
            options: *options,
            last: earlier.map(|earlier| earlier.undraped.last.clone()).unwrap_or_default(),
            spline_path: OnceLock::new(),
        };
        let mut input = Self {
            reading,
            undraped: Arc::new(undraped),
            draped: RefCell::default(),
            answer: Cell::new(ProbeState::Unasked),
            carried: RefCell::default(),
        };
        let Some(earlier) = earlier.filter(|earlier| Rc::ptr_eq(&earlier.reading.settings, &input.reading.settings))
        else {
            return input;
        };
        if earlier.reading.placement == input.reading.placement {
            input.draped = earlier.draped.clone();
        }
        if earlier.reading.points == input.reading.points && earlier.answer.get() == ProbeState::Given {
            input.carried.replace(Some(earlier.path_in_world()));
        }
        input
    }

    /// The same input, with the world still to be asked. Unless the last answer is missing, all of it is asked again.
    pub fn unprobed(&self) -> Self {
        let draped = if self.is_provisional() { self.draped.clone() } else { RefCell::default() };
        Self {
            reading: self.reading.clone(),
            undraped: self.undraped.clone(),
            draped,
            answer: Cell::new(ProbeState::Unasked),
            carried: RefCell::default(),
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
        if self.answer.get() == ProbeState::Unasked && self.kind().rests_on_world() {
            self.answer.set(ProbeState::Awaited);
            let mut draped = SegmentedPath::clone(&self.draped.borrow());
            let is_answered = draped.probe(self.undraped.get(), |path| {
                let placement = if node.is_instance_valid() { self.reading.placement } else { None };
                let world = placement.map(|placement| World { node: node.clone(), placement, is_scenery });
                self.kind().probe(path, world.as_ref())
            });
            if is_answered {
                let distance = self.reading.placement.map_or(0.0, |placement| placement.origin.length());
                self.carried.borrow_mut().take_if(|carried| !carried.lies_as(&draped, distance));
                self.draped.replace(Arc::new(draped));
            }
            self.answer.set(if is_answered { ProbeState::Given } else { ProbeState::Missing });
        }
        if self.answer.get() == ProbeState::Given { self.path_in_world() } else { self.undraped.get().clone() }
    }

    fn path_in_world(&self) -> Arc<SegmentedPath> {
        self.carried.borrow().clone().unwrap_or_else(|| self.draped.borrow().clone())
    }

    /// Whether the world has told both inputs the same, bit for bit.
    pub fn has_same_answers(&self, other: &Self) -> bool {
        let is_as_known = (self.answer.get() == ProbeState::Given) == (other.answer.get() == ProbeState::Given);
        is_as_known && self.draped.borrow().has_same_probe_results(&other.draped.borrow())
    }

    /// The world was asked, and could not answer yet.
    pub fn is_provisional(&self) -> bool {
        self.answer.get() == ProbeState::Missing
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
