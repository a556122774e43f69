//! How each kind of terrain lays out and encodes its images.

pub mod hterrain;
pub mod pixels;
pub mod terrain3d;
