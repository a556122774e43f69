//! A spline split into segments that are measured separately, so that an edit measures only those it touches.

mod carried;
mod cutting;
mod independent;
mod probing;
mod queries;
mod riding;
mod rounding;
mod segment;
mod segmented_path;

pub use riding::{Mount, Passing};
pub use segment::{Footing, Probed, Segment};
pub use segmented_path::{Division, SegmentedPath};
