//! One section at each of a run of rings.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3A};

use super::section::{Column, Section};
use crate::layout::Ring;
use crate::mesh::{Mark, Mesh, Vertex};

/// V as a function of distance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VMap {
    pub per_metre: f64,
    pub offset: f64,
    /// Zero keeps V the same all round a mitre, so that it stays within its range.
    pub per_lead: f32,
}

impl VMap {
    /// Drops the whole repeats before `distance`, which would only cost precision.
    #[must_use]
    pub fn starting_near(self, distance: f64) -> Self {
        let repeats = if self.per_lead == 0.0 { 0.0 } else { (distance * self.per_metre).trunc() };
        Self { offset: self.offset - repeats, ..self }
    }

    #[inline(always)]
    pub fn at(&self, ring: &Ring) -> f32 {
        (ring.distance * self.per_metre + self.offset) as f32 + ring.lead * self.per_lead
    }

    pub fn sign(&self) -> f32 {
        self.per_metre.signum() as f32
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Band {
    pub section: Arc<Section>,
    pub all_rings: Arc<Vec<Ring>>,
    pub range: Range<usize>,
    pub v: VMap,
    /// One for each ring from the one with this number on, once it is marked.
    pub marks: Option<(usize, Arc<Vec<Mark>>)>,
    rows: usize,
    /// Its last row of quads reaches the first ring of the next part.
    is_continued: bool,
    /// Whether the section grows or turns at any ring, which tilts its normals.
    pub(super) flows: bool,
}

impl Band {
    pub fn new(section: Arc<Section>, all_rings: Arc<Vec<Ring>>, range: Range<usize>, v: VMap) -> Self {
        let rings = &all_rings[range.clone()];
        let (rows, flows) = (joined(rings).count(), rings.iter().any(Ring::flows));
        Self { section, all_rings, range, v, marks: None, rows, is_continued: false, flows }
    }

    /// Bands of about this many vertices that, filled one after another, give the same bytes.
    pub fn parts(&self, vertices: usize) -> impl Iterator<Item = Self> {
        // Even, so that the diagonals keep alternating.
        let step = (vertices / self.section.columns.len()).next_multiple_of(2).max(2);
        self.range.clone().step_by(step).map(move |start| {
            let end = (start + step).min(self.range.end);
            let part = Self { range: start..end, is_continued: end < self.range.end, ..self.clone() };
            Self { rows: joined(part.joining_rings()).count(), ..part }
        })
    }

    /// Its own rings, and the one that its last row reaches.
    pub(super) fn joining_rings(&self) -> &[Ring] {
        &self.all_rings[self.range.start..self.range.end + usize::from(self.is_continued)]
    }

    pub fn rings(&self) -> &[Ring] {
        &self.all_rings[self.range.clone()]
    }

    /// That of one of its own rings.
    #[inline(always)]
    pub fn mark(&self, ring: usize) -> Mark {
        let ring = self.range.start + ring;
        self.marks
            .as_ref()
            .map_or_else(|| Mark::at(self.all_rings[ring].distance), |(first, marks)| marks[ring - first])
    }

    pub fn counts(&self) -> (usize, usize) {
        (self.range.len() * self.section.columns.len(), 2 * self.rows * self.section.edges.len())
    }

    pub fn mesh(&self) -> Mesh {
        let (section, mut mesh) = (&*self.section, Mesh::default());
        mesh.vertices.reserve_exact(self.counts().0);
        for (index, ring) in self.rings().iter().enumerate() {
            let mark = self.mark(index);
            mesh.vertices
                .extend(section.columns.iter().map(|column| Vertex { mark, ..vertex_on(ring, column, &self.v) }));
        }
        for row in joined(self.rings()) {
            let first = (row * section.columns.len()) as u32;
            mesh.triangles.extend(
                section.rows[row % 2]
                    .as_chunks()
                    .0
                    .iter()
                    .map(|triangle: &[u32; 3]| triangle.map(|index| first + index)),
            );
        }
        mesh
    }
}

/// The rings that quads join to the next.
#[inline(always)]
pub(crate) fn joined(rings: &[Ring]) -> impl Iterator<Item = usize> {
    (1..rings.len()).filter(|&next| !rings[next].is(Ring::DETACHED)).map(|next| next - 1)
}

/// The normal is the cross product of the surface's own derivatives, so it follows tapers and twists.
pub(crate) fn vertex_on(ring: &Ring, column: &Column, v: &VMap) -> Vertex {
    let (([right, up], lean), point) = (ring.square_axes(), column.position);
    let slide = ring.flow[0] + ring.flow[1] * point.x + ring.flow[2] * point.y;
    let along_path = Vec3A::from(ring.forward) + right * slide.x + up * slide.y;
    let around = (right * column.along.x + up * column.along.y).normalize_or(Vec3A::X);
    let uv = Vec2::new(column.u, v.at(ring) + lean.dot(point) * v.per_lead);
    Vertex {
        tangent: (around * column.u_sign).into(),
        handedness: column.u_sign * v.sign(),
        ..Vertex::new(ring.position(point).into(), along_path.cross(around).normalize_or(Vec3A::Y).into(), uv)
    }
}
