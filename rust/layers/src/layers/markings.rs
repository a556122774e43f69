//! The lines between a road's lanes.

use std::collections::BTreeMap;

use glam::Vec2;
use splineworks_mesh::content;
use splineworks_mesh::paint::{DashPattern, Row, Stripe, dashes};
use splineworks_mesh::{MaterialId, Mesh, Planner};
use splineworks_path::{Interval, MAX_SIZE, Path, Result, Ring, Side, Warnings};

use super::deck::Deck;
use super::{LayerContext, LayerKind, Role};

/// Metres. A shorter length of road between gaps gets no lines.
const MIN_PAINTED_LENGTH: f64 = 0.1;
/// Metres. A chunk's border does not cut a shorter piece off a dash.
const MIN_DASH_PIECE: f64 = 0.01;

/// As a fraction: widths that differ by less are the same but for rounding.
const WIDTH_ROUNDING: f32 = 1e-6;

/// One painted line along a road.
struct Polyline {
    /// A fraction of the deck's width from its left edge.
    across: f64,
    /// Metres to the right of `across`.
    offset: f64,
    pattern: DashPattern,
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

    /// The dash and gap of the line that has `index` lanes on its left. `lanes` are those that run each way, from
    /// left to right. The centre line is unbroken, unless there is one lane each way.
    pub fn pattern(&self, index: usize, lanes: [usize; 2]) -> DashPattern {
        let gap = if index == lanes[Side::Left] && lanes != [1, 1] { 0.0 } else { self.dash_gap };
        DashPattern { dash: self.dash_length, gap }
    }

    /// The left and right edge of a line on each ring.
    fn rows(&self, deck: &Deck, path: &Path, rings: &[Ring], line: &Polyline) -> Vec<Row> {
        let drawn = deck.point(1.0).x - deck.point(0.0).x;
        let edges_at = |width: f32| {
            let edge = |side: f64| deck.point(line.across + (line.offset + side * self.line_width) / f64::from(width));
            [edge(-0.5), edge(0.5)]
        };
        let drape = deck.sweep.drape(path);
        let mut rows = Vec::with_capacity(rings.len());
        let (mut known_width, mut edges) = (0.0, [Vec2::ZERO; 2]);
        for ring in rings {
            let ([right, _], _) = ring.square_axes();
            let width = drawn * right.length();
            if (width - known_width).abs() > WIDTH_ROUNDING * width {
                (known_width, edges) = (width, edges_at(width));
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
        let deck = context.style.deck(context.path)?;
        let [forward, backward] = context.style.lane_counts(&mut planner.warnings);
        let lanes = if context.keeps_left { [forward, backward] } else { [backward, forward] };
        let count = forward + backward;
        let between = |index: usize| Polyline {
            across: index as f64 / count as f64,
            offset: 0.0,
            pattern: this.pattern(index, lanes),
        };
        let mut lines: Vec<Polyline> = (1..count).map(between).collect();
        if this.edge_lines {
            lines.push(Polyline { across: 0.0, offset: this.inset(), pattern: DashPattern::UNBROKEN });
            lines.push(Polyline { across: 1.0, offset: -this.inset(), pattern: DashPattern::UNBROKEN });
        }

        let layout = deck.sweep.layout(context.path, context.path.range());
        let mut meshes = BTreeMap::<usize, Mesh>::new();
        let mut triangles = 0;
        for part in context.extent.without(&context.gaps()).filter(|part| part.length() > MIN_PAINTED_LENGTH) {
            let budget = planner.budget(2 * lines.len());
            let rings = planner.rings(&layout, part, deck.sweep.accuracy, std::iter::empty(), &budget)?;
            for line in &lines {
                triangles += 2 * (dashes(part, line.pattern).len().min(1 << 40) + rings.len());
                planner.check_room(triangles, 0)?;
                let rows = this.rows(&deck, context.path, &rings, line);
                let mut stripe = Stripe::new(&rows);
                for dash in dashes(part, line.pattern) {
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
