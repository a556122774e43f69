//! gdext classes cannot inherit from each other, so shared members come from macros. This is the
//! one beneath the others: it declares a tool class whose properties all report their edits.

use std::marker::PhantomData;

use godot::meta::ClassId;
use godot::meta::shape::GodotShape;
use godot::obj::{Bounds, bounds};
use godot::prelude::*;
use godot::register::property::{Export, Var};

/// Each property is `name: Type = default`, with `=> (...)` for further `#[var]` options.
/// After each set, the class's own `edited(differs)` is called.
macro_rules! inspected {
    (
        $(#[$($class_attribute:tt)*])*
        class $Class:ident: $Base:ident {
            $($(#[$($attribute:tt)*])* $name:ident: $Type:ty = $default:expr $(=> ($($option:tt)*))?,)*
        }
        $(state { $($state:tt)* })?
        $(api { $($api:tt)* })?
    ) => { pastey::paste! {
        $(#[$($class_attribute)*])*
        #[derive(GodotClass)]
        #[class(tool, init, base = $Base)]
        pub struct $Class {
            $(
                $(#[$($attribute)*])*
                #[var(set = [<set_ $name>] $(, $($option)*)?)]
                #[init(val = $default)]
                pub $name: $Type,
            )*
            $($($state)*)?
            base: Base<$Base>,
        }

        #[godot_api]
        impl $Class {
            $(
                #[func]
                fn [<set_ $name>](&mut self, value: <$Type as Var>::PubType) {
                    let differs = <$Type as Var>::var_pub_get(&self.$name) != value;
                    <$Type as Var>::var_pub_set(&mut self.$name, value);
                    self.edited(differs);
                }
            )*
            $($($api)*)?
        }
    }};
}
pub(crate) use inspected;

/// A node property that reads as null once the node is freed.
pub struct NodeRef<T> {
    id: Option<InstanceId>,
    class: PhantomData<fn() -> T>,
}

impl<T: Inherits<Node>> NodeRef<T> {
    pub const NONE: Self = Self { id: None, class: PhantomData };

    pub fn get(&self) -> Option<Gd<T>> {
        Gd::try_from_instance_id(self.id?).ok()
    }

    pub fn is_set(&self) -> bool {
        self.id.is_some()
    }

    pub fn was_freed(&self) -> bool {
        self.id.is_some() && self.get().is_none()
    }
}

impl<T: Inherits<Node>> Default for NodeRef<T> {
    fn default() -> Self {
        Self::NONE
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
