//! The paint on a junction: stop and give-way lines, crossings, and the lines that run on through it.

use crate::flat::{self, on_map, right_of};
use glam::DVec2;
use splineworks_layers::MarkingsLayer;
use splineworks_mesh::paint::{DashPattern, Row, dashes};
use splineworks_mesh::{MaterialId, Mesh};
use splineworks_path::{End, Interval, Side};

use super::{Arm, Control, Junction};

/// From a mouth into the junction: the middle of a stop line, and both ends of a crossing's bars.
const STOP_LINE: f64 = 0.25;
const CROSSING: Interval = Interval::new(1.2, 3.8);
/// The straight length of arm that those take.
pub(crate) const CROSSING_ROOM: f64 = 4.0;
const BAR_WIDTH: f64 = 0.5;
const STOP_WIDTH: f64 = 0.35;
const GIVE_WAY_DASHES: DashPattern = DashPattern { dash: 0.55, gap: 0.35 };

struct Painter<'a> {
    junction: &'a Junction,
    meshes: Vec<(MaterialId, Mesh)>,
}

impl Junction {
    pub(super) fn paint(&self) -> Vec<(MaterialId, Mesh)> {
        let (mut painter, main) = (Painter { junction: self, meshes: Vec::new() }, self.main_arms());
        // Every road gives way to a train, and no line runs over the rails.
        let main = main.filter(|_| !self.is_level_crossing());
        let is_crossroads = self.arms.len() > 2 || self.is_roundabout() && self.arms.len() > 1;
        let mut is_crossed = vec![false; self.arms.len()];
        for (index, arm) in self.arms.iter().enumerate().filter(|_| is_crossroads) {
            let Some(markings) = &arm.road.markings else { continue };
            // A main road with a crossing at every side street would be all stripes.
            let is_lesser = main.is_none_or(|main| !main.contains(&index));
            let is_wanted = markings.crossings && self.rules.crossings && (is_lesser || self.arms.len() > 3);
            is_crossed[index] = is_wanted && painter.add_crossing(arm, markings);
            if is_lesser {
                painter.add_halt(arm, markings);
            }
        }
        main.into_iter().for_each(|main| painter.add_through_lines(main, main.map(|arm| is_crossed[arm])));
        painter.add_edge_lines();
        painter.meshes
    }
}

