//! The most that a file may hold. Each is several times what a large city needs.

use splineworks_path::{Problem, Result};

/// The size of a file, and of what it unpacks to.
pub const MAX_BYTES: usize = 1 << 30;
/// Of one XML element or JSON feature, which is held whole.
pub(crate) const MAX_ITEM_BYTES: usize = 32 << 20;
pub(crate) const MAX_PROPERTY_BYTES: usize = 1 << 20;
pub(crate) const MAX_TAGS: usize = 10_000;
pub(crate) const MAX_DEPTH: usize = 64;
pub(crate) const MAX_ELEMENTS: usize = 100_000_000;
pub(crate) const MAX_WAYS: usize = 500_000;
pub(crate) const MAX_POINTS: usize = 5_000_000;
pub(crate) const MAX_TAG_BYTES: usize = 256 << 20;
/// From the origin, in metres.
pub(crate) const MAX_REACH: f64 = 100_000.0;

pub(crate) fn check(count: usize, limit: usize, things: &str) -> Result<()> {
    if count > limit {
        return Err(Problem::new(format!("it has over {limit} {things}. Cut out a smaller area.")));
    }
    Ok(())
}
