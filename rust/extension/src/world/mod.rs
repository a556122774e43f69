//! Answers the geometry's questions about the world around a spline.

mod ground;
mod rays;

pub use ground::{Ground, GroundSource};
