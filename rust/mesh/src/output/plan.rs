//! What a build will make, sized but not yet filled.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use splineworks_path::limits::{Budget, MAX_CHUNKS};
use splineworks_path::{
    Accuracy, Division, End, Interval, Limits, MAX_SIZE, Path, Problem, Result, RingLayout, Rings, Station, Warnings,
};

use super::chunk::{Chunk, Finish};
use super::collision::{ChunkEnd, Collider};
use super::extent::{Extent, Position};
use super::instances::Instances;
use super::rig::{Rig, Skin};
use crate::cache::{Cache, Content};
use crate::kernels::{Bent, Piece};
use crate::mesh::MaterialId;
use crate::models::Model;

/// The most that one of Godot's meshes can hold.
const MAX_SURFACES: usize = 256;
/// A fraction of the spline's length. Trims that overlap by less have only met, so there is no warning.
const TRIM_ROUNDING: f64 = 1e-9;
/// A fraction of `chunk_length`. A last chunk that is shorter joins the one before it.
const MIN_LAST_CHUNK: f64 = 1e-3;

/// Unwrapping holds about a kilobyte for each triangle of a chunk.
const MAX_UNWRAPPED_TRIANGLES: usize = 1_000_000;

/// The fractions of a spline's length to leave off at its start and at its end.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TrimFractions {
    pub start: f64,
    pub end: f64,
}

impl TrimFractions {
    /// The fractions between which the spline is left.
    #[inline]
    pub fn kept(self) -> Interval {
        Interval::new(self.start, 1.0 - self.end)
    }
}

/// How a result is divided and what it carries, whatever its shape.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    pub limits: Limits,
    pub trim: TrimFractions,
    pub division: Division,
    pub collision: bool,
    /// How far the collision may stray from the mesh, in metres, to have fewer triangles.
    pub collision_tolerance: f64,
    /// Each vertex gets its distance along the spline.
    pub write_distance: bool,
    /// The mesh gets bones, if it can, so that it need not be built again when it moves.
    pub animated: bool,
    pub finish: Finish,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlacementKind {
    Connector,
    End,
    Junction,
    Support,
    Inline,
    Tile,
    Straight,
    Elbow,
}

/// One model on the path. The transform's -Z is the direction of travel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub kind: PlacementKind,
    pub transform: Affine3A,
    pub distance: f64,
    pub template: i64,
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// In order along the path. No chunk is empty.
    pub chunks: Vec<Chunk>,
    pub placements: Vec<Placement>,
    pub instances: Instances,
    /// What was repaired.
    pub warnings: Warnings,
    /// What could not be repaired, and so is missing from the mesh.
    pub refusals: Warnings,
    pub(crate) rig: Option<Rig>,
    /// Counts those that are drawn and those that only collide.
    pub(crate) triangles: usize,
    /// The fractions of the spline's length that the plan depends on, and where they fell.
    pub(crate) extents: Vec<Extent>,
}

/// Collects pieces into chunks and surfaces, and keeps their total within the limits.
pub struct Planner<'a> {
    pub path: &'a Path,
    /// The path of the segment that follows.
    pub next: Option<&'a Path>,
    pub warnings: Warnings,
    pub refusals: Warnings,
    pub placements: Vec<Placement>,
    pub(super) instances: Instances,
    /// The distances between which the trim lets anything show. They are infinite past a seam.
    pub visible: Interval,
    /// The physics body that the pieces added next collide in.
    pub body: u8,
    /// The place in the lightmap for the rigid models that are added next, if one was reserved.
    pub berth: Option<usize>,
    pub rig: Option<Rig>,
    pub(super) position: Position,
    extents: Vec<Extent>,
    pub(super) options: Options,
    chunk_length: f64,
    chunks: Vec<Chunk>,
    triangles: usize,
    /// The plain stations of the path. A mirrored layer has its twin's, and markings have their road's.
    stations: Cache<Vec<Station>>,
}

