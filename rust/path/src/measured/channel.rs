//! A value that is set at some distances and blends smoothly between them.

/// In metres: keys closer than this are merged, since the slope between them would be huge.
const MIN_KEY_SPACING: f64 = 1e-6;
/// As fractions of an interval between keys: a distance that rounds just past an end key still gets its slope.
const WITHIN_KEYS: std::ops::RangeInclusive<f32> = -1e-4..=1.0001;

/// A value at a distance.
#[derive(Clone, Copy)]
pub(super) struct Keyframe {
    pub distance: f64,
    pub value: f32,
}

/// How a channel repeats on a closed path.
#[derive(Clone, Copy)]
pub(super) struct Period {
    pub length: f64,
    /// What the value gains in each lap, such as whole turns of roll.
    pub gain: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Key {
    distance: f64,
    value: f32,
    slope: f32,
}

/// A value, and its change per metre.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sample {
    pub value: f32,
    pub rate: f32,
}

/// Monotone cubic Hermite interpolation: the value never overshoots its keys, and is linear if there are only two.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// Empty when the value never changes.
    keys: Vec<Key>,
    max: f32,
}

impl Channel {
    pub(super) fn constant(value: f32) -> Self {
        Self { keys: Vec::new(), max: value }
    }

    /// The keyframes must be in order of distance.
    pub(super) fn new(keyframes: impl Iterator<Item = Keyframe>, period: Option<Period>) -> Self {
        let mut keys: Vec<Key> =
            keyframes.map(|Keyframe { distance, value }| Key { distance, value, slope: 0.0 }).collect();
        keys.dedup_by(|key, kept| key.distance - kept.distance < MIN_KEY_SPACING);
        if let Some(Period { length, gain }) = period
            && !keys.is_empty()
        {
            if keys.len() > 1 && keys[0].distance + length - keys[keys.len() - 1].distance < MIN_KEY_SPACING {
                keys.pop();
            }
            // Two more keys on each side give those at the seam their true slopes.
            let count = keys.len() as isize;
            keys = (-2..count + 3)
                .map(|index| {
                    let key = keys[index.rem_euclid(count) as usize];
                    let laps = index.div_euclid(count);
                    Key { distance: key.distance + length * laps as f64, value: key.value + gain * laps as f32, ..key }
                })
                .collect();
        }
        if keys.iter().all(|key| key.value == keys[0].value) {
            return Self::constant(keys.first().map_or(0.0, |key| key.value));
        }
        let secant = |pair: &[Key]| (pair[1].value - pair[0].value) / (pair[1].distance - pair[0].distance) as f32;
        let secants: Vec<f32> = keys.windows(2).map(secant).collect();
        for (index, key) in keys.iter_mut().enumerate() {
            key.slope = monotone_slope(secants[index.saturating_sub(1)], secants[index.min(secants.len() - 1)]);
        }
        let max = keys.iter().map(|key| key.value).fold(f32::MIN, f32::max);
        Self { keys, max }
    }

    /// The channel with each key's distance mapped through `moved`.
    pub(super) fn moved(&self, moved: impl Fn(f64) -> f64) -> Self {
        if self.keys.is_empty() {
            self.clone()
        } else {
            Self::new(self.keys.iter().map(|key| Keyframe { distance: moved(key.distance), value: key.value }), None)
        }
    }

    pub fn max(&self) -> f32 {
        self.max
    }

    pub fn distances(&self) -> impl Iterator<Item = f64> {
        self.keys.iter().map(|key| key.distance)
    }

    #[inline]
    pub fn at(&self, distance: f64) -> Sample {
        if self.keys.is_empty() { Sample { value: self.max, rate: 0.0 } } else { self.blend(distance) }
    }

    fn blend(&self, distance: f64) -> Sample {
        let next = self.keys.partition_point(|key| key.distance <= distance).clamp(1, self.keys.len() - 1);
        let (from, to) = (self.keys[next - 1], self.keys[next]);
        let length = (to.distance - from.distance) as f32;
        let u = (distance - from.distance) as f32 / length;
        if !WITHIN_KEYS.contains(&u) {
            return Sample { value: if u < 0.0 { from.value } else { to.value }, rate: 0.0 };
        }
        let u = u.clamp(0.0, 1.0);
        let change = to.value - from.value;
        let (a, b) = (from.slope * length - change, to.slope * length - change);
        Sample {
            value: from.value * (1.0 - u) + to.value * u + (a * (1.0 - u) - b * u) * u * (1.0 - u),
            rate: (change + a * (1.0 - u) * (1.0 - 3.0 * u) - b * u * (2.0 - 3.0 * u)) / length,
        }
    }
}

/// The harmonic mean of two secant slopes, or zero at an extremum. A cubic with such end slopes cannot overshoot.
pub(crate) fn monotone_slope(before: f32, after: f32) -> f32 {
    if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
}
