//! The crate's tests, as one program so that they are linked once.

mod earthworks;
mod formats;
mod migration;
mod permanent;
mod stamps;
mod storeys;
mod updates;
