//! Answers the geometry's questions about the world around a spline.

mod footings;
mod ground;
pub mod keepers;
mod rays;
mod route;

pub use footings::footings;
pub use ground::GroundSource;
pub use rays::World;
pub use route::{RouteRequest, route};
