//! Independent chunks, and what edits keep.

use std::collections::HashMap;
use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Quat, Vec3};
use splineworks_layers::{CurveType, DeformLayer, Layer, Placing, RoadLayer, Style, SweepLayer, TileMode, TilesLayer};
use splineworks_mesh::{Finish, Inline, InlineModel, Options, PlacementKind, TrimFractions};
use splineworks_path::{Attribute, ControlPoints, CornerStyle, FrameMode, Interval, Limits, Terrain};
use splineworks_pipes::Pipe;
use splineworks_testkit::checker::{check, decode, decode_surface};
use splineworks_testkit::kits::branch_of;
use splineworks_testkit::live::{Live, independent};
use splineworks_testkit::models::block;
use splineworks_testkit::random::{between, for_seeds};
use splineworks_testkit::roads::paved;
use splineworks_testkit::scale::stairs;
use splineworks_testkit::support::*;
use splineworks_testkit::sweeps::square;

fn winding(count: usize) -> ControlPoints {
    let at = |step: f32| Vec3::new(5.0 * step, 2.0 * (0.21 * step).sin(), 14.0 * (0.17 * step).sin());
    ControlPoints::through((0..count).map(|step| at(step as f32)).collect::<Vec<_>>())
}

fn ring(count: usize) -> ControlPoints {
    let at = |turn: f32| {
        Quat::from_rotation_y(turn) * Vec3::new(count as f32 + 4.0 * (7.0 * turn).sin(), (3.0 * turn).sin(), 0.0)
    };
    let points = (0..count).map(|step| at(TAU * step as f32 / count as f32));
    ControlPoints { closed: true, ..ControlPoints::through(points.collect::<Vec<_>>()) }
}

fn slab() -> Style {
    paved(RoadLayer { thickness: 0.4, ..RoadLayer::default() })
}

fn posts(mode: TileMode) -> TilesLayer {
    let templates = vec![block([0.2, 1.0, 2.0]), block([0.3, 2.0, 2.0])];
    TilesLayer { templates, mode, jitter_scale: 0.1, ..TilesLayer::default() }
}

fn every_layer() -> Style {
    let mut style = slab();
    let rail = Placing { across: 1.2, mirror: true, ..Placing::default() };
    style.layers.extend([
        Layer { placing: rail, ..Layer::new(SweepLayer::new(square(0.2))) },
        Layer::new(posts(TileMode::Bend)),
        Layer::new(posts(TileMode::Rigid)),
        Layer::new(DeformLayer { template: block([0.5; 3]), slide: 0.3 }),
    ]);
    style
}

fn random_spline(rng: &mut Rng) -> (Live, ControlPoints) {
    let count = rng.usize(3..70);
    let mut points = if rng.u8(..3) == 0 { ring(count.max(12)) } else { winding(count) };
    let count = points.positions.len();
    for (attribute, low, high) in
        [(Attribute::Bank, -0.3, 0.3), (Attribute::Size, 0.7, 1.3), (Attribute::Width, 3.0, 5.0)]
    {
        if rng.u8(..4) == 0 {
            points = points.with(attribute, (0..count).map(|_| between(rng, low, high)));
        }
    }
    let mut options = independent(between(rng, 2.0, 60.0).into());
    if rng.u8(..4) == 0 {
        options.trim = TrimFractions { start: 0.4 * rng.f64(), end: 0.4 * rng.f64() };
    }
    if rng.u8(..3) == 0 {
        let pipe = Pipe {
            sides: 5,
            corner_style: [CornerStyle::Bezier, CornerStyle::Arc, CornerStyle::Mitre][rng.usize(..3)],
            corner_steps: rng.i64(1..5),
            connectors_enabled: rng.u8(..4) == 0,
            parallel_count: rng.i64(1..3),
            sag: if rng.u8(..5) == 0 { 0.1 } else { 0.0 },
            ..Pipe::default()
        };
        return (Live::new(pipe, options), points);
    }
    let mut style = Style {
        curve_type: [CurveType::CatmullRom, CurveType::Rounded, CurveType::Linear][rng.usize(..3)],
        corner_radius: 5.0,
        frame_mode: [FrameMode::Level, FrameMode::Transport, FrameMode::PointUp][rng.usize(..3)],
        auto_bank: if rng.u8(..4) == 0 { 0.3 } else { 0.0 },
        tolerance: 0.05,
        terrain: (rng.u8(..4) == 0).then(|| Terrain { spacing: 2.0, smoothing: 9.0 * rng.f64(), ..Terrain::default() }),
        ..slab()
    };
    let ratios = if rng.bool() { Interval::UNIT } else { Interval::new(0.5 * rng.f64(), 0.6 + 0.4 * rng.f64()) };
    let placing = Placing { across: 1.2, ratios, ..Placing::default() };
    style.layers.push(Layer { placing, ..Layer::new(SweepLayer::new(square(0.2))) });
    let mut live = Live::new(style.clone(), options);
    live.draped = style.terrain.map(|_| style);
    (live, points)
}

