//! Pipes: tubes with their fittings, the routes that they take, and rooms filled with them.
//!
//! A [`Pipe`] is a recipe for the mesh crate. It sweeps a tube, and stands fittings from a [`Kit`] at its corners, ends
//! and branches. A [`Router`] finds a way between two places round the [`Solids`] of a [`Room`], by A* on a lattice.
//! [`Pipework`] picks ends from a seed, routes the first pipe of each rack, and lays the rest beside it.

#![forbid(unsafe_code)]

mod pipe;
mod plumbing;
mod route;

pub use pipe::{EndPiece, Fitting, FittingStyle, Kit, Palette, Pipe};
pub use plumbing::{FillRules, Outlet, Pipework, Run, RunEnd, Stop, StopKind};
pub use route::{Collider, RouteRules, Router, SolidRole, Solids};
