//! Carries a cross-section along a path. Pipes, rails and roads are all recipes over this.

mod cut;
mod drape;
mod folds;
mod swallowed;
mod uv;

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3A};

pub use cut::CutStrip;
use drape::Drape;
use folds::Grid;
pub use uv::UvRules;

use splineworks_mesh::Planner;
use splineworks_mesh::{Band, Lifts, Piece, Section, VMap, joined};
use splineworks_mesh::{MaterialId, Mesh, Vertex, VertexAttributes, face_normal};
use splineworks_path::Result;
use splineworks_path::precision;
use splineworks_path::{Accuracy, Alignment, End, Interval, Ring, RingLayout};
use splineworks_path::{MITRE_LIMIT, Path, margin};

/// What is left beside a swallowed turn can be inside out again, but seldom is.
const MAX_SPLITS: u8 = 3;

/// The faces of a shape that share a material.
pub struct SectionSurface {
    pub section: Arc<Section>,
    pub material: MaterialId,
    pub v: VMap,
}

/// What closes an end. Its triangles face the start of the path.
pub struct Cap {
    pub triangles: Vec<[u32; 3]>,
    pub material: MaterialId,
    pub uv_scale: Vec2,
    pub uv_offset: Vec2,
}

pub struct CrossSection {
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

/// Closes what lies beyond a seam, when this side of it has been swallowed.
struct Lid {
    ring: Ring,
    end: End,
}

/// Where a sweep meets junctions.
#[derive(Default)]
pub struct Mouths {
    /// In order.
    pub distances: Vec<f64>,
    /// The junction carries the sweep on, so it has no caps there.
    pub are_open: bool,
}

pub struct Sweep {
    pub shape: CrossSection,
    pub alignment: Alignment,
    /// The distances to cover, before trimming.
    pub extent: Interval,
    /// What is left out of those, in order.
    pub gaps: Vec<Interval>,
    pub mouths: Mouths,
    /// It is drawn whole by this segment, even past a seam.
    pub overhangs: bool,
    pub accuracy: Accuracy,
    /// Kinks whose turn has a smaller cosine are hard edges.
    pub hard_cos: f32,
    pub caps: [bool; 2],
    pub flat: bool,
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
        let mut lids = Vec::new();
        for part in reach.without(&self.gaps) {
            let whole = if self.overhangs { part.clamped_to(path.range()) } else { planner.within_segment(part) };
            let mut pending = vec![(whole, 0)];
            while let Some((range, splits)) = pending.pop() {
                if !has_room(range) {
                    continue;
                }
                let continues = End::BOTH
                    .map(|end| part.at(end) != whole.at(end) && range.at(end) == whole.at(end) && !self.overhangs);
                let swallowed = self.add_part(planner, &layout, range, continues, splits == MAX_SPLITS, &mut lids)?;
                if !swallowed.is_empty() {
                    pending.extend(range.without(&swallowed).map(|rest| (rest, splits + 1)));
                }
            }
        }
        // A loop that has lost both sides of its seam has nothing there to close.
        if layout.is_loop() && lids.len() == 2 {
            return Ok(());
        }
        let drape = Drape::new(path, planner.next, self.alignment);
        lids.iter().try_for_each(|lid| self.add_cap(planner, &lid.ring, lid.end, lid.ring.distance, &drape))
    }

