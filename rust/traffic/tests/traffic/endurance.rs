//! Towns full of cars, which must never touch or lock up. `CASES=1000 MINUTES=30` is the whole run.

use std::sync::Arc;

use fastrand::Rng;
use splineworks_roads::{Control, JunctionRules};
use splineworks_testkit::driving::drive;
use splineworks_testkit::streets::*;
use splineworks_testkit::towns::random_streets;

fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |text| text.parse().unwrap())
}

/// What went wrong, with wanderers and with goals.
fn faults(streets: &Streets, minutes: u64, rng: &mut Rng) -> Vec<String> {
    let lanes = Arc::new(streets.lanes());
    let reports = [false, true].map(|has_goals| (has_goals, drive(&lanes, minutes as f64, has_goals, rng)));
    reports.iter().filter(|(_, report)| !report.is_sound()).map(|report| format!("{report:?}")).collect()
}

#[test]
fn random_towns_run_on() {
    let first = setting("SEED", 0);
    assert_towns_run_on(first..first + setting("CASES", 16), setting("MINUTES", 5));
}

/// In the first, long passages with lights lead to bays of one place. In the second, two full bays wait for each other.
#[test]
fn nobody_starves_in_the_hardest_towns() {
    assert_towns_run_on([254, 689].into_iter(), 30);
}

fn assert_towns_run_on(seeds: impl Iterator<Item = u64>, minutes: u64) {
    let mut all = Vec::new();
    for seed in seeds {
        let rng = &mut Rng::with_seed(seed);
        let mut streets = random_streets(rng);
        let control = [Control::GiveWay, Control::Stop, Control::Lights][rng.usize(..3)];
        let junction = streets.road_network().views().next().map(|view| view.position.to_array());
        streets
            .markers
            .extend(junction.map(|position| marker(position, JunctionRules { control, ..JunctionRules::default() })));
        all.extend(faults(&streets, minutes, rng).into_iter().map(|fault| format!("seed {seed}: {fault}")));
    }
    assert!(all.is_empty(), "{} faults:\n{}", all.len(), all.join("\n"));
}

#[test]
fn a_crossroads_with_a_short_arm_runs_on() {
    for end in [10., 14., 18.] {
        let streets = Streets::of(vec![
            road(flat(8.0), &[[-50., 0., 0.], [50., 0., 0.]]),
            road(flat(8.0), &[[0., 0., -50.], [0., 0., end]]),
        ]);
        assert_eq!(faults(&streets, 15, &mut Rng::with_seed(1)), [""; 0]);
    }
}

#[test]
fn cars_take_turns_on_a_road_that_is_too_narrow_for_two() {
    let wide = |x: f32| road(flat(8.0), &[[x, 0., -80.], [x, 0., 80.]]);
    let streets = Streets::of(vec![wide(0.), wide(70.), road(flat(3.0), &[[-40., 0., 0.], [70., 0., 0.]])]);
    assert_eq!(faults(&streets, 15, &mut Rng::with_seed(1)), [""; 0]);
}

#[test]
fn a_grid_of_cars_with_goals_keeps_arriving() {
    let street = |line: usize| {
        let aside = 80.0 * (line / 2) as f32;
        road(
            flat(8.0),
            &[-40.0, 360.0].map(|along| if line.is_multiple_of(2) { [along, 0., aside] } else { [aside, 0., along] }),
        )
    };
    let report =
        drive(&Arc::new(Streets::of((0..10).map(street).collect()).lanes()), 6.0, true, &mut Rng::with_seed(1));
    assert!(report.is_sound() && report.cars >= 200 && report.arrivals > report.cars, "{report:?}");
}
