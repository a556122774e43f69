//! The followers of a spline. They are known by id, and called by the names of their methods.

use std::cell::{Cell, RefCell};

use godot::classes::MeshInstance3D;
use godot::prelude::*;
use rustc_hash::FxHashSet;

use super::Spline;

#[derive(Default)]
pub struct Riders {
    ids: RefCell<FxHashSet<InstanceId>>,
    /// Those that are not its children, and so do not move with it.
    elsewhere: RefCell<FxHashSet<InstanceId>>,
    is_coming_or_going: Cell<bool>,
}

/// A follower, and its distance before an edit.
pub(super) struct Rider {
    node: Gd<Node>,
    pub distance: f64,
}

impl Rider {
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

fn place(nodes: Vec<Gd<Node>>) {
    nodes.into_iter().filter(Gd::is_instance_valid).for_each(|mut node| _ = node.call("_place", &[]));
}

impl Riders {
    pub fn add(&self, follower: InstanceId, is_child: bool) {
        self.ids.borrow_mut().insert(follower);
        self.elsewhere.borrow_mut().extend((!is_child).then_some(follower));
    }

    pub fn remove(&self, follower: InstanceId) {
        self.ids.borrow_mut().remove(&follower);
        self.elsewhere.borrow_mut().remove(&follower);
    }

    /// A follower is becoming a child of the spline, or ceasing to be one.
    pub fn expect_new_order(&self) {
        self.is_coming_or_going.set(true);
    }

    /// Whether a change of children was that, and so leaves the control points as they were.
    pub(super) fn explains_new_order(&self) -> bool {
        self.is_coming_or_going.take()
    }

    pub(super) fn place_all(&self) {
        place(nodes(&self.ids));
    }

    pub(super) fn follow_move(&self) {
        place(nodes(&self.elsewhere));
    }

    pub(super) fn all(&self) -> Vec<Rider> {
        nodes(&self.ids)
            .into_iter()
            .map(|node| Rider { distance: node.get("distance").try_to().unwrap_or(0.0), node })
            .collect()
    }
}

impl Spline {
    /// Makes an edit that changes the distances beyond it, and leaves the followers where they were.
    pub fn keeping_riders(&self, edit: impl FnOnce()) {
        let riders = self.riders.all();
        if riders.is_empty() {
            return edit();
        }
        let spline_path = self.spline_path();
        let (positions, length): (Vec<_>, _) =
            (riders.iter().map(|rider| spline_path.position_at(rider.distance)).collect(), spline_path.length());
        // A segmented path that is still held is copied by the next edit.
        drop(spline_path);
        edit();
        let Some((node, spline_path)) =
            self.node().zip(Some(self.spline_path()).filter(|spline_path| !spline_path.is_empty() && length > 0.0))
        else {
            return;
        };
        let gain = spline_path.length() - length;
        for (rider, position) in riders.into_iter().zip(positions) {
            let is_unmoved = |distance: &f64| spline_path.position_at(*distance).distance(position) < 1e-3;
            let around = Some((rider.distance + 0.5 * gain, gain.abs() + 1.0));
            let distance = [rider.distance, rider.distance + gain]
                .map(|distance| spline_path.wrap(distance))
                .into_iter()
                .find(is_unmoved);
            rider
                .transfer(&node, distance.unwrap_or_else(|| spline_path.closest_distance(position.as_dvec3(), around)));
        }
    }
}
