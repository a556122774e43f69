//! Measures a corner piece from above, and straightens its two arms so that they can be laid at any angle.
//!
//! Seen from above, the longest side of an L's convex hull that has nothing behind it joins the tips of its arms. The
//! sides next to that one are the arms' ends.

use std::sync::Arc;

use glam::{Affine3A, Mat3, Vec2, Vec3, Vec3Swizzles};
use splineworks_mesh::{Asset, AssetPart, Content, Mesh, Model, cut, shared_cache};
use splineworks_path::convex_hull;

/// How many of the hull's longest sides may be the one between the tips.
const CANDIDATES: usize = 6;
/// As a fraction of that side's length: the least depth of the hollow behind its middle.
const LEAST_HOLLOW: f32 = 0.08;
/// An arm's end faces this far, in radians, from the side between the tips.
const END_ANGLES: std::ops::Range<f32> = 0.05..1.5;
/// A side that is less of the hull between those angles is a bevel, or part of a round post.
const FLAT_END: f32 = 0.6;
/// As a fraction of the distance between the tips: how far behind its end an arm's width is measured.
const END_DEPTH: f32 = 0.05;
/// As a fraction of an arm's length: the least that its inner side may be.
const LEAST_INNER_SIDE: f32 = 0.05;
/// As a fraction of an arm's length: a vertex this near to the mitre is on it.
const ON_MITRE: f32 = 1e-4;

pub(super) struct CornerModel {
    /// From the asset's space to one with the corner at its origin, where +X halves the angle between the arms.
    pub to_corner: Affine3A,
    pub shape: Shape,
}

pub(super) enum Shape {
    /// The arm on the +Z side comes first.
    Arms { arms: [Arm; 2], half_turn: f32 },
    /// It has no arms: a pillar or a tower. Its convex hull is in X and Z, counter-clockwise.
    Post { hull: Vec<Vec2> },
}

pub(super) struct Arm {
    pub length: f32,
    /// How far it reaches from its centre line towards the inside of the turn.
    pub inside: f32,
    /// Straightened: +X points inward, and Z runs from zero on the mitre to `length` on the end.
    pub parts: Vec<AssetPart>,
}

/// An arm as seen from above.
#[derive(Clone, Copy)]
struct Tip {
    middle: Vec2,
    outward: Vec2,
}

impl CornerModel {
    pub fn of(asset: Option<&Arc<Asset>>) -> Arc<Self> {
        let Some(asset) = asset else {
            return Arc::new(Self {
                to_corner: corner_space(Vec2::ZERO, Vec2::ONE),
                shape: Shape::Post { hull: Vec::new() },
            });
        };
        shared_cache::get_or_make("corner model", asset.fingerprint(), || {
            (Arc::new(Self::measure(asset)), asset.triangle_count())
        })
    }

    fn measure(asset: &Asset) -> Self {
        let hull: Vec<Vec2> =
            convex_hull(from_above(asset).map(|at| at.as_dvec2())).iter().map(|at| at.as_vec2()).collect();
        tips(asset, &hull).and_then(|tips| Self::with_arms(asset, tips)).unwrap_or_else(|| {
            let to_corner = corner_space(asset.bounds.min.midpoint(asset.bounds.max).xz(), Vec2::ONE);
            let hull = hull.iter().map(|at| to_corner.transform_point3(Vec3::new(at.x, 0.0, at.y)).xz()).collect();
            Self { to_corner, shape: Shape::Post { hull } }
        })
    }

    fn with_arms(asset: &Asset, [first, second]: [Tip; 2]) -> Option<Self> {
        let back = (first.middle - second.middle).perp_dot(second.outward) / first.outward.perp_dot(second.outward);
        let corner = first.middle - first.outward * back;
        let half_turn = 0.5 * first.outward.angle_to(-second.outward).abs();
        let to_corner = corner_space(corner, first.outward + second.outward);
        let mut lengths = [first, second].map(|tip| (tip.middle - corner).dot(tip.outward));
        if first.outward.perp_dot(second.outward) > 0.0 {
            lengths.reverse();
        }
        if !lengths.iter().all(|length| length.is_normal() && *length > 0.0) {
            return None;
        }
        let halves = |part: &AssetPart| {
            let mut mesh = part.model.mesh.clone().transformed(to_corner);
            for vertex in mesh.vertices.iter_mut().filter(|vertex| vertex.position.z.abs() < ON_MITRE * lengths[0]) {
                vertex.position.z = 0.0;
            }
            (part.material, cut(&mesh, &[0.0]))
        };
        let meshes: Vec<_> = asset.parts.iter().map(halves).collect();
        let arm = |side: f32, length: f32| {
            let mut arm = Arm { length, inside: 0.0, parts: Vec::new() };
            for (material, mesh) in &meshes {
                let half = straightened(mesh, side, length, half_turn)?;
                arm.inside = half.vertices.iter().map(|vertex| vertex.position.x).fold(arm.inside, f32::max);
                if !half.triangles.is_empty() {
                    arm.parts.push(AssetPart { material: *material, model: Arc::new(Model::new(half)) });
                }
            }
            Some(arm)
        };
        Some(Self {
            to_corner,
            shape: Shape::Arms { arms: [arm(1.0, lengths[0])?, arm(-1.0, lengths[1])?], half_turn },
        })
    }
}

