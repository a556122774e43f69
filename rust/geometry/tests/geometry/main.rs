//! The geometry's tests, as one program so that they share the mesh checker.

mod animation;
mod checker;
mod collision;
mod corners;
mod earthworks;
mod edits;
mod extremes;
mod fences;
mod frames;
mod fuzz;
mod junctions;
mod land;
mod lightmaps;
mod live;
mod marks;
mod models;
mod ordinary;
mod outlines;
mod pipes;
mod pipework;
mod plumbing;
mod railways;
mod random;
mod reshaping;
mod riding;
mod roads;
mod roofs;
mod routes;
mod scale;
mod steering;
mod streets;
mod support;
mod sweeps;
mod towns;
mod traffic;
mod wild;

/// Input that asks for too much must be refused before it is allocated.
#[global_allocator]
static ALLOCATOR: cap::Cap<std::alloc::System> = cap::Cap::new(std::alloc::System, 3 << 30);
