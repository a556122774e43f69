//! A simulated cable, in the world's space. It is pinned at its control points, and each span keeps its own length.
//!
//! Time passes in fixed ticks, and pins move evenly between calls, so the motion is the same at any frame rate.

mod contacts;
mod hanging;
mod links;
mod obstacle;
mod span;

use glam::{Affine3A, DAffine3, DVec3};
pub use obstacle::{Form, Obstacle};
use span::Span;
use splineworks_mesh::Recipe;
use splineworks_path::{Bounds, CableShape, ControlPoints, Limits, MAX_SIZE, Problem, Result, Warnings};

use crate::Pipe;

/// Seconds.
const TICK: f64 = 1.0 / 240.0;
/// In ticks. Frame times that add up to a whole tick but for rounding must give that tick.
const TICK_ROUNDING: f64 = 1e-4;
/// Seconds. The rest of a longer pause is skipped.
const MAX_FRAME: f64 = 0.25;
/// Each second, with `damping` at 1. That stops a swing within one period.
const MAX_DRAG: f64 = 10.0;
const FRICTION: f64 = 0.8;
const CALM_DRAG: f64 = 4.0;
/// Metres. A pin that moves less has only been rounded.
const PIN_ROUNDING: f64 = 1e-6;
/// In metres a second. A pin that goes faster, and further than `MIN_TELEPORT`, has been teleported.
const MAX_PIN_SPEED: f64 = 60.0;
const MIN_TELEPORT: f64 = 1.0;
const SCALE_SAMPLES: u32 = 16;
const MAX_POINTS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CableRules {
    radius: f64,
    /// The length over which it bends under its own weight.
    stiffness: f64,
    /// The fraction of its speed that it loses in a second, as a rate.
    drag: f64,
    friction: f64,
    gravity: DVec3,
}

impl CableRules {
    /// With enough damping to come to rest soon.
    #[must_use]
    pub fn calmed(self) -> Self {
        Self { drag: CALM_DRAG, ..self }
    }
}

impl Pipe {
    /// `radius` is its `reach` in the world.
    pub fn cable_rules(&self, gravity: DVec3, radius: f64, warnings: &mut Warnings) -> Result<CableRules> {
        if !(radius > 0.0 && radius < MAX_SIZE && gravity.length() < MAX_SIZE) {
            return Err(Problem::new(
                "it is not simulated, because its size or the project's gravity is out of range.",
            ));
        }
        let stiffness = warnings.clamp("stiffness", self.stiffness, 0.0, MAX_SIZE)?;
        Ok(CableRules {
            radius,
            stiffness,
            drag: MAX_DRAG * warnings.clamp("damping", self.damping, 0.0, 1.0)?,
            friction: FRICTION,
            gravity,
        })
    }

    /// From each point to the next, as the pipe hangs when it is not simulated.
    pub fn span_lengths(&self, points: &ControlPoints, to_world: Affine3A) -> Result<Vec<f64>> {
        if points.positions.len() > MAX_POINTS {
            return Err(Problem::new(format!("it is not simulated, because it has over {MAX_POINTS} points.")));
        }
        let path = self.measure(points, &Limits::default(), &mut Warnings::default())?;
        let ends: Vec<f64> = path.anchors.iter().copied().chain(points.closed.then(|| path.length())).collect();
        // The scale may differ from axis to axis.
        let scale_at = |distance: f64| f64::from(to_world.transform_vector3a(path.frame_at(distance).forward).length());
        let in_world = |&[from, to]: &[f64; 2]| {
            let step = (to - from) / f64::from(SCALE_SAMPLES);
            (0..SCALE_SAMPLES).map(|sample| step * scale_at(from + step * (f64::from(sample) + 0.5))).sum()
        };
        Ok(ends.array_windows().map(in_world).collect())
    }
}

pub struct Cable {
    pub rules: CableRules,
    spans: Vec<Span>,
    /// As they were last given.
    pins: Vec<DVec3>,
    /// In ticks: the time that has passed since the last.
    owed: f64,
}

impl Cable {
    /// There is one more pin than there are lengths. It starts clear of the obstacles, if it can.
    pub fn hung(pins: &[DVec3], lengths: &[f64], rules: CableRules, obstacles: &[Obstacle]) -> Self {
        let hang = |(&pins, &length): (_, &f64)| Span::hung(pins, length.max(rules.radius), &rules, obstacles);
        Self { rules, spans: pins.array_windows().zip(lengths).map(hang).collect(), pins: pins.to_vec(), owed: 0.0 }
    }

