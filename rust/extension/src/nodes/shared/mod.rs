//! All that `PipeSpline` and `MeshSpline` share. They are macros, since godot-rust cannot inherit from its own classes.

mod methods;
mod properties;
mod wiring;

pub(super) use methods::with_methods;
pub(super) use properties::spline_node;
pub(super) use wiring::wire_to_spline;
