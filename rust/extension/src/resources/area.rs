use godot::classes::Material;
use godot::prelude::*;
use splineworks_layers::AreaLayer;
use splineworks_path::Result;

use super::layer::spline_layer;
use crate::sources::Sources;

spline_layer! {
    /// A layer that fills a closed spline: a floor, a pond, a car park.
    ///
    /// The outline may be concave, and need not be flat. It shares its edge with the style's other layers, and lies on
    /// the terrain if the spline does. With a `SplineGround` layer, the ground under it is shaped too. A draped area's
    /// inside has a vertex every `terrain_spacing`, and at most 400 along a side. `terrain_level_across` drapes only
    /// its outline. A straight edge stands in for a part that is trimmed or hidden.
    pub struct SplineArea {
        /// The material of all its faces.
        #[export]
        material: Option<Gd<Material>> = None => (hint = RESOURCE_TYPE, hint_string = "BaseMaterial3D,ShaderMaterial"),
        /// Above zero, it is a closed slab that reaches this far below its surface.
        #[export(range = (0.0, 5.0, 0.001, or_greater, suffix = "m"))]
        thickness: f64 = 0.0,
        /// The length in which the texture repeats, as seen from above.
        #[export(range = (0.01, 50.0, 0.01, or_greater, suffix = "m"))]
        texture_length: f64 = 1.0,
    }
}

impl SplineArea {
    #[expect(clippy::unnecessary_wraps, reason = "other layers can refuse")]
    fn kind(&self, sources: &mut Sources) -> Result<AreaLayer> {
        let material = sources.material(self.material.as_ref());
        Ok(AreaLayer { material, thickness: self.thickness, texture_length: self.texture_length })
    }
}
