//! The part of a build that needs no node, and so can run on any thread.

use std::sync::Arc;

use splineworks_mesh::{Attachments, Build, Options, Recipe};
use splineworks_path::Chain;

use super::input::LazyChain;
use crate::display::Built;
use crate::workers::POOL;

pub struct Job {
    pub recipe: Arc<dyn Recipe>,
    pub options: Options,
    pub attachments: Arc<Attachments>,
    pub in_the_air: Arc<LazyChain>,
    /// Takes the place of the chain in the air.
    pub in_the_world: Option<Arc<Chain>>,
    /// What is shown now.
    pub build: Arc<Build>,
}

#[derive(Default)]
pub struct Finished {
    pub build: Arc<Build>,
    pub built: Built,
}

impl Job {
    pub fn run(mut self) -> Finished {
        let chain = self.in_the_world.as_ref().unwrap_or_else(|| self.in_the_air.get());
        let update =
            Arc::make_mut(&mut self.build).update(chain, &self.recipe, &self.attachments, &self.options, &POOL);
        Finished { build: self.build, built: update.into() }
    }
}
