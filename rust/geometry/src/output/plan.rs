//! What a build will make, sized but not yet filled.

use glam::Affine3A;

use super::chunk::{Chunk, Finish, Surface};
use super::copies::{Batch, LiveScene};
use crate::kernels::Piece;
use crate::limits::{Budget, Limits};
use crate::mesh::MaterialId;
use crate::problem::{Problem, Result, Warnings};

const MAX_SURFACES: usize = 256;
const MAX_CHUNKS: f64 = 10_000.0;

/// Unwrapping holds about a kilobyte for each triangle of a chunk.
const MAX_UNWRAPPED_TRIANGLES: usize = 1_000_000;

/// How a result is divided and what it carries, whatever its shape.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    pub limits: Limits,
    /// The fractions of the length to leave off at the start and at the end.
    pub trim: [f64; 2],
    /// Zero is one chunk.
    pub chunk_length: f64,
    pub collision: bool,
    pub finish: Finish,
    /// How many chunks to leave out at the start, as a trim would.
    pub skipped_chunks: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlacementKind {
    Connector,
    End,
    Junction,
    Support,
    Inline,
    Tile,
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
    /// In order along the path. None is empty.
    pub chunks: Vec<Chunk>,
    pub placements: Vec<Placement>,
    pub batches: Vec<Batch>,
    pub scenes: Vec<LiveScene>,
    /// What was repaired.
    pub warnings: Warnings,
    /// What could not be, and so is missing from the mesh.
    pub refusals: Warnings,
}

/// Collects pieces into chunks and surfaces, and keeps their total within the limits.
pub struct Planner {
    pub(crate) warnings: Warnings,
    pub(crate) refusals: Warnings,
    pub(crate) placements: Vec<Placement>,
    pub(super) batches: Vec<Batch>,
    pub(super) scenes: Vec<LiveScene>,
    /// The distances between which anything shows.
    pub(crate) visible: [f64; 2],
    options: Options,
    chunk_length: f64,
    chunks: Vec<Chunk>,
    triangles: usize,
}

impl Planner {
    /// Runs a recipe. If it refuses, the plan holds only the reason.
    pub(crate) fn run(length: f64, options: &Options, recipe: impl FnOnce(&mut Self) -> Result<()>) -> Plan {
        let plan = Self::new(length, options).and_then(|mut planner| {
            if planner.visible[0] < planner.visible[1] {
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

    fn new(length: f64, options: &Options) -> Result<Self> {
        let mut warnings = Warnings::default();
        let start = warnings.clamp("trim_start", options.trim[0], 0.0, 1.0)?;
        let end = warnings.clamp("trim_end", 1.0 - options.trim[1], 0.0, 1.0)?;
        if start > end + 1e-9 {
            warnings.say("trim_start is past trim_end, so nothing shows.");
        }
        let mut chunk_length = warnings.clamp("chunk_length", options.chunk_length, 0.0, 1e9)?;
        if chunk_length > 0.0 && length / chunk_length > MAX_CHUNKS {
            let asked = std::mem::replace(&mut chunk_length, length / 100.0);
            warnings
                .say(format!("chunk_length is {asked}, which would make more than {MAX_CHUNKS} chunks; 100 are made."));
        }
        // A last chunk of next to no length joins the one before it.
        let count = if chunk_length > 0.0 { (length / chunk_length - 1e-3).ceil().max(1.0) } else { 1.0 };
        Ok(Self {
            warnings,
            refusals: Warnings::default(),
            placements: Vec::new(),
            batches: Vec::new(),
            scenes: Vec::new(),
            visible: [(start * length).max(options.skipped_chunks as f64 * chunk_length), end * length],
            options: *options,
            chunk_length,
            chunks: vec![Chunk::default(); count as usize],
            triangles: 0,
        })
    }

    fn finish(mut self) -> Result<Plan> {
        self.chunks.retain(|chunk| !chunk.is_empty());
        if self.chunks.iter().any(|chunk| chunk.surfaces.len() > MAX_SURFACES) {
            return Err(Problem::new(format!(
                "More than {MAX_SURFACES} materials are in use, which is all that a mesh can hold."
            )));
        }
        let mut finish = self.options.finish;
        if let Some(size) = &mut finish.texel_size {
            *size = self.warnings.clamp("lightmap_texel_size", *size, 1e-3, 1e3)?;
        }
        if finish.texel_size.is_some()
            && self.chunks.iter().any(|chunk| chunk.triangle_count() > MAX_UNWRAPPED_TRIANGLES)
        {
            self.refusals.say(format!("lightmap_uv2 is left out, because a chunk has over {MAX_UNWRAPPED_TRIANGLES} triangles. Set a shorter chunk_length."));
            finish.texel_size = None;
        }
        self.chunks.iter_mut().for_each(|chunk| chunk.finish = finish);
        Ok(Plan {
            chunks: self.chunks,
            placements: self.placements,
            batches: self.batches,
            scenes: self.scenes,
            warnings: self.warnings,
            refusals: self.refusals,
        })
    }

    /// Runs one part of a recipe, whose name goes before its messages. If it refuses before it
    /// has added anything, the rest of the plan stands.
    pub(crate) fn part(&mut self, name: &str, recipe: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (before, triangles) = ([&mut self.warnings, &mut self.refusals].map(std::mem::take), self.triangles);
        let outcome = recipe(self);
        for (mut all, own) in before.into_iter().zip([&mut self.warnings, &mut self.refusals]) {
            own.iter().for_each(|problem| all.add(problem.clone().within(name)));
            *own = all;
        }
        match outcome.map_err(|refusal| refusal.within(name)) {
            Err(refusal) if self.triangles == triangles => self.refusals.add(refusal),
            outcome => outcome?,
        }
        Ok(())
    }

    pub(crate) fn budget(&self, triangles_per_step: usize) -> Budget {
        Budget { limits: self.options.limits, spent: self.triangles, triangles_per_step }
    }

    /// The distances at which one chunk ends and the next begins.
    pub(crate) fn cuts(&self) -> impl Iterator<Item = f64> + use<> {
        let length = self.chunk_length;
        (1..self.chunks.len()).map(move |cut| cut as f64 * length)
    }

    /// `end` is 0 for the start and 1 for the end.
    pub(crate) fn is_trimmed(&self, end: usize) -> bool {
        self.options.trim[end] > 0.0
    }

    pub(crate) fn chunk_start(&self, chunk: usize) -> f64 {
        chunk as f64 * self.chunk_length
    }

    pub(crate) fn chunk_at(&self, distance: f64) -> usize {
        ((distance / self.chunk_length) as usize).min(self.chunks.len() - 1)
    }

    /// A piece that the host draws by other means. It still collides, and counts towards the limits.
    pub(crate) fn add_undrawn(&mut self, chunk: usize, piece: Piece, collide: bool) {
        self.triangles += piece.counts().1;
        if collide && self.options.collision {
            self.chunks[chunk].solids.push(piece);
        }
    }

    pub(crate) fn add(&mut self, chunk: usize, material: MaterialId, piece: Piece, collide: bool) -> Result<()> {
        if piece.counts().1 == 0 {
            return Ok(());
        }
        self.add_undrawn(chunk, piece.clone(), collide);
        self.options.limits.check_triangles(self.triangles as f64)?;
        let surfaces = &mut self.chunks[chunk].surfaces;
        let index = surfaces.iter().position(|surface| surface.material == material).unwrap_or_else(|| {
            surfaces.push(Surface::new(material));
            surfaces.len() - 1
        });
        surfaces[index].push(piece);
        Ok(())
    }
}
