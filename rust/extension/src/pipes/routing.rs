//! A pipe's `find_route`, and the other pipes that a route or a fill keeps clear of.

use std::collections::HashSet;
use std::rc::Rc;

use glam::{Affine3A, Vec3};
use godot::prelude::*;
use splineworks_path::{End, Problem, Result, SegmentedPath};
use splineworks_pipes::{Pipe, RouteRules, Router};

use super::PipeKind;
use crate::control::{descendants, relative_transform};
use crate::convert::{affine, packed_vector3s};
use crate::spline::Spline;
use crate::{schedule, world};

pub struct RouteRequest {
    pub ends: [Vec3; 2],
    pub rules: RouteRules,
    pub avoids_pipes: bool,
    pub mask: u32,
}

pub fn find_route(spline: &Spline, request: &RouteRequest) -> PackedVector3Array {
    let route = route(spline, request).map_err(|problem| problem.within("No route was found"));
    spline.report(route.as_ref().err().cloned());
    packed_vector3s(&route.unwrap_or_default())
}

fn route(spline: &Spline, request: &RouteRequest) -> Result<Vec<Vec3>> {
    let input = spline.input();
    let (kind, node) =
        input.kind_as::<PipeKind>().zip(spline.node()).ok_or_else(|| Problem::new("the pipe was freed."))?;
    let (points, mut rules) = (&input.reading.points, request.rules);
    for end in End::BOTH.into_iter().filter(|&end| input.reading.joints.sockets[end].is_some()) {
        rules.directions[end] = end.pick(points.start_direction, points.end_direction);
    }
    let (router, node) = (Router::new(&kind.pipe, request.ends[0], request.ends[1], &rules)?, node.upcast());
    let mut solids = router.solids();
    // The pipe's own branches will move with it, so they are no obstacles.
    let mut own = spline.branches();
    own.extend(schedule::find(spline.id));
    let hosts = spline.reader.hosts();
    // A pipe stands in for its own collision, so that a route can end on it.
    let mut replaced = HashSet::new();
    let is_obstacle = |other: &Spline| {
        let bodies = other.display.summary().bodies.clone();
        let collides = !bodies.is_empty()
            && other.reader.input().reading.body.layer & request.mask != 0
            && hosts.iter().all(|host| host.spline != schedule::key(other.id));
        replaced.extend(bodies);
        own.iter().all(|own| own.id != other.id) && (request.avoids_pipes || collides)
    };
    visit_pipes(&node, is_obstacle, |pipe, path, transform| router.avoid(&mut solids, pipe, path, transform))?;
    world::add_bodies(&mut solids, &node, request.mask, |body, _| !replaced.contains(&body))?;
    router.find(&solids.into())
}

/// Visits the pipes in a node's world that are wanted, each with its transform as the node sees it.
pub fn visit_pipes(
    node: &Gd<Node3D>,
    mut is_wanted: impl FnMut(&Spline) -> bool,
    mut visit: impl FnMut(&Pipe, &SegmentedPath, Affine3A) -> Result<()>,
) -> Result<()> {
    let Some(viewport) = node.get_viewport() else { return Ok(()) };
    let pipes: Vec<Rc<Spline>> = descendants(&viewport, "PipeSpline")
        .iter_shared()
        .filter_map(|pipe| schedule::find(pipe.instance_id()))
        .collect();
    for other in pipes.into_iter().filter(|other| is_wanted(other)) {
        let input = other.input();
        if let Some((PipeKind { pipe, .. }, other)) = input.kind_as().zip(other.node())
            && other.get_world_3d() == node.get_world_3d()
        {
            visit(pipe, input.undraped.get(), affine(relative_transform(&other, node)))?;
        }
    }
    Ok(())
}
