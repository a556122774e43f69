//! Carries a cross-section along a path. Pipes, rails and roads are all recipes over this.

mod caps;
mod cut;
mod drape;
mod folds;
mod graph;
mod inverted;
mod screening;
mod section;
mod shaping;
mod uv;

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec3, Vec3A};
use splineworks_mesh::{Band, Lifts, Mesh, Piece, Planner, face_normal};
use splineworks_path::{
    Accuracy, Alignment, End, Interval, MITRE_LIMIT, Path, Result, Ring, RingLayout, Rings, margin, precision,
};

pub use cut::CutStrip;
use drape::Drape;
use folds::Grid;
pub use graph::{Graph, GraphPoint};
pub(crate) use section::{Cap, CrossSection, Morphing, SectionSurface};
pub use shaping::{Displacement, Shaping};
pub use uv::{UvMode, UvRules};

/// How often a range is split round turns that are inside out. What is left can be inside out again, but seldom is.
const MAX_SPLITS: u8 = 3;
/// A fraction of the product of two edges. A triangle whose area along its normals is smaller is flat, or flipped.
const MIN_FACING: f32 = 1e-6;

/// A cap for the mesh beyond a seam or a mouth, which is left open when what lay on this side is removed.
struct SeamCap {
    ring: Ring,
    end: End,
}

/// A range of a sweep that is still to be added.
struct Pending {
    range: Interval,
    /// How many splits made it.
    splits: u8,
}

/// Where a sweep meets junctions.
#[derive(Default)]
pub struct Mouths {
    /// Along the path, in order.
    pub distances: Vec<f64>,
    /// The junction carries the sweep on, so it has no caps there.
    pub are_open: bool,
    /// The junctions that carry it on, though it is cleared away on this side of the mouth.
    pub cleared: Vec<ClearedMouth>,
}

#[derive(Clone, Copy)]
pub struct ClearedMouth {
    pub distance: f64,
    /// Which end of the junction's gap it is.
    pub end: End,
}

pub struct Sweep {
    pub shape: CrossSection,
    pub shaping: Option<Shaping>,
    pub displacement: Option<Arc<dyn Displacement>>,
    pub alignment: Alignment,
    /// The distances to cover, before trimming.
    pub extent: Interval,
    /// What is left out of the extent, in order.
    pub gaps: Vec<Interval>,
    pub mouths: Mouths,
    /// This segment draws the whole sweep, even past a seam.
    pub overhangs: bool,
    pub accuracy: Accuracy,
    /// Kinks whose turn has a smaller cosine are hard edges.
    pub hard_cos: f32,
    pub caps: [bool; 2],
    pub flat: bool,
    /// Metres. No level of detail strays further from it.
    pub max_stray: f32,
    pub collide: bool,
}

impl Sweep {
    pub fn plan(&self, planner: &mut Planner) -> Result<()> {
        let path = planner.path;
        let reach = self.extent.intersection(planner.visible);
        if reach.start >= reach.end {
            return Ok(());
        }
        let has_room = |range: Interval| range.length() >= margin(path, range.start).min(0.5 * path.length());
        let layout = self.layout(path, reach.clamped_to(path.range()));
        let mut seam_caps = Vec::new();
        for part in reach.without(&self.gaps) {
            let whole = if self.overhangs { part.clamped_to(path.range()) } else { planner.within_segment(part) };
            let mut pending = vec![Pending { range: whole, splits: 0 }];
            while let Some(Pending { range, splits }) = pending.pop() {
                if !has_room(range) {
                    continue;
                }
                let continues = End::BOTH
                    .map(|end| part.at(end) != whole.at(end) && range.at(end) == whole.at(end) && !self.overhangs);
                let inside_out =
                    self.add_part(planner, &layout, range, continues, splits == MAX_SPLITS, &mut seam_caps)?;
                if !inside_out.is_empty() {
                    pending.extend(range.without(&inside_out).map(|range| Pending { range, splits: splits + 1 }));
                }
            }
        }
        // A loop that has lost both sides of its seam has nothing there to close.
        if layout.is_loop() && seam_caps.len() == 2 {
            seam_caps.clear();
        }
        for &ClearedMouth { distance, end } in &self.mouths.cleared {
            if self.mouths.are_open && reach.contains(distance) && planner.shows(distance) {
                seam_caps.push(SeamCap { ring: self.mouth_ring(path, distance), end });
            }
        }
        let drape = Drape::new(path, planner.next, self.alignment);
        for SeamCap { ring, end } in &seam_caps {
            self.add_cap(planner, ring, *end, ring.distance, &drape)?;
        }
        Ok(())
    }

