//! Picks a model's ports among its ends, and measures the pipe behind each one's flange.

use glam::{Affine3A, Vec3};
use splineworks_mesh::{Asset, Seam};

use super::ends::{self, EQUAL, End, Sort, is_regular};
use super::welded::Welded;

/// An end that is smaller than this fraction of the largest is a bolt's or a knob's.
const LEAST_RADIUS: f32 = 0.15;
/// The cosine of 2.5 degrees, within which two ends are parallel.
const PARALLEL_COS: f32 = 0.999;
/// In radii: ends whose axes are nearer to each other than this are on one axis.
const SAME_AXIS: f32 = 0.25;
/// The pipe is looked for this far behind a port: in radii of the end, and as a fraction of the way to the next port.
const MAX_DEPTH: f32 = 1.5;
const MAX_DEPTH_FRACTION: f32 = 0.4;
/// In radii of an end: a flange behind it may be this wide.
const MAX_FLANGE: f32 = 2.0;
/// Points are on one ring if their depths and radii differ by less than this fraction of the model's size.
const SAME_RING: f32 = 3e-4;
/// A ring has at least this many points, unless the end has fewer. Where two tubes cross, points come in fours.
const LEAST_RING: usize = 5;

#[derive(Clone, Copy, Debug)]
pub struct Port {
    pub position: Vec3,
    pub outward: Vec3,
    /// Of the pipe behind any flange, to its corners.
    pub radius: f32,
    /// The inner radius, or zero if the pipe has no inner wall.
    pub(crate) bore: f32,
    /// How deep the flange is.
    pub(crate) neck: f32,
    pub(crate) seam: Seam,
    /// It ends in a bare edge, through which the backs of its faces would show.
    pub(crate) is_bare: bool,
    /// One can see into it.
    pub(crate) is_open: bool,
}

/// Points in a circle round a port's axis.
struct Ring {
    depth: f32,
    radius: f32,
    /// From the axis, in order round it.
    corners: Vec<Vec3>,
    /// The depth and the radius at which the wall that leaves the ring ends.
    far_depth: f32,
    far_radius: f32,
}

impl Port {
    /// Its -Z points out of the piece, and its +Y at a corner.
    pub fn transform(&self) -> Affine3A {
        Affine3A::from_cols(
            self.outward.cross(self.seam.corner).into(),
            self.seam.corner.into(),
            (-self.outward).into(),
            self.position.into(),
        )
    }

    /// How far a point is from its axis.
    pub(crate) fn miss(&self, point: Vec3) -> f32 {
        (point - self.position).reject_from_normalized(self.outward).length()
    }
}

/// The widest first.
pub(super) fn find(asset: &Asset) -> Vec<Port> {
    let model = Welded::new(asset);
    let all = ends::find(&model);
    let chosen = if asset.port_markers.is_empty() {
        choose(all)
    } else {
        asset.port_markers.iter().filter_map(|&marker| at_marker(&model, &all, marker)).collect()
    };
    let port = |end: &End| {
        let others = chosen.iter().map(|other| other.centre.distance(end.centre)).filter(|&distance| distance > 0.0);
        behind(&model, end, MAX_DEPTH_FRACTION * others.fold(model.size, f32::min))
    };
    let mut ports: Vec<Port> = chosen.iter().map(port).collect();
    let widest = ports.iter().map(|port| port.radius).fold(0.0, f32::max);
    // Equal ports go from back to front, so that a model which runs along its template's axis keeps its direction.
    let narrowness = |port: &Port| ((1.0 - port.radius / widest) / super::SAME_RADIUS).round();
    ports.sort_by(|a, b| narrowness(a).total_cmp(&narrowness(b)).then(b.position.z.total_cmp(&a.position.z)));
    ports
}

