//! What every spline node does: it tells the scheduler what happens, and carries out what that asks for.
//!
//! The user's code may call back into a spline, or free it, during almost any engine call. So its state is shared
//! through an `Rc`, and no borrow is held over such a call.

mod builder;
mod curve3d;
mod editing;
mod input;
mod job;
mod kind;
mod point_calls;
mod point_values;
mod queries;
mod reader;
mod reshaping;
mod riders;
mod sampling;
mod writing;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use builder::{Builder, Showing};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, MeshInstance3D};
use godot::prelude::*;
pub use input::{Input, PointSource, Reading};
pub use kind::{Class, Joined, Joints, Kind, Settings, Styled};
pub use point_calls::OwnPoints;
use reader::Reader;
use riders::Riders;
use splineworks_mesh::Attachments;
use splineworks_path::Problem;
use splineworks_scheduler::{Action, Event, Moment, Order, Outcome, Switches};

use crate::display::{self, Pace, Stage, saved_chunk_count};
use crate::schedule::{self, Change};
use crate::surfaces::Stream;
use crate::world::keepers::wake_terrains;

/// Counts the splines that have entered or left the tree.
pub static TREE_CHANGES: AtomicU64 = AtomicU64::new(0);

/// The properties that decide when and whether a mesh is built, and not what it is.
#[derive(Clone, Copy)]
pub struct Building {
    pub auto_update: bool,
    pub threaded: bool,
    pub preview_only: bool,
    pub baked: bool,
}

pub struct Spline {
    pub id: InstanceId,
    pub class: &'static Class,
    pub reader: Reader,
    builder: Builder,
    pub stage: Rc<Stage>,
    pub riders: Riders,
    /// None once it is being freed.
    node: RefCell<Option<Gd<MeshInstance3D>>>,
    building: Cell<Building>,
    /// Why the last call since the last build had no answer.
    call_problem: RefCell<Option<Problem>>,
    announced_warnings: RefCell<PackedStringArray>,
    /// It had a ground layer when the terrains were last told of it.
    is_stamped: Cell<bool>,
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

    pub fn new(id: InstanceId, class: &'static Class, building: Building) -> Rc<Self> {
        let (reader, builder, stage, riders, call_problem, announced_warnings, is_stamped) = Default::default();
        let (node, building) = (RefCell::new(Gd::try_from_instance_id(id).ok()), Cell::new(building));
        let spline = Self {
            id,
            class,
            reader,
            builder,
            stage,
            riders,
            node,
            building,
            call_problem,
            announced_warnings,
            is_stamped,
        };
        schedule::register(id);
        spline.tell_switches();
        Rc::new(spline)
    }

    pub fn node(&self) -> Option<Gd<MeshInstance3D>> {
        self.node.borrow().clone()
    }

    pub fn is_freed(&self) -> bool {
        self.node.borrow().is_none()
    }

    pub fn post(&self, change: Change) {
        schedule::post(self.id, change);
    }

    pub fn slider_changed(&self) {
        let has_only_slid = self.reader.input().reading.settings.sources.has_only_slid();
        self.post(if has_only_slid { Change::Slide } else { Change::Settings });
    }

    pub fn set_building(&self, building: Building) {
        self.building.set(building);
        self.tell_switches();
    }

    pub fn tell_switches(&self) {
        let (Building { auto_update, threaded, .. }, in_editor) =
            (self.building.get(), Engine::singleton().is_editor_hint());
        // Splines can be made before the display server is, but only those in the tree ever stream.
        let is_live = self.node().is_some_and(|node| node.is_inside_tree());
        let (is_off, can_stream) = (self.is_off(), is_live && !in_editor && Stream::is_possible());
        schedule::tell(
            self.id,
            Event::Switched(Switches { auto_update, threaded, is_off, puts_off: in_editor, can_stream }),
        );
        schedule::tell_network(self.id);
    }

    pub fn is_off(&self) -> bool {
        self.building.get().baked || self.previews()
    }

    pub fn is_threaded(&self) -> bool {
        self.building.get().threaded
    }

    /// The network that it is in now.
    pub fn find_network(&self) -> Option<InstanceId> {
        let network = self.node().and_then(|node| (self.class.network)(&node));
        schedule::enlist(self.id, network);
        network
    }

    /// What its network, if it has one, asks of its mesh.
    pub fn junctions(&self) -> Attachments {
        self.find_network().and_then(|network| (self.class.junctions)(network, self.id)).unwrap_or_default()
    }

    fn tell_terrains(&self) {
        let shapes_ground = self.reader.input().kind().shapes_ground();
        if self.is_stamped.replace(shapes_ground) || shapes_ground {
            wake_terrains();
        }
    }

    fn previews(&self) -> bool {
        let ancestors =
            || std::iter::successors(self.node().and_then(|node| node.get_parent()), |node| node.get_parent());
        let previews_all = |node: Gd<Node>| node.is_class("SplineManager") && node.get("preview_only").booleanize();
        Engine::singleton().is_editor_hint() && (self.building.get().preview_only || ancestors().any(previews_all))
    }

    fn relink(&self) {
        self.node().iter().for_each(|node| schedule::tell(self.id, Event::Linked((self.class.hosts)(node))));
    }

    /// Called for every property that is set by name, and for the setters that change how a node draws.
    pub fn property_set(&self, property: &StringName, value: &Variant) {
        if self.stage.note(property, value) {
            schedule::tell(self.id, Event::Restyled);
        }
    }

    pub fn rebuild(&self) {
        self.start_afresh();
        self.build_now();
    }

    pub fn start_afresh(&self) {
        self.reader.start_afresh();
        self.post(Change::Settings);
        self.tell_switches();
    }

    pub fn build_now(&self) {
        self.send(Event::Rebuild);
    }

