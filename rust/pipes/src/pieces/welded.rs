//! A model's triangles joined by their positions alone, whatever their materials, seams or windings.

use glam::Vec3;
use splineworks_mesh::{Asset, face_normal};

/// Points are one if they are closer than this fraction of the model's size. Importers round to 16 bits of it.
const WELD: f32 = 5e-5;
/// Points are sorted along this, which is square to no face that an artist is likely to make.
const SWEEP: Vec3 = Vec3::new(0.573_1, 0.707_3, 0.413_9);

pub(super) struct Welded {
    pub points: Vec<Vec3>,
    /// Each once, even if the model has it on both sides.
    pub triangles: Vec<[u32; 3]>,
    /// Every side of every triangle, with those of one edge together.
    sides: Vec<Side>,
    /// The diagonal of its bounds.
    pub size: f32,
}

/// One triangle's use of an edge.
#[derive(Clone, Copy)]
pub(super) struct Side {
    /// The lesser first.
    pub ends: [u32; 2],
    /// The triangle's third corner.
    pub apex: u32,
    pub triangle: u32,
}

/// Union-find, with path halving.
pub(crate) struct Groups(Vec<u32>);

impl Groups {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn root(&mut self, mut item: u32) -> u32 {
        while self.0[item as usize] != item {
            self.0[item as usize] = self.0[self.0[item as usize] as usize];
            item = self.0[item as usize];
        }
        item
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}

/// The distinct points, and the index among them of each position. It sweeps a plane over the positions.
pub(crate) fn weld(positions: &[Vec3], tolerance: f32) -> (Vec<Vec3>, Vec<u32>) {
    let mut order: Vec<(f32, u32)> = positions.iter().map(|position| position.dot(SWEEP)).zip(0..).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let (mut points, mut depths) = (Vec::<Vec3>::new(), Vec::<f32>::new());
    let mut indices = vec![0; positions.len()];
    for (depth, index) in order {
        let position = positions[index as usize];
        let mut near = (0..points.len()).rev().take_while(|&point| depth - depths[point] <= tolerance);
        let known = near.find(|&point| points[point].distance_squared(position) <= tolerance * tolerance);
        indices[index as usize] = known.unwrap_or(points.len()) as u32;
        if known.is_none() {
            points.push(position);
            depths.push(depth);
        }
    }
    (points, indices)
}

impl Welded {
    pub fn new(asset: &Asset) -> Self {
        let size = asset.bounds.size().length();
        let (mut positions, mut triangles) = (Vec::new(), Vec::new());
        for mesh in asset.parts.iter().map(|part| &part.model.mesh) {
            let first = positions.len() as u32;
            positions.extend(mesh.vertices.iter().map(|vertex| vertex.position));
            triangles.extend(mesh.triangles.iter().map(|triangle| triangle.map(|index| first + index)));
        }
        let (points, indices) = weld(&positions, WELD * size);
        for triangle in &mut triangles {
            *triangle = triangle.map(|index| indices[index as usize]);
            triangle.sort_unstable();
        }
        triangles.retain(|&[a, b, c]| a != b && b != c);
        triangles.sort_unstable();
        triangles.dedup();

        let mut sides = Vec::with_capacity(3 * triangles.len());
        for (&[a, b, c], triangle) in triangles.iter().zip(0..) {
            sides.extend([([a, b], c), ([b, c], a), ([a, c], b)].map(|(ends, apex)| Side { ends, apex, triangle }));
        }
        sides.sort_unstable_by_key(|side| u64::from(side.ends[0]) << 32 | u64::from(side.ends[1]));
        Self { points, triangles, sides, size }
    }

    pub fn point(&self, index: u32) -> Vec3 {
        self.points[index as usize]
    }

    /// For each edge, the sides of the triangles that meet there.
    pub fn edges(&self) -> impl Iterator<Item = &[Side]> {
        self.sides.chunk_by(|a, b| a.ends == b.ends)
    }

    /// Twice its area long, and pointing either way.
    pub fn normal(&self, triangle: u32) -> Vec3 {
        face_normal(self.triangles[triangle as usize].map(|index| self.point(index)))
    }

    /// From an edge to its triangle's apex, square to the edge.
    pub fn rise(&self, side: &Side) -> Vec3 {
        let [from, to] = side.ends.map(|end| self.point(end));
        (self.point(side.apex) - from).reject_from(to - from)
    }

    /// How far along a line, in lengths of `direction`, it meets each triangle that it passes through.
    pub fn crossings(&self, origin: Vec3, direction: Vec3) -> impl Iterator<Item = f32> {
        /// A line through the middle of a fan must not slip between its triangles.
        const SLACK: f32 = 1e-3;
        let (x, y) = direction.any_orthonormal_pair();
        let local =
            |point: &Vec3| Vec3::new((point - origin).dot(x), (point - origin).dot(y), (point - origin).dot(direction));
        let points: Vec<Vec3> = self.points.iter().map(local).collect();
        self.triangles.iter().filter_map(move |triangle| {
            let [a, b, c] = triangle.map(|index| points[index as usize]);
            let areas = Vec3::from([(b, c), (c, a), (a, b)].map(|(from, to)| from.truncate().perp_dot(to.truncate())));
            let weights = areas / areas.element_sum();
            (weights.is_finite() && weights.min_element() > -SLACK).then(|| weights.dot(Vec3::new(a.z, b.z, c.z)))
        })
    }
}
