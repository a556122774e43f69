//! What the scheduler is told, and what it asks for.

use std::time::Duration;

/// The caller's name for a spline.
pub type Key = u64;

/// A spline that another depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Host {
    pub spline: Key,
    /// The link is refused if it is part of a circle. Links that are not optional must make none by themselves.
    pub is_optional: bool,
}

/// The settings that decide when and whether a mesh is built, and not what it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Switches {
    pub auto_update: bool,
    pub threaded: bool,
    /// A preview or a bake stands in for the mesh.
    pub is_off: bool,
    /// Picking and collision wait for edits to pause. In the editor they cost far more than the mesh.
    pub puts_off: bool,
    /// A mesh that keeps moving can be written in place.
    pub can_stream: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    pub frame: u64,
    pub time: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// Before this frame is drawn.
    Soon,
    NextFrame,
    PhysicsFrame,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Created,
    Freed,
    /// It is in the tree, with its children ready.
    Entered,
    Left,
    Switched(Switches),
    /// Something that it reads may have changed.
    Edited,
    /// The way that it is drawn has changed, and its mesh has not.
    Restyled,
    /// These are the splines that its path depends on.
    Linked(Vec<Host>),
    /// The world that it rests on may still be entering the tree.
    WorldIsNew,
    /// A query needs its path as it is now.
    Asked,
    Rebuild,
    Clear,
    Woke(Moment, Clock),

    /// The answer to `Poll`.
    Polled {
        hosts: Vec<Host>,
        has_moved: bool,
    },
    /// The answer to `Build`.
    Built(Outcome, Clock),
    /// The answer to `Probe`, if the world has changed. The flag says whether the mesh was up to date until then.
    WorldChanged {
        was_shown: bool,
    },
    Resume(Step),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Effect {
    pub spline: Key,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Send `Woke` at that moment. This alone runs nothing now.
    Wake(Moment),
    /// Find its hosts, and look for moves that no event reports. A quick look may trust those that report late.
    Poll {
        is_quick: bool,
    },
    /// Read its input again, if it is stale. Its hosts have been read. Those that are `refused` would close a circle.
    Read {
        is_stale: bool,
        refused: Vec<Host>,
    },
    Build(Order),
    Publish(Publish),
    /// Bring the nodes that it has made into the tree.
    Attach {
        is_live: bool,
    },
    /// Emit `rebuilt`.
    Signal,
    /// Ask the world again.
    Probe,
    /// `run` sends this back as an event.
    Resume(Step),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    pub work: Work,
    /// Show nothing, whatever the input.
    pub is_off: bool,
    /// Write the vertices in place.
    pub streams: bool,
    /// What is far from the camera may be put off to later frames.
    pub spreads: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// Keep nothing of the last build.
    Everything,
    Changes,
    ChangesInBackground,
    /// Show the background's result, if it is ready.
    Collect,
    /// Show nothing until the input changes.
    Clear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Unchanged,
    /// The world cannot be asked yet, and the old mesh is the better stand-in.
    AwaitsWorld,
    /// A build is in the background.
    Running,
    /// Any build in the background is called off. A provisional mesh has not met the world.
    Shown {
        is_provisional: bool,
    },
    /// The same, but the old mesh was only bent, and must be built when edits pause.
    Posed,
}

/// How much of the work that follows a new mesh is done now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Publish {
    /// Only what drawing needs.
    Drawing,
    /// Collision and `changed` too.
    Collision,
    /// Streams end too.
    All,
}

/// Where a sequence of effects goes on, once those before it are done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step(pub(crate) Progress);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    HostsAreRead,
    IsRead(Goal),
    BranchesAreRead(Goal),
    IsAttached { signals: bool },
    IsSignalled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    Rebuild,
    Clear,
    /// The build on entering the tree, which is finished before it returns.
    Enter,
    /// An automatic update. More edits may follow at once.
    Update,
    Collect,
    /// Do what updates have put off.
    Settle,
    Attach,
}

/// Sends an event, and carries out all that follows from it. `perform` returns the answer to an effect that has one.
pub fn run(
    spline: Key,
    event: Event,
    mut handle: impl FnMut(Key, Event, &mut Vec<Effect>),
    mut perform: impl FnMut(Effect) -> Option<Event>,
) {
    // A stack, so that a long chain of splines needs no recursion.
    let (mut pending, mut next) = (Vec::new(), Some((spline, event)));
    loop {
        if let Some((spline, event)) = next {
            let older = pending.len();
            handle(spline, event, &mut pending);
            pending[older..].reverse();
        }
        next = match pending.pop() {
            None => return,
            Some(Effect { spline, action: Action::Resume(step) }) => Some((spline, Event::Resume(step))),
            Some(effect) => Some(effect.spline).zip(perform(effect)),
        };
    }
}
