//! The lanes that have a surface of their own: a colour laid on the road, or a raised median.

use glam::{Vec2, Vec3A};
use splineworks_mesh::paint::{Row, Stripe};
use splineworks_mesh::{MaterialId, Mesh, Planner, Vertex, VertexAttributes};
use splineworks_path::{End, Interval, Path, Result, Ring};

use super::{Lane, LaneRow};
use crate::layers::{Deck, LayerContext};

/// Metres. A lane's surface lies this far below the paint.
const UNDER_PAINT: f32 = 0.005;
/// Metres. A median is sunk this far into the road.
const FOOTING: f32 = 0.1;
/// The fraction of a taper in which a lane is too narrow to draw.
const TIP_FRACTION: f64 = 0.15;
/// Metres.
const MIN_LENGTH: f64 = 0.1;

pub(in crate::layers) fn plan_surfaces(context: &LayerContext, planner: &mut Planner) -> Result<()> {
    let is_drawn = |lane: &Lane| lane.height > 0.0 || lane.material != MaterialId::default();
    if !context.style.lanes.iter().any(is_drawn) {
        return Ok(());
    }
    let (path, row) = (context.path, context.style.lane_row(context.keeps_left));
    let deck = context.style.deck(path)?;
    let layout = deck.sweep.layout(path, path.range());
    for (index, lane) in row.0.iter().enumerate().filter(|(_, lane)| is_drawn(lane)) {
        let mut gaps = context.gaps();
        if lane.height > 0.0 {
            gaps.retain(|gap| !context.passing.middle.contains(gap));
        }
        let gaps = Interval::merged([gaps, closed_ranges(path, index)].concat());
        let drawn = context.extent.intersection(planner.visible);
        for part in drawn.without(&gaps).filter(|part| part.length() > MIN_LENGTH) {
            let ends: Vec<f64> = [part.start].into_iter().chain(planner.cuts(part)).chain([part.end]).collect();
            for range in
                ends.array_windows().map(|&[from, to]| Interval::new(from, to)).filter(|range| range.has_length())
            {
                let budget = planner.budget(2 * deck.points.len().max(4));
                let rings = planner.rings(&layout, range, deck.sweep.accuracy, std::iter::empty(), &budget)?;
                let strip = Strip { deck: &deck, path, row: &row, lane: index, rings: &rings };
                let is_raised = lane.height > 0.0;
                let mesh = if is_raised {
                    strip.raised(End::BOTH.map(|end| range.at(end) == part.at(end)))
                } else {
                    strip.laid(range)
                };
                let material =
                    if lane.material == MaterialId::default() { deck.layer.top_material } else { lane.material };
                planner.add(planner.chunk_at(range.middle()), material, mesh.into(), is_raised && context.collide)?;
            }
        }
    }
    Ok(())
}

/// Where a lane is hidden, or has all but tapered away.
fn closed_ranges(path: &Path, lane: usize) -> Vec<Interval> {
    let closed = path.tapers().filter_map(|taper| match taper.hidden.map(|hidden| hidden >> lane & 1 == 1) {
        [true, true] => Some(taper.range),
        [true, false] => Some(Interval::new(taper.range.start, taper.range.lerp(TIP_FRACTION))),
        [false, true] => Some(Interval::new(taper.range.lerp(1.0 - TIP_FRACTION), taper.range.end)),
        [false, false] => None,
    });
    closed.collect()
}

/// One lane, along some of the deck's rings.
struct Strip<'a> {
    deck: &'a Deck,
    path: &'a Path,
    row: &'a LaneRow<'a>,
    lane: usize,
    rings: &'a [Ring],
}

impl Strip<'_> {
    /// As fractions of the road's width.
    fn across(&self, ring: &Ring) -> Interval {
        let taper = self.path.taper_at(ring.distance);
        Interval::from_fn(|end| self.row.boundary(self.lane + end.pick(0, 1), &taper, ring.distance))
    }

    fn position(&self, ring: &Ring, across: f64, lift: f32) -> Vec3A {
        self.deck.sweep.position(self.path, ring, self.deck.point(across) + Vec2::Y * lift)
    }

    /// A stripe on each of the deck's strips that it covers, so that it follows the crown.
    fn laid(&self, range: Interval) -> Mesh {
        let mut mesh = Mesh::default();
        let [first, last] = [0.0, 1.0].map(|across| self.deck.point(across).x);
        for columns in self.deck.points.array_windows::<2>() {
            let columns = columns.map(|column| f64::from((column.x - first) / (last - first)));
            let row = |ring: &Ring| {
                let edges = columns.map(|column| self.position(ring, self.across(ring).clamp(column), -UNDER_PAINT));
                Row { distance: ring.distance, edges }
            };
            Stripe::new(&Vec::from_iter(self.rings.iter().map(row))).paint(range, &mut mesh);
        }
        mesh
    }

    fn raised(&self, caps: [bool; 2]) -> Mesh {
        let height = self.row.0[self.lane].height as f32;
        let outline = |ring: &Ring| {
            let (Interval { start, end }, middle) = (self.across(ring), self.across(ring).middle());
            let top = |across: f64| height + (self.deck.point(middle).y - self.deck.point(across).y).max(0.0);
            [(start, -FOOTING), (start, top(start)), (end, top(end)), (end, -FOOTING)]
                .map(|(across, lift)| self.position(ring, across, lift))
        };
        let outlines: Vec<[Vec3A; 4]> = self.rings.iter().map(outline).collect();
        let mut mesh = Mesh::default();
        let mut add_quad = |corners: [Vec3A; 4], distances: [f64; 2], depth: f32| {
            let first = mesh.vertices.len() as u32;
            let (width, v) = (corners[0].distance(corners[1]), -distances[0].fract() as f32);
            for (index, corner) in corners.into_iter().enumerate() {
                let uv = Vec2::new(width * (index % 2) as f32, v - depth * (index / 2) as f32);
                let attributes = VertexAttributes::at(distances[index / 2]);
                mesh.vertices.push(Vertex { attributes, ..Vertex::new(corner.into(), glam::Vec3::Y, uv) });
            }
            mesh.triangles.extend([[0, 2, 1], [1, 2, 3]].map(|triangle| triangle.map(|corner| first + corner)));
        };
        for ([back, ahead], [from, to]) in outlines.array_windows().zip(self.rings.array_windows()) {
            for (side, next) in (0..4).map(|side| (side, (side + 1) % 4)) {
                let distances = [from.distance, to.distance];
                add_quad(
                    [back[side], back[next], ahead[side], ahead[next]],
                    distances,
                    (to.distance - from.distance) as f32,
                );
            }
        }
        for end in End::BOTH.into_iter().filter(|&end| caps[end]) {
            let ([a, b, c, d], ring) = (outlines[end.index_in(&outlines)], self.rings[end.index_in(self.rings)]);
            add_quad(end.pick([a, d, b, c], [d, a, c, b]), [ring.distance; 2], a.distance(b));
        }
        mesh.repair(true);
        mesh
    }
}
