//! A host whose splines are numbers. A path is a sum over a spline and its hosts, and a mesh adds its branches' paths.
//!
//! A network's mesh is the sum of its roads' paths, and gives each road a trim. A terrain's is the sum of the paths and
//! trims of the splines that shape it. A fill's is its own input.

use std::collections::BTreeMap;
use std::time::Duration;

use splineworks_scheduler::*;

#[derive(Clone, Default)]
pub struct Node {
    pub role: Role,
    pub network: Option<Key>,
    pub shapes_ground: bool,
    /// What its network last gave it.
    pub trim: u64,
    /// A network's roads, as it last read them.
    roads: BTreeMap<Key, u64>,
    pub input: u64,
    pub hosts: Vec<Host>,
    pub switches: Switches,
    pub is_live: bool,
    pub path: u64,
    pub refused: Vec<Host>,
    /// What it was built from, and whether it was switched off.
    pub mesh: Option<(u64, bool)>,
    pub background: Option<u64>,
    pub is_settled: bool,
    /// The frame of each signal.
    pub signals: Vec<u64>,
    pub orders: Vec<Order>,
    pub probes: u32,
    read_input: u64,
    is_building: bool,
}

type Handler = Box<dyn FnMut(&mut World, Key)>;

#[derive(Default)]
pub struct World {
    pub scheduler: Scheduler,
    pub nodes: BTreeMap<Key, Node>,
    pub clock: Clock,
    pub effects: usize,
    /// Called wherever the user's code could run.
    pub on_signal: Option<Handler>,
    pub on_attach: Option<Handler>,
    pub is_background_slow: bool,
    alarms: Vec<Moment>,
}

pub const AUTOMATIC: Switches = Switches {
    auto_update: true,
    threaded: false,
    is_off: false,
    defers_collision: false,
    can_stream: false,
    waits_for_pause: false,
};

/// Most edits of a road leave the other roads' trims as they were.
fn trim_for(junctions: u64) -> u64 {
    junctions / 4 * 1000
}

pub fn under(host: Key) -> Vec<Host> {
    vec![Host { spline: host, point: 0, is_optional: false }]
}

impl World {
    pub fn create(&mut self, key: Key, hosts: Vec<Host>) {
        self.create_as(key, Role::Spline);
        self.node(key).hosts = hosts.clone();
        self.send(key, Event::Linked(hosts));
    }

    pub fn create_as(&mut self, key: Key, role: Role) {
        self.nodes.insert(key, Node { role, ..Node::default() });
        self.send(key, Event::Created(role));
        self.switch(key, Switches { threaded: role == Role::Fill, ..AUTOMATIC });
    }

    pub fn enter(&mut self, key: Key) {
        self.node(key).is_live = true;
        self.send(key, Event::Entering);
        self.send(key, Event::Entered);
    }

    pub fn leave(&mut self, key: Key) {
        self.node(key).is_live = false;
        self.send(key, Event::Left);
    }

    pub fn join(&mut self, road: Key, network: Option<Key>) {
        if std::mem::replace(&mut self.node(road).network, network) != network {
            self.node(road).trim = 0;
            self.send(road, Event::Joined(network));
            self.send(road, Event::Edited);
        }
    }

    pub fn switch(&mut self, key: Key, switches: Switches) {
        self.node(key).switches = switches;
        self.send(key, Event::Switched(switches));
    }

    pub fn edit(&mut self, key: Key) {
        self.node(key).input += 1;
        self.send(key, Event::Edited);
    }

    pub fn free(&mut self, key: Key) {
        for road in self.roads_of(key) {
            self.join(road, None);
        }
        self.send(key, Event::Freed);
        self.nodes.remove(&key);
        self.nodes.values_mut().for_each(|spline| spline.hosts.retain(|host| host.spline != key));
    }

    pub fn node(&mut self, key: Key) -> &mut Node {
        self.nodes.get_mut(&key).unwrap()
    }

    pub fn send(&mut self, key: Key, event: Event) {
        let world = std::cell::RefCell::new(self);
        run(
            key,
            event,
            |key, event, effects| world.borrow_mut().scheduler.handle(key, event, effects),
            |effect| world.borrow_mut().perform(effect),
        );
    }

