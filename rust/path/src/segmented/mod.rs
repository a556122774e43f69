//! Which stretches a spline has, and how long each is.

mod carried;
mod chain;
mod cutting;
mod independent;
mod link;
mod queries;
mod riding;

pub use chain::{Chain, Division};
pub use link::Link;
pub use link::{Footing, Probed};
pub use riding::{Mount, Passing};