    /// `continues` says at which ends it runs on past a seam. If turns would leave it inside out, nothing is added,
    /// and those turns are returned: the whole range on the `last_try`.
    fn add_part(
        &self,
        planner: &mut Planner,
        layout: &RingLayout,
        range: Interval,
        continues: [bool; 2],
        last_try: bool,
        lids: &mut Vec<Lid>,
    ) -> Result<Vec<Interval>> {
        let (path, shape) = (planner.path, &self.shape);
        let drape = Drape::new(path, planner.next, self.alignment);
        // These can take several times the memory, so each triangle counts for more.
        let is_costly = self.flat || drape.is_active();
        let budget = planner.budget(2 * shape.edge_lengths().count() * if is_costly { 3 } else { 1 });
        let mut rings =
            layout.rings(&layout.stations(range, &planner.pliable(self.accuracy), planner.cuts(range), &budget)?);
        let mut caps = self.caps;
        let is_at_seam = |range: Interval| [range.start <= 0.0, range.end >= path.length()];
        if layout.is_loop()
            && !self.gaps.first().into_iter().chain(self.gaps.last()).any(|&gap| is_at_seam(gap).contains(&true))
        {
            caps = End::BOTH.map(|end| if is_at_seam(range)[end] { path.kink_cos(0) < MITRE_LIMIT } else { caps[end] });
        }
        self.meet_neighbours(planner, continues, &mut rings, &mut caps);
        self.meet_junctions(path, range, &mut rings, &mut caps);
        let rings = Arc::new(rings);
        budget.check(joined(&rings).count() as f64)?;
        self.check_precision(&rings, planner);

        let (last, size) = (rings.len() - 1, layout.section_size.reach);
        let (lifts, is_askew) =
            (drape.lifts(&rings, &shape.points).map(Arc::new), layout.leans() || !self.alignment.is_centred());
        let mut repairs = folds::troubled_runs(&rings, lifts.as_deref(), shape, size, is_askew);
        // Saved lightmaps depend on the diagonals that one unbroken run gives.
        if is_costly && !repairs.is_empty() && planner.unwraps_in_patches() {
            repairs = std::iter::once(0..last + 1).collect();
        }
        let (mut grids, mut swallowed) = (Vec::with_capacity(repairs.len()), Vec::new());
        for run in &repairs {
            let rings = &rings[run.clone()];
            let grid = Grid::new(rings, shape, size, |ring, point| {
                let flat = rings[ring].position(shape.points[point as usize]);
                lifts.as_ref().map_or(flat, |lifts| flat + lifts.up * lifts.height(run.start + ring, point))
            });
            let lost = swallowed::stretches(&grid, shape, rings, self.lies_beside_path());
            if let Some(ring) = grid.first_fold.or(lost.first().map(|ends| ends[0])) {
                planner.warnings.at(
                    path.point_near(rings[ring].distance),
                    "the turn is tighter than the mesh is wide, so its inner side is pinched.",
                );
            }
            swallowed.extend(
                lost.into_iter().map(|[first, last]| Interval::new(rings[first].distance, rings[last].distance)),
            );
            grids.push(grid);
        }
        if !swallowed.is_empty() {
            if last_try {
                swallowed = vec![range];
            }
            for (end, ring) in [(End::Start, rings[0]), (End::End, rings[last])] {
                let is_lost = last_try || swallowed.iter().any(|turn| turn.at(end) == ring.distance);
                if is_lost && !caps[end] && (continues[end] || layout.is_loop() && is_at_seam(range)[end]) {
                    lids.push(Lid { ring, end: end.opposite() });
                }
            }
            return Ok(swallowed);
        }
        let mut done = 0;
        for (run, grid) in repairs.into_iter().zip(grids) {
            self.add_run(planner, (&rings, &lifts), done..run.start + 1, None)?;
            done = run.end - 1;
            self.add_run(planner, (&rings, &lifts), run, Some(&grid))?;
        }
        self.add_run(planner, (&rings, &lifts), done..last + 1, None)?;
        self.add_caps(planner, &rings, caps, &drape)?;
        Ok(Vec::new())
    }

    fn lies_beside_path(&self) -> bool {
        let reaches = |side: f32| self.shape.points.iter().any(|point| point.x * side > 0.0);
        !(self.alignment.is_centred() && reaches(-1.0) && reaches(1.0))
    }

