//! Gives a spline other control points, as arrays or as children. The nodes that stood for them are kept.

use std::rc::Rc;

use glam::Vec3;
use godot::classes::MeshInstance3D;
use godot::prelude::*;
use splineworks_path::{End, Point, Reshaped};

use super::point_calls::set_attribute_arrays;
use super::{Input, PointSource, Spline};
use crate::control::point_nodes::{self, Leftovers, Replacements, has_fitting, move_under};
use crate::control::{SplinePoint, relative_transform};
use crate::convert::{packed_vector3s, vec3, vector3};

/// A point that would move by less than this many metres is left alone, so that rounding does not edit the scene.
const POSITION_EPSILON: f32 = 1e-5;

/// Where a spline's points were before they were reshaped.
pub(super) struct Origin {
    spline: Option<Gd<MeshInstance3D>>,
    input: Rc<Input>,
    /// Empty if they were in arrays.
    nodes: Vec<Gd<Node3D>>,
    /// The pipes that may end on them.
    branches: Vec<Gd<Node>>,
}

impl Origin {
    pub fn of(spline: &Spline) -> Self {
        Self {
            spline: spline.node(),
            input: spline.input(),
            nodes: spline.control_nodes().iter_shared().collect(),
            branches: spline.branch_nodes(),
        }
    }

    fn node(&self, point: usize) -> Option<Gd<Node3D>> {
        self.nodes.get(self.input.own_point(point)?).cloned()
    }
}

/// A joint at an end stays a joint, unless that end `is_cut` from its host or it has been given a handle.
pub(super) fn write(spline: &Spline, reshaped: &Reshaped, origins: &[Origin], is_cut: [bool; 2], leftovers: Leftovers) {
    let (Some(mut node), Reshaped { points, sources }) = (spline.node(), reshaped) else { return };
    let is_joint = |end: End| {
        let index = end.index_in(sources);
        let is_added = sources[index].is_some_and(|[origin, point]| origins[origin].input.own_point(point).is_none());
        is_added && !is_cut[end] && points.handle(index) == [Vec3::ZERO; 2] && sources.len() > 3
    };
    let own = usize::from(is_joint(End::Start))..sources.len() - usize::from(is_joint(End::End));
    let own: Vec<_> = own.map(|index| (points.point(index), sources[index])).collect();

    node.set("closed", &false.to_variant());
    let directions = [points.start_direction, points.end_direction, points.start_up];
    let names = [("start_direction", End::Start), ("end_direction", End::End), ("start_up", End::Start)];
    for ((name, end), direction) in names.into_iter().zip(directions) {
        // A socket's direction stays the socket's.
        if is_cut[end] || origins[end.index_in(origins)].input.reading.joints.sockets[end].is_none() {
            node.set(name, &vector3(direction).to_variant());
        }
    }
    let has_children = origins.iter().any(|origin| origin.input.reading.source == PointSource::Children);
    let in_arrays = points.with_points(own[..if has_children { 0 } else { own.len() }].iter().map(|(point, _)| point));
    node.set("points", &packed_vector3s(&in_arrays.positions).to_variant());
    set_attribute_arrays(spline, |array| Some(array.holding(&in_arrays)));
    if has_children {
        let edited = origins[0].spline.as_ref().unwrap_or(&node).clone();
        let mut replacements = Replacements::new(&node.clone().upcast(), &edited.upcast(), leftovers);
        write_children(&node, &own, origins, &mut replacements);
        replacements.finish(origins.iter().flat_map(|origin| origin.branches.iter().cloned()));
    }
}

fn write_children(
    spline: &Gd<MeshInstance3D>,
    points: &[(Point, Option<[usize; 2]>)],
    origins: &[Origin],
    replacements: &mut Replacements,
) -> Option<()> {
    let (parent, mut last_source) = (spline.clone().upcast::<Node3D>(), None);
    let owner = origins.iter().find_map(|origin| origin.nodes.first()).and_then(|node| node.get_owner());
    let mut previous: Option<Gd<Node3D>> = None;
    for (index, (point, source)) in points.iter().enumerate() {
        let old = source.and_then(|[origin, point]| origins[origin].node(point)).filter(Gd::is_instance_valid);
        let (mut node, mut is_in_order) = (old.clone().or_else(|| new_point(&parent, point, index, &owner))?, false);
        if old.is_some() {
            is_in_order = *source > last_source;
            last_source = last_source.max(*source);
            if node.get_parent() != Some(parent.clone().upcast()) {
                move_under(node.clone().upcast(), &parent);
                is_in_order = true;
            }
        }
        if !is_in_order {
            place_after(&parent, &node, previous.as_ref());
        }
        // Where two ends met, the other spline's first point is this one now.
        let next_source = points[index + 1..].iter().find_map(|(_, source)| *source);
        let is_seam = matches!(source, Some([0, _])) && next_source == Some([1, 1]);
        let absorbed = if is_seam { origins.get(1).and_then(|origin| origin.node(0)) } else { None };
        let needs_more = !point.is_plain() || absorbed.as_ref().is_some_and(has_fitting);
        if needs_more && !node.is_class("SplinePoint") {
            replacements.promote(std::slice::from_mut(&mut node));
            if !node.is_instance_valid() || !node.is_class("SplinePoint") {
                return None;
            }
        }
        if let Some(other) = absorbed {
            replacements.merge(other, &node);
        }
        let transform = move_point(&mut node, &parent, vector3(point.position));
        if let Ok(mut node) = node.clone().try_cast::<SplinePoint>() {
            node.bind_mut().assign_from(point, transform);
        }
        previous = Some(node);
    }
    Some(())
}

fn new_point(parent: &Gd<Node3D>, point: &Point, index: usize, owner: &Option<Gd<Node>>) -> Option<Gd<Node3D>> {
    // Only frames that follow the points' own ups have a list of those.
    let turn = glam::Quat::from_rotation_arc(Vec3::Y, point.up.normalize_or(Vec3::Y));
    let transform = crate::convert::transform(glam::Affine3A::from_rotation_translation(turn, point.position));
    point_nodes::add_point(parent, index + 1, transform, owner.clone())
}

fn place_after(parent: &Gd<Node3D>, node: &Gd<Node3D>, previous: Option<&Gd<Node3D>>) {
    let place =
        previous.map_or(0, |previous| previous.get_index() + i32::from(previous.get_index() < node.get_index()));
    parent.clone().move_child(node, place);
}

/// Its children stay where they are. Returns its transform as the spline sees it.
fn move_point(node: &mut Gd<Node3D>, spline: &Gd<Node3D>, position: Vector3) -> Transform3D {
    let old = relative_transform(node, spline);
    if vec3(old.origin).abs_diff_eq(vec3(position), POSITION_EPSILON) {
        return old;
    }
    let shift = vector3(crate::convert::affine(old).inverse().transform_point3(vec3(position)));
    node.translate_object_local(shift);
    let children =
        node.get_children().iter_shared().filter_map(|child| child.try_cast::<Node3D>().ok()).collect::<Vec<_>>();
    for mut child in children.into_iter().filter(|child| !child.is_set_as_top_level()) {
        let position = child.get_position() - shift;
        child.set_position(position);
    }
    Transform3D { origin: position, ..old }
}
