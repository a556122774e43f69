//! What a pipe's points and surroundings add to it.

use glam::Vec3;

use super::junction::{Branch, Joint};
use super::supports::Footing;
use crate::bend::Template;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EndPiece {
    #[default]
    Open,
    BlindFlange,
    WallPlate,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InlineModel {
    Valve,
    Gauge,
    Own { template: Template, is_live: bool },
}

/// A fitting at a control point, whose +Y and +Z are `up` and `back`.
#[derive(Clone, Debug, PartialEq)]
pub struct Inline {
    pub point: usize,
    pub model: InlineModel,
    pub up: Vec3,
    pub back: Vec3,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pipework {
    pub inlines: Vec<Inline>,
    /// The pipes that join this one, in order of their points.
    pub branches: Vec<Branch>,
    /// Where its own start and end join others.
    pub hosts: [Option<Joint>; 2],
    pub footings: Vec<Footing>,
}
