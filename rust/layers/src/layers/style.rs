//! A style: any number of layers on one measured path.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use splineworks_mesh::{Attachments, Clearing, Passing, Planner, Recipe, content};
use splineworks_path::{
    Accuracy, Alignment, ControlPoints, CornerStyle, Corners, CurveKind, FrameMode, Interval, Lines, MAX_SIZE, Path,
    PathRules, ProbeGrid, Probed, Result, Slack, Terrain, Warnings, problem,
};

use super::{Lane, Layer, LayerContext, Placing, Role};

/// Metres. The least `width`, which offsets are divided by.
const MIN_WIDTH: f64 = 1e-3;
/// Metres. The least `tolerance`, since none at all would ask for endless rings.
const MIN_TOLERANCE: f64 = 1e-6;
/// How many curves stand for the catenary of one span.
const HANGING_STEPS: usize = 16;

static NO_PASSING: Passing = Passing { middle: Vec::new(), sides: Vec::new(), stops: Vec::new(), roofed: Vec::new() };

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

#[derive(Clone, Debug)]
pub struct Style {
    pub layers: Vec<Layer>,
    pub width: f64,
    /// Give these with `set_lanes`.
    pub lanes: Vec<Lane>,
    /// Forward and backward, if there are no `lanes`.
    pub lane_counts: [i64; 2],
    /// A road network treats the style as a railway.
    pub is_track: bool,
    /// Sorted ids of the places where the road may join others. Two roads that both have some meet only as many times
    /// as they have an id in common.
    pub joins: Vec<i64>,
    pub curve_type: CurveType,
    pub corner_radius: f64,
    /// Above zero, each span hangs, and its middle drops by this fraction of its length.
    pub sag: f64,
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
    lane_counts,
    is_track,
    joins,
    curve_type,
    corner_radius,
    sag,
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
            lanes: Vec::new(),
            lane_counts: [1, 1],
            is_track: false,
            joins: Vec::new(),
            curve_type: CurveType::CatmullRom,
            corner_radius: 2.0,
            sag: 0.0,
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
    fn rules(&self, points: &ControlPoints, warnings: &mut Warnings) -> Result<PathRules> {
        let sag = warnings.clamp("sag", self.sag, 0.0, Slack::MAX_SAG)?;
        if sag > 0.0 && points.is_curve3d {
            warnings.warn("sag is ignored, because source_path gives the curve.");
        }
        let curve = match self.curve_type {
            _ if sag > 0.0 => CurveKind::Hanging(Slack::Sag(sag), HANGING_STEPS),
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
            lanes: if points.hidden_lanes.is_empty() { Default::default() } else { self.lane_row(false).widths() },
            is_round: false,
            auto_bank: warnings.clamp("auto_bank", self.auto_bank, -100.0, 100.0)? as f32,
            triangles_per_step: 2,
            reach: self.terrain.as_ref().map_or(0.0, Terrain::reach),
            looks_ahead: true,
            is_indivisible: self.layers.iter().any(|layer| layer.kind.is_indivisible()),
        })
    }

    fn add_to(&self, planner: &mut Planner, attachments: &Attachments) -> Result<()> {
        self.width(&mut planner.warnings)?;
        self.accuracy(&mut planner.warnings)?;
        self.checked_lane_counts(&mut planner.warnings);
        for (index, layer) in self.layers.iter().enumerate() {
            planner.part(&layer.name, |planner| self.add_layer(index, attachments, planner))?;
        }
        Ok(())
    }

    fn probe_count(&self, path: &Path) -> usize {
        self.survey(path, &mut Warnings::default()).map_or(0, |grid| grid.probe_count())
    }

    /// The edges of the strip and its rings.
    fn preview(&self, path: &Path) -> Result<Lines> {
        let mut ignored = Warnings::default();
        let edges = [Vec2::new(-0.5, 0.0), Vec2::new(0.5, 0.0)];
        path.wireframe(
            &edges,
            Alignment { drawn_width: Some(1.0), ..Alignment::default() },
            &self.accuracy(&mut ignored)?,
        )
    }
}

impl Style {
    /// Whether some layer reaches down to the ground, whether or not the path lies on it.
    pub fn has_piers(&self) -> bool {
        self.layers.iter().any(|layer| matches!(layer.kind.role(), Role::Tiles(tiles) if tiles.reach_ground))
    }

    /// The places at which the layers need the height of the ground.
    pub fn survey(&self, path: &Path, warnings: &mut Warnings) -> Result<ProbeGrid> {
        let width = self.width(warnings)?;
        let bends_across = self.terrain.is_some_and(|terrain| !terrain.level_across);
        let columns = self.layers.iter().flat_map(|Layer { placing, kind, .. }| {
            let middle = placing.across - 0.5 + placing.offset.x / width;
            let mut columns = kind.ground_columns();
            if bends_across && let Role::Tiles(tiles) = kind.role() {
                columns.extend(tiles.jitter_offsets().map(|offset| offset / width));
            }
            columns.into_iter().flat_map(move |column| placing.sides().iter().map(move |side| (middle + column) * side))
        });
        ProbeGrid::new(path, &self.terrain.unwrap_or_default(), columns.collect(), self.accuracy(warnings)?, warnings)
    }

