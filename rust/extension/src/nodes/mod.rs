//! The nodes that users add to scenes.

mod pipe_spline;
mod spline_point;

use std::rc::Rc;

use godot::prelude::*;
pub use pipe_spline::PipeSpline;
pub use spline_point::SplinePoint;

use crate::spline::Spline;

pub fn spline_of(node: &Gd<Node>) -> Option<Rc<Spline>> {
    node.clone().try_cast().ok().map(|pipe| PipeSpline::spline_of(&pipe))
}
