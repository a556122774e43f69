//! What meets a spline, or stands at its points. None of it moves the path.

use glam::{Affine3A, Vec3};

use crate::models::Template;

/// A place on a host.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    pub position: Vec3,
    /// Which pipe of a bundle it is on.
    pub strand: usize,
    pub radius: f32,
    /// The directions in which the host leaves it, backward and forward. An end has only one.
    pub ways: [Option<Vec3>; 2],
}

/// A pipe that leaves a control point, in its host's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Branch {
    pub point: usize,
    pub strand: usize,
    pub direction: Vec3,
    pub radius: f32,
}

impl Joint {
    /// The same place in another space.
    #[must_use]
    pub fn transformed(self, transform: Affine3A) -> Self {
        let ways = self.ways.map(|way| transform.transform_vector3(way?).try_normalize());
        Self {
            position: transform.transform_point3(self.position),
            radius: self.radius * scale_of(transform),
            ways,
            ..self
        }
    }
}

pub(crate) fn scale_of(transform: Affine3A) -> f32 {
    transform.matrix3.determinant().abs().cbrt()
}

/// Where a bracket meets the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footing {
    pub(crate) distance: f64,
    pub(crate) position: Vec3,
    pub(crate) normal: Vec3,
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
pub struct Attachments {
    /// In order of their points.
    pub inlines: Vec<Inline>,
    /// The pipes that join this one, in order of their points.
    pub branches: Vec<Branch>,
    /// Where its own start and end join others.
    pub hosts: [Option<Joint>; 2],
    pub footings: Vec<Footing>,
    /// The ranges of distance in which junctions take a road's place, in order. One that takes an end is infinite.
    pub openings: Vec<[f64; 2]>,
    /// Its traffic drives on the left.
    pub keeps_left: bool,
    /// The numbers of some layers of a style, each with a slide that takes the place of its own.
    pub slides: Vec<(usize, f64)>,
}

impl Attachments {
    pub(crate) fn is_same_but_for_slides(&self, other: &Self) -> bool {
        let Self { inlines, branches, hosts, footings, openings, keeps_left, slides: _ } = self;
        (inlines, branches, hosts, footings, openings, keeps_left)
            == (&other.inlines, &other.branches, &other.hosts, &other.footings, &other.openings, &other.keeps_left)
    }
}
