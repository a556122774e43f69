//! Lets another thread see how far a read has got, and call it off.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use splineworks_path::{Problem, Result};

#[derive(Default)]
pub struct Watch {
    /// The bits of an `f32`.
    fraction: AtomicU32,
    is_cancelled: AtomicBool,
}

impl Watch {
    /// How much of the file has been read, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.fraction.load(Relaxed))
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    /// Records progress, and fails if the read has been cancelled.
    pub(crate) fn report(&self, done: usize, all: usize) -> Result<()> {
        self.fraction.store((done as f32 / all.max(1) as f32).to_bits(), Relaxed);
        if self.is_cancelled.load(Relaxed) { Err(Problem::new("the import was cancelled.")) } else { Ok(()) }
    }
}
