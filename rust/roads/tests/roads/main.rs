//! The crate's tests, as one program so that they are linked once.

mod clearings;
mod junctions;
mod lanes;
mod towns;
