//! A pipe's `get_overlaps`.

use glam::{Affine3A, Quat, Vec3};
use godot::classes::{CapsuleShape3D, PhysicsShapeQueryParameters3D};
use godot::prelude::*;
use splineworks_path::{Bounds, End, Interval, Problem, Result};
use splineworks_pipes::{Capsule, Place, overlap};

use super::PipeKind;
use super::graph::joints;
use crate::control::world_transform;
use crate::convert::{affine, transform};
use crate::physics::{await_shape, space_of};
use crate::schedule;
use crate::spline::Inputs;
use crate::spline::{Input, Spline};

/// In the two pipes' radii together: how far from a joint they may be inside each other. A wye of 15 degrees needs four.
const JOINT_REACH: f64 = 4.0;
/// In radii: how far a pipe may run into the machine that it is fixed to.
const SOCKET_REACH: f64 = 3.0;

fn reach_of(input: &Input) -> f64 {
    input.kind_as::<PipeKind>().map_or(0.0, PipeKind::reach).into()
}

/// In the world's space.
fn capsules(spline: &Spline, input: &Input, left_out: Vec<Interval>) -> Vec<Capsule> {
    let Some((kind, node)) = input.kind_as::<PipeKind>().zip(spline.node()) else { return Vec::new() };
    kind.pipe.capsules(input.undraped.get(), &Interval::merged(left_out), affine(world_transform(&node)))
}

pub fn overlaps(spline: &Spline, mask: u32) -> Result<Array<Gd<Node3D>>> {
    let input = spline.input();
    let node = spline.node().ok_or_else(|| Problem::new("the pipe was freed."))?.upcast::<Node3D>();
    let mut space = space_of(&node).ok_or_else(|| {
        Problem::new(
            "the pipe must be in the tree, and with physics on its own thread it must be asked in a physics frame.",
        )
    })?;
    let (radius, range) = (reach_of(&input), input.undraped.get().range());
    let sockets = End::BOTH.into_iter().filter(|&end| input.reading.joints.sockets[end].is_some());
    let at_sockets: Vec<_> = sockets.map(|end| Interval::around(range.at(end), SOCKET_REACH * radius)).collect();
    let mut inputs = Inputs::default();
    let joints = joints(spline, &input, &mut inputs);
    let whole = capsules(spline, &input, at_sockets);
    let bounds = whole.iter().map(Capsule::bounds).fold(Bounds::EMPTY, Bounds::union);

    let mut found = Array::new();
    let mut seen = Array::<Rid>::new();
    for other in schedule::find_all::<Spline>(|scheduler| scheduler.splines()) {
        let theirs = inputs.of(&other);
        let Some(other_node) = other.node().filter(|_| theirs.kind_as::<PipeKind>().is_some()) else { continue };
        seen.extend(other.display.summary().bodies.iter().copied());
        if other.id == spline.id {
            continue;
        }
        let reach = reach_of(&theirs);
        let own_space = theirs.undraped.get().paths().map(|path| path.bounds()).fold(Bounds::EMPTY, Bounds::union);
        if !Bounds::around(own_space.min, own_space.max, 4.0 * reach as f32)
            .transformed(affine(world_transform(&other_node)))
            .touches(&bounds)
            || other_node.get_world_3d() != node.get_world_3d()
        {
            continue;
        }
        // Two branches of one tee meet there too.
        let is_shared = |place: &Place| {
            let mut hosts = theirs.reading.joints.ends.iter().flatten();
            place.pipe == schedule::key(other.id)
                || hosts.any(|joined| (schedule::key(joined.host), joined.distance) == (place.pipe, place.distance))
        };
        let shared = joints.iter().filter(|(_, place)| is_shared(place));
        let at_joints: Vec<_> =
            shared.map(|&(distance, _)| Interval::around(distance, JOINT_REACH * (radius + reach))).collect();
        let own = if at_joints.is_empty() { &whole } else { &capsules(spline, &input, at_joints) };
        if overlap(own, &capsules(&other, &theirs, Vec::new())) {
            found.push(&other_node.upcast::<Node3D>());
        }
    }

    let (mut query, mut shape) = (PhysicsShapeQueryParameters3D::new_gd(), CapsuleShape3D::new_gd());
    query.set_collision_mask(mask);
    query.set_shape(&shape);
    query.set_exclude(&seen);
    for Capsule { ends: [from, to], radius } in whole {
        shape.set_radius(radius);
        shape.set_height(from.distance(to) + 2.0 * radius);
        await_shape(&shape);
        let turn = Quat::from_rotation_arc(Vec3::Y, Vec3::from(to - from).normalize_or(Vec3::Y));
        query.set_transform(transform(Affine3A::from_rotation_translation(turn, from.midpoint(to).into())));
        while let Some(hit) = space.intersect_shape_ex(&query).max_results(1).done().front() {
            seen.push(hit.at("rid").to::<Rid>());
            query.set_exclude(&seen);
            if let Some(collider) =
                hit.get_or_nil("collider").try_to::<Gd<Node3D>>().ok().filter(|it| !found.contains(it))
            {
                found.push(&collider);
            }
        }
    }
    Ok(found)
}
