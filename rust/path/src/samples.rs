//! Seeded inputs, for the tests that hold each vector routine against its scalar reference.

use fearless_simd::Level;
use glam::{Quat, Vec3};

use crate::random::chance;
use crate::wide::best_level;
use crate::{Attribute, ControlPoints, CurveKind, FrameMode, Limits, Path, PathRules, Warnings};

pub const SEEDS: std::ops::Range<u64> = 0..300;

/// Every set of vector instructions that this processor has.
pub fn levels() -> Vec<Level> {
    vec![
        Level::baseline(),
        #[cfg(target_arch = "x86_64")]
        best_level().as_avx2().map_or(Level::baseline(), Level::Avx2),
        best_level(),
    ]
}

/// Up to 60 points. The seed decides how hard they turn and climb, whether they close, and whether they set channels.
pub fn wandering(seed: u64) -> ControlPoints {
    let random = |point: u64, what: u64| 2.0 * chance([seed, point, what]) as f32 - 1.0;
    let count = 3 + (chance([seed]) * 58.0) as u64;
    let (turn, climb) = ([0.05, 0.2, 1.5][seed as usize % 3], [0.0, 0.05, 0.05, 4.0][seed as usize % 4]);
    let (mut position, mut heading) = (Vec3::X * 100.0, Vec3::NEG_Z);
    let mut step = |point: u64| {
        heading = Quat::from_rotation_y(turn * random(point, 0)) * heading;
        position += (heading + Vec3::Y * climb * random(point, 1)) * (4.0 + random(point, 2));
        position
    };
    let points = ControlPoints::through((0..count).map(&mut step).collect::<Vec<_>>());
    let points = ControlPoints { closed: seed.is_multiple_of(5), ..points };
    let values = |what: u64, mean: f32| (0..count).map(|point| mean + 0.3 * random(point, what)).collect::<Vec<_>>();
    if seed % 7 < 2 {
        points
            .with(Attribute::Bank, values(3, 0.0))
            .with(Attribute::Size, values(4, 1.0))
            .with(Attribute::Width, values(5, 4.0))
    } else {
        points
    }
}

pub fn measured(seed: u64, curve: CurveKind, frames: FrameMode) -> Path {
    let rules = PathRules {
        curve,
        frames,
        width: 4.0,
        lanes: Default::default(),
        is_round: false,
        auto_bank: 0.0,
        triangles_per_step: 2,
        reach: 0.0,
        looks_ahead: true,
        is_indivisible: false,
    };
    Path::measure(&wandering(seed), &rules, None, &Limits::default(), &mut Warnings::default()).unwrap()
}
