use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use splineworks_layers::Layer;

use super::area::SplineArea;
use super::deform::SplineDeform;
use super::ground::SplineGround;
use super::lane::SplineLane;
use super::layer_bits::LayerBits;
use super::markings::SplineMarkings;
use super::road::SplineRoad;
use super::sweep::SplineSweep;
use super::tiles::SplineTiles;
use crate::inspected::inspected;
use crate::properties::List;
use crate::sources::Sources;

const MAX_DEPTH: usize = 16;
/// Styles that each hold the next twice would otherwise make billions.
const MAX_NESTED_LAYERS: usize = 4096;

inspected! {
    /// What a `MeshSpline` draws: a list of layers on one path.
    ///
    /// A railway is one style, of ballast, sleepers and a mirrored rail. Editing a style, or anything in it,
    /// updates every spline that uses it.
    pub struct SplineStyle: Resource {
        /// Switch off to leave all its layers out, as when it is one layer of another style.
        #[export]
        enabled: bool = true,
        /// The layers. Another style counts as one. After changing the array in place from a script, assign it again
        /// or call `emit_changed()`.
        #[export]
        layers: List<Option<Gd<Resource>>> = List::default()
            => (hint = TYPE_STRING, hint_string = "24/17:SplineRoad,SplineSweep,SplineTiles,SplineDeform,SplineArea,SplineMarkings,SplineGround,SplineStyle"),
        /// What its splines join in a `SplineNetwork`: one of the `TRAFFIC_` constants.
        #[export]
        traffic: i32 = 0 => (hint = ENUM, hint_string = "Auto,Road,Rail,None"),
        /// The lanes of splines that have none of their own. Empty uses those of the first style among its `layers`
        /// that has some.
        #[export]
        lanes: Array<Option<Gd<SplineLane>>> = Array::new(),
    }

    state {
        #[var(get = _get_layer_bits, set = _set_layer_bits, usage_flags = [STORAGE])]
        _layer_bits: PhantomVar<PackedInt32Array>,
        /// As of the last time that `layers` was assigned.
        assigned_bits: LayerBits,
    }

    api {
        /// It is track if a style inside it is, or else a road if it has a `SplineRoad` layer.
        #[constant]
        const TRAFFIC_AUTO: i32 = 0;
        /// It joins roads. With no `SplineRoad` layer, its junctions are a flat patch.
        #[constant]
        const TRAFFIC_ROAD: i32 = 1;
        /// It is track: it makes turnouts and diamonds with other track, and level crossings with roads.
        #[constant]
        pub const TRAFFIC_RAIL: i32 = 2;
        /// It joins nothing, as a river or a fence does not.
        #[constant]
        const TRAFFIC_NONE: i32 = 3;

        /// The bit of a point's `hidden_layers` that hides the layer at an index. It is `1 << index` at first. Once the
        /// style has been saved, each layer keeps its bit when others are added, removed or moved. Zero if there is no such
        /// layer, or it is past the 32 that can be hidden.
        #[func]
        fn get_layer_mask(&self, index: i64) -> i64 {
            match usize::try_from(index) {
                Ok(index) if index < self.layers.0.len() => self.bits().mask(index).into(),
                _ => 0,
            }
        }

        // Sets `layers`. They keep their bits even if the style has never been saved.
        #[func]
        fn _rearrange(&mut self, layers: List<Option<Gd<Resource>>>) {
            let before = self.bits();
            self.layers = layers;
            self.assigned_bits = before.following(self.layer_ids());
            self.base_mut().emit_changed();
        }

        #[func]
        fn _get_layer_bits(&self) -> PackedInt32Array {
            self.bits().bits.as_slice().into()
        }

        #[func]
        fn _set_layer_bits(&mut self, saved: PackedInt32Array) {
            self.assigned_bits = LayerBits::from_saved(self.layer_ids(), saved.as_slice());
            self.base_mut().emit_changed();
        }

        #[func(gd_self)]
        fn _is_track(this: Gd<Self>) -> bool {
            Self::read(&this, &mut Sources::default()).traffic == Self::TRAFFIC_RAIL
        }

        #[func(gd_self)]
        fn _has_lanes(this: Gd<Self>) -> bool {
            !Self::read(&this, &mut Sources::default()).lanes.is_empty()
        }
    }
}

/// A style with the styles inside it flattened.
#[derive(Default)]
pub struct FlatStyle {
    pub layers: Vec<Layer>,
    /// A track inside turns this from auto to rail.
    pub traffic: i32,
    /// Those of the first style that has any, from the outermost in.
    pub lanes: Array<Option<Gd<SplineLane>>>,
}

impl SplineStyle {
    pub fn read(style: &Gd<Self>, sources: &mut Sources) -> FlatStyle {
        let flat = FlatStyle { traffic: style.bind().traffic, ..FlatStyle::default() };
        let mut flattener = Flattener { sources, flat, open: Vec::new(), nested: 0 };
        flattener.add_style(style, "", None);
        flattener.flat
    }

