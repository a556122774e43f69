//! The part of a build that needs no node, and so can run on any thread.

use std::sync::{Arc, Mutex, PoisonError};

use godot::classes::ArrayMesh;
use godot::prelude::*;
use splineworks_geometry::{Attachments, Chunk, Options, Plan, Shown, plan_tail};

use super::Recipe;
use super::measuring::{Measured, Measuring};
use crate::surfaces::{self, Filled};
use crate::workers::{BACKGROUND, CREW};

pub struct Job {
    pub recipe: Arc<Recipe>,
    pub options: Options,
    pub attachments: Arc<Attachments>,
    pub in_the_air: Arc<Measuring>,
    /// Takes the place of the path in the air.
    pub in_the_world: Option<Arc<Measured>>,
    /// Chunks that come out the same as these are not filled.
    pub shown: Vec<Shown>,
    /// Whether those were planned with the same attachments, and no warning or live scene.
    pub shown_is_clean: bool,
}

/// A chunk that differs from what its slot shows.
pub struct Change {
    pub slot: usize,
    pub chunk: Chunk,
    pub fingerprint: Option<u64>,
    pub surfaces: Vec<Filled>,
}

pub struct Built {
    /// Its chunks have gone to `changes`, or are shown already.
    pub plan: Plan,
    /// Up to this distance nothing was planned, and the shown placements stand.
    pub kept_length: f64,
    pub chunk_count: usize,
    pub has_collision: bool,
    pub changes: Vec<Change>,
}

// SAFETY: the only engine values in it are packed arrays, which nothing else refers to yet.
unsafe impl Send for Built {}

impl Job {
    pub fn run(self) -> Built {
        let measured = self.in_the_world.unwrap_or_else(|| self.in_the_air.measured());
        let Some(path) = &measured.path else { return Built::nothing() };
        let plan = |options: &Options| self.recipe.plan(path, &self.attachments, options);
        let unchanged = if self.shown_is_clean { measured.unchanged } else { 0.0 };
        let (kept, plan) =
            plan_tail(&self.shown, unchanged, &self.options, plan).unwrap_or_else(|| (0, plan(&self.options)));
        Built { kept_length: kept as f64 * self.options.chunk_length, ..Built::new(plan, kept, &self.shown) }
    }

    pub fn start(self) -> Pending {
        let result = Arc::new(Mutex::new(None));
        let wanted = Arc::downgrade(&result);
        BACKGROUND.spawn(move || {
            let built = (wanted.strong_count() > 0).then(|| self.run());
            wanted
                .upgrade()
                .iter()
                .zip([built])
                .for_each(|(result, built)| *result.lock().unwrap_or_else(PoisonError::into_inner) = built);
        });
        Pending(result)
    }
}

/// A job on another thread. Dropping this calls it off.
pub struct Pending(Arc<Mutex<Option<Built>>>);

impl Pending {
    pub fn is_done(&self) -> bool {
        Arc::weak_count(&self.0) == 0
    }

    pub fn take(self) -> Built {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_else(Built::nothing)
    }
}

impl Built {
    pub fn nothing() -> Self {
        Self::new(Plan::default(), 0, &[])
    }

    /// The plan's chunks follow `kept` of those shown.
    fn new(mut plan: Plan, kept: usize, shown: &[Shown]) -> Self {
        let mut chunks = std::mem::take(&mut plan.chunks);
        if kept + chunks.len() == 0 {
            chunks.push(Chunk::default());
        }
        let (chunk_count, has_collision) = (kept + chunks.len(), chunks.iter().any(Chunk::has_collision));
        let is_costly = chunks.iter().any(Chunk::is_unfinished) || chunk_count > kept + 64;
        let changed =
            CREW.map(chunks.into_iter().zip(kept..).collect(), is_costly, |(mut chunk, slot): (Chunk, usize)| {
                let fingerprint = (chunk_count > 1).then(|| chunk.fingerprint());
                let differs =
                    fingerprint.is_none() || shown.get(slot).is_none_or(|shown| shown.fingerprint != fingerprint);
                differs.then(|| {
                    chunk.finish(&CREW);
                    (slot, chunk, fingerprint)
                })
            });
        let filled = surfaces::fill(&changed.iter().flatten().map(|(_, chunk, _)| chunk).collect::<Vec<_>>());
        let changes = changed.into_iter().flatten().zip(filled).map(|((slot, chunk, fingerprint), surfaces)| Change {
            slot,
            chunk,
            fingerprint,
            surfaces,
        });
        Self { plan, kept_length: 0.0, chunk_count, has_collision, changes: changes.collect() }
    }
}

impl Change {
    pub fn hint_lightmap_size(&self, mesh: &mut Gd<ArrayMesh>) {
        mesh.set_lightmap_size_hint(Vector2i::from_array(self.chunk.lightmap_size.as_ivec2().into()));
    }
}
