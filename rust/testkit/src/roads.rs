//! Short ways to state a road, and to drape it.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use splineworks_layers::{Layer, RoadLayer, Style};
use splineworks_path::{ControlPoints, Path, Terrain, Warnings};

use crate::support::*;

pub fn paved(road: RoadLayer) -> Style {
    Style { layers: vec![Layer::new(road)], ..Style::default() }
}

pub fn road() -> Style {
    paved(RoadLayer::default())
}

pub fn circle(radius: f32) -> ControlPoints {
    let points = (0..24)
        .map(|step| Vec2::from_angle(step as f32 * TAU / 24.0) * radius)
        .map(|point| Vec3::new(point.x, 0.0, point.y));
    ControlPoints { closed: true, ..ControlPoints::through(points.collect::<Vec<_>>()) }
}

pub fn drape(style: &Style, course: &ControlPoints, terrain: Terrain, height: impl Fn(Vec3) -> f32) -> Path {
    let path = style.path(course);
    let survey = Style { terrain: Some(terrain), ..style.clone() }.survey(&path, &mut Warnings::default()).unwrap();
    survey.drape(
        &path,
        Vec3::Y,
        &survey.probes(glam::Affine3A::IDENTITY).iter().map(|&probe| height(probe) - probe.y).collect::<Vec<_>>(),
        &mut Warnings::default(),
    )
}

pub fn hills(at: Vec3) -> f32 {
    2.0 * (0.2 * at.z).sin() + (0.3 * at.x + 1.0).cos()
}
