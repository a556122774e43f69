//! Gives each tile its frame, and adds it to the plan: bent, merged, instanced or live.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::{Affine3A, EulerRot, Quat, Vec2, Vec3, Vec3A};
use rustc_hash::FxHashMap;
use splineworks_mesh::{DistanceMap, MIN_SECTION_SCALE, Model, Placement, PlacementKind, Planner};
use splineworks_path::random::chance;
use splineworks_path::{Attribute, Interval, Result, Ring, can_be_upright};

use super::layout::Tile;
use super::models::TileModel;
use super::{LayerContext, TileMode, TilesLayer};
use crate::layers::bender::{Bender, BentPart, Fit};

/// The tiles whose rings are laid out together: few enough for those to stay in the fastest cache.
const BATCH: usize = 128;
const MAX_SUBDIVISIONS: f64 = 32.0;
/// How far a pier runs on into the ground, in metres.
const FOOTING: f32 = 1.0;
/// Metres between the probes of the ground that jitter moves tiles over, and the most on each side.
const JITTER_PROBE_SPACING: f32 = 1.0;
const MAX_JITTER_PROBES: i32 = 8;
/// A pier that would need a scale outside these is left as it is.
const MIN_PIER_STRETCH: f32 = 1e-4;
const MAX_PIER_STRETCH: f32 = 1e4;
/// Metres. Looking this far inside a slot's end finds the tile's own side of a corner there.
const INSIDE_SLOT: f64 = 1e-9;
/// A model's width or a slot's chord, in metres, below which it is too short to divide by.
const MIN_SIZE: f32 = 1e-6;
/// In the model's units. Keeps a flat model from dividing by zero.
const MIN_DEPTH: f64 = 1e-9;
/// Lets a triangle be a little longer than the finest step, so that rounding does not subdivide a model that fits.
const STEP_SLACK: f64 = 1.001;

pub(super) struct TilePlacer<'a> {
    layer: &'a TilesLayer,
    context: &'a LayerContext<'a>,
    /// The layer's context on the centre line, where `context` may be on the layer's own line.
    on_centre: &'a LayerContext<'a>,
    pub bender: Bender<'a>,
    /// Models cut into even lengths, by their fingerprint and the number of lengths.
    subdivisions: FxHashMap<(u64, usize), Arc<Model>>,
}

impl TilesLayer {
    fn keeps_origin_of(&self, model: &TileModel) -> bool {
        self.keep_origin || model.template.pose.pivot != Vec3::ZERO
    }

    pub(super) fn pivot(&self, model @ TileModel { bounds, .. }: &TileModel) -> Vec2 {
        let centred = Vec2::new(bounds.min.x.midpoint(bounds.max.x), bounds.min.y);
        let keeps_origin = self.keeps_origin_of(model);
        Vec2::select(glam::BVec2::new(keeps_origin && !self.stretch_to_width, keeps_origin), Vec2::ZERO, centred)
    }

    /// Metres to the right of the layer, at which jitter needs the ground to be probed.
    pub(crate) fn jitter_offsets(&self) -> impl Iterator<Item = f32> {
        let reach = self.jitter_position.x.abs();
        let steps = ((reach / JITTER_PROBE_SPACING).round() as i32).min(MAX_JITTER_PROBES);
        (1..=steps).map(move |step| reach * step as f32 / steps as f32).flat_map(|offset| [-offset, offset])
    }

    pub(super) fn half_size(&self, model: &TileModel, context: &LayerContext) -> Vec2 {
        let [low, high] = [model.bounds.min, model.bounds.max]
            .map(|corner| (corner.truncate() - self.pivot(model)).abs() * model.scale);
        if self.stretch_to_width {
            low.max(high).with_x(0.5 * context.path.channels[Attribute::Width].max())
        } else {
            low.max(high)
        }
    }
}

impl<'a> TilePlacer<'a> {
    pub fn new(
        layer: &'a TilesLayer,
        context: &'a LayerContext<'a>,
        on_centre: &'a LayerContext<'a>,
        bender: Bender<'a>,
    ) -> Self {
        Self { layer, context, on_centre, bender, subdivisions: FxHashMap::default() }
    }

