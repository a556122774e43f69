//! The crate's tests, as one program so that they are linked once.

mod earthworks;
mod formats;
mod permanent;
mod stamps;
mod storeys;
