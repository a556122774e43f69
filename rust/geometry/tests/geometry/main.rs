//! The geometry's tests, as one program so that they share the mesh checker.

mod checker;
mod frames;
mod pipes;
mod random;
mod support;
mod sweeps;
