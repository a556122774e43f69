//! The lanes of a road network, routes along them, and the cars and trains that share them.
//!
//! [`Lanes`] is the graph: a polyline for each lane and each turn, with the lanes that follow it and those that it
//! conflicts with. Routes are found on it by A*. [`Traffic`] moves every driver a step at a time. Cars book their way
//! from one place where they can stand to the next, and a turnout stays as it is while a train passes.

#![forbid(unsafe_code)]

mod cars;
mod lanes;
mod parameters;
mod routes;
mod traffic;
mod trains;

pub use lanes::Lanes;
pub use parameters::DriverParameters;
pub use traffic::Traffic;
