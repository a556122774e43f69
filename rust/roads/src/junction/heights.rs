//! A junction's height at any point: a surface fitted to its roads, eased into each mouth's own shape and grade.

use crate::flat::{self, eased, on_map};
use glam::{DMat3, DVec2, DVec3, Vec4};
use splineworks_path::{Interval, Side, step_at};

use super::{Arm, Junction};

/// Roads that stray less than this from one plane share it.
const PLANAR: f64 = 0.03;
/// The distance over which the fitted surface follows its roads.
const FOLLOWING: f32 = 6.0;
/// The edges only decide the roll of roads that are all in line.
const EDGE_WEIGHT: f64 = 0.02;
/// The change of grade that is aimed for from one triangle to the next.
const CREASE: f64 = 0.009;
/// The least and greatest size of triangles, where the surface is curved.
const SPACINGS: Interval = Interval::new(0.75, 4.0);
/// How far rails stand out of a road, and the length over which that falls to their bed.
const RAIL_SHOWING: f64 = 0.012;
const TRACK_EASING: f64 = 2.0;

/// How a mouth differs from the fitted surface.
struct Easing {
    right_edge: DVec2,
    outward: DVec2,
    /// How far into the junction it has any effect.
    length: f64,
    /// For each column, from right to left: metres along the mouth, and its excess of height and of grade.
    columns: Vec<DVec3>,
}

pub(super) struct Heights {
    origin: DVec2,
    /// Rise to the east and north, and the height at the origin.
    plane: DVec3,
    /// Four at a time: east and north of the origin, height above the plane, and weight. Empty if the plane is good enough.
    samples: Vec<[Vec4; 4]>,
    easings: Vec<Easing>,
    /// How far apart vertices may be.
    pub spacing: f64,
}

/// The plane that is nearest to weighted samples, as seen from `origin`.
fn fit(origin: DVec2, samples: impl Iterator<Item = (DVec3, f64)>) -> DVec3 {
    let (mut products, mut sums) = (DMat3::ZERO, DVec3::ZERO);
    for (sample, weight) in samples {
        let terms = (on_map(sample) - origin).extend(1.0);
        let weighted = terms * weight;
        products += DMat3::from_cols(weighted * terms.x, weighted * terms.y, weighted);
        sums += weighted * sample.y;
    }
    solve(products, sums)
}

fn solve(products: DMat3, sums: DVec3) -> DVec3 {
    let level = DMat3::from_diagonal(DVec3::new(1e-7, 1e-7, 0.0) * products.z_axis.z);
    Some((products + level).inverse() * sums).filter(|plane| plane.is_finite()).unwrap_or_default()
}

impl Heights {
    pub fn new(junction: &Junction) -> Self {
        let (origin, mut samples) = (on_map(junction.centre), Vec::new());
        // At a level crossing the road comes to the rails.
        let is_crossing = junction.is_level_crossing();
        for part in junction.parts.iter().filter(|part| part.road.is_track() || !is_crossing) {
            let first = samples.len();
            let count = (part.extent.length() / 3.0).ceil().max(1.0);
            for section in (0..=count as u32).map(|step| part.road.section(part.extent.after_steps(step.into(), count)))
            {
                let crown =
                    DVec3::Y * (section.middle.y - section.edges[Side::Left].y.midpoint(section.edges[Side::Right].y));
                samples.extend([
                    (section.middle, 1.0),
                    (section.edges[Side::Left] + crown, EDGE_WEIGHT),
                    (section.edges[Side::Right] + crown, EDGE_WEIGHT),
                ]);
            }
            let rise = if is_crossing { part.road.rail_height() - RAIL_SHOWING } else { 0.0 };
            samples[first..].iter_mut().for_each(|sample| sample.0.y += rise);
        }
        let plane = fit(origin, samples.iter().copied());
        let rise = |sample: DVec3| sample.y - plane.dot((on_map(sample) - origin).extend(1.0));
        let stray = samples.iter().step_by(3).map(|sample| rise(sample.0).abs()).fold(0.0, f64::max);
        let row =
            |&(sample, weight): &(DVec3, f64)| (on_map(sample) - origin).extend(rise(sample)).extend(weight).as_vec4();
        let columns = |four: &[_]| {
            std::array::from_fn(|field| {
                Vec4::from_array(std::array::from_fn(|it| four.get(it).map_or(0.0, |it| row(it)[field])))
            })
        };
        let samples = samples.chunks(4).filter(|_| stray > PLANAR).map(columns).collect();
        let mut heights = Self { origin, plane, samples, easings: Vec::new(), spacing: f64::INFINITY };
        heights.easings = junction.arms.iter().map(|arm| heights.easing(junction, arm)).collect();
        let own_bend = if heights.samples.is_empty() { 0.0 } else { (0.05 * stray).min(0.01) };
        let bend = own_bend + heights.easings.iter().map(Easing::bend).fold(0.0, f64::max);
        if bend > 2e-5 {
            heights.spacing = SPACINGS.clamp(CREASE / bend);
        }
        heights
    }

