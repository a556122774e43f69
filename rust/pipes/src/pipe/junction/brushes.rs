//! The surface of a union of convex prisms, less others that are void: constructive solid geometry with *brushes*.
//!
//! In each plane that bounds a brush, the surface is where there is solid on one side and none on the other. That is a
//! boolean operation on the brushes' convex sections in the plane. The faces are then welded, and their T-junctions split.

use glam::{Affine3A, DVec2, DVec3, Vec2, Vec3};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;
use rustc_hash::FxHashMap;
use splineworks_mesh::{Mesh, Vertex, box_uv};

use crate::pieces::welded::weld;
use crate::pipe::tube::sides_of;

/// Planes are one if their normals and their offsets differ by less. Lengths here are in radii of the host.
const SAME_PLANE: f64 = 2e-4;
/// Corners that are closer are welded. If that leaves a crack, the next is tried.
const WELDS: [f32; 3] = [1e-3, 4e-3, 2e-4];
/// No junction is this large.
const FAR: f64 = 500.0;

type Polygon = Vec<[f64; 2]>;

#[derive(Clone, Copy)]
struct Plane {
    /// Points out of the brush.
    normal: DVec3,
    offset: f64,
}

/// Where a prism ends.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub point: Vec3,
    pub outward: Vec3,
}

pub(super) struct Brush {
    /// One for each side of the outline, and then the two ends.
    planes: Vec<Plane>,
    frame: Affine3A,
    outline: Vec<Vec2>,
    is_round: bool,
    is_void: bool,
}

/// Which sides of a plane a brush lies on.
#[derive(Clone, Copy, PartialEq)]
enum Lie {
    Behind,
    InFront,
    Across,
}

/// A triangle, and the plane of the brush that it lies in.
#[derive(Clone, Copy)]
struct Face {
    corners: [u32; 3],
    brush: usize,
    plane: usize,
}

impl Plane {
    fn new(point: Vec3, normal: Vec3) -> Self {
        let normal = normal.as_dvec3().normalize();
        Self { normal, offset: normal.dot(point.as_dvec3()) }
    }

    fn is(self, other: Self) -> bool {
        self.normal.distance(other.normal) < SAME_PLANE && (self.offset - other.offset).abs() < SAME_PLANE
    }

    fn flipped(self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    fn axes(self) -> [DVec3; 2] {
        self.normal.any_orthonormal_pair().into()
    }

    fn point(self, [x, y]: [f64; 2]) -> DVec3 {
        let axes = self.axes();
        self.normal * self.offset + axes[0] * x + axes[1] * y
    }
}

impl Brush {
    /// A convex, counter-clockwise outline, carried along the z axis of a rigid frame.
    pub fn new(outline: Vec<Vec2>, frame: Affine3A, ends: [Cut; 2], is_round: bool, is_void: bool) -> Self {
        let side = |[from, to]: [Vec2; 2]| {
            Plane::new(
                frame.transform_point3(from.extend(0.0)),
                frame.transform_vector3(-(to - from).perp().extend(0.0)),
            )
        };
        let planes = sides_of(&outline).map(side).chain(ends.map(|end| Plane::new(end.point, end.outward))).collect();
        Self { planes, frame, outline, is_round, is_void }
    }

    /// What it has of a convex polygon in a plane, by Sutherland-Hodgman clipping.
    fn section(&self, plane: Plane, within: &[DVec2]) -> Option<(Lie, Polygon)> {
        let [x, y] = plane.axes();
        let (mut lie, mut polygon, mut clipped) = (Lie::Across, within.to_vec(), Vec::new());
        for &own in self.planes.iter().rev() {
            if own.is(plane) || own.is(plane.flipped()) {
                lie = if own.is(plane) { Lie::Behind } else { Lie::InFront };
                continue;
            }
            let (slope, at_origin) = (
                DVec2::new(own.normal.dot(x), own.normal.dot(y)),
                own.normal.dot(plane.normal) * plane.offset - own.offset,
            );
            clipped.clear();
            for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
                let (before, after) = (from.dot(slope) + at_origin, to.dot(slope) + at_origin);
                if before <= 0.0 {
                    clipped.push(from);
                }
                if (before <= 0.0) != (after <= 0.0) {
                    clipped.push(from.lerp(to, before / (before - after)));
                }
            }
            std::mem::swap(&mut polygon, &mut clipped);
            if polygon.len() < 3 {
                return None;
            }
        }
        Some((lie, polygon.iter().map(DVec2::to_array).collect()))
    }

