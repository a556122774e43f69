//! One build, from its start to its signal.

use std::time::Duration;

use crate::messages::{Action, Goal, Moment, Order, Outcome, Progress, Publish, Work};
use crate::scheduler::Turn;
use crate::state::{Activity, LastBuild, State};

/// How long edits must pause for before the work that they put off is done.
const PAUSE: Duration = Duration::from_millis(250);
/// A spline that has changed for this many frames in a row is likely to go on.
const FRAMES_BEFORE_STREAMING: u64 = 5;

impl Turn<'_> {
    pub fn start(&mut self, goal: Goal) {
        let (clock, streams) = (self.all.clock, self.streams(goal));
        let state = self.state();
        // What a build sets off cannot start another of the same spline. A continuous drag would never show
        // if it called off each build in the background.
        if state.activity != Activity::Idle || (goal == Goal::Update && state.has_background_build) {
            return;
        }
        // One slow frame is no pause.
        let is_moving =
            |shown: LastBuild| clock.time < shown.clock.time + PAUSE || clock.frame <= shown.clock.frame + 1;
        let work = match goal {
            Goal::Settle if state.is_live && state.shown.is_some_and(is_moving) => return self.rest(),
            Goal::Collect if !state.has_background_build => return,
            Goal::Settle if state.shown.is_some_and(|shown| shown.is_posed) => Some(Work::Everything),
            Goal::Settle | Goal::Attach => None,
            Goal::Rebuild => Some(Work::Everything),
            Goal::Clear => Some(Work::Clear),
            Goal::Collect => Some(Work::Collect),
            Goal::Update if state.switches.threaded => Some(Work::ChangesInBackground),
            Goal::Enter | Goal::Update => Some(Work::Changes),
        };
        let is_off = state.switches.is_off && goal != Goal::Collect;
        let spreads = (goal.is_automatic() || goal == Goal::Enter) && state.is_live && !state.switches.puts_off;
        if goal == Goal::Clear {
            state.probes_left = 0;
        }
        if !matches!(goal, Goal::Settle | Goal::Collect) {
            // Reading can run the user's code, whose edits this build has not seen.
            let has_missed_edits =
                self.all.graph.branches(self.spline).chain([self.spline]).any(|spline| self.is_stale(spline));
            self.state().is_due &= has_missed_edits && self.state().wants_updates();
        }
        self.change(|state| state.activity = Activity::Building { goal, is_off });
        match work {
            Some(work) => self.ask(self.spline, Action::Build(Order { work, is_off, streams, spreads })),
            None => self.attach((goal == Goal::Settle).then_some(Publish::All), false),
        }
    }

    fn streams(&mut self, goal: Goal) -> bool {
        let frame = self.all.clock.frame;
        let state = self.state();
        goal.is_automatic() && state.switches.can_stream && state.streak_at(frame) >= FRAMES_BEFORE_STREAMING
    }

    pub fn built(&mut self, outcome: Outcome) {
        let Activity::Building { goal, is_off } = self.state().activity else { return };
        let (clock, streams) = (self.all.clock, self.streams(goal));
        let state = self.state();
        let (is_provisional, is_posed) =
            (outcome == Outcome::Shown { is_provisional: true }, outcome == Outcome::Posed);
        if matches!(outcome, Outcome::Unchanged | Outcome::AwaitsWorld | Outcome::Running) {
            state.has_background_build |= outcome == Outcome::Running;
            self.probe_for(u32::from(outcome == Outcome::AwaitsWorld));
            return self.attach(None, false);
        }
        let streak = if goal.is_automatic() { state.streak_at(clock.frame) } else { 0 };
        state.shown = Some(LastBuild { is_off, is_provisional, is_posed, clock, streak });
        state.has_background_build = false;
        // The edits that were made meanwhile have waited for this.
        state.is_due |= goal == Goal::Collect && state.wants_updates();
        let publish = match goal.is_automatic() {
            _ if is_posed => Publish::Drawing,
            true if state.switches.puts_off => Publish::Drawing,
            true if streams => Publish::Collision,
            _ => Publish::All,
        };
        self.probe_for(is_provisional.into());
        self.attach(Some(publish), goal != Goal::Clear);
    }

    fn attach(&mut self, publish: Option<Publish>, signals: bool) {
        if let Some(publish) = publish {
            self.state().is_unsettled = publish != Publish::All;
            self.ask(self.spline, Action::Publish(publish));
        }
        let is_live = self.state().is_live;
        self.ask(self.spline, Action::Attach { is_live });
        self.then(Progress::IsAttached { signals });
    }

    pub fn finish(&mut self, signals: bool) {
        // A handler that calls `rebuild()` must not be called again for that build.
        let signals = signals && !self.state().is_signalling;
        self.change(|state| (state.activity, state.is_signalling) = (Activity::Idle, state.is_signalling || signals));
        self.rest();
        if signals {
            self.ask(self.spline, Action::Signal);
            self.then(Progress::IsSignalled);
        }
    }

    pub fn signalled(&mut self) {
        self.change(|state| state.is_signalling = false);
    }

    /// Arranges to be woken for all that is left to do.
    fn rest(&mut self) {
        let state = self.state();
        let is_waiting = state.has_background_build || state.is_unsettled || state.is_postponed;
        if state.is_due && !state.is_postponed && !state.has_background_build {
            self.wake(self.spline, Moment::Soon);
        }
        if is_waiting {
            self.wake(self.spline, Moment::NextFrame);
        }
    }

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
