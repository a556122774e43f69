//! Stands a corner piece at each of a layer's corners: whole where it fits, and otherwise with its arms laid along the legs.

use std::sync::Arc;

use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3A};
use splineworks_mesh::{Bent, DistanceMap, Frames, Model, Placement, PlacementKind, Planner, Rect, SliceFrame};
use splineworks_path::{Attribute, CORNER_COS, End, Interval, MITRE_LIMIT, Path, Result, Ring, margin};

use super::corner_model::{Arm, CornerModel, Shape};
use super::models::{TileModel, TileModels};
use super::placer::TilePlacer;
use super::{LayerContext, TileMode, TilesLayer};

/// As a fraction of the first template's length. The arms are stretched over a leg that would leave less between them.
const LEAST_TILE: f64 = 0.25;
/// A tile's edge is taken to be this fraction of its half-width out, so that it meets a post that is as wide.
const EDGE: f32 = 0.98;
/// As a fraction of an arm's length: a piece that misses by less fits as it is.
const FITS: f32 = 2e-4;

#[derive(Clone, Copy)]
struct Corner {
    distance: f64,
    /// Seen from above, in radians to the right.
    turn: f32,
    /// How much of the leg before it, and of the one after, it takes.
    arms: [f64; 2],
}

/// The corners of one copy of a layer.
pub(super) struct Corners<'a> {
    layer: &'a TilesLayer,
    context: &'a LayerContext<'a>,
    piece: Option<(&'a TileModel<'a>, Arc<CornerModel>)>,
    /// How far to the right of the layer's line the middle of its tiles is, before a point's size scales it.
    sideways: f32,
    /// In order.
    corners: Vec<Corner>,
}

impl<'a> Corners<'a> {
    /// `joints` holds the path's corners, in order.
    pub fn new(
        layer: &'a TilesLayer,
        models: &'a TileModels<'a>,
        context: &'a LayerContext<'a>,
        joints: &[f64],
    ) -> Self {
        let mut own = Self { layer, context, piece: None, sideways: 0.0, corners: Vec::new() };
        let (Some(model), Some(usual)) = (&models.corner, models.pattern().next()) else { return own };
        let path = context.path;
        let middle = (usual.bounds.min.x.midpoint(usual.bounds.max.x) - layer.pivot(usual).x) * usual.scale;
        own.sideways = if context.mirrored { -middle } else { middle };
        own.piece = Some((model, CornerModel::of(model.asset)));

        let parts = unrolled(path, context.extent.without(&context.gaps()).collect());
        let part_at = |distance: f64| {
            let part = parts.get(parts.partition_point(|part| part.end <= distance))?;
            part.grown(-margin(path, distance)).contains(distance).then_some(*part)
        };
        let mut kinks: Vec<f64> =
            joints.iter().map(|&joint| path.spans[path.span_at(path.wrap(joint))].start).collect();
        kinks.sort_by(f64::total_cmp);
        kinks.dedup();
        let half_width = 0.5 * usual.bounds.size().x * usual.scale;
        let wanted: Vec<Corner> = kinks
            .into_iter()
            .filter(|&kink| part_at(kink).is_some())
            .filter_map(|kink| own.wanted_at(kink, half_width))
            .collect();
        for (index, &corner) in wanted.iter().enumerate() {
            let part = part_at(corner.distance).unwrap_or_default();
            let arm = |end: End| {
                let next = index as isize + end.outward() as isize;
                let laps = next.div_euclid(wanted.len() as isize);
                let other = wanted[next.rem_euclid(wanted.len() as isize) as usize];
                let distance = other.distance + laps as f64 * path.length();
                let (stop, others) = if (laps == 0 || path.closed) && part.contains(distance) {
                    (distance, other.arms[end.opposite()])
                } else {
                    (part.at(end), 0.0)
                };
                let (leg, taken) = ((stop - corner.distance).abs(), corner.arms[end] + others);
                let sliver = if own.has_arms() && model.template.stretches { LEAST_TILE * usual.metres() } else { 0.0 };
                if taken > 0.0 && leg < taken + sliver.min(0.5 * taken) {
                    corner.arms[end] * leg / taken
                } else {
                    corner.arms[end]
                }
            };
            own.corners.push(Corner { arms: End::BOTH.map(arm), ..corner });
        }
        own
    }

    fn has_arms(&self) -> bool {
        self.piece.as_ref().is_some_and(|(_, measured)| matches!(measured.shape, Shape::Arms { .. }))
    }

