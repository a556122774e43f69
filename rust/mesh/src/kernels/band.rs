//! One section at each of a run of rings.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3A};
use splineworks_path::Ring;

use super::lifts::Lifts;
use super::section::{Column, Section};
use crate::mesh::{Mesh, Vertex, VertexAttributes};

/// V as a function of distance.
#[derive(Clone, Copy, Debug)]
pub struct VMap {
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

/// Where a band lies in a lightmap: its length runs along the image's x.
#[derive(Debug)]
pub struct Unwrap {
    /// Each column's UV2 at the distance `start`.
    pub columns: Vec<Vec2>,
    pub start: f64,
    pub per_metre: f64,
}

impl Unwrap {
    #[inline(always)]
    pub fn shift(&self, ring: &Ring) -> Vec2 {
        Vec2::new(((ring.distance - self.start) * self.per_metre) as f32, 0.0)
    }
}

#[derive(Clone, Debug)]
pub struct Band {
    pub section: Arc<Section>,
    pub all_rings: Arc<Vec<Ring>>,
    pub range: Range<usize>,
    pub v: VMap,
    /// One for each ring from the one with this number on, once it is marked.
    pub marks: Option<(usize, Arc<Vec<VertexAttributes>>)>,
    /// For all the rings, if it is draped.
    pub lifts: Option<Arc<Lifts>>,
    pub unwrap: Option<Arc<Unwrap>>,
    /// Each triangle has vertices of its own, and is shaded flat.
    pub is_faceted: bool,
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
        let (marks, lifts, unwrap, is_faceted, is_continued) = Default::default();
        Self { section, all_rings, range, v, marks, lifts, unwrap, is_faceted, rows, is_continued, flows }
    }

    /// The part from one of its own rings to another.
    pub fn between(&self, [first, last]: [usize; 2]) -> Self {
        let range = self.range.start + first..self.range.start + last + 1;
        Self { rows: joined(&self.all_rings[range.clone()]).count(), range, ..self.clone() }
    }

    /// Bands of about this many vertices that, filled one after another, give the same bytes.
    pub fn parts(&self, vertices: usize) -> impl Iterator<Item = Self> {
        // Even, so that the diagonals keep alternating.
        let step = (vertices / self.section.columns.len()).next_multiple_of(2).max(2);
        self.range.clone().step_by(step).map(move |start| {
            let end = (start + step).min(self.range.end);
            if self.is_faceted {
                return self.between([start, end.min(self.range.end - 1)].map(|ring| ring - self.range.start));
            }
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
    pub fn mark(&self, ring: usize) -> VertexAttributes {
        let ring = self.range.start + ring;
        self.marks
            .as_ref()
            .map_or_else(|| VertexAttributes::at(self.all_rings[ring].distance), |(first, marks)| marks[ring - first])
    }

    pub fn counts(&self) -> (usize, usize) {
        let triangles = 2 * self.rows * self.section.edges.len();
        (if self.is_faceted { 3 * triangles } else { self.range.len() * self.section.columns.len() }, triangles)
    }

    /// How far draping lifts a column of one of its own rings.
    #[inline(always)]
    pub fn lift(&self, ring: usize, column: usize) -> f32 {
        self.lifts
            .as_ref()
            .map_or(0.0, |lifts| lifts.height(self.range.start + ring, self.section.columns[column].point))
    }

    #[inline(always)]
    pub(super) fn uv2(&self, ring: &Ring, column: usize) -> Vec2 {
        self.unwrap.as_ref().map_or(Vec2::ZERO, |unwrap| unwrap.columns[column] + unwrap.shift(ring))
    }

    /// Ring by ring, whether or not it is faceted.
    pub fn positions(&self) -> Vec<Vec3> {
        let mut positions = Vec::with_capacity(self.range.len() * self.section.columns.len());
        for (ring, number) in self.rings().iter().zip(self.range.clone()) {
            positions.extend(self.section.columns.iter().map(|column| {
                let flat = ring.position(column.position);
                Vec3::from(
                    self.lifts.as_ref().map_or(flat, |lifts| flat + lifts.up * lifts.height(number, column.point)),
                )
            }));
        }
        positions
    }

    /// Over `positions`.
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        let mut triangles = Vec::with_capacity(self.counts().1);
        for row in joined(self.rings()) {
            let (first, pattern) =
                ((row * self.section.columns.len()) as u32, self.section.rows[row % 2].as_chunks().0);
            triangles.extend(pattern.iter().map(|triangle: &[u32; 3]| triangle.map(|index| first + index)));
        }
        triangles
    }

    pub fn mesh(&self) -> Mesh {
        let columns = &self.section.columns;
        let mut vertices = Vec::with_capacity(self.range.len() * columns.len());
        for (index, ring) in self.rings().iter().enumerate() {
            let mark = self.mark(index);
            vertices.extend(columns.iter().enumerate().map(|(number, column)| {
                let mut vertex = Vertex { mark, uv2: self.uv2(ring, number), ..vertex_on(ring, column, &self.v) };
                if let Some(lifts) = &self.lifts {
                    lifts.at(self.range.start + index, column.point).apply(lifts.up, ring, &mut vertex);
                }
                vertex
            }));
        }
        let mesh = Mesh { vertices, triangles: self.triangles(), has_colors: false };
        if self.is_faceted { mesh.faceted() } else { mesh }
    }
}

/// The rings that quads join to the next.
#[inline(always)]
pub fn joined(rings: &[Ring]) -> impl Iterator<Item = usize> {
    (1..rings.len()).filter(|&next| !rings[next].is(Ring::DETACHED)).map(|next| next - 1)
}

/// The normal is the cross product of the surface's own derivatives, so it follows tapers and twists.
pub fn vertex_on(ring: &Ring, column: &Column, v: &VMap) -> Vertex {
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