    fn vertex(&self, plane: usize, position: Vec3) -> Vertex {
        let facing = if self.is_void { -1.0 } else { 1.0 };
        let flat_normal = self.planes[plane].normal.as_vec3() * facing;
        let local = self.frame.inverse().transform_point3(position);
        if plane >= self.outline.len() {
            return Vertex::new(
                position,
                flat_normal,
                box_uv(local, self.frame.inverse().transform_vector3(flat_normal)),
            );
        }
        let before: f32 = sides_of(&self.outline).take(plane).map(|[from, to]| from.distance(to)).sum();
        let uv = Vec2::new((before + local.truncate().distance(self.outline[plane])) * facing, -local.z);
        let radial = self.frame.transform_vector3(local.with_z(0.0)).normalize_or(flat_normal * facing) * facing;
        Vertex::new(position, if self.is_round { radial } else { flat_normal }, uv)
    }
}

/// UVs are in the same units as the positions.
pub(super) fn surface(brushes: &[Brush]) -> Mesh {
    let (mut positions, mut faces) = (Vec::new(), Vec::new());
    for (number, brush) in brushes.iter().enumerate() {
        for (index, &plane) in brush.planes.iter().enumerate() {
            let shares =
                |other: &Brush| other.is_void == brush.is_void && other.planes.iter().any(|other| other.is(plane));
            if !brushes[..number].iter().any(shares) {
                for [a, b, c] in exposed(brushes, plane, brush.is_void).iter().flat_map(|shape| triangulated(shape)) {
                    let first = positions.len() as u32;
                    // Front faces are clockwise, and a void's face its inside.
                    positions.extend(
                        if brush.is_void { [a, b, c] } else { [a, c, b] }.map(|corner| plane.point(corner).as_vec3()),
                    );
                    faces.push(Face { corners: [first, first + 1, first + 2], brush: number, plane: index });
                }
            }
        }
    }
    let mut tries = WELDS.into_iter().map(|tolerance| closed(&positions, &faces, tolerance));
    let mut best = tries.next().unwrap_or_default();
    while best.cracks > 0
        && let Some(next) = tries.next()
    {
        best = if next.cracks < best.cracks { next } else { best };
    }
    let mut mesh = Mesh::default();
    for Face { corners, brush, plane } in best.faces {
        mesh.push(corners.map(|corner| brushes[brush].vertex(plane, best.points[corner as usize])));
    }
    mesh.derive_tangents();
    mesh.repair(false);
    mesh
}

/// The surface that faces along a solid's plane, or against a void's. Each shape is an outline and its holes.
fn exposed(brushes: &[Brush], plane: Plane, is_void: bool) -> Vec<Vec<Polygon>> {
    let square = |low: DVec2, high: DVec2| [low, DVec2::new(high.x, low.y), high, DVec2::new(low.x, high.y)];
    let everywhere = square(DVec2::splat(-FAR), DVec2::splat(FAR));
    let owners =
        brushes.iter().filter(|brush| brush.is_void == is_void && brush.planes.iter().any(|own| own.is(plane)));
    let own: Vec<Polygon> = owners.filter_map(|brush| Some(brush.section(plane, &everywhere)?.1)).collect();
    let corners = || own.iter().flatten().map(|&corner| DVec2::from(corner));
    let (Some(low), Some(high)) = (corners().reduce(DVec2::min), corners().reduce(DVec2::max)) else {
        return Vec::new();
    };
    let near = square(low - 0.1, high + 0.1);

    let (mut hiding, mut backing) = (Vec::new(), Vec::new());
    for brush in brushes {
        let Some((lie, polygon)) = brush.section(plane, &near) else { continue };
        match (is_void, brush.is_void) {
            (false, true) if lie != Lie::InFront => hiding.push(polygon),
            (false, false) | (true, true) if lie != Lie::Behind => hiding.push(polygon),
            (true, false) if lie != Lie::Behind => backing.push(polygon),
            _ => {}
        }
    }
    let shapes = if own.len() == 1 && hiding.is_empty() {
        vec![own]
    } else {
        own.overlay(&hiding, OverlayRule::Difference, FillRule::NonZero)
    };
    if is_void { shapes.overlay(&backing, OverlayRule::Intersect, FillRule::NonZero) } else { shapes }
}

