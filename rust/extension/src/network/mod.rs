//! What a network node does: it keeps a `RoadNetwork` in step with its roads, and shows the junctions.

mod bans;
mod blades;
mod lights;
mod looks;
mod queries;
mod reading;
mod spline_junction;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use bans::Bans;
use blades::Blades;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, MeshInstance3D};
use godot::prelude::*;
pub use queries::{IMPORT_WARNINGS, meeting};
use reading::Reading;
pub use spline_junction::SplineJunction;
use splineworks_path::{Id, Polyline};
use splineworks_roads::{NetworkBuild, NetworkRules};
use splineworks_scheduler::{Action, Change, Event, Order, Outcome, Role, Switches, Work};
use splineworks_traffic::{Lanes, Traffic};

use crate::announced::AnnouncedWarnings;
use crate::builds::Builds;
use crate::display::{BodySettings, Display, FilledChunk, Pace, own_holder, saved_chunk_count};
use crate::internal::{self, InternalChild};
use crate::schedule::{self, Task};
use crate::workers::POOL;

/// The node's properties.
#[derive(Clone, Copy)]
pub struct Settings {
    pub rules: NetworkRules,
    pub auto_update: bool,
    pub baked: bool,
}

pub struct Network {
    pub id: InstanceId,
    settings: Cell<Settings>,
    /// None once it is being freed.
    node: RefCell<Option<Gd<Node3D>>>,
    /// Draws the first junction, and holds the rest.
    holder: RefCell<Option<InternalChild<MeshInstance3D>>>,
    pub display: Display,
    blades: Blades,
    lights: lights::Lights,
    /// Lent out whole, since applying it emits signals.
    looks: Cell<looks::Looks>,
    reading: RefCell<Reading>,
    /// Each is made from a version of the network, and from whether that is switched off.
    builds: Builds<(Id, bool), NetworkBuild>,
    /// With the version of the network that they are of, unless the bans have changed since.
    lanes: RefCell<(Option<Id>, Arc<Lanes>)>,
    banned_routes: RefCell<Vec<Polyline>>,
    traffic: RefCell<Traffic>,
    announced_warnings: AnnouncedWarnings,
}

impl Network {
    pub fn new(id: InstanceId, settings: Settings) -> Rc<Self> {
        let network = Self {
            id,
            settings: Cell::new(settings),
            node: RefCell::new(Gd::try_from_instance_id(id).ok()),
            holder: RefCell::default(),
            display: Display::default(),
            blades: Blades::default(),
            lights: lights::Lights::default(),
            looks: Cell::default(),
            reading: RefCell::default(),
            builds: Builds::default(),
            lanes: RefCell::default(),
            banned_routes: RefCell::default(),
            traffic: RefCell::default(),
            announced_warnings: AnnouncedWarnings::default(),
        };
        let network = schedule::register(id, Role::Network, network);
        network.tell_switches();
        network
    }

    pub fn node(&self) -> Option<Gd<Node3D>> {
        self.node.borrow().clone()
    }

    /// Those that `notify` acts on. The first only makes sure that a network with roads is known to the scheduler.
    pub const NOTIFICATIONS: [Node3DNotification; 6] = [
        Node3DNotification::CHILD_ORDER_CHANGED,
        Node3DNotification::ENTER_TREE,
        Node3DNotification::POST_ENTER_TREE,
        Node3DNotification::EXIT_TREE,
        Node3DNotification::EDITOR_PRE_SAVE,
        Node3DNotification::PREDELETE,
    ];

