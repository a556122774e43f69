//! Simple models, and styles that bend or tile them.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use splineworks_layers::{CurveType, DeformLayer, Layer, Placing, Style, TilesLayer};
use splineworks_mesh::{Asset, Axis, RawSurface, Template};
use splineworks_path::{ControlPoints, Interval};

use crate::support::*;
use crate::sweeps::{outline, swept};

pub const AXES: [Axis; 6] = [Axis::PlusZ, Axis::MinusZ, Axis::PlusX, Axis::MinusX, Axis::PlusY, Axis::MinusY];

/// A box of bare triangles: no indices, normals, UVs or tangents.
pub fn raw_box(size: [f32; 3]) -> RawSurface {
    let mut positions = Vec::new();
    for (axis, side) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let [out, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3] * 0.5);
        positions.extend(
            [-u - v, -u + v, u + v, -u - v, u + v, u - v]
                .map(|corner| (out * side + corner * (1.0 + (side - 1.0) * 2.0 * u)) * Vec3::from(size)),
        );
    }
    RawSurface { positions, ..RawSurface::default() }
}

pub fn template_of(surfaces: &[RawSurface], axis: Axis) -> Template {
    Template::new("template", Asset::new(surfaces, axis).map(Arc::new))
}

pub fn block(size: [f32; 3]) -> Template {
    template_of(&[raw_box(size)], Axis::MinusZ)
}

pub fn deformed(template: Template, slide: f64, ratios: Interval) -> Style {
    let layer =
        Layer { placing: Placing { ratios, ..Placing::default() }, ..Layer::new(DeformLayer { template, slide }) };
    Style { layers: vec![layer], ..Style::default() }
}

pub fn tiles(templates: Vec<Template>) -> TilesLayer {
    TilesLayer { templates, keep_clear: true, ..TilesLayer::default() }
}

pub fn tiled(layer: TilesLayer) -> Style {
    Style { layers: vec![Layer::new(layer)], ..Style::default() }
}

pub fn line(length: f32) -> ControlPoints {
    course(&[[0., 0., 0.], [0., 0., -length]])
}

/// A closed, finely divided ball one metre across.
pub fn ball() -> Template {
    let (rows, columns) = (14, 20);
    let mut raw = RawSurface::default();
    for (row, column) in (0..=rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let (down, around) =
            (std::f32::consts::PI * row as f32 / rows as f32, std::f32::consts::TAU * column as f32 / columns as f32);
        let ring_radius = if row % rows == 0 { 0.0 } else { down.sin() };
        let normal = Vec3::new(ring_radius * around.cos(), down.cos(), ring_radius * around.sin()) + 0.0;
        raw.positions.push(0.5 * normal);
        raw.normals.push(normal);
        let (here, next) = (row * columns + column, row * columns + (column + 1) % columns);
        if row < rows {
            raw.indices.extend([here, here + columns, next, next, here + columns, next + columns]);
        }
    }
    Template::new("ball", Asset::new(&[raw], Axis::PlusZ).map(Arc::new))
}

/// A closed wall that turns by `degrees` at the origin, in a pose. Its arms have these lengths along their middles.
pub fn wall_corner([width, height]: [f32; 2], arms: [f32; 2], degrees: f32, pose: Affine3A) -> Template {
    let points = [Vec3::Z * arms[0], Vec3::ZERO, Quat::from_rotation_y(-degrees.to_radians()) * Vec3::NEG_Z * arms[1]];
    let half = 0.5 * width;
    let wall = swept(outline(&[[-half, 0.0], [half, 0.0], [half, height], [-half, height]]));
    let mesh = Style { curve_type: CurveType::Linear, ..wall }.build(&ControlPoints::through(points)).mesh;
    let positions = mesh.triangles.iter().flat_map(|&triangle| mesh.positions(triangle)).collect();
    template_of(&[RawSurface { positions, transform: pose, ..RawSurface::default() }], Axis::MinusZ)
}
