//! A path moved up or down by a different amount at each of its stations.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, mask32x8};
use glam::{DVec3, Vec3A};

use super::channel::monotone_slope;
use super::heights::HeightGrid;
use super::path::{Path, Station};
use super::retraced::{Knot, KnotBlock, Retracer};
use crate::curve::Poses;
use crate::ends::End;
use crate::wide::{Doubles, Floats, LANES, Vectors, best_level};

pub(crate) struct Raised {
    pub path: Path,
    /// Each station's distance along the new path.
    pub distances: Vec<f64>,
}

/// How far a path is moved at each of its stations.
struct Raising<'a> {
    path: &'a Path,
    stations: &'a [Station],
    up: Vec3A,
    rises: &'a [f32],
    /// How fast the rise grows at each station.
    slopes: Vec<f32>,
}

impl Path {
    /// Moves each station along `up` by its rise. The new path keeps the old side axis, and has a ring at each one.
    /// None if the rises flatten the path to nothing.
    pub(crate) fn raised(&self, stations: &[Station], up: Vec3A, rises: &[f32]) -> Option<Raised> {
        let raising = Raising::new(self, stations, up, rises);
        let (path, remap) = dispatch!(best_level(), simd => raising.trace(simd)).finish(self)?;
        // A floor has a row at each station.
        let floor = self.floor.clone().map(|floor| HeightGrid { rows: remap.new.clone(), ..floor });
        Some(Raised { path: Self { vertical: up, floor, ..path }, distances: remap.new })
    }
}

impl<'a> Raising<'a> {
    fn new(path: &'a Path, stations: &'a [Station], up: Vec3A, rises: &'a [f32]) -> Self {
        let steps = stations.array_windows().zip(rises.array_windows());
        let secants: Vec<f32> =
            steps.map(|([from, to], [low, high])| (high - low) / (to.distance - from.distance) as f32).collect();
        let (first, last) = (secants[0], secants[secants.len() - 1]);
        let [at_start, at_end] = if path.closed { [monotone_slope(last, first); 2] } else { [first, last] };
        let mut slopes = Vec::with_capacity(stations.len());
        slopes.push(at_start);
        slopes.extend(secants.array_windows().map(|&[before, after]| monotone_slope(before, after)));
        slopes.push(at_end);
        Self { path, stations, up, rises, slopes }
    }

    #[inline(always)]
    fn trace<S: Simd>(&self, simd: S) -> Retracer {
        let count = self.stations.len();
        let mut retracer = Retracer::new(self.knot(0), count);
        for first in (1..count).step_by(LANES) {
            let is_added = match self.stations[first..].first_chunk() {
                Some(stations) => retracer.step_through(simd, &self.knots(simd, first, stations)),
                None => false,
            };
            if !is_added {
                for index in first..count.min(first + LANES) {
                    retracer.step_to(self.knot(index));
                }
            }
        }
        retracer
    }

    #[inline(never)]
    fn knot(&self, index: usize) -> Knot {
        let (Station { distance, span }, spans) = (self.stations[index], &self.path.spans);
        let pose = |span: usize| spans[span].pose(spans[span].fraction(distance));
        let span = span as usize;
        let leaving @ (position, ..) = pose(span);
        let tilted = |(_, forward, old_up): (DVec3, Vec3A, Vec3A)| {
            ((forward + self.up * self.slopes[index]).normalize_or(forward), forward.cross(old_up))
        };
        let (forward, right) = tilted(leaving);
        let is_joint = span > 0 && spans[span].start == distance;
        let (arriving_forward, arriving_right) = if is_joint { tilted(pose(span - 1)) } else { (forward, right) };
        Knot {
            distance,
            position: position + (self.up * self.rises[index]).as_dvec3(),
            forward: [arriving_forward, forward],
            right: [arriving_right, right],
        }
    }

    /// As `knot`, for the stations from `first` on. A direction that cannot be tilted is NaN.
    #[inline(always)]
    fn knots<S: Simd>(&self, simd: S, first: usize, stations: &[Station; LANES]) -> KnotBlock<S> {
        let distance = Doubles::from_fn(simd, |lane| stations[lane].distance);
        let own = self.path.gather_spans(simd, stations, |own| own);
        let Poses { position, forward, up } = own.poses(distance);
        let before = self.path.gather_spans(simd, stations, |own| self.path.span_before(own));
        let is_joint = (own.start.simd_eq(distance) & distance.simd_gt(0.0)).to_bitmask();
        let is_joint = mask32x8::from_bitmask(simd, is_joint);
        let arriving = before.forward[End::End].where_else(is_joint, forward);
        let arriving_up = before.up[End::End].where_else(is_joint, up);

        let vertical = Vectors::splat(simd, self.up);
        let tilt = vertical * Floats::from_slice(simd, &self.slopes[first..first + LANES]);
        let rise = vertical * Floats::from_slice(simd, &self.rises[first..first + LANES]);
        KnotBlock {
            distance,
            position: position + rise.widened(),
            forward: [(arriving + tilt).normalized(), (forward + tilt).normalized()],
            right: [arriving.cross(arriving_up), forward.cross(up)],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::chance;
    use crate::samples::{SEEDS, levels, measured};
    use crate::{Corners, CurveKind, FrameMode};

    #[test]
    fn a_path_raised_in_blocks_is_the_one_raised_knot_by_knot() {
        for seed in SEEDS {
            for curve in [CurveKind::CatmullRom, CurveKind::Legs(Corners::SHARP)] {
                let path = measured(seed, curve, [FrameMode::Level, FrameMode::Transport][seed as usize % 2]);
                let mut stations = Vec::new();
                for (own, span) in path.spans.iter().zip(0..) {
                    let steps = own.length.ceil();
                    let at = |step| Station { distance: own.start + own.length * f64::from(step) / steps, span };
                    stations.extend((0..steps as u32).map(at));
                }
                stations.push(Station { distance: path.length(), span: path.spans.len() as u32 - 1 });
                let roughness = [0.02, 0.3, 20.0][seed as usize / 3 % 3];
                let rises: Vec<f32> =
                    (0..stations.len()).map(|at| roughness * chance([seed, at as u64]) as f32).collect();

                let raising = Raising::new(&path, &stations, Vec3A::Y, &rises);
                let knots: Vec<Knot> = (0..stations.len()).map(|index| raising.knot(index)).collect();
                let (reference, _) = path.retraced(&knots).unwrap();
                for level in levels() {
                    let (raised, _) = dispatch!(level, simd => raising.trace(simd)).finish(&path).unwrap();
                    assert_eq!(raised.spans.len(), reference.spans.len(), "seed {seed}");
                    for (span, expected) in raised.spans.iter().zip(&reference.spans) {
                        assert_eq!(span, expected, "seed {seed}");
                    }
                }
            }
        }
    }
}
