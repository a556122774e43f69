//! The nodes that users add to scenes.

mod cargo;
mod driving;
mod mesh_spline;
mod pipe_fill;
mod pipe_outlet;
mod pipe_spline;
mod ride;
mod shared;
mod spline_follower;
mod spline_junction;
mod spline_manager;
mod spline_network;
mod spline_terrain;
mod ticker;

use std::rc::Rc;

use godot::prelude::*;
pub use mesh_spline::MeshSpline;
use pipe_spline::PipeSpline;
pub use spline_junction::SplineJunction;
pub use spline_network::SplineNetwork;

use crate::spline::Spline;

fn find_spline(id: InstanceId) -> Option<Rc<Spline>> {
    match Gd::<Node>::try_from_instance_id(id).ok()?.try_cast() {
        Ok(pipe) => Some(PipeSpline::spline_of(&pipe)),
        Err(node) => node.try_cast().ok().map(|spline| MeshSpline::spline_of(&spline)),
    }
}
