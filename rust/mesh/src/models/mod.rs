//! The user's models, made ready to be carried along a path.

mod asset;
mod cut;
mod model;
mod template;

pub use asset::{Asset, AssetPart, Axis, Pose, RawSurface, box_uv};
pub use cut::{cut, triangles_after};
pub use model::{Model, Slice};
pub use template::Template;