    /// Whether a tile is bent. A post never is, since bending it round its corner would lose its inner side.
    pub fn bends(&self, tile: &Tile) -> bool {
        self.layer.mode == TileMode::Bend && !tile.is_post() && !tile.is_straight && !self.layer.reach_ground
    }

    pub fn ring_at(&self, tile: &Tile, distance: f64) -> Ring {
        match tile.is_post() {
            true => self.bender.joint_ring(distance),
            false if self.bends(tile) || tile.fills_slot => self.bender.eased_ring(distance),
            false => self.bender.square_ring(distance),
        }
    }

    /// The ring on which the arm of a corner piece ends.
    pub fn ring_of_arm(&self, end: f64, corner: f64) -> Ring {
        let inside = end + INSIDE_SLOT * (corner - end).signum();
        self.bender.eased_ring(inside)
    }

    /// The ends of a tile that is not bent. They are a bent one's, so that it meets its neighbours round a corner.
    pub fn chord(&self, tile: &Tile) -> [Vec3A; 2] {
        tile.slot.grown(-INSIDE_SLOT).ends().map(|end| self.ring_at(tile, end).origin.into())
    }

    /// `to_centre` takes a distance on the layer's line to the centre line.
    pub fn add_all(&mut self, tiles: &[Tile], to_centre: &impl Fn(f64) -> f64, planner: &mut Planner) -> Result<()> {
        planner.placements.reserve(tiles.len());
        for batch in tiles.chunks(BATCH) {
            let square_rings = self.bender.square_rings(batch.iter().map(Tile::middle));
            for (tile, square_ring) in batch.iter().zip(square_rings.iter()) {
                self.add(tile, square_ring, to_centre, planner)?;
            }
        }
        Ok(())
    }

    /// `square_ring` is at the tile's middle.
    fn add(
        &mut self,
        tile: &Tile,
        square_ring: &Ring,
        to_centre: &impl Fn(f64) -> f64,
        planner: &mut Planner,
    ) -> Result<()> {
        let mut fit = self.fit(tile);
        let distance = to_centre(tile.middle());
        let (frame, scale) = self.rigid_frame(tile, &fit, square_ring);
        let jitter = self.jitter(tile.index);
        let transform = jitter.map_or(frame, |jitter| self.jittered(frame, jitter, distance));
        let chunk = planner.chunk_at(distance);
        let top = (fit.bounds.max.y - fit.pivot.y) * scale.y;
        let Some(pier_stretch) = self.pier_stretch(transform, top, fit.bounds.size() * Vec3A::from(scale), distance)
        else {
            return Ok(());
        };
        planner.placements.push(Placement {
            kind: PlacementKind::Tile,
            transform,
            distance,
            template: tile.model.index,
        });
        if self.bends(tile) {
            fit.jitter = jitter.map(|_| transform * frame.inverse());
            return self.add_bent(tile.model, &fit, fit.extent().map(to_centre), chunk, planner);
        }
        let keeps_depth = self.layer.keeps_origin_of(tile.model) && !tile.fills_slot;
        let pivot = fit.pivot.extend(if keeps_depth { 0.0 } else { fit.bounds.min.z.midpoint(fit.bounds.max.z) });
        let stretched = if self.layer.reach_ground { transform * pier_stretch } else { transform };
        let basis = stretched.matrix3.mul_diagonal_scale(scale);
        let translation = basis * Vec3A::from(-pivot) + stretched.translation;
        self.add_whole(tile.model, Affine3A { matrix3: basis, translation }, distance, planner)
    }

