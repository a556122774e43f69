//! One state of a spline's input, and the path that it makes.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use godot::prelude::*;
use splineworks_geometry::{ControlPoints, Warnings};

use super::control_points::differ;
use super::hosts::Joints;
use super::measuring::{Forerunner, Measured, Measuring};
use super::snapshot::{Recipe, Snapshot};
use crate::world;

/// What a shape is made from.
#[derive(Clone)]
pub struct Input {
    pub snapshot: Rc<Snapshot>,
    pub course: Arc<ControlPoints>,
    pub from_children: bool,
    pub joints: Joints,
    /// Where the `source_path` was when it was read.
    pub source_transform: Option<Transform3D>,
    /// Where the node was in the world, if that matters.
    pub placement: Option<Transform3D>,
}

impl Input {
    /// For inputs of the same snapshot.
    pub fn is_same(&self, other: &Self) -> bool {
        (&self.course, self.from_children, &self.joints, self.placement)
            == (&other.course, other.from_children, &other.joints, other.placement)
            && !differ(self.source_transform, other.source_transform)
    }

    /// The indices of the course's points that are the spline's own, and not joints.
    pub fn own_points(&self) -> Range<usize> {
        self.joints.added[0]..self.course.positions.len() - self.joints.added[1]
    }

    pub fn own_point(&self, point: usize) -> Option<usize> {
        self.own_points().contains(&point).then(|| point - self.joints.added[0])
    }
}

/// Never changes: an edit makes a new one.
pub struct Shape {
    pub input: Input,
    pub in_the_air: Arc<Measuring>,
    in_the_world: RefCell<Option<Arc<Measured>>>,
    is_asking: Cell<bool>,
}

impl Shape {
    pub fn new(input: Input, forerunner: Option<Forerunner>) -> Rc<Self> {
        let Snapshot { recipe, options, .. } = &*input.snapshot;
        let in_the_air = Arc::new(Measuring::new(recipe.clone(), input.course.clone(), options.limits, forerunner));
        Rc::new(Self { input, in_the_air, in_the_world: RefCell::new(None), is_asking: Cell::new(false) })
    }

    pub fn measured(&self, node: &Gd<Node3D>) -> Arc<Measured> {
        let (snapshot, in_the_air) = (&self.input.snapshot, self.in_the_air.measured());
        // A terrain script may ask about the very path that it is being asked for.
        if !snapshot.rests_on_world() || self.is_asking.get() {
            return in_the_air;
        }
        if let Some(measured) = self.in_the_world.borrow().clone() {
            return measured;
        }
        self.is_asking.set(true);
        let mut measured = Measured::clone(&in_the_air);
        self.drape(node, &mut measured);
        self.stand(node, &mut measured);
        self.is_asking.set(false);
        self.in_the_world.borrow_mut().insert(Arc::new(measured)).clone()
    }

    fn drape(&self, node: &Gd<Node3D>, measured: &mut Measured) {
        let (Recipe::Style(styled, Some(ground)), Some(path)) = (&*self.input.snapshot.recipe, &measured.path) else {
            return;
        };
        if ground.check().is_err() {
            return;
        }
        let survey = match styled.survey(path, &ground.terrain, &mut measured.warnings) {
            Ok(survey) => survey,
            Err(refusal) => return measured.warnings.add(refusal),
        };
        match self.input.placement.and_then(|placement| ground.rises(node, placement, &survey.probes)) {
            Some((up, rises)) => {
                measured.path = Some(Arc::new(survey.drape(path, up, &rises)));
                measured.answers = rises.into_iter().map(f32::to_bits).collect();
            }
            None => measured.is_provisional = true,
        }
    }

    fn stand(&self, node: &Gd<Node3D>, measured: &mut Measured) {
        let Some(((pipe, surroundings), path)) = self.input.snapshot.pipe().zip(measured.path.as_ref()) else { return };
        match self
            .input
            .placement
            .and_then(|placement| world::footings(pipe, path, node, placement, surroundings.support_mask))
        {
            Some(Ok(footings)) => measured.footings = footings,
            Some(Err(refusal)) => measured.warnings.add(refusal),
            None => measured.is_provisional = true,
        }
    }

    /// What the user should know about where the input came from.
    pub fn source_warnings(&self) -> Warnings {
        let Input { snapshot, source_transform, from_children, joints, .. } = &self.input;
        let mut warnings = snapshot.sources.warnings.clone();
        warnings.extend(&joints.warnings);
        if !snapshot.course.positions.is_empty() {
            if source_transform.is_some() {
                warnings.say("points is ignored, because source_path overrides it.");
            } else if *from_children {
                warnings.say("points is ignored, because the control point children override it.");
            }
        }
        if snapshot.source_path.was_freed() {
            warnings.say("The source_path node was freed, so the spline's own points are used.");
        }
        if let Recipe::Style(_, Some(ground)) = &*snapshot.recipe {
            ground.check().unwrap_or_else(|problem| warnings.add(problem));
        }
        warnings
    }
}
