//! Turns places on a path into rings for one layer, with mitres at the path's kinks.

use bytemuck::Zeroable;
use glam::{Vec2, Vec3A};

use super::ring::Ring;
use super::stations::{Accuracy, SectionSize, stations, with_stations_at};
use crate::curve::{Continuity, Span, rolled};
use crate::limits::Budget;
use crate::points::Attribute;
use crate::problem::Result;
use crate::stretch::{Frame, MITRE_LIMIT, Path, Station, margin};

/// The cosine of 30 degrees: a road is creased where it turns more sharply, across or along.
pub(crate) const ROAD_HARD_COS: f32 = 0.866;
/// A section scaled by less than this is a point.
const PINCHED_SIZE: f32 = 1e-4;

/// Where a layer sits on the path.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Alignment {
    pub offset: Vec2,
    /// A fraction of the width, from the middle to the right.
    pub across: f32,
    /// When set, the section was drawn for this width and stretches with the path's. Otherwise it scales with size.
    pub drawn_width: Option<f32>,
}

impl Alignment {
    /// The size of a section that reaches `radius` from its origin.
    pub fn section_size(&self, path: &Path, radius: f32, edge: f32) -> SectionSize {
        let (size, width) = (path.channels[Attribute::Size].max(), path.channels[Attribute::Width].max());
        let (scale, response) = match self.drawn_width {
            Some(drawn) => ((width / drawn).max(1.0), Vec2::new(0.0, radius / drawn + self.across.abs())),
            None => (size, Vec2::new(radius, self.across.abs())),
        };
        let reach = radius * scale + self.offset.length() + self.across.abs() * width;
        SectionSize { reach: reach.max(1e-6), edge: (edge * scale).max(1e-6), response, footprint: radius * scale }
    }
}

/// A kink whose lean and roll are eased into the rings around it, so that none of them cross.
#[derive(Clone, Copy, Debug)]
struct Mitre {
    distance: f64,
    /// Before and after the kink: the other leg's direction over one plus the turn's cosine.
    lean: [Vec3A; 2],
    roll: f32,
    zone: [f64; 2],
}

pub(crate) struct RingLayout<'a> {
    pub path: &'a Path,
    pub section_size: SectionSize,
    alignment: Alignment,
    range: [f64; 2],
    /// Kinks with a smaller cosine get a ring for each side, and so a hard edge.
    hard_cos: f32,
    mitres: Vec<Mitre>,
    max_twist: f32,
}

impl<'a> RingLayout<'a> {
    pub fn new(
        path: &'a Path,
        alignment: Alignment,
        section_size: SectionSize,
        range: [f64; 2],
        hard_cos: f32,
        accuracy: &Accuracy,
    ) -> Self {
        let max_twist = accuracy.max_twist(&section_size);
        let mut layout = Self {
            path,
            section_size,
            alignment,
            range,
            hard_cos: hard_cos.max(MITRE_LIMIT),
            mitres: Vec::new(),
            max_twist,
        };
        layout.find_mitres();
        layout
    }

    /// Rings go only between these distances, but still ease into the mitres beyond them.
    #[must_use]
    pub fn narrowed(self, range: [f64; 2]) -> Self {
        Self { range, ..self }
    }

    /// The ring that arrives at the start of the stretch, and the one that leaves it. Both neighbours take them from here.
    pub fn seam(&self) -> [Ring; 2] {
        let (path, distance) = (self.path, self.path.cuts.range[0]);
        let span = path.span_at(distance + margin(path, distance));
        let Span { start, continuity, .. } = path.spans[span];
        let (arriving, leaving) = if continuity == Continuity::Kink && start > distance - margin(path, distance) {
            self.kink(span)
        } else {
            (self.ring(span, distance.max(start)), None)
        };
        [arriving, leaving.unwrap_or(arriving)].map(|ring| Ring { distance, ..ring })
    }

    pub fn is_loop(&self) -> bool {
        self.path.closed && self.range[0] <= 0.0 && self.range[1] >= self.path.length()
    }

    pub fn has_mitres(&self) -> bool {
        !self.mitres.is_empty()
    }

