//! The rails in a junction. Each is cut where a wheel's flange crosses it, and where a blade takes its place.

use std::sync::Arc;

use crate::flat::on_map;
use glam::{DVec3, Vec2, Vec3};
use splineworks_mesh::{Chunk, Plan};
use splineworks_path::{Attribute, ControlPoints, joined, without};

use super::{Course, Leg, Lie, STEP, Trackwork};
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
type Gaps = Vec<[Vec<[f64; 2]>; 2]>;

impl Course {
    /// How far to its right the left or the right rail is.
    fn aside(&self, side: usize) -> f64 {
        self.road.rails.map_or(0.0, |rails| rails.half_gauge) * [-1.0, 1.0][side]
    }

    /// A rail from one distance to another. For each distance, `shape` gives how far inward it is moved, and its size.
    fn rail(&self, side: usize, [from, to]: [f64; 2], origin: DVec3, shape: impl Fn(f64) -> (f64, f64)) -> Plan {
        let Some(rails) = self.road.rails.filter(|_| to - from > 0.05) else { return Plan::default() };
        let (mut points, count) = (ControlPoints::default(), ((to - from) / (0.7 * STEP)).ceil());
        for station in (0..=count as u32).map(|step| self.at(from + (to - from) * f64::from(step) / count)) {
            let (inward, size) = shape(station.distance);
            // What is smaller keeps its top nearly as high.
            let height = rails.foot + 0.9 * (1.0 - size) * (rails.top - rails.foot);
            let place = station.centre + station.right * (self.aside(side) - inward * [-1.0, 1.0][side]);
            points.positions.push((place + DVec3::Y * height - origin).as_vec3());
            points.values[Attribute::Size as usize].push(size as f32);
        }
        let source = &self.road.source;
        source.style.plan_sweep_along((rails.layer, rails.is_left != (side == 0)), &points, Vec2::ZERO, &source.options)
    }

    /// Beside a rail, with a groove between. Its ends flare.
    fn guard(&self, side: usize, range: [f64; 2], made: &mut Made) {
        let [from, to] = range.map(|end| end.clamp(self.range()[0], self.range()[1]));
        let flare = |at: f64| FLARE * (1.0 - (at - from).min(to - at) / 0.5).max(0.0);
        made.absorb(&self.road, self.rail(side, [from, to], DVec3::ZERO, |at| (HEAD + FLANGEWAY + flare(at), 1.0)));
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
            for sides in [[0, 0], [0, 1], [1, 0], [1, 1]] {
                self.add_frogs([own, other], sides, &mut gaps[own][sides[0]], made);
            }
        }
        for (course, gaps) in self.courses.iter().zip(gaps) {
            for (side, gaps) in gaps.into_iter().enumerate() {
                let parts: Vec<[f64; 2]> = without(course.range(), &joined(gaps)).collect();
                parts
                    .into_iter()
                    .for_each(|part| made.absorb(&course.road, course.rail(side, part, DVec3::ZERO, |_| (0.0, 1.0))));
            }
        }
    }

    /// Cuts one rail wherever the flanges of another track cross it, and guards its own wheels there.
    fn add_frogs(&self, courses: [usize; 2], sides: [usize; 2], gaps: &mut Vec<[f64; 2]>, made: &mut Made) {
        let [own, other] = courses.map(|course| &self.courses[course]);
        let groove = other.aside(sides[1]) - 0.5 * (HEAD + FLANGEWAY) * [-1.0, 1.0][sides[1]];
        for ([distance, theirs], sine) in own.crossings(other, [own.aside(sides[0]), groove]) {
            if gaps.iter().any(|gap| (gap[0]..gap[1]).contains(&distance)) {
                continue;
            }
            let half = 0.5 * (FLANGEWAY + 0.5 * HEAD * (1.0 - sine * sine).sqrt()) / sine.abs();
            gaps.push([distance - half, distance + half]);
            let is_opposed = usize::from(own.at(distance).right.dot(other.at(theirs).right) < 0.0);
            if sine.abs() < CHECKED && sides[0] != sides[1] ^ is_opposed {
                own.guard(1 - sides[0], [distance - CHECK, distance + CHECK], made);
                // The wing rail carries on from the other track's rail, beside the frog's nose.
                let parting = (sine * [1.0, -1.0][sides[0] ^ is_opposed]).signum();
                let knuckle = distance - parting * half;
                let ends = [knuckle, knuckle + parting * (2.0 * half + 0.7 * CHECK)];
                own.guard(sides[0], [ends[0].min(ends[1]), ends[0].max(ends[1])], made);
            }
        }
    }

    /// The two blades between one leg of a side and the one before it.
    fn add_blades(&self, side: &[Leg], second: usize, gaps: &mut Gaps, made: &mut Made) {
        let (legs, lies) = ([side[second - 1], side[second]], self.lies(side));
        let apart =
            |along: f64| on_map(self.along(legs[0], along).centre).distance(on_map(self.along(legs[1], along).centre));
        let room = self.room(legs[0]).min(self.room(legs[1])).min(MAX_BLADE);
        let length = (4..(4.0 * room) as u32)
            .map(|step| 0.25 * f64::from(step))
            .find(|&it| apart(it) > HEEL_GAP)
            .unwrap_or(room);
        for (hand, leg) in legs.into_iter().enumerate().filter(|_| length > 0.5 && !lies.is_empty()) {
            // The left leg's blade is its right rail.
            let (course, rail) = (&self.courses[leg.course], usize::from((hand == 0) == leg.forward));
            let range =
                if leg.forward { [leg.distance, leg.distance + length] } else { [leg.distance - length, leg.distance] };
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
                open_angle: (THROW / length) as f32 * [-1.0, 1.0][hand],
                closed_for: [&lies[..second], &lies[second..]][hand].to_vec(),
                usual: lies[self.usual(side)],
            }));
        }
    }
}
