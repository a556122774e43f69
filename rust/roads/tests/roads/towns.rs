//! Random networks, and edits to them. `CASES=10000` runs that many.

use std::collections::HashMap;

use fastrand::Rng;
use glam::Vec3;
use splineworks_layers::{CurveType, MarkingsLayer, RoadLayer, Style};
use splineworks_mesh::{Fingerprint, Options, TrimFractions};
use splineworks_path::{ControlPoints, Id};
use splineworks_roads::{JunctionRules, NetworkBuild, RoadNetwork, RoadSource};
use splineworks_testkit::checker::WORKERS;
use splineworks_testkit::random::{between, for_seeds, for_seeds_and};
use splineworks_testkit::streets::*;
use splineworks_testkit::support::Building;
use splineworks_testkit::towns::{Land, random_road, random_streets};
use splineworks_traffic::Lanes;

#[test]
fn random_networks_are_sound_and_their_lanes_lie_on_them() {
    // In these, a verge tapers to nothing round a long corner, meets itself in a sharp one, or blends out over another road,
    // and a pavement is cleared away at a mouth.
    for_seeds_and(&[345, 1613, 2528, 5120, 8610, 2240, 3184], |rng| {
        let streets = random_streets(rng);
        assert_eq!(streets.warnings_by_road(), [""; 0]);
        let tops = Tops::of(&streets.decks().watertight());
        assert_eq!(tops.overlap(), None);
        assert_eq!(streets.built(PAVING).open_edges(), 0);
        streets.built(MEDIAN);
        streets.built(PAINT);
        let (lanes, has_one_way) =
            (streets.lanes(), streets.roads.iter().any(|road| road.style.lane_counts.contains(&0)));
        for lane in 0..lanes.count() {
            let line = lanes.line(lane);
            for point in
                (0..=line.length() as u32).map(|metre| line.at((f64::from(metre) + 0.01).min(line.length() - 0.01)))
            {
                let heights = tops.heights(point);
                assert!(heights.iter().any(|height| (height - point.y).abs() < 0.05), "{point} is off {heights:?}");
            }
            assert!(lanes.next(lane).iter().all(|&next| lanes.line(next).at(0.0).distance(line.at(f64::MAX)) < 0.01));
            assert!(!lanes.next(lane).is_empty() || has_one_way && is_on_one_way_road(&streets, line.at(f64::MAX)));
        }
    });
}

fn is_on_one_way_road(streets: &Streets, point: glam::DVec3) -> bool {
    let one_way = streets.roads.iter().filter(|road| road.style.lane_counts.contains(&0));
    { one_way }.any(|road| road.spline_path.closest_within(point, 0.5 * road.style.width).is_some())
}

/// The junctions' meshes as a host holds them: it is sent only those that are new.
#[derive(Default)]
struct Host {
    build: NetworkBuild,
    chunks: HashMap<Id, Fingerprint>,
}

impl Host {
    /// Returns the fingerprint of each mesh that it then shows.
    fn show(&mut self, road_network: &RoadNetwork) -> Vec<Fingerprint> {
        let update = self.build.update(&road_network.junctions(), &WORKERS, |chunk| chunk);
        self.chunks.extend(update.new_chunks.iter().map(|(id, chunk)| (*id, chunk.fingerprint())));
        update.chunk_ids.iter().map(|id| self.chunks[id]).collect()
    }
}

/// All that a network gives, to compare.
fn contents(road_network: &RoadNetwork, roads: u64) -> impl PartialEq + std::fmt::Debug + use<> {
    let chunks = NetworkBuild::default().update(&road_network.junctions(), &WORKERS, |chunk| chunk).new_chunks;
    let lanes = Lanes::new(road_network);
    (
        (0..roads).map(|road| road_network.attachments(road)).collect::<Vec<_>>(),
        chunks.iter().map(|(_, chunk)| chunk.fingerprint()).collect::<Vec<_>>(),
        (0..lanes.count()).map(|lane| (lanes.line(lane).length(), lanes.next(lane))).collect::<Vec<_>>(),
    )
}

#[test]
fn edits_give_what_a_fresh_town_does_and_name_every_road_that_changes() {
    for_seeds(|rng| {
        let (mut streets, land) = (random_streets(rng), Land([0.0; 3], true));
        let (mut road_network, count) = (streets.road_network(), streets.roads.len());
        let mut host = Host::default();
        for _ in 0..3 {
            host.show(&road_network);
            let (key, before) =
                (rng.usize(..count), (0..count as u64).map(|road| road_network.attachments(road)).collect::<Vec<_>>());
            match rng.u8(..4) {
                0 => {
                    let rules = JunctionRules {
                        enabled: rng.u8(..4) > 0,
                        roundabout_radius: [0.0, 14.0][rng.usize(..2)],
                        kerb_radius: 2.0,
                        ..JunctionRules::default()
                    };
                    streets.markers = vec![marker([0.0; 3].map(|_| between(rng, -50.0, 50.0).into()), rules)];
                }
                1 => streets.roads[key].options.trim = TrimFractions { start: 0.0, end: [0.4, 1.0][rng.usize(..2)] },
                _ => streets.roads[key] = random_road(rng, land, &streets.roads),
            }
            let changed = road_network.update(
                streets.rules,
                &streets.markers,
                vec![(key as u64, Some(streets.roads[key].clone()))],
                &WORKERS,
            );
            assert!(
                (0..count)
                    .all(|road| road_network.attachments(road as u64) == before[road]
                        || changed.contains(&(road as u64)))
            );
        }
        assert_eq!(contents(&road_network, count as u64), contents(&streets.road_network(), count as u64));
        assert_eq!(host.show(&road_network), Host::default().show(&streets.road_network()));
    });
}

