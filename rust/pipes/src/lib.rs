//! Pipes: tubes with their fittings, the routes that they take, and rooms filled with them.
//!
//! A [`Pipe`] is a recipe for the mesh crate. It sweeps a tube along a path, and places fittings from a [`Kit`] at its
//! corners, ends and branches. If the kit has an artist's pieces, those are [`Measured`], and the pipe is assembled from
//! them in place of the tube.
//!
//! A [`Router`] finds a route between two points that avoids some [`Solids`]. It runs weighted A* on a lattice, and
//! tests each step by sweeping a box against an R-tree of convex shapes.
//!
//! [`trace`] finds where liquid can get to through joined pipes, and a [`Flow`] spreads it there. A [`Cable`] swings and lies
//! over [`Obstacle`]s, and gives the path its shape.
//!
//! [`FillRules::fill`] fills a room with [`Pipework`]. It picks ends from a seed, routes the first pipe of each *rack*
//! (a group of parallel pipes), and offsets the rest from that one. The same seed always gives the same pipes, so the
//! order of random draws and of floating-point operations must not change.

#![forbid(unsafe_code)]

mod cable;
mod flow;
mod graph;
mod overlaps;
mod pieces;
mod pipe;
mod plumbing;
mod route;
mod solids;

pub use cable::{Cable, CableRules, Form, Obstacle};
pub use flow::{Flow, Wet};
pub use graph::{Conduit, PipeKey, Place, Stretch, trace};
pub use overlaps::{Capsule, overlap};
pub use pieces::{Measured, PieceKind, Port};
pub use pipe::{EndPiece, Fitting, FittingStyle, Kit, Palette, Pipe};
pub use plumbing::{FillRules, Outlet, Pipework, Run, RunEnd, Stop, StopKind};
pub use route::{RouteRules, Router};
pub use solids::{Collider, SolidRole, Solids};
