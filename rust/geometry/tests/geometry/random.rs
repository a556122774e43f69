//! Seeded property tests. `CASES=10000` runs more of each, and `CASES=7,400` those seeds.

use fastrand::Rng;
use glam::Vec3;
use splineworks_geometry::{CornerStyle, Course, Options, Pipe};

use crate::support::*;

/// Runs a case for each seed, and names those that fail.
pub fn for_seeds(case: impl Fn(&mut Rng) + std::panic::RefUnwindSafe) {
    let cases: Vec<u64> =
        std::env::var("CASES").map_or(vec![150], |cases| cases.split(',').map(|case| case.parse().unwrap()).collect());
    let seeds = if let [count] = cases[..] { (0..count).collect() } else { cases };
    let failed: Vec<u64> = seeds
        .into_iter()
        .filter(|&seed| std::panic::catch_unwind(|| case(&mut Rng::with_seed(seed))).is_err())
        .take(20)
        .collect();
    assert_eq!(failed, [0; 0], "these seeds failed");
}

pub fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

/// A walk with legs of very different lengths, some along the axes and some repeated.
pub fn random_course(rng: &mut Rng) -> Course {
    let mut position = Vec3::ZERO;
    let positions = (0..rng.usize(3..9)).map(|point| {
        let step = Vec3::new(between(rng, -1.0, 1.0), between(rng, -1.0, 1.0), between(rng, -1.0, 1.0));
        position += match rng.u8(..10) {
            0 if point > 2 => Vec3::ZERO,
            1 | 2 => Vec3::AXES[rng.usize(..3)] * 4f32.copysign(step.x),
            3 => step * 0.5,
            _ => step * 8.0,
        };
        position
    });
    let mut course = Course::through(positions.collect::<Vec<_>>());
    course.closed = rng.u8(..3) == 0;
    if rng.u8(..3) == 0 {
        let values: Vec<[f32; 3]> = course.positions.iter().map(|_| [rng.f32(), rng.f32(), rng.f32()]).collect();
        course = detailed(course, |point, detail| {
            let [size, bank, width] = values[point];
            (detail.size, detail.bank, detail.width) = (0.5 + size, bank - 0.5, 1.0 + 3.0 * width);
        });
    }
    course
}

pub fn random_options(rng: &mut Rng) -> Options {
    let trim = if rng.u8(..4) == 0 { [0.4 * rng.f64(), 0.4 * rng.f64()] } else { [0.0; 2] };
    Options { trim, chunk_length: if rng.bool() { 0.0 } else { 1.0 + 5.0 * rng.f64() }, ..Options::default() }
}

#[test]
fn random_pipes_are_sound() {
    for_seeds(|rng| {
        let radius = between(rng, 0.02, 0.4).into();
        let pipe = Pipe {
            radius,
            sides: rng.i64(3..20),
            wall_thickness: if rng.bool() { 0.0 } else { 0.3 * radius },
            corner_style: [CornerStyle::Bezier, CornerStyle::Arc, CornerStyle::Mitre][rng.usize(..3)],
            corner_radius: between(rng, 0.0, 2.0).into(),
            corner_steps: rng.i64(1..12),
            connectors_enabled: rng.u8(..8) == 0,
            ..Pipe::default()
        };
        pipe.build_with(&random_course(rng), &random_options(rng)).watertight();
    });
}
