//! Meshes along splines, with no engine.
//!
//! A recipe such as [`Pipe`] measures a [`Course`] of control points into a [`Path`], then plans
//! the mesh. The [`Plan`] knows every size, so the caller can lend the buffers that [`fill`] writes.

#![forbid(unsafe_code)]

mod bend;
mod course;
mod layers;
mod layout;
mod lightmap;
mod limits;
mod mesh;
mod output;
mod path;
mod pipe;
mod preview;
mod problem;
mod profile;
mod route;
mod sweep;
mod terrain;
mod workers;

pub use bend::{Asset, Axis, RawSurface, Template};
pub use course::{Course, Detail};
pub use layers::{
    CurveType, DeformLayer, Layer, LayerKind, Placing, RoadLayer, Site, Styled, SweepLayer, TileMode, TilesLayer,
};
pub use limits::Limits;
pub use mesh::{Mesh, Vertex};
pub use output::{
    Batch, Bounds, Buffers, Chunk, FORMAT_VERSION, Finish, Layout, LiveScene, Lod, MaterialId, Options, Placement,
    PlacementKind, Plan, Planner, Shown, Surface, fill, plan_tail,
};
pub use path::{CornerStyle, Earlier, Frame, FrameMode, Path};
pub use pipe::{
    Branch, EndPiece, Fitting, FittingStyle, Footing, Inline, InlineModel, Joint, Kit, Palette, Pipe, Pipework,
    SupportSite,
};
pub use preview::Lines;
pub use problem::{Problem, Result, Warnings};
pub use profile::Outline;
pub use route::{RouteRules, Router};
pub use sweep::UvRules;
pub use terrain::{Survey, Terrain};
pub use workers::Workers;
