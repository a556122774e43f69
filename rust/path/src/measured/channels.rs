//! The control points' attributes, blended along a path.

use std::ops::Index;

use super::channel::{Channel, Keyframe, Period, Sample};
use super::cuts::Cuts;
use super::lanes::{self, LaneKey};
use super::path::{FrameMode, Path, PathRules};
use super::tilts;
use crate::curve::{nearest_turn, roll_between};
use crate::points::{Attribute, CleanPoints};
use crate::problem::Warnings;

/// In metres: keeps divisions by the width finite.
const MIN_WIDTH: f32 = 1e-3;
/// With `auto_bank` at 1, a turn of this radius in metres leans 45 degrees.
const AUTO_BANK_RADIUS: f32 = 10.0;
/// Enough for 100 km of the narrowest path. A longer one has its keys further apart.
const MAX_AUTO_BANK_KEYS: f64 = 50_000.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Channels {
    /// One for each attribute.
    blended: [Channel; Attribute::ALL.len()],
    /// Rolls that come from the frame rules. They add to the bank.
    rolls: Vec<Channel>,
    /// How far to the right the middle of the strip is, where lanes are hidden on one side.
    pub shift: Channel,
    /// Empty if no lane is hidden.
    pub(super) lane_keys: Vec<LaneKey>,
    /// Every distance at which a channel that shapes the mesh has a key. Between two, each is one cubic.
    pub keys: Vec<f64>,
}

impl Index<Attribute> for Channels {
    type Output = Channel;

    #[inline(always)]
    fn index(&self, attribute: Attribute) -> &Channel {
        &self.blended[attribute as usize]
    }
}

impl Channels {
    /// The channels of points that set nothing.
    pub(super) fn constant(rules: &PathRules) -> Self {
        let blended = Attribute::ALL.map(|attribute| Channel::constant(resolved(attribute, attribute.unset(), rules)));
        Self { blended, rolls: Vec::new(), shift: Channel::constant(0.0), lane_keys: Vec::new(), keys: Vec::new() }
    }

    pub(super) fn new(path: &Path, points: &CleanPoints, rules: &PathRules, warnings: &mut Warnings) -> Self {
        let mut channels = Self::constant(rules);
        let source = points.given;
        for attribute in
            Attribute::ALL.into_iter().filter(|&attribute| attribute != Attribute::Branched && source.varies(attribute))
        {
            let value = |point: usize| source.value(attribute, point);
            for point in points.kept.iter().map(|&point| point as usize) {
                if let Some(cause) = range_warning(attribute, value(point)) {
                    warnings.at(point, cause);
                }
            }
            let keys = path.anchors.iter().enumerate();
            let keys =
                keys.map(|(point, &distance)| Keyframe { distance, value: resolved(attribute, value(point), rules) });
            channels.blended[attribute as usize] = match attribute {
                Attribute::Bank if source.is_curve3d => tilts::channel(path, points),
                _ => Channel::new(keys, path.closed.then_some(Period { length: path.length(), gain: 0.0 })),
            };
        }
        channels.lane_keys = lanes::keys(path, source, &rules.lanes, warnings);
        if !channels.lane_keys.is_empty() {
            if source.varies(Attribute::Width) {
                warnings.warn("The points' widths are ignored, because hidden_lanes sets the width.");
            }
            let channel = |value: fn([f32; 2]) -> f32| {
                let keyframe =
                    |key: &LaneKey| Keyframe { distance: key.distance, value: value(rules.lanes.edges(key.hidden)) };
                Channel::new(channels.lane_keys.iter().map(keyframe), None)
            };
            let (width, shift) = (channel(|[left, right]| right - left), channel(|[left, right]| left.midpoint(right)));
            (channels.blended[Attribute::Width as usize], channels.shift) = (width, shift);
        }
        if rules.frames == FrameMode::PointUp {
            channels.rolls.push(roll_to_point_ups(path, points));
        }
        if rules.auto_bank != 0.0 {
            channels.rolls.push(lean_into_turns(path, rules));
        }
        channels.rolls.retain(|roll| *roll != Channel::constant(0.0));
        channels.gather_keys();
        channels
    }

    pub(super) fn moved(&self, moved: impl Fn(f64) -> f64 + Copy) -> Self {
        let blended = self.blended.each_ref().map(|channel| channel.moved(moved));
        let rolls = self.rolls.iter().map(|roll| roll.moved(moved)).collect();
        let lane_keys = self.lane_keys.iter().map(|key| LaneKey { distance: moved(key.distance), ..*key }).collect();
        let mut channels = Self { blended, rolls, shift: self.shift.moved(moved), lane_keys, keys: Vec::new() };
        channels.gather_keys();
        channels
    }

