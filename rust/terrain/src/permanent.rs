//! Stamps that the editor has made part of the user's own ground, and can take out again for an undo.

use splineworks_mesh::Workers;

use crate::adapter::TerrainAdapterMut;
use crate::covered::Covered;
use crate::covered::lifted::Lifted;
use crate::stamper::Stamper;

/// Writes beds into the user's own ground. Returns what they now cover.
pub fn stamp_for_good(own: &mut dyn TerrainAdapterMut, beds: &Stamper, workers: &Workers) -> Covered {
    let mut covered = Covered::default();
    covered.stamp(own, beds, &beds.tiles(), workers);
    covered
}

/// Where one editor action's stamps are.
enum StampState {
    Pending(Stamper),
    InGround(Covered),
    Lifted(Covered, Lifted),
}

impl StampState {
    fn put_in(&mut self, own: &mut dyn TerrainAdapterMut, workers: &Workers) {
        let covered = match std::mem::replace(self, Self::Pending(Stamper::default())) {
            Self::Pending(beds) => stamp_for_good(own, &beds, workers),
            Self::InGround(covered) => covered,
            Self::Lifted(covered, lifted) => {
                lifted.put_back(own);
                covered
            }
        };
        *self = Self::InGround(covered);
    }

    fn take_out(&mut self, own: &mut dyn TerrainAdapterMut) {
        if let Self::InGround(covered) = self {
            let lifted = Lifted::new(own, covered);
            *self = Self::Lifted(std::mem::take(covered), lifted);
        }
    }
}

/// A state of a scene's undo history.
#[derive(Clone, Copy)]
pub enum Revision {
    Current,
    LastSaved,
}

struct PermanentStamp {
    state: StampState,
    /// The action is done, and not undone.
    is_done: bool,
    /// It was done when the scene was last saved.
    is_saved: bool,
}

impl PermanentStamp {
    fn belongs_to(&self, revision: Revision) -> bool {
        match revision {
            Revision::Current => self.is_done,
            Revision::LastSaved => self.is_saved,
        }
    }
}

/// One terrain's, in the order of their actions.
#[derive(Default)]
pub struct PermanentStamps(Vec<PermanentStamp>);

impl PermanentStamps {
    /// Returns the index of the new action, which is not done yet.
    pub fn add(&mut self, beds: Stamper) -> usize {
        self.0.push(PermanentStamp { state: StampState::Pending(beds), is_done: false, is_saved: false });
        self.0.len() - 1
    }

    pub fn set_done(&mut self, index: usize, is_done: bool) {
        if let Some(stamp) = self.0.get_mut(index) {
            stamp.is_done = is_done;
        }
    }

    pub fn has_unsaved(&self) -> bool {
        self.0.iter().any(|stamp| stamp.is_done != stamp.is_saved)
    }

    pub fn mark_saved(&mut self) {
        for stamp in &mut self.0 {
            stamp.is_saved = stamp.is_done;
        }
    }

    /// Whether the ground holds the stamps of a revision, and no others.
    pub fn shows(&self, revision: Revision) -> bool {
        self.0.iter().all(|stamp| stamp.belongs_to(revision) == matches!(stamp.state, StampState::InGround(_)))
    }

    /// Leaves just a revision's stamps in the ground. A later one may lie on an earlier, so they come out in reverse.
    pub fn show(&mut self, revision: Revision, own: &mut dyn TerrainAdapterMut, workers: &Workers) {
        for stamp in self.0.iter_mut().rev().filter(|stamp| !stamp.belongs_to(revision)) {
            stamp.state.take_out(own);
        }
        for stamp in self.0.iter_mut().filter(|stamp| stamp.belongs_to(revision)) {
            stamp.state.put_in(own, workers);
        }
    }
}
