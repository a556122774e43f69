//! The beds under one spline.

use std::sync::Arc;

use glam::{Affine3A, FloatExt, Vec3, Vec3A};
use splineworks_layers::{Formation, Grading, GroundMode, Layer, Style};
use splineworks_mesh::{Content, ContentHasher, TrimFractions};
use splineworks_path::limits::Budget;
use splineworks_path::{Attribute, End, Interval, Limits, Path, Problem, Result, Ring, Segment, SegmentedPath};

use super::{StampCache, areas};
use crate::bed::{self, Bed, Corner};

/// In metres, the longest step between two cross-sections of a bed.
const MAX_STEP: f64 = 4.0;
/// Beds are kept short, so that an edit reshapes few tiles.
const MAX_STEPS_PER_BED: usize = 8;
const MAX_CORNERS: usize = 8_000_000;
/// In metres, how far the ground is opened in front of a tunnel.
const APRON: f32 = 8.0;
/// The cosine of 60 degrees. A road that leans further, as in a loop, gets no fill.
const LEVEL_COS: f32 = 0.5;
/// In metres. A run that loses more than this to its segment's end carries on in the next segment.
const SEAM_TOLERANCE: f64 = 1e-4;
/// In metres. A cross-section this close before a control point counts as on it.
const ANCHOR_TOLERANCE: f64 = 1e-6;
/// Keeps the axis of a ring that has shrunk to nothing from being divided by.
const MIN_AXIS_LENGTH: f32 = 1e-9;

/// All that the ground needs of a spline.
#[derive(Clone)]
pub struct Strip {
    pub spline_path: Arc<SegmentedPath>,
    pub style: Arc<Style>,
    /// From the spline's space to the grid's.
    pub to_grid: Affine3A,
    pub trim: TrimFractions,
    /// The ranges of distance where junctions take the spline's place.
    pub junction_gaps: Vec<Interval>,
    /// Those whose junctions have a roof.
    pub roofed_gaps: Vec<Interval>,
}

#[derive(Clone, Copy, PartialEq, Hash)]
enum EndKind {
    /// More of the same bed follows.
    Seam,
    Junction,
    RoofedJunction,
    Free,
}

/// Distances on a segment's path between which a layer has no gap.
struct Run {
    range: Interval,
    ends: [EndKind; 2],
}

/// The cross-sections along a run.
struct Sections {
    /// Every cross-section's corners, one after another.
    corners: Vec<Corner>,
    /// The cross-sections at which one bed ends and the next starts. Steps are counted afresh from each control point,
    /// so that an edit leaves distant beds as they were.
    breaks: Vec<usize>,
}

impl Strip {
    /// The range of distances that a layer covers, ignoring its gaps.
    pub(super) fn extent(spline_path: &SegmentedPath, trim: TrimFractions, layer: &Layer) -> Interval {
        layer.placing.ratios.intersection(trim.kept()).map(|fraction| fraction.clamp(0.0, 1.0) * spline_path.length())
    }