#[test]
fn a_junction_that_is_kept_after_an_edit_far_along_its_road_is_exactly_a_fresh_one() {
    for_seeds(|rng| {
        // The first leg lies along X, so sliding its start changes the distances further on, but not the shape.
        let mut streets = random_streets(rng);
        let bend = Vec3::new(between(rng, -90.0, -60.0), 0.0, between(rng, -40.0, 40.0));
        let end = Vec3::new(90.0, between(rng, -1.0, 1.0), between(rng, -40.0, 40.0));
        let style = with_paint(with_pavements(slab(8.0)), MarkingsLayer::default());
        let style = Style { curve_type: CurveType::Rounded, corner_radius: 20.0, ..style };
        let points = |lead: u8| ControlPoints::through(vec![bend - Vec3::X * f32::from(lead), bend, end]);
        streets.roads.push(source(style, &points(60), Options::default()));
        let key = streets.roads.len() - 1;

        let mut road_network = streets.road_network();
        let mut host = Host::default();
        host.show(&road_network);
        let road = &mut streets.roads[key];
        road.spline_path = road.style.spline_path(&points(rng.u8(61..)), &road.options).into();
        road_network.update(streets.rules, &[], vec![(key as u64, Some(road.clone()))], &WORKERS);
        assert_eq!(host.show(&road_network), Host::default().show(&streets.road_network()));
    });
}

#[test]
fn moving_an_end_rebuilds_only_the_junction_that_it_changes() {
    assert_rebuilds_one_junction(flat(8.0));
    assert_rebuilds_one_junction(with_paint(with_pavements(slab(8.0)), MarkingsLayer::default()));
}

fn assert_rebuilds_one_junction(style: Style) {
    let street = |line: usize, across: bool, end: [f32; 2]| {
        let place = |[along, aside]: [f32; 2]| if across { [along, 0., aside] } else { [aside, 0., along] };
        let aside = 80.0 * line as f32;
        road(style.clone(), &[place([-40., aside]), place([end[0], aside + end[1]])])
    };
    let streets = Streets::of((0..10).map(|road| street(road / 2, road % 2 == 0, [360.0, 0.0])).collect());
    let (mut road_network, mut build) = (streets.road_network(), NetworkBuild::default());
    assert_eq!(build.update(&road_network.junctions(), &WORKERS, |chunk| chunk).new_chunks.len(), 25);
    let shortened = RoadSource { style: streets.roads[4].style.clone(), ..street(2, true, [320.0, 0.0]) };
    let mut changed = road_network.update(streets.rules, &[], vec![(4, Some(shortened))], &WORKERS);
    changed.sort_unstable();
    assert_eq!(
        (changed, build.update(&road_network.junctions(), &WORKERS, |chunk| chunk).new_chunks.len()),
        (vec![4], 1)
    );
    road_network.update(streets.rules, &[], vec![(4, None)], &WORKERS);
    let update = build.update(&road_network.junctions(), &WORKERS, |chunk| chunk);
    assert_eq!((update.chunk_ids.len(), update.new_chunks.len()), (20, 0));
}

/// How many of a network's junctions have none of the `known` fingerprints, and so are meshed. It adds theirs.
fn count_meshed(road_network: &RoadNetwork, known: &mut Vec<Fingerprint>) -> usize {
    let mut count = 0;
    for (_, junction) in road_network.junctions().0 {
        let (fingerprint, mesh) = junction.make(|fingerprint| known.contains(&fingerprint));
        known.push(fingerprint);
        count += usize::from(mesh.is_some());
    }
    count
}

struct EditCounts {
    meshed: usize,
    /// The junctions whose meshes are not what they were.
    changed: usize,
}

/// Moves the end of a street that runs along X from `start`, over five crossings. The last is at 400 m.
fn move_end(style: &Style, [x, y, z]: [f32; 3], end: f32) -> EditCounts {
    let street = |end: f32| road(style.clone(), &[[x, y, z], [end, y, z]]);
    let side_street = |x: f32| road(style.clone(), &[[x, y, -40.0], [x, y, 40.0]]);
    let mut streets = Streets::of((1..=5).map(|block| side_street(80.0 * block as f32)).collect());
    streets.roads.push(street(440.0));
    let mut road_network = streets.road_network();
    let mut host = Host::default();
    let before = host.show(&road_network);
    let mut known = Vec::new();
    assert_eq!(count_meshed(&road_network, &mut known), 5);

    streets.roads[5] = street(end);
    road_network.update(streets.rules, &[], vec![(5, Some(street(end)))], &WORKERS);
    let fresh = Host::default().show(&streets.road_network());
    assert_eq!(host.show(&road_network), fresh);
    EditCounts {
        meshed: count_meshed(&road_network, &mut known),
        changed: fresh.iter().filter(|mesh| !before.contains(mesh)).count(),
    }
}

