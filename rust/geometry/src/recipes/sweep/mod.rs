//! Carries a cross-section along a path. Pipes, rails and roads are all recipes over this.

mod folds;
mod uv;

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3A};

use folds::Grid;
pub use uv::UvRules;

use crate::kernels::{Band, Piece, Section, VMap, joined};
use crate::layout::{Accuracy, Alignment, Ring, RingLayout};
use crate::mesh::{MaterialId, Mesh, Vertex, face_normal};
use crate::output::Planner;
use crate::points::{Attribute, precision};
use crate::problem::Result;
use crate::stretch::{HeightGrid, Path, margin};

/// The faces of a shape that share a material.
pub(crate) struct SectionSurface {
    pub section: Arc<Section>,
    pub material: MaterialId,
    pub v: VMap,
}

/// What closes an end. Its triangles face the start of the path.
pub(crate) struct Cap {
    pub triangles: Vec<[u32; 3]>,
    pub material: MaterialId,
    pub uv_scale: Vec2,
    pub uv_offset: Vec2,
}

pub(crate) struct CrossSection {
    points: Vec<Vec2>,
    surfaces: Vec<SectionSurface>,
    cap: Option<Cap>,
    extent: Vec2,
    radius: f32,
}

impl CrossSection {
    pub fn new(points: Vec<Vec2>, surfaces: Vec<SectionSurface>, cap: Option<Cap>) -> Self {
        let extent = surfaces[0].section.extent;
        let radius = points.iter().map(|point| point.length_squared()).fold(0.0, f32::max).sqrt();
        Self { points, surfaces, cap, extent, radius }
    }

    fn edge_lengths(&self) -> impl Iterator<Item = f32> {
        self.surfaces.iter().flat_map(|SectionSurface { section, .. }| {
            section.edges.iter().map(|&edge| {
                section.columns[edge as usize].position.distance(section.columns[edge as usize + 1].position)
            })
        })
    }
}

pub(crate) struct Sweep<'a> {
    pub path: &'a Path,
    pub shape: CrossSection,
    pub alignment: Alignment,
    /// The distances to cover, before trimming.
    pub extent: [f64; 2],
    pub accuracy: Accuracy,
    /// Kinks whose turn has a smaller cosine are hard edges.
    pub hard_cos: f32,
    pub caps: [bool; 2],
    pub flat: bool,
    pub collide: bool,
}

