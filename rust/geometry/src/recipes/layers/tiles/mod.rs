//! Models repeated along the path.

mod slots;

use std::sync::Arc;

use glam::{Affine3A, EulerRot, Quat, Vec2, Vec3, Vec3A};
use rustc_hash::FxHashMap;
use slots::{Spacing, chance, pick};

use super::{LayerContext, LayerKind};
use crate::bounds::Bounds;
use crate::kernels::{Bent, Piece};
use crate::models::{Asset, Model, Template};
use crate::output::{Placement, PlacementKind, Planner};
use crate::points::Attribute;
use crate::problem::{self, Problem, Result};
use crate::recipes::bender::{Bender, Fit};

const MAX_TILES: f64 = 500_000.0;
const MAX_SUBDIVISIONS: f64 = 32.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TileMode {
    #[default]
    Bend,
    Rigid,
    MultiMesh,
    Scenes,
}

#[derive(Clone, Debug, Default)]
pub struct TilesLayer {
    pub templates: Vec<Template>,
    pub start_template: Option<Template>,
    pub end_template: Option<Template>,
    pub mode: TileMode,
    pub seed: i64,
    /// Zero takes the first template's length.
    pub tile_length: f64,
    /// Tiles keep their size, in place of filling the path exactly.
    pub keep_size: bool,
    pub stretch_to_width: bool,
    pub keep_origin: bool,
    pub upright: bool,
    /// The most that each tile is moved, turned and resized, either way.
    pub jitter_position: Vec3,
    pub jitter_rotation: Vec3,
    pub jitter_scale: f32,
}

/// A template that has been checked.
#[derive(Clone, Copy)]
struct TileModel<'a> {
    template: &'a Template,
    /// What placements call it.
    index: i64,
    /// A live scene may have no mesh.
    asset: Option<&'a Arc<Asset>>,
    bounds: Bounds,
    scale: f32,
    /// The length that it fills, in its own units.
    length: f64,
}

struct Tile<'a> {
    index: usize,
    kind: TileModel<'a>,
    slot: [f64; 2],
}

/// Models cut into even lengths, by their fingerprint and the number of lengths.
type Subdivisions = FxHashMap<(u64, usize), Arc<Model>>;

impl LayerKind for TilesLayer {
    fn plan(&self, context: &LayerContext, planner: &mut Planner) -> Result<()> {
        problem::finite(
            "the jitter",
            [self.jitter_position, self.jitter_rotation, Vec3::splat(self.jitter_scale)]
                .map(|v| v.to_array())
                .as_flattened(),
        )?;
        let (kinds, tiles) = self.lay_out(context, planner)?;
        let half_size = kinds.iter().map(|kind| self.half_size(kind, context)).fold(Vec2::ZERO, Vec2::max);
        let mut bender = Bender::new(context, half_size, planner)?;
        let mut subdivisions = Subdivisions::default();
        for tile in &tiles {
            let mut fit = self.fit(tile, context);
            let (frame, scale) = self.rigid_frame(tile, &fit, context, &bender);
            let jitter = self.jitter(self.seed(context), tile.index);
            let (transform, distance) = (jitter.map_or(frame, |jitter| frame * jitter), fit.middle);
            planner.placements.push(Placement {
                kind: PlacementKind::Tile,
                transform,
                distance,
                template: tile.kind.index,
            });
            if self.mode == TileMode::Bend {
                fit.jitter = jitter.map(|_| transform * frame.inverse());
                add_bent(tile, &fit, context, &mut bender, &mut subdivisions, planner)?;
            } else {
                let pivot = fit.pivot.extend(if self.keep_origin && !self.fills_slots() {
                    0.0
                } else {
                    fit.bounds.min.z.midpoint(fit.bounds.max.z)
                });
                self.add_whole(
                    tile,
                    transform * Affine3A::from_scale(scale) * Affine3A::from_translation(-pivot),
                    distance,
                    context,
                    planner,
                )?;
            }
        }
        bender.report(&mut planner.warnings);
        Ok(())
    }
}

impl TilesLayer {
    /// Whether each tile is stretched to its slot. Whole models with a `tile_length` are spaced out instead.
    fn fills_slots(&self) -> bool {
        !self.keep_size && (self.mode == TileMode::Bend || self.tile_length == 0.0)
    }

