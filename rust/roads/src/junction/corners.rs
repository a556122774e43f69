//! The rings along a kerb, and the way that a point of a profile takes from one road's mouth to the next.

use std::cell::OnceCell;
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{FloatExt, Vec2, Vec3, Vec3A};
use splineworks_mesh::{Column, Vertex};
use splineworks_path::{End, Ring, Rings};

use crate::flat::{self, eased, on_map};
use crate::road::Strip;

/// The cosine of 60 degrees. A mitre is at most twice as deep as the profile is wide.
const LEAST_MITRE_COS: f32 = 0.5;
/// Lengths that are divided by are at least these many metres: the run of a slope, and a whole kerb.
const LEAST_RUN: f32 = 1e-3;
const LEAST_LENGTH: f64 = 1e-6;
/// Outward axes that converge by less than this in each metre are parallel.
const LEAST_CONVERGENCE: f32 = 1e-6;
/// A profile reaches at most this fraction of the way to where two rings cross, so that no face collapses.
const ROOM_FRACTION: f32 = 0.98;
/// The metres of room that an obstacle always leaves, for the same reason.
const LEAST_ROOM: f32 = 0.01;
/// A point of a profile stays as it is at an end until it has blended this many metres. A verge that tapers to nothing
/// would otherwise end in slivers, which rounding can turn over or lay on the paving.
const LEAST_BLEND: f32 = 1e-3;
/// Just under a half, so that rounding cannot pass over the frame that is exactly halfway.
const HALFWAY: f64 = 0.499;
/// A mouth on a slope leans. A point comes upright over this many times the distance that it leans ahead or back.
const UPRIGHTING_RUN: f32 = 4.0;
/// A step of the kerb needs no repair if it is this many metres long, and its rings face along it to within this cosine.
const CLEAR_STEP: f32 = 0.02;
const CLEAR_COS: f32 = 0.9;
/// Nor may the profile take more than this fraction of its room.
const CLEAR_ROOM_FRACTION: f32 = 0.8;
/// Metres. A corner is not divided any nearer than this to a frame that it has.
const SAME_FRAME: f64 = 2e-3;

#[derive(Clone, Copy)]
struct KerbFrame {
    /// Its x is level and points outward, and is lengthened in a mitre. Its y is upright.
    ring: Ring,
    /// How far outward anything can stand before the turn folds it, or it lies on another road.
    room: f32,
    /// How far the profile has blended here, from the first road's to the second's.
    fraction: f32,
}

#[derive(Clone)]
pub(super) struct Corner {
    frames: Vec<KerbFrame>,
    rings: OnceCell<Arc<Rings>>,
}

/// The way of one point of a profile. Each pair is for the corner's start and its end.
#[derive(Clone, Copy)]
pub(super) struct Trace {
    /// At a mouth these are the road's own vertices, so that the two meet bit for bit.
    pub ends: [Vec3; 2],
    /// Outward and up from the kerb.
    pub points: [Vec2; 2],
    /// How far it is ahead of the end's ring.
    leads: [f32; 2],
}

impl Trace {
    pub fn blends(&self) -> bool {
        self.points[End::Start] != self.points[End::End]
    }

    fn point(&self, fraction: f32) -> Vec2 {
        let [from, to] = self.points;
        let (nearer, fraction_away) = if fraction < 0.5 { (from, fraction) } else { (to, 1.0 - fraction) };
        if from.distance(to) * fraction_away < LEAST_BLEND { nearer } else { from.lerp(to, fraction) }
    }
}

fn level(direction: Vec3A) -> Vec3A {
    direction.with_y(0.0).normalize_or(Vec3A::X)
}

impl Corner {
    /// `headings` are the level directions in which the kerb starts and ends.
    pub fn new(points: &[Vec3], headings: [Vec3; 2]) -> Self {
        let last = points.len() - 1;
        let step = |index: usize| Vec3A::from(points[index + 1] - points[index]);
        let run = |step: Vec3A| step.with_y(0.0).length();
        let length: f64 = (0..last).map(|index| f64::from(step(index).length())).sum();
        let mut distance = 0.0;
        let mut frames = Vec::with_capacity(points.len());
        for (index, &origin) in points.iter().enumerate() {
            let before = step(index.max(1) - 1);
            let after = step(index.min(last - 1));
            let (heading, mitre) = if index == 0 {
                (headings[End::Start].into(), 1.0)
            } else if index == last {
                (headings[End::End].into(), 1.0)
            } else {
                let bisector = level(level(before) + level(after));
                (bisector, bisector.dot(level(after)).max(LEAST_MITRE_COS).recip())
            };
            let slope = (before.y + after.y) / (run(before) + run(after)).max(LEAST_RUN);
            if index > 0 {
                distance += f64::from(before.length());
            }
            let ring = Ring {
                distance,
                origin,
                x: (heading.cross(Vec3A::Y) * mitre).into(),
                y: Vec3::Y,
                forward: (heading + Vec3A::Y * slope).normalize().into(),
                lead: 0.0,
                flags: 0,
                flow: [Vec2::ZERO; 3],
            };
            frames.push(KerbFrame {
                ring,
                room: f32::MAX,
                fraction: eased(distance / length.max(LEAST_LENGTH)) as f32,
            });
        }
        for index in 0..last {
            let (along, length) = step(index).with_y(0.0).normalize_and_length();
            let convergence = (frames[index].ring.x - frames[index + 1].ring.x).dot(along.into());
            if convergence > LEAST_CONVERGENCE {
                for frame in &mut frames[index..=index + 1] {
                    frame.room = frame.room.min(ROOM_FRACTION * length / convergence);
                }
            }
        }
        for (index, frame) in frames.iter_mut().enumerate() {
            let beyond_neighbours = points[..index.saturating_sub(1)].iter().chain(points.iter().skip(index + 2));
            frame.keep_to_own_half(beyond_neighbours);
        }
        Self::of(frames)
    }

