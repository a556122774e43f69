//! A build knows a recipe by its contents, not by its address.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::Vec3;
use splineworks_layers::{RoadLayer, Style};
use splineworks_mesh::{Attachments, Content, ContentHasher, Planner, Recipe};
use splineworks_path::{ControlPoints, Id, Lines, Path, PathRules, Result, Warnings};
use splineworks_testkit::live::{Live, independent};
use splineworks_testkit::roads::paved;

/// A style that counts the segments that it is asked to plan.
struct Counted {
    style: Style,
    planned: AtomicUsize,
}

impl Content for Counted {
    fn write(&self, hasher: &mut ContentHasher) {
        self.style.write(hasher);
    }
}

impl Recipe for Counted {
    fn rules(&self, points: &ControlPoints, warnings: &mut Warnings) -> Result<PathRules> {
        self.style.rules(points, warnings)
    }

    fn probe_count(&self, path: &Path) -> usize {
        self.style.probe_count(path)
    }

    fn add_to(&self, planner: &mut Planner, attachments: &Attachments) -> Result<()> {
        self.planned.fetch_add(1, Ordering::Relaxed);
        self.style.add_to(planner, attachments)
    }

    fn preview(&self, path: &Path) -> Result<Lines> {
        self.style.preview(path)
    }
}

#[derive(Debug, PartialEq)]
struct Work {
    segments_planned: usize,
    chunks_to_fill: usize,
}

/// Shows a slab from a new recipe. That is made while the last one still lives, so its address differs.
fn show_slab(live: &mut Live, points: &ControlPoints, thickness: f64) -> Work {
    let style = paved(RoadLayer { thickness, ..RoadLayer::default() });
    let recipe = Arc::new(Counted { style, planned: AtomicUsize::new(0) });
    live.recipe = recipe.clone();
    let chunks_to_fill = live.show(points);
    Work { segments_planned: recipe.planned.load(Ordering::Relaxed), chunks_to_fill }
}

fn chunk_ids(live: &Live) -> Vec<Id> {
    live.chunks.iter().map(|(id, _)| *id).collect()
}

#[test]
fn an_equal_recipe_builds_nothing_again_and_a_changed_one_does() {
    let positions: Vec<Vec3> = (0..20).map(|step| Vec3::new(5.0 * step as f32, 0.0, (step as f32).sin())).collect();
    let points = ControlPoints::through(positions);
    let mut live = Live::new(Style::default(), independent(20.0));
    let first = show_slab(&mut live, &points, 0.4);
    assert!(first.segments_planned > 1 && first.chunks_to_fill > 1, "{first:?}");
    let first_ids = chunk_ids(&live);

    assert_eq!(show_slab(&mut live, &points, 0.4), Work { segments_planned: 0, chunks_to_fill: 0 });
    assert_eq!(chunk_ids(&live), first_ids);

    assert_eq!(show_slab(&mut live, &points, 0.5), first);
    assert!(chunk_ids(&live).iter().all(|id| !first_ids.contains(id)));
    live.assert_same(&live.fresh(&points));
}
