use godot::classes::{Curve, Material};
use godot::prelude::*;
use splineworks_layers::{Graph, GraphPoint, SweepLayer, UvRules};
use splineworks_path::{Problem, Result};

use super::layer::spline_layer;
use super::profile::SplineProfile;
use crate::convert::{uv_mode, uv_region, vec2};
use crate::sources::Sources;

spline_layer! {
    /// A layer that draws a profile along the path: a rail, a kerb, a beam.
    pub struct SplineSweep {
        /// The cross-section. Each point's `size` scales it.
        #[export]
        profile: Option<Gd<SplineProfile>> = None,
        /// The material of the walls and caps.
        #[export]
        material: Option<Gd<Material>> = None => (hint = RESOURCE_TYPE, hint_string = "BaseMaterial3D,ShaderMaterial"),
        /// Closes the first end of a closed profile.
        #[export]
        cap_start: bool = true,
        /// Closes the last end of a closed profile.
        #[export]
        cap_end: bool = true,
        /// Shades each triangle as a facet.
        #[export]
        flat_shading: bool = false,
        /// Turns the faces inward, as for a tunnel.
        #[export]
        flip_faces: bool = false,
        /// Keeps the profile's up, and the layer's offset, vertical on slopes and banks, as for a wall or a kerb.
        #[export]
        upright: bool = false,
        /// Under a `SplineNetwork`, leaves the layer out where it would stand in a road, a path or a track that it has no
        /// junction with.
        #[export]
        keep_clear: bool = true,

        /// Multiplies the profile's width. The curve runs over the layer's length. It never goes below 0.001.
        #[export_group(name = "Shape")]
        #[export]
        scale_x: Option<Gd<Curve>> = None,
        /// Multiplies the profile's height. The curve runs over the layer's length. It never goes below 0.001.
        #[export]
        scale_y: Option<Gd<Curve>> = None,
        /// Turns the profile about its origin: 1 is a whole turn, and a positive one raises the right side. The curve runs over
        /// the layer's length.
        #[export]
        twist: Option<Gd<Curve>> = None,
        /// The cross-section that `profile` has turned into by the layer's end. It may have another number of corners.
        /// Both must be open, or closed with as many holes.
        #[export]
        end_profile: Option<Gd<SplineProfile>> = None,

        /// How the texture is laid on: one of the `UV_` constants. U runs round the section and V along the path.
        #[export_group(name = "UV", prefix = "uv_")]
        #[export]
        uv_mode: i32 = 0 => (hint = ENUM, hint_string = "True Scale,Normalized,Fit Around"),
        /// Multiplies the UVs.
        #[export]
        uv_scale: Vector2 = Vector2::ONE,
        /// Is added to the UVs.
        #[export]
        uv_offset: Vector2 = Vector2::ZERO,
        /// Turns the texture, so that U runs along the path and V round the section.
        #[export]
        uv_swap: bool = false,
        /// The strip of a trim sheet to stay in, in UVs. It goes once round the section, and repeats along the path
        /// with square texels. A size of zero is off. Round the section, it replaces `uv_mode`, `uv_scale` and
        /// `uv_offset`.
        #[export]
        uv_region: Rect2 = Rect2::default(),
    }
    api {
        /// One texture repeat a metre, so that texels are the same size on any length. A loop rounds V to whole
        /// repeats.
        #[constant]
        const UV_TRUE_SCALE: i32 = 0;
        /// U runs from 0 to 1 round the section and V from 0 to 1 along the path, for flow shaders.
        #[constant]
        const UV_NORMALIZED: i32 = 1;
        /// About one repeat a metre, rounded to whole repeats round the section so that a tiling texture has no seam.
        /// Texels are square.
        #[constant]
        const UV_FIT_AROUND: i32 = 2;
    }
}

impl SplineSweep {
    fn kind(&self, sources: &mut Sources) -> Result<SweepLayer> {
        let profile = self.profile.as_ref().ok_or_else(|| Problem::new("it has no profile."))?;
        sources.watch(profile);
        if let Some(last) = &self.end_profile {
            sources.watch(last);
        }
        Ok(SweepLayer {
            end_outline: self.end_profile.as_ref().map(|last| last.bind().sweep().outline),
            scales: [&self.scale_x, &self.scale_y].map(|curve| graph(curve.as_ref(), sources)),
            twist: graph(self.twist.as_ref(), sources),
            keep_clear: self.keep_clear,
            material: sources.material(self.material.as_ref()),
            caps: [self.cap_start, self.cap_end],
            flat_shading: self.flat_shading,
            flip_faces: self.flip_faces,
            upright: self.upright,
            uv: UvRules {
                mode: uv_mode(self.uv_mode, &mut sources.warnings),
                scale: vec2(self.uv_scale),
                offset: vec2(self.uv_offset),
                is_swapped: self.uv_swap,
                region: uv_region(self.uv_region),
            },
            ..profile.bind().sweep()
        })
    }
}

/// With the curve's whole domain as 0 to 1.
fn graph(curve: Option<&Gd<Curve>>, sources: &mut Sources) -> Graph {
    let Some(curve) = curve else { return Graph::default() };
    sources.watch(curve);
    let (first, span) = (f64::from(curve.get_min_domain()), f64::from(curve.get_domain_range()));
    let point = |index: i32| {
        let position = curve.get_point_position(index);
        let slopes = [curve.get_point_left_tangent(index), curve.get_point_right_tangent(index)];
        GraphPoint {
            at: (f64::from(position.x) - first) / span,
            value: position.y.into(),
            slopes: slopes.map(|slope| f64::from(slope) * span),
        }
    };
    Graph { points: (0..curve.get_point_count()).map(point).collect() }
}
