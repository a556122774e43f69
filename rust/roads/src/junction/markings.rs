//! The paint on a junction: stop and give-way lines, crossings and edge lines.

use glam::{DVec2, DVec3};
use splineworks_layers::{LaneKind, MarkingsLayer};
use splineworks_mesh::paint::{DashPattern, Row, Stripe, dashes};
use splineworks_mesh::{MaterialId, Mesh};
use splineworks_path::{End, Interval, Polyline, Side};

use super::outline::Kerb;
use super::{Arm, Control, Junction};
use crate::flat::{self, at_height, eased, on_map, right_of};

/// In metres from a mouth into the junction: the middle of a stop line, and both ends of a crossing's bars.
const STOP_LINE: f64 = 0.25;
const CROSSING: Interval = Interval::new(1.2, 3.8);
/// The straight length of arm that those take.
pub(crate) const CROSSING_ROOM: f64 = 4.0;
/// A crossing needs this many metres of pavement at each end, where no other road lies.
const LANDING: f64 = 1.0;
/// A shorter stripe, in metres, is left out.
const LEAST_STRIPE: f64 = 0.05;
/// The cosine of 35 degrees. Roads that part at less have a gore between them.
pub(super) const RAMP_COS: f64 = 0.82;
/// The metres between the points of an edge line that moves sideways.
const EASING_STEP: f64 = 2.0;
const BAR_WIDTH: f64 = 0.5;
const STOP_WIDTH: f64 = 0.35;
const GIVE_WAY_DASHES: DashPattern = DashPattern { dash: 0.55, gap: 0.35 };

pub(super) struct Painter<'a> {
    pub junction: &'a Junction,
    meshes: Vec<(MaterialId, Mesh)>,
}

impl Junction {
    pub(super) fn paint(&self) -> Vec<(MaterialId, Mesh)> {
        let mut painter = Painter { junction: self, meshes: Vec::new() };
        // Every road gives way to a train, and no line runs over the rails.
        let main = if self.is_level_crossing() { None } else { self.main_arms() };
        let mut has_crossing = vec![false; self.arms.len()];
        // Two arms are only a bend, unless they are a roundabout's.
        let has_side_roads =
            self.arms.len() > 2 || ((self.is_roundabout() || self.holds_ring()) && self.arms.len() > 1);
        let has_lights = self.rules.control == Control::Lights;
        if has_lights || (has_side_roads && self.pavement_part().is_none()) {
            for (index, arm) in self.arms.iter().enumerate() {
                let Some(markings) = &arm.road.markings else { continue };
                let is_minor = main.is_none_or(|main| !main.contains(&index));
                if is_minor && !has_lights && main.is_some_and(|main| self.is_ramp(arm, main)) {
                    continue;
                }
                // A main road with a crossing at every side street would be all stripes.
                if markings.crossings && self.rules.crossings && !arm.is_on_ring() && (is_minor || self.arms.len() > 3)
                {
                    has_crossing[index] = painter.add_crossing(arm, markings);
                }
                if is_minor || has_lights {
                    painter.add_stop_line(arm, markings);
                }
            }
        }
        if let Some(main) = main {
            painter.add_through_lines(main, main.map(|arm| has_crossing[arm]));
            painter.add_lane_colours(main, main.map(|arm| has_crossing[arm]));
        }
        let may_have_gores = !self.is_roundabout() && !self.is_level_crossing();
        if may_have_gores {
            painter.add_other_lines(main);
        }
        for kerb in self.shape().outline.all_kerbs() {
            let gore = kerb.arms.filter(|_| may_have_gores).and_then(|arms| painter.add_gore(arms, main));
            if gore.is_none() {
                painter.add_edge_line(kerb);
            }
        }
        painter.meshes
    }

    /// Whether an arm is a one-way road that merges with the main road or leaves it, so that nobody stops there.
    pub(super) fn is_ramp(&self, arm: &Arm, main: [usize; 2]) -> bool {
        let is_alongside = |other: &Arm| !other.is_on_ring() && other.outward().dot(arm.outward()) > RAMP_COS;
        arm.road.is_one_way() && main.iter().any(|&other| is_alongside(&self.arms[other]))
    }
}

