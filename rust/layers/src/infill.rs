//! Fills a closed outline with triangles, by constrained Delaunay triangulation.
//!
//! An outline that is not flat gets points inside it too, at heights from its mean value coordinates, which are smooth
//! and exact on a plane. A draped one gets the places on the ground inside it.

use glam::{DVec2, Vec3, Vec3A};
use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation, mitigate_underflow};
use splineworks_path::{Bounds, Bvh, InnerGround};

/// An outline that is not flat gets about this many points along the longer side of its box.
const LATTICE_SIDE: f64 = 24.0;
/// Heights come from at most about this many of the outline's points.
const MAX_WEIGHTED: usize = 2048;
/// As a fraction of their spacing. Inner points that are nearer to the outline would make slivers.
const LEAST_INSET: f64 = 0.4;

/// What decides the surface inside an outline.
pub(crate) enum Interior<'a> {
    /// The outline alone. It gets inner points if it is further than this from a plane.
    Spanned {
        tolerance: f32,
    },
    Draped(&'a InnerGround),
}

/// Where an outline crosses or touches itself.
pub(crate) struct Crossing {
    /// The index of a corner near there.
    pub corner: usize,
    pub position: Vec3,
}

pub struct Infill {
    /// The outline's own come first, and run counter-clockwise as seen from above.
    pub positions: Vec<Vec3>,
    pub rim_count: usize,
    /// For each position, the nearest place on the outline.
    pub nearest: Vec<Nearest>,
    /// Clockwise as seen from above.
    pub triangles: Vec<[u32; 3]>,
    /// The direction that it is seen from: up, unless the outline stands on edge.
    pub above: Vec3,
}

#[derive(Clone, Copy)]
pub struct Nearest {
    /// The index in the outline as it was given.
    pub corner: usize,
    pub inset: f32,
}

/// A plane's axes, to the right and ahead, and its normal.
struct Plan([Vec3; 3]);

impl Plan {
    fn place(&self, position: Vec3) -> DVec2 {
        DVec2::new(position.dot(self.0[0]).into(), position.dot(self.0[1]).into())
    }

    fn height(&self, position: Vec3) -> f64 {
        position.dot(self.0[2]).into()
    }

    fn position(&self, place: DVec2, height: f64) -> Vec3 {
        self.0[0] * place.x as f32 + self.0[1] * place.y as f32 + self.0[2] * height as f32
    }
}

/// The directions to the right and ahead, for one who looks down against `above`.
pub(crate) fn axes(above: Vec3) -> [Vec3; 2] {
    let level = if above.y.abs() > 0.5 { Vec3::X.reject_from_normalized(above) } else { Vec3::Y.cross(above) };
    let right = level.normalize();
    [right, above.cross(right)]
}

impl Infill {
    /// The outline has at least three points, and no two in a row are the same.
    pub(crate) fn new(outline: &[Vec3], up: Vec3, interior: Interior) -> Result<Self, Crossing> {
        let (origin, count) = (outline[0], outline.len());
        let newell =
            outline.array_windows().map(|[from, to]| (from - origin).as_dvec3().cross((to - origin).as_dvec3()));
        let area = newell.sum::<glam::DVec3>().as_vec3();
        let normal = area.normalize_or(up);
        let above = if normal.dot(up).abs() < 0.5 && !matches!(interior, Interior::Draped(_)) { normal } else { up };
        let [right, ahead] = axes(above);
        let plan = Plan([right, ahead, above]);
        let given = |index: usize| if area.dot(above) < 0.0 { count - 1 - index } else { index };
        let mut positions: Vec<Vec3> = (0..count).map(|index| outline[given(index)]).collect();
        let rim: Vec<DVec2> = positions.iter().map(|&position| plan.place(position)).collect();
        let mut nearest: Vec<Nearest> = (0..count).map(|index| Nearest { corner: given(index), inset: 0.0 }).collect();

        let (inner, spacing) = match interior {
            Interior::Draped(ground) => (ground.places.clone(), ground.spacing.into()),
            Interior::Spanned { tolerance } if outline.iter().all(|at| (at - origin).dot(normal).abs() < tolerance) => {
                (Vec::new(), 0.0)
            }
            Interior::Spanned { .. } => spanning(&plan, &positions, &rim),
        };
        if !inner.is_empty() {
            let sides = Sides::new(&rim);
            for position in inner {
                let (side, inset) = sides.nearest(plan.place(position));
                if inset > LEAST_INSET * spacing && position.is_finite() {
                    positions.push(position);
                    nearest.push(Nearest { corner: given(side), inset: inset as f32 });
                }
            }
        }
        let places = positions.iter().map(|&position| plan.place(position)).collect();
        let triangles = triangulate(places, count).map_err(|side| {
            let position = positions[side].lerp(positions[(side + 1) % count], first_meeting(&rim, side) as f32);
            Crossing { corner: given(side), position }
        })?;
        let mut infill = Self { positions, rim_count: count, nearest, triangles, above };
        infill.drop_outer_points();
        Ok(infill)
    }

    fn drop_outer_points(&mut self) {
        let inner = self.positions.split_off(self.rim_count);
        let nearest = self.nearest.split_off(self.rim_count);
        let mut numbers = vec![None; inner.len()];
        for index in self.triangles.as_flattened_mut() {
            let Some(old) = (*index as usize).checked_sub(self.rim_count) else { continue };
            *index = *numbers[old].get_or_insert_with(|| {
                self.positions.push(inner[old]);
                self.nearest.push(nearest[old]);
                self.positions.len() as u32 - 1
            });
        }
    }
}

