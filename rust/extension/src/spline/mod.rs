//! The one rebuild path that both nodes use: mark dirty, merge, snapshot, build, upload.
//!
//! The engine and the user's scripts may call back into a spline during almost any engine call.
//! So its state is shared through an `Rc`, and no borrow is held while a signal is emitted.

mod control_points;
mod members;
mod output;
mod queries;
mod shape;
mod snapshot;
mod watcher;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use control_points::{ControlPoints, relative_transform};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, MeshInstance3D};
use godot::prelude::*;
pub(crate) use members::spline_node;
use output::Output;
use shape::Shape;
pub use snapshot::{Recipe, Snapshot, Sources};
use splineworks_geometry::{Course, Plan, Warnings};
use watcher::Watch;

use crate::surfaces;

pub struct Spline {
    me: Weak<Self>,
    node: Cell<Option<InstanceId>>,
    take_snapshot: fn(Gd<MeshInstance3D>) -> Snapshot,

    settings_changed: Cell<bool>,
    children_changed: Cell<bool>,
    points_changed: Cell<bool>,
    auto_update: Cell<bool>,
    /// In the tree, with its children ready.
    is_live: Cell<bool>,
    update_is_queued: Cell<bool>,
    is_emitting: Cell<bool>,

    control_points: RefCell<ControlPoints>,
    source_watch: RefCell<Option<Watch>>,
    shape: RefCell<Option<Rc<Shape>>>,
    /// The shape that the output stands for.
    shown: RefCell<Weak<Shape>>,
    output: RefCell<Output>,
    build_warnings: RefCell<Warnings>,
    announced_warnings: RefCell<PackedStringArray>,
}

impl Spline {
    /// Those that `notify` acts on.
    pub const NOTIFICATIONS: [Node3DNotification; 6] = [
        Node3DNotification::ENTER_TREE,
        Node3DNotification::POST_ENTER_TREE,
        Node3DNotification::EXIT_TREE,
        Node3DNotification::CHILD_ORDER_CHANGED,
        Node3DNotification::TRANSFORM_CHANGED,
        Node3DNotification::PREDELETE,
    ];

    pub fn new(take_snapshot: fn(Gd<MeshInstance3D>) -> Snapshot) -> Rc<Self> {
        Rc::new_cyclic(|me| Self {
            me: me.clone(),
            node: Cell::new(None),
            take_snapshot,
            settings_changed: Cell::new(true),
            children_changed: Cell::new(true),
            points_changed: Cell::new(true),
            auto_update: Cell::new(true),
            is_live: Cell::new(false),
            update_is_queued: Cell::new(false),
            is_emitting: Cell::new(false),
            control_points: RefCell::default(),
            source_watch: RefCell::default(),
            shape: RefCell::default(),
            shown: RefCell::default(),
            output: RefCell::default(),
            build_warnings: RefCell::default(),
            announced_warnings: RefCell::default(),
        })
    }

    /// A node has no id while it is being constructed, so it gives it with each use.
    pub fn of(&self, node: InstanceId) -> Rc<Self> {
        self.node.set(Some(node));
        self.me.upgrade().expect("a spline is only used through its Rc")
    }

    pub fn node(&self) -> Gd<MeshInstance3D> {
        Gd::from_instance_id(self.node.get().expect("`of` gives the id before any use"))
    }

    /// One of the node's properties has a new value.
    pub fn edited(&self, auto_update: bool) {
        let only_switched = self.auto_update.replace(auto_update) != auto_update;
        if only_switched { self.look_again() } else { self.settings_changed() }
    }

    pub fn settings_changed(&self) {
        self.settings_changed.set(true);
        self.look_again();
    }

    /// Something may have moved. Any number of these in a frame make one update, before it is drawn.
    pub fn look_again(&self) {
        self.points_changed.set(true);
        if self.is_live.get() && self.auto_update.get() && !self.update_is_queued.replace(true) {
            self.node().call_deferred("_update_spline", &[]);
        }
    }

