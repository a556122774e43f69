//! Styles: any number of layers on one measured path. A new kind of layer implements [`LayerKind`].

mod deform;
mod road;
mod sweep;
mod tiles;

use std::fmt::Debug;
use std::sync::Arc;

pub use deform::DeformLayer;
use glam::Vec2;
pub use road::RoadLayer;
pub use sweep::SweepLayer;
pub use tiles::{Anchor, TileMode, TilesLayer};

use super::Recipe;
use super::preview::Lines;
use crate::curve::{CornerStyle, Corners, CurveKind};
use crate::ground::{Survey, Terrain};
use crate::layout::{Accuracy, Alignment};
use crate::network::Attachments;
use crate::output::Planner;
use crate::points::ControlPoints;
use crate::problem::{self, MAX_SIZE, Result, Warnings};
use crate::stretch::{FrameMode, Path, PathRules};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CurveType {
    #[default]
    CatmullRom,
    /// Straight legs joined by arcs.
    Rounded,
    Linear,
    /// Its curvature never jumps.
    Smooth,
}

pub trait LayerKind: Debug + Send + Sync {
    /// Adds one copy of the layer to the plan. A mirrored layer is asked twice.
    fn plan(&self, context: &LayerContext, planner: &mut Planner) -> Result<()>;

    /// Where the layer touches the ground: fractions of the width, from its own middle to the right.
    fn ground_columns(&self) -> Vec<f32> {
        vec![0.0]
    }

    /// Whether it stands at joints, which the style's other tiles then meet at.
    fn is_posts(&self) -> bool {
        false
    }
}

/// Where on the path a layer goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placing {
    pub offset: Vec2,
    /// 0 is the left edge and 1 the right.
    pub across: f32,
    /// Adds a mirrored copy on the other side.
    pub mirror: bool,
    pub ratios: [f64; 2],
    pub collide: bool,
    /// Which of the host's bodies it collides in, below `MAX_BODIES`.
    pub body: u8,
}

impl Default for Placing {
    fn default() -> Self {
        Self { offset: Vec2::ZERO, across: 0.5, mirror: false, ratios: [0.0, 1.0], collide: true, body: 0 }
    }
}

impl Placing {
    fn sides(&self) -> &'static [f32] {
        if self.mirror { &[1.0, -1.0] } else { &[1.0] }
    }
}

#[derive(Clone, Debug)]
pub struct Layer {
    /// What warnings call it.
    pub name: String,
    /// The bit of a point's hidden layers that stands for it.
    pub mask: u32,
    pub placing: Placing,
    pub kind: Arc<dyn LayerKind>,
}

/// One copy of a layer, placed.
#[derive(Clone, Copy)]
pub struct LayerContext<'a> {
    pub(crate) path: &'a Path,
    /// The path of the stretch that follows.
    pub(crate) next: Option<&'a Path>,
    pub(crate) alignment: Alignment,
    /// The path's width where no point sets its own.
    pub(crate) width: f32,
    /// The distances that the layer covers on this stretch.
    pub(crate) extent: [f64; 2],
    /// The same, but infinite where it runs on past a seam.
    pub(crate) reach: [f64; 2],
    pub(crate) mask: u32,
    /// Some layer of the style stands at joints.
    pub(crate) has_posts: bool,
    pub(crate) mirrored: bool,
    pub(crate) collide: bool,
    pub(crate) accuracy: Accuracy,
}

impl LayerContext<'_> {
    /// Where the control points hide the layer.
    pub(crate) fn gaps(&self) -> Vec<[f64; 2]> {
        self.path.gaps(self.mask)
    }
}

#[derive(Clone, Debug)]
pub struct Style {
    pub layers: Vec<Layer>,
    pub width: f64,
    pub curve_type: CurveType,
    pub corner_radius: f64,
    pub frame_mode: FrameMode,
    pub auto_bank: f64,
    pub tolerance: f64,
    pub simplify_degrees: f64,
    pub max_segment_length: f64,
    /// How the strip lies on the ground, if it does.
    pub terrain: Option<Terrain>,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            layers: Vec::new(),
            width: 4.0,
            curve_type: CurveType::CatmullRom,
            corner_radius: 2.0,
            frame_mode: FrameMode::Level,
            auto_bank: 0.0,
            tolerance: 0.01,
            simplify_degrees: 5.0,
            max_segment_length: 0.0,
            terrain: None,
        }
    }
}

