//! What every spline node does: it tells the scheduler what happens, and carries out what that asks for.

mod baking;
mod batching;
mod builder;
pub mod curve3d;
pub mod editing;
pub mod followers;
mod gravity;
mod input;
mod inputs;
mod kind;
pub mod point_calls;
pub mod point_values;
mod queries;
mod reader;
pub mod reshaping;
pub mod sampling;
mod writing;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use builder::Builder;
use followers::Followers;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, MeshInstance3D};
use godot::prelude::*;
pub use gravity::Gravity;
pub use input::{Input, PointSource, Reading};
pub use inputs::{Dependencies, Inputs};
pub use kind::{ArrayVisitor, Joined, Joints, Kind, MeshKind, Settings, SplineNode};
use reader::Reader;
use splineworks_mesh::Attachments;
use splineworks_path::Problem;
use splineworks_scheduler::{Action, Change, Event, GroundUse, Role, Switches};

use crate::announced::AnnouncedWarnings;
use crate::control::added_points;
use crate::control::ancestors;
use crate::display::{Current, Display, saved_chunk_count};
use crate::schedule::{self, Task};
use crate::surfaces::Stream;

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
    /// The node again, by its own class. Only call it while `node` is there.
    source: Box<dyn SplineNode>,
    pub reader: Reader,
    builder: Builder,
    pub display: Display,
    pub followers: Followers,
    /// None once the node is being freed.
    node: RefCell<Option<Gd<MeshInstance3D>>>,
    building: Cell<Building>,
    /// Why the last call since the last build had no answer.
    call_problem: RefCell<Option<Problem>>,
    announced_warnings: AnnouncedWarnings,
    /// What its network last asked of its mesh.
    network_attachments: RefCell<Attachments>,
}

/// The nearest network that a node is beneath.
pub fn network_above(node: &Gd<impl Inherits<Node>>) -> Option<InstanceId> {
    ancestors(node).find(|ancestor| ancestor.is_class("SplineNetwork")).map(|network| network.instance_id())
}

impl Spline {
    /// The notifications that `notify` acts on.
    pub const NOTIFICATIONS: [Node3DNotification; 15] = [
        Node3DNotification::VISIBILITY_CHANGED,
        Node3DNotification::INTERNAL_PROCESS,
        Node3DNotification::INTERNAL_PHYSICS_PROCESS,
        Node3DNotification::PATH_RENAMED,
        Node3DNotification::PARENTED,
        Node3DNotification::UNPARENTED,
        Node3DNotification::ENTER_TREE,
        Node3DNotification::POST_ENTER_TREE,
        Node3DNotification::EXIT_TREE,
        Node3DNotification::CHILD_ORDER_CHANGED,
        Node3DNotification::TRANSFORM_CHANGED,
        Node3DNotification::LOCAL_TRANSFORM_CHANGED,
        Node3DNotification::EDITOR_PRE_SAVE,
        Node3DNotification::EDITOR_POST_SAVE,
        Node3DNotification::PREDELETE,
    ];

    pub fn new<T: Inherits<MeshInstance3D>>(node: Gd<T>, building: Building) -> Rc<Self>
    where
        Gd<T>: SplineNode,
    {
        let id = node.instance_id();
        let spline = Self {
            id,
            node: RefCell::new(Some(node.clone().upcast())),
            source: Box::new(node),
            reader: Reader::default(),
            builder: Builder::default(),
            display: Display::default(),
            followers: Followers::default(),
            building: Cell::new(building),
            call_problem: RefCell::default(),
            announced_warnings: AnnouncedWarnings::default(),
            network_attachments: RefCell::default(),
        };
        let spline = schedule::register(id, Role::Spline, spline);
        spline.tell_switches();
        spline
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
        let in_editor = Engine::singleton().is_editor_hint();
        // Splines can be made before the display server is, but only those in the tree ever stream.
        let is_in_tree = self.node().is_some_and(|node| node.is_inside_tree());
        self.send(Event::Switched(Switches {
            auto_update: self.building.get().auto_update,
            threaded: self.is_threaded(),
            is_off: self.is_off(),
            defers_collision: in_editor,
            can_stream: is_in_tree && !in_editor && Stream::is_possible(),
            waits_for_pause: false,
        }));
    }

