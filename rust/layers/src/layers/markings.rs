//! The lines between a road's lanes.

use std::collections::BTreeMap;

use glam::Vec3;
use splineworks_mesh::content;
use splineworks_mesh::paint::{DashPattern, Row, dashes};
use splineworks_mesh::{MaterialId, Mesh, Planner};
use splineworks_path::{Interval, MAX_SIZE, Path, Result, Ring, Side, Warnings};

use super::deck::Deck;
use super::{LayerContext, LayerKind, Role};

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
    /// left to right. Nobody overtakes across the middle of a road with lanes to spare.
    pub fn pattern(&self, index: usize, lanes: [usize; 2]) -> DashPattern {
        let gap = if index == lanes[Side::Left] && lanes != [1, 1] { 0.0 } else { self.dash_gap };
        DashPattern { dash: self.dash_length, gap }
    }

    /// A line that is `inward` metres to the right of a fraction of the width.
    fn rows(&self, (deck, path): (&Deck, &Path), rings: &[Ring], across: f64, inward: f64) -> Vec<Row> {
        let drawn = deck.point(1.0).x - deck.point(0.0).x;
        let row = |ring: &Ring| {
            let width = f64::from(drawn * ring.square_axes().0[0].length());
            let edge = |side: f64| deck.point(across + (inward + side * self.line_width) / width);
            let edges = [-0.5, 0.5].map(|side| Vec3::from(deck.sweep.position(path, ring, edge(side))));
            Row { distance: ring.distance, edges }
        };
        rings.iter().map(row).collect()
    }
}

impl LayerKind for MarkingsLayer {
    fn plan(&self, context: &LayerContext, planner: &mut Planner) -> Result<()> {
        let (this, deck) = (self.checked(&mut planner.warnings)?, context.style.deck(context.path)?);
        let [forward, backward] = context.style.lane_counts(&mut planner.warnings);
        let lanes = if context.keeps_left { [forward, backward] } else { [backward, forward] };
        let count = forward + backward;
        let between = (1..count).map(|index| (index as f64 / count as f64, 0.0, this.pattern(index, lanes)));
        let edges = [(0.0, this.inset(), DashPattern::UNBROKEN), (1.0, -this.inset(), DashPattern::UNBROKEN)];
        let lines: Vec<_> = between.chain(edges.into_iter().filter(|_| this.edge_lines)).collect();

        let (mut meshes, mut triangles) = (BTreeMap::<usize, Mesh>::new(), 0);
        for part in context.extent.without(&context.gaps()).filter(|part| part.length() > 0.1) {
            let rings = deck.sweep.rings(context.path, part, &planner.budget(2 * lines.len()))?;
            for &(across, inward, pattern) in &lines {
                triangles += 2 * (dashes(part, pattern).len().min(1 << 40) + rings.len());
                planner.check_room(triangles, 0)?;
                let rows = this.rows((&deck, context.path), &rings, across, inward);
                for dash in dashes(part, pattern) {
                    let mut rest = dash.intersection(planner.visible);
                    for end in planner.cuts(rest).chain([rest.end]) {
                        let piece = Interval::new(rest.start, end);
                        if piece.length() > 0.01 {
                            meshes.entry(planner.chunk_at(piece.middle())).or_default().paint(&rows, piece);
                            rest.start = end;
                        }
                    }
                }
            }
        }
        meshes.into_iter().try_for_each(|(chunk, mesh)| planner.add(chunk, this.material, mesh.into(), false))
    }

    fn role(&self) -> Role<'_> {
        Role::Markings(self)
    }
}