    pub fn notify(&self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                self.send(Event::Entering);
                schedule::post(self.id, Change::Children);
                if let Some((mut holder, node)) = self.holder().zip(self.node()) {
                    internal::attach(holder.instance_id(), self.id);
                    self.display
                        .reserve(&mut holder, if self.builds.has_built() { 1 } else { saved_chunk_count(&node) });
                }
            }
            Node3DNotification::POST_ENTER_TREE => self.send(Event::Entered),
            Node3DNotification::EXIT_TREE => self.send(Event::Left),
            Node3DNotification::EDITOR_PRE_SAVE => {
                let is_lightmapped = self.reading.borrow().is_lightmapped();
                self.own_holder();
                if let Some((holder, node)) = self.holder().zip(self.node()) {
                    self.display.prepare_to_save(&holder, &node.upcast(), is_lightmapped);
                }
            }
            Node3DNotification::PREDELETE => {
                self.node.take();
                schedule::unregister(self.id);
                self.display.release();
                self.blades.release();
                self.lights.release();
                self.builds.call_off();
                drop((self.holder.take(), self.reading.take()));
            }
            _ => {}
        }
    }

    /// Builds every spline beneath it, and every junction.
    pub fn rebuild(&self) {
        let splines = self.splines();
        splines.iter().for_each(|spline| spline.invalidate());
        schedule::post(self.id, Change::Everything);
        splines.iter().for_each(|spline| spline.build_now());
        self.rebuild_junctions();
    }

    pub fn rebuild_junctions(&self) {
        self.read_all();
        self.send(Event::Rebuild);
    }

    pub fn clear_junctions(&self) {
        self.send(Event::Clear);
    }

    fn send(&self, event: Event) {
        schedule::send(self.id, event);
    }

    pub fn set_settings(&self, settings: Settings) {
        self.settings.set(settings);
        self.tell_switches();
        schedule::post(self.id, Change::Settings);
    }

    fn tell_switches(&self) {
        let Settings { auto_update, baked, .. } = self.settings.get();
        let threaded = self.reading.borrow().is_threaded();
        let defers_collision = Engine::singleton().is_editor_hint();
        self.send(Event::Switched(Switches {
            auto_update,
            threaded,
            is_off: baked,
            defers_collision,
            ..Switches::default()
        }));
    }

    /// None if the network is being freed.
    fn holder(&self) -> Option<Gd<MeshInstance3D>> {
        self.node()?;
        let mut holder = self.holder.borrow_mut();
        holder.take_if(|holder| holder.get().is_none());
        holder.get_or_insert_with(|| InternalChild::new(MeshInstance3D::new_alloc(), "Junctions")).get()
    }

    fn own_holder(&self) {
        if let Some((holder, node)) = self.holder().zip(self.node()) {
            own_holder(holder, &node);
        }
    }

    fn build(&self, order @ Order { work, is_off, .. }: Order) -> Outcome {
        let input = (self.reading.borrow().road_network.version(), is_off);
        if work.keeps_shown() && *self.builds.input.borrow() == Some(input) {
            return Outcome::Unchanged;
        }
        let built = if work == Work::Collect {
            self.builds.collect()
        } else {
            let junctions = self.reading.borrow().road_network.junctions();
            self.builds.start(order, input, move |build| build.update(&junctions, &POOL, FilledChunk::of))
        };
        let Some(built) = built else { return Outcome::Running };
        self.blades.show(&self.builds.build.borrow(), &self.traffic.borrow());
        self.lights.show(self.reading.borrow().road_network.light_posts());
        self.lights.follow(self.traffic.borrow().clock);
        // A lightmap looks for its meshes before the ground under the roads has answered.
        let is_provisional = self.reading.borrow().is_provisional();
        let min_chunks = match self.node() {
            Some(node) if is_provisional => saved_chunk_count(&node),
            _ => 1,
        };
        let bodies = self.body_settings();
        if let Some(mut holder) = self.holder() {
            self.display.show(&mut holder, built, &bodies, min_chunks, Pace::of(order));
        }
        Outcome::Shown { is_provisional: false }
    }

    fn body_settings(&self) -> BodySettings {
        BodySettings { surfaces: self.reading.borrow().surfaces.clone(), ..BodySettings::default() }
    }
}

impl Task for Network {
    fn perform(&self, action: Action) -> Option<Event> {
        match action {
            Action::Poll { .. } => return Some(Event::UNMOVED),
            Action::JoinRoads { changed, polls } => return self.join_roads(changed, polls).map(Event::GapsChanged),
            Action::Build(order) => {
                self.tell_markers();
                return Some(Event::Built(self.build(order), schedule::clock()));
            }
            Action::Publish(publish) => return self.display.publish(&mut self.holder()?, publish),
            Action::CatchUp(catch_up) => return self.display.catch_up(&mut self.holder()?, catch_up),
            // A node takes no new children while its own are entering or leaving the tree.
            Action::Attach { is_live } if is_live || !self.node()?.is_inside_tree() => {
                internal::attach(self.holder()?.instance_id(), self.id);
                self.own_holder();
                self.display.attach(&self.holder()?);
                let (mut looks, build) = (self.looks.take(), self.builds.build.borrow().clone());
                looks.apply(&build, &self.display, &self.holder()?);
                self.looks.set(looks);
                self.blades.attach(self.id);
                self.lights.attach(self.id);
                if !self.lights.is_empty() {
                    self.start_clock();
                }
                self.announced_warnings.update_in_editor(self.id, || self.describe_warnings());
            }
            Action::Signal => _ = self.node()?.emit_signal("rebuilt", &[]),
            _ => {}
        }
        None
    }
}
