//! The convex shapes that a pipe must go round, and that a cable lies on.

mod colliders;
mod convex;
mod separation;

pub use colliders::{Collider, Solids};
use glam::Vec3;
pub(crate) use separation::Separation;
use splineworks_path::Bounds;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    /// An axis-aligned box: the solid's bounds.
    Block,
    Hull(Box<[Vec3]>),
    Triangle([Vec3; 3]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SolidRole {
    /// A wall, floor or ceiling, which pipes can end on and be fixed to.
    Surface,
    Obstacle,
    /// A pipe of a fill, with the index of its run.
    Pipe(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Solid {
    pub bounds: Bounds,
    pub role: SolidRole,
    pub(crate) shape: Shape,
}

impl Solid {
    pub fn block(bounds: Bounds, role: SolidRole) -> Self {
        Self { bounds, role, shape: Shape::Block }
    }

    /// The cost of one exact intersection test, in search steps.
    #[inline]
    pub(crate) fn test_cost(&self) -> usize {
        match &self.shape {
            Shape::Block => 0,
            Shape::Hull(points) => 8 + points.len() / 12,
            Shape::Triangle(_) => 8,
        }
    }

    #[inline]
    pub fn touches(&self, bounds: &Bounds) -> bool {
        self.bounds.touches(bounds)
            && match &self.shape {
                Shape::Block => true,
                Shape::Hull(points) => convex::touches(points, bounds),
                Shape::Triangle(corners) => convex::touches(corners, bounds),
            }
    }
}
