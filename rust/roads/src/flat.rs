//! Geometry on the map: x is east and y is north, so counter-clockwise is as seen from above.

use glam::{DVec2, DVec3};
use splineworks_path::{End, Interval};

/// A segment whose length squared is less than this, in square metres, is a point.
const LEAST_LENGTH_SQUARED: f64 = 1e-18;
/// Lines are parallel if the sine of their angle, squared, is no more than this.
const PARALLEL_SIN_SQUARED: f64 = 1e-12;
/// A crossing may miss a segment by this fraction of its length, so that none slips between two that share an end.
const END_TOLERANCE: f64 = 1e-9;
/// Places are compared in this many steps a metre.
const PLACE_STEPS: f64 = 1024.0;
/// The least and the greatest angle of one chord of an arc, in radians.
const CHORD_ANGLES: Interval = Interval::new(0.02, 0.4);

pub type LineSegment = [DVec2; 2];

/// A place on each of two segments, as a fraction of the way along it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fractions {
    pub first: f64,
    pub second: f64,
}

impl Fractions {
    #[inline]
    pub fn both(self) -> [f64; 2] {
        [self.first, self.second]
    }
}

pub fn on_map(position: impl Into<DVec3>) -> DVec2 {
    let position = position.into();
    DVec2::new(position.x, -position.z)
}

pub fn at_height(point: DVec2, height: f64) -> DVec3 {
    DVec3::new(point.x, height, -point.y)
}

/// An order from north to south, which a hair's difference seldom changes.
pub(crate) fn by_place(position: DVec3) -> [i64; 3] {
    [position.z, position.x, position.y].map(|axis| (axis * PLACE_STEPS).round() as i64)
}

pub fn right_of(direction: DVec2) -> DVec2 {
    -direction.perp()
}

/// The unit direction of a segment.
pub fn heading([from, to]: LineSegment) -> DVec2 {
    (to - from).normalize_or(DVec2::X)
}

/// How far along a segment it comes nearest to a point, from 0 to 1.
pub fn fraction_nearest(point: DVec2, [from, to]: LineSegment) -> f64 {
    ((point - from).dot(to - from) / from.distance_squared(to).max(LEAST_LENGTH_SQUARED)).clamp(0.0, 1.0)
}

pub fn nearest(point: DVec2, segment: LineSegment) -> DVec2 {
    segment[0].lerp(segment[1], fraction_nearest(point, segment))
}

/// How far along each of two endless lines they cross, in lengths of their segments.
pub(crate) fn line_crossing([a, b]: LineSegment, [c, d]: LineSegment) -> Option<Fractions> {
    let turn = (b - a).perp_dot(d - c);
    let is_crossing = turn * turn > PARALLEL_SIN_SQUARED * a.distance_squared(b) * c.distance_squared(d);
    is_crossing.then(|| Fractions { first: (c - a).perp_dot(d - c) / turn, second: (c - a).perp_dot(b - a) / turn })
}

/// Where two segments cross.
pub fn crossing(first: LineSegment, second: LineSegment) -> Option<Fractions> {
    let within = Interval::UNIT.grown(END_TOLERANCE);
    line_crossing(first, second).filter(|at| within.contains(at.first) && within.contains(at.second))
}

/// The fractions at which two segments that do not cross come nearest.
pub fn nearest_fractions(first: LineSegment, second: LineSegment) -> Fractions {
    let gap = |at: &Fractions| first[0].lerp(first[1], at.first).distance_squared(second[0].lerp(second[1], at.second));
    let from_ends = End::BOTH.map(|end| {
        let at_end = Interval::UNIT.at(end);
        [
            Fractions { first: at_end, second: fraction_nearest(first[end], second) },
            Fractions { first: fraction_nearest(second[end], first), second: at_end },
        ]
    });
    from_ends.into_iter().flatten().min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or_default()
}

pub(crate) fn sides(polygon: &[DVec2]) -> impl Iterator<Item = LineSegment> {
    polygon.iter().zip(polygon.iter().skip(1).chain(polygon.first())).map(|(&from, &to)| [from, to])
}

