//! Guards against division by zero that several modules share. The user's own tolerance is in `Accuracy`.

/// The least length that an interpolation divides by, in the unit of its keys. Keys may coincide.
pub(crate) const MIN_DIVISOR: f64 = 1e-12;

/// In metres: the least run that a slope divides by. Samples on a vertical part of a path have none.
pub(crate) const MIN_RUN: f64 = 1e-9;
