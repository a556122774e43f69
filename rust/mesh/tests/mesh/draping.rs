//! When the world is asked about a path, and which of its answers is kept.

use std::cell::Cell;
use std::sync::Arc;

use glam::Vec3;
use splineworks_layers::Style;
use splineworks_mesh::{Draping, LazyPath, Options};
use splineworks_path::{ControlPoints, Terrain};
use splineworks_testkit::live::independent;

/// Level ground under a straight road, which counts how often it is asked.
struct World {
    style: Arc<Style>,
    path: LazyPath,
    questions: Cell<usize>,
}

impl World {
    fn new() -> Self {
        Self::under(&[Vec3::ZERO, Vec3::X * 10.0], Terrain::default(), Options::default())
    }

    fn under(points: &[Vec3], terrain: Terrain, options: Options) -> Self {
        let style = Arc::new(Style { terrain: Some(terrain), ..Style::default() });
        let path = LazyPath::new(ControlPoints::through(points.to_vec()).into(), style.clone(), options, None);
        Self { style, path, questions: Cell::new(0) }
    }

    fn answer(&self, draping: Draping, height: Option<f32>) -> Draping {
        draping.ask(&self.path, 0.0, |path| {
            self.questions.set(self.questions.get() + 1);
            self.style.drape(path, |grid, _| Some((Vec3::Y, vec![height?; grid.probe_count()])))
        });
        draping
    }
}

#[test]
fn a_path_is_provisional_until_the_world_answers_and_is_then_asked_no_more() {
    let world = World::new();
    let waiting = world.answer(Draping::default(), None);
    assert!(waiting.is_provisional() && waiting.path().is_none());

    let draped = world.answer(world.answer(waiting.asked_again(), Some(2.0)), Some(7.0));
    let unmoved = world.answer(draped.after_edit(false, true), Some(7.0));
    assert_eq!(unmoved.path().unwrap().position_at(5.0), Vec3::new(5.0, 2.0, 0.0));
    assert_eq!(world.questions.get(), 2);
}

#[test]
fn a_path_that_moves_with_its_ground_keeps_its_segments_and_one_that_leaves_it_does_not() {
    let world = World::new();
    let before = world.answer(Draping::default(), Some(2.0));
    for (height, is_kept) in [(2.0_f32.next_up(), true), (2.01, false)] {
        let after = world.answer(before.after_edit(true, true), Some(height));
        assert_eq!(after.path().unwrap().has_same_segments(&before.path().unwrap()), is_kept);
        assert!(!after.has_same_answers(&before));
    }
}

#[test]
fn a_path_that_needs_too_many_probes_is_refused_before_the_world_is_asked() {
    let points = Vec::from_iter((0..=20u8).map(|step| Vec3::X * 50.0 * f32::from(step)));
    let draped_at = |spacing: f64| {
        let world = World::under(&points, Terrain { spacing, ..Terrain::default() }, independent(100.0));
        let path = world.answer(Draping::default(), Some(2.0)).path().unwrap();
        (world.questions.get() > 0, path.position_at(500.0).y)
    };
    // There are three probes in a row, so a row every 2 mm comes to 1.5 million.
    assert_eq!(draped_at(0.002), (false, 0.0));
    assert_eq!(draped_at(1.0), (true, 2.0));
}
