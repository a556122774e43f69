//! What a pipe must go round, as plain data.

use std::f32::consts::{PI, TAU};
use std::hash::{Hash, Hasher};

use glam::{Affine3A, Vec2, Vec3, Vec3A};
use rustc_hash::FxHasher;
use splineworks_mesh::scale_of;
use splineworks_path::{Bounds, Problem, Result, SegmentedPath};

use super::convex;
use crate::pipe::Pipe;

const MAX_SOLIDS: usize = 2_000_000;
/// A pipe that would need more gets larger ones.
const MAX_PIPE_BOXES: f32 = 100_000.0;
/// Corners are rounded to this part of a metre, so that a room gives the same pipes wherever it stands.
const GRID: f32 = 4096.0;
const ROUND_SIDES: usize = 16;

/// A collider, in its own space.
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
    /// Three corners for each, clockwise from the front.
    Triangles(&'a [Vec3]),
    /// A vertex to the metre, row by row, centred on the origin.
    Heights {
        width: usize,
        heights: &'a [f32],
    },
    /// All that is behind a plane.
    Ground {
        normal: Vec3,
        distance: f32,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Form {
    /// It fills its bounds.
    Block,
    Hull(Box<[Vec3]>),
    Sheet([Vec3; 3]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Pipes can end on it, and be fixed to it.
    Surface,
    Obstacle,
    /// A pipe of a fill, by its number.
    Pipe(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Solid {
    pub bounds: Bounds,
    pub role: Role,
    pub(super) form: Form,
}

impl Solid {
    pub fn block(bounds: Bounds, role: Role) -> Self {
        Self { bounds, role, form: Form::Block }
    }

    /// What an exact test against it costs, in steps of a search.
    #[inline]
    pub(super) fn effort(&self) -> usize {
        match &self.form {
            Form::Block => 0,
            Form::Hull(points) => 8 + points.len() / 12,
            Form::Sheet(_) => 8,
        }
    }

    #[inline]
    pub fn touches(&self, bounds: &Bounds) -> bool {
        self.bounds.touches(bounds)
            && match &self.form {
                Form::Block => true,
                Form::Hull(points) => convex::touches(points, bounds),
                Form::Sheet(corners) => convex::touches(corners, bounds),
            }
    }
}

/// Gathers what lies within a region.
pub struct Solids {
    pub(super) region: Bounds,
    pub(super) all: Vec<Solid>,
}

impl Solids {
    pub fn within(region: Bounds) -> Self {
        Self { region, all: Vec::new() }
    }

    pub fn region(&self) -> Bounds {
        self.region
    }

    /// The same in whatever order they were added.
    pub fn fingerprint(&self) -> u64 {
        let print = |Solid { bounds, role, form }: &Solid| {
            let (mut hasher, ends) = (FxHasher::default(), [bounds.min.into(), bounds.max.into()]);
            let points: &[Vec3] = match form {
                Form::Block => &ends,
                Form::Hull(points) => points,
                Form::Sheet(corners) => corners,
            };
            (bytemuck::cast_slice::<_, u8>(points), role).hash(&mut hasher);
            hasher.finish()
        };
        self.all.iter().map(print).fold(0, u64::wrapping_add)
    }

    pub fn add(&mut self, collider: Collider, transform: Affine3A, role: Role) -> Result<()> {
        let placed = |point: Vec3| (transform.transform_point3(point) * GRID).round() / GRID + 0.0;
        let corners = |half: Vec3| {
            (0..8).map(move |bits| half * Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 })))
        };
        match collider {
            // Scaled to nothing, these have no inside.
            Collider::Heights { .. } | Collider::Ground { .. } if !transform.matrix3.determinant().is_normal() => {
                Ok(())
            }
            Collider::Box { half_size } => self.add_hull(corners(half_size).map(placed).collect(), role),
            Collider::Round { radius, half_height, is_rounded } => {
                self.add_hull(round(radius, half_height, is_rounded).map(placed).collect(), role)
            }
            Collider::Hull(points) => self.add_hull(points.iter().copied().map(placed).collect(), role),
            Collider::Triangles(corners) => {
                corners.as_chunks().0.iter().try_for_each(|corners| self.add_sheet(corners.map(placed), role))
            }
            Collider::Heights { width, heights } => {
                let middle = 0.5 * (Vec2::new(width as f32, (heights.len() / width.max(1)) as f32) - 1.0);
                let to_own = transform.inverse();
                let seen = corners(0.5 * Vec3::from(self.region.size())).map(|corner| {
                    let own = to_own.transform_point3(Vec3::from(self.region.min.midpoint(self.region.max)) + corner);
                    Vec2::new(own.x, own.z) + middle
                });
                let [low, high] = seen.fold([Vec2::MAX, Vec2::MIN], |[low, high], at| [low.min(at), high.max(at)]);
                let (low, high) = (low.as_usizevec2(), (high + 1.0).min(2.0 * middle).as_usizevec2());
                let vertex = |[x, z]: [usize; 2]| {
                    placed(Vec3::new(x as f32 - middle.x, heights[z * width + x], z as f32 - middle.y))
                };
                let cells = (low.y..high.y).flat_map(|z| (low.x..high.x).map(move |x| [x, z]));
                let halves = cells
                    .flat_map(|[x, z]| [[[x, z], [x + 1, z], [x, z + 1]], [[x + 1, z], [x + 1, z + 1], [x, z + 1]]]);
                { halves }.try_for_each(|half| self.add_sheet(half.map(vertex), role))
            }
            Collider::Ground { normal, distance } => {
                let middle = transform.inverse().transform_point3a(self.region.min.midpoint(self.region.max));
                let (normal, reach) = (normal.normalize_or(Vec3::Y), self.region.size().length() / scale_of(transform));
                let (height, (x, z)) = (normal.dot(middle.into()) - distance, normal.any_orthonormal_pair());
                let (foot, depth) = (Vec3::from(middle) - normal * height, reach + (-height).max(0.0));
                let slab =
                    corners(Vec3::ONE).map(|at| foot + (x * at.x + z * at.z) * reach + normal * at.y.min(0.0) * depth);
                self.add_hull(slab.map(placed).collect(), role)
            }
        }
    }

    /// Small boxes along a pipe, but for those that `is_spared` picks.
    pub fn add_pipe(
        &mut self,
        pipe: &Pipe,
        spline_path: &SegmentedPath,
        transform: Affine3A,
        is_spared: impl Fn(&Bounds) -> bool,
    ) -> Result<()> {
        let radius = pipe.reach().map_or(f32::NAN, |reach| reach * scale_of(transform));
        let lines =
            spline_path.centre_lines().into_iter().map(|line| line.map(|end| transform.transform_point3a(end.into())));
        let lines: Vec<_> =
            lines.filter(|&[from, to]| self.region.touches(&Bounds::around(from, to, radius))).collect();
        let most_steps = (MAX_PIPE_BOXES / lines.len() as f32).floor().clamp(1.0, 1e4);
        for [from, to] in lines {
            let steps = (from.distance(to) / (2.0 * radius).max(0.2)).ceil().clamp(1.0, most_steps);
            let at = |step: u32| from.lerp(to, step as f32 / steps);
            let boxes = (0..steps as u32).map(|step| Bounds::around(at(step), at(step + 1), radius));
            boxes
                .filter(|bounds| !is_spared(bounds))
                .try_for_each(|bounds| self.push(Solid::block(bounds, Role::Obstacle)))?;
        }
        Ok(())
    }

    fn add_hull(&mut self, points: Box<[Vec3]>, role: Role) -> Result<()> {
        let Some(bounds) = bounds_of(&points) else { return Ok(()) };
        let corner = |&point: &Vec3| {
            let [is_low, is_high] = [bounds.min, bounds.max].map(|side| Vec3A::from(point).cmpeq(side));
            if (is_low | is_high).all() { 1 << is_high.bitmask() } else { 0 }
        };
        let is_block = points.iter().map(corner).fold(0, |corners, corner| corners | corner) == u8::MAX;
        self.push(Solid { bounds, role, form: if is_block { Form::Block } else { Form::Hull(points) } })
    }

    fn add_sheet(&mut self, corners: [Vec3; 3], role: Role) -> Result<()> {
        bounds_of(&corners).map_or(Ok(()), |bounds| self.push(Solid { bounds, role, form: Form::Sheet(corners) }))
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

/// None unless all are finite.
fn bounds_of(points: &[Vec3]) -> Option<Bounds> {
    let mut bounds = Bounds::EMPTY;
    points.iter().for_each(|&point| bounds.include(point.into()));
    points.iter().all(|point| point.is_finite()).then_some(bounds)
}

/// Points whose hull just holds a round shape.
fn round(radius: f32, half_height: f32, is_rounded: bool) -> impl Iterator<Item = Vec3> {
    let (half_step, cap) = (PI / ROUND_SIDES as f32, if is_rounded { radius } else { 0.0 });
    let outside =
        move |step: usize| Vec2::from_angle(half_step + TAU * step as f32 / ROUND_SIDES as f32) / half_step.cos();
    let rims =
        (0..if is_rounded { ROUND_SIDES / 4 } else { 1 }).map(move |step| outside(step) * Vec2::new(radius, cap));
    rims.flat_map(move |rim| [1.0, -1.0].map(|side| Vec2::new(rim.x, side * (half_height - cap + rim.y)))).flat_map(
        move |rim| {
            (0..ROUND_SIDES).map(outside).map(move |across| Vec3::new(across.x * rim.x, rim.y, across.y * rim.x))
        },
    )
}
