//! A host whose splines are numbers. A path is a sum over a spline and its hosts, and a mesh adds its branches' paths.

use std::collections::BTreeMap;
use std::time::Duration;

use splineworks_scheduler::*;

#[derive(Clone, Default)]
pub struct Spline {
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
    pub splines: BTreeMap<Key, Spline>,
    pub clock: Clock,
    pub effects: usize,
    /// Called wherever the user's code could run.
    pub on_signal: Option<Handler>,
    pub on_attach: Option<Handler>,
    pub is_background_slow: bool,
    wakes: Vec<(Key, Moment)>,
}

pub const AUTOMATIC: Switches =
    Switches { auto_update: true, threaded: false, is_off: false, puts_off: false, can_stream: false };

pub fn under(host: Key) -> Vec<Host> {
    vec![Host { spline: host, is_optional: false }]
}

impl World {
    pub fn create(&mut self, key: Key, hosts: Vec<Host>) {
        self.splines.insert(key, Spline { hosts: hosts.clone(), ..Spline::default() });
        self.send(key, Event::Created);
        self.switch(key, AUTOMATIC);
        self.send(key, Event::Linked(hosts));
    }

    pub fn enter(&mut self, key: Key) {
        self.spline(key).is_live = true;
        self.send(key, Event::Entered);
    }

    pub fn switch(&mut self, key: Key, switches: Switches) {
        self.spline(key).switches = switches;
        self.send(key, Event::Switched(switches));
    }

    pub fn edit(&mut self, key: Key) {
        self.spline(key).input += 1;
        self.send(key, Event::Edited);
    }

    pub fn free(&mut self, key: Key) {
        self.send(key, Event::Freed);
        self.splines.remove(&key);
        self.splines.values_mut().for_each(|spline| spline.hosts.retain(|host| host.spline != key));
    }

    pub fn spline(&mut self, key: Key) -> &mut Spline {
        self.splines.get_mut(&key).unwrap()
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
            if !self.wake(Moment::Soon) {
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

    pub fn is_at_rest(&self) -> bool {
        self.wakes.is_empty()
    }

    fn wake(&mut self, moment: Moment) -> bool {
        let due: Vec<_> = self.wakes.extract_if(.., |wake| wake.1 == moment).collect();
        due.iter().for_each(|&(key, _)| self.send(key, Event::Woke(moment, self.clock)));
        !due.is_empty()
    }

    /// The hosts that a spline joins: all but those that close a circle.
    fn accepted(&self, key: Key) -> impl Iterator<Item = Key> {
        let reaches = move |from: Key| {
            let mut found = vec![from];
            for index in 0.. {
                let Some(&at) = found.get(index) else { break };
                let new: Vec<Key> = self.splines[&at]
                    .hosts
                    .iter()
                    .map(|host| host.spline)
                    .filter(|host| !found.contains(host))
                    .collect();
                found.extend(new);
            }
            found.contains(&key)
        };
        self.splines[&key]
            .hosts
            .iter()
            .filter(move |host| !(host.is_optional && reaches(host.spline)))
            .map(|host| host.spline)
    }

    /// The path, worked out with no scheduler.
    pub fn true_path(&self, key: Key) -> u64 {
        self.splines[&key].input + self.accepted(key).map(|host| 1 + 3 * self.true_path(host)).sum::<u64>()
    }

    pub fn true_mesh(&self, key: Key) -> (u64, bool) {
        let branches = self.splines.keys().filter(|&&branch| self.accepted(branch).any(|host| host == key));
        (
            self.true_path(key) + branches.map(|&branch| 1 + 7 * self.true_path(branch)).sum::<u64>(),
            self.splines[&key].switches.is_off,
        )
    }

    fn joined(spline: &Spline) -> impl Iterator<Item = Key> {
        spline.hosts.iter().filter(|host| !spline.refused.contains(host)).map(|host| host.spline)
    }

    fn perform(&mut self, Effect { spline: key, action }: Effect) -> Option<Event> {
        self.effects += 1;
        let spline = self.splines.get_mut(&key)?;
        match action {
            Action::Wake(moment) => {
                assert!(!self.wakes.contains(&(key, moment)), "woken twice");
                self.wakes.push((key, moment));
            }
            Action::Poll { .. } => {
                return Some(Event::Polled {
                    hosts: spline.hosts.clone(),
                    has_moved: spline.read_input != spline.input,
                });
            }
            Action::Read { is_stale: true, refused } => {
                (spline.refused, spline.read_input) = (refused, spline.input);
                let spline = &self.splines[&key];
                let path = Self::joined(spline).fold(spline.input, |sum, host| {
                    sum.wrapping_add(self.splines[&host].path.wrapping_mul(3).wrapping_add(1))
                });
                self.spline(key).path = path;
            }
            Action::Read { .. } => {}
            Action::Build(order) => return Some(Event::Built(self.build(key, order), self.clock)),
            Action::Publish(publish) => spline.is_settled = publish == Publish::All,
            Action::Attach { .. } => {
                spline.is_building = true;
                self.call(|world| &mut world.on_attach, key);
                self.splines.get_mut(&key)?.is_building = false;
            }
            Action::Signal => {
                spline.signals.push(self.clock.frame);
                self.call(|world| &mut world.on_signal, key);
            }
            Action::Probe => spline.probes += 1,
            Action::Resume(_) => unreachable!(),
        }
        None
    }

    fn build(&mut self, key: Key, order: Order) -> Outcome {
        let branches = self.scheduler.branches(key).into_iter().map(|branch| &self.splines[&branch]);
        let branches = branches.filter(|branch| Self::joined(branch).any(|host| host == key));
        let mesh = branches
            .fold(self.splines[&key].path, |sum, branch| sum.wrapping_add(branch.path.wrapping_mul(7).wrapping_add(1)));
        let (is_slow, spline) = (self.is_background_slow, self.spline(key));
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
