//! The scheduler, and when it wakes a spline.

use rustc_hash::FxHashMap;

use crate::graph::Graph;
use crate::messages::{Action, Clock, Effect, Event, Goal, Host, Key, Moment, Progress, Step};
use crate::state::State;

/// Ground that enters the tree with a spline can take this many physics frames to be there.
const SETTLING_FRAMES: u32 = 3;

#[derive(Default)]
pub struct Scheduler {
    pub(crate) splines: FxHashMap<Key, State>,
    pub(crate) graph: Graph,
    pub(crate) clock: Clock,
    /// How many splines are building or signalling.
    pub(crate) busy: usize,
}

/// The handling of one event, for a spline that exists.
pub(crate) struct Turn<'a> {
    pub all: &'a mut Scheduler,
    pub spline: Key,
    effects: &'a mut Vec<Effect>,
}

impl Scheduler {
    /// Adds the effects to the list, in the order to carry them out. Events of splines that were freed do nothing.
    pub fn handle(&mut self, spline: Key, event: Event, effects: &mut Vec<Effect>) {
        if event == Event::Created {
            self.splines.insert(spline, State { is_stale: true, ..State::default() });
        } else if self.splines.contains_key(&spline) {
            Turn { all: self, spline, effects }.handle(event);
        }
    }

    /// The splines whose paths depend directly on this one's.
    pub fn branches(&self, spline: Key) -> Vec<Key> {
        self.graph.branches(spline).collect()
    }

    /// Whether nothing is known of any spline.
    pub fn is_empty(&self) -> bool {
        self.splines.is_empty() && self.graph.is_empty() && self.busy == 0
    }
}

