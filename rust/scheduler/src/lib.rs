//! Decides when every spline is read, built, probed and signalled. It knows no engine.
//!
//! An [`Event`] goes in and [`Effect`]s come out. The caller carries them out through [`run`], with the scheduler
//! free, so whatever they set off may send events of its own. Each step checks again that it is still wanted.

#![forbid(unsafe_code)]

mod building;
mod graph;
mod messages;
mod reading;
mod scheduler;
mod state;

pub use messages::{
    Action, Clock, Effect, Event, Host, Key, Moment, Order, Outcome, Publish, Step, Switches, Work, run,
};
pub use scheduler::Scheduler;
