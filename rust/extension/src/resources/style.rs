use godot::obj::{Bounds, bounds};
use godot::prelude::*;
use splineworks_geometry::Layer;

use super::deform::SplineDeform;
use super::layer::LayerResource;
use super::road::SplineRoad;
use super::sweep::SplineSweep;
use super::tiles::SplineTiles;
use crate::inspected::{EmitsChanged, inspected};
use crate::properties::List;
use crate::sources::Sources;

/// Reads a resource as one type of layer. None if it is of another.
type Read = fn(&Gd<Resource>, &str, &mut Sources) -> Option<Option<Layer>>;

/// Casts, because gdext's own lookup of a class's traits takes a lock that panics when two threads meet there.
const LAYER_TYPES: [Read; 4] =
    [read_as::<SplineRoad>, read_as::<SplineSweep>, read_as::<SplineTiles>, read_as::<SplineDeform>];

fn read_as<T>(resource: &Gd<Resource>, name: &str, sources: &mut Sources) -> Option<Option<Layer>>
where
    T: LayerResource + Inherits<Resource> + Bounds<Declarer = bounds::DeclUser>,
{
    Some(resource.clone().try_cast::<T>().ok()?.bind().layer(name.into(), sources))
}

inspected! {
    /// What a `MeshSpline` draws: a list of layers on one path.
    ///
    /// A railway is one style, of ballast, sleepers and a mirrored rail. Editing a style, or anything in it,
    /// updates every spline that uses it.
    pub struct SplineStyle: Resource {
        /// The layers. After changing the array in place from a script, assign it again or call `emit_changed()`.
        #[export]
        layers: List<Option<Gd<Resource>>> = List::default(),
    }
}

impl SplineStyle {
    pub fn read(style: &Gd<Self>, sources: &mut Sources) -> Vec<Layer> {
        sources.watch(style);
        let resources = style.bind().layers.0.clone();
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

            let name = format!("Layer {index} ({})", if given.is_empty() { &class } else { &given });
            LAYER_TYPES.iter().find_map(|read| read(&resource, &name, sources)).unwrap_or_else(|| {
                sources.warnings.say(format!("Layer {index} is a {class}, which is not a layer type."));
                None
            })
        };
        resources.iter_shared().enumerate().filter_map(read).collect()
    }
}
