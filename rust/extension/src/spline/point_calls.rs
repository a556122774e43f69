//! The calls that read and edit one control point, wherever the spline keeps them. None reads all the others.

use godot::classes::Path3D;
use godot::prelude::*;
use splineworks_scheduler::Change;

use super::Spline;
use crate::control::arrays::{AttributeArray, PointEdit};
use crate::control::point_nodes::{self, Leftovers};
use crate::control::relative_transform;
use crate::schedule::key;

/// The points that a node has besides its children.
pub struct OwnPoints {
    pub count: usize,
    pub source_path: Option<Gd<Path3D>>,
}

/// A lone child is more likely a marker than a path.
pub(super) fn children_are_the_points(children: usize, in_array: usize) -> bool {
    children > usize::from(in_array > 0)
}

/// Zero if the points are those of the array.
fn child_count(spline: &Spline, own: &OwnPoints) -> usize {
    if let Some(node) = spline.node() {
        spline.reader.list_children(spline, &node);
    }
    let count = spline.reader.children().nodes().len();
    if children_are_the_points(count, own.count) { count } else { 0 }
}

pub fn point_count(spline: &Spline, own: &OwnPoints) -> usize {
    if let Some(path) = &own.source_path {
        return path.get_curve().map_or(0, |curve| curve.get_point_count() as usize);
    }
    let children = child_count(spline, own);
    if children > 0 { children } else { own.count }
}

/// Reports an index that is not below `count`.
pub fn checked_index(method: &str, index: i64, count: usize) -> Option<usize> {
    let checked = usize::try_from(index).ok().filter(|&index| index < count);
    if checked.is_none() {
        godot_error!("{method}: the index {index} is out of range. It must be at least 0 and less than {count}.");
    }
    checked
}

/// None if the point is in the node's array.
pub fn point_position(spline: &Spline, own: &OwnPoints, index: usize) -> Option<Vector3> {
    let node = spline.node()?;
    if let Some(path) = &own.source_path {
        return Some(relative_transform(path, &node) * path.get_curve()?.get_point_position(index as i32));
    }
    if child_count(spline, own) == 0 {
        return None;
    }
    let child = spline.child(index)?;
    Some(if child.is_set_as_top_level() { relative_transform(&child, &node).origin } else { child.get_position() })
}

pub fn point_distance(spline: &Spline, index: i64) -> f64 {
    let input = spline.input();
    let Some(index) = checked_index("get_point_distance", index, input.own_points().len()) else { return 0.0 };
    spline.spline_path_of(&input).point_distance(input.own_points().start + index).unwrap_or(0.0)
}

/// Sets each attribute array for which `value` returns something.
pub fn set_attribute_arrays(spline: &Spline, value: impl Fn(&dyn AttributeArray) -> Option<Variant>) {
    let (Some(mut node), mut values) = (spline.node(), Vec::new()) else { return };
    let entry = |array: &&dyn AttributeArray| Some((array.name(), value(*array)?));
    spline.source.arrays(&mut |_, arrays| values.extend(arrays.iter().filter_map(entry)));
    for (name, value) in &values {
        node.set(*name, value);
    }
}

/// Makes the edit if the points are children. If they are in the node's array, returns it for the node to make.
pub fn edit_point(spline: &Spline, method: &str, own: &OwnPoints, edit: PointEdit) -> Option<PointEdit> {
    if own.source_path.is_some() {
        godot_error!("{method}: the points come from source_path. Edit its curve, or clear source_path.");
        return None;
    }
    if let PointEdit::Move(_, position) | PointEdit::Add(_, position) = edit
        && !position.is_finite()
    {
        godot_error!("{method}: the position {position} is not finite (NaN or infinity).");
        return None;
    }
    let (mut node, count) = (spline.node()?, child_count(spline, own));
    match edit {
        _ if count == 0 => return Some(edit),
        PointEdit::Move(index, position) => {
            let mut child = spline.child(index)?;
            let to_parent = if child.is_set_as_top_level() {
                child.get_transform() * relative_transform(&node, &child)
            } else {
                Transform3D::IDENTITY
            };
            spline.post(Change::Moved(key(child.instance_id())));
            child.set_position(to_parent * position);
        }
        PointEdit::Add(index, position) => {
            // The new point belongs to the same scene as its neighbour, and goes before it unless it is to be the last.
            let neighbour = spline.child(index.min(count - 1))?;
            let place = (index < count).then(|| neighbour.get_index());
            let transform = Transform3D::IDENTITY.translated(position);
            let point = point_nodes::add_point(&node.clone().upcast(), count + 1, transform, neighbour.get_owner())?;
            spline.reader.patch_children(spline, usize::MAX, Some(point.clone()));
            if let Some(place) = place {
                node.move_child(&point, place);
            }
        }
        PointEdit::Remove(index) => {
            Leftovers::Free.remove(spline.child(index)?.upcast());
            spline.reader.patch_children(spline, index, None);
        }
    }
    None
}
