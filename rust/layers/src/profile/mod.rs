//! The outline of a cross-section, cleaned and checked.

mod boundary;
mod cap;
mod matching;

use std::f32::consts::TAU;
use std::sync::Arc;

use boundary::Loop;
use glam::Vec2;
pub(crate) use matching::Matched;
use splineworks_mesh::{Corner, MaterialId, Section, VMap, content};
use splineworks_path::{Interval, Problem, Result, problem};

use crate::sweep::{Cap, CrossSection, Morphing, SectionSurface, UvRules};

/// Checking for crossings compares every two edges.
const MAX_POINTS: usize = 4096;
/// The rounding error of a profile's points: this fraction of its size, and at least this many metres.
const RELATIVE_EPSILON: f32 = 1e-6;
const MIN_EPSILON: f32 = 1e-9;

/// A profile as the user drew it: x is right and y is up, looking along the path.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outline {
    pub polygon: Vec<Vec2>,
    pub holes: Vec<Vec<Vec2>>,
    pub is_open: bool,
}

content!(Outline { polygon, holes, is_open });

#[derive(Clone, Debug)]
pub struct Profile {
    points: Vec<Vec2>,
    /// Each runs with the outside on its right.
    contours: Vec<Loop>,
    is_open: bool,
    /// Clockwise.
    cap: Vec<[u32; 3]>,
}

/// How a profile is to be drawn.
#[derive(Clone, Copy)]
pub struct SectionStyle {
    pub material: MaterialId,
    pub uv: UvRules,
    pub v: VMap,
    /// Corners whose turn has a smaller cosine are hard edges.
    pub hard_cos: f32,
    pub mirror: bool,
    pub flip: bool,
}

impl SectionStyle {
    fn sided(&self, points: &[Vec2]) -> Vec<Vec2> {
        let side = Vec2::new(if self.mirror { -1.0 } else { 1.0 }, 1.0);
        points.iter().map(|&point| point * side).collect()
    }
}

impl Matched {
    /// The section has its first shape and its last at the ends of `range`.
    pub fn shape(self, style: &SectionStyle, range: Interval) -> CrossSection {
        let last = style.sided(&self.last);
        let shape = self
            .first
            .shape_by(style, |first, strips| Section::morphing([first, &last], strips, style.hard_cos, range));
        let is_reversed = style.mirror != style.flip;
        let facing = move |[a, b, c]: [u32; 3]| if is_reversed { [a, c, b] } else { [a, b, c] };
        let cap_at = Box::new(move |weight| self.cap_at(weight).into_iter().map(facing).collect());
        shape.morphing(Morphing { last, cap_at })
    }
}

#[derive(Clone, Copy)]
struct ContourPoint {
    /// The index that the user knows the point by, for messages.
    index: usize,
    position: Vec2,
}

type Contour = Vec<ContourPoint>;

fn numbered(points: &[Vec2]) -> Contour {
    points.iter().enumerate().map(|(index, &position)| ContourPoint { index, position }).collect()
}

impl Profile {
    pub fn new(outline: &Outline) -> Result<Self> {
        let holes = if outline.is_open { &[][..] } else { &outline.holes[..] };
        let given = || std::iter::once(&outline.polygon).chain(holes);
        let count: usize = given().map(|points| points.len().max(1)).sum();
        if count > MAX_POINTS {
            return Err(Problem::new(format!("The profile has {count} points, over the limit of {MAX_POINTS}.")));
        }
        let mut contours = given()
            .enumerate()
            .map(|(index, points)| clean(points, index, outline.is_open))
            .collect::<Result<Vec<_>>>()?;
        for (index, contour) in contours.iter_mut().enumerate() {
            if outline.is_open {
                // Drawn from left to right, an open profile faces up.
                contour.reverse();
            } else if (signed_area(contour.iter().map(|point| point.position)) > 0.0) != (index == 0) {
                contour[1..].reverse();
            }
        }
        let points: Vec<Vec2> = contours.iter().flatten().map(|point| point.position).collect();
        if outline.is_open {
            return Ok(Self {
                contours: vec![(0..points.len() as u32).collect()],
                points,
                is_open: true,
                cap: Vec::new(),
            });
        }
        let contours = boundary::loops(&points, &contours)?;
        if contours.is_empty() {
            return Err(Problem::new("The profile's holes leave nothing of it."));
        }
        Ok(Self { cap: cap::triangulate(&points, &contours)?, points, contours, is_open: false })
    }

    /// A regular polygon, solid unless it has a `bore`. It starts at the bottom, where its texture's seam shows least.
    pub fn round(radius: f32, bore: f32, sides: usize) -> Self {
        let mut points: Vec<Vec2> = unit_circle(sides).map(|point| point * radius).collect();
        let count = sides as u32;
        let mut contours = vec![(0..sides as u32).collect()];
        let cap = if bore > 0.0 {
            points.extend_from_within(..);
            points[sides + 1..].reverse();
            for point in &mut points[sides..] {
                *point *= bore / radius;
            }
            contours.push((count..2 * count).collect());
            let inner = |side: u32| count + (count - side) % count;
            (0..count)
                .flat_map(|side| {
                    [[side, inner(side), (side + 1) % count], [inner(side), inner(side + 1), (side + 1) % count]]
                })
                .collect()
        } else {
            (1..count - 1).map(|side| [0, side + 1, side]).collect()
        };
        Self { points, contours, is_open: false, cap }
    }

    pub fn shape(&self, style: &SectionStyle) -> CrossSection {
        self.shape_by(style, |points, strips| Section::new(points, strips, style.hard_cos))
    }

