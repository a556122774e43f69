//! A path moved up or down by a different amount at each of its stations.

use glam::Vec3A;

use super::channel::monotone_slope;
use super::heights::HeightGrid;
use super::path::{Path, Station};
use super::retraced::Knot;

impl Path {
    /// The new path, and each station's distance along it. It keeps the side axis of the old, and has
    /// a ring at every station. None if the rises flatten it to nothing.
    pub(crate) fn raised(&self, stations: &[Station], up: Vec3A, rises: &[f32]) -> Option<(Self, Vec<f64>)> {
        let steps = stations.len() - 1;
        let secant = |step: usize| {
            (rises[step + 1] - rises[step]) / (stations[step + 1].distance - stations[step].distance) as f32
        };
        let slope = |station: usize| match station {
            _ if station > 0 && station < steps => monotone_slope(secant(station - 1), secant(station)),
            _ if self.closed => monotone_slope(secant(steps - 1), secant(0)),
            _ => secant(station.min(steps - 1)),
        };
        let knot = |(index, &Station { distance, span }): (usize, &Station)| {
            let pose = |span: usize| self.spans[span].pose(self.spans[span].fraction(distance));
            let (span, leaving) = (span as usize, pose(span as usize));
            let poses =
                [if span > 0 && self.spans[span].start == distance { pose(span - 1) } else { leaving }, leaving];
            Knot {
                distance,
                position: poses[0].0 + (up * rises[index]).as_dvec3(),
                forward: poses.map(|(_, forward, _)| (forward + up * slope(index)).normalize_or(forward)),
                right: poses.map(|(_, forward, old_up)| forward.cross(old_up)),
            }
        };
        let (path, remap) = self.retraced(&stations.iter().enumerate().map(knot).collect::<Vec<_>>())?;
        // A floor has a row at each station.
        let floor = self.floor.clone().map(|floor| HeightGrid { rows: remap.new.clone(), ..floor });
        Some((Self { vertical: up, floor, ..path }, remap.new))
    }
}