    fn of(frames: Vec<KerbFrame>) -> Self {
        Self { frames, rings: OnceCell::new() }
    }

    /// Narrows all that is swept along it, where that would reach an obstacle.
    pub fn keep_off(&mut self, obstacle: &Strip) {
        for index in 0..self.last() {
            let step = [index, index + 1].map(|frame| on_map(self.frames[frame].ring.origin));
            let gap = flat::gap(obstacle, step) as f32;
            for frame in &mut self.frames[index..=index + 1] {
                let mitre = frame.ring.x.length();
                frame.room = frame.room.min((gap / mitre).max(LEAST_ROOM));
            }
        }
    }

    /// Some of its frames, with their distances from the first of those.
    pub fn part(&self, frames: RangeInclusive<usize>) -> Self {
        let mut frames = self.frames[frames].to_vec();
        let start = frames[0].ring.distance;
        for frame in &mut frames {
            frame.ring.distance -= start;
        }
        Self::of(frames)
    }

    /// The same corner with a frame at each end of this many equal parts, and the indices of those frames.
    pub fn divided(&self, parts: usize) -> (Self, Vec<usize>) {
        let mut frames = Vec::with_capacity(self.frames.len() + parts);
        let mut marks = Vec::with_capacity(parts + 1);
        let mut distances = (0..=parts).map(|part| self.length() * part as f64 / parts as f64).peekable();
        for (index, next) in self.frames.iter().enumerate() {
            while let Some(distance) = distances.next_if(|&distance| distance < next.ring.distance + SAME_FRAME) {
                marks.push(frames.len());
                if distance < next.ring.distance - SAME_FRAME {
                    frames.push(self.frames[index - 1].towards(next, distance));
                }
            }
            frames.push(*next);
        }
        marks[parts] = frames.len() - 1;
        (Self::of(frames), marks)
    }

    pub fn rings(&self) -> Arc<Rings> {
        self.rings.get_or_init(|| Arc::new(self.frames.iter().map(|frame| frame.ring).collect())).clone()
    }

    pub fn length(&self) -> f64 {
        self.at(End::End).ring.distance.max(LEAST_LENGTH)
    }

    /// The index of the frame that halves it.
    pub fn middle(&self) -> usize {
        let first_half = self.frames.partition_point(|frame| frame.ring.distance < HALFWAY * self.length());
        first_half.clamp(1, (self.last() - 1).max(1))
    }

    pub fn last(&self) -> usize {
        self.frames.len() - 1
    }

    fn at(&self, end: End) -> &KerbFrame {
        &self.frames[end.index_in(&self.frames)]
    }

    /// The level direction in which it runs at one end.
    pub fn heading(&self, end: End) -> Vec3 {
        self.at(end).heading()
    }

    /// The place that is some metres outside one of its ends.
    pub fn outside(&self, end: End, metres: f32) -> Vec3 {
        self.at(end).ring.position(Vec2::X * metres).into()
    }

    /// A point at the start of another corner, as it would be at the start of this one.
    pub fn moved_from(&self, mouth: &Self, position: Vec3) -> Vec3 {
        self.at(End::Start).placed(mouth.at(End::Start).point_of(position))
    }

    /// The column that is shaded like a vertex of the mouth at one end.
    pub fn column_of(&self, end: End, vertex: &Vertex) -> Column {
        let frame = self.at(end);
        let ([right, up], _) = frame.ring.square_axes();
        let in_section = |direction: Vec3| Vec2::new(right.dot(direction.into()), up.dot(direction.into()));
        let along = in_section(vertex.normal).perp().normalize_or(Vec2::X);
        let u_sign = along.dot(in_section(vertex.tangent)).signum();
        Column { position: frame.point_of(vertex.position), along, u: vertex.uv.x, u_sign, point: 0 }
    }

