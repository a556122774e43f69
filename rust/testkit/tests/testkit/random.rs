//! Seeded property tests on splines of every kind.

use splineworks_path::CornerStyle;
use splineworks_pipes::Pipe;
use splineworks_testkit::random::*;
use splineworks_testkit::support::*;

#[test]
fn random_pipes_are_sound() {
    for_seeds(|rng| {
        let radius = between(rng, 0.02, 0.4).into();
        let pipe = Pipe {
            radius,
            sides: rng.i64(3..20),
            wall_thickness: if rng.bool() { 0.0 } else { 0.3 * radius },
            corner_style: [CornerStyle::Bezier, CornerStyle::Arc, CornerStyle::Mitre][rng.usize(..3)],
            corner_radius: between(rng, 0.0, 2.0).into(),
            corner_steps: rng.i64(1..12),
            connectors_enabled: rng.u8(..8) == 0,
            ..Pipe::default()
        };
        pipe.build_with(&random_course(rng), &random_options(rng)).watertight();
    });
}