/// `ends` come with the largest first.
fn choose(mut ends: Vec<End>) -> Vec<End> {
    let widest = ends.first().map_or(0.0, |end| end.radius);
    let widest = ends
        .iter()
        .find(|end| end.sort != Sort::Panel && end.radius > 2.0 * LEAST_RADIUS * widest)
        .map_or(widest, |end| end.radius);
    ends.retain(|end| end.radius > LEAST_RADIUS * widest);
    let mut kept: Vec<End> = Vec::new();
    for end in ends {
        if let Some(same) = kept.iter_mut().find(|other| is_same_port(other, &end)) {
            same.is_bare &= end.is_bare;
            if (end.centre - same.centre).dot(same.outward) > EQUAL * same.radius {
                *same = end;
            }
        } else if !kept.iter().any(|flange| is_bolt(&end, flange)) {
            kept.push(end);
        }
    }
    let mut round = kept.iter().filter(|end| end.sort != Sort::Panel);
    if let (Some(first), Some(second)) = (round.next(), round.next())
        && first.outward.dot(second.outward) < -PARALLEL_COS
    {
        // A collar is too short to have a branch, so any other end is its stand's.
        let (length, axis) = (first.centre.distance(second.centre), first.outward);
        kept.retain(|end| end.outward.dot(axis).abs() > PARALLEL_COS || 2.0 * end.radius < (1.0 + EQUAL) * length);
    }
    let best = kept.iter().map(|end| end.sort).max();
    kept.retain(|end| Some(end.sort) == best);
    if best == Some(Sort::Panel) {
        // A box's ends are its shortest faces.
        if let Some(shortest) = kept.iter().min_by(|a, b| longest_side(a).total_cmp(&longest_side(b))).map(shape) {
            kept.retain(|end| (shape(end) / shortest - 1.0).abs() < EQUAL);
        }
    }
    kept
}

fn longest_side(end: &End) -> f32 {
    end.corners.array_windows().map(|[from, to]| from.distance(*to)).fold(0.0, f32::max)
}

/// The same for similar triangles or rectangles.
fn shape(end: &End) -> f32 {
    end.corners.len() as f32 * longest_side(end) / end.radius
}

fn off_axis(end: &End, other: &End) -> f32 {
    (other.centre - end.centre).reject_from_normalized(end.outward).length()
}

fn is_same_port(larger: &End, end: &End) -> bool {
    larger.outward.dot(end.outward) > PARALLEL_COS && off_axis(larger, end) < SAME_AXIS * end.radius
}

fn is_bolt(end: &End, flange: &End) -> bool {
    let offset = off_axis(flange, end);
    flange.outward.dot(end.outward).abs() > PARALLEL_COS
        && end.radius < 2.0 * LEAST_RADIUS * flange.radius
        && (0.5 * flange.radius..flange.radius).contains(&offset)
}

/// A marker says where an end is, and the model how large.
fn at_marker(model: &Welded, ends: &[End], marker: Affine3A) -> Option<End> {
    let (centre, outward) = (Vec3::from(marker.translation), Vec3::from(-marker.z_axis).try_normalize()?);
    let mut marked = End { centre, outward, corners: Vec::new(), radius: 0.0, sort: Sort::Opening, is_bare: false };
    if let Some(end) = ends.iter().find(|end| is_same_port(&marked, end)) {
        let corners = end.corners.iter().map(|corner| corner.reject_from_normalized(outward)).collect();
        return Some(End { centre, outward, corners, ..*end });
    }
    // The points that are nearest to the marker, and not on its axis, lie round the end.
    let mut offsets: Vec<Vec3> = model.points.iter().map(|point| point - centre).collect();
    offsets.retain(|offset| offset.reject_from_normalized(outward).length() > SAME_RING * model.size);
    let nearest = offsets.into_iter().min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
    marked.radius = nearest.reject_from_normalized(outward).length();
    (centre.is_finite() && marked.radius > 0.0).then_some(marked)
}

/// Follows the outermost wall from an end inward. The pipe is where that is narrowest, leaving aside a cone's own rings.
fn behind(model: &Welded, end: &End, max_depth: f32) -> Port {
    let tolerance = SAME_RING * model.size;
    let rings = rings(model, end, max_depth.min(MAX_DEPTH * end.radius));
    let is_cone = |ring: &Ring| (ring.far_radius - ring.radius).abs() > tolerance;
    let outermost_past = |depth: f32| {
        let walls = rings.iter().filter(|ring| ring.depth < depth + tolerance && ring.far_depth > depth + tolerance);
        walls.max_by(|a, b| a.radius.total_cmp(&b.radius))
    };
    // What is round a wall may be no ring, as a collar with a stand is not.
    let is_enclosed = |wall: &Ring, depth: f32| {
        let middle = end.centre - end.outward * depth.midpoint(wall.far_depth.min(max_depth));
        let beyond = (1.0 + EQUAL) * wall.radius.max(wall.far_radius)..MAX_FLANGE * end.radius;
        let mut ways = wall.corners.iter().step_by(wall.corners.len().div_ceil(4));
        ways.all(|way| model.crossings(middle, way.normalize()).any(|distance| beyond.contains(&distance)))
    };
    let (mut pipe, mut neck, mut previous) = (None::<&Ring>, 0.0, None::<&Ring>);
    for depth in rings.iter().map(|ring| ring.depth) {
        let Some(wall) = outermost_past(depth) else { continue };
        let goes_on = previous.is_some_and(|last| is_cone(last) && (last.far_radius - wall.radius).abs() < tolerance);
        if !(goes_on && is_cone(wall))
            && pipe.is_none_or(|pipe| wall.radius < pipe.radius - tolerance && !is_enclosed(wall, depth))
        {
            (pipe, neck) = (Some(wall), depth.max(0.0));
        }
        previous = Some(wall);
    }
    let radius = pipe.map_or(end.radius, |ring| ring.radius);
    let inner_walls = rings.iter().filter(|ring| {
        ring.radius < (1.0 - EQUAL) * radius && ring.depth < neck + tolerance && ring.far_depth > neck + tolerance
    });
    Port {
        position: end.centre,
        outward: end.outward,
        radius,
        bore: inner_walls.map(|ring| ring.radius).fold(0.0, f32::max),
        neck,
        seam: seam_of(pipe.map_or(&end.corners, |ring| &ring.corners), end.outward),
        is_bare: end.is_bare,
        is_open: end.sort == Sort::Opening,
    }
}