    /// The mesh stays away until something changes.
    pub fn clear(&self) {
        self.send(Event::Clear);
    }

    pub fn woke(&self, moment: Moment) {
        self.send(Event::Woke(moment, schedule::clock()));
    }

    pub fn bake(&self) -> Gd<Node3D> {
        self.input();
        self.branches().iter().for_each(|branch| drop(branch.input()));
        let input = self.reader.input();
        let (built, _kept_alive) = Builder::build_apart(self, &input);
        self.node().map_or_else(Node3D::new_alloc, |node| {
            display::bake(&node, built, &input.reading.settings.body, &self.stage.appearance(&node))
        })
    }

    pub fn notify(&self, what: Node3DNotification) {
        let Some(mut node) = self.node() else { return };
        match what {
            Node3DNotification::ENTER_TREE => {
                TREE_CHANGES.fetch_add(1, Ordering::Relaxed);
                self.post(Change::Place);
                self.find_network();
                let count = if self.builder.has_built() { 1 } else { saved_chunk_count(&node) };
                self.stage.reserve(&mut node, count);
            }
            Node3DNotification::POST_ENTER_TREE => {
                self.tell_switches();
                self.send(Event::Entered);
                if self.reader.input().kind().rests_on_world() {
                    schedule::tell(self.id, Event::WorldIsNew);
                }
                self.tell_terrains();
            }
            Node3DNotification::EXIT_TREE => {
                TREE_CHANGES.fetch_add(1, Ordering::Relaxed);
                schedule::tell(self.id, Event::Left);
                schedule::tell_network(self.id);
                self.tell_terrains();
            }
            Node3DNotification::PARENTED | Node3DNotification::UNPARENTED => {
                self.post(Change::Place);
                self.relink();
                self.find_network();
            }
            Node3DNotification::CHILD_ORDER_CHANGED if !self.riders.explains_new_order() => self.post(Change::Children),
            Node3DNotification::TRANSFORM_CHANGED => {
                if self.reader.depends_on_place() {
                    self.post(Change::Place);
                }
                schedule::tell_network(self.id);
                self.tell_terrains();
                self.riders.follow_move();
            }
            Node3DNotification::EDITOR_PRE_SAVE => {
                let is_lightmapped = self.input().reading.settings.options.finish.texel_size.is_some();
                self.stage.prepare_to_save(&node, &node.clone().upcast(), is_lightmapped);
            }
            Node3DNotification::PREDELETE => {
                self.tell_terrains();
                self.node.take();
                schedule::unregister(self.id);
                self.builder.release();
                self.reader.release();
                self.stage.release();
            }
            _ => {}
        }
    }

    fn send(&self, event: Event) {
        schedule::send(self.id, event, |id, action| match id == self.id {
            true => self.perform(action),
            false => (self.class.find)(id)?.perform(action),
        });
    }

    fn perform(&self, action: Action) -> Option<Event> {
        let mut node = self.node()?;
        match action {
            Action::Poll { is_quick } => return Some(self.reader.poll(self, &node, is_quick)),
            Action::Read { is_stale: true, refused } => self.reader.read(self, &node, &refused),
            Action::Build(order) => return Some(Event::Built(self.build(order), schedule::clock())),
            Action::Publish(publish) => {
                self.stage.publish(&mut node, publish);
                self.announce_warnings();
            }
            // A node takes no new children while its own are entering or leaving the tree.
            Action::Attach { is_live } if is_live || !node.is_inside_tree() => {
                self.stage.attach(&node);
                self.node().iter().filter(|_| is_live).for_each(|node| self.reader.watch(self, node));
            }
            Action::Signal => {
                self.tell_terrains();
                self.riders.place_all();
                self.node()?.emit_signal("rebuilt", &[]);
            }
            Action::Probe => return self.probe(),
            Action::Read { .. } | Action::Attach { .. } | Action::Wake(_) | Action::Resume(_) => {}
        }
        None
    }

    fn build(&self, order: Order) -> Outcome {
        if let Some((bones, outcome)) = self.builder.pose(self, order) {
            self.stage.pose(&bones);
            return outcome;
        }
        let Showing { built, settings, is_provisional } = match self.builder.build(self, order) {
            Ok(showing) => showing,
            Err(outcome) => return outcome,
        };
        self.call_problem.take();
        if let Some(mut node) = self.node() {
            let min_chunks = if is_provisional { saved_chunk_count(&node) } else { 1 };
            self.stage.show(&mut node, built, &settings.body, min_chunks, Pace::of(order));
        }
        Outcome::Shown { is_provisional }
    }

    /// Asks the world again at once, if it rests on that.
    pub fn probe_now(&self) {
        let event = self.input().kind().rests_on_world().then(|| self.probe());
        event.flatten().into_iter().for_each(|event| self.send(event));
    }

    /// Asks the world again. If it answers differently, that is a new input.
    fn probe(&self) -> Option<Event> {
        let old = self.reader.input();
        let (new, was_shown) = (Rc::new(old.unprobed()), self.builder.shows(&old));
        let spline_path = self.spline_path_of(&new);
        let is_same = was_shown && spline_path.met_the_same_world(&self.spline_path_of(&old));
        // The terrain's script may have edited the spline.
        if new.is_provisional() || is_same || !Rc::ptr_eq(&old, &self.reader.input()) {
            return None;
        }
        self.reader.replace(self, new);
        Some(Event::WorldChanged { was_shown })
    }

    fn announce_warnings(&self) {
        if Engine::singleton().is_editor_hint() {
            let warnings = self.describe_problems(&self.reader.input());
            if self.announced_warnings.replace(warnings.clone()) != warnings {
                self.node().iter_mut().for_each(|node| node.update_configuration_warnings());
            }
        }
    }
}
