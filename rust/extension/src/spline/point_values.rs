//! What each control point sets, for the editor: alike whether the points are children or arrays.
//!
//! A value is known by the property of a `SplinePoint` that holds it.

use godot::classes::ClassDb;
use godot::prelude::*;

use super::Spline;
use crate::control::point_nodes::{self, Leftovers, Replacements};
use crate::convert::vector3;

/// The value with which a point sets nothing.
fn unset(property: &StringName) -> Variant {
    ClassDb::singleton().class_get_property_default_value("SplinePoint", property)
}

impl Spline {
    /// Those that its class has an array for.
    pub fn point_properties(&self) -> Array<StringName> {
        let mut properties = Array::new();
        if !self.is_freed() {
            self.source.arrays(&mut |_, beside| {
                properties.extend(beside.iter().map(|array| StringName::from(array.property())));
            });
        }
        properties
    }

    pub fn point_values(&self, property: &StringName, indices: impl Iterator<Item = usize> + Clone) -> VarArray {
        let (unset, mut values) = (unset(property), VarArray::new());
        if self.has_child_points() {
            let nodes: Vec<_> = indices.map(|index| self.child(index)).collect();
            let of_node =
                |node: Option<Gd<Node3D>>| node.filter(|it| it.is_class("SplinePoint")).map(|it| it.get(property));
            values.extend(nodes.into_iter().map(|node| of_node(node).unwrap_or_else(|| unset.clone())));
        } else if !self.is_freed() {
            self.source.arrays(&mut |_, beside| {
                let array = beside.iter().find(|array| *property == array.property());
                let value = |index| array.and_then(|array| array.value(index)).unwrap_or_else(|| unset.clone());
                values.extend(indices.clone().map(value));
            });
        }
        values
    }

    /// Nil makes a point set nothing. A plain child that needs a value is replaced, and not freed. False, and nothing
    /// changes, if one that needs a value cannot be replaced.
    pub fn set_point_values(&self, property: &StringName, values: &VarDictionary) -> bool {
        let (Some(node), unset) = (self.node(), unset(property)) else { return false };
        let entry = |(index, value): (Variant, Variant)| {
            Some((index.try_to::<u32>().ok()? as usize, if value.is_nil() { unset.clone() } else { value }))
        };
        let values: Vec<(usize, Variant)> = values.iter_shared().filter_map(entry).collect();
        if !self.has_child_points() {
            let count = self.input().own_points().len();
            self.set_beside(
                |array| if *property == array.property() { array.with_values(count, &values) } else { None },
            );
            return true;
        }

        let mut points: Vec<_> =
            values.into_iter().filter_map(|(index, value)| Some((self.child(index)?, value))).collect();
        points.retain(|(point, value)| point.is_class("SplinePoint") || *value != unset);
        if !points.iter().all(|(point, _)| point.is_class("SplinePoint") || point_nodes::is_replaceable(point)) {
            return false;
        }
        let (pipes, node) = (self.branch_nodes(), node.upcast());
        let mut replacements = Replacements::new(&node, &node, Leftovers::Keep);
        for (point, value) in points {
            let point = if point.is_class("SplinePoint") { Some(point) } else { replacements.promote(point) };
            if let Some(mut point) = point {
                point.set(property, &value);
            }
        }
        replacements.finish(pipes);
        true
    }

    /// Adds a child at the end, whatever the points were until now.
    pub fn append_point_node(&self, position: Vector3, owner: Option<Gd<Node>>) -> Option<Gd<Node3D>> {
        let node = self.node()?.upcast::<Node3D>();
        point_nodes::add_point(
            &node,
            node.get_child_count() as usize + 1,
            Transform3D::IDENTITY.translated(position),
            owner,
        )
    }

    pub fn clear_point_arrays(&self) {
        if let Some(mut node) = self.node() {
            node.set("points", &PackedVector3Array::new().to_variant());
            self.set_beside(|array| Some(array.holding(&Default::default())));
        }
    }

    /// Turns `points` and the arrays beside it into children, for what only a node can do.
    pub fn make_point_nodes(&self, owner: Option<Gd<Node>>) {
        let input = self.input();
        let points: Vec<_> = input.own_points().map(|index| input.reading.points.point(index)).collect();
        self.clear_point_arrays();
        // A lone child was no point while there was an array.
        for mut marker in self.control_nodes().iter_shared() {
            marker.add_to_group_ex("spline_ignore").persistent(true).done();
        }
        for point in points {
            if let Some(node) = self.append_point_node(vector3(point.position), owner.clone()) {
                let transform = node.get_transform();
                node.cast::<crate::control::SplinePoint>().bind_mut().take_after(&point, transform);
            }
        }
    }
}
