//! Decides when every spline, road network, terrain and pipe fill is read, built and signalled. It knows no engine.
//!
//! An [`Event`] goes in and [`Effect`]s come out. The caller carries them out through [`run`], with the scheduler
//! unlocked, so whatever they set off may send events of its own. Each step checks again that it is still wanted.
//!
//! Data flows one way, and no node calls the one before it:
//!
//! ```text
//! a host's path -> a branch's path -> the host's mesh
//! a road's path -> its network -> the road's mesh, and the junctions' -> a terrain's stamps
//! ```
//!
//! A node is *stale* when its input must be read again, and *due* when what it shows may be out of date. A query reads
//! what is stale at once. What is due is built when the caller wakes it, so many edits in a frame make one build.

#![forbid(unsafe_code)]

mod building;
mod dependents;
mod dirty;
mod graph;
mod messages;
mod reading;
mod scheduler;
mod state;
mod waking;

pub use dirty::{Change, DirtyFlags};
pub use messages::{
    Action, CatchUp, Clock, Effect, Event, GroundUse, Host, Key, Moment, Order, Outcome, Publish, Role, Step, Switches,
    Work, run,
};
pub use scheduler::Scheduler;
