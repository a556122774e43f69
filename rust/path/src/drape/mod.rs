//! Lays a path on the ground. A [`ProbeGrid`] lists the places to probe, the host answers them in one
//! batch, and the answers make a new path.

mod filters;
mod holes;
mod rays;
mod roofs;

use glam::{Affine3A, Vec3, Vec3A};
pub use rays::{Hit, RayCaster, ground_heights};
pub use roofs::{Scenery, pass_under_roofs};

use crate::layout::{Accuracy, Alignment, ROAD_HARD_COS, Ring, RingLayout};
use crate::limits::{Budget, Limits, MAX_PROBES};
use crate::measured::{HeightGrid, InnerGround, Path, Raised, Station};
use crate::points::Attribute;
use crate::problem::{MAX_SIZE, Problem, Result, Warnings};

const NO_GROUND: &str =
    "no ground was found, so the path keeps its own height. Check terrain_mask, terrain_reach or terrain_node.";
/// In metres: the least `terrain_spacing`.
const MIN_SPACING: f64 = 1e-3;
/// As a fraction of the width: a column nearer to the middle than this is left to the middle one.
const MIDDLE_CLEARANCE: f32 = 1e-4;
/// As a fraction of the width: columns closer together than this are merged.
const MIN_COLUMN_SPACING: f32 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Terrain {
    pub offset: f64,
    /// The greatest distance along the path between probes.
    pub spacing: f64,
    /// Rests the strip on its highest probe instead of bending it across.
    pub level_across: bool,
    /// The length over which heights are averaged. Zero is off.
    pub smoothing: f64,
    /// In radians. Zero is off.
    pub max_slope: f64,
    /// The longest dip that is bridged. Zero is off.
    pub bridge_length: f64,
}

impl Default for Terrain {
    fn default() -> Self {
        Self { offset: 0.0, spacing: 1.0, level_across: false, smoothing: 0.0, max_slope: 0.0, bridge_length: 0.0 }
    }
}

impl Terrain {
    /// How far along the path the ground at one place has an effect. Ramps have no limit, so a tall one is assumed.
    pub fn reach(&self) -> f64 {
        const TALLEST_RAMP: f64 = 10.0;
        let ramp = if self.max_slope > 0.0 { TALLEST_RAMP / self.max_slope.min(1.5).tan() } else { 0.0 };
        [2.0 * self.spacing, holes::MAX_HOLE, 0.5 * self.smoothing, self.bridge_length, ramp]
            .map(|reach| reach.max(0.0))
            .iter()
            .sum()
    }
}

/// A line across a strip.
#[derive(Clone, Copy)]
struct Transect {
    middle: Vec3A,
    /// From the left edge to the right.
    across: Vec3A,
}

impl Transect {
    fn of(ring: &Ring) -> Self {
        Self { middle: ring.origin.into(), across: ring.x.into() }
    }

    #[inline(always)]
    fn at(&self, fraction: f32) -> Vec3A {
        self.middle + self.across * fraction
    }
}

pub struct ProbeGrid {
    /// One for each row.
    transects: Vec<Transect>,
    terrain: Terrain,
    accuracy: Accuracy,
    rows: Vec<Station>,
    columns: Vec<f32>,
}

/// A layout whose rings have an x axis one width long.
fn strip_layout<'a>(path: &'a Path, columns: &[f32], accuracy: &Accuracy) -> RingLayout<'a> {
    let alignment = Alignment { drawn_width: Some(1.0), ..Alignment::default() };
    let widest_gap = columns.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f32::max);
    let section_size = alignment.section_size(path, columns[0].abs().max(columns[columns.len() - 1]), widest_gap);
    RingLayout::new(path, alignment, section_size, path.range(), ROAD_HARD_COS, accuracy)
}

/// A fold has no early exit, so the compiler can vectorise it.
fn has_holes(heights: &[f32]) -> bool {
    heights.iter().fold(false, |any, height| any | height.is_nan())
}

impl ProbeGrid {
    /// `columns` are the fractions of the width, from the middle, at which layers need the ground.
    pub fn new(
        path: &Path,
        terrain: &Terrain,
        mut columns: Vec<f32>,
        accuracy: Accuracy,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let terrain = Terrain {
            offset: warnings.clamp("terrain_offset", terrain.offset, -MAX_SIZE, MAX_SIZE)?,
            spacing: warnings.clamp("terrain_spacing", terrain.spacing, MIN_SPACING, MAX_SIZE)?,
            smoothing: warnings.clamp("terrain_smoothing", terrain.smoothing, 0.0, MAX_SIZE)?,
            max_slope: warnings.clamp("terrain_max_slope", terrain.max_slope, 0.0, std::f64::consts::FRAC_PI_2)?,
            bridge_length: warnings.clamp("terrain_bridge_length", terrain.bridge_length, 0.0, MAX_SIZE)?,
            ..*terrain
        };
        columns.retain(|across| (MIDDLE_CLEARANCE..MAX_SIZE as f32).contains(&across.abs()));
        columns.extend([-0.5, 0.0, 0.5]);
        columns.sort_by(f32::total_cmp);
        columns.dedup_by(|next, kept| *next - *kept < MIN_COLUMN_SPACING);

        let accuracy = Accuracy { max_length: terrain.spacing, ..accuracy };
        let layout = strip_layout(path, &columns, &accuracy);
        let budget = Budget::new(Limits { triangles: MAX_PROBES, ..Limits::default() }, columns.len());
        let rows =
            layout.stations(path.range(), &accuracy, path.cuts.range.ends().into_iter(), &budget).map_err(|_| {
                Problem::new(format!(
                    "The terrain would need more than {MAX_PROBES} probes. Raise terrain_spacing, or split the spline."
                ))
            })?;
        Ok(Self { transects: layout.map_arriving_rings(&rows, Transect::of), terrain, accuracy, rows, columns })
    }

