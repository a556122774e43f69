//! Random paths and styles of the kind that people draw.

use fastrand::Rng;
use glam::{Quat, Vec3};
use splineworks_layers::{CurveType, Layer, Style};
use splineworks_path::{Attribute, ControlPoints, FrameMode};

use crate::random::between;

/// Legs of 4 to 30 m that turn by up to `sharpest` degrees and climb by up to one in two.
pub fn level_course(rng: &mut Rng, sharpest: f32) -> ControlPoints {
    let (mut position, mut heading, slope) = (Vec3::ZERO, between(rng, 0.0, 7.0), [0.0, 0.1, 0.5][rng.usize(..3)]);
    let mut step = || {
        heading += between(rng, -sharpest, sharpest).to_radians();
        position += Quat::from_rotation_y(heading)
            * Vec3::new(0.0, between(rng, -slope, slope), -1.0)
            * between(rng, 4.0, 30.0);
        position
    };
    let positions: Vec<Vec3> = (0..6).map(|_| step()).collect();
    let mut course = ControlPoints::through(&positions[..rng.usize(3..=6)]);
    for (attribute, low, high) in
        [(Attribute::Bank, -0.4, 0.4), (Attribute::Width, 2.0, 10.0), (Attribute::Size, 0.6, 1.5)]
    {
        if rng.u8(..3) == 0 {
            course = course.with(attribute, std::iter::repeat_with(|| between(rng, low, high)));
        }
    }
    course
}

pub fn style_of(rng: &mut Rng, layer: Layer) -> Style {
    Style {
        layers: vec![layer],
        width: between(rng, 2.0, 10.0).into(),
        curve_type: [
            CurveType::CatmullRom,
            CurveType::Smooth,
            CurveType::Rounded,
            CurveType::Linear,
            CurveType::Linear,
        ][rng.usize(..5)],
        corner_radius: between(rng, 0.5, 8.0).into(),
        frame_mode: if rng.u8(..5) == 0 { FrameMode::Transport } else { FrameMode::Level },
        auto_bank: if rng.u8(..3) == 0 { between(rng, 0.0, 0.5).into() } else { 0.0 },
        ..Style::default()
    }
}
