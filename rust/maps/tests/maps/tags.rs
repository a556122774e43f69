use splineworks_maps::{Structure, WayAttributes};

use crate::support::*;

fn traits(tags: &str) -> Option<(WayAttributes, bool)> {
    let map = read("a.osm", osm(&TEE_NODES, &[(&[1, 3], tags)])).ok()?;
    Some((map.street(0).traits, map.street(0).origin.x < 0.0))
}

#[test]
fn widths_lanes_and_directions_are_read_as_people_spell_them() {
    let cases = [
        ("", 5.5, [1, 1], true),
        ("width=6,5", 6.5, [1, 1], true),
        ("width= 7 M", 7.0, [1, 1], true),
        ("width=16'6\"", 5.0292, [1, 1], true),
        ("width=20 ft", 6.096, [1, 1], true),
        ("width=narrow&lanes=many", 5.5, [1, 1], true),
        ("width=9000&lanes=-2", 5.5, [1, 1], true),
        ("lanes=2;3", 6.5, [1, 1], true),
        ("lanes=1", 4.0, [1, 1], true),
        ("lanes=5&lanes:backward=3", 16.25, [2, 3], true),
        ("lanes=3&oneway=True", 9.75, [3, 0], true),
        ("oneway=-1", 4.0, [1, 0], false),
        ("oneway=reversible", 5.5, [1, 1], true),
        ("junction=circular", 4.0, [1, 0], true),
        ("highway=motorway", 4.0, [1, 0], true),
        ("highway=motorway&oneway=no", 5.5, [1, 1], true),
    ];
    for (tags, width, lanes, runs_east) in cases {
        let (traits, starts_west) = traits(tags).unwrap();
        assert!((traits.width - width).abs() < 1e-6 && (traits.lanes, starts_west) == (lanes, runs_east), "{tags}");
    }
}

#[test]
fn pavements_structures_and_classes() {
    let sides = [
        "sidewalk=both",
        "sidewalk=left",
        "sidewalk=left&oneway=-1",
        "sidewalk:both=yes&sidewalk:left=separate",
        "sidewalk=none",
    ];
    let expected = [[true, true], [true, false], [false, true], [false, true], [false, false]];
    assert_eq!(sides.map(|tags| traits(tags).unwrap().0.pavements), expected);
    let built = ["bridge=viaduct", "bridge=no", "tunnel=yes", "tunnel=building_passage"];
    let expected = [Structure::Bridge, Structure::Ground, Structure::Tunnel, Structure::Ground];
    assert_eq!(built.map(|tags| traits(tags).unwrap().0.structure), expected);
    let wanted = ["railway=rail", "highway=footway", "highway=proposed", "area=yes"];
    assert_eq!(wanted.map(|tags| traits(tags).is_some()), [true, false, false, false]);
}

#[test]
fn a_roundabout_of_several_ways_is_one_ring_and_a_sharp_turn_at_a_junction_is_two_arms() {
    let ring: Vec<[f64; 2]> =
        (0..12).map(|step| (glam::DVec2::from_angle(f64::from(step).to_radians() * 30.0) * 20.0).into()).collect();
    let halves: [(&[i64], _); 2] =
        [(&[7, 8, 9, 10, 11, 12, 1], "junction=roundabout"), (&[1, 2, 3, 4, 5, 6, 7], "junction=roundabout")];
    let map = read("a.osm", osm(&ring, &halves)).unwrap();
    assert_eq!(streets(&map).iter().map(|it| (it.closed, it.points.len())).collect::<Vec<_>>(), [(true, 12)]);
    let map = read("a.osm", osm(&TEE_NODES, &[(&[1, 2, 4], "name=Bend"), (&[2, 3], "")])).unwrap();
    assert_eq!(map.street_count(), 3);
}
