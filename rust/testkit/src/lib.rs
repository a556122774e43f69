//! What the tests of the engine-free crates share: the one mesh checker, seeds, and short ways to state an input.
//!
//! Its own tests are those that cross every crate: fuzzing, and random splines.

pub mod checker;
pub mod corners;
pub mod driving;
pub mod kits;
pub mod land;
pub mod live;
pub mod models;
pub mod ordinary;
pub mod outlines;
pub mod railways;
pub mod random;
pub mod roads;
pub mod routes;
pub mod scale;
pub mod streets;
pub mod support;
pub mod sweeps;
pub mod towns;

/// Input that asks for too much must be refused before it is allocated.
#[global_allocator]
static ALLOCATOR: cap::Cap<std::alloc::System> = cap::Cap::new(std::alloc::System, 3 << 30);
