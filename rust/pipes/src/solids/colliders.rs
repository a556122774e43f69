//! Turns colliders and other pipes into the convex solids that routes and cables are tested against.

use std::f32::consts::{PI, TAU};
use std::hash::{Hash, Hasher};

use glam::{Affine3A, Vec2, Vec3, Vec3A};
use rustc_hash::FxHasher;
use splineworks_mesh::scale_of;
use splineworks_path::{Bounds, Problem, Result, SegmentedPath};

use super::{Shape, Solid, SolidRole};
use crate::pipe::Pipe;

const MAX_SOLIDS: usize = 2_000_000;
/// A pipe that would need more boxes than this gets longer ones.
const MAX_PIPE_BOXES: f32 = 100_000.0;
/// Corners are snapped to this many steps a metre, so that a room gives the same pipes wherever it stands.
const GRID: f32 = 4096.0;
const ROUND_SIDES: usize = 16;

/// A collider, in its own space.
#[derive(Clone, Copy)]
pub enum Collider<'a> {
    Box {
        half_size: Vec3,
    },
    /// Along Y. A cylinder, or with rounded ends a capsule or a sphere.
    Round {
        radius: f32,
        half_height: f32,
        is_rounded: bool,
    },
    Hull(&'a [Vec3]),
    /// Three corners for each triangle, clockwise from the front.
    Triangles(&'a [Vec3]),
    /// A height map with vertices a metre apart, row by row, centred on the origin.
    Heights {
        width: usize,
        heights: &'a [f32],
    },
    /// The half-space behind a plane.
    Ground {
        normal: Vec3,
        distance: f32,
    },
}

/// Gathers the solids that touch a region, and drops the rest.
pub struct Solids {
    region: Bounds,
    pub(crate) all: Vec<Solid>,
}

impl Solids {
    pub fn within(region: Bounds) -> Self {
        Self { region, all: Vec::new() }
    }

    pub fn region(&self) -> Bounds {
        self.region
    }

    /// A hash that does not depend on the order in which the solids were added.
    pub fn fingerprint(&self) -> u64 {
        let hash = |Solid { bounds, role, shape }: &Solid| {
            let mut hasher = FxHasher::default();
            let ends = [bounds.min.into(), bounds.max.into()];
            let points: &[Vec3] = match shape {
                Shape::Block => &ends,
                Shape::Hull(points) => points,
                Shape::Triangle(corners) => corners,
            };
            (bytemuck::cast_slice::<_, u8>(points), role).hash(&mut hasher);
            hasher.finish()
        };
        self.all.iter().map(hash).fold(0, u64::wrapping_add)
    }

    pub fn add(&mut self, collider: Collider, transform: Affine3A, role: SolidRole) -> Result<()> {
        let placed = |point: Vec3| snapped(transform, point);
        match collider {
            // These need the inverse transform, and have no inside when scaled to nothing.
            Collider::Heights { .. } | Collider::Ground { .. } if !transform.matrix3.determinant().is_normal() => {
                Ok(())
            }
            Collider::Box { half_size } => self.add_hull(box_corners(half_size).map(placed).collect(), role),
            Collider::Round { radius, half_height, is_rounded } => {
                self.add_hull(round_hull(radius, half_height, is_rounded).map(placed).collect(), role)
            }
            Collider::Hull(points) => self.add_hull(points.iter().copied().map(placed).collect(), role),
            Collider::Triangles(corners) => {
                for triangle in corners.as_chunks().0 {
                    self.add_triangle(triangle.map(placed), role)?;
                }
                Ok(())
            }
            Collider::Heights { width, heights } => self.add_height_map(width, heights, transform, role),
            Collider::Ground { normal, distance } => self.add_half_space(normal, distance, transform, role),
        }
    }

    /// Adds two triangles for each cell that lies under the region.
    fn add_height_map(&mut self, width: usize, heights: &[f32], transform: Affine3A, role: SolidRole) -> Result<()> {
        let middle = 0.5 * (Vec2::new(width as f32, (heights.len() / width.max(1)) as f32) - 1.0);
        let to_local = transform.inverse();
        let mut low = Vec2::MAX;
        let mut high = Vec2::MIN;
        for corner in box_corners(0.5 * Vec3::from(self.region.size())) {
            let local = to_local.transform_point3(Vec3::from(self.region.min.midpoint(self.region.max)) + corner);
            let in_cells = Vec2::new(local.x, local.z) + middle;
            low = low.min(in_cells);
            high = high.max(in_cells);
        }
        let first = low.as_usizevec2();
        let end = (high + 1.0).min(2.0 * middle).as_usizevec2();
        let vertex = |x: usize, z: usize| {
            snapped(transform, Vec3::new(x as f32 - middle.x, heights[z * width + x], z as f32 - middle.y))
        };
        for z in first.y..end.y {
            for x in first.x..end.x {
                self.add_triangle([vertex(x, z), vertex(x + 1, z), vertex(x, z + 1)], role)?;
                self.add_triangle([vertex(x + 1, z), vertex(x + 1, z + 1), vertex(x, z + 1)], role)?;
            }
        }
        Ok(())
    }

    /// Adds a slab that is large enough to stand for the half-space throughout the region.
    fn add_half_space(&mut self, normal: Vec3, distance: f32, transform: Affine3A, role: SolidRole) -> Result<()> {
        let middle = transform.inverse().transform_point3a(self.region.min.midpoint(self.region.max));
        let normal = normal.normalize_or(Vec3::Y);
        let reach = self.region.size().length() / scale_of(transform);
        let height = normal.dot(middle.into()) - distance;
        let (x, z) = normal.any_orthonormal_pair();
        let foot = Vec3::from(middle) - normal * height;
        let depth = reach + (-height).max(0.0);
        let slab =
            box_corners(Vec3::ONE).map(|at| foot + (x * at.x + z * at.z) * reach + normal * at.y.min(0.0) * depth);
        self.add_hull(slab.map(|corner| snapped(transform, corner)).collect(), role)
    }

    /// Adds a row of small boxes along a pipe, leaving out those that `is_skipped` picks.
    pub fn add_pipe(
        &mut self,
        pipe: &Pipe,
        spline_path: &SegmentedPath,
        transform: Affine3A,
        is_skipped: impl Fn(&Bounds) -> bool,
    ) -> Result<()> {
        let radius = pipe.reach().map_or(f32::NAN, |reach| reach * scale_of(transform));
        let lines =
            spline_path.centre_lines().into_iter().map(|line| line.map(|end| transform.transform_point3a(end.into())));
        let lines: Vec<_> =
            lines.filter(|&[from, to]| self.region.touches(&Bounds::around(from, to, radius))).collect();
        let max_steps = (MAX_PIPE_BOXES / lines.len() as f32).floor().clamp(1.0, 1e4);
        for [from, to] in lines {
            let steps = (from.distance(to) / (2.0 * radius).max(0.2)).ceil().clamp(1.0, max_steps);
            let at = |step: u32| from.lerp(to, step as f32 / steps);
            for step in 0..steps as u32 {
                let bounds = Bounds::around(at(step), at(step + 1), radius);
                if !is_skipped(&bounds) {
                    self.push(Solid::block(bounds, SolidRole::Obstacle))?;
                }
            }
        }
        Ok(())
    }

    fn add_hull(&mut self, points: Box<[Vec3]>, role: SolidRole) -> Result<()> {
        let Some(bounds) = bounds_of(&points) else { return Ok(()) };
        // A hull with a point at all eight corners of its bounds is a block, which needs no exact test.
        let corner_bit = |&point: &Vec3| {
            let [is_low, is_high] = [bounds.min, bounds.max].map(|side| Vec3A::from(point).cmpeq(side));
            if (is_low | is_high).all() { 1 << is_high.bitmask() } else { 0 }
        };
        let is_block = points.iter().map(corner_bit).fold(0, |bits, bit| bits | bit) == u8::MAX;
        self.push(Solid { bounds, role, shape: if is_block { Shape::Block } else { Shape::Hull(points) } })
    }

    fn add_triangle(&mut self, corners: [Vec3; 3], role: SolidRole) -> Result<()> {
        let Some(bounds) = bounds_of(&corners) else { return Ok(()) };
        self.push(Solid { bounds, role, shape: Shape::Triangle(corners) })
    }

    fn push(&mut self, solid: Solid) -> Result<()> {
        if self.all.len() == MAX_SOLIDS {
            return Err(Problem::new(format!("there are over {MAX_SOLIDS} shapes and triangles to go round.")));
        }
        if solid.bounds.touches(&self.region) {
            let wide = Bounds { min: self.region.min - 1.0, max: self.region.max + 1.0 };
            let bounds = Bounds { min: solid.bounds.min.max(wide.min), max: solid.bounds.max.min(wide.max) };
            self.all.push(Solid { bounds, ..solid });
        }
        Ok(())
    }
}

/// Transforms a point and snaps it to the grid. Adding zero turns -0.0 into 0.0, so that equal points hash alike.
fn snapped(transform: Affine3A, point: Vec3) -> Vec3 {
    (transform.transform_point3(point) * GRID).round() / GRID + 0.0
}

fn box_corners(half_size: Vec3) -> impl Iterator<Item = Vec3> {
    (0..8).map(move |bits| half_size * Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 })))
}