    /// With the arms that it would have on long legs. None at a reversal, or where the path only starts to climb.
    fn wanted_at(&self, distance: f64, half_width: f32) -> Option<Corner> {
        let (model, measured) = self.piece.as_ref()?;
        let path = self.context.path;
        let [before, after] =
            End::BOTH.map(|end| path.frame_at(distance + end.outward() * 0.01 * margin(path, distance)));
        let up = if self.layer.upright { path.vertical } else { (before.up + after.up).try_normalize()? };
        let [arriving, leaving] = [before, after].map(|frame| frame.forward.reject_from_normalized(up));
        let turn = leaving.cross(arriving).dot(up).atan2(leaving.dot(arriving));
        if turn.cos() >= CORNER_COS || turn.cos().min(before.forward.dot(after.forward)) < MITRE_LIMIT {
            return None;
        }
        let mut corner = Corner { distance, turn, arms: [0.0; 2] };
        let half_turn = 0.5 * turn.abs();
        let arm = |end: End| {
            let side = self.side_of(&corner, end);
            let own = match &measured.shape {
                Shape::Arms { arms, half_turn: own } => {
                    let arm = &arms[usize::from(side < 0.0)];
                    arm.length + arm.inside * (half_turn.tan() - own.tan()).max(0.0)
                }
                Shape::Post { hull } => {
                    let way = Vec2::new(half_turn.sin(), side * half_turn.cos());
                    let edge = way.perp() * (EDGE * half_width / model.scale);
                    [-edge, edge].map(|edge| exit_distance(hull, edge, way)).into_iter().fold(f32::MAX, f32::min)
                }
            };
            let level = (own * model.scale + self.sideways * (0.5 * turn).tan()).max(0.0) * after.size();
            // An upright piece keeps its length as seen from above.
            f64::from(level / end.pick(arriving, leaving).length().max(0.5))
        };
        if !self.layer.is_posts() || self.has_arms() {
            corner.arms = End::BOTH.map(arm);
        }
        Some(corner)
    }

    /// The sign of Z, in the piece's corner space, of the arm that lies on one leg.
    fn side_of(&self, corner: &Corner, leg: End) -> f32 {
        let mirror = if self.context.mirrored { -1.0 } else { 1.0 };
        -(leg.outward() as f32) * corner.turn.signum() * mirror
    }

    pub fn distances(&self) -> Vec<f64> {
        self.corners.iter().map(|corner| corner.distance).collect()
    }

    /// The ranges that the pieces take from the other tiles, in order. Among posts, a piece takes only a post's place.
    pub fn ranges(&self) -> Vec<Interval> {
        let range = |corner: &Corner| Interval::from_fn(|end| corner.distance + end.outward() * corner.arms[end]);
        if self.layer.is_posts() {
            Vec::new()
        } else {
            unrolled(self.context.path, self.corners.iter().map(range).collect())
        }
    }