impl Painter<'_> {
    /// `aside` moves it to the right of its points.
    fn stripe(&mut self, material: MaterialId, points: &[DVec2], aside: f64, width: f64, pattern: DashPattern) {
        let heights = &self.junction.shape().heights;
        let (points, mut distance) = (flat::divided(points, heights.spacing), 0.0);
        let row = |(index, &point): (usize, &DVec2)| {
            let [before, after] = [points[index.max(1) - 1], points[(index + 1).min(points.len() - 1)]];
            let right = right_of(
                ((point - before).normalize_or_zero() + (after - point).normalize_or_zero()).normalize_or_zero(),
            );
            distance += point.distance(before);
            Row {
                distance,
                edges: [-0.5, 0.5].map(|side| heights.at(point + right * (aside + side * width)).as_vec3()),
            }
        };
        let rows: Vec<Row> = points.iter().enumerate().map(row).collect();
        let index = self.meshes.iter().position(|known| known.0 == material).unwrap_or_else(|| {
            self.meshes.push((material, Mesh::default()));
            self.meshes.len() - 1
        });
        dashes(Interval::new(0.0, distance), pattern)
            .filter(|_| distance > 0.05)
            .for_each(|dash| self.meshes[index].1.paint(&rows, dash));
    }

    /// False if there is no room for one.
    fn add_crossing(&mut self, arm: &Arm, markings: &MarkingsLayer) -> bool {
        let (road, extent) = (&arm.road, self.junction.parts[arm.part].extent);
        let distances = CROSSING.ends().map(|by| arm.section.distance + if arm.leaves_forward { -by } else { by });
        let sections = distances.map(|distance| road.section(distance));
        // It must lead from kerb to kerb, and not into another road.
        let outline = &self.junction.shape().outline;
        let beyond = sections[End::End].widened(sections[End::End].half_width() + 1.0);
        if !extent.contains_half_open(distances[End::End]) || beyond.iter().any(|&point| outline.holds(point, 0.0)) {
            return false;
        }
        let count = (arm.section.half_width() / BAR_WIDTH).floor().max(1.0);
        for fraction in (0..count as u32).map(|bar| (f64::from(bar) + 0.5) / count) {
            let ends =
                sections.map(|section| on_map(section.edges[Side::Left].lerp(section.edges[Side::Right], fraction)));
            self.stripe(markings.material, &ends, 0.0, BAR_WIDTH, DashPattern::UNBROKEN);
        }
        true
    }

    /// The line across the lanes that enter.
    fn add_halt(&mut self, arm: &Arm, markings: &MarkingsLayer) {
        let pattern = match self.junction.rules.control {
            Control::GiveWay if !self.junction.is_level_crossing() => GIVE_WAY_DASHES,
            Control::GiveWay | Control::Stop => DashPattern::UNBROKEN,
            Control::Unmarked => return,
        };
        let (lanes, [left, right]) = (arm.lanes(false, self.junction.keeps_left), arm.section.segment());
        let Some((&first, &last)) = lanes.iter().min().zip(lanes.iter().max()) else { return };
        let half_lane = arm.road.across(0) - markings.line_width / left.distance(right);
        let ends = [arm.road.across(first) - half_lane, arm.road.across(last) + half_lane];
        let ends = ends.map(|fraction| left.lerp(right, fraction) - arm.outward() * STOP_LINE);
        self.stripe(markings.material, &ends, 0.0, STOP_WIDTH, pattern);
    }

    /// The main road's lines between lanes, matched outward from its middle.
    fn add_through_lines(&mut self, [from, to]: [usize; 2], is_crossed: [bool; 2]) {
        let (junction, arms) = (self.junction, [from, to].map(|arm| &self.junction.arms[arm]));
        let Some(markings) = arms[0].road.markings.filter(|_| arms[1].road.markings.is_some()) else { return };
        let Some(legs) = junction.ways_from(from, false).swap_remove(to) else { return };
        // For each arm, the lanes on the left and on the right of the middle, looking from the first to the second.
        let sides = End::BOTH.map(|end| {
            let [ahead, oncoming] =
                [end == End::End, end == End::Start].map(|leaving| arms[end].lanes(leaving, junction.keeps_left).len());
            if junction.keeps_left { [ahead, oncoming] } else { [oncoming, ahead] }
        });
        let shared = Side::BOTH.map(|side| sides[End::Start][side].min(sides[End::End][side]));
        for line in 1..shared[Side::Left] + shared[Side::Right] {
            let ends = End::BOTH.map(|end| {
                let [left, right] = sides[end];
                let fraction = (left - shared[Side::Left] + line) as f64 / (left + right) as f64;
                (arms[end], if arms[end].leaves_forward == (end == End::End) { fraction } else { 1.0 - fraction })
            });
            let course = junction.course(ends, &legs);
            let [start, end] = is_crossed.map(|is_crossed| if is_crossed { CROSSING_ROOM + 0.5 } else { 0.0 });
            let points: Vec<DVec2> = course.between(Interval::new(start, course.length() - end)).map(on_map).collect();
            // Traffic turns across the middle where there is a side road.
            let pattern = markings.pattern(if junction.arms.len() > 2 { usize::MAX } else { line }, shared);
            if start + end < course.length() {
                self.stripe(markings.material, &points, 0.0, markings.line_width, pattern);
            }
        }
    }

    fn add_edge_lines(&mut self) {
        let junction = self.junction;
        for kerb in junction.shape().outline.kerbs.iter().flatten().flatten() {
            let roads = kerb.arms.map_or([junction.main_road(); 2], |arms| arms.map(|arm| &*junction.arms[arm].road));
            if let Some(markings) = roads.iter().find_map(|road| road.markings.filter(|markings| markings.edge_lines)) {
                self.stripe(
                    markings.material,
                    &kerb.points,
                    -markings.inset(),
                    markings.line_width,
                    DashPattern::UNBROKEN,
                );
            }
        }
    }
}
