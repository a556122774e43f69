//! Something that travels along a segmented path: where it stands, and what it passes.

use glam::{Affine3A, Vec2, Vec3, Vec3A};

use super::segmented_path::SegmentedPath;
use crate::interval::Interval;

/// In metres: how closely the contact points must match the wheelbase.
const WHEELBASE_TOLERANCE: f64 = 1e-4;
/// In metres: contact points closer than this give no direction.
const MIN_WHEELBASE: f32 = 1e-4;
/// In metres: a rider that is nearer than this to where it was counts as unmoved.
const UNMOVED_TOLERANCE: f32 = 1e-3;

/// How a rider rests on the strip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mount {
    /// 0 is the left edge and 1 the right.
    pub across: f64,
    pub offset: Vec2,
    /// Above zero, the rider rests on two points this far apart.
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
    /// The end that the rider was heading for, or a loop's seam.
    End,
}

impl SegmentedPath {
    /// The frame of a rider whose middle is at a distance. None if there is no path.
    pub fn ride(&self, distance: f64, mount: &Mount) -> Option<Affine3A> {
        let mut frame = self.contact_frame(distance, mount.across)?;
        let mut reach = 0.5 * mount.wheelbase;
        // On a bend, points a wheelbase apart are further apart along the path. Fixed-point iteration finds how far.
        let iterations = if reach > 0.0 { 3 } else { 0 };
        for _ in 0..iterations {
            let rear = self.contact_frame(distance - reach, mount.across)?;
            let front = self.contact_frame(distance + reach, mount.across)?;
            let (back, length) = (rear.translation - front.translation).normalize_and_length();
            let right = match (rear.y_axis + front.y_axis).cross(back).try_normalize() {
                Some(right) if length > MIN_WHEELBASE => right,
                _ => break,
            };
            frame = Affine3A::from_cols(right, back.cross(right), back, rear.translation.midpoint(front.translation));
            if (f64::from(length) - mount.wheelbase).abs() < WHEELBASE_TOLERANCE {
                break;
            }
            reach = (reach * mount.wheelbase / f64::from(length)).min(mount.wheelbase);
        }
        frame.translation += frame.x_axis * mount.offset.x + frame.y_axis * mount.offset.y;
        if mount.wheelbase <= 0.0 {
            let (path, on_path) = self.locate(distance)?;
            frame.translation += path.as_ridden().mitre_shift(on_path, mount.offset);
        }
        Some(frame)
    }

    /// The distance that keeps a rider at `position`, where it stood at `old_distance` on the path before an edit.
    pub fn distance_after_edit(&self, position: Vec3, old_distance: f64, old_length: f64) -> f64 {
        let gain = self.length() - old_length;
        // The edit was wholly ahead of it, or wholly behind it.
        for distance in [old_distance, old_distance + gain].map(|distance| self.wrap(distance)) {
            if self.position_at(distance).distance(position) < UNMOVED_TOLERANCE {
                return distance;
            }
        }
        self.closest_distance(position.as_dvec3(), Some((old_distance + 0.5 * gain, gain.abs() + 1.0)))
    }

    /// The frame at a place on the strip, extrapolated straight past an open end.
    fn contact_frame(&self, distance: f64, across: f64) -> Option<Affine3A> {
        let (path, on_path) = self.locate(distance)?;
        let path = path.as_ridden();
        let on_centre = path.frame_at(on_path);
        let mut frame = on_centre.transform();
        if across != 0.5 || path.has_hidden_lanes() {
            let point = path.point_across(on_path, across as f32);
            let offset = Vec2::X * (point - frame.translation).dot(on_centre.right());
            frame.translation = point + path.mitre_shift(on_path, offset);
        }
        let beyond = if self.is_closed() { 0.0 } else { distance - self.wrap(distance) };
        frame.translation -= frame.z_axis * Vec3A::splat(beyond as f32);
        Some(frame)
    }

    /// Moves `by` from a distance, and returns the new distance. At an end, the move wraps round with `loops` and stops
    /// without. `pass` is called for each thing passed, but only in the last two of many laps.
    pub fn travel(&self, from: f64, by: f64, loops: bool, mut pass: impl FnMut(Passing)) -> f64 {
        let length = self.length();
        if by == 0.0 || !by.is_finite() || length == 0.0 {
            return from;
        }
        let [start, end] = if by > 0.0 { [0.0, length] } else { [length, 0.0] };
        let mut remaining = if by.abs() > 2.0 * length { by % length + length.copysign(by) } else { by };
        let mut at = from.clamp(0.0, length);
        let mut has_jumped = false;
        loop {
            let to = (at + remaining).clamp(0.0, length);
            let mut points = Vec::new();
            for lap in [0.0, length].into_iter().take(1 + usize::from(self.is_closed())) {
                self.points_within(Interval::new(at, to).ordered().shifted(-lap), |point, distance| {
                    // A point at the start of a move was reported by the move before.
                    if has_jumped || distance != at - lap {
                        points.push(point);
                    }
                });
            }
            if by < 0.0 {
                points.reverse();
            }
            for point in points {
                pass(Passing::Point(point));
            }
            if to == end && (loops || at != end) {
                pass(Passing::End);
            }
            if to != end || !loops {
                return to;
            }
            remaining = if (remaining - (to - at)) * by > 0.0 { remaining - (to - at) } else { 0.0 };
            at = start;
            has_jumped = !self.is_closed();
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
            for (point, distance) in (segment.first_point + skipped..).zip(within) {
                visit(point, distance);
            }
        }
    }
}
