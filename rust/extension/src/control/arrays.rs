//! A spline's `points`, and the arrays that hold a value for each.

use godot::meta::{AsArg, PackedElement};
use godot::prelude::*;
use splineworks_path::{Attribute, ControlPoints, End, Point, Warnings};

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

/// A property such as `point_sizes`, which holds one attribute of every point.
pub trait AttributeArray {
    fn name(&self) -> &'static str;

    /// The property of `SplinePoint` that holds this attribute.
    fn property(&self) -> &'static str;

    /// One point's value, typed as on a `SplinePoint`. None if the array is too short.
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

/// One attribute of a point, and how it is converted to and from an array's elements.
pub trait Channel: Copy {
    type Element: PackedElement + AsArg<Self::Element> + FromGodot + ToGodot + Copy + PartialEq;

    /// An element as the property has it.
    fn to_property(element: Self::Element) -> Variant {
        element.to_variant()
    }

    fn from_property(value: &Variant) -> Option<Self::Element> {
        value.try_to_relaxed().ok()
    }

    fn get(self, point: &Point) -> Self::Element;
    fn set(self, points: &mut ControlPoints, index: usize, value: Self::Element);

    /// `name` is the spline's property, and `property` the `SplinePoint`'s.
    fn array(self, name: &'static str, property: &'static str, values: &Values<Self>) -> impl AttributeArray {
        ChannelArray { name, property, values, channel: self }
    }
}

type Values<C> = PackedArray<<C as Channel>::Element>;

struct ChannelArray<'a, C: Channel> {
    name: &'static str,
    property: &'static str,
    values: &'a Values<C>,
    channel: C,
}

impl<C: Channel> AttributeArray for ChannelArray<'_, C> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn property(&self) -> &'static str {
        self.property
    }

    fn value(&self, index: usize) -> Option<Variant> {
        self.values.get(index).map(C::to_property)
    }

    fn with_values(&self, count: usize, values: &[(usize, Variant)]) -> Option<Variant> {
        let old: Vec<_> = (0..count).map(|index| self.values.get(index).unwrap_or(unset(self.channel))).collect();
        let mut new = old.clone();
        for (index, value) in values {
            *new.get_mut(*index)? = C::from_property(value)?;
        }
        (new != old).then(|| PackedArray::from(&new[..]).to_variant())
    }

    fn read(&self, points: &mut ControlPoints) -> usize {
        for (index, &value) in self.values.as_slice().iter().take(points.positions.len()).enumerate() {
            self.channel.set(points, index, value);
        }
        self.values.len()
    }

    fn holding(&self, points: &ControlPoints) -> Variant {
        let values: Vec<_> = (0..points.positions.len()).map(|index| self.channel.get(&points.point(index))).collect();
        let is_needed = values.iter().any(|&value| value != unset(self.channel));
        PackedArray::from(if is_needed { &values[..] } else { &[] }).to_variant()
    }

    fn after(&self, edit: PointEdit) -> Option<Variant> {
        let mut values = (!self.values.is_empty()).then(|| self.values.clone())?;
        match edit {
            PointEdit::Add(index, _) if index <= values.len() => values.insert(index, unset(self.channel)),
            PointEdit::Remove(index) if index < values.len() => _ = values.remove(index),
            _ => return None,
        }
        Some(values.to_variant())
    }
}

fn unset<C: Channel>(channel: C) -> C::Element {
    channel.get(&Point::at(glam::Vec3::ZERO))
}

/// `owner` names what the points came from.
pub fn read_arrays(arrays: &[&dyn AttributeArray], owner: &str, points: &mut ControlPoints, warnings: &mut Warnings) {
    let count = points.positions.len();
    for array in arrays {
        let (name, given) = (array.name(), array.read(points));
        if given != 0 && given != count {
            warnings.warn(format!(
                "{name} has {given} values but {owner} has {count}; points without one use the default."
            ));
        }
    }
}

impl Channel for Attribute {
    type Element = f32;

    fn get(self, point: &Point) -> f32 {
        point[self]
    }

    fn set(self, points: &mut ControlPoints, index: usize, value: f32) {
        // A bank adds to the tilt of a `Path3D`.
        points.set(self, index, if self == Self::Bank { value + points.value(self, index) } else { value });
    }
}

#[derive(Clone, Copy)]
pub struct SharpFlags;

impl Channel for SharpFlags {
    type Element = u8;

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

/// The Bezier handles that point towards one end of the path.
#[derive(Clone, Copy)]
pub struct Handles(pub End);

impl Channel for Handles {
    type Element = Vector3;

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

impl Channel for Colors {
    type Element = Color;

    fn get(self, point: &Point) -> Color {
        color(point.color)
    }

    fn set(self, points: &mut ControlPoints, index: usize, value: Color) {
        points.set_color(index, vec4(value));
    }
}

#[derive(Clone, Copy)]
pub enum Hidden {
    Layers,
    Lanes,
}

impl Channel for Hidden {
    type Element = i32;

    // The last layer's bit is the element's sign.
    fn to_property(element: i32) -> Variant {
        (element as u32).to_variant()
    }

    fn from_property(value: &Variant) -> Option<i32> {
        value.try_to::<i64>().ok().map(|mask| mask as i32)
    }

    fn get(self, point: &Point) -> i32 {
        match self {
            Self::Layers => point.hidden as i32,
            Self::Lanes => point.hidden_lanes as i32,
        }
    }

    fn set(self, points: &mut ControlPoints, index: usize, value: i32) {
        match self {
            Self::Layers => points.hide(index, value as u32),
            Self::Lanes => points.hide_lanes(index, value as u32),
        }
    }
}
