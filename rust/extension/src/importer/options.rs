//! What a script asks of an import.

use godot::classes::ResourceUid;
use godot::prelude::*;
use splineworks_maps::{Group, LatLon, Rules};
use splineworks_path::{Problem, Result};

use crate::resources::{SplineMapClass, SplineMapRules, SplineStyle};

const NAMES: [&str; 9] =
    ["roads", "railways", "paths", "origin", "left_hand_traffic", "rules", "style", "terrain", "collision"];
/// The default rules are found by UID where possible, since the addon's folder may have been moved.
const RULES_UID: &str = "uid://bxfuyqm3v3w68";
const RULES_PATH: &str = "res://addons/splineworks/presets/maps/rules.tres";

pub struct Options {
    /// The network's name.
    pub name: GString,
    pub rules: Rules,
    /// In the same order as `rules.classes`.
    pub classes: Vec<Gd<SplineMapClass>>,
    pub style: Option<Gd<SplineStyle>>,
    pub terrain: Option<InstanceId>,
    /// With none, the map decides.
    pub keeps_left: Option<bool>,
    pub collision: bool,
}

fn option<T: FromGodot>(given: &VarDictionary, name: &str, kind: &str) -> Result<Option<T>> {
    let Some(value) = given.get(name).filter(|value| !value.is_nil()) else { return Ok(None) };
    value.try_to_relaxed().map(Some).map_err(|_| Problem::new(format!("the option {name} must be {kind}.")))
}

impl Options {
    pub fn read(given: &VarDictionary, path: &GString) -> Result<Self> {
        if let Some(unknown) = given.keys_shared().map(|key| key.to_string()).find(|key| !NAMES.contains(&&**key)) {
            return Err(Problem::new(format!("there is no option {unknown}. There are {}.", NAMES.join(", "))));
        }
        let flag = |name: &str, default: bool| option(given, name, "true or false").map(|flag| flag.unwrap_or(default));
        let mut groups = Vec::new();
        for (group, name) in [(Group::Roads, "roads"), (Group::Railways, "railways"), (Group::Paths, "paths")] {
            if flag(name, group != Group::Paths)? {
                groups.push(group);
            }
        }
        let rules: Gd<SplineMapRules> = option(given, "rules", "a SplineMapRules")?.map_or_else(default_rules, Ok)?;
        let classes: Vec<_> = rules.bind().classes.0.iter_shared().flatten().collect();
        let origin =
            given.get("origin").filter(|origin| !origin.is_nil()).map(|origin| degrees(&origin)).transpose()?;
        Ok(Self {
            name: path.get_file().get_slice(".", 0).unwrap_or_default().validate_node_name(),
            rules: Rules { classes: classes.iter().map(|class| class.bind().read()).collect(), groups, origin },
            classes,
            style: option(given, "style", "a SplineStyle")?,
            terrain: option::<Gd<Node>>(given, "terrain", "a node")?.map(|node| node.instance_id()),
            keeps_left: option(given, "left_hand_traffic", "true or false")?,
            collision: flag("collision", false)?,
        })
    }
}

fn default_rules() -> Result<Gd<SplineMapRules>> {
    let is_known = ResourceUid::singleton().has_id(ResourceUid::singleton().text_to_id(RULES_UID));
    try_load(if is_known { RULES_UID } else { RULES_PATH })
        .map_err(|_| Problem::new("the preset maps/rules.tres is missing. Give the option rules."))
}

/// An array is allowed because a `Vector2` is precise only to about half a metre.
fn degrees(origin: &Variant) -> Result<LatLon> {
    let numbers = match origin.try_to_relaxed::<Vector2>() {
        Ok(vector) => vec![vector.x.into(), vector.y.into()],
        Err(_) => origin.try_to_relaxed::<PackedFloat64Array>().unwrap_or_default().to_vec(),
    };
    match numbers[..] {
        [latitude, longitude] if latitude.abs() <= 90.0 && longitude.abs() <= 180.0 => {
            Ok(LatLon { latitude, longitude })
        }
        _ => Err(Problem::new("the option origin must be a latitude and a longitude, in a Vector2 or an array.")),
    }
}
