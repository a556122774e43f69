//! The nodes that users add to scenes.

mod carried_bodies;
mod driving;
pub mod frame_loop;
mod mesh_spline;
mod obstacles;
mod pipe_fill;
mod pipe_flow;
mod pipe_outlet;
mod pipe_spline;
mod ride;
mod shared;
mod spline_follower;
mod spline_manager;
mod spline_network;
mod spline_terrain;

use std::rc::Rc;

use godot::prelude::*;
pub use mesh_spline::MeshSpline;
use pipe_spline::PipeSpline;
pub use spline_network::SplineNetwork;

use crate::spline::Spline;

/// Unlike `schedule::find`, this also finds a node that has had no property set, and so has no `Spline` yet.
fn find_spline(id: InstanceId) -> Option<Rc<Spline>> {
    match Gd::<Node>::try_from_instance_id(id).ok()?.try_cast() {
        Ok(pipe) => Some(PipeSpline::spline_of(&pipe)),
        Err(node) => node.try_cast().ok().map(|spline| MeshSpline::spline_of(&spline)),
    }
}
