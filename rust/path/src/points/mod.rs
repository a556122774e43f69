//! Control points as the user gave them.

mod clean;
mod point;
mod windows;

use std::sync::Arc;

use bytemuck::cast_slice;
use glam::{Vec3, Vec4};

use crate::ends::End;

pub use clean::precision;
pub(crate) use clean::{CleanPoints, wide_precision};
pub use point::Point;
pub(crate) use windows::Change;

/// A number that each control point may set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    /// Negative inherits.
    CornerRadius,
    Size,
    /// Negative inherits.
    Width,
    Bank,
    Conform,
    /// Any value but zero makes a hard corner.
    Sharp,
    /// Any value but zero means that a branch joins here. A corner is then sharp, to hold the junction.
    Branched,
}

impl Attribute {
    pub const ALL: [Self; 7] =
        [Self::CornerRadius, Self::Size, Self::Width, Self::Bank, Self::Conform, Self::Sharp, Self::Branched];

    pub fn name(self) -> &'static str {
        ["corner_radius", "size", "width", "bank", "conform", "sharp", "branched"][self as usize]
    }

    /// The value of a point that sets none.
    pub fn unset(self) -> f32 {
        [-1.0, 1.0, -1.0, 0.0, 1.0, 0.0, 0.0][self as usize]
    }
}

/// Where a simulation has put a cable.
#[derive(Clone, Debug, PartialEq)]
pub struct CableShape {
    /// From each control point to the next, the inner control points of a clamped quadratic B-spline.
    pub spans: Vec<Vec<Vec3>>,
    pub is_moving: bool,
}

/// Every list but `positions` is either empty or has an entry for each position.
#[derive(Clone, Debug, Default)]
pub struct ControlPoints {
    pub positions: Vec<Vec3>,
    /// A list for each attribute.
    pub values: [Vec<f32>; Attribute::ALL.len()],
    pub ups: Vec<Vec3>,
    /// The layers that are left out from each point to the next, a bit for each.
    pub hidden: Vec<u32>,
    /// The same for a road's lanes, from its left.
    pub hidden_lanes: Vec<u32>,
    pub colors: Vec<Vec4>,
    /// Each position's in and out handles. Zero is automatic.
    pub handles: Vec<[Vec3; 2]>,
    /// The points are a `Curve3D`'s: the handles alone decide the curve, even those that are zero.
    pub is_curve3d: bool,
    pub closed: bool,
    /// The direction in which the path must leave its first point. Zero leaves that free, as for `end_direction`.
    pub start_direction: Vec3,
    pub end_direction: Vec3,
    /// The first frame's up is as near to this as can be. Zero is level.
    pub start_up: Vec3,
    /// The way that cables hang. Zero is -Y.
    pub gravity: Vec3,
    /// Takes the place of the catenaries.
    pub cable: Option<Arc<CableShape>>,
}

/// Bit for bit, so that points that hold NaN are unchanged when they are read again.
impl PartialEq for ControlPoints {
    fn eq(&self, other: &Self) -> bool {
        self.settings() == other.settings() && self.lists().eq(other.lists()) && self.cable == other.cable
    }
}

impl ControlPoints {
    pub fn through(positions: impl Into<Vec<Vec3>>) -> Self {
        Self { positions: positions.into(), ..Self::default() }
    }

    /// A copy of the settings with new positions, and no per-point values.
    #[must_use]
    pub fn with_positions(&self, positions: Vec<Vec3>) -> Self {
        Self {
            positions,
            values: Default::default(),
            ups: Vec::new(),
            hidden: Vec::new(),
            hidden_lanes: Vec::new(),
            colors: Vec::new(),
            handles: Vec::new(),
            cable: None,
            ..*self
        }
    }

    /// Whether the points differ only in ways that bending an existing mesh along the path can reproduce.
    pub fn is_same_but_for_shape(&self, other: &Self) -> bool {
        let is_same = |attribute: Attribute| self.values[attribute as usize] == other.values[attribute as usize];
        // A cable that has come to rest is built exactly.
        let swings = |points: &Self| points.cable.as_ref().map(|cable| cable.is_moving);
        (self.positions.len(), self.closed, &self.hidden, &self.colors, swings(self))
            == (other.positions.len(), other.closed, &other.hidden, &other.colors, swings(other))
            && self.hidden_lanes == other.hidden_lanes
            && [Attribute::Size, Attribute::Width].into_iter().all(is_same)
    }

