//! Gives a spline other control points, as arrays or as children. The nodes that stood for them are kept.

use std::rc::Rc;

use glam::Vec3;
use godot::classes::MeshInstance3D;
use godot::prelude::*;
use splineworks_geometry::{Point, Reshaped};

use super::{Input, PointSource, Spline};
use crate::control::{SplinePoint, relative_transform};
use crate::convert::{packed_vector3s, vec3, vector3};

/// What becomes of the nodes that a new shape has no place for.
#[derive(Clone, Copy, PartialEq)]
pub enum Leftovers {
    Free,
    /// For the editor, whose history takes them.
    Keep,
}

impl Leftovers {
    pub(super) fn remove(self, mut node: Gd<Node>) {
        if self == Self::Free {
            node.queue_free();
        }
        node.get_parent().iter_mut().for_each(|parent| parent.remove_child(&node));
    }
}

/// Where a spline's points were before they were reshaped.
pub(super) struct Origin {
    input: Rc<Input>,
    /// Empty if they were in arrays.
    nodes: Vec<Gd<Node3D>>,
    /// The pipes that may end on them.
    branches: Vec<Rc<Spline>>,
    leftovers: Leftovers,
}

impl Origin {
    pub fn of(spline: &Spline, leftovers: Leftovers) -> Self {
        Self {
            input: spline.input(),
            nodes: spline.control_nodes().iter_shared().collect(),
            branches: spline.branches(),
            leftovers,
        }
    }

    fn node(&self, point: usize) -> Option<Gd<Node3D>> {
        self.nodes.get(self.input.own_point(point)?).cloned()
    }

    /// Puts a `SplinePoint` in the place of a node, with all that hung on that. A node with more to it goes beneath.
    fn replace(&self, old: Gd<Node3D>, new: &Gd<Node3D>) {
        for mut branch in self.branches.iter().filter_map(|branch| branch.node()) {
            if branch.get("end_point") == old.to_variant() {
                branch.set("end_point", &new.to_variant());
            }
        }
        old.get_children().iter_shared().for_each(|child| move_under(child, new));
        let is_bare = ["Node3D", "Marker3D", "SplinePoint"].iter().any(|&class| old.get_class() == class)
            && old.get("script").is_nil()
            && old.get_scene_file_path().is_empty();
        if !is_bare {
            return move_under(old.upcast(), new);
        }
        if has_fitting(&old) {
            for name in ["fitting", "fitting_model", "fitting_live"] {
                new.clone().set(name, &old.get(name));
            }
        }
        old.get_groups().iter_shared().for_each(|group| new.clone().add_to_group_ex(&group).persistent(true).done());
        old.get_meta_list().iter_shared().for_each(|name| new.clone().set_meta(&name, &old.get_meta(&name)));
        self.leftovers.remove(old.upcast());
    }
}

fn has_fitting(node: &Gd<Node3D>) -> bool {
    node.clone().try_cast::<SplinePoint>().is_ok_and(|point| point.bind().has_fitting())
}

/// Gives a node another parent, and leaves it where it is.
pub(super) fn move_under(mut node: Gd<Node>, parent: &Gd<Node3D>) {
    let placed = node.clone().try_cast::<Node3D>().ok().filter(|node| !node.is_set_as_top_level());
    let (transform, name) = (placed.as_ref().map(|node| relative_transform(node, parent)), node.get_name());
    node.reparent_ex(parent).keep_global_transform(false).done();
    placed.zip(transform).into_iter().for_each(|(mut node, transform)| node.set_transform(transform));
    if node.get_name() != name {
        // The engine's search for a free name counts up from the number given.
        let stem = name.to_string().trim_end_matches(|letter: char| letter.is_ascii_digit()).to_owned();
        node.set_name(&format!("{stem}{}", parent.get_child_count()));
    }
}