    /// Ends this frame and starts the next.
    pub fn frame(&mut self) {
        for round in 0.. {
            assert!(round < 100, "the frame never ends");
            if !self.wake(Moment::EndOfFrame) {
                break;
            }
        }
        self.clock = Clock { frame: self.clock.frame + 1, time: self.clock.time + Duration::from_millis(100) };
        self.wake(Moment::PhysicsFrame);
        self.wake(Moment::NextFrame);
    }

    pub fn frames(&mut self, count: usize) {
        (0..count).for_each(|_| self.frame());
    }

    /// A terrain is polled for as long as it is in the tree.
    pub fn is_at_rest(&self) -> bool {
        let is_polling = !self.scheduler.terrains().is_empty();
        self.alarms.iter().all(|&moment| is_polling && moment == Moment::NextFrame)
    }

    fn wake(&mut self, moment: Moment) -> bool {
        let is_set = self.alarms.extract_if(.., |alarm| *alarm == moment).count() > 0;
        if is_set {
            for key in self.scheduler.take_sleepers(moment) {
                self.send(key, Event::Woke(moment, self.clock));
            }
        }
        is_set
    }

    fn roads_of(&self, network: Key) -> Vec<Key> {
        self.nodes.iter().filter(|(_, node)| node.network == Some(network)).map(|(&key, _)| key).collect()
    }

    fn true_junctions(&self, network: Key) -> u64 {
        self.roads_of(network).into_iter().map(|road| self.true_path(road)).sum()
    }

    fn true_trim(&self, road: Key) -> u64 {
        self.nodes[&road].network.map_or(0, |network| trim_for(self.true_junctions(network)))
    }

    /// The hosts that a spline joins: all but those that close a circle.
    fn accepted(&self, key: Key) -> impl Iterator<Item = Key> {
        let reaches = move |from: Key| {
            let mut found = vec![from];
            for index in 0.. {
                let Some(&at) = found.get(index) else { break };
                let new: Vec<Key> =
                    self.nodes[&at].hosts.iter().map(|host| host.spline).filter(|host| !found.contains(host)).collect();
                found.extend(new);
            }
            found.contains(&key)
        };
        self.nodes[&key]
            .hosts
            .iter()
            .filter(move |host| !(host.is_optional && reaches(host.spline)))
            .map(|host| host.spline)
    }

    /// The path, worked out with no scheduler.
    pub fn true_path(&self, key: Key) -> u64 {
        self.nodes[&key].input + self.accepted(key).map(|host| 1 + 3 * self.true_path(host)).sum::<u64>()
    }

    pub fn true_mesh(&self, key: Key) -> (u64, bool) {
        let node = &self.nodes[&key];
        let mesh = match node.role {
            Role::Spline => {
                let branches = self.nodes.keys().filter(|&&branch| self.accepted(branch).any(|host| host == key));
                let branches: u64 = branches.map(|&branch| 1 + 7 * self.true_path(branch)).sum();
                self.true_path(key) + self.true_trim(key) + branches
            }
            Role::Network => self.true_junctions(key),
            Role::Terrain => {
                let shapers = self.nodes.iter().filter(|(_, node)| node.shapes_ground && node.is_live);
                shapers.map(|(&shaper, _)| self.true_path(shaper) + self.true_trim(shaper)).sum()
            }
            Role::Fill => node.input,
        };
        (mesh, node.switches.is_off)
    }

    fn joined(spline: &Node) -> impl Iterator<Item = Key> {
        spline.hosts.iter().filter(|host| !spline.refused.contains(host)).map(|host| host.spline)
    }

