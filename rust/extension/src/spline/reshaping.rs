//! Splitting, joining and extending: the path crate finds the points, and this gives them to the nodes.

use std::collections::BTreeSet;

use godot::classes::{ClassDb, MeshInstance3D};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use splineworks_path::{End, OriginalPath, Problem, Reshaped, Result};

use super::point_values::clear_point_arrays;
use super::writing::{Origin, write};
use super::{PointSource, Spline};
use crate::control::point_nodes::{Leftovers, copy_groups, has_usage, move_under};
use crate::control::{TEE_GROUP, relative_transform};
use crate::convert::{affine, vec3};
use crate::schedule;

/// The properties that say where the mesh starts and ends, as fractions of the length.
const TRIMS: [&str; 2] = ["trim_start", "trim_end"];

pub fn split(spline: &Spline, distance: f64, leftovers: Leftovers) -> Result<Gd<MeshInstance3D>> {
    check_own_points(spline)?;
    let (mut node, spline_path) =
        (spline.node().ok_or_else(|| Problem::new("the spline was freed."))?, spline.spline_path());
    // Each point of a simulated cable is a clamp, so its parts keep their lengths and not their shapes.
    let is_simulated = spline_path.points.cable.is_some();
    let [first, second] = if is_simulated {
        Reshaped::halves(&spline_path, distance)?
    } else {
        let (_, original) = original_path_of(spline)?;
        let is_draped = spline.input().kind().rests_on_world();
        original.split(if is_draped { original.distance_over(&spline_path, distance) } else { distance })?
    };
    let (origin, trims, followers) = ([Origin::of(spline)], trims(&node, spline_path.length()), spline.followers.all());
    let is_beyond = |tee: &Gd<Node3D>| {
        spline_path.closest_distance(vec3(relative_transform(tee, &node).origin).as_dvec3(), None) > distance
    };
    let later_tees: Vec<_> = tees(&node).into_iter().chain(flows(&node)).filter(is_beyond).collect();
    let mut rest = add_empty_copy(spline, &node)?;
    let Some(rest_spline) = schedule::find::<Spline>(rest.instance_id()) else { return Ok(rest) };
    write(&rest_spline, &second, &origin, [true, false], leftovers);
    write(spline, &first, &origin, [false, true], leftovers);
    reset_end(spline, &mut rest, End::Start);
    reset_end(spline, &mut node, End::End);
    if is_simulated {
        node.set("rest_length", &distance.to_variant());
        rest.set("rest_length", &(spline_path.length() - distance).to_variant());
    }
    set_trims(&mut node, trims, distance);
    set_trims(&mut rest, trims.map(|trim| trim - distance), spline_path.length() - distance);
    for tee in later_tees.into_iter().filter(Gd::is_instance_valid) {
        move_under(tee.upcast(), &rest);
    }
    rest_spline.rebuild();
    for follower in followers.into_iter().filter(|follower| follower.distance > distance) {
        let beyond = follower.distance - distance;
        follower.transfer(&rest, beyond);
    }
    Ok(rest)
}

pub fn join(spline: &Spline, other: Option<Gd<Node3D>>, leftovers: Leftovers) -> Result<()> {
    let (mut node, original) = original_path_of(spline)?;
    let other = other.filter(|other| other.get_class() == node.get_class());
    let other = other.and_then(|other| schedule::find::<Spline>(other.instance_id()));
    let other = other.ok_or_else(|| Problem::new(format!("the other spline must be a {}.", node.get_class())))?;
    let (other_node, other_original) =
        original_path_of(&other).map_err(|problem| problem.within("the other spline"))?;
    if other.id == spline.id || other_node.is_ancestor_of(&node) || other_node.is_queued_for_deletion() {
        return Err(Problem::new("the other spline is this one, holds this one, or is being freed."));
    }
    let to_this = relative_transform(&other_node, &node);
    let joined = original.join(other_original, affine(to_this))?;
    let (lengths, followers) = ([spline, &*other].map(|spline| spline.spline_path().length()), other.followers.all());
    let [start, end] = [trims(&node, lengths[0])[0], trims(&other_node, lengths[1])[1]];
    for &name in spline.source.end_properties(End::End) {
        node.set(name, &other_node.get(name));
    }
    pool_join_ids(&mut node, &other_node);
    write(spline, &joined, &[Origin::of(spline), Origin::of(&other)], [false; 2], leftovers);
    let (length, scale) = (spline.spline_path().length(), f64::from(to_this.basis.determinant().abs().cbrt()));
    let onto_this = |distance: f64| length - (lengths[1] - distance) * scale;
    set_trims(&mut node, [start, onto_this(end)], length);
    for follower in followers {
        let distance = onto_this(follower.distance);
        follower.transfer(&node, distance);
    }
    for child in other_node.get_children().iter_shared() {
        move_under(child, &node);
    }
    leftovers.remove(other_node.upcast());
    Ok(())
}

pub fn extend(spline: &Spline, position: Vector3) -> Result<()> {
    if !position.is_finite() {
        return Err(Problem::new(format!("the position {position} is not finite (NaN or infinity).")));
    }
    write(
        spline,
        &original_path_of(spline)?.1.extend(vec3(position))?,
        &[Origin::of(spline)],
        [false; 2],
        Leftovers::Free,
    );
    Ok(())
}

