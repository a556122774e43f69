//! The one rebuild path that both nodes use: mark dirty, merge, snapshot, build, upload.
//!
//! The engine and the user's scripts may call back into a spline during almost any engine call.
//! So its state is shared through an `Rc`, and no borrow is held while a signal is emitted.

mod appearance;
mod bake;
mod build;
mod collision;
mod control_points;
mod copies;
mod editing;
mod fitted;
mod hidden;
mod hosts;
mod input;
mod job;
mod lightmap;
mod measuring;
mod members;
mod output;
mod queries;
mod routing;
mod shape;
mod slot;
mod snapshot;
mod watcher;
mod world_checks;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};
use std::time::Instant;

pub use appearance::UNIFORM_PREFIX;
use build::Pace;
pub use collision::BodySettings;
use control_points::Children;
pub use control_points::relative_transform;
use copies::LiveScenes;
use fitted::Fitted;
use godot::classes::MeshInstance3D;
use godot::classes::notify::Node3DNotification;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;
pub use hidden::GENERATED;
use job::Pending;
pub(crate) use members::spline_node;
use output::Output;
use queries::Summary;
use shape::Shape;
pub use snapshot::{Recipe, Snapshot, Sources, Surroundings};
use watcher::Watch;

use crate::nodes::PipeSpline;

/// Ground that enters the tree with a spline can take this many physics frames to be there.
const SETTLING_FRAMES: u32 = 3;

/// The properties that decide when and whether a mesh is built, and not what it is.
#[derive(Clone, Copy, PartialEq)]
pub struct Switches {
    pub auto_update: bool,
    pub threaded: bool,
    pub preview_only: bool,
    pub baked: bool,
}

pub struct Spline {
    me: Weak<Self>,
    node: OnceCell<Gd<MeshInstance3D>>,
    take_snapshot: fn(Gd<MeshInstance3D>) -> Snapshot,

    settings_changed: Cell<bool>,
    children_changed: Cell<bool>,
    points_changed: Cell<bool>,
    switches: Cell<Switches>,
    /// In the tree, with its children ready.
    is_live: Cell<bool>,
    is_deleted: Cell<bool>,
    update_is_queued: Cell<bool>,
    is_building: Cell<bool>,
    is_emitting: Cell<bool>,
    /// How many more physics frames will ask the world again.
    world_checks: Cell<u32>,
    /// When the last update was that put some work off.
    last_edit: Cell<Option<Instant>>,
    /// The frame of the last build, and how many frames in a row had one before it.
    motion: Cell<Option<(u64, u64)>>,
    /// A build on another thread.
    pending: RefCell<Option<(Rc<Shape>, Fitted, Pending)>>,
    /// The output is that of a preview or a baked spline.
    shows_nothing: Cell<bool>,

    control_points: RefCell<Children>,
    /// On `source_path` and `end_point`.
    other_watches: RefCell<[Option<Watch>; 2]>,
    /// The pipes that this one joins, and those that may join it.
    hosts: RefCell<Vec<Weak<Self>>>,
    branches: RefCell<Vec<Weak<Self>>>,
    last_reading: Cell<Option<u64>>,
    shape: RefCell<Option<Rc<Shape>>>,
    /// The shape that the output stands for.
    shown: RefCell<Weak<Shape>>,
    shown_fitted: RefCell<Fitted>,
    output: RefCell<Output>,
    live_scenes: RefCell<LiveScenes>,
    summary: RefCell<Summary>,
    announced_warnings: RefCell<PackedStringArray>,
}

impl Spline {
    /// Those that `notify` acts on.
    pub const NOTIFICATIONS: [Node3DNotification; 9] = [
        Node3DNotification::PARENTED,
        Node3DNotification::UNPARENTED,
        Node3DNotification::ENTER_TREE,
        Node3DNotification::POST_ENTER_TREE,
        Node3DNotification::EXIT_TREE,
        Node3DNotification::CHILD_ORDER_CHANGED,
        Node3DNotification::TRANSFORM_CHANGED,
        Node3DNotification::EDITOR_PRE_SAVE,
        Node3DNotification::PREDELETE,
    ];

    pub fn new(take_snapshot: fn(Gd<MeshInstance3D>) -> Snapshot) -> Rc<Self> {
        Rc::new_cyclic(|me| Self {
            me: me.clone(),
            node: OnceCell::new(),
            take_snapshot,
            settings_changed: Cell::new(true),
            children_changed: Cell::new(true),
            points_changed: Cell::new(true),
            switches: Cell::new(Switches { auto_update: true, threaded: false, preview_only: false, baked: false }),
            is_live: Cell::default(),
            update_is_queued: Cell::default(),
            is_building: Cell::default(),
            is_emitting: Cell::default(),
            world_checks: Cell::default(),
            last_edit: Cell::default(),
            motion: Cell::default(),
            pending: RefCell::default(),
            shows_nothing: Cell::default(),
            control_points: RefCell::default(),
            other_watches: RefCell::default(),
            hosts: RefCell::default(),
            branches: RefCell::default(),
            last_reading: Cell::default(),
            shown_fitted: RefCell::default(),
            is_deleted: Cell::default(),
            shape: RefCell::default(),
            shown: RefCell::default(),
            output: RefCell::default(),
            live_scenes: RefCell::default(),
            summary: RefCell::default(),
            announced_warnings: RefCell::default(),
        })
    }

