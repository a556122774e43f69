//! A junction's edge on the map: the polygon union of its parts and fillers, cut into kerbs at the mouths and rounded.
//!
//! Each edge runs with the road on its left.

use std::f64::consts::TAU;

use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;
use splineworks_path::{End, Warnings};

use super::{Arm, Junction, KerbRadii, TrimmedRoad, kerb};
use crate::flat::{self, LineSegment, on_map};

/// Mouths are narrowed by this many metres at each side, so that two which lie side by side stay two.
const PINCH: f64 = 1e-3;
/// A side of the union whose ends are within this of a mouth's is that mouth. It allows for the pinch and for rounding.
const MOUTH_TOLERANCE: f64 = 3.0 * PINCH;
/// Points of the union that are closer than this differ only by its rounding.
const SAME_POINT: f64 = 0.2 * PINCH;
/// A loop of fewer square metres is a sliver, which rounding leaves where shapes only just meet.
const LEAST_AREA: f64 = 0.01;
/// Two mouths that are within this many metres of each other are joined straight across, with no kerb to round.
const SLIT_WIDTH: f64 = 0.05;
/// Metres. A kerb can turn in a slot of this depth, and a wheel passes over it.
const SLOT_DEPTH: f64 = 0.04;
/// The shortest side of a kerb, in metres.
const LEAST_SIDE: f64 = 0.02;
/// The metres that a curve's chords may stray, where the style's own tolerance is refused.
const USUAL_TOLERANCE: f64 = 0.01;
/// The radius in metres of an island's corners. The largest ball would make the whole island round.
const ISLAND_RADIUS: f64 = 1.0;
/// This many steps of a road can go into a union as they are.
const FEW_STEPS: usize = 32;

/// From the left edge of one arm to the right edge of the next, or all round an island.
pub(super) struct Kerb {
    /// At least two.
    pub points: Vec<DVec2>,
    /// At its start and its end. An island has none.
    pub arms: Option<[usize; 2]>,
}

pub(super) struct Outline {
    /// The kerbs of each loop, with a mouth between each two. None if some mouth is on no loop.
    pub kerbs: Option<Vec<Vec<Kerb>>>,
    /// The loops with square corners.
    pub plain: Vec<Vec<DVec2>>,
    /// The loops as they are paved.
    pub loops: Vec<Vec<DVec2>>,
    /// The arms whose mouths lie over or under another of the junction's roads.
    buried: Vec<usize>,
}

/// A side of a loop that is an arm's mouth.
#[derive(Clone, Copy)]
struct MouthSide {
    side: usize,
    arm: usize,
}

/// A polygon whose points are relative to the junction's centre, since the union rounds them to a grid.
type Contour = Vec<[f64; 2]>;

impl Outline {
    pub fn new(junction: &Junction) -> Self {
        let accuracy = junction.main_road().source.style.accuracy(&mut Warnings::default());
        let sag = 0.5 * accuracy.map_or(USUAL_TOLERANCE, |accuracy| f64::from(accuracy.tolerance));
        let radii = junction.rules.radii(junction.roads().map(|road| road.reach).fold(0.0, f64::max));
        let kerbs_round = |loops: &[Vec<DVec2>]| -> Vec<Vec<Kerb>> {
            loops.iter().map(|edge| kerbs_of(edge, junction, radii, sag)).collect()
        };
        let plain = union(junction, &[], sag);
        let mut kerbs = kerbs_round(&plain);
        let buried = missing_arms(&kerbs, junction);
        if !buried.is_empty() {
            kerbs = kerbs_round(&union(junction, &buried, sag));
            if !missing_arms(&kerbs, junction).is_empty() {
                return Self { kerbs: None, loops: plain.clone(), plain, buried };
            }
        }
        let joined = |kerbs: &Vec<Kerb>| kerbs.iter().flat_map(|kerb| kerb.points.iter().copied()).collect();
        Self { loops: kerbs.iter().map(joined).collect(), kerbs: Some(kerbs), plain, buried }
    }

    /// Whether a point of a kerb is in the slot before a buried mouth.
    pub fn is_in_slot(&self, point: DVec2, arms: &[Arm]) -> bool {
        self.buried.iter().any(|&arm| flat::is_near(&slot_before(&arms[arm]), point, MOUTH_TOLERANCE))
    }

