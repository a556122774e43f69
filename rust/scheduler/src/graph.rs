//! Which splines depend on which. A branch's path depends on its hosts' paths, and a host's mesh on its branches'.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::messages::{Host, Key};

#[derive(Default)]
struct Node {
    hosts: Vec<Host>,
    refused: Vec<Host>,
    branches: BTreeSet<Key>,
}

#[derive(Default)]
pub(crate) struct Graph(FxHashMap<Key, Node>);

impl Graph {
    /// All that it names, even those that are refused.
    pub fn hosts(&self, spline: Key) -> &[Host] {
        self.0.get(&spline).map_or(&[], |node| &node.hosts)
    }

    pub fn refused(&self, spline: Key) -> &[Host] {
        self.0.get(&spline).map_or(&[], |node| &node.refused)
    }

    pub fn accepted(&self, spline: Key) -> impl Iterator<Item = Key> {
        self.hosts(spline).iter().filter(move |host| !self.refused(spline).contains(host)).map(|host| host.spline)
    }

    pub fn branches(&self, spline: Key) -> impl Iterator<Item = Key> {
        self.0.get(&spline).into_iter().flat_map(|node| &node.branches).copied()
    }

    /// The control points of a host at which its branches are accepted.
    pub fn branch_points(&self, spline: Key) -> impl Iterator<Item = Key> {
        self.branches(spline).flat_map(move |branch| {
            let is_here = move |host: &&Host| host.spline == spline && !self.refused(branch).contains(host);
            self.hosts(branch).iter().filter(is_here).map(|host| host.point)
        })
    }

    /// A spline and all that it depends on, the nearest first.
    pub fn upstream(&self, spline: Key) -> Vec<Key> {
        reach(spline, |spline| self.hosts(spline).iter().map(|host| host.spline))
    }

    /// Returns the splines whose links are newly refused or accepted. That is the same in any order of calls.
    pub fn link(&mut self, spline: Key, hosts: Vec<Host>) -> Vec<Key> {
        let mut affected = self.circle(spline);
        for host in std::mem::replace(&mut self.0.entry(spline).or_default().hosts, hosts.clone()) {
            self.0.entry(host.spline).or_default().branches.remove(&spline);
            self.forget_if_alone(host.spline);
        }
        for host in hosts {
            self.0.entry(host.spline).or_default().branches.insert(spline);
        }
        affected.extend(self.circle(spline));
        affected.retain(|&member| {
            let closes_circle = |host: &Host| host.is_optional && self.upstream(host.spline).contains(&member);
            let refused: Vec<Host> = self.hosts(member).iter().copied().filter(closes_circle).collect();
            let Some(node) = self.0.get_mut(&member) else { return false };
            let has_changed = node.refused != refused;
            node.refused = refused;
            has_changed
        });
        self.forget_if_alone(spline);
        affected
    }

    /// The splines on any circle through this one.
    fn circle(&self, spline: Key) -> Vec<Key> {
        if self.hosts(spline).is_empty() || self.branches(spline).next().is_none() {
            return Vec::new();
        }
        let upstream: FxHashSet<Key> = self.upstream(spline).into_iter().collect();
        let members = reach(spline, |spline| self.branches(spline).filter(|branch| upstream.contains(branch)));
        let is_circle = self.hosts(spline).iter().any(|host| members.contains(&host.spline));
        if is_circle { members } else { Vec::new() }
    }

    fn forget_if_alone(&mut self, spline: Key) {
        if self.0.get(&spline).is_some_and(|node| node.hosts.is_empty() && node.branches.is_empty()) {
            self.0.remove(&spline);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// A breadth-first search: `from`, and all that can be reached from it, the nearest first.
fn reach<I: Iterator<Item = Key>>(from: Key, neighbours: impl Fn(Key) -> I) -> Vec<Key> {
    let (mut found, mut seen, mut done) = (vec![from], FxHashSet::default(), 0);
    while let Some(&spline) = found.get(done) {
        found.extend(neighbours(spline).filter(|&next| next != from && seen.insert(next)));
        done += 1;
    }
    found
}
