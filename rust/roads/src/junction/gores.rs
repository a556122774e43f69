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
    /// For the kerb from the left of one arm to the right of another, looking outward. None if they are no fork.
    pub(super) fn add_gore(&mut self, numbers: [usize; 2], main: Option<[usize; 2]>) -> Option<()> {
        let junction = self.junction;
        let arms = numbers.map(|arm| &junction.arms[arm]);
        let is_fork =
            arms[0].outward().dot(arms[1].outward()) > RAMP_COS && arms.iter().any(|arm| arm.road.is_one_way());
        let markings = arms.iter().find_map(|arm| arm.road.markings).filter(|_| is_fork)?;
        let insets = End::BOTH.map(|end| arms[end].edge_line_inset(end, junction.keeps_left));
        let edges = End::BOTH.map(|end| self.edge_inward(arms[end], end, insets[end].unwrap_or(0.0)));
        let tips = first_crossing(&edges)?;
        let enters = arms.map(|arm| arm.lanes(true, junction.keeps_left).is_empty());
        if arms.iter().all(|arm| arm.road.is_one_way()) && enters[0] != enters[1] {
            let overlap = arms[0].section.half_width().min(arms[1].section.half_width());
            self.add_centre_line(&edges, tips, overlap, &markings);
        }
        let length = self.add_hatching(&edges, tips, &markings);
        for end in End::BOTH {
            // A road's own line runs on from its mouth. Without one, the gore's side stops at the nose.
            let start = if insets[end].is_some() { 0.0 } else { tips[end] - length };
            let points: Vec<DVec2> = edges[end].between(Interval::new(start, tips[end])).map(on_map).collect();
            self.stripe(markings.material, &points, 0.0, markings.line_width, DashPattern::UNBROKEN);
        }
        let is_main = numbers.map(|arm| main.is_some_and(|main| main.contains(&arm)));
        if let Some(host) = End::BOTH.into_iter().find(|&end| is_main[end] && !is_main[end.opposite()]) {
            self.add_merging_line(arms[host], host, &edges[host], tips[host], insets[host].unwrap_or(0.0), &markings);
        }
        Some(())
    }

    /// A line some metres inside the edge of an arm's road that a kerb starts or ends on. It runs from the mouth across the
    /// junction, at zero height.
    fn edge_inward(&self, arm: &Arm, kerb_end: End, inset: f64) -> Polyline {
        let far_end = self.junction.parts[arm.part].extent.at(End::ahead(!arm.leaves_forward));
        let across = |distance: f64| {
            let fraction = (0.5 * inset / arm.road.section(distance).half_width()).min(0.5);
            if arm.has_kerb_on_left(kerb_end) { fraction } else { 1.0 - fraction }
        };
        let points = arm.road.line(Interval::new(arm.section.distance, far_end), across);
        Polyline::new(points.into_iter().map(|point| at_height(on_map(point), 0.0)))
    }

    /// From the tip, where the edges cross, back to the nose. Returns how far that is.
    fn add_hatching(&mut self, edges: &[Polyline; 2], tips: [f64; 2], markings: &MarkingsLayer) -> f64 {
        let outline = &self.junction.shape().outline;
        let across = |back: f64| [0, 1].map(|edge| on_map(edges[edge].at(tips[edge] - back)));
        let is_paved = |&back: &f64| {
            let [one, other] = across(back);
            [0.25, 0.5, 0.75].iter().all(|&fraction| outline.holds(one.lerp(other, fraction), NOSE_CLEARANCE))
        };
        let steps = (0..(tips[0].min(tips[1]) / STEP) as u32).map(|step| STEP * f64::from(step));
        let length = steps.take_while(is_paved).last().unwrap_or(0.0);
        for back in (1..=(length / BAR_SPACING) as u32).map(|bar| BAR_SPACING * f64::from(bar)) {
            let gap = across(back)[0].distance(across(back)[1]);
            if gap > LEAST_GAP {
                let [from, to] = [across(back - 0.7 * gap)[0], across(back)[1]];
                let ends = [from.move_towards(to, markings.line_width), to.move_towards(from, markings.line_width)];
                self.stripe(markings.material, &ends, 0.0, BAR_WIDTH, DashPattern::UNBROKEN);
            }
        }
        length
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
    fn add_merging_line(
        &mut self,
        host: &Arm,
        end: End,
        edge: &Polyline,
        tip: f64,
        inset: f64,
        markings: &MarkingsLayer,
    ) {
        if host.road.lane_row(self.junction.keeps_left).0.iter().any(|lane| lane.kind == LaneKind::Shoulder) {
            return;
        }
        let steps = (0..((edge.length() - tip) / STEP) as u32).map(|step| tip + STEP * f64::from(step));
        let outward = |distance: f64| flat::right_of(on_map(edge.direction(distance))) * end.pick(1.0, -1.0);
        let is_open = |&distance: &f64| {
            self.junction.shape().outline.holds(on_map(edge.at(distance)) + outward(distance) * (inset + 0.1), 0.0)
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
