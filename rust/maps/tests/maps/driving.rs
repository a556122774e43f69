//! Traffic in an imported town. `TOWN` names a map file of your own, and `MINUTES` how long it is driven.

use std::sync::Arc;

use glam::Affine3A;
use splineworks_layers::{CurveType, Style};
use splineworks_maps::{Class, Group, Rules, Street, Watch};
use splineworks_mesh::Options;
use splineworks_path::{Attribute, ControlPoints};
use splineworks_roads::{Control, JunctionRules, RoadSource};
use splineworks_testkit::driving::drive;
use splineworks_testkit::streets::{Streets, flat, marker, source, with_lanes};

use crate::support::sample;

/// The widths of `rules.tres`.
fn rules() -> Rules {
    let class = |(values, [width, one_way_width, lane_width]): (&str, [f64; 3])| Class {
        key: "highway".into(),
        values: values.split(' ').map(String::from).collect(),
        width,
        one_way_width,
        lane_width,
        ..Class::default()
    };
    let classes = [
        ("motorway", [15.0, 9.0, 3.75]),
        ("trunk motorway_link trunk_link", [7.0, 4.5, 3.25]),
        ("primary secondary", [7.0, 4.0, 3.25]),
        (
            "tertiary residential living_street unclassified road primary_link secondary_link tertiary_link",
            [5.5, 4.0, 3.0],
        ),
        ("service", [3.5, 3.5, 2.75]),
    ];
    Rules { classes: classes.map(class).into(), groups: vec![Group::Roads], origin: None }
}

fn road(street: &Street, keeps_left: bool) -> RoadSource {
    let (mut joins, lane_counts) = (street.joins.clone(), street.traits.lanes.map(i64::from));
    joins.sort_unstable();
    let style = Style { joins, lane_counts, curve_type: CurveType::Rounded, ..flat(street.traits.width) };
    let points = ControlPoints { closed: street.closed, ..ControlPoints::through(street.points.clone()) };
    let points = points.with(Attribute::CornerRadius, street.radii.clone());
    let transform = Affine3A::from_translation(street.origin.as_vec3());
    RoadSource { transform, ..source(with_lanes(style, &street.lanes(keeps_left)), &points, Options::default()) }
}

#[test]
fn an_imported_town_runs_on() {
    let name = std::env::var("TOWN").ok();
    let bytes = name.as_ref().map_or_else(|| sample("clockwise.osm"), |name| std::fs::read(name).unwrap());
    let mut map =
        splineworks_maps::read(name.as_deref().unwrap_or("a.osm"), &bytes, &rules(), &Watch::default()).unwrap();
    map.raise(None, &Watch::default()).unwrap();
    let mut streets =
        Streets::of((0..map.street_count()).map(|index| road(&map.street(index), map.keeps_left)).collect());
    streets.rules.keeps_left = map.keeps_left;
    let keys = Vec::from_iter(0..map.street_count() as u64);
    for controls in
        map.controls(&keys, || Vec::from_iter(streets.road_network().views())).iter().filter(|it| it.has_lights)
    {
        streets.markers.push(marker(
            controls.position.into(),
            JunctionRules { control: Control::Lights, ..JunctionRules::default() },
        ));
    }
    let (lanes, minutes) =
        (Arc::new(streets.lanes()), std::env::var("MINUTES").map_or(3.0, |text| text.parse().unwrap()));
    let reports = [false, true].map(|has_goals| drive(&lanes, minutes, has_goals, &mut fastrand::Rng::with_seed(1)));
    println!("{reports:?}");
    assert!(reports.iter().all(|report| report.is_sound()) && (name.is_some() || reports[0].cars > 10));
}
