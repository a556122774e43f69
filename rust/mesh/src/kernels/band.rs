//! A band: the surface that one cross-section sweeps out over a run of rings.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3A};
use splineworks_path::{Interval, Ring, Rings};

use super::lifts::Lifts;
use super::piece::Counts;
use super::section::{Column, Section};
use crate::mesh::{Mesh, Vertex, VertexAttributes};
use crate::simd::MAX_WIDTH;

/// V as a function of distance.
#[derive(Clone, Copy, Debug, Default)]
pub struct VMap {
    pub per_metre: f64,
    pub offset: f64,
    /// V for each metre that a mitre moves a vertex along the path. Zero keeps V within its range round a mitre.
    pub per_lead: f32,
    /// The range that V repeats within, if it may not run on. No band may then cross from one repeat to the next.
    pub window: Option<Interval>,
    /// U and V change places in the mesh.
    pub is_swapped: bool,
}

impl VMap {
    /// Drops the whole repeats before `distance`, which would only cost precision.
    #[must_use]
    pub fn starting_near(self, distance: f64) -> Self {
        let repeats = if self.per_lead == 0.0 { 0.0 } else { (distance * self.per_metre).trunc() };
        Self { offset: self.offset - repeats, ..self }
    }

    /// Which repeat of the window a distance is in.
    pub fn repeat_at(&self, distance: f64) -> f64 {
        self.window.map_or(0.0, |window| ((distance * self.per_metre + self.offset) / window.length()).floor())
    }

    /// The map for one repeat of the window.
    #[must_use]
    pub fn for_repeat(self, repeat: f64) -> Self {
        let shift = self.window.map_or(0.0, |window| window.start - repeat * window.length());
        Self { offset: self.offset + shift, ..self }
    }