    fn shape_by(&self, style: &SectionStyle, section: impl Fn(&[Vec2], &[Vec<Corner>]) -> Section) -> CrossSection {
        let points = style.sided(&self.points);
        let reversed = style.mirror != style.flip;
        let strips: Vec<Vec<Corner>> =
            self.contours.iter().map(|contour| self.strip(contour, &style.uv, reversed)).collect();
        let surface =
            SectionSurface { section: Arc::new(section(&points, &strips)), material: style.material, v: style.v };
        let cap = (!self.is_open).then(|| {
            let reach = points.iter().map(|point| point.abs().max_element()).fold(0.0, f32::max);
            let (uv_scale, uv_offset) = style.uv.on_cap(reach, self.perimeter());
            let triangles = self.cap.iter().map(|&[a, b, c]| if reversed { [a, c, b] } else { [a, b, c] }).collect();
            Cap { triangles, material: style.material, uv_scale, uv_offset }
        });
        CrossSection::new(points, vec![surface], cap)
    }

    /// The outer contour first. A closed one runs counter-clockwise, and its holes the other way.
    pub fn contours(&self) -> impl Iterator<Item = Vec<Vec2>> {
        self.contours.iter().map(|contour| contour.iter().map(|&point| self.points[point as usize]).collect())
    }

    /// Of the outer contour.
    pub fn perimeter(&self) -> f32 {
        let contour = &self.contours[0];
        let numbers = contour.iter().copied().chain((!self.is_open).then_some(contour[0]));
        Corner::measured(&self.points, numbers, |around| around).last().map_or(0.0, |corner| corner.u)
    }

    fn strip(&self, contour: &Loop, uv: &UvRules, reversed: bool) -> Vec<Corner> {
        let numbers = contour.iter().copied().chain((!self.is_open).then_some(contour[0]));
        let mut strip = Corner::measured(&self.points, numbers, |around| around);
        let around = strip[strip.len() - 1].u;
        for corner in &mut strip {
            corner.u = uv.u(if self.is_open { around - corner.u } else { corner.u }, around);
        }
        if reversed {
            strip.reverse();
        }
        strip
    }
}

/// Triangulates a counter-clockwise outline, keeping every one of its points.
pub(crate) fn cap_of(points: &[Vec2]) -> Result<Vec<[u32; 3]>> {
    let loops = boundary::loops(points, &[numbered(points)])?;
    if loops.len() != 1 || loops[0].len() != points.len() {
        return Err(Problem::new("The outline touches itself."));
    }
    cap::triangulate(points, &loops)
}

impl Outline {
    /// The corners of the triangles that fill it.
    pub fn filling(&self) -> Result<Vec<Vec2>> {
        let profile = Profile::new(self)?;
        Ok(profile.cap.as_flattened().iter().map(|&point| profile.points[point as usize]).collect())
    }
}

/// Counter-clockwise from the bottom.
pub fn unit_circle(sides: usize) -> impl Iterator<Item = Vec2> {
    let step = glam::DVec2::from_angle(f64::from(TAU) / sides as f64);
    std::iter::successors(Some(glam::DVec2::NEG_Y), move |&point| Some(step.rotate(point)))
        .take(sides)
        .map(|point| point.as_vec2())
}

fn contour_name(index: usize) -> String {
    if index == 0 { "the profile's polygon".into() } else { format!("the profile's hole {}", index - 1) }
}

/// Drops repeated points. If closed, also drops those in the middle of a straight side, which the cap would skip.
fn clean(points: &[Vec2], index: usize, is_open: bool) -> Result<Contour> {
    if let Some(bad) = points.iter().position(|point| problem::finite("", &point.to_array()).is_err()) {
        return Err(Problem::new(format!(
            "Point {bad} of {} is not finite (NaN or infinity), or is absurdly far.",
            contour_name(index)
        )));
    }
    let epsilon = epsilon(points);
    let mut contour = numbered(points);
    contour.dedup_by(|a, b| a.position.distance(b.position) <= 4.0 * epsilon);
    if !is_open {
        while contour.len() > 1 && contour[0].position.distance(contour[contour.len() - 1].position) <= 4.0 * epsilon {
            contour.pop();
        }
        let mut corner = 0;
        while corner < contour.len() && contour.len() > 2 {
            let [before, here, after] =
                [contour.len() - 1, 0, 1].map(|step| contour[(corner + step) % contour.len()].position);
            if lies_between(here, [before, after], epsilon) {
                contour.remove(corner);
            } else {
                corner += 1;
            }
        }
    }
    let (needed, needs) =
        if is_open { (2, "two distinct points") } else { (3, "three distinct points that are not in one line") };
    if contour.len() < needed {
        return Err(Problem::new(format!(
            "There is too little in {}: it needs at least {needs}.",
            contour_name(index)
        )));
    }
    Ok(contour)
}

/// How far rounding may have moved these points.
fn epsilon(points: &[Vec2]) -> f32 {
    MIN_EPSILON + RELATIVE_EPSILON * points.iter().map(|point| point.abs().max_element()).fold(0.0, f32::max)
}

fn lies_between(point: Vec2, [from, to]: [Vec2; 2], epsilon: f32) -> bool {
    let side = to - from;
    (point - from).dot(to - point) > 0.0 && side.perp_dot(point - from).abs() <= epsilon * side.length()
}

/// The shoelace formula: positive for a counter-clockwise polygon.
fn signed_area(points: impl Iterator<Item = Vec2> + Clone) -> f64 {
    0.5 * points.clone().zip(points.cycle().skip(1)).map(|(a, b)| a.as_dvec2().perp_dot(b.as_dvec2())).sum::<f64>()
}