impl Turn<'_> {
    fn handle(&mut self, event: Event) {
        match event {
            Event::Created => {}
            Event::Freed => {
                self.outdate(self.spline);
                self.link(Vec::new());
                self.all.busy -= usize::from(self.state().is_busy());
                self.all.splines.remove(&self.spline);
            }
            Event::Entered => {
                self.state().is_live = true;
                // Nothing generated is saved, so even a manual spline builds once when it is loaded.
                let builds = self.state().wants_updates() || self.state().shown.is_none();
                self.pursue(if builds { Goal::Enter } else { Goal::Attach });
            }
            Event::Left => {
                self.state().is_live = false;
                self.outdate(self.spline);
            }
            Event::Switched(switches) => {
                if std::mem::replace(&mut self.state().switches, switches) != switches {
                    self.make_due(self.spline, false);
                }
            }
            Event::Edited => self.outdate(self.spline),
            Event::Restyled => self.make_due(self.spline, true),
            Event::Linked(hosts) => self.link(hosts),
            Event::WorldIsNew => self.probe_for(SETTLING_FRAMES),
            Event::Asked => self.poll_upstream(),
            Event::Rebuild => self.pursue(Goal::Rebuild),
            Event::Clear => self.pursue(Goal::Clear),
            Event::Woke(moment, clock) => {
                self.all.clock = clock;
                self.state().wakes[moment as usize] = false;
                self.woke(moment);
            }
            Event::Polled { hosts, has_moved } => self.polled(hosts, has_moved),
            Event::Built(outcome, clock) => {
                self.all.clock = clock;
                self.built(outcome);
            }
            Event::WorldChanged { was_shown } => {
                let state = self.state();
                if was_shown || state.wants_updates() || state.shown.is_some_and(|shown| shown.is_provisional) {
                    self.pursue(Goal::Update);
                }
            }
            Event::Resume(Step(Progress::HostsAreRead)) => self.read(),
            Event::Resume(Step(Progress::IsRead(goal))) => self.poll_branches(goal),
            Event::Resume(Step(Progress::BranchesAreRead(goal))) => self.start(goal),
            Event::Resume(Step(Progress::IsAttached { signals })) => self.finish(signals),
            Event::Resume(Step(Progress::IsSignalled)) => self.signalled(),
        }
    }

    fn woke(&mut self, moment: Moment) {
        match moment {
            Moment::Soon => self.update(),
            Moment::NextFrame => {
                if self.state().has_background_build && self.state().is_live {
                    self.then(Progress::BranchesAreRead(Goal::Collect));
                }
                if std::mem::take(&mut self.state().is_postponed) {
                    self.update();
                }
                if self.state().is_unsettled {
                    self.then(Progress::BranchesAreRead(Goal::Settle));
                }
            }
            Moment::PhysicsFrame => {
                let state = self.state();
                if let Some(left) = state.probes_left.checked_sub(1).filter(|_| state.is_live) {
                    state.probes_left = 0;
                    self.probe_for(left);
                    self.ask(self.spline, Action::Poll { is_quick: false });
                    self.ask(self.spline, Action::Probe);
                }
            }
        }
    }

    fn update(&mut self) {
        let state = self.state();
        if state.is_live && state.is_due && !state.is_postponed {
            let goal = if state.wants_updates() { Goal::Update } else { Goal::Attach };
            self.pursue(goal);
        }
    }

    pub fn state(&mut self) -> &mut State {
        self.all.splines.get_mut(&self.spline).expect("a turn is only taken for a spline that exists")
    }

    pub fn ask(&mut self, spline: Key, action: Action) {
        self.effects.push(Effect { spline, action });
    }

    pub fn then(&mut self, stage: Progress) {
        self.ask(self.spline, Action::Resume(Step(stage)));
    }

    /// Marks a spline stale, and all that depends on it. Their meshes are due, and those of their hosts.
    pub fn outdate(&mut self, first: Key) {
        let mut pending = vec![first];
        while let Some(spline) = pending.pop() {
            let Some(state) = self.all.splines.get_mut(&spline) else { continue };
            if !std::mem::replace(&mut state.is_stale, true) {
                pending.extend(self.all.graph.branches(spline));
            } else if spline != first {
                continue;
            }
            self.make_due(spline, false);
            self.make_hosts_due(spline);
        }
    }

    fn make_hosts_due(&mut self, spline: Key) {
        for index in 0..self.all.graph.hosts(spline).len() {
            self.make_due(self.all.graph.hosts(spline)[index].spline, false);
        }
    }

    pub fn link(&mut self, hosts: Vec<Host>) {
        if self.all.graph.hosts(self.spline) != hosts {
            self.make_hosts_due(self.spline);
            let affected = self.all.graph.link(self.spline, hosts);
            affected.into_iter().chain([self.spline]).for_each(|spline| self.outdate(spline));
        }
    }

    /// Any number of these in a frame make one update. Only a restyling wakes a manual spline.
    pub fn make_due(&mut self, spline: Key, is_restyled: bool) {
        let (frame, is_in_handler) = (self.all.clock.frame, self.all.busy > 0);
        let Some(state) = self.all.splines.get_mut(&spline).filter(|state| is_restyled || state.wants_updates()) else {
            return;
        };
        state.is_due = true;
        // Handlers that edit would otherwise set off each other's updates, and the frame might never end.
        let was_updated = state.shown.is_some_and(|shown| shown.streak > 0 && shown.clock.frame == frame);
        // A move that a handler made is reported again later in the frame, so a postponement holds.
        let waits = state.is_postponed || state.is_signalling || (is_in_handler && was_updated);
        state.is_postponed = waits;
        self.wake(spline, if waits { Moment::NextFrame } else { Moment::Soon });
    }

    pub fn probe_for(&mut self, frames: u32) {
        if frames > 0 {
            self.state().probes_left = self.state().probes_left.max(frames);
            self.wake(self.spline, Moment::PhysicsFrame);
        }
    }

    pub fn wake(&mut self, spline: Key, moment: Moment) {
        let state = self.all.splines.get_mut(&spline).filter(|state| state.is_live);
        if state.is_some_and(|state| !std::mem::replace(&mut state.wakes[moment as usize], true)) {
            self.ask(spline, Action::Wake(moment));
        }
    }
}
