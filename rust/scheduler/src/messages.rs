//! What the scheduler is told, and what it asks for.

use std::time::Duration;

/// The caller's name for a node.
pub type Key = u64;

/// What kind of node it is. Those that are due together are woken in this order, which is the way that data flows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    #[default]
    Spline,
    Network,
    /// It is polled in every frame, since nothing reports that its target has moved.
    Terrain,
    /// It reads colliders, so it starts in a physics frame, once those have settled.
    Fill,
}

/// What a spline has to do with the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GroundUse {
    /// Terrains are stamped with it.
    pub shapes: bool,
    /// It is draped, or stands on piers or brackets.
    pub rests: bool,
}

/// A spline that another depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Host {
    pub spline: Key,
    /// The host's control point. A corner there is sharp, so a host is read again when its links change.
    pub point: Key,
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
    pub defers_collision: bool,
    /// A mesh that keeps moving can be written in place.
    pub can_stream: bool,
    /// The whole update waits for edits to pause, since it is too slow for every frame of a drag.
    pub waits_for_pause: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    pub frame: u64,
    pub time: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// Before this frame is drawn.
    EndOfFrame,
    NextFrame,
    PhysicsFrame,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Created(Role),
    Freed,
    /// It is in the tree, but its children are not yet.
    Entering,
    /// It is in the tree, with its children ready.
    Entered,
    Left,
    Switched(Switches),
    /// Something that it reads may have changed.
    Edited,
    /// The user is in the middle of a drag, so edits have not paused.
    Dragging,
    /// It has moved as a whole, which matters to its network and to terrains.
    Moved,
    /// The way that it is drawn has changed, and its mesh has not.
    Restyled,
    /// These are the splines that its path depends on.
    Linked(Vec<Host>),
    /// This is the network that the spline is now in.
    Joined(Option<Key>),
    /// The world that it rests on has changed, or may still be entering the tree.
    WorldIsNew,
    /// A query needs its path as it is now.
    Asked,
    /// A query needs a network, or a road's network, as it is now. With `polls`, it needs unreported moves too.
    NetworkAsked {
        polls: bool,
    },
    /// Make the next automatic update now, without waiting for a pause.
    UpdateNow,
    Rebuild,
    Clear,
    Woke(Moment, Clock),

    /// The answer to `Poll`.
    Polled {
        hosts: Vec<Host>,
        has_moved: bool,
    },
    /// A spline's answer to `Read`.
    Read(GroundUse),
    /// The answer to `JoinRoads`: the roads whose junctions have changed.
    GapsChanged(Vec<Key>),
    /// The answer to `Build`.
    Built(Outcome, Clock),
    /// The answer to `Publish` and `CatchUp`: how far from the camera the nearest work is that is left, if any is.
    Backlog(Option<f32>),
    /// The answer to `Probe`, if the world has changed. The flag says whether the mesh was up to date until then.
    WorldChanged {
        was_shown: bool,
    },
    Resume(Step),
}

impl Event {
    /// The answer to `Poll` of a node that has no hosts, and reports its own changes.
    pub const UNMOVED: Self = Self::Polled { hosts: Vec::new(), has_moved: false };
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Effect {
    pub node: Key,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// At that moment, send `Woke` to each node of `Scheduler::take_sleepers`. One of these serves all nodes.
    Wake(Moment),
    /// Find its hosts, and look for moves that no event reports. A quick look may trust those that report late.
    Poll {
        is_quick: bool,
    },
    /// Read its input again. Its hosts have been read. Those that are `refused` would close a circle.
    Read {
        refused: Vec<Host>,
    },
    /// A network's form of `Read`: take in these splines, which have changed, come or gone. Give each its junctions.
    JoinRoads {
        changed: Vec<Key>,
        polls: bool,
    },
    Build(Order),
    Publish(Publish),
    /// Show some of what a build has put off to later frames.
    CatchUp(CatchUp),
    /// Bring the nodes that it has made into the tree.
    Attach {
        is_live: bool,
    },
    /// Emit the signal that says that a build is done.
    Signal,
    /// Ask the world again.
    Probe,
    /// `run` sends this back as an event.
    Resume(Step),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CatchUp {
    /// All that is too near the camera to wait.
    Nearby,
    NextStep,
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

impl Work {
    /// Whether what is shown may stay, if its input is unchanged.
    pub fn keeps_shown(self) -> bool {
        matches!(self, Self::Changes | Self::ChangesInBackground)
    }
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
    /// The old mesh was only bent to the new path, and must be built when edits pause.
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
    RoadsAreJoined,
    IsRead(Goal),
    /// A network has joined its roads, and those whose junctions have changed are due.
    RoadsHaveGaps(Goal),
    IsReadyToBuild(Goal),
    /// The node makes its update here, if it is still due.
    IsAwaited,
    IsAttached {
        signals: bool,
    },
    OwesSignal,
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
    node: Key,
    event: Event,
    mut handle: impl FnMut(Key, Event, &mut Vec<Effect>),
    mut perform: impl FnMut(Effect) -> Option<Event>,
) {
    // A stack, so that a long chain of splines needs no recursion.
    let mut pending = Vec::new();
    let mut next = Some((node, event));
    loop {
        if let Some((node, event)) = next {
            let older = pending.len();
            handle(node, event, &mut pending);
            pending[older..].reverse();
        }
        next = match pending.pop() {
            None => return,
            Some(Effect { node, action: Action::Resume(step) }) => Some((node, Event::Resume(step))),
            Some(effect) => Some(effect.node).zip(perform(effect)),
        };
    }
}