    /// Drapes a path on the ground, and finds the floor under its piers. `ask` answers as [`ProbeGrid::rises`] does. It
    /// is told whether to leave out the ground's stamps. None if it cannot answer yet.
    pub fn drape(
        &self,
        path: &Arc<Path>,
        mut ask: impl FnMut(&ProbeGrid, bool) -> Option<(Vec3, Vec<f32>)>,
    ) -> Option<Probed> {
        let mut probed = Probed::new(path.clone());
        let grid = match self.survey(path, &mut probed.warnings) {
            Ok(grid) => grid,
            Err(refusal) => {
                probed.warnings.add(refusal);
                return Some(probed);
            }
        };
        if self.has_piers() {
            let (up, rises) = ask(&grid, false)?;
            probed.heights.extend(rises.iter().map(|rise| rise.to_bits()));
            probed.path = Arc::new(grid.with_floor(path, up, &rises));
        }
        if self.terrain.is_some() {
            // A path that was draped on its own stamp would sink a little further each time.
            let (up, rises) = ask(&grid, self.shapes_ground())?;
            probed.heights.extend(rises.iter().map(|rise| rise.to_bits()));
            probed.path = Arc::new(grid.drape(&probed.path, up, &rises, &mut probed.warnings));
            if path.closed && self.area().is_some() && self.terrain.is_some_and(|terrain| !terrain.level_across) {
                let inside = grid.inside(up);
                let (up, rises) = ask(&inside, self.shapes_ground())?;
                probed.heights.extend(rises.iter().map(|rise| rise.to_bits()));
                probed.path = Arc::new(inside.with_inner_ground(&probed.path, up, &rises));
            }
        }
        Some(probed)
    }

    pub(super) fn width(&self, warnings: &mut Warnings) -> Result<f32> {
        Ok(warnings.clamp("width", self.width, MIN_WIDTH, MAX_SIZE)? as f32)
    }

    pub fn accuracy(&self, warnings: &mut Warnings) -> Result<Accuracy> {
        Ok(Accuracy {
            tolerance: warnings.clamp("tolerance", self.tolerance, MIN_TOLERANCE, MAX_SIZE)? as f32,
            max_turn: warnings.clamp("simplify_degrees", self.simplify_degrees, 0.0, 45.0)?.to_radians() as f32,
            max_length: warnings.clamp("max_segment_length", self.max_segment_length, 0.0, 1e9)?,
        })
    }

    /// A copy of a layer along the whole of a path. `side` is -1 for the mirrored one.
    pub(super) fn context<'a>(&'a self, layer: &Layer, path: &'a Path, side: f32) -> Result<LayerContext<'a>> {
        let Placing { offset, across, collide, .. } = layer.placing;
        problem::finite("offset", &offset.to_array())?;
        problem::finite("across", &[across])?;
        let alignment =
            Alignment { offset: offset * Vec2::new(side, 1.0), across: (across - 0.5) * side, ..Alignment::default() };
        Ok(LayerContext {
            style: self,
            path,
            next: None,
            placing: layer.placing,
            alignment,
            width: self.width(&mut Warnings::default())?,
            extent: path.cuts.range,
            reach: path.cuts.range,
            mask: layer.mask,
            junction_gaps: &[],
            stops: &[],
            roofed: &[],
            passing: &NO_PASSING,
            clearings: &[],
            keeps_left: false,
            slide: None,
            is_deck: side > 0.0 && self.deck_layer().is_some_and(|(deck, _)| std::ptr::eq(deck, layer)),
            mirrored: side < 0.0,
            collide,
            accuracy: self.accuracy(&mut Warnings::default())?,
        })
    }

    fn add_layer(&self, number: usize, attachments: &Attachments, planner: &mut Planner) -> Result<()> {
        let layer = &self.layers[number];
        let slide = attachments.slide_of(number);
        let from = planner.warnings.clamp("from_ratio", layer.placing.ratios.start, 0.0, 1.0)?;
        let to = planner.warnings.clamp("to_ratio", layer.placing.ratios.end, 0.0, 1.0)?;
        if from >= to {
            planner.warnings.warn("from_ratio is not below to_ratio, so nothing shows.");
            return Ok(());
        }
        let path = planner.path;
        let next = planner.next;
        let reach = planner.extent(Interval::new(from, to));
        let extent = planner.within_segment(reach);
        let Attachments { passing, keeps_left, .. } = attachments;
        let roadsides = if *passing == NO_PASSING { Vec::new() } else { self.roadside_layers(path) };
        planner.body = layer.placing.body;
        if !extent.has_length() {
            return Ok(());
        }
        for &side in layer.placing.sides() {
            let whole = self.context(layer, path, side)?;
            let is_own = |clearing: &&Clearing| (clearing.layer, clearing.mirrored) == (number, whole.mirrored);
            let clearings = &attachments.clearings.iter().filter(is_own).copied().collect::<Vec<_>>();
            let (unbroken, stops) =
                if roadsides.iter().any(|each| (each.layer, each.mirrored) == (number, whole.mirrored)) {
                    (&passing.sides[..], &passing.stops[..])
                } else if Self::is_in_middle(layer) {
                    (&passing.middle[..], &[][..])
                } else {
                    Default::default()
                };
            let mut junction_gaps = attachments.junction_gaps.clone();
            junction_gaps.retain(|gap| !unbroken.contains(gap) && !stops.contains(gap));
            layer.kind.plan(
                &LayerContext {
                    next,
                    extent,
                    reach,
                    junction_gaps: &junction_gaps,
                    stops,
                    roofed: &passing.roofed,
                    passing,
                    clearings,
                    keeps_left: *keeps_left,
                    slide,
                    ..whole
                },
                planner,
            )?;
        }
        Ok(())
    }
}
