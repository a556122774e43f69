//! Junctions, against closed forms.

use std::f64::consts::PI;

use glam::{Affine3A, DVec3, Vec2, Vec3};
use splineworks_layers::{
    Layer, MarkingsLayer, Outline, Placing, RoadLayer, Style, SweepLayer, TileMode, TilesLayer, UvRules,
};
use splineworks_mesh::{Options, Plan, Rect};
use splineworks_path::{Attribute, Division};
use splineworks_roads::{Control, JunctionRules, NetworkBuild, NetworkRules, RoadNetwork};
use splineworks_testkit::checker::{WORKERS, check};
use splineworks_testkit::models::{block, tiles};
use splineworks_testkit::roads::circle;
use splineworks_testkit::streets::*;
use splineworks_testkit::support::*;

/// What a kerb of this radius adds to a square corner.
fn fillet(radius: f64) -> f64 {
    radius * radius * (1.0 - PI / 4.0)
}

fn main_road(style: Style) -> splineworks_roads::RoadSource {
    road(style, &[[-50., 0., 0.], [50., 0., 0.]])
}

/// A carriageway of 8 m, with a verge of 1.6 m on each side.
fn verged() -> Style {
    let cross_section =
        vec![Vec3::new(-0.2, -0.1, -0.2), Vec3::ZERO, Vec3::new(1.0, 0.0, 1.0), Vec3::new(1.2, -0.1, 1.2)];
    decked(8.0, RoadLayer { cross_section, thickness: 0.5, ..RoadLayer::default() })
}

fn star(arms: &[(f32, Style)]) -> Streets {
    let arm = |(degrees, style): &(f32, Style)| {
        let (sin, cos) = degrees.to_radians().sin_cos();
        road(style.clone(), &[[0., 0., 0.], [90. * cos, 0., 90. * sin]])
    };
    Streets::of(arms.iter().map(arm).collect())
}

#[track_caller]
fn assert_sound(streets: &Streets, arms: &[usize]) -> Tops {
    assert_eq!((&streets.arms()[..], streets.warnings_by_road()), (arms, vec![]));
    let tops = Tops::of(&streets.decks().watertight());
    assert_eq!(tops.overlap(), None);
    tops
}

#[test]
fn a_crossroads_has_the_area_of_its_strips_and_four_fillets() {
    let area = 2.0 * 800.0 - 64.0 + 4.0 * fillet(4.0);
    assert_near(area, 1549.7, 0.05);
    assert_near(crossroads(|| flat(8.0)).decks().area, area, 0.1);
    assert_near(crossroads(|| slab(8.0)).decks().watertight().volume, 0.3 * area, 0.05);
    for kerb_radius in [0.0, 1.0, 9.0] {
        let streets =
            Streets { rules: NetworkRules { kerb_radius, ..NetworkRules::default() }, ..crossroads(|| flat(8.0)) };
        assert_near(streets.decks().area, 1536.0 + 4.0 * fillet(kerb_radius), 0.25);
    }
}

#[test]
fn a_side_road_makes_the_same_tee_whether_it_stops_short_or_overshoots() {
    for end in [-4.9, -4.0, -2.0, 0.0, 3.0, 4.8] {
        let streets = Streets::of(vec![main_road(slab(8.0)), road(slab(6.0), &[[0., 0., -50.], [0., 0., end]])]);
        assert_sound(&streets, &[3]);
        assert_near(streets.decks().volume / 0.3, 800.0 + 46.0 * 6.0 + 2.0 * fillet(4.0), 0.1);
    }
    assert_eq!(Streets::of(vec![main_road(flat(8.0)), road(flat(6.0), &[[0., 0., -50.], [0., 0., -5.2]])]).arms(), []);
}

#[test]
fn roads_at_different_heights_pass_over_each_other() {
    let streets = Streets::of(vec![main_road(flat(8.0)), road(flat(8.0), &[[0., 5., -50.], [0., 5., 50.]])]);
    assert_eq!(streets.arms(), []);
    assert_near(streets.decks().area, 1600.0, 1e-3);
}

