//! When a node that is due gets its update.

use std::time::Duration;

use crate::messages::{Action, Clock, Goal, Key, Moment, Progress, Role};
use crate::scheduler::{Scheduler, Turn};
use crate::state::Alarm;

/// How long an update that waits for a pause does so.
const PAUSE: Duration = Duration::from_millis(200);
/// HTerrain finishes a stroke on the GPU, in the frames after it ends. However slow those are, a pause outlasts them.
const PAUSE_FRAMES: u64 = 3;
/// Colliders that enter the tree with a fill, such as CSG's, take this many physics frames to be there.
const COLLIDER_SETTLING_FRAMES: u32 = 2;

impl Scheduler {
    /// The nodes to send `Woke` to, in order. Any that asks to be woken from here on waits for the next such moment.
    pub fn take_sleepers(&mut self, moment: Moment) -> Vec<Key> {
        let Alarm { sleepers, .. } = std::mem::take(&mut self.alarms[moment as usize]);
        sleepers.into_iter().map(|(_, node)| node).collect()
    }
}

impl Role {
    /// When a build in the background is looked at. A fill's handler may read the room again, which needs a physics frame.
    pub(crate) fn collects_at(self) -> Moment {
        if self == Self::Fill { Moment::PhysicsFrame } else { Moment::NextFrame }
    }
}

impl Turn<'_> {
    /// Any number of these in a frame make one update. A node with `auto_update` off gets none.
    pub fn make_due(&mut self, node: Key) {
        if self.all.nodes.get(&node).is_some_and(|state| state.wants_updates()) {
            self.force_due(node);
        }
    }

    pub fn force_due(&mut self, node: Key) {
        let frame = self.all.clock.frame;
        let is_in_handler = self.all.busy > 0;
        let Some(state) = self.all.nodes.get_mut(&node) else { return };
        state.is_due = true;
        state.quiet_since = None;
        state.settled_frames = 0;
        // Handlers that edit would otherwise set off each other's updates, and the frame might never end. A move that a
        // handler made is reported again later in the frame, so a postponement holds once it is made.
        let was_updated = state.last_build.is_some_and(|last| last.streak > 0 && last.clock.frame == frame);
        state.is_postponed |= state.is_signalling || (is_in_handler && was_updated);
        let moment = if state.is_postponed { Moment::NextFrame } else { Moment::EndOfFrame };
        self.wake(node, moment);
    }

    /// Has the spline ask the world again in each of the next physics frames.
    pub fn probe_for(&mut self, frames: u32) {
        if frames > 0 {
            self.state().probes_left = self.state().probes_left.max(frames);
            self.wake(self.node, Moment::PhysicsFrame);
        }
    }

    pub fn wake(&mut self, node: Key, moment: Moment) {
        let Some(state) = self.all.nodes.get(&node).filter(|state| state.is_live()) else { return };
        let alarm = &mut self.all.alarms[moment as usize];
        alarm.sleepers.insert((state.role, node));
        if !alarm.is_set {
            alarm.is_set = true;
            self.ask(node, Action::Wake(moment));
        }
    }

    pub fn woke(&mut self, moment: Moment) {
        let state = self.state();
        if state.has_background_build && state.is_live() && state.role.collects_at() == moment {
            self.then(Progress::IsReadyToBuild(Goal::Collect));
        }
        match moment {
            Moment::EndOfFrame => self.update(moment),
            Moment::NextFrame => self.start_frame(),
            Moment::PhysicsFrame => self.start_physics_frame(),
        }
    }

    fn start_frame(&mut self) {
        let state = self.state();
        let is_waiting = std::mem::take(&mut state.is_postponed) || state.switches.waits_for_pause;
        if state.role == Role::Terrain && state.is_live() {
            self.wake(self.node, Moment::NextFrame);
            self.ask(self.node, Action::Poll { is_quick: true });
        }
        if std::mem::take(&mut self.state().owes_signal) {
            self.then(Progress::OwesSignal);
        }
        if is_waiting {
            self.then(Progress::IsAwaited);
        }
        if self.state().is_unsettled {
            self.then(Progress::IsReadyToBuild(Goal::Settle));
        }
    }

    fn start_physics_frame(&mut self) {
        let state = self.state();
        if state.role == Role::Fill {
            state.settled_frames += 1;
            self.update(Moment::PhysicsFrame);
        } else if state.probes_left > 0 && state.is_live() {
            let left = std::mem::take(&mut state.probes_left) - 1;
            self.probe_for(left);
            self.ask(self.node, Action::Poll { is_quick: false });
            self.ask(self.node, Action::Probe);
        }
    }

    pub fn update(&mut self, moment: Moment) {
        let state = self.state();
        if !state.is_live() || !state.is_due || state.is_postponed {
            return;
        }
        let goal = if state.wants_updates() { Goal::Update } else { Goal::Attach };
        match self.delay(moment) {
            Some(later) => self.wake(self.node, later),
            None => self.pursue(goal),
        }
    }

    /// When to try again, if an update cannot start at this moment.
    fn delay(&mut self, moment: Moment) -> Option<Moment> {
        let now = self.all.clock;
        let state = self.state();
        if state.role == Role::Fill {
            let has_settled = moment == Moment::PhysicsFrame && state.settled_frames > COLLIDER_SETTLING_FRAMES;
            if !has_settled {
                return Some(Moment::PhysicsFrame);
            }
        }
        if state.switches.waits_for_pause && !has_paused(*state.quiet_since.get_or_insert(now), now) {
            return Some(Moment::NextFrame);
        }
        None
    }
}

fn has_paused(since: Clock, now: Clock) -> bool {
    now.time > since.time + PAUSE && now.frame >= since.frame + PAUSE_FRAMES
}
