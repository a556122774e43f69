//! The rails in a junction. Each is cut where a wheel's flange crosses it, and where a blade takes its place.

use std::sync::Arc;

use crate::flat::on_map;
use glam::{DVec3, Vec2, Vec3};
use splineworks_mesh::{Chunk, Plan};
use splineworks_path::{Attribute, ControlPoints, Interval, Side};

use super::{Course, Crossing, Leg, Lie, STEP, Trackwork};
use crate::junction::Made;

/// The width of a rail's head, and of the groove that a flange needs beside it.
const HEAD: f64 = 0.072;
const FLANGEWAY: f64 = 0.044;
/// How far an open blade's tip stands off, and how far from its stock rail its heel is.
const THROW: f64 = 0.16;
const HEEL_GAP: f64 = 0.24;
const MAX_BLADE: f64 = 16.0;
/// The size of a blade's tip, as a fraction of a rail's.
const TIP_SIZE: f64 = 0.45;
/// Half the length of a check rail, and how far its ends flare.
const CHECK: f64 = 2.2;
const FLARE: f64 = 0.06;
/// The sine of 20 degrees. At a wider crossing, a check rail would lie across the other track.
const CHECKED: f64 = 0.35;

/// A rail that swings about its heel.
#[derive(Clone)]
pub struct Blade {
    /// From its heel, as it lies when closed.
    pub chunk: Arc<Chunk>,
    pub heel: Vec3,
    /// About the vertical.
    pub open_angle: f32,
    /// It is closed for any of these, which are of one turnout.
    pub closed_for: Vec<Lie>,
    pub usual: Lie,
}

/// For each course, the ranges that its left and its right rail lack.
type Gaps = Vec<[Vec<Interval>; 2]>;

impl Course {
    /// How far to its right the left or the right rail is.
    fn aside(&self, side: Side) -> f64 {
        self.road.rails.map_or(0.0, |rails| rails.half_gauge) * side.outward()
    }

    /// A rail from one distance to another. For each distance, `shape` gives how far inward it is moved, and its size.
    fn rail(&self, side: Side, range: Interval, origin: DVec3, shape: impl Fn(f64) -> (f64, f64)) -> Plan {
        let Some(rails) = self.road.rails.filter(|_| range.length() > 0.05) else { return Plan::default() };
        let (mut points, count) = (ControlPoints::default(), (range.length() / (0.7 * STEP)).ceil());
        for station in (0..=count as u32).map(|step| self.at(range.after_steps(step.into(), count))) {
            let (inward, size) = shape(station.distance);
            // What is smaller keeps its top nearly as high.
            let height = rails.foot + 0.9 * (1.0 - size) * (rails.top - rails.foot);
            let place = station.centre + station.right * (self.aside(side) - inward * side.outward());
            points.positions.push((place + DVec3::Y * height - origin).as_vec3());
            points.values[Attribute::Size as usize].push(size as f32);
        }
        let source = &self.road.source;
        source.style.plan_sweep_along(
            (rails.layer, rails.is_left != (side == Side::Left)),
            &points,
            Vec2::ZERO,
            &source.options,
        )
    }

    /// Beside a rail, with a groove between. Its ends flare.
    fn guard(&self, side: Side, range: Interval, made: &mut Made) {
        let range = range.clamped_to(self.range());
        let flare = |at: f64| FLARE * (1.0 - (at - range.start).min(range.end - at) / 0.5).max(0.0);
        made.absorb(&self.road, self.rail(side, range, DVec3::ZERO, |at| (HEAD + FLANGEWAY + flare(at), 1.0)));
    }
}

impl Trackwork {
    pub(super) fn add_rails(&self, made: &mut Made) {
        let mut gaps: Gaps = vec![Default::default(); self.courses.len()];
        for side in self.toes.iter().flat_map(|toe| &toe.sides) {
            (1..side.len()).for_each(|second| self.add_blades(side, second, &mut gaps, made));
        }
        let count = self.courses.len();
        for (own, other) in
            (0..count).flat_map(|own| (0..count).map(move |other| (own, other))).filter(|it| it.0 != it.1)
        {
            for side in Side::BOTH {
                for other_side in Side::BOTH {
                    self.add_frogs((own, side), (other, other_side), &mut gaps[own][side], made);
                }
            }
        }
        for (course, gaps) in self.courses.iter().zip(gaps) {
            for (side, gaps) in Side::BOTH.into_iter().zip(gaps) {
                let parts: Vec<Interval> = course.range().without(&Interval::merged(gaps)).collect();
                parts
                    .into_iter()
                    .for_each(|part| made.absorb(&course.road, course.rail(side, part, DVec3::ZERO, |_| (0.0, 1.0))));
            }
        }
    }

