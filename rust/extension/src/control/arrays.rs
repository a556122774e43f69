//! A spline's `points`, and the arrays that hold a value for each.

use godot::meta::{AsArg, PackedElement};
use godot::prelude::*;
use splineworks_path::{Attribute, ControlPoints, Point, Warnings};

use crate::convert::{color, vec3, vec4, vector3};

/// An edit whose index and position have been checked.
#[derive(Clone, Copy)]
pub enum PointEdit {
    Move(usize, Vector3),
    Add(usize, Vector3),
    Remove(usize),
}

impl PointEdit {
    pub fn apply(self, points: &mut PackedVector3Array) {
        match self {
            Self::Move(index, position) => points[index] = position,
            Self::Add(index, position) => points.insert(index, position),
            Self::Remove(index) => _ = points.remove(index),
        }
    }
}

/// An array that holds one part of each point.
pub trait SideArray {
    fn name(&self) -> &'static str;

    /// The property of a `SplinePoint` that holds the same.
    fn property(&self) -> &'static str;

    /// One point's value, as that property has it. None if the array ends before it.
    fn value(&self, index: usize) -> Option<Variant>;

    /// The array for `count` points, with new values for some. None if that changes nothing.
    fn with_values(&self, count: usize, values: &[(usize, Variant)]) -> Option<Variant>;

    /// Gives the points its values, and returns how many it has.
    fn read(&self, points: &mut ControlPoints) -> usize;

    /// The array that holds these points' values. It is empty if none sets one.
    fn holding(&self, points: &ControlPoints) -> Variant;

    /// The array in step with an edit. None if it ends before the point, and so needs nothing.
    fn after(&self, edit: PointEdit) -> Option<Variant>;
}

/// What an array holds.
pub trait Part: Copy {
    type Element: PackedElement + AsArg<Self::Element> + FromGodot + ToGodot + Copy + PartialEq;

    fn property(self) -> &'static str;

    /// An element as the property has it.
    fn to_property(element: Self::Element) -> Variant {
        element.to_variant()
    }

    fn from_property(value: &Variant) -> Option<Self::Element> {
        value.try_to_relaxed().ok()
    }

    fn get(self, point: &Point) -> Self::Element;
    fn set(self, points: &mut ControlPoints, index: usize, value: Self::Element);
}

/// The property's name, its array, and what that holds.
pub struct Beside<'a, P: Part>(pub &'static str, pub &'a PackedArray<P::Element>, pub P);

impl<P: Part> SideArray for Beside<'_, P> {
    fn name(&self) -> &'static str {
        self.0
    }

    fn property(&self) -> &'static str {
        self.2.property()
    }

    fn value(&self, index: usize) -> Option<Variant> {
        self.1.get(index).map(P::to_property)
    }

    fn with_values(&self, count: usize, values: &[(usize, Variant)]) -> Option<Variant> {
        let old: Vec<_> = (0..count).map(|index| self.1.get(index).unwrap_or(unset(self.2))).collect();
        let mut new = old.clone();
        for (index, value) in values {
            *new.get_mut(*index)? = P::from_property(value)?;
        }
        (new != old).then(|| PackedArray::from(&new[..]).to_variant())
    }

    fn read(&self, points: &mut ControlPoints) -> usize {
        let values = self.1.as_slice();
        (0..points.positions.len()).zip(values).for_each(|(index, &value)| self.2.set(points, index, value));
        values.len()
    }

    fn holding(&self, points: &ControlPoints) -> Variant {
        let values: Vec<_> = (0..points.positions.len()).map(|index| self.2.get(&points.point(index))).collect();
        let is_needed = values.iter().any(|&value| value != unset(self.2));
        PackedArray::from(if is_needed { &values[..] } else { &[] }).to_variant()
    }

    fn after(&self, edit: PointEdit) -> Option<Variant> {
        let mut values = (!self.1.is_empty()).then(|| self.1.clone())?;
        match edit {
            PointEdit::Add(index, _) if index <= values.len() => values.insert(index, unset(self.2)),
            PointEdit::Remove(index) if index < values.len() => _ = values.remove(index),
            _ => return None,
        }
        Some(values.to_variant())
    }
}

fn unset<P: Part>(part: P) -> P::Element {
    part.get(&Point::at(glam::Vec3::ZERO))
}

/// `owner` names what the points came from.
pub fn read_beside(arrays: &[&dyn SideArray], owner: &str, points: &mut ControlPoints, warnings: &mut Warnings) {
    let count = points.positions.len();
    for array in arrays {
        let (name, given) = (array.name(), array.read(points));
        if given != 0 && given != count {
            warnings
                .say(format!("{name} has {given} values but {owner} has {count}; points without one use the default."));
        }
    }
}

impl Part for Attribute {
    type Element = f32;

    fn property(self) -> &'static str {
        match self {
            Self::CornerRadius => "corner_radius",
            Self::Size => "size",
            Self::Width => "width",
            Self::Bank => "bank",
            Self::Conform => "conform",
            Self::Sharp => "sharp",
        }
    }

    fn get(self, point: &Point) -> f32 {
        point[self]
    }

    fn set(self, points: &mut ControlPoints, index: usize, value: f32) {
        // A bank adds to the tilt of a `Path3D`.
        points.set(self, index, if self == Self::Bank { value + points.value(self, index) } else { value });
    }
}

#[derive(Clone, Copy)]
pub struct Sharps;

impl Part for Sharps {
    type Element = u8;

    fn property(self) -> &'static str {
        "sharp"
    }

    fn to_property(element: u8) -> Variant {
        (element != 0).to_variant()
    }

    fn get(self, point: &Point) -> u8 {
        (point[Attribute::Sharp] != 0.0).into()
    }

    fn set(self, points: &mut ControlPoints, index: usize, value: u8) {
        points.set(Attribute::Sharp, index, (value != 0).into());
    }
}

/// 0 is in, and 1 is out.
#[derive(Clone, Copy)]
pub struct Handles(pub usize);

impl Part for Handles {
    type Element = Vector3;

    fn property(self) -> &'static str {
        if self.0 == 0 { "handle_in" } else { "handle_out" }
    }

    fn get(self, point: &Point) -> Vector3 {
        vector3(point.handles[self.0])
    }

    fn set(self, points: &mut ControlPoints, index: usize, value: Vector3) {
        // A `Path3D` has its own.
        if !points.is_curve3d {
            let mut handles = points.handle(index);
            handles[self.0] = vec3(value);
            points.set_handles(index, handles);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Colors;

impl Part for Colors {
    type Element = Color;

    fn property(self) -> &'static str {
        "color"
    }

    fn get(self, point: &Point) -> Color {
        color(point.color)
    }

    fn set(self, points: &mut ControlPoints, index: usize, value: Color) {
        points.set_color(index, vec4(value));
    }
}

#[derive(Clone, Copy)]
pub struct HiddenLayers;

impl Part for HiddenLayers {
    type Element = i32;

    fn property(self) -> &'static str {
        "hidden_layers"
    }

    // The last layer's bit is the element's sign.
    fn to_property(element: i32) -> Variant {
        (element as u32).to_variant()
    }

    fn from_property(value: &Variant) -> Option<i32> {
        value.try_to::<i64>().ok().map(|mask| mask as i32)
    }

    fn get(self, point: &Point) -> i32 {
        point.hidden as i32
    }

    fn set(self, points: &mut ControlPoints, index: usize, value: i32) {
        points.hide(index, value as u32);
    }
}
