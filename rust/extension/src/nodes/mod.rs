//! The nodes that users add to scenes.

mod mesh_spline;
mod pipe_spline;
mod spline_manager;
mod spline_point;

use std::rc::Rc;

use godot::prelude::*;
pub use mesh_spline::MeshSpline;
pub use pipe_spline::PipeSpline;
pub use spline_manager::SplineManager;
pub use spline_point::SplinePoint;

use crate::spline::{GENERATED, Spline};

pub fn spline_of(node: &Gd<Node>) -> Option<Rc<Spline>> {
    match node.clone().try_cast() {
        Ok(pipe) => Some(PipeSpline::spline_of(&pipe)),
        Err(node) => node.try_cast().ok().map(|spline| MeshSpline::spline_of(&spline)),
    }
}

pub fn splines_beneath(node: &Gd<Node>) -> Vec<Rc<Spline>> {
    let candidates = node.find_children_ex("*").type_("MeshInstance3D").owned(false).done();
    candidates.iter_shared().filter(|node| !node.has_meta(GENERATED)).filter_map(|node| spline_of(&node)).collect()
}
