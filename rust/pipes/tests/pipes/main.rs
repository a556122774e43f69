//! The crate's tests, as one program so that they are linked once.

mod bundles;
mod cables;
mod flows;
mod graph;
mod junctions;
mod kits;
mod level;
mod pipes;
mod pipework;
mod plumbing;
mod routes;
mod textures;
