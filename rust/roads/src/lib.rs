//! Road networks: where roads meet, and the junctions that take their place there.
//!
//! Each [`RoadSource`] is measured into a [`Road`], a row of cross-sections on the map. A [`RoadNetwork`] finds where
//! roads touch with an R-tree, and trims a part from each, a [`TrimmedRoad`], to make a [`Junction`]. An edit goes only as far as it has
//! any effect. A junction's outline is the union of those parts, with a ball rolled round it for kerbs. A constrained
//! Delaunay triangulation paves it, at heights from moving least squares. Track gets turnouts and diamonds. A
//! [`NetworkBuild`] meshes the junctions that have changed.
//!
//! Lengths are in metres. A "distance" on a road is measured along its spline.

#![forbid(unsafe_code)]

pub mod flat;
mod junction;
mod network;
mod road;
mod sum_tree;

pub use junction::{
    ArmLane, ArmName, ArmRef, Blade, Conflict, Control, DirectedTrack, Junction, JunctionRules, Light, LightPost,
    Phase, SwitchPosition, TrackLeg, Trackwork, TrimmedRoad, Turn,
};
pub use network::{
    ArmView, JunctionKey, JunctionKind, JunctionView, Junctions, Marker, NetworkBuild, NetworkRules, NetworkWarning,
    RoadNetwork,
};
pub use road::{DeckLine, Link, Road, RoadKey, RoadSource};
pub use sum_tree::{Sum, SumTree};