#[test]
fn moving_the_end_of_a_straight_meshes_only_the_junction_there() {
    let style = with_paint(with_pavements(slab(8.0)), MarkingsLayer::default());
    assert_eq!(move_end(&style, [-40.0, 0.0, 0.0], 400.0).meshed, 1);
    assert_eq!(move_end(&style, [-40.0, 0.0, 0.0], 1234.5).meshed, 0);
}

#[test]
fn moving_the_end_of_a_straight_meshes_no_junction_in_vain() {
    for_seeds(|rng| {
        let deck = RoadLayer { crown: between(rng, 0.0, 0.1).into(), ..RoadLayer::default() };
        let style = with_paint(with_pavements(decked(between(rng, 6.0, 12.0).into(), deck)), MarkingsLayer::default());
        let start = [0; 3].map(|_| between(rng, -8.0, 8.0));
        // Now and then the road's own ring at a mouth is rounded the other way, and the junction must follow it.
        let EditCounts { meshed, changed } = move_end(&style, start, between(rng, 450.0, 3000.0));
        assert_eq!(meshed, changed);
    });
}

#[test]
fn a_junction_on_a_straight_is_exactly_a_fresh_one_after_the_far_end_moves_by_a_hair() {
    for_seeds(|rng| {
        let style = with_paint(slab(8.0), MarkingsLayer::default());
        let style = Style { lane_counts: [2, 1], ..style };
        let street = |[y, z]: [f32; 2]| road(style.clone(), &[[-20.0, 0.0, 0.0], [5000.0, y, z]]);
        let side_street = road(style.clone(), &[[0.0, 0.0, -40.0], [0.0, 0.0, 0.0]]);
        let far_end = [0; 2].map(|_| between(rng, -9.0, 9.0));
        let mut streets = Streets::of(vec![street(far_end), side_street]);
        let mut road_network = streets.road_network();
        let mut host = Host::default();
        host.show(&road_network);
        streets.roads[0] = street(far_end.map(|value| value + between(rng, -2e-6, 2e-6)));
        road_network.update(streets.rules, &[], vec![(0, Some(streets.roads[0].clone()))], &WORKERS);
        assert_eq!(host.show(&road_network), Host::default().show(&streets.road_network()));
    });
}

#[test]
fn tangled_and_duplicated_roads_give_one_result_whatever_their_keys_and_history() {
    for_seeds(|rng| {
        let place = |rng: &mut Rng| Vec3::from([12, 6, 12].map(|reach| 0.5 * f32::from(rng.i8(-reach..=reach))));
        let mut courses: Vec<Vec<Vec3>> = Vec::new();
        for _ in 0..rng.usize(2..5) {
            let mut course = rng.choice(&courses).filter(|_| rng.u8(..3) > 0).cloned().unwrap_or_default();
            course.extend((0..rng.usize(..2).max(3usize.saturating_sub(course.len()))).map(|_| place(rng)));
            courses.push(course);
        }
        let road = |(course, tie_breaker): (&Vec<Vec3>, u32)| {
            let trim = TrimFractions { start: 0.0, end: [0.0, 0.1 + 0.1 * rng.f64()][rng.usize(..2)] };
            let style = Style { tolerance: 0.1, ..slab([1.0, 1.0, 4.0][rng.usize(..3)]) };
            let options = Options { trim, ..Options::default() };
            RoadSource { tie_breaker, ..source(style, &ControlPoints::through(course.clone()), options) }
        };
        let roads: Vec<RoadSource> = courses.iter().zip(0..).map(road).collect();
        let outcome = |keys: &[u64], is_at_once: bool| {
            let (mut network, rules) = (RoadNetwork::default(), Streets::default().rules);
            let mut changes: Vec<_> = keys.iter().copied().zip(roads.iter().cloned().map(Some)).collect();
            changes.sort_by_key(|&(key, _)| key);
            for some in changes.chunks(if is_at_once { roads.len() } else { 1 }) {
                network.update(rules, &[], some.to_vec(), &WORKERS);
            }
            let gaps: Vec<_> = keys.iter().map(|&key| network.attachments(key).junction_gaps).collect();
            (gaps, Host::default().show(&network))
        };
        let mut keys: Vec<u64> = (0..roads.len() as u64).collect();
        let fresh = outcome(&keys, true);
        assert_eq!(outcome(&keys, false), fresh, "one at a time");
        rng.shuffle(&mut keys);
        assert_eq!(outcome(&keys, true), fresh, "with other keys");
    });
}
