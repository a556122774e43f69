//! The scheduler: what it knows, and which step each event leads to.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::dirty::DirtyFlags;
use crate::graph::Graph;
use crate::messages::{Action, Clock, Effect, Event, Goal, Key, Moment, Progress, Role, Step};
use crate::state::{Alarm, Presence, State};

/// Ground that enters the tree with a spline can take this many physics frames to be there.
const GROUND_SETTLING_FRAMES: u32 = 3;

#[derive(Default)]
pub struct Scheduler {
    pub(crate) nodes: FxHashMap<Key, State>,
    pub(crate) graph: Graph,
    pub(crate) terrains: BTreeSet<Key>,
    /// One for each `Moment`.
    pub(crate) alarms: [Alarm; 3],
    /// The nodes that have put off part of a build, each with the distance from the camera of its nearest part.
    backlogs: BTreeMap<Key, f32>,
    pub(crate) clock: Clock,
    /// How many nodes are building or signalling.
    pub(crate) busy: usize,
    /// Counts the splines that have entered or left the tree.
    tree_changes: u64,
    /// Counts the times that a node has become stale.
    pub(crate) edits: u64,
}

/// The handling of one event, for a node that exists.
pub(crate) struct Turn<'a> {
    pub all: &'a mut Scheduler,
    pub node: Key,
    effects: &'a mut Vec<Effect>,
}

impl Scheduler {
    /// Adds the effects to the list, in the order to carry them out. Events of nodes that were freed do nothing.
    pub fn handle(&mut self, node: Key, event: Event, effects: &mut Vec<Effect>) {
        if let Event::Created(role) = event {
            self.nodes
                .insert(node, State { role, is_stale: true, dirty: DirtyFlags::of_new_node(), ..State::default() });
            if role == Role::Terrain {
                self.terrains.insert(node);
            }
        } else if self.nodes.contains_key(&node) {
            Turn { all: self, node, effects }.handle(event);
        }
    }

    /// The splines whose paths depend directly on this one's.
    pub fn branches(&self, spline: Key) -> Vec<Key> {
        self.graph.branches(spline).collect()
    }

    pub fn branch_points(&self, spline: Key) -> Vec<Key> {
        self.graph.branch_points(spline).collect()
    }

    pub fn network_of(&self, spline: Key) -> Option<Key> {
        self.nodes.get(&spline)?.network
    }

    /// Whether its input must be read again.
    pub fn is_stale(&self, node: Key) -> bool {
        self.nodes.get(&node).is_some_and(|state| state.is_stale)
    }

    /// The node notes its changes here, and clears them as it reads.
    pub fn dirty_flags(&mut self, node: Key) -> Option<&mut DirtyFlags> {
        Some(&mut self.nodes.get_mut(&node)?.dirty)
    }

    /// Whether it has an update coming that has not started.
    pub fn is_due(&self, node: Key) -> bool {
        self.nodes.get(&node).is_some_and(|state| state.is_due)
    }

    /// Those that are in the tree.
    pub fn terrains(&self) -> Vec<Key> {
        self.terrains.iter().copied().filter(|terrain| self.nodes[terrain].presence != Presence::Outside).collect()
    }

    /// Those that are in the tree.
    pub fn splines(&self) -> Vec<Key> {
        self.splines_in_tree(|_| true)
    }

    /// The splines in the tree that shape the ground, or may be found to when they are next read.
    pub fn ground_shapers(&self) -> Vec<Key> {
        self.splines_in_tree(|state| state.ground_use.shapes || state.is_stale)
    }

    /// The splines in the tree that rest on the ground.
    pub fn resting_splines(&self) -> Vec<Key> {
        self.splines_in_tree(|state| state.ground_use.rests)
    }

    fn splines_in_tree(&self, is_wanted: fn(&State) -> bool) -> Vec<Key> {
        let in_tree = |state: &State| state.role == Role::Spline && state.presence != Presence::Outside;
        let mut splines: Vec<Key> =
            self.nodes.iter().filter(|(_, state)| in_tree(state) && is_wanted(state)).map(|(&key, _)| key).collect();
        splines.sort_unstable();
        splines
    }

    /// It differs whenever a spline has entered or left the tree.
    pub fn tree_version(&self) -> u64 {
        self.tree_changes
    }

    /// Whether any of the nodes, or a branch of one, has been edited or freed since the last call with this `seen`.
    pub fn has_edits(&self, nodes: &[Key], seen: &mut u64) -> bool {
        let since = std::mem::replace(seen, self.edits);
        since != self.edits && nodes.iter().any(|node| self.nodes.get(node).is_none_or(|state| state.last_edit > since))
    }

    /// The nodes that have put off part of a build.
    pub fn backlogs(&self) -> Vec<Key> {
        self.backlogs.keys().copied().collect()
    }

    /// The node whose backlog is nearest to the camera.
    pub fn nearest_backlog(&self) -> Option<Key> {
        self.backlogs.iter().min_by(|a, b| a.1.total_cmp(b.1)).map(|(&node, _)| node)
    }

