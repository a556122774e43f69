//! A junction's height at any point.
//!
//! Moving least squares through samples of its roads gives a smooth surface, however they cross. Near each mouth, what
//! that misses of the road's own profile and grade is added back by Shepard interpolation, so there is no step or crease.

use glam::{DMat3, DVec2, DVec3, Vec4};
use splineworks_path::{Interval, Side, step_at};

use super::{Arm, Junction};
use crate::flat::{self, eased, on_map};
use crate::road::Road;

/// Roads that stray less than this many metres from one plane share it.
const PLANAR: f64 = 0.03;
/// The metres between samples along a road.
const SAMPLE_SPACING: f64 = 3.0;
/// A cross-section gives its middle, and then its two edges.
const SAMPLES_IN_A_SECTION: usize = 3;
/// The edges only decide the roll of roads that are all in line.
const EDGE_WEIGHT: f64 = 0.02;
/// What a ramp's samples count for: on the road that it joins, and this many metres from its edge.
const RAMP_WEIGHTS: Interval = Interval::new(0.002, 1.0);
const RAMP_EASING: f64 = 12.0;
/// The metres at which a sample's weight has fallen to an eighth.
const KERNEL_RADIUS: f32 = 6.0;
/// Tikhonov regularisation, in square metres. It levels a slope that the samples leave undecided.
const LEVELLING: f64 = 1e-7;

/// The change of grade that is aimed for from one triangle to the next.
const CREASE: f64 = 0.009;
/// The least and greatest size of triangles in metres, where the surface is curved.
const SPACINGS: Interval = Interval::new(0.75, 4.0);
/// A surface whose grade changes by less than this in a metre needs no inner vertices.
const FLAT_CURVATURE: f64 = 2e-5;
/// The fitted surface's curvature is guessed from how far its samples stray from a plane, up to a limit.
const CURVATURE_PER_STRAY: f64 = 0.05;
const MAX_FITTED_CURVATURE: f64 = 0.01;

/// The metres that rails stand out of a road.
const RAIL_SHOWING: f64 = 0.012;
/// The metres over which a mouth's correction fades: for a road as far as the nearest contact, within these.
const ROAD_FADES: Interval = Interval::new(3.0, 20.0);
const TRACK_FADE: f64 = 2.0;
/// A road's grade is measured over this many metres past its mouth.
const GRADE_PROBE: f64 = 0.25;
/// Slopes are measured over at least these many metres along a road and across it, which keeps them finite.
const LEAST_RUN_ALONG: f64 = 0.1;
const LEAST_RUN_ACROSS: f64 = 0.01;
/// Past the edge of a mouth, its slope runs on no steeper than this, and fades by this much a metre.
const MAX_EDGE_SLOPE: f64 = 0.3;
const EDGE_SLOPE_FADE: f64 = 0.1;
/// Keeps a mouth's weight finite on the mouth itself.
const LEAST_DIVISOR: f64 = 1e-12;

/// A draped junction is fitted closely if its roads stray this many metres from the smooth surface.
const ROUGH: f64 = 0.04;
/// For such a one, the metres between samples, along and across, and its kernel's radius.
const ROUGH_SPACING: f64 = 1.0;
const ROUGH_KERNEL_RADIUS: f32 = 1.2;
const MAX_ROUGH_SAMPLES: usize = 8000;

#[derive(Clone, Copy)]
struct Sample {
    position: DVec3,
    weight: f64,
}

/// Four samples, one in each SIMD lane. Spare lanes have no weight.
#[derive(Clone, Copy, Default)]
struct SampleBatch {
    /// From the origin.
    east: Vec4,
    north: Vec4,
    /// Above the plane.
    rise: Vec4,
    weight: Vec4,
}

/// How much one point of a mouth has over the fitted surface.
#[derive(Clone, Copy)]
struct Residual {
    /// The metres from the mouth's right edge.
    along: f64,
    height: f64,
    grade: f64,
}

/// How a mouth differs from the fitted surface.
#[derive(Clone)]
struct Correction {
    right_edge: DVec2,
    outward: DVec2,
    /// How far into the junction it has any effect.
    length: f64,
    /// One for each column of the deck, from right to left.
    residuals: Vec<Residual>,
}