    fn find_mitres(&mut self) {
        let (path, reach) = (self.path, f64::from(self.section_size.reach));
        let inner = [self.range[0] + margin(path, self.range[0]), self.range[1] - margin(path, self.range[1])];
        let (first, last) = (path.span_at(self.range[0]), path.span_at(self.range[1]));
        for (span, index) in
            path.spans[first..=last].iter().zip(first..).filter(|(span, _)| span.continuity == Continuity::Kink)
        {
            let cos = path.kink_cos(index);
            let twists = span.kink_roll.abs() > 2.0 * self.max_twist;
            let in_range = (inner[0]..inner[1]).contains(&span.start) || (index == 0 && self.is_loop());
            if !in_range || (cos >= self.hard_cos && !twists) {
                continue;
            }
            let mut mitre = Mitre { distance: span.start, lean: [Vec3A::ZERO; 2], roll: 0.0, zone: [0.0; 2] };
            if cos >= MITRE_LIMIT {
                let depth = f64::from(((1.0 - cos).max(0.0) / (1.0 + cos)).sqrt());
                mitre.zone = [reach * (2.0 * depth).max(if twists { 4.0 } else { 1e-3 }); 2];
                mitre.lean =
                    [span.forward[0], path.spans[path.span_before(index)].forward[1]].map(|other| other / (1.0 + cos));
                mitre.roll = span.kink_roll;
            }
            self.mitres.push(mitre);
        }
        if let Some(&seam) = self.mitres.first().filter(|mitre| mitre.distance == 0.0) {
            self.mitres.push(Mitre { distance: path.length(), ..seam });
        }
        for index in 0..self.mitres.len() {
            let before = index.checked_sub(1).map_or(0.0, |before| self.mitres[before].distance);
            let after = self.mitres.get(index + 1).map_or(path.length(), |after| after.distance);
            let Mitre { distance, zone, .. } = &mut self.mitres[index];
            *zone = [zone[0].min(*distance - before), zone[1].min(after - *distance)];
        }
    }

    /// The stations that the shape needs, and one at each of the sorted `cuts`.
    pub fn stations(
        &self,
        accuracy: &Accuracy,
        cuts: impl Iterator<Item = f64>,
        budget: &Budget,
    ) -> Result<Vec<Station>> {
        let steps = |mitre: &Mitre| (0.5 * mitre.roll.abs() / self.max_twist).ceil() as u32;
        let twisting = self.mitres.iter().filter(|mitre| steps(mitre) > 1);
        let stations = stations(self.path, self.range, accuracy, &self.section_size, budget)?;
        budget.check(
            stations.len() as f64 - 1.0 + twisting.clone().map(|mitre| 2.0 * f64::from(steps(mitre))).sum::<f64>(),
        )?;
        let mut twist_stations: Vec<f64> = twisting
            .flat_map(|mitre| {
                let shares = (1..=steps(mitre)).map(|step| f64::from(step) / f64::from(steps(mitre)));
                shares
                    .flat_map(|share| [mitre.distance - mitre.zone[0] * share, mitre.distance + mitre.zone[1] * share])
            })
            .collect();
        twist_stations.sort_by(f64::total_cmp);
        Ok(with_stations_at(with_stations_at(stations, self.path, twist_stations.into_iter()), self.path, cuts))
    }

    pub fn rings(&self, stations: &[Station]) -> Vec<Ring> {
        let is_plain = !self.has_mitres() && self.path.heights.is_none() && self.path.channels.are_plain();
        let mut rings = if is_plain { self.plain_rings(stations) } else { self.any_rings(stations) };
        let (last, mut opens) = (rings.len() - 1, Ring::OPENS);
        if self.is_loop() {
            let (arriving, leaving) =
                if self.path.spans[0].continuity == Continuity::Kink { self.kink(0) } else { (rings[0], None) };
            rings[last] = Ring { distance: self.path.length(), ..arriving };
            rings[0] = Ring { distance: 0.0, ..leaving.unwrap_or(arriving) };
            opens = 0;
        }
        rings[0].flags |= Ring::DETACHED | opens;
        rings
    }

