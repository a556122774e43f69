//! Control points in the scene: children, paths, and hearing of their moves.

pub mod added_points;
pub mod arrays;
mod children;
pub mod point_nodes;
mod source_path;
mod spline_point;
mod transforms;
mod watcher;

pub use children::{Children, FittedPoint, TEE_GROUP};
pub use source_path::read_path;
pub use spline_point::SplinePoint;
pub use transforms::{Placings, ancestors, descendants, differ, relative_transform, world_transform};
pub use watcher::Watch;