#[derive(Clone)]
pub(super) struct Heights {
    origin: DVec2,
    /// Rise to the east and north, and the height at the origin.
    plane: DVec3,
    /// Empty if the plane is good enough.
    batches: Vec<SampleBatch>,
    kernel_radius: f32,
    corrections: Vec<Correction>,
    /// How far apart vertices may be.
    pub spacing: f64,
}

fn samples_of(junction: &Junction) -> Vec<Sample> {
    let mut samples = Vec::new();
    // At a level crossing the road comes to the rails.
    let is_crossing = junction.is_level_crossing();
    let host = junction.host_of_ramps().filter(|_| !is_crossing);
    let host_line = host.map(|host| junction.parts[host].deck_line());
    for (index, part) in junction.parts.iter().enumerate().filter(|(_, part)| part.road.is_track() || !is_crossing) {
        // A ramp comes to the road that it joins, and must not dent it.
        let share = |point: DVec3| match &host_line {
            Some(line) if Some(index) != host => {
                let near = line.nearest(on_map(point));
                RAMP_WEIGHTS.lerp(eased((near.centre().distance(on_map(point)) - near.half_width()) / RAMP_EASING))
            }
            _ => 1.0,
        };
        let edge_weight = if Some(index) == host { 1.0 } else { EDGE_WEIGHT };
        let rise = if is_crossing { part.road.rail_height() - RAIL_SHOWING } else { 0.0 };
        let count = (part.extent.length() / SAMPLE_SPACING).ceil().max(1.0);
        for step in 0..=count as u32 {
            let section = part.road.section(part.extent.after_steps(step.into(), count));
            let [left, right] = [section.edges[Side::Left], section.edges[Side::Right]];
            // The edges are raised to the crown, which the surface as a whole should not follow.
            let crown = DVec3::Y * (section.middle.y - left.y.midpoint(right.y));
            for (point, weight) in [(section.middle, 1.0), (left + crown, edge_weight), (right + crown, edge_weight)] {
                samples.push(Sample { position: point.with_y(point.y + rise), weight: weight * share(point) });
            }
        }
    }
    samples
}

/// The roads' own surfaces, if they lie on the ground as it is. Ground that is shaped comes to the junction instead.
fn draped_samples(junction: &Junction) -> Option<Vec<Sample>> {
    let is_draped =
        |road: &Road| road.source.style.terrain.is_some() && !road.source.style.shapes_ground() && !road.is_track();
    if !junction.roads().all(is_draped) {
        return None;
    }
    let mut samples = Vec::new();
    for part in &junction.parts {
        let [rows, columns] = [part.extent.length(), 2.0 * part.road.section(part.extent.middle()).half_width()]
            .map(|length| (length / ROUGH_SPACING).ceil().max(1.0));
        if samples.len() as f64 + rows * columns > MAX_ROUGH_SAMPLES as f64 {
            return None;
        }
        for distance in (0..=rows as u32).map(|row| part.extent.after_steps(row.into(), rows)) {
            let points = (0..=columns as u32).map(|column| part.road.point(distance, f64::from(column) / columns));
            samples.extend(points.map(|position| Sample { position, weight: 1.0 }));
        }
    }
    Some(samples)
}

/// The weighted least squares plane, as seen from `origin`.
fn fit_plane(origin: DVec2, samples: &[Sample]) -> DVec3 {
    let mut products = DMat3::ZERO;
    let mut sums = DVec3::ZERO;
    for &Sample { position, weight } in samples {
        let terms = (on_map(position) - origin).extend(1.0);
        let weighted = terms * weight;
        products += DMat3::from_cols(weighted * terms.x, weighted * terms.y, weighted);
        sums += weighted * position.y;
    }
    solve(products, sums)
}

/// Solves the normal equations for a plane. Zero if they have no solution.
fn solve(products: DMat3, sums: DVec3) -> DVec3 {
    let levelling = DMat3::from_diagonal(DVec3::new(LEVELLING, LEVELLING, 0.0) * products.z_axis.z);
    let plane = (products + levelling).inverse() * sums;
    if plane.is_finite() { plane } else { DVec3::ZERO }
}