impl Sweep<'_> {
    pub fn plan(&self, planner: &mut Planner) -> Result<()> {
        let (path, shape) = (self.path, &self.shape);
        let range = [self.extent[0].max(planner.visible[0]), self.extent[1].min(planner.visible[1])];
        if range[1] - range[0] < margin(path, range[0]).min(0.5 * path.length()) {
            return Ok(());
        }
        let section_size = self.alignment.section_size(path, shape.radius, shape.edge_lengths().fold(0.0, f32::max));
        let layout = RingLayout::new(path, self.alignment, section_size, range, self.hard_cos, &self.accuracy);
        // These are worked out in full before they are packed, so each triangle counts for more.
        let is_explicit = self.flat || self.drape().is_some();
        let budget = planner.budget(2 * shape.edge_lengths().count() * if is_explicit { 3 } else { 1 });
        let rings = Arc::new(layout.rings(&layout.stations(&self.accuracy, planner.cuts(), &budget)?));
        budget.check(joined(&rings).count() as f64)?;
        self.check_precision(&rings, planner);

        let last = rings.len() - 1;
        let mut repairs = folds::troubled_runs(&rings, shape, section_size.reach, layout.has_mitres());
        if is_explicit {
            repairs = std::iter::once(0..last + 1).collect();
        }
        let mut done = 0;
        for run in repairs {
            self.add_run(planner, &rings, done..run.start + 1, None)?;
            let grid =
                Grid::new(&rings[run.clone()], shape, section_size.reach, |ring, point| self.position(ring, point));
            if let Some(ring) = grid.first_fold {
                let point = path.point_near(rings[run.start + ring].distance);
                planner.warnings.at(point, "the turn is tighter than the mesh is wide, so its inner side is pinched.");
            }
            done = run.end - 1;
            self.add_run(planner, &rings, run, Some(&grid))?;
        }
        self.add_run(planner, &rings, done..last + 1, None)?;
        self.add_caps(planner, &rings, layout.is_loop())
    }

    /// The heights, and the width that the section was drawn for, if its points lie on the ground.
    fn drape(&self) -> Option<(&HeightGrid, f32)> {
        self.path.heights.as_ref().zip(self.alignment.drawn_width)
    }

    /// The path's width at a ring, and the fraction of it at which a point lies.
    fn across(&self, ring: &Ring, point: Vec2, drawn_width: f32) -> (f32, f32) {
        let width = self.path.channels[Attribute::Width].at(ring.distance).value;
        (
            width,
            self.alignment.across
                + point.x / drawn_width
                + if self.alignment.offset.x == 0.0 { 0.0 } else { self.alignment.offset.x / width },
        )
    }

    fn position(&self, ring: &Ring, point: Vec2) -> Vec3A {
        let Some((heights, drawn_width)) = self.drape() else { return ring.position(point) };
        // Both ends of a loop must come out the same, bit for bit.
        let ring = &Ring { distance: self.path.wrap(ring.distance), ..*ring };
        ring.position(point) + heights.up * heights.lift(ring.distance, self.across(ring, point, drawn_width).1)
    }

    /// Draping is a shear along the world's up, which normals and tangents follow.
    fn tilt_to_ground(&self, vertex: &mut Vertex, ring: &Ring, point: Vec2) {
        let Some((heights, drawn_width)) = self.drape() else { return };
        let (width, across) = self.across(ring, point, drawn_width);
        let rise = heights.gradient(ring.distance, across, width);
        let (gradient, up) = (
            Vec3::from(ring.square_axes().0[0].normalize_or_zero()) * rise.x + ring.forward * rise.y,
            Vec3::from(heights.up),
        );
        vertex.normal =
            (vertex.normal * (1.0 + up.dot(gradient)) - gradient * up.dot(vertex.normal)).normalize_or(vertex.normal);
        vertex.tangent = (vertex.tangent + up * gradient.dot(vertex.tangent)).normalize_or(vertex.tangent);
    }

    fn check_precision(&self, rings: &[Ring], planner: &mut Planner) {
        let finest = f64::from(self.shape.edge_lengths().fold(f32::MAX, f32::min));
        let farthest = rings
            .iter()
            .step_by(8)
            .chain(rings.last())
            .fold(Vec3A::ZERO, |far, ring| far.max(Vec3A::from(ring.origin).abs()));
        if finest < 2.0 * precision(farthest.as_dvec3()) {
            planner.warnings.say(
                "The cross-section has details too fine for 32-bit coordinates this far from the node's origin. Move the node closer to its points.",
            );
        }
    }

    /// Adds a run of rings to the chunks that it crosses. Neighbouring chunks both hold the ring between them.
    fn add_run(
        &self,
        planner: &mut Planner,
        rings: &Arc<Vec<Ring>>,
        run: Range<usize>,
        grid: Option<&Grid>,
    ) -> Result<()> {
        let mut first = run.start;
        while first + 1 < run.end {
            if rings[first + 1].is(Ring::DETACHED) {
                first += 1;
                continue;
            }
            let chunk_of = |row: usize| planner.chunk_at(0.5 * (rings[row].distance + rings[row + 1].distance));
            let chunk = chunk_of(first);
            let mut last = first + 1;
            let mut beyond = run.end - 1;
            while last < beyond {
                let middle = (last + beyond) / 2;
                (last, beyond) = if chunk_of(middle) == chunk { (middle + 1, beyond) } else { (last, middle) };
            }
            let end = last + usize::from(!rings[last].is(Ring::DETACHED));
            for surface in &self.shape.surfaces {
                let band = Band::new(
                    surface.section.clone(),
                    rings.clone(),
                    first..end,
                    surface.v.starting_near(planner.chunk_start(chunk)),
                );
                let piece = match grid {
                    Some(grid) => self.repaired(&band, grid, first - run.start).into(),
                    None => Piece::Swept(band),
                };
                planner.add(chunk, surface.material, piece, self.collide)?;
            }
            first = last;
        }
        Ok(())
    }

    fn repaired(&self, band: &Band, grid: &Grid, first_ring: usize) -> Mesh {
        let (mut mesh, columns) = (band.mesh(), &band.section.columns);
        for (index, (vertices, ring)) in mesh.vertices.chunks_exact_mut(columns.len()).zip(band.rings()).enumerate() {
            for (vertex, column) in vertices.iter_mut().zip(columns) {
                let position = grid.at(first_ring + index, column.point).into();
                vertex.uv.y +=
                    ring.forward.dot(position - Vec3::from(self.position(ring, column.position))) * band.v.per_lead;
                vertex.position = position;
                self.tilt_to_ground(vertex, ring, column.position);
            }
        }
        // What still faces backwards lies under other triangles. A solid needs it to stay closed, but a sheet does not.
        if self.shape.cap.is_none() && grid.first_fold.is_some() {
            let Mesh { vertices, triangles, .. } = &mut mesh;
            triangles.retain(|triangle| {
                let corners = triangle.map(|index| vertices[index as usize]);
                let [a, b, c] = corners.map(|corner| corner.position);
                face_normal([a, b, c]).dot(corners.iter().map(|corner| corner.normal).sum())
                    > 1e-6 * a.distance(b) * a.distance(c)
            });
        }
        mesh.mend(self.flat);
        mesh
    }

    fn add_caps(&self, planner: &mut Planner, rings: &[Ring], is_loop: bool) -> Result<()> {
        let Some(cap) = &self.shape.cap else { return Ok(()) };
        let last = rings.len() - 1;
        for start in (0..=last).filter(|&index| rings[index].is(Ring::OPENS)) {
            // The ends at a reversal are always closed.
            let is_reversal = start > 0 || is_loop;
            let ends = [
                (start, start + 1, 0),
                (start.checked_sub(1).unwrap_or(last), start.checked_sub(1).unwrap_or(last) - 1, 1),
            ];
            for (index, neighbour, end) in ends.into_iter().filter(|&(_, _, end)| is_reversal || self.caps[end]) {
                let chunk = planner.chunk_at(0.5 * (rings[index].distance + rings[neighbour].distance));
                planner.add(chunk, cap.material, self.cap_mesh(cap, &rings[index], end == 1).into(), self.collide)?;
            }
        }
        Ok(())
    }

    fn cap_mesh(&self, cap: &Cap, ring: &Ring, is_end: bool) -> Mesh {
        let ([right, up], _) = ring.square_axes();
        let mut mesh = Mesh { triangles: cap.triangles.clone(), ..Mesh::default() };
        if is_end {
            mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        // Seen from outside, U runs to the right and V downward.
        let uv_scale = cap.uv_scale * Vec2::new(if is_end { -right.length() } else { right.length() }, -up.length());
        let turns_clockwise = cap.triangles.first().is_some_and(|triangle| {
            let [a, b, c] = triangle.map(|point| self.shape.points[point as usize]);
            (b - a).perp_dot(c - a) < 0.0
        });
        let normal =
            ring.x.cross(ring.y).normalize_or(ring.forward) * if turns_clockwise == is_end { -1.0 } else { 1.0 };
        let mut shared = Vertex::new(ring.origin, normal, Vec2::ZERO);
        shared.aim_tangent([ring.x * uv_scale.x.signum(), ring.y * uv_scale.y.signum()]);
        let vertex = |&point: &Vec2| Vertex {
            position: self.position(ring, point).into(),
            uv: point * uv_scale + cap.uv_offset,
            ..shared
        };
        mesh.vertices = self.shape.points.iter().map(vertex).collect();
        if ring.is(Ring::PINCHED) || self.drape().is_some() {
            mesh.mend(true);
        }
        mesh
    }
}
