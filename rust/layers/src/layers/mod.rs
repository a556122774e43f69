//! Styles: any number of layers on one measured path. A new kind of layer implements [`LayerKind`].

mod bender;
mod deck;
mod deform;
mod ground;
mod markings;
mod road;
mod sweep;
mod tiles;
mod track;

use std::fmt::Debug;
use std::sync::Arc;

pub use deck::{Deck, RoadsideLayer};
pub use deform::DeformLayer;
use glam::Vec2;
pub use ground::{Formation, Grading};
pub use ground::{GroundLayer, GroundMode};
pub use markings::MarkingsLayer;
pub use road::RoadLayer;
pub use sweep::SweepLayer;
pub use tiles::{Anchor, TileMode, TilesLayer};
pub use track::Rails;

use crate::sweep::{CrossSection, Mouths, Sweep};
use splineworks_mesh::Planner;
use splineworks_mesh::Recipe;
use splineworks_mesh::{Attachments, Content, content};
use splineworks_path::ControlPoints;
use splineworks_path::Lines;
use splineworks_path::{Accuracy, Alignment, Interval};
use splineworks_path::{CornerStyle, Corners, CurveKind};
use splineworks_path::{FrameMode, Path, PathRules};
use splineworks_path::{MAX_SIZE, Result, Warnings, problem};
use splineworks_path::{Survey, Terrain};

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

content!(enum CurveType);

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
}