    /// Adds a range of the sweep, which runs on past a seam at the ends that `continues` says. If turns would leave it
    /// inside out, nothing is added, and those turns are returned: on the `last_try`, the whole range.
    fn add_part(
        &self,
        planner: &mut Planner,
        layout: &RingLayout,
        range: Interval,
        continues: [bool; 2],
        last_try: bool,
        seam_caps: &mut Vec<SeamCap>,
    ) -> Result<Vec<Interval>> {
        let path = planner.path;
        let shape = &self.shape;
        let drape = Drape::new(path, planner.next, self.alignment);
        // Flat or draped sweeps can take several times the memory, so each triangle counts for more.
        let is_costly = self.flat || drape.is_active();
        let budget = planner.budget(2 * shape.edge_lengths().count() * if is_costly { 3 } else { 1 });
        let accuracy = planner.accuracy_for_rig(self.accuracy);
        let (restart_count, restarts) = shape.surfaces[0].v.restarts(range);
        budget.check(restart_count)?;
        let marks = planner.cuts(range).chain(restarts).chain(self.shaping_marks(layout, range, &budget)?);
        let mut rings = planner.rings(layout, range, accuracy, marks, &budget)?;
        let mut caps = self.caps;
        let is_at_seam = |range: Interval| [range.start <= 0.0, range.end >= path.length()];
        if layout.is_loop()
            && self.has_equal_ends()
            && !self.gaps.first().into_iter().chain(self.gaps.last()).any(|&gap| is_at_seam(gap).contains(&true))
        {
            caps = End::BOTH.map(|end| if is_at_seam(range)[end] { path.kink_cos(0) < MITRE_LIMIT } else { caps[end] });
        }
        self.meet_neighbours(planner, continues, &mut rings, &mut caps);
        self.meet_junctions(path, range, &mut rings, &mut caps);
        if let Some(shaping) = &self.shaping {
            rings.reshape(|ring| shaping.apply(ring));
        }
        if let Some(displacement) = &self.displacement {
            rings.reshape(|ring| displacement.apply(ring));
        }
        let rings = Arc::new(rings);
        budget.check(rings.row_count(0..rings.len()) as f64)?;
        self.check_precision(&rings, planner);

        let last = rings.len() - 1;
        let size = layout.section_size.reach;
        let lifts = drape.lifts(&rings, &shape.points).map(Arc::new);
        let is_askew = layout.leans() || !self.alignment.is_centred() || self.is_shaped();
        let repairs = folds::runs_to_repair(&rings, lifts.as_deref(), shape, size, is_askew);
        let mut grids = Vec::with_capacity(repairs.len());
        let mut inside_out = Vec::new();
        for run in &repairs {
            let rings = &rings[run.clone()];
            let grid = Grid::new(rings, shape, size, |ring, point| {
                let flat = rings[ring].position(shape.point_at(point as usize, rings[ring].distance));
                lifts.as_ref().map_or(flat, |lifts| flat + lifts.up * lifts.height(run.start + ring, point))
            });
            let lost = inverted::ranges(&grid, shape, rings, self.lies_beside_path());
            if let Some(ring) = grid.first_fold.or(lost.first().map(|span| span.first)) {
                planner.warnings.at(
                    path.point_near(rings[ring].distance),
                    "the turn is tighter than the mesh is wide, so its inner side is pinched.",
                );
            }
            inside_out.extend(
                lost.into_iter().map(|span| Interval::new(rings[span.first].distance, rings[span.last].distance)),
            );
            grids.push(grid);
        }
        if !inside_out.is_empty() {
            if last_try {
                inside_out = vec![range];
            }
            for (end, ring) in [(End::Start, rings[0]), (End::End, rings[last])] {
                let is_lost = last_try || inside_out.iter().any(|turn| turn.at(end) == ring.distance);
                if is_lost && !caps[end] && (continues[end] || layout.is_loop() && is_at_seam(range)[end]) {
                    seam_caps.push(SeamCap { ring, end: end.opposite() });
                }
            }
            return Ok(inside_out);
        }
        let mut done = 0;
        for (run, grid) in repairs.into_iter().zip(grids) {
            self.add_run(planner, &rings, &lifts, done..run.start + 1, None)?;
            done = run.end - 1;
            self.add_run(planner, &rings, &lifts, run, Some(&grid))?;
        }
        self.add_run(planner, &rings, &lifts, done..last + 1, None)?;
        self.add_caps(planner, &rings, caps, &drape)?;
        Ok(Vec::new())
    }

    fn lies_beside_path(&self) -> bool {
        let reaches = |side: f32| self.shape.points.iter().any(|point| point.x * side > 0.0);
        !(self.alignment.is_centred() && reaches(-1.0) && reaches(1.0))
    }

