//! Roads and railways from map files, with no engine.
//!
//! [`read`] turns a file into a flat [`Map`]. The caller looks up the ground at its probes, and [`Map::streets`] gives
//! the points of each spline.

#![forbid(unsafe_code)]

mod clearance;
mod formats;
mod graph;
mod heights;
mod limits;
mod map;
mod merging;
mod overlaps;
mod projection;
mod restrictions;
mod rules;
mod shaping;
mod source;
mod tags;
mod tracks;
mod watch;

pub use formats::read;
pub use limits::MAX_BYTES;
pub use map::{Circle, Map};
pub use rules::{Class, Group, LatLon, Rules};
pub use shaping::Street;
pub use tags::{Structure, Traits};
pub use watch::Watch;