    /// The transform that stretches a pier from its `top` down to the lowest ground under it. None if it is buried.
    fn pier_stretch(&self, frame: Affine3A, top: f32, size: Vec3A, distance: f64) -> Option<Affine3A> {
        let LayerContext { path, alignment, .. } = self.on_centre;
        if !self.layer.reach_ground {
            return Some(Affine3A::IDENTITY);
        }
        let Some(floor) = &path.floor else {
            return Some(Affine3A::IDENTITY);
        };
        let width = path.channels[Attribute::Width].at(distance).value;
        let ground = |[across, along]: [f32; 2]| {
            floor.lift(distance + f64::from(along * size.z), (alignment.sideways(width) + across * size.x) / width)
        };
        let feet = [[0.0, 0.0], [-0.5, -0.5], [-0.5, 0.5], [0.5, -0.5], [0.5, 0.5]].map(ground);
        let drop = frame.transform_point3a(Vec3A::Y * top).dot(floor.up) - feet.into_iter().fold(f32::NAN, f32::min);
        match (drop + FOOTING) / (frame.y_axis.dot(floor.up) * size.y) {
            _ if drop <= 0.0 => None,
            stretch @ MIN_PIER_STRETCH..MAX_PIER_STRETCH => {
                let scale = Affine3A::from_scale(Vec3::new(1.0, stretch, 1.0));
                Some(Affine3A::from_translation(Vec3::Y * top * (1.0 - stretch)) * scale)
            }
            _ => Some(Affine3A::IDENTITY),
        }
    }

    fn fit(&self, tile @ Tile { model, slot, .. }: &Tile) -> Fit {
        let to_width = self.layer.stretch_to_width && model.bounds.size().x > MIN_SIZE;
        let across = if to_width { model.bounds.size().x.recip() } else { model.scale };
        Fit {
            bounds: model.bounds,
            middle: tile.middle(),
            stretch: if tile.fills_slot { slot.length() / model.length } else { model.scale.into() },
            pivot: self.layer.pivot(model),
            scale: Vec2::new(if self.context.mirrored { -across } else { across }, model.scale),
            to_width,
            is_whole: model.asset.is_some_and(|asset| asset.parts.len() == 1),
            jitter: None,
        }
    }

    /// A tile's frame and scale if it is not bent. One that fills its slot lies on the chord, to meet its neighbours.
    fn rigid_frame(&self, tile: &Tile, fit: &Fit, square_ring: &Ring) -> (Affine3A, Vec3) {
        let path = self.context.path;
        let ring = if tile.is_post() || self.bends(tile) { &self.ring_at(tile, fit.middle) } else { square_ring };
        let [mut origin, _, mut up] = ring.axes();
        let mut forward = Vec3A::from(ring.forward);
        let mut stretch = fit.stretch as f32;
        if self.bends(tile) {
            // What the mesh takes up of a corner's roll is no part of the tile's own frame.
            up = square_ring.y.into();
        } else if tile.fills_slot {
            let [start, end] = self.chord(tile);
            if let (chord, length @ MIN_SIZE..) = (end - start).normalize_and_length() {
                (origin, forward, stretch) = (start.midpoint(end), chord, length / tile.model.length as f32);
            }
        }
        up = up.reject_from_normalized(forward).try_normalize().unwrap_or_else(|| forward.any_orthonormal_vector());
        if self.layer.upright && can_be_upright(forward, path.vertical) {
            let (level, fraction) = forward.reject_from_normalized(path.vertical).normalize_and_length();
            (forward, up) = (level, path.vertical);
            stretch *= if tile.fills_slot { fraction } else { 1.0 };
        }
        let size = path.channels[Attribute::Size].at(fit.middle).value.max(MIN_SECTION_SCALE);
        let width = path.channels[Attribute::Width].at(fit.middle).value;
        let scale = (fit.scale * Vec2::new(if fit.to_width { width } else { size }, size)).extend(stretch);
        (Affine3A::from_cols(forward.cross(up), up, -forward, origin), scale)
    }

    /// On a draped path, the tile rises and falls with the ground that it is moved over.
    fn jittered(&self, frame: Affine3A, jitter: Affine3A, distance: f64) -> Affine3A {
        let LayerContext { path, alignment, .. } = self.on_centre;
        let mut moved = frame * jitter;
        if let Some(heights) = &path.heights {
            let shift = frame.transform_vector3a(jitter.translation.with_y(0.0));
            let ground = |along: f32, right: f32| {
                let distance = distance + f64::from(along);
                let width = path.channels[Attribute::Width].at(path.wrap(distance)).value;
                path.point_across(distance, 0.5 + (alignment.sideways(width) + right) / width)
            };
            // How far along one of the path's axes the tile has moved, as seen from above.
            let moved_along = |axis: Vec3A| {
                let level = axis.reject_from_normalized(heights.up);
                shift.dot(level) / level.length_squared().max(MIN_SIZE)
            };
            let (start, forward) = (ground(0.0, 0.0), path.frame_at(distance).forward);
            let over_ground = ground(moved_along(forward), moved_along(ground(0.0, 1.0) - start)) - start;
            moved.translation += heights.up * (over_ground - shift).dot(heights.up);
        }
        moved
    }

