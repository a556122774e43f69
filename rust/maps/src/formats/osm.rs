//! OpenStreetMap's XML.

use splineworks_path::Result;

use super::input::Input;
use super::overpass;
use super::xml::{self, Element, Markup};
use crate::limits::{self, MAX_POINTS, MAX_PROPERTY_BYTES, MAX_TAGS};
use crate::source::{Node, OSM_CREDIT, Relation, Source};
use crate::tags::Tags;

/// The element whose children are being read.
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

pub(super) fn read(input: &Input, source: &mut Source) -> Result<()> {
    let mut open = Open::Nothing;
    let (mut tags, mut tag_bytes) = (Tags::new(), 0);
    source.credit = OSM_CREDIT.into();
    // The Overpass API can give the places of a way's nodes with the way.
    let mut placed = Vec::new();
    xml::walk(input, "osm", |markup| {
        match (markup, &mut open) {
            (Markup::Open("node", _), _) if source.wants_ways() => {}
            (Markup::Open("node", element), _) if !source.wants_node(element.number("id")?) => {}
            (Markup::Open("way" | "relation", _), _) if !source.wants_ways() => {}
            (Markup::Open("node" | "way" | "relation", element), _) if is_deleted(&element)? => {}
            (Markup::Open("node", element), _) => open = Open::Node(element.number("id")?, node(&element)?),
            (Markup::Open("way", element), _) => open = Open::Way(element.number("id")?, Vec::new()),
            (Markup::Open("relation", _), _) => open = Open::Relation(Relation::default()),
            (Markup::Open("nd", element), Open::Way(_, nodes)) => {
                let id = element.number("ref")?;
                nodes.push(id);
                limits::check(nodes.len(), MAX_POINTS, "points on one way")?;
                if element.text("lat")?.is_some() {
                    placed.push((id, node(&element)?));
                }
            }
            (Markup::Open("member", element), Open::Relation(relation)) => {
                let role = element.text("role")?;
                let is_node = element.text("type")?.as_deref() == Some("node");
                relation.add_member(&role.unwrap_or_default(), is_node, element.number("ref")?);
            }
            (Markup::Open("tag", _), Open::Nothing) => {}
            (Markup::Open("tag", element), open) => {
                let [key, value] = [element.text("k")?, element.text("v")?].map(Option::unwrap_or_default);
                match open {
                    Open::Node(_, node) => node.tag(&key, &value),
                    _ => {
                        tag_bytes += key.len() + value.len();
                        tags.insert(key.into(), value.into());
                    }
                }
                limits::check(tags.len(), MAX_TAGS, "tags on one way")?;
                limits::check(tag_bytes, MAX_PROPERTY_BYTES, "bytes of tags on one way")?;
            }
            (Markup::Close("node" | "way" | "relation", _), _) => {
                let tags = std::mem::take(&mut tags);
                tag_bytes = 0;
                match std::mem::replace(&mut open, Open::Nothing) {
                    Open::Node(id, node) => source.add_node(id, node),
                    Open::Way(id, nodes) => source.add_way(id, nodes, tags, &std::mem::take(&mut placed))?,
                    Open::Relation(relation) => source.add_relation(relation, &tags)?,
                    Open::Nothing => {}
                }
            }
            (Markup::Close("remark", remark), _) => overpass::check_remark(remark)?,
            _ => {}
        }
        Ok(())
    })
}
