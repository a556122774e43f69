//! The lanes of a town, routes along them, and drivers that share them.

mod driver;
mod drivers;
mod driving;
mod habits;
mod lanes;
mod routes;
mod tracks;
mod trains;

pub use drivers::Traffic;
pub use habits::{DriverKey, Habits, Progress};
pub use lanes::Lanes;