#[test]
fn stars_of_three_to_eight_arms_of_any_width_are_sound() {
    for count in 3..=8 {
        let arm =
            |arm: usize| (360.0 * arm as f32 / count as f32 + 7.0 * (arm % 3) as f32, slab([8.0, 4.0, 12.0][arm % 3]));
        assert_sound(&star(&(0..count).map(arm).collect::<Vec<_>>()), &[count]);
    }
}

#[test]
fn an_acute_fork_gets_a_nose_and_not_the_whole_radius() {
    let streets = star(&[(0.0, slab(7.0)), (20.0, slab(7.0)), (180.0, slab(7.0))]);
    assert_sound(&streets, &[3]);
    let longest =
        streets.road_network().views().flat_map(|junction| junction.arms).map(|arm| arm.distance).fold(0.0, f64::max);
    assert!((20.0..30.0).contains(&longest), "{longest}");
}

#[test]
fn two_ends_blend_their_widths_and_a_bend_is_round_outside() {
    let tops = assert_sound(&star(&[(0.0, slab(4.0)), (180.0, slab(10.0))]), &[2]);
    let half_width =
        |x: f64| (0..600).take_while(|&step| tops.covers(x, f64::from(step) * 0.01 + 0.005)).count() as f64 * 0.01;
    let widths: Vec<f64> = (-2..30).map(|x| half_width(x.into())).collect();
    assert!(widths.array_windows().all(|[wide, narrow]| (0.0..0.25).contains(&(wide - narrow))), "{widths:?}");
    assert_near(widths[0] - widths[31], 3.0, 0.02);

    let bend = star(&[(0.0, slab(8.0)), (90.0, slab(8.0))]);
    assert_sound(&bend, &[2]);
    assert_near(bend.decks().volume / 0.3, 2.0 * 720.0 - 16.0 + 4.0 * PI + fillet(4.0), 0.1);
}

#[test]
fn junctions_too_close_for_their_kerbs_become_one() {
    for (gap, arms) in [(3.0, &[4][..]), (12.0, &[4]), (30.0, &[3, 3])] {
        let sides =
            [road(slab(6.0), &[[0., 0., -50.], [0., 0., 0.]]), road(slab(6.0), &[[gap, 0., 50.], [gap, 0., 0.]])];
        let streets = Streets::of([&[main_road(slab(8.0))], &sides[..]].concat());
        assert_sound(&streets, arms);
        assert_near(streets.decks().volume / 0.3, 800.0 + 2.0 * 46.0 * 6.0 + 4.0 * fillet(4.0), 0.15);
    }
}

#[test]
fn a_road_joins_itself() {
    let eight = closed(&[
        [0., 0., 0.],
        [30., 0., 20.],
        [50., 0., 0.],
        [30., 0., -20.],
        [0., 0., 0.],
        [-30., 0., 20.],
        [-50., 0., 0.],
        [-30., 0., -20.],
    ]);
    for division in [Division::default(), Division { chunk_length: 30.0, is_independent: true }] {
        assert_sound(&Streets::of(vec![source(slab(6.0), &eight, Options { division, ..Options::default() })]), &[4]);
    }
    let noose = [[-40., 0., 0.], [0., 0., 0.], [30., 0., 5.], [35., 0., 30.], [5., 0., 30.], [0., 0., 0.]];
    assert_sound(&Streets::of(vec![road(slab(6.0), &noose)]), &[3]);
    assert_eq!(Streets::of(vec![source(slab(6.0), &circle(20.0), Options::default())]).arms(), []);
}

#[test]
fn one_radius_makes_a_roundabout_or_a_turning_circle() {
    let rules = |roundabout_radius| JunctionRules { roundabout_radius, ..JunctionRules::default() };
    let tops = assert_sound(&crossroads(|| slab(8.0)).marked([3.0, 0.0, 1.0], rules(16.0)), &[4]);
    assert_eq!(
        [9.9, 10.1, 15.9, 16.6].map(|radius| tops.covers(radius * 0.5f64.sqrt(), radius * 0.5f64.sqrt())),
        [false, true, true, false]
    );
    let tops = assert_sound(&Streets::of(vec![main_road(slab(6.0))]).marked([48.0, 0.0, 0.0], rules(8.0)), &[1]);
    assert!(tops.covers(50.0, 0.0) && tops.covers(57.9, 0.0) && tops.covers(50.0, 7.9) && !tops.covers(58.1, 0.0));
}

