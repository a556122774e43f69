//! Reads a spline's input again when it may have changed.

use std::rc::Rc;
use std::sync::Arc;

use godot::classes::MeshInstance3D;
use godot::prelude::*;
use splineworks_geometry::Course;

use super::control_points::{self, relative_transform};
use super::shape::{Input, Shape};
use super::watcher::Watch;
use super::{Snapshot, Spline};

impl Spline {
    /// The input as it is now. It is the same `Rc` for as long as nothing has changed.
    pub(super) fn shape(&self) -> Rc<Shape> {
        let node = self.node();
        let old = self.shape.borrow().clone().filter(|_| !self.settings_changed.get());
        if let Some(old) = old.as_ref().filter(|old| !self.points_changed.get() && !self.has_moved(&old.input, &node)) {
            return old.clone();
        }
        let snapshot = old.as_ref().map_or_else(|| self.new_snapshot(&node), |old| old.input.snapshot.clone());
        self.points_changed.set(false);
        let (course, from_children) = self.read_course(&snapshot, &node);
        let placement = placement(&snapshot, &node, old.as_ref().map(|old| &old.input));
        let is_same =
            |old: &Input| *old.course == course && old.from_children == from_children && old.placement == placement;
        if let Some(old) = old.filter(|old| is_same(&old.input)) {
            return old;
        }
        let source_transform = snapshot.source_path.get().map(|path| relative_transform(&path, &node));
        let replaced = self.shape.take().filter(|old| snapshot.continues(&old.input.snapshot));
        let forerunner = replaced.and_then(|old| old.in_the_air.hand_on(self.is_shown(&old)));
        let shape = Shape::new(
            Input { snapshot, course: Arc::new(course), from_children, source_transform, placement },
            forerunner,
        );
        self.shape.replace(Some(shape.clone()));
        shape
    }

    /// The course, and whether its points are children.
    fn read_course(&self, snapshot: &Snapshot, node: &Gd<MeshInstance3D>) -> (Course, bool) {
        let mut control_points = self.control_points.borrow_mut();
        if self.children_changed.replace(false) {
            control_points.list(node);
        }
        let (own, children) = (&snapshot.course, control_points.read(node, snapshot.recipe.wants_point_ups()));
        let (course, from_children) = match snapshot.source_path.get() {
            Some(path) => (control_points::read_path(&path, node), false),
            None if children.positions.is_empty() => (own.clone(), false),
            None => (children, true),
        };
        let Course { closed, start_direction, end_direction, .. } = *own;
        (Course { closed: closed || course.closed, start_direction, end_direction, ..course }, from_children)
    }

    /// Watchers hear of a move only later in the frame, and a query must see it at once.
    fn has_moved(&self, input: &Input, node: &Gd<MeshInstance3D>) -> bool {
        let moved = input.snapshot.source_path.get().map(|path| relative_transform(&path, node))
            != input.source_transform
            || placement(&input.snapshot, node, Some(input)) != input.placement
            || self.control_points.borrow().any_moved(node);
        if moved {
            self.look_again();
        }
        moved
    }

    fn new_snapshot(&self, node: &Gd<MeshInstance3D>) -> Rc<Snapshot> {
        let mut snapshot = (self.take_snapshot)(node.clone());
        if let Some(curve) = snapshot.source_path.get().and_then(|path| path.get_curve()) {
            snapshot.sources.watch(&curve);
        }
        self.settings_changed.set(false);
        let before = self.shape.borrow().as_ref().map_or_else(Vec::new, |shape| shape.input.snapshot.signals());
        let after = snapshot.signals();
        if before != after {
            let listener = Callable::from_object_method(node, "_source_changed");
            for (mut source, signal) in before.iter().filter(|&source| !after.contains(source)).cloned() {
                source.disconnect(signal, &listener);
            }
            for (mut source, signal) in after.iter().filter(|&source| !before.contains(source)).cloned() {
                source.connect(signal, &listener);
            }
        }
        Rc::new(snapshot)
    }

    pub(super) fn watch_nodes(&self, input: &Input) {
        self.control_points.borrow_mut().watch(&self.me);
        // An ancestor's moves reach the spline by themselves.
        let source = input.snapshot.source_path.get().filter(|path| !path.is_ancestor_of(&self.node()));
        if self.source_watch.borrow().as_ref().map(|watch| watch.watched) != source.as_ref().map(Gd::instance_id) {
            self.source_watch.replace(source.map(|path| Watch::new(&path.upcast(), self.me.clone())));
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
