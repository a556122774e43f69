//! Keeps the points that a scene adds to an inherited or instanced spline in their place among its others.
//!
//! Godot saves such a point by its index, which is wrong as soon as the spline's own scene gains or loses a point. So the
//! file also has the name of the point before it.

use godot::classes::MeshInstance3D;
use godot::prelude::*;

/// Metadata that the editor's tools give such a point. In a file it is the name of the last point before it that has
/// none, or empty at the start. Once loaded it is just `true`, so that it never goes stale.
const FOLLOWS: &str = "_splineworks_follows";

/// `points` are a spline's control points, in order.
pub fn name_predecessors(points: &[Gd<Node3D>]) {
    let mut predecessor = StringName::default();
    for point in points {
        if point.has_meta(FOLLOWS) {
            point.clone().set_meta(FOLLOWS, &predecessor.to_variant());
        } else {
            predecessor = point.get_name();
        }
    }
}

/// Returns each added point with the name that it had of its predecessor.
pub fn take_predecessors(spline: &Gd<MeshInstance3D>) -> Vec<(Gd<Node>, StringName)> {
    let mut added = Vec::new();
    for mut child in spline.get_children().iter_shared().filter(|child| child.has_meta(FOLLOWS)) {
        if let Ok(predecessor) = child.get_meta(FOLLOWS).try_to() {
            child.set_meta(FOLLOWS, &true.to_variant());
            added.push((child, predecessor));
        }
    }
    added
}

/// A point whose predecessor has gone stays where Godot put it.
pub fn restore_order(spline: &mut Gd<MeshInstance3D>) {
    // Backwards, so that points with one predecessor keep their own order.
    for (point, name) in take_predecessors(spline).into_iter().rev() {
        if !spline.is_instance_valid() || !point.is_instance_valid() {
            return;
        }
        if name.is_empty() {
            spline.move_child(&point, 0);
        } else if let Some(predecessor) = spline.get_node_or_null(&NodePath::from(&name)) {
            let index = predecessor.get_index();
            spline.move_child(&point, if point.get_index() < index { index } else { index + 1 });
        }
    }
}