#[test]
fn a_marker_overrides_only_the_nearest_junction() {
    let mut streets = crossroads(|| flat(8.0));
    streets.roads.push(road(flat(8.0), &[[35., 0., -50.], [35., 0., 50.]]));
    let area = streets.decks().area;
    let sharp =
        streets.clone().marked([30.0, 0.0, 9.0], JunctionRules { kerb_radius: 1.0, ..JunctionRules::default() });
    assert_near(area - sharp.decks().area, 4.0 * (fillet(4.0) - fillet(1.0)), 0.1);
    let off = streets.marked([30.0, 0.0, 9.0], JunctionRules { enabled: false, ..JunctionRules::default() });
    assert_eq!(off.road_network().views().map(|junction| junction.position).collect::<Vec<_>>(), [DVec3::ZERO]);
}

#[test]
fn pavements_turn_the_corner_or_end_capped() {
    let quarter = PI / 4.0 * (16.0 - 4.0);
    let streets = crossroads(|| with_pavements(flat(8.0)));
    assert_near(streets.built(PAVING).watertight().volume / 0.15, 8.0 * 42.0 * 2.0 + 4.0 * quarter, 0.2);
    // The lane has none, so the street's go round the corners and stop a metre on.
    let streets =
        Streets::of(vec![main_road(with_pavements(flat(8.0))), road(flat(8.0), &[[0., 0., -50.], [0., 0., 0.]])]);
    assert_near(streets.built(PAVING).watertight().volume / 0.15, 200.0 + 2.0 * (84.0 + quarter + 2.0), 0.2);
    let hidden =
        source(with_pavements(flat(8.0)), &hiding(course(&[[0., 0., -50.], [0., 0., 0.]]), &[2]), Options::default());
    let same = Streets::of(vec![streets.roads[0].clone(), hidden]);
    assert_near(same.built(PAVING).watertight().volume, streets.built(PAVING).volume, 1e-3);
}

#[test]
fn verges_and_slabs_of_different_styles_make_one_solid() {
    let cross_section =
        vec![Vec3::new(-0.2, -0.1, -0.2), Vec3::ZERO, Vec3::new(1.0, 0.0, 1.0), Vec3::new(1.2, -0.1, 1.2)];
    let verged = decked(8.0, RoadLayer { cross_section, crown: 0.08, thickness: 0.5, ..RoadLayer::default() });
    assert_sound(&star(&[(0.0, verged.clone()), (100.0, slab(5.0)), (190.0, Style { width: 11.0, ..verged })]), &[3]);
}

#[test]
fn verges_that_overlap_are_paved_together_unless_their_roads_run_side_by_side() {
    // The carriageways are 2 m apart, and each verge is 1.6 m wide.
    let bend = road(verged(), &[[-50., 0., 30.], [0., 0., 10.], [50., 0., 30.]]);
    let passing = Streets::of(vec![main_road(verged()), bend]);
    assert_sound(&passing, &[4]);
    assert!(passing.lanes().route(DVec3::new(-45.0, 0.0, 2.0), DVec3::new(45.0, 0.0, 28.0)).is_none());

    for length in [150.0, 1000.0] {
        let dual = Streets::of([0.0, 10.0].map(|z| road(verged(), &[[0., 0., z], [length, 0., z]])).into());
        assert_eq!((dual.arms(), dual.warnings_by_road()), (vec![], vec![]));
    }
}

#[test]
fn an_elbow_is_left_out_where_its_verge_would_lie_on_another_road_or_its_verge() {
    let bend_beside = |style: Style, z: f32| {
        let mut streets = star(&[(225.0, verged()), (315.0, verged())]);
        streets.roads.push(road(style, &[[-50., 0., z], [50., 0., z]]));
        assert_sound(&streets, &[2])
    };
    // The elbow would reach to z = 4, and its verge to 5.6. Without it, the verge reaches to 4.4.
    assert!(!bend_beside(verged(), 10.5).covers(0.0, 4.7));
    assert!(!bend_beside(slab(8.0), 9.0).covers(0.0, 4.7));
    assert!(bend_beside(verged(), 11.3).covers(0.0, 5.5));
}

