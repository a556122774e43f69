//! The shape that a sweep carries: its points, its faces by material, and its cap.

use std::borrow::Cow;
use std::sync::Arc;

use glam::Vec2;
use splineworks_mesh::{Column, MaterialId, Morph, Section, VMap};

/// The faces of a shape that share a material.
pub struct SectionSurface {
    pub section: Arc<Section>,
    pub material: MaterialId,
    pub v: VMap,
}

/// What closes an end. Its triangles face the start of the path.
pub struct Cap {
    pub triangles: Vec<[u32; 3]>,
    pub material: MaterialId,
    pub uv_scale: Vec2,
    pub uv_offset: Vec2,
}

/// What a section turns into.
pub(crate) struct Morphing {
    /// Where each point ends.
    pub last: Vec<Vec2>,
    /// The cap's triangles at a weight from 0 to 1.
    pub cap_at: Box<dyn Fn(f32) -> Vec<[u32; 3]> + Send + Sync>,
}

pub struct CrossSection {
    pub(super) points: Vec<Vec2>,
    pub(super) surfaces: Vec<SectionSurface>,
    pub(super) cap: Option<Cap>,
    /// The greatest |x| and |y| of any point.
    pub(super) extent: Vec2,
    /// The greatest distance of any point from the origin.
    pub(super) radius: f32,
    morphing: Option<Box<Morphing>>,
}

impl CrossSection {
    pub fn new(points: Vec<Vec2>, surfaces: Vec<SectionSurface>, cap: Option<Cap>) -> Self {
        let extent = surfaces[0].section.extent;
        let radius = points.iter().map(|point| point.length_squared()).fold(0.0, f32::max).sqrt();
        Self { points, surfaces, cap, extent, radius, morphing: None }
    }

    /// Its section must have a `morph`.
    pub(crate) fn morphing(self, morphing: Morphing) -> Self {
        let radius = morphing.last.iter().map(|point| point.length()).fold(self.radius, f32::max);
        Self { radius, morphing: Some(morphing.into()), ..self }
    }

    pub(super) fn morph(&self) -> Option<&Morph> {
        self.surfaces[0].section.morph.as_ref()
    }

    /// Where a point is in the section, at a distance along the path.
    #[inline]
    pub(super) fn point_at(&self, point: usize, distance: f64) -> Vec2 {
        let first = self.points[point];
        match self.morphing.as_ref().zip(self.morph()) {
            Some((morphing, morph)) => first + (morphing.last[point] - first) * morph.weight(distance),
            None => first,
        }
    }

    pub(super) fn cap_triangles_at<'a>(&self, cap: &'a Cap, distance: f64) -> Cow<'a, [[u32; 3]]> {
        let Some((morphing, morph)) = self.morphing.as_ref().zip(self.morph()) else { return (&cap.triangles).into() };
        (morphing.cap_at)(morph.weight(distance)).into()
    }

    /// The corners of the box round its first shape.
    pub(crate) fn bounds(&self) -> [Vec2; 2] {
        self.points.iter().fold([Vec2::MAX, Vec2::MIN], |[low, high], &point| [low.min(point), high.max(point)])
    }

    /// The least and the greatest x.
    pub fn span(&self) -> [f32; 2] {
        self.bounds().map(|corner| corner.x)
    }

    /// The columns of the first surface, which for a road is its top.
    pub(crate) fn first_columns(&self) -> &[Column] {
        &self.surfaces[0].section.columns
    }

    fn edges(&self) -> impl Iterator<Item = Vec2> {
        self.surfaces.iter().flat_map(|SectionSurface { section, .. }| {
            let position = |column: u32| section.columns[column as usize].position;
            section.edges.iter().map(move |&edge| position(edge + 1) - position(edge))
        })
    }

    pub(super) fn edge_lengths(&self) -> impl Iterator<Item = f32> {
        self.edges().map(Vec2::length)
    }

    /// How far one end of an edge leaves the edge's line, at most, when the section's width is doubled.
    pub(super) fn greatest_slant(&self) -> f32 {
        self.edges().map(|edge| edge.element_product().abs() / edge.length()).fold(0.0, f32::max)
    }
}
