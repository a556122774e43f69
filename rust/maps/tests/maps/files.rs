use std::io::Write;

use splineworks_maps::{Rules, Watch};

use crate::pbf;
use crate::support::*;

pub fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_street_of_two_ways_is_one_spline_that_shares_a_node_with_its_side_road() {
    let map = read("tee.osm", tee()).unwrap();
    assert_eq!(shapes(&map), [[[-1000, 0, 0], [1000, 0, 0]], [[0, 0, 0], [0, 0, -500]]]);
    let found: Vec<_> = streets(&map).into_iter().map(|street| (street.name, street.joins)).collect();
    assert_eq!(found, [("Rue Émile".into(), vec![1, 2, 3]), ("residential".into(), vec![2, 4])]);
    assert!(map.credit.contains("OpenStreetMap"));
}

#[test]
fn files_as_people_save_them_give_the_same_streets() {
    let (clean, lines) = (tee(), tee().lines().map(String::from).collect::<Vec<_>>());
    let wide = [0xfeff].into_iter().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let deleted = "<way id='9' action='delete'><nd ref='1'/><nd ref='4'/><tag k='highway' v='road'/></way></osm>";
    let flat = |line: &[usize]| line.iter().map(|&node| [TEE_NODES[node][0], TEE_NODES[node][1], 0.0]).collect();
    let variants: [(&str, Vec<u8>); 12] = [
        ("TEE.OSM", format!("\u{feff}{clean}").into()),
        ("tee.osm", clean.replace('\n', "\r\n").into()),
        ("tee.xml", clean.replace('\n', "\r").into()),
        ("tee.osm", wide),
        ("tee.osm", [&lines[..2], &lines[6..9], &lines[2..6], &lines[9..]].concat().concat().into()),
        ("tee.osm", clean.replace(" id='", " id='-").replace("ref='", "ref='-").into()),
        ("tee.osm", clean.replace("<nd ref='4'/>", "<nd ref='4'/><nd ref='4'/><nd ref='77'/>").into()),
        ("tee.osm", clean.replace("</osm>", deleted).into()),
        ("tee.OSM.GZ", gzipped(&clean)),
        ("tee.osm.gz", [gzipped(&clean[..99]), gzipped(&clean[99..])].concat()),
        ("tee.osm.pbf", pbf::tee()),
        ("tee.geojson", format!("\u{feff}{}", geojson(&[flat(&[0, 1, 1, 2]), flat(&[1, 3])])).into()),
    ];
    for (index, (name, bytes)) in variants.into_iter().enumerate() {
        let map = read(name, bytes).unwrap();
        assert_eq!(shapes(&map), shapes(&read("tee.osm", &clean).unwrap()), "variant {index}");
        let all = streets(&map);
        assert_eq!(all[0].joins.iter().filter(|id| all[1].joins.contains(id)).count(), 1, "variant {index}");
    }
}

#[test]
fn a_broken_file_gets_its_cause_and_place() {
    let projected = r#"{"type":"LineString","coordinates":[[826000,5425000],[826100,5425000]]}"#;
    let named = r#"{"type":"FeatureCollection","crs":{"properties":{"name":"EPSG:27700"}},"features":[{"geometry":{"type":"LineString","coordinates":[[530000,180000]]}}]}"#;
    let cases: [(&str, Vec<u8>, &str); 16] = [
        ("a.osm", tee().replace("</osm>", "").into(), "line 11: the file is cut short"),
        ("a.osm", tee().replace("</way>", "</wax>").into(), "line 7: the XML is broken"),
        ("a.osm", tee().replace("id='2' lat='", "id='2' lat='x").into(), "line 4: a <node> has no number for lat"),
        ("a.osm", tee().replace("id='2' lat='0", "id='2' lat='500").into(), "line 4: latitude 500"),
        ("a.osm", tee().replace("id='2' lat='0", "id='2' lat='5").into(), "over 100 km from the origin"),
        ("a.osm", tee().chars().map(|letter| letter as u8).collect(), "line 7: this is not UTF-8"),
        ("a.osm", format!("<osm>{}", "<a>".repeat(99_999)).into(), "nested over 64"),
        ("a.osm", "<html></html>".into(), "starts with <html>"),
        ("a.osm", "<osm/>".into(), "no lines"),
        ("a.osm.gz", gzipped(&tee())[..60].into(), "cannot be unpacked"),
        ("a.pbf", pbf::tee()[..60].into(), "block 0: it is broken"),
        ("a.geojson", projected.into(), "feature 0: latitude 5425000"),
        ("a.geojson", named.into(), "its crs is EPSG:27700"),
        ("a.geojson", r#"{"geometry":"#.repeat(99_999).into(), "recursion limit exceeded at line 1"),
        ("a.gpx", Vec::new(), "empty"),
        ("a.shp", tee().into(), "not named .osm"),
    ];
    for (name, bytes, cause) in cases {
        let problem = read(name, bytes).err().unwrap().to_string();
        assert!(problem.contains(cause), "{problem}");
    }
}

#[test]
fn a_read_can_be_watched_and_cancelled() {
    let watch = Watch::default();
    assert!(splineworks_maps::read("a.osm", tee().as_bytes(), &rules(), &watch).is_ok() && watch.fraction() > 0.9);
    watch.cancel();
    assert!(splineworks_maps::read("a.osm", tee().as_bytes(), &rules(), &watch).is_err());
}

#[test]
fn lengths_are_true_far_north_and_across_the_date_line() {
    let line = r#"{"type":"LineString","coordinates":[[179.995,60],[-179.995,60]]}"#;
    let map = splineworks_maps::read("a.json", line.as_bytes(), &Rules { origin: None, ..rules() }, &Watch::default());
    let ends = points(&map.as_ref().unwrap().street(0));
    // A degree of longitude is 55,800 m there.
    assert!((ends[0].x + 279.0).abs() < 0.1 && (ends[ends.len() - 1].x - 279.0).abs() < 0.1);
}

#[test]
fn a_track_that_jitters_and_stands_still_is_a_plain_road() {
    for seed in 0..50 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let places = (0..200).chain([200; 300]).chain(200..400).map(f64::from);
        let fixes = places.map(|east| [east, 0.0].map(|axis| axis + 8.0 * (rng.f64() - 0.5)));
        let map = read("walk.GPX", gpx(fixes)).unwrap();
        let all = streets(&map);
        let (points, name) = (points(&all[0]), &*all[0].name);
        assert_eq!((all.len(), name, &*map.credit), (1, "Up & down", "A club"));
        let length: f64 = points.array_windows().map(|[from, to]| from.distance(*to)).sum();
        assert!((385.0..412.0).contains(&length), "{seed}: {length}");
        assert!(points[1..points.len() - 1].iter().all(|point| point.z.abs() < 3.5 && (point.y - 12.0).abs() < 0.01));
    }
}
