//! The calls that read and edit one control point, wherever the spline keeps them. None reads all the others.

use godot::classes::{MeshInstance3D, Path3D};
use godot::prelude::*;

use super::Spline;
use crate::control::arrays::{PointEdit, SideArray};
use crate::control::{point_nodes, relative_transform};
use crate::schedule::Change;

/// The points that a node has besides its children.
pub struct OwnPoints {
    pub count: usize,
    pub source_path: Option<Gd<Path3D>>,
}

/// A lone child is more likely a marker than a path.
pub(super) fn children_are_the_points(children: usize, in_array: usize) -> bool {
    children > usize::from(in_array > 0)
}

impl Spline {
    /// Zero if the points are those of the array.
    fn child_count(&self, own: &OwnPoints) -> usize {
        self.node().iter().for_each(|node| self.reader.list_children(self, node));
        let count = self.reader.children().nodes().len();
        if children_are_the_points(count, own.count) { count } else { 0 }
    }

    pub fn point_count(&self, own: &OwnPoints) -> usize {
        match &own.source_path {
            Some(path) => path.get_curve().map_or(0, |curve| curve.get_point_count() as usize),
            None => Some(self.child_count(own)).filter(|&count| count > 0).unwrap_or(own.count),
        }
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
    pub fn point_position(&self, own: &OwnPoints, index: usize) -> Option<Vector3> {
        let node = self.node()?;
        match &own.source_path {
            Some(path) => Some(relative_transform(path, &node) * path.get_curve()?.get_point_position(index as i32)),
            None if self.child_count(own) == 0 => None,
            None => self.child(index).map(|child| match child.is_set_as_top_level() {
                true => relative_transform(&child, &node).origin,
                false => child.get_position(),
            }),
        }
    }

    pub fn point_distance(&self, index: i64) -> f64 {
        let input = self.input();
        let index = Self::checked_index("get_point_distance", index, input.own_points().len());
        index
            .and_then(|index| self.spline_path_of(&input).point_distance(input.own_points().start + index))
            .unwrap_or(0.0)
    }

    pub(super) fn child(&self, index: usize) -> Option<Gd<Node3D>> {
        self.reader.children().nodes().get(index).cloned()
    }

    /// Keeps the arrays beside `points` in step with an edit of it.
    pub fn edit_beside(&self, edit: PointEdit) {
        if !matches!(edit, PointEdit::Move(..)) {
            self.set_beside(|array| array.after(edit));
        }
    }

    /// Gives each array beside `points` the value that is returned for it.
    pub(super) fn set_beside(&self, value: impl Fn(&dyn SideArray) -> Option<Variant>) {
        let (Some(mut node), mut values) = (self.node(), Vec::new()) else { return };
        self.source.arrays(&mut |_, beside| {
            values.extend(beside.iter().filter_map(|&array| Some((array.name(), value(array)?))))
        });
        values.iter().for_each(|(name, value)| node.set(*name, value));
    }

    /// Makes the edit if the points are children. If they are in the node's array, returns it for the node to make.
    pub fn edit_point(&self, method: &str, own: &OwnPoints, edit: PointEdit) -> Option<PointEdit> {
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
        let (mut node, count) = (self.node()?, self.child_count(own));
        match edit {
            _ if count == 0 => return Some(edit),
            PointEdit::Move(index, position) => {
                let mut child = self.child(index)?;
                let to_parent = if child.is_set_as_top_level() {
                    child.get_transform() * relative_transform(&node, &child)
                } else {
                    Transform3D::IDENTITY
                };
                self.post(Change::Moved(child.instance_id()));
                child.set_position(to_parent * position);
            }
            PointEdit::Add(index, position) => {
                self.add_child(&mut node, (index, count), self.child(index.min(count - 1))?, position)
            }
            PointEdit::Remove(index) => {
                let mut child = self.child(index)?;
                child.queue_free();
                node.remove_child(&child);
                self.reader.patch_children(self, index, None);
            }
        }
        None
    }

    /// The new point belongs to the same scene as its neighbour, and goes before it unless it is to be the last.
    fn add_child(
        &self,
        node: &mut Gd<MeshInstance3D>,
        (index, count): (usize, usize),
        neighbour: Gd<Node3D>,
        position: Vector3,
    ) {
        let (place, transform) =
            ((index < count).then(|| neighbour.get_index()), Transform3D::IDENTITY.translated(position));
        let Some(point) = point_nodes::add_point(&node.clone().upcast(), count + 1, transform, neighbour.get_owner())
        else {
            return;
        };
        self.reader.patch_children(self, usize::MAX, Some(point.clone()));
        if let Some(place) = place {
            node.move_child(&point, place);
        }
    }
}
