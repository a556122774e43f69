//! Turns a feature's properties back into OpenStreetMap's tags, as GDAL, OSMnx, osmium and Geofabrik each write them.

use serde_json::Value;
use serde_json::value::RawValue;
use splineworks_path::Result;

use crate::limits::{self, MAX_PROPERTY_BYTES};
use crate::tags::Tags;

const OSM_IDS: [&str; 3] = ["@id", "osm_id", "osmid"];
/// The properties that hold further tags.
const NESTS: [&str; 3] = ["tags", "other_tags", "all_tags"];
/// Those of Geofabrik's classes that are values of `railway`.
const RAILWAYS: [&str; 8] = ["rail", "light_rail", "subway", "tram", "monorail", "narrow_gauge", "funicular", "rack"];

pub(super) fn are_from_osm(tags: &Tags) -> bool {
    OSM_IDS.iter().any(|&key| tags.contains_key(key))
}

pub(super) fn tags(properties: &RawValue) -> Result<Tags> {
    limits::check(properties.get().len(), MAX_PROPERTY_BYTES, "bytes of properties on one line")?;
    let properties: Value = serde_json::from_str(properties.get()).unwrap_or_default();
    let mut tags = Tags::new();
    let members =
        [&properties].into_iter().chain(NESTS.map(|nest| &properties[nest])).filter_map(Value::as_object).flatten();
    for (key, value) in members {
        match value {
            Value::String(pairs) if NESTS.contains(&&**key) => tags.extend(quoted_pairs(pairs)),
            _ => tags.extend(text(value).map(|text| (key.clone(), text))),
        }
    }
    if let Some(class) = tags.get("fclass").cloned() {
        let key = if RAILWAYS.contains(&&*class) { "railway" } else { "highway" };
        tags.entry(key.into()).or_insert_with(|| class.split("_grade").next().unwrap_or_default().into());
    }
    Ok(tags)
}

/// A list is joined with semicolons, as OpenStreetMap's own are. Python may have written it as text.
fn text(value: &Value) -> Option<String> {
    match value {
        Value::Null | Value::Object(_) => None,
        Value::Array(items) => Some(items.iter().filter_map(text).collect::<Vec<_>>().join(";")),
        Value::String(text) => match text.strip_prefix("['").and_then(|list| list.strip_suffix("']")) {
            Some(list) => Some(list.replace("', '", ";")),
            None => Some(text.clone()),
        },
        _ => Some(value.to_string()),
    }
}

/// Reads `"key"=>"value","key"=>"value"`, which is PostgreSQL's hstore. A backslash escapes the next character.
fn quoted_pairs(text: &str) -> impl Iterator<Item = (String, String)> {
    let mut characters = text.chars();
    let mut next_quoted = move || {
        characters.find(|&character| character == '"')?;
        let mut word = String::new();
        loop {
            match characters.next()? {
                '"' => return Some(word),
                '\\' => word.push(characters.next()?),
                character => word.push(character),
            }
        }
    };
    std::iter::from_fn(move || next_quoted().zip(next_quoted()))
}
