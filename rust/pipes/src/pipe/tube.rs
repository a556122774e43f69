//! A pipe's cross-section, round or a duct's, and the outlines that its fittings follow.

use std::sync::Arc;

use glam::Vec2;
use splineworks_layers::{Outline, Profile};
use splineworks_mesh::{MaterialId, PipeSection};
use splineworks_path::{MAX_SIZE, Result, Warnings, convex_hull, problem};

use super::Pipe;
use super::fittings::SLEEVE;
use super::strands::Looseness;
use super::tolerances::{MIN_FEATURE, MIN_LENGTH};
use crate::pieces::PieceSet;

/// A duct's fittings are as heavy as those of a pipe whose radius is this fraction of the duct's narrower side.
const DUCT_FITTING_RADIUS: f32 = 0.2;
/// A corner of an offset outline moves at most this many times as far as its sides do.
const MAX_MITRE: f32 = 3.0;
/// The most corners that the outline of a duct's fittings has, and the most voids.
const MAX_CORNERS: usize = 64;
const MAX_VOIDS: usize = 8;

/// The cross-section's settings, clamped to what can be built.
pub(crate) struct Tube {
    /// To the furthest corner.
    pub radius: f32,
    /// Round the generated fittings.
    pub sides: usize,
    pub profile: Profile,
    pub perimeter: f32,
    /// The cosine of the least turn that is shaded as an edge, round the profile.
    pub hard_cos: f32,
    pub section: Arc<PipeSection>,
    pub material: MaterialId,
    /// Where each pipe of the bundle lies in the frame, from one side to the other.
    pub strands: Vec<Vec2>,
    pub looseness: Looseness,
    pub pieces: Arc<PieceSet>,
}

impl Tube {
    /// From the centre line to the outside of the bundle.
    pub fn reach(&self) -> f32 {
        self.radius + self.strands[0].length() + self.looseness.play.length()
    }

    /// The radius of a round pipe whose fittings are as heavy.
    pub fn fitting_radius(&self) -> f32 {
        self.radius * fitting_radius(&self.section)
    }
}

impl Pipe {
    /// A kit's pieces have their own shape.
    pub(super) fn duct(&self) -> Option<&Outline> {
        self.profile.as_ref().filter(|_| self.kit.pieces.is_empty() || self.kit.piece_set().is_empty())
    }

    /// To the furthest corner of one pipe.
    pub fn checked_radius(&self) -> Result<f64> {
        let furthest = |outline: &Outline| outline.polygon.iter().map(|point| point.length()).fold(0.0, f32::max);
        match self.duct().map(furthest) {
            // A profile that is not sound is refused by name when it is built.
            Some(radius) => Ok(f64::from(radius.max(MIN_LENGTH)).min(MAX_SIZE)),
            None => problem::positive("radius", self.radius),
        }
    }

    pub(crate) fn tube(&self, warnings: &mut Warnings) -> Result<Tube> {
        let (radius, pieces) = (self.checked_radius()?, self.kit.piece_set());
        let mut wall = warnings.clamp("wall_thickness", self.wall_thickness, 0.0, MAX_SIZE)?;
        let (mut sides, mut material) = (self.sides(warnings)?, self.material);
        warnings.extend(&pieces.warnings);
        if let Some((port, own_material)) = pieces.sample {
            sides = port.seam.symmetry.clamp(3, super::MAX_SIDES as usize).max(4 * usize::from(port.seam.symmetry < 3));
            if material == MaterialId::default() {
                material = own_material;
            }
            if wall == 0.0 && port.bore > 0.0 {
                wall = radius * f64::from(1.0 - port.bore / port.radius);
            }
            if self.profile.is_some() {
                warnings.warn("profile is ignored, because the kit's pieces have their own shape.");
            }
        }
        let (profile, is_round) = match self.duct() {
            Some(outline) => (duct_profile(outline, wall as f32, warnings)?, false),
            None => (Profile::round(radius as f32, bore(radius, wall, warnings) as f32, sides), true),
        };
        let is_open = self.duct().is_some_and(|outline| outline.is_open);
        let section = Arc::new(section_of(&profile, radius as f32, is_round, is_open));
        let smooth_degrees =
            if is_round { 180.0 } else { warnings.clamp("smooth_degrees", self.smooth_degrees, 0.0, 180.0)? };
        let (strands, looseness) = self.strands(warnings)?;
        Ok(Tube {
            hard_cos: smooth_degrees.to_radians().cos() as f32,
            radius: radius as f32,
            sides,
            perimeter: profile.perimeter(),
            profile,
            section,
            material,
            strands,
            looseness,
            pieces,
        })
    }
}

/// Zero if the pipe is solid.
fn bore(radius: f64, wall: f64, warnings: &mut Warnings) -> f64 {
    let has_bore = wall < radius * 0.999;
    if !has_bore {
        warnings.warn(format!("wall_thickness ({wall}) leaves no bore in a radius of {radius}; the pipe is solid."));
    }
    if wall > 0.0 && has_bore { radius - wall.max(MIN_FEATURE * radius) } else { 0.0 }
}

fn duct_profile(outline: &Outline, wall: f32, warnings: &mut Warnings) -> Result<Profile> {
    let profile = Profile::new(outline)?;
    if wall == 0.0 {
        return Ok(profile);
    }
    let outside = profile.contours().next().unwrap_or_default();
    let inside = offset(&outside, -wall);
    let keeps_its_sides = sides_of(&outside).zip(sides_of(&inside)).all(|([a, b], [c, d])| (b - a).dot(d - c) > 0.0);
    if outline.is_open || !outline.holes.is_empty() {
        warnings.warn("wall_thickness is ignored, because the profile is open or has holes of its own.");
    } else if keeps_its_sides && let Ok(hollow) = Profile::new(&Outline { holes: vec![inside], ..outline.clone() }) {
        return Ok(hollow);
    } else {
        warnings.warn(format!("wall_thickness ({wall}) leaves no bore in the profile; the pipe is solid."));
    }
    Ok(profile)
}