#[test]
fn the_verge_round_two_ends_narrows_to_keep_off_another_road() {
    // It would reach to z = 4.4, and the other road's verge starts at 4.
    let mut streets = star(&[(225.0, verged()), (315.0, verged())]);
    streets.roads.push(road(verged(), &[[-50., 0., 9.6], [50., 0., 9.6]]));
    let tops = assert_sound(&streets, &[2]);
    assert_eq!([3.9, 4.1].map(|z| tops.heights(DVec3::new(0.1, 0.0, z)).len()), [1, 1]);
    assert!(streets.lanes().route(DVec3::new(-40.0, 0.0, -40.0), DVec3::new(40.0, 0.0, -40.0)).is_some());
}

#[test]
fn a_junction_follows_a_road_that_is_moved_past_its_verge() {
    let passing = |z: f32| road(verged(), &[[-50., 0., z], [50., 0., z]]);
    let meshes = |road_network: &RoadNetwork| {
        let chunks = NetworkBuild::default().update(&road_network.junctions(), &WORKERS, |chunk| chunk).new_chunks;
        chunks.iter().map(|(_, chunk)| chunk.fingerprint()).collect::<Vec<_>>()
    };
    let mut streets = star(&[(225.0, verged()), (315.0, verged())]);
    streets.roads.push(passing(40.0));
    let mut road_network = streets.road_network();
    for z in [10.5, 9.6, 9.8, 40.0] {
        let before = meshes(&road_network);
        streets.roads[2] = passing(z);
        road_network.update(streets.rules, &[], vec![(2, Some(passing(z)))], &WORKERS);
        assert_ne!(meshes(&road_network), before);
        assert_eq!(meshes(&road_network), meshes(&streets.road_network()));
    }
}

#[test]
fn posts_follow_the_kerb_and_none_stands_on_the_road() {
    let posts = TilesLayer { mode: TileMode::MultiMesh, tile_length: 2.0, ..tiles(vec![block([0.1, 1.0, 0.1])]) };
    let placing = Placing { across: 1.0, offset: glam::Vec2::X * 0.5, mirror: true, ..Placing::default() };
    let streets = crossroads(|| Style {
        layers: [flat(8.0).layers, vec![Layer { placing, ..Layer::new(posts.clone()) }]].concat(),
        ..flat(8.0)
    });
    let update = NetworkBuild::default().update(&streets.road_network().junctions(), &WORKERS, |chunk| chunk);
    let places: Vec<_> =
        update.new_instances[0].1.batches.iter().flat_map(|batch| &batch.transforms).map(|it| it.translation).collect();
    assert_eq!(places.len(), 16);
    for place in places {
        assert_near(place.abs().with_y(0.0).distance(glam::Vec3A::new(8.0, 0.0, 8.0)), 3.5, 0.03);
    }
    let (style, path) = (&streets.roads[0].style, streets.roads[0].spline_path.paths().next().unwrap());
    let plan = style.plan(path, &streets.road_network().attachments(0), &Options::default());
    assert!(plan.placements.len() > 70 && plan.placements.iter().all(|post| post.transform.translation.x.abs() > 9.0));
}

#[test]
fn paint_follows_the_lanes_and_lies_just_above_the_road() {
    let markings = MarkingsLayer { dash_gap: 0.0, ..MarkingsLayer::default() };
    for lanes in [[1, 1], [2, 2], [3, 0], [1, 0]] {
        let style = with_paint(Style { lane_counts: lanes, ..flat(8.0) }, markings);
        let lines = (lanes[0] + lanes[1] - 1) as f64;
        assert_near(Streets::of(vec![main_road(style)]).built(PAINT).area, lines * 100.0 * 0.12, 1e-3);
    }
    let crowned = |crossings| {
        with_paint(
            decked(8.0, RoadLayer { crown: 0.1, ..RoadLayer::default() }),
            MarkingsLayer { crossings, edge_lines: true, ..markings },
        )
    };
    let sloping = |style: Style| {
        Streets::of(vec![
            road(style.clone(), &[[-50., -4., 0.], [50., 4., 0.]]),
            road(style, &[[0., -3., -50.], [0., 3., 50.]]),
        ])
    };
    let streets = sloping(crowned(true));
    let tops = Tops::of(&streets.decks());
    for position in streets.built(PAINT).positions().map(Vec3::as_dvec3).filter(|at| at.length() < 49.0) {
        assert_near(position.y - tops.heights(position)[0], 0.012, 0.008);
    }
    let area = |crossings, control| {
        let rules = JunctionRules { crossings, control, ..JunctionRules::default() };
        let mut plan = Plan::default();
        plan.chunks = crossroads(|| {
            with_paint(Style { lane_counts: [1, 0], ..flat(8.0) }, MarkingsLayer { crossings: true, ..markings })
        })
        .marked([0.0; 3], rules)
        .junction_chunks();
        plan.chunks[0].surfaces.retain(|surface| surface.material == PAINT);
        check(plan).area
    };
    assert_eq!(area(false, Control::Unmarked), 0.0);
    assert_near(area(false, Control::Stop), 0.35 * (8.0 - 0.24), 1e-3);
    assert!((0.5..0.7).contains(&(area(false, Control::GiveWay) / area(false, Control::Stop))));
    assert_near(area(true, Control::Unmarked), 4.0 * 8.0 * 0.5 * 2.6, 1e-3);
}

