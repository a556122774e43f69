//! What a model is for, from its shape, so that the editor can make a wall of those that are dropped on it.

use glam::DVec2;
use splineworks_mesh::Template;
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
