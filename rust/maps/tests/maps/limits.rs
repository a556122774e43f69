//! Files that go just past each stated limit, and what reading takes in memory.

use std::io::Write;

use crate::files::gzipped;
use crate::pbf::{self, bytes, deltas, framed, number};
use crate::support::*;

#[track_caller]
fn assert_refused(name: &str, file: impl AsRef<[u8]>, cause: &str) {
    let problem = read(name, file).err().expect("it is refused").to_string();
    assert!(problem.contains(cause), "{problem}");
}

/// A block of elements, whose strings are "highway" and "residential".
fn block(elements: &[u8]) -> Vec<u8> {
    let strings = ["", "highway", "residential"].map(|text| bytes(1, text.as_bytes())).concat();
    framed(bytes(1, &[bytes(1, &strings), bytes(2, elements)].concat()))
}

fn street(nodes: &[i64]) -> Vec<u8> {
    bytes(3, &[bytes(2, &[1]), bytes(3, &[2]), deltas(8, nodes)].concat())
}

#[test]
fn a_file_that_unpacks_to_over_a_gigabyte_is_refused() {
    assert_refused("a.osm.gz", gzipped(&" ".repeat(1 << 20)).repeat(1025), "over 1073741824 bytes when unpacked");
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(&[0; 1 << 20]).unwrap();
    let blob = framed([number(2, 1 << 20), bytes(3, &packer.finish().unwrap())].concat());
    assert_refused("a.pbf", blob.repeat(1025), "over 1073741824 bytes when unpacked");
}

#[test]
fn one_huge_item_is_refused() {
    let huge = |start: &str| [gzipped(start), gzipped(&"1".repeat(1 << 20)).repeat(33)].concat();
    assert_refused("a.osm.gz", huge("<osm><way id='"), "elements has over 33554432 bytes");
    assert_refused("a.json.gz", huge(r#"{"features":[{"type":""#), "features has over 33554432 bytes");
    let tags: String = (0..10_001).map(|key| format!("k{key}=v&")).collect();
    assert_refused("a.osm", osm(&TEE_NODES, &[(&[1, 2], &tags)]), "over 10000 tags");
    assert_refused(
        "a.osm",
        osm(&TEE_NODES, &[(&[1, 2], &format!("a={}", "b".repeat(1 << 20)))]),
        "over 1048576 bytes of tags",
    );
}

#[test]
fn too_much_road_is_refused() {
    assert_refused("a.pbf", block(&street(&[1, 2]).repeat(500_001)), "over 500000 roads");
    assert_refused("a.pbf", block(&street(&[1; 50_001]).repeat(100)), "over 5000000 points");
    let to_and_fro = [1, 2].repeat(130);
    assert_refused("a.osm", osm(&[[-99e3, 0.], [99e3, 0.]], &[(&to_and_fro, "")]), "over 50000 kilometres");
}

#[test]
fn a_pbf_that_is_cut_or_has_an_unknown_member_is_refused() {
    for extra in 1..4 {
        assert_refused("a.pbf", [pbf::tee(), vec![0; extra]].concat(), "block 1: it is broken or cut short");
    }
    let nodes = |first: i64| {
        block(&bytes(
            2,
            &[deltas(1, &Vec::from_iter(first..first + 1000)), deltas(8, &[0; 1000]), deltas(9, &[0; 1000])].concat(),
        ))
    };
    let cut = [nodes(0), nodes(1000), nodes(2000), block(&street(&[1, 2]).repeat(1000))].concat();
    assert_refused("a.pbf", cut, "it is cut short");
    let relation = bytes(4, &[bytes(8, &[0]), deltas(9, &[1]), bytes(10, &[7])].concat());
    assert_refused("a.pbf", [pbf::tee(), block(&relation)].concat(), "member of the unknown type 7");
}
