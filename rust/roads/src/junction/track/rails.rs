//! The rails in a junction. Each is cut where a wheel's flange crosses it, and where a blade takes its place.
//!
//! Sizes are in metres.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};
use splineworks_mesh::{Chunk, Plan};
use splineworks_path::{Attribute, ControlPoints, Interval, Side};

use super::{CentreLine, Crossing, STEP, SwitchPosition, TrackLeg, Trackwork};
use crate::flat::on_map;
use crate::junction::JunctionMesh;

/// The width of a rail's head, and of the groove that a flange needs beside it.
const HEAD: f64 = 0.072;
const FLANGEWAY: f64 = 0.044;
/// How far an open blade's tip stands off, and how far from its stock rail its heel is.
const THROW: f64 = 0.16;
const HEEL_GAP: f64 = 0.24;
const MAX_BLADE: f64 = 16.0;
const LEAST_BLADE: f64 = 0.5;
/// A blade's heel is looked for in steps of this, from a metre past the toe.
const HEEL_STEP: f64 = 0.25;
const FIRST_HEEL_STEP: u32 = 4;
/// A shorter piece of rail is left out.
const LEAST_RAIL: f64 = 0.05;
/// A rail has more points than its centre line, so that it follows the taper of a blade.
const RAIL_STEP: f64 = 0.7 * STEP;
/// A rail that is made smaller is raised by this fraction of the height that it loses, to keep its top nearly level.
const RAISING: f64 = 0.9;
/// The size of a blade's tip, as a fraction of a rail's.
const TIP_SIZE: f64 = 0.45;
/// Half the length of a check rail, how far its ends flare, and over what length.
const CHECK: f64 = 2.2;
const FLARE: f64 = 0.06;
const FLARE_LENGTH: f64 = 0.5;
/// How far a wing rail runs on past the groove of its frog.
const WING: f64 = 0.7 * CHECK;
/// The sine of 20 degrees. At a wider crossing, a check rail would lie across the other track.
const CHECKED_SIN: f64 = 0.35;

/// A rail that swings about its heel.
#[derive(Clone)]
pub struct Blade {
    /// From its heel, as it lies when closed.
    pub chunk: Arc<Chunk>,
    pub heel: Vec3,
    /// About the vertical.
    pub open_angle: f32,
    /// It is closed for any of these, which are of one turnout.
    pub closed_for: Vec<SwitchPosition>,
    pub usual: SwitchPosition,
}

/// For each centre line, the ranges that its left and its right rail lack.
type Gaps = Vec<[Vec<Interval>; 2]>;

/// How a rail differs from a plain one at some place.
#[derive(Clone, Copy)]
struct RailShape {
    /// Towards the middle of the track.
    inward: f64,
    /// As a fraction of a plain rail's.
    size: f64,
}

/// One of the two rails of a centre line.
#[derive(Clone, Copy)]
struct Rail<'a> {
    line: &'a CentreLine,
    side: Side,
}

impl CentreLine {
    /// How far to its right the left or the right rail is.
    fn aside(&self, side: Side) -> f64 {
        self.road.rails.map_or(0.0, |rails| rails.half_gauge) * side.outward()
    }

    /// A rail over a range of distances, relative to `origin`.
    fn rail(&self, side: Side, range: Interval, origin: DVec3, shape_at: impl Fn(f64) -> RailShape) -> Plan {
        let rails = match self.road.rails {
            Some(rails) if range.length() > LEAST_RAIL => rails,
            _ => return Plan::default(),
        };
        let mut points = ControlPoints::default();
        let count = (range.length() / RAIL_STEP).ceil();
        for step in 0..=count as u32 {
            let station = self.at(range.after_steps(step.into(), count));
            let RailShape { inward, size } = shape_at(station.distance);
            let height = rails.foot + RAISING * (1.0 - size) * (rails.top - rails.foot);
            let place = station.centre + station.right * (self.aside(side) - inward * side.outward());
            points.positions.push((place + DVec3::Y * height - origin).as_vec3());
            points.values[Attribute::Size as usize].push(size as f32);
        }
        let source = &self.road.source;
        source.style.plan_sweep_along(
            (rails.layer, rails.is_left != (side == Side::Left)),
            &points,
            Vec2::ZERO,
            false,
            &source.options,
        )
    }

    /// A check rail or a wing rail: it lies beside a running rail, with a groove between. Its ends flare.
    fn guard(&self, side: Side, range: Interval, made: &mut JunctionMesh) {
        let range = range.clamped_to(self.range());
        let flare = |at: f64| FLARE * (1.0 - (at - range.start).min(range.end - at) / FLARE_LENGTH).max(0.0);
        let shape_at = |at: f64| RailShape { inward: HEAD + FLANGEWAY + flare(at), size: 1.0 };
        made.absorb(&self.road, self.rail(side, range, DVec3::ZERO, shape_at));
    }
}