impl Heights {
    pub fn new(junction: &Junction) -> Self {
        let origin = on_map(junction.centre);
        let samples = samples_of(junction);
        let plane = fit_plane(origin, &samples);
        let rise = |position: DVec3| position.y - plane.dot((on_map(position) - origin).extend(1.0));
        let middles = samples.iter().step_by(SAMPLES_IN_A_SECTION);
        let stray = middles.map(|sample| rise(sample.position).abs()).fold(0.0, f64::max);

        let batches_of = |samples: &[Sample]| {
            let batch_of = |four: &[Sample]| {
                let mut batch = SampleBatch::default();
                for (lane, sample) in four.iter().enumerate() {
                    let offset = (on_map(sample.position) - origin).as_vec2();
                    batch.east[lane] = offset.x;
                    batch.north[lane] = offset.y;
                    batch.rise[lane] = rise(sample.position) as f32;
                    batch.weight[lane] = sample.weight as f32;
                }
                batch
            };
            samples.chunks(4).map(batch_of).collect()
        };
        let (batches, corrections) = Default::default();
        let mut heights =
            Self { origin, plane, batches, kernel_radius: KERNEL_RADIUS, corrections, spacing: f64::INFINITY };
        let mut curvature = 0.0;
        if stray > PLANAR {
            curvature = (CURVATURE_PER_STRAY * stray).min(MAX_FITTED_CURVATURE);
            heights.batches = batches_of(&samples);
        }
        let is_missed = |sample: &Sample| (sample.position.y - heights.fitted(on_map(sample.position))).abs() > ROUGH;
        if let Some(close) = draped_samples(junction).filter(|_| samples.iter().any(is_missed)) {
            (heights.batches, heights.kernel_radius, curvature) = (batches_of(&close), ROUGH_KERNEL_RADIUS, f64::MAX);
        }
        heights.corrections = junction.arms.iter().map(|arm| heights.correction(junction, arm)).collect();
        curvature += heights.corrections.iter().map(Correction::curvature).fold(0.0, f64::max);
        if curvature > FLAT_CURVATURE {
            heights.spacing = SPACINGS.clamp(CREASE / curvature);
        }
        heights
    }

    pub fn with_max_spacing(&self, spacing: f64) -> Self {
        Self { spacing: self.spacing.min(spacing), ..self.clone() }
    }

    pub fn raised_by(&self, metres: f64) -> Self {
        Self { plane: self.plane + DVec3::Z * metres, ..self.clone() }
    }

    fn correction(&self, junction: &Junction, arm: &Arm) -> Correction {
        let Arm { road, section, .. } = arm;
        let [right_edge, _] = arm.edges();
        let [first, last] = [0.0, 1.0].map(|across| road.deck.point(across).x);
        let beyond = if arm.leaves_forward { GRADE_PROBE } else { -GRADE_PROBE };
        let residual = |x: f32| {
            let across = f64::from((x - first) / (last - first));
            let across = if road.is_mirrored() { 1.0 - across } else { across };
            let [on, past] = [0.0, beyond].map(|by| road.point(section.distance + by, across));
            let [height, height_past] = [on, past].map(|point| point.y - self.fitted(on_map(point)));
            let grade = (height_past - height) / on_map(on).distance(on_map(past)).max(LEAST_RUN_ALONG);
            Residual { along: on_map(on).distance(right_edge), height, grade }
        };
        let mut residuals: Vec<Residual> = road.deck.points.iter().map(|point| residual(point.x)).collect();
        residuals.sort_by(|a, b| a.along.total_cmp(&b.along));
        let to_contacts = junction.contacts.iter().map(|contact| on_map(contact.centre).distance(section.centre()));
        let host = junction.host_of_ramps().filter(|&host| host != arm.part).map(|host| &junction.parts[host]);
        let to_host = host.map(|host| {
            let near = host.deck_line().nearest(section.centre());
            near.centre().distance(section.centre()) - near.half_width()
        });
        let length = if road.is_track() {
            TRACK_FADE
        } else {
            to_contacts.chain(to_host).fold(ROAD_FADES.end, f64::min).max(ROAD_FADES.start)
        };
        Correction { right_edge, outward: arm.outward(), length, residuals }
    }