fn random_edit(rng: &mut Rng, points: &mut ControlPoints) {
    let count = points.positions.len();
    let (point, nudge) =
        ([0, count - 1, rng.usize(..count)][rng.usize(..3)], Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5);
    let lists = points.values.iter_mut().filter(|values| !values.is_empty());
    match rng.u8(..5) {
        0 if count > 4 => {
            points.positions.remove(point);
            lists.for_each(|values| _ = values.remove(point));
        }
        1 => {
            let here = points.positions[point];
            let next = points
                .positions
                .get(point + 1)
                .map_or(2.0 * here - points.positions[count - 2], |next| next.midpoint(here));
            if !(points.closed && point + 1 == count) && next.distance(here) > 2.0 {
                points.positions.insert(point + 1, next + 0.2 * nudge);
                lists.for_each(|values| values.insert(point, values[point]));
            }
        }
        2 => points.set(Attribute::Bank, point, 0.3 * nudge.x),
        _ => points.positions[point] += nudge,
    }
}

#[test]
fn any_run_of_edits_equals_a_fresh_build_with_watertight_seams() {
    for_seeds(|rng| {
        let (mut live, mut points) = random_spline(rng);
        live.show(&points);
        for _ in 0..6 {
            (0..rng.u8(1..3)).for_each(|_| random_edit(rng, &mut points));
            live.show(&points);
            live.assert_same(&live.fresh(&points));
        }
        decode(live.plan()).watertight();
    });
}

#[test]
fn independent_chunks_follow_the_same_path_as_one_piece() {
    for_seeds(|rng| {
        let (live, points) = random_spline(rng);
        let live = Live { draped: None, ..live }.fresh(&points);
        let whole = Live { options: Options::default(), ..live.clone() }.fresh(&points);
        assert_near(live.spline_path.length() / whole.spline_path.length(), 1.0, 1e-3);
        for point in 0..points.positions.len() {
            let [ours, theirs] = [&live, &whole]
                .map(|each| position_at(&each.spline_path, each.spline_path.point_distance(point).unwrap()));
            assert!(ours.distance(theirs) < 0.02, "{ours} {theirs}");
            let found = position_at(&live.spline_path, live.spline_path.closest_distance(ours, None));
            assert!(found.distance(ours) < 1e-3);
        }
    });
}

#[test]
fn an_edit_changes_a_few_chunks_with_every_layer_and_on_a_loop() {
    let options = Options { collision: true, finish: Finish { lods: true, ..Finish::default() }, ..independent(40.0) };
    for recipe in [Live::new(every_layer(), options), Live::new(Pipe { sides: 4, ..bare_pipe() }, options)] {
        for mut points in [winding(160), ring(160)] {
            let mut live = recipe.fresh(&points);
            assert!(live.plan().chunks.len() > 15);
            for point in [0, 1, 50, 80, 159] {
                points.positions[point].y += 0.5;
                assert!((1..=4).contains(&live.show(&points)));
            }
            points.positions.remove(0);
            assert!(live.show(&points) <= 4);
            assert_eq!(live.show(&points), 0);
            live.assert_same(&live.fresh(&points));
            check(live.plan()).watertight();
        }
    }
}

#[test]
fn dropping_the_first_point_while_adding_a_last_moves_no_distant_post() {
    let (all, style) =
        (winding(260).positions, Style { layers: vec![Layer::new(posts(TileMode::Rigid))], ..Style::default() });
    let mut live = Live::new(style, independent(50.0));
    let middle = |live: &Live| {
        let posts =
            live.plan().placements.into_iter().filter(|post| (450.0..850.0).contains(&post.transform.translation.x));
        posts.map(|post| (post.transform, post.template)).collect::<Vec<_>>()
    };
    live.show(&ControlPoints::through(&all[..200]));
    let before = middle(&live);
    assert!(before.len() > 190);
    for first in 1..60 {
        assert!(live.show(&ControlPoints::through(&all[first..first + 200])) <= 6);
        assert_eq!(middle(&live), before);
    }
}

