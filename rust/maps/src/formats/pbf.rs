//! OpenStreetMap's binary format. The numbers of fields are those of its `fileformat.proto` and `osmformat.proto`.

use std::borrow::Cow;
use std::io::Read;

use flate2::read::ZlibDecoder;
use splineworks_path::{Problem, Result};

use super::input::Input;
use super::protobuf::{Field, broken, by_key, fields, zigzag};
use crate::limits::{self, MAX_BYTES, MAX_ELEMENTS, MAX_POINTS, MAX_TAGS};
use crate::source::{Node, OSM_CREDIT, Relation, Source};
use crate::tags::Tags;

/// The format's own limits.
const MAX_HEADER_BYTES: u64 = 1 << 16;
const MAX_BLOCK_BYTES: u64 = 1 << 25;
const MAX_STRINGS: usize = 1 << 20;
const KNOWN_FEATURES: [&str; 3] = ["OsmSchema-V0.6", "DenseNodes", "LocationsOnWays"];
/// Writers fill each block with a set number of elements, which is more than this.
const LEAST_FULL_BLOCK: usize = 1000;

/// What a file holds, from which to tell whether it has been cut between two blocks.
#[derive(Default)]
struct Census {
    elements: usize,
    untagged_nodes: usize,
    references: usize,
    fullest_block: usize,
    is_last_block_full: bool,
}

struct Block<'a> {
    strings: Vec<Cow<'a, str>>,
    /// In nanodegrees: the unit of a coordinate, and what is added to a latitude and a longitude.
    granularity: f64,
    offsets: [f64; 2],
}

pub(super) fn read(input: &Input, source: &mut Source) -> Result<()> {
    source.credit = OSM_CREDIT.into();
    let mut unpacked = 0usize;
    for_each_blob(input, |_, blob| {
        let [_, raw, raw_size] = by_key(blob)?;
        unpacked = unpacked.saturating_add(raw.bytes.len().max(raw_size.number as usize));
        limits::check(unpacked, MAX_BYTES, "bytes when unpacked")
    })?;
    let mut census = Census::default();
    for_each_blob(input, |kind, blob| match kind {
        b"OSMHeader" => check_features(&unpack(blob)?),
        b"OSMData" => read_block(&unpack(blob)?, source, &mut census),
        _ => Ok(()),
    })?;
    // A node with no tags is there only for a way to use.
    if census.is_last_block_full && census.references < census.untagged_nodes {
        return Err(Problem::new("it is cut short: it ends on a full block, before the ways that use its nodes."));
    }
    if census.is_last_block_full {
        source.omissions.note("The file ends on a full block, so it may have been cut short.");
    }
    Ok(())
}

fn for_each_blob(input: &Input, mut visit: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
    let (mut stream, mut offset, mut number) = (input.stream(), 0, 0);
    let mut take = |count: u64, most: u64| {
        let mut bytes = Vec::new();
        let is_whole =
            count <= most && stream.by_ref().take(count).read_to_end(&mut bytes).is_ok_and(|read| read as u64 == count);
        if is_whole { Ok(bytes) } else { Err(broken()) }
    };
    while offset < input.length {
        let mut read_blob = || {
            let length = take(4, 4)?.into_iter().fold(0, |length, byte| length << 8 | u64::from(byte));
            let header = take(length, MAX_HEADER_BYTES)?;
            let [_, kind, _, size] = by_key(&header)?;
            let blob = take(size.number, MAX_BLOCK_BYTES)?;
            if kind.bytes.is_empty() {
                return Err(broken());
            }
            visit(kind.bytes, &blob).map(|()| 4 + header.len() + blob.len())
        };
        offset += read_blob().map_err(|problem| problem.within(&format!("block {number}")))?;
        number += 1;
        input.watch.report(offset, input.length)?;
    }
    Ok(())
}

fn unpack(blob: &[u8]) -> Result<Cow<'_, [u8]>> {
    let [_, raw, raw_size, zlib, others @ ..] = by_key::<8>(blob)?;
    if others.iter().any(|packed| !packed.bytes.is_empty()) {
        return Err(Problem::new("it is packed with LZ4, Zstandard or LZMA. Save it with the usual zlib."));
    }
    if zlib.bytes.is_empty() {
        return Ok(raw.bytes.into());
    }
    let mut bytes = Vec::new();
    ZlibDecoder::new(zlib.bytes)
        .take(raw_size.number.min(MAX_BLOCK_BYTES) + 1)
        .read_to_end(&mut bytes)
        .map_err(|_| broken())?;
    if bytes.len() as u64 == raw_size.number { Ok(bytes.into()) } else { Err(broken()) }
}

fn check_features(header: &[u8]) -> Result<()> {
    for field in fields(header) {
        let Field { key, bytes, .. } = field?;
        let feature = String::from_utf8_lossy(bytes);
        if key == 4 && !KNOWN_FEATURES.contains(&&*feature) {
            return Err(Problem::new(format!("it needs the feature {feature:.60}, which cannot be read.")));
        }
    }
    Ok(())
}