/// A lattice over the outline's box, on a smooth surface through the outline, and its spacing.
fn spanning(plan: &Plan, positions: &[Vec3], rim: &[DVec2]) -> (Vec<Vec3>, f64) {
    let (low, high) = rim.iter().fold((DVec2::MAX, DVec2::MIN), |(low, high), &at| (low.min(at), high.max(at)));
    let spacing = (high - low).max_element() / LATTICE_SIDE;
    let counts = ((high - low) / spacing).ceil().max(DVec2::ONE);
    let weighted = rim.iter().zip(positions).step_by(rim.len().div_ceil(MAX_WEIGHTED));
    let corners: Vec<(DVec2, f64)> = weighted.map(|(&place, &position)| (place, plan.height(position))).collect();
    let mut lattice = Vec::new();
    for row in 0..counts.y as u32 {
        for column in 0..counts.x as u32 {
            let place = low + (high - low) * (DVec2::new(column.into(), row.into()) + 0.5) / counts;
            lattice.push(plan.position(place, mean_value(&corners, place)));
        }
    }
    (lattice, spacing)
}

/// Interpolates the corners' heights by Floater's mean value coordinates.
fn mean_value(corners: &[(DVec2, f64)], place: DVec2) -> f64 {
    let spoke = |&(corner, height): &(DVec2, f64)| (corner - place, corner.distance(place), height);
    let (mut sum, mut total) = (0.0, 0.0);
    let mut previous = spoke(&corners[corners.len() - 1]);
    for next @ (to, to_length, to_height) in corners.iter().map(spoke) {
        let (from, from_length, from_height) = std::mem::replace(&mut previous, next);
        let half_tangent = from.perp_dot(to) / (from_length * to_length + from.dot(to));
        sum += half_tangent * (from_height / from_length + to_height / to_length);
        total += half_tangent * (from_length.recip() + to_length.recip());
    }
    sum / total
}

/// An outline's sides, ready to be searched.
struct Sides<'a> {
    rim: &'a [DVec2],
    index: Bvh,
}

impl<'a> Sides<'a> {
    fn new(rim: &'a [DVec2]) -> Self {
        let corner = |index: usize| Vec3A::from(rim[index % rim.len()].as_vec2().extend(0.0));
        Self { rim, index: Bvh::new((0..rim.len()).map(|side| Bounds::around(corner(side), corner(side + 1), 0.0))) }
    }

    /// The nearest side, and how far away it is.
    fn nearest(&self, place: DVec2) -> (usize, f64) {
        let mut nearest = (0, f64::INFINITY);
        self.index.search(place.extend(0.0), f64::INFINITY, &mut |side| {
            let (from, step) = (self.rim[side], self.rim[(side + 1) % self.rim.len()] - self.rim[side]);
            let distance =
                place.distance(from + step * ((place - from).dot(step) / step.length_squared()).clamp(0.0, 1.0));
            if distance < nearest.1 {
                nearest = (side, distance);
            }
            nearest.1
        });
        nearest
    }
}

/// The clockwise triangles inside the counter-clockwise loop of the first `count` places, or a side that meets another.
fn triangulate(places: Vec<DVec2>, count: usize) -> Result<Vec<[u32; 3]>, usize> {
    let points: Vec<Point2<f64>> =
        places.iter().map(|place| mitigate_underflow(Point2::new(place.x, place.y))).collect();
    let sides = (0..count).map(|corner| [corner, (corner + 1) % count]).collect();
    let mut crossed = None;
    let mesh = ConstrainedDelaunayTriangulation::<_>::try_bulk_load_cdt(points.clone(), sides, |[from, to]| {
        crossed = Some(if (from + 1) % count == to { from } else { to });
    });
    let mesh = mesh.map_err(|_| 0usize)?;
    // A point that is given twice is left out, and the later ones move up.
    let is_moved = |&corner: &usize| {
        corner >= mesh.num_vertices() || *mesh.vertex(FixedVertexHandle::from_index(corner)).data() != points[corner]
    };
    if let Some(corner) = (0..count).find(is_moved).or(crossed) {
        return Err(corner);
    }
    let mut pending = Vec::with_capacity(count);
    for corner in 0..count {
        let [from, to] = [corner, (corner + 1) % count].map(FixedVertexHandle::from_index);
        pending.push(mesh.get_edge_from_neighbors(from, to).ok_or(corner)?);
    }
    let mut is_filled = vec![false; mesh.num_all_faces()];
    let mut triangles = Vec::with_capacity(2 * places.len() - count);
    while let Some(edge) = pending.pop() {
        let face = edge.face().as_inner().ok_or(edge.from().index().min(count - 1))?;
        if !std::mem::replace(&mut is_filled[face.index()], true) {
            let [a, b, c] = face.vertices().map(|vertex| vertex.index() as u32);
            triangles.push([a, c, b]);
            pending.extend(
                [edge.next(), edge.prev()].into_iter().filter(|side| !side.is_constraint_edge()).map(|side| side.rev()),
            );
        }
    }
    Ok(triangles)
}

/// The fraction of the way along a side at which it first meets one that is not next to it. Zero if none does.
fn first_meeting(rim: &[DVec2], side: usize) -> f64 {
    let count = rim.len();
    let (from, step) = (rim[side], rim[(side + 1) % count] - rim[side]);
    let meeting = |other: usize| {
        let (start, way) = (rim[other % count] - from, rim[(other + 1) % count] - rim[other % count]);
        let [own, theirs] = [way, step].map(|across| start.perp_dot(across) / step.perp_dot(way));
        ((0.0..=1.0).contains(&own) && (0.0..=1.0).contains(&theirs)).then_some(own)
    };
    (side + 2..side + count - 1).filter_map(meeting).reduce(f64::min).unwrap_or(0.0)
}
