//! What a network node does: it keeps a network in step with its roads, and shows the junctions.
//!
//! The scheduler times it as it does a spline. Its roads are not linked to it there, since an edit to one would
//! then make them all due. Instead each tells it of any change, and it wakes those whose junctions have moved.

mod bans;
mod blades;
mod queries;
mod reading;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

pub use bans::Bans;
use blades::Blades;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, MeshInstance3D};
use godot::prelude::*;
pub use queries::meeting;
use reading::Reading;
pub use reading::{Class, MarkerResult};
use splineworks_path::Id;
use splineworks_roads::{JunctionView, Junctions, NetworkBuild};
use splineworks_scheduler::{Action, Event, Moment, Order, Outcome, Switches, Work};
use splineworks_traffic::{Lanes, Traffic};

use crate::display::{BodySettings, Built, Pace, Stage, is_root, saved_chunk_count};
use crate::internal::{self, InternalChild};
use crate::schedule::{self, Change};
use crate::workers::{POOL, Pending};
use crate::world::keepers::wake_terrains;

type Finished = (Arc<NetworkBuild>, Built);

pub struct Network {
    pub id: InstanceId,
    class: &'static Class,
    /// None once it is being freed.
    node: RefCell<Option<Gd<Node3D>>>,
    /// Draws the first junction, and holds the rest.
    holder: RefCell<Option<InternalChild<MeshInstance3D>>>,
    pub stage: Rc<Stage>,
    blades: Blades,
    reading: RefCell<Reading>,
    is_reading: Cell<bool>,
    build: RefCell<Arc<NetworkBuild>>,
    /// The version of the network that is shown or is being built, and whether it is switched off.
    shown: Cell<Option<(Id, bool)>>,
    pending: RefCell<Option<Pending<Finished>>>,
    lanes: RefCell<(Id, Arc<Lanes>)>,
    traffic: RefCell<Traffic>,
    views: RefCell<(Id, Rc<[JunctionView]>)>,
    announced_warnings: RefCell<PackedStringArray>,
}

fn run(mut build: Arc<NetworkBuild>, junctions: &Junctions) -> Finished {
    let update = Arc::make_mut(&mut build).update(junctions, &POOL);
    (build, update.into())
}

impl Network {
    pub fn new(id: InstanceId, class: &'static Class) -> Rc<Self> {
        let (holder, stage, reading, is_reading, build, shown, pending, lanes, traffic, announced_warnings) =
            Default::default();
        let node = RefCell::new(Gd::try_from_instance_id(id).ok());
        schedule::register(id);
        Rc::new(Self {
            id,
            class,
            node,
            holder,
            stage,
            blades: Blades::default(),
            reading,
            is_reading,
            build,
            shown,
            pending,
            lanes,
            traffic,
            views: RefCell::default(),
            announced_warnings,
        })
    }

    pub fn node(&self) -> Option<Gd<Node3D>> {
        self.node.borrow().clone()
    }

    /// Those that `notify` acts on.
    pub const NOTIFICATIONS: [Node3DNotification; 5] = [
        Node3DNotification::ENTER_TREE,
        Node3DNotification::POST_ENTER_TREE,
        Node3DNotification::EXIT_TREE,
        Node3DNotification::EDITOR_PRE_SAVE,
        Node3DNotification::PREDELETE,
    ];

