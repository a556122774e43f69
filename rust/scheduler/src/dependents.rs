//! Which nodes a change reaches: branches and hosts, a road's network, and the terrains.

use crate::dirty::Change;
use crate::messages::{GroundUse, Host, Key, Role};
use crate::scheduler::Turn;

impl Turn<'_> {
    /// Marks a node stale, and every branch that depends on it. Their meshes are due, and those of their hosts.
    pub fn outdate(&mut self, first: Key) {
        self.all.edits += 1;
        let mut pending = vec![first];
        while let Some(node) = pending.pop() {
            let Some(state) = self.all.nodes.get_mut(&node) else { continue };
            let was_stale = std::mem::replace(&mut state.is_stale, true);
            state.last_edit = self.all.edits;
            if !was_stale {
                pending.extend(self.all.graph.branches(node));
            } else if node != first {
                continue;
            }
            self.make_due(node);
            self.make_hosts_due(node);
            self.outdate_network_of(node);
        }
    }

    fn make_hosts_due(&mut self, spline: Key) {
        for index in 0..self.all.graph.hosts(spline).len() {
            let host = self.all.graph.hosts(spline)[index].spline;
            self.all.nodes.entry(host).and_modify(|state| state.last_edit = self.all.edits);
            self.make_due(host);
        }
    }

    pub fn link(&mut self, hosts: Vec<Host>) {
        if self.all.graph.hosts(self.node) != hosts {
            self.outdate_hosts(self.node);
            for spline in self.all.graph.link(self.node, hosts).into_iter().chain([self.node]) {
                self.outdate_hosts(spline);
                self.outdate(spline);
            }
        }
    }

    fn outdate_hosts(&mut self, spline: Key) {
        for host in self.all.graph.hosts(spline).to_vec() {
            if let Some(state) = self.all.nodes.get_mut(&host.spline) {
                state.dirty.note(Change::Branches);
                self.outdate(host.spline);
            }
        }
    }

    /// The network's other roads are not due yet. It names those whose junctions change, once it has joined them.
    pub fn outdate_network_of(&mut self, road: Key) {
        let Some(network) = self.all.network_of(road) else { return };
        if let Some(state) = self.all.nodes.get_mut(&network) {
            state.changed_roads.insert(road);
            state.is_stale = true;
            self.make_due(network);
        }
    }

    pub fn join(&mut self, network: Option<Key>) {
        if self.state().network != network {
            self.outdate_network_of(self.node);
            self.state().network = network;
            self.outdate_network_of(self.node);
        }
    }

    pub fn set_ground_use(&mut self, ground_use: GroundUse) {
        if self.state().ground_use.shapes && !ground_use.shapes {
            self.outdate_stamps();
        }
        self.state().ground_use = ground_use;
    }

    /// Makes the terrains due, if this node has any part in their stamps. A terrain has, where one lies over another.
    pub fn outdate_stamps(&mut self) {
        let state = self.state();
        if state.ground_use.shapes || matches!(state.role, Role::Network | Role::Terrain) {
            for terrain in self.all.terrains() {
                if terrain != self.node {
                    self.outdate(terrain);
                }
            }
        }
    }
}
