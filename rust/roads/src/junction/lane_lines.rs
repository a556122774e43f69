//! The lines between lanes, carried through a junction wherever those lanes run through it.

use glam::DVec2;
use splineworks_layers::{Lane, LaneKind, LaneLine, LineKind, MarkingsLayer};
use splineworks_mesh::MaterialId;
use splineworks_mesh::paint::DashPattern;
use splineworks_path::{End, Interval, Polyline, Side};

use super::markings::{CROSSING_ROOM, Painter};
use super::trajectory::MouthPoint;
use super::{Arm, TrimmedRoad};
use crate::flat::{self, on_map};

/// Lines along the road stop this many metres short of a crossing.
const CROSSING_MARGIN: f64 = 0.5;
/// Metres. A lesser road is marked only where it has this much to itself.
const LEAST_OWN_LENGTH: f64 = 12.0;
/// Metres. Its lines keep this far from a road that runs beside it, and from one that crosses it.
const CLEARANCES: Interval = Interval::new(0.3, 9.0);
/// Metres between the places that are tested for that.
const STEP: f64 = 1.5;

/// A line at a mouth, as seen going through the junction.
struct MouthLine {
    line: LaneLine,
    /// How many driving lanes are between it and the middle of the road. Negative is to the left.
    place: isize,
}

