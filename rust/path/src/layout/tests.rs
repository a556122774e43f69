//! Laying rings out in blocks gives those that laying them out one by one does.

use fearless_simd::dispatch;
use glam::Vec2;

use super::{Accuracy, Alignment, ROAD_HARD_COS, Ring, RingLayout, Rings};
use crate::limits::Budget;
use crate::samples::{SEEDS, levels, measured};
use crate::{Corners, CurveKind, FrameMode, Limits, Station};

fn for_each_layout(check: impl Fn(&RingLayout, &[Station], u64)) {
    let accuracy = Accuracy { tolerance: 0.01, max_turn: 0.09, max_length: 0.0 };
    let beside = Alignment { offset: Vec2::new(0.3, 0.2), across: -0.5, ..Alignment::default() };
    let stretching = Alignment { drawn_width: Some(3.0), ..beside };
    for seed in SEEDS {
        let frames = if seed % 11 < 3 { FrameMode::Transport } else { FrameMode::Level };
        for curve in [CurveKind::CatmullRom, CurveKind::Legs(Corners::SHARP)] {
            let path = measured(seed, curve, frames);
            for alignment in [Alignment::default(), beside, stretching] {
                let size = alignment.section_size(&path, 0.2, 0.2);
                let layout = RingLayout::new(&path, alignment, size, path.range(), ROAD_HARD_COS, &accuracy);
                let budget = Budget::new(Limits::default(), 2);
                check(&layout, &layout.stations(path.range(), &accuracy, std::iter::empty(), &budget).unwrap(), seed);
            }
        }
    }
}

fn assert_same(ring: &Ring, other: &Ring, seed: u64) {
    let is_same = (ring.distance, ring.flags, ring.lead) == (other.distance, other.flags, other.lead)
        && ring.origin.abs_diff_eq(other.origin, f32::EPSILON * ring.origin.abs().max_element())
        && [ring.x - other.x, ring.y - other.y, ring.forward - other.forward].iter().all(|gap| gap.length() < 5e-7)
        && ring.flow.iter().zip(other.flow).all(|(flow, other)| flow.abs_diff_eq(other, 1e-6 * (1.0 + flow.length())));
    assert!(is_same, "seed {seed}: {ring:?} and {other:?}");
}

#[test]
fn rings() {
    for_each_layout(|layout, stations, seed| {
        let mut reference = Rings::with_capacity(0);
        layout.add_one_by_one(stations, &mut reference);
        let in_blocks = |level| {
            let mut rings = Rings::with_capacity(0);
            dispatch!(level, simd => layout.add_in_blocks(simd, stations, &mut rings));
            rings
        };
        let on_each_level: Vec<Rings> = levels().into_iter().map(in_blocks).collect();
        let (rings, all) = (&on_each_level[0], 0..reference.len());
        assert!(on_each_level.iter().all(|other| bytemuck::cast_slice::<_, u8>(other) == bytemuck::cast_slice(rings)));
        assert_eq!(rings.len(), reference.len(), "seed {seed}");
        assert_eq!(rings.breaks(all.clone()), reference.breaks(all.clone()), "seed {seed}");
        assert_eq!(rings.flow_within(all), reference.iter().any(Ring::flows), "seed {seed}");
        rings.iter().zip(reference.iter()).for_each(|(ring, other)| assert_same(ring, other, seed));
    });
}

#[test]
fn square_rings() {
    for_each_layout(|layout, stations, seed| {
        let rings = layout.square_rings(stations);
        assert_eq!(rings.len(), stations.len());
        for (ring, station) in rings.iter().zip(stations) {
            assert_same(ring, &layout.square_ring(station.span as usize, station.distance), seed);
        }
    });
}
