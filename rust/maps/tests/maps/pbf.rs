//! Writes the tee in OpenStreetMap's binary format.

use crate::support::{DEGREE, TEE_NODES};

fn varint(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number > 127 {
        bytes.push(number as u8 | 128);
        number >>= 7;
    }
    [bytes, vec![number as u8]].concat()
}

pub fn number(field: u64, value: u64) -> Vec<u8> {
    [varint(field << 3), varint(value)].concat()
}

pub fn bytes(field: u64, value: &[u8]) -> Vec<u8> {
    [&varint(field << 3 | 2), &varint(value.len() as u64), value].concat()
}

pub fn deltas(field: u64, values: &[i64]) -> Vec<u8> {
    let steps = values.iter().zip([0].iter().chain(values)).map(|(value, last)| value - last);
    bytes(field, &steps.flat_map(|step| varint((step << 1 ^ step >> 63) as u64)).collect::<Vec<_>>())
}

pub fn tee() -> Vec<u8> {
    let strings = ["", "highway", "residential"].map(|text| bytes(1, text.as_bytes())).concat();
    let [east, north] = [0, 1].map(|axis| TEE_NODES.map(|node| (1e7 * node[axis] / DEGREE[1 - axis]).round() as i64));
    let nodes = bytes(2, &[deltas(1, &[1, 2, 3, 4]), deltas(8, &north), deltas(9, &east)].concat());
    let way = |id, nodes: &[i64]| bytes(3, &[number(1, id), bytes(2, &[1]), bytes(3, &[2]), deltas(8, nodes)].concat());
    let ways = [way(1, &[1, 2, 3]), way(2, &[2, 4])].concat();
    framed(bytes(1, &[bytes(1, &strings), bytes(2, &nodes), bytes(2, &ways)].concat()))
}

/// With its header.
pub fn framed(blob: Vec<u8>) -> Vec<u8> {
    let header = [bytes(1, b"OSMData"), number(3, blob.len() as u64)].concat();
    [(header.len() as u32).to_be_bytes().into(), header, blob].concat()
}