/// None unless every point is finite.
fn bounds_of(points: &[Vec3]) -> Option<Bounds> {
    let mut bounds = Bounds::EMPTY;
    for &point in points {
        bounds.include(point.into());
    }
    points.iter().all(|point| point.is_finite()).then_some(bounds)
}

/// Rings of points whose hull circumscribes a cylinder, a capsule or a sphere.
fn round_hull(radius: f32, half_height: f32, is_rounded: bool) -> impl Iterator<Item = Vec3> {
    let half_step = PI / ROUND_SIDES as f32;
    let cap_height = if is_rounded { radius } else { 0.0 };
    let rings_per_cap = if is_rounded { ROUND_SIDES / 4 } else { 1 };
    // A corner of the polygon that circumscribes the unit circle.
    let corner =
        move |step: usize| Vec2::from_angle(half_step + TAU * step as f32 / ROUND_SIDES as f32) / half_step.cos();
    // Each ring's radius is in `x`, and its height in `y`.
    let cap = (0..rings_per_cap).map(move |step| corner(step) * Vec2::new(radius, cap_height));
    let rings =
        cap.flat_map(move |ring| [1.0, -1.0].map(|side| Vec2::new(ring.x, side * (half_height - cap_height + ring.y))));
    rings.flat_map(move |ring| {
        (0..ROUND_SIDES).map(corner).map(move |across| Vec3::new(across.x * ring.x, ring.y, across.y * ring.x))
    })
}
