use godot::prelude::*;
use splineworks_geometry::Layer;

use super::layer::LayerResource;
use super::spline_resource;
use crate::spline::Sources;

spline_resource! {
    /// What a `MeshSpline` draws: a list of layers on one path.
    ///
    /// A railway is one style, of ballast, sleepers and a mirrored rail. Editing a style, or anything in it,
    /// updates every spline that uses it.
    class SplineStyle {
        /// The layers. After changing the array in place from a script, assign it again or call `emit_changed()`.
        #[export]
        layers: Array<Option<Gd<Resource>>> = Array::new(),
    }
}

impl SplineStyle {
    pub fn read(style: &Gd<Self>, sources: &mut Sources) -> Vec<Layer> {
        sources.watch(style);
        let resources = style.bind().layers.clone();
        if resources.is_empty() {
            sources.warnings.say("The style has no layers. Add one to its layers array.");
        }
        let read = |(index, resource): (usize, Option<Gd<Resource>>)| {
            let Some(resource) = resource else {
                sources.warnings.say(format!("Layer {index} is an empty slot."));
                return None;
            };
            sources.watch(&resource);
            let (class, given) = (resource.get_class(), resource.get_name());
            let Ok(layer) = resource.try_dynify::<dyn LayerResource>() else {
                sources.warnings.say(format!("Layer {index} is a {class}, which is not a layer type."));
                return None;
            };
            let name = format!("Layer {index} ({})", if given.is_empty() { class } else { given });
            layer.dyn_bind().layer(name, sources)
        };
        resources.iter_shared().enumerate().filter_map(read).collect()
    }
}
