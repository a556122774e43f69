//! Answers the geometry's questions about the world around a spline.

mod colliders;
mod footings;
mod ground;
mod physics;
mod rays;

pub use colliders::{add_bodies, add_shape};
pub use footings::footings;
pub use ground::{GroundSource, shaped_targets};
pub use physics::{reveal_new_shapes, shape_owners, space_of};
pub use rays::World;
