//! Carries models along a path, bent or whole.

mod asset;
mod bender;
mod cut;
mod kernel;
mod model;

pub(crate) use asset::box_uv;
pub use asset::{Asset, Axis, RawSurface, Template};
pub(crate) use bender::{Bender, CORNER_COS, Fit};
pub(crate) use kernel::Bent;
pub(crate) use model::Model;
