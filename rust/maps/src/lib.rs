//! Imports roads and railways from OpenStreetMap, GeoJSON and GPX files, with no dependency on the engine.
//!
//! 1. [`read`] parses a file, keeps the ways that the [`Rules`] ask for, projects them onto a plane, and merges them
//!    into the lines of a flat [`Map`]. A *way* is OpenStreetMap's word for a tagged list of nodes.
//! 2. The caller looks up the height of the ground at [`Map::probes`].
//! 3. [`Map::raise`] fits heights to that ground by least squares, and then moves bridges and tunnels clear.
//! 4. [`Map::street`] simplifies each line into the points and corner radii of a spline.

#![forbid(unsafe_code)]

mod banned_routes;
mod clearance;
mod formats;
mod graph;
mod heights;
mod lanes;
mod limits;
mod map;
mod merging;
mod noding;
mod omissions;
mod overlaps;
mod projection;
mod restrictions;
mod rules;
mod source;
mod street;
mod tags;
mod tracks;
mod watch;

pub use formats::read;
pub use limits::MAX_BYTES;
pub use map::{Circle, Map};
pub use restrictions::Controls;
pub use rules::{Class, Group, LatLon, Rules};
pub use street::Street;
pub use tags::{Structure, WayAttributes};
pub use watch::Watch;