fn section_of(profile: &Profile, radius: f32, is_round: bool, is_open: bool) -> PipeSection {
    let mut contours = profile.contours().map(|contour| Vec::from_iter(contour.iter().map(|&point| point / radius)));
    let outline = contours.next().unwrap_or_default();
    if is_round {
        let voids = contours.map(|bore| vec![outline.iter().map(|&corner| corner * bore[0].length()).collect()]).next();
        return PipeSection { voids: voids.unwrap_or_default(), outside: outline, is_round };
    }
    let mut outside = hull(&outline);
    if outside.len() < 3 {
        // A flat sheet gets a little depth.
        outside = hull(
            &[Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y]
                .map(|step| outline.iter().map(move |point| point + 0.05 * step))
                .into_iter()
                .flatten()
                .collect::<Vec<_>>(),
        );
    }
    let mut voids: Vec<Vec<Vec2>> = contours.map(|hole| hull(&hole)).collect();
    voids.extend(hollows(&outline, &outside, is_open));
    voids.retain(|void| void.len() > 2);
    voids.truncate(MAX_VOIDS);
    PipeSection { outside, voids, is_round }
}

/// What lies between an outline and its hull, as a tray's channel does. Each runs on out through any sleeve.
fn hollows(outline: &[Vec2], outside: &[Vec2], is_open: bool) -> Vec<Vec<Vec2>> {
    /// In radii.
    const ON_HULL: f32 = 1e-4;
    const CLEAR_OF_SLEEVE: f32 = 0.3;
    let outward = |[from, to]: [Vec2; 2]| -(to - from).normalize().perp();
    let is_on = |side: [Vec2; 2], point: Vec2| (side[0] - point).dot(outward(side)) < ON_HULL;
    let opened = |chain: &[Vec2]| {
        let lips = [chain[0], chain[chain.len() - 1]];
        let side = sides_of(outside).find(|&side| lips.iter().all(|&lip| is_on(side, lip)))?;
        let beyond = lips.map(|lip| lip + outward(side) * CLEAR_OF_SLEEVE);
        (chain.len() > 2).then(|| hull(&[chain, &beyond].concat()))
    };
    if is_open {
        return opened(outline).into_iter().collect();
    }
    let touches = |&index: &usize| sides_of(outside).any(|side| is_on(side, outline[index]));
    let on_hull: Vec<usize> = (0..outline.len()).filter(touches).collect();
    let next = on_hull.iter().copied().skip(1).chain(on_hull.first().map(|first| first + outline.len()));
    let chain = |(&from, to): (&usize, usize)| Vec::from_iter((from..=to).map(|index| outline[index % outline.len()]));
    on_hull.iter().zip(next).filter_map(|ends| opened(&chain(ends))).collect()
}

fn hull(points: &[Vec2]) -> Vec<Vec2> {
    let corners = convex_hull(points.iter().map(|point| point.as_dvec2()));
    corners.iter().step_by(corners.len().div_ceil(MAX_CORNERS).max(1)).map(|corner| corner.as_vec2()).collect()
}

pub(super) fn sides_of(outline: &[Vec2]) -> impl Iterator<Item = [Vec2; 2]> {
    outline.iter().zip(outline.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// Moves each side of a counter-clockwise outline outward, with mitred corners.
pub(super) fn offset(outline: &[Vec2], by: f32) -> Vec<Vec2> {
    let normals: Vec<Vec2> = sides_of(outline).map(|[from, to]| -(to - from).normalize_or_zero().perp()).collect();
    let moved = |index: usize| {
        let (before, after) = (normals[(index + normals.len() - 1) % normals.len()], normals[index]);
        outline[index] + ((before + after) / (1.0 + before.dot(after)).max(MIN_LENGTH)).clamp_length_max(MAX_MITRE) * by
    };
    (0..outline.len()).map(moved).collect()
}

/// As `Tube::fitting_radius`, in the section's own radii.
pub(super) fn fitting_radius(section: &PipeSection) -> f32 {
    if section.is_round {
        return 1.0;
    }
    let across = |axis: Vec2| reach_towards(section, axis) + reach_towards(section, -axis);
    DUCT_FITTING_RADIUS * across(Vec2::X).min(across(Vec2::Y))
}

/// How far a section reaches along a unit vector, in its own radii.
pub(super) fn reach_towards(section: &PipeSection, direction: Vec2) -> f32 {
    if section.is_round {
        1.0
    } else {
        section.outside.iter().map(|corner| corner.dot(direction)).fold(f32::MIN, f32::max)
    }
}

/// The outside of a sleeve over a section.
pub(super) fn sleeve(section: &PipeSection) -> Vec<Vec2> {
    if section.is_round {
        section.outside.iter().map(|corner| corner * SLEEVE).collect()
    } else {
        hull(&offset(&section.outside, (SLEEVE - 1.0) * fitting_radius(section)))
    }
}

/// Whether a profile is open, or has a hollow in its side.
pub(super) fn has_open_side(outline: &Outline) -> bool {
    let area = |corners: &[Vec2]| sides_of(corners).map(|[from, to]| from.perp_dot(to)).sum::<f32>().abs();
    outline.is_open || area(&outline.polygon) < 0.98 * area(&hull(&outline.polygon))
}
