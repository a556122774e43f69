//! Meshes along splines, with no engine.
//!
//! A recipe such as [`Pipe`] measures a [`Course`] of control points into a [`Path`], then plans
//! the mesh. The [`Plan`] knows every size, so the caller can lend the buffers that [`fill`] writes.

#![forbid(unsafe_code)]

mod bend;
mod course;
mod layers;
mod layout;
mod limits;
mod mesh;
mod output;
mod path;
mod pipe;
mod problem;
mod profile;
mod sweep;

pub use bend::{Asset, Axis, RawSurface, Template};
pub use course::{Course, Detail};
pub use layers::{CurveType, Layer, LayerKind, Placing, Site, Styled, SweepLayer};
pub use limits::Limits;
pub use mesh::{Mesh, Vertex};
pub use output::{
    Bounds, Buffers, Chunk, FORMAT_VERSION, Layout, MaterialId, Options, Placement, PlacementKind, Plan, Planner,
    Surface, fill,
};
pub use path::{CornerStyle, Frame, FrameMode, Path};
pub use pipe::Pipe;
pub use problem::{Problem, Result, Warnings};
pub use profile::Outline;
pub use sweep::UvRules;
