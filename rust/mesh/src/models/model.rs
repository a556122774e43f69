//! A mesh made ready for the bend kernel.

use std::hash::Hasher;
use std::ops::Range;
use std::sync::OnceLock;

use glam::Vec2;
use splineworks_path::limits::Budget;
use splineworks_path::{Bounds, Result};

use super::cut::{cut, triangles_after};
use crate::mending::is_lit_truly;
use crate::mesh::{Mesh, face_normal};
use crate::simd::{Fields, padded};

/// Its vertices are sorted from back (+Z) to front (-Z), so that each slice needs one frame.
#[derive(Debug)]
pub struct Model {
    pub mesh: Mesh,
    /// Each distinct z, and its vertices.
    pub slices: Vec<(f32, Range<usize>)>,
    pub fields: Fields<9>,
    /// Each vertex's x, its y and its z, three times over: once for each coordinate of its position.
    pub tripled: [Vec<f32>; 3],
    pub depths: Vec<f32>,
    pub uvs: Vec<Vec2>,
    pub uv2s: Vec<Vec2>,
    /// The greatest length along z of any triangle.
    pub longest_step: f32,
    pub fingerprint: u64,
    bend_limits: OnceLock<BendLimits>,
}

/// How easily bending spoils a model's triangles.
#[derive(Clone, Copy, Debug)]
pub struct BendLimits {
    pub bounds: Bounds,
    /// The least height of any.
    pub thinnest: f32,
    /// The most that a curvature of one moves a corner off the line between the others, as a fraction of its height.
    pub slenderness: f32,
    /// Its normals are not meant to follow its faces, as those of foliage are not.
    pub has_own_lighting: bool,
}

impl Model {
    pub fn bend_limits(&self) -> &BendLimits {
        self.bend_limits.get_or_init(|| {
            let (mut bounds, mut thinnest, mut slenderness, mut odd) = (Bounds::EMPTY, f32::INFINITY, 0f32, 0);
            self.mesh.vertices.iter().for_each(|vertex| bounds.include(vertex.position.into()));
            for &triangle in &self.mesh.triangles {
                let corners @ [a, b, c] = self.mesh.positions(triangle);
                let height = face_normal(corners).length() / a.distance(b).max(b.distance(c)).max(c.distance(a));
                let mut depths = corners.map(|corner| corner.z);
                depths.sort_by(f32::total_cmp);
                thinnest = thinnest.min(height);
                slenderness = slenderness.max(0.5 * (depths[1] - depths[0]) * (depths[2] - depths[1]) / height);
                odd += usize::from(!is_lit_truly(&self.mesh.corners(triangle)));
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
        order.iter().enumerate().for_each(|(new, &old)| moved[old as usize] = new as u32);
        mesh.vertices = order.iter().map(|&old| mesh.vertices[old as usize]).collect();
        mesh.triangles.as_flattened_mut().iter_mut().for_each(|index| *index = moved[*index as usize]);

        let mut end = 0;
        let slices = (mesh.vertices.chunk_by(|a, b| a.position.z == b.position.z))
            .map(|slice| {
                end += slice.len();
                (slice[0].position.z, end - slice.len()..end)
            })
            .collect();
        let fields = Fields::new(mesh.vertices.iter().map(|vertex| {
            let (position, normal, tangent) = (vertex.position, vertex.normal, vertex.tangent);
            [position.x, position.y, normal.x, normal.y, normal.z, tangent.x, tangent.y, tangent.z, vertex.handedness]
        }));
        let mut hasher = rustc_hash::FxHasher::default();
        hasher.write(bytemuck::cast_slice(&mesh.vertices));
        hasher.write(bytemuck::cast_slice(&mesh.triangles));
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
        }
    }
}

impl Model {
    /// The z of a slice within `reach` of `z`, or else `z`.
    pub fn snapped(&self, z: f32, reach: f32) -> f32 {
        let next = self.slices.partition_point(|slice| slice.0 > z);
        let near = self.slices[next.saturating_sub(1)..].iter().take(2).map(|slice| slice.0);
        near.filter(|near| (near - z).abs() <= reach)
            .min_by(|a, b| (a - z).abs().total_cmp(&(b - z).abs()))
            .unwrap_or(z)
    }

    /// The model cut into `steps` even lengths between two depths.
    pub fn subdivided(&self, bounds: &Bounds, steps: usize, budget: &Budget) -> Result<Self> {
        let step = bounds.size().z / steps as f32;
        let planes: Vec<f32> =
            (1..steps).map(|index| self.snapped(bounds.min.z + step * index as f32, 0.1 * step)).collect();
        budget.limits.check_triangles((budget.spent + triangles_after(&self.mesh, &planes)) as f64)?;
        Ok(Self::new(cut(&self.mesh, &planes)))
    }
}
