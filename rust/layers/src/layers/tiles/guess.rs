//! What a model is for, from its shape: a wall, its corner or a pillar.

use glam::DVec2;
use splineworks_mesh::{Asset, Template};
use splineworks_path::convex_hull;

use super::corner_model::{CornerModel, Shape};

/// One size is clearly greater than another if it is this many times as great.
const CLEARLY: f32 = 1.5;
/// From the side, a panel's convex hull fills this much of its box. An elbow's or a tee's does not.
const PANEL_FILL: f64 = 0.88;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TileShape {
    Corner,
    Panel,
    Post,
    Other,
}

impl TileShape {
    pub fn of(template: &Template) -> Self {
        let Ok(asset) = &template.asset else { return Self::Other };
        let size = asset.bounds.size();
        let (along, across) = if size.x > size.z { (0, 2) } else { (2, 0) };
        if matches!(CornerModel::of(Some(asset)).shape, Shape::Arms { .. }) {
            return Self::Corner;
        }
        if size.y < CLEARLY * size[across] {
            return Self::Other;
        }
        if size[along] < CLEARLY * size[across] {
            return Self::Post;
        }
        let vertices = asset.parts.iter().flat_map(|part| &part.model.mesh.vertices);
        let hull = convex_hull(vertices.map(|at| DVec2::new(at.position[along].into(), at.position.y.into())));
        let area: f64 = hull.iter().zip(hull.iter().cycle().skip(1)).map(|(from, to)| 0.5 * from.perp_dot(*to)).sum();
        if area > PANEL_FILL * f64::from(size[along] * size.y) { Self::Panel } else { Self::Other }
    }
}

/// The least length along Z that a pillar has, at a few heights below its capital.
pub(super) fn shaft_length(asset: &Asset) -> f32 {
    const HEIGHTS: [f32; 4] = [0.15, 0.33, 0.51, 0.69];
    /// As a fraction of its bounds. A model that is thinner somewhere is no solid pillar.
    const THINNEST: f32 = 0.25;
    let size = asset.bounds.size();
    let length_at = |fraction: f32| {
        let height = asset.bounds.min.y + fraction * size.y;
        let (mut back, mut front) = (f32::MIN, f32::MAX);
        for mesh in asset.parts.iter().map(|part| &part.model.mesh) {
            for [a, b, c] in mesh.triangles.iter().map(|&triangle| mesh.positions(triangle)) {
                for (from, to) in
                    [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| (from.y < height) != (to.y < height))
                {
                    let z = from.z + (to.z - from.z) * (height - from.y) / (to.y - from.y);
                    (back, front) = (back.max(z), front.min(z));
                }
            }
        }
        back - front
    };
    HEIGHTS.map(length_at).into_iter().filter(|&length| length > THINNEST * size.z).fold(size.z, f32::min)
}
