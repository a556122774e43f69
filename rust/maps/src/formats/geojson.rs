//! The lines of a GeoJSON file. Their properties are their tags.

use serde_json::Value;
use splineworks_path::{Problem, Result};

use crate::limits::{self, MAX_JSON_BYTES};
use crate::source::{Node, OSM_CREDIT, Source};
use crate::tags::Tags;
use crate::watch::Watch;

/// Exports of OpenStreetMap have one of these properties.
const OSM_IDS: [&str; 3] = ["@id", "osm_id", "osmid"];
/// The codes of coordinate systems that are in degrees, and close enough to WGS 84.
const GEOGRAPHIC_SYSTEMS: [&str; 5] = ["CRS84", "4326", "4979", "4258", "4269"];

pub(super) fn read(text: &str, source: &mut Source, watch: &Watch) -> Result<()> {
    limits::check(text.len(), MAX_JSON_BYTES, "bytes of JSON")?;
    let root: Value =
        serde_json::from_str(text).map_err(|error| Problem::new(format!("the JSON is broken: {error}.")))?;
    if !root["type"].is_string() {
        return Err(Problem::new("it is JSON, but has no type, and so is not GeoJSON."));
    }
    if let Some(system) = root["crs"]["properties"]["name"].as_str()
        && !GEOGRAPHIC_SYSTEMS.iter().any(|code| system.contains(code))
    {
        return Err(Problem::new(format!(
            "its crs is {system:.60}, which is projected. Save it in WGS 84 (EPSG:4326)."
        )));
    }
    let features = root["features"].as_array().map_or(std::slice::from_ref(&root), Vec::as_slice);
    let has_any =
        |keys: &[&str]| features.iter().any(|feature| keys.iter().any(|&key| !feature["properties"][key].is_null()));
    // Where nothing says what the lines are, all are roads.
    let is_classified = has_any(&source.rules.classes.iter().map(|class| &*class.key).collect::<Vec<_>>());
    let credit = ["copyright", "attribution", "license"].into_iter().find_map(|key| root[key].as_str());
    source.credit = credit.or(has_any(&OSM_IDS).then_some(OSM_CREDIT)).unwrap_or_default().into();
    for (number, feature) in features.iter().enumerate() {
        let mut tags = tags(&feature["properties"]);
        if !is_classified {
            tags.insert("highway".into(), "road".into());
        }
        let added = add_geometry(feature.get("geometry").unwrap_or(feature), &tags, source);
        added.map_err(|problem| problem.within(&format!("feature {number}")))?;
        watch.report(number, features.len())?;
    }
    Ok(())
}

fn tags(properties: &Value) -> Tags {
    let all = [properties, &properties["tags"]].into_iter().filter_map(Value::as_object).flatten();
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    all.filter(|(_, value)| !value.is_null() && !value.is_object())
        .map(|(key, value)| (key.clone(), text(value)))
        .collect()
}

fn list(value: &Value) -> Result<&[Value]> {
    value.as_array().map(Vec::as_slice).ok_or_else(|| Problem::new("its coordinates are not a list of points."))
}

/// GeoJSON gives a point as longitude, latitude and an optional height.
fn points(line: &Value) -> Result<Vec<Node>> {
    let point = |point: &Value| match (point[1].as_f64(), point[0].as_f64()) {
        (Some(latitude), Some(longitude)) => Node::new(latitude, longitude, point[2].as_f64()),
        _ => Err(Problem::new("a point is not two numbers.")),
    };
    list(line)?.iter().map(point).collect()
}

fn add_geometry(geometry: &Value, tags: &Tags, source: &mut Source) -> Result<()> {
    match geometry["type"].as_str() {
        Some("LineString") => source.add_line(&points(&geometry["coordinates"])?, tags.clone())?,
        Some("MultiLineString") => {
            for line in list(&geometry["coordinates"])? {
                source.add_line(&points(line)?, tags.clone())?;
            }
        }
        Some("GeometryCollection") => {
            for member in list(&geometry["geometries"])? {
                add_geometry(member, tags, source)?;
            }
        }
        _ => {}
    }
    Ok(())
}
