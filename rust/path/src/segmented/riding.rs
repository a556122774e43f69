//! Something that travels along a segmented path: where it stands, and what it passes.

use glam::{Affine3A, Vec2, Vec3A};

use super::spline_path::SegmentedPath;
use crate::interval::Interval;

/// How a rider rests on the strip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mount {
    /// 0 is the left edge and 1 the right.
    pub across: f64,
    pub offset: Vec2,
    /// Above zero, it rests on two points this far apart.
    pub wheelbase: f64,
}

impl Default for Mount {
    fn default() -> Self {
        Self { across: 0.5, offset: Vec2::ZERO, wheelbase: 0.0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Point(usize),
    /// The end that it was heading for, or a loop's seam.
    End,
}

impl SegmentedPath {
    /// The frame of a rider whose middle is at a distance. None if there is no path.
    pub fn ride(&self, distance: f64, mount: &Mount) -> Option<Affine3A> {
        let mut frame = self.foothold(distance, mount.across)?;
        let mut reach = 0.5 * mount.wheelbase;
        // On a bend, points a wheelbase apart are further than that along the path.
        for _ in 0..if reach > 0.0 { 3 } else { 0 } {
            let [rear, front] =
                [self.foothold(distance - reach, mount.across)?, self.foothold(distance + reach, mount.across)?];
            let (back, length) = (rear.translation - front.translation).normalize_and_length();
            let Some(right) = (rear.y_axis + front.y_axis).cross(back).try_normalize().filter(|_| length > 1e-4) else {
                break;
            };
            frame = Affine3A::from_cols(right, back.cross(right), back, rear.translation.midpoint(front.translation));
            if (f64::from(length) - mount.wheelbase).abs() < 1e-4 {
                break;
            }
            reach = (reach * mount.wheelbase / f64::from(length)).min(mount.wheelbase);
        }
        frame.translation += frame.x_axis * mount.offset.x + frame.y_axis * mount.offset.y;
        Some(frame)
    }

    /// Past an end, it carries straight on.
    fn foothold(&self, distance: f64, across: f64) -> Option<Affine3A> {
        let (path, on_path) = self.locate(distance)?;
        let mut frame = path.frame_at(on_path).transform();
        if across != 0.5 {
            frame.translation = path.point_across(on_path, across as f32);
        }
        let beyond = if self.is_closed() { 0.0 } else { distance - self.wrap(distance) };
        frame.translation -= frame.z_axis * Vec3A::splat(beyond as f32);
        Some(frame)
    }

    /// Goes `by` from a distance, and returns where that ends. With `loops` it goes on from the other end, and otherwise
    /// stops. Of many laps, only the last two are told to `pass`.
    pub fn travel(&self, from: f64, by: f64, loops: bool, mut pass: impl FnMut(Passing)) -> f64 {
        let length = self.length();
        if by == 0.0 || !by.is_finite() || length == 0.0 {
            return from;
        }
        let [start, end] = if by > 0.0 { [0.0, length] } else { [length, 0.0] };
        let mut left = if by.abs() > 2.0 * length { by % length + length.copysign(by) } else { by };
        let (mut at, mut has_jumped) = (from.clamp(0.0, length), false);
        loop {
            let to = (at + left).clamp(0.0, length);
            let mut points = Vec::new();
            for lap in [0.0, length].into_iter().take(1 + usize::from(self.is_closed())) {
                let is_passed = |point: f64| has_jumped || point != at - lap;
                self.points_within(Interval::new(at, to).ordered().shifted(-lap), |point, distance| {
                    points.extend(is_passed(distance).then_some(point))
                });
            }
            if by < 0.0 {
                points.reverse();
            }
            points.into_iter().map(Passing::Point).for_each(&mut pass);
            if to == end && (loops || at != end) {
                pass(Passing::End);
            }
            if to != end || !loops {
                return to;
            }
            left = if (left - (to - at)) * by > 0.0 { left - (to - at) } else { 0.0 };
            (at, has_jumped) = (start, !self.is_closed());
        }
    }

    /// Visits the control points in a range, ends included, with their distances. A loop's first may be below zero.
    fn points_within(&self, range: Interval, mut visit: impl FnMut(usize, f64)) {
        let length = self.length();
        // A point on a seam may round to either side of it.
        for index in
            self.segment_at(range.start).saturating_sub(1)..self.segments.len().min(self.segment_at(range.end) + 2)
        {
            let segment = &self.segments[index];
            let end = self.segments.get(index + 1).map_or(self.point_count(), |next| next.first_point);
            let anchors = &segment.path().anchors[(segment.first_point as isize - segment.window.start) as usize..];
            let own = &anchors[..(end - segment.first_point).min(anchors.len())];
            let distance = |anchor: &f64| (anchor + segment.offset()).min(length);
            let skipped = own.partition_point(|anchor| distance(anchor) < range.start);
            let within = own[skipped..].iter().map(distance).take_while(|&distance| distance <= range.end);
            (segment.first_point + skipped..).zip(within).for_each(|(point, distance)| visit(point, distance));
        }
    }
}
