//! What was wrong with the input, in words for the user.

use std::borrow::Cow;
use std::fmt;

/// One cause, and the control points that it affects. Returned as an error, a problem means that no mesh was made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub cause: Cow<'static, str>,
    /// In order, and each once.
    pub points: Vec<usize>,
}

pub type Result<T> = std::result::Result<T, Problem>;

impl Problem {
    pub fn new(cause: impl Into<Cow<'static, str>>) -> Self {
        Self { cause: cause.into(), points: Vec::new() }
    }

    pub fn at(point: usize, cause: impl Into<Cow<'static, str>>) -> Self {
        Self { cause: cause.into(), points: vec![point] }
    }

    /// Names the layer or template that the problem belongs to.
    #[must_use]
    pub fn within(self, part: &str) -> Self {
        if part.is_empty() {
            return self;
        }
        Self { cause: format!("{part}: {}", self.cause).into(), ..self }
    }

    /// Maps the point indices through `number`. None if that drops every point of a problem that had some.
    pub(crate) fn renumbered(&self, number: impl Fn(usize) -> Option<usize>) -> Option<Self> {
        let mut points: Vec<usize> = self.points.iter().filter_map(|&point| number(point)).collect();
        points.sort_unstable();
        points.dedup();
        (points.is_empty() == self.points.is_empty()).then(|| Self { cause: self.cause.clone(), points })
    }

    /// The message, with `label` giving each point's name.
    pub fn describe(&self, label: impl Fn(usize) -> String) -> String {
        const NAMED: usize = 6;
        let names: Vec<_> = self.points.iter().take(NAMED).map(|&point| label(point)).collect();
        let names = names.join(", ");
        let cause = &self.cause;
        match self.points.len() {
            0 => cause.to_string(),
            1 => format!("Point {names}: {cause}"),
            2..=NAMED => format!("Points {names}: {cause}"),
            all => format!("Points {names} and {} more: {cause}", all - NAMED),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.describe(|point| point.to_string()))
    }
}

impl std::error::Error for Problem {}

/// Problems gathered by cause, so that a thousand tight corners make one message.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Warnings(Vec<Problem>);

impl Warnings {
    pub fn add(&mut self, problem: Problem) {
        match self.0.iter_mut().find(|known| known.cause == problem.cause) {
            Some(known) => {
                for point in problem.points {
                    if let Err(place) = known.points.binary_search(&point) {
                        known.points.insert(place, point);
                    }
                }
            }
            None => self.0.push(problem),
        }
    }

    pub fn warn(&mut self, cause: impl Into<Cow<'static, str>>) {
        self.add(Problem::new(cause));
    }

    pub fn at(&mut self, point: usize, cause: &'static str) {
        self.add(Problem::at(point, cause));
    }

    pub fn extend(&mut self, other: &Self) {
        for problem in other.iter() {
            self.add(problem.clone());
        }
    }

    pub fn extend_renumbered(&mut self, other: &Self, number: impl Fn(usize) -> Option<usize>) {
        for problem in other.iter().filter_map(|problem| problem.renumbered(&number)) {
            self.add(problem);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Problem> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Clamps a setting that is out of range, with a warning. NaN and infinity are errors.
    pub fn clamp(&mut self, name: &str, value: f64, min: f64, max: f64) -> Result<f64> {
        if !value.is_finite() {
            return Err(Problem::new(format!("{name} is {value}; it must be a finite number.")));
        }
        let used = value.clamp(min, max);
        if used != value {
            self.warn(format!("{name} is {value}, outside {min} to {max}; {used} is used."));
        }
        Ok(used)
    }
}

/// Sizes beyond this lose all detail in a mesh's 32-bit coordinates.
pub const MAX_SIZE: f64 = 1e6;
const MIN_SIZE: f64 = 1e-6;

/// Refuses a size that is too small or too large to build a mesh from.
pub fn positive(name: &str, value: f64) -> Result<f64> {
    if (MIN_SIZE..=MAX_SIZE).contains(&value) {
        return Ok(value);
    }
    Err(Problem::new(format!("{name} is {value}; it must be positive, from {MIN_SIZE} to {MAX_SIZE}.")))
}

/// Refuses numbers that are NaN, infinite or absurdly large.
pub fn finite(name: &str, values: &[f32]) -> Result<()> {
    match values.iter().find(|value| !(0.0..=MAX_SIZE as f32).contains(&value.abs())) {
        Some(value) => Err(Problem::new(format!("{name} holds {value}; it must be finite and within ±{MAX_SIZE}."))),
        None => Ok(()),
    }
}
