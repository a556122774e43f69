//! One layer of a style: what it draws, and where on the path.

use std::fmt::Debug;
use std::sync::Arc;

use glam::Vec2;
use splineworks_mesh::{Content, Planner, content};
use splineworks_path::{Interval, Result};

use super::{AreaLayer, GroundLayer, LayerContext, MarkingsLayer, RoadLayer, SweepLayer, TilesLayer};

pub trait LayerKind: Content + Debug + Send + Sync {
    /// Adds one copy of the layer to the plan. A mirrored layer is asked twice.
    fn plan(&self, context: &LayerContext, planner: &mut Planner) -> Result<()>;

    /// Where the layer touches the ground: fractions of the width, from its own middle to the right.
    fn ground_columns(&self) -> Vec<f32> {
        vec![0.0]
    }

    fn role(&self) -> Role<'_> {
        Role::Other
    }

    /// Whether it is fitted to the whole path, which then cannot have independent chunks.
    fn is_indivisible(&self) -> bool {
        false
    }
}

/// What the rest of a style, and a junction, need to know of a layer.
pub enum Role<'a> {
    Road(&'a RoadLayer),
    Sweep(&'a SweepLayer),
    Tiles(&'a TilesLayer),
    Markings(&'a MarkingsLayer),
    Ground(&'a GroundLayer),
    Area(&'a AreaLayer),
    /// Any other layer, which simply stops at junctions.
    Other,
}

/// Where on the path a layer goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placing {
    pub offset: Vec2,
    /// 0 is the left edge and 1 the right.
    pub across: f32,
    /// Adds a mirrored copy on the other side.
    pub mirror: bool,
    /// Only the mirrored copy is drawn.
    pub other_side: bool,
    /// The fractions of the spline's length that the layer covers.
    pub ratios: Interval,
    pub collide: bool,
    /// The index of the host's physics body that the layer collides in. It must be below 64.
    pub body: u8,
}

content!(Placing { offset, across, mirror, other_side, ratios, collide, body });

impl Default for Placing {
    fn default() -> Self {
        Self {
            offset: Vec2::ZERO,
            across: 0.5,
            mirror: false,
            other_side: false,
            ratios: Interval::UNIT,
            collide: true,
            body: 0,
        }
    }
}

impl Placing {
    /// Whether the layer runs along the middle of the whole path.
    pub(super) fn is_central(&self) -> bool {
        self.across == 0.5 && self.offset.x == 0.0 && self.ratios == Interval::UNIT
    }

    /// The sign of x for each copy: -1 for the mirrored one.
    pub(super) fn sides(&self) -> &'static [f32] {
        match (self.mirror, self.other_side) {
            (true, _) => &[1.0, -1.0],
            (false, true) => &[-1.0],
            (false, false) => &[1.0],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Layer {
    /// What warnings call it.
    pub name: String,
    /// The bit that stands for this layer in a point's hidden layers.
    pub mask: u32,
    pub placing: Placing,
    pub kind: Arc<dyn LayerKind>,
}

content!(Layer { name, mask, placing, kind });

impl Layer {
    pub fn new(kind: impl LayerKind + 'static) -> Self {
        Self { name: String::new(), mask: 1, placing: Placing::default(), kind: Arc::new(kind) }
    }
}
