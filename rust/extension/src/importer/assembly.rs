//! Makes an import's nodes, one street at a time.

use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use splineworks_maps::{Map, Street};

use super::markers;
use super::options::Options;
use super::style_cache::StyleCache;
use crate::convert::{packed_vector3s, vector3};
use crate::network::IMPORT_WARNINGS;
use crate::nodes::{MeshSpline, SplineNetwork};
use crate::resources::SplineLane;

const STREETS_JOINED_AT_ONCE: usize = 200;

/// Dropping it early frees what it has made.
pub struct Assembly {
    map: Map,
    options: Options,
    style_cache: StyleCache,
    network: Option<Gd<SplineNetwork>>,
    streets: Vec<InstanceId>,
    names: Names,
}

/// Gives children unique names. The engine's own search for one takes longer with each name that is taken.
#[derive(Default)]
pub struct Names {
    taken: FxHashSet<String>,
    counts: FxHashMap<String, usize>,
}

impl Names {
    pub fn adopt(&mut self, network: &mut Gd<SplineNetwork>, mut child: Gd<Node>, name: &str) {
        let name = GString::from(name).validate_node_name().to_string();
        let count = self.counts.entry(name.clone()).or_default();
        loop {
            *count += 1;
            let numbered = if *count == 1 { name.clone() } else { format!("{name} {count}") };
            if self.taken.insert(numbered.clone()) {
                child.set_name(&numbered);
                break;
            }
        }
        network.add_child(&child);
        child.set_owner(&*network);
    }
}

impl Assembly {
    /// The map must have been raised.
    pub fn new(map: Map, options: Options) -> Self {
        let mut network = SplineNetwork::new_alloc();
        network.set_name(&if options.name.is_empty() { "Map".into() } else { options.name.clone() });
        network.set("left_hand_traffic", &options.keeps_left.unwrap_or(map.keeps_left).to_variant());
        network.set_meta("origin", &PackedFloat64Array::from([map.origin.latitude, map.origin.longitude]).to_variant());
        network.set_meta("credit", &map.credit.to_variant());
        let line = |line: Vec<glam::DVec3>| line.iter().map(|point| vector3(point.as_vec3())).collect();
        let banned_routes: Array<PackedVector3Array> = map.banned_routes().map(line).collect();
        network.set("banned_routes", &banned_routes.to_variant());
        let (style_cache, streets, names) = Default::default();
        Self { map, options, style_cache, network: Some(network), streets, names }
    }

    pub fn fraction(&self) -> f32 {
        self.streets.len() as f32 / self.map.street_count() as f32
    }

    /// Joins the streets so far, now and then. The markers need every junction, and finding them all at once cannot be cancelled.
    pub fn join_some(&self) {
        if let Some(network) = &self.network
            && self.map.has_controls()
            && self.streets.len().is_multiple_of(STREETS_JOINED_AT_ONCE)
        {
            SplineNetwork::network_of(network).read_all();
        }
    }

    /// Adds one street. The call after the last street adds the junction markers, and returns the network.
    pub fn advance(&mut self) -> Option<Gd<SplineNetwork>> {
        let network = self.network.as_mut()?;
        if self.streets.len() == self.map.street_count() {
            markers::add(network, &mut self.map, &self.streets, &mut self.names);
            let warnings: PackedStringArray =
                self.map.warnings().iter().map(|text| GString::from(&text.replace('\0', ""))).collect();
            if !warnings.is_empty() {
                network.set_meta(IMPORT_WARNINGS, &warnings.to_variant());
            }
            return self.network.take();
        }
        let street = self.map.street(self.streets.len());
        let mut spline = spline_of(&street);
        spline.set("style", &self.style_cache.style(&street.traits, &self.options).to_variant());
        let lanes = street.lanes(self.options.keeps_left.unwrap_or(self.map.keeps_left));
        if !lanes.is_empty() {
            spline
                .set("lanes", &lanes.iter().map(|lane| Some(SplineLane::of(lane))).collect::<Array<_>>().to_variant());
        }
        spline.set("collision_enabled", &self.options.collision.to_variant());
        self.streets.push(spline.instance_id());
        self.names.adopt(network, spline.upcast(), &street.name);
        None
    }
}

impl Drop for Assembly {
    fn drop(&mut self) {
        if let Some(network) = self.network.take() {
            network.free();
        }
    }
}

fn spline_of(street: &Street) -> Gd<MeshSpline> {
    let (mut spline, mut tags) = (MeshSpline::new_alloc(), VarDictionary::new());
    let properties = [
        ("position", vector3(street.origin.as_vec3()).to_variant()),
        ("curve_type", MeshSpline::CURVE_ROUNDED.to_variant()),
        ("closed", street.closed.to_variant()),
        ("points", packed_vector3s(&street.points).to_variant()),
        ("point_corner_radii", PackedFloat32Array::from(&street.radii[..]).to_variant()),
        ("width", street.traits.width.to_variant()),
        ("lanes_forward", street.traits.lanes[0].to_variant()),
        ("lanes_backward", street.traits.lanes[1].to_variant()),
        ("join_ids", PackedInt64Array::from(&street.joins[..]).to_variant()),
    ];
    properties.iter().for_each(|(name, value)| spline.set(*name, value));
    // The engine's strings end at a zero, and it complains of one.
    street.tags.iter().for_each(|(key, value)| tags.set(&*key.replace('\0', ""), &*value.replace('\0', "")));
    spline.set_meta("tags", &tags.to_variant());
    spline
}
