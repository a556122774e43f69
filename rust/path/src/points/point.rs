//! One control point, with all that it sets.

use std::ops::{Index, IndexMut};

use glam::{Vec3, Vec4};

use super::{Attribute, ControlPoints};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub position: Vec3,
    pub up: Vec3,
    /// In and out. Zero is automatic.
    pub handles: [Vec3; 2],
    pub values: [f32; Attribute::ALL.len()],
    pub color: Vec4,
    pub hidden: u32,
    pub hidden_lanes: u32,
}

impl Point {
    /// A point with every attribute unset.
    pub fn at(position: Vec3) -> Self {
        let values = Attribute::ALL.map(Attribute::unset);
        Self { position, up: Vec3::Y, handles: [Vec3::ZERO; 2], values, color: Vec4::ONE, hidden: 0, hidden_lanes: 0 }
    }

    /// Whether the point sets only its position and its up.
    pub fn is_plain(&self) -> bool {
        let mut plain = Self { up: self.up, ..Self::at(self.position) };
        // That follows from the scene, and is not the point's to set.
        plain[Attribute::Branched] = self[Attribute::Branched];
        *self == plain
    }
}

impl Index<Attribute> for Point {
    type Output = f32;

    fn index(&self, attribute: Attribute) -> &f32 {
        &self.values[attribute as usize]
    }
}

impl IndexMut<Attribute> for Point {
    fn index_mut(&mut self, attribute: Attribute) -> &mut f32 {
        &mut self.values[attribute as usize]
    }
}

impl ControlPoints {
    pub fn point(&self, index: usize) -> Point {
        Point {
            position: self.positions[index],
            up: self.ups.get(index).copied().unwrap_or(Vec3::Y),
            handles: self.handle(index),
            values: Attribute::ALL.map(|attribute| self.value(attribute, index)),
            color: self.colors.get(index).copied().unwrap_or(Vec4::ONE),
            hidden: self.hidden.get(index).copied().unwrap_or(0),
            hidden_lanes: self.hidden_lanes.get(index).copied().unwrap_or(0),
        }
    }

    /// The point's up is stored only if `ups` is not empty.
    pub fn set_point(&mut self, index: usize, point: &Point) {
        self.positions[index] = point.position;
        if let Some(up) = self.ups.get_mut(index) {
            *up = point.up;
        }
        for attribute in Attribute::ALL {
            self.set(attribute, index, point[attribute]);
        }
        self.set_handles(index, point.handles);
        self.set_color(index, point.color);
        self.hide(index, point.hidden);
        self.hide_lanes(index, point.hidden_lanes);
    }

    /// A copy of the settings with new points.
    #[must_use]
    pub fn with_points<'a>(&self, points: impl ExactSizeIterator<Item = &'a Point>) -> Self {
        let mut all = self.with_positions(vec![Vec3::ZERO; points.len()]);
        all.ups.resize(if self.ups.is_empty() { 0 } else { points.len() }, Vec3::Y);
        for (index, point) in points.enumerate() {
            all.set_point(index, point);
        }
        all
    }
}
