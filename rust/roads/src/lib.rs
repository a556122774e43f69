//! Road networks: where roads meet, and the junctions that take their place there.
//!
//! Each [`RoadSource`] is measured into a [`Road`], a row of cross-sections on the map. A [`RoadNetwork`] finds where roads touch
//! with an R-tree, and which part of each makes a [`Junction`]. A change goes only as far as it has any effect. A
//! junction's outline is the union of those parts, with a ball rolled round it for kerbs, and a constrained Delaunay
//! triangulation paves it. Track gets turnouts and diamonds. A [`NetworkBuild`] meshes the junctions that have changed.

#![forbid(unsafe_code)]

pub mod flat;
mod junction;
mod network;
mod road;
mod sum_tree;

pub use junction::{
    ArmName, ArmRef, Blade, Conflict, Control, Junction, JunctionRules, Leg, Lie, Part, SwitchKey, Trackwork, Turn,
};
pub use network::{
    JunctionKey, JunctionKind, JunctionView, Junctions, Marker, NetworkBuild, NetworkRules, RoadNetwork, Trouble,
};
pub use road::{Road, RoadKey, RoadSource};
pub use sum_tree::{Sum, SumTree};
