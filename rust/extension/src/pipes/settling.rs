//! Drops a cable over the scene, and keeps the result as its points.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use godot::prelude::*;
use splineworks_mesh::LazyPath;
use splineworks_path::{ControlPoints, Problem, Reshaped, Result, Warnings};
use splineworks_pipes::{Cable, Collider, Form, Obstacle, Pipe};

use super::PipeKind;
use crate::control::point_nodes::Leftovers;
use crate::convert::{vec3s, vector3};
use crate::physics::space_of;
use crate::spline::{Spline, reshaping};
use crate::world::Surroundings;

/// Steps of a quarter of a second. A cable that is still swinging after these is taken as it is.
const MAX_STEPS: u32 = 120;
/// In radii, how far the points' curve may be from the cable.
const TOLERANCE: f64 = 0.4;

/// `meshes` is given a box of the world, and returns the triangles in it that have no collision.
pub fn settle(spline: &Spline, meshes: &Callable, leftovers: Leftovers) -> Result<()> {
    reshaping::check_own_points(spline)?;
    let input = spline.input();
    let (Some(kind), Some(node)) = (input.kind_as::<PipeKind>().filter(|kind| kind.pipe.hangs()), spline.node()) else {
        return Err(Problem::new("give the cable some sag or a rest_length first."));
    };
    let (mut node, points) =
        (node.upcast::<Node3D>(), ControlPoints { cable: None, ..(*input.reading.points).clone() });
    let pinned = kind.pinned(&node, &points, &mut Warnings::default())?;
    let lengths = kind.pipe.span_lengths(&points, pinned.to_world)?;
    let reach = Cable::reach(&pinned.pins, &lengths, &pinned.rules);
    let mut obstacles = Vec::new();
    if space_of(&node).is_some() {
        obstacles = kind.survey(&node, &mut Surroundings::default(), reach)?;
    }
    let faces = meshes.call(vslice![Aabb::new(vector3(reach.min), vector3(reach.size()))]).try_to().unwrap_or_default();
    let drawn = Form::new(Collider::Triangles(&vec3s(&faces)), Vec3::ONE, reach)?;
    obstacles.extend(Obstacle::new(drawn.into(), Affine3A::IDENTITY, Vec3::ZERO));

    let mut cable = Cable::hung(&pinned.pins, &lengths, pinned.rules.calmed(), &obstacles);
    for _ in 0..MAX_STEPS {
        cable.advance(0.25, &pinned.pins, &obstacles);
    }
    let cable = Some(cable.shape(pinned.to_world.as_daffine3().inverse()).into());
    let pipe = Arc::new(Pipe { simulated: true, ..(*kind.pipe).clone() });
    let path = LazyPath::new(ControlPoints { cable, ..points }.into(), pipe, input.reading.settings.options, None);
    if path.get().is_empty() {
        return Err(Problem::new("the cable is too long to settle."));
    }
    let settled = Reshaped::drawing(path.get(), TOLERANCE * kind.pipe.checked_radius()?)?;
    reshaping::redraw(spline, &settled, leftovers);
    node.set("simulated", &false.to_variant());
    for slack in ["sag", "rest_length"] {
        node.set(slack, &0.0.to_variant());
    }
    Ok(())
}