/// By the shoelace formula. Positive if the polygon runs counter-clockwise.
pub(crate) fn area(polygon: &[DVec2]) -> f64 {
    0.5 * sides(polygon).map(|[from, to]| (from - polygon[0]).perp_dot(to - polygon[0])).sum::<f64>()
}

/// The x at which a segment passes a y.
pub(crate) fn passing([from, to]: LineSegment, y: f64) -> Option<f64> {
    ((from.y > y) != (to.y > y)).then(|| from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y))
}

/// By the even-odd rule.
pub(crate) fn encloses(polygon: &[DVec2], point: DVec2) -> bool {
    sides(polygon).filter(|&side| passing(side, point.y).is_some_and(|x| x > point.x)).count() % 2 == 1
}

/// Whether a point is inside a polygon or within `reach` of it.
pub(crate) fn is_near(polygon: &[DVec2], point: DVec2, reach: f64) -> bool {
    sides(polygon).any(|side| nearest(point, side).distance_squared(point) < reach * reach) || encloses(polygon, point)
}

pub(crate) fn touches(polygon: &[DVec2], segment: LineSegment) -> bool {
    sides(polygon).any(|side| crossing(side, segment).is_some()) || encloses(polygon, segment[0])
}

pub(crate) fn overlap(first: &[DVec2], second: &[DVec2]) -> bool {
    sides(first).any(|side| touches(second, side)) || encloses(first, second[0])
}

/// Whether two polygons overlap or come within `reach` of each other.
pub(crate) fn are_near(first: &[DVec2], second: &[DVec2], reach: f64) -> bool {
    first.iter().any(|&corner| is_near(second, corner, reach))
        || second.iter().any(|&corner| is_near(first, corner, reach))
        || overlap(first, second)
}

/// The least distance from a polygon to a segment. Zero if they touch.
pub(crate) fn gap(polygon: &[DVec2], segment: LineSegment) -> f64 {
    if touches(polygon, segment) {
        return 0.0;
    }
    let gap_to = |side: LineSegment| {
        let at = nearest_fractions(side, segment);
        side[0].lerp(side[1], at.first).distance(segment[0].lerp(segment[1], at.second))
    };
    sides(polygon).map(gap_to).fold(f64::MAX, f64::min)
}

/// The fractions of a turn at which chords stay within `sag` of its arc, both ends included.
pub(crate) fn arc_fractions(radius: f64, angle: f64, sag: f64) -> impl Iterator<Item = f64> {
    let chord_angle = CHORD_ANGLES.clamp((8.0 * sag / radius).sqrt());
    let steps = (angle.abs() / chord_angle).ceil().max(1.0);
    (0..=steps as u32).map(move |step| f64::from(step) / steps)
}

/// From `start`, counter-clockwise by `angle`.
pub(crate) fn arc(centre: DVec2, start: DVec2, angle: f64, sag: f64) -> impl Iterator<Item = DVec2> {
    arc_fractions(centre.distance(start), angle, sag)
        .map(move |fraction| centre + DVec2::from_angle(angle * fraction).rotate(start - centre))
}

/// A polygon as a line, which ends at its first point again.
pub(crate) fn closed(polygon: &[DVec2]) -> Vec<DVec2> {
    [polygon, &polygon[..1]].concat()
}

/// The same line, with no step longer than `spacing`.
pub(crate) fn divided(points: &[DVec2], spacing: f64) -> Vec<DVec2> {
    let steps = points.array_windows().flat_map(|&[from, to]| {
        let count = (from.distance(to) / spacing).ceil().max(1.0);
        (0..count as u32).map(move |step| from.lerp(to, f64::from(step) / count))
    });
    steps.chain(points.last().copied()).collect()
}

/// Smoothstep: from 0 to 1, level at both ends.
pub fn eased(fraction: f64) -> f64 {
    let fraction = fraction.clamp(0.0, 1.0);
    fraction * fraction * (3.0 - 2.0 * fraction)
}
