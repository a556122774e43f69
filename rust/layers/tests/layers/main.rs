//! The crate's tests, as one program so that they are linked once.

mod areas;
mod corners;
mod fences;
mod models;
mod ordinary;
mod outlines;
mod roads;
mod shapes;
mod sweeps;
mod tile_rules;