/// Gives a spline points that stand for its own, and keeps its joints and whether it is closed.
pub fn redraw(spline: &Spline, reshaped: &Reshaped, leftovers: Leftovers) {
    write(spline, reshaped, &[Origin::of(spline)], [false; 2], leftovers);
    if let Some(mut node) = spline.node() {
        node.set("closed", &reshaped.points.closed.to_variant());
    }
}

pub fn tees(pipe: &Gd<MeshInstance3D>) -> Vec<Gd<Node3D>> {
    let children = pipe.get_children();
    children
        .iter_shared()
        .filter(|child| child.is_in_group(TEE_GROUP))
        .filter_map(|child| child.try_cast().ok())
        .collect()
}

/// The sources of liquid that are its children.
pub fn flows(pipe: &Gd<MeshInstance3D>) -> Vec<Gd<Node3D>> {
    pipe.get_children().iter_shared().filter(|child| child.is_class("PipeFlow")).map(Gd::cast).collect()
}

/// Empties its arrays, and frees its ends from their hosts and sockets.
pub fn clear_points(spline: &Spline, node: &mut Gd<MeshInstance3D>) {
    clear_point_arrays(spline);
    for end in End::BOTH {
        reset_end(spline, node, end);
    }
}

pub fn check_own_points(spline: &Spline) -> Result<()> {
    if spline.input().reading.source == PointSource::Path {
        return Err(Problem::new("the points come from source_path. Edit its curve, or clear source_path."));
    }
    Ok(())
}

fn original_path_of(spline: &Spline) -> Result<(Gd<MeshInstance3D>, OriginalPath)> {
    check_own_points(spline)?;
    let input = spline.input();
    if input.reading.points.cable.is_some() {
        return Err(Problem::new("a simulated cable has no fixed shape to keep. Use add_point and rest_length."));
    }
    let original =
        input.kind().recipe().original_path(input.reading.points.clone(), &input.reading.settings.options)?;
    Ok((spline.node().ok_or_else(|| Problem::new("the spline was freed."))?, original))
}

/// A spline with the same settings and no points.
pub fn empty_copy(node: &Gd<MeshInstance3D>) -> Gd<MeshInstance3D> {
    let mut copy: Gd<MeshInstance3D> = ClassDb::singleton().instantiate(&StringName::from(&node.get_class())).to();
    for property in node.get_property_list().iter_shared() {
        let name = property.at("name").to_string();
        let is_its_own = name.starts_with("metadata/_") || name == "unique_name_in_owner" || name == "points";
        if has_usage(&property, PropertyUsageFlags::STORAGE) && !is_its_own {
            let value = node.get(&name);
            // A script's variable that holds an array would otherwise be shared.
            let is_shared = value.get_type().ord() >= VariantType::DICTIONARY.ord();
            copy.set(&name, &if is_shared { value.call("duplicate", &[]) } else { value });
        }
    }
    copy_groups(node, &mut copy);
    copy
}

/// An empty copy, beside this spline.
fn add_empty_copy(spline: &Spline, node: &Gd<MeshInstance3D>) -> Result<Gd<MeshInstance3D>> {
    let mut copy = empty_copy(node);
    if !node.get_name().is_empty() {
        copy.set_name(&GString::from(&node.get_name()));
    }
    // Under the same control point, the rest of a branch would be a branch itself.
    let host = spline.reader.input().reading.joints.ends[End::Start].as_ref().map(|joined| joined.host);
    match (host.and_then(|host| Gd::<Node3D>::try_from_instance_id(host).ok()), node.get_parent()) {
        (_, None) => return Ok(copy),
        (Some(mut host), _) => {
            let is_top_level = node.is_set_as_top_level();
            copy.set_transform(if is_top_level { node.get_transform() } else { relative_transform(node, &host) });
            host.add_child_ex(&copy).force_readable_name(true).done();
        }
        (None, _) => node.clone().add_sibling_ex(&copy).force_readable_name(true).done(),
    }
    if copy.get_parent().is_none() {
        copy.free();
        return Err(Problem::new("the parent is busy with its children. Call it deferred."));
    }
    copy.set_owner(node.get_owner().as_ref());
    Ok(copy)
}

fn reset_end(spline: &Spline, node: &mut Gd<MeshInstance3D>, end: End) {
    let class = StringName::from(&node.get_class());
    for &name in spline.source.end_properties(end) {
        node.set(name, &ClassDb::singleton().class_get_property_default_value(&class, name));
    }
}

/// In metres.
fn trims(node: &Gd<MeshInstance3D>, length: f64) -> [f64; 2] {
    TRIMS.map(|name| node.get(name).try_to().unwrap_or(0.0) * length)
}

fn set_trims(node: &mut Gd<MeshInstance3D>, distances: [f64; 2], length: f64) {
    for (name, distance) in TRIMS.into_iter().zip(distances) {
        node.set(name, &(distance / length).clamp(0.0, 1.0).to_variant());
    }
}

/// A joined road meets all that either part did. One with no ids meets everything.
fn pool_join_ids(node: &mut Gd<MeshInstance3D>, other: &Gd<MeshInstance3D>) {
    let ids_of = |node: &Gd<MeshInstance3D>| node.get("join_ids").try_to::<PackedInt64Array>().ok();
    let Some((ours, theirs)) = ids_of(node).zip(ids_of(other)) else { return };
    let mut all = BTreeSet::<i64>::new();
    if !ours.is_empty() && !theirs.is_empty() {
        all.extend(ours.as_slice().iter().chain(theirs.as_slice()));
    }
    let pooled: PackedInt64Array = all.into_iter().collect();
    node.set("join_ids", &pooled.to_variant());
}