    /// From a place at its start to one at its end.
    pub fn trace_between(&self, ends: [Vec3; 2]) -> Trace {
        let [from, to] = End::BOTH.map(|end| self.at(end).point_of(ends[end]));
        // A point that hardly moves at all is no taper, and would only gain a step halfway.
        let points = if from.distance(to) > 2.0 * LEAST_BLEND { [from, to] } else { [from; 2] };
        Trace { ends, points, leads: End::BOTH.map(|end| self.at(end).lead_of(ends[end])) }
    }

    /// From a place at one end, keeping as far from the kerb.
    pub fn trace_from(&self, end: End, position: Vec3) -> Trace {
        let point = self.at(end).point_of(position);
        let mut trace = Trace { ends: [self.at(end.opposite()).placed(point); 2], points: [point; 2], leads: [0.0; 2] };
        trace.ends[end] = position;
        trace.leads[end] = self.at(end).lead_of(position);
        trace
    }

    /// Where a point of the profile is at each frame, given where it is at both ends.
    pub fn trace(&self, ends: [Vec3; 2]) -> impl Iterator<Item = Vec3> {
        let trace = self.trace_between(ends);
        (0..=self.last()).map(move |frame| self.position(&trace, frame))
    }

    pub fn position(&self, trace: &Trace, frame: usize) -> Vec3 {
        if frame == 0 {
            return trace.ends[End::Start];
        }
        if frame == self.last() {
            return trace.ends[End::End];
        }
        let frame = &self.frames[frame];
        frame.placed(trace.point(frame.fraction)) + frame.heading() * self.lead_at(trace, frame)
    }

    fn lead_at(&self, trace: &Trace, frame: &KerbFrame) -> f32 {
        let lead_from = |end: End| {
            let run = (frame.ring.distance - self.at(end).ring.distance).abs() as f32;
            (trace.leads[end].abs() - run / UPRIGHTING_RUN).max(0.0).copysign(trace.leads[end])
        };
        lead_from(End::Start) + lead_from(End::End)
    }

    /// Whether these points keep their places in every inner ring, and no face between them can fold.
    pub fn is_clear_for(&self, traces: &[Trace]) -> bool {
        let reach = traces.iter().map(|trace| trace.points[End::Start].x).fold(0.0, f32::max);
        let lead = traces.iter().flat_map(|trace| trace.leads).map(f32::abs).fold(0.0, f32::max);
        let is_clear = |[from, to]: &[KerbFrame; 2]| {
            let (along, length) = (to.ring.origin - from.ring.origin).normalize_and_length();
            let is_open = |frame: &KerbFrame| {
                frame.ring.forward.dot(along) > CLEAR_COS && reach < CLEAR_ROOM_FRACTION * frame.room
            };
            length > CLEAR_STEP.max(2.0 * UPRIGHTING_RUN * lead) && is_open(from) && is_open(to)
        };
        !traces.iter().any(Trace::blends) && self.frames.array_windows().all(is_clear)
    }
}

impl KerbFrame {
    fn heading(&self) -> Vec3 {
        Vec3::Y.cross(self.ring.x).normalize_or_zero()
    }

    /// Where a kerb faces itself, each side has room as far as the medial axis: the middle of the largest ball that touches it here.
    fn keep_to_own_half<'a>(&mut self, kerb: impl Iterator<Item = &'a Vec3>) {
        let (outward, mitre) = self.ring.x.normalize_and_length();
        for point in kerb {
            let across = (point - self.ring.origin).with_y(0.0);
            if across.dot(outward) > LEAST_ROOM {
                let radius = across.length_squared() / (2.0 * across.dot(outward));
                self.room = self.room.min((ROOM_FRACTION * radius / mitre).max(LEAST_ROOM));
            }
        }
    }

    /// Outward and up from the kerb. The frame must not be in a mitre.
    fn point_of(&self, position: Vec3) -> Vec2 {
        let offset = position - self.ring.origin;
        Vec2::new(offset.dot(self.ring.x), offset.y)
    }

    fn lead_of(&self, position: Vec3) -> f32 {
        (position - self.ring.origin).dot(self.heading())
    }

    #[inline]
    fn placed(&self, point: Vec2) -> Vec3 {
        self.ring.position(point.with_x(point.x.min(self.room))).into()
    }

    /// The frame at a distance on the way to the next.
    fn towards(&self, next: &Self, distance: f64) -> Self {
        let weight = f64::inverse_lerp(self.ring.distance, next.ring.distance, distance) as f32;
        let ring = Ring {
            distance,
            origin: self.ring.origin.lerp(next.ring.origin, weight),
            x: self.ring.x.lerp(next.ring.x, weight),
            forward: self.ring.forward.lerp(next.ring.forward, weight).normalize_or(self.ring.forward),
            ..self.ring
        };
        Self { ring, room: self.room.min(next.room), fraction: self.fraction.lerp(next.fraction, weight) }
    }
}
