//! OpenStreetMap's binary format. It is read twice, so that only the nodes of roads are kept.

use osmpbf::{BlobDecode, BlobReader, Element, RelMemberType};
use rustc_hash::FxHashSet;
use splineworks_path::{Problem, Result};

use crate::limits::{self, MAX_NODES, MAX_PBF_BLOCKS};
use crate::source::{Node, OSM_CREDIT, Relation, Source};
use crate::tags::Tags;
use crate::watch::Watch;

fn owned<'a>(tags: impl Iterator<Item = (&'a str, &'a str)>) -> Tags {
    tags.map(|(key, value)| (key.into(), value.into())).collect()
}

pub(super) fn read(bytes: &[u8], source: &mut Source, watch: &Watch) -> Result<()> {
    source.credit = OSM_CREDIT.into();
    walk(bytes, 0, watch, |element| match element {
        Element::Way(way) => source.add_way(way.id(), way.refs().collect(), owned(way.tags())),
        Element::Relation(parsed) if parsed.tags().any(|(key, _)| key.starts_with("restriction")) => {
            let mut relation = Relation::default();
            for member in parsed.members() {
                let is_node = member.member_type == RelMemberType::Node;
                relation.add_member(member.role().unwrap_or_default(), is_node, member.member_id);
            }
            source.add_relation(relation, &owned(parsed.tags()))
        }
        _ => Ok(()),
    })?;
    let wanted: FxHashSet<i64> = source.ways.iter().flat_map(|way| &way.nodes).copied().collect();
    let mut add = |id: i64, latitude: f64, longitude: f64, tags: &mut dyn Iterator<Item = (&str, &str)>| {
        let mut node = Node::new(latitude, longitude, None)?;
        for (key, value) in tags {
            node.tag(key, value);
        }
        source.add_node(id, node)
    };
    walk(bytes, 1, watch, |element| match element {
        Element::Node(node) if wanted.contains(&node.id()) => add(node.id(), node.lat(), node.lon(), &mut node.tags()),
        Element::DenseNode(node) if wanted.contains(&node.id()) => {
            add(node.id(), node.lat(), node.lon(), &mut node.tags())
        }
        _ => Ok(()),
    })
}

/// Visits every element. `pass` is 0 or 1, and says which half of the progress to report.
fn walk(bytes: &[u8], pass: usize, watch: &Watch, mut visit: impl FnMut(Element) -> Result<()>) -> Result<()> {
    let blocks = BlobReader::new(bytes).take(MAX_PBF_BLOCKS + 1).count();
    let mut elements = 0;
    limits::check(blocks, MAX_PBF_BLOCKS, "blocks")?;
    for (number, blob) in BlobReader::new(bytes).enumerate() {
        let broken = |error| Problem::new(format!("block {number} is broken or cut short, or it is no PBF: {error}."));
        if let BlobDecode::OsmData(block) = blob.map_err(broken)?.decode().map_err(broken)? {
            for element in block.elements() {
                elements += 1;
                visit(element)?;
            }
        }
        limits::check(elements, 5 * MAX_NODES, "nodes and ways")?;
        watch.report(pass * blocks + number, 2 * blocks)?;
    }
    Ok(())
}