    fn any_rings(&self, stations: &[Station]) -> Vec<Ring> {
        let mut rings = Vec::with_capacity(stations.len() + self.mitres.len());
        for (index, station) in stations.iter().enumerate() {
            if self.is_inner_kink(stations, index) {
                let (arriving, leaving) = self.kink(station.span as usize);
                rings.push(arriving);
                rings.extend(leaving);
            } else {
                rings.push(self.ring(station.span as usize, station.distance));
            }
        }
        rings
    }

    /// The same with nothing to look up but the path, and one ring for each station. It takes half as long.
    fn plain_rings(&self, stations: &[Station]) -> Vec<Ring> {
        let (path, mut rings) = (self.path, vec![Ring::zeroed(); stations.len()]);
        for (index, (ring, station)) in rings.iter_mut().zip(stations).enumerate() {
            let span = station.span as usize;
            if self.is_inner_kink(stations, index) {
                let before = path.span_before(span);
                let frame = path.plain_frame(before, path.spans[before].end());
                *ring = shared(self.mitred(frame, span), frame.forward, path.spans[span].forward[0]);
            } else {
                *ring = self.aligned(&path.plain_frame(span, station.distance), None, station.distance);
            }
        }
        rings
    }

    #[inline(always)]
    fn is_inner_kink(&self, stations: &[Station], index: usize) -> bool {
        let span = &self.path.spans[stations[index].span as usize];
        span.continuity == Continuity::Kink
            && stations[index].distance == span.start
            && index > 0
            && index + 1 < stations.len()
    }

    /// The ring that arrives at a station.
    pub fn ring_at(&self, Station { distance, span }: Station) -> Ring {
        let own = &self.path.spans[span as usize];
        if own.continuity == Continuity::Kink && own.start == distance {
            self.kink(span as usize).0
        } else {
            self.ring(span as usize, distance)
        }
    }

    /// A section that stretches with the width is draped point by point. Any other rests on the ground whole.
    #[inline(always)]
    fn frame(&self, span: usize, distance: f64) -> Frame {
        let frame = self.path.frame(span, distance);
        match &self.path.heights {
            Some(heights) if self.alignment.drawn_width.is_none() => heights.settled(
                frame,
                distance,
                self.alignment.offset.x + self.alignment.across * frame.width(),
                self.section_size.footprint,
            ),
            _ => frame,
        }
    }

    #[inline(always)]
    pub fn ring(&self, span: usize, distance: f64) -> Ring {
        let mut frame = self.frame(span, distance);
        let mut lean = None;
        if self.has_mitres() {
            let (eased_lean, roll, twist) = self.easing(span, distance);
            (lean, frame.up, frame.twist) = (
                Some(eased_lean).filter(|&lean| lean != Vec3A::ZERO),
                rolled(frame.up, frame.forward, roll),
                frame.twist + twist,
            );
        }
        self.aligned(&frame, lean, distance)
    }

    /// A ring with no lean, whatever mitres are near.
    pub fn square_ring(&self, span: usize, distance: f64) -> Ring {
        self.aligned(&self.frame(span, distance), None, distance)
    }

    /// From the path to a ring's origin.
    #[inline]
    pub fn alignment_offset(&self, ring: &Ring) -> Vec3A {
        if self.alignment.offset == Vec2::ZERO && self.alignment.across == 0.0 {
            return Vec3A::ZERO;
        }
        let ([right, up], _) = ring.square_axes();
        let x = self.alignment.offset.x
            + self.alignment.across * self.path.channels[Attribute::Width].at(ring.distance).value;
        right.normalize() * x + up.normalize() * self.alignment.offset.y
    }

