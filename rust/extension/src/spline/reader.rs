//! Reads a spline's input from the scene. Only what has changed is read again.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use godot::classes::MeshInstance3D;
use godot::prelude::*;
use splineworks_path::{ControlPoints, Warnings};
use splineworks_scheduler::{DirtyFlags, Event, Host};

use super::Spline;
use super::input::{Input, PointSource, Reading};
use super::kind::Settings;
use super::point_calls::children_are_the_points;
use crate::connections::Connections;
use crate::control::arrays::read_arrays;
use crate::control::{self, Children, Placings, Watch, differ, relative_transform};
use crate::convert::vec3s;
use crate::display::BodySettings;
use crate::internal;
use crate::schedule;

#[derive(Default)]
pub struct Reader {
    input: RefCell<Rc<Input>>,
    children: RefCell<Children>,
    /// The points of the node's arrays, and what was wrong with those.
    arrays: RefCell<(Arc<ControlPoints>, Warnings)>,
    /// To the resources that the settings were read from.
    connections: Connections,
    hosts: RefCell<Vec<Host>>,
    /// The transforms outside the spline that the input was read with.
    transforms: RefCell<Vec<Transform3D>>,
    /// Set if those are all between it and its hosts, and it is in the tree, where any change of a parent is reported.
    placings: RefCell<Option<Placings>>,
    /// On `source_path`, and on the nodes that the kind watches.
    watches: Cell<[Option<Watch>; 3]>,
}

impl Reader {
    /// The input as it was last read.
    pub fn input(&self) -> Rc<Input> {
        self.input.borrow().clone()
    }

    pub fn replace(&self, input: Rc<Input>) {
        self.input.replace(input);
    }

