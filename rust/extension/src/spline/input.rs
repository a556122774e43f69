//! Reads a spline's input again when it may have changed.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use godot::classes::MeshInstance3D;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use splineworks_geometry::ControlPoints;

use super::control_points::{self, differ, local_direction, relative_transform};
use super::hosts::Joints;
use super::shape::{Input, Shape};
use super::snapshot::Signals;
use super::watcher::Watch;
use super::{Snapshot, Spline, Surroundings};
use crate::nodes::PipeSpline;

thread_local! {
    /// The branch whose hosts are being read, as a number that no other reading has.
    static READING: Cell<Option<u64>> = const { Cell::new(None) };
}

impl Spline {
    /// The input as it is now. It is the same `Rc` for as long as nothing has changed.
    pub(super) fn shape(&self) -> Rc<Shape> {
        let node = self.node();
        let old = self.shape.borrow().clone().filter(|_| !self.settings_changed.get());
        if let Some(old) =
            old.as_ref().filter(|old| !self.points_changed.get() && !self.may_have_moved(&old.input, &node))
        {
            return old.clone();
        }
        let snapshot = old.as_ref().map_or_else(|| self.new_snapshot(&node), |old| old.input.snapshot.clone());
        let (mut course, from_children) = self.read_course(&snapshot, &node);
        let joints = self.read_surroundings(&snapshot, &node, &mut course);
        self.points_changed.set(false);
        let placement = placement(&snapshot, &node, old.as_ref().map(|old| &old.input));
        let source_transform = snapshot.source_path.get().map(|path| relative_transform(&path, &node));
        let input = Input { snapshot, course: Arc::new(course), from_children, joints, source_transform, placement };
        if let Some(old) = old.filter(|old| old.input.is_same(&input)) {
            return old;
        }
        let replaced = self.shape.take().filter(|old| input.snapshot.continues(&old.input.snapshot));
        let forerunner = replaced.and_then(|old| old.in_the_air.hand_on(self.is_shown(&old)));
        self.shape.borrow_mut().insert(Shape::new(input, forerunner)).clone()
    }

    /// The course, and whether its points are children.
    fn read_course(&self, snapshot: &Snapshot, node: &Gd<MeshInstance3D>) -> (ControlPoints, bool) {
        if self.children_changed.replace(false) {
            let branches = self.control_points.borrow_mut().list(node);
            branches.iter().for_each(|branch| self.add_branch(&Rc::downgrade(&PipeSpline::spline_of(branch))));
        }
        let (own, children) =
            (&snapshot.course, self.control_points.borrow_mut().read(node, snapshot.recipe.wants_point_ups()));
        let (course, from_children) = match snapshot.source_path.get() {
            Some(path) => (control_points::read_path(&path, node), false),
            None if children.positions.is_empty() => (own.clone(), false),
            None => (children, true),
        };
        let ControlPoints { closed, start_direction, end_direction, .. } = *own;
        (ControlPoints { closed: closed || course.closed, start_direction, end_direction, ..course }, from_children)
    }

    fn read_surroundings(&self, snapshot: &Snapshot, node: &Gd<MeshInstance3D>, course: &mut ControlPoints) -> Joints {
        static READINGS: AtomicU64 = AtomicU64::new(0);
        let Some((pipe, surroundings)) = snapshot.pipe() else { return Joints::default() };
        course.gravity = surroundings.gravity.map(|gravity| local_direction(node, gravity)).unwrap_or_default();
        if !self.may_have_hosts(surroundings) {
            self.hosts.take();
            return Joints::default();
        }
        let outer = READING.get();
        READING.set(outer.or_else(|| Some(READINGS.fetch_add(1, Ordering::Relaxed))));
        self.last_reading.set(READING.get());
        let joints = self.join(course, pipe.radius as f32);
        READING.set(outer);
        joints
    }

    /// Watchers hear of a move only later in the frame, and a query must see it at once.
    fn may_have_moved(&self, input: &Input, node: &Gd<MeshInstance3D>) -> bool {
        // A host that many branches lead to is read once for all of them.
        if READING.get().is_some() && READING.get() == self.last_reading.get() {
            return false;
        }
        let moved = differ(
            input.snapshot.source_path.get().map(|path| relative_transform(&path, node)),
            input.source_transform,
        ) || placement(&input.snapshot, node, Some(input)) != input.placement
            || self.control_points.borrow().any_moved(node);
        if moved {
            self.look_again();
        }
        moved || self.has_surroundings(input)
    }

    /// Whether gravity or other pipes shape the path. Only reading them again tells if they have changed.
    pub(super) fn has_surroundings(&self, input: &Input) -> bool {
        let has_any = |(_, surroundings): (_, &Surroundings)| {
            surroundings.gravity.is_some() || input.joints != Joints::default() || self.may_have_hosts(surroundings)
        };
        input.snapshot.pipe().is_some_and(has_any)
    }

    fn new_snapshot(&self, node: &Gd<MeshInstance3D>) -> Rc<Snapshot> {
        let mut snapshot = (self.take_snapshot)(node.clone());
        if let Some(curve) = snapshot.source_path.get().and_then(|path| path.get_curve()) {
            snapshot.sources.watch(&curve);
        }
        self.settings_changed.set(false);
        let before = self.shape.borrow().as_ref().map_or_else(Vec::new, |shape| shape.input.snapshot.signals());
        self.listen(&before, &snapshot.signals());
        Rc::new(snapshot)
    }

    /// Connections are counted, because the settings and the points may use the same resource.
    pub(super) fn listen(&self, before: &Signals, after: &Signals) {
        if before == after {
            return;
        }
        let listener = Callable::from_object_method(&self.node(), "_source_changed");
        for (mut source, signal) in before.iter().filter(|&source| !after.contains(source)).cloned() {
            source.disconnect(signal, &listener);
        }
        for (mut source, signal) in after.iter().filter(|&source| !before.contains(source)).cloned() {
            source.connect_flags(signal, &listener, ConnectFlags::REFERENCE_COUNTED);
        }
    }

    pub(super) fn watch_nodes(&self, input: &Input) {
        self.control_points.borrow_mut().watch(&self.me);
        let end_point = input.snapshot.pipe().and_then(|(_, surroundings)| surroundings.end_point.get());
        for (watch, other) in self
            .other_watches
            .borrow_mut()
            .iter_mut()
            .zip([input.snapshot.source_path.get().map(Gd::upcast), end_point])
        {
            // An ancestor's moves reach the spline by themselves.
            let other = other.filter(|other| !other.is_ancestor_of(&self.node()) && !self.is_node(other.instance_id()));
            if watch.as_ref().map(|watch| watch.watched) != other.as_ref().map(Gd::instance_id) {
                *watch = other.map(|other| Watch::new(&other, self.me.clone()));
            }
        }
    }
}

/// A node that has left the tree stays where it was, so that coming back rebuilds nothing.
fn placement(snapshot: &Snapshot, node: &Gd<MeshInstance3D>, old: Option<&Input>) -> Option<Transform3D> {
    if !snapshot.rests_on_world() {
        None
    } else if node.is_inside_tree() {
        Some(node.get_global_transform()).filter(|placement| placement.is_finite())
    } else {
        old?.placement
    }
}