    /// The lean, roll and twist that the mitres on either side ask for.
    fn easing(&self, span: usize, distance: f64) -> (Vec3A, f32, f32) {
        let next = self.mitres.partition_point(|mitre| mitre.distance <= self.path.spans[span].start);
        let (mut lean, mut roll, mut twist) = (Vec3A::ZERO, 0.0, 0.0);
        for (mitre, side, sign) in [(self.mitres.get(next), 0, 0.5), (self.mitres[..next].last(), 1, -0.5)] {
            let Some(mitre) = mitre.filter(|mitre| (mitre.distance - distance).abs() < mitre.zone[side]) else {
                continue;
            };
            let weight = (1.0 - (mitre.distance - distance).abs() / mitre.zone[side]) as f32;
            lean += mitre.lean[side] * weight;
            roll += sign * mitre.roll * weight;
            if mitre.roll.abs() > 2.0 * self.max_twist {
                twist += 0.5 * mitre.roll / mitre.zone[side] as f32;
            }
        }
        (lean, roll, twist)
    }

    /// The ring in which two spans meet and, unless both share it, the one that the second starts from.
    pub fn kink(&self, span: usize) -> (Ring, Option<Ring>) {
        let (after, before) = (&self.path.spans[span], self.path.span_before(span));
        let arrival = self.path.spans[before].end();
        let frame = self.frame(before, arrival);
        let cos = frame.forward.dot(after.forward[0]);
        if cos >= self.hard_cos {
            return (shared(self.mitred(frame, span), frame.forward, after.forward[0]), None);
        }
        let own = self.ring(span, after.start);
        if cos < MITRE_LIMIT {
            return (self.ring(before, arrival), Some(Ring { flags: own.flags | Ring::DETACHED | Ring::OPENS, ..own }));
        }
        let arriving = self.mitred(frame, span);
        let flags = arriving.flags | Ring::DETACHED;
        (arriving, Some(Ring { forward: own.forward, flow: own.flow, lead: -arriving.lead, flags, ..arriving }))
    }

    /// The ring in the plane that halves the kink where `span` starts, given the frame that arrives there.
    #[inline(always)]
    fn mitred(&self, mut frame: Frame, span: usize) -> Ring {
        let after = &self.path.spans[span];
        frame.up = rolled(frame.up, frame.forward, 0.5 * after.kink_roll);
        self.aligned(&frame, Some(after.forward[0] / (1.0 + frame.forward.dot(after.forward[0]))), after.start)
    }

    /// `lean` slides each point back along the path by its dot product with the point's offset.
    #[inline(always)]
    fn aligned(&self, frame: &Frame, lean: Option<Vec3A>, distance: f64) -> Ring {
        let Frame { forward, up, twist, size, width, .. } = *frame;
        let right = frame.right();
        let offset = self.alignment.offset + Vec2::X * (self.alignment.across * width.value);
        let (x, y, lead) = match lean {
            Some(lean) => {
                let slide = -Vec2::new(right.dot(lean), up.dot(lean));
                (right + forward * slide.x, up + forward * slide.y, slide.dot(offset))
            }
            None => (right, up, 0.0),
        };
        let (scale, growth) = match self.alignment.drawn_width {
            Some(drawn) => (Vec2::new(width.value / drawn, 1.0), Vec2::new(width.rate / drawn, 0.0)),
            None => (Vec2::splat(size.value.max(PINCHED_SIZE)), Vec2::splat(size.rate)),
        };
        let flow = if twist == 0.0 && size.rate == 0.0 && width.rate == 0.0 {
            [Vec2::ZERO; 3]
        } else {
            let drift = offset.perp() * twist + Vec2::X * (self.alignment.across * width.rate);
            let per_scale = scale.recip();
            [drift, Vec2::new(growth.x, twist * scale.x), Vec2::new(-twist * scale.y, growth.y)]
                .map(|velocity| velocity * per_scale)
        };
        let pinched = self.alignment.drawn_width.is_none() && size.value <= PINCHED_SIZE;
        Ring {
            distance,
            origin: (frame.position.as_vec3a() + (x * offset.x + y * offset.y)).into(),
            x: (x * scale.x).into(),
            y: (y * scale.y).into(),
            forward: forward.into(),
            flow,
            lead,
            flags: if pinched { Ring::PINCHED } else { 0 },
        }
    }
}

/// A kink's ring as both of its spans use it.
#[inline(always)]
fn shared(ring: Ring, arriving: Vec3A, leaving: Vec3A) -> Ring {
    Ring { forward: (arriving + leaving).normalize().into(), lead: 0.0, ..ring }
}
