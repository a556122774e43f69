//! What a script asks of an import.

use godot::classes::ResourceUid;
use godot::prelude::*;
use splineworks_maps::{Group, LatLon, Rules};
use splineworks_path::{Problem, Result};

use crate::resources::{SplineMapClass, SplineMapRules, SplineStyle};

const NAMES: [&str; 8] = ["roads", "railways", "paths", "origin", "left_hand_traffic", "rules", "style", "terrain"];
/// The addon's folder may have been moved.
const USUAL_RULES: [&str; 2] = ["uid://bxfuyqm3v3w68", "res://addons/splineworks/presets/maps/rules.tres"];

pub struct Options {
    /// For the network.
    pub name: GString,
    pub rules: Rules,
    /// As `rules` numbers them.
    pub classes: Vec<Gd<SplineMapClass>>,
    pub style: Option<Gd<SplineStyle>>,
    pub terrain: Option<InstanceId>,
    pub keeps_left: bool,
}

fn option<T: FromGodot>(given: &VarDictionary, name: &str, kind: &str) -> Result<Option<T>> {
    let value = given.get(name).filter(|value| !value.is_nil());
    value
        .map(|it| it.try_to_relaxed().map_err(|_| Problem::new(format!("the option {name} must be {kind}."))))
        .transpose()
}

impl Options {
    pub fn read(given: &VarDictionary, path: &GString) -> Result<Self> {
        if let Some(unknown) = given.keys_shared().map(|key| key.to_string()).find(|key| !NAMES.contains(&&**key)) {
            return Err(Problem::new(format!("there is no option {unknown}. There are {}.", NAMES.join(", "))));
        }
        let flag = |name: &str, usual: bool| option(given, name, "true or false").map(|flag| flag.unwrap_or(usual));
        let mut groups = Vec::new();
        for (group, name) in [Group::Roads, Group::Railways, Group::Paths].into_iter().zip(NAMES) {
            groups.extend(flag(name, group != Group::Paths)?.then_some(group));
        }
        let rules: Gd<SplineMapRules> = option(given, "rules", "a SplineMapRules")?.map_or_else(usual_rules, Ok)?;
        let classes: Vec<_> = rules.bind().classes.0.iter_shared().flatten().collect();
        let origin =
            given.get("origin").filter(|origin| !origin.is_nil()).map(|origin| degrees(&origin)).transpose()?;
        Ok(Self {
            name: path.get_file().get_slice(".", 0).unwrap_or_default().validate_node_name(),
            rules: Rules { classes: classes.iter().map(|class| class.bind().read()).collect(), groups, origin },
            classes,
            style: option(given, "style", "a SplineStyle")?,
            terrain: option::<Gd<Node>>(given, "terrain", "a node")?.map(|node| node.instance_id()),
            keeps_left: flag("left_hand_traffic", false)?,
        })
    }
}

fn usual_rules() -> Result<Gd<SplineMapRules>> {
    let is_known = ResourceUid::singleton().has_id(ResourceUid::singleton().text_to_id(USUAL_RULES[0]));
    try_load(USUAL_RULES[usize::from(!is_known)])
        .map_err(|_| Problem::new("the preset maps/rules.tres is missing. Give the option rules."))
}

/// A `Vector2` holds them only to about half a metre.
fn degrees(origin: &Variant) -> Result<LatLon> {
    let rough = origin.try_to_relaxed::<Vector2>().ok().map(|it| [it.x, it.y].map(f64::from));
    let exact = || {
        let numbers = origin.try_to_relaxed::<PackedFloat64Array>().ok()?;
        numbers.as_slice().try_into().ok()
    };
    let degrees =
        rough.or_else(exact).filter(|[latitude, longitude]| latitude.abs() <= 90.0 && longitude.abs() <= 180.0);
    degrees
        .map(|[latitude, longitude]| LatLon { latitude, longitude })
        .ok_or_else(|| Problem::new("the option origin must be a latitude and a longitude, in a Vector2 or an array."))
}
