//! Choices that depend on nothing but the seed and the pipe's number.

use splineworks_path::random::chance;

/// A counter-based generator: each draw is a hash of these three numbers.
pub(super) struct Random {
    seed: u64,
    pipe: u64,
    draws: u64,
}

impl Random {
    pub fn new(seed: u64, pipe: usize) -> Self {
        Self { seed, pipe: pipe as u64, draws: 0 }
    }

    /// From 0 to 1.
    pub fn fraction(&mut self) -> f32 {
        self.draws += 1;
        chance([self.seed, self.pipe, self.draws]) as f32
    }

    pub fn below(&mut self, count: usize) -> usize {
        ((self.fraction() * count as f32) as usize).min(count.saturating_sub(1))
    }

    /// Draws a number even if there are no choices.
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        choices.get(self.below(choices.len())).copied()
    }
}
