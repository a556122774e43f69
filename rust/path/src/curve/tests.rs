//! Tracing in blocks gives the spans that tracing one by one does.

use fearless_simd::dispatch;
use glam::DVec3;

use super::fillets::Quadratic;
use super::{Corners, Span, SpanBuilder, corners, cubics, polyline};
use crate::limits::Budget;
use crate::random::chance;
use crate::samples::{SEEDS, levels, wandering};
use crate::{End, Limits, Warnings};

fn assert_same(spans: &[Span], reference: &[Span], seed: u64) {
    assert_eq!(spans.len(), reference.len(), "seed {seed}");
    for (span, other) in spans.iter().zip(reference) {
        let is_same = (span.kind(), span.continuity()) == (other.kind(), other.continuity())
            && (span.start - other.start).abs() < 1e-9
            && span.from.distance(other.from).max(span.to.distance(other.to)) < 1e-9
            && (span.curve_turn - other.curve_turn).abs() < 1e-6
            && End::BOTH.iter().all(|&end| span.forward(end).abs_diff_eq(other.forward(end), 2e-7));
        assert!(is_same, "seed {seed}: {span:?} and {other:?}");
    }
    assert!(spans.array_windows().all(|[span, next]| span.end() == next.start && span.to == next.from));
}

#[test]
fn cubics() {
    let one_by_one = |builder: &mut SpanBuilder, legs: &cubics::Legs, anchors: &mut Vec<f64>| {
        legs.add_each(builder, anchors, cubics::add_leg);
    };
    for seed in SEEDS {
        let given = wandering(seed);
        let points = given.clean(&Limits::default(), &mut Warnings::default()).unwrap();
        let [traced, reference] = [cubics::add_legs, one_by_one]
            .map(|add| cubics::trace(&points, cubics::catmull_rom(&points), add).unwrap());
        assert_same(&traced.spans, &reference.spans, seed);
        assert_eq!(traced.anchors, reference.anchors, "seed {seed}");
    }
}

#[test]
fn polylines() {
    let mut compared = 0;
    for (seed, level) in SEEDS.zip(levels().into_iter().cycle()) {
        let given = wandering(seed);
        let (limits, mut warnings) = (Limits::default(), Warnings::default());
        let points = given.clean(&limits, &mut warnings).unwrap();
        let Some(traced) = dispatch!(level, simd => polyline::trace(simd, &points)) else { continue };
        let reference = corners::trace_turns(&points, &Corners::SHARP, &Budget::new(limits, 2), &mut warnings).unwrap();
        assert_same(&traced.spans, &reference.spans, seed);
        assert_eq!((traced.anchors, traced.straights), (reference.anchors, reference.straights), "seed {seed}");
        compared += 1;
    }
    assert!(compared > 250);
}

#[test]
fn fillets() {
    for (seed, level) in SEEDS.zip(levels().into_iter().cycle()) {
        let (turn, steps) = (0.01 + 3.0 * chance([seed]), 1 + seed as usize % 20);
        let after = DVec3::new(turn.cos(), turn.sin(), 0.0);
        let curve = Quadratic { handle: DVec3::X, before: DVec3::X, after, setback: 1.0, cos: turn.cos() };
        let [mut builder, mut reference] = [0; 2].map(|_| SpanBuilder::new(DVec3::ZERO, 0));
        dispatch!(level, simd => curve.add_steps(simd, &mut builder, steps));
        reference.follow(&curve, Some(steps));
        assert_same(&builder.finish(false), &reference.finish(false), seed);
    }
}
