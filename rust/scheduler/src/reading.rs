//! Brings inputs up to date, hosts before their branches.

use crate::messages::{Action, Goal, Host, Key, Progress};
use crate::scheduler::Turn;

impl Turn<'_> {
    /// Reads what a goal needs, and then goes on to it.
    pub fn pursue(&mut self, goal: Goal) {
        match goal {
            Goal::Collect | Goal::Settle | Goal::Attach => return self.start(goal),
            Goal::Rebuild | Goal::Clear => self.poll_upstream(),
            // A move further up is reported within the frame. To look for it from every link of a chain would be quadratic.
            Goal::Enter => {
                let hosts: Vec<Key> = self.all.graph.accepted(self.spline).collect();
                hosts
                    .into_iter()
                    .chain([self.spline])
                    .for_each(|spline| self.ask(spline, Action::Poll { is_quick: false }));
            }
            Goal::Update => self.ask(self.spline, Action::Poll { is_quick: true }),
        }
        self.then(Progress::IsRead(goal));
    }

    pub fn poll_upstream(&mut self) {
        for spline in self.all.graph.upstream(self.spline).into_iter().rev() {
            self.ask(spline, Action::Poll { is_quick: false });
        }
    }

    pub fn polled(&mut self, hosts: Vec<Host>, has_moved: bool) {
        self.link(hosts);
        if has_moved && !self.state().is_stale {
            self.outdate(self.spline);
        }
        let stale: Vec<Key> = self.stale_hosts().collect();
        if stale.is_empty() {
            return self.read();
        }
        stale.into_iter().for_each(|host| self.ask(host, Action::Poll { is_quick: false }));
        self.then(Progress::HostsAreRead);
    }

    pub fn read(&mut self) {
        // A host that was edited again while it was read has made this spline due again too.
        let stays_stale = self.stale_hosts().next().is_some();
        let is_stale = std::mem::replace(&mut self.state().is_stale, stays_stale) || stays_stale;
        self.ask(self.spline, Action::Read { is_stale, refused: self.all.graph.refused(self.spline).to_vec() });
    }

    pub fn poll_branches(&mut self, goal: Goal) {
        for branch in self.all.branches(self.spline) {
            if goal != Goal::Update || self.is_stale(branch) {
                self.ask(branch, Action::Poll { is_quick: false });
            }
        }
        self.then(Progress::BranchesAreRead(goal));
    }

    fn stale_hosts(&self) -> impl Iterator<Item = Key> {
        self.all.graph.accepted(self.spline).filter(|&host| self.is_stale(host))
    }

    pub fn is_stale(&self, spline: Key) -> bool {
        self.all.splines.get(&spline).is_some_and(|state| state.is_stale)
    }
}
