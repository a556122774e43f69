//! The one object that the engine calls in each frame. It wakes the scheduler's nodes, spends the frame's budget on their
//! backlogs, and moves the followers. For the main thread only.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use godot::classes::Engine;
use godot::prelude::*;
use splineworks_path::SegmentedPath;
use splineworks_scheduler::{Action, CatchUp, Key, Moment};

use super::ride::Ride;
use crate::{schedule, settings};

/// The frames in which a follower moves.
#[derive(Clone, Copy, PartialEq)]
pub enum Tick {
    Process,
    Physics,
    /// None, but drivers must see it.
    Parked,
}

/// A follower that moves by itself. It is in the tree for as long as it is listed.
struct Mover {
    node: RefCell<Gd<Node3D>>,
    ride: Rc<Ride>,
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = Object)]
struct SplineFrameLoop {
    /// For each `Tick`. A notification for each follower would cost more than moving it.
    movers: [BTreeMap<InstanceId, Rc<Mover>>; 3],
}

#[godot_api]
impl SplineFrameLoop {
    #[func]
    fn end_frame() {
        wake_sleepers(Moment::EndOfFrame);
    }

    #[func]
    fn start_frame() {
        catch_up();
        wake_sleepers(Moment::NextFrame);
        Tick::Process.move_followers();
    }

    #[func]
    fn start_physics_frame() {
        wake_sleepers(Moment::PhysicsFrame);
        Tick::Physics.move_followers();
    }
}

pub fn start() {
    schedule::set_frame_loop(Some(SplineFrameLoop::new_alloc().instance_id()));
}

pub fn stop() {
    if let Some(frame_loop) = schedule::frame_loop() {
        schedule::set_frame_loop(None);
        frame_loop.free();
    }
}

fn wake_sleepers(moment: Moment) {
    for node in schedule::ask(|scheduler| scheduler.take_sleepers(moment)) {
        schedule::wake(schedule::id(node), moment);
    }
}

/// Shows what builds have put off, nearest the camera first, until the frame's budget is spent.
fn catch_up() {
    let backlogs = schedule::ask(|scheduler| scheduler.backlogs());
    if backlogs.is_empty() {
        return;
    }
    let started = Instant::now();
    let budget = settings::frame_budget();
    let work_on = |node: Key, catch_up: CatchUp| {
        let backlog = schedule::perform(schedule::id(node), Action::CatchUp(catch_up));
        schedule::send(schedule::id(node), backlog.unwrap_or(splineworks_scheduler::Event::Backlog(None)));
    };
    for node in backlogs {
        work_on(node, CatchUp::Nearby);
    }
    while let Some(node) = schedule::ask(|scheduler| scheduler.nearest_backlog()) {
        work_on(node, CatchUp::NextStep);
        if budget.is_some_and(|budget| started.elapsed() >= budget) {
            break;
        }
    }
}

impl Tick {
    pub fn add(self, node: Gd<Node3D>, ride: Rc<Ride>) {
        self.with_movers(|movers| _ = movers.insert(node.instance_id(), Rc::new(Mover { node: node.into(), ride })));
        match self {
            Self::Process => schedule::set_alarm(Moment::NextFrame),
            Self::Physics => schedule::set_alarm(Moment::PhysicsFrame),
            Self::Parked => {}
        }
    }

    /// The followers that stand on a network's roads, and are not among its traffic.
    pub fn parked_in(network: InstanceId) -> impl Iterator<Item = Gd<Node3D>> {
        let movers: Vec<Rc<Mover>> = Self::Parked.with_movers(|movers| movers.values().cloned().collect());
        let is_there = move |mover: &Rc<Mover>| !mover.ride.is_driving() && mover.ride.network_id() == Some(network);
        movers.into_iter().filter(is_there).map(|mover| mover.node.borrow().clone())
    }

    pub fn remove(self, follower: InstanceId) {
        self.with_movers(|movers| _ = movers.remove(&follower));
    }

    fn with_movers<R: Default>(self, work: impl FnOnce(&mut BTreeMap<InstanceId, Rc<Mover>>) -> R) -> R {
        let Some(frame_loop) = schedule::frame_loop() else { return R::default() };
        work(&mut frame_loop.cast::<SplineFrameLoop>().bind_mut().movers[self as usize])
    }

    fn move_followers(self) {
        let movers: Vec<Rc<Mover>> = self.with_movers(|movers| movers.values().cloned().collect());
        let Some(seconds) = movers.first().map(|first| self.seconds(&first.node.borrow())) else { return };
        // Followers that were made together are mostly on one spline.
        let mut last_path: Option<(InstanceId, Arc<SegmentedPath>)> = None;
        for mover in &movers {
            // A script that an earlier move ran may have taken it off the list.
            if Rc::strong_count(mover) == 1 {
                continue;
            }
            let (node, ride) = (&mut *mover.node.borrow_mut(), &mover.ride);
            if !node.can_process() || ride.drive(node, seconds) {
                continue;
            }
            let Some(spline) = ride.track().map(|track| track.spline.id) else { continue };
            if last_path.as_ref().is_none_or(|(last, _)| *last != spline) {
                last_path = ride.spline_path(node).map(|path| (spline, path));
            }
            if let Some((_, path)) = &last_path {
                ride.advance(node, path, seconds);
            }
        }
    }

    /// In the editor a follower keeps to its spline, but does not advance.
    fn seconds(self, node: &Gd<Node3D>) -> f64 {
        match self {
            Self::Physics => node.get_physics_process_delta_time(),
            Self::Process if Engine::singleton().is_editor_hint() => 0.0,
            Self::Process | Self::Parked => node.get_process_delta_time(),
        }
    }
}