    pub fn has_buried_arm(&self) -> bool {
        !self.buried.is_empty()
    }

    pub fn all_kerbs(&self) -> impl Iterator<Item = &Kerb> {
        self.kerbs.iter().flatten().flatten()
    }

    /// Whether a point is on the road, and at least `clearance` from every kerb.
    pub fn holds(&self, point: DVec2, clearance: f64) -> bool {
        let is_inside = self.loops.iter().filter(|edge| flat::encloses(edge, point)).count() % 2 == 1;
        let is_clear =
            |&side: &LineSegment| flat::nearest(point, side).distance_squared(point) >= clearance * clearance;
        is_inside && self.all_kerbs().all(|kerb| kerb.points.array_windows().all(is_clear))
    }
}

/// The arms that do not start exactly one kerb.
fn missing_arms(kerbs: &[Vec<Kerb>], junction: &Junction) -> Vec<usize> {
    let starts = || kerbs.iter().flatten().filter_map(|kerb| Some(kerb.arms?[End::Start]));
    (0..junction.arms.len()).filter(|&arm| starts().filter(|&start| start == arm).count() != 1).collect()
}

/// None if it has no area.
fn contour(polygon: &[DVec2], centre: DVec2) -> Option<Contour> {
    (polygon.len() > 2).then(|| polygon.iter().map(|&point| (point - centre).to_array()).collect())
}

fn disc(centre: DVec2, radius: f64, sag: f64) -> Option<Contour> {
    if radius > 0.0 {
        contour(&Vec::from_iter(flat::arc(centre, centre + DVec2::X * radius, TAU, sag).skip(1)), centre)
    } else {
        None
    }
}

/// A convex shape for each step from one cross-section to the next.
fn steps_of(part: &TrimmedRoad, centre: DVec2) -> Vec<Contour> {
    let mut sections: Vec<LineSegment> =
        part.road.sections_over(part.extent).iter().map(|section| section.segment()).collect();
    for end in End::BOTH {
        if part.gap.at(end).is_finite() {
            let index = end.index_in(&sections);
            let [left, right] = sections[index];
            let inward = flat::heading([left, right]) * PINCH;
            sections[index] = [left + inward, right - inward];
        }
    }
    let hulls =
        sections.array_windows().map(|&[from, to]| splineworks_path::convex_hull([from, to].into_iter().flatten()));
    hulls.filter_map(|hull| contour(&hull, centre)).collect()
}

/// A slot is cut in front of the mouth of each `buried` arm, which puts that on the edge.
fn union(junction: &Junction, buried: &[usize], sag: f64) -> Vec<Vec<DVec2>> {
    let centre = on_map(junction.centre);
    let mut contours: Vec<Contour> =
        junction.fillers.shapes.iter().filter_map(|filler| contour(filler, centre)).collect();
    for part in &junction.parts {
        contours.extend(merged(&steps_of(part, centre)));
    }
    contours.extend(disc(centre, junction.rules.roundabout_radius, sag));
    let mut holes = Vec::from_iter(disc(centre, junction.island_radius(), sag));
    holes.extend(buried.iter().filter_map(|&arm| contour(&slot_before(&junction.arms[arm]), centre)));

    let mouths = Vec::from_iter(buried.iter().map(|&arm| junction.arms[arm].edges()));
    let loops = contours.overlay(&holes, OverlayRule::Difference, FillRule::NonZero).into_iter().flatten();
    let placed = |contour: Contour| contour.into_iter().map(|point| DVec2::from(point) + centre).collect();
    loops.filter_map(|contour| cleaned(placed(contour), &mouths)).collect()
}

/// A loop without the points that rounding has left in it. None if the rest is a sliver.
fn cleaned(mut edge: Vec<DVec2>, buried_mouths: &[LineSegment]) -> Option<Vec<DVec2>> {
    edge.dedup_by(|next, kept| next.distance(*kept) < SAME_POINT);
    edge.retain(|&point| !buried_mouths.iter().any(|&mouth| is_within_mouth(point, mouth)));
    (edge.len() > 2 && flat::area(&edge).abs() > LEAST_AREA).then_some(edge)
}

