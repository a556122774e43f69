//! How far a point is from a solid, and which way is out.

use glam::Vec3;

use super::{Shape, Solid, convex};

#[derive(Clone, Copy)]
pub(crate) struct Separation {
    /// Negative inside.
    pub distance: f32,
    pub normal: Vec3,
}

impl Separation {
    /// From the nearest point of a surface.
    pub fn along(offset: Vec3, otherwise: Vec3) -> Self {
        Self { distance: offset.length(), normal: offset.normalize_or(otherwise) }
    }

    /// Of a box round the origin.
    pub fn from_box(half_size: Vec3, point: Vec3) -> Self {
        let beyond = point.abs() - half_size;
        let axis = beyond.max_position();
        let face = Self { distance: beyond[axis], normal: Vec3::AXES[axis] * point[axis].signum() };
        if face.distance > 0.0 { Self::along(beyond.max(Vec3::ZERO) * point.signum(), face.normal) } else { face }
    }
}

impl Solid {
    /// A point that is less than `skin` behind a triangle is inside it. One that is further is outside its back.
    pub(crate) fn separation(&self, point: Vec3, skin: f32) -> Separation {
        let middle = Vec3::from(self.bounds.min.midpoint(self.bounds.max));
        match &self.shape {
            Shape::Block => Separation::from_box(0.5 * Vec3::from(self.bounds.size()), point - middle),
            Shape::Triangle(corners) => from_triangle(*corners, point, skin),
            Shape::Hull(points) => match convex::nearest(points, point) {
                Some(nearest) => Separation::along(point - nearest, Vec3::Y),
                None => way_out(points, point, (point - middle).normalize_or(Vec3::Y)),
            },
        }
    }
}

fn from_triangle([a, b, c]: [Vec3; 3], point: Vec3, skin: f32) -> Separation {
    let front = (c - a).cross(b - a).normalize_or_zero();
    let edges = [[a, b], [b, c], [c, a]];
    if edges.iter().all(|&[from, to]| (point - from).cross(to - from).dot(front) >= 0.0) && front != Vec3::ZERO {
        let height = (point - a).dot(front);
        let side = if height < -skin { -1.0 } else { 1.0 };
        return Separation { distance: height * side, normal: front * side };
    }
    let offsets = edges.map(|[from, to]| {
        let along = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
        point - from.lerp(to, along.clamp(0.0, 1.0))
    });
    let nearest = offsets.into_iter().min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    Separation::along(nearest.unwrap_or_default(), front)
}

/// The shortest of a few ways out of a hull, whose faces are not known: along each axis, or away from its middle.
fn way_out(points: &[Vec3], point: Vec3, outward: Vec3) -> Separation {
    let along = |normal: Vec3| Separation {
        distance: (point - convex::furthest(points, normal.as_dvec3())).dot(normal),
        normal,
    };
    let by_axes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(along);
    by_axes.fold(along(outward), |best, way| if way.distance > best.distance { way } else { best })
}
