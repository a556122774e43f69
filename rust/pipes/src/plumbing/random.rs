//! Choices that depend on nothing but the seed and the pipe's number.

use splineworks_path::random::chance;

pub(super) struct Random([u64; 3]);

impl Random {
    pub fn new(seed: u64, pipe: usize) -> Self {
        Self([seed, pipe as u64, 0])
    }

    /// From 0 to 1.
    pub fn roll(&mut self) -> f32 {
        self.0[2] += 1;
        chance(self.0) as f32
    }

    pub fn below(&mut self, count: usize) -> usize {
        ((self.roll() * count as f32) as usize).min(count.saturating_sub(1))
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        choices.get(self.below(choices.len())).copied()
    }
}