    pub fn is_off(&self) -> bool {
        self.building.get().baked || self.previews()
    }

    pub fn is_threaded(&self) -> bool {
        self.building.get().threaded
    }

    /// The network that it is in now.
    pub fn find_network(&self) -> Option<InstanceId> {
        let mut node = self.node()?;
        let network = if self.source.joins_networks() { network_above(&node) } else { None };
        if network != schedule::network_of(self.id) {
            self.network_attachments.take();
            // A network's queries must see a moved road at once.
            node.set_notify_local_transform(true);
            self.send(Event::Joined(network.map(schedule::key)));
        }
        network
    }

    /// What its network asks of its mesh, as of the network's last reading.
    pub fn network_attachments(&self) -> Attachments {
        self.network_attachments.borrow().clone()
    }

    pub fn set_network_attachments(&self, junctions: Attachments) {
        self.network_attachments.replace(junctions);
    }

    fn previews(&self) -> bool {
        let previews_all = |node: Gd<Node>| node.is_class("SplineManager") && node.get("preview_only").booleanize();
        let is_under_preview = || self.node().is_some_and(|node| ancestors(&node).any(previews_all));
        Engine::singleton().is_editor_hint() && (self.building.get().preview_only || is_under_preview())
    }

    pub fn relink(&self) {
        if !self.is_freed() {
            self.send(Event::Linked(self.source.hosts()));
        }
    }

    /// Called for every property that is set by name, and for the setters that change how a node draws.
    pub fn property_set(&self, property: &StringName, value: &Variant) {
        if self.display.note(property, value, schedule::network_of(self.id).is_some()) {
            self.send(Event::Restyled);
        }
    }

    pub fn rebuild(&self) {
        self.invalidate();
        self.build_now();
    }

    pub fn invalidate(&self) {
        self.post(Change::Everything);
        self.tell_switches();
    }

    pub fn build_now(&self) {
        self.send(Event::Rebuild);
    }

    /// The mesh stays away until something changes.
    pub fn clear(&self) {
        self.send(Event::Clear);
    }

    /// Shows the liquid from one source, or with None forgets that source.
    pub fn show_liquid(&self, source: InstanceId, currents: Option<Vec<Current>>) {
        let old = match currents.clone() {
            Some(currents) => self.display.liquid.borrow_mut().currents.insert(source, currents),
            None => self.display.liquid.borrow_mut().currents.remove(&source),
        };
        if old != currents
            && let Some(node) = self.node()
        {
            self.display.draw_liquid(&node);
        }
    }