    fn jitter(&self, tile: usize) -> Option<Affine3A> {
        let TilesLayer { jitter_position, jitter_rotation, jitter_scale, .. } = self.layer;
        let seed = self.layer.seed(self.context);
        if *jitter_position == Vec3::ZERO && *jitter_rotation == Vec3::ZERO && *jitter_scale == 0.0 {
            return None;
        }
        let shift = |limit: f32, draw: u64| {
            if limit == 0.0 { 0.0 } else { limit * (2.0 * chance([seed, tile as u64, draw]) as f32 - 1.0) }
        };
        let spread = |limits: &Vec3, first: u64| {
            Vec3::new(shift(limits.x, first), shift(limits.y, first + 1), shift(limits.z, first + 2))
        };
        let mut jitter = Affine3A::IDENTITY;
        if *jitter_rotation != Vec3::ZERO || *jitter_scale != 0.0 {
            let turn = spread(jitter_rotation, 4);
            let size = (1.0 + shift(*jitter_scale, 7)).max(0.01);
            let rotation = Quat::from_euler(EulerRot::YXZ, turn.y, turn.x, turn.z);
            jitter = Affine3A::from_scale_rotation_translation(Vec3::splat(size), rotation, Vec3::ZERO);
        }
        jitter.translation = spread(jitter_position, 1).into();
        Some(jitter)
    }

    pub fn add_whole(
        &self,
        model: &TileModel,
        transform: Affine3A,
        distance: f64,
        planner: &mut Planner,
    ) -> Result<()> {
        let mode = self.layer.mode;
        let collide = self.context.collide;
        let chunk = planner.chunk_at(distance);
        match (mode, model.asset) {
            (TileMode::MultiMesh, Some(asset)) => planner.add_instance(asset, transform, distance),
            (TileMode::Scenes, _) => planner.add_scene(model.template, transform),
            _ => {}
        }
        for part in model.asset.into_iter().flat_map(|asset| &asset.parts) {
            match mode {
                TileMode::Bend | TileMode::Rigid => {
                    planner.add(chunk, part.material, planner.rigid(&part.model, transform, distance), collide)?;
                }
                TileMode::MultiMesh | TileMode::Scenes => {
                    planner.add_undrawn(&part.model, transform, distance, collide)
                }
            }
        }
        Ok(())
    }

    /// Adds a bent tile, which lies beside the distances `on_centre` of the centre line.
    fn add_bent(
        &mut self,
        model: &TileModel,
        fit: &Fit,
        on_centre: Interval,
        chunk: usize,
        planner: &mut Planner,
    ) -> Result<()> {
        let extent = fit.extent();
        let per_z = (on_centre.start - on_centre.end) / f64::from(fit.bounds.size().z).max(MIN_DEPTH);
        let step = self.bender.finest_step(extent) * STEP_SLACK;
        for part in model.asset.into_iter().flat_map(|asset| &asset.parts) {
            let mut mesh = &part.model;
            if f64::from(mesh.longest_step) * fit.stretch > step {
                // Powers of two, so that most tiles share a few subdivisions.
                let steps = ((extent.length() / step).ceil().min(MAX_SUBDIVISIONS) as usize).next_power_of_two();
                mesh = match self.subdivisions.entry((mesh.fingerprint, steps)) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => {
                        new.insert(Arc::new(mesh.subdivided(&fit.bounds, steps, &planner.budget(1))?))
                    }
                };
            }
            for BentPart { mut bent, .. } in self.bender.bend(mesh, fit, &[], &[], &planner.budget(1))? {
                bent.distances =
                    DistanceMap { at_origin: on_centre.start - per_z * f64::from(fit.bounds.max.z), per_z };
                planner.add(chunk, part.material, bent.into_repaired_piece(), self.context.collide)?;
            }
        }
        Ok(())
    }
}