    pub fn notify(&self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                schedule::post(self.id, Change::Children);
                if let Some((mut holder, node)) = self.holder().zip(self.node()) {
                    internal::attach(holder.instance_id(), self.id);
                    self.stage
                        .reserve(&mut holder, if self.shown.get().is_some() { 1 } else { saved_chunk_count(&node) });
                }
            }
            Node3DNotification::POST_ENTER_TREE => {
                self.read(false);
                self.send(Event::Entered);
            }
            Node3DNotification::EXIT_TREE => schedule::tell(self.id, Event::Left),
            Node3DNotification::EDITOR_PRE_SAVE => {
                let is_lightmapped = self.reading.borrow().is_lightmapped();
                self.own_holder();
                if let Some((holder, node)) = self.holder().zip(self.node()) {
                    self.stage.prepare_to_save(&holder, &node.upcast(), is_lightmapped);
                }
            }
            Node3DNotification::PREDELETE => {
                self.node.take();
                schedule::unregister(self.id);
                self.stage.release();
                self.blades.release();
                drop((self.pending.take(), self.holder.take(), self.reading.take()));
            }
            _ => {}
        }
    }

    /// Builds every spline beneath it, and every junction.
    pub fn rebuild(&self) {
        let splines = self.splines();
        splines.iter().for_each(|spline| spline.start_afresh());
        schedule::post(self.id, Change::Children);
        if !self.is_reading.get() {
            self.reading.take();
        }
        self.read(false);
        splines.iter().for_each(|spline| spline.build_now());
        self.rebuild_junctions();
    }

    pub fn rebuild_junctions(&self) {
        self.read(true);
        self.send(Event::Rebuild);
    }

    pub fn clear_junctions(&self) {
        self.send(Event::Clear);
    }

    pub fn woke(&self, moment: Moment) {
        self.send(Event::Woke(moment, schedule::clock()));
    }

    fn send(&self, event: Event) {
        schedule::send(self.id, event, |_, action| self.perform(action));
    }

    pub fn set_switches(&self, [auto_update, is_off]: [bool; 2]) {
        let (threaded, puts_off) = (self.reading.borrow().is_threaded(), Engine::singleton().is_editor_hint());
        schedule::tell(
            self.id,
            Event::Switched(Switches { auto_update, threaded, is_off, puts_off, can_stream: false }),
        );
    }

    /// None if the network is being freed.
    fn holder(&self) -> Option<Gd<MeshInstance3D>> {
        self.node()?;
        let mut holder = self.holder.borrow_mut();
        holder.take_if(|holder| holder.get().is_none());
        holder.get_or_insert_with(|| InternalChild::new(MeshInstance3D::new_alloc(), "Junctions")).get()
    }

    /// The editor picks, lightmaps and exports only what has an owner. A scene would save what its root owns.
    fn own_holder(&self) {
        let Some((holder, node)) = self.holder().zip(self.node()) else { return };
        let owner = (!is_root(&node)).then(|| node.upcast::<Node>());
        if Engine::singleton().is_editor_hint() && holder.get_parent().is_some() && holder.get_owner() != owner {
            internal::set_owner(holder.upcast(), owner.as_ref());
        }
    }

    fn perform(&self, action: Action) -> Option<Event> {
        let mut holder = self.holder()?;
        match action {
            Action::Poll { .. } => return Some(Event::Polled { hosts: Vec::new(), has_moved: false }),
            Action::Read { .. } => {
                self.read(false);
                self.tell_markers();
                // A handler of `rebuilt` must find the roads finished too.
                let woken = std::mem::take(&mut self.reading.borrow_mut().woken);
                woken.into_iter().filter_map(self.class.find_spline).for_each(|spline| spline.woke(Moment::Soon));
            }
            Action::Build(order) => return Some(Event::Built(self.build(order), schedule::clock())),
            Action::Publish(publish) => self.stage.publish(&mut holder, publish),
            Action::Attach { is_live } if is_live || !self.node()?.is_inside_tree() => {
                internal::attach(holder.instance_id(), self.id);
                self.own_holder();
                self.holder().iter().for_each(|holder| self.stage.attach(holder));
                self.blades.attach(self.id);
                self.announce_warnings();
            }
            Action::Signal => {
                wake_terrains();
                self.node()?.emit_signal("rebuilt", &[]);
            }
            Action::Attach { .. } | Action::Probe | Action::Wake(_) | Action::Resume(_) => {}
        }
        None
    }

    fn build(&self, order @ Order { work, is_off, .. }: Order) -> Outcome {
        let state = Some((self.reading.borrow().road_network.version(), is_off));
        let junctions = || self.reading.borrow().road_network.junctions();
        let finished = match work {
            Work::Collect => match self.pending.borrow_mut().take_if(|pending| pending.is_done()) {
                Some(pending) => pending.take(),
                None => return Outcome::Running,
            },
            Work::Changes | Work::ChangesInBackground if self.shown.get() == state => return Outcome::Unchanged,
            _ if is_off => Finished::default(),
            Work::ChangesInBackground => {
                let (build, junctions) = (self.build.borrow().clone(), junctions());
                self.pending.replace(Some(Pending::start(move || run(build, &junctions))));
                self.shown.set(state);
                return Outcome::Running;
            }
            Work::Changes => run(self.build.take(), &junctions()),
            Work::Everything => run(Arc::default(), &junctions()),
            Work::Clear => Finished::default(),
        };
        if work != Work::Collect {
            self.shown.set(state);
        }
        self.pending.take();
        self.blades.show(&finished.0, &self.traffic.borrow());
        self.build.replace(finished.0);
        // A lightmap looks for its meshes before the ground under the roads has answered.
        let is_provisional = self.reading.borrow().is_provisional();
        let least = self.node().filter(|_| is_provisional).map_or(1, |node| saved_chunk_count(&node));
        let bodies = self.body_settings();
        if let Some(mut holder) = self.holder() {
            self.stage.show(&mut holder, finished.1, &bodies, least, Pace::of(order));
        }
        Outcome::Shown { is_provisional: false }
    }

    fn body_settings(&self) -> BodySettings {
        BodySettings { surfaces: self.reading.borrow().surfaces.clone(), ..BodySettings::default() }
    }

    fn announce_warnings(&self) {
        if Engine::singleton().is_editor_hint() {
            let warnings = self.describe_troubles();
            if self.announced_warnings.replace(warnings.clone()) != warnings {
                self.node().iter_mut().for_each(|node| node.update_configuration_warnings());
            }
        }
    }
}
