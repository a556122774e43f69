//! The lines of a GeoJSON file. Their properties are their tags.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;
use splineworks_path::{Problem, Result};

use super::properties;
use crate::source::{Node, OSM_CREDIT, Source};
use crate::tags::Tags;

/// A `crs` that is longer than this names nothing that could be shown.
const MAX_CRS_BYTES: usize = 1000;

/// A feature or a geometry. Most are not wanted, so their parts are left as text.
#[derive(Default, Deserialize)]
pub(super) struct Feature {
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub properties: Option<Box<RawValue>>,
    pub geometry: Option<Box<Feature>>,
    pub geometries: Option<Vec<Box<RawValue>>>,
    pub coordinates: Option<Box<RawValue>>,
}

/// Longitude, latitude, and perhaps a height and a measure.
#[derive(Deserialize)]
struct Position(f64, f64, #[serde(default)] Option<f64>, #[serde(default)] IgnoredAny);

#[derive(Default)]
pub(super) struct Features {
    /// The name of the coordinate system that the file gives.
    system: Option<String>,
    /// Some line has said what it is. Until one does, all are roads.
    is_classified: bool,
}

impl Features {
    pub fn set_system(&mut self, crs: &RawValue) {
        let crs = Some(crs.get())
            .filter(|text| text.len() < MAX_CRS_BYTES)
            .and_then(|text| serde_json::from_str::<Value>(text).ok());
        self.system = crs.and_then(|crs| Some(crs["properties"]["name"].as_str()?.into()));
    }

    pub fn add(&mut self, feature: Feature, source: &mut Source) -> Result<()> {
        let mut lines = Vec::new();
        add_lines(feature.geometry.as_deref().unwrap_or(&feature), true, &mut lines)?;
        if lines.is_empty() {
            source.omissions.add("features are not lines");
            return Ok(());
        }
        let mut tags = feature.properties.map_or(Ok(Tags::new()), |properties| properties::tags(&properties))?;
        if properties::are_from_osm(&tags) {
            source.has_ids = true;
            if source.credit.is_empty() {
                source.credit = OSM_CREDIT.into();
            }
        }
        if !self.is_classified && source.rules.classes.iter().any(|class| tags.contains_key(&class.key)) {
            self.is_classified = true;
            source.forget_lines();
        }
        if !self.is_classified {
            tags.insert("highway".into(), "road".into());
        }
        for mut line in lines {
            // OSMnx lists a two-way street once in each direction, with the tags of the way's own.
            if tags.get("reversed").is_some_and(|reversed| reversed == "true")
                && tags.get("oneway").is_some_and(|oneway| oneway == "false")
            {
                line.reverse();
            }
            let nodes =
                line.iter().map(|&Position(longitude, latitude, height, _)| Node::new(latitude, longitude, height));
            let nodes = nodes.collect::<Result<Vec<Node>>>().map_err(|problem| match &self.system {
                Some(system) => problem.within(&format!("its crs is {system:.60}")),
                None => problem,
            });
            source.add_line(&nodes?, tags.clone())?;
        }
        Ok(())
    }
}

/// The standard asks that collections are not nested.
fn add_lines(geometry: &Feature, may_be_collection: bool, lines: &mut Vec<Vec<Position>>) -> Result<()> {
    let broken = |_| Problem::new("its coordinates are not a list of points, each of two numbers or more.");
    let coordinates = geometry.coordinates.as_ref().map_or("null", |coordinates| coordinates.get());
    match geometry.kind.as_deref() {
        Some("LineString") => lines.push(serde_json::from_str(coordinates).map_err(broken)?),
        Some("MultiLineString") => lines.extend(serde_json::from_str::<Vec<_>>(coordinates).map_err(broken)?),
        Some("GeometryCollection") if may_be_collection => {
            for member in geometry.geometries.iter().flatten() {
                add_lines(&serde_json::from_str(member.get()).map_err(broken)?, false, lines)?;
            }
        }
        _ => {}
    }
    Ok(())
}