impl Painter<'_> {
    /// The main road's lines, matched outward from its middle.
    pub(super) fn add_through_lines(&mut self, [from, to]: [usize; 2], has_crossing: [bool; 2]) {
        let junction = self.junction;
        let arms = [from, to].map(|arm| &junction.arms[arm]);
        let Some(markings) = arms.iter().find_map(|arm| arm.road.markings) else { return };
        let Some(runs) = junction.ways_from(from, false).swap_remove(to) else { return };
        let [entering, mut leaving] = End::BOTH.map(|end| self.lines_at(arms[end], end));
        let is_one_part = arms[0].part == arms[1].part;
        for first in entering {
            let is_same = |other: &MouthLine| match is_one_part {
                true => other.line.boundary == first.line.boundary,
                false => other.place == first.place && is_centre(other.line.kind) == is_centre(first.line.kind),
            };
            let Some(second) = leaving.iter().position(is_same).map(|index| leaving.remove(index)) else { continue };
            let line = if is_one_part {
                let (road, range) = (&arms[0].road, Interval::from_fn(|end| arms[end].section.distance));
                Polyline::new(road.line(range, |distance| road.boundary(first.line.boundary, distance)))
            } else {
                let point = |arm, line: &LaneLine| MouthPoint {
                    across: Arm::boundary(arm, line.boundary),
                    ..MouthPoint::in_lane(arm, line.boundary - 1)
                };
                junction.trajectory([point(arms[0], &first.line), point(arms[1], &second.line)], &runs)
            };
            let [start, end] = has_crossing.map(room_for_crossing);
            let points: Vec<DVec2> = line.between(Interval::new(start, line.length() - end)).map(on_map).collect();
            let is_reversed = arms[0].leaves_forward != arms[0].road.is_mirrored();
            let aside = first.line.inset * markings.inset() * if is_reversed { -1.0 } else { 1.0 };
            if let Some(pattern) =
                self.pattern_through(&first, arms[0], [from, to], &markings).filter(|_| start + end < line.length())
            {
                self.stripe(markings.material, &points, aside, markings.line_width, pattern);
            }
        }
    }

    /// Carries the colour of the main road's cycle lanes through, and of a median that does not open.
    pub(super) fn add_lane_colours(&mut self, main: [usize; 2], has_crossing: [bool; 2]) {
        let arms = main.map(|arm| &self.junction.arms[arm]);
        let (road, hidden) = (&arms[0].road, arms[0].hidden_lanes | arms[1].hidden_lanes);
        let row = road.lane_row(self.junction.keeps_left);
        let margins = has_crossing.map(room_for_crossing);
        let range = Interval::from_fn(|end| arms[end].distance_inside(margins[end]));
        if arms[0].part != arms[1].part || (range.end > range.start) == arms[0].leaves_forward {
            return;
        }
        let is_divided = self.junction.closed_median(arms[0].part).is_some();
        for lane in row.open(hidden) {
            let Lane { kind, material, width, height, .. } = row.0[lane];
            let runs_on = kind == LaneKind::Cycle || (kind == LaneKind::Median && is_divided);
            if runs_on && material != MaterialId::default() && height == 0.0 {
                let points: Vec<DVec2> =
                    road.line(range, |distance| road.across(lane, distance)).into_iter().map(on_map).collect();
                // It lies as high as the paint, so it keeps off the lines at its sides.
                let margin = road.markings.map_or(0.0, |markings| markings.line_width).min(0.5 * width);
                self.stripe(material, &points, 0.0, width - margin, DashPattern::UNBROKEN);
            }
        }
    }

    /// From left to right, for someone who enters by the arm at the `Start` and leaves by that at the `End`.
    fn lines_at(&self, arm: &Arm, end: End) -> Vec<MouthLine> {
        let (row, keeps_left) = (arm.road.lane_row(self.junction.keeps_left), self.junction.keeps_left);
        let is_reversed = (arm.leaves_forward != (end == End::End)) != arm.road.is_mirrored();
        let on_the_left = arm.lanes((end == End::End) == keeps_left, keeps_left).len();
        let placed = |line: LaneLine| {
            let passed = row
                .open(arm.hidden_lanes)
                .filter(|&lane| row.0[lane].is_driven() && (lane < line.boundary) != is_reversed);
            MouthLine { line, place: passed.count() as isize - on_the_left as isize }
        };
        let mut lines: Vec<MouthLine> = row.lines(arm.hidden_lanes).into_iter().map(placed).collect();
        if is_reversed {
            lines.reverse();
        }
        lines
    }

    /// A line that traffic turns across is broken, or left out if it marks a median or a place to park.
    fn pattern_through(
        &self,
        line: &MouthLine,
        entry: &Arm,
        main: [usize; 2],
        markings: &MarkingsLayer,
    ) -> Option<DashPattern> {
        let junction = self.junction;
        let kind = line.line.kind;
        let is_divided = junction.closed_median(entry.part).is_some();
        let others = (0..junction.arms.len()).filter(|arm| !main.contains(arm)).map(|arm| &junction.arms[arm]);
        let crosses = |arm: &Arm| match kind {
            LineKind::Edge | LineKind::Parking => {
                let is_on_left = (-entry.outward()).perp_dot(arm.section.centre() - entry.section.centre()) > 0.0;
                is_on_left == (line.place <= 0)
            }
            _ => !is_divided && !junction.is_ramp(arm, main),
        };
        match kind {
            _ if junction.pavement_part().is_some() || !others.into_iter().any(crosses) => Some(markings.pattern(kind)),
            LineKind::Median | LineKind::Parking => None,
            _ => Some(markings.dashed()),
        }
    }

    /// The lines of the other roads, where those run on their own inside a long junction.
    pub(super) fn add_other_lines(&mut self, main: Option<[usize; 2]>) {
        let junction = self.junction;
        for (index, TrimmedRoad { road, extent, .. }) in junction.parts.iter().enumerate() {
            let is_main = main.is_some_and(|main| main.iter().any(|&arm| junction.arms[arm].part == index));
            let Some(markings) = road.markings.filter(|_| !is_main && extent.length() > 2.0 * LEAST_OWN_LENGTH) else {
                continue;
            };
            let steps = (extent.length() / STEP).ceil();
            for line in road.lane_row(junction.keeps_left).lines(road.hidden_lanes(extent.middle())) {
                let point = |step: u32| {
                    let distance = extent.after_steps(step.into(), steps);
                    let point = on_map(road.point(distance, road.boundary(line.boundary, distance)));
                    self.is_alone(index, point, road.section(distance).forward()).then_some(point)
                };
                let points: Vec<Option<DVec2>> = (0..=steps as u32).map(point).collect();
                let aside = line.inset * markings.inset() * Side::Right.flipped_if(road.is_mirrored()).pick(-1.0, 1.0);
                for run in points.split(Option::is_none).filter(|run| run.len() as f64 * STEP > LEAST_OWN_LENGTH) {
                    let run: Vec<DVec2> = run.iter().flatten().copied().collect();
                    self.stripe(markings.material, &run, aside, markings.line_width, markings.pattern(line.kind));
                }
            }
        }
    }

    /// Whether a place on one part is clear of all the others.
    fn is_alone(&self, part: usize, point: DVec2, forward: DVec2) -> bool {
        let parts = &self.junction.parts;
        let mut is_alone = true;
        for other in parts.iter().filter(|other| other.road.key != parts[part].road.key) {
            other.road.steps_near(point, CLEARANCES.end, |[from, to]| {
                let clearance = CLEARANCES.lerp(from.forward().perp_dot(forward).powi(2));
                is_alone &= !flat::is_near(&from.quad_to(to), point, clearance);
            });
        }
        is_alone
    }
}

impl Arm {
    fn boundary(&self, boundary: usize) -> f64 {
        self.road.boundary(boundary, self.section.distance)
    }
}

/// The metres from a mouth that lines along the road keep out of.
fn room_for_crossing(has_crossing: bool) -> f64 {
    if has_crossing { CROSSING_ROOM + CROSSING_MARGIN } else { 0.0 }
}

fn is_centre(kind: LineKind) -> bool {
    matches!(kind, LineKind::Centre | LineKind::BrokenCentre | LineKind::Median)
}