    /// The names of the bits that hide its layers, as the inspector takes them.
    pub fn flag_names(&self) -> GString {
        let (bits, mut names) = (self.bits(), Vec::new());
        for (index, layer) in self.layers.0.iter_shared().enumerate().filter(|(index, _)| bits.mask(*index) != 0) {
            let title = layer.as_ref().map(title).unwrap_or_default().replace([',', ':'], " ");
            names.push(format!("{index} {title}:{}", bits.mask(index)));
        }
        names.join(",").as_str().into()
    }

    fn layer_ids(&self) -> Vec<Option<InstanceId>> {
        self.layers.0.iter_shared().map(|layer| Some(layer?.instance_id())).collect()
    }

    /// No scene can hold masks for a style that has no path, so one that a script builds up has its bits in order.
    fn bits(&self) -> LayerBits {
        if self.base().get_path().is_empty() && self.assigned_bits.is_in_order() {
            LayerBits::in_order(self.layer_ids())
        } else {
            self.assigned_bits.following(self.layer_ids())
        }
    }

    fn edited(&mut self, _property: &str, _differs: bool) {
        self.assigned_bits = self.bits();
        self.base_mut().emit_changed();
    }
}

#[godot_api]
impl IResource for SplineStyle {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name == "_layer_bits" && self.bits().is_in_order() {
            property.usage = PropertyUsageFlags::NONE;
        }
    }
}

fn title(layer: &Gd<Resource>) -> String {
    let file = Some(layer.get_path()).filter(|path| !path.contains("::")).unwrap_or_default().get_file();
    [layer.get_name(), file].into_iter().find(|name| !name.is_empty()).unwrap_or_else(|| layer.get_class()).to_string()
}

struct Flattener<'a> {
    sources: &'a mut Sources,
    flat: FlatStyle,
    /// The styles that are being read, from the outermost in.
    open: Vec<InstanceId>,
    /// How many layers have been met inside inner styles.
    nested: usize,
}

impl Flattener<'_> {
    /// `prefix` goes before its messages. All the layers of an inner style have its one `mask`.
    fn add_style(&mut self, style: &Gd<SplineStyle>, prefix: &str, mask: Option<u32>) {
        self.sources.watch(style);
        if !style.bind().enabled {
            return;
        }
        if self.flat.traffic == SplineStyle::TRAFFIC_AUTO && style.bind().traffic == SplineStyle::TRAFFIC_RAIL {
            self.flat.traffic = SplineStyle::TRAFFIC_RAIL;
        }
        if self.flat.lanes.is_empty() {
            self.flat.lanes = style.bind().lanes.clone();
        }
        let (resources, bits) = (style.bind().layers.0.clone(), style.bind().bits());
        self.nested += if mask.is_some() { resources.len() } else { 0 };
        if self.open.contains(&style.instance_id()) {
            return self.sources.warnings.warn(format!("{prefix}the style contains itself, so it is left out here."));
        }
        if self.open.len() >= MAX_DEPTH || self.nested > MAX_NESTED_LAYERS {
            return self.sources.warnings.warn(format!("Styles inside styles may go {MAX_DEPTH} deep and hold {MAX_NESTED_LAYERS} layers. The rest are left out."));
        }
        if resources.is_empty() {
            self.sources.warnings.warn(format!("{prefix}The style has no layers. Add one to its layers array."));
        }
        self.open.push(style.instance_id());
        for (resource, index) in resources.iter_shared().zip(0..) {
            let slot = format!("{prefix}Layer {index}");
            match resource {
                Some(resource) => self.add_layer(&resource, &slot, mask.unwrap_or(bits.mask(index))),
                None => self.sources.warnings.warn(format!("{slot} is an empty slot.")),
            }
        }
        self.open.pop();
    }

    fn add_layer(&mut self, resource: &Gd<Resource>, slot: &str, mask: u32) {
        let name = format!("{slot} ({})", title(resource));
        // Not `DynGd`: gdext's lookup of a class's traits takes a lock that panics when two threads meet there.
        let layer = match_class! { resource.clone(),
            style @ SplineStyle => return self.add_style(&style, &format!("{name}: "), Some(mask)),
            road @ SplineRoad => road.bind().layer(name, mask, self.sources),
            sweep @ SplineSweep => sweep.bind().layer(name, mask, self.sources),
            tiles @ SplineTiles => tiles.bind().layer(name, mask, self.sources),
            deform @ SplineDeform => deform.bind().layer(name, mask, self.sources),
            area @ SplineArea => area.bind().layer(name, mask, self.sources),
            markings @ SplineMarkings => markings.bind().layer(name, mask, self.sources),
            ground @ SplineGround => ground.bind().layer(name, mask, self.sources),
            other => {
                self.sources.warnings.warn(format!("{slot} is a {}, which is not a layer type.", other.get_class()));
                None
            },
        };
        if layer.is_some()
            && let Ok(deform) = resource.clone().try_cast::<SplineDeform>()
        {
            self.sources.watch_slider(resource, self.flat.layers.len(), &deform.bind().slider);
        } else {
            self.sources.watch(resource);
        }
        self.flat.layers.extend(layer);
    }
}
