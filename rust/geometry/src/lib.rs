//! Meshes along splines, with no engine.
//!
//! A recipe such as [`Pipe`] measures a [`ControlPoints`] of control points into a [`Path`], then plans
//! the mesh. The [`Plan`] knows every size, so the caller can lend the buffers that [`fill`] writes.

#![forbid(unsafe_code)]

mod bounds;
mod curve;
mod ground;
mod kernels;
mod layout;
mod limits;
mod mesh;
mod models;
mod network;
mod output;
mod points;
mod problem;
mod recipes;
mod route;
mod simd;
mod stretch;
mod workers;

pub use bounds::Bounds;
pub use curve::CornerStyle;
pub use ground::{Survey, Terrain};
pub use kernels::{Buffers, FORMAT_VERSION, Layout};
pub use limits::Limits;
pub use mesh::{MaterialId, Mesh, Vertex};
pub use models::{Asset, Axis, RawSurface, Template};
pub use network::{Attachments, Branch, Footing, Inline, InlineModel, Joint};
pub use output::{
    Batch, Chunk, Finish, LiveScene, Lod, Options, Placement, PlacementKind, Plan, Planner, Shown, Surface, fill,
    plan_tail,
};
pub use points::{Attribute, ControlPoints};
pub use problem::{Problem, Result, Warnings};
pub use recipes::*;
pub use route::{RouteRules, Router};
pub use stretch::{Earlier, Frame, FrameMode, Path};
pub use workers::Workers;
