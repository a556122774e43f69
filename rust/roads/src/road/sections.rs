//! A road's cross-sections, from which its shape on the map is known.

use glam::{DVec2, DVec3, FloatExt};
use splineworks_layers::{Deck, RoadsideLayer};
use splineworks_mesh::{ContentHasher, scale_of};
use splineworks_path::{Attribute, Continuity, Interval, Side};

use super::{DeckRing, Road, RoadSource};
use crate::flat::{self, LineSegment, on_map};

/// The cosine of 50 degrees. A road that leans further is a stunt.
const LEVEL_COS: f64 = 0.64;
/// What stands further from the deck than this many metres gets no more room in a junction.
pub(crate) const MAX_REACH: f64 = 10.0;
/// A cut keeps this many metres from a seam or a corner.
const CUT_MARGIN: f64 = 0.15;
/// The deepest mitre that is allowed for, in half-widths.
const MAX_MITRE: f64 = 4.0;
/// A turn is too tight to cut where the road's half-width is over this fraction of the turn's radius.
const TIGHT_TURN: f64 = 0.9;
/// Interpolated positions are multiples of this many metres, which is about a micrometre.
const SNAP_GRID: f64 = 1.0 / (1 << 20) as f64;
/// An `f32` often lies exactly halfway between two of those. It is moved these metres, so that it always snaps one way.
const TIE_BREAK: f64 = 1e-9;

/// The corners of a step of road and its verges, on the map.
pub type Strip = [DVec2; 4];

#[derive(Clone, Copy, Debug)]
pub struct RoadSection {
    pub distance: f64,
    /// Left and right, looking along the road from above.
    pub edges: [DVec3; 2],
    /// On the crown.
    pub middle: DVec3,
    /// It neither stands on edge nor hangs upside down.
    pub is_level: bool,
}

/// A lerp that is snapped to the grid, so that the lerp's own rounding errors do not show.
pub(super) fn snapped_lerp(from: DVec3, to: DVec3, fraction: f64) -> DVec3 {
    // An `f64` of this size has no bits below the grid's, so adding it rounds, far sooner than `round` does.
    const ROUNDER: f64 = 1.5 * SNAP_GRID / f64::EPSILON;
    (from.lerp(to, fraction) + TIE_BREAK + ROUNDER) - ROUNDER
}

impl RoadSection {
    pub(super) fn at(source: &RoadSource, deck: &Deck, deck_ring: &DeckRing) -> Self {
        let DeckRing { segment, ring } = *deck_ring;
        let [left, middle, right] = [0.0, 0.5, 1.0].map(|across| source.point(deck, deck_ring, across));
        let up = (right - left).cross(source.transform.transform_vector3(ring.forward).as_dvec3());
        let distance = ring.distance + source.spline_path.segments[segment].offset();
        Self { distance, edges: [left, right], middle, is_level: up.normalize_or_zero().y > LEVEL_COS }
    }

    /// The cross-section at a fraction of the way to another.
    #[inline(always)]
    pub fn towards(&self, other: &Self, fraction: f64) -> Self {
        let edge = |side: Side| snapped_lerp(self.edges[side], other.edges[side], fraction);
        Self {
            distance: self.distance.lerp(other.distance, fraction),
            edges: [edge(Side::Left), edge(Side::Right)],
            middle: snapped_lerp(self.middle, other.middle, fraction),
            is_level: self.is_level && other.is_level,
        }
    }

    /// The metres along the middle of a deck. One that is offset from its path may be far longer than that.
    pub(crate) fn length_through(sections: &[Self]) -> f64 {
        sections.array_windows().map(|[from, to]| from.middle.distance(to.middle)).sum()
    }

    pub(super) fn hash(&self, hasher: &mut ContentHasher) {
        hasher.add_numbers(&[self.distance]);
        hasher.add_numbers(&[self.edges[Side::Left], self.middle, self.edges[Side::Right]]);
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
        flat::heading(self.segment())
    }

    pub fn forward(&self) -> DVec2 {
        self.right().perp()
    }

    /// The same centre line with another width.
    pub fn widened(&self, half_width: f64) -> LineSegment {
        [-half_width, half_width].map(|side| self.centre() + self.right() * side)
    }

    /// The step to the next cross-section, with some metres more on each side.
    pub fn strip_to(&self, ahead: &Self, margin: f64) -> Strip {
        let [from, to] = [self, ahead].map(|section| section.widened(section.half_width() + margin));
        [from[0], from[1], to[1], to[0]]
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
        f64::from(reach * scale_of(self.source.transform)).min(MAX_REACH)
    }

    pub(super) fn find_uncuttable(&self) -> Vec<Interval> {
        let spline_path = &self.source.spline_path;
        let mut zones = Vec::new();
        for segment in &spline_path.segments {
            if segment.start > 0.0 || self.is_loop {
                zones.extend([segment.start, spline_path.length()].map(|seam| Interval::around(seam, CUT_MARGIN)));
            }
            let path = segment.path();
            for (index, span) in path.spans.iter().enumerate().filter(|(_, span)| path.cuts.owns(span.start)) {
                let start = span.start + segment.offset();
                let half_width = || self.section(start).half_width() + self.reach;
                if span.continuity() == Continuity::Kink && (index > 0 || path.closed) {
                    let cos = f64::from(path.kink_cos(index));
                    let half_angle_tan = ((1.0 - cos).max(0.0) / (1.0 + cos)).sqrt().min(MAX_MITRE);
                    // Rings lean into a mitre for twice its depth.
                    zones.push(Interval::around(start, CUT_MARGIN + 2.0 * half_width() * half_angle_tan));
                }
                let turn = f64::from(span.peak_turn());
                if turn > 0.0 && turn * half_width() > TIGHT_TURN * span.length {
                    zones.push(Interval::new(start, start + span.length).grown(half_width()));
                }
            }
        }
        Interval::merged(zones)
    }
}
