//! A pipe's `find_route`.

use glam::Vec3;
use godot::prelude::*;
use splineworks_geometry::{Problem, Result, Router};

use super::PipeKind;
use crate::control::relative_transform;
use crate::convert::{affine, packed_vector3s};
use crate::schedule;
use crate::spline::Spline;
use crate::world::{self, RouteRequest};

pub fn find_route(spline: &Spline, request: &RouteRequest) -> PackedVector3Array {
    let route = route(spline, request).map_err(|problem| problem.within("No route was found"));
    spline.report(route.as_ref().err().cloned());
    packed_vector3s(&route.unwrap_or_default())
}

fn route(spline: &Spline, request: &RouteRequest) -> Result<Vec<Vec3>> {
    let input = spline.input();
    let (kind, node) =
        input.kind_as::<PipeKind>().zip(spline.node()).ok_or_else(|| Problem::new("the pipe was freed."))?;
    let mut router = Router::new(&kind.pipe, request.ends[0], request.ends[1], &request.rules)?;
    // Its own branches will move with it.
    let mut own = schedule::branches(spline.id);
    own.push(spline.id);
    let viewport = node.get_viewport().filter(|_| request.avoids_pipes);
    let pipes = viewport
        .map(|viewport| viewport.find_children_ex("*").type_("PipeSpline").owned(false).done())
        .unwrap_or_default();
    let others: Vec<InstanceId> =
        pipes.iter_shared().map(|pipe| pipe.instance_id()).filter(|id| !own.contains(id)).collect();
    for other in others.into_iter().filter_map(spline.class.find) {
        let input = other.input();
        if let Some((PipeKind { pipe, .. }, other)) = input.kind_as().zip(other.node())
            && other.get_world_3d() == node.get_world_3d()
        {
            router.avoid(pipe, input.in_the_air.get(), affine(relative_transform(&other, &node)));
        }
    }
    own.extend(spline.reader.hosts().iter().map(|host| schedule::id(host.spline)));
    let ignored = own
        .into_iter()
        .filter_map(spline.class.find)
        .flat_map(|spline| spline.stage.summary().bodies.clone())
        .collect();
    world::route(&router, &node.upcast(), request.mask, &ignored)
}
