//! A pipe's `find_route`, and the other pipes that a route or a fill keeps clear of.

use std::rc::Rc;

use glam::{Affine3A, Vec3};
use godot::prelude::*;
use splineworks_path::{Problem, Result, SegmentedPath};
use splineworks_pipes::{Pipe, RouteRules, Router};

use super::PipeKind;
use crate::control::relative_transform;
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
    // Its own branches will move with it.
    let (mut own, mut solids) = (schedule::branches(spline.id), router.solids());
    own.push(spline.id);
    if request.avoids_pipes {
        let find = |pipe: &Gd<Node>| (spline.class.find)(Some(pipe.instance_id()).filter(|id| !own.contains(id))?);
        for_pipes_round(&node, find, |pipe, spline_path, transform| {
            router.avoid(&mut solids, pipe, spline_path, transform)
        })?;
    }
    own.extend(spline.reader.hosts().iter().map(|host| schedule::id(host.spline)));
    let splines = own.into_iter().filter_map(spline.class.find);
    let ignored: Vec<Rid> = splines.flat_map(|spline| spline.stage.summary().bodies.clone()).collect();
    world::add_bodies(&mut solids, &node, request.mask, |body, _| !ignored.contains(&body))?;
    router.find(&solids.into())
}

/// Visits the pipes in a node's world for which `find` gives a spline, each with its transform as the node sees it.
pub fn for_pipes_round(
    node: &Gd<Node3D>,
    find: impl Fn(&Gd<Node>) -> Option<Rc<Spline>>,
    mut visit: impl FnMut(&Pipe, &SegmentedPath, Affine3A) -> Result<()>,
) -> Result<()> {
    let pipes =
        node.get_viewport().map(|viewport| viewport.find_children_ex("*").type_("PipeSpline").owned(false).done());
    for other in pipes.unwrap_or_default().iter_shared().filter_map(|pipe| find(&pipe)).collect::<Vec<_>>() {
        let input = other.input();
        if let Some((PipeKind { pipe, .. }, other)) = input.kind_as().zip(other.node())
            && other.get_world_3d() == node.get_world_3d()
        {
            visit(pipe, input.in_the_air.get(), affine(relative_transform(&other, node)))?;
        }
    }
    Ok(())
}
