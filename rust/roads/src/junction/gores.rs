//! The paint where a ramp meets a road: a hatched gore between the two, and a broken line across the ramp's way in.

use glam::DVec2;
use splineworks_layers::{LaneKind, MarkingsLayer};
use splineworks_mesh::paint::DashPattern;
use splineworks_path::{End, Interval, Polyline};

use super::Arm;
use super::markings::{Painter, RAMP_COS};
use crate::flat::{self, at_height, on_map};

/// Metres.
const STEP: f64 = 0.5;
const BAR_SPACING: f64 = 2.0;
const BAR_WIDTH: f64 = 0.3;
/// Metres. A narrower gore has no room for a bar.
const LEAST_GAP: f64 = 0.5;
/// Metres. The paint stops this far from the nose of the kerb.
const NOSE_CLEARANCE: f64 = 0.4;
const MERGING_DASHES: DashPattern = DashPattern { dash: 1.0, gap: 1.0 };

impl Painter<'_> {
    pub(super) fn add_gores(&mut self, main: Option<[usize; 2]>) {
        let junction = self.junction;
        for numbers in junction.shape().outline.all_kerbs().filter_map(|kerb| kerb.arms) {
            let arms = numbers.map(|arm| &junction.arms[arm]);
            let is_fork =
                arms[0].outward().dot(arms[1].outward()) > RAMP_COS && arms.iter().any(|arm| arm.road.is_one_way());
            let Some(markings) = arms.iter().find_map(|arm| arm.road.markings).filter(|_| is_fork) else { continue };
            // The kerb runs from the left of the first arm to the right of the second, looking outward.
            let edges = End::BOTH.map(|end| self.edge_inward(arms[end], end == End::Start));
            let Some(tips) = first_crossing(&edges) else { continue };
            let enters = arms.map(|arm| arm.lanes(true, junction.keeps_left).is_empty());
            if arms.iter().all(|arm| arm.road.is_one_way()) && enters[0] != enters[1] {
                self.add_centre_line(
                    &edges,
                    tips,
                    arms[0].section.half_width().min(arms[1].section.half_width()),
                    &markings,
                );
            }
            self.add_hatching(&edges, tips, &markings);
            let is_main = numbers.map(|arm| main.is_some_and(|main| main.contains(&arm)));
            if let Some(host) = End::BOTH.into_iter().find(|&end| is_main[end] && !is_main[end.opposite()]) {
                self.add_merging_line(arms[host], host, &edges[host], tips[host], &markings);
            }
        }
    }

    /// One edge of an arm's road, from its mouth across the junction, at zero height.
    fn edge_inward(&self, arm: &Arm, is_left: bool) -> Polyline {
        let far_end = self.junction.parts[arm.part].extent.at(End::ahead(!arm.leaves_forward));
        let across = if is_left == arm.leaves_forward { 0.0 } else { 1.0 };
        let points = arm.road.line(Interval::new(arm.section.distance, far_end), |_| across);
        Polyline::new(points.into_iter().map(|point| at_height(on_map(point), 0.0)))
    }

    /// From the tip, where the edges cross, back to the nose.
    fn add_hatching(&mut self, edges: &[Polyline; 2], tips: [f64; 2], markings: &MarkingsLayer) {
        let across = |back: f64| [0, 1].map(|edge| on_map(edges[edge].at(tips[edge] - back)));
        let is_paved = |&back: &f64| {
            self.junction.shape().outline.holds(across(back)[0].midpoint(across(back)[1]), NOSE_CLEARANCE)
        };
        let steps = (0..(tips[0].min(tips[1]) / STEP) as u32).map(|step| STEP * f64::from(step));
        let backs: Vec<f64> = steps.take_while(is_paved).collect();
        let &[_, .., length] = &backs[..] else { return };
        for edge in 0..2 {
            let points: Vec<DVec2> = backs.iter().map(|&back| across(back)[edge]).collect();
            self.stripe(markings.material, &points, 0.0, markings.line_width, DashPattern::UNBROKEN);
        }
        for back in (1..=(length / BAR_SPACING) as u32).map(|bar| BAR_SPACING * f64::from(bar)) {
            let gap = across(back)[0].distance(across(back)[1]);
            if gap > LEAST_GAP {
                let [from, to] = [across(back - 0.7 * gap)[0], across(back)[1]];
                let ends = [from.move_towards(to, markings.line_width), to.move_towards(from, markings.line_width)];
                self.stripe(markings.material, &ends, 0.0, BAR_WIDTH, DashPattern::UNBROKEN);
            }
        }
    }

    /// Between the two sides of a dual carriageway, from the tip for as long as they overlap by less than `overlap`.
    fn add_centre_line(&mut self, edges: &[Polyline; 2], tips: [f64; 2], overlap: f64, markings: &MarkingsLayer) {
        let length = (edges[0].length() - tips[0]).min(edges[1].length() - tips[1]);
        let pairs = (0..(length / STEP) as u32)
            .map(|step| [0, 1].map(|edge| on_map(edges[edge].at(tips[edge] + STEP * f64::from(step)))));
        let points: Vec<DVec2> =
            pairs.take_while(|[a, b]| a.distance(*b) < overlap).map(|[a, b]| a.midpoint(b)).collect();
        if points.len() > 1 {
            self.stripe(markings.material, &points, 0.0, markings.line_width, DashPattern::UNBROKEN);
        }
    }

    /// Along the main road's edge, for as long as there is paving beyond it. A shoulder has a line of its own.
    fn add_merging_line(&mut self, host: &Arm, end: End, edge: &Polyline, tip: f64, markings: &MarkingsLayer) {
        if host.road.lane_row(self.junction.keeps_left).0.iter().any(|lane| lane.kind == LaneKind::Shoulder) {
            return;
        }
        let steps = (0..((edge.length() - tip) / STEP) as u32).map(|step| tip + STEP * f64::from(step));
        let outward = |distance: f64| flat::right_of(on_map(edge.direction(distance))) * end.pick(1.0, -1.0);
        let is_open = |&distance: &f64| {
            self.junction.shape().outline.holds(on_map(edge.at(distance)) + outward(distance) * 0.1, 0.0)
        };
        let points: Vec<DVec2> = steps.take_while(is_open).map(|distance| on_map(edge.at(distance))).collect();
        if points.len() > 1 {
            self.stripe(markings.material, &points, 0.0, markings.line_width, MERGING_DASHES);
        }
    }
}

/// How far along each of two lines they first cross.
fn first_crossing(lines: &[Polyline; 2]) -> Option<[f64; 2]> {
    let side = |line: usize, index: usize| [index, index + 1].map(|point| on_map(lines[line].points[point]));
    let along = |line: usize, index: usize, fraction: f64| {
        Interval::new(lines[line].distances[index], lines[line].distances[index + 1]).lerp(fraction)
    };
    let mut pairs = (0..lines[0].points.len() - 1).flat_map(|a| (0..lines[1].points.len() - 1).map(move |b| (a, b)));
    pairs.find_map(|(a, b)| {
        flat::crossing(side(0, a), side(1, b)).map(|at| [along(0, a, at.first), along(1, b, at.second)])
    })
}