    fn layout<'a>(&self, path: &'a Path, range: Interval) -> RingLayout<'a> {
        let size = self.alignment.section_size(path, self.shape.radius, self.shape.edge_lengths().fold(0.0, f32::max));
        RingLayout::new(path, self.alignment, size, range, self.hard_cos, &self.accuracy)
    }

    /// Where the sweep `continues` past a seam, it ends on the very ring that its neighbour does, and is open.
    fn meet_neighbours(&self, planner: &Planner, continues: [bool; 2], rings: &mut [Ring], caps: &mut [bool; 2]) {
        let (path, last) = (planner.path, rings.len() - 1);
        let seam = |path: &Path| self.layout(path, path.range()).seam();
        if continues[End::Start] && path.cuts.seams[End::Start] {
            let [_, leaving] = seam(path);
            (rings[0], caps[End::Start]) =
                (Ring { flags: leaving.flags | Ring::DETACHED, ..leaving }, leaving.is(Ring::OPENS));
        }
        if let Some([arriving, leaving]) = planner.next.filter(|_| continues[End::End]).map(seam) {
            rings[last] = Ring { distance: path.cuts.range.end, flags: arriving.flags | Ring::BORROWED, ..arriving };
            caps[End::End] = leaving.is(Ring::OPENS);
        }
    }

    fn meet_junctions(&self, path: &Path, range: Interval, rings: &mut [Ring], caps: &mut [bool; 2]) {
        for end in End::BOTH {
            let ring = end.index_in(rings);
            if self.mouths.distances.binary_search_by(|mouth| mouth.total_cmp(&range.at(end))).is_ok() {
                rings[ring] = Ring { flags: rings[ring].flags, ..self.mouth_ring(path, range.at(end)) };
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
            planner.warnings.say(
                "The cross-section has details too fine for 32-bit coordinates this far from the node's origin. Move the node closer to its points.",
            );
        }
    }

    /// Adds a run of rings to the chunks that it crosses. Neighbouring chunks both hold the ring between them.
    fn add_run(
        &self,
        planner: &mut Planner,
        (rings, lifts): (&Arc<Vec<Ring>>, &Option<Arc<Lifts>>),
        run: Range<usize>,
        repair: Option<&Grid>,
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
                let mut band = Band::new(
                    surface.section.clone(),
                    rings.clone(),
                    first..end,
                    surface.v.starting_near(planner.path.cuts.texture_distance(planner.chunk_start(chunk))),
                );
                (band.lifts, band.is_faceted) = (lifts.clone(), self.flat && repair.is_none());
                let piece = match repair {
                    Some(grid) => self.repaired(&band, grid, first - run.start).into(),
                    None if band.is_faceted && !band.has_textured_faces() => band.mesh().into(),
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
                let position = Vec3::from(grid.at(first_ring + index, column.point));
                vertex.uv.y += ring.forward.dot(position - vertex.position) * band.v.per_lead;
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
                    > 1e-6 * a.distance(b) * a.distance(c)
            });
        }
        mesh.mend(self.flat);
        mesh
    }

    /// The ends at a reversal are always closed.
    fn add_caps(&self, planner: &mut Planner, rings: &[Ring], caps: [bool; 2], drape: &Drape) -> Result<()> {
        let mut first = 0;
        for solid in rings.chunk_by(|_, next| !next.is(Ring::OPENS)) {
            let (last, is_outer) = (solid.len() - 1, [first == 0, first + solid.len() == rings.len()]);
            for end in End::BOTH.into_iter().filter(|&end| caps[end] || !is_outer[end]) {
                let (ring, neighbour) =
                    (&solid[end.index_in(solid)], &solid[end.pick(1.min(last), last.saturating_sub(1))]);
                self.add_cap(planner, ring, end, 0.5 * (ring.distance + neighbour.distance), drape)?;
            }
            first += solid.len();
        }
        Ok(())
    }

    /// It goes into the chunk that holds the distance `within`.
    fn add_cap(&self, planner: &mut Planner, ring: &Ring, end: End, within: f64, drape: &Drape) -> Result<()> {
        let Some(cap) = &self.shape.cap else { return Ok(()) };
        planner.add(planner.chunk_at(within), cap.material, self.cap_mesh(cap, ring, end, drape).into(), self.collide)
    }

    fn cap_mesh(&self, cap: &Cap, ring: &Ring, end: End, drape: &Drape) -> Mesh {
        let (([right, up], _), is_end) = (ring.square_axes(), end == End::End);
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
        let mut shared =
            Vertex { mark: VertexAttributes::at(ring.distance), ..Vertex::new(ring.origin, normal, Vec2::ZERO) };
        shared.aim_tangent([ring.x * uv_scale.x.signum(), ring.y * uv_scale.y.signum()]);
        let vertex = |&point: &Vec2| Vertex {
            position: drape.position(ring, point).into(),
            uv: point * uv_scale + cap.uv_offset,
            ..shared
        };
        mesh.vertices = self.shape.points.iter().map(vertex).collect();
        if ring.is(Ring::PINCHED) || drape.is_active() {
            mesh.mend(true);
        }
        mesh
    }
}