    /// A square lattice over all that this grid's path encloses, as seen along `up`.
    #[must_use]
    pub fn inside(&self, up: Vec3) -> Self {
        /// A larger area gets a coarser lattice than `terrain_spacing` asks for.
        const MAX_SIDE: f32 = 400.0;
        let up = Vec3A::from(up);
        let (x, y) = up.any_orthonormal_pair();
        let places =
            self.transects.iter().map(|row| Vec3A::new(row.middle.dot(x), row.middle.dot(y), row.middle.dot(up)));
        let (low, high) = places.fold((Vec3A::MAX, Vec3A::MIN), |(low, high), at| (low.min(at), high.max(at)));
        let spacing = (self.terrain.spacing as f32).max((high - low).truncate().max_element() / MAX_SIDE);
        let [first, last] = [(low / spacing).floor(), (high / spacing).ceil()];
        let steps = (last - first).min(Vec3A::splat(MAX_SIDE + 2.0)).as_uvec3();
        let row = |step: u32| Transect {
            middle: (x * first.x + y * (first.y + step as f32)) * spacing + up * low.z.midpoint(high.z),
            across: x * spacing,
        };
        Self {
            transects: (0..=steps.y).map(row).collect(),
            columns: (0..=steps.x).map(|step| step as f32).collect(),
            rows: Vec::new(),
            ..*self
        }
    }

    /// The path, with the ground that the probes of an `inside` grid have found.
    pub fn with_inner_ground(&self, path: &Path, up: Vec3, rises: &[f32]) -> Path {
        let found =
            self.probes(Affine3A::IDENTITY).into_iter().zip(rises).filter(|(_, rise)| rise.abs() < MAX_SIZE as f32);
        let places = found.map(|(probe, rise)| probe + up * (rise + self.terrain.offset as f32)).collect();
        let ground = InnerGround { places, spacing: self.transects[0].across.length() };
        let mut path = path.clone();
        path.inner_ground = Some(ground.into());
        path
    }

    /// The places to probe, row by row, in the space that `transform` leads to from the path's.
    pub fn probes(&self, transform: Affine3A) -> Vec<Vec3> {
        let mut probes = Vec::with_capacity(self.probe_count());
        for transect in &self.transects {
            probes.extend(
                self.columns.iter().map(|&across| Vec3::from(transform.transform_point3a(transect.at(across)))),
            );
        }
        probes
    }

    pub fn probe_count(&self) -> usize {
        self.transects.len() * self.columns.len()
    }

    /// How many probes are in each row.
    pub fn column_count(&self) -> usize {
        self.columns.len()
    }

    /// The world's up in the path's space, and how far along that the ground is from each probe. `heights` is given the
    /// probes in the world's space.
    pub fn rises(
        &self,
        to_world: Affine3A,
        heights: impl FnOnce(&[Vec3]) -> Option<Vec<f32>>,
    ) -> Option<(Vec3, Vec<f32>)> {
        let up = to_world.inverse().transform_vector3(Vec3::Y);
        let (unit_up, scale) = (up.try_normalize()?, up.length());
        let probes = self.probes(to_world);
        let heights = heights(&probes)?;
        Some((unit_up, heights.into_iter().zip(probes).map(|(height, probe)| (height - probe.y) * scale).collect()))
    }