/// The rings round an end's axis, from the nearest to the deepest.
fn rings(model: &Welded, end: &End, max_depth: f32) -> Vec<Ring> {
    let tolerance = SAME_RING * model.size;
    let across = |point: u32| (model.point(point) - end.centre).reject_from_normalized(end.outward);
    let depths: Vec<f32> = model.points.iter().map(|point| (end.centre - point).dot(end.outward)).collect();
    let depth = |point: u32| depths[point as usize];
    let mut deepest_neighbour: Vec<u32> = (0..depths.len() as u32).collect();
    for [a, b] in model.edges().map(|edge| edge[0].ends) {
        let (shallow, deep) = if depth(a) < depth(b) { (a, b) } else { (b, a) };
        if depth(deep) > depth(deepest_neighbour[shallow as usize]) {
            deepest_neighbour[shallow as usize] = deep;
        }
    }
    let is_near = |&point: &u32| {
        (-tolerance..max_depth).contains(&depth(point)) && across(point).length() < MAX_FLANGE * end.radius
    };
    let mut near: Vec<u32> = (0..depths.len() as u32).filter(is_near).collect();
    near.sort_by(|&a, &b| depth(a).total_cmp(&depth(b)));

    let least = if end.corners.is_empty() { 3 } else { end.corners.len().min(LEAST_RING) };
    let (x, y) = end.outward.any_orthonormal_pair();
    let mut rings = Vec::new();
    for level in near.chunk_by_mut(|&a, &b| depth(b) - depth(a) < tolerance) {
        level.sort_by(|&a, &b| across(a).length().total_cmp(&across(b).length()));
        for points in level.chunk_by(|&a, &b| across(b).length() - across(a).length() < tolerance) {
            let mut corners: Vec<Vec3> = points.iter().map(|&point| across(point)).collect();
            let radius = corners.iter().map(|corner| corner.length()).sum::<f32>() / corners.len() as f32;
            let is_centred = corners.iter().sum::<Vec3>().length() < EQUAL * radius * corners.len() as f32;
            let neighbours = || points.iter().map(|&point| deepest_neighbour[point as usize]);
            let far = neighbours().min_by(|&a, &b| depth(a).total_cmp(&depth(b)));
            if let Some(far) = far.filter(|_| corners.len() >= least && is_centred) {
                corners.sort_by(|a, b| a.dot(y).atan2(a.dot(x)).total_cmp(&b.dot(y).atan2(b.dot(x))));
                // A wall that bends away, or that another cuts, ends on no ring.
                let is_level = neighbours().all(|other| depth(other) - depth(far) < tolerance);
                rings.push(Ring {
                    depth: depth(points[0]),
                    radius,
                    corners,
                    far_depth: depth(far),
                    far_radius: if is_level { across(far).length() } else { radius },
                });
            }
        }
    }
    rings
}

/// An outline that is not regular is taken to look the same after half a turn, and is lined up by its principal axis.
fn seam_of(corners: &[Vec3], outward: Vec3) -> Seam {
    if corners.len() > 2 && is_regular(corners) {
        let highest = corners.iter().max_by(|a, b| a.y.total_cmp(&b.y)).copied().unwrap_or_default();
        return Seam { corner: highest.normalize(), symmetry: corners.len() };
    }
    let (x, y) = outward.any_orthonormal_pair();
    let squares =
        corners.iter().map(|corner| glam::Vec2::new(corner.dot(x), corner.dot(y))).map(|flat| flat.rotate(flat));
    let axis = glam::Vec2::from_angle(0.5 * squares.sum::<glam::Vec2>().to_angle());
    Seam { corner: x * axis.x + y * axis.y, symmetry: 2 }
}
