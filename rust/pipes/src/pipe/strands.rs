//! Where each pipe of a bundle lies: in a row, in an untidy row, or wound into a rope.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{Vec2, Vec3A};
use splineworks_layers::Displacement;
use splineworks_path::limits::Budget;
use splineworks_path::random::chance;
use splineworks_path::{Alignment, Interval, MAX_SIZE, Path, Result, Ring, Warnings};

use super::{Pipe, Tube};

const MAX_PARALLEL: f64 = 64.0;
/// The steepest that a rope's strands wind, as a slope from its axis.
const MAX_WINDING_SLOPE: f64 = 1.0;
/// A rope's outside is within this many times its strands' distance from its axis.
const MITRE_REACH: f32 = 2.5;
const MAX_MITRE_SLOPE: f32 = 4.0;
const RINGS_IN_A_TURN: f64 = 12.0;
/// Between two points of an untidy cable, which may be taut and so have no rings of its own.
const RINGS_IN_A_SPAN: u32 = 8;
/// With full jitter, a strand hangs higher or lower by up to this fraction of its span's drop.
const SLACK_JITTER: f32 = 0.6;
/// For jitter, a span drops by at least this fraction of its chord.
const MIN_DROP: f32 = 0.03;
/// Metres along the path, over which a strand's slope is measured.
const SLOPE_STEP: f64 = 1e-3;

/// How the strands leave their places in the row.
#[derive(Clone, Copy, Default)]
pub(crate) struct Looseness {
    /// In each metre.
    pub turns: f64,
    pub jitter: f32,
    /// The furthest that jitter moves a strand along the row, and out of it.
    pub play: Vec2,
}

impl Pipe {
    pub(super) fn is_loose(&self) -> bool {
        self.parallel_count > 1 && (self.parallel_jitter != 0.0 || self.parallel_twist != 0.0)
    }

    /// Each strand's place in the frame. A kit's pieces are rigid, so they stay in a row.
    pub(super) fn strands(&self, warnings: &mut Warnings) -> Result<(Vec<Vec2>, Looseness)> {
        let count = warnings.clamp("parallel_count", self.parallel_count as f64, 1.0, MAX_PARALLEL)? as usize;
        if count == 1 {
            return Ok((vec![Vec2::ZERO], Looseness::default()));
        }
        let diameter = 2.0 * self.checked_radius()?;
        let spacing = warnings.clamp("parallel_spacing", self.parallel_spacing, diameter, 2.0 * MAX_SIZE)? as f32;
        let row = Vec2::from_angle(warnings.clamp("parallel_angle", self.parallel_angle, -MAX_SIZE, MAX_SIZE)? as f32);
        let in_row = (0..count).map(|strand| row * spacing * (strand as f32 - 0.5 * (count - 1) as f32));
        if self.is_loose() && !self.kit.piece_set().is_empty() {
            warnings.warn("parallel_jitter and parallel_twist are ignored, because the kit's pieces are rigid.");
            return Ok((in_row.collect(), Looseness::default()));
        }
        let jitter = warnings.clamp("parallel_jitter", self.parallel_jitter, 0.0, 1.0)? as f32;
        let rope_radius = 0.5 * spacing / (PI / count as f32).sin();
        let most = MAX_WINDING_SLOPE / f64::from(TAU * rope_radius);
        let turns = warnings.clamp("parallel_twist", self.parallel_twist, -most, most)?;
        let looseness =
            Looseness { turns, jitter, play: jitter * Vec2::new(0.5 * (spacing - diameter as f32), spacing) };
        if turns == 0.0 {
            return Ok((in_row.collect(), looseness));
        }
        let in_rope = (0..count).map(|strand| -row.rotate(Vec2::from_angle(TAU * strand as f32 / count as f32)));
        Ok((in_rope.map(|outward| outward * rope_radius).collect(), looseness))
    }

