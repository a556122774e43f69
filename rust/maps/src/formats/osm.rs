//! OpenStreetMap's XML.

use splineworks_path::Result;

use super::xml::{self, Element, Step};
use crate::limits::{self, MAX_POINTS};
use crate::source::{Node, OSM_CREDIT, Relation, Source};
use crate::tags::Tags;
use crate::watch::Watch;

const MAX_TAGS: usize = 10_000;

enum Open {
    Nothing,
    Node(i64, Node),
    Way(i64, Vec<i64>),
    Relation(Relation),
}

fn node(element: &Element) -> Result<Node> {
    Node::new(element.number("lat")?, element.number("lon")?, None)
}

/// An editor keeps what the user has deleted in the file.
fn is_deleted(element: &Element) -> Result<bool> {
    Ok(element.text("action")?.as_deref() == Some("delete") || element.text("visible")?.as_deref() == Some("false"))
}

pub(super) fn read(text: &str, source: &mut Source, watch: &Watch) -> Result<()> {
    let (mut open, mut tags) = (Open::Nothing, Tags::new());
    source.credit = OSM_CREDIT.into();
    xml::walk(text, "osm", watch, |step| {
        match (step, &mut open) {
            (Step::Open("node" | "way" | "relation", element), _) if is_deleted(&element)? => {}
            (Step::Open("node", element), _) => open = Open::Node(element.number("id")?, node(&element)?),
            (Step::Open("way", element), _) => open = Open::Way(element.number("id")?, Vec::new()),
            (Step::Open("relation", _), _) => open = Open::Relation(Relation::default()),
            (Step::Open("nd", element), Open::Way(_, nodes)) => {
                let id = element.number("ref")?;
                nodes.push(id);
                limits::check(nodes.len(), MAX_POINTS, "points on one way")?;
                // Overpass can put a node's place here instead.
                if element.text("lat")?.is_some() && !source.nodes.contains_key(&id) {
                    source.add_node(id, node(&element)?)?;
                }
            }
            (Step::Open("member", element), Open::Relation(relation)) => {
                let (role, is_node) = (element.text("role")?, element.text("type")?.as_deref() == Some("node"));
                relation.add_member(&role.unwrap_or_default(), is_node, element.number("ref")?);
            }
            (Step::Open("tag", element), open) => {
                let [key, value] = [element.text("k")?, element.text("v")?].map(Option::unwrap_or_default);
                match open {
                    Open::Node(_, node) => node.tag(&key, &value),
                    _ => _ = tags.insert(key.into(), value.into()),
                }
                limits::check(tags.len(), MAX_TAGS, "tags on one way")?;
            }
            (Step::Close("node" | "way" | "relation", _), _) => {
                match (std::mem::replace(&mut open, Open::Nothing), std::mem::take(&mut tags)) {
                    (Open::Node(id, node), _) => source.add_node(id, node)?,
                    (Open::Way(id, nodes), tags) => source.add_way(id, nodes, tags)?,
                    (Open::Relation(relation), tags) => source.add_relation(relation, &tags)?,
                    (Open::Nothing, _) => {}
                }
            }
            (Step::Close("changeset", _), _) => tags.clear(),
            _ => {}
        }
        Ok(())
    })
}
