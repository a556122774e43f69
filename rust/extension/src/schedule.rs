//! The one scheduler, and the news that waits for each spline until it is next read.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use godot::classes::Engine;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use splineworks_scheduler::{Action, Clock, Effect, Event, Key, Moment, Scheduler};

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    /// A property, or a resource that one leads to.
    Settings,
    /// `points`, or an array beside it.
    Arrays,
    /// Which children there are, or their order.
    Children,
    /// Where the node is, compared with what it depends on.
    Place,
    /// The slide of a layer.
    Slide,
    /// A property of one child.
    Point(InstanceId),
    /// A move of one node, with no chance that others have moved unseen.
    Moved(InstanceId),
}

/// The changes since a spline was last read.
#[derive(Default)]
pub struct DirtyFlags {
    pub is_any: bool,
    pub settings: bool,
    pub arrays: bool,
    pub children: bool,
    pub points: FxHashSet<InstanceId>,
    /// Plain children may have moved as well, which they report only later in the frame.
    pub may_hide_moves: bool,
}

#[derive(Default)]
struct Shared {
    scheduler: Scheduler,
    dirty: FxHashMap<InstanceId, DirtyFlags>,
    /// For each spline that is in a network, that network.
    networks: FxHashMap<InstanceId, InstanceId>,
}

/// No engine call is made while it is locked.
fn shared() -> MutexGuard<'static, Shared> {
    static SHARED: LazyLock<Mutex<Shared>> = LazyLock::new(Mutex::default);
    SHARED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn key(spline: InstanceId) -> Key {
    spline.to_i64() as Key
}

pub fn id(key: Key) -> InstanceId {
    InstanceId::from_i64(key as i64)
}

pub fn clock() -> Clock {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    Clock { frame: Engine::singleton().get_process_frames(), time: START.elapsed() }
}

pub fn register(spline: InstanceId) {
    let dirty =
        DirtyFlags { is_any: true, settings: true, children: true, may_hide_moves: true, ..DirtyFlags::default() };
    shared().dirty.insert(spline, dirty);
    tell(spline, Event::Created);
}

pub fn unregister(spline: InstanceId) {
    enlist(spline, None);
    shared().dirty.remove(&spline);
    tell(spline, Event::Freed);
}

/// Does nothing if the node is no spline.
pub fn post(spline: InstanceId, change: Change) {
    mark_dirty(spline, |dirty| {
        dirty.is_any = true;
        dirty.may_hide_moves |= !matches!(change, Change::Moved(_));
        match change {
            Change::Settings => dirty.settings = true,
            Change::Arrays => dirty.arrays = true,
            Change::Children => dirty.children = true,
            Change::Place | Change::Slide => {}
            Change::Point(node) | Change::Moved(node) => _ = dirty.points.insert(node),
        }
    });
    tell(spline, Event::Edited);
    tell_network(spline);
}

pub fn network_of(spline: InstanceId) -> Option<InstanceId> {
    shared().networks.get(&spline).copied()
}

/// Notes which network a spline is in. One that it joins or leaves hears of it.
pub fn enlist(spline: InstanceId, network: Option<InstanceId>) {
    if network_of(spline) != network {
        tell_network(spline);
        shared().networks.remove(&spline);
        shared().networks.extend(network.map(|network| (spline, network)));
        tell_network(spline);
    }
}

/// A network's points are its splines.
pub fn tell_network(spline: InstanceId) {
    network_of(spline).into_iter().for_each(|network| post(network, Change::Point(spline)));
}

pub fn mark_dirty<R: Default>(spline: InstanceId, look: impl FnOnce(&mut DirtyFlags) -> R) -> R {
    shared().dirty.get_mut(&spline).map(look).unwrap_or_default()
}

pub fn branches(spline: InstanceId) -> Vec<InstanceId> {
    shared().scheduler.branches(key(spline)).into_iter().map(id).collect()
}

/// For events that only wake splines.
pub fn tell(spline: InstanceId, event: Event) {
    send(spline, event, |_, _| None);
}

pub fn send(spline: InstanceId, event: Event, mut perform: impl FnMut(InstanceId, Action) -> Option<Event>) {
    splineworks_scheduler::run(
        key(spline),
        event,
        |spline, event, effects| shared().scheduler.handle(spline, event, effects),
        |Effect { spline, action }| match action {
            Action::Wake(moment) => wake(id(spline), moment).and(None),
            action => perform(id(spline), action),
        },
    );
}

/// By the names of the node's methods, since such a call is dropped if the node is freed first.
fn wake(spline: InstanceId, moment: Moment) -> Option<()> {
    let mut node = Gd::<Node>::try_from_instance_id(spline).ok()?;
    let (signal, method) = match moment {
        Moment::Soon => {
            node.call_deferred("_update_spline", &[]);
            return Some(());
        }
        Moment::NextFrame => ("process_frame", "_poll_spline"),
        Moment::PhysicsFrame => ("physics_frame", "_check_world"),
    };
    let callable = Callable::from_object_method(&node, method);
    let mut tree = node.get_tree_or_null().filter(|tree| !tree.is_connected(signal, &callable))?;
    tree.connect_flags(signal, &callable, ConnectFlags::ONE_SHOT);
    Some(())
}
