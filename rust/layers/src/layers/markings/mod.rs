//! The paint on a road: the lines between its lanes, their arrows, and hatching.

mod symbols;

use std::collections::BTreeMap;

use glam::Vec2;
use splineworks_mesh::content;
use splineworks_mesh::paint::{DashPattern, Row, Stripe, dashes};
use splineworks_mesh::{MaterialId, Mesh, Planner};
use splineworks_path::{End, Interval, LaneRun, MAX_LANES, MAX_SIZE, Path, Result, Ring, Side, Warnings};

use super::deck::Deck;
use super::{LaneLine, LaneRow, LayerContext, LayerKind, LineKind, Role};

/// Metres. A shorter length of road between gaps gets no lines.
const MIN_PAINTED_LENGTH: f64 = 0.1;
/// Metres. A chunk's border does not cut a shorter piece off a dash.
const MIN_DASH_PIECE: f64 = 0.01;

/// As a fraction: widths that differ by less are the same but for rounding.
const WIDTH_ROUNDING: f32 = 1e-6;

/// One painted line along a road.
#[derive(Clone, Copy, PartialEq)]
struct Line {
    boundary: usize,
    /// Metres to the right of that.
    offset: f64,
    pattern: DashPattern,
}

/// What the paint of one segment is laid on.
struct Canvas<'a> {
    deck: Deck,
    path: &'a Path,
    row: LaneRow<'a>,
}

