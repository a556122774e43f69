use godot::classes::Material;
use godot::prelude::*;
use splineworks_layers::RoadLayer;
use splineworks_path::Result;

use super::layer::spline_layer;
use crate::convert::vec3s;
use crate::sources::Sources;

spline_layer! {
    /// A layer that draws a strip as wide as the spline: a road, a footpath, a stunt track.
    ///
    /// It follows each point's width and bank, and lies on the spline's terrain.
    pub struct SplineRoad {
        /// The material of the top.
        #[export]
        top_material: Option<Gd<Material>> = None => (hint = RESOURCE_TYPE, hint_string = "BaseMaterial3D,ShaderMaterial"),
        /// The material of the underside, sides and skirts. Setting it adds an underside even with no thickness.
        #[export]
        bottom_material: Option<Gd<Material>> = None => (hint = RESOURCE_TYPE, hint_string = "BaseMaterial3D,ShaderMaterial"),
        /// Takes the place of `top_material` in a `SplineNetwork`'s junctions, whose UVs follow X and Z. Set it if the top
        /// has lines painted on it.
        #[export]
        junction_material: Option<Gd<Material>> = None => (hint = RESOURCE_TYPE, hint_string = "BaseMaterial3D,ShaderMaterial"),
        /// The distance along the path that one repeat of a texture covers. A loop rounds it to fit, and so
        /// does each independent chunk.
        #[export(range = (0.01, 50.0, 0.01, or_greater, suffix = "m"))]
        texture_length: f64 = 4.0,
        /// Shades each triangle as a facet.
        #[export]
        flat_shading: bool = false,

        /// The top, from left to right, as (across, up, u). Across 0 and 1 are the edges, and values beyond them
        /// make verges and kerbs. Up is in metres, and u is the texture coordinate. Empty is flat.
        #[export_group(name = "Shape")]
        #[export]
        cross_section: PackedVector3Array = PackedVector3Array::new(),
        /// How far the middle is arched above the edges.
        #[export(range = (-1.0, 1.0, 0.001, or_greater, or_less, suffix = "m"))]
        crown: f64 = 0.0,
        /// The number of columns added between the edges. A crown uses at least seven.
        #[export(range = (0.0, 256.0))]
        width_subdivisions: i64 = 3,
        /// Makes a closed slab this deep below the top's lowest point.
        #[export(range = (0.0, 2.0, 0.001, or_greater, suffix = "m"))]
        thickness: f64 = 0.0,
        /// Hangs a skirt this deep from both edges, to hide gaps against the ground.
        #[export(range = (0.0, 5.0, 0.001, or_greater, suffix = "m"))]
        skirt_depth: f64 = 0.0,
    }
}

impl SplineRoad {
    fn kind(&self, sources: &mut Sources) -> Result<RoadLayer> {
        Ok(RoadLayer {
            cross_section: vec3s(&self.cross_section),
            crown: self.crown,
            width_subdivisions: self.width_subdivisions,
            thickness: self.thickness,
            skirt_depth: self.skirt_depth,
            texture_length: self.texture_length,
            top_material: sources.material(self.top_material.as_ref()),
            bottom_material: self.bottom_material.as_ref().map(|material| sources.material(Some(material))),
            junction_material: self.junction_material.as_ref().map(|material| sources.material(Some(material))),
            flat_shading: self.flat_shading,
        })
    }
}
