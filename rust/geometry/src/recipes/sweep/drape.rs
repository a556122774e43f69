//! Lays the points of a section that stretches with the width on the ground, one by one.

use glam::{Vec2, Vec3, Vec3A};

use crate::layout::{Alignment, Ring};
use crate::mesh::Vertex;
use crate::points::Attribute;
use crate::stretch::{HeightGrid, Path};

pub(super) struct Drape<'a> {
    path: &'a Path,
    next: Option<&'a Path>,
    alignment: Alignment,
}

/// The ground under one point of a ring.
struct Under<'a> {
    heights: &'a HeightGrid,
    distance: f64,
    width: f32,
    /// The fraction of the width, from the middle.
    across: f32,
}

impl<'a> Drape<'a> {
    pub fn new(path: &'a Path, next: Option<&'a Path>, alignment: Alignment) -> Self {
        Self { path, next, alignment }
    }

    pub fn is_active(&self) -> bool {
        self.alignment.drawn_width.is_some()
            && [Some(self.path), self.next].iter().flatten().any(|path| path.heights.is_some())
    }

    fn under(&self, ring: &Ring, point: Vec2) -> Option<Under<'a>> {
        let Alignment { offset, across, drawn_width, .. } = self.alignment;
        let (path, distance) = match self.next {
            Some(next) if ring.is(Ring::BORROWED) => (next, next.cuts.range[0]),
            _ => (self.path, ring.distance),
        };
        let (heights, drawn_width) = path.heights.as_ref().zip(drawn_width)?;
        // Both ends of a loop must come out the same, bit for bit.
        let distance = path.wrap(distance);
        let width = path.channels[Attribute::Width].at(distance).value;
        let across = across + point.x / drawn_width + if offset.x == 0.0 { 0.0 } else { offset.x / width };
        Some(Under { heights, distance, width, across })
    }

    pub fn position(&self, ring: &Ring, point: Vec2) -> Vec3A {
        match self.under(ring, point) {
            Some(Under { heights, distance, across, .. }) => {
                ring.position(point) + heights.up * heights.lift(distance, across)
            }
            None => ring.position(point),
        }
    }

    /// Draping is a shear along the world's up, which normals and tangents follow.
    pub fn tilt(&self, vertex: &mut Vertex, ring: &Ring, point: Vec2) {
        let Some(Under { heights, distance, width, across }) = self.under(ring, point) else { return };
        let rise = heights.gradient(distance, across, width);
        let gradient = Vec3::from(ring.square_axes().0[0].normalize_or_zero()) * rise.x + ring.forward * rise.y;
        let up = Vec3::from(heights.up);
        vertex.normal =
            (vertex.normal * (1.0 + up.dot(gradient)) - gradient * up.dot(vertex.normal)).normalize_or(vertex.normal);
        vertex.tangent = (vertex.tangent + up * gradient.dot(vertex.tangent)).normalize_or(vertex.tangent);
    }
}
