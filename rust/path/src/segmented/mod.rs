//! Which segments a spline has, and how long each is.

mod carried;
mod cutting;
mod independent;
mod queries;
mod riding;
mod rounding;
mod segment;
mod spline_path;

pub use riding::{Mount, Passing};
pub use segment::Segment;
pub use segment::{Footing, Probed};
pub use spline_path::{Division, SegmentedPath};