/// What the rest of a style, and a junction, need to know of a layer.
pub enum Role<'a> {
    Road(&'a RoadLayer),
    Sweep(&'a SweepLayer),
    Tiles(&'a TilesLayer),
    Markings(&'a MarkingsLayer),
    Ground(&'a GroundLayer),
    /// It stops at junctions.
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
    /// Only that copy is drawn.
    pub other_side: bool,
    pub ratios: Interval,
    pub collide: bool,
    /// Which of the host's bodies it collides in, below `MAX_BODIES`.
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
    /// It runs along the middle of the whole path.
    fn is_central(&self) -> bool {
        self.across == 0.5 && self.offset.x == 0.0 && self.ratios == Interval::UNIT
    }

    fn sides(&self) -> &'static [f32] {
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
    /// The bit of a point's hidden layers that stands for it.
    pub mask: u32,
    pub placing: Placing,
    pub kind: Arc<dyn LayerKind>,
}

content!(Layer { name, mask, placing, kind });

/// One copy of a layer, placed.
#[derive(Clone, Copy)]
pub struct LayerContext<'a> {
    pub(crate) style: &'a Style,
    pub(crate) path: &'a Path,
    /// The path of the segment that follows.
    pub(crate) next: Option<&'a Path>,
    pub(crate) alignment: Alignment,
    /// The path's width where no point sets its own.
    pub(crate) width: f32,
    /// The distances that the layer covers on this segment.
    pub(crate) extent: Interval,
    /// The same, but infinite where it runs on past a seam.
    pub(crate) reach: Interval,
    pub(crate) mask: u32,
    /// Where junctions take the road's place.
    pub(crate) openings: &'a [Interval],
    pub(crate) keeps_left: bool,
    /// The layer's number in its style, and the slide that takes the place of its own.
    pub(crate) slide: Option<(usize, f64)>,
    /// It is the layer that is driven on.
    pub(crate) is_deck: bool,
    pub(crate) mirrored: bool,
    pub(crate) collide: bool,
    pub(crate) accuracy: Accuracy,
}

impl LayerContext<'_> {
    /// Where the control points hide the layer, or a junction takes its place. In order, and none overlap.
    pub(crate) fn gaps(&self) -> Vec<Interval> {
        let mut gaps = self.path.gaps(self.mask);
        gaps.extend(self.openings);
        Interval::merged(gaps)
    }

    /// Some layer of the style stands at joints, which the other tiles then meet at.
    pub(crate) fn has_posts(&self) -> bool {
        self.style.layers.iter().any(|layer| matches!(layer.kind.role(), Role::Tiles(tiles) if tiles.is_posts()))
    }

    /// A sweep of this copy, capped at both ends.
    fn sweep(&self, shape: CrossSection, hard_cos: f32) -> Sweep {
        let turns_corners = self.is_deck || self.side_lined(shape.span()).is_some();
        Sweep {
            shape,
            alignment: self.alignment,
            extent: self.reach,
            gaps: self.gaps(),
            mouths: Mouths {
                distances: self.openings.iter().flat_map(|opening| opening.ends()).collect(),
                are_open: turns_corners,
            },
            overhangs: false,
            accuracy: self.accuracy,
            hard_cos,
            caps: [true; 2],
            flat: false,
            collide: self.collide,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Style {
    pub layers: Vec<Layer>,
    pub width: f64,
    /// Forward and backward.
    pub lanes: [i64; 2],
    /// A network takes it for a railway.
    pub is_track: bool,
    /// In order. Two roads that both have some meet only as often as they have one in common.
    pub joins: Vec<i64>,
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

content!(Style {
    layers,
    width,
    lanes,
    is_track,
    joins,
    curve_type,
    corner_radius,
    frame_mode,
    auto_bank,
    tolerance,
    simplify_degrees,
    max_segment_length,
    terrain
});

impl Default for Style {
    fn default() -> Self {
        Self {
            layers: Vec::new(),
            width: 4.0,
            lanes: [1, 1],
            is_track: false,
            joins: Vec::new(),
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

    fn add_to(&self, planner: &mut Planner, attachments: &Attachments) -> Result<()> {
        self.width(&mut planner.warnings)?;
        self.accuracy(&mut planner.warnings)?;
        self.lane_counts(&mut planner.warnings);
        let add = |layer: usize| {
            planner.part(&self.layers[layer].name, |planner| self.add_layer(layer, attachments, planner))
        };
        (0..self.layers.len()).try_for_each(add)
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
    /// Some layer stands on the ground, whether or not the path lies on it.
    pub fn has_piers(&self) -> bool {
        self.layers.iter().any(|layer| matches!(layer.kind.role(), Role::Tiles(tiles) if tiles.reach_ground))
    }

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

    pub fn accuracy(&self, warnings: &mut Warnings) -> Result<Accuracy> {
        Ok(Accuracy {
            tolerance: warnings.clamp("tolerance", self.tolerance, 1e-6, MAX_SIZE)? as f32,
            max_turn: warnings.clamp("simplify_degrees", self.simplify_degrees, 0.0, 45.0)?.to_radians() as f32,
            max_length: warnings.clamp("max_segment_length", self.max_segment_length, 0.0, 1e9)?,
        })
    }
}

impl Style {
    /// A copy of a layer along the whole of a path. `side` is -1 for the mirrored one.
    fn context<'a>(&'a self, layer: &Layer, path: &'a Path, side: f32) -> Result<LayerContext<'a>> {
        let Placing { offset, across, collide, .. } = layer.placing;
        problem::finite("offset", &offset.to_array())?;
        problem::finite("across", &[across])?;
        let alignment =
            Alignment { offset: offset * Vec2::new(side, 1.0), across: (across - 0.5) * side, ..Alignment::default() };
        Ok(LayerContext {
            style: self,
            path,
            next: None,
            alignment,
            width: self.width(&mut Warnings::default())?,
            extent: path.cuts.range,
            reach: path.cuts.range,
            mask: layer.mask,
            openings: &[],
            keeps_left: false,
            slide: None,
            is_deck: side > 0.0 && self.deck_layer().is_some_and(|deck| std::ptr::eq(deck.0, layer)),
            mirrored: side < 0.0,
            collide,
            accuracy: self.accuracy(&mut Warnings::default())?,
        })
    }

    fn add_layer(&self, number: usize, attachments: &Attachments, planner: &mut Planner) -> Result<()> {
        let (layer, slide) = (&self.layers[number], attachments.slides.iter().copied().find(|slide| slide.0 == number));
        let from = planner.warnings.clamp("from_ratio", layer.placing.ratios.start, 0.0, 1.0)?;
        let to = planner.warnings.clamp("to_ratio", layer.placing.ratios.end, 0.0, 1.0)?;
        if from >= to {
            planner.warnings.say("from_ratio is not below to_ratio, so nothing shows.");
            return Ok(());
        }
        let (path, next, reach) = (planner.path, planner.next, planner.extent(Interval::new(from, to)));
        let (extent, Attachments { openings, keeps_left, .. }) = (planner.within_segment(reach), attachments);
        planner.body = layer.placing.body;
        for &side in layer.placing.sides().iter().filter(|_| extent.has_length()) {
            let whole = self.context(layer, path, side)?;
            layer.kind.plan(
                &LayerContext { next, extent, reach, openings, keeps_left: *keeps_left, slide, ..whole },
                planner,
            )?;
        }
        Ok(())
    }
}

impl Layer {
    pub fn new(kind: impl LayerKind + 'static) -> Self {
        Self { name: String::new(), mask: 1, placing: Placing::default(), kind: Arc::new(kind) }
    }
}
