use godot::classes::Material;
use godot::prelude::*;
use splineworks_geometry::{Problem, Result, SweepLayer};

use super::layer::spline_layer;
use super::profile::SplineProfile;
use super::textured;
use crate::spline::Sources;

textured! { spline_layer! {
    /// A layer that draws a profile along the path: a rail, a kerb, a beam.
    class SplineSweep {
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
    }
}}

impl SplineSweep {
    fn kind(&self, sources: &mut Sources) -> Result<SweepLayer> {
        let profile = self.profile.as_ref().ok_or_else(|| Problem::new("it has no profile."))?;
        sources.watch(profile);
        Ok(SweepLayer {
            material: sources.material(self.material.as_ref()),
            caps: [self.cap_start, self.cap_end],
            flat_shading: self.flat_shading,
            flip_faces: self.flip_faces,
            uv: self.uv_rules(sources),
            ..profile.bind().sweep()
        })
    }
}
