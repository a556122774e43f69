//! The layer that draws nothing, and says how the ground under the strip is to be shaped.

use glam::{FloatExt, Vec2};
use splineworks_mesh::{Planner, content};
use splineworks_path::{Interval, MAX_SIZE, Path, Problem, Result, Warnings, problem, step_at};

use super::{Layer, LayerContext, LayerKind, Role, Style};
use crate::sweep::Sweep;

const MAX_SECTION_POINTS: usize = 64;
const MAX_REACH: f64 = 500.0;
const SLOPES: Interval = Interval::new(1f64.to_radians(), 89f64.to_radians());
/// However wide the strip's own triangles are, a twist is followed in this many steps across.
const STRIPS: usize = 8;
/// Metres. However short `max_segment_length` is, it puts a bed's cross-sections no closer together than this.
const MIN_STEP: f64 = 0.01;
/// Metres. The least that the ground stays below a road.
const MIN_CLEARANCE: f32 = 0.01;
/// A fraction of the width. Columns of a bed that are closer together are one.
const SAME_COLUMN: f32 = 1e-3;
/// A fraction of the width. A kerb has two heights in one place, so heights are read this far to each side.
const BESIDE_COLUMN: f32 = 2e-3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GroundMode {
    #[default]
    CutAndFill,
    Bridge,
    Tunnel,
}

content!(enum GroundMode);

#[derive(Clone, Debug)]
pub struct GroundLayer {
    pub mode: GroundMode,
    pub shoulder: f64,
    pub depth: f64,
    /// In radians.
    pub cut_slope: f64,
    pub fill_slope: f64,
    pub slope_reach: f64,
    /// (across, up), added to the bed.
    pub cross_section: Vec<Vec2>,
    pub tunnel_height: f64,
    /// Negative paints nothing.
    pub texture: i64,
    pub clear_foliage: bool,
}

content!(GroundLayer {
    mode,
    shoulder,
    depth,
    cut_slope,
    fill_slope,
    slope_reach,
    cross_section,
    tunnel_height,
    texture,
    clear_foliage
});

impl Default for GroundLayer {
    fn default() -> Self {
        Self {
            mode: GroundMode::CutAndFill,
            shoulder: 1.0,
            depth: 0.05,
            cut_slope: 34f64.to_radians(),
            fill_slope: 34f64.to_radians(),
            slope_reach: 30.0,
            cross_section: Vec::new(),
            tunnel_height: 6.0,
            texture: -1,
            clear_foliage: true,
        }
    }
}

/// What is done to the ground round a bed.
#[derive(Clone, Copy, Debug)]
pub struct Grading {
    pub mode: GroundMode,
    /// The rise of a cut, and the fall of a fill, in one metre.
    pub slopes: Vec2,
    pub reach: f32,
    pub texture: Option<u8>,
    pub clears_foliage: bool,
    /// It is dug for a stream or a ditch, which a road crosses on fill.
    pub is_channel: bool,
}

/// One line along a bed.
#[derive(Clone, Copy, Debug)]
pub struct BedColumn {
    /// In the deck's section.
    pub point: Vec2,
    /// How far the ground may rise above the bed before it shows through a road. Infinite where no road is above.
    pub headroom: f32,
}

/// A ground layer, fitted to the rest of its style.
pub struct Formation {
    /// The deck's sweep, which gives the rings.
    pub sweep: Sweep,
    /// From left to right.
    pub columns: Vec<BedColumn>,
    pub shoulder: f32,
    pub tunnel_height: f32,
    /// How far the bed is below the deck's edges.
    pub sink: f32,
    pub grading: Grading,
}

impl LayerKind for GroundLayer {
    fn plan(&self, _context: &LayerContext, planner: &mut Planner) -> Result<()> {
        self.checked(&mut planner.warnings).map(drop)
    }

    fn role(&self) -> Role<'_> {
        Role::Ground(self)
    }
}

fn height_at(line: &[Vec2], x: f32) -> f32 {
    let ([left, right], fraction) = step_at(line, |point| point.x.into(), x.into());
    line[left].y.lerp(line[right].y, fraction as f32)
}

impl GroundLayer {
    /// Its section must have been checked.
    fn is_channel(&self) -> bool {
        height_at(&self.cross_section, 0.5) < 0.0
    }

