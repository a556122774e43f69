//! The crate's tests, as one program so that they are linked once.

mod frames;
mod intervals;
mod reshaping;
mod riding;
mod roofs;
mod steering;
