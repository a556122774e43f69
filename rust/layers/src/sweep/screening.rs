//! Clears nearly all of a sweep's rows of folding, a block at a time, so that few need the tests in `folds.rs`.
//!
//! Each test here is the one there, with a margin for rounding, or with lengths replaced by bounds that need no root.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use splineworks_path::wide::{WideVec3, best_level, of_next_lane};
use splineworks_path::{Ring, RingBlock};

use super::CrossSection;
use super::folds::{ADVANCE_ROUNDING, SOUND_ADVANCE};

/// A row is cleared only if it passes by more than rounding could account for.
const MARGIN: f32 = 0.999;

type Floats<S> = <S as Simd>::f32s;
type Vectors<S> = WideVec3<Floats<S>>;
type Block<S> = RingBlock<Floats<S>>;

/// The rows that may fold, in order. Each is given by its first ring.
pub(super) fn suspect_rows(rings: &[Ring], shape: &CrossSection, is_askew: bool) -> Vec<usize> {
    dispatch!(best_level(), simd => screen(simd, rings, shape, is_askew))
}

#[inline(always)]
fn screen<S: Simd>(simd: S, rings: &[Ring], shape: &CrossSection, is_askew: bool) -> Vec<usize> {
    let mut suspects = Vec::new();
    let rows = rings.len() - 1;
    // A row needs the rings at both its ends, so the last lane only lends its ring to the one before.
    let width = S::f32s::LEN;
    for first in (0..rows).step_by(width - 1) {
        let rings = &rings[first..];
        let block = Block::<S>::load(simd, rings);
        let flags = block.flags.bitcast::<S::u32s>();
        let mut is_clear = advances::<S>(&block, shape) & ((flags | of_next_lane(flags)) & Ring::PINCHED).simd_eq(0);
        if is_askew {
            // Loaded again, so that the fields which only this test reads cost nothing without it.
            is_clear &= keeps_facing::<S>(&Block::<S>::load(simd, rings), shape);
        }
        let own_lanes = (1 << (rings.len().min(width) - 1)) - 1;
        let suspect_lanes = own_lanes & !is_clear.to_bitmask();
        if suspect_lanes != 0 {
            suspects.extend((0..width).filter(|lane| suspect_lanes >> lane & 1 == 1).map(|lane| first + lane));
        }
    }
    suspects
}

/// How the origin and the two axes change over each row.
#[inline(always)]
fn steps<S: Simd>(&RingBlock { origin, x, y, .. }: &Block<S>) -> [Vectors<S>; 3] {
    [origin.of_next_lane() - origin, x.of_next_lane() - x, y.of_next_lane() - y]
}

/// The most that an amount for each unit of x, and one for each unit of y, add up to on the section's box.
#[inline(always)]
fn worst<S: Simd>(per_x: Floats<S>, per_y: Floats<S>, shape: &CrossSection) -> Floats<S> {
    per_x.abs() * shape.extent.x + per_y.abs() * shape.extent.y
}

/// As `is_sound`.
#[inline(always)]
fn advances<S: Simd>(block: &Block<S>, shape: &CrossSection) -> S::mask32s {
    let [step, swing_x, swing_y] = steps::<S>(block);
    let heading = block.forward + block.forward.of_next_lane();
    let (along, lag_x, lag_y) = (step.dot(heading), swing_x.dot(heading), swing_y.dot(heading));
    let advance = along * (MARGIN * (1.0 - SOUND_ADVANCE)) - block.origin.taxicab_length() * ADVANCE_ROUNDING;
    let lag_squared = (lag_x * lag_x + lag_y * lag_y) * (shape.radius * shape.radius);
    let extent_squared = shape.extent * shape.extent;
    let swing_squared = swing_x.length_squared() * extent_squared.x + swing_y.length_squared() * extent_squared.y;
    (worst::<S>(lag_x, lag_y, shape).simd_lt(advance) | lag_squared.simd_lt(advance * advance.abs()))
        & swing_squared.simd_lt(step.length_squared() * (4.0 * MARGIN))
        & (along * along * MARGIN).simd_gt(step.length_squared() * 2.0)
        & (heading.length_squared() * MARGIN).simd_gt(3.2)
}

