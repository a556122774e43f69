//! The importer's tests, on small maps that are written here.

mod files;
mod fuzz;
mod heights;
mod pbf;
mod support;
mod tags;
