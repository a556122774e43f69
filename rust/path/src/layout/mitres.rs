//! Mitre joints at a path's kinks. Each one's shear and roll fade out over the rings beside it, so that none cross.

use glam::Vec3A;

use super::accuracy::{Accuracy, SectionSize};
use super::alignment::Alignment;
use super::upright::slant;
use crate::curve::Continuity;
use crate::ends::End;
use crate::interval::Interval;
use crate::measured::{MITRE_LIMIT, Path, margin};
use crate::points::Attribute;

/// As a fraction of the section's reach: keeps the zone of a very slight mitre from vanishing.
const MIN_ZONE: f32 = 1e-3;
/// As a fraction of a zone: a ring that rounds to just inside the zone's end counts as outside.
const ZONE_ROUNDING: f64 = 1e-9;

/// One joint. Each pair is indexed by `End`: `Start` is the side before the kink, and `End` the side after.
#[derive(Clone, Copy, Debug, Default)]
struct Mitre {
    distance: f64,
    /// The shear into the mitre plane: the other leg's direction over one plus the turn's cosine.
    lean: [Vec3A; 2],
    /// The shear of an upright section, seen from above.
    slant: f32,
    /// Half of the kink's roll, which is what each side takes up.
    roll: f32,
    /// How many rings on each side take up the roll. Zero if the roll is too slight to show.
    steps: u32,
    /// The length over which the shear and roll fade out.
    zone: [f64; 2],
}

/// The shear and roll that the mitres on either side give a ring.
#[derive(Clone, Copy, Default)]
pub(super) struct Easing {
    pub lean: Vec3A,
    pub slant: f32,
    pub roll: f32,
    pub twist: f32,
}

pub(super) struct Mitres(Vec<Mitre>);

impl Mitres {
    /// Of the kinks within `range`, those that are sharper than `hard_cos`, or that roll enough to show.
    pub fn find(
        path: &Path,
        range: Interval,
        alignment: &Alignment,
        size: &SectionSize,
        hard_cos: f32,
        accuracy: &Accuracy,
    ) -> Self {
        let is_loop = path.closed && range.covers(path.range());
        let inner = range.start + margin(path, range.start)..range.end - margin(path, range.end);
        let (first, last) = (path.span_at(range.start), path.span_at(range.end));
        // What stands on a road takes up the roll over the same length as the road.
        let breadth = if alignment.across == 0.0 {
            size.reach
        } else {
            size.reach.max(0.5 * path.channels[Attribute::Width].max())
        };
        let max_twist = accuracy.max_twist(size);
        let shows = |half_roll: f32| half_roll.abs() > max_twist || half_roll.abs() * size.reach > accuracy.tolerance;
        let mut mitres = Vec::new();
        if path.kinks.least_cos >= hard_cos && !shows(0.5 * path.kinks.greatest_roll) {
            return Self(mitres);
        }
        for (span, index) in
            path.spans[first..=last].iter().zip(first..).filter(|(span, _)| span.continuity() == Continuity::Kink)
        {
            // The ground sets the roll of every ring beside the kink.
            let half_roll = if path.heights.is_some() { 0.0 } else { 0.5 * span.kink_roll };
            let twists = shows(half_roll);
            let cos = path.kink_cos(index);
            if (cos >= hard_cos && !twists) || !(inner.contains(&span.start) || (index == 0 && is_loop)) {
                continue;
            }
            let mut mitre = Mitre { distance: span.start, ..Mitre::default() };
            if cos >= MITRE_LIMIT {
                let legs = [path.spans[path.span_before(index)].forward(End::End), span.forward(End::Start)];
                if alignment.upright.is_some() {
                    mitre.slant = slant(legs, path.vertical);
                }
                let depth = ((1.0 - cos).max(0.0) / (1.0 + cos)).sqrt().max(mitre.slant.abs());
                let zone =
                    if twists { breadth * (1.5 * depth).max(1.0) } else { size.reach * (2.0 * depth).max(MIN_ZONE) };
                mitre.zone = [f64::from(zone); 2];
                mitre.lean = [legs[1], legs[0]].map(|other| other / (1.0 + cos));
                mitre.roll = half_roll;
                if twists {
                    mitre.steps = (half_roll.abs() / max_twist).ceil() as u32;
                }
            }
            mitres.push(mitre);
        }
        // A mitre on a loop's seam also shapes the rings at the path's end.
        if let Some(&seam) = mitres.first()
            && seam.distance == 0.0
        {
            mitres.push(Mitre { distance: path.length(), ..seam });
        }
        for index in 0..mitres.len() {
            let before = index.checked_sub(1).map_or(0.0, |before| mitres[before].distance);
            let after = mitres.get(index + 1).map_or(path.length(), |after| after.distance);
            let Mitre { distance, zone, .. } = &mut mitres[index];
            *zone = [zone[End::Start].min(*distance - before), zone[End::End].min(after - *distance)];
        }
        Self(mitres)
    }

