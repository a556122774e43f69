//! The small numbers that keep a pipe's geometry from degenerating.

/// In metres. Radii and lengths are kept at least this large where they are divided by, or their logarithm is taken.
pub(super) const MIN_LENGTH: f32 = 1e-6;
/// In metres, for the path's width, which is worked out from `f64` settings.
pub(super) const MIN_RADIUS: f64 = 1e-6;
/// In pipe radii: the thinnest wall, and the least that a fitting takes up along the pipe.
pub(super) const MIN_FEATURE: f64 = 1e-3;
/// Where a path's size attribute is below this factor, the pipe has shrunk to nothing and gets no fittings.
pub(super) const MIN_VISIBLE_SIZE: f32 = 1e-3;
/// The squared sine of the angle below which two unit vectors are too nearly parallel to define a frame.
pub(super) const PARALLEL_SIN_SQUARED: f32 = 1e-6;