    pub(super) fn lay(&self, cache: &mut StampCache) -> Result<()> {
        let to_grid = self.to_grid;
        let placed_style = (self.style.fingerprint(), to_grid).fingerprint();
        for (number, (layer, ground)) in self.style.ground_layers().enumerate() {
            for segment in self.spline_path.segments.iter().filter(|segment| !segment.is_empty()) {
                let runs = self.runs(segment, layer);
                let mut hasher = ContentHasher::default();
                hasher.add(&(placed_style, number, segment.id));
                for run in &runs {
                    hasher.add(&(run.range.ends().map(f64::to_bits), run.ends));
                }
                cache.lay(hasher.finish(), |cache| {
                    let Ok(formation) = self.style.formation(ground, segment.path()) else { return Ok(()) };
                    if let Some(area) = self.style.area() {
                        if let Some(surface) = self.style.area_surface(segment.path()) {
                            areas::lay(&surface, area.placing.offset.y, &formation, to_grid, cache)?;
                        }
                        if !self.style.has_road_layer() {
                            return Ok(());
                        }
                    }
                    let builder = BedBuilder {
                        path: segment.path(),
                        formation,
                        to_grid,
                        cell_diagonal: cache.grid.cell().length(),
                    };
                    for run in &runs {
                        builder.lay(run, cache)?;
                    }
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    fn runs(&self, segment: &Segment, layer: &Layer) -> Vec<Run> {
        let spline_path = &self.spline_path;
        let path = segment.path();
        let extent = Self::extent(spline_path, self.trim, layer);
        let is_loop = spline_path.is_closed() && extent == spline_path.range();
        let reach = if is_loop { Interval::new(f64::MIN, f64::MAX) } else { extent.shifted(-segment.offset()) };
        let junction_gaps = spline_path.gaps_on(segment, &self.junction_gaps);
        let roofed_gaps = spline_path.gaps_on(segment, &self.roofed_gaps);
        let gaps = Interval::merged([path.gaps(layer.mask), junction_gaps.clone()].concat());
        let run = |whole: Interval| {
            let range = whole.clamped_to(path.cuts.range);
            let kind = |end: End| {
                let is_mouth_of = |gaps: &[Interval]| gaps.iter().any(|gap| gap.ends().contains(&whole.at(end)));
                if (whole.at(end) - range.at(end)).abs() > SEAM_TOLERANCE {
                    EndKind::Seam
                } else if is_mouth_of(&roofed_gaps) {
                    EndKind::RoofedJunction
                } else if is_mouth_of(&junction_gaps) {
                    EndKind::Junction
                } else {
                    EndKind::Free
                }
            };
            (range.length() > segment.margin.max(0.01)).then(|| Run { range, ends: End::BOTH.map(kind) })
        };
        reach.without(&gaps).filter_map(run).collect()
    }
}

/// Builds the beds of one ground layer on one path.
struct BedBuilder<'a> {
    path: &'a Path,
    formation: Formation,
    to_grid: Affine3A,
    /// In metres.
    cell_diagonal: f32,
}

fn moved(section: &[Corner], by: Vec3) -> Vec<Corner> {
    section.iter().map(|corner| corner + by.extend(0.0)).collect()
}

impl BedBuilder<'_> {
    /// How many corners a cross-section has: one for each column, and a shoulder at each side.
    fn stride(&self) -> usize {
        self.formation.columns.len() + 2
    }

    fn lay(&self, run: &Run, cache: &mut StampCache) -> Result<()> {
        let Formation { sweep, grading, tunnel_height, .. } = &self.formation;
        let stride = self.stride();
        let too_long = |_| Problem::new(format!("A ground layer needs over {MAX_CORNERS} vertices. Split its spline."));
        let budget = Budget::new(Limits { triangles: MAX_CORNERS, ..Limits::default() }, stride);
        budget.check(run.range.length() / MAX_STEP).map_err(too_long)?;
        let rings = sweep.rings(self.path, run.range, &budget).map_err(too_long)?;
        let Sections { mut corners, breaks } = self.sections(&rings);
        if !corners.iter().all(|corner| corner.is_finite()) {
            return Ok(());
        }
        for end in End::BOTH {
            let ring = &rings[end.index_in(&rings)];
            let outward = self.to_grid.transform_vector3(ring.forward).normalize_or_zero() * end.outward() as f32;
            let section = if end == End::Start { &corners[..stride] } else { &corners[corners.len() - stride..] };
            match (run.ends[end], grading.mode) {
                (EndKind::Seam | EndKind::RoofedJunction, _) => {}
                (_, GroundMode::Tunnel) => self.lay_mouth(section, outward, cache)?,
                (EndKind::Junction, _) => {}
                // Without this, the cells under the very end would sag.
                (EndKind::Free, _) => {
                    self.lay_end(section, outward * self.cell_diagonal, *grading, Vec::new(), cache)?
                }
            }
        }
        if grading.mode == GroundMode::Tunnel {
            for corner in &mut corners {
                corner.y += tunnel_height;
            }
        }
        let columns = &self.formation.columns;
        let headrooms = columns.array_windows().map(|[left, right]| match left.headroom.max(right.headroom) {
            f32::INFINITY => f32::INFINITY,
            _ => left.headroom.min(right.headroom),
        });
        let headrooms: Vec<f32> = [f32::INFINITY].into_iter().chain(headrooms).chain([f32::INFINITY]).collect();
        for &[first, last] in breaks.array_windows() {
            let corners = &corners[first * stride..(last + 1) * stride];
            let fingerprint = bed::fingerprint(corners, grading, bytemuck::cast_slice::<_, u8>(&headrooms));
            cache.add(fingerprint, |grid| ribbon(Bed::new(corners.to_vec(), *grading, grid), &headrooms))?;
        }
        Ok(())
    }

    fn sections(&self, rings: &[Ring]) -> Sections {
        let stride = self.stride();
        let anchors = &self.path.anchors;
        let mut corners = Vec::with_capacity(rings.len() * stride);
        let mut breaks = vec![0];
        let mut section = Vec::new();
        let mut anchor = anchors.partition_point(|&anchor| anchor <= rings[0].distance + ANCHOR_TOLERANCE);
        self.add_section(&rings[0], &mut corners);
        for [back, ring] in rings.array_windows() {
            let start = corners.len() - stride;
            let steps = ((ring.distance - back.distance) / MAX_STEP).ceil().max(1.0);
            section.clear();
            self.add_section(ring, &mut section);
            for step in 1..=steps as u32 {
                let fraction = f64::from(step) / steps;
                let number = corners.len() / stride;
                let distance = back.distance.lerp(ring.distance, fraction);
                // The fill follows the path's attribute, but stays off between two rings that both have none.
                let fill = self.fill_at(distance) * corners[start].w.max(section[0].w).ceil();
                for (column, corner) in section.iter().enumerate() {
                    corners.push(corners[start + column].lerp(*corner, fraction as f32).with_w(fill));
                }
                let passed =
                    anchors[anchor..].iter().take_while(|&&anchor| anchor <= distance + ANCHOR_TOLERANCE).count();
                anchor += passed;
                if passed > 0 || number - breaks[breaks.len() - 1] == MAX_STEPS_PER_BED {
                    breaks.push(number);
                }
            }
        }
        breaks.push(corners.len() / stride - 1);
        breaks.dedup();
        Sections { corners, breaks }
    }

    fn fill_at(&self, distance: f64) -> f32 {
        match self.formation.grading.mode {
            GroundMode::CutAndFill => self.path.channels[Attribute::Conform].at(distance).value.clamp(0.0, 1.0),
            GroundMode::Bridge => 0.0,
            GroundMode::Tunnel => 1.0,
        }
    }

    fn add_section(&self, ring: &Ring, corners: &mut Vec<Corner>) {
        let Formation { sweep, columns, shoulder, .. } = &self.formation;
        let [right, up] = [ring.x, ring.y].map(|axis| self.to_grid.transform_vector3a(axis.into()).normalize_or_zero());
        let fill = if up.y > LEVEL_COS { self.fill_at(ring.distance) } else { 0.0 };
        let at = |column: usize| self.to_grid.transform_point3a(sweep.position(self.path, ring, columns[column].point));
        // In a mitre the ring is skewed, so the shoulder must reach further along it to have the same width.
        let skew = Vec3A::from(ring.x).length() / ring.square_axes().0[0].length().max(MIN_AXIS_LENGTH);
        let beside = right * shoulder.max(self.cell_diagonal) * skew.min(4.0);
        corners.push((at(0) - beside).extend(fill));
        corners.extend((0..columns.len()).map(|column| at(column).extend(fill)));
        corners.push((at(columns.len() - 1) + beside).extend(fill));
    }

    /// Adds a bed that extends a cross-section straight on, with a rim across its far end for slopes to start from.
    fn lay_end(
        &self,
        section: &[Corner],
        by: Vec3,
        grading: Grading,
        holes: Vec<[Corner; 3]>,
        cache: &mut StampCache,
    ) -> Result<()> {
        let corners = [section.to_vec(), moved(section, by)].concat();
        cache.add(bed::fingerprint(&corners, &grading, holes.len()), |grid| {
            let mut bed = ribbon(Bed::new(corners, grading, grid), &vec![f32::INFINITY; section.len() - 1]);
            for corner in section.len() + 1..2 * section.len() {
                bed.add_rim(corner - 1, corner);
            }
            Bed { holes, ..bed }
        })
    }

    /// Opens a tunnel's mouth. The ground steps up from the floor to the cover within two cells, so those cells become
    /// holes. Behind them the ground is cut down to the cover, or the hole would show above the portal.
    fn lay_mouth(&self, section: &[Corner], outward: Vec3, cache: &mut StampCache) -> Result<()> {
        let [left, right] = [section[1], section[section.len() - 2]];
        let inward = (-2.0 * self.cell_diagonal * outward).extend(0.0);
        let holes = vec![[left, right, right + inward], [left, right + inward, left + inward]];
        let [floor, roof] =
            [GroundMode::CutAndFill, GroundMode::Bridge].map(|mode| Grading { mode, ..self.formation.grading });
        let cover: Vec<_> =
            moved(section, Vec3::Y * self.formation.tunnel_height).iter().map(|at| at.with_w(0.0)).collect();
        self.lay_end(
            &cover,
            -3.0 * self.cell_diagonal * outward,
            Grading { texture: None, ..roof },
            Vec::new(),
            cache,
        )?;
        self.lay_end(section, outward * APRON, floor, holes, cache)
    }
}

/// Joins each cross-section to the next, with a rim down both sides.
fn ribbon(mut bed: Bed, headrooms: &[f32]) -> Bed {
    let stride = headrooms.len() + 1;
    for back in (0..bed.corners.len() - stride).step_by(stride) {
        for (left, &headroom) in (back..).zip(headrooms) {
            bed.add_quad([left, left + 1, left + 1 + stride, left + stride], headroom);
        }
        for edge in [back, back + stride - 1] {
            bed.add_rim(edge, edge + stride);
        }
    }
    bed
}