    /// `to_centre` takes a distance on the layer's line to the centre line.
    pub fn add_all(&self, placer: &TilePlacer, to_centre: &impl Fn(f64) -> f64, planner: &mut Planner) -> Result<()> {
        let Some((model, measured)) = &self.piece else { return Ok(()) };
        let triangles = model.asset.map_or(0, |asset| asset.triangle_count()) * self.corners.len();
        planner.check_room(triangles, if self.layer.mode == TileMode::Scenes { self.corners.len() } else { 0 })?;
        for corner in &self.corners {
            let distance = to_centre(corner.distance);
            if !planner.visible.contains(distance) {
                continue;
            }
            let mitre = self.shifted(placer.bender.joint_ring(corner.distance));
            let pose = self.pose(corner, &mitre);
            let kind = PlacementKind::Tile;
            planner.placements.push(Placement { kind, transform: pose, distance, template: model.index });
            let size = self.context.path.channels[Attribute::Size].at(corner.distance).value * model.scale;
            let scale = Vec3::new(size, size, if self.context.mirrored { -size } else { size });
            let base = self.layer.pivot(model).y;
            let to_corner = Affine3A::from_translation(Vec3::NEG_Y * base) * measured.to_corner;
            let whole = pose * Affine3A::from_scale(scale);
            let Shape::Arms { arms, half_turn } = &measured.shape else {
                placer.add_whole(model, whole * to_corner, distance, planner)?;
                continue;
            };
            let legs = End::BOTH.map(|end| {
                let side = self.side_of(corner, end);
                let arm = &arms[usize::from(side < 0.0)];
                let ring = placer.ring_of_arm(corner.distance + end.outward() * corner.arms[end], corner.distance);
                let tip = Vec3A::new(half_turn.sin(), 0.0, side * half_turn.cos()) * arm.length;
                Leg { arm, tip, end: self.shifted(ring), way: end.outward() as f32 }
            });
            if legs.iter().all(|leg| leg.fits(whole, model.scale)) {
                placer.add_whole(model, whole * to_corner, distance, planner)?;
            } else if self.layer.mode == TileMode::Scenes {
                // A live scene cannot be bent, so it is sheared until its arms lie along the legs.
                let [first, second] = legs.each_ref().map(|leg| Vec3A::from(leg.end.origin - mitre.origin));
                let own = Mat3A::from_cols(legs[0].tip, Vec3A::Y, legs[1].tip);
                let matrix3 = Mat3A::from_cols(first, whole.y_axis, second) * own.inverse();
                placer.add_whole(model, Affine3A { matrix3, ..whole } * to_corner, distance, planner)?;
            } else {
                let scale = Vec2::new(corner.turn.signum(), 1.0) * model.scale;
                for leg in &legs {
                    for part in &leg.arm.parts {
                        let piece = leg.bent(&part.model, &mitre, scale, base, distance).into_repaired_piece();
                        planner.add(planner.chunk_at(distance), part.material, piece, self.context.collide)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn shifted(&self, ring: Ring) -> Ring {
        Ring { origin: ring.origin + ring.x * self.sideways, ..ring }
    }

    /// A frame whose +X halves the angle between the legs.
    fn pose(&self, corner: &Corner, mitre: &Ring) -> Affine3A {
        let forward = Vec3A::from(mitre.forward);
        let up = if self.layer.upright {
            self.context.path.vertical
        } else {
            Vec3A::from(mitre.y).reject_from_normalized(forward)
        };
        let up = up.try_normalize().unwrap_or_else(|| forward.any_orthonormal_vector());
        let inward =
            forward.cross(up).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector()) * corner.turn.signum();
        Affine3A::from_cols(inward, up, inward.cross(up), mitre.origin.into())
    }
}

/// One arm of a piece, and where it must end.
struct Leg<'a> {
    arm: &'a Arm,
    /// The middle of the arm's end, in corner space.
    tip: Vec3A,
    end: Ring,
    /// 1 if it leaves the corner, and -1 if it arrives there.
    way: f32,
}

impl Leg<'_> {
    fn fits(&self, whole: Affine3A, scale: f32) -> bool {
        let slack = FITS * self.arm.length * whole.y_axis.length();
        whole.transform_point3a(self.tip).distance(self.end.origin.into()) < slack
            && (whole.y_axis / scale).distance(self.end.y.into()) < FITS
            && whole.transform_vector3a(self.tip).normalize_or_zero().dot(self.end.x.into()).abs() < FITS
    }

    /// Each line along the arm runs straight from the mitre to the ring on which the next tile starts.
    fn bent(&self, model: &Arc<Model>, mitre: &Ring, scale: Vec2, base: f32, distance: f64) -> Bent {
        let [from, to] = [mitre, &self.end]
            .map(|ring| [ring.origin - ring.y * (base * scale.y), ring.x * scale.x, ring.y * scale.y]);
        let per_z = [0, 1, 2].map(|axis| (to[axis] - from[axis]) / self.arm.length);
        let frame = |z: f32| SliceFrame { axes: [0, 1, 2].map(|axis| from[axis] + per_z[axis] * z), per_z };
        Bent {
            model: model.clone(),
            frames: Frames::PerSlice(Arc::new(model.slices.iter().map(|slice| frame(slice.z)).collect())),
            mirrored: to[1].cross(to[2]).dot(per_z[0]) < 0.0,
            is_smooth: false,
            distances: DistanceMap { at_origin: distance, per_z: (self.way * per_z[0].length()).into() },
            attributes: None,
            uv2_rect: Rect::default(),
            berth: None,
        }
    }
}

/// Merges ranges. On a loop, they are repeated a lap before and after, so that those at its seam join.
fn unrolled(path: &Path, ranges: Vec<Interval>) -> Vec<Interval> {
    let laps: &[f64] = if path.closed { &[-1.0, 0.0, 1.0] } else { &[0.0] };
    Interval::merged(
        laps.iter().flat_map(|lap| ranges.iter().map(move |range| range.shifted(lap * path.length()))).collect(),
    )
}

/// How far a ray runs before it leaves a convex hull. Zero if it misses.
fn exit_distance(hull: &[Vec2], origin: Vec2, way: Vec2) -> f32 {
    let sides = hull.iter().zip(hull.iter().cycle().skip(1));
    let exits = sides.filter_map(|(&from, &to)| {
        let [start, end] = [from, to].map(|corner| way.perp_dot(corner - origin));
        (start <= 0.0 && end > 0.0).then(|| (from.lerp(to, start / (start - end)) - origin).dot(way))
    });
    exits.fold(0.0, f32::max)
}
