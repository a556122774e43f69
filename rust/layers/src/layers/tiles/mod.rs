//! Models repeated along the path.

mod clearance;
mod corner_model;
mod corners;
mod guess;
mod layout;
mod models;
mod placer;
mod posts;
mod runs;
mod slots;

use clearance::Clearance;
use corners::Corners;
use glam::{Vec2, Vec3};
pub use guess::TileShape;
use layout::{Tile, TileLayout};
use models::TileModels;
use placer::TilePlacer;
use posts::Panels;
use splineworks_mesh::{Clearing, Planner, Template, content};
use splineworks_path::{Alignment, Bounds, End, OffsetPath, Path, Result, Warnings, problem};

use super::bender::Bender;
use super::{CurveType, LayerContext, LayerKind, Role};

/// Metres added to each end of the visible range, so that rounding does not lose a post that stands there.
const VISIBLE_MARGIN: f64 = 1e-6;
/// Metres. Tiles that are this far apart are too few to line a junction's corner.
const SPARSE: f64 = 8.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TileMode {
    #[default]
    Bend,
    Rigid,
    MultiMesh,
    Scenes,
}

content!(enum TileMode);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Anchor {
    /// Each tile is in the middle of its slot.
    #[default]
    Middle,
    /// Tiles are posts: at the ends, on the corners and evenly between.
    Joints,
}

content!(enum Anchor);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// Templates are picked by their weights.
    #[default]
    Random,
    /// They come in turn, from the first again after each corner piece.
    Sequence,
}

content!(enum Order);

#[derive(Clone, Debug, Default)]
pub struct TilesLayer {
    pub templates: Vec<Template>,
    pub order: Order,
    /// Zero is as many as fit.
    pub count: i64,
    pub corner_template: Option<Template>,
    pub start_template: Option<Template>,
    pub end_template: Option<Template>,
    /// Stands from each point that hides the layer to the next.
    pub gap_template: Option<Template>,
    pub mode: TileMode,
    pub anchor: Anchor,
    pub seed: i64,
    /// Zero takes the first template's length.
    pub tile_length: f64,
    /// Each tile takes its own template's length, in place of `tile_length`.
    pub keep_lengths: bool,
    /// Tiles keep their size, in place of filling the path exactly.
    pub keep_size: bool,
    /// Tiles are laid along the layer's own line beside the path.
    pub own_line: bool,
    pub stretch_to_width: bool,
    pub keep_origin: bool,
    pub upright: bool,
    /// Each tile is stretched from its top down to the ground, and is never bent.
    pub reach_ground: bool,
    /// In a network, the layer stays out of other roads.
    pub keep_clear: bool,
    /// The most that each tile is moved, turned and resized, either way.
    pub jitter_position: Vec3,
    pub jitter_rotation: Vec3,
    pub jitter_scale: f32,
}

content!(TilesLayer {
    templates,
    order,
    count,
    corner_template,
    start_template,
    end_template,
    gap_template,
    mode,
    anchor,
    seed,
    tile_length,
    keep_lengths,
    keep_size,
    own_line,
    stretch_to_width,
    keep_origin,
    upright,
    reach_ground,
    keep_clear,
    jitter_position,
    jitter_rotation,
    jitter_scale
});