    /// Leaves the rings beside the kinks at these sorted distances square.
    pub fn stop_easing_at(&mut self, kinks: &[f64], path: &Path) {
        for mitre in &mut self.0 {
            if kinks.binary_search_by(|kink| kink.total_cmp(&path.wrap(mitre.distance))).is_ok() {
                *mitre = Mitre { distance: mitre.distance, ..Mitre::default() };
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether any mitre or its zone touches a range.
    #[inline]
    pub fn reach_into(&self, range: Interval) -> bool {
        !self.is_empty()
            && self
                .near(range)
                .iter()
                .map(|mitre| mitre.around(1.0))
                .any(|[start, end]| range.touches(Interval::new(start, end)))
    }

    pub fn has_one_at(&self, distance: f64) -> bool {
        self.0.binary_search_by(|mitre| mitre.distance.total_cmp(&distance)).is_ok()
    }

    /// The mitres whose zones may reach into a range.
    fn near(&self, range: Interval) -> &[Mitre] {
        let first = self.0.partition_point(|mitre| mitre.distance <= range.start).saturating_sub(1);
        &self.0[first..self.0.len().min(self.0.partition_point(|mitre| mitre.distance < range.end) + 1).max(first)]
    }

    pub fn twist_station_count(&self, range: Interval) -> f64 {
        self.near(range).iter().map(|mitre| 2.0 * f64::from(mitre.steps)).sum()
    }

    /// The distances at which rings take up the rolls, so that the legs beyond keep theirs.
    pub fn twist_stations(&self, range: Interval) -> impl Iterator<Item = f64> {
        self.near(range)
            .iter()
            .flat_map(|mitre| (1..=mitre.steps).flat_map(|step| mitre.around(f64::from(step) / f64::from(mitre.steps))))
    }

    pub fn zone_ends(&self) -> impl Iterator<Item = f64> {
        self.0.iter().flat_map(|mitre| mitre.around(1.0))
    }

    /// The easing at a distance on the span that starts at `span_start`.
    pub fn easing(&self, span_start: f64, distance: f64) -> Easing {
        let next = self.0.partition_point(|mitre| mitre.distance <= span_start);
        let mut easing = Easing::default();
        for (mitre, side, sign) in [(self.0.get(next), End::Start, 1.0), (self.0[..next].last(), End::End, -1.0)] {
            let Some(mitre) = mitre else { continue };
            let is_in_zone = (mitre.distance - distance).abs() < mitre.zone[side] * (1.0 - ZONE_ROUNDING);
            if !is_in_zone {
                continue;
            }
            let weight = (1.0 - (mitre.distance - distance).abs() / mitre.zone[side]) as f32;
            easing.lean += mitre.lean[side] * weight;
            easing.slant += sign * mitre.slant * weight;
            easing.roll += sign * mitre.roll * weight;
            if mitre.steps > 0 {
                easing.twist += mitre.roll / mitre.zone[side] as f32;
            }
        }
        easing
    }
}

impl Mitre {
    /// The distances at a fraction of its zone on each side.
    fn around(&self, fraction: f64) -> [f64; 2] {
        [self.distance - self.zone[End::Start] * fraction, self.distance + self.zone[End::End] * fraction]
    }
}
