//! Files as people's tools write them.

use splineworks_layers::{Lane, LaneKind};
use splineworks_maps::{Group, Map};

use crate::support::*;

fn open(name: &str) -> Map {
    read(name, sample(name)).unwrap()
}

fn length(map: &Map) -> f64 {
    streets(map)
        .iter()
        .map(|street| points(street).array_windows().map(|[a, b]| (b - a).with_y(0.0).length()).sum::<f64>())
        .sum()
}

fn shared_nodes(map: &Map) -> usize {
    let all = streets(map);
    all[0].joins.iter().filter(|id| all[1].joins.contains(id)).count()
}

#[test]
fn gdal_and_osmium_give_the_town_that_they_were_given() {
    let town = open("town.osm");
    let traits = |map: &Map| streets(map).into_iter().map(|street| (street.name, street.traits)).collect::<Vec<_>>();
    for name in ["town_gdal.geojson", "town_low.osm.pbf"] {
        assert_eq!((shapes(&open(name)), traits(&open(name))), (shapes(&town), traits(&town)), "{name}");
    }
    assert_eq!(town.warnings(), ["Left out: 1 of its ways are paths, which were not asked for."]);
}

#[test]
fn osmnx_gives_each_street_once() {
    let map = open("town_osmnx.geojson");
    assert!((length(&map) - 1200.0).abs() < 1.0 && map.street_count() == 4, "{}", length(&map));
}

#[test]
fn geofabrik_is_read_by_its_classes() {
    let map = open("geofabrik.geojson");
    let found: Vec<_> = streets(&map).iter().map(|street| (street.traits.group, street.traits.lanes)).collect();
    assert_eq!(found, [(Group::Roads, [1, 0]), (Group::Railways, [1, 1])]);
}

#[test]
fn the_answers_of_overpass_are_read_and_a_failed_one_is_refused() {
    assert_eq!(shapes(&open("overpass.json")), [[[0, 0, 0], [1000, 0, 0]]]);
    assert_eq!(open("overpass_skel.osm").circles().count(), 1);
    let problem = read("a.osm", sample("overpass_timeout.osm")).err().unwrap();
    assert!(problem.to_string().contains("Query timed out"), "{problem}");
}

#[test]
fn drawn_lines_join_where_they_meet_at_one_height() {
    assert_eq!(shared_nodes(&open("drawn_tee.geojson")), 1);
    for (end, height, shared) in [(-0.6, 0.0, 1), (0.6, 0.0, 1), (30.0, 0.0, 1), (30.0, 5.0, 0), (-3.0, 0.0, 0)] {
        let lines = [vec![[-50., 0., 0.], [50., 0., 0.]], vec![[7., -50., height], [7., end, height]]];
        assert_eq!(shared_nodes(&read("a.json", geojson(&lines)).unwrap()), shared, "{end}");
    }
    let map = open("z_cross.geojson");
    assert_eq!(
        (shapes(&map), shared_nodes(&map)),
        (vec![vec![[-1000, 0, 0], [1000, 0, 0]], vec![[0, 80, 1000], [0, 80, -1000]]], 0)
    );
    assert_eq!(shapes(&open("gda94.geojson")), [[[0, 0, 0], [1000, 0, 0]]]);
}

#[test]
fn what_is_walked_twice_is_one_road() {
    let map = open("out_and_back.gpx");
    assert!((length(&map) - 1000.0).abs() < 5.0 && map.street_count() == 1, "{}", length(&map));
    let lap = |step: u32| (glam::DVec2::from_angle(f64::from(step) * 0.1) * 100.0).into();
    let laps = read("a.gpx", gpx((0..200).map(lap))).unwrap();
    assert!((length(&laps) - 628.0).abs() < 12.0, "{}", length(&laps));
}

#[test]
fn a_clockwise_roundabout_means_that_traffic_keeps_left() {
    let untagged = String::from_utf8(sample("clockwise.osm")).unwrap().replace("driving_side", "note");
    assert!(read("a.osm", untagged).unwrap().keeps_left && !open("town.osm").keeps_left);
}

#[test]
fn tags_give_lanes() {
    let lanes = |tags: &str| {
        let map = read("a.osm", osm(&TEE_NODES, &[(&[1, 3], tags)])).unwrap();
        let describe = |lane: Lane| match lane.kind {
            LaneKind::Driving => {
                format!("{}{}@{:.0}", if lane.backward { 'B' } else { 'F' }, lane.turns, 3.6 * lane.speed_limit)
            }
            kind => format!("{kind:?}"),
        };
        let row = map.street(0).lanes(false);
        assert!(
            row.is_empty()
                || (row.iter().map(|lane| lane.width).sum::<f64>() - map.street(0).traits.width).abs() < 1e-9
        );
        (map.street(0).traits.lanes, row.into_iter().map(describe).collect::<Vec<_>>().join(" "))
    };
    let cases = [
        ("lanes=2", [1, 1], ""),
        ("lanes=3&lanes:both_ways=1", [1, 1], "B0@0 Shoulder F0@0"),
        ("lanes=3&oneway=yes&turn:lanes=left|through;right|&maxspeed=30 mph", [3, 0], "F1@48 F6@48 F0@48"),
        ("lanes=3&lanes:backward=2&turn:lanes:backward=left|right&maxspeed:forward=50", [1, 2], "B4@0 B1@0 F0@50"),
        ("cycleway=lane&parking:right=lane", [1, 1], "Cycle B0@0 F0@0 Cycle Parking"),
        ("oneway=-1&cycleway:left=lane", [1, 0], "F0@0 Cycle"),
        ("oneway=yes&lanes=2&lanes:forward=1&lanes:backward=1", [1, 0], "Shoulder F0@0"),
        ("highway=motorway_link&lanes=2&lanes:forward=1&lanes:backward=1", [1, 1], ""),
        ("access=no", [0, 0], ""),
        ("access=no&motorcar=yes&maxspeed=none", [1, 1], ""),
    ];
    for (tags, counts, row) in cases {
        assert_eq!(lanes(tags), (counts, row.into()), "{tags}");
    }
}