fn from_above(asset: &Asset) -> impl Iterator<Item = Vec2> {
    asset.parts.iter().flat_map(|part| &part.model.mesh.vertices).map(|vertex| vertex.position.xz())
}

fn corner_space(corner: Vec2, inward: Vec2) -> Affine3A {
    Affine3A::from_rotation_y(inward.to_angle()) * Affine3A::from_translation(-Vec3::new(corner.x, 0.0, corner.y))
}

/// None unless the model is hollow on one side, as an L or an arc is.
fn tips(asset: &Asset, hull: &[Vec2]) -> Option<[Tip; 2]> {
    let mut sides: Vec<[Vec2; 2]> =
        (0..hull.len()).map(|index| [hull[index], hull[(index + 1) % hull.len()]]).collect();
    let length = |[from, to]: &[Vec2; 2]| from.distance(*to);
    let outward = |[from, to]: &[Vec2; 2]| (from - to).perp().normalize_or_zero();
    sides.sort_by(|a, b| length(b).total_cmp(&length(a)));
    let hollows = sides.iter().take(CANDIDATES).map(|side| (clearance(asset, side[0].midpoint(side[1])), side));
    let (hollow, between) = hollows.max_by(|a, b| a.0.total_cmp(&b.0))?;
    if hollow < LEAST_HOLLOW * length(between) {
        return None;
    }
    let tip = |way: f32| {
        let may_be_end = |normal: Vec2| END_ANGLES.contains(&(way * outward(between).angle_to(normal)));
        let mut ends = sides.iter().filter(|side| may_be_end(outward(side)));
        let least = (FLAT_END * ends.clone().map(length).sum::<f32>()).max(ON_MITRE * length(between));
        let flat_end = ends.next().filter(|side| length(side) >= least).map(outward);
        let outward =
            flat_end.or_else(|| [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].into_iter().find(|&axis| may_be_end(axis)))?;
        let end = hull.iter().map(|at| at.dot(outward)).fold(f32::MIN, f32::max);
        let on_end = from_above(asset).filter(|at| at.dot(outward) > end - END_DEPTH * length(between));
        let across = on_end.map(|at| outward.perp_dot(at));
        let (left, right) = across.fold((f32::MAX, f32::MIN), |(low, high), at| (low.min(at), high.max(at)));
        Some(Tip { middle: outward * end + outward.perp() * left.midpoint(right), outward })
    };
    Some([tip(1.0)?, tip(-1.0)?])
}

/// How far a place is from the nearest edge, as seen from above.
fn clearance(asset: &Asset, place: Vec2) -> f32 {
    let mut least = f32::MAX;
    for mesh in asset.parts.iter().map(|part| &part.model.mesh) {
        for &triangle in &mesh.triangles {
            let [a, b, c] = mesh.positions(triangle).map(|corner| corner.xz() - place);
            for (from, step) in [(a, b - a), (b, c - b), (c, a - c)] {
                let fraction = (-from.dot(step) / step.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
                least = least.min((from + step * fraction).length_squared());
            }
        }
    }
    least.sqrt()
}

/// The half of a mesh that is on one `side` of the mitre, with each line along the arm stretched to its `length`. None if
/// a line has next to no length, as on the inside of a square block.
fn straightened(mesh: &Mesh, side: f32, length: f32, half_turn: f32) -> Option<Mesh> {
    let (sin, cos) = half_turn.sin_cos();
    let (along, inward) = (Vec3::new(sin, 0.0, side * cos), Vec3::new(cos, 0.0, -side * sin));
    let mut half = Mesh { has_colors: mesh.has_colors, ..Mesh::default() };
    for mut corners in mesh.triangles.iter().map(|&triangle| mesh.corners(triangle)) {
        if corners.iter().map(|corner| corner.position.z).sum::<f32>().signum() != side {
            continue;
        }
        for corner in &mut corners {
            let Vec3 { x, y, z } = corner.position;
            // Both halves get the same x on the mitre, bit for bit.
            let across = x * cos - z.abs() * sin;
            let line = length - across * sin / cos;
            if line < LEAST_INNER_SIDE * length {
                return None;
            }
            let fraction = z.abs() / cos / line;
            let jacobian =
                Mat3::from_cols(inward + along * (sin / cos * (1.0 - fraction)), Vec3::Y, along * (line / length));
            corner.position = Vec3::new(across, y, fraction * length);
            corner.normal = (jacobian.transpose() * corner.normal).normalize_or(corner.normal);
            corner.tangent = (jacobian.inverse() * corner.tangent).normalize_or(corner.tangent);
            corner.handedness *= side;
        }
        if side < 0.0 {
            corners.swap(1, 2);
        }
        half.push(corners);
    }
    half.weld();
    Some(half)
}
