//! The importer's tests, on small maps that are written here.

mod driving;
mod exports;
mod files;
mod fuzz;
mod heights;
mod limits;
mod pbf;
mod support;
mod tags;
