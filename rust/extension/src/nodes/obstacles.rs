//! What a network's drivers must stop for, besides each other.

use glam::DVec3;
use godot::prelude::*;

use super::frame_loop::Tick;
use crate::convert::vec3;

const GROUP: &str = "spline_obstacle";

/// The nodes of the group, and the followers that are parked on the network's roads, in its space.
pub(super) fn around(network: &Gd<Node3D>) -> Vec<DVec3> {
    let mut nodes: Vec<Gd<Node3D>> =
        network.get_tree().get_nodes_in_group(GROUP).iter_shared().filter_map(|node| node.try_cast().ok()).collect();
    nodes.extend(Tick::parked_in(network.instance_id()));
    let world = network.get_global_transform();
    if nodes.is_empty() || world.basis.determinant() == 0.0 {
        return Vec::new();
    }
    let to_network = world.affine_inverse();
    nodes
        .iter()
        .map(|node| vec3(to_network * node.get_global_position()).as_dvec3())
        .filter(|place| place.is_finite())
        .collect()
}