impl Trackwork {
    pub(super) fn add_rails(&self, made: &mut JunctionMesh) {
        let mut gaps: Gaps = vec![Default::default(); self.centre_lines.len()];
        for side in self.toes.iter().flat_map(|toe| &toe.sides) {
            for second in 1..side.len() {
                self.add_blades(side, second, &mut gaps, made);
            }
        }
        for (index, line) in self.centre_lines.iter().enumerate() {
            for (_, other) in self.centre_lines.iter().enumerate().filter(|&(other, _)| other != index) {
                for side in Side::BOTH {
                    for other_side in Side::BOTH {
                        add_frogs(
                            Rail { line, side },
                            Rail { line: other, side: other_side },
                            &mut gaps[index][side],
                            made,
                        );
                    }
                }
            }
        }
        let plain = RailShape { inward: 0.0, size: 1.0 };
        for (line, gaps) in self.centre_lines.iter().zip(gaps) {
            for (side, gaps) in Side::BOTH.into_iter().zip(gaps) {
                for range in line.range().without(&Interval::merged(gaps)) {
                    made.absorb(&line.road, line.rail(side, range, DVec3::ZERO, |_| plain));
                }
            }
        }
    }

    /// The two blades between one leg of a side and the one before it.
    fn add_blades(&self, side: &[TrackLeg], second: usize, gaps: &mut Gaps, made: &mut JunctionMesh) {
        let legs = [side[second - 1], side[second]];
        let apart = |along: f64| {
            let [left, right] = legs.map(|leg| on_map(self.along(leg, along).centre));
            left.distance(right)
        };
        let room = self.room(legs[Side::Left]).min(self.room(legs[Side::Right])).min(MAX_BLADE);
        let mut heels = (FIRST_HEEL_STEP..(room / HEEL_STEP) as u32).map(|step| HEEL_STEP * f64::from(step));
        let length = heels.find(|&along| apart(along) > HEEL_GAP).unwrap_or(room);
        let lies = self.lies(side);
        if length <= LEAST_BLADE || lies.is_empty() {
            return;
        }
        for hand in Side::BOTH {
            let leg = legs[hand];
            let line = &self.centre_lines[leg.line];
            // The left leg's blade is its right rail.
            let rail = hand.flipped_if(leg.forward);
            let range = if leg.forward {
                Interval::new(leg.distance, leg.distance + length)
            } else {
                Interval::new(leg.distance - length, leg.distance)
            };
            // It tapers to its tip, and keeps off the stock rail until the two tracks have parted.
            let shape_at = |distance: f64| {
                let along = (distance - leg.distance).abs();
                let size = TIP_SIZE + (1.0 - TIP_SIZE) * (apart(along) / HEAD).max(along / length).min(1.0);
                RailShape { inward: (0.5 * HEAD * (1.0 + size) - apart(along)).max(0.0), size }
            };
            let station = self.along(leg, length);
            let heel = station.centre + station.right * line.aside(rail);
            let mut chunk = Chunk::default();
            for piece in line.rail(rail, range, heel, shape_at).chunks {
                chunk.absorb(piece, |body| body);
            }
            gaps[leg.line][rail].push(range);
            if !chunk.surfaces.is_empty() {
                made.blades.push(Blade {
                    chunk: chunk.into(),
                    heel: heel.as_vec3(),
                    open_angle: (THROW / length) as f32 * hand.outward() as f32,
                    closed_for: hand.pick(&lies[..second], &lies[second..]).to_vec(),
                    usual: lies[self.usual(side)],
                });
            }
        }
    }
}

/// Cuts one rail wherever the flanges that run along another cross it, and guards its own wheels there.
fn add_frogs(Rail { line, side }: Rail, other: Rail, gaps: &mut Vec<Interval>, made: &mut JunctionMesh) {
    let groove = other.line.aside(other.side) - 0.5 * (HEAD + FLANGEWAY) * other.side.outward();
    for Crossing { ours: distance, theirs, sine } in line.crossings(line.aside(side), other.line, groove) {
        if gaps.iter().any(|gap| gap.contains_half_open(distance)) {
            continue;
        }
        let half = 0.5 * (FLANGEWAY + 0.5 * HEAD * (1.0 - sine * sine).sqrt()) / sine.abs();
        gaps.push(Interval::around(distance, half));
        let is_opposed = line.at(distance).right.dot(other.line.at(theirs).right) < 0.0;
        if sine.abs() < CHECKED_SIN && side != other.side.flipped_if(is_opposed) {
            line.guard(side.opposite(), Interval::around(distance, CHECK), made);
            // The wing rail carries on from the other track's rail, beside the frog's nose.
            let parting = (sine * -side.flipped_if(is_opposed).outward()).signum();
            let knuckle = distance - parting * half;
            let wing = Interval::new(knuckle, knuckle + parting * (2.0 * half + WING));
            line.guard(side, wing.ordered(), made);
        }
    }
}
