//! Types of property that behave as the engine's own do.

use std::marker::PhantomData;

use godot::meta::conv::ByValue;
use godot::meta::error::ConvertError;
use godot::meta::shape::GodotShape;
use godot::meta::{ClassId, Element, GodotImmutable};
use godot::obj::{Bounds, bounds};
use godot::prelude::*;
use godot::register::property::{Export, SimpleVar, Var};

/// A typed array property that also takes an untyped array, as the engine's own do.
#[derive(Clone, Debug, PartialEq)]
pub struct List<T: Element>(pub Array<T>);

impl<T: Element> Default for List<T> {
    fn default() -> Self {
        Self(Array::new())
    }
}

impl<T: Element> GodotConvert for List<T> {
    type Via = AnyArray;

    fn godot_shape() -> GodotShape {
        Array::<T>::godot_shape()
    }
}

impl<T: Element> ToGodot for List<T> {
    type Pass = ByValue;

    fn to_godot(&self) -> AnyArray {
        self.0.clone().upcast_any_array()
    }
}

impl<T: Element> FromGodot for List<T> {
    fn try_from_godot(given: AnyArray) -> Result<Self, ConvertError> {
        given.try_cast_array().map(Self).or_else(|given| {
            let typed = Array::<T>::new();
            typed.to_variant().call("assign", &[given.to_variant()]);
            if typed.len() != given.len() {
                return Err(ConvertError::new("the array holds an element of another type"));
            }
            Ok(Self(typed))
        })
    }
}

impl<T: Element + Clone> SimpleVar for List<T> {}

impl<T: Element + Clone> Export for List<T> {}

/// A dictionary argument that may be left out, which gdext does not allow of its own type.
#[derive(Clone, Debug, Default)]
pub struct Settings(pub VarDictionary);

impl GodotConvert for Settings {
    type Via = AnyDictionary;

    fn godot_shape() -> GodotShape {
        VarDictionary::godot_shape()
    }
}

impl ToGodot for Settings {
    type Pass = ByValue;

    fn to_godot(&self) -> AnyDictionary {
        self.0.clone().upcast_any_dictionary()
    }
}

impl FromGodot for Settings {
    fn try_from_godot(given: AnyDictionary) -> Result<Self, ConvertError> {
        Ok(Self(given.iter_shared().collect()))
    }
}

// SAFETY: the only default is an empty dictionary that is read-only, so threads can share it.
unsafe impl GodotImmutable for Settings {
    fn into_runtime_immutable(self) -> Self {
        Self(self.0.into_read_only())
    }
}

/// A node property that reads as null once the node is freed, or has been taken out of the tree to be freed.
pub struct NodeRef<T> {
    id: Option<InstanceId>,
    class: PhantomData<fn() -> T>,
}

impl<T: Inherits<Node>> NodeRef<T> {
    pub const NONE: Self = Self { id: None, class: PhantomData };

    pub fn get(&self) -> Option<Gd<T>> {
        Gd::<T>::try_from_instance_id(self.id?).ok().filter(|node| !is_discarded(node.upcast_ref()))
    }

    pub fn is_set(&self) -> bool {
        self.id.is_some()
    }

    pub fn was_freed(&self) -> bool {
        self.id.is_some() && self.get().is_none()
    }
}

/// A scene that is packed before the frame ends has no path to such a node.
fn is_discarded(node: &Node) -> bool {
    if node.is_inside_tree() {
        return false;
    }
    match std::iter::successors(node.get_parent(), |above| above.get_parent()).last() {
        Some(top) => top.is_queued_for_deletion(),
        None => node.is_queued_for_deletion(),
    }
}

impl<T> Clone for NodeRef<T> {
    fn clone(&self) -> Self {
        Self { id: self.id, class: PhantomData }
    }
}

impl<T: Inherits<Node>> GodotConvert for NodeRef<T> {
    type Via = Option<Gd<T>>;

    fn godot_shape() -> GodotShape {
        Self::Via::godot_shape()
    }
}

impl<T: Inherits<Node>> Var for NodeRef<T> {
    type PubType = Option<Gd<T>>;

    fn var_get(field: &Self) -> Self::Via {
        field.get()
    }

    fn var_set(field: &mut Self, node: Self::Via) {
        field.id = node.map(|node| node.instance_id());
    }

    fn var_pub_get(field: &Self) -> Self::PubType {
        Self::var_get(field)
    }

    fn var_pub_set(field: &mut Self, node: Self::PubType) {
        Self::var_set(field, node);
    }
}

impl<T: Inherits<Node> + Bounds<Exportable = bounds::Yes>> Export for NodeRef<T> {
    fn as_node_class() -> Option<ClassId> {
        Some(T::class_id())
    }
}