    /// Removes the bank and the other rolls, for a path whose spans already include them.
    pub(crate) fn drop_roll(&mut self) {
        self.blended[Attribute::Bank as usize] = Channel::constant(0.0);
        self.rolls = Vec::new();
        self.gather_keys();
    }

    /// Size and width are constant, and there is no roll.
    pub(crate) fn are_plain(&self) -> bool {
        self.keys.is_empty() && self.lane_keys.is_empty() && self.rolls.is_empty() && self[Attribute::Bank].max() == 0.0
    }

    fn gather_keys(&mut self) {
        let shaping = [Attribute::Size, Attribute::Width, Attribute::Bank].map(|attribute| &self[attribute]);
        self.keys = shaping.into_iter().chain(&self.rolls).chain([&self.shift]).flat_map(Channel::distances).collect();
        self.keys.extend(lanes::taper_steps(&self.lane_keys));
        self.keys.sort_by(f64::total_cmp);
        self.keys.dedup();
    }

    #[inline]
    pub fn roll(&self, distance: f64) -> Sample {
        self.rolls.iter().map(|roll| roll.at(distance)).fold(self[Attribute::Bank].at(distance), |sum, roll| Sample {
            value: sum.value + roll.value,
            rate: sum.rate + roll.rate,
        })
    }
}

/// A point's value as it is interpolated: inherited if unset, and clamped to its range.
fn resolved(attribute: Attribute, value: f32, rules: &PathRules) -> f32 {
    match attribute {
        Attribute::Size => value.max(0.0),
        Attribute::Width if value < 0.0 => rules.width,
        Attribute::Width => value.max(MIN_WIDTH),
        Attribute::Conform => value.clamp(0.0, 1.0),
        Attribute::CornerRadius | Attribute::Bank | Attribute::Sharp | Attribute::Branched => value,
    }
}

/// The warning for a value that `resolved` has to clamp, where the user should know.
fn range_warning(attribute: Attribute, value: f32) -> Option<&'static str> {
    match attribute {
        Attribute::Size if value < 0.0 => Some("its size is negative; zero is used."),
        Attribute::Width if (0.0..MIN_WIDTH).contains(&value) => {
            Some("its width is zero; a millimetre is used. A negative width inherits.")
        }
        _ => None,
    }
}

/// The roll that turns transported frames to each point's own up, the shorter way round.
fn roll_to_point_ups(path: &Path, points: &CleanPoints) -> Channel {
    let mut keys: Vec<Keyframe> = Vec::with_capacity(points.len());
    for &point in &points.kept {
        let distance = path.anchors[point as usize];
        let frame = path.frame_at(distance);
        let own = points.given.ups.get(point as usize).copied().unwrap_or(glam::Vec3::Y);
        let wanted = if point == 0 { points.given.start_up.try_normalize().unwrap_or(own) } else { own };
        let up = glam::Vec3A::from(wanted).normalize_or_zero();
        // An up that lies along the path says nothing about roll.
        if up.cross(frame.forward).length() > 0.1 {
            let roll = roll_between(frame.up, up, frame.forward);
            let value = keys.last().map_or(roll, |last| nearest_turn(roll, last.value));
            keys.push(Keyframe { distance, value });
        }
    }
    let gain =
        keys.first().zip(keys.last()).map_or(0.0, |(first, last)| nearest_turn(first.value, last.value) - first.value);
    Channel::new(keys.into_iter(), path.closed.then_some(Period { length: path.length(), gain }))
}

impl PathRules {
    /// How far each way, in metres, automatic banking averages the curvature.
    pub(crate) fn bank_window(&self) -> f64 {
        (2.0 * f64::from(self.width)).max(4.0)
    }
}

/// Curvature is averaged over a few widths, so that the lean eases in ahead of each turn.
fn lean_into_turns(path: &Path, rules: &PathRules) -> Channel {
    let Cuts { range, seams, .. } = path.cuts;
    let length = path.cuts.length();
    let has_seams = seams != [false; 2];
    let window = rules.bank_window().min(if has_seams { f64::INFINITY } else { length / 8.0 });
    let count = (2.0 * length / window).ceil().clamp(1.0, MAX_AUTO_BANK_KEYS) as isize;
    // A key past each seam gives the one on it its slope.
    let [before, after] = seams.map(isize::from);
    let keys = (-before..count + isize::from(!path.closed) + after).map(|index| {
        let distance = range.after_steps(index as f64, count as f64);
        let here = path.frame_at(distance);
        let heading = |offset: f64| {
            let forward = path.frame_at(distance + offset).forward;
            forward.dot(here.right()).atan2(forward.dot(here.forward))
        };
        let rightward_turn = (heading(window) - heading(-window)) / (2.0 * window) as f32;
        Keyframe { distance, value: -(rules.auto_bank * AUTO_BANK_RADIUS * rightward_turn).atan() }
    });
    Channel::new(keys, path.closed.then_some(Period { length, gain: 0.0 }))
}
