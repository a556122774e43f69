//! The crate's tests, as one program so that they are linked once.

mod pipes;
mod pipework;
mod plumbing;
mod routes;
