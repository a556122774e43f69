//! Seeds for the property tests. `CASES=10000` runs more of each, `CASES=7,400` those seeds, and `MINUTES=10` as many as fit.

use std::time::Instant;

use fastrand::Rng;
use glam::Vec3;
use splineworks_layers::{Graph, GraphPoint};
use splineworks_mesh::{Options, TrimFractions};
use splineworks_path::{Attribute, ControlPoints};

use crate::support::*;

/// Runs a case for each seed, and names those that fail.
pub fn for_seeds(case: impl Fn(&mut Rng) + std::panic::RefUnwindSafe) {
    for_seeds_and(&[], case)
}

/// A quick run takes the `hard` ones too, which only a long one would reach.
pub fn for_seeds_and(hard: &[u64], case: impl Fn(&mut Rng) + std::panic::RefUnwindSafe) {
    let setting = |name| {
        std::env::var(name).ok().map(|list| list.split(',').map(|number| number.parse().unwrap()).collect::<Vec<u64>>())
    };
    let (start, minutes) = (Instant::now(), setting("MINUTES").map(|minutes| minutes[0]));
    let seeds: Box<dyn Iterator<Item = u64>> = match (setting("CASES").as_deref(), minutes) {
        (_, Some(minutes)) => Box::new((0..).take_while(move |_| start.elapsed().as_secs() < 60 * minutes)),
        (None, _) => Box::new((0..150).chain(Vec::from(hard))),
        (Some(&[count]), _) => Box::new(0..count),
        (Some(seeds), _) => Box::new(Vec::from(seeds).into_iter()),
    };
    let mut count = 0;
    let fails = |&seed: &u64| {
        let (start, outcome) = (Instant::now(), std::panic::catch_unwind(|| case(&mut Rng::with_seed(seed))));
        count += 1;
        if start.elapsed().as_secs() >= 2 {
            eprintln!("seed {seed} took {:.1?}", start.elapsed());
        }
        outcome.is_err()
    };
    let failed: Vec<u64> = seeds.filter(fails).take(20).collect();
    println!("{count} cases");
    assert_eq!(failed, [0; 0], "these seeds failed");
}

pub fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

/// A walk with legs of very different lengths, some along the axes and some repeated.
pub fn random_course(rng: &mut Rng) -> ControlPoints {
    let mut position = Vec3::ZERO;
    let positions = (0..rng.usize(3..9)).map(|point| {
        let step = Vec3::new(between(rng, -1.0, 1.0), between(rng, -1.0, 1.0), between(rng, -1.0, 1.0));
        position += match rng.u8(..10) {
            0 if point > 2 => Vec3::ZERO,
            1 | 2 => Vec3::AXES[rng.usize(..3)] * 4f32.copysign(step.x),
            3 => step * 0.5,
            _ => step * 8.0,
        };
        position
    });
    let mut course = ControlPoints::through(positions.collect::<Vec<_>>());
    course.closed = rng.u8(..3) == 0;
    if rng.u8(..3) == 0 {
        let values: Vec<[f32; 3]> = course.positions.iter().map(|_| [rng.f32(), rng.f32(), rng.f32()]).collect();
        course = course
            .with(Attribute::Size, values.iter().map(|values| 0.5 + values[0]))
            .with(Attribute::Bank, values.iter().map(|values| values[1] - 0.5))
            .with(Attribute::Width, values.iter().map(|values| 1.0 + 3.0 * values[2]));
    }
    course
}

pub fn random_options(rng: &mut Rng) -> Options {
    let trim = if rng.u8(..4) == 0 {
        TrimFractions { start: 0.4 * rng.f64(), end: 0.4 * rng.f64() }
    } else {
        TrimFractions::default()
    };
    Options { trim, division: chunks(if rng.bool() { 0.0 } else { 1.0 + 5.0 * rng.f64() }), ..Options::default() }
}

/// With no points half of the time.
pub fn random_graph(rng: &mut Rng, low: f32, high: f32) -> Graph {
    let count = if rng.bool() { 0 } else { rng.u32(1..5) };
    let point = |index: u32| GraphPoint {
        at: f64::from(index) / f64::from(count.max(2) - 1),
        value: between(rng, low, high).into(),
        slopes: [0; 2].map(|_| between(rng, -1.0, 1.0).into()),
    };
    Graph { points: (0..count).map(point).collect() }
}