    /// Makes the points start or finish at a position. An end point within `near` is moved there. Otherwise a point is
    /// added, and the result is true.
    pub fn reach_to(&mut self, end: End, position: Vec3, near: f32) -> bool {
        let nearest = if end == End::Start { self.positions.first_mut() } else { self.positions.last_mut() };
        if let Some(point) = nearest
            && point.distance(position) <= near
        {
            *point = position;
            return false;
        }
        let index = end.pick(0, self.positions.len());
        fn repeat_neighbour<T: Copy>(list: &mut Vec<T>, index: usize) {
            if let Some(&neighbour) = list.get(index.saturating_sub(1)) {
                list.insert(index, neighbour);
            }
        }
        for values in &mut self.values {
            repeat_neighbour(values, index);
        }
        repeat_neighbour(&mut self.ups, index);
        repeat_neighbour(&mut self.hidden, index);
        repeat_neighbour(&mut self.hidden_lanes, index);
        repeat_neighbour(&mut self.colors, index);
        if !self.handles.is_empty() {
            self.handles.insert(index, [Vec3::ZERO; 2]);
        }
        self.positions.insert(index, position);
        true
    }

    /// Gives the first points these values.
    #[must_use]
    pub fn with(mut self, attribute: Attribute, values: impl IntoIterator<Item = f32>) -> Self {
        for (point, value) in (0..self.positions.len()).zip(values) {
            self.set(attribute, point, value);
        }
        self
    }

    pub fn set(&mut self, attribute: Attribute, point: usize, value: f32) {
        set_in(&mut self.values[attribute as usize], self.positions.len(), point, value, attribute.unset());
    }

    pub fn hide(&mut self, point: usize, layers: u32) {
        set_in(&mut self.hidden, self.positions.len(), point, layers, 0);
    }

    pub fn hide_lanes(&mut self, point: usize, lanes: u32) {
        set_in(&mut self.hidden_lanes, self.positions.len(), point, lanes, 0);
    }

    pub fn set_color(&mut self, point: usize, color: Vec4) {
        set_in(&mut self.colors, self.positions.len(), point, color, Vec4::ONE);
    }

    pub fn set_handles(&mut self, point: usize, handles: [Vec3; 2]) {
        set_in(&mut self.handles, self.positions.len(), point, handles, [Vec3::ZERO; 2]);
    }

    pub fn value(&self, attribute: Attribute, point: usize) -> f32 {
        self.values[attribute as usize].get(point).copied().unwrap_or(attribute.unset())
    }

    /// Whether any point sets the attribute.
    pub(crate) fn varies(&self, attribute: Attribute) -> bool {
        self.values[attribute as usize].iter().any(|&value| value != attribute.unset())
    }

    /// The bits of each list.
    fn lists(&self) -> impl Iterator<Item = &[u32]> {
        let vectors =
            [cast_slice(&self.positions), cast_slice(&self.ups), cast_slice(&self.handles), cast_slice(&self.colors)];
        vectors
            .into_iter()
            .chain([&self.hidden[..], &self.hidden_lanes])
            .chain(self.values.iter().map(|values| cast_slice(values)))
    }

    fn settings(&self) -> SettingBits {
        SettingBits {
            closed: self.closed,
            is_curve3d: self.is_curve3d,
            vectors: bytemuck::cast([self.start_direction, self.end_direction, self.start_up, self.gravity]),
        }
    }

    /// Whether any handle shapes the curve.
    pub(crate) fn has_handles(&self) -> bool {
        self.is_curve3d || self.handles.iter().any(|handles| *handles != [Vec3::ZERO; 2])
    }

    pub fn handle(&self, point: usize) -> [Vec3; 2] {
        self.handles.get(point).copied().unwrap_or_default()
    }
}

/// Everything in `ControlPoints` that is not a list, in a form that compares bit for bit.
#[derive(PartialEq)]
struct SettingBits {
    closed: bool,
    is_curve3d: bool,
    vectors: [u32; 12],
}

/// Sets one entry of a per-point list, which stays empty while every entry is `unset`.
#[inline]
fn set_in<T: Copy + PartialEq>(list: &mut Vec<T>, count: usize, point: usize, value: T, unset: T) {
    if value != list.get(point).copied().unwrap_or(unset) {
        list.resize(count, unset);
        list[point] = value;
    }
}