#[test]
fn the_grade_changes_gently_where_two_crowned_slopes_cross() {
    let crowned = || decked(8.0, RoadLayer { crown: 0.08, ..RoadLayer::default() });
    let streets = Streets::of(vec![
        road(crowned(), &[[-50., -4., 0.], [50., 4., 0.]]),
        road(crowned(), &[[0., -3., -50.], [0., 3., 50.]]),
    ]);
    let (tops, lanes, mut worst) = (Tops::of(&streets.decks()), streets.lanes(), 0.0f64);
    for lane in (0..lanes.count()).filter(|&lane| lanes.line(lane).at(0.0).length() < 30.0) {
        let (line, next) = (lanes.line(lane), lanes.line(lanes.next(lane)[0]));
        let at = |distance: f64| {
            if distance < line.length() { line.at(distance) } else { next.at(distance - line.length()) }
        };
        let height = |distance: f64| tops.heights(at(distance))[0];
        let grade = |distance: f64| (height(distance + 0.1) - height(distance)) / 0.1;
        for distance in
            (0..(10.0 * line.length()) as u32).map(|step| f64::from(step) * 0.1).filter(|&it| at(it).length() < 30.0)
        {
            worst = worst.max((grade(distance + 0.5) - grade(distance)).abs());
        }
    }
    println!("The grade changes by at most {worst:.4} in half a metre.");
    assert!((0.001..0.03).contains(&worst), "{worst}");
}

#[test]
fn a_moved_or_mirrored_spline_joins_as_its_points_would() {
    let style = || with_pavements(slab(8.0));
    let plain = crossroads(style);
    for scale in [Vec3::ONE, Vec3::new(-1.0, 1.0, 1.0), Vec3::new(1.0, 1.0, -1.0)] {
        let transform = Affine3A::from_scale_rotation_translation(
            scale,
            glam::Quat::from_rotation_y(PI as f32 / 2.0),
            Vec3::X * 20.0,
        );
        let mut moved = plain.clone();
        let points = [-50.0, 50.0].map(|z| transform.inverse().transform_point3(Vec3::Z * z).to_array());
        moved.roads[1] = splineworks_roads::RoadSource { transform, ..road(style(), &points) };
        let [expected, actual] = [&plain, &moved].map(|streets| {
            let mut plan = Plan::default();
            plan.chunks = streets.junction_chunks();
            check(plan)
        });
        assert_near(actual.area, expected.area, 0.01);
    }
}

#[test]
fn what_cannot_be_joined_is_named_and_can_still_be_driven_on() {
    let long = || road(flat(8.0), &[[0., 0., 0.], [2000., 0., 0.]]);
    let instances = Streets::of(vec![long(), long()]);
    assert!(
        instances.warnings_by_road()[0].contains("[0, 1] they lie on each other"),
        "{:?}",
        instances.warnings_by_road()
    );
    assert_near(instances.decks().area, 32_000.0, 0.1);

    // The ramp has climbed out of the junction before it has left the road's side.
    let ramp = course(&[[0., 0., 0.], [15., 1., 0.], [30., 6., 1.], [60., 12., 20.]]).with(Attribute::Width, [4.0; 4]);
    let streets = Streets::of(vec![main_road(flat(8.0)), source(flat(4.0), &ramp, Options::default())]);
    assert!(streets.warnings_by_road()[0].contains("[0, 1] one runs over another"), "{:?}", streets.warnings_by_road());
    let tops = Tops::of(&streets.decks());
    assert!((-49..49).all(|x| tops.covers(f64::from(x) + 0.1, 2.0)));

    let lines = (0..15).flat_map(|line| {
        [Vec3::X, Vec3::Z].map(|along| {
            let start = (Vec3::new(1.0, 0.0, 1.0) - along) * 12.0 * line as f32;
            road(flat(8.0), &[(start - along * 30.0).to_array(), (start + along * 200.0).to_array()])
        })
    });
    let dense = Streets::of(lines.collect());
    assert!(dense.arms().is_empty() && dense.warnings_by_road()[0].contains("run together"));
}