    /// None if each strand keeps its place in the frame.
    pub(crate) fn lay(&self, tube: &Tube, path: &Path) -> Option<Arc<Lay>> {
        let Looseness { mut turns, jitter, .. } = tube.looseness;
        let hangs_level = self.hangs() && turns == 0.0 && tube.strands.len() > 1 && tube.pieces.is_empty();
        if !hangs_level && turns == 0.0 && jitter == 0.0 {
            return None;
        }
        if path.closed && turns != 0.0 {
            turns = (turns * path.length()).abs().round().max(1.0).copysign(turns) / path.length();
        }
        let lap = path.closed.then(|| (0, path.anchors[0] + path.length()));
        let reach = MITRE_REACH * tube.strands[0].length();
        let knot = |(point, distance): (usize, f64)| {
            let place = path.frame_at(distance).position.as_vec3a();
            let drop = path.anchors.get(point + 1).or(lap.as_ref().map(|lap| &lap.1)).map_or(0.0, |&next| {
                let [middle, end] = [next.midpoint(distance), next].map(|at| path.frame_at(at).position.as_vec3a());
                (middle - place.midpoint(end)).dot(path.gravity).max(MIN_DROP * place.distance(end))
            });
            let [arriving, leaving] =
                [-SLOPE_STEP, SLOPE_STEP].map(|by| path.frame_at(path.wrap(distance + by)).forward);
            let mitre = f64::from(reach * (0.5 * arriving.angle_between(leaving)).tan().min(MAX_MITRE_SLOPE));
            // Slack of its own would take a strand through what a simulated cable lies on.
            Knot { point, distance, mitre, axes: crossarm(path, point), drop: if self.simulated { 0.0 } else { drop } }
        };
        Some(Arc::new(Lay {
            places: tube.strands.clone(),
            looseness: Looseness { turns, ..tube.looseness },
            seed: self.seed as u64,
            knots: path.anchors.iter().copied().enumerate().chain(lap).map(knot).collect(),
            lap: path.closed.then(|| path.length()),
            gravity: hangs_level.then_some(path.gravity),
        }))
    }
}

impl Tube {
    /// How a strand's rings are placed beside the path.
    pub(crate) fn course(&self, index: usize, lay: &Option<Arc<Lay>>) -> (Alignment, Option<Arc<dyn Displacement>>) {
        match lay.clone() {
            Some(lay) => (Alignment::default(), Some(Arc::new(Strand { lay, index }))),
            None => (Alignment { offset: self.strands[index], ..Alignment::default() }, None),
        }
    }
}

/// The axes of a hanging row at a point, right and up. Seen from above, it halves the turn there.
pub(super) fn crossarm(path: &Path, point: usize) -> [Vec3A; 2] {
    let (count, up) = (path.anchors.len(), -path.gravity);
    let place = |point: usize| path.frame_at(path.anchors[point % count]).position.as_vec3a();
    let before = if point > 0 || path.closed { place(point) - place(point + count - 1) } else { Vec3A::ZERO };
    let after = if point + 1 < count || path.closed { place(point + 1) - place(point) } else { Vec3A::ZERO };
    let sides = [before, after].map(|chord| chord.cross(up).normalize_or_zero());
    match (sides[0] + sides[1]).try_normalize() {
        Some(right) => [right, up],
        None => {
            let frame = path.frame_at(path.anchors[point]);
            [frame.right(), frame.up]
        }
    }
}

/// A control point. Strands run evenly from their places at one to those at the next.
struct Knot {
    point: usize,
    distance: f64,
    /// How far along the path a rope's mitre reaches, on each side.
    mitre: f64,
    axes: [Vec3A; 2],
    /// Of the middle of the span that follows.
    drop: f32,
}

/// The strands of one bundle along one path.
pub(crate) struct Lay {
    places: Vec<Vec2>,
    looseness: Looseness,
    seed: u64,
    knots: Vec<Knot>,
    /// A loop's length.
    lap: Option<f64>,
    /// Set for a row that hangs. That is laid out level in the world, and not in the path's frames.
    gravity: Option<Vec3A>,
}

impl Lay {
    /// From -1 to 1.
    fn random(&self, strand: usize, knot: &Knot, purpose: u64) -> f32 {
        (2.0 * chance([self.seed, strand as u64, knot.point as u64, purpose]) - 1.0) as f32
    }

