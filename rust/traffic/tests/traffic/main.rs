//! The crate's tests, as one program so that they are linked once.

mod edits;
mod endurance;
mod railways;
mod rules;
mod traffic;
