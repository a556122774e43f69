//! Answers the crates' questions about the world around a spline.

mod colliders;
mod ground;
mod last_ground;
mod rays;
mod surroundings;

pub use colliders::{add_bodies, add_shape};
pub use ground::{GroundSource, shaped_targets};
pub use last_ground::LastGround;
pub use rays::{Rays, World};
pub use surroundings::Surroundings;
