//! The shape that a sweep carries: its points, its faces by material, and its cap.

use std::sync::Arc;

use glam::Vec2;
use splineworks_mesh::{Column, MaterialId, Section, VMap};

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

pub struct CrossSection {
    pub(super) points: Vec<Vec2>,
    pub(super) surfaces: Vec<SectionSurface>,
    pub(super) cap: Option<Cap>,
    /// The greatest |x| and |y| of any point.
    pub(super) extent: Vec2,
    /// The greatest distance of any point from the origin.
    pub(super) radius: f32,
}

impl CrossSection {
    pub fn new(points: Vec<Vec2>, surfaces: Vec<SectionSurface>, cap: Option<Cap>) -> Self {
        let extent = surfaces[0].section.extent;
        let radius = points.iter().map(|point| point.length_squared()).fold(0.0, f32::max).sqrt();
        Self { points, surfaces, cap, extent, radius }
    }

    /// The least and the greatest x.
    pub fn span(&self) -> [f32; 2] {
        self.points.iter().fold([f32::MAX, f32::MIN], |[low, high], point| [low.min(point.x), high.max(point.x)])
    }

    /// The columns of the first surface, which for a road is its top.
    pub(crate) fn first_columns(&self) -> &[Column] {
        &self.surfaces[0].section.columns
    }

    pub(super) fn edge_lengths(&self) -> impl Iterator<Item = f32> {
        self.surfaces.iter().flat_map(|SectionSurface { section, .. }| {
            section.edges.iter().map(|&edge| {
                section.columns[edge as usize].position.distance(section.columns[edge as usize + 1].position)
            })
        })
    }
}
