//! The part of a build that needs no node, and so can run on any thread.

use std::sync::{Arc, Mutex, PoisonError};

use splineworks_geometry::{Attachments, Build, Chain, Options, Recipe};

use super::input::LazyChain;
use crate::display::Built;
use crate::workers::{BACKGROUND, POOL};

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

    pub fn start(self) -> Pending {
        let result = Arc::new(Mutex::new(None));
        let wanted = Arc::downgrade(&result);
        BACKGROUND.spawn(move || {
            let finished = (wanted.strong_count() > 0).then(|| self.run());
            if let Some(result) = wanted.upgrade() {
                *result.lock().unwrap_or_else(PoisonError::into_inner) = finished;
            }
        });
        Pending(result)
    }
}

/// A job on another thread. Dropping this calls it off.
pub struct Pending(Arc<Mutex<Option<Finished>>>);

impl Pending {
    pub fn is_done(&self) -> bool {
        Arc::weak_count(&self.0) == 0
    }

    pub fn take(self) -> Finished {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_default()
    }
}