    /// A copy with its settings in range, and its section sorted from left to right and covering the whole strip.
    fn checked(&self, warnings: &mut Warnings) -> Result<Self> {
        let mut section = self.cross_section.clone();
        if section.len() > MAX_SECTION_POINTS {
            let count = section.len();
            return Err(Problem::new(format!(
                "cross_section has {count} points, over the limit of {MAX_SECTION_POINTS}."
            )));
        }
        problem::finite("cross_section", bytemuck::cast_slice(&section))?;
        section.sort_by(|a, b| a.x.total_cmp(&b.x));
        if section.first().is_none_or(|first| first.x > 0.0) {
            section.insert(0, Vec2::ZERO);
        }
        if section[section.len() - 1].x < 1.0 {
            section.push(Vec2::X);
        }
        Ok(Self {
            shoulder: warnings.clamp("shoulder", self.shoulder, 0.0, MAX_REACH)?,
            depth: warnings.clamp("depth", self.depth, 0.0, MAX_SIZE)?,
            cut_slope: warnings.clamp("cut_slope", self.cut_slope, SLOPES.start, SLOPES.end)?,
            fill_slope: warnings.clamp("fill_slope", self.fill_slope, SLOPES.start, SLOPES.end)?,
            slope_reach: warnings.clamp("slope_reach", self.slope_reach, 0.1, MAX_REACH)?,
            tunnel_height: warnings.clamp("tunnel_height", self.tunnel_height, 0.0, MAX_REACH)?,
            texture: warnings.clamp("texture", self.texture as f64, -1.0, 31.0)? as i64,
            cross_section: section,
            ..*self
        })
    }
}

impl Style {
    pub fn ground_layers(&self) -> impl Iterator<Item = (&Layer, &GroundLayer)> {
        self.layers.iter().filter_map(|layer| match layer.kind.role() {
            Role::Ground(ground) => Some((layer, ground)),
            _ => None,
        })
    }

    pub fn shapes_ground(&self) -> bool {
        self.ground_layers().next().is_some()
    }

    pub fn is_tunnel(&self) -> bool {
        self.ground_layers().any(|(_, ground)| ground.mode == GroundMode::Tunnel)
    }

    /// Whether it digs a stream or a ditch.
    pub fn is_channel(&self) -> bool {
        let mut grounds = self.ground_layers().filter_map(|(_, ground)| ground.checked(&mut Warnings::default()).ok());
        grounds.any(|ground| ground.is_channel())
    }

    /// Fails if the layer or the deck is refused, which the spline itself warns of.
    pub fn formation(&self, layer: &GroundLayer, path: &Path) -> Result<Formation> {
        let ignored = &mut Warnings::default();
        let layer = layer.checked(ignored)?;
        let deck = self.deck(path)?;
        let width = self.width(ignored)?;
        let lift = deck.placing.offset.y;
        let depth = layer.depth as f32;
        let top = deck.sweep.shape.first_columns().iter().map(|column| column.position);
        let mut top: Vec<Vec2> = top.map(|point| Vec2::new(point.x / width + 0.5, point.y + lift)).collect();
        top.sort_by(|a, b| a.x.total_cmp(&b.x));
        let beside = deck.reach(&self.roadside_layers(path), [width; 2], 1.0) / width;

        let mut places: Vec<f32> = (0..=STRIPS).map(|strip| strip as f32 / STRIPS as f32).collect();
        places.extend(top.iter().chain(&layer.cross_section).map(|point| point.x).chain([-beside, 1.0 + beside]));
        places.sort_by(f32::total_cmp);
        places.dedup_by(|next, kept| *next - *kept < SAME_COLUMN);
        let column = |across: f32| {
            let surface = height_at(&top, across - BESIDE_COLUMN).min(height_at(&top, across + BESIDE_COLUMN));
            let crown = deck.layer.crown as f32 * (4.0 * across * (1.0 - across)).max(0.0);
            let bed = surface.min(crown) - depth;
            let own = height_at(&layer.cross_section, across);
            let is_under_road = own == 0.0 && (-beside - SAME_COLUMN..=1.0 + beside + SAME_COLUMN).contains(&across);
            BedColumn {
                point: Vec2::new((across - 0.5) * width, bed + own - lift),
                headroom: if is_under_road { (surface - bed - MIN_CLEARANCE).max(0.0) } else { f32::INFINITY },
            }
        };
        let edge = deck.point(0.0).y;
        let mut sweep = deck.sweep;
        // Skipping rings would let one moved point shift all those after it.
        sweep.accuracy.max_turn = 0.0;
        if sweep.accuracy.max_length > 0.0 {
            sweep.accuracy.max_length = sweep.accuracy.max_length.max(MIN_STEP);
        }
        Ok(Formation {
            sweep,
            columns: places.into_iter().map(column).collect(),
            shoulder: layer.shoulder as f32,
            tunnel_height: layer.tunnel_height as f32,
            sink: depth + (edge + lift).max(0.0),
            grading: Grading {
                mode: layer.mode,
                slopes: Vec2::new(layer.cut_slope.tan() as f32, layer.fill_slope.tan() as f32),
                reach: layer.slope_reach as f32,
                texture: u8::try_from(layer.texture).ok(),
                clears_foliage: layer.clear_foliage,
                is_channel: layer.is_channel(),
            },
        })
    }
}
