//! Upright frames for what rides in a round pipe. The pipe's own never twist, and so roll over in a spiral.

use std::sync::{Arc, OnceLock};

use glam::Vec3;

use super::frames;
use super::path::Path;

#[derive(Clone, Debug)]
pub(super) struct Levelled {
    start_up: Vec3,
    /// Made for the first rider.
    path: OnceLock<Arc<Path>>,
}

impl Levelled {
    pub fn new(start_up: Vec3) -> Self {
        Self { start_up, path: OnceLock::new() }
    }
}

impl Path {
    /// The path with the frames that a rider takes.
    pub(crate) fn as_ridden(&self) -> &Self {
        let Some(levelled) = &self.levelled else { return self };
        levelled.path.get_or_init(|| {
            let mut path = Self { levelled: None, ..self.clone() };
            frames::upright(&mut path.spans, path.closed, levelled.start_up);
            Arc::new(path)
        })
    }
}
