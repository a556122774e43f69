//! Which surface a draped path takes where there are several.

use std::ops::Range;

use glam::Vec3;
use splineworks_path::{Bounds, Hit, RayCaster, Scenery, ground_heights, pass_under_roofs};

/// A solid that is as wide as the world, over some metres of X.
struct Slab {
    along: Range<f32>,
    bottom: f32,
    top: f32,
}

/// One probe for each metre of X, from 0 to 99.
struct Slabs(Vec<Slab>);

impl Slabs {
    /// On ground at a height of 0.
    fn on_ground(slabs: impl IntoIterator<Item = Slab>) -> Self {
        Self(slabs.into_iter().chain([Slab { along: -1.0..100.0, bottom: -1.0, top: 0.0 }]).collect())
    }

    fn at(&self, x: f32) -> impl Iterator<Item = &Slab> {
        self.0.iter().filter(move |slab| slab.along.contains(&x))
    }

    /// The heights of a path that was drawn level.
    fn drape(&mut self, drawn_at: f32) -> Vec<f32> {
        let probes: Vec<Vec3> = (0..100).map(|x| Vec3::new(x as f32, drawn_at, 0.0)).collect();
        let mut heights: Vec<f32> = (0..100).map(|probe| self.floor_below(probe, f32::MAX)).collect();
        pass_under_roofs(&probes, 1, &mut heights, self);
        heights
    }
}

impl Scenery for Slabs {
    fn floor_below(&mut self, probe: usize, ceiling: f32) -> f32 {
        self.at(probe as f32).map(|slab| slab.top).filter(|&top| top <= ceiling).fold(f32::NAN, f32::max)
    }

    fn is_open(&mut self, _from: Vec3, to: Vec3) -> bool {
        !self.at(to.x).any(|slab| (slab.bottom..slab.top).contains(&to.y))
    }

    fn is_roof(&mut self, floor: Vec3, top: f32) -> bool {
        self.at(floor.x).any(|slab| slab.top == top && slab.bottom > floor.y)
    }
}

#[test]
fn a_path_passes_under_a_flyover_wherever_that_is_and_however_low_the_path_was_drawn() {
    for along in [40.0..50.0, -1.0..10.0, 90.0..100.0, -1.0..100.0] {
        for drawn_at in [-30.0, 0.0, 5.0] {
            let mut world = Slabs::on_ground([Slab { along: along.clone(), bottom: 11.0, top: 12.0 }]);
            assert_eq!(world.drape(drawn_at), [0.0; 100], "{along:?}, drawn at {drawn_at}");
        }
    }
}

#[test]
fn a_path_that_was_drawn_on_the_deck_stays_there() {
    let mut world = Slabs::on_ground([Slab { along: -1.0..100.0, bottom: 11.0, top: 12.0 }]);
    assert_eq!(world.drape(12.0), [12.0; 100]);
}

#[test]
fn a_path_climbs_a_block_that_stands_on_the_ground() {
    for top in [1.0, 12.0] {
        let heights = Slabs::on_ground([Slab { along: 40.0..50.0, bottom: 0.0, top }]).drape(0.0);
        assert_eq!([heights[39], heights[40], heights[49], heights[50]], [0.0, top, top, 0.0]);
    }
}

#[test]
fn a_path_climbs_a_ramp_with_air_under_it() {
    let rise = |x: usize| (x as f32 - 20.0).min(80.0 - x as f32).max(0.0) * 0.25;
    let steps = (20..80).map(|x| Slab { along: x as f32..x as f32 + 1.0, bottom: rise(x) - 0.2, top: rise(x) });
    assert_eq!(Slabs::on_ground(steps).drape(0.0), (0..100).map(rise).collect::<Vec<_>>());
}

/// Slabs over a terrain at a height of -3, whose heights can be read.
struct OnTerrain {
    slabs: Slabs,
    rays: usize,
}

impl RayCaster for OnTerrain {
    fn cast(&mut self, from: Vec3, to: Vec3) -> Option<Hit> {
        self.rays += 1;
        let top = self.slabs.at(from.x).map(|slab| slab.top).find(|top| (to.y..from.y).contains(top))?;
        Some(Hit { position: from.with_y(top), normal: Vec3::Y, is_spline: false })
    }

    fn meets_front_face(&mut self, _from: Vec3, _to: Vec3) -> bool {
        false
    }

    fn may_hit_in(&mut self, bounds: Bounds) -> bool {
        self.slabs.0.iter().any(|slab| slab.along.start <= bounds.max.x && bounds.min.x <= slab.along.end)
    }

    fn terrain_heights(&mut self, probes: &[Vec3]) -> Vec<Vec<f32>> {
        vec![vec![-3.0; probes.len()]]
    }
}

#[test]
fn rays_are_cast_only_near_what_stands_on_a_terrain() {
    let probes: Vec<Vec3> = (0..10_000).map(|x| Vec3::X * x as f32).collect();
    let mut world = OnTerrain { slabs: Slabs(vec![Slab { along: 40.0..50.0, bottom: -3.0, top: -2.0 }]), rays: 0 };
    let heights = ground_heights(&mut world, &probes, 1, 10.0);
    assert_eq!([heights[39], heights[40], heights[49], heights[9999]], [-3.0, -2.0, -2.0, -3.0]);
    assert!(world.rays < 2000, "{}", world.rays);
    assert!(ground_heights(&mut world, &probes, 1, 1.0).iter().all(|height| height.is_nan()));
}