    /// `rises` holds how far along the unit vector `up` the ground is from each probe, or NaN where there is none.
    pub fn drape(&self, path: &Path, up: Vec3, rises: &[f32], warnings: &mut Warnings) -> Path {
        let count = self.columns.len();
        let middle = self.middle_column();

        let mut rises: Vec<f32> = rises
            .iter()
            .map(|&rise| if rise.abs() < MAX_SIZE as f32 { rise + self.terrain.offset as f32 } else { f32::NAN })
            .collect();
        if has_holes(&rises) {
            self.fill_holes(path, up, &mut rises, warnings);
        }
        if self.terrain.level_across {
            for row in rises.chunks_exact_mut(count) {
                row.fill(row.iter().copied().fold(f32::NAN, f32::max));
            }
        }
        self.apply_filters(path, up, &mut rises);
        for (row, station) in rises.chunks_exact_mut(count).zip(&self.rows) {
            let weight = path.channels[Attribute::Conform].at(station.distance).value;
            if weight != 1.0 {
                row.iter_mut().for_each(|rise| *rise *= weight);
            }
        }
        if path.closed {
            let last_row = rises.len() - count;
            rises.copy_within(..count, last_row);
        }

        let centre: Vec<f32> = rises.iter().skip(middle).step_by(count).copied().collect();
        let Some(Raised { path: mut draped, distances }) = path.raised(&self.rows, up.into(), &centre) else {
            return path.clone();
        };
        if !self.terrain.level_across {
            let mut span = 0;
            let mut rows = Vec::with_capacity(distances.len());
            for &distance in &distances {
                rows.push(Station { distance, span: draped.span_near(&mut span, distance) as u32 });
            }
            let columns = self.columns.iter().copied().map(f64::from).collect();
            // Mitres are laid out differently on a path with heights, so the grid is set before its lifts are known.
            draped.heights = Some(HeightGrid { up: up.into(), rows: distances, columns, lifts: Vec::new() });
            let flat = strip_layout(&draped, &self.columns, &self.accuracy).map_arriving_rings(&rows, Transect::of);
            let mut lifts = rises;
            for ((probed, flat), lifts) in self.transects.iter().zip(flat).zip(lifts.chunks_exact_mut(count)) {
                let [drop, tilt] =
                    [probed.middle - flat.middle, probed.across - flat.across].map(|gap| gap.dot(up.into()));
                for (lift, &across) in lifts.iter_mut().zip(&self.columns) {
                    *lift += drop + tilt * across;
                }
            }
            if path.closed {
                let last_row = lifts.len() - count;
                lifts.copy_within(..count, last_row);
            }
            if let Some(heights) = &mut draped.heights {
                heights.lifts = lifts;
            }
        }
        draped
    }

    /// A copy of the path that records the height of the ground beneath. `rises` are as for `drape`.
    pub fn with_floor(&self, path: &Path, up: Vec3, rises: &[f32]) -> Path {
        let lifts =
            self.probes(Affine3A::IDENTITY).iter().zip(rises).map(|(probe, rise)| probe.dot(up) + rise).collect();
        let rows = self.rows.iter().map(|row| row.distance);
        let columns = self.columns.iter().copied().map(f64::from);
        let mut path = path.clone();
        path.floor = Some(HeightGrid { up: up.into(), rows: rows.collect(), columns: columns.collect(), lifts });
        path
    }

    fn middle_column(&self) -> usize {
        self.columns.partition_point(|&across| across < 0.0)
    }

    fn fill_holes(&self, path: &Path, up: Vec3, rises: &mut [f32], warnings: &mut Warnings) {
        self.filter_columns(path, up, rises, holes::bridge);
        for (row, station) in rises.chunks_exact_mut(self.columns.len()).zip(&self.rows) {
            holes::spread_across(row);
            if row[0].is_nan() {
                row.fill(0.0);
                if path.channels[Attribute::Conform].at(station.distance).value > 0.0
                    && path.cuts.owns(station.distance)
                {
                    warnings.at(path.point_near(station.distance), NO_GROUND);
                }
            }
        }
    }

    fn apply_filters(&self, path: &Path, up: Vec3, rises: &mut [f32]) {
        let Terrain { smoothing, max_slope, bridge_length, .. } = self.terrain;
        if smoothing + max_slope + bridge_length == 0.0 {
            return;
        }
        self.filter_columns(path, up, rises, |heights, run| {
            if bridge_length > 0.0 {
                filters::bridge(heights, run, bridge_length, self.columns.len());
            }
            if max_slope > 0.0 {
                filters::limit_slope(heights, run, max_slope.tan());
            }
            if smoothing > 0.0 {
                filters::smooth(heights, run, smoothing);
            }
        });
    }

    /// Gives `filter` the heights along each column, and the horizontal distance to each.
    fn filter_columns(&self, path: &Path, up: Vec3, rises: &mut [f32], filter: impl Fn(&mut [f64], &[f64])) {
        let count = self.columns.len();
        let lap = self.rows.len() - usize::from(path.closed);
        // A loop is filtered over three laps, so that the middle one has no ends.
        let (steps, first) = if path.closed { (3 * lap, lap) } else { (lap, 0) };
        let probe = |step: usize, column: usize| Vec3::from(self.transects[step % lap].at(self.columns[column]));
        let middle = self.middle_column();
        let mut run = vec![0.0; steps];
        for step in 1..steps {
            run[step] = run[step - 1]
                + f64::from((probe(step, middle) - probe(step - 1, middle)).reject_from_normalized(up).length());
        }
        for column in 0..count {
            let own = |step: usize| f64::from(probe(step, column).dot(up));
            let mut heights: Vec<f64> =
                (0..steps).map(|step| own(step) + f64::from(rises[step % lap * count + column])).collect();
            filter(&mut heights, &run);
            for row in 0..self.rows.len() {
                rises[row * count + column] = (heights[first + row] - own(row)) as f32;
            }
        }
    }
}