impl Spline {
    /// A joint at an end stays a joint, unless that end `is_cut` from its host or it has been given a handle.
    pub(super) fn write(&self, reshaped: &Reshaped, origins: &[Origin], is_cut: [bool; 2]) {
        let (Some(mut node), Reshaped { points, sources }) = (self.node(), reshaped) else { return };
        let [first, last] = [0, sources.len() - 1];
        let is_joint = |index: usize, end: usize| {
            let is_added =
                sources[index].is_some_and(|[origin, point]| origins[origin].input.own_point(point).is_none());
            is_added && !is_cut[end] && points.handle(index) == [Vec3::ZERO; 2] && sources.len() > 3
        };
        let own = first + usize::from(is_joint(first, 0))..=last - usize::from(is_joint(last, 1));
        let own: Vec<_> = own.map(|index| (points.point(index), sources[index])).collect();

        node.set("closed", &false.to_variant());
        let directions = [points.start_direction, points.end_direction, points.start_up];
        for (name, direction) in ["start_direction", "end_direction", "start_up"].into_iter().zip(directions) {
            node.set(name, &vector3(direction).to_variant());
        }
        let has_children = origins.iter().any(|origin| origin.input.reading.source == PointSource::Children);
        let in_arrays =
            points.with_points(own[..if has_children { 0 } else { own.len() }].iter().map(|(point, _)| point));
        node.set("points", &packed_vector3s(&in_arrays.positions).to_variant());
        self.set_beside(|array| Some(array.holding(&in_arrays)));
        if has_children {
            write_children(&node, &own, origins);
        }
    }
}

fn write_children(spline: &Gd<MeshInstance3D>, points: &[(Point, Option<[usize; 2]>)], origins: &[Origin]) {
    let (parent, mut last_source) = (spline.clone().upcast::<Node3D>(), None);
    let owner = origins.iter().find_map(|origin| origin.nodes.first()).and_then(|node| node.get_owner());
    let mut previous: Option<Gd<Node3D>> = None;
    for (index, (point, source)) in points.iter().enumerate() {
        let old = source.and_then(|[origin, point]| origins[origin].node(point)).filter(Gd::is_instance_valid);
        let (mut node, mut is_in_order) =
            (old.clone().unwrap_or_else(|| new_point(&parent, point, index, &owner)), false);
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
        let absorbed =
            origins.get(1).filter(|_| source.is_some_and(|source| source[0] == 0) && next_source == Some([1, 1]));
        let absorbed = absorbed.and_then(|origin| Some((origin, origin.node(0)?)));
        let needs_more = !point.is_plain() || absorbed.as_ref().is_some_and(|(_, other)| has_fitting(other));
        if let Some([origin, _]) = source.filter(|_| needs_more && !node.is_class("SplinePoint")) {
            let (mut new, name) = (new_point(&parent, point, index, &node.get_owner()), node.get_name());
            new.set_transform(relative_transform(&node, &parent));
            place_after(&parent, &new, Some(&node));
            origins[origin].replace(std::mem::replace(&mut node, new.clone()), &new);
            new.set_name(&GString::from(&name));
        }
        absorbed.into_iter().for_each(|(origin, other)| origin.replace(other, &node));
        let transform = move_point(&mut node, &parent, vector3(point.position));
        node.clone().try_cast::<SplinePoint>().iter_mut().for_each(|node| node.bind_mut().take_after(point, transform));
        previous = Some(node);
    }
}

fn new_point(parent: &Gd<Node3D>, point: &Point, index: usize, owner: &Option<Gd<Node>>) -> Gd<Node3D> {
    let mut node = SplinePoint::new_alloc().upcast::<Node3D>();
    node.set_name(&format!("Point{}", index + 1));
    // Only frames that follow the points' own ups have a list of those.
    let turn = glam::Quat::from_rotation_arc(Vec3::Y, point.up.normalize_or(Vec3::Y));
    node.set_transform(crate::convert::transform(glam::Affine3A::from_rotation_translation(turn, point.position)));
    parent.clone().add_child_ex(&node).force_readable_name(true).done();
    let owner = owner.as_ref().filter(|owner| owner.is_ancestor_of(&node));
    node.set_owner(owner);
    node
}

fn place_after(parent: &Gd<Node3D>, node: &Gd<Node3D>, previous: Option<&Gd<Node3D>>) {
    let place =
        previous.map_or(0, |previous| previous.get_index() + i32::from(previous.get_index() < node.get_index()));
    parent.clone().move_child(node, place);
}

/// Its children stay where they are. Returns its transform as the spline sees it.
fn move_point(node: &mut Gd<Node3D>, spline: &Gd<Node3D>, position: Vector3) -> Transform3D {
    let old = relative_transform(node, spline);
    if vec3(old.origin).abs_diff_eq(vec3(position), 1e-5) {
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