impl Recipe for Style {
    fn rules(&self, _points: &ControlPoints, warnings: &mut Warnings) -> Result<PathRules> {
        let curve = match self.curve_type {
            CurveType::CatmullRom => CurveKind::CatmullRom,
            CurveType::Smooth => CurveKind::Smooth,
            CurveType::Linear => CurveKind::Legs(Corners::SHARP),
            CurveType::Rounded => CurveKind::Legs(Corners {
                style: CornerStyle::Arc,
                radius: warnings.clamp("corner_radius", self.corner_radius, 0.0, MAX_SIZE)?,
                ..Corners::SHARP
            }),
        };
        Ok(PathRules {
            curve,
            frames: self.frame_mode,
            width: self.width(warnings)?,
            is_round: false,
            auto_bank: warnings.clamp("auto_bank", self.auto_bank, -100.0, 100.0)? as f32,
            triangles_per_step: 2,
            reach: self.terrain.as_ref().map_or(0.0, Terrain::reach),
            looks_ahead: true,
        })
    }

    fn add_to(&self, planner: &mut Planner, _attachments: &Attachments) -> Result<()> {
        let (width, accuracy) = (self.width(&mut planner.warnings)?, self.accuracy(&mut planner.warnings)?);
        let has_posts = self.layers.iter().any(|layer| layer.kind.is_posts());
        self.layers
            .iter()
            .try_for_each(|layer| planner.part(&layer.name, |planner| layer.plan(width, accuracy, has_posts, planner)))
    }

    /// The edges of the strip and its rings.
    fn preview(&self, path: &Path) -> Result<Lines> {
        let (mut ignored, edges) = (Warnings::default(), [Vec2::new(-0.5, 0.0), Vec2::new(0.5, 0.0)]);
        path.wireframe(
            &edges,
            Alignment { drawn_width: Some(1.0), ..Alignment::default() },
            &self.accuracy(&mut ignored)?,
        )
    }
}

impl Style {
    /// The places at which the layers need the height of the ground.
    pub fn survey(&self, path: &Path, warnings: &mut Warnings) -> Result<Survey> {
        let width = self.width(warnings)?;
        let columns = self.layers.iter().flat_map(|Layer { placing, kind, .. }| {
            let middle = placing.across - 0.5 + placing.offset.x / width;
            kind.ground_columns()
                .into_iter()
                .flat_map(move |column| placing.sides().iter().map(move |side| (middle + column) * side))
        });
        Survey::new(path, &self.terrain.unwrap_or_default(), columns.collect(), self.accuracy(warnings)?, warnings)
    }

    fn width(&self, warnings: &mut Warnings) -> Result<f32> {
        Ok(warnings.clamp("width", self.width, 1e-3, MAX_SIZE)? as f32)
    }

    fn accuracy(&self, warnings: &mut Warnings) -> Result<Accuracy> {
        Ok(Accuracy {
            tolerance: warnings.clamp("tolerance", self.tolerance, 1e-6, MAX_SIZE)? as f32,
            max_turn: warnings.clamp("simplify_degrees", self.simplify_degrees, 0.0, 45.0)?.to_radians() as f32,
            max_length: warnings.clamp("max_segment_length", self.max_segment_length, 0.0, 1e9)?,
        })
    }
}

impl Layer {
    pub fn new(kind: impl LayerKind + 'static) -> Self {
        Self { name: String::new(), mask: 1, placing: Placing::default(), kind: Arc::new(kind) }
    }

    fn plan(&self, width: f32, accuracy: Accuracy, has_posts: bool, planner: &mut Planner) -> Result<()> {
        let Placing { offset, across, ratios, collide, .. } = self.placing;
        problem::finite("offset", &offset.to_array())?;
        problem::finite("across", &[across])?;
        let from = planner.warnings.clamp("from_ratio", ratios[0], 0.0, 1.0)?;
        let to = planner.warnings.clamp("to_ratio", ratios[1], 0.0, 1.0)?;
        if from >= to {
            planner.warnings.say("from_ratio is not below to_ratio, so nothing shows.");
            return Ok(());
        }
        let (path, next, mask, reach) = (planner.path, planner.next, self.mask, planner.extent([from, to]));
        let extent = planner.within_stretch(reach);
        planner.body = self.placing.body;
        for &side in self.placing.sides().iter().filter(|_| extent[0] < extent[1]) {
            let alignment = Alignment {
                offset: offset * Vec2::new(side, 1.0),
                across: (across - 0.5) * side,
                ..Alignment::default()
            };

            self.kind.plan(
                &LayerContext {
                    path,
                    next,
                    alignment,
                    width,
                    extent,
                    reach,
                    mask,
                    has_posts,
                    mirrored: side < 0.0,
                    collide,
                    accuracy,
                },
                planner,
            )?;
        }
        Ok(())
    }
}
