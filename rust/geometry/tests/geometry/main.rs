//! The geometry's tests, as one program so that they share the mesh checker.

mod checker;
mod frames;
mod lightmaps;
mod models;
mod pipes;
mod random;
mod roads;
mod scale;
mod support;
mod sweeps;