    /// Cuts one rail wherever the flanges of another track cross it, and guards its own wheels there.
    fn add_frogs(
        &self,
        (own, side): (usize, Side),
        (other, other_side): (usize, Side),
        gaps: &mut Vec<Interval>,
        made: &mut Made,
    ) {
        let [own, other] = [own, other].map(|course| &self.courses[course]);
        let groove = other.aside(other_side) - 0.5 * (HEAD + FLANGEWAY) * other_side.outward();
        for Crossing { ours: distance, theirs, sine } in own.crossings(own.aside(side), other, groove) {
            if gaps.iter().any(|gap| gap.contains_half_open(distance)) {
                continue;
            }
            let half = 0.5 * (FLANGEWAY + 0.5 * HEAD * (1.0 - sine * sine).sqrt()) / sine.abs();
            gaps.push(Interval::around(distance, half));
            let is_opposed = own.at(distance).right.dot(other.at(theirs).right) < 0.0;
            if sine.abs() < CHECKED && side != other_side.flipped_if(is_opposed) {
                own.guard(side.opposite(), Interval::around(distance, CHECK), made);
                // The wing rail carries on from the other track's rail, beside the frog's nose.
                let parting = (sine * -side.flipped_if(is_opposed).outward()).signum();
                let knuckle = distance - parting * half;
                let wing = Interval::new(knuckle, knuckle + parting * (2.0 * half + 0.7 * CHECK));
                own.guard(side, wing.ordered(), made);
            }
        }
    }

    /// The two blades between one leg of a side and the one before it.
    fn add_blades(&self, side: &[Leg], second: usize, gaps: &mut Gaps, made: &mut Made) {
        let (legs, lies) = ([side[second - 1], side[second]], self.lies(side));
        let apart = |along: f64| {
            on_map(self.along(legs[Side::Left], along).centre)
                .distance(on_map(self.along(legs[Side::Right], along).centre))
        };
        let room = self.room(legs[Side::Left]).min(self.room(legs[Side::Right])).min(MAX_BLADE);
        let length = (4..(4.0 * room) as u32)
            .map(|step| 0.25 * f64::from(step))
            .find(|&it| apart(it) > HEEL_GAP)
            .unwrap_or(room);
        for (hand, leg) in Side::BOTH.into_iter().zip(legs).filter(|_| length > 0.5 && !lies.is_empty()) {
            // The left leg's blade is its right rail.
            let (course, rail) = (&self.courses[leg.course], hand.flipped_if(leg.forward));
            let range = if leg.forward {
                Interval::new(leg.distance, leg.distance + length)
            } else {
                Interval::new(leg.distance - length, leg.distance)
            };
            let shape = |distance: f64| {
                let along = (distance - leg.distance).abs();
                let size = TIP_SIZE + (1.0 - TIP_SIZE) * (apart(along) / HEAD).max(along / length).min(1.0);
                ((0.5 * HEAD * (1.0 + size) - apart(along)).max(0.0), size)
            };
            let (station, mut chunk) = (self.along(leg, length), Chunk::default());
            let heel = station.centre + station.right * course.aside(rail);
            course.rail(rail, range, heel, shape).chunks.into_iter().for_each(|own| chunk.absorb(own, |body| body));
            gaps[leg.course][rail].push(range);
            made.blades.extend((!chunk.surfaces.is_empty()).then(|| Blade {
                chunk: chunk.into(),
                heel: heel.as_vec3(),
                open_angle: (THROW / length) as f32 * hand.outward() as f32,
                closed_for: hand.pick(&lies[..second], &lies[second..]).to_vec(),
                usual: lies[self.usual(side)],
            }));
        }
    }
}
