//! Rooms filled with pipes.

use glam::Vec3;
use splineworks_path::End;
use splineworks_pipes::{FillRules, Outlet, Pipework, Run, RunEnd, SolidRole, StopKind};
use splineworks_testkit::routes::add_blocks;

const CRATE: [[f32; 3]; 2] = [[2.0, -2.0, -6.0], [4.0, 0.0, -4.0]];

const DOOR: [[f32; 3]; 2] = [[-8.0, -2.0, -1.0], [-6.0, 0.5, 1.0]];

fn rules(seed: u64, count: i64) -> FillRules {
    let (size, radii) = (Vec3::new(16.0, 4.0, 12.0), vec![0.04, 0.11, 0.065]);
    FillRules { size, seed, count, radii, kits: 2, bulk: 1.0, clearance: 0.05, outlets: Vec::new() }
}

fn fill(rules: &FillRules) -> Pipework {
    let (mut solids, half) = (rules.solids().unwrap(), 0.5 * rules.size);
    for (axis, side) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
        let [mut min, mut max] = [-half - 1.0, half + 1.0];
        (min[axis], max[axis]) = (side * (half[axis] + 0.5) - 0.5, side * (half[axis] + 0.5) + 0.5);
        add_blocks(&mut solids, &[[min.into(), max.into()]], SolidRole::Surface);
    }
    add_blocks(&mut solids, &[CRATE], SolidRole::Surface);
    add_blocks(&mut solids, &[DOOR], SolidRole::Obstacle);
    rules.fill(solids, |_| true)
}

/// Legs run along the axes, so each is its own box.
fn legs(run: &Run) -> Vec<[Vec3; 2]> {
    run.positions().windows(2).map(|leg| [leg[0].min(leg[1]), leg[0].max(leg[1])]).collect()
}

fn gap(first: [Vec3; 2], second: [Vec3; 2]) -> f32 {
    (first[0] - second[1]).max(second[0] - first[1]).max(Vec3::ZERO).length()
}

fn check_clear(runs: &[Run]) {
    for (number, run) in runs.iter().enumerate() {
        let own = legs(run);
        for (index, &leg) in own.iter().enumerate() {
            assert_eq!((leg[1] - leg[0]).cmpgt(Vec3::splat(1e-4)).bitmask().count_ones(), 1, "{run:?}");
            let ends = [0, own.len() - 1].into_iter().zip(run.ends).filter(|end| end.0 == index).map(|end| end.1);
            let ends: Vec<RunEnd> = ends.collect();
            assert!(gap(leg, DOOR.map(Vec3::from)) > run.radius);
            assert!(gap(leg, CRATE.map(Vec3::from)) > run.radius || ends.contains(&RunEnd::Surface));
            for (earlier, other) in runs[..number].iter().enumerate() {
                let is_host = ends.iter().any(|end| matches!(end, RunEnd::Joined(host, _) if *host == earlier));
                let least = 1.6 * (run.radius + other.radius) + 0.045;
                assert!(is_host || legs(other).into_iter().all(|other| gap(leg, other) > least), "{run:?} {other:?}");
            }
        }
    }
}

#[test]
fn thirty_pipes_fit_a_room_for_a_hundred_seeds() {
    let (mut branches, mut valves, mut in_racks, mut supported) = (0, 0, 0, 0);
    for seed in 0..100 {
        let Pipework { runs, warnings } = fill(&rules(seed, 30));
        assert!(runs.len() == 30 && warnings.is_empty(), "seed {seed}: {warnings:?}");
        check_clear(&runs);
        for run in &runs {
            if let RunEnd::Joined(host, stop) = run.ends[End::Start] {
                assert!(runs[host].radius > run.radius && runs[host].stops[stop].position == run.stops[0].position);
                branches += 1;
            }
            valves += run.stops.iter().filter(|stop| matches!(stop.kind, StopKind::Valve(_))).count();
            supported += usize::from(run.support_spacing > 0.0);
        }
        in_racks +=
            runs.windows(2).filter(|pair| pair[0].stops[0].position.distance(pair[1].stops[0].position) < 0.7).count();
    }
    assert!(
        branches > 300 && valves > 500 && in_racks > 600 && supported > 2900,
        "{branches} {valves} {in_racks} {supported}"
    );
}

#[test]
fn more_pipes_move_none_and_another_seed_moves_all() {
    let [few, many] = [12, 60].map(|count| fill(&rules(7, count)).runs);
    assert_eq!((few.len(), many.len(), &few[..]), (12, 60, &many[..12]));
    assert_ne!(fill(&rules(8, 12)).runs[0], few[0]);
}

#[test]
fn outlets_are_joined_to_each_other_or_to_the_room() {
    let outlet = |position: [f32; 3], target| Outlet {
        name: format!("{position:?}"),
        position: position.into(),
        facing: Vec3::NEG_Z,
        radius: 0.0,
        has_kit: false,
        target,
    };
    let outlets = vec![
        outlet([3.0, 0.0, -5.0], None),
        outlet([0.0, -2.0, 0.0], None),
        outlet([2.0, -1.0, -5.0], Some(1)),
        outlet([90.0, 0.0, 0.0], None),
    ];
    let Pipework { runs, warnings } = fill(&FillRules { outlets: outlets.clone(), ..rules(1, 0) });
    let ends = |run: &Run| [run.stops[0].position, run.stops[run.stops.len() - 1].position];
    assert_eq!(
        (runs.len(), ends(&runs[0]), ends(&runs[1])[0]),
        (2, [2, 1].map(|end| outlets[end].position), outlets[0].position)
    );
    assert!(runs[1].stops[1].position.y > 0.2);
    assert!(
        warnings.iter().all(|warning| warning.cause.starts_with("[90.0, 0.0, 0.0] has no pipe"))
            && !warnings.is_empty()
    );
}

#[test]
fn a_cupboard_takes_what_fits_and_says_how_many_did_not() {
    let Pipework { runs, warnings } = fill(&FillRules { size: Vec3::splat(1.5), ..rules(1, 500) });
    assert!((2..100).contains(&runs.len()));
    check_clear(&runs);
    assert!(warnings.iter().any(|warning| warning.cause.starts_with(&format!("{} of 500 pipes", 500 - runs.len()))));
}