fn read_block(bytes: &[u8], source: &mut Source, census: &mut Census) -> Result<()> {
    let own = by_key::<21>(bytes)?;
    let strings = fields(own[1].bytes).take(MAX_STRINGS).map(|field| Ok(String::from_utf8_lossy(field?.bytes)));
    let block = Block {
        strings: strings.collect::<Result<_>>()?,
        granularity: if own[17].key == 0 { 100.0 } else { own[17].number as f64 },
        offsets: [19, 20].map(|key| own[key].number as i64 as f64),
    };
    let before = census.elements;
    for group in fields(bytes) {
        let group = group?;
        for element in fields(if group.key == 2 { group.bytes } else { &[] }) {
            let Field { key, bytes, .. } = element?;
            census.elements += usize::from(key != 2);
            match key {
                1 => block.add_node(bytes, source, census)?,
                2 => block.add_dense_nodes(bytes, source, census)?,
                3 => block.add_way(bytes, source, census)?,
                4 if source.wants_ways() => block.add_relation(bytes, source)?,
                _ => {}
            }
        }
    }
    let count = census.elements - before;
    census.is_last_block_full = count >= LEAST_FULL_BLOCK && count == census.fullest_block;
    census.fullest_block = census.fullest_block.max(count);
    limits::check(census.elements, MAX_ELEMENTS, "nodes and ways")
}

impl Block<'_> {
    fn string(&self, index: u64) -> Result<&str> {
        self.strings.get(index as usize).map(|text| &**text).ok_or_else(broken)
    }

    fn tags(&self, keys: Field, values: Field) -> Result<Tags> {
        let (mut tags, mut bytes) = (Tags::new(), 0);
        for (count, (key, value)) in (1..).zip(keys.packed().zip(values.packed())) {
            let [key, value] = [self.string(key)?, self.string(value)?];
            bytes += key.len() + value.len();
            limits::check(count, MAX_TAGS, "tags on one way")?;
            limits::check(bytes, limits::MAX_PROPERTY_BYTES, "bytes of tags on one way")?;
            tags.insert(key.into(), value.into());
        }
        Ok(tags)
    }

    fn node(&self, coordinates: [i64; 2]) -> Result<Node> {
        let [latitude, longitude] =
            [0, 1].map(|axis| (self.offsets[axis] + self.granularity * coordinates[axis] as f64) / 1e9);
        Node::new(latitude, longitude, None)
    }

    fn add_node(&self, message: &[u8], source: &mut Source, census: &mut Census) -> Result<()> {
        let [_, id, keys, values, .., latitude, longitude] = by_key::<10>(message)?;
        census.untagged_nodes += usize::from(keys.bytes.is_empty());
        if source.wants_node(zigzag(id.number)) {
            let mut node = self.node([latitude.number, longitude.number].map(zigzag))?;
            self.tags(keys, values)?.iter().for_each(|(key, value)| node.tag(key, value));
            source.add_node(zigzag(id.number), node);
        }
        Ok(())
    }

    /// Their tags are one list of keys and values, with a zero after each node's.
    fn add_dense_nodes(&self, message: &[u8], source: &mut Source, census: &mut Census) -> Result<()> {
        let [_, ids, .., latitudes, longitudes, tags] = by_key::<11>(message)?;
        let mut tags = tags.packed();
        for (id, coordinates) in ids.deltas().zip(latitudes.deltas().zip(longitudes.deltas())) {
            let mut node = source.wants_node(id).then(|| self.node(coordinates.into())).transpose()?;
            let mut is_tagged = false;
            while let Some(key) = tags.next().filter(|&key| key != 0) {
                let value = tags.next().ok_or_else(broken)?;
                is_tagged = true;
                if let Some(node) = &mut node {
                    node.tag(self.string(key)?, self.string(value)?);
                }
            }
            census.elements += 1;
            census.untagged_nodes += usize::from(!is_tagged);
            if let Some(node) = node {
                source.add_node(id, node);
            }
        }
        Ok(())
    }

    fn add_way(&self, message: &[u8], source: &mut Source, census: &mut Census) -> Result<()> {
        let [_, id, keys, values, .., nodes, latitudes, longitudes] = by_key::<11>(message)?;
        let count = nodes.packed().count();
        census.references += count;
        if !source.wants_ways() {
            return Ok(());
        }
        limits::check(count, MAX_POINTS, "points on one way")?;
        // Osmium gives a node that it could not find a place that is not on the earth.
        let places = latitudes.deltas().zip(longitudes.deltas()).map(|coordinates| self.node(coordinates.into()));
        let placed: Vec<(i64, Node)> =
            nodes.deltas().zip(places).filter_map(|(id, node)| Some((id, node.ok()?))).collect();
        source.add_way(id.number as i64, nodes.deltas().collect(), self.tags(keys, values)?, &placed)
    }

    fn add_relation(&self, message: &[u8], source: &mut Source) -> Result<()> {
        let [_, _, keys, values, .., roles, members, kinds] = by_key::<11>(message)?;
        let mut relation = Relation::default();
        for (role, (id, kind)) in roles.packed().zip(members.deltas().zip(kinds.packed())) {
            if kind > 2 {
                return Err(Problem::new(format!("a relation has a member of the unknown type {kind}.")));
            }
            relation.add_member(self.string(role)?, kind == 0, id);
        }
        source.add_relation(relation, &self.tags(keys, values)?)
    }
}
