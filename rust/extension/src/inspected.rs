//! gdext classes cannot inherit from each other, so shared members come from macros. This one
//! declares a tool class whose properties all report their edits.

use godot::obj::WithBaseField;
use godot::prelude::*;

/// Each property is `name: Type = default`, with `=> (...)` for further `#[var]` options.
/// `name with _suffix` adds that to the names of its accessors, where a method needs the plain one.
/// After each set, the class's own `edited(property, differs)` is called.
macro_rules! inspected {
    (
        $(#[$($class_attribute:tt)*])*
        pub struct $Class:ident: $Base:ident {
            $($(#[$($attribute:tt)*])* $name:ident $(with $suffix:ident)?: $Type:ty = $default:expr $(=> ($($option:tt)*))?,)*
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
                #[var(get = [<get_ $name $($suffix)?>], set = [<set_ $name $($suffix)?>] $(, $($option)*)?)]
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
                pub fn [<get_ $name $($suffix)?>](&self) -> <$Type as Var>::PubType {
                    <$Type as Var>::var_pub_get(&self.$name)
                }

                #[func]
                fn [<set_ $name $($suffix)?>](&mut self, value: <$Type as Var>::PubType) {
                    let differs = <$Type as Var>::var_pub_get(&self.$name) != value;
                    <$Type as Var>::var_pub_set(&mut self.$name, value);
                    self.edited(stringify!($name), differs);
                }
            )*
            $($($api)*)?
        }
    }};
}
pub(crate) use inspected;

/// What a resource does after each set. Even an equal value counts, because an array that was edited
/// in place and assigned again is equal to itself.
pub trait EmitsChanged: WithBaseField<Base = Resource> {
    fn edited(&mut self, _property: &str, _differs: bool) {
        // Listeners may read the resource.
        self.base_mut().emit_changed();
    }
}

impl<T: WithBaseField<Base = Resource>> EmitsChanged for T {}
