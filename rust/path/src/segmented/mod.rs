//! A spline split into segments that are measured separately, so that an edit measures only those it touches.

mod carried;
mod cutting;
mod independent;
mod probing;
mod queries;
mod riding;
mod rounding;
mod segment;
mod spline_path;

pub use riding::{Mount, Passing};
pub use segment::{Footing, Probed, Segment};
pub use spline_path::{Division, SegmentedPath};
