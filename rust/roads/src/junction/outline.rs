//! A junction's edge on the map. It runs with the road on its left.

use std::f64::consts::TAU;

use crate::flat::{self, LineSegment, on_map};
use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;
use splineworks_path::{End, Warnings};

use super::{Junction, KerbRadii, kerb};

/// Mouths are narrowed by this, so that two which lie side by side stay two.
const PINCH: f64 = 1e-3;
/// An island keeps its corners, where the largest ball would make it round.
const ISLAND_RADIUS: f64 = 1.0;
const FEW_STEPS: usize = 32;

/// From the left edge of one arm to the right edge of the next, or all round an island.
pub(super) struct Kerb {
    /// At least two.
    pub points: Vec<DVec2>,
    pub arms: Option<[usize; 2]>,
}

pub(super) struct Outline {
    /// The kerbs of each loop, with a mouth between each two. None if a mouth is buried under another road.
    pub kerbs: Option<Vec<Vec<Kerb>>>,
    /// With square corners.
    pub plain: Vec<Vec<DVec2>>,
    /// As it is paved.
    pub loops: Vec<Vec<DVec2>>,
}

impl Outline {
    pub fn new(junction: &Junction) -> Self {
        let accuracy = junction.main_road().source.style.accuracy(&mut Warnings::default());
        let sag = 0.5 * accuracy.map_or(0.01, |accuracy| f64::from(accuracy.tolerance));
        let plain = union(junction, sag);
        let radii = junction.rules.radii(junction.roads().map(|road| road.reach).fold(0.0, f64::max));
        let kerbs: Vec<Vec<Kerb>> = plain.iter().map(|edge| kerbs_of(edge, junction, radii, sag)).collect();
        let mut leaving: Vec<usize> = kerbs.iter().flatten().filter_map(|kerb| Some(kerb.arms?[0])).collect();
        leaving.sort_unstable();
        let kerbs = leaving.into_iter().eq(0..junction.arms.len()).then_some(kerbs);
        let joined = |kerbs: &Vec<Kerb>| kerbs.iter().flat_map(|kerb| kerb.points.iter().copied()).collect();
        let loops = kerbs.as_ref().map_or_else(|| plain.clone(), |kerbs| kerbs.iter().map(joined).collect());
        Self { kerbs, plain, loops }
    }

    /// Whether a point is on the road, and at least `clearance` from every kerb.
    pub fn holds(&self, point: DVec2, clearance: f64) -> bool {
        let kerbs = self.kerbs.iter().flatten().flatten().flat_map(|kerb| kerb.points.array_windows());
        self.loops.iter().filter(|edge| flat::encloses(edge, point)).count() % 2 == 1 && { kerbs }
            .all(|&side| flat::nearest(point, side).distance_squared(point) >= clearance * clearance)
    }
}

/// Its points are relative to the junction's centre.
type Shape = Vec<[f64; 2]>;

fn union(junction: &Junction, sag: f64) -> Vec<Vec<DVec2>> {
    let centre = on_map(junction.centre);
    let local = |shape: Vec<DVec2>| -> Option<Shape> {
        (shape.len() > 2).then(|| shape.into_iter().map(|point| (point - centre).to_array()).collect())
    };
    let mut shapes: Vec<Shape> = junction.fillers.iter().cloned().filter_map(local).collect();
    for part in &junction.parts {
        let mut sections: Vec<LineSegment> =
            part.road.sections_over(part.extent).iter().map(|section| section.segment()).collect();
        for end in End::BOTH {
            let section = end.index_in(&sections);
            if part.opening.at(end).is_finite() {
                let inward = flat::heading(sections[section]) * PINCH;
                sections[section] = [sections[section][0] + inward, sections[section][1] - inward];
            }
        }
        let steps =
            sections.array_windows().filter_map(|[from, to]| local(flat::hull([*from, *to].into_iter().flatten())));
        shapes.extend(merged(&steps.collect::<Vec<_>>()));
    }
    let disc = |radius: f64| {
        local((radius > 0.0).then(|| flat::arc(centre, centre + DVec2::X * radius, TAU, sag).skip(1).collect())?)
    };
    shapes.extend(disc(junction.rules.roundabout_radius));
    let island = Vec::from_iter(disc(junction.island_radius()));
    let edges = shapes.overlay(&island, OverlayRule::Difference, FillRule::NonZero).into_iter().flatten();
    let edges = edges.map(|edge| edge.into_iter().map(|point| DVec2::from(point) + centre).collect::<Vec<_>>());
    // Rounding leaves slivers where shapes only just meet.
    let edges = edges.filter(|edge| flat::area(edge).abs() > 0.01);
    edges
        .map(|mut edge| {
            edge.dedup_by(|next, kept| next.distance(*kept) < 0.2 * PINCH);
            edge
        })
        .collect()
}

/// The same area with fewer inner edges, whose crossings would grow with the square of their number.
fn merged(steps: &[Shape]) -> Vec<Shape> {
    if steps.len() <= FEW_STEPS {
        return steps.to_vec();
    }
    // The halves share a step, so that rounding cannot part them.
    let middle = steps.len() / 2;
    merged(&steps[..=middle]).overlay(&merged(&steps[middle..]), OverlayRule::Union, FillRule::NonZero).concat()
}

fn kerbs_of(edge: &[DVec2], junction: &Junction, KerbRadii { least, best }: KerbRadii, sag: f64) -> Vec<Kerb> {
    let is_mouth = |side: LineSegment, mouth: LineSegment| {
        End::BOTH.into_iter().all(|end| side[end].distance(mouth[end]) < 3.0 * PINCH)
    };
    let mouths: Vec<LineSegment> = junction.arms.iter().map(|arm| arm.edges()).collect();
    let arm_at = |(index, side)| Some((index, mouths.iter().position(|&mouth| is_mouth(side, mouth))?));
    let found: Vec<(usize, usize)> = flat::sides(edge).enumerate().filter_map(arm_at).collect();
    if found.is_empty() {
        let radius = if flat::area(edge) > 0.0 { best } else { least.max(best.min(ISLAND_RADIUS)) };
        let is_island = junction.island_radius() > 0.0 && flat::encloses(edge, on_map(junction.centre));
        let unrounded = || edge.iter().chain(&edge[..1]).copied().collect();
        // A hole too small for its own pavement is paved over.
        let points =
            kerb::rounded_loop(edge, radius, sag).or_else(|| (is_island || flat::area(edge) > 0.0).then(unrounded));
        return points.map(|points| Kerb { points, arms: None }).into_iter().collect();
    }
    let kerb = |(index, &(side, arm)): (usize, &(usize, usize))| {
        let (next_side, next_arm) = found[(index + 1) % found.len()];
        let count = (next_side + edge.len() - side - 1) % edge.len() + 1;
        let mut points: Vec<DVec2> = (1..=count).map(|step| edge[(side + step) % edge.len()]).collect();
        points[0] = mouths[arm][1];
        points.truncate((count - 1).max(1));
        points.push(mouths[next_arm][0]);
        let is_slit = points[0].distance(points[points.len() - 1]) < 0.05;
        points.drain(1..if is_slit { points.len() - 1 } else { 1 });
        let points = kerb::thinned(points, 0.02);
        Kerb { points: if is_slit { points } else { kerb::rounded(&points, best, sag) }, arms: Some([arm, next_arm]) }
    };
    found.iter().enumerate().map(kerb).collect()
}
