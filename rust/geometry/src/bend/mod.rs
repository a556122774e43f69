//! Carries models along a path, bent or whole.

mod asset;
mod kernel;
mod model;

pub use asset::{Asset, Axis, RawSurface, Template};
pub(crate) use kernel::Bent;