    /// Whether nothing is known of any node.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
            && self.graph.is_empty()
            && self.terrains.is_empty()
            && self.backlogs.is_empty()
            && self.busy == 0
    }
}

impl Turn<'_> {
    fn handle(&mut self, event: Event) {
        match event {
            Event::Created(_) => {}
            Event::Freed => self.freed(),
            Event::Entering => self.set_presence(Presence::Entering),
            Event::Entered => self.entered(),
            Event::Left => {
                self.set_presence(Presence::Outside);
                self.outdate(self.node);
                self.outdate_stamps();
            }
            Event::Switched(switches) => {
                if std::mem::replace(&mut self.state().switches, switches) != switches {
                    self.make_due(self.node);
                    self.outdate_network_of(self.node);
                }
            }
            Event::Edited => self.outdate(self.node),
            Event::Dragging => self.state().quiet_since = None,
            Event::Moved => {
                self.outdate_network_of(self.node);
                self.outdate_stamps();
            }
            Event::Restyled => {
                self.force_due(self.node);
                self.outdate_network_of(self.node);
            }
            Event::Linked(hosts) => self.link(hosts),
            Event::Joined(network) => self.join(network),
            Event::WorldIsNew => self.probe_for(GROUND_SETTLING_FRAMES),
            Event::Asked => self.poll_upstream(),
            Event::NetworkAsked { polls } => self.read_network(polls),
            Event::UpdateNow => self.pursue(Goal::Update),
            Event::Rebuild => self.pursue(Goal::Rebuild),
            Event::Clear => self.pursue(Goal::Clear),
            Event::Woke(moment, clock) => {
                self.all.clock = clock;
                self.woke(moment);
            }
            Event::Polled { hosts, has_moved } => self.polled(hosts, has_moved),
            Event::Read(ground_use) => self.set_ground_use(ground_use),
            Event::GapsChanged(roads) => roads.into_iter().for_each(|road| self.make_due(road)),
            Event::Built(outcome, clock) => {
                self.all.clock = clock;
                self.built(outcome);
            }
            Event::Backlog(Some(distance)) => {
                self.all.backlogs.insert(self.node, distance);
                self.wake(self.node, Moment::NextFrame);
            }
            Event::Backlog(None) => _ = self.all.backlogs.remove(&self.node),
            Event::WorldChanged { was_shown } => {
                self.outdate_network_of(self.node);
                let state = self.state();
                if was_shown || state.wants_updates() || state.last_build.is_some_and(|last| last.is_provisional) {
                    self.pursue(Goal::Update);
                }
            }
            Event::Resume(Step(progress)) => self.resume(progress),
        }
    }

    fn resume(&mut self, progress: Progress) {
        match progress {
            Progress::HostsAreRead => self.read(),
            Progress::RoadsAreJoined => self.state().is_joining = false,
            Progress::IsRead(goal) => self.prepare(goal),
            Progress::RoadsHaveGaps(goal) => self.finish_roads(goal),
            Progress::IsReadyToBuild(goal) => self.start(goal),
            Progress::IsAwaited => self.update(Moment::EndOfFrame),
            Progress::IsAttached { signals } => self.finish(signals),
            Progress::OwesSignal => self.signal(),
            Progress::IsSignalled => self.signalled(),
        }
    }

    fn entered(&mut self) {
        self.set_presence(Presence::Live);
        match self.state().role {
            Role::Spline | Role::Network => {
                // Nothing generated is saved, so even a manual node builds once when it is loaded.
                let is_new = self.state().last_build.is_none();
                // A split moves many branches, one at a time. To read their host again for each would be quadratic.
                let waits_for_host = self.all.graph.accepted(self.node).any(|host| self.all.is_stale(host));
                let builds = is_new || (self.state().wants_updates() && !waits_for_host);
                self.pursue(if builds { Goal::Enter } else { Goal::Attach });
            }
            // What these read may enter the tree after them.
            Role::Terrain | Role::Fill => self.outdate(self.node),
        }
        if self.state().role == Role::Terrain {
            self.wake(self.node, Moment::NextFrame);
        }
        self.outdate_stamps();
    }

    fn set_presence(&mut self, presence: Presence) {
        self.state().presence = presence;
        self.all.tree_changes += u64::from(self.state().role == Role::Spline);
    }

    fn freed(&mut self) {
        self.outdate(self.node);
        self.outdate_stamps();
        self.link(Vec::new());
        self.all.busy -= usize::from(self.state().is_busy());
        self.all.nodes.remove(&self.node);
        self.all.terrains.remove(&self.node);
        self.all.backlogs.remove(&self.node);
    }

    pub fn state(&mut self) -> &mut State {
        self.all.nodes.get_mut(&self.node).expect("a turn is only taken for a node that exists")
    }

    pub fn ask(&mut self, node: Key, action: Action) {
        self.effects.push(Effect { node, action });
    }

    /// Goes on from there once all that has been asked for so far is done.
    pub fn then(&mut self, progress: Progress) {
        self.ask(self.node, Action::Resume(Step(progress)));
    }
}
