//! The crate's tests, as one program so that they are linked once.

mod edits;
mod railways;
mod traffic;