    fn place_at(&self, strand: usize, knot: &Knot) -> Vec2 {
        let (place, play) = (self.places[strand], self.looseness.play);
        let [along, out] = [0, 1].map(|purpose| self.random(strand, knot, purpose));
        if self.looseness.turns != 0.0 {
            return place + place.normalize_or_zero() * (play.y * out.abs());
        }
        place + self.places[0].normalize_or(Vec2::X).rotate(play * Vec2::new(along, out))
    }

    /// From the path to a strand, where the path's frame has these axes, right and up.
    pub fn offset(&self, strand: usize, mut distance: f64, axes: [Vec3A; 2]) -> Vec3A {
        if let Some(lap) = self.lap {
            distance = self.knots[0].distance + (distance - self.knots[0].distance).rem_euclid(lap);
        }
        let next = self.knots.partition_point(|knot| knot.distance <= distance).clamp(1, self.knots.len() - 1);
        let knots @ [from, to] = [&self.knots[next - 1], &self.knots[next]];
        let t = ((distance - from.distance) / (to.distance - from.distance).max(SLOPE_STEP)).clamp(0.0, 1.0) as f32;
        let in_space = |[right, up]: [Vec3A; 2], place: Vec2| right * place.x + up * place.y;
        let places = knots.map(|knot| self.place_at(strand, knot));
        let Some(gravity) = self.gravity else {
            let winding = Vec2::from_angle(TAU * (self.looseness.turns * distance).fract() as f32);
            return in_space(axes, winding.rotate(places[0].lerp(places[1], t)));
        };
        let slack = SLACK_JITTER * self.looseness.jitter * self.random(strand, from, 2) * from.drop;
        in_space(from.axes, places[0]).lerp(in_space(to.axes, places[1]), t) + gravity * (slack * 4.0 * t * (1.0 - t))
    }

    /// How much `offset` changes in a metre, while the axes stay as they are.
    pub fn slope(&self, strand: usize, distance: f64, axes: [Vec3A; 2], looks_ahead: bool) -> Vec3A {
        let from = if looks_ahead { distance } else { distance - SLOPE_STEP };
        (self.offset(strand, from + SLOPE_STEP, axes) - self.offset(strand, from, axes)) / SLOPE_STEP as f32
    }
}

/// One strand of a `Lay`. Its rings stay square to the path, so that they still meet in a mitre.
struct Strand {
    lay: Arc<Lay>,
    index: usize,
}

impl Displacement for Strand {
    fn marks(&self, range: Interval, budget: &Budget) -> Result<Vec<f64>> {
        let Lay { knots, looseness, gravity, .. } = &*self.lay;
        let steps = if gravity.is_some() && looseness.jitter > 0.0 { RINGS_IN_A_SPAN } else { 1 };
        let spans = knots.array_windows().map(|[from, to]| Interval::new(from.distance, to.distance));
        let mut marks: Vec<f64> =
            spans.flat_map(|span| (0..steps).map(move |step| span.after_steps(step.into(), steps.into()))).collect();
        let rings = (range.length() * looseness.turns.abs() * RINGS_IN_A_TURN).ceil();
        budget.check(rings)?;
        // A ring inside a mitre would cut through it.
        let is_clear = |&mark: &f64| {
            let next = knots.partition_point(|knot| knot.distance < mark).clamp(1, knots.len() - 1);
            knots[next - 1..=next].iter().all(|knot| (mark - knot.distance).abs() >= knot.mitre)
        };
        marks.extend((0..rings as u32).map(|ring| range.after_steps(ring.into(), rings)).filter(is_clear));
        marks.retain(|&mark| range.contains(mark));
        Ok(marks)
    }

    fn apply(&self, ring: &mut Ring) {
        let ([_, x, y], (square, _)) = (ring.axes(), ring.square_axes());
        let size = square[0].length();
        let slope = self.lay.slope(self.index, ring.distance, square.map(|axis| axis / size), ring.is(Ring::DETACHED));
        ring.origin += glam::Vec3::from(self.lay.offset(self.index, ring.distance, [x / size, y / size]));
        ring.flow[0] += Vec2::from(square.map(|axis| slope.dot(axis) / (size * size)));
    }
}
