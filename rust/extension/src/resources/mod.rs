//! The resources that describe what a spline looks like.

mod deform;
mod kit;
mod layer;
pub mod paints;
mod profile;
mod road;
mod style;
mod sweep;
mod template;
mod textured;
mod tiles;

pub use kit::PipeKit;
pub use style::SplineStyle;
pub use template::SplineTemplate;
pub(crate) use textured::textured;

/// Declares a resource that emits `changed` on every set. Even an equal value counts, because an
/// array that was edited in place and assigned again is equal to itself.
macro_rules! spline_resource {
    ($(#[$($attribute:tt)*])* class $Class:ident { $($properties:tt)* } $(api { $($api:tt)* })?) => {
        $crate::inspected::inspected! {
            $(#[$($attribute)*])*
            class $Class: Resource { $($properties)* }
            $(api { $($api)* })?
        }

        impl $Class {
            fn edited(&mut self, _differs: bool) {
                // Listeners may read the resource.
                let mut unborrowed = self.base_mut();
                unborrowed.emit_changed();
            }
        }
    };
}
pub(crate) use spline_resource;