#[test]
fn a_road_that_spins_on_the_spot_joins_nothing() {
    let corkscrew = course(&[[0., 0., -10.], [0., 0., 10.]]).with(Attribute::Bank, [0.0, 500.0]);
    let streets = Streets::of(vec![main_road(flat(8.0)), source(flat(8.0), &corkscrew, Options::default())]);
    assert!(streets.arms().is_empty() && streets.warnings_by_road()[0].contains("twists too much"));
}

#[test]
fn a_junction_is_as_long_as_its_decks_however_short_their_paths() {
    let crossed = |radius: f32| {
        let mut far_out = flat(8.0);
        far_out.layers[0].placing.offset.y = 2.0 * radius;
        let banked = circle(1.0).with(Attribute::Bank, [PI as f32 / 6.0; 24]);
        let height = 3f32.sqrt() * radius;
        let across = road(flat(8.0), &[[0.5 * radius, height, 0.], [1.5 * radius, height, 0.]]);
        Streets::of(vec![source(far_out, &banked, Options::default()), across])
    };
    // The junction takes the whole ring, whose deck comes to 2000 m at a radius of 318 m.
    assert_eq!(crossed(280.0).arms(), [2]);
    let too_long = crossed(350.0);
    assert!(too_long.arms().is_empty() && too_long.warnings_by_road()[0].contains("2000 m of road"));
}

#[test]
fn a_road_that_is_too_long_joins_nothing() {
    let streets = Streets::of(vec![
        road(flat(8.0), &[[-130e3, 0., 0.], [130e3, 0., 0.]]),
        road(flat(8.0), &[[0., 0., -50.], [0., 0., 50.]]),
    ]);
    assert!(streets.arms().is_empty() && streets.warnings_by_road()[0].contains("over 250 km long"));

    let mut far_out = flat(8.0);
    far_out.layers[0].placing.offset.y = 90e3;
    let banked = circle(200.0).with(Attribute::Bank, [0.8; 24]);
    let ring = Streets::of(vec![source(far_out, &banked, Options::default())]);
    assert!(ring.warnings_by_road()[0].contains("over 250 km long"), "it is the deck that counts, not the path");
}

#[test]
fn thousands_of_rings_that_cross_each_other_pave_the_same_area() {
    let area = |max_segment_length: f64| {
        let style = || Style { max_segment_length, ..flat(4.0) };
        let streets = crossroads(style);
        assert_eq!((streets.arms(), streets.warnings_by_road()), (vec![4], vec![]));
        streets.decks().area
    };
    assert_near(area(0.01), area(0.0), 0.05);
}

#[test]
fn roads_with_ids_meet_only_where_they_share_one() {
    let route = |ids: [&[i64]; 2]| {
        let [along, across] = ids.map(|ids| Style { joins: ids.into(), ..flat(8.0) });
        let streets = Streets::of(vec![main_road(along), road(across, &[[0., 0., -50.], [0., 0., 50.]])]);
        assert_eq!(streets.arms(), [4]);
        streets.lanes().route(glam::DVec3::X * -40.0, glam::DVec3::Z * 40.0).is_some()
    };
    assert!(route([&[1, 2], &[2, 3]]) && route([&[1, 2], &[]]) && !route([&[1, 2], &[3, 4]]));
}