    /// How many times the window starts again within a range, and the distances at which it does.
    pub fn restarts(self, range: Interval) -> (f64, impl Iterator<Item = f64>) {
        let repeats = range.map(|distance| self.repeat_at(distance)).ordered();
        let length = self.window.map_or(0.0, Interval::length);
        let distance = move |number: u64| ((repeats.start + number as f64) * length - self.offset) / self.per_metre;
        (repeats.length(), (1..=repeats.length() as u64).map(distance))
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
pub(crate) struct RingAttributes {
    /// The index in `Band::all_rings` of the ring that the first value is for.
    pub first_ring: usize,
    pub values: Arc<Vec<VertexAttributes>>,
}

/// Methods that take a ring's index count it from the start of `range`.
#[derive(Clone, Debug)]
pub struct Band {
    pub section: Arc<Section>,
    /// The rings of the whole sweep, which its bands share.
    all_rings: Arc<Rings>,
    pub(crate) range: Range<usize>,
    pub v: VMap,
    /// Set by the planner, if the mesh has colours or distances.
    pub(crate) attributes: Option<RingAttributes>,
    /// Set if the band is draped, and indexed like `all_rings`.
    pub lifts: Option<Arc<Lifts>>,
    /// The positions on the first of `all_rings` and on the last, where it must meet other meshes bit for bit.
    pub pinned_ends: Option<Arc<[Vec<Vec3>; 2]>>,
    pub(crate) unwrap: Option<Arc<Unwrap>>,
    /// Each triangle has vertices of its own, and is shaded flat.
    pub is_faceted: bool,
    /// Metres. No level of detail strays further from it.
    pub max_stray: f32,
    rows: usize,
    /// The last row of quads reaches the first ring of the next part.
    is_continued: bool,
    /// Whether the section grows or turns at any ring, which tilts its normals.
    pub(super) flows: bool,
}

/// The rings of the band that was moved last, before and after. The next band most likely has the same.
#[derive(Default)]
pub(crate) struct MovedRings(Option<[Arc<Rings>; 2]>);

impl Band {
    /// The transform must only turn and move it, and it must not be draped.
    pub(super) fn moved(&self, by: glam::Affine3A, MovedRings(known): &mut MovedRings) -> Self {
        known.take_if(|[before, _]| !Arc::ptr_eq(before, &self.all_rings));
        let [_, after] = known.get_or_insert_with(|| {
            let mut rings = Rings::clone(&self.all_rings);
            rings.reshape(|ring| {
                ring.origin = by.transform_point3(ring.origin);
                [ring.x, ring.y, ring.forward] = [ring.x, ring.y, ring.forward].map(|axis| by.transform_vector3(axis));
            });
            [self.all_rings.clone(), rings.into()]
        });
        Self { all_rings: after.clone(), ..self.clone() }
    }

    pub fn new(section: Arc<Section>, all_rings: Arc<Rings>, range: Range<usize>, v: VMap) -> Self {
        let rows = all_rings.row_count(range.clone());
        let flows = all_rings.flow_within(range.clone());
        Self {
            section,
            all_rings,
            range,
            v,
            attributes: None,
            lifts: None,
            pinned_ends: None,
            unwrap: None,
            is_faceted: false,
            max_stray: f32::INFINITY,
            rows,
            is_continued: false,
            flows,
        }
    }

    /// The part from one ring to another, both included.
    #[must_use]
    pub fn between(&self, [first, last]: [usize; 2]) -> Self {
        let range = self.range.start + first..self.range.start + last + 1;
        Self { rows: self.all_rings.row_count(range.clone()), range, ..self.clone() }
    }

    /// Splits the band into parts of about this many vertices. Filled one after another, they give the same bytes.
    pub(crate) fn parts(&self, vertices: usize) -> impl Iterator<Item = Self> {
        // Whole blocks of rings, which are also even, so that the diagonals keep alternating.
        let step = (vertices / self.section.columns.len()).max(1).next_multiple_of(MAX_WIDTH);
        self.range.clone().step_by(step).map(move |start| {
            let end = (start + step).min(self.range.end);
            if self.is_faceted {
                return self.between([start, end.min(self.range.end - 1)].map(|ring| ring - self.range.start));
            }
            let part = Self { range: start..end, is_continued: end < self.range.end, ..self.clone() };
            Self { rows: self.all_rings.row_count(part.joining_range()), ..part }
        })
    }

    /// The band's rings and, if it is continued, the first of the next part.
    fn joining_range(&self) -> Range<usize> {
        self.range.start..self.range.end + usize::from(self.is_continued)
    }

    /// The runs of rings that rows of quads join.
    pub(super) fn unbroken_runs(&self) -> impl Iterator<Item = Range<usize>> {
        let range = self.joining_range();
        let breaks = self.all_rings.breaks(range.clone());
        let (starts, ends) =
            ([range.start].into_iter().chain(breaks.iter().copied()), breaks.iter().copied().chain([range.end]));
        starts.zip(ends).map(move |(start, end)| start - range.start..end - range.start)
    }

    pub fn rings(&self) -> &[Ring] {
        &self.all_rings[self.range.clone()]
    }

    #[inline(always)]
    pub(crate) fn attributes_at(&self, ring: usize) -> VertexAttributes {
        let ring = self.range.start + ring;
        match &self.attributes {
            Some(RingAttributes { first_ring, values }) => values[ring - first_ring],
            None => VertexAttributes::at(self.all_rings[ring].distance),
        }
    }

    pub(crate) fn counts(&self) -> Counts {
        let triangles = 2 * self.rows * self.section.edges.len();
        let vertices = if self.is_faceted { 3 * triangles } else { self.range.len() * self.section.columns.len() };
        Counts { vertices, triangles }
    }

    /// The index and position of each vertex that is pinned.
    pub(crate) fn pinned(&self) -> impl Iterator<Item = (usize, Vec3)> {
        let ends = self.pinned_ends.iter().flat_map(|ends| [0, self.all_rings.len() - 1].into_iter().zip(&**ends));
        ends.filter(|(ring, _)| self.range.contains(ring)).flat_map(|(ring, positions)| {
            ((ring - self.range.start) * positions.len()..).zip(positions.iter().copied())
        })
    }

    /// How far draping lifts one vertex.
    #[inline(always)]
    pub(crate) fn lift(&self, ring: usize, column: usize) -> f32 {
        self.lifts
            .as_ref()
            .map_or(0.0, |lifts| lifts.height(self.range.start + ring, self.section.columns[column].point))
    }

    #[inline(always)]
    pub(super) fn uv2(&self, ring: &Ring, column: usize) -> Vec2 {
        self.unwrap.as_ref().map_or(Vec2::ZERO, |unwrap| unwrap.columns[column] + unwrap.shift(ring))
    }

    /// Where a column is in the section, on one ring.
    #[inline(always)]
    pub(super) fn point(&self, ring: &Ring, column: usize) -> Vec2 {
        let first = self.section.columns[column].position;
        self.section
            .morph
            .as_ref()
            .map_or(first, |morph| first + morph.shifts[column].position * morph.weight(ring.distance))
    }

    fn vertex(&self, ring: &Ring, number: usize) -> Vertex {
        let column = &self.section.columns[number];
        let Some(morph) = &self.section.morph else { return vertex_on(ring, column, &self.v) };
        let shift = morph.shifts[number];
        let along = column.along + shift.along * morph.weight(ring.distance);
        let mut moving = *ring;
        moving.flow[0] += shift.position * morph.rate();
        vertex_on(&moving, &Column { position: self.point(ring, number), along, ..*column }, &self.v)
    }

    /// One position for each column of each ring, even if the band is faceted.
    pub(crate) fn positions(&self) -> Vec<Vec3> {
        let mut positions = Vec::with_capacity(self.range.len() * self.section.columns.len());
        for (ring, number) in self.rings().iter().zip(self.range.clone()) {
            positions.extend(self.section.columns.iter().enumerate().map(|(index, column)| {
                let flat = ring.position(self.point(ring, index));
                Vec3::from(
                    self.lifts.as_ref().map_or(flat, |lifts| flat + lifts.up * lifts.height(number, column.point)),
                )
            }));
        }
        for (vertex, position) in self.pinned() {
            positions[vertex] = position;
        }
        positions
    }

    /// Indices into `positions`.
    pub(crate) fn triangles(&self) -> Vec<[u32; 3]> {
        let mut triangles = Vec::with_capacity(self.counts().triangles);
        for row in joined(self.rings()) {
            let first = (row * self.section.columns.len()) as u32;
            let pattern = self.section.rows[row % 2].as_chunks().0;
            triangles.extend(pattern.iter().map(|triangle: &[u32; 3]| triangle.map(|index| first + index)));
        }
        triangles
    }

    /// The scalar reference for the sweep kernels: the same vertices, computed one at a time.
    pub fn mesh(&self) -> Mesh {
        let columns = &self.section.columns;
        let mut vertices = Vec::with_capacity(self.range.len() * columns.len());
        for (index, ring) in self.rings().iter().enumerate() {
            let attributes = self.attributes_at(index);
            vertices.extend(columns.iter().enumerate().map(|(number, column)| {
                let mut vertex = Vertex { attributes, uv2: self.uv2(ring, number), ..self.vertex(ring, number) };
                if let Some(lifts) = &self.lifts {
                    lifts.at(self.range.start + index, column.point).apply(lifts.up, ring, &mut vertex);
                }
                if self.v.is_swapped { vertex.with_swapped_uv() } else { vertex }
            }));
        }
        for (vertex, position) in self.pinned() {
            vertices[vertex].position = position;
        }
        let mesh = Mesh { vertices, triangles: self.triangles(), has_colors: false };
        if self.is_faceted { mesh.faceted() } else { mesh }
    }
}

/// The index of each ring that a row of quads joins to the next ring.
#[inline(always)]
pub fn joined(rings: &[Ring]) -> impl Iterator<Item = usize> {
    (1..rings.len()).filter(|&next| !rings[next].is(Ring::DETACHED)).map(|next| next - 1)
}

/// One column's vertex on a ring. The normal is the cross product of the surface's derivatives, so it follows tapers.
pub fn vertex_on(ring: &Ring, column: &Column, v: &VMap) -> Vertex {
    let ([right, up], lean) = ring.square_axes();
    let point = column.position;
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