#[test]
fn chunks_are_about_as_long_as_asked() {
    let live = Live::new(slab(), independent(100.0)).fresh(&winding(4000));
    let plan = live.plan();
    assert_near(live.spline_path.length() / plan.chunks.len() as f64, 100.0, 10.0);
    for mesh in plan.chunks.iter().map(|chunk| decode_surface(&chunk.surfaces[0])) {
        let xs = || mesh.vertices.iter().map(|vertex| vertex.position.x);
        let length = xs().fold(f32::MIN, f32::max) - xs().fold(f32::MAX, f32::min);
        assert!((40.0..165.0).contains(&length), "{length}");
    }
}

#[test]
fn textures_and_normals_meet_at_seams() {
    let style = Style { frame_mode: FrameMode::Transport, auto_bank: 0.5, ..paved(RoadLayer::default()) };
    for points in [winding(90), ring(90)] {
        let (plan, mut seen, mut met) =
            (Live::new(style.clone(), independent(40.0)).fresh(&points).plan(), HashMap::new(), 0);
        for vertex in plan.chunks.iter().flat_map(|chunk| decode_surface(&chunk.surfaces[0]).vertices) {
            if let Some(other) = seen.insert(vertex.position.to_array().map(f32::to_bits), vertex) {
                let slip = vertex.uv - other.uv;
                assert!(slip.abs_diff_eq(slip.round(), 1e-4) && vertex.normal.dot(other.normal) > 0.9999);
                met += 1;
            }
        }
        assert_eq!(met, 5 * (plan.chunks.len() - usize::from(!points.closed)));
    }
}

#[test]
fn a_seam_on_a_corner_a_reversal_or_a_repeated_point_is_sound() {
    let points =
        course(&[[0., 0., 0.], [9., 0., 0.], [9., 0., 0.], [9., 0., 9.], [9., 0., 1.], [18., 5., 1.], [27., 5., 1.]]);
    for corner_style in [CornerStyle::Mitre, CornerStyle::Arc] {
        let pipe = Pipe { corner_style, ..bare_pipe() };
        let built = check(Live::new(pipe.clone(), independent(2.0)).fresh(&points).plan()).watertight();
        assert_eq!((built.plan.chunks.len(), built.warnings()), (5, pipe.build(&points).warnings()));
        assert_near(built.volume / pipe.build(&points).volume, 1.0, 0.01);
    }
}

#[test]
fn fittings_stand_once_each_whichever_chunk_has_them() {
    let (points, up) = (winding(30), Vec3::Y);
    let mut live = Live::new(Pipe { sides: 4, corner_radius: 0.2, ..Pipe::default() }, independent(12.0));
    live.attachments.inlines =
        (1..15).map(|point| Inline { point, model: InlineModel::Gauge, up, back: Vec3::Z }).collect();
    live.attachments.branches = (15..29).map(|point| branch_of(&Pipe::default(), point, up)).collect();
    let [cut, whole] =
        [live.options, Options::default()].map(|options| Live { options, ..live.clone() }.fresh(&points).plan());
    assert_eq!(cut.placements.iter().filter(|each| each.kind != PlacementKind::Connector).count(), 28);
    assert_eq!(cut.placements.len(), whole.placements.len());
    for (ours, theirs) in cut.placements.iter().zip(&whole.placements) {
        assert_eq!(ours.kind, theirs.kind);
        assert_near(ours.distance, theirs.distance, 1e-6);
    }
    check(cut).watertight();
}

#[test]
fn start_and_end_tiles_stand_only_at_the_ends() {
    let ends = Some(block([1.0, 1.0, 2.0]));
    let layer = TilesLayer { start_template: ends.clone(), end_template: ends, ..posts(TileMode::Rigid) };
    let style = Style { layers: vec![Layer::new(layer)], ..Style::default() };
    let tiles = Live::new(style, independent(30.0)).fresh(&winding(60)).plan().placements;
    let special: Vec<_> =
        tiles.iter().enumerate().filter(|(_, tile)| tile.template < 0).map(|(index, _)| index).collect();
    assert_eq!(special, [0, tiles.len() - 1]);
}

