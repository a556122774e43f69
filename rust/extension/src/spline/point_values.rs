//! What each control point sets, for the editor: alike whether the points are children or arrays.
//!
//! A value is known by the property of a `SplinePoint` that holds it.

use godot::classes::ClassDb;
use godot::prelude::*;

use super::Spline;
use super::point_calls::set_attribute_arrays;
use crate::control::point_nodes::{self, Leftovers, Replacements};
use crate::convert::vector3;

/// The value with which a point sets nothing.
fn unset(property: &StringName) -> Variant {
    ClassDb::singleton().class_get_property_default_value("SplinePoint", property)
}

/// The properties of `SplinePoint` that the spline's class has an array for.
pub fn point_properties(spline: &Spline) -> Array<StringName> {
    let mut properties = Array::new();
    if !spline.is_freed() {
        spline.source.arrays(&mut |_, arrays| {
            properties.extend(arrays.iter().map(|array| StringName::from(array.property())));
        });
    }
    properties
}

pub fn point_values(spline: &Spline, property: &StringName, indices: impl Iterator<Item = usize> + Clone) -> VarArray {
    let (unset, mut values) = (unset(property), VarArray::new());
    if spline.has_child_points() {
        let nodes: Vec<_> = indices.map(|index| spline.child(index)).collect();
        for node in nodes {
            let point = node.filter(|node| node.is_class("SplinePoint"));
            values.push(&point.map_or_else(|| unset.clone(), |point| point.get(property)));
        }
    } else if !spline.is_freed() {
        spline.source.arrays(&mut |_, arrays| {
            let array = arrays.iter().find(|array| *property == array.property());
            let value = |index| array.and_then(|array| array.value(index)).unwrap_or_else(|| unset.clone());
            values.extend(indices.clone().map(value));
        });
    }
    values
}

/// Nil makes a point set nothing. A plain child that needs a value is replaced, and not freed. False, and nothing
/// changes, if one that needs a value cannot be replaced.
pub fn set_point_values(spline: &Spline, property: &StringName, values: &VarDictionary) -> bool {
    let (Some(node), unset) = (spline.node(), unset(property)) else { return false };
    let entry = |(index, value): (Variant, Variant)| {
        Some((index.try_to::<u32>().ok()? as usize, if value.is_nil() { unset.clone() } else { value }))
    };
    let values: Vec<(usize, Variant)> = values.iter_shared().filter_map(entry).collect();
    if !spline.has_child_points() {
        let count = spline.input().own_points().len();
        set_attribute_arrays(spline, |array| {
            if *property == array.property() { array.with_values(count, &values) } else { None }
        });
        return true;
    }

    let mut points: Vec<_> =
        values.into_iter().filter_map(|(index, value)| Some((spline.child(index)?, value))).collect();
    points.retain(|(point, value)| point.is_class("SplinePoint") || *value != unset);
    if !points.iter().all(|(point, _)| point.is_class("SplinePoint") || point_nodes::is_replaceable(point)) {
        return false;
    }
    let (pipes, node) = (spline.branch_nodes(), node.upcast());
    let mut replacements = Replacements::new(&node, &node, Leftovers::Keep);
    let (mut points, values): (Vec<_>, Vec<_>) = points.into_iter().unzip();
    replacements.promote(&mut points);
    for (point, value) in points.iter_mut().zip(&values) {
        if point.is_instance_valid() && point.is_class("SplinePoint") {
            point.set(property, value);
        }
    }
    replacements.finish(pipes);
    true
}

/// Adds a child at the end, whatever the points were until now.
pub fn append_point_node(spline: &Spline, position: Vector3, owner: Option<Gd<Node>>) -> Option<Gd<Node3D>> {
    let node = spline.node()?.upcast::<Node3D>();
    let number = node.get_child_count() as usize + 1;
    point_nodes::add_point(&node, number, Transform3D::IDENTITY.translated(position), owner)
}

pub fn clear_point_arrays(spline: &Spline) {
    if let Some(mut node) = spline.node() {
        node.set("points", &PackedVector3Array::new().to_variant());
        set_attribute_arrays(spline, |array| Some(array.holding(&Default::default())));
    }
}

/// Turns `points` and the arrays beside it into children, for what only a node can do.
pub fn make_point_nodes(spline: &Spline, owner: Option<Gd<Node>>) {
    let input = spline.input();
    let points: Vec<_> = input.own_points().map(|index| input.reading.points.point(index)).collect();
    clear_point_arrays(spline);
    // A lone child was no point while there was an array.
    for mut marker in spline.control_nodes().iter_shared() {
        marker.add_to_group_ex("spline_ignore").persistent(true).done();
    }
    for point in points {
        if let Some(node) = append_point_node(spline, vector3(point.position), owner.clone()) {
            let transform = node.get_transform();
            node.cast::<crate::control::SplinePoint>().bind_mut().assign_from(&point, transform);
        }
    }
}
