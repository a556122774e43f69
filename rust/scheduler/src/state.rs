//! What the scheduler knows of each node, and of each moment.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::dirty::DirtyFlags;
use crate::messages::{Clock, Goal, GroundUse, Key, Role, Switches};

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Presence {
    #[default]
    Outside,
    Entering,
    /// In the tree, with its children ready.
    Live,
}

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
    /// The world had not answered yet.
    pub is_provisional: bool,
    /// The old mesh was only bent.
    pub is_posed: bool,
    pub clock: Clock,
    /// How many frames in a row have had an automatic update, up to that one.
    pub streak: u64,
}

#[derive(Default)]
pub(crate) struct State {
    pub role: Role,
    pub switches: Switches,
    pub presence: Presence,
    /// Its input must be read again. Then so must that of all that depends on it.
    pub is_stale: bool,
    /// The count of all edits at the last of its own, or of one of its branches.
    pub last_edit: u64,
    pub dirty: DirtyFlags,
    /// Its mesh or the nodes that it has made may be out of date.
    pub is_due: bool,
    /// A handler made it due, so its update waits for the next frame.
    pub is_postponed: bool,
    /// When it was first woken after its last edit. A pause is measured from then.
    pub quiet_since: Option<Clock>,
    /// How many physics frames a fill has waited since its last edit.
    pub settled_frames: u32,
    pub activity: Activity,
    pub is_signalling: bool,
    /// A build was finished during its own signal.
    pub owes_signal: bool,
    pub has_background_build: bool,
    pub last_build: Option<LastBuild>,
    /// Some work waits for edits to pause.
    pub is_unsettled: bool,
    /// How many more physics frames will ask the world again.
    pub probes_left: u32,
    pub ground_use: GroundUse,
    /// The network that a spline is in.
    pub network: Option<Key>,
    /// A network's splines that have changed, come or gone since it last joined its roads.
    pub changed_roads: FxHashSet<Key>,
    /// A network is joining its roads. Draping one can run a script, which may ask about the network.
    pub is_joining: bool,
}

impl State {
    pub fn is_live(&self) -> bool {
        self.presence == Presence::Live
    }

    /// Even a manual spline drops or regains its mesh when it is previewed or baked.
    pub fn wants_updates(&self) -> bool {
        self.switches.auto_update || self.last_build.is_some_and(|last| last.is_off != self.switches.is_off)
    }

    /// Whether the user's code may be running on its behalf.
    pub fn is_busy(&self) -> bool {
        self.activity != Activity::Idle || self.is_signalling
    }

    /// The streak that an automatic update in this frame would have.
    pub fn streak_at(&self, frame: u64) -> u64 {
        match self.last_build {
            Some(last) if last.clock.frame + 1 == frame => last.streak + 1,
            _ => 1,
        }
    }
}

/// The nodes that wait for one `Moment`.
#[derive(Default)]
pub(crate) struct Alarm {
    pub sleepers: BTreeSet<(Role, Key)>,
    /// The caller has been asked to come back at that moment.
    pub is_set: bool,
}
