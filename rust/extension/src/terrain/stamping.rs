//! Whether a terrain takes the splines as they are now, keeps its last stamps, or has none.

use std::cell::RefCell;

use godot::prelude::*;
use splineworks_path::Result;

use super::works::{ShapingSplines, SplineState};
use crate::adapters::EngineTerrain;
use crate::stamps::SharedGround;

#[derive(Clone, Copy, PartialEq)]
pub enum StampGoal {
    /// The splines are followed if `auto_update` is on. The user's own ground always is.
    Follow {
        auto_update: bool,
    },
    Apply,
    Restore,
}

#[derive(Default, PartialEq)]
enum State {
    #[default]
    NotYet,
    Shaped,
    /// The user's own ground stays until the splines differ from these.
    Restored(Vec<SplineState>),
}

#[derive(Default)]
pub struct Stamping(RefCell<State>);

impl Stamping {
    pub fn is_shaped(&self) -> bool {
        *self.0.borrow() == State::Shaped
    }

    /// For a scene that was saved shaped, with `auto_update` off.
    pub fn set_shaped(&self, is_shaped: bool) {
        self.0.replace(if is_shaped { State::Shaped } else { State::NotYet });
    }

    /// Gives the ground the splines as they are now, if the goal calls for that, and stamps. True if it took them.
    pub(super) fn stamp(
        &self,
        node: &Gd<Node3D>,
        terrain: &dyn EngineTerrain,
        ground: &SharedGround,
        goal: StampGoal,
        has_moved: bool,
    ) -> Result<bool> {
        let id = crate::schedule::key(node.instance_id());
        let splines = ShapingSplines::find(node, terrain);
        let takes_splines = match (goal, &*self.0.borrow()) {
            (StampGoal::Apply, _) => true,
            (StampGoal::Restore, _) => false,
            (StampGoal::Follow { auto_update }, State::NotYet) => auto_update,
            (StampGoal::Follow { auto_update }, State::Shaped) => {
                auto_update || !ground.read(|ground| ground.stamps.has_works_of(id))
            }
            (StampGoal::Follow { auto_update }, State::Restored(states)) => auto_update && *states != splines.states(),
        };
        let has_new_ground = has_moved || ground.read(|ground| ground.stamps.has_new_own(id));
        if takes_splines && has_new_ground {
            splines.probe();
        }
        let works = match goal {
            StampGoal::Restore => Some(Vec::new()),
            _ if takes_splines => splines.works(terrain),
            _ => None,
        };
        let has_works = works.is_some();
        ground.change(|ground| {
            let laid = works.map_or(Ok(()), |works| ground.stamps.set_works(id, terrain.grid(), works));
            ground.stamps.end_lift();
            ground.stamp();
            laid
        })?;
        if has_works {
            self.0.replace(if takes_splines { State::Shaped } else { State::Restored(splines.states()) });
        }
        Ok(has_works)
    }
}
