//! The surface that the ground must follow under a junction, or under a short part of a spline.

use std::hash::Hash;

use glam::{IVec2, Vec2, Vec4, Vec4Swizzles};
use splineworks_layers::Grading;
use splineworks_mesh::{ContentHasher, Fingerprint};

use crate::adapter::Grid;

/// A position in the grid's space. Its `w` is the fraction of any fill that it gets: 1 on a bank, 0 under a bridge.
pub(super) type Corner = Vec4;

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub corners: [u32; 3],
    /// How far the ground may rise above the face before it shows through a road. Infinite where there is no road.
    pub headroom: f32,
}

pub(super) struct Bed {
    pub corners: Vec<Corner>,
    pub faces: Vec<Face>,
    /// The edges that slopes start from.
    pub rims: Vec<[u32; 2]>,
    /// Triangles in which every vertex of the ground is a hole.
    pub holes: Vec<[Corner; 3]>,
    pub grading: Grading,
    /// The least and greatest X and Z of the corners, which leaves out the slopes.
    pub bounds: [Vec2; 2],
    /// The first and last tile that the bed may change.
    pub tiles: [IVec2; 2],
}

impl Bed {
    /// A bed with no faces, rims or holes yet.
    pub fn new(corners: Vec<Corner>, grading: Grading, grid: &Grid) -> Self {
        let include = |[low, high]: [Vec2; 2], corner: &Corner| [low.min(corner.xz()), high.max(corner.xz())];
        let bounds = corners.iter().fold([Vec2::INFINITY, Vec2::NEG_INFINITY], include);
        let margin = grading.reach + 3.0 * grid.cell().length();
        let tiles = grid.tiles_over([bounds[0] - margin, bounds[1] + margin]);
        Self { corners, faces: Vec::new(), rims: Vec::new(), holes: Vec::new(), grading, bounds, tiles }
    }

    /// The corners must be in order round the quad.
    pub fn add_quad(&mut self, [a, b, c, d]: [usize; 4], headroom: f32) {
        let face = |corners: [usize; 3]| Face { corners: corners.map(|corner| corner as u32), headroom };
        self.faces.extend([face([a, b, c]), face([a, c, d])]);
    }

    pub fn add_rim(&mut self, from: usize, to: usize) {
        self.rims.push([from as u32, to as u32]);
    }

    /// An estimate, in arbitrary units, of the time that the bed takes to stamp.
    pub fn cost(&self, grid: &Grid) -> f64 {
        let count = |[first, last]: [IVec2; 2]| (last - first + 1).max(IVec2::ZERO).as_dvec2().element_product();
        let rims = self.rims.len() as f64;
        let faces = self.faces.len() as f64;
        count(self.tiles) * (rims + 1.0) + count(grid.tiles_over(self.bounds)) * (rims + faces)
    }
}

/// Identifies a bed by its inputs, so that an unchanged one is reused. `rest` is whatever else it is built from.
pub(super) fn fingerprint(corners: &[Corner], grading: &Grading, rest: impl Hash) -> Fingerprint {
    let Grading { mode, slopes, reach, texture, clears_foliage, is_channel } = grading;
    let mut hasher = ContentHasher::default();
    hasher.add_numbers(corners);
    hasher.add(&(mode, [slopes.x, slopes.y, *reach].map(f32::to_bits), texture, clears_foliage, is_channel, rest));
    hasher.finish()
}
