//! Joins the nodes to the one scheduler. They send it events, and it has them perform actions.

use std::any::Any;
use std::rc::{Rc, Weak};
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::Instant;

use godot::classes::Engine;
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use splineworks_scheduler::{Action, Clock, Effect, Event, Key, Moment, Role, Scheduler};

use crate::workers::locked;

/// The work behind a spline, network, terrain or fill node.
///
/// The user's code may call back into the node, or free it, during almost any engine call. So a task is shared through
/// an `Rc`, and holds no borrow over such a call.
pub trait Task: Any {
    /// Returns the answer, if the action has one.
    fn perform(&self, action: Action) -> Option<Event>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    /// Nothing of the last reading is to be kept.
    Everything,
    /// A property, or a resource that one leads to.
    Settings,
    /// A property of the collision body, which has no part in the geometry.
    Body,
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

/// The changes since a node was last read.
#[derive(Default)]
pub struct DirtyFlags {
    pub is_any: bool,
    pub everything: bool,
    pub settings: bool,
    pub body: bool,
    pub arrays: bool,
    pub children: bool,
    pub points: FxHashSet<InstanceId>,
    /// Plain children may have moved as well, which they report only later in the frame.
    pub may_hide_moves: bool,
}

struct Entry {
    task: Weak<dyn Task>,
    dirty: DirtyFlags,
}

// SAFETY: a task's counts are only touched by the thread that is using its node, and nodes are used by one thread at a
// time. Other threads only move the pointer, as the table grows.
unsafe impl Send for Entry {}

#[derive(Default)]
struct Shared {
    scheduler: Scheduler,
    entries: FxHashMap<InstanceId, Entry>,
    /// The object that the engine calls at each `Moment`.
    frame_loop: Option<InstanceId>,
}

/// No engine call is made while it is locked.
fn shared() -> MutexGuard<'static, Shared> {
    static SHARED: LazyLock<Mutex<Shared>> = LazyLock::new(Mutex::default);
    locked(&SHARED)
}

pub fn key(node: InstanceId) -> Key {
    node.to_i64() as Key
}

pub fn id(key: Key) -> InstanceId {
    InstanceId::from_i64(key as i64)
}

pub fn clock() -> Clock {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    Clock { frame: Engine::singleton().get_process_frames(), time: START.elapsed() }
}

pub fn register<T: Task>(node: InstanceId, role: Role, task: T) -> Rc<T> {
    let task = Rc::new(task);
    let dirty =
        DirtyFlags { is_any: true, settings: true, children: true, may_hide_moves: true, ..DirtyFlags::default() };
    shared().entries.insert(node, Entry { task: Rc::downgrade(&task) as Weak<dyn Task>, dirty });
    send(node, Event::Created(role));
    task
}

pub fn unregister(node: InstanceId) {
    shared().entries.remove(&node);
    send(node, Event::Freed);
}

fn task(node: InstanceId) -> Option<Rc<dyn Task>> {
    shared().entries.get(&node)?.task.upgrade()
}

/// None if the node is gone, or is of another kind.
pub fn find<T: Task>(node: InstanceId) -> Option<Rc<T>> {
    (task(node)? as Rc<dyn Any>).downcast().ok()
}

/// Those of one of the scheduler's lists.
pub fn find_all<T: Task>(list: impl FnOnce(&mut Scheduler) -> Vec<Key>) -> Vec<Rc<T>> {
    ask(list).into_iter().map(id).filter_map(find).collect()
}

/// `question` must not call the engine.
pub fn ask<R>(question: impl FnOnce(&mut Scheduler) -> R) -> R {
    question(&mut shared().scheduler)
}

pub fn network_of(spline: InstanceId) -> Option<InstanceId> {
    ask(|scheduler| scheduler.network_of(key(spline))).map(id)
}

/// Notes a change for the node's next reading. Does nothing if the node has no task.
pub fn post(node: InstanceId, change: Change) {
    with_dirty_flags(node, |dirty| {
        dirty.is_any = true;
        dirty.may_hide_moves |= !matches!(change, Change::Moved(_));
        match change {
            Change::Everything => (dirty.everything, dirty.settings) = (true, true),
            Change::Settings => dirty.settings = true,
            Change::Body => dirty.body = true,
            Change::Arrays => dirty.arrays = true,
            Change::Children => dirty.children = true,
            Change::Place | Change::Slide => {}
            Change::Point(node) | Change::Moved(node) => _ = dirty.points.insert(node),
        }
    });
    send(node, Event::Edited);
}

pub fn with_dirty_flags<R: Default>(node: InstanceId, look: impl FnOnce(&mut DirtyFlags) -> R) -> R {
    shared().entries.get_mut(&node).map(|entry| look(&mut entry.dirty)).unwrap_or_default()
}

/// Carries out all that follows from an event.
pub fn send(node: InstanceId, event: Event) {
    splineworks_scheduler::run(
        key(node),
        event,
        |node, event, effects| shared().scheduler.handle(node, event, effects),
        |Effect { node, action }| match action {
            Action::Wake(moment) => {
                set_alarm(moment);
                None
            }
            action => perform(id(node), action),
        },
    );
}

pub fn perform(node: InstanceId, action: Action) -> Option<Event> {
    task(node)?.perform(action)
}

/// Does what the node is waiting to do at a moment.
pub fn wake(node: InstanceId, moment: Moment) {
    send(node, Event::Woke(moment, clock()));
}

pub fn set_frame_loop(frame_loop: Option<InstanceId>) {
    shared().frame_loop = frame_loop;
}

pub fn frame_loop() -> Option<Gd<Object>> {
    let id = shared().frame_loop?;
    Gd::try_from_instance_id(id).ok()
}

/// Has the frame loop called at that moment. By name, since the engine drops such a call if the library is unloaded first.
pub fn set_alarm(moment: Moment) {
    let Some(mut frame_loop) = frame_loop() else { return };
    let (signal, method) = match moment {
        Moment::EndOfFrame => return drop(frame_loop.call_deferred("end_frame", &[])),
        Moment::NextFrame => ("process_frame", "start_frame"),
        Moment::PhysicsFrame => ("physics_frame", "start_physics_frame"),
    };
    let callable = Callable::from_object_method(&frame_loop, method);
    if let Some(mut tree) = Engine::singleton().get_main_loop()
        && !tree.is_connected(signal, &callable)
    {
        tree.connect(signal, &callable);
    }
}
