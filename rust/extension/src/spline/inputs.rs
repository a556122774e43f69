//! The inputs of many splines at one moment. `Spline::input` polls all of a spline's hosts each time, which for a network of
//! pipes would be quadratic.

use std::rc::{Rc, Weak};

use godot::prelude::*;
use rustc_hash::FxHashMap;
use splineworks_scheduler::Key;

use super::{Input, Spline};
use crate::schedule;

/// Each spline is polled once, after its hosts.
#[derive(Default)]
pub struct Inputs {
    known: FxHashMap<InstanceId, Option<Rc<Spline>>>,
    /// Those that wait for a host, kept to reuse the allocation.
    waiting: Vec<Rc<Spline>>,
    /// In order.
    polled: Vec<Weak<Spline>>,
}

/// Splines whose inputs an answer was worked out from.
pub struct Dependencies {
    splines: Vec<Weak<Spline>>,
    keys: Vec<Key>,
    seen_edits: u64,
}

impl Dependencies {
    /// Whether the answer still holds. Once this is false, it must not be asked again.
    pub fn are_unchanged(&mut self) -> bool {
        let mut has_edits = || schedule::ask(|scheduler| scheduler.has_edits(&self.keys, &mut self.seen_edits));
        if has_edits() {
            return false;
        }
        self.splines.iter().filter_map(Weak::upgrade).for_each(|spline| spline.poll_alone());
        !has_edits()
    }
}

impl Inputs {
    /// The spline, with its input read as it is now. None if it is gone.
    pub fn find(&mut self, id: InstanceId) -> Option<Rc<Spline>> {
        if let Some(known) = self.known.get(&id) {
            return known.clone();
        }
        let wanted = self.meet(id);
        while let Some(spline) = self.waiting.last() {
            match spline.reader.find_host(|host| !self.known.contains_key(host)) {
                Some(host) => _ = self.meet(host),
                None => {
                    spline.poll_alone();
                    self.polled.push(Rc::downgrade(&self.waiting.pop()?));
                }
            }
        }
        wanted
    }

    pub fn of(&mut self, spline: &Spline) -> Rc<Input> {
        self.find(spline.id);
        spline.reader.input()
    }

    pub fn into_dependencies(self) -> Dependencies {
        let mut seen_edits = 0;
        schedule::ask(|scheduler| scheduler.has_edits(&[], &mut seen_edits));
        Dependencies { splines: self.polled, keys: self.known.into_keys().map(schedule::key).collect(), seen_edits }
    }

    fn meet(&mut self, id: InstanceId) -> Option<Rc<Spline>> {
        let spline = schedule::find::<Spline>(id);
        self.known.insert(id, spline.clone());
        self.waiting.extend(spline.clone());
        spline
    }
}

impl Spline {
    fn poll_alone(&self) {
        let is_stale = schedule::ask(|scheduler| scheduler.is_stale(schedule::key(self.id)));
        let is_current = !is_stale && self.node.borrow().as_ref().is_none_or(|node| self.reader.is_unmoved(node));
        if !is_current && let Some(node) = self.node() {
            self.send(self.reader.poll(self, &node, false));
        }
    }
}
