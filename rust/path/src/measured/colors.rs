//! The control points' colours. They are interpolated linearly, as vertex colours are, so they need few rings.

use glam::Vec4;

use super::path::{Path, Station};
use crate::interval::Interval;

/// A ring this near to a point, as a fraction of its shorter leg, stands in for one on it.
const NEAR: f64 = 0.02;
/// In metres: keeps the gradient between repeated points finite.
const MIN_LEG_LENGTH: f32 = 1e-9;

impl Path {
    /// A function from distance to colour. It caches the last leg, so nearby distances are quickest.
    pub fn color_finder(&self) -> impl FnMut(f64) -> Vec4 {
        let mut leg = 0;
        let mut range = Interval::point(f64::INFINITY);
        let mut per_metre = Vec4::ZERO;
        let lap_end = self.anchors[0] + self.length();
        move |distance: f64| {
            if self.colors.is_empty() {
                return Vec4::ONE;
            }
            let distance = if self.closed && distance > lap_end { distance - self.length() } else { distance };
            if !range.contains_half_open(distance) {
                let is_next = distance >= range.end && self.anchors.get(leg + 2).is_some_and(|&end| distance < end);
                leg = if is_next {
                    leg + 1
                } else {
                    self.anchors.partition_point(|&at| at <= distance).saturating_sub(1)
                };
                let (end, color) = match self.anchors.get(leg + 1) {
                    Some(&end) => (end, self.colors[leg + 1]),
                    None => (lap_end, self.colors[if self.closed { 0 } else { leg }]),
                };
                range = Interval::new(self.anchors[leg], end);
                per_metre = (color - self.colors[leg]) / (range.length() as f32).max(MIN_LEG_LENGTH);
            }
            self.colors[leg] + per_metre * (distance - range.start).max(0.0) as f32
        }
    }

    /// The distances of the points whose colour these stations would pass over.
    pub(crate) fn skipped_colors(&self, stations: &[Station]) -> Vec<f64> {
        let count = self.colors.len();
        let mut skipped = Vec::new();
        let mut next = 0;
        for point in 0..count {
            let beside = [point.checked_sub(1).unwrap_or(count - 1), if point + 1 == count { 0 } else { point + 1 }];
            let distance = self.anchors[point];
            let near =
                NEAR * (distance - self.anchors[beside[0]]).abs().min((self.anchors[beside[1]] - distance).abs());
            next += stations[next..].iter().take_while(|station| station.distance < distance - near).count();
            let has_no_station = stations.get(next).is_some_and(|station| station.distance > distance + near);
            if has_no_station && beside.iter().any(|&other| self.colors[other] != self.colors[point]) {
                skipped.push(self.wrap(distance));
            }
        }
        skipped
    }
}