impl Canvas<'_> {
    fn across(&self, boundary: usize, distance: f64) -> f64 {
        match boundary {
            0 => 0.0,
            _ if boundary >= self.row.0.len() => 1.0,
            _ => self.row.boundary(boundary, &self.path.taper_at(distance), distance),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct MarkingsLayer {
    pub material: MaterialId,
    pub line_width: f64,
    pub dash_length: f64,
    pub dash_gap: f64,
    pub edge_lines: bool,
    /// Junctions get a crossing for people on this road's arms.
    pub crossings: bool,
}

content!(MarkingsLayer { material, line_width, dash_length, dash_gap, edge_lines, crossings });

impl Default for MarkingsLayer {
    fn default() -> Self {
        Self {
            material: MaterialId::default(),
            line_width: 0.12,
            dash_length: 2.0,
            dash_gap: 4.0,
            edge_lines: false,
            crossings: false,
        }
    }
}

impl MarkingsLayer {
    pub fn checked(&self, warnings: &mut Warnings) -> Result<Self> {
        Ok(Self {
            line_width: warnings.clamp("line_width", self.line_width, 0.01, 2.0)?,
            dash_length: warnings.clamp("dash_length", self.dash_length, 0.1, MAX_SIZE)?,
            dash_gap: warnings.clamp("dash_gap", self.dash_gap, 0.0, MAX_SIZE)?,
            ..*self
        })
    }

    /// From the road's edge to the middle of an edge line.
    pub fn inset(&self) -> f64 {
        2.5 * self.line_width
    }

    pub fn dashed(&self) -> DashPattern {
        DashPattern { dash: self.dash_length, gap: self.dash_gap }
    }

    pub fn pattern(&self, kind: LineKind) -> DashPattern {
        if matches!(kind, LineKind::Lane | LineKind::BrokenCentre) { self.dashed() } else { DashPattern::UNBROKEN }
    }

    /// Each line, and how far it runs unchanged.
    fn lines(&self, Canvas { path, row, .. }: &Canvas) -> Vec<(Line, Interval)> {
        let mut lines: Vec<(Line, Interval)> = Vec::new();
        for LaneRun { range, hidden } in path.lane_runs() {
            for LaneLine { boundary, kind, inset } in row.lines(hidden) {
                let line = Line { boundary, offset: inset * self.inset(), pattern: self.pattern(kind) };
                match lines
                    .iter_mut()
                    .rev()
                    .take(2 * MAX_LANES)
                    .find(|(known, so_far)| *known == line && so_far.end == range.start)
                {
                    Some((_, so_far)) => so_far.end = range.end,
                    None => lines.push((line, range)),
                }
            }
        }
        if self.edge_lines {
            let edge =
                |boundary, offset| (Line { boundary, offset, pattern: DashPattern::UNBROKEN }, Interval::EVERYTHING);
            lines.extend([edge(0, self.inset()), edge(MAX_LANES, -self.inset())]);
        }
        lines
    }

    /// The left and right edge of a line on each ring.
    fn rows(&self, canvas @ Canvas { deck, path, .. }: &Canvas, rings: &[Ring], line: &Line) -> Vec<Row> {
        let drawn = deck.point(1.0).x - deck.point(0.0).x;
        let edges_at = |width: f32, distance: f64| {
            let across = canvas.across(line.boundary, distance);
            let edge = |side: f64| deck.point(across + (line.offset + side * self.line_width) / f64::from(width));
            [edge(-0.5), edge(0.5)]
        };
        let drape = deck.sweep.drape(path);
        let mut rows = Vec::with_capacity(rings.len());
        let (mut known_width, mut edges) = (0.0, [Vec2::ZERO; 2]);
        for ring in rings {
            let ([right, _], _) = ring.square_axes();
            let width = drawn * right.length();
            if (width - known_width).abs() > WIDTH_ROUNDING * width || path.has_hidden_lanes() {
                (known_width, edges) = (width, edges_at(width, ring.distance));
            }
            let edges = [drape.position(ring, edges[Side::Left]), drape.position(ring, edges[Side::Right])];
            rows.push(Row { distance: ring.distance, edges });
        }
        rows
    }
}

impl LayerKind for MarkingsLayer {
    fn plan(&self, context: &LayerContext, planner: &mut Planner) -> Result<()> {
        let this = self.checked(&mut planner.warnings)?;
        let path = context.path;
        let canvas = Canvas { deck: context.style.deck(path)?, path, row: context.style.lane_row(context.keeps_left) };
        let (lines, sweep) = (this.lines(&canvas), &canvas.deck.sweep);
        let layout = sweep.layout(path, path.range());
        let mut meshes = BTreeMap::<usize, Mesh>::new();
        let mut triangles = 0;
        for part in context.extent.without(&context.gaps()).filter(|part| part.length() > MIN_PAINTED_LENGTH) {
            let budget = planner.budget(2 * (canvas.row.0.len() + 1));
            let rings = planner.rings(&layout, part, sweep.accuracy, std::iter::empty(), &budget)?;
            for (line, range) in &lines {
                let range = range.intersection(part);
                if range.length() < MIN_PAINTED_LENGTH {
                    continue;
                }
                let first = rings.partition_point(|ring| ring.distance <= range.start).saturating_sub(1);
                let rings =
                    &rings[first..(rings.partition_point(|ring| ring.distance < range.end) + 1).min(rings.len())];
                let quads = dashes(range, line.pattern).len().saturating_add(rings.len());
                triangles = quads.saturating_mul(2).saturating_add(triangles);
                planner.check_room(triangles, 0)?;
                let rows = this.rows(&canvas, rings, line);
                let mut stripe = Stripe::new(&rows);
                for dash in dashes(range, line.pattern) {
                    let mut rest = dash.intersection(planner.visible);
                    for end in planner.cuts(rest).chain([rest.end]) {
                        let piece = Interval::new(rest.start, end);
                        if piece.length() > MIN_DASH_PIECE {
                            stripe.paint(piece, meshes.entry(planner.chunk_at(piece.middle())).or_default());
                            rest.start = end;
                        }
                    }
                }
            }
            let mouths = End::BOTH.map(|end| {
                context
                    .junction_gaps
                    .iter()
                    .any(|gap| gap.at(end.opposite()) == part.at(end) && !context.passing.sides.contains(gap))
            });
            triangles += canvas.hatching_triangles(part);
            planner.check_room(triangles, 0)?;
            for symbol in canvas.arrows(part, mouths).chain(canvas.hatching(part, this.inset())) {
                if planner.shows(symbol.distance) {
                    canvas.paint(&symbol, &layout, meshes.entry(planner.chunk_at(symbol.distance)).or_default());
                }
            }
        }
        for (chunk, mesh) in meshes {
            planner.add(chunk, this.material, mesh.into(), false)?;
        }
        Ok(())
    }

    fn role(&self) -> Role<'_> {
        Role::Markings(self)
    }
}
