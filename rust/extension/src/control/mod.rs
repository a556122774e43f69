//! Control points in the scene: children, paths, and hearing of their moves.

mod children;
mod lists;
mod spline_point;
mod transforms;
mod watcher;

pub use children::Children;
pub use lists::{SideArray, read_arrays, read_path};
pub use spline_point::SplinePoint;
pub use transforms::{differ, relative_transform, world_basis};
pub use watcher::Watch;
