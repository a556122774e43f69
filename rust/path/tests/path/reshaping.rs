//! Splitting, joining and extending leave the edges where they were.

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3, Vec3A};
use splineworks_layers::{CurveType, Layer, RoadLayer, Style};
use splineworks_mesh::Options;
use splineworks_path::{
    Attribute, ControlPoints, CornerStyle, Division, FrameMode, Interval, OriginalPath, SegmentedPath,
};
use splineworks_pipes::Pipe;
use splineworks_testkit::ordinary::{level_course, style_of};
use splineworks_testkit::random::{between, for_seeds};
use splineworks_testkit::support::*;

const BENDS: [[f32; 3]; 5] = [[0., 0., 0.], [0., 0., -20.], [20., 2., -30.], [20., 0., -60.], [0., 0., -70.]];

struct Case<R>(R, Options);

impl<R: Recipe> Case<R> {
    fn original_path(&self, points: &ControlPoints) -> OriginalPath {
        self.0.original_path(points.clone().into(), &self.1).unwrap()
    }

    fn spline_path(&self, points: &ControlPoints) -> SegmentedPath {
        self.0.spline_path(points, &self.1)
    }

    /// `across` is what is compared: both edges, or a pipe's middle.
    #[track_caller]
    fn assert_holds(&self, points: &ControlPoints, fraction: f64, across: &[f32]) {
        let whole = self.spline_path(points);
        let (length, distance) = (whole.length(), whole.length() * fraction);
        let [first, second] = self.original_path(points).split(distance).unwrap().map(|part| part.points);
        assert_follows(&self.spline_path(&first), &whole, Interval::new(0.0, distance), across);
        assert_follows(&self.spline_path(&second), &whole, Interval::new(distance, length), across);
        let joined = self.original_path(&first).join(self.original_path(&second), Affine3A::IDENTITY).unwrap().points;
        let (joined, first, second) = (self.spline_path(&joined), self.spline_path(&first), self.spline_path(&second));
        assert_follows(&first, &joined, first.range(), across);
        assert_follows(&second, &joined, Interval::new(joined.length() - second.length(), joined.length()), across);
    }
}

fn edge(spline_path: &SegmentedPath, distance: f64, across: f32) -> Vec3A {
    let (path, distance) = spline_path.locate(distance).unwrap();
    path.point_across(distance, across)
}

/// Lengths drift by a hair, so each place is compared with the nearest of a few.
#[track_caller]
fn assert_follows(part: &SegmentedPath, whole: &SegmentedPath, range: Interval, across: &[f32]) {
    assert_near(part.length(), range.length(), 0.01);
    for (step, &across) in (0..400).flat_map(|step| across.iter().map(move |across| (step, across))) {
        let fraction = (f64::from(step) + 0.5) / 400.0;
        let wanted = edge(whole, range.lerp(fraction), across);
        let gaps =
            (-8..=8).map(|slip| edge(part, part.length() * fraction + f64::from(slip) * 1e-3, across).distance(wanted));
        let gap = gaps.fold(f32::INFINITY, f32::min);
        assert!(gap < 0.01, "{gap} m apart at {}", range.lerp(fraction));
    }
}

fn any_points(rng: &mut Rng) -> ControlPoints {
    let mut points = level_course(rng, 80.0);
    // Where a path doubles back, its edges swing round on the spot.
    let (all, last) = (&points.positions, points.positions.len() - 1);
    let turns = [all[1] - all[0], all[last] - all[last - 1]].map(|leg| leg.angle_between(all[0] - all[last]));
    points.closed = turns.iter().all(|&turn| turn < 2.5);
    if rng.u8(..5) == 0 {
        points.start_direction = (points.positions[1] - points.positions[0]).normalize() + Vec3::new(0.3, 0.0, 0.2);
    }
    if rng.u8(..5) == 0 {
        points.set(Attribute::Sharp, 1, 1.0);
    }
    points
}

#[test]
fn a_split_and_a_join_move_no_edge_of_a_road() {
    for_seeds(|rng| {
        let (mut style, mut points) = (style_of(rng, Layer::new(RoadLayer::default())), any_points(rng));
        if rng.u8(..6) == 0 {
            style.frame_mode = FrameMode::PointUp;
            points.ups = points.positions.iter().map(|_| Vec3::new(between(rng, -0.3, 0.3), 1.0, 0.0)).collect();
        }
        let is_independent = rng.u8(..4) == 0;
        let options = Options { division: Division { chunk_length: 30.0, is_independent }, ..Options::default() };
        Case(style, options).assert_holds(&points, between(rng, 0.01, 0.99).into(), &[0.0, 1.0]);
    });
}

#[test]
fn a_split_and_a_join_move_no_pipe() {
    for_seeds(|rng| {
        let pipe = Pipe {
            corner_style: [CornerStyle::Bezier, CornerStyle::Arc, CornerStyle::Mitre][rng.usize(..3)],
            corner_radius: between(rng, 0.3, 6.0).into(),
            parallel_count: if rng.u8(..4) == 0 { 3 } else { 1 },
            sag: if rng.u8(..6) == 0 { 0.1 } else { 0.0 },
            ..bare_pipe()
        };
        let across: &[f32] = if pipe.parallel_count > 1 { &[0.0, 1.0] } else { &[0.5] };
        Case(pipe, Options::default()).assert_holds(&any_points(rng), between(rng, 0.01, 0.99).into(), across);
    });
}

