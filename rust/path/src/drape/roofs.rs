//! Keeps a draped path on the ground that it is on, where something passes overhead.
//!
//! A probe finds the highest surface, since a path that is drawn through a hill must climb it. A flyover differs from a
//! hill or a wall in two ways: its surface starts and ends abruptly, and the way beneath is open.

use glam::{Vec3, Vec3Swizzles};

/// In metres: anything lower than this above the ground is a step, which the path climbs.
const HEADROOM: f32 = 2.0;
/// Between probes that are far apart, the ground may rise by this much for each metre, and be no step.
const STEEPEST_GRADE: f32 = 0.5;

/// Ray casts into the world around the probes. Heights are along +Y, and NaN is no surface.
pub trait Scenery {
    /// The highest surface under a probe that is below a height.
    fn floor_below(&mut self, probe: usize, ceiling: f32) -> f32;

    /// Whether nothing is between two places.
    fn is_open(&mut self, from: Vec3, to: Vec3) -> bool;

    /// Whether a surface at `top` is known to have open air between it and `floor`, as one with an underside has.
    fn is_roof(&mut self, floor: Vec3, top: f32) -> bool;
}

/// `heights` has the highest surface at each probe. Those of roofs are replaced by the floor beneath. The probes are in
/// rows of `columns`, in order along the path.
pub fn pass_under_roofs(probes: &[Vec3], columns: usize, heights: &mut [f32], scenery: &mut impl Scenery) {
    for column in 0..columns {
        let mut line: Vec<usize> = (column..probes.len()).step_by(columns).collect();
        // A path that starts under a roof shows the roof's edge only from its other end.
        for _ in 0..2 {
            Pass { probes, line: &line, scenery }.run(heights);
            line.reverse();
        }
    }
}

/// One pass along one line of probes.
struct Pass<'a, S> {
    probes: &'a [Vec3],
    line: &'a [usize],
    scenery: &'a mut S,
}

impl<S: Scenery> Pass<'_, S> {
    fn run(&mut self, heights: &mut [f32]) {
        let mut step = 0;
        while step < self.line.len() {
            let Some(floor) = self.entrance(step, heights) else {
                step += 1;
                continue;
            };
            let floors = self.floors_from(step, floor, heights);
            let exit = step + floors.len();
            // A surface that comes down to meet the floor is a ramp, and the path belongs on top.
            let has_edge =
                self.line.get(exit).is_none_or(|&past| heights[self.line[exit - 1]] - heights[past] > 0.5 * HEADROOM);
            if has_edge {
                for (&probe, floor) in self.line[step..].iter().zip(floors) {
                    heights[probe] = floor;
                }
            }
            step = exit;
        }
    }

    /// The floor at a step, if the line goes under something there.
    fn entrance(&mut self, step: usize, heights: &[f32]) -> Option<f32> {
        let probe = self.line[step];
        let own = self.probes[probe];
        let top = heights[probe];
        // A path that was drawn near the top surface is meant to run on it.
        if top.is_nan() || own.y >= top - HEADROOM {
            return None;
        }
        if step == 0 {
            let floor = self.own_floor(probe, top);
            let is_under_roof = top - floor > HEADROOM && self.scenery.is_roof(own.with_y(floor), top);
            return is_under_roof.then_some(floor);
        }
        let before = self.probes[self.line[step - 1]].with_y(heights[self.line[step - 1]]);
        let rise = self.greatest_rise(step);
        if before.y.is_nan() || top - before.y <= rise {
            return None;
        }
        let floor = self.scenery.floor_below(probe, before.y + rise);
        let clearance = Vec3::Y * 0.5 * HEADROOM;
        let runs_on =
            (floor - before.y).abs() <= rise && self.scenery.is_open(before + clearance, own.with_y(floor) + clearance);
        runs_on.then_some(floor)
    }

    /// The surface that a probe stands on or over. For a buried probe, the lowest surface above.
    fn own_floor(&mut self, probe: usize, top: f32) -> f32 {
        let beneath = self.scenery.floor_below(probe, self.probes[probe].y + HEADROOM);
        if !beneath.is_nan() {
            return beneath;
        }
        let mut floor = top;
        loop {
            let lower = self.scenery.floor_below(probe, floor - HEADROOM);
            if lower.is_nan() || lower >= floor {
                return floor;
            }
            floor = lower;
        }
    }

    /// The floor at each step from the first, for as long as something is overhead.
    fn floors_from(&mut self, first: usize, floor: f32, heights: &[f32]) -> Vec<f32> {
        let mut floors = vec![floor];
        let mut level = floor;
        for step in first + 1..self.line.len() {
            let probe = self.line[step];
            let ceiling = level + self.greatest_rise(step);
            if heights[probe].is_nan() || heights[probe] <= ceiling {
                break;
            }
            let floor = self.scenery.floor_below(probe, ceiling);
            if floor >= heights[probe] {
                break;
            }
            if !floor.is_nan() {
                level = floor;
            }
            floors.push(floor);
        }
        floors
    }

    fn greatest_rise(&self, step: usize) -> f32 {
        let run = self.probes[self.line[step]].xz().distance(self.probes[self.line[step - 1]].xz());
        HEADROOM.max(STEEPEST_GRADE * run)
    }
}