impl<'a> Planner<'a> {
    /// Runs a recipe. If it refuses, the plan holds only the reason.
    pub fn run(
        path: &'a Path,
        next: Option<&'a Path>,
        position: Position,
        options: &Options,
        recipe: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Plan {
        let plan = Self::new(path, next, position, options).and_then(|mut planner| {
            if planner.within_segment(planner.visible).has_length() {
                recipe(&mut planner)?;
            }
            planner.finish()
        });
        plan.unwrap_or_else(|refusal| {
            let mut plan = Plan::default();
            plan.refusals.add(refusal);
            plan
        })
    }

    fn new(path: &'a Path, next: Option<&'a Path>, position: Position, options: &Options) -> Result<Self> {
        let mut warnings = Warnings::default();
        let length = path.cuts.length();
        let start = warnings.clamp("trim_start", options.trim.kept().start, 0.0, 1.0)?;
        let end = warnings.clamp("trim_end", options.trim.kept().end, 0.0, 1.0)?;
        if start > end + TRIM_ROUNDING {
            warnings.warn("trim_start is past trim_end, so nothing shows.");
        }
        let mut chunk_length = warnings.clamp("chunk_length", options.division.chunk_length, 0.0, 1e9)?;
        if path.cuts.is_independent {
            chunk_length = 0.0;
        }
        if chunk_length > 0.0 && length / chunk_length > MAX_CHUNKS as f64 {
            let asked = std::mem::replace(&mut chunk_length, length / 100.0);
            warnings.warn(format!(
                "chunk_length is {asked}, which would make more than {MAX_CHUNKS} chunks; 100 are made."
            ));
        }
        let count = if chunk_length > 0.0 { (length / chunk_length - MIN_LAST_CHUNK).ceil().max(1.0) } else { 1.0 };
        let is_divided = count > 1.0 || path.cuts.seams != [false; 2];
        let wants_rig = options.animated && !is_divided && options.finish.texel_size.is_none();
        let mut planner = Self {
            path,
            next,
            warnings,
            refusals: Warnings::default(),
            placements: Vec::new(),
            instances: Instances::default(),
            visible: Interval::default(),
            body: 0,
            berth: None,
            rig: if wants_rig { Rig::new(path) } else { None },
            position,
            extents: Vec::new(),
            options: *options,
            chunk_length,
            chunks: vec![Chunk::default(); count as usize],
            triangles: 0,
            stations: Cache::default(),
        };
        planner.visible = planner.extent(Interval::new(start, end));
        Ok(planner)
    }

    fn finish(mut self) -> Result<Plan> {
        for chunk in 0..self.chunks.len() {
            if self.chunks[chunk].has_collision() {
                self.chunks[chunk].collision_tolerance =
                    self.warnings.clamp("collision_tolerance", self.options.collision_tolerance, 0.0, MAX_SIZE)? as f32;
                self.chunks[chunk].ends = End::BOTH.map(|end| self.end_of(chunk, end)).into();
            }
        }
        self.chunks.retain(|chunk| !chunk.is_empty());
        if self.chunks.iter().any(|chunk| chunk.surfaces.len() > MAX_SURFACES) {
            return Err(Problem::new(format!(
                "More than {MAX_SURFACES} materials are in use, which is all that a mesh can hold."
            )));
        }
        let mut finish = self.options.finish;
        if let Some(size) = &mut finish.texel_size {
            *size = Finish::checked_texel_size(*size, &mut self.warnings)?;
        }
        if finish.texel_size.is_some()
            && self.chunks.iter().any(|chunk| chunk.triangle_count() > MAX_UNWRAPPED_TRIANGLES)
        {
            self.refusals.warn(format!("lightmap_uv2 is left out, because a chunk has over {MAX_UNWRAPPED_TRIANGLES} triangles. Set a shorter chunk_length."));
            finish.texel_size = None;
        }
        for chunk in &mut self.chunks {
            chunk.finish = finish;
        }
        for surface in self.chunks.iter_mut().flat_map(|chunk| &mut chunk.surfaces) {
            surface.layout.has_colors |= !self.path.colors.is_empty();
            surface.layout.has_distances = self.options.write_distance;
        }
        // A plan with repairs gets no rig: a repair would stay in the posed mesh after its cause had gone.
        let rig = self.rig.filter(|rig| !rig.is_too_large() && self.instances.is_empty() && self.warnings.is_empty());
        if self.options.animated {
            for chunk in &mut self.chunks {
                chunk.bones = rig.as_ref().map_or(0, Rig::bone_count);
                if rig.is_none() {
                    for surface in &mut chunk.surfaces {
                        surface.skin = Skin::default();
                    }
                }
            }
        }
        Ok(Plan {
            rig,
            chunks: self.chunks,
            placements: self.placements,
            instances: self.instances,
            warnings: self.warnings,
            refusals: self.refusals,
            triangles: self.triangles,
            extents: self.extents,
        })
    }

    fn end_of(&self, chunk: usize, end: End) -> ChunkEnd {
        let cuts = &self.path.cuts;
        let is_outer = chunk == end.index_in(&self.chunks);
        let frame = self.path.frame_at(if is_outer {
            cuts.range.at(end)
        } else {
            self.chunk_start(end.pick(chunk, chunk + 1))
        });
        let has_neighbour = !is_outer || cuts.seams[end] || (self.path.is_closed() && self.chunks.len() > 1);
        let outward = if has_neighbour { Vec3::from(frame.forward) * end.outward() as f32 } else { Vec3::ZERO };
        ChunkEnd { position: frame.position.as_vec3(), outward, overlap: 0.0 }
    }

    /// Runs one part of a recipe, whose name goes before its messages. If it refuses before it
    /// has added anything, the rest of the plan stands.
    pub fn part(&mut self, name: &str, recipe: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let before = [&mut self.warnings, &mut self.refusals].map(std::mem::take);
        let triangles = self.triangles;
        let outcome = recipe(self);
        for (mut all, own) in before.into_iter().zip([&mut self.warnings, &mut self.refusals]) {
            for problem in own.iter() {
                all.add(problem.clone().within(name));
            }
            *own = all;
        }
        match outcome.map_err(|refusal| refusal.within(name)) {
            Err(refusal) if self.triangles == triangles => self.refusals.add(refusal),
            outcome => outcome?,
        }
        Ok(())
    }

    /// `accuracy`, tightened if there is a rig, so that rings are close enough together for its bones to bend the mesh.
    pub fn accuracy_for_rig(&self, accuracy: Accuracy) -> Accuracy {
        if self.rig.is_none() {
            return accuracy;
        }
        let longest = if accuracy.max_length > 0.0 { accuracy.max_length } else { f64::INFINITY };
        Accuracy { max_length: longest.min(Rig::longest_step(self.path)), ..accuracy }
    }

    /// The rings within a range of this segment's path, with one at each of the `marks`.
    pub fn rings(
        &mut self,
        layout: &RingLayout,
        range: Interval,
        accuracy: Accuracy,
        marks: impl Iterator<Item = f64>,
        budget: &Budget,
    ) -> Result<Rings> {
        debug_assert!(std::ptr::eq(layout.path, self.path));
        let fingerprint = (range, (accuracy, layout.section_size)).fingerprint();
        let stations = match self.stations.take(fingerprint) {
            Some(stations) => stations,
            None => layout.plain_stations(range, &accuracy, budget)?,
        };
        let rings = layout.rings(&layout.with_marks(&stations, range, marks, budget)?);
        self.stations.insert(fingerprint, stations);
        Ok(rings)
    }

    /// Keeps room in the lightmap, if there is one, for a group of rigid models like `sample`. Those that are added with
    /// the number as their `berth` move no other piece's UV2s.
    pub fn reserve_berth(
        &mut self,
        chunk: usize,
        sample: impl FnOnce() -> Vec<(Arc<Model>, Affine3A)>,
    ) -> Option<usize> {
        self.options.finish.texel_size?;
        let berths = &mut self.chunks[chunk].berths;
        if berths.count == 0 {
            berths.sample = sample().into_iter().map(|(model, transform)| Bent::rigid(model, transform)).collect();
        }
        berths.count += 1;
        Some(berths.count - 1)
    }

    pub fn budget(&self, triangles_per_step: usize) -> Budget {
        Budget { limits: self.options.limits, spent: self.triangles, triangles_per_step }
    }

    /// The distances of two fractions of the whole spline's length. They are infinite past a seam.
    pub fn extent(&mut self, fractions: Interval) -> Interval {
        let extent = self.position.extent(fractions, self.path.cuts.range);
        if fractions != Interval::UNIT {
            self.extents.push(Extent { fractions, distances: extent });
        }
        extent
    }

    pub fn within_segment(&self, distances: Interval) -> Interval {
        distances.clamped_to(self.path.cuts.range)
    }

    /// Whether a model at this distance is this segment's to draw.
    pub fn shows(&self, distance: f64) -> bool {
        self.visible.contains(distance) && self.path.cuts.owns(distance)
    }

    /// The distances within a range at which one chunk ends and the next begins.
    #[inline]
    pub fn cuts(&self, range: Interval) -> impl Iterator<Item = f64> + use<> {
        let from = self.path.cuts.range.start;
        let length = self.chunk_length;
        (self.chunk_at(range.start) + 1..=self.chunk_at(range.end)).map(move |cut| from + cut as f64 * length)
    }

    pub fn is_trimmed(&self, end: End) -> bool {
        end.pick(self.options.trim.start, self.options.trim.end) > 0.0
    }

    pub fn chunk_start(&self, chunk: usize) -> f64 {
        self.path.cuts.range.start + chunk as f64 * self.chunk_length
    }

    #[inline]
    pub fn chunk_at(&self, distance: f64) -> usize {
        if self.chunks.len() == 1 {
            return 0;
        }
        (((distance - self.path.cuts.range.start) / self.chunk_length) as usize).min(self.chunks.len() - 1)
    }

    /// A rigid model that the host draws by other means. It still collides, and counts towards the limits.
    #[inline]
    pub fn add_undrawn(&mut self, model: &Arc<Model>, transform: Affine3A, distance: f64, collide: bool) {
        self.triangles += model.mesh.triangles.len();
        if collide && self.options.collision {
            self.add_collider(self.chunk_at(distance), self.rigid(model, transform, distance));
        }
    }

    fn add_collider(&mut self, chunk: usize, piece: Piece) {
        self.chunks[chunk].colliders.push(Collider { body: self.body, piece });
    }

    pub fn add(&mut self, chunk: usize, material: MaterialId, mut piece: Piece, collide: bool) -> Result<()> {
        if piece.counts().triangles == 0 {
            return Ok(());
        }
        self.triangles += piece.counts().triangles;
        if collide && self.options.collision {
            self.add_collider(chunk, piece.clone());
        }
        self.options.limits.check_triangles(self.triangles as f64)?;
        if let Some(rig) = self.rig.as_mut().filter(|rig| !rig.is_too_large()) {
            rig.bind(&piece, &mut self.chunks[chunk].surface(material).skin);
        }
        if self.writes_attributes() {
            self.set_attributes(&mut piece);
        }
        self.chunks[chunk].push(material, piece);
        Ok(())
    }
}
