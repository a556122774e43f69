//! A pipe's `branch` and `cut`.

use godot::classes::{ClassDb, Marker3D, MeshInstance3D};
use godot::prelude::*;
use splineworks_path::{End, Problem, Result};

use super::graph::checked_distance;
use super::joints::END_POINTS;
use crate::control::TEE_GROUP;
use crate::control::point_nodes::{Leftovers, move_under};
use crate::convert::vector3;
use crate::schedule;
use crate::spline::{Spline, reshaping};

/// Metres. Places on a pipe that are nearer to each other are one.
const SAME_PLACE: f64 = 1e-3;
/// The properties that say where a pipe runs or whether it shows, and are no part of its look. So are the point arrays.
const NOT_THE_LOOK: [&str; 13] = [
    "transform",
    "top_level",
    "closed",
    "source_path",
    "start_point",
    "end_point",
    "start_direction",
    "end_direction",
    "start_up",
    "trim_start",
    "trim_end",
    "rest_length",
    "baked",
];

pub fn branch(spline: &Spline, distance: f64) -> Result<Gd<MeshInstance3D>> {
    let input = spline.input();
    let distance = checked_distance("distance", distance, &input)?;
    let host = spline.node().ok_or_else(|| Problem::new("the pipe was freed."))?;
    let position = vector3(input.undraped.get().position_at(distance));
    let is_there = |tee: &Gd<Node3D>| f64::from(tee.get_position().distance_to(position)) < SAME_PLACE;
    let mut tee = reshaping::tees(&host).into_iter().find(is_there).map_or_else(|| add_tee(&host, position), Ok)?;
    let mut copy = reshaping::empty_copy(&host);
    copy.set("script", &Variant::nil());
    let class = StringName::from("PipeSpline");
    let names =
        copy.get_property_list().iter_shared().map(|property| property.at("name").to_string()).collect::<Vec<_>>();
    for name in names.iter().filter(|name| name.starts_with("point_") || NOT_THE_LOOK.contains(&name.as_str())) {
        copy.set(name, &ClassDb::singleton().class_get_property_default_value(&class, name));
    }
    copy.set_name("Branch");
    tee.add_child_ex(&copy).force_readable_name(true).done();
    if copy.get_parent().is_none() {
        copy.free();
        return Err(Problem::new("the tee is busy with its children. Call it deferred."));
    }
    copy.set_owner(tee.get_owner().as_ref());
    Ok(copy)
}

fn add_tee(host: &Gd<MeshInstance3D>, position: Vector3) -> Result<Gd<Node3D>> {
    let mut tee = Marker3D::new_alloc().upcast::<Node3D>();
    tee.set_name("Tee");
    tee.set_position(position);
    tee.add_to_group_ex(TEE_GROUP).persistent(true).done();
    host.clone().add_child_ex(&tee).force_readable_name(true).done();
    if tee.get_parent().is_none() {
        tee.free();
        return Err(Problem::new("the pipe is busy with its children. Call it deferred."));
    }
    tee.set_owner(&host.get_owner().unwrap_or_else(|| host.clone().upcast()));
    Ok(tee)
}

/// None if nothing lay beyond `to`.
pub fn cut(spline: &Spline, from: f64, to: f64) -> Result<Option<Gd<MeshInstance3D>>> {
    let input = spline.input();
    let (from, to) = (checked_distance("from", from, &input)?, checked_distance("to", to, &input)?);
    if to - from < SAME_PLACE {
        return Err(Problem::new(format!("from ({from}) must be less than to ({to}).")));
    }
    reshaping::check_own_points(spline)?;
    let branches = spline.branches();
    let has_rest = to < input.undraped.get().length() - SAME_PLACE;
    let rest = has_rest.then(|| reshaping::split(spline, to, Leftovers::Free)).transpose()?;
    // It is cut off from the liquid's source, which will not come to know of it.
    if let Some(mut rest) = rest.clone().filter(|_| !spline.display.liquid.borrow().currents.is_empty()) {
        rest.set(crate::display::FILL, &0.0.to_variant());
    }
    if from < SAME_PLACE {
        empty(spline);
    } else {
        let removed = reshaping::split(spline, from, Leftovers::Free)?;
        let holder = removed.get_parent().or_else(|| Some(spline.node()?.upcast()));
        // A branch that ends on a tee learns that the tee has a new host only when it is read.
        branches.iter().for_each(|branch| drop(branch.input()));
        for flow in reshaping::flows(&removed) {
            holder.iter().for_each(|holder| move_under(flow.clone().upcast(), holder));
        }
        if let Some(removed) = schedule::find::<Spline>(removed.instance_id()) {
            detach_branches(&removed, holder);
        }
        if removed.is_instance_valid() {
            Leftovers::Free.remove(removed.upcast());
        }
        // What is left of a ring stays joined where it used to start.
        if let Some((mut rest, host)) = rest.clone().filter(|_| input.undraped.get().is_closed()).zip(spline.node()) {
            rest.set(
                END_POINTS[End::End],
                &add_tee(&host, vector3(input.undraped.get().position_at(0.0)))?.to_variant(),
            );
        }
    }
    Ok(rest.filter(Gd::is_instance_valid))
}

/// Takes all of a pipe's points away, since a node cannot free itself under its caller.
fn empty(spline: &Spline) {
    let Some(mut node) = spline.node() else { return };
    // Under the same control point, its branches would join its host.
    let host = spline.input().reading.joints.ends[End::Start].as_ref().map(|joined| joined.host);
    let host = host.and_then(|host| Gd::<Node>::try_from_instance_id(host).ok());
    detach_branches(spline, host.or_else(|| node.get_parent()).or_else(|| Some(node.clone().upcast())));
    if !node.is_instance_valid() {
        return;
    }
    for part in spline.control_nodes().iter_shared().chain(reshaping::tees(&node)) {
        Leftovers::Free.remove(part.upcast());
    }
    reshaping::clear_points(spline, &mut node);
}

/// Leaves each branch where it stands, with a point of its own in place of its joint. Those beneath the pipe go to `holder`.
fn detach_branches(pipe: &Spline, holder: Option<Gd<Node>>) {
    let branches: Vec<_> = pipe.branches().into_iter().map(|branch| (branch.input(), branch)).collect();
    for (input, branch) in branches {
        let Some((mut node, host)) = branch.node().zip(pipe.node()) else { continue };
        let joints = &input.reading.joints;
        if let Some(holder) = holder
            .as_ref()
            .filter(|holder| holder.is_instance_valid() && host.is_ancestor_of(&node) && !node.is_ancestor_of(*holder))
        {
            move_under(node.clone().upcast(), holder);
        }
        for end in End::BOTH {
            let Some(joined) =
                joints.ends[end].as_ref().filter(|joined| joined.host == pipe.id && node.is_instance_valid())
            else {
                continue;
            };
            node.set(END_POINTS[end], &Variant::nil());
            if joints.added[end] > 0 {
                node.call("add_point", vslice![vector3(joined.joint.position), end.pick(0, -1)]);
            }
        }
    }
}
