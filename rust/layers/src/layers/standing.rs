//! The lines along which a style's layers stand, which a network keeps out of its roads.

use glam::{Vec2, Vec3};
use splineworks_path::limits::Budget;
use splineworks_path::{Accuracy, Alignment, Interval, Limits, Path, ROAD_HARD_COS, Ring, RingLayout, Warnings};

use super::{Layer, Role, Style, TilesLayer};

/// Metres. Layers whose middles are nearer stop together, as a fence's posts and its rails must.
const SAME_LINE: f32 = 0.3;
/// Metres between a pier and the road that it steps clear of.
const PIER_ROOM: f32 = 0.5;
/// A line with more points is not kept clear.
const MAX_POINTS: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LayerCopy {
    /// The index in its style.
    pub layer: usize,
    pub mirrored: bool,
}

pub struct StandingLine {
    /// The layers that give way where it is blocked.
    pub copies: Vec<LayerCopy>,
    /// The least and greatest corner of their sections, from the line. A pier's reaches all the way down.
    pub section: [Vec2; 2],
    /// For piers, how much room they need round their middle.
    pub pier_radius: Option<f32>,
    /// Of its longest `gap_template`, or zero.
    pub gate_length: f64,
    /// It is in a stream or a ditch, where the fill of a road above is in its way too.
    pub is_in_channel: bool,
    alignment: Alignment,
}

impl Style {
    /// What lies along the middle of a road is its own affair, so a road has only its piers and what stands beside it.
    pub fn standing_lines(&self, path: &Path, is_road: bool) -> Vec<StandingLine> {
        let width = self.width as f32;
        let middle =
            |line: &StandingLine| line.alignment.sideways(width) + line.section[0].x.midpoint(line.section[1].x);
        let mut lines: Vec<StandingLine> = Vec::new();
        for (index, layer) in self.layers.iter().enumerate() {
            for line in layer.placing.sides().iter().filter_map(|&side| self.line_of(index, side, path, is_road)) {
                let is_same = |other: &&mut StandingLine| {
                    other.pier_radius.or(line.pier_radius).is_none()
                        && (middle(other) - middle(&line)).abs() < SAME_LINE
                };
                let Some(same) = lines.iter_mut().find(is_same) else {
                    lines.push(line);
                    continue;
                };
                let shift = Vec2::X * (line.alignment.sideways(width) - same.alignment.sideways(width));
                same.section =
                    [same.section[0].min(line.section[0] + shift), same.section[1].max(line.section[1] + shift)];
                same.gate_length = same.gate_length.max(line.gate_length);
                same.copies.extend(line.copies);
            }
        }
        lines
    }

    fn line_of(&self, index: usize, side: f32, path: &Path, is_road: bool) -> Option<StandingLine> {
        let layer = &self.layers[index];
        let context = self.context(layer, path, side).ok()?;
        let alignment = Alignment { offset: context.alignment.offset * Vec2::X, ..context.alignment };
        let raised = |section: [Vec2; 2]| section.map(|corner| corner + layer.placing.offset * Vec2::Y);
        let section = match layer.kind.role() {
            Role::Sweep(sweep) if sweep.keep_clear => {
                sweep.sweep(&context, &mut Warnings::default()).ok()?.shape.bounds()
            }
            Role::Tiles(tiles) if tiles.keep_clear => {
                let bounds = tiles.bounds()?;
                let [left, right] = match tiles.stretch_to_width {
                    true => [-0.5, 0.5].map(|across| across * context.width),
                    false if context.mirrored => [-bounds.max.x, -bounds.min.x],
                    false => [bounds.min.x, bounds.max.x],
                };
                let section = [Vec2::new(left, bounds.min.y), Vec2::new(right, bounds.max.y)];
                if tiles.reach_ground && !tiles.fills_slots() {
                    let pier_radius = Some(0.5 * bounds.size().z + PIER_ROOM);
                    return Some(StandingLine {
                        copies: self.bents(tiles),
                        section: raised(section),
                        pier_radius,
                        gate_length: 0.0,
                        is_in_channel: false,
                        alignment,
                    });
                }
                section
            }
            _ => return None,
        };
        let copies = vec![LayerCopy { layer: index, mirrored: context.mirrored }];
        let gate_length = if let Role::Tiles(tiles) = layer.kind.role() { tiles.gate_length() } else { 0.0 };
        let stands = !is_road || context.roadside(section.map(|corner| corner.x)).is_some();
        let is_in_channel = self.is_channel();
        stands.then(|| StandingLine {
            copies,
            section: raised(section),
            pier_radius: None,
            gate_length,
            is_in_channel,
            alignment,
        })
    }

    /// The piers and crossheads that are spaced as some piers are, and so must step with them.
    fn bents(&self, piers: &TilesLayer) -> Vec<LayerCopy> {
        let is_part = |layer: &Layer| match layer.kind.role() {
            Role::Tiles(tiles) => {
                (tiles.tile_length, tiles.count, tiles.anchor) == (piers.tile_length, piers.count, piers.anchor)
                    && tiles.keep_clear
                    && (tiles.reach_ground || layer.placing.offset.y < 0.0)
            }
            _ => false,
        };
        let layers = self.layers.iter().enumerate().filter(|(_, layer)| is_part(layer));
        layers
            .flat_map(|(index, layer)| {
                layer.placing.sides().iter().map(move |&side| LayerCopy { layer: index, mirrored: side < 0.0 })
            })
            .collect()
    }
}

impl StandingLine {
    /// How far it may be from the path.
    pub fn reach(&self, path: &Path) -> f32 {
        let radius = self.section[0].x.abs().max(self.section[1].x.abs()) + self.pier_radius.unwrap_or(0.0);
        self.alignment.section_size(path, radius, 0.0).reach
    }

    /// The distances within a range between which it is straight, each with the places of its left and right side.
    pub fn trace(&self, path: &Path, range: Interval, accuracy: &Accuracy) -> Vec<(f64, [Vec3; 2])> {
        let size = self.alignment.section_size(path, 0.0, 0.0);
        let layout = RingLayout::new(path, self.alignment, size, path.range(), ROAD_HARD_COS, accuracy);
        let budget = Budget::new(Limits { triangles: MAX_POINTS, ..Limits::default() }, 1);
        let accuracy = Accuracy { max_length: 0.0, ..*accuracy };
        let stations = layout.stations(range, &accuracy, std::iter::empty(), &budget).unwrap_or_default();
        let sides = |ring: &Ring| self.section.map(|corner| ring.position(corner * Vec2::X).into());
        layout.rings(&stations).iter().map(|ring| (ring.distance, sides(ring))).collect()
    }
}