/// As `is_sound_askew`.
#[inline(always)]
fn keeps_facing<S: Simd>(block: &Block<S>, shape: &CrossSection) -> S::mask32s {
    let RingBlock { x, y, forward, lead, flow_x, flow_y, .. } = *block;
    let (lean_x, lean_y) = (x.dot(forward), y.dot(forward));
    let width = (x - forward * lean_x).length_squared().sqrt();
    let height = (y - forward * lean_y).length_squared().sqrt();
    let slide = flow_x.x.abs()
        + flow_y.x.abs()
        + worst::<S>(flow_x.y.abs() + flow_y.y.abs(), flow_x.z.abs() + flow_y.z.abs(), shape);
    let slope = lean_x.abs() / width + lean_y.abs() / height + slide * width;

    let [step, swing_x, swing_y] = steps::<S>(block);
    let lean_change = worst::<S>(of_next_lane(lean_x) - lean_x, of_next_lane(lean_y) - lean_y, shape);
    let [first_half, second_half] = block.distances::<S>();
    let lengths = (first_half.slide::<1>(second_half) - first_half).narrow(of_next_lane(second_half) - second_half);
    let texture_advance = lengths + of_next_lane(lead) - lead - lean_change;
    let swing = worst::<S>(swing_x.taxicab_length(), swing_y.taxicab_length(), shape);
    let advance = step.dot(forward).min(step.dot(forward.of_next_lane())) - swing;
    let turning = slope.max(of_next_lane(slope)) * (step.taxicab_length() + swing) * 2.0;
    (advance.min(texture_advance) * MARGIN).simd_gt(turning)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use glam::{EulerRot, Quat, Vec2, Vec3};
    use splineworks_mesh::{Corner, MaterialId, Section, VMap};
    use splineworks_path::random::chance;

    use super::super::SectionSurface;
    use super::super::folds::{is_sound, is_sound_askew};
    use super::*;

    /// Rings that turn, lean and flow by up to `wildness`, and are now and then pinched.
    fn rings(seed: u64, wildness: f32) -> Vec<Ring> {
        let (mut origin, mut turn, mut distance) = (Vec3::ZERO, Quat::IDENTITY, 0.0);
        let ring = |index: u64| {
            let random = |what: u64| wildness * (2.0 * chance([seed, index, what]) as f32 - 1.0);
            turn *= Quat::from_euler(EulerRot::YXZ, random(0), random(1), random(2));
            let (forward, step) = (turn * Vec3::NEG_Z, 2.0 * chance([seed, index]));
            origin += forward * step as f32;
            distance += step;
            let [x, y] = [turn * Vec3::X + forward * random(3), turn * Vec3::Y + forward * random(4)];
            let flow = [5, 7, 9].map(|what| Vec2::new(random(what), random(what + 1)));
            let flags = if index % 23 == 22 { Ring::PINCHED } else { 0 };
            Ring { distance, origin, x, y, forward, lead: random(11), flags, flow }
        };
        (0..2 + seed % 50).map(ring).collect()
    }

    #[test]
    fn only_sound_rows_are_cleared() {
        let points = vec![Vec2::new(-1.0, 0.0), Vec2::new(0.5, 0.4)];
        let section = Arc::new(Section::new(&points, &[Corner::measured(&points, 0..2, |around| around)], 1.0));
        let v = VMap { per_metre: 1.0, per_lead: 1.0, ..VMap::default() };
        let shape = CrossSection::new(points, vec![SectionSurface { section, material: MaterialId(0), v }], None);
        let (mut cleared, mut unsound) = (0, 0);
        for seed in 0..600 {
            let (rings, is_askew) = (rings(seed, [0.01, 0.1, 0.6][seed as usize % 3]), seed % 2 == 0);
            let suspects = suspect_rows(&rings, &shape, is_askew);
            assert!(suspects.iter().all(|&row| row + 1 < rings.len()));
            for (row, [from, to]) in rings.array_windows().enumerate() {
                if is_sound(from, to, &shape) && (!is_askew || is_sound_askew(from, to, &shape)) {
                    cleared += usize::from(!suspects.contains(&row));
                } else {
                    assert!(suspects.contains(&row), "seed {seed}, row {row}");
                    unsound += 1;
                }
            }
        }
        assert!(cleared > 5000 && unsound > 2000, "{cleared} and {unsound}");
    }
}