    /// The children as they were last listed. No call that can run the user's code may be made while this is held.
    pub fn children(&self) -> Ref<'_, Children> {
        self.children.borrow()
    }

    pub fn hosts(&self) -> Vec<Host> {
        self.hosts.borrow().clone()
    }

    pub fn find_host(&self, is_wanted: impl FnMut(&InstanceId) -> bool) -> Option<InstanceId> {
        self.hosts.borrow().iter().map(|host| schedule::id(host.spline)).find(is_wanted)
    }

    /// True only if `poll` would find no move. It is several times quicker.
    pub fn is_unmoved(&self, node: &Gd<MeshInstance3D>) -> bool {
        self.placings.borrow().as_ref().is_some_and(Placings::are_unchanged)
            && self.children.borrow().silent_moves(node).is_empty()
    }

    fn note_transforms(&self, reading: &Reading, node: &Gd<MeshInstance3D>) {
        let hosts = self.hosts.borrow();
        let transforms = transforms(reading, &hosts, node);
        // A named end is watched as well as its host.
        let is_only_hosts = transforms.len() == hosts.len() + hosts.iter().filter(|host| host.is_optional).count();
        self.transforms.replace(transforms);
        self.placings.replace((is_only_hosts && node.is_inside_tree()).then(|| {
            let mut placings = Placings::default();
            let others = hosts.iter().flat_map(|host| [host.spline, host.point]).map(schedule::id);
            others.flat_map(Gd::try_from_instance_id).for_each(|other| placings.add_between(node, &other));
            placings
        }));
    }

    pub fn depends_on_place(&self) -> bool {
        !self.transforms.borrow().is_empty()
    }

    /// Whether some of its points can move with no report until later in the frame.
    pub fn needs_polling(&self) -> bool {
        let Reading { source, joints, .. } = &self.input().reading;
        self.children.borrow().needs_polling() || *source == PointSource::Path || joints.sockets != [None; 2]
    }

    /// Whether the last reading holds, and depends on no other spline.
    pub fn is_current(&self, spline: &Spline, node: &Gd<MeshInstance3D>) -> bool {
        !schedule::with_dirty_flags(spline.id, |dirty| dirty.is_any)
            && self.hosts.borrow().is_empty()
            && self.poll(spline, node, false) == Event::UNMOVED
    }

    /// Watchers hear of a move only later in the frame, and a query must see it at once.
    pub fn poll(&self, spline: &Spline, node: &Gd<MeshInstance3D>, is_quick: bool) -> Event {
        let hosts = spline.source.hosts();
        let (is_read_whole, knows_all_moves) = schedule::with_dirty_flags(spline.id, |dirty| {
            (dirty.settings || dirty.children, dirty.is_any && !dirty.may_hide_moves)
        });
        let mut has_moved = false;
        if !(is_read_whole || is_quick && knows_all_moves) {
            let moved = self.children.borrow().silent_moves(node);
            let (before, now) = (self.transforms.borrow(), transforms(&self.input.borrow().reading, &hosts, node));
            has_moved =
                !moved.is_empty() || before.len() != now.len() || before.iter().zip(now).any(|(&a, b)| differ(a, b));
            if !moved.is_empty() {
                schedule::with_dirty_flags(spline.id, |dirty| {
                    dirty.points.extend(moved.into_iter().map(schedule::key))
                });
            }
        }
        self.hosts.borrow_mut().clone_from(&hosts);
        Event::Polled { hosts, has_moved }
    }

    /// Lists the children again, if they have changed.
    pub fn list_children(&self, spline: &Spline, node: &Gd<MeshInstance3D>) {
        if schedule::with_dirty_flags(spline.id, |dirty| std::mem::take(&mut dirty.children)) {
            self.children.borrow_mut().list(node);
        }
    }

    /// Notes a control point that the spline itself has just added or removed.
    pub fn patch_children(&self, spline: &Spline, index: usize, added: Option<Gd<Node3D>>) {
        // A handler may have asked for the list meanwhile, and then it is right already.
        if schedule::with_dirty_flags(spline.id, |dirty| std::mem::take(&mut dirty.children)) {
            self.children.borrow_mut().patch(index, added);
        }
    }

    pub fn read(&self, spline: &Spline, node: &Gd<MeshInstance3D>, refused: &[Host]) {
        let dirty = schedule::with_dirty_flags(spline.id, std::mem::take);
        let mut settings = self.input().reading.settings.clone();
        if dirty.settings {
            settings = self.read_settings(spline);
        }
        // Reading a model runs its scripts.
        if !node.is_instance_valid() {
            return;
        }
        let mut body = self.input().reading.body.clone();
        if dirty.settings || dirty.body {
            body = Rc::new(BodySettings { surfaces: settings.sources.surfaces.clone(), ..spline.source.body() });
        }
        let (mut points, source, mut warnings) = self.read_points(spline, node, &settings, &dirty);
        let joints = settings.kind.surround(spline, refused, &mut points, source, &mut warnings);
        let old = self.input();
        let mut reading =
            Reading { settings, body, points, source, joints, warnings, placement: old.reading.placement };
        reading.placement = placement(&reading, node);
        self.note_transforms(&reading, node);
        let earlier = if dirty.everything { None } else { Some(&*old) };
        if earlier.is_none_or(|old| old.reading != reading) {
            // With the very same points, a change of material or trim needs no measuring.
            if (dirty.settings || dirty.body) && old.reading.points == reading.points {
                reading.points = old.reading.points.clone();
            }
            self.replace(Rc::new(Input::new(reading, earlier)));
        }

        let (grandchildren, retired) = self.children.borrow_mut().take_leftovers();
        // A branch hears nothing when the point that it hangs under is given to a spline.
        for branch in grandchildren.into_iter().filter_map(schedule::find::<Spline>) {
            branch.relink();
        }
        drop(retired);
    }

    fn read_settings(&self, spline: &Spline) -> Rc<Settings> {
        let mut settings = spline.source.settings();
        if let Some(path) = settings.source_path.get() {
            settings.sources.watch_signal(path.instance_id(), "curve_changed");
            if let Some(curve) = path.get_curve() {
                settings.sources.watch(&curve);
            }
        }
        self.connections.set(spline.id, settings.sources.signals.clone());
        self.children.borrow_mut().reset(&settings.blank, settings.kind.wants_point_ups());
        Rc::new(settings)
    }

    fn read_points(
        &self,
        spline: &Spline,
        node: &Gd<MeshInstance3D>,
        settings: &Settings,
        dirty: &DirtyFlags,
    ) -> (Arc<ControlPoints>, PointSource, Warnings) {
        if dirty.settings || dirty.arrays {
            spline.source.arrays(&mut |positions, arrays| {
                let (mut points, mut warnings) = (settings.blank.with_positions(vec3s(positions)), Warnings::default());
                read_arrays(arrays, "points", &mut points, &mut warnings);
                self.arrays.replace((Arc::new(points), warnings));
            });
        }
        if dirty.children {
            self.children.borrow_mut().list(node);
        }
        self.list_children(spline, node);
        let (own, mut warnings) = self.arrays.borrow().clone();
        let children = self.children.borrow_mut().read(node, dirty.points.iter().copied().map(schedule::id));
        let (points, source, overriding) = match settings.source_path.get() {
            Some(path) => {
                let mut points = control::read_path(&path, node, &settings.blank);
                // The attribute arrays apply to the curve only if `points` is empty.
                if own.positions.is_empty() {
                    warnings = Warnings::default();
                    spline
                        .source
                        .arrays(&mut |_, arrays| read_arrays(arrays, "source_path", &mut points, &mut warnings));
                }
                (Arc::new(points), PointSource::Path, "source_path overrides")
            }
            None if !children_are_the_points(children.positions.len(), own.positions.len()) => {
                return (own, PointSource::Arrays, warnings);
            }
            None => (children, PointSource::Children, "the control point children override"),
        };
        if !own.positions.is_empty() {
            warnings.warn(format!("points is ignored, because {overriding} it."));
        }
        (points, source, warnings)
    }

    /// Starts to watch the nodes that report no moves.
    pub fn watch(&self, spline: &Spline, node: &Gd<MeshInstance3D>) {
        let mut unattached = self.children.borrow_mut().watch(spline.id);
        let (settings, mut watches) = (self.input().reading.settings.clone(), self.watches.take());
        let [start, end] = settings.kind.watched();
        let others = [settings.source_path.get().map(Gd::upcast), start, end];
        // An ancestor's moves reach the spline by themselves.
        let needs_watch = |other: &Gd<Node3D>| !other.is_ancestor_of(node) && other.instance_id() != spline.id;
        for (watch, other) in watches.iter_mut().zip(others.map(|other| Some(other.filter(needs_watch)?.instance_id())))
        {
            if watch.as_ref().map(|watch| watch.watched) != other {
                *watch = other.map(|other| Watch::new(other, spline.id));
                unattached.extend(watch.iter().map(Watch::ids));
            }
        }
        self.watches.set(watches);
        for [watcher, watched] in unattached {
            internal::attach(watcher, watched);
        }
    }

    pub fn release(&self) {
        drop((self.children.take(), self.watches.take()));
    }
}

/// A node that has left the tree stays where it was, so that coming back rebuilds nothing.
fn placement(reading: &Reading, node: &Gd<MeshInstance3D>) -> Option<Transform3D> {
    if !reading.settings.kind.rests_on_world() {
        None
    } else if node.is_inside_tree() {
        Some(node.get_global_transform()).filter(|placement| placement.is_finite())
    } else {
        reading.placement
    }
}

fn transforms(reading: &Reading, hosts: &[Host], node: &Gd<MeshInstance3D>) -> Vec<Transform3D> {
    let Settings { kind, source_path, .. } = &*reading.settings;
    let mut transforms = Vec::new();
    transforms.extend(source_path.get().map(|path| relative_transform(&path, node)));
    transforms.extend(kind.watched_transforms(node));
    if kind.rests_on_world() {
        transforms.push(placement(reading, node).unwrap_or(Transform3D::IDENTITY * f32::NAN));
    }
    for host in hosts.iter().filter_map(|host| Gd::<Node3D>::try_from_instance_id(schedule::id(host.spline)).ok()) {
        transforms.push(relative_transform(node, &host));
    }
    transforms
}