    pub fn notify(&self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => _ = self.output.borrow_mut().assign_mesh(&mut self.node()),
            Node3DNotification::POST_ENTER_TREE => {
                self.is_live.set(true);
                self.points_changed.set(true);
                // Nothing generated is saved, so even a manual spline builds once when it is loaded.
                if self.auto_update.get() || self.shown.borrow().ptr_eq(&Weak::new()) {
                    self.build_if_outdated();
                }
            }
            Node3DNotification::EXIT_TREE => self.is_live.set(false),
            Node3DNotification::CHILD_ORDER_CHANGED => {
                self.children_changed.set(true);
                self.look_again();
            }
            Node3DNotification::TRANSFORM_CHANGED if self.depends_on_placement() => self.look_again(),
            Node3DNotification::PREDELETE => {
                self.is_live.set(false);
                drop((self.control_points.take(), self.source_watch.take()));
            }
            _ => {}
        }
    }

    fn depends_on_placement(&self) -> bool {
        self.shape.borrow().as_ref().is_some_and(|shape| shape.source_transform.is_some())
    }

    /// The deferred update.
    pub fn update(&self) {
        self.update_is_queued.set(false);
        if self.is_live.get() && self.auto_update.get() {
            self.build_if_outdated();
        }
    }

    pub fn rebuild(&self) {
        self.settings_changed.set(true);
        self.build_if_outdated();
    }

    /// The mesh stays away until something changes.
    pub fn clear(&self) {
        self.show(&self.shape(), Plan::default());
    }

    fn is_shown(&self, shape: &Rc<Shape>) -> bool {
        self.shown.borrow().as_ptr() == Rc::as_ptr(shape)
    }

    fn build_if_outdated(&self) {
        let shape = self.shape();
        self.watch_nodes(&shape);
        if self.is_shown(&shape) {
            return;
        }
        let Snapshot { recipe, options, .. } = &*shape.snapshot;
        let plan = shape.measured().path.as_ref().map(|path| recipe.plan(path, options));
        self.show(&shape, plan.unwrap_or_default());
        self.emit_rebuilt();
    }

    fn show(&self, shape: &Rc<Shape>, mut plan: Plan) {
        let mut node = self.node();
        let filled = surfaces::fill(&plan.chunks.iter().collect::<Vec<_>>());
        self.shown.replace(Rc::downgrade(shape));
        plan.refusals.extend(&plan.warnings);
        self.build_warnings.replace(plan.refusals);
        self.output.borrow_mut().placements = plan.placements;
        let changed = self.output.borrow_mut().show(&mut node, filled);
        changed.into_iter().for_each(|mut mesh| mesh.emit_changed());
        self.output.borrow().restore_overrides(&mut node);
        if Engine::singleton().is_editor_hint() {
            let warnings = self.warnings();
            if self.announced_warnings.replace(warnings.clone()) != warnings {
                node.update_configuration_warnings();
            }
        }
    }

    fn emit_rebuilt(&self) {
        // A handler that calls `rebuild()` must not be called again for that build.
        if self.is_emitting.replace(true) {
            return;
        }
        // A handler's edit would queue an update that runs straight after this one, and its
        // handler's after that, so that the frame might never end. Those wait for the next frame.
        let was_queued = self.update_is_queued.replace(true);
        self.node().emit_signal("rebuilt", &[]);
        self.update_is_queued.set(was_queued);
        self.is_emitting.set(false);
        let is_edited =
            self.points_changed.get() || !self.shape.borrow().as_ref().is_some_and(|shape| self.is_shown(shape));
        if let Some(mut tree) = self.node().get_tree_or_null().filter(|_| is_edited && !was_queued) {
            self.update_is_queued.set(true);
            let update = Callable::from_object_method(&self.node(), "_update_spline");
            if !tree.is_connected("process_frame", &update) {
                tree.connect_flags("process_frame", &update, godot::classes::object::ConnectFlags::ONE_SHOT);
            }
        }
    }

    /// The input as it is now. It is the same `Rc` for as long as nothing has changed.
    fn shape(&self) -> Rc<Shape> {
        let node = self.node();
        let old = self.shape.borrow().clone().filter(|_| !self.settings_changed.get());
        if let Some(old) = old.as_ref().filter(|old| !self.points_changed.get() && !self.has_moved(old, &node)) {
            return old.clone();
        }
        let snapshot = old.as_ref().map_or_else(|| self.new_snapshot(&node), |old| old.snapshot.clone());
        let mut control_points = self.control_points.borrow_mut();
        if self.children_changed.replace(false) {
            control_points.list(&node);
        }
        self.points_changed.set(false);
        let (own, source) = (&snapshot.course, snapshot.source_path.get());
        let children = control_points.read(&node, snapshot.recipe.wants_point_ups());
        let from_children = source.is_none() && !children.positions.is_empty();
        let course = match &source {
            Some(path) => control_points::read_path(path, &node),
            None if from_children => children,
            None => own.clone(),
        };
        let course = Course {
            closed: own.closed || course.closed,
            start_direction: own.start_direction,
            end_direction: own.end_direction,
            ..course
        };
        let source_transform = source.map(|path| relative_transform(&path, &node));
        if let Some(old) = old.filter(|old| *old.course == course && old.from_children == from_children) {
            return old;
        }
        let shape = Rc::new(Shape {
            snapshot,
            course: Arc::new(course),
            source_transform,
            from_children,
            measured: OnceCell::new(),
        });
        self.shape.replace(Some(shape.clone()));
        shape
    }

    /// Watchers hear of a move only later in the frame, and a query must see it at once.
    fn has_moved(&self, shape: &Shape, node: &Gd<MeshInstance3D>) -> bool {
        let source = shape.snapshot.source_path.get();
        let moved = source.map(|path| relative_transform(&path, node)) != shape.source_transform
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
        let old = self.shape.borrow().as_ref().map(|shape| shape.snapshot.clone());
        let (before, after) = (old.as_ref().map_or_else(Vec::new, |old| old.signals()), snapshot.signals());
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

    fn watch_nodes(&self, shape: &Shape) {
        if !self.is_live.get() {
            return;
        }
        self.control_points.borrow_mut().watch(&self.me);
        // An ancestor's moves reach the spline by themselves.
        let source = shape.snapshot.source_path.get().filter(|path| !path.is_ancestor_of(&self.node()));
        if self.source_watch.borrow().as_ref().map(|watch| watch.watched) != source.as_ref().map(Gd::instance_id) {
            self.source_watch.replace(source.map(|path| Watch::new(&path.upcast(), self.me.clone())));
        }
    }
}