    fn kind<'a>(&self, template: &'a Template, index: i64) -> Result<TileModel<'a>> {
        let (asset, scale) = if self.mode == TileMode::Scenes {
            template.checked_live()?
        } else {
            template.checked().map(|(asset, scale)| (Some(asset), scale))?
        };
        let needs_length = self.fills_slots() || self.tile_length == 0.0;
        let length = if needs_length { template.own_length()? } else { 1.0 };
        let bounds = asset.map_or(Bounds { min: Vec3A::ZERO, max: Vec3A::ZERO }, |asset| asset.bounds);
        Ok(TileModel { template, index, asset, bounds, scale, length })
    }

    /// The models that tiles can have, and the tiles.
    fn lay_out<'a>(
        &'a self,
        context: &LayerContext,
        planner: &mut Planner,
    ) -> Result<(Vec<TileModel<'a>>, Vec<Tile<'a>>)> {
        let mut usable = |template: &'a Template, index| {
            self.kind(template, index).map_err(|refusal| planner.refusals.add(refusal)).ok()
        };
        let kinds: Vec<TileModel> =
            self.templates.iter().zip(0..).filter_map(|(template, index)| usable(template, index)).collect();
        let ends = [(&self.start_template, -1), (&self.end_template, -2)]
            .map(|(template, index)| usable(template.as_ref()?, index));
        let Some(first) = kinds.first() else {
            return Err(Problem::new(if self.templates.is_empty() {
                "it has no templates."
            } else {
                "none of its templates can be used."
            }));
        };
        let mut totals = Vec::with_capacity(kinds.len());
        for TileModel { template, .. } in &kinds {
            let weight = planner.warnings.clamp(&format!("{}: weight", template.name), template.weight, 0.0, 1e9)?;
            totals.push(totals.last().unwrap_or(&0.0) + weight);
        }
        if totals[totals.len() - 1] == 0.0 {
            return Err(Problem::new("the weight of every template is zero, so none can be picked."));
        }

        let own = first.length * f64::from(first.scale);
        let nominal = if self.tile_length == 0.0 { own } else { problem::positive("tile_length", self.tile_length)? };
        let continues = context.reach.map(f64::is_infinite);
        let spacing = match (self.keep_size, continues[1]) {
            (false, _) => Spacing::Fitted,
            (true, false) => Spacing::Packed,
            (true, true) => Spacing::Spread,
        };
        let count = slots::count(context.extent, nominal, spacing);
        if count > MAX_TILES {
            let source = if self.tile_length == 0.0 {
                format!("the length of {}", first.template.name)
            } else {
                "tile_length".into()
            };
            return Err(Problem::new(format!(
                "{source} is {nominal}, which makes {count} tiles, over the limit of {MAX_TILES}."
            )));
        }
        if count == 0.0 && !continues[0] {
            planner.warnings.say("the path is shorter than one tile. Switch on compress_to_fit to get one.");
        }
        let slots = slots::slots(context.path, context.extent, nominal, spacing);
        let last = slots.len().saturating_sub(1);
        let tiles: Vec<Tile> = (slots.into_iter().enumerate())
            .filter(|(_, slot)| planner.shows(slot[0].midpoint(slot[1])))
            .map(|(index, slot)| {
                let end = ends[0]
                    .filter(|_| index == 0 && !continues[0])
                    .or(ends[1].filter(|_| index == last && !continues[1]));
                Tile {
                    index,
                    slot,
                    kind: end.unwrap_or_else(|| kinds[pick(&totals, chance(self.seed(context), index, 0))]),
                }
            })
            .collect();
        let triangles: usize =
            tiles.iter().filter_map(|tile| tile.kind.asset).map(|asset| asset.triangle_count()).sum();
        planner.check_room(triangles, if self.mode == TileMode::Scenes { tiles.len() } else { 0 })?;
        let is_picked = |kind: &TileModel| kind.template.weight > 0.0;
        Ok((kinds.into_iter().filter(is_picked).chain(ends.into_iter().flatten()).collect(), tiles))
    }

    fn pivot(&self, bounds: &Bounds) -> Vec2 {
        let centred = Vec2::new(bounds.min.x.midpoint(bounds.max.x), bounds.min.y);
        Vec2::select(
            glam::BVec2::new(self.keep_origin && !self.stretch_to_width, self.keep_origin),
            Vec2::ZERO,
            centred,
        )
    }

    fn half_size(&self, kind: &TileModel, context: &LayerContext) -> Vec2 {
        let [low, high] = [kind.bounds.min, kind.bounds.max]
            .map(|corner| (corner.truncate() - self.pivot(&kind.bounds)).abs() * kind.scale);
        if self.stretch_to_width {
            low.max(high).with_x(0.5 * context.path.channels[Attribute::Width].max())
        } else {
            low.max(high)
        }
    }

    fn fit(&self, Tile { kind, slot, .. }: &Tile, context: &LayerContext) -> Fit {
        let to_width = self.stretch_to_width && kind.bounds.size().x > 1e-6;
        let across = if to_width { kind.bounds.size().x.recip() } else { kind.scale };
        Fit {
            bounds: kind.bounds,
            middle: slot[0].midpoint(slot[1]),
            stretch: if self.fills_slots() { (slot[1] - slot[0]) / kind.length } else { kind.scale.into() },
            pivot: self.pivot(&kind.bounds),
            scale: Vec2::new(if context.mirrored { -across } else { across }, kind.scale),
            to_width,
            upright: self.upright,
            jitter: None,
        }
    }

    /// A tile's frame and scale if it is not bent. One that fills its slot lies on the slot's chord, so that it meets its neighbours.
    fn rigid_frame(&self, tile: &Tile, fit: &Fit, context: &LayerContext, bender: &Bender) -> (Affine3A, Vec3) {
        let ring = bender.ring(fit.middle);
        let ([mut origin, _, up], mut forward, mut stretch) =
            (ring.axes(), Vec3A::from(ring.forward), fit.stretch as f32);
        if self.fills_slots() && self.mode != TileMode::Bend {
            let [start, end] = [(tile.slot[0], 1e-9), (tile.slot[1], -1e-9)]
                .map(|(end, inward)| Vec3A::from(bender.ring(end + inward).origin));
            if let (chord, length @ 1e-6..) = (end - start).normalize_and_length() {
                (origin, forward, stretch) = (start.midpoint(end), chord, length / tile.kind.length as f32);
            }
        }
        let mut up = up.reject_from_normalized(forward).normalize_or(forward.any_orthonormal_vector());
        if let Some(vertical) = bender.vertical(forward, fit) {
            let (level, share) = forward.reject_from_normalized(vertical).normalize_and_length();
            (forward, up) = (level, vertical);
            stretch *= if self.fills_slots() { share } else { 1.0 };
        }
        let (size, width) = (
            context.path.channels[Attribute::Size].at(fit.middle).value.max(1e-4),
            context.path.channels[Attribute::Width].at(fit.middle).value,
        );
        let scale = (fit.scale * Vec2::new(if fit.to_width { width } else { size }, size)).extend(stretch);
        (Affine3A::from_cols(forward.cross(up), up, -forward, origin), scale)
    }

    /// Each independent chunk has picks of its own.
    fn seed(&self, context: &LayerContext) -> u64 {
        self.seed as u64 ^ context.path.cuts.seed
    }

    fn jitter(&self, seed: u64, tile: usize) -> Option<Affine3A> {
        if self.jitter_position == Vec3::ZERO && self.jitter_rotation == Vec3::ZERO && self.jitter_scale == 0.0 {
            return None;
        }
        let spread = |first: u64| Vec3::from([0, 1, 2].map(|axis| 2.0 * chance(seed, tile, first + axis) as f32 - 1.0));
        let turn = self.jitter_rotation * spread(4);
        let size = (1.0 + self.jitter_scale * spread(7).x).max(0.01);
        let rotation = Quat::from_euler(EulerRot::YXZ, turn.y, turn.x, turn.z);
        Some(Affine3A::from_scale_rotation_translation(Vec3::splat(size), rotation, self.jitter_position * spread(1)))
    }

    fn add_whole(
        &self,
        tile: &Tile,
        transform: Affine3A,
        distance: f64,
        context: &LayerContext,
        planner: &mut Planner,
    ) -> Result<()> {
        let (chunk, TileModel { template, asset, .. }) = (planner.chunk_at(distance), tile.kind);
        match asset {
            Some(asset) if self.mode == TileMode::MultiMesh => planner.add_instance(chunk, asset, transform),
            _ if self.mode == TileMode::Scenes => planner.add_scene(template, transform),
            _ => {}
        }
        for part in asset.into_iter().flat_map(|asset| &asset.parts) {
            let piece = Piece::Bent(Bent::rigid(part.model.clone(), transform));
            if self.mode == TileMode::Rigid {
                planner.add(chunk, part.material, piece, context.collide)?;
            } else {
                planner.add_undrawn(chunk, piece, context.collide);
            }
        }
        Ok(())
    }
}

fn add_bent(
    tile: &Tile,
    fit: &Fit,
    context: &LayerContext,
    bender: &mut Bender,
    subdivisions: &mut Subdivisions,
    planner: &mut Planner,
) -> Result<()> {
    let (extent, chunk) = (fit.extent(), planner.chunk_at(fit.middle));
    let step = bender.finest_step(extent) * 1.001;
    for part in tile.kind.asset.into_iter().flat_map(|asset| &asset.parts) {
        let mut model = &part.model;
        if f64::from(model.longest_step) * fit.stretch > step {
            // Powers of two, so that most tiles share a few subdivisions.
            let steps = (((extent[1] - extent[0]) / step).ceil().min(MAX_SUBDIVISIONS) as usize).next_power_of_two();
            model = match subdivisions.entry((model.fingerprint, steps)) {
                std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
                std::collections::hash_map::Entry::Vacant(new) => {
                    new.insert(Arc::new(model.subdivided(&fit.bounds, steps, &planner.budget(1))?))
                }
            };
        }
        for (_, bent) in bender.bend(model, fit, &[], &[], &planner.budget(1))? {
            planner.add(chunk, part.material, Piece::Bent(bent), context.collide)?;
        }
    }
    Ok(())
}
