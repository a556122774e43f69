//! A pipe's `find_route`.

use std::rc::{Rc, Weak};

use glam::Vec3;
use godot::prelude::*;
use splineworks_geometry::{Problem, Result, Router};

use super::{Spline, relative_transform};
use crate::convert::{affine, packed_vector3s};
use crate::nodes::splines_beneath;
use crate::world::{self, RouteRequest};

impl Spline {
    pub fn find_route(&self, request: &RouteRequest) -> PackedVector3Array {
        let route = self.route(request).map_err(|problem| problem.within("No route was found"));
        self.summary.borrow_mut().route_problem = route.as_ref().err().cloned();
        self.node().update_configuration_warnings();
        packed_vector3s(&route.unwrap_or_default())
    }

    fn route(&self, request: &RouteRequest) -> Result<Vec<Vec3>> {
        let (node, shape) = (self.node(), self.shape());
        let (pipe, _) = shape.input.snapshot.pipe().ok_or_else(|| Problem::new("only pipes have routes."))?;
        let mut router = Router::new(pipe, request.ends[0], request.ends[1], &request.rules)?;
        let viewport = node.get_viewport().filter(|_| request.avoids_pipes);
        let branches = self.live_branches();
        // Its own branches will move with it.
        let is_other = |spline: &&Rc<Self>| {
            !std::ptr::eq(&***spline, self) && !branches.iter().any(|branch| Rc::ptr_eq(branch, spline))
        };
        for other in
            viewport.map(|viewport| splines_beneath(&viewport.upcast())).unwrap_or_default().iter().filter(is_other)
        {
            let other_shape = other.shape();
            if let Some((pipe, _)) = other_shape.input.snapshot.pipe()
                && other.node().get_world_3d() == node.get_world_3d()
                && let Some(path) = &other_shape.in_the_air.measured().path
            {
                router.avoid(pipe, path, affine(relative_transform(&other.node(), &node)));
            }
        }
        let hosts = self.hosts.borrow().clone();
        let joined = hosts.iter().chain([&self.me]).filter_map(Weak::upgrade).chain(branches);
        let ignored = joined.filter_map(|spline| spline.output.try_borrow().ok()?.body_rid()).collect();
        world::route(&router, &node.upcast(), request.mask, &ignored)
    }
}
