//! One build, from its start to its signal.

use std::time::Duration;

use crate::messages::{Action, Goal, Moment, Order, Outcome, Progress, Publish, Role, Work};
use crate::scheduler::Turn;
use crate::state::{Activity, LastBuild, State};

/// How long edits must pause for before the work that they put off is done.
const SETTLING_TIME: Duration = Duration::from_millis(250);
/// A spline that has changed for this many frames in a row is likely to go on.
const FRAMES_BEFORE_STREAMING: u64 = 5;

impl Turn<'_> {
    pub fn start(&mut self, goal: Goal) {
        let streams = self.streams(goal);
        let is_moving = self.is_moving();
        let state = self.state();
        // What a build sets off cannot start another of the same node.
        if state.activity != Activity::Idle {
            return;
        }
        let work = match goal {
            // A continuous drag would never show if it called off each build in the background.
            Goal::Update if state.has_background_build => {
                state.is_due = true;
                return self.rest();
            }
            Goal::Settle if is_moving => return self.rest(),
            Goal::Collect if !state.has_background_build => return,
            Goal::Settle if state.last_build.is_some_and(|last| last.is_posed) => Some(Work::Everything),
            Goal::Settle | Goal::Attach => None,
            Goal::Rebuild => Some(Work::Everything),
            Goal::Clear => Some(Work::Clear),
            Goal::Collect => Some(Work::Collect),
            Goal::Update if state.switches.threaded => Some(Work::ChangesInBackground),
            Goal::Enter | Goal::Update => Some(Work::Changes),
        };
        let is_off = state.switches.is_off && goal != Goal::Collect;
        let spreads =
            (goal.is_automatic() || goal == Goal::Enter) && state.is_live() && !state.switches.defers_collision;
        if goal == Goal::Clear {
            state.probes_left = 0;
        }
        if !matches!(goal, Goal::Settle | Goal::Collect) {
            self.state().is_due &= self.has_missed_edits() && self.state().wants_updates();
        }
        self.change(|state| state.activity = Activity::Building { goal, is_off });
        match work {
            Some(work) => self.ask(self.node, Action::Build(Order { work, is_off, streams, spreads })),
            None if goal == Goal::Settle => self.attach(Some(Publish::All), false),
            None => self.attach(None, false),
        }
    }

    /// Reading can run the user's code, whose edits the build that follows has not seen.
    fn has_missed_edits(&self) -> bool {
        self.all.graph.branches(self.node).chain([self.node]).any(|node| self.all.is_stale(node))
    }

    /// Whether edits have not paused since the last build. One slow frame is no pause.
    fn is_moving(&mut self) -> bool {
        let now = self.all.clock;
        let is_recent =
            |last: LastBuild| now.time < last.clock.time + SETTLING_TIME || now.frame <= last.clock.frame + 1;
        self.state().is_live() && self.state().last_build.is_some_and(is_recent)
    }

    fn streams(&mut self, goal: Goal) -> bool {
        let frame = self.all.clock.frame;
        let state = self.state();
        goal.is_automatic() && state.switches.can_stream && state.streak_at(frame) >= FRAMES_BEFORE_STREAMING
    }

    pub fn built(&mut self, outcome: Outcome) {
        let Activity::Building { goal, is_off } = self.state().activity else { return };
        match outcome {
            Outcome::Shown { .. } | Outcome::Posed => return self.shown(goal, is_off, outcome),
            Outcome::Running => self.state().has_background_build = true,
            Outcome::AwaitsWorld => self.probe_for(1),
            // Its build in the background was called off.
            Outcome::Unchanged if goal == Goal::Collect => self.state().has_background_build = false,
            Outcome::Unchanged => {}
        }
        self.attach(None, false);
    }

    fn shown(&mut self, goal: Goal, is_off: bool, outcome: Outcome) {
        let clock = self.all.clock;
        let streams = self.streams(goal);
        let is_provisional = outcome == Outcome::Shown { is_provisional: true };
        let is_posed = outcome == Outcome::Posed;
        let state = self.state();
        let streak = if goal.is_automatic() { state.streak_at(clock.frame) } else { 0 };
        state.last_build = Some(LastBuild { is_off, is_provisional, is_posed, clock, streak });
        state.has_background_build = false;
        // An edit that went back to what was shown meanwhile found nothing to do. Any edit calls a fill's plan off.
        state.is_due |= goal == Goal::Collect && state.role != Role::Fill && state.wants_updates();
        let publish = if is_posed || (goal.is_automatic() && state.switches.defers_collision) {
            Publish::Drawing
        } else if streams {
            Publish::Collision
        } else {
            Publish::All
        };
        if is_provisional {
            self.probe_for(1);
        }
        self.attach(Some(publish), goal != Goal::Clear);
    }

    fn attach(&mut self, publish: Option<Publish>, signals: bool) {
        if let Some(publish) = publish {
            self.state().is_unsettled = publish != Publish::All;
            self.ask(self.node, Action::Publish(publish));
        }
        let is_live = self.state().is_live();
        self.ask(self.node, Action::Attach { is_live });
        self.then(Progress::IsAttached { signals });
    }

    pub fn finish(&mut self, signals: bool) {
        self.change(|state| state.activity = Activity::Idle);
        if signals && self.state().role != Role::Terrain {
            self.outdate_stamps();
        }
        let state = self.state();
        // A handler that builds again must not be called inside itself. A terrain's or a fill's hears of it next frame.
        state.owes_signal |= signals && state.is_signalling && matches!(state.role, Role::Terrain | Role::Fill);
        self.rest();
        if signals {
            self.signal();
        }
    }

    pub fn signal(&mut self) {
        if !self.state().is_signalling {
            self.change(|state| state.is_signalling = true);
            self.ask(self.node, Action::Signal);
            self.then(Progress::IsSignalled);
        }
    }

    pub fn signalled(&mut self) {
        self.change(|state| state.is_signalling = false);
    }

    /// Arranges to be woken for all that is left to do.
    fn rest(&mut self) {
        let state = self.state();
        let is_ready = state.is_due && !state.is_postponed && !state.has_background_build;
        let is_waiting = state.is_unsettled || state.is_postponed || state.owes_signal;
        let collects_at = state.has_background_build.then(|| state.role.collects_at());
        if is_ready {
            self.wake(self.node, Moment::EndOfFrame);
        }
        if is_waiting {
            self.wake(self.node, Moment::NextFrame);
        }
        if let Some(moment) = collects_at {
            self.wake(self.node, moment);
        }
    }

    /// Makes a change that may start or end the node's being busy.
    fn change(&mut self, change: impl FnOnce(&mut State)) {
        let was_busy = self.state().is_busy();
        change(self.state());
        self.all.busy = self.all.busy + usize::from(self.state().is_busy()) - usize::from(was_busy);
    }
}

impl Goal {
    fn is_automatic(self) -> bool {
        matches!(self, Self::Update | Self::Collect)
    }
}