impl LayerKind for TilesLayer {
    fn plan(&self, on_centre: &LayerContext, planner: &mut Planner) -> Result<()> {
        let jitter = [self.jitter_position, self.jitter_rotation, Vec3::splat(self.jitter_scale)];
        problem::finite("the jitter", bytemuck::cast_slice(&jitter))?;
        let models = TileModels::new(self, &mut planner.warnings, &mut planner.refusals)?;
        let mut line = None;
        let mut next_line = None;
        if self.has_own_line() && !on_centre.alignment.is_centred() {
            let own_line = |path: &Path| {
                let covered = if std::ptr::eq(path, on_centre.path) { on_centre.extent } else { path.cuts.range };
                OffsetPath::new(path, &on_centre.alignment, covered, &on_centre.accuracy, &planner.budget(1))
            };
            line = Some(own_line(on_centre.path)?);
            next_line = on_centre.next.map(own_line).transpose()?;
        }
        let onto_line = |distance: f64| line.as_ref().map_or(distance, |line| line.remap.onto_new(distance));
        let [junction_gaps, stops, roofed] = [on_centre.junction_gaps, on_centre.stops, on_centre.roofed]
            .map(|gaps| Vec::from_iter(gaps.iter().map(|gap| gap.map(onto_line))));
        let on_line = |clearing: &Clearing| Clearing { range: clearing.range.map(onto_line), ..*clearing };
        let clearings: Vec<Clearing> = on_centre.clearings.iter().map(on_line).collect();
        let context = line.as_ref().map_or(*on_centre, |line| on_centre.along(line, next_line.as_ref()));
        let mut context = LayerContext {
            junction_gaps: &junction_gaps,
            stops: &stops,
            roofed: &roofed,
            clearings: &clearings,
            ..context
        };
        if self.upright {
            // A rail is lifted straight up, as its posts stand, or it would float above them on a slope.
            let lift = if context.has_posts() { std::mem::take(&mut context.alignment.offset.y) } else { 0.0 };
            context.alignment.upright = Some(lift);
        }
        let to_centre = |distance: f64| line.as_ref().map_or(distance, |line| line.remap.onto_old(distance));

        let mut joints: Vec<f64> =
            line.as_ref().map_or_else(|| context.path.corners().collect(), |line| line.corners.clone());
        if context.has_posts() {
            joints.extend(context.path.gap_edges());
            joints.sort_by(f64::total_cmp);
        }
        let corners = Corners::new(self, &models, &context, &joints);
        if models.corner.is_some() && joints.is_empty() && context.style.curve_type != CurveType::Linear {
            planner
                .warnings
                .warn("the path has no sharp corner for its corner_template. Set the spline's curve_type to Linear.");
        }
        let panels = Panels::of(self, &context, &joints);
        let joints = panels.as_ref().filter(|panels| panels.have_dense_posts).map_or(&joints, |panels| &panels.joints);
        let mut tiles =
            TileLayout::new(self, &models, &context, joints).tiles(&corners.ranges(), &mut planner.warnings)?;
        if let Some(panels) = panels.as_ref().filter(|panels| !panels.have_dense_posts) {
            panels.snap(&mut tiles, &context, self.tile_length);
        }
        posts::step_clear(&mut tiles, &context);
        let cornered = corners.distances();
        if self.is_posts() {
            let is_replaced =
                |post: &Tile| cornered.binary_search_by(|corner| corner.total_cmp(&post.middle())).is_ok();
            tiles.retain(|post| !is_replaced(post));
        }
        let visible = planner.visible.grown(VISIBLE_MARGIN);
        tiles.retain(|tile| visible.contains(to_centre(tile.middle())));
        let half_size = models.in_use().map(|model| self.half_size(model, &context)).fold(Vec2::ZERO, Vec2::max);
        let mut placer =
            TilePlacer::new(self, &context, on_centre, Bender::new(&context, half_size, &cornered, planner)?);
        if !on_centre.alignment.is_centred() {
            let clearance = Clearance { on_centre, placer: &placer, to_centre: &to_centre };
            tiles = tiles
                .into_iter()
                .flat_map(|tile| clearance.divide(tile))
                .filter_map(|tile| clearance.cut(tile))
                .collect();
        }
        let triangles = tiles.iter().filter_map(|tile| tile.model.asset).map(|asset| asset.triangle_count()).sum();
        planner.check_room(triangles, if self.mode == TileMode::Scenes { tiles.len() } else { 0 })?;
        let first_placement = planner.placements.len();
        placer.add_all(&tiles, &to_centre, planner)?;
        if !cornered.is_empty() {
            corners.add_all(&placer, &to_centre, planner)?;
            planner.placements[first_placement..].sort_by(|a, b| a.distance.total_cmp(&b.distance));
        }
        placer.bender.report(&mut planner.warnings);
        Ok(())
    }