    pub fn notify(&self, what: Node3DNotification) {
        let Some(mut node) = self.node() else { return };
        match what {
            Node3DNotification::INTERNAL_PROCESS => self.reader.input().kind().process(self),
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => self.reader.input().kind().physics_process(self),
            Node3DNotification::ENTER_TREE => {
                added_points::restore_order(&mut node);
                self.send(Event::Entering);
                self.post(Change::Place);
                self.find_network();
                self.find_batches();
                let count = if self.builder.builds.has_built() { 1 } else { saved_chunk_count(&node) };
                self.display.reserve(&mut node, count);
            }
            Node3DNotification::POST_ENTER_TREE => {
                self.tell_switches();
                self.send(Event::Entered);
                self.display.update_batches(&node);
                if self.reader.input().kind().rests_on_world() {
                    self.send(Event::WorldIsNew);
                }
            }
            Node3DNotification::VISIBILITY_CHANGED => {
                self.display.update_batches(&node);
                if schedule::network_of(self.id).is_some() {
                    self.send(Event::Restyled);
                }
            }
            Node3DNotification::EXIT_TREE => {
                self.display.leave_batches(self.id);
                self.send(Event::Left);
            }
            Node3DNotification::PARENTED | Node3DNotification::UNPARENTED => {
                self.post(Change::Place);
                self.relink();
                self.find_network();
            }
            Node3DNotification::CHILD_ORDER_CHANGED if !self.followers.explain_new_order() => {
                self.post(Change::Children)
            }
            Node3DNotification::TRANSFORM_CHANGED => {
                if self.reader.depends_on_place() {
                    self.post(Change::Place);
                }
                self.send(Event::Moved);
                self.followers.follow_move();
                self.display.update_batches(&node);
            }
            // A network orders roads that lie in one place by their names.
            Node3DNotification::LOCAL_TRANSFORM_CHANGED | Node3DNotification::PATH_RENAMED => self.send(Event::Moved),
            Node3DNotification::EDITOR_PRE_SAVE => {
                let is_lightmapped = self.input().reading.settings.options.finish.texel_size.is_some();
                self.display.prepare_to_save(&node, &node.clone().upcast(), is_lightmapped);
                let points = self.reader.children().nodes().to_vec();
                added_points::name_predecessors(&points);
            }
            Node3DNotification::EDITOR_POST_SAVE => _ = added_points::take_predecessors(&node),
            Node3DNotification::PREDELETE => {
                self.node.take();
                self.display.leave_batches(self.id);
                schedule::unregister(self.id);
                self.builder.builds.call_off();
                self.reader.release();
                self.display.release();
            }
            _ => {}
        }
    }

    fn send(&self, event: Event) {
        schedule::send(self.id, event);
    }

    /// Asks the world again at once, if it rests on that.
    pub fn probe_now(&self) {
        if self.input().kind().rests_on_world()
            && let Some(change) = self.probe()
        {
            self.send(change);
        }
    }

    /// Asks the world again. If it answers differently, that is a new input.
    fn probe(&self) -> Option<Event> {
        let old = self.reader.input();
        let (new, was_shown) = (Rc::new(old.unprobed()), self.builder.shows(&old));
        self.spline_path_of(&old);
        self.spline_path_of(&new);
        let is_same = was_shown && new.draping.has_same_answers(&old.draping);
        // The terrain's script may have edited the spline.
        if new.is_provisional() || is_same || !Rc::ptr_eq(&old, &self.reader.input()) {
            return None;
        }
        self.reader.replace(new);
        Some(Event::WorldChanged { was_shown })
    }
}

impl Task for Spline {
    fn perform(&self, action: Action) -> Option<Event> {
        let mut node = self.node()?;
        match action {
            Action::Poll { is_quick } => {
                // Outside the tree, nothing reports that an ancestor has a new parent.
                if !node.is_inside_tree() {
                    self.find_network();
                }
                return Some(self.reader.poll(self, &node, is_quick));
            }
            Action::Read { refused } => {
                self.reader.read(self, &node, &refused);
                let input = self.reader.input();
                let kind = input.kind();
                return Some(Event::Read(GroundUse { shapes: kind.shapes_ground(), rests: kind.rests_on_world() }));
            }
            Action::Build(order) => return Some(Event::Built(self.builder.build(self, order), schedule::clock())),
            Action::Publish(publish) => {
                let backlog = self.display.publish(&mut node, publish);
                self.announced_warnings.update_in_editor(self.id, || self.describe_problems(&self.reader.input()));
                return backlog;
            }
            Action::CatchUp(catch_up) => return self.display.catch_up(&mut node, catch_up),
            // A node takes no new children while its own are entering or leaving the tree.
            Action::Attach { is_live } if is_live || !node.is_inside_tree() => {
                if !self.reader.input().reading.settings.sources.has_liquid {
                    self.display.pass_on_fill(&node);
                }
                self.display.attach(&node);
                if is_live {
                    self.reader.watch(self, &self.node()?);
                }
            }
            Action::Signal => {
                self.followers.place_all();
                self.node()?.emit_signal("rebuilt", &[]);
            }
            Action::Probe => return self.probe(),
            _ => {}
        }
        None
    }
}