/// Counter-clockwise.
fn triangulated(shape: &[Polygon]) -> Vec<[[f64; 2]; 3]> {
    let corners: Vec<[f64; 2]> = shape.concat();
    let holes: Vec<usize> = (1..shape.len()).map(|hole| shape[..hole].iter().map(Vec::len).sum()).collect();
    let indices = earcutr::earcut(corners.as_flattened(), &holes, 2).unwrap_or_default();
    let wound = |triangle: &[usize; 3]| {
        let [a, b, c] = triangle.map(|index| corners[index]);
        let [first, second] = [b, c].map(|corner| DVec2::from(corner) - DVec2::from(a));
        if first.perp_dot(second) < 0.0 { [a, c, b] } else { [a, b, c] }
    };
    indices.as_chunks().0.iter().map(wound).collect()
}

#[derive(Default)]
struct Stitched {
    points: Vec<Vec3>,
    faces: Vec<Face>,
    /// How many edges are not met by one that runs the other way.
    cracks: usize,
}

/// Welds the faces, drops those that have no width, and splits each open edge at the corners that lie on it.
fn closed(positions: &[Vec3], faces: &[Face], tolerance: f32) -> Stitched {
    /// Each pass splits an edge once, and halves what is left to do on it at best.
    const MAX_PASSES: usize = 40;
    /// Corners in a tight cluster lie on each other's edges, and would double the faces there in every pass.
    const MAX_GROWTH: usize = 8;
    let max_faces = MAX_GROWTH * faces.len();
    let (points, indices) = weld(positions, tolerance);
    let point = |index: u32| points[index as usize];
    let has_width = |face: &Face| {
        let [a, b, c] = face.corners.map(point);
        (b - a).cross(c - a).length() > 0.1 * tolerance * a.distance(b).max(b.distance(c)).max(c.distance(a))
    };
    let welded = |face: &Face| Face { corners: face.corners.map(|corner| indices[corner as usize]), ..*face };
    let mut faces: Vec<Face> = faces.iter().map(welded).filter(has_width).collect();
    let mut open = open_edges(&faces);
    for _ in 0..MAX_PASSES {
        let mut loose: Vec<u32> = open.keys().flatten().copied().collect();
        loose.sort_unstable();
        loose.dedup();
        let split_of = |face: &Face| {
            let [a, b, c] = face.corners;
            let mut open_sides =
                [[a, b, c], [b, c, a], [c, a, b]].into_iter().filter(|&[from, to, _]| open.contains_key(&[from, to]));
            open_sides.find_map(|[from, to, apex]| {
                let (direction, length) = (point(to) - point(from)).normalize_and_length();
                let along = |corner: u32| (point(corner) - point(from)).dot(direction);
                let lies_on = |&corner: &u32| {
                    !face.corners.contains(&corner)
                        && (0.0..length).contains(&along(corner))
                        && point(corner).distance(point(from) + direction * along(corner)) < tolerance
                };
                let off_middle = |corner: u32| (along(corner) - 0.5 * length).abs();
                let middle =
                    loose.iter().copied().filter(lies_on).min_by(|&a, &b| off_middle(a).total_cmp(&off_middle(b)))?;
                Some([[from, middle, apex], [middle, to, apex]].map(|corners| Face { corners, ..*face }))
            })
        };
        let count = faces.len();
        for index in 0..count {
            if let Some([first, second]) = split_of(&faces[index]) {
                faces[index] = first;
                faces.push(second);
            }
        }
        if faces.len() == count {
            break;
        }
        open = open_edges(&faces);
        if faces.len() > max_faces {
            break;
        }
    }
    Stitched { cracks: open.len(), points, faces }
}

/// How many more faces run along each edge than against it, where that is any.
fn open_edges(faces: &[Face]) -> FxHashMap<[u32; 2], i32> {
    let mut balance = FxHashMap::default();
    for &Face { corners: [a, b, c], .. } in faces {
        for [from, to] in [[a, b], [b, c], [c, a]] {
            *balance.entry([from, to]).or_default() += 1;
            *balance.entry([to, from]).or_default() -= 1;
        }
    }
    balance.retain(|_, count| *count > 0);
    balance
}
