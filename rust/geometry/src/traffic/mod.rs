//! The lanes of a town, routes along them, and drivers that share them.

mod driver;
mod driving;
mod lanes;
mod routes;

pub use driving::{DriverKey, Habits, Progress, Traffic};
pub use lanes::Lanes;
