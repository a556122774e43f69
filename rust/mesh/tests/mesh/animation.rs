//! Meshes that are bent by bones in place of being built again.

use glam::{Affine3A, Vec3};
use splineworks_mesh::{Options, Slide};
use splineworks_path::{Attribute, ControlPoints, CornerStyle, Interval};
use splineworks_pipes::Pipe;
use splineworks_testkit::live::Live;
use splineworks_testkit::models::{block, deformed};
use splineworks_testkit::roads::circle;
use splineworks_testkit::support::*;

fn animated(recipe: impl Recipe + 'static, points: &ControlPoints, slides: &[Slide]) -> Live {
    let mut live = Live::new(recipe, Options { animated: true, ..Options::default() });
    live.attachments.slides = slides.into();
    live.show(points);
    live
}

fn pose(live: &mut Live, points: &ControlPoints) -> Option<Vec<Affine3A>> {
    live.build.pose(&live.fresh(points).spline_path, &live.attachments)
}

#[test]
fn a_hose_keeps_its_radius_round_the_new_path() {
    let (hose, ends) = (Pipe { sag: 0.25, radius: 0.05, ..bare_pipe() }, |end| course(&[[0.0; 3], end]));
    let mut live = animated(hose.clone(), &ends([3.0, 0.0, 0.0]), &[]);
    for end in [[3.0, 0.0, 0.0], [3.5, 1.0, 0.0], [-1.0, -0.5, 2.5]] {
        let (bones, path) = (pose(&mut live, &ends(end)).unwrap(), hose.path(&ends(end)));
        live.skinned(&bones).into_iter().for_each(|position| assert_near(gap_to(&path, position), 0.05, 4e-3));
    }
}

#[test]
fn fittings_keep_their_size_and_follow_their_corners() {
    let elbow = |far: f32| course(&[[0.0; 3], [far, 0.0, 0.0], [far, 0.0, far]]);
    let mut live = animated(Pipe::default(), &elbow(3.0), &[]);
    let (bones, fresh) = (pose(&mut live, &elbow(4.0)).unwrap(), live.fresh(&elbow(4.0)));
    let built: Vec<Vec3> = fresh.skinned(&vec![Affine3A::IDENTITY; fresh.chunks[0].1.bones]);
    let path = Pipe::default().path(&elbow(4.0));
    let is_on_fitting = |position: &Vec3| gap_to(&path, *position) > 0.11;
    assert!(built.iter().any(is_on_fitting));
    for position in live.skinned(&bones).into_iter().filter(is_on_fitting) {
        assert!(built.iter().any(|other| other.distance(position) < 0.01), "{position}");
    }
    for (posed, built) in live.build.placements().zip(fresh.build.placements()) {
        assert!(posed.transform.abs_diff_eq(built.transform, 0.01), "{posed:?} {built:?}");
    }
}

#[test]
fn a_model_slides_round_a_loop_and_off_the_end_of_a_line() {
    for (points, slides) in [(circle(5.0), [0.3, 0.95, -7.2]), (course(&[[0.0; 3], [9.0, 0.0, 0.0]]), [0.3, 0.9, -0.5])]
    {
        let mut live = animated(
            deformed(block([1.0; 3]), 0.0, Interval::new(0.0, 0.2)),
            &points,
            &[Slide { layer: 0, fraction: 0.0 }],
        );
        for slide in slides {
            live.attachments.slides = vec![Slide { layer: 0, fraction: slide }];
            let (bones, fresh) = (pose(&mut live, &points).unwrap(), live.fresh(&points));
            let built = fresh.skinned(&vec![Affine3A::IDENTITY; fresh.chunks[0].1.bones]);
            let corners =
                |all: &[Vec3]| all.iter().fold([Vec3::MAX, Vec3::MIN], |[low, high], &at| [low.min(at), high.max(at)]);
            for (posed, built) in corners(&live.skinned(&bones)).into_iter().zip(corners(&built)) {
                assert!(posed.distance(built) < 0.02, "{posed} {built}");
            }
        }
    }
}

#[test]
fn a_chunks_fingerprint_covers_its_skin() {
    let live = animated(bare_pipe(), &course(&[[0.0; 3], [3.0, 0.0, 0.0]]), &[]);
    let (_, chunk) = &live.chunks[0];
    let mut reweighted = chunk.clone();
    reweighted.surfaces[0].skin.vertices[0][4] ^= 1;
    assert_ne!(reweighted.fingerprint(), chunk.fingerprint());
    let mut with_more_bones = chunk.clone();
    with_more_bones.bones += 1;
    assert_ne!(with_more_bones.fingerprint(), chunk.fingerprint());
}

#[test]
fn what_bones_cannot_show_is_built_again() {
    let elbow = course(&[[0.0; 3], [3.0, 0.0, 0.0], [3.0, 0.0, 3.0]]);
    let mut live = animated(bare_pipe(), &elbow, &[]);
    assert!(pose(&mut live, &elbow).is_some());
    for other in [
        course(&[[0.0; 3], [3.0, 0.0, 0.0], [3.0, 0.0, 9.0]]),
        course(&[[0.0; 3], [3.0, 0.0, 0.0]]),
        course(&[[0.0; 3], [3.0, 0.0, 0.0], [f32::NAN; 3]]),
        elbow.clone().with(Attribute::Size, [1.0, 2.0, 1.0]),
    ] {
        assert!(pose(&mut live, &other).is_none(), "{other:?}");
    }
    let mut mitred = animated(Pipe { corner_style: CornerStyle::Mitre, ..bare_pipe() }, &elbow, &[]);
    assert!(pose(&mut mitred, &elbow).is_none() && mitred.chunks[0].1.surfaces[0].skin.vertices.is_empty());
}