    fn easing(&self, junction: &Junction, arm: &Arm) -> Easing {
        let (Arm { road, section, .. }, mouth, outward) = (arm, arm.edges(), arm.outward());
        let [first, last] = [0.0, 1.0].map(|across| road.deck.point(across).x);
        let beyond = if arm.leaves_forward { 0.25 } else { -0.25 };
        let column = |x: f32| {
            let across = f64::from((x - first) / (last - first));
            let across = if road.is_mirrored() { 1.0 - across } else { across };
            let [on, past] = [0.0, beyond].map(|by| road.point(section.distance + by, across));
            let [excess, further] = [on, past].map(|point| point.y - self.fitted(on_map(point)));
            let grade = (further - excess) / on_map(on).distance(on_map(past)).max(0.1);
            DVec3::new(on_map(on).distance(mouth[0]), excess, grade)
        };
        let mut columns: Vec<DVec3> = road.deck.points.iter().map(|point| column(point.x)).collect();
        columns.sort_by(|a, b| a.x.total_cmp(&b.x));
        let to_centres = junction.contacts.iter().map(|contact| on_map(contact.centre).distance(section.centre()));
        let length = if road.is_track() { TRACK_EASING } else { to_centres.fold(20.0, f64::min).max(3.0) };
        Easing { right_edge: mouth[0], outward, length, columns }
    }

    fn fitted(&self, point: DVec2) -> f64 {
        let level = self.plane.dot((point - self.origin).extend(1.0));
        if self.samples.is_empty() {
            return level;
        }
        let (place, mut sums) = ((point - self.origin).as_vec2(), [Vec4::ZERO; 9]);
        for &[east, north, rise, weight] in &self.samples {
            let (x, y) = (east - place.x, north - place.y);
            let nearness = (1.0 + (x * x + y * y) * FOLLOWING.powi(-2)).recip();
            let weight = weight * nearness * nearness * nearness;
            let (wx, wy) = (weight * x, weight * y);
            let terms = [wx * x, wx * y, wx, wy * y, wy, weight, wx * rise, wy * rise, weight * rise];
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        }
        let [xx, xy, x, yy, y, all, rises @ ..] = sums.map(|sum| sum.as_dvec4().element_sum());
        level + solve(DMat3::from_cols_array(&[xx, xy, x, xy, yy, y, x, y, all]), rises.into()).z
    }

    pub fn at(&self, point: DVec2) -> DVec3 {
        // Each mouth has all the say on itself, however near the others are.
        let (mut excess, mut weights) = (0.0, 1.0);
        for easing in &self.easings {
            let (offset, width) = (point - easing.right_edge, easing.columns[easing.columns.len() - 1].x);
            let local = DVec2::new(offset.dot(easing.outward.perp()), offset.dot(easing.outward));
            let square = local.distance_squared(DVec2::X * local.x.clamp(0.0, width));
            if square < easing.length * easing.length {
                let fraction = eased(1.0 - square.sqrt() / easing.length);
                let weight = fraction / (1.0 - fraction).max(1e-12);
                (excess, weights) = (excess + weight * easing.excess(local), weights + weight);
            }
        }
        flat::at_height(point, self.fitted(point) + excess / weights)
    }
}

impl Easing {
    /// At a point that is some way along the mouth, and some way out of it.
    fn excess(&self, DVec2 { x: along, y: out }: DVec2) -> f64 {
        let (step, fraction) = step_at(&self.columns, |column| column.x, along);
        let [from, to] = step.map(|column| self.columns[column]);
        let within = from.lerp(to, fraction);
        // Past an edge the slope runs on and fades, since to stop it would crease the kerb lane.
        let past = along - within.x;
        let slope = ((to.y - from.y) / (to.x - from.x).max(0.01)).clamp(-0.3, 0.3);
        within.y + slope * past / (1.0 + 0.1 * past.abs()) + within.z * out
    }

    /// About the most that it changes the grade in a metre.
    fn bend(&self) -> f64 {
        let fading = |column: &DVec3| (6.0 * column.y.abs() / self.length + 4.0 * column.z.abs()) / self.length;
        let [right, middle, left] =
            [0, self.columns.len() / 2, self.columns.len() - 1].map(|index| self.columns[index]);
        let crown = (middle.y - right.y.midpoint(left.y)).abs() * 4.0 / left.x.powi(2).max(1.0);
        self.columns.iter().map(fading).fold(crown, f64::max)
    }
}