#[test]
fn problems_name_the_splines_points_and_limits_count_all_chunks() {
    let mut points = winding(100);
    let mut live = Live::new(slab(), independent(30.0));
    points.positions[71] = points.positions[70];
    live.show(&points);
    assert_eq!(check(live.plan()).warnings(), ["Point 71: repeats the point before it, and is skipped."]);
    points.positions[50].x = f32::NAN;
    live.show(&points);
    check(live.plan()).assert_refused("Point 50: its position is not finite");
    live.options.limits = Limits { triangles: 2000, ..Limits::default() };
    live.show(&winding(100));
    check(live.plan()).assert_refused("over the limit of 2000");
    check(Live::new(slab(), independent(0.0)).fresh(&winding(9)).plan()).assert_warns("without a chunk_length");
    check(Live::new(Style::default(), independent(1.0)).fresh(&winding(10_100)).plan())
        .assert_warns("over 10000 chunks");
}

#[test]
fn too_much_collision_is_left_out_and_the_mesh_stays() {
    let limits = Limits { collision_triangles: 2000, ..Limits::default() };
    let mut live = Live::new(slab(), Options { collision: true, limits, ..independent(30.0) });
    for (count, collides) in [(100, false), (9, true), (100, false)] {
        live.show(&winding(count));
        let built = check(live.plan()).watertight();
        assert!(built.plan.chunks.iter().all(|chunk| chunk.has_collision() == collides));
        assert_eq!(built.warnings().concat().contains("max_collision_triangles"), !collides);
    }
}

#[test]
fn a_long_pipe_keeps_its_start_through_an_edit_and_is_the_mesh_of_one_path() {
    for_seeds(|rng| {
        let pipe = Pipe {
            corner_style: [CornerStyle::Bezier, CornerStyle::Arc, CornerStyle::Mitre][rng.usize(..3)],
            sides: 3,
            corner_steps: 2,
            corner_radius: between(rng, 0.2, 1.5).into(),
            ..bare_pipe()
        };
        let options = Options { division: chunks(between(rng, 0.5, 90.0).into()), ..Options::default() };
        let mut points = stairs(rng.usize(280..330));
        let mut live = Live::new(pipe.clone(), options).fresh(&points);
        let (last, shift) = (points.positions.len() - 1, Vec3::new(rng.f32(), rng.f32(), -rng.f32()));
        match rng.u8(..4) {
            0 => points.positions.push(points.positions[last] + shift * 3.0),
            1 => points.positions.push(2.0 * points.positions[last] - points.positions[last - 1]),
            2 => points.positions.truncate(rng.usize(last - 20..last)),
            _ => points.positions[rng.usize(last - 20..last)] += shift,
        }
        let first = live.spline_path.paths().next().unwrap().clone();
        assert!(live.show(&points) as f64 <= 3.0 + 50.0 / options.division.chunk_length);
        assert!(std::sync::Arc::ptr_eq(&first, live.spline_path.paths().next().unwrap()));
        live.assert_same(&live.fresh(&points));

        let (ours, theirs) = (decode(live.plan()).watertight(), decode(pipe.plan_with(&points, &options)));
        assert_eq!((ours.plan.chunks.len(), ours.warnings()), (theirs.plan.chunks.len(), theirs.warnings()));
        assert_near(ours.volume / theirs.volume, 1.0, 1e-3);
        let [ours, theirs] =
            [ours, theirs].map(|built| decode_surface(&built.plan.chunks.last().unwrap().surfaces[0]).vertices[0]);
        assert!(ours.position.distance(theirs.position) < 1e-3 && ours.uv.distance(theirs.uv) < 1e-3);
    });
}

#[test]
fn the_index_finds_what_trying_every_distance_does() {
    let spline_path = Style::default().spline_path(&ring(200), &independent(50.0));
    let samples: Vec<_> =
        (0..8000).map(|step| position_at(&spline_path, spline_path.length() * f64::from(step) / 8000.0)).collect();
    for_seeds(|rng| {
        let point =
            Vec3::new(between(rng, -300.0, 300.0), between(rng, -9.0, 9.0), between(rng, -300.0, 300.0)).as_dvec3();
        let best = samples.iter().map(|sample| sample.distance(point)).fold(f64::MAX, f64::min);
        let found = spline_path.closest_distance(point, None);
        assert!(position_at(&spline_path, found).distance(point) < best + 0.01);
        assert_near(
            position_at(&spline_path, spline_path.closest_distance(point, Some((found + 30.0, 60.0)))).distance(point),
            best,
            0.1,
        );
    });
}
