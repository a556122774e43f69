//! What decides how many rings a mesh needs.

use glam::Vec2;

/// In radians: the turn between rings on a curve, when `max_turn` is zero.
const DEFAULT_TURN: f32 = 5.0 * std::f32::consts::PI / 180.0;
/// In radians: the least twist between rings, so that a tiny tolerance cannot ask for endless rings.
const MIN_TWIST: f32 = 1e-3;

/// How closely a mesh must follow its path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy {
    /// In metres: how far the mesh may stray from the true shape.
    pub tolerance: f32,
    /// The most that the path turns between rings, in radians. Zero skips no ring.
    pub max_turn: f32,
    /// The greatest distance between rings. Zero has no limit.
    pub max_length: f64,
}

/// The size of what is carried along the path, which decides what a turn or a twist costs.
#[derive(Clone, Copy, Debug)]
pub struct SectionSize {
    /// The greatest distance from the path.
    pub reach: f32,
    /// The longest edge across the path.
    pub edge: f32,
    /// How far the mesh moves for a unit change of size, and of width.
    pub response: Vec2,
    /// How much the longest edge grows for a unit change of size, and of width.
    pub taper: Vec2,
    /// The half-width that rests on the ground.
    pub footprint: f32,
}

impl Accuracy {
    /// The most that a curve turns between rings.
    fn step_turn(&self) -> f32 {
        if self.max_turn > 0.0 { self.max_turn.max(DEFAULT_TURN / 5.0) } else { DEFAULT_TURN }
    }

    /// The most roll between rings that keeps within the tolerance. A twisted quad errs in two ways: by folding along
    /// its diagonal, and by cutting across the arcs of its corners.
    pub fn max_twist(&self, section_size: &SectionSize) -> f32 {
        let by_fold = 4.0 * self.tolerance / section_size.edge;
        let by_arc = (8.0 * self.tolerance / section_size.reach).sqrt();
        by_fold.min(by_arc).min(self.max_turn.max(DEFAULT_TURN)).max(MIN_TWIST)
    }
}

/// An accuracy as it applies to one section.
pub(super) struct Tolerances {
    pub accuracy: Accuracy,
    pub section_size: SectionSize,
    pub step_turn: f32,
    pub max_twist: f32,
    /// The cosine of the most that the path may turn where rings are skipped.
    pub min_cos: f32,
}

impl Tolerances {
    pub fn new(accuracy: Accuracy, section_size: SectionSize) -> Self {
        let (step_turn, max_twist) = (accuracy.step_turn(), accuracy.max_twist(&section_size));
        Self { accuracy, section_size, step_turn, max_twist, min_cos: accuracy.max_turn.min(1.0).cos() }
    }
}
