use std::sync::Arc;

use godot::classes::Material;
use godot::prelude::*;
use splineworks_layers::{Layer, MarkingsLayer, Placing};

use crate::inspected::{EmitsChanged, inspected};
use crate::sources::Sources;

inspected! {
    /// A layer that paints the lines between a road's lanes, as many as the spline has.
    ///
    /// It lies on the style's `SplineRoad`, and never collides. In a `SplineNetwork` it paints the junctions too. The
    /// middle line is unbroken unless there is just one lane each way.
    pub struct SplineMarkings: Resource {
        /// Switch off to leave the layer out without losing its settings.
        #[export]
        enabled: bool = true,
        /// The material of the paint. UVs are in metres. The paint lies 12 mm above the road. `road_paint.tres` also
        /// draws it a little nearer, so that it does not flicker far away.
        #[export]
        material: Option<Gd<Material>> = None => (hint = RESOURCE_TYPE, hint_string = "BaseMaterial3D,ShaderMaterial"),
        /// The width of a line.
        #[export(range = (0.01, 2.0, 0.01, suffix = "m"))]
        line_width: f64 = 0.12,
        /// The length of a dash. Dashes are fitted between the junctions.
        #[export(range = (0.1, 20.0, 0.01, or_greater, suffix = "m"))]
        dash_length: f64 = 2.0,
        /// The length between two dashes. Zero makes every line unbroken.
        #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m"))]
        dash_gap: f64 = 4.0,
        /// Adds an unbroken line along each edge.
        #[export]
        edge_lines: bool = false,
        /// Adds a crossing for people where the road enters a junction. The main road of a tee has none, and nor has an
        /// arm with no room.
        #[export]
        crossings: bool = false,
    }
}

impl SplineMarkings {
    pub fn layer(&self, name: String, mask: u32, sources: &mut Sources) -> Option<Layer> {
        let Self { line_width, dash_length, dash_gap, edge_lines, crossings, .. } = *self;
        let material = sources.material(self.material.as_ref());
        let kind = MarkingsLayer { material, line_width, dash_length, dash_gap, edge_lines, crossings };
        self.enabled.then(|| Layer { name, mask, placing: Placing::default(), kind: Arc::new(kind) })
    }
}
