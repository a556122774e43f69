//! Meshes along splines, with no engine.
//!
//! A [`Chain`] measures [`ControlPoints`] into stretches. A [`Build`] has a [`Recipe`] plan those that changed.
//! Each [`Chunk`] knows its sizes, so the caller can lend the buffers that [`fill`] writes.

#![forbid(unsafe_code)]

mod bounds;
mod build;
mod bvh;
mod curve;
mod earthworks;
pub mod flat;
mod ground;
mod ids;
mod junction;
mod kernels;
mod layout;
mod limits;
mod line;
mod mending;
mod mesh;
mod models;
mod network;
mod output;
mod plumbing;
mod points;
mod problem;
mod random;
mod recipes;
mod reshape;
mod road;
mod route;
mod simd;
mod stretch;
mod town;
mod traffic;
mod workers;

pub use bounds::Bounds;
pub use build::{Build, Update};
pub use curve::{CornerStyle, nearest_turn};
pub use earthworks::*;
pub use ground::{Scenery, Survey, Terrain, pass_under_roofs};
pub use ids::{Id, realign};
pub use junction::{ArmName, ArmRef, Blade, Control, JunctionRules, Lie};
pub use kernels::{Buffers, FORMAT_VERSION, Layout};
pub use limits::{Limits, MAX_BODIES, MAX_CHUNKS};
pub use line::{Line, thin};
pub use mesh::{Mark, MaterialId, Mesh, Vertex};
pub use models::{Asset, Axis, RawSurface, Template};
pub use network::{Attachments, Branch, Chain, Division, Footing, Inline, InlineModel, Joint, Mount, Passing, Probed};
pub use output::{
    Batch, Chunk, Copies, Finish, LiveScene, Lod, Options, Parcel, Placement, PlacementKind, Plan, Planner, Skin,
    Surface, fill,
};
pub use plumbing::{FillRules, Outlet, Pipework, Run, RunEnd, Stop, StopKind};
pub use points::{Attribute, ControlPoints, Point};
pub use problem::{Problem, Result, Warnings};
pub use recipes::*;
pub use reshape::{BezierPoint, Course, Reshaped};
pub use road::{RoadKey, RoadSource};
pub use route::{Collider, Room, RouteRules, Router, SolidRole, Solids};
pub use stretch::{Frame, FrameMode, Path, PathRules};
pub use town::{JunctionKind, JunctionView, Junctions, Marker, Town, TownBuild, TownRules, Trouble};
pub use traffic::{DriverKey, Habits, Lanes, Progress, Traffic};
pub use workers::Workers;
