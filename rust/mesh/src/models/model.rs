//! A mesh made ready for the bend kernel.

use std::hash::Hasher;
use std::ops::Range;
use std::sync::OnceLock;

use glam::Vec2;
use splineworks_path::limits::Budget;
use splineworks_path::{Bounds, Result};

use super::cut::{cut, triangles_after};
use crate::mesh::{Mesh, face_normal};
use crate::repair::has_valid_shading;
use crate::simd::{Fields, padded};
use crate::simplify::{Lod, simplified};

const LEVELS: usize = 13;
/// From this level on, a model is at most 32 pixels across when the level's error is one.
const FIRST_DISTANT_LEVEL: usize = LEVELS - 6;

/// The vertices of a model that have the same z.
#[derive(Debug)]
pub struct Slice {
    pub z: f32,
    pub(crate) vertices: Range<usize>,
}

/// A mesh whose vertices are sorted from back (+Z) to front (-Z), so that each slice needs one frame.
#[derive(Debug)]
pub struct Model {
    pub mesh: Mesh,
    pub slices: Vec<Slice>,
    /// Each vertex's x and y, normal, tangent and handedness.
    pub(crate) fields: Fields<9>,
    /// Each vertex's x, its y and its z, three times over: once for each coordinate of its position.
    pub(crate) tripled: [Vec<f32>; 3],
    /// Each vertex's z.
    pub(crate) depths: Vec<f32>,
    pub(crate) uvs: Vec<Vec2>,
    pub(crate) uv2s: Vec<Vec2>,
    /// The greatest length along z of any triangle.
    pub longest_step: f32,
    pub fingerprint: u64,
    bend_limits: OnceLock<BendLimits>,
    /// Each strays twice as far as the one before, and the last by the model's own size.
    levels: [OnceLock<Lod>; LEVELS],
}

/// How easily bending spoils a model's triangles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BendLimits {
    pub bounds: Bounds,
    /// The least height of any triangle.
    pub thinnest: f32,
    /// The most that a curvature of one moves a corner off the line between the others, as a fraction of its height.
    pub slenderness: f32,
    /// The normals are not meant to follow the faces, as in foliage, so a repair must leave them alone.
    pub has_own_lighting: bool,
}

impl Model {
    /// A level that strays by no more than `tolerance`, in the model's own units.
    pub(crate) fn simplified(&self, tolerance: f32) -> &Lod {
        let finest = self.bend_limits().bounds.size().length() / (1 << (LEVELS - 1)) as f32;
        let level = ((tolerance / finest).log2() as usize).min(LEVELS - 1);
        self.levels[level].get_or_init(|| {
            simplified(
                &self.mesh,
                if level == 0 { 0.0 } else { finest * (1 << level) as f32 },
                level >= FIRST_DISTANT_LEVEL,
            )
        })
    }

    pub(crate) fn bend_limits(&self) -> &BendLimits {
        self.bend_limits.get_or_init(|| {
            let mut bounds = Bounds::EMPTY;
            let mut thinnest = f32::INFINITY;
            let mut slenderness = 0f32;
            let mut odd = 0;
            for vertex in &self.mesh.vertices {
                bounds.include(vertex.position.into());
            }
            for &triangle in &self.mesh.triangles {
                let corners @ [a, b, c] = self.mesh.positions(triangle);
                let height = face_normal(corners).length() / a.distance(b).max(b.distance(c)).max(c.distance(a));
                let mut depths = corners.map(|corner| corner.z);
                depths.sort_by(f32::total_cmp);
                thinnest = thinnest.min(height);
                slenderness = slenderness.max(0.5 * (depths[1] - depths[0]) * (depths[2] - depths[1]) / height);
                odd += usize::from(!has_valid_shading(&self.mesh.corners(triangle)));
            }
            BendLimits { bounds, thinnest, slenderness, has_own_lighting: 8 * odd > self.mesh.triangles.len() }
        })
    }

    pub fn new(mut mesh: Mesh) -> Self {
        let mut order: Vec<u32> = (0..mesh.vertices.len() as u32).collect();
        let depth = |index: u32| mesh.vertices[index as usize].position.z + 0.0;
        order.sort_by(|&a, &b| depth(b).total_cmp(&depth(a)));
        let steps = mesh.triangles.iter().map(|triangle| glam::Vec3::from(triangle.map(depth)));
        let longest_step = steps.map(|depths| depths.max_element() - depths.min_element()).fold(0.0, f32::max);
        let mut moved = vec![0; order.len()];
        for (new, &old) in order.iter().enumerate() {
            moved[old as usize] = new as u32;
        }
        mesh.vertices = order.iter().map(|&old| mesh.vertices[old as usize]).collect();
        for index in mesh.triangles.as_flattened_mut() {
            *index = moved[*index as usize];
        }

        let mut slices = Vec::new();
        let mut start = 0;
        for run in mesh.vertices.chunk_by(|a, b| a.position.z == b.position.z) {
            slices.push(Slice { z: run[0].position.z, vertices: start..start + run.len() });
            start += run.len();
        }
        let fields = Fields::new(mesh.vertices.iter().map(|vertex| {
            let position = vertex.position;
            let normal = vertex.normal;
            let tangent = vertex.tangent;
            [position.x, position.y, normal.x, normal.y, normal.z, tangent.x, tangent.y, tangent.z, vertex.handedness]
        }));
        let mut hasher = rustc_hash::FxHasher::default();
        hasher.write(bytemuck::cast_slice(&mesh.vertices));
        hasher.write(bytemuck::cast_slice(&mesh.triangles));
        hasher.write_u8(mesh.has_colors.into());
        let (uvs, uv2s) = mesh.vertices.iter().map(|vertex| (vertex.uv, vertex.uv2)).unzip();
        let tripled = [0, 1, 2].map(|axis| padded(mesh.vertices.iter().map(|vertex| [vertex.position[axis]; 3])));
        Self {
            depths: padded(mesh.vertices.iter().map(|vertex| [vertex.position.z])),
            mesh,
            slices,
            fields,
            tripled,
            uvs,
            uv2s,
            longest_step,
            fingerprint: hasher.finish(),
            bend_limits: OnceLock::new(),
            levels: Default::default(),
        }
    }

    /// The z of a slice within `reach` of `z`, or else `z`.
    pub fn snapped(&self, z: f32, reach: f32) -> f32 {
        let next = self.slices.partition_point(|slice| slice.z > z);
        let near = self.slices[next.saturating_sub(1)..].iter().take(2).map(|slice| slice.z);
        near.filter(|near| (near - z).abs() <= reach)
            .min_by(|a, b| (a - z).abs().total_cmp(&(b - z).abs()))
            .unwrap_or(z)
    }

    /// The model cut into `steps` even lengths of `bounds`. Each cut snaps to a nearby slice, to avoid slivers.
    pub fn subdivided(&self, bounds: &Bounds, steps: usize, budget: &Budget) -> Result<Self> {
        let step = bounds.size().z / steps as f32;
        let planes: Vec<f32> =
            (1..steps).map(|index| self.snapped(bounds.min.z + step * index as f32, 0.1 * step)).collect();
        budget.limits.check_triangles((budget.spent + triangles_after(&self.mesh, &planes)) as f64)?;
        Ok(Self::new(cut(&self.mesh, &planes)))
    }
}
