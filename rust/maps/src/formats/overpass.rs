//! The elements of the Overpass API's JSON.

use serde::Deserialize;
use splineworks_path::{Problem, Result};

use crate::source::{Node, Relation, Source};
use crate::tags::Tags;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Element {
    #[serde(rename = "type")]
    kind: String,
    id: i64,
    lat: Option<f64>,
    lon: Option<f64>,
    tags: Tags,
    nodes: Vec<i64>,
    /// The places of a way's nodes, if the query asked for them. Those outside its box are null.
    geometry: Vec<Option<Place>>,
    members: Vec<Member>,
}

#[derive(Deserialize)]
struct Place {
    lat: f64,
    lon: f64,
}

#[derive(Deserialize)]
struct Member {
    #[serde(rename = "type")]
    kind: String,
    #[serde(rename = "ref")]
    id: i64,
    role: String,
}

pub(super) fn add(
    Element { kind, id, lat, lon, tags, nodes, geometry, members }: Element,
    source: &mut Source,
) -> Result<()> {
    match (&*kind, lat.zip(lon)) {
        ("node", Some((latitude, longitude))) if source.wants_node(id) => {
            let mut node = Node::new(latitude, longitude, None)?;
            tags.iter().for_each(|(key, value)| node.tag(key, value));
            source.add_node(id, node);
        }
        ("way", _) => {
            let placed = nodes.iter().zip(geometry).filter_map(|(&id, place)| Some((id, place?)));
            let placed = placed
                .map(|(id, Place { lat, lon })| Ok((id, Node::new(lat, lon, None)?)))
                .collect::<Result<Vec<_>>>()?;
            source.add_way(id, nodes, tags, &placed)?;
        }
        ("relation", _) => {
            let mut relation = Relation::default();
            members.iter().for_each(|member| relation.add_member(&member.role, member.kind == "node", member.id));
            source.add_relation(relation, &tags)?;
        }
        _ => {}
    }
    Ok(())
}

/// The server answers a query that has failed with what it had found so far, and a remark.
pub(super) fn check_remark(remark: &str) -> Result<()> {
    if remark.contains("error") {
        return Err(Problem::new(format!(
            "the server did not finish it, so download it again. It said: {:.200}",
            remark.trim()
        )));
    }
    Ok(())
}