    pub(crate) fn layout<'a>(&self, path: &'a Path, range: Interval) -> RingLayout<'a> {
        let scale = self.shaping.as_ref().map_or(1.0, Shaping::greatest_scale);
        let edge = self.shape.edge_lengths().fold(0.0, f32::max);
        let size = self.alignment.section_size(path, self.shape.radius * scale, edge * scale);
        RingLayout::new(path, self.alignment, size, range, self.hard_cos, &self.accuracy)
    }

    /// Where the sweep `continues` past a seam, it ends on the very ring that its neighbour does, and is open.
    fn meet_neighbours(&self, planner: &Planner, continues: [bool; 2], rings: &mut Rings, caps: &mut [bool; 2]) {
        let path = planner.path;
        let seam = |path: &Path| self.layout(path, path.range()).seam();
        if continues[End::Start] && path.cuts.seams[End::Start] {
            let [_, leaving] = seam(path);
            rings.set_end(End::Start, Ring { flags: leaving.flags | Ring::DETACHED, ..leaving });
            caps[End::Start] = leaving.is(Ring::OPENS);
        }
        if continues[End::End]
            && let Some(next) = planner.next
        {
            let [arriving, leaving] = seam(next);
            let flags = arriving.flags | Ring::BORROWED;
            rings.set_end(End::End, Ring { distance: path.cuts.range.end, flags, ..arriving });
            caps[End::End] = leaving.is(Ring::OPENS);
        }
    }

    fn meet_junctions(&self, path: &Path, range: Interval, rings: &mut Rings, caps: &mut [bool; 2]) {
        for end in End::BOTH {
            if self.mouths.distances.binary_search_by(|mouth| mouth.total_cmp(&range.at(end))).is_ok() {
                let flags = rings[end.index_in(rings)].flags;
                rings.set_end(end, Ring { flags, ..self.mouth_ring(path, range.at(end)) });
                caps[end] &= !self.mouths.are_open;
            }
        }
    }

    fn check_precision(&self, rings: &[Ring], planner: &mut Planner) {
        let finest = f64::from(self.shape.edge_lengths().fold(f32::MAX, f32::min));
        let farthest = rings
            .iter()
            .step_by(8)
            .chain(rings.last())
            .fold(Vec3A::ZERO, |far, ring| far.max(Vec3A::from(ring.origin).abs()));
        if finest < 2.0 * precision(farthest.as_dvec3()) {
            planner.warnings.warn(
                "The cross-section has details too fine for 32-bit coordinates this far from the node's origin. Move the node closer to its points.",
            );
        }
    }

    /// Adds a run of rings to the chunks that it crosses. Neighbouring chunks both hold the ring between them.
    fn add_run(
        &self,
        planner: &mut Planner,
        rings: &Arc<Rings>,
        lifts: &Option<Arc<Lifts>>,
        run: Range<usize>,
        repair: Option<&Grid>,
    ) -> Result<()> {
        let mut first = run.start;
        while first + 1 < run.end {
            if rings[first + 1].is(Ring::DETACHED) {
                first += 1;
                continue;
            }
            let place_of = |row: usize| {
                let middle = 0.5 * (rings[row].distance + rings[row + 1].distance);
                (planner.chunk_at(middle), self.shape.surfaces[0].v.repeat_at(middle))
            };
            let place @ (chunk, repeat) = place_of(first);
            // Binary search for the first row that lies in another chunk, or another repeat of a texture's region.
            let mut last = first + 1;
            let mut beyond = run.end - 1;
            while last < beyond {
                let middle = (last + beyond) / 2;
                (last, beyond) = if place_of(middle) == place { (middle + 1, beyond) } else { (last, middle) };
            }
            let end = last + usize::from(!rings[last].is(Ring::DETACHED));
            for surface in &self.shape.surfaces {
                let mut band = Band::new(
                    surface.section.clone(),
                    rings.clone(),
                    first..end,
                    surface
                        .v
                        .starting_near(planner.path.cuts.texture_distance(planner.chunk_start(chunk)))
                        .for_repeat(repeat),
                );
                band.lifts = lifts.clone();
                band.max_stray = self.max_stray;
                band.is_faceted = self.flat && repair.is_none();
                let piece = match repair {
                    Some(grid) => self.repaired(&band, grid, first - run.start).into(),
                    None if band.is_faceted && (band.v.is_swapped || !band.has_textured_faces()) => band.mesh().into(),
                    None => Piece::Swept(band),
                };
                planner.add(chunk, surface.material, piece, self.collide)?;
            }
            first = last;
        }
        Ok(())
    }

    fn repaired(&self, band: &Band, grid: &Grid, first_ring: usize) -> Mesh {
        let mut mesh = band.mesh();
        let columns = &band.section.columns;
        for (index, (vertices, ring)) in mesh.vertices.chunks_exact_mut(columns.len()).zip(band.rings()).enumerate() {
            for (vertex, column) in vertices.iter_mut().zip(columns) {
                let position = Vec3::from(grid.at(first_ring + index, column.point));
                vertex.uv[usize::from(!band.v.is_swapped)] +=
                    ring.forward.dot(position - vertex.position) * band.v.per_lead;
                vertex.position = position;
            }
        }
        // What still faces backwards lies under other triangles. A solid needs it to stay closed, but a sheet does not.
        if self.shape.cap.is_none() && grid.first_fold.is_some() {
            let Mesh { vertices, triangles, .. } = &mut mesh;
            triangles.retain(|triangle| {
                let corners = triangle.map(|index| vertices[index as usize]);
                let [a, b, c] = corners.map(|corner| corner.position);
                face_normal([a, b, c]).dot(corners.iter().map(|corner| corner.normal).sum())
                    > MIN_FACING * a.distance(b) * a.distance(c)
            });
        }
        mesh.repair(self.flat);
        mesh
    }
}
