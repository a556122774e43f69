//! Brings inputs up to date: hosts before their branches, and roads before their network.

use crate::messages::{Action, Goal, Host, Key, Moment, Progress, Role, Step};
use crate::scheduler::Turn;

impl Turn<'_> {
    /// Reads what a goal needs, and then goes on to it.
    pub fn pursue(&mut self, goal: Goal) {
        match goal {
            Goal::Collect | Goal::Settle | Goal::Attach => return self.start(goal),
            Goal::Rebuild | Goal::Clear => self.poll_upstream(),
            // A move further up is reported within the frame. To look for it from every branch would be quadratic.
            Goal::Enter => {
                let hosts: Vec<Key> = self.all.graph.accepted(self.node).collect();
                for spline in hosts.into_iter().chain([self.node]) {
                    self.ask(spline, Action::Poll { is_quick: false });
                }
            }
            Goal::Update => self.ask(self.node, Action::Poll { is_quick: true }),
        }
        self.then(Progress::IsRead(goal));
    }

    pub fn poll_upstream(&mut self) {
        for spline in self.all.graph.upstream(self.node).into_iter().rev() {
            self.ask(spline, Action::Poll { is_quick: false });
        }
    }

    pub fn polled(&mut self, hosts: Vec<Host>, has_moved: bool) {
        self.link(hosts);
        if has_moved && !self.state().is_stale {
            self.outdate(self.node);
        }
        if self.state().role != Role::Spline {
            return;
        }
        let stale: Vec<Key> = self.stale_hosts().collect();
        if stale.is_empty() {
            return self.read();
        }
        for host in stale {
            self.ask(host, Action::Poll { is_quick: false });
        }
        self.then(Progress::HostsAreRead);
    }

    pub fn read(&mut self) {
        // A host that was edited again while it was read has made this spline due again too.
        let stays_stale = self.stale_hosts().next().is_some();
        let was_stale = std::mem::replace(&mut self.state().is_stale, stays_stale);
        if was_stale || stays_stale {
            self.ask(self.node, Action::Read { refused: self.all.graph.refused(self.node).to_vec() });
        }
    }

    /// Has this network, or this road's, take in the roads that have changed.
    pub fn read_network(&mut self, polls: bool) {
        let network = if self.state().role == Role::Network { Some(self.node) } else { self.state().network };
        let Some(network) = network else { return };
        let Some(state) = self.all.nodes.get_mut(&network) else { return };
        if (state.is_stale || polls) && !state.is_joining {
            state.is_stale = false;
            state.is_joining = true;
            let changed = std::mem::take(&mut state.changed_roads).into_iter().collect();
            self.ask(network, Action::JoinRoads { changed, polls });
            self.ask(network, Action::Resume(Step(Progress::RoadsAreJoined)));
        }
    }

    /// Reads what the build needs besides the node's own input.
    pub fn prepare(&mut self, goal: Goal) {
        match self.state().role {
            Role::Spline => {
                for branch in self.all.branches(self.node) {
                    if goal != Goal::Update || self.all.is_stale(branch) {
                        self.ask(branch, Action::Poll { is_quick: false });
                    }
                }
                self.read_network(false);
            }
            Role::Network => {
                self.read_network(false);
                return self.then(Progress::RoadsHaveGaps(goal));
            }
            // These read the scene as they build.
            Role::Terrain | Role::Fill => self.state().is_stale = false,
        }
        self.then(Progress::IsReadyToBuild(goal));
    }

    /// A handler of the network's signal must find its roads finished too.
    pub fn finish_roads(&mut self, goal: Goal) {
        let sleepers = self.all.alarms[Moment::EndOfFrame as usize].sleepers.iter().map(|&(_, node)| node);
        let roads: Vec<Key> = sleepers.filter(|&road| self.all.network_of(road) == Some(self.node)).collect();
        for road in roads {
            self.ask(road, Action::Resume(Step(Progress::IsAwaited)));
        }
        self.then(Progress::IsReadyToBuild(goal));
    }

    fn stale_hosts(&self) -> impl Iterator<Item = Key> {
        self.all.graph.accepted(self.node).filter(|&host| self.all.is_stale(host))
    }
}
