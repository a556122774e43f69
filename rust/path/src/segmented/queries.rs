//! Queries on a segmented path, by distance from its start.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::segment::Segment;
use super::segmented_path::SegmentedPath;
use crate::bvh::Bvh;
use crate::ends::End;
use crate::interval::Interval;
use crate::measured::{Frame, Nearest, Path, wrap};

impl SegmentedPath {
    /// Whether the input was refused.
    pub fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }

    pub fn length(&self) -> f64 {
        self.segments.last().map_or(0.0, |segment| segment.start + segment.length)
    }

    /// Every distance on the path.
    #[inline]
    pub fn range(&self) -> Interval {
        Interval::new(0.0, self.length())
    }

    pub fn is_closed(&self) -> bool {
        self.segments.first().is_some_and(|segment| segment.path().closed || segment.path().cuts.seams[End::Start])
    }

    pub fn paths(&self) -> impl Iterator<Item = &Arc<Path>> {
        self.segments.iter().map(Segment::path)
    }

    /// The segment's path that holds a distance, and the distance on that path. Wraps on a loop and clamps otherwise.
    #[inline]
    pub fn locate(&self, distance: f64) -> Option<(&Path, f64)> {
        let distance = self.wrap(distance);
        let segment = self.segments.get(self.segment_at(distance))?;
        Some((segment.path(), distance - segment.offset()))
    }

    pub fn frame_at(&self, distance: f64) -> Option<Frame> {
        self.locate(distance).map(|(path, distance)| path.frame_at(distance))
    }

    /// The position of `frame_at`, without the cost of the axes.
    #[inline]
    pub fn position_at(&self, distance: f64) -> Vec3 {
        self.locate(distance).map_or(Vec3::ZERO, |(path, distance)| path.position_at(distance).as_vec3())
    }

    /// The segment's path that holds a control point, and the point's index in that path.
    pub fn locate_point(&self, point: usize) -> Option<(&Path, usize)> {
        let (segment, point) = self.segment_of(point)?;
        Some((segment.path(), point))
    }

    /// The distance at which the segmented path passes a control point.
    pub fn point_distance(&self, point: usize) -> Option<f64> {
        let (segment, point) = self.segment_of(point)?;
        Some(self.wrap(segment.path().point_distance(point)? + segment.offset()))
    }

    /// The last control point before a distance, and how far the distance is past it. Round a loop's seam that may be negative.
    pub fn point_before(&self, distance: f64) -> Option<(usize, f64)> {
        let (mut point, mut beyond) = (0, self.point_count());
        while beyond - point > 1 {
            let middle = point.midpoint(beyond);
            if self.point_distance(middle)? <= distance { point = middle } else { beyond = middle }
        }
        let past = distance - self.point_distance(point)?;
        Some((point, if past < -0.5 * self.length() { past + self.length() } else { past }))
    }

    /// The distance at which the path comes closest to a point. `around` is a distance and a window either side of it,
    /// to which the search is limited.
    pub fn closest_distance(&self, point: DVec3, around: Option<(f64, f64)>) -> f64 {
        let length = self.length();
        let mut nearest = Nearest { point, gap: f64::INFINITY, distance: 0.0 };
        match around.filter(|&(_, window)| window < length) {
            _ if self.is_empty() => {}
            None => self.search_all(&mut nearest),
            Some((near, window)) => {
                let near = self.wrap(near);
                let window = window.max(0.0);
                nearest.distance = (near - window).max(0.0);
                let laps: &[f64] = if self.is_closed() { &[0.0, -length, length] } else { &[0.0] };
                for lap in laps {
                    self.search(Interval::around(near + lap, window).intersection(self.range()), &mut nearest);
                }
            }
        }
        self.wrap(nearest.distance)
    }

    /// The distance at which the path comes closest to a point, if it comes within `reach`.
    pub fn closest_within(&self, point: DVec3, reach: f64) -> Option<f64> {
        let mut nearest = Nearest { point, gap: reach, distance: f64::INFINITY };
        if !self.is_empty() {
            self.search_all(&mut nearest);
        }
        nearest.distance.is_finite().then(|| self.wrap(nearest.distance))
    }

    fn search_all(&self, nearest: &mut Nearest) {
        let index = self.index.get_or_init(|| Bvh::new(self.paths().map(|path| path.index().bounds())));
        index.search(nearest.point, nearest.gap, &mut |segment| {
            let segment = &self.segments[segment];
            segment.path().search(segment.path().cuts.range, segment.offset(), nearest);
            nearest.gap
        });
    }

    fn search(&self, range: Interval, nearest: &mut Nearest) {
        for segment in self.segments[self.segment_at(range.start)..]
            .iter()
            .take_while(|segment| range.start <= range.end && segment.start <= range.end)
        {
            let on_path = range.shifted(-segment.offset()).clamped_to(segment.path().cuts.range);
            segment.path().search(on_path, segment.offset(), nearest);
        }
    }

    pub fn wrap(&self, distance: f64) -> f64 {
        wrap(distance, self.length(), self.is_closed())
    }

    pub(crate) fn segment_at(&self, distance: f64) -> usize {
        self.segments.partition_point(|segment| segment.start <= distance).saturating_sub(1)
    }

    fn segment_of(&self, point: usize) -> Option<(&Segment, usize)> {
        // Points that repeat a loop's first may have been dropped.
        let point = if point >= self.points.positions.len() && self.is_closed() { 0 } else { point };
        let segment = self.segments[..self.segments.partition_point(|segment| segment.first_point <= point)].last()?;
        Some((segment, point.checked_add_signed(-segment.window.start)?))
    }

    /// The sorted `junction_gaps` that touch a segment, as distances on its path. On a loop, one may run past either end.
    pub fn gaps_on(&self, segment: &Segment, junction_gaps: &[Interval]) -> Vec<Interval> {
        let laps: &[f64] = if self.is_closed() { &[-1.0, 0.0, 1.0] } else { &[0.0] };
        let mut own = Vec::new();
        for lap in laps.iter().map(|lap| lap * self.length()) {
            let ahead =
                junction_gaps[junction_gaps.partition_point(|opening| opening.end + lap < segment.start)..].iter();
            let touching = ahead.take_while(|opening| opening.start + lap <= segment.start + segment.length);
            own.extend(touching.map(|opening| opening.shifted(lap).shifted(-segment.offset())));
        }
        own
    }

    pub fn point_count(&self) -> usize {
        self.points.positions.len()
    }
}
