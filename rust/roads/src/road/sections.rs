//! The lines across a road from which its shape on the map is known.

use crate::flat::{LineSegment, on_map};
use glam::{DVec2, DVec3, FloatExt};
use splineworks_layers::{Deck, RoadsideLayer};
use splineworks_mesh::scale_of;
use splineworks_path::{Attribute, Continuity, Interval, Ring, Side};

use super::{Road, RoadSource};

/// The cosine of 50 degrees. A road that leans further is a stunt.
const LEVEL_COS: f64 = 0.64;

#[derive(Clone, Copy, Debug)]
pub struct RoadSection {
    pub distance: f64,
    /// Left and right, looking along the road from above.
    pub edges: [DVec3; 2],
    /// On the crown.
    pub middle: DVec3,
    pub is_level: bool,
}

/// Rounded to a micrometre, so that moving the far end of a straight changes no bit of what lies along it.
pub(super) fn between(from: DVec3, to: DVec3, fraction: f64) -> DVec3 {
    // Adding this leaves no bits below 2^-20.
    const COARSE: f64 = 1.5 * (1u64 << 32) as f64;
    (from.lerp(to, fraction) + COARSE) - COARSE
}

impl RoadSection {
    pub(super) fn at(source: &RoadSource, deck: &Deck, segment: usize, ring: &Ring) -> Self {
        let [left, middle, right] = [0.0, 0.5, 1.0].map(|across| source.point(deck, segment, ring, across));
        let up = (right - left).cross(source.transform.transform_vector3(ring.forward).as_dvec3());
        let distance = ring.distance + source.spline_path.segments[segment].offset();
        Self { distance, edges: [left, right], middle, is_level: up.normalize_or_zero().y > LEVEL_COS }
    }

    pub fn towards(&self, other: &Self, fraction: f64) -> Self {
        Self {
            distance: self.distance.lerp(other.distance, fraction),
            edges: Side::BOTH.map(|side| between(self.edges[side], other.edges[side], fraction)),
            middle: between(self.middle, other.middle, fraction),
            is_level: self.is_level && other.is_level,
        }
    }

    pub fn centre(&self) -> DVec2 {
        on_map(self.middle)
    }

    pub fn segment(&self) -> LineSegment {
        self.edges.map(on_map)
    }

    pub fn half_width(&self) -> f64 {
        0.5 * on_map(self.edges[Side::Left]).distance(on_map(self.edges[Side::Right]))
    }

    pub fn right(&self) -> DVec2 {
        crate::flat::heading(self.segment())
    }

    pub fn forward(&self) -> DVec2 {
        self.right().perp()
    }

    /// The same centre line with another width.
    pub fn widened(&self, half_width: f64) -> LineSegment {
        [-half_width, half_width].map(|side| self.centre() + self.right() * side)
    }

    /// Counter-clockwise, unless the road folds over itself there.
    pub fn quad_to(&self, ahead: &Self) -> [DVec2; 4] {
        [self.edges[Side::Left], self.edges[Side::Right], ahead.edges[Side::Right], ahead.edges[Side::Left]].map(on_map)
    }
}

impl Road {
    /// How far the deck's verges and some roadside layers stand out from the carriageway.
    pub(super) fn measure_reach(&self, roadside_layers: &[RoadsideLayer]) -> f64 {
        let most =
            |attribute| self.source.spline_path.paths().map(|path| path.channels[attribute].max()).fold(0.0, f32::max);
        let widths = [self.source.style.width as f32, most(Attribute::Width)];
        let reach = self.deck.reach(roadside_layers, widths, most(Attribute::Size));
        f64::from(reach * scale_of(self.source.transform)).min(10.0)
    }

    pub(super) fn find_uncuttable(&self) -> Vec<Interval> {
        const CLEAR: f64 = 0.15;
        let (spline_path, mut zones) = (&self.source.spline_path, Vec::new());
        for segment in &spline_path.segments {
            if segment.start > 0.0 || self.is_loop {
                zones.extend([segment.start, spline_path.length()].map(|seam| Interval::around(seam, CLEAR)));
            }
            let (path, offset) = (segment.path(), segment.offset());
            for (index, span) in path.spans.iter().enumerate().filter(|(_, span)| path.cuts.owns(span.start)) {
                let (start, turn) = (span.start + offset, f64::from(span.peak_turn()));
                let radius = || self.section(start).half_width() + self.reach;
                if span.continuity == Continuity::Kink && (index > 0 || path.closed) {
                    // Rings lean into a mitre for twice its depth.
                    let cos = f64::from(path.kink_cos(index));
                    let zone = CLEAR + 2.0 * radius() * ((1.0 - cos).max(0.0) / (1.0 + cos)).sqrt().min(4.0);
                    zones.push(Interval::around(start, zone));
                }
                if turn > 0.0 && turn * radius() > 0.9 * span.length {
                    zones.push(Interval::new(start, start + span.length).grown(radius()));
                }
            }
        }
        Interval::merged(zones)
    }
}
