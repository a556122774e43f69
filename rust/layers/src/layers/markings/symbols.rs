//! Turn arrows, and the hatching of a painted median.

use splineworks_mesh::paint::{Row, Stripe};
use splineworks_mesh::{MaterialId, Mesh};
use splineworks_path::{Attribute, End, Interval, RingLayout};

use super::Canvas;
use crate::layers::{Lane, LaneKind};

/// Metres before a junction, at which the tails of a lane's arrows are.
const ARROW_DISTANCES: [f64; 2] = [8.0, 28.0];
/// Metres. Arrows are drawn for a lane this wide, and are smaller in a narrower one.
const ARROW_LANE_WIDTH: f64 = 3.0;
/// The fractions of its width that a tapering lane needs: under an arrow, and at the junction that the arrow is for.
const OPEN_FOR_ARROW: f64 = 0.9;
const OPEN_AT_MOUTH: f64 = 0.5;
/// Metres, along the road.
const HATCH_SPACING: f64 = 3.0;
const HATCH_LENGTH: f64 = 0.6;
/// Metres. Where it is cut to a point, a shape is left this wide, since a stripe needs two edges.
const TIP: f64 = 0.02;

/// A shape's left and right edge, some metres ahead. All are as the lane's driver sees them.
#[derive(Clone, Copy)]
struct Slice {
    ahead: f64,
    edges: [f64; 2],
}

const fn slice(ahead: f64, left: f64, right: f64) -> Slice {
    Slice { ahead, edges: [left, right] }
}

const SHAFT: [Slice; 2] = [slice(0.0, -0.1, 0.1), slice(2.1, -0.1, 0.1)];
const NECK: [Slice; 2] = [slice(2.1, -0.1, 0.1), slice(3.0, -0.1, 0.1)];
const HEAD: [Slice; 2] = [slice(3.0, -0.4, 0.4), slice(4.6, -TIP, TIP)];
/// To the right.
const ARM: [Slice; 2] = [slice(1.6, 0.1, 0.5), slice(2.1, 0.1, 0.5)];
const SIDE_HEAD: [Slice; 3] = [slice(1.0, 0.5, 0.5 + TIP), slice(1.85, 0.5, 1.1), slice(2.7, 0.5, 0.5 + TIP)];

/// Shapes in the middle of a lane.
pub(super) struct Symbol {
    lane: usize,
    pub distance: f64,
    is_backward: bool,
    shapes: Vec<Vec<Slice>>,
}

impl Canvas<'_> {
    fn lane_width(&self, lane: usize, distance: f64) -> f64 {
        let width = f64::from(self.path.channels[Attribute::Width].at(distance).value);
        width * (self.across(lane + 1, distance) - self.across(lane, distance))
    }

    /// For each lane that has turns, before the junction that it runs into. `mouths` says which ends of the part have one.
    pub(super) fn arrows(&self, part: Interval, mouths: [bool; 2]) -> impl Iterator<Item = Symbol> {
        let marked = self.row.0.iter().enumerate().filter(|(_, lane)| lane.is_driven() && lane.turns != 0);
        marked.flat_map(move |(index, lane)| {
            let end = End::ahead(!lane.backward);
            let distances = ARROW_DISTANCES.map(|before| part.at(end) - end.outward() * before);
            let openness = move |distance: f64| self.path.taper_at(distance).openness(index, distance);
            let fits = move |&distance: &f64| {
                let is_open = openness(distance) > OPEN_FOR_ARROW && openness(part.at(end)) > OPEN_AT_MOUTH;
                mouths[end] && part.contains(distance) && is_open
            };
            distances.into_iter().filter(fits).map(move |distance| {
                let scale = (self.lane_width(index, distance) / ARROW_LANE_WIDTH).min(1.0);
                Symbol { lane: index, distance, is_backward: lane.backward, shapes: arrow(lane.turns, scale) }
            })
        })
    }

    fn painted_medians(&self) -> impl Iterator<Item = usize> {
        let is_painted =
            |lane: &Lane| lane.kind == LaneKind::Median && lane.height == 0.0 && lane.material == MaterialId::default();
        (0..self.row.0.len()).filter(move |&lane| is_painted(&self.row.0[lane]))
    }

    pub(super) fn hatching_triangles(&self, part: Interval) -> usize {
        self.painted_medians().count() * (6.0 * part.length() / HATCH_SPACING) as u32 as usize
    }

    /// Bars at 45 degrees, which keep `inset` from the lines on each side.
    pub(super) fn hatching(&self, part: Interval, inset: f64) -> impl Iterator<Item = Symbol> {
        let bars = (part.length() / HATCH_SPACING) as u32;
        self.painted_medians().flat_map(move |lane| {
            (1..bars).filter_map(move |bar| {
                let distance = part.after_steps(bar.into(), bars.into());
                let width_at = |by: f64| self.lane_width(lane, part.clamp(distance + by));
                let reach = 0.5 * width_at(0.0) + HATCH_LENGTH;
                let half = 0.5 * width_at(-reach).min(width_at(reach)) - inset;
                let shape = vec![
                    slice(-half, -half, -half + TIP),
                    slice(-half + HATCH_LENGTH, -half, -half + HATCH_LENGTH),
                    slice(half, half - HATCH_LENGTH, half),
                    slice(half + HATCH_LENGTH, half - TIP, half),
                ];
                let fits = 2.0 * half > HATCH_LENGTH + TIP && part.grown(-reach).contains(distance);
                fits.then(|| Symbol { lane, distance, is_backward: false, shapes: vec![shape] })
            })
        })
    }

    pub(super) fn paint(&self, symbol: &Symbol, layout: &RingLayout, mesh: &mut Mesh) {
        let way = if symbol.is_backward { -1.0 } else { 1.0 };
        let row = |&Slice { ahead, edges }: &Slice| {
            let distance = self.path.range().clamp(symbol.distance + way * ahead);
            let ring = layout.ring(self.path.span_at(distance), distance);
            let middle = self.across(symbol.lane, distance).midpoint(self.across(symbol.lane + 1, distance));
            let width = f64::from(self.path.channels[Attribute::Width].at(distance).value);
            let place =
                |right: f64| self.deck.sweep.position(self.path, &ring, self.deck.point(middle + way * right / width));
            let [left, right] = edges.map(place);
            Row { distance, edges: if symbol.is_backward { [right, left] } else { [left, right] } }
        };
        for shape in &symbol.shapes {
            let mut rows: Vec<Row> = shape.iter().map(row).collect();
            if symbol.is_backward {
                rows.reverse();
            }
            Stripe::new(&rows).paint(Interval::new(rows[0].distance, rows[rows.len() - 1].distance), mesh);
        }
    }
}

fn arrow(turns: u8, scale: f64) -> Vec<Vec<Slice>> {
    let mut shapes: Vec<(&[Slice], f64)> = vec![(&SHAFT, scale)];
    if turns & Lane::STRAIGHT != 0 {
        shapes.extend([(&NECK[..], scale), (&HEAD, scale)]);
    }
    for (_, side) in [(Lane::LEFT, -scale), (Lane::RIGHT, scale)].into_iter().filter(|(turn, _)| turns & turn != 0) {
        shapes.extend([(&ARM[..], side), (&SIDE_HEAD, side)]);
    }
    let scaled = |&Slice { ahead, edges: [left, right] }: &Slice, by: f64| {
        slice(ahead, (by * left).min(by * right), (by * left).max(by * right))
    };
    shapes.into_iter().map(|(shape, by)| shape.iter().map(|each| scaled(each, by)).collect()).collect()
}