    /// All that a cable could touch as it is hung.
    pub fn reach(pins: &[DVec3], lengths: &[f64], rules: &CableRules) -> Bounds {
        let spans = pins.array_windows().zip(lengths).map(|(&[from, to], &length)| {
            let drop = 0.5 * (length * length - from.distance_squared(to)).max(0.0).sqrt();
            Bounds::around(from.as_vec3a(), to.as_vec3a(), (drop + 3.0 * rules.radius) as f32)
        });
        spans.fold(Bounds::EMPTY, Bounds::union)
    }

    pub fn bounds(&self) -> Bounds {
        let spans = self.spans.iter().map(|span| contacts::bounds_of(&span.particles));
        spans.fold(Bounds::EMPTY, Bounds::union).grown(self.rules.radius as f32)
    }

    pub fn pins(&self) -> &[DVec3] {
        &self.pins
    }

    pub fn is_asleep(&self) -> bool {
        self.spans.iter().all(Span::is_asleep)
    }

    pub fn wake(&mut self) {
        self.spans.iter_mut().for_each(Span::wake);
    }

    /// Pays out or winds in, as a winch does. False if a length has changed so much that the cable must be hung again.
    pub fn set_lengths(&mut self, lengths: &[f64]) -> bool {
        self.wake();
        let radius = self.rules.radius;
        self.spans.iter_mut().zip(lengths).all(|(span, &length)| span.set_length(length.max(radius), radius))
    }

    /// Whether the pins have jumped to these places, so that the cable must be hung again.
    pub fn is_teleported(&self, pins: &[DVec3], seconds: f64) -> bool {
        let furthest = MIN_TELEPORT.max(MAX_PIN_SPEED * seconds.min(MAX_FRAME));
        self.pins.iter().zip(pins).any(|(old, &new)| old.distance(new) > furthest)
    }

    /// Whether an obstacle has appeared in its way, so that the cable must be hung again.
    pub fn runs_through(&self, obstacles: &[Obstacle]) -> bool {
        self.spans.iter().any(|span| hanging::faults(&span.particles, &self.rules, obstacles) > 0)
    }

    /// Lets time pass, in which the pins move to these places.
    pub fn advance(&mut self, seconds: f64, pins: &[DVec3], obstacles: &[Obstacle]) {
        let passed = if seconds > 0.0 { seconds.min(MAX_FRAME) / TICK } else { 0.0 };
        let ticks = (self.owed + passed + TICK_ROUNDING).floor();
        self.owed += passed - ticks;
        for (span, &goals) in self.spans.iter_mut().zip(pins.array_windows::<2>()) {
            let starts = span.pins();
            if (0..2).any(|end| !starts[end].abs_diff_eq(goals[end], PIN_ROUNDING)) {
                span.wake();
            }
            for tick in 1..=ticks as u32 {
                if span.is_asleep() {
                    break;
                }
                let fraction = f64::from(tick) / (ticks + self.owed);
                span.tick([0, 1].map(|end| starts[end].lerp(goals[end], fraction)), &self.rules, obstacles);
            }
        }
        self.pins.copy_from_slice(pins);
    }

    /// The indices of the obstacles that it lay on in its last tick. They may repeat.
    pub fn supports(&self) -> impl Iterator<Item = usize> {
        self.spans.iter().flat_map(|span| &span.contacts).map(|contact| contact.obstacle)
    }

    /// In a pipe's own space. Where a pin has moved since the last tick, the cable is carried after it.
    pub fn shape(&self, to_own: DAffine3) -> CableShape {
        let inner = |(span, pins): (&Span, &[DVec3; 2])| {
            let (links, [start, end]) = (span.particles.len() - 1, [0, 1].map(|end| pins[end] - span.pins()[end]));
            let carried = |particle: usize| span.particles[particle] + start.lerp(end, particle as f64 / links as f64);
            (1..links).map(|particle| to_own.transform_point3(carried(particle)).as_vec3()).collect()
        };
        let spans = self.spans.iter().zip(self.pins.array_windows()).map(inner).collect();
        CableShape { spans, is_moving: !self.is_asleep() }
    }
}
