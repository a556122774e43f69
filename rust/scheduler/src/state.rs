//! What the scheduler knows of one spline.

use crate::messages::{Clock, Goal, Switches};

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Activity {
    #[default]
    Idle,
    Building {
        goal: Goal,
        is_off: bool,
    },
}

/// What the last build left.
#[derive(Clone, Copy)]
pub(crate) struct LastBuild {
    pub is_off: bool,
    pub is_provisional: bool,
    pub is_posed: bool,
    pub clock: Clock,
    /// How many frames in a row have had an automatic update, up to that one.
    pub streak: u64,
}

#[derive(Default)]
pub(crate) struct State {
    pub switches: Switches,
    /// In the tree, with its children ready.
    pub is_live: bool,
    /// Its input must be read again. Then so must that of all that depends on it.
    pub is_stale: bool,
    /// Its mesh or the nodes that it has made may be out of date.
    pub is_due: bool,
    /// A handler made it due, so its update waits for the next frame.
    pub is_postponed: bool,
    /// The wakes that are on their way, by `Moment`.
    pub wakes: [bool; 3],
    pub activity: Activity,
    pub is_signalling: bool,
    pub has_background_build: bool,
    pub shown: Option<LastBuild>,
    /// Some work waits for edits to pause.
    pub is_unsettled: bool,
    /// How many more physics frames will ask the world again.
    pub probes_left: u32,
}

impl State {
    /// Even a manual spline drops or regains its mesh when it is previewed or baked.
    pub fn wants_updates(&self) -> bool {
        self.switches.auto_update || self.shown.is_some_and(|shown| shown.is_off != self.switches.is_off)
    }

    /// Whether the user's code may be running on its behalf.
    pub fn is_busy(&self) -> bool {
        self.activity != Activity::Idle || self.is_signalling
    }

    /// The streak that an automatic update in this frame would have.
    pub fn streak_at(&self, frame: u64) -> u64 {
        1 + self.shown.filter(|shown| shown.clock.frame + 1 == frame).map_or(0, |shown| shown.streak)
    }
}
