//! What every layer of a style has.

/// Declares a layer resource with its own properties, then the shared ones.
/// The class provides `kind`, which reads its own properties.
macro_rules! spline_layer {
    ($(#[$($attribute:tt)*])* pub struct $Class:ident { $($properties:tt)* } $(state { $($state:tt)* })? $(api { $($api:tt)* })?) => {
        #[allow(unused_imports, reason = "a layer may have an `edited` of its own")]
        use $crate::inspected::EmitsChanged as _;

        $crate::inspected::inspected! {
            $(#[$($attribute)*])*
            pub struct $Class: Resource {
                /// Switch off to leave the layer out without losing its settings.
                #[export]
                enabled: bool = true,

                $($properties)*

                /// Moves the layer to the right and up, in metres.
                #[export_group(name = "Placing")]
                #[export]
                offset: Vector2 = Vector2::ZERO,
                /// Where the layer sits on the spline's width: 0 is the left edge and 1 the right.
                #[export(range = (0.0, 1.0, 0.001, or_greater, or_less))]
                across: f64 = 0.5,
                /// Adds a mirrored copy on the other side of the path.
                #[export]
                mirror: bool = false,
                /// Without `mirror`, draws the mirrored copy in place of the layer itself.
                #[export]
                other_side: bool = false,
                /// The fraction of the path's length at which the layer starts.
                #[export(range = (0.0, 1.0, 0.001))]
                from_ratio: f64 = 0.0,
                /// The fraction of the path's length at which the layer ends.
                #[export(range = (0.0, 1.0, 0.001))]
                to_ratio: f64 = 1.0,
                /// Includes the layer in the spline's collision, when that is enabled.
                #[export_group(name = "Collision")]
                #[export]
                collide: bool = true,
                /// The layer's collider has this as its metadata `surface_name`, so that a wheel can tell what it is on.
                #[export]
                surface_name: GString = GString::new(),
                /// The friction and bounce of the layer's collider. Empty uses the spline's.
                #[export]
                physics_material: Option<Gd<godot::classes::PhysicsMaterial>> = None,
            }
            $(state { $($state)* })?
            $(api { $($api)* })?
        }

        impl $Class {
            /// None if the layer is switched off, or has nothing to draw.
            pub fn layer(&self, name: String, mask: u32, sources: &mut $crate::sources::Sources) -> Option<splineworks_layers::Layer> {
                if !self.enabled {
                    return None;
                }
                let kind = self.kind(sources).map_err(|problem| sources.warnings.add(problem.within(&name))).ok()?;
                let placing = splineworks_layers::Placing {
                    offset: $crate::convert::vec2(self.offset),
                    across: self.across as f32,
                    mirror: self.mirror,
                    other_side: self.other_side,
                    ratios: splineworks_path::Interval::new(self.from_ratio, self.to_ratio),
                    collide: self.collide,
                    body: sources.body($crate::sources::Surface { name: self.surface_name.clone(), material: self.physics_material.clone(), layers: None }),
                };
                Some(splineworks_layers::Layer { name, mask, placing, kind: std::sync::Arc::new(kind) })
            }
        }
    };
}
pub(crate) use spline_layer;
