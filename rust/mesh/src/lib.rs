//! Turns plans of meshes into the engine's packed buffers, with their levels of detail, lightmap UVs and collision.
//!
//! A [`Recipe`] says what to draw along a path by adding pieces to a [`Planner`], which sorts them into [`Chunk`]s and
//! [`Surface`]s. So every size is known before any memory is taken, and the caller can lend the buffers that [`fill`]
//! writes with its vector kernels. A [`Build`] keeps each chunk whose inputs are unchanged, by its [`Fingerprint`].
//!
//! The user's own models come in as [`RawSurface`]s, and are cleaned once into an [`Asset`].

#![forbid(unsafe_code)]

mod attachments;
mod build;
mod cache;
mod kernels;
mod lazy_path;
mod mesh;
mod models;
mod output;
pub mod paint;
mod recipe;
mod repair;
pub mod shared_cache;
pub mod simd;
mod simplify;
mod workers;

pub use attachments::{
    Attachments, Branch, Clearing, ClearingKind, Inline, InlineModel, Joint, Landing, Mouth, Passing, PipeSection,
    Seam, Slide, scale_of,
};
pub use build::{Build, Update};
pub use cache::{Cache, Content, ContentHasher, Fingerprint};
pub use kernels::{
    Band, Bent, Buffers, Column, Corner, DistanceMap, FORMAT_VERSION, Frames, Knots, Layout, Lift, Lifts, Morph, Piece,
    Rect, Section, SliceFrame, VMap, joined, quad, vertex_on,
};
pub use lazy_path::{Draping, LazyPath};
pub use mesh::{MaterialId, Mesh, Vertex, VertexAttributes, face_normal};
pub use models::{Asset, AssetPart, Axis, Model, Pose, RawSurface, Slice, Template, box_uv, cut, triangles_after};
pub use output::{
    Batch, Chunk, CollisionBatch, Combined, Copies, Finish, Instances, MAX_SLIDE, MIN_SECTION_SCALE, ModelKey, Options,
    Placement, PlacementKind, Plan, Planner, Position, Rig, Skin, Surface, TrimFractions, combine, fill, fill_at,
};
pub use recipe::Recipe;
pub use workers::{Pending, Workers, locked};