impl Painter<'_> {
    /// `aside` moves it to the right of its points.
    pub fn stripe(&mut self, material: MaterialId, points: &[DVec2], aside: f64, width: f64, pattern: DashPattern) {
        let heights = &self.junction.shape().heights;
        let points = flat::divided(points, heights.spacing);
        let mut distance = 0.0;
        let mut rows = Vec::with_capacity(points.len());
        for (index, &point) in points.iter().enumerate() {
            let before = points[index.max(1) - 1];
            let after = points[(index + 1).min(points.len() - 1)];
            let bisector = (point - before).normalize_or_zero() + (after - point).normalize_or_zero();
            let right = right_of(bisector.normalize_or_zero());
            distance += point.distance(before);
            let edges = [-0.5, 0.5].map(|side| heights.at(point + right * (aside + side * width)).as_vec3a());
            rows.push(Row { distance, edges });
        }
        let mesh = self.mesh_of(material);
        if distance > LEAST_STRIPE {
            let mut stripe = Stripe::new(&rows);
            for dash in dashes(Interval::new(0.0, distance), pattern) {
                stripe.paint(dash, mesh);
            }
        }
    }

    fn mesh_of(&mut self, material: MaterialId) -> &mut Mesh {
        let index = self.meshes.iter().position(|&(known, _)| known == material).unwrap_or(self.meshes.len());
        if index == self.meshes.len() {
            self.meshes.push((material, Mesh::default()));
        }
        let (_, mesh) = &mut self.meshes[index];
        mesh
    }

    /// A zebra crossing. False if there is no room for one.
    fn add_crossing(&mut self, arm: &Arm, markings: &MarkingsLayer) -> bool {
        let extent = self.junction.parts[arm.part].extent;
        let distances = CROSSING.ends().map(|metres| arm.distance_inside(metres));
        let sections = distances.map(|distance| arm.road.section(distance));
        // It must lead from kerb to kerb, and not into another road.
        let outline = &self.junction.shape().outline;
        let beyond = sections[End::End].widened(sections[End::End].half_width() + LANDING);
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
    fn add_stop_line(&mut self, arm: &Arm, markings: &MarkingsLayer) {
        let pattern = match self.junction.rules.control {
            Control::GiveWay if !self.junction.is_level_crossing() => GIVE_WAY_DASHES,
            Control::GiveWay | Control::Stop | Control::Lights => DashPattern::UNBROKEN,
            Control::Unmarked => return,
        };
        let lanes = arm.lanes(false, self.junction.keeps_left);
        let [left, right] = arm.section.segment();
        let Some((&first, &last)) = lanes.iter().min().zip(lanes.iter().max()) else { return };
        let [first, last] = [first, last + 1].map(|boundary| arm.road.boundary(boundary, arm.section.distance));
        let ends = Interval::new(first, last).ordered().grown(-markings.line_width / left.distance(right));
        let ends = ends.ends().map(|fraction| left.lerp(right, fraction) - arm.outward() * STOP_LINE);
        self.stripe(markings.material, &ends, 0.0, STOP_WIDTH, pattern);
    }

    /// It eases from its place on one road to its place on the next, which may be inside a shoulder.
    fn add_edge_line(&mut self, kerb: &Kerb) {
        let junction = self.junction;
        let arms = kerb.arms.map(|arms| arms.map(|arm| &junction.arms[arm]));
        let roads = arms.map_or([junction.main_road(); 2], |arms| arms.map(|arm| &*arm.road));
        let Some(markings) = roads.iter().find_map(|road| road.markings.filter(|markings| markings.edge_lines)) else {
            return;
        };
        let inset = |end: End| arms.and_then(|arms| arms[end].edge_line_inset(end, junction.keeps_left));
        let insets = Interval::from_fn(|end| inset(end).unwrap_or(markings.inset()));
        let mut points = kerb.points.clone();
        if insets.start != insets.end {
            let line =
                Polyline::new(flat::divided(&points, EASING_STEP).into_iter().map(|point| at_height(point, 0.0)));
            let eased_in = |(&point, &distance): (&DVec3, &f64)| {
                let further = insets.lerp(eased(distance / line.length())) - insets.start;
                on_map(point) - right_of(on_map(line.direction(distance))) * further
            };
            points = line.points.iter().zip(&line.distances).map(eased_in).collect();
        }
        self.stripe(markings.material, &points, -insets.start, markings.line_width, DashPattern::UNBROKEN);
    }
}

impl Arm {
    /// Whether the kerb that starts or ends at this arm is on the left of its road.
    pub(super) fn has_kerb_on_left(&self, kerb_end: End) -> bool {
        (kerb_end == End::Start) == self.leaves_forward
    }

    /// The metres from that kerb to the road's outermost line, if it has an edge line or a shoulder.
    pub(super) fn edge_line_inset(&self, kerb_end: End, keeps_left: bool) -> Option<f64> {
        let markings = self.road.markings?;
        if markings.edge_lines {
            return Some(markings.inset());
        }
        let row = self.road.lane_row(keeps_left);
        let mut open = row.open(self.hidden_lanes);
        let outermost =
            if self.has_kerb_on_left(kerb_end) != self.road.is_mirrored() { open.next() } else { open.last() }?;
        (row.0[outermost].kind == LaneKind::Shoulder).then(|| self.road.lane_width(outermost, self.section.distance))
    }
}
