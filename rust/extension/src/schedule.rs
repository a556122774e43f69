//! Joins the nodes to the one scheduler. They send it events, and it has them perform actions.

use std::any::Any;
use std::rc::{Rc, Weak};
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::Instant;

use godot::classes::Engine;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use splineworks_scheduler::{Action, Change, Clock, DirtyFlags, Effect, Event, Key, Moment, Role, Scheduler};

use crate::workers::locked;

/// The work behind a spline, network, terrain or fill node.
///
/// The user's code may call back into the node, or free it, during almost any engine call. So a task is shared through
/// an `Rc`, and holds no borrow over such a call.
pub trait Task: Any {
    /// Returns the answer, if the action has one.
    fn perform(&self, action: Action) -> Option<Event>;
}

struct Entry(Weak<dyn Task>);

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
    shared().entries.insert(node, Entry(Rc::downgrade(&task) as Weak<dyn Task>));
    send(node, Event::Created(role));
    task
}

pub fn unregister(node: InstanceId) {
    shared().entries.remove(&node);
    send(node, Event::Freed);
}

fn task(node: InstanceId) -> Option<Rc<dyn Task>> {
    shared().entries.get(&node)?.0.upgrade()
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

/// The control points at which other splines join this one.
pub fn branch_points(spline: InstanceId) -> impl Iterator<Item = InstanceId> {
    ask(|scheduler| scheduler.branch_points(key(spline))).into_iter().map(id)
}

/// Notes a change for the node's next reading. Does nothing if the node has no task.
pub fn post(node: InstanceId, change: Change) {
    with_dirty_flags(node, |dirty| dirty.note(change));
    send(node, Event::Edited);
}

pub fn with_dirty_flags<R: Default>(node: InstanceId, look: impl FnOnce(&mut DirtyFlags) -> R) -> R {
    shared().scheduler.dirty_flags(key(node)).map(look).unwrap_or_default()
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
