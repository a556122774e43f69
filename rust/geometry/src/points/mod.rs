//! Control points as the user gave them.

mod clean;
mod windows;

use bytemuck::cast_slice;
use glam::Vec3;

pub(crate) use clean::{CleanPoints, precision};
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
}

impl Attribute {
    pub const ALL: [Self; 5] = [Self::CornerRadius, Self::Size, Self::Width, Self::Bank, Self::Conform];

    pub fn name(self) -> &'static str {
        ["corner_radius", "size", "width", "bank", "conform"][self as usize]
    }

    /// The value of a point that sets none.
    pub fn unset(self) -> f32 {
        [-1.0, 1.0, -1.0, 0.0, 1.0][self as usize]
    }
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
    /// Each position's in and out handles, which then decide the curve.
    pub handles: Vec<[Vec3; 2]>,
    pub closed: bool,
    /// Zero is free.
    pub start_direction: Vec3,
    pub end_direction: Vec3,
    /// The first frame's up is as near to this as can be. Zero is level.
    pub start_up: Vec3,
    /// The way that cables hang. Zero is -Y.
    pub gravity: Vec3,
}

/// Bit for bit, so that points that hold NaN are unchanged when they are read again.
impl PartialEq for ControlPoints {
    fn eq(&self, other: &Self) -> bool {
        self.settings() == other.settings() && self.lists().eq(other.lists())
    }
}

impl ControlPoints {
    pub fn through(positions: impl Into<Vec<Vec3>>) -> Self {
        Self { positions: positions.into(), ..Self::default() }
    }

    /// Other positions with the same settings, and nothing in the other lists.
    #[must_use]
    pub fn with_positions(&self, positions: Vec<Vec3>) -> Self {
        Self {
            positions,
            values: Default::default(),
            ups: Vec::new(),
            hidden: Vec::new(),
            handles: Vec::new(),
            ..*self
        }
    }

    /// Makes the points start (`end` 0) or finish at a place. A point already within `near` of it is moved
    /// there; otherwise one is added, and the answer is true.
    pub fn reach_to(&mut self, end: usize, position: Vec3, near: f32) -> bool {
        let nearest = if end == 0 { self.positions.first_mut() } else { self.positions.last_mut() };
        if let Some(point) = nearest.filter(|point| point.distance(position) <= near) {
            *point = position;
            return false;
        }
        let index = end * self.positions.len();
        fn repeat_neighbour<T: Copy>(list: &mut Vec<T>, index: usize) {
            if let Some(&neighbour) = list.get(index.saturating_sub(1)) {
                list.insert(index, neighbour);
            }
        }
        self.values.iter_mut().for_each(|values| repeat_neighbour(values, index));
        repeat_neighbour(&mut self.ups, index);
        repeat_neighbour(&mut self.hidden, index);
        if !self.handles.is_empty() {
            self.handles.insert(index, [Vec3::ZERO; 2]);
        }
        self.positions.insert(index, position);
        true
    }

    /// Gives the first points these values.
    #[must_use]
    pub fn with(mut self, attribute: Attribute, values: impl IntoIterator<Item = f32>) -> Self {
        (0..self.positions.len()).zip(values).for_each(|(point, value)| self.set(attribute, point, value));
        self
    }

    pub fn set(&mut self, attribute: Attribute, point: usize, value: f32) {
        if value != self.value(attribute, point) {
            let values = &mut self.values[attribute as usize];
            values.resize(self.positions.len(), attribute.unset());
            values[point] = value;
        }
    }

    pub fn hide(&mut self, point: usize, layers: u32) {
        if layers != self.hidden.get(point).copied().unwrap_or(0) {
            self.hidden.resize(self.positions.len(), 0);
            self.hidden[point] = layers;
        }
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
        let vectors = [cast_slice(&self.positions), cast_slice(&self.ups), cast_slice(&self.handles), &self.hidden];
        vectors.into_iter().chain(self.values.iter().map(|values| cast_slice(values)))
    }

    /// The bits of all that is not in a list.
    fn settings(&self) -> (bool, [u32; 12]) {
        (self.closed, bytemuck::cast([self.start_direction, self.end_direction, self.start_up, self.gravity]))
    }

    pub(crate) fn handle(&self, point: usize) -> [Vec3; 2] {
        self.handles.get(point).copied().unwrap_or_default()
    }
}