    /// A node has no id while it is being constructed, so it gives it with each use.
    pub fn of(&self, node: InstanceId) -> Rc<Self> {
        self.node.get_or_init(|| Gd::from_instance_id(node));
        self.me.upgrade().expect("a spline is only used through its Rc")
    }

    pub fn exists(&self) -> bool {
        !self.is_deleted.get()
    }

    pub fn node(&self) -> Gd<MeshInstance3D> {
        self.node.get().expect("`of` gives the id before any use").clone()
    }

    fn is_node(&self, id: InstanceId) -> bool {
        self.node.get().is_some_and(|node| node.instance_id_unchecked() == id)
    }

    /// One of the node's properties has a new value.
    pub fn edited(&self, switches: Switches) {
        let only_switched = self.switches.replace(switches) != switches;
        if only_switched { self.look_again() } else { self.settings_changed() }
    }

    pub fn settings_changed(&self) {
        self.settings_changed.set(true);
        self.look_again();
    }

    /// Something may have moved.
    pub fn look_again(&self) {
        let is_news = !self.points_changed.replace(true);
        self.pipework_changed();
        self.tell_hosts();
        // Reading a branch reads its hosts, so one that has heard since this was read has not forgotten.
        if is_news {
            self.live_branches().iter().for_each(|branch| branch.look_again());
        }
    }

    /// The mesh may be outdated, though the path is not.
    fn pipework_changed(&self) {
        if self.wants_update() {
            self.queue_update();
        }
    }

    /// Even a manual spline drops or regains its mesh when it is previewed or baked.
    fn wants_update(&self) -> bool {
        self.switches.get().auto_update || (self.is_live.get() && self.was_switched())
    }

    /// Any number of these in a frame make one update, before it is drawn.
    fn queue_update(&self) {
        if self.is_live.get() && !self.update_is_queued.replace(true) {
            self.node().call_deferred("_update_spline", &[]);
        }
    }

    /// Calls one of the node's methods at the tree's next `process_frame` or `physics_frame`.
    fn call_at(&self, signal: &str, method: &str) {
        let node = self.node();
        let callable = Callable::from_object_method(&node, method);
        if let Some(mut tree) = node.get_tree_or_null().filter(|tree| !tree.is_connected(signal, &callable)) {
            tree.connect_flags(signal, &callable, ConnectFlags::ONE_SHOT);
        }
    }

    pub fn notify(&self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => self.reserve_chunks(),
            Node3DNotification::POST_ENTER_TREE => {
                self.look_again();
                self.is_live.set(true);
                // Nothing generated is saved, so even a manual spline builds once when it is loaded.
                if self.wants_update() || !self.has_built() {
                    self.build_if_outdated(Pace::Whole);
                }
                self.settle_children();
                if self.pending.borrow().is_some() {
                    self.call_at("process_frame", "_poll_spline");
                }
                if self.rests_on_world() {
                    self.check_world_for(SETTLING_FRAMES);
                }
            }
            Node3DNotification::EXIT_TREE => {
                self.is_live.set(false);
                self.tell_hosts();
            }
            Node3DNotification::PARENTED | Node3DNotification::UNPARENTED => {
                self.look_again();
                let host = self
                    .node()
                    .get_parent()
                    .as_ref()
                    .and_then(hosts::pipe_above)
                    .filter(|_| self.node().is_class("PipeSpline"));
                host.iter().for_each(|host| PipeSpline::spline_of(host).add_branch(&self.me));
            }
            Node3DNotification::CHILD_ORDER_CHANGED => {
                self.children_changed.set(true);
                if !self.is_building.get() {
                    self.look_again();
                }
            }
            Node3DNotification::TRANSFORM_CHANGED if self.depends_on_placement() => self.look_again(),
            Node3DNotification::EDITOR_PRE_SAVE => {
                self.output.borrow().own_instances(&self.node());
                self.save_chunk_count();
            }
            Node3DNotification::PREDELETE => {
                self.is_live.set(false);
                self.is_deleted.set(true);
                self.look_again();
                drop((
                    self.pending.take(),
                    self.control_points.take(),
                    self.other_watches.take(),
                    self.output.take(),
                    self.live_scenes.take(),
                ));
            }
            _ => {}
        }
    }

    pub fn rests_on_world(&self) -> bool {
        self.shape.borrow().as_ref().is_some_and(|shape| shape.input.snapshot.rests_on_world())
    }

    fn depends_on_placement(&self) -> bool {
        self.rests_on_world()
            || self
                .shape
                .borrow()
                .as_ref()
                .is_some_and(|shape| shape.input.source_transform.is_some() || self.has_surroundings(&shape.input))
    }

    /// The deferred update.
    pub fn update(&self) {
        self.update_is_queued.set(false);
        if self.is_live.get() && self.wants_update() {
            self.build_if_outdated(Pace::Live);
        }
        self.settle_children();
    }

    /// Called for every property that is set by name, and for the setters that change how a node draws.
    pub fn property_set(&self, property: &StringName, value: &Variant) {
        let Ok(mut output) = self.output.try_borrow_mut() else { return };
        if output.appearance.note(property, value) && output.has_instances() {
            self.queue_update();
        }
    }
}