    fn role(&self) -> Role<'_> {
        Role::Tiles(self)
    }

    fn is_indivisible(&self) -> bool {
        self.order == Order::Sequence || self.count != 0 || self.corner_template.is_some()
    }
}

impl TilesLayer {
    pub(super) fn is_posts(&self) -> bool {
        self.anchor == Anchor::Joints
    }

    /// Whether the tiles stand so far apart, as lamps do, that a junction has none of its own.
    pub(super) fn is_sparse(&self) -> bool {
        let is_long =
            |template: &Template| template.own_length().is_ok_and(|own| own * template.scale > 0.5 * self.tile_length);
        let is_spaced = self.count == 0 && !self.is_posts() && !self.keeps_lengths() && !self.fills_slots();
        is_spaced && self.tile_length >= SPARSE && !self.templates.iter().any(is_long)
    }

    /// A corner piece must meet tiles of its own size.
    fn has_own_line(&self) -> bool {
        self.own_line || self.corner_template.is_some()
    }

    /// Whether each tile takes its own template's length. The pillar in a pattern of walls must.
    fn keeps_lengths(&self) -> bool {
        let is_spaced_out = self.tile_length != 0.0 || (self.count != 0 && self.mode != TileMode::Bend);
        self.keep_lengths || (self.order == Order::Sequence && !is_spaced_out)
    }

    /// Whether the templates' own lengths decide how long the slots are.
    fn is_spaced_by_models(&self) -> bool {
        (self.tile_length == 0.0 && self.count == 0) || (self.keeps_lengths() && !self.is_posts())
    }

    /// In metres. Zero if it has no gate.
    pub(super) fn gate_length(&self) -> f64 {
        self.gap_template.as_ref().and_then(|gate| Some(gate.own_length().ok()? * gate.scale)).unwrap_or(0.0)
    }

    /// The room that the tiles take round the layer's line, with Z centred. None if there are none to draw.
    pub(super) fn bounds(&self) -> Option<Bounds> {
        let models = TileModels::new(self, &mut Warnings::default(), &mut Warnings::default()).ok()?;
        let lone_gate = models.gap.as_ref().filter(|_| models.picks.is_empty());
        let bounds = models.pattern().chain(lone_gate).map(|model| {
            let pivot = self.pivot(model).extend(model.bounds.min.z.midpoint(model.bounds.max.z)).to_vec3a();
            Bounds { min: (model.bounds.min - pivot) * model.scale, max: (model.bounds.max - pivot) * model.scale }
        });
        bounds.reduce(Bounds::union)
    }

    /// Whether each tile is stretched to its slot. Whole models with a `tile_length` are spaced out instead.
    pub(super) fn fills_slots(&self) -> bool {
        !self.keep_size && !self.is_posts() && (self.mode == TileMode::Bend || self.is_spaced_by_models())
    }

    /// Each independent chunk has picks of its own.
    fn seed(&self, context: &LayerContext) -> u64 {
        self.seed as u64 ^ context.path.cuts.seed
    }
}

impl LayerContext<'_> {
    /// This context moved onto the layer's own line, where the layer has no offset to the side.
    fn along<'a>(&'a self, line: &'a OffsetPath, next: Option<&'a OffsetPath>) -> LayerContext<'a> {
        let moved = |distance: f64| {
            let end = End::BOTH.into_iter().find(|&end| self.path.cuts.range.at(end) == distance);
            end.map_or_else(|| line.remap.onto_new(distance), |end| line.path.cuts.range.at(end))
        };
        LayerContext {
            path: &line.path,
            next: next.map(|next| &next.path),
            alignment: Alignment { offset: self.alignment.offset * Vec2::Y, ..Alignment::default() },
            extent: self.extent.map(moved),
            reach: self.reach.map(moved),
            ..*self
        }
    }
}
