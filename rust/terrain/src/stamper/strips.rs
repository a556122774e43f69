//! The beds under one spline.

use std::sync::Arc;

use glam::{Affine3A, FloatExt, Vec3, Vec3A};
use splineworks_layers::{Formation, Grading, GroundMode, Layer, Style};
use splineworks_mesh::{Content, ContentHasher, TrimFractions};
use splineworks_path::limits::Budget;
use splineworks_path::{Attribute, End, Interval, Limits, Path, Problem, Result, Ring, Segment, SegmentedPath};

use super::StampCache;
use crate::bed::{self, Bed, Corner};

/// The most that a bed runs between two cross-sections, and the most steps that it has.
const STEP: f64 = 4.0;
const STEPS: usize = 8;
const MAX_CORNERS: usize = 8_000_000;
/// How far the ground is opened in front of a tunnel.
const APRON: f32 = 8.0;
/// The cosine of 60 degrees. What leans further is a stunt, and gets no fill.
const LEVEL_COS: f32 = 0.5;

/// All that the ground needs of a spline.
#[derive(Clone)]
pub struct Strip {
    pub spline_path: Arc<SegmentedPath>,
    pub style: Arc<Style>,
    /// From the spline's space to the grid's.
    pub to_grid: Affine3A,
    pub trim: TrimFractions,
    /// Where junctions take its place.
    pub openings: Vec<Interval>,
}

#[derive(Clone, Copy, PartialEq, Hash)]
enum EndKind {
    /// More of the same bed follows.
    Seam,
    Junction,
    Free,
}

/// Distances on a segment's path between which a layer has no gap.
struct Run {
    range: Interval,
    ends: [EndKind; 2],
}

impl Strip {
    /// The distances that a layer covers, but for its gaps.
    pub(super) fn extent(spline_path: &SegmentedPath, trim: TrimFractions, layer: &Layer) -> Interval {
        layer.placing.ratios.intersection(trim.kept()).map(|fraction| fraction.clamp(0.0, 1.0) * spline_path.length())
    }

    pub(super) fn lay(&self, cache: &mut StampCache) -> Result<()> {
        let to_grid = self.to_grid;
        let placed_style = (self.style.fingerprint(), to_grid).fingerprint();
        for (number, (layer, ground)) in self.style.ground_layers().enumerate() {
            for segment in self.spline_path.segments.iter().filter(|segment| !segment.is_empty()) {
                let parts = self.parts(segment, layer);
                let mut hasher = ContentHasher::default();
                hasher.add(&(placed_style, number, segment.id));
                parts.iter().for_each(|part| hasher.add(&(part.range.ends().map(f64::to_bits), part.ends)));
                cache.lay(hasher.finish(), |cache| {
                    let Ok(formation) = self.style.formation(ground, segment.path()) else { return Ok(()) };
                    let layer = Layout { path: segment.path(), formation, to_grid, cell: cache.grid.cell().length() };
                    parts.iter().try_for_each(|part| layer.lay(part, cache))
                })?;
            }
        }
        Ok(())
    }

    fn parts(&self, segment: &Segment, layer: &Layer) -> Vec<Run> {
        let (spline_path, path) = (&self.spline_path, segment.path());
        let (extent, own) = (Self::extent(spline_path, self.trim, layer), path.cuts.range);
        let is_loop = spline_path.is_closed() && extent == spline_path.range();
        let reach = if is_loop { Interval::new(f64::MIN, f64::MAX) } else { extent.shifted(-segment.offset()) };
        let openings = spline_path.openings_on(segment, &self.openings);
        let gaps = Interval::merged([path.gaps(layer.mask), openings.clone()].concat());
        let part = |whole: Interval| {
            let range = whole.clamped_to(own);
            let kind = |end: End| match () {
                _ if (whole.at(end) - range.at(end)).abs() > 1e-4 => EndKind::Seam,
                _ if openings.iter().any(|opening| opening.ends().contains(&whole.at(end))) => EndKind::Junction,
                _ => EndKind::Free,
            };
            (range.length() > segment.margin.max(0.01)).then(|| Run { range, ends: End::BOTH.map(kind) })
        };
        reach.without(&gaps).filter_map(part).collect()
    }
}

/// One ground layer on one path.
struct Layout<'a> {
    path: &'a Path,
    formation: Formation,
    to_grid: Affine3A,
    /// The diagonal of the ground's cells.
    cell: f32,
}

fn moved(section: &[Corner], by: Vec3) -> Vec<Corner> {
    section.iter().map(|corner| corner + by.extend(0.0)).collect()
}

