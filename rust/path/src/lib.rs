//! Paths through control points: their shape, their length, and a frame at every distance along them.
//!
//! [`ControlPoints`] are traced into lines, arcs and cubics, in f64. A *leg* runs from one point to the next, and is
//! measured into *spans*, which are short enough to look up by distance. A [`Path`] is a run of spans, along which the
//! points' attributes blend as channels. A [`SegmentedPath`] holds one spline as [`Segment`]s, each with its own path,
//! and measures again only those that an edit touches.
//!
//! A [`RingLayout`] says where a mesh needs a ring of vertices, and a [`ProbeGrid`] drapes a path on the heights that the
//! caller finds for it. An [`OriginalPath`] gives other points for the same path, to split or join it.
//!
//! Long paths are traced, framed and laid out in blocks, with the vector maths of [`wide`]. Each such step has a scalar
//! twin, which takes the blocks that need more care, and which its tests compare it with.
//!
//! A range of distances is an [`Interval`]. An [`End`] or a [`Side`] says which of two is meant.
//!
//! Every crate reports bad input as a [`Problem`] that names the cause, and keeps within the same [`Limits`].

#![forbid(unsafe_code)]

mod bounds;
mod bvh;
mod curve;
mod drape;
mod ends;
mod hull;
mod ids;
mod interval;
mod layout;
pub mod limits;
mod measured;
mod points;
mod polyline;
pub mod problem;
pub mod random;
mod reshape;
#[cfg(test)]
mod samples;
mod segmented;
mod tolerance;
pub mod wide;
mod wireframe;

pub use bounds::Bounds;
pub use bvh::Bvh;
pub use curve::{Continuity, CornerStyle, Corners, CurveKind, Elbow, Elbows, Slack, SpanKind, any_up, nearest_turn};
pub use drape::{Hit, ProbeGrid, RayCaster, Scenery, Terrain, ground_heights, pass_under_roofs};
pub use ends::{End, Side};
pub use hull::convex_hull;
pub use ids::{Id, realign};
pub use interval::Interval;
pub use layout::{
    Accuracy, Alignment, OffsetPath, Pool, REPAIR_REACH, ROAD_HARD_COS, Ring, RingBlock, RingLayout, Rings,
    SectionSize, can_be_upright, pools,
};
pub use limits::Limits;
pub use measured::{
    CORNER_COS, Frame, FrameMode, HeightGrid, InnerGround, LaneRun, LaneWidths, MAX_LANES, MITRE_LIMIT, Path,
    PathRules, Station, Taper, margin,
};
pub use points::{Attribute, CableShape, ControlPoints, Point, precision};
pub use polyline::{Polyline, step_at, thin};
pub use problem::{MAX_SIZE, Problem, Result, Warnings};
pub use reshape::{BezierPoint, OriginalPath, Reshaped};
pub use segmented::{Division, Footing, Mount, Passing, Probed, Segment, SegmentedPath};
pub use wireframe::Lines;
