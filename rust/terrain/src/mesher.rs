//! A mesh for a height map that draws nothing itself. A chunk whose heights are unchanged is kept.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use splineworks_mesh::{Cache, Chunk, ContentHasher, MaterialId, Mesh, Update, Vertex, Workers};
use splineworks_path::{Id, Limits, Result};

use crate::adapter::{Grid, TerrainAdapter, between};
use crate::heights::Heights;

/// The cells along a chunk's side.
const SIDE: i32 = 64;

#[derive(Default)]
pub struct TerrainMesher {
    /// The id of each chunk that is showing, by a fingerprint of its heights.
    chunks: Cache<Id>,
    grid: Option<Grid>,
}

/// The heights of a chunk, and of one more vertex all round for its normals.
struct Patch {
    ends: [IVec2; 2],
    heights: Vec<f32>,
}

impl TerrainMesher {
    /// The mesh is in the grid's space, and its UVs are in metres.
    pub fn update(
        &mut self,
        terrain: &dyn TerrainAdapter,
        material: MaterialId,
        limits: &Limits,
        workers: &Workers,
    ) -> Result<Update> {
        let grid = terrain.grid().steadied(self.grid);
        self.grid = Some(grid);
        let mut heights = Heights::new(terrain);
        let old = std::mem::take(&mut self.chunks);
        let cells = grid.ends[1] - grid.ends[0];
        limits.check_triangles(2.0 * cells.as_dvec2().element_product())?;
        let mut update = Update::default();
        let mut new = Vec::new();
        for chunk in between([IVec2::ZERO, (cells - 1).div_euclid(IVec2::splat(SIDE))]) {
            let ends = [chunk, chunk + 1].map(|corner| (grid.ends[0] + corner * SIDE).min(grid.ends[1]));
            let heights: Vec<f32> =
                between([ends[0] - 1, ends[1] + 1]).map(|vertex| heights.at_vertex(vertex)).collect();
            let mut hasher = ContentHasher::default();
            hasher.add_numbers(&heights);
            hasher.add_numbers(&[grid.scale]);
            hasher.add(&(ends, material));
            let fingerprint = hasher.finish();
            let id = match old.get(fingerprint) {
                Some(&id) => id,
                None => {
                    let id = Id::unique();
                    new.push((id, Patch { ends, heights }));
                    id
                }
            };
            self.chunks.insert(fingerprint, id);
            update.chunk_ids.push(id);
        }
        update.new_chunks = workers.map(new, true, |(id, patch)| {
            let mut chunk = Chunk::default();
            chunk.add(material, patch.mesh(&grid).into(), None);
            (id, chunk)
        });
        Ok(update)
    }
}

impl Patch {
    fn height(&self, vertex: IVec2) -> f32 {
        let within = vertex - self.ends[0] + 1;
        self.heights[(within.y * (self.ends[1].x - self.ends[0].x + 3) + within.x) as usize]
    }

    /// The rise in one step: a central difference, or a one-sided one beside a hole or the edge.
    fn slope(&self, vertex: IVec2, step: IVec2) -> f32 {
        let [back, own, ahead] = [vertex - step, vertex, vertex + step].map(|vertex| self.height(vertex));
        [0.5 * (ahead - back), ahead - own, own - back].into_iter().find(|rise| rise.is_finite()).unwrap_or(0.0)
    }

    fn mesh(&self, grid: &Grid) -> Mesh {
        let vertex = |vertex: IVec2| {
            let place = vertex.as_vec2() * grid.cell();
            let height = self.height(vertex);
            let fall = -Vec2::new(self.slope(vertex, IVec2::X), self.slope(vertex, IVec2::Y)) / grid.cell();
            let position = place.extend(if height.is_finite() { height } else { 0.0 }).xzy();
            let mut vertex = Vertex::new(position, fall.extend(1.0).xzy().normalize_or(Vec3::Y), place);
            vertex.aim_tangent([Vec3::X, Vec3::Z]);
            vertex
        };
        let [first, last] = self.ends;
        let width = last.x - first.x + 1;
        let triangles = between([first, last - 1])
            .flat_map(|cell| [[cell, cell + IVec2::X, cell + IVec2::Y], [cell + IVec2::X, cell + 1, cell + IVec2::Y]])
            .filter(|corners| corners.iter().all(|&corner| self.height(corner).is_finite()))
            .map(|corners| corners.map(|corner| ((corner.y - first.y) * width + corner.x - first.x) as u32));
        Mesh { vertices: between(self.ends).map(vertex).collect(), triangles: triangles.collect(), has_colors: false }
    }
}
