//! A mesh for a height map that draws nothing itself: a quadtree of patches, which are coarser the further they are from the eye.

use glam::{IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use splineworks_mesh::{Chunk, MaterialId, Mesh, Update, Vertex, Workers};
use splineworks_path::Id;

use crate::adapter::{Grid, TILE, TerrainAdapter, Tiles, between};
use crate::pyramid::{Pyramid, Region};

/// The cells along a patch's side.
const SIDE: i32 = 64;
/// A map of no more cells is drawn whole, wherever the eye is.
const WHOLE_CELLS: i64 = 512 * 512;
/// A patch is split in four while the eye is within this many of its widths.
const SPLIT_WIDTHS: f32 = 1.1;
/// A skirt hides the cracks between patches of different levels. It hangs this many cells down.
const SKIRT_CELLS: f32 = 2.0;
/// In texels: the margin round a patch's lightmap, and the most along its side.
const LIGHTMAP_MARGIN: f32 = 2.0;
const MAX_LIGHTMAP_SIDE: f32 = 2048.0;

/// How the ground is drawn.
#[derive(Clone, Copy, PartialEq)]
pub struct GroundLook {
    pub material: MaterialId,
    /// In metres. Without one there are no lightmap UVs, and nor are there on a map that [`is_drawn_whole`] refuses.
    pub texel_size: Option<f32>,
}

/// Whether its mesh is the same wherever the eye is.
pub fn is_drawn_whole(grid: &Grid) -> bool {
    (grid.ends[1] - grid.ends[0]).as_i64vec2().element_product() <= WHOLE_CELLS
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PatchKey {
    level: usize,
    /// Its first vertex, on its level.
    first: IVec2,
}

#[derive(Default)]
pub struct TerrainMesher {
    shown: FxHashMap<PatchKey, Id>,
    pyramid: Pyramid,
    /// What the patches were made for.
    subject: Option<(Grid, GroundLook)>,
}

struct Patch {
    level: usize,
    ends: [IVec2; 2],
    /// With one more vertex all round, for its normals.
    heights: Region,
    has_skirt: bool,
}

impl TerrainMesher {
    /// Whether the mesh depends on where the eye is.
    pub fn follows_eye(&self) -> bool {
        self.pyramid.top() > 0
    }

    /// `changed` is None if any height may have. The mesh and the eye are in the grid's space, and UVs are in metres.
    pub fn update(
        &mut self,
        terrain: &dyn TerrainAdapter,
        changed: Option<&Tiles>,
        look: GroundLook,
        eye: Vec3,
        workers: &Workers,
    ) -> Update {
        let grid = terrain.grid().steadied(self.subject.map(|(grid, _)| grid));
        let old = self.subject.replace((grid, look));
        match changed
            .filter(|_| old.is_some_and(|(old, known)| (old.ends, old.scale, known) == (grid.ends, grid.scale, look)))
        {
            Some(tiles) => self.follow_changes(terrain, tiles),
            None => {
                let cells = grid.ends[1] - grid.ends[0];
                let top =
                    if is_drawn_whole(&grid) { 0 } else { ((cells.max_element() - 1) / SIDE).max(1).ilog2() as usize };
                (self.pyramid, self.shown) = (Pyramid::new(terrain, top), FxHashMap::default());
            }
        }
        let (mut update, mut new, old) = (Update::default(), Vec::new(), std::mem::take(&mut self.shown));
        for key in self.choose(terrain, &grid, eye) {
            let id = old.get(&key).copied().unwrap_or_else(|| {
                let (id, ends) = (Id::unique(), self.ends(key));
                let heights = self.pyramid.region(terrain, key.level, [ends[0] - 1, ends[1] + 1]);
                new.push((id, Patch { level: key.level, ends, heights, has_skirt: self.follows_eye() }));
                id
            });
            self.shown.insert(key, id);
            update.chunk_ids.push(id);
        }
        update.new_chunks = workers.map(new, true, |(id, patch)| (id, patch.chunk(&grid, look)));
        update
    }

    fn ends(&self, PatchKey { level, first }: PatchKey) -> [IVec2; 2] {
        [first, (first + SIDE).min(self.pyramid.last(level))]
    }

    fn follow_changes(&mut self, terrain: &dyn TerrainAdapter, tiles: &Tiles) {
        for &tile in tiles {
            let first = tile * TILE as i32 - terrain.grid().ends[0];
            let vertices = [first, first + TILE as i32 - 1];
            self.pyramid.update(terrain, vertices);
            self.shown.retain(|key, _| {
                let [low, high] = if key.level == 0 { vertices } else { Pyramid::affected(key.level, vertices) };
                (high + 1).cmplt(key.first).any() || (low - 1).cmpgt(key.first + SIDE).any()
            });
        }
    }

    fn choose(&self, terrain: &dyn TerrainAdapter, grid: &Grid, eye: Vec3) -> Vec<PatchKey> {
        let within = |level: usize, first: IVec2, last: IVec2| {
            let last = last.min((self.pyramid.last(level) - 1).div_euclid(IVec2::splat(SIDE)));
            between([first, last]).map(move |patch| PatchKey { level, first: patch * SIDE })
        };
        let (top, origin) = (self.pyramid.top(), grid.ends[0].as_vec2());
        let under_eye = (eye.xz() / grid.cell() - origin).as_ivec2().clamp(IVec2::ZERO, self.pyramid.last(0));
        let altitude = (eye.y - self.pyramid.region(terrain, 0, [under_eye; 2]).at(under_eye)).max(0.0);
        let (mut open, mut chosen) = (Vec::from_iter(within(top, IVec2::ZERO, IVec2::MAX)), Vec::new());
        while let Some(key @ PatchKey { level, first }) = open.pop() {
            let [low, high] = self.ends(key).map(|end| (origin + (end << level as i32).as_vec2()) * grid.cell());
            let gap = eye.xz().distance(eye.xz().clamp(low, high)).hypot(altitude);
            if level > 0 && gap < SPLIT_WIDTHS * (SIDE << level) as f32 * grid.cell().max_element() {
                open.extend(within(level - 1, 2 * first / SIDE, 2 * first / SIDE + 1));
            } else {
                chosen.push(key);
            }
        }
        chosen.reverse();
        chosen
    }
}

impl Patch {
    /// The rise in one step: a central difference, or a one-sided one beside a hole or the edge.
    fn slope(&self, vertex: IVec2, step: IVec2) -> f32 {
        let [back, own, ahead] = [vertex - step, vertex, vertex + step].map(|vertex| self.heights.at(vertex));
        [0.5 * (ahead - back), ahead - own, own - back].into_iter().find(|rise| rise.is_finite()).unwrap_or(0.0)
    }

    fn chunk(&self, grid: &Grid, look: GroundLook) -> Chunk {
        let (mut chunk, mut mesh) = (Chunk::default(), self.mesh(grid));
        let image = look.texel_size.filter(|_| is_drawn_whole(grid)).map(|size| self.unwrap(&mut mesh, grid, size));
        chunk.add(look.material, mesh.into(), None);
        if let Some(image) = image {
            chunk.keep_own_uv2(image);
        }
        chunk
    }

    /// Lays out its lightmap UVs as seen from above, so that a stamp never moves them. Returns the size of their image.
    fn unwrap(&self, mesh: &mut Mesh, grid: &Grid, texel_size: f32) -> UVec2 {
        let cells = (self.ends[1] - self.ends[0]).as_vec2().max(Vec2::ONE);
        let texels = (cells * grid.cell() / texel_size).ceil().max(Vec2::ONE).min(Vec2::splat(MAX_LIGHTMAP_SIDE));
        let image = texels + 2.0 * LIGHTMAP_MARGIN;
        for (vertex, corner) in mesh.vertices.iter_mut().zip(between(self.ends)) {
            vertex.uv2 = (LIGHTMAP_MARGIN + (corner - self.ends[0]).as_vec2() / cells * texels) / image;
        }
        image.as_uvec2()
    }

    fn mesh(&self, grid: &Grid) -> Mesh {
        let step = grid.cell() * (1 << self.level) as f32;
        let vertex = |vertex: IVec2| {
            let place = (grid.ends[0] + (vertex << self.level as i32)).min(grid.ends[1]).as_vec2() * grid.cell();
            let height = self.heights.at(vertex);
            let fall = -Vec2::new(self.slope(vertex, IVec2::X), self.slope(vertex, IVec2::Y)) / step;
            let position = place.extend(if height.is_finite() { height } else { 0.0 }).xzy();
            let mut vertex = Vertex::new(position, fall.extend(1.0).xzy().normalize_or(Vec3::Y), place);
            vertex.aim_tangent([Vec3::X, Vec3::Z]);
            vertex
        };
        let [first, last] = self.ends;
        let index = |corner: IVec2| ((corner.y - first.y) * (last.x - first.x + 1) + corner.x - first.x) as u32;
        let is_solid = |corners: &[IVec2]| corners.iter().all(|&corner| self.heights.at(corner).is_finite());
        let triangles = between([first, last - 1])
            .flat_map(|cell| [[cell, cell + IVec2::X, cell + IVec2::Y], [cell + IVec2::X, cell + 1, cell + IVec2::Y]])
            .filter(|corners| is_solid(corners))
            .map(|corners| corners.map(index));
        let mut mesh = Mesh {
            vertices: between(self.ends).map(vertex).collect(),
            triangles: triangles.collect(),
            has_colors: false,
        };
        let corners = [first, first.with_x(last.x), last, last.with_x(first.x), first];
        for &[from, to] in corners.array_windows().filter(|_| self.has_skirt) {
            let way = (to - from).signum();
            let edges =
                (0..(to - from).abs().max_element()).map(|along| [from + way * along, from + way * (along + 1)]);
            for [a, b] in edges.filter(|edge| is_solid(edge)).map(|edge| edge.map(index)) {
                let hem = mesh.vertices.len() as u32;
                for top in [a, b].map(|corner| mesh.vertices[corner as usize]) {
                    mesh.vertices
                        .push(Vertex { position: top.position - Vec3::Y * SKIRT_CELLS * step.max_element(), ..top });
                }
                mesh.triangles.extend([[b, a, hem], [b, hem, hem + 1]]);
            }
        }
        mesh
    }
}
