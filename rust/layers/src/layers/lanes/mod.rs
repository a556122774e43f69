//! A road is a row of lanes. Its width, its lines, its lane graph and its junctions all come from that row.

mod lines;
mod surfaces;

use std::borrow::Cow;

pub use lines::{LaneLine, LineKind};
use splineworks_mesh::{MaterialId, content};
use splineworks_path::{LaneWidths, MAX_LANES, MAX_SIZE, Taper, Warnings};
pub(super) use surfaces::plan_surfaces;

use super::Style;

/// Metres.
const MIN_WIDTH: f64 = 0.1;
const MAX_WIDTH: f64 = 100.0;
const MAX_HEIGHT: f64 = 10.0;
/// Metres. A lane whose middle is this near to the path lies on it.
const ON_THE_PATH: f64 = 1e-3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LaneKind {
    #[default]
    Driving,
    Parking,
    Cycle,
    Shoulder,
    Median,
}

content!(enum LaneKind);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lane {
    pub kind: LaneKind,
    pub width: f64,
    pub backward: bool,
    /// The ways that it may take at a junction, as its driver sees them. None means any.
    pub turns: u8,
    /// In metres a second. Zero is none.
    pub speed_limit: f64,
    /// The default leaves the road's own.
    pub material: MaterialId,
    /// Of a raised median.
    pub height: f64,
}

content!(Lane { kind, width, backward, turns, speed_limit, material, height });

impl Default for Lane {
    fn default() -> Self {
        let material = MaterialId::default();
        Self { kind: LaneKind::Driving, width: 3.5, backward: false, turns: 0, speed_limit: 0.0, material, height: 0.0 }
    }
}

impl Lane {
    pub const LEFT: u8 = 1;
    pub const STRAIGHT: u8 = 2;
    pub const RIGHT: u8 = 4;

    pub fn is_driven(&self) -> bool {
        self.kind == LaneKind::Driving
    }

    fn checked(self, index: usize, warnings: &mut Warnings) -> Self {
        let usual = Self::default();
        let mut number = |name: &str, value: f64, usual: f64, [least, most]: [f64; 2]| {
            warnings.clamp(&format!("The {name} of lane {index}"), value, least, most).unwrap_or_else(|problem| {
                warnings.add(problem);
                usual
            })
        };
        let mut lane = Self {
            width: number("width", self.width, usual.width, [MIN_WIDTH, MAX_WIDTH]),
            speed_limit: number("speed_limit", self.speed_limit, 0.0, [0.0, MAX_SIZE]),
            height: number("height", self.height, 0.0, [0.0, MAX_HEIGHT]),
            turns: self.turns & (Self::LEFT | Self::STRAIGHT | Self::RIGHT),
            ..self
        };
        if lane.height > 0.0 && lane.is_driven() {
            warnings.warn(format!("The height of lane {index} is ignored, because it is driven on."));
            lane.height = 0.0;
        }
        lane
    }
}

/// From the spline's own left to its right. A *boundary* is numbered by how many lanes are on its left.
#[derive(Clone, Debug)]
pub struct LaneRow<'a>(pub Cow<'a, [Lane]>);

impl Style {
    /// Takes the nearest lanes that can be built, and their width. With none, the lane counts share the width.
    pub fn set_lanes(&mut self, lanes: impl ExactSizeIterator<Item = Lane>, warnings: &mut Warnings) {
        if lanes.len() > MAX_LANES {
            warnings.warn(format!(
                "A road may have {MAX_LANES} lanes, so lane {MAX_LANES} and those after it are left out."
            ));
        }
        self.lanes = lanes.take(MAX_LANES).enumerate().map(|(index, lane)| lane.checked(index, warnings)).collect();
        if !self.lanes.is_empty() {
            self.width = self.lanes.iter().map(|lane| lane.width).sum();
        }
    }

    /// How many lanes run forward and backward, on a road with no `lanes`.
    pub(super) fn checked_lane_counts(&self, warnings: &mut Warnings) -> [usize; 2] {
        [0, 1].map(|way| {
            let (name, most) = (["lanes_forward", "lanes_backward"][way], (MAX_LANES / 2) as f64);
            warnings.clamp(name, self.lane_counts[way] as f64, 0.0, most).map_or(0, |count| count as usize)
        })
    }

    /// The one place where lane counts become a row.
    pub fn lane_row(&self, keeps_left: bool) -> LaneRow<'_> {
        if self.is_track {
            return LaneRow(Cow::Borrowed(&[]));
        }
        if !self.lanes.is_empty() {
            return LaneRow(Cow::Borrowed(&self.lanes));
        }
        let [forward, backward] = self.checked_lane_counts(&mut Warnings::default());
        let (count, on_the_left) = (forward + backward, if keeps_left { forward } else { backward });
        let width = self.width(&mut Warnings::default()).map_or(1.0, f64::from) / count as f64;
        LaneRow(
            (0..count)
                .map(|lane| Lane { width, backward: (lane < on_the_left) != keeps_left, ..Lane::default() })
                .collect(),
        )
    }
}

impl LaneRow<'_> {
    pub fn into_owned(self) -> LaneRow<'static> {
        LaneRow(self.0.into_owned().into())
    }

    /// The numbers of those that a mask leaves.
    pub fn open(&self, hidden: u32) -> impl DoubleEndedIterator<Item = usize> + Clone + use<> {
        (0..self.0.len()).filter(move |lane| hidden >> lane & 1 == 0)
    }

    /// The fraction of the road's width that is left of a boundary.
    pub fn boundary(&self, boundary: usize, taper: &Taper, distance: f64) -> f64 {
        let (mut left, mut all) = (0.0, 0.0);
        for (index, lane) in self.0.iter().enumerate() {
            all += lane.width * taper.openness(index, distance);
            if index < boundary {
                left = all;
            }
        }
        left / all
    }

    /// Where the two directions part, in lanes from the middle of the first. None unless the road has two carriageways.
    fn divide(&self) -> Option<f64> {
        let driven: Vec<usize> = (0..self.0.len()).filter(|&lane| self.0[lane].is_driven()).collect();
        let mut opposed =
            driven.array_windows().filter(|&&[left, right]| self.0[left].backward != self.0[right].backward);
        let [left, right] = opposed.next().filter(|_| opposed.next().is_none())?;
        Some(0.5 * (left + right) as f64)
    }

    /// Hiding a lane moves the edge of its own carriageway, or on a one-way road the nearer edge. One in the very middle moves both.
    pub(super) fn widths(&self) -> LaneWidths {
        let mut widths = LaneWidths { count: self.0.len(), ..LaneWidths::default() };
        let (divide, mut left) = (self.divide(), -0.5 * self.0.iter().map(|lane| lane.width).sum::<f64>());
        for (index, lane) in self.0.iter().enumerate() {
            let to_the_right = divide.map_or(left + 0.5 * lane.width, |divide| index as f64 - divide);
            let share_of_left = if to_the_right.abs() > ON_THE_PATH { f64::from(to_the_right < 0.0) } else { 0.5 };
            widths.lanes[index] = [share_of_left, 1.0 - share_of_left].map(|share| (share * lane.width) as f32);
            left += lane.width;
        }
        widths
    }
}
