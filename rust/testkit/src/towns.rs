//! Random networks of a few roads, as a level designer might draw them.

use fastrand::Rng;
use glam::{Quat, Vec3};
use splineworks_layers::{CurveType, Lane, LaneKind, MarkingsLayer, RoadLayer, Style};
use splineworks_mesh::Options;
use splineworks_path::{Attribute, ControlPoints, Division};
use splineworks_roads::RoadSource;

use crate::random::between;
use crate::streets::*;

/// Ground that slopes by up to about 10% and rolls, and whether the roads on it may have verges.
#[derive(Clone, Copy)]
pub struct Land(pub [f32; 3], pub bool);

impl Land {
    fn new(rng: &mut Rng) -> Self {
        let relief = f32::from(rng.u8(..3) > 0);
        Self(
            [between(rng, -0.06, 0.06), between(rng, -0.06, 0.06), between(rng, 0.0, 1.0)].map(|term| term * relief),
            rng.u8(..3) == 0,
        )
    }

    fn under(self, point: Vec3) -> Vec3 {
        point.with_y(
            self.0[0] * point.x + self.0[1] * point.z + self.0[2] * (point.x / 40.0).sin() * (point.z / 50.0).cos(),
        )
    }
}

/// It starts anywhere, on another road, or at another's end.
pub fn random_road(rng: &mut Rng, land: Land, others: &[RoadSource]) -> RoadSource {
    let anywhere = Vec3::new(between(rng, -70.0, 70.0), 0.0, between(rng, -70.0, 70.0));
    let mut position = match rng.choice(others).map(|other| (&other.spline_path, rng.u8(..4))) {
        Some((spline_path, 0)) => spline_path.position_at(spline_path.length() * f64::from(rng.u8(..2))),
        Some((spline_path, 1 | 2)) => spline_path.position_at(spline_path.length() * rng.f64()) + anywhere * 0.02,
        _ => anywhere,
    };
    let (mut heading, mut positions) = (between(rng, 0.0, 7.0), vec![land.under(position)]);
    for _ in 0..rng.usize(1..6) {
        position += Quat::from_rotation_y(heading) * Vec3::Z * between(rng, 25.0, 60.0);
        heading += between(rng, -0.9, 0.9);
        positions.push(land.under(position));
    }
    if rng.bool() {
        positions.reverse();
    }
    let banks: Vec<f32> = positions.iter().map(|_| between(rng, -0.06, 0.06) * f32::from(rng.u8(..4) == 0)).collect();
    let verges =
        vec![Vec3::new(-0.12, -0.05, -0.12), Vec3::ZERO, Vec3::new(1.0, 0.0, 1.0), Vec3::new(1.12, -0.05, 1.12)];
    let deck = RoadLayer {
        cross_section: if land.1 && rng.bool() { verges } else { Vec::new() },
        crown: [0.0, 0.06][rng.usize(..2)],
        thickness: between(rng, 0.3, 0.5).into(),
        ..RoadLayer::default()
    };
    let (lane_counts, width) =
        [([1, 1], 6.0), ([1, 1], 8.0), ([2, 2], 13.0), ([1, 0], 4.0), ([0, 2], 7.0), ([2, 1], 10.0)][rng.usize(..6)];
    let curve_type = [CurveType::CatmullRom, CurveType::Smooth, CurveType::Rounded][rng.usize(..3)];
    let mut style = Style { lane_counts, curve_type, corner_radius: 20.0, ..decked(width, deck) };
    if rng.u8(..3) == 0 {
        style = with_paint(
            with_pavements(style),
            MarkingsLayer { crossings: true, edge_lines: rng.bool(), ..MarkingsLayer::default() },
        );
    }
    let mut points = ControlPoints::through(positions).with(Attribute::Bank, banks);
    if rng.u8(..3) == 0 {
        let (lanes, optional) = random_lanes(rng, lane_counts);
        style = with_lanes(style, &lanes);
        points.hidden_lanes = points.positions.iter().map(|_| optional & rng.u32(..)).collect();
    }
    let division = [Division::default(), Division { chunk_length: 40.0, is_independent: rng.bool() }]
        [usize::from(rng.u8(..4) == 0)];
    source(style, &points, Options { division, ..Options::default() })
}

/// With a mask of those that may be hidden, which leaves a lane each way.
fn random_lanes(rng: &mut Rng, [forward, backward]: [i64; 2]) -> (Vec<Lane>, u32) {
    let (mut lanes, mut optional) = (Vec::new(), 0);
    for (count, is_backward) in [(backward, true), (forward, false)] {
        let verge =
            [LaneKind::Parking, LaneKind::Cycle, LaneKind::Shoulder].get(rng.usize(..6)).map(|&kind| lane(kind, 1.8));
        if !is_backward && forward * backward > 0 && rng.bool() {
            optional |= 1 << lanes.len();
            lanes.push(Lane { height: [0.0, 0.15][rng.usize(..2)], material: MEDIAN, ..lane(LaneKind::Median, 1.5) });
        }
        lanes.extend(verge.filter(|_| is_backward));
        let kept = rng.i64(0..count.max(1));
        for index in 0..count {
            optional |= u32::from(index != kept) << lanes.len();
            let turns = if rng.u8(..4) == 0 { rng.u8(..8) } else { 0 };
            lanes.push(Lane { backward: is_backward, turns, width: between(rng, 2.8, 3.8).into(), ..Lane::default() });
        }
        lanes.extend(verge.filter(|_| !is_backward));
    }
    (lanes, optional)
}

pub fn random_streets(rng: &mut Rng) -> Streets {
    let (land, mut streets) = (Land::new(rng), Streets::default());
    for _ in 0..rng.usize(2..7) {
        streets.roads.push(random_road(rng, land, &streets.roads));
    }
    streets.rules.kerb_radius = [4.0, 4.0, 1.5, 8.0][rng.usize(..4)];
    streets.rules.keeps_left = rng.bool();
    streets
}
