//! Size, width and roll along a path, from its control points.

use std::f32::consts::TAU;

use super::rotation::roll_between;
use super::track::{Level, Track};
use super::{FrameMode, Path, PathRules};
use crate::course::{Clean, Detail};
use crate::problem::Warnings;

const MIN_WIDTH: f32 = 1e-3;
/// With `auto_bank` at 1, a turn of this radius in metres leans 45 degrees.
const AUTO_BANK_RADIUS: f32 = 10.0;
const MAX_AUTO_BANK_KEYS: f64 = 200_000.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tracks {
    pub size: Track,
    pub width: Track,
    /// They add up.
    rolls: Vec<Track>,
    /// Every distance at which some track has a key. Between two, each track is one cubic.
    pub keys: Vec<f64>,
}

impl Tracks {
    pub(super) fn constant(width: f32) -> Self {
        Self { size: Track::constant(1.0), width: Track::constant(width), rolls: Vec::new(), keys: Vec::new() }
    }

    pub(super) fn new(path: &Path, points: &Clean, rules: &PathRules, warnings: &mut Warnings) -> Self {
        let mut tracks = Self::constant(rules.width);
        if !points.course.details.is_empty() {
            for &point in &points.kept {
                let detail = points.course.detail(point as usize);
                if detail.size < 0.0 {
                    warnings.at(point as usize, "its size is negative; zero is used.");
                }
                if (0.0..MIN_WIDTH).contains(&detail.width) {
                    warnings.at(point as usize, "its width is zero; a millimetre is used. A negative width inherits.");
                }
            }
            tracks.size = path.track(points.course, |detail| detail.size.max(0.0));
            tracks.width =
                path.track(
                    points.course,
                    |detail| if detail.width < 0.0 { rules.width } else { detail.width.max(MIN_WIDTH) },
                );
            tracks.rolls.push(path.track(points.course, |detail| detail.bank));
        }
        if rules.frames == FrameMode::PointUp {
            tracks.rolls.push(roll_to_point_ups(path, points));
        }
        if rules.auto_bank != 0.0 {
            tracks.rolls.push(lean_into_turns(path, rules));
        }
        tracks.rolls.retain(|roll| *roll != Track::constant(0.0));
        tracks.gather_keys();
        tracks
    }

    pub(super) fn moved(&self, moved: impl Fn(f64) -> f64 + Copy) -> Self {
        let rolls = self.rolls.iter().map(|roll| roll.moved(moved)).collect();
        let mut tracks = Self { size: self.size.moved(moved), width: self.width.moved(moved), rolls, keys: Vec::new() };
        tracks.gather_keys();
        tracks
    }

    /// The points' details change nothing.
    pub fn is_unit(&self) -> bool {
        self.are_plain() && self.size.max() == 1.0
    }

    /// Size and width are constant, and there is no roll.
    pub fn are_plain(&self) -> bool {
        self.keys.is_empty() && self.rolls.is_empty()
    }

    fn gather_keys(&mut self) {
        self.keys = [&self.size, &self.width].into_iter().chain(&self.rolls).flat_map(Track::distances).collect();
        self.keys.sort_by(f64::total_cmp);
        self.keys.dedup();
    }

    #[inline]
    pub fn roll(&self, distance: f64) -> Level {
        self.rolls
            .iter()
            .map(|roll| roll.at(distance))
            .fold(Level::default(), |sum, level| Level { value: sum.value + level.value, rate: sum.rate + level.rate })
    }
}

impl Path {
    /// Blends one of the control points' details along the path.
    pub(crate) fn track(&self, course: &crate::Course, value: impl Fn(Detail) -> f32) -> Track {
        let keys = self.anchors.iter().enumerate().map(|(point, &distance)| (distance, value(course.detail(point))));
        Track::new(keys, self.closed.then_some((self.length(), 0.0)))
    }
}

/// The roll that turns transported frames to each point's own up, the shorter way round.
fn roll_to_point_ups(path: &Path, points: &Clean) -> Track {
    let nearest_turn = |roll: f32, near: f32| roll + ((near - roll) / TAU).round() * TAU;
    let mut keys: Vec<(f64, f32)> = Vec::with_capacity(points.len());
    for &point in &points.kept {
        let distance = path.anchors[point as usize];
        let frame = path.frame_at(distance);
        let up = glam::Vec3A::from(points.course.detail(point as usize).up).normalize_or_zero();
        // An up that lies along the path says nothing about roll.
        if up.cross(frame.forward).length() > 0.1 {
            let roll = roll_between(frame.up, up, frame.forward);
            keys.push((distance, keys.last().map_or(roll, |last| nearest_turn(roll, last.1))));
        }
    }
    let gain = keys.first().zip(keys.last()).map_or(0.0, |(first, last)| nearest_turn(first.1, last.1) - first.1);
    Track::new(keys.into_iter(), path.closed.then_some((path.length(), gain)))
}

/// Curvature is averaged over a few widths, so that the lean eases in ahead of each turn.
fn lean_into_turns(path: &Path, rules: &PathRules) -> Track {
    let length = path.length();
    let window = (2.0 * f64::from(rules.width)).max(4.0).min(length / 8.0);
    let count = (2.0 * length / window).ceil().min(MAX_AUTO_BANK_KEYS) as usize;
    let keys = (0..count + usize::from(!path.closed)).map(|index| {
        let distance = length * index as f64 / count as f64;
        let here = path.frame_at(distance);
        let heading = |offset: f64| {
            let forward = path.frame_at(distance + offset).forward;
            forward.dot(here.right()).atan2(forward.dot(here.forward))
        };
        let rightward_turn = (heading(window) - heading(-window)) / (2.0 * window) as f32;
        (distance, -(rules.auto_bank * AUTO_BANK_RADIUS * rightward_turn).atan())
    });
    Track::new(keys, path.closed.then_some((length, 0.0)))
}
