//! The `SplineJunction`s that a map's turning circles, turn restrictions and traffic signals need.

use godot::prelude::*;
use splineworks_maps::{Controls, Map};

use super::assembly::Names;
use crate::convert::vector3;
use crate::network::SplineJunction;
use crate::nodes::SplineNetwork;
use crate::schedule::key;

/// A junction that is this near to a turning circle or a small roundabout is taken to be the same place. In metres.
const SAME_PLACE: f64 = 12.0;

pub fn add(network: &mut Gd<SplineNetwork>, map: &mut Map, streets: &[InstanceId], names: &mut Names) {
    let own = SplineNetwork::network_of(network);
    let mut add = |name: &str, position: glam::DVec3| {
        let mut marker = SplineJunction::new_alloc();
        marker.set_position(vector3(position.as_vec3()));
        names.adopt(network, marker.clone().upcast(), name);
        marker
    };
    let mut circles = rustc_hash::FxHashMap::default();
    for circle in map.circles() {
        let mut marker = add("Circle", circle.position);
        marker.set("roundabout_radius", &circle.radius.to_variant());
        circles.insert((circle.position / SAME_PLACE).round().as_ivec3(), marker);
    }
    let roads: Vec<u64> = streets.iter().copied().map(key).collect();
    for Controls { position, banned_turns, has_lights } in map.controls(&roads, || own.views()) {
        let circle = circles.get(&(position / SAME_PLACE).round().as_ivec3()).cloned();
        let mut marker = circle.unwrap_or_else(|| add(if has_lights { "Lights" } else { "Restriction" }, position));
        let turns: Array<Vector2i> =
            banned_turns.into_iter().map(|[from, to]| Vector2i::new(from as i32, to as i32)).collect();
        marker.set("banned_turns", &turns.to_variant());
        if has_lights {
            marker.set("markings", &SplineJunction::MARKINGS_LIGHTS.to_variant());
        }
    }
}