fn slot_before(arm: &Arm) -> [DVec2; 4] {
    let [right, left] = arm.edges();
    let (inward, ahead) = (flat::heading([right, left]) * PINCH, arm.outward() * SLOT_DEPTH);
    [left - inward, right + inward, right + inward + ahead, left - inward + ahead]
}

/// Where a slot meets a mouth, rounding leaves a point between the mouth's corners.
fn is_within_mouth(point: DVec2, mouth: LineSegment) -> bool {
    flat::nearest(point, mouth).distance(point) < PINCH
        && mouth.iter().all(|end| end.distance(point) >= MOUTH_TOLERANCE)
}

/// The same area by divide and conquer. The crossings of all the inner edges would grow with the square of their number.
fn merged(steps: &[Contour]) -> Vec<Contour> {
    if steps.len() <= FEW_STEPS {
        return steps.to_vec();
    }
    // The halves share a step, so that rounding cannot part them.
    let middle = steps.len() / 2;
    merged(&steps[..=middle]).overlay(&merged(&steps[middle..]), OverlayRule::Union, FillRule::NonZero).concat()
}

/// Cuts one loop at its mouths, and rounds what lies between.
fn kerbs_of(edge: &[DVec2], junction: &Junction, radii: KerbRadii, sag: f64) -> Vec<Kerb> {
    let mouths: Vec<LineSegment> = junction.arms.iter().map(|arm| arm.edges()).collect();
    let mut found = Vec::new();
    for (side, ends) in flat::sides(edge).enumerate() {
        let is_here =
            |mouth: &LineSegment| End::BOTH.iter().all(|&end| ends[end].distance(mouth[end]) < MOUTH_TOLERANCE);
        if let Some(arm) = mouths.iter().position(is_here) {
            found.push(MouthSide { side, arm });
        }
    }
    if found.is_empty() {
        return Vec::from_iter(closed_kerb(edge, junction, radii, sag));
    }

    let mut kerbs = Vec::with_capacity(found.len());
    for (index, from) in found.iter().enumerate() {
        let to = found[(index + 1) % found.len()];
        // The ends are the mouths' own corners, without the pinch.
        let [_, start] = mouths[from.arm];
        let [end, _] = mouths[to.arm];
        let points = if start.distance(end) < SLIT_WIDTH {
            vec![start, end]
        } else {
            let count = (to.side + edge.len() - from.side - 1) % edge.len() + 1;
            let inner = (2..count).map(|step| edge[(from.side + step) % edge.len()]);
            let points = [start].into_iter().chain(inner).chain([end]).collect();
            kerb::rounded(&kerb::thinned(points, LEAST_SIDE), radii.best, sag)
        };
        kerbs.push(Kerb { points, arms: Some([from.arm, to.arm]) });
    }
    kerbs
}

/// The kerb of a loop that has no mouth. None for a hole that is too small for its own pavement, and so is paved over.
fn closed_kerb(edge: &[DVec2], junction: &Junction, KerbRadii { least, best }: KerbRadii, sag: f64) -> Option<Kerb> {
    let is_outer = flat::area(edge) > 0.0;
    let radius = if is_outer { best } else { least.max(best.min(ISLAND_RADIUS)) };
    if let Some(points) = kerb::rounded_loop(edge, radius, sag) {
        return Some(Kerb { points, arms: None });
    }
    let is_roundabout_island = junction.island_radius() > 0.0 && flat::encloses(edge, on_map(junction.centre));
    (is_outer || is_roundabout_island).then(|| Kerb { points: flat::closed(edge), arms: None })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_whose_corners_all_lie_within_mouths_is_dropped() {
        let corners = vec![DVec2::ZERO, DVec2::X, DVec2::Y];
        let mouths = Vec::from_iter(flat::sides(&corners).map(|[from, to]| [from.lerp(to, -1.0), from.lerp(to, 2.0)]));
        assert_eq!(cleaned(corners.clone(), &mouths), None);
        assert_eq!(cleaned(corners.clone(), &[]), Some(corners));
    }
}
