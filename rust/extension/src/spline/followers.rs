//! The followers of a spline. They are known by id, and called by the names of their methods.

use std::cell::{Cell, RefCell};

use godot::classes::MeshInstance3D;
use godot::prelude::*;
use rustc_hash::FxHashSet;

use super::Spline;

#[derive(Default)]
pub struct Followers {
    ids: RefCell<FxHashSet<InstanceId>>,
    /// The followers that are not the spline's children, and so do not move with it.
    elsewhere: RefCell<FxHashSet<InstanceId>>,
    is_coming_or_going: Cell<bool>,
}

/// A follower, and its distance before an edit.
pub(super) struct Follower {
    node: Gd<Node>,
    pub distance: f64,
}

impl Follower {
    /// Puts it at a distance on a spline, with no signal and no jump.
    pub fn transfer(mut self, spline: &Gd<MeshInstance3D>, distance: f64) {
        if self.node.is_instance_valid() && spline.is_instance_valid() {
            self.node.call("_transfer", &[spline.to_variant(), distance.to_variant()]);
        }
    }
}

fn nodes(ids: &RefCell<FxHashSet<InstanceId>>) -> Vec<Gd<Node>> {
    ids.borrow().iter().filter_map(|&id| Gd::try_from_instance_id(id).ok()).collect()
}

fn place(ids: &RefCell<FxHashSet<InstanceId>>) {
    for mut node in nodes(ids).into_iter().filter(Gd::is_instance_valid) {
        node.call("_place", &[]);
    }
}

impl Followers {
    pub fn add(&self, follower: InstanceId, is_child: bool) {
        self.ids.borrow_mut().insert(follower);
        if !is_child {
            self.elsewhere.borrow_mut().insert(follower);
        }
    }

    pub fn remove(&self, follower: InstanceId) {
        self.ids.borrow_mut().remove(&follower);
        self.elsewhere.borrow_mut().remove(&follower);
    }

    /// A follower is becoming a child of the spline, or ceasing to be one.
    pub fn expect_new_order(&self) {
        self.is_coming_or_going.set(true);
    }

    /// Whether the last change of children was only a follower, which leaves the control points as they were.
    pub(super) fn explain_new_order(&self) -> bool {
        self.is_coming_or_going.take()
    }

    pub(super) fn place_all(&self) {
        place(&self.ids);
    }

    pub(super) fn follow_move(&self) {
        place(&self.elsewhere);
    }

    pub(super) fn all(&self) -> Vec<Follower> {
        let follower = |node: Gd<Node>| Follower { distance: node.get("distance").try_to().unwrap_or(0.0), node };
        nodes(&self.ids).into_iter().map(follower).collect()
    }
}

/// Makes an edit that changes the distances beyond it, and leaves the followers where they were.
pub fn keep_in_place(spline: &Spline, edit: impl FnOnce()) {
    let followers = spline.followers.all();
    if followers.is_empty() {
        return edit();
    }
    let spline_path = spline.spline_path();
    let positions: Vec<_> = followers.iter().map(|follower| spline_path.position_at(follower.distance)).collect();
    let length = spline_path.length();
    // A segmented path that is still held is copied by the next edit.
    drop(spline_path);
    edit();
    let (Some(node), spline_path) = (spline.node(), spline.spline_path()) else { return };
    if spline_path.is_empty() || length <= 0.0 {
        return;
    }
    for (follower, position) in followers.into_iter().zip(positions) {
        let distance = spline_path.distance_after_edit(position, follower.distance, length);
        follower.transfer(&node, distance);
    }
}