    /// Moving least squares: the height at a point of the plane that best fits the samples near it.
    fn fitted(&self, point: DVec2) -> f64 {
        let on_plane = self.plane.dot((point - self.origin).extend(1.0));
        if self.batches.is_empty() {
            return on_plane;
        }
        let offset = (point - self.origin).as_vec2();
        let mut sums = [Vec4::ZERO; 9];
        for &SampleBatch { east, north, rise, weight } in &self.batches {
            let x = east - offset.x;
            let y = north - offset.y;
            let nearness = (1.0 + (x * x + y * y) * self.kernel_radius.powi(-2)).recip();
            let w = weight * nearness * nearness * nearness;
            let wx = w * x;
            let wy = w * y;
            let terms = [wx * x, wx * y, wx, wy * y, wy, w, wx * rise, wy * rise, w * rise];
            for (sum, term) in sums.iter_mut().zip(terms) {
                *sum += term;
            }
        }
        let [xx, xy, x, yy, y, all, rises @ ..] = sums.map(|sum| sum.as_dvec4().element_sum());
        on_plane + solve(DMat3::from_cols_array(&[xx, xy, x, xy, yy, y, x, y, all]), rises.into()).z
    }

    pub fn at(&self, point: DVec2) -> DVec3 {
        let mut weighted_sum = 0.0;
        let mut weights = 1.0;
        for correction in &self.corrections {
            let offset = point - correction.right_edge;
            let local = DVec2::new(offset.dot(correction.outward.perp()), offset.dot(correction.outward));
            let width = correction.residuals[correction.residuals.len() - 1].along;
            let distance_squared = local.distance_squared(DVec2::X * local.x.clamp(0.0, width));
            if distance_squared < correction.length * correction.length {
                let nearness = eased(1.0 - distance_squared.sqrt() / correction.length);
                // It grows without bound, so each mouth has all the say on itself, however near the others are.
                let weight = nearness / (1.0 - nearness).max(LEAST_DIVISOR);
                weighted_sum += weight * correction.height_at(local);
                weights += weight;
            }
        }
        flat::at_height(point, self.fitted(point) + weighted_sum / weights)
    }
}

impl Correction {
    /// At a point that is some way along the mouth, and some way out of it.
    fn height_at(&self, DVec2 { x: along, y: out }: DVec2) -> f64 {
        let (step, fraction) = step_at(&self.residuals, |residual| residual.along, along);
        let [from, to] = step.map(|index| self.residuals[index]);
        let within = from.towards(to, fraction);
        // Past an edge the slope runs on and fades, since to stop it would crease the kerb lane.
        let past = along - within.along;
        let slope = (to.height - from.height) / (to.along - from.along).max(LEAST_RUN_ACROSS);
        let run_on = slope.clamp(-MAX_EDGE_SLOPE, MAX_EDGE_SLOPE) * past / (1.0 + EDGE_SLOPE_FADE * past.abs());
        within.height + run_on + within.grade * out
    }

    /// About the most that it changes the grade in a metre.
    fn curvature(&self) -> f64 {
        // The second derivative of a cubic Hermite curve that fades a height and a grade to nothing.
        let of_fading = |residual: &Residual| {
            (6.0 * residual.height.abs() / self.length + 4.0 * residual.grade.abs()) / self.length
        };
        let count = self.residuals.len();
        let [right, middle, left] = [0, count / 2, count - 1].map(|index| self.residuals[index]);
        let of_crown = (middle.height - right.height.midpoint(left.height)).abs() * 4.0 / left.along.powi(2).max(1.0);
        self.residuals.iter().map(of_fading).fold(of_crown, f64::max)
    }
}

impl Residual {
    fn towards(self, other: Self, fraction: f64) -> Self {
        let [from, to] = [self, other].map(|residual| DVec3::new(residual.along, residual.height, residual.grade));
        let [along, height, grade] = from.lerp(to, fraction).to_array();
        Self { along, height, grade }
    }
}