#[test]
fn a_plain_split_adds_only_the_point_that_it_needs() {
    let counts =
        |original: OriginalPath, distance| original.split(distance).unwrap().map(|part| part.points.positions.len());
    let (road, pipe) = (Case(Style::default(), Options::default()), Case(bare_pipe(), Options::default()));
    assert_eq!(counts(road.original_path(&course(&BENDS)), 30.0), [3, 4]);
    let at_point = road.spline_path(&course(&BENDS)).point_distance(2).unwrap();
    assert_eq!(counts(road.original_path(&course(&BENDS)), at_point), [3, 3]);
    let [first, second] = pipe.original_path(&course(&BENDS)).split(30.0).unwrap();
    assert_eq!(first.sources, [Some([0, 0]), Some([0, 1]), None]);
    assert!(first.points.handles.is_empty() && second.points.handles.is_empty());
    let in_corner = pipe.spline_path(&course(&BENDS)).point_distance(2).unwrap();
    pipe.assert_holds(&course(&BENDS), in_corner / pipe.spline_path(&course(&BENDS)).length(), &[0.5]);
}

#[test]
fn extending_leaves_the_old_path_where_it_was() {
    for curve_type in [CurveType::CatmullRom, CurveType::Smooth, CurveType::Rounded, CurveType::Linear] {
        let case = Case(Style { curve_type, ..Style::default() }, Options::default());
        let points = course(&BENDS).with(Attribute::Width, [4.0, 5.0, 5.0, 6.0, 9.0]);
        let longer = case.original_path(&points).extend(Vec3::new(-10.0, 0.0, -100.0)).unwrap().points;
        let (old, new) = (case.spline_path(&points), case.spline_path(&longer));
        assert_eq!(new.position_at(new.length()), Vec3::new(-10.0, 0.0, -100.0));
        for distance in (0..200).map(|step| old.length() * f64::from(step) / 200.0) {
            assert!(
                edge(&old, distance, 0.0).distance(edge(&new, distance, 0.0)) < 0.01,
                "{curve_type:?} at {distance}"
            );
        }
    }
}

#[test]
fn a_joined_path_keeps_its_own_curve_width_and_place() {
    let [ours, theirs] = [(CurveType::CatmullRom, 4.0), (CurveType::Rounded, 7.0)]
        .map(|(curve_type, width)| Case(Style { curve_type, width, ..Style::default() }, Options::default()));
    let placed = Affine3A::from_rotation_translation(Quat::from_rotation_y(0.7), Vec3::new(-20.0, 1.0, -90.0));
    let joined = ours.spline_path(
        &ours.original_path(&course(&BENDS)).join(theirs.original_path(&course(&BENDS)), placed).unwrap().points,
    );
    let other = theirs.spline_path(&course(&BENDS));
    for back in (0..200).map(|step| other.length() * f64::from(step) / 200.0) {
        let wanted = placed.transform_point3a(edge(&other, other.length() - back, 1.0));
        assert!(wanted.distance(edge(&joined, joined.length() - back, 1.0)) < 0.01, "{back} from the end");
    }
}

#[test]
fn what_cannot_be_done_says_why() {
    let case = Case(Style::default(), Options::default());
    let (open, ring) = (case.original_path(&course(&BENDS)), case.original_path(&closed(&BENDS)));
    for distance in [0.0, -1.0, 1e9, f64::NAN] {
        assert!(open.split(distance).unwrap_err().cause.contains("is not on the path"));
    }
    assert!(ring.extend(Vec3::ONE).unwrap_err().cause.contains("closed"));
    assert!(open.join(ring, Affine3A::IDENTITY).unwrap_err().cause.contains("closed"));
}

#[test]
fn what_would_take_too_long_is_refused() {
    let case = Case(Style { auto_bank: 1.0, width: 2.0, ..Style::default() }, Options::default());
    let far = case.original_path(&course(&BENDS)).extend(Vec3::X * 1e5);
    assert!(far.unwrap_err().cause.contains("at most 20000 m long"));
    let corkscrew = course(&[[0., 0., 0.], [0., 0., -5000.]]).with(Attribute::Bank, [0.0, 1e5]);
    assert!(case.spline_path(&corkscrew).beziers(0.01).unwrap_err().cause.contains("needs over 20032 points"));
}

#[test]
fn beziers_follow_the_path_within_the_tolerance() {
    for_seeds(|rng| {
        let style = style_of(rng, Layer::new(RoadLayer::default()));
        let spline_path = style.spline_path(&any_points(rng), &Options::default());
        for [from, to] in spline_path.beziers(0.01).unwrap().array_windows() {
            for t in [0.2, 0.5, 0.7] {
                let bulge = from.handles[1].lerp(to.handles[0], t) * (3.0 * t * (1.0 - t));
                let point = from.position.lerp(to.position, t * t * (3.0 - 2.0 * t)) + bulge;
                assert!(spline_path.closest_within(point.as_dvec3(), 0.01).is_some(), "{from:?} {to:?}");
            }
        }
    });
}
