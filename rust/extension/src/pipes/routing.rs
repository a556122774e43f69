//! A pipe's `find_route`, and the other pipes that a route or a fill keeps clear of.

use std::rc::Rc;

use glam::{Affine3A, Vec3};
use godot::prelude::*;
use splineworks_path::{Problem, Result, SegmentedPath};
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
    let (router, node) = (Router::new(&kind.pipe, request.ends[0], request.ends[1], &request.rules)?, node.upcast());
    let mut solids = router.solids();
    // The pipe's own branches will move with it, so they are no obstacles.
    let mut own = spline.branches();
    own.extend(schedule::find(spline.id));
    if request.avoids_pipes {
        let is_other = |pipe: &Spline| own.iter().all(|own| own.id != pipe.id);
        visit_pipes(&node, is_other, |pipe, path, transform| router.avoid(&mut solids, pipe, path, transform))?;
    }
    own.extend(spline.reader.hosts().iter().filter_map(|host| schedule::find(schedule::id(host.spline))));
    let ignored: Vec<Rid> = own.iter().flat_map(|spline| spline.display.summary().bodies.clone()).collect();
    world::add_bodies(&mut solids, &node, request.mask, |body, _| !ignored.contains(&body))?;
    router.find(&solids.into())
}

/// Visits the pipes in a node's world that are wanted, each with its transform as the node sees it.
pub fn visit_pipes(
    node: &Gd<Node3D>,
    is_wanted: impl Fn(&Spline) -> bool,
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