impl Layout<'_> {
    /// The corners across the bed, with a shoulder at each end.
    fn stride(&self) -> usize {
        self.formation.columns.len() + 2
    }

    fn lay(&self, part: &Run, cache: &mut StampCache) -> Result<()> {
        let (Formation { sweep, grading, tunnel_height, .. }, stride) = (&self.formation, self.stride());
        let too_long = |_| Problem::new(format!("A ground layer needs over {MAX_CORNERS} vertices. Split its spline."));
        let budget = Budget::new(Limits { triangles: MAX_CORNERS, ..Limits::default() }, stride);
        budget.check(part.range.length() / STEP).map_err(too_long)?;
        let rings = sweep.rings(self.path, part.range, &budget).map_err(too_long)?;
        let (mut corners, breaks) = self.sections(&rings);
        if !corners.iter().all(|corner| corner.is_finite()) {
            return Ok(());
        }
        for end in End::BOTH {
            let ring = &rings[end.index_in(&rings)];
            let outward = self.to_grid.transform_vector3(ring.forward).normalize_or_zero() * end.outward() as f32;
            let section = if end == End::Start { &corners[..stride] } else { &corners[corners.len() - stride..] };
            match (part.ends[end], grading.mode) {
                (EndKind::Seam, _) => {}
                (_, GroundMode::Tunnel) => self.lay_mouth(section, outward, cache)?,
                (EndKind::Junction, _) => {}
                // Without this, the cells under the very end would sag.
                (EndKind::Free, _) => self.lay_end(section, outward * self.cell, *grading, Vec::new(), cache)?,
            }
        }
        if grading.mode == GroundMode::Tunnel {
            corners.iter_mut().for_each(|corner| corner.y += tunnel_height);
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

    /// The corners of every cross-section, and the cross-sections at which one bed ends and the next starts. Those depend only on the
    /// control points beside them.
    fn sections(&self, rings: &[Ring]) -> (Vec<Corner>, Vec<usize>) {
        let (stride, anchors) = (self.stride(), &self.path.anchors);
        let (mut corners, mut breaks, mut section) = (Vec::with_capacity(rings.len() * stride), vec![0], Vec::new());
        let mut anchor = anchors.partition_point(|&anchor| anchor <= rings[0].distance + 1e-6);
        self.add_section(&rings[0], &mut corners);
        for [back, ring] in rings.array_windows() {
            let (start, steps) = (corners.len() - stride, ((ring.distance - back.distance) / STEP).ceil().max(1.0));
            section.clear();
            self.add_section(ring, &mut section);
            for step in 1..=steps as u32 {
                let (fraction, number) = (f64::from(step) / steps, corners.len() / stride);
                let distance = back.distance.lerp(ring.distance, fraction);
                let fill = self.fill_at(distance) * corners[start].w.max(section[0].w).ceil();
                for (column, corner) in section.iter().enumerate() {
                    corners.push(corners[start + column].lerp(*corner, fraction as f32).with_w(fill));
                }
                let passed = anchors[anchor..].iter().take_while(|&&anchor| anchor <= distance + 1e-6).count();
                anchor += passed;
                breaks.extend((passed > 0 || number - breaks[breaks.len() - 1] == STEPS).then_some(number));
            }
        }
        breaks.push(corners.len() / stride - 1);
        breaks.dedup();
        (corners, breaks)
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
        // In a mitre the ring leans, so it is further to the same width.
        let lean = Vec3A::from(ring.x).length() / ring.square_axes().0[0].length().max(1e-9);
        let beside = right * shoulder.max(self.cell) * lean.min(4.0);
        corners.push((at(0) - beside).extend(fill));
        corners.extend((0..columns.len()).map(|column| at(column).extend(fill)));
        corners.push((at(columns.len() - 1) + beside).extend(fill));
    }

    /// The bed runs straight on from its last cross-section, and slopes start from there.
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
            (section.len() + 1..2 * section.len()).for_each(|corner| bed.add_rim(corner - 1, corner));
            Bed { holes, ..bed }
        })
    }

    /// The ground steps up from the floor to the cover within two cells of a mouth, so those are left out.
    /// Behind them it is cut down to the cover, or the hole would show above the portal.
    fn lay_mouth(&self, section: &[Corner], outward: Vec3, cache: &mut StampCache) -> Result<()> {
        let [left, right] = [section[1], section[section.len() - 2]];
        let inward = (-2.0 * self.cell * outward).extend(0.0);
        let holes = vec![[left, right, right + inward], [left, right + inward, left + inward]];
        let [floor, roof] =
            [GroundMode::CutAndFill, GroundMode::Bridge].map(|mode| Grading { mode, ..self.formation.grading });
        let cover: Vec<_> =
            moved(section, Vec3::Y * self.formation.tunnel_height).iter().map(|at| at.with_w(0.0)).collect();
        self.lay_end(&cover, -3.0 * self.cell * outward, Grading { texture: None, ..roof }, Vec::new(), cache)?;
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
        [back, back + stride - 1].into_iter().for_each(|edge| bed.add_rim(edge, edge + stride));
    }
    bed
}
