//! Intervals and their ends, against values worked out by hand.

use splineworks_path::{End, Interval, Side};

const TWO_TO_SIX: Interval = Interval::new(2.0, 6.0);

#[test]
fn an_interval_is_measured_from_its_start() {
    assert_eq!((TWO_TO_SIX.length(), TWO_TO_SIX.middle()), (4.0, 4.0));
    assert_eq!((TWO_TO_SIX.lerp(0.25), TWO_TO_SIX.after_steps(3.0, 8.0)), (3.0, 3.5));
    assert_eq!(Interval::around(3.0, 1.0).shifted(1.0).grown(1.0), TWO_TO_SIX);

    let backwards = Interval::new(6.0, 2.0);
    assert_eq!((backwards.length(), backwards.lerp(0.25), backwards.ordered()), (-4.0, 5.0, TWO_TO_SIX));
    assert!(!backwards.has_length() && !backwards.contains(4.0));
}

#[test]
fn each_test_says_whether_the_ends_count() {
    assert!(TWO_TO_SIX.contains(2.0) && TWO_TO_SIX.contains(6.0) && !TWO_TO_SIX.contains(f64::NAN));
    assert!(TWO_TO_SIX.contains_half_open(2.0) && !TWO_TO_SIX.contains_half_open(6.0));

    let next = Interval::new(6.0, 7.0);
    assert!(TWO_TO_SIX.touches(next) && !TWO_TO_SIX.overlaps(next));
    assert!(TWO_TO_SIX.covers(TWO_TO_SIX) && !TWO_TO_SIX.covers(next));
}

#[test]
fn intervals_that_are_apart_have_nothing_in_common() {
    let beyond = Interval::new(8.0, 9.0);
    assert!(!TWO_TO_SIX.intersection(beyond).has_length());
    assert_eq!(beyond.clamped_to(TWO_TO_SIX), Interval::point(6.0));
    assert_eq!(TWO_TO_SIX.union(beyond), Interval::new(2.0, 9.0));
    assert_eq!(TWO_TO_SIX.intersection(Interval::EVERYTHING), TWO_TO_SIX);
}

#[test]
fn merged_gaps_leave_the_rest() {
    let list = |pairs: &[(f64, f64)]| pairs.iter().map(|&(start, end)| Interval::new(start, end)).collect::<Vec<_>>();
    let gaps = Interval::merged(list(&[(4.5, 5.0), (0.0, 3.0), (4.0, 4.5), (1.0, 2.0)]));
    assert_eq!(gaps, list(&[(0.0, 3.0), (4.0, 5.0)]));
    assert_eq!(TWO_TO_SIX.without(&gaps).collect::<Vec<_>>(), list(&[(3.0, 4.0), (5.0, 6.0)]));
    assert_eq!(TWO_TO_SIX.without(&[Interval::EVERYTHING]).count(), 0);
}

#[test]
fn the_start_and_the_left_come_first() {
    assert_eq!(End::BOTH.map(|end| TWO_TO_SIX.at(end) + end.outward()), [1.0, 7.0]);
    assert_eq!(End::BOTH.map(|end| end.outermost(5.0, 3.0)), [3.0, 5.0]);
    assert_eq!(End::BOTH.map(|end| ['a', 'b'][end.opposite()]), ['b', 'a']);
    assert_eq!(Side::BOTH.map(|side| (['a', 'b'][side], side.outward())), [('a', -1.0), ('b', 1.0)]);
}