    fn perform(&mut self, Effect { node: key, action }: Effect) -> Option<Event> {
        self.effects += 1;
        if let Action::Wake(moment) = action {
            assert!(!self.alarms.contains(&moment), "woken twice");
            self.alarms.push(moment);
            return None;
        }
        let spline = self.nodes.get_mut(&key)?;
        match action {
            Action::Poll { .. } => {
                return Some(Event::Polled {
                    hosts: spline.hosts.clone(),
                    has_moved: spline.role == Role::Spline && spline.read_input != spline.input,
                });
            }
            Action::Read { refused } => {
                (spline.refused, spline.read_input) = (refused, spline.input);
                let spline = &self.nodes[&key];
                let path = Self::joined(spline).fold(spline.input, |sum, host| {
                    sum.wrapping_add(self.nodes[&host].path.wrapping_mul(3).wrapping_add(1))
                });
                self.node(key).path = path;
                return Some(Event::Read(GroundUse { shapes: self.node(key).shapes_ground, rests: false }));
            }
            Action::JoinRoads { changed, .. } => return Some(Event::GapsChanged(self.join_roads(key, changed))),
            Action::Build(order) => return Some(Event::Built(self.build(key, order), self.clock)),
            Action::Publish(publish) => spline.is_settled = publish == Publish::All,
            Action::Attach { .. } => {
                spline.is_building = true;
                self.call(|world| &mut world.on_attach, key);
                self.nodes.get_mut(&key)?.is_building = false;
            }
            Action::Signal => {
                spline.signals.push(self.clock.frame);
                self.call(|world| &mut world.on_signal, key);
            }
            Action::Probe => spline.probes += 1,
            Action::Wake(_) | Action::CatchUp(_) | Action::Resume(_) => unreachable!(),
        }
        None
    }

    fn join_roads(&mut self, network: Key, changed: Vec<Key>) -> Vec<Key> {
        for road in changed {
            self.node(network).roads.remove(&road);
            if self.nodes.get(&road).is_some_and(|node| node.network == Some(network)) {
                self.send(road, Event::Asked);
                let path = self.nodes[&road].path;
                self.node(network).roads.insert(road, path);
            }
        }
        let trim = trim_for(self.nodes[&network].roads.values().sum());
        let mut roads = self.roads_of(network);
        roads.retain(|&road| std::mem::replace(&mut self.node(road).trim, trim) != trim);
        roads
    }

    /// What a node would show, from what has been read.
    fn mesh(&mut self, key: Key) -> u64 {
        let node = &self.nodes[&key];
        match node.role {
            Role::Spline => {
                let branches = self.scheduler.branches(key).into_iter().map(|branch| &self.nodes[&branch]);
                let branches = branches.filter(|branch| Self::joined(branch).any(|host| host == key));
                branches.fold(node.path.wrapping_add(node.trim), |sum, branch| {
                    sum.wrapping_add(branch.path.wrapping_mul(7).wrapping_add(1))
                })
            }
            Role::Network => node.roads.values().sum(),
            Role::Terrain => {
                let shapers = self.scheduler.ground_shapers();
                let stamp = |shaper: Key| {
                    self.send(shaper, Event::Asked);
                    self.send(shaper, Event::NetworkAsked { polls: false });
                    let shaper = &self.nodes[&shaper];
                    if shaper.shapes_ground { shaper.path + shaper.trim } else { 0 }
                };
                shapers.into_iter().map(stamp).sum()
            }
            Role::Fill => node.input,
        }
    }

    fn build(&mut self, key: Key, order: Order) -> Outcome {
        let mesh = self.mesh(key);
        let (is_slow, spline) = (self.is_background_slow, self.node(key));
        assert!(!spline.is_building, "one build inside another");
        spline.orders.push(order);
        let mesh = match order.work {
            Work::Collect if is_slow => return Outcome::Running,
            Work::Collect => spline.background.unwrap(),
            Work::Changes | Work::ChangesInBackground if spline.mesh == Some((mesh, order.is_off)) => {
                return Outcome::Unchanged;
            }
            Work::ChangesInBackground if !order.is_off => {
                assert!(spline.background.replace(mesh).is_none(), "two builds in the background");
                return Outcome::Running;
            }
            _ => mesh,
        };
        (spline.mesh, spline.background) = (Some((mesh, order.is_off)), None);
        Outcome::Shown { is_provisional: false }
    }

    fn call(&mut self, slot: fn(&mut Self) -> &mut Option<Handler>, key: Key) {
        if let Some(mut handler) = slot(self).take() {
            handler(self, key);
            *slot(self) = Some(handler);
        }
    }
}
