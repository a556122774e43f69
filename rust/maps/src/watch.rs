//! Lets another thread see how far a read has got, and call it off.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use splineworks_path::{Problem, Result};

#[derive(Default)]
pub struct Watch {
    /// The bits of an `f32`.
    fraction: AtomicU32,
    is_second_pass: AtomicBool,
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

    pub(crate) fn start_second_pass(&self) {
        self.is_second_pass.store(true, Relaxed);
    }

    /// Records progress through one of two passes, and fails if the read has been cancelled.
    pub(crate) fn report(&self, done: usize, all: usize) -> Result<()> {
        let passes = f32::from(self.is_second_pass.load(Relaxed)) + (done as f32 / all.max(1) as f32).min(1.0);
        self.fraction.store((0.5 * passes).to_bits(), Relaxed);
        self.check()
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled.load(Relaxed) { Err(Problem::new("the import was cancelled.")) } else { Ok(()) }
    }
}
