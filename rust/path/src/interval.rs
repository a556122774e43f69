//! A range of distances, heights or fractions.

use crate::ends::End;

/// The values from `start` to `end`. Either may be infinite.
///
/// Nothing keeps the ends in order. An interval that runs backwards contains nothing, but can describe travel against
/// the path's direction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    pub start: f64,
    pub end: f64,
}

impl Interval {
    /// Every fraction from 0 to 1.
    pub const UNIT: Self = Self::new(0.0, 1.0);
    pub const EVERYTHING: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);

    #[inline]
    pub const fn new(start: f64, end: f64) -> Self {
        Self { start, end }
    }

    /// One value, with no length.
    #[inline]
    pub fn point(value: f64) -> Self {
        Self::new(value, value)
    }

    #[inline]
    pub fn around(middle: f64, reach: f64) -> Self {
        Self::new(middle - reach, middle + reach)
    }

    #[inline]
    pub fn from_fn(mut at: impl FnMut(End) -> f64) -> Self {
        Self::new(at(End::Start), at(End::End))
    }

    #[inline]
    pub fn at(self, end: End) -> f64 {
        end.pick(self.start, self.end)
    }

    #[inline]
    pub fn at_mut(&mut self, end: End) -> &mut f64 {
        end.pick(&mut self.start, &mut self.end)
    }

    #[inline]
    pub fn ends(self) -> [f64; 2] {
        [self.start, self.end]
    }

    /// Negative if the interval runs backwards.
    #[inline]
    pub fn length(self) -> f64 {
        self.end - self.start
    }

    /// Whether the end is after the start.
    #[inline]
    pub fn has_length(self) -> bool {
        self.start < self.end
    }

    #[inline]
    pub fn middle(self) -> f64 {
        self.start.midpoint(self.end)
    }

    /// The value at a fraction of the way from its start to its end.
    #[inline]
    pub fn lerp(self, fraction: f64) -> f64 {
        self.start + self.length() * fraction
    }

    /// The value after `step` of `count` even steps. It rounds differently from `lerp(step / count)`.
    #[inline]
    pub fn after_steps(self, step: f64, count: f64) -> f64 {
        self.start + self.length() * step / count
    }

    /// Both ends count.
    #[inline]
    pub fn contains(self, value: f64) -> bool {
        self.start <= value && value <= self.end
    }

    /// The start counts, but not the end.
    #[inline]
    pub fn contains_half_open(self, value: f64) -> bool {
        self.start <= value && value < self.end
    }

    /// Whether all of `other` lies within this interval.
    #[inline]
    pub fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// Whether each starts before the other ends. To meet end to end is not enough.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// Whether they overlap, or meet end to end.
    #[inline]
    pub fn touches(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    /// The nearest value within the interval. Like `f64::clamp`, this panics if the interval runs backwards.
    #[inline]
    pub fn clamp(self, value: f64) -> f64 {
        value.clamp(self.start, self.end)
    }

    /// Clamps each end to `bounds`. An interval outside them shrinks to a point.
    #[inline]
    #[must_use]
    pub fn clamped_to(self, bounds: Self) -> Self {
        self.map(|end| bounds.clamp(end))
    }

    /// The values that both cover. The result runs backwards if they are apart.
    #[inline]
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self::new(self.start.max(other.start), self.end.min(other.end))
    }

    /// The shortest interval that covers both.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    /// Longer by `margin` at each end.
    #[inline]
    #[must_use]
    pub fn grown(self, margin: f64) -> Self {
        Self::new(self.start - margin, self.end + margin)
    }

    #[inline]
    #[must_use]
    pub fn shifted(self, by: f64) -> Self {
        Self::new(self.start + by, self.end + by)
    }

    /// With the lesser end first.
    #[inline]
    #[must_use]
    pub fn ordered(self) -> Self {
        Self::new(self.start.min(self.end), self.start.max(self.end))
    }

    #[inline]
    #[must_use]
    pub fn map(self, mut change: impl FnMut(f64) -> f64) -> Self {
        Self::new(change(self.start), change(self.end))
    }

    /// The parts that remain when `gaps` are removed. The gaps must be sorted, and must not overlap.
    pub fn without(self, gaps: &[Self]) -> impl Iterator<Item = Self> {
        let starts = [self.start].into_iter().chain(gaps.iter().map(move |gap| gap.end.max(self.start)));
        let ends = gaps.iter().map(move |gap| gap.start.min(self.end)).chain([self.end]);
        starts.zip(ends).map(|(start, end)| Self::new(start, end)).filter(|part| part.has_length())
    }

    /// Sorts the intervals, and merges those that touch.
    pub fn merged(mut intervals: Vec<Self>) -> Vec<Self> {
        intervals.sort_by(|a, b| a.start.total_cmp(&b.start));
        intervals.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        intervals
    }
}
