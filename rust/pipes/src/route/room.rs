//! A spatial index of the solids round a route, and the queries that a search makes.

use glam::Vec3A;
use rstar::{AABB, RTree, RTreeObject};
use splineworks_path::Bounds;

use crate::solids::{Shape, Solid, SolidRole, Solids};

/// In metres, or as a fraction beyond one metre: where bisection for the distance to a hull or a triangle stops.
const PRECISION: f32 = 2e-4;

/// Two R-trees. Surfaces have their own, since a crowd of pipes would slow the many queries about surfaces alone.
pub struct Room {
    surfaces: RTree<Solid>,
    others: RTree<Solid>,
}

fn envelope(bounds: &Bounds) -> AABB<[f32; 3]> {
    AABB::from_corners(bounds.min.into(), bounds.max.into())
}

impl RTreeObject for Solid {
    type Envelope = AABB<[f32; 3]>;

    fn envelope(&self) -> Self::Envelope {
        envelope(&self.bounds)
    }
}

impl From<Solids> for Room {
    fn from(solids: Solids) -> Self {
        let (surfaces, others) = solids.all.into_iter().partition(|solid| solid.role == SolidRole::Surface);
        Self { surfaces: RTree::bulk_load(surfaces), others: RTree::bulk_load(others) }
    }
}

impl Room {
    /// The solid must not be a surface.
    pub(crate) fn add(&mut self, solid: Solid) {
        self.others.insert(solid);
    }

    pub(crate) fn remove(&mut self, solid: &Solid) {
        self.others.remove(solid);
    }

    /// The solids whose bounds touch a box.
    pub(crate) fn near(&self, bounds: &Bounds) -> impl Iterator<Item = &Solid> + use<'_> {
        self.surfaces_near(bounds).chain(self.others.locate_in_envelope_intersecting(envelope(bounds)))
    }

    pub(crate) fn surfaces_near(&self, bounds: &Bounds) -> impl Iterator<Item = &Solid> + use<'_> {
        self.surfaces.locate_in_envelope_intersecting(envelope(bounds))
    }

    pub(crate) fn touches_surface(&self, bounds: &Bounds) -> bool {
        self.surfaces_near(bounds).any(|solid| solid.touches(bounds))
    }

    /// How far a cube can move along an axis, up to `reach`, before it meets the bounds of a solid that lies ahead.
    pub(crate) fn free_run(&self, from: Vec3A, direction: Vec3A, half_width: f32, reach: f32) -> f32 {
        let swept = Bounds::around(from, from + direction * reach, half_width);
        let gap = |solid: &Solid| {
            (solid.bounds.min - from).dot(direction).min((solid.bounds.max - from).dot(direction)) - half_width
        };
        self.near(&swept)
            .filter(|solid| solid.touches(&swept))
            .map(gap)
            .filter(|&gap| gap > -half_width)
            .fold(reach, f32::min)
            .max(0.0)
    }

    /// Whether a box touches no solid whose role `counts` accepts.
    pub(crate) fn is_clear_of(&self, bounds: &Bounds, counts: impl Fn(SolidRole) -> bool) -> bool {
        !self.near(bounds).any(|solid| counts(solid.role) && solid.touches(bounds))
    }

    pub(crate) fn is_clear(&self, bounds: &Bounds) -> bool {
        self.is_clear_of(bounds, |_| true)
    }

    /// How far the first surface is along an axis, if it is within reach.
    pub(crate) fn distance_to_surface(&self, from: Vec3A, direction: Vec3A, mut reach: f32) -> Option<f32> {
        let line = |length: f32| Bounds::around(from, from + direction * length, 0.25 * PRECISION);
        let mut distance = None;
        for solid in self.surfaces_near(&line(reach)) {
            if solid.touches(&line(reach)) {
                let mut clear =
                    (solid.bounds.min - from).dot(direction).min((solid.bounds.max - from).dot(direction)).max(0.0);
                while !solid.touches(&line(clear)) && reach - clear > PRECISION * reach.max(1.0) {
                    let middle = clear.midpoint(reach);
                    if solid.touches(&line(middle)) {
                        reach = middle;
                    } else {
                        clear = middle;
                    }
                }
                reach = clear;
                distance = Some(clear);
            }
        }
        distance
    }

    /// Whether a short line passes through a triangle from its front.
    pub(super) fn enters(&self, [from, to]: [Vec3A; 2]) -> bool {
        let line = Bounds::around(from, to, PRECISION);
        self.surfaces_near(&line).any(|solid| match solid.shape {
            Shape::Triangle([a, b, c]) => (c - a).cross(b - a).dot((to - from).into()) < 0.0 && solid.touches(&line),
            _ => false,
        })
    }
}