#[test]
fn a_pavement_keeps_its_swapped_uvs_and_its_strip_of_a_trim_sheet_round_corners() {
    let corners = |uv: UvRules| {
        let polygon = vec![Vec2::ZERO, Vec2::new(2.0, 0.0), Vec2::new(2.0, 0.15), Vec2::new(0.0, 0.15)];
        let pavement =
            SweepLayer { material: PAVING, uv, ..SweepLayer::new(Outline { polygon, ..Outline::default() }) };
        let mut style = slab(8.0);
        let placing = Placing { across: 1.0, mirror: true, ..Placing::default() };
        style.layers.push(Layer { placing, ..Layer::new(pavement) });
        let streets = crossroads(|| style.clone());
        streets.built(PAVING).watertight();
        let mut plan = Plan::default();
        plan.chunks = streets.junction_chunks();
        plan.chunks[0].surfaces.retain(|surface| surface.material == PAVING);
        let uvs = check(plan).mesh.vertices.into_iter().map(|vertex| vertex.uv);
        uvs.fold([Vec2::MAX, Vec2::MIN], |[low, high], uv| [low.min(uv), high.max(uv)])
    };
    let [_, plain] = corners(UvRules::default());
    assert_near(plain.x, 4.3, 1e-4);
    assert_eq!(corners(UvRules { is_swapped: true, ..UvRules::default() })[1], Vec2::new(plain.y, plain.x));
    let region = Rect { corner: Vec2::new(0.25, 0.5), size: Vec2::new(0.5, 0.125) };
    for is_swapped in [false, true] {
        let [low, high] = corners(UvRules { region: Some(region), is_swapped, ..UvRules::default() });
        assert!(
            low.abs_diff_eq(region.corner, 1e-3) && high.abs_diff_eq(region.corner + region.size, 1e-3),
            "{low} {high}"
        );
    }
}

#[test]
fn roads_that_all_have_roofs_have_one_over_their_junction() {
    let tunnels = crossroads(|| with_roof(flat(8.0)));
    for tunnels in [
        tunnels.clone(),
        tunnels.marked([0.0; 3], JunctionRules { roundabout_radius: 14.0, ..JunctionRules::default() }),
    ] {
        let [floor, roof] = [tunnels.decks(), tunnels.built(ROOF)];
        let tops = Tops::of(&roof);
        assert_eq!(tops.overlap(), None);
        let facing_up = roof.mesh.triangles.iter().zip(roof.face_normals()).filter(|(_, normal)| normal.y > 0.5);
        let area = |(&triangle, _): (&[u32; 3], _)| {
            let [a, b, c] = roof.mesh.positions(triangle);
            0.5 * f64::from((b - a).cross(c - a).length())
        };
        assert_near(facing_up.map(area).sum::<f64>(), floor.area, 0.01);
        assert!(roof.mesh.vertices.iter().all(|vertex| (4.999..5.501).contains(&vertex.position.y)));
    }

    let mut one_open = crossroads(|| with_roof(flat(8.0)));
    one_open.roads[1] = road(flat(8.0), &[[0., 0., -50.], [0., 0., 50.]]);
    assert!(!Tops::of(&one_open.built(ROOF)).covers(0.0, 0.0));
}

#[test]
fn a_roof_leaves_no_gap_on_a_slope() {
    let along_x = road(with_roof(flat(8.0)), &[[-50., -5., 0.], [50., 5., 0.]]);
    let along_z = road(with_roof(flat(8.0)), &[[0., 0., 0.], [0., -3., 50.]]);
    let tops = Tops::of(&Streets::of(vec![along_x, along_z]).built(ROOF));
    for metres in (0..800).map(|step| 0.05 * f64::from(step)) {
        assert!(tops.covers(metres, 3.0) && tops.covers(-metres, -3.0) && tops.covers(3.0, metres), "{metres}");
    }
}

#[test]
fn a_ramp_that_climbs_over_its_road_costs_the_junction_no_other_pavement() {
    let ramp = course(&[[0., 0., 0.], [15., 1., 0.], [30., 6., 1.], [60., 12., 20.]]).with(Attribute::Width, [4.0; 4]);
    let streets = Streets::of(vec![main_road(with_pavements(flat(8.0))), source(flat(4.0), &ramp, Options::default())]);
    let pavements = Tops::of(&streets.built(PAVING));
    assert!((-49..49).all(|x| pavements.covers(f64::from(x) + 0.1, -5.0)));
}
