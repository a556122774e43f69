//! A path moved up or down by a different amount at each of its stations.

use glam::{DVec3, Vec3A};

use super::channel::monotone_slope;
use super::heights::HeightGrid;
use super::path::{Path, Station};
use super::retraced::Knot;

pub(crate) struct Raised {
    pub path: Path,
    /// Each station's distance along the new path.
    pub distances: Vec<f64>,
}

impl Path {
    /// Moves each station along `up` by its rise. The new path keeps the old side axis, and has a ring at each one.
    /// None if the rises flatten the path to nothing.
    pub(crate) fn raised(&self, stations: &[Station], up: Vec3A, rises: &[f32]) -> Option<Raised> {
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
            let span = span as usize;
            let leaving = pose(span);
            let tilted = |(_, forward, old_up): (DVec3, Vec3A, Vec3A)| {
                ((forward + up * slope(index)).normalize_or(forward), forward.cross(old_up))
            };
            let (position, ..) = leaving;
            let (forward, right) = tilted(leaving);
            let is_joint = span > 0 && self.spans[span].start == distance;
            let (arriving_forward, arriving_right) = if is_joint { tilted(pose(span - 1)) } else { (forward, right) };
            Knot {
                distance,
                position: position + (up * rises[index]).as_dvec3(),
                forward: [arriving_forward, forward],
                right: [arriving_right, right],
            }
        };
        let (path, remap) = self.retraced(&stations.iter().enumerate().map(knot).collect::<Vec<_>>())?;
        // A floor has a row at each station.
        let floor = self.floor.clone().map(|floor| HeightGrid { rows: remap.new.clone(), ..floor });
        Some(Raised { path: Self { vertical: up, floor, ..path }, distances: remap.new })
    }
}
