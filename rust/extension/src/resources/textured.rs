//! The UV controls that pipes and sweeps share.

/// Passes a class on to another of the declaring macros, with the UV controls added.
macro_rules! textured {
    ($declare:ident! { $(#[$($attribute:tt)*])* class $Class:ident { $($properties:tt)* } $(api { $($api:tt)* })? }) => {
        $declare! {
            $(#[$($attribute)*])*
            class $Class {
                $($properties)*

                /// How the texture is laid on: one of the `UV_` constants. U runs round the section and V along the path.
                #[export_group(name = "UV", prefix = "uv_")]
                #[export]
                uv_mode: i32 = 0 => (hint = ENUM, hint_string = "True Scale,Normalized"),
                /// Multiplies the UVs.
                #[export]
                uv_scale: Vector2 = Vector2::ONE,
                /// Is added to the UVs.
                #[export]
                uv_offset: Vector2 = Vector2::ZERO,
            }
            api {
                $($($api)*)?

                /// One texture repeat a metre, so that texels are the same size on any length.
                #[constant]
                const UV_TRUE_SCALE: i32 = 0;
                /// U runs from 0 to 1 round the section and V from 0 to 1 along the path, for flow shaders.
                #[constant]
                const UV_NORMALIZED: i32 = 1;
            }
        }

        impl $Class {
            fn uv_rules(&self, sources: &mut $crate::spline::Sources) -> splineworks_geometry::UvRules {
                splineworks_geometry::UvRules {
                    normalized: $crate::convert::choice("uv_mode", self.uv_mode, &[false, true], &mut sources.warnings),
                    scale: $crate::convert::vec2(self.uv_scale),
                    offset: $crate::convert::vec2(self.uv_offset),
                }
            }
        }
    };
}
pub(crate) use textured;
