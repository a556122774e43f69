//! Turns places on a path into rings for one layer, with mitres at the path's kinks.

use std::borrow::Cow;

use fearless_simd::{Simd, dispatch};
use glam::{Vec2, Vec3A};

use super::accuracy::{Accuracy, SectionSize};
use super::alignment::Alignment;
use super::mitres::{Easing, Mitres};
use super::ring::{Ring, Rings};
use super::stations::{stations, with_stations_at};
use super::upright::{can_be_upright, slant};
use super::wide_rings::add_block;
use crate::curve::{Continuity, rolled};
use crate::ends::End;
use crate::interval::Interval;
use crate::limits::Budget;
use crate::measured::{Frame, MITRE_LIMIT, Path, Station, margin};
use crate::problem::Result;
use crate::wide::{LANES, best_level};

/// The cosine of 30 degrees: a road is creased where it turns more sharply, across or along.
pub const ROAD_HARD_COS: f32 = 0.866;
/// A section scaled by less than this is a point.
pub(super) const PINCHED_SIZE: f32 = 1e-4;

pub struct RingLayout<'a> {
    pub path: &'a Path,
    pub section_size: SectionSize,
    alignment: Alignment,
    is_loop: bool,
    /// Kinks with a smaller cosine get a ring for each side, and so a hard edge.
    hard_cos: f32,
    mitres: Mitres,
}

impl<'a> RingLayout<'a> {
    /// Rings ease into the mitres within `range`.
    pub fn new(
        path: &'a Path,
        alignment: Alignment,
        section_size: SectionSize,
        range: Interval,
        hard_cos: f32,
        accuracy: &Accuracy,
    ) -> Self {
        let hard_cos = hard_cos.max(MITRE_LIMIT);
        let is_loop = path.closed && range.covers(path.range());
        let mitres = Mitres::find(path, range, &alignment, &section_size, hard_cos, accuracy);
        Self { path, section_size, alignment, is_loop, hard_cos, mitres }
    }

    /// The rings that arrive at and leave the segment's start. The segment before uses these too, so no crack opens.
    pub fn seam(&self) -> [Ring; 2] {
        let path = self.path;
        let distance = path.cuts.range.start;
        let span = path.span_at(distance + margin(path, distance));
        let (start, continuity) = (path.spans[span].start, path.spans[span].continuity());
        let (arriving, leaving) = if continuity == Continuity::Kink && start > distance - margin(path, distance) {
            self.kink(span)
        } else {
            (self.ring(span, distance.max(start)), None)
        };
        [arriving, leaving.unwrap_or(arriving)].map(|ring| Ring { distance, ..ring })
    }

    pub fn is_loop(&self) -> bool {
        self.is_loop
    }

    /// Whether any ring may be other than square to the path.
    pub fn leans(&self) -> bool {
        !self.mitres.is_empty() || self.alignment.upright.is_some()
    }

    /// For kinks, in order, whose whole mitre is taken up by a model that stands there.
    pub fn stop_easing_at(&mut self, kinks: &[f64]) {
        self.mitres.stop_easing_at(kinks, self.path);
    }

    /// The distances beyond which rings no longer lean into a mitre.
    pub(super) fn zone_ends(&self) -> impl Iterator<Item = f64> {
        self.mitres.zone_ends()
    }

    /// The stations that the shape needs within a range, and one at each of the `marks`.
    pub fn stations(
        &self,
        range: Interval,
        accuracy: &Accuracy,
        marks: impl Iterator<Item = f64>,
        budget: &Budget,
    ) -> Result<Vec<Station>> {
        self.with_marks(&self.plain_stations(range, accuracy, budget)?, range, marks, budget).map(Cow::into_owned)
    }

    /// The stations that the section needs, wherever it lies across the path. They depend only on the path, the range,
    /// the accuracy and `section_size`.
    pub fn plain_stations(&self, range: Interval, accuracy: &Accuracy, budget: &Budget) -> Result<Vec<Station>> {
        stations(self.path, range, accuracy, &self.section_size, budget)
    }

    /// Adds to `plain_stations` those of the mitres and the colours, and one at each of the `marks`.
    pub fn with_marks<'s>(
        &self,
        stations: &'s [Station],
        range: Interval,
        marks: impl Iterator<Item = f64>,
        budget: &Budget,
    ) -> Result<Cow<'s, [Station]>> {
        budget.check(stations.len() as f64 - 1.0 + self.mitres.twist_station_count(range))?;
        let mut marks: Vec<f64> = marks.chain(self.mitres.twist_stations(range)).collect();
        marks.extend(self.path.skipped_colors(stations));
        marks.sort_by(f64::total_cmp);
        Ok(if marks.is_empty() { stations.into() } else { with_stations_at(stations, self.path, &marks).into() })
    }

    /// The rings at the stations of a range: two at a mitre, and otherwise one.
    pub fn rings(&self, stations: &[Station]) -> Rings {
        let mut rings = Rings::with_capacity(stations.len() + self.mitres.len());
        let [start, inner @ .., end] = stations else { return rings };
        let [mut first, mut last] = [start, end].map(|station| self.ring(station.span as usize, station.distance));
        first.flags |= Ring::OPENS;
        if self.is_loop {
            let (arriving, leaving) = if self.path.spans[0].continuity() == Continuity::Kink {
                self.kink(0)
            } else {
                (self.ring(0, 0.0), None)
            };
            let (length, near) = (self.path.length(), 2.0 * margin(self.path, 0.0));
            if last.distance >= length - near {
                last = Ring { distance: length, ..arriving };
            }
            if first.distance <= near {
                first = Ring { distance: 0.0, ..leaving.unwrap_or(arriving) };
            }
        }
        first.flags |= Ring::DETACHED;
        rings.push(first);
        self.add(inner, &mut rings);
        rings.push(last);
        rings
    }

    fn add(&self, stations: &[Station], rings: &mut Rings) {
        dispatch!(best_level(), simd => self.add_in_blocks(simd, stations, rings));
    }

    #[inline(always)]
    pub(super) fn add_in_blocks<S: Simd>(&self, simd: S, stations: &[Station], rings: &mut Rings) {
        let (blocks, rest) = stations.as_chunks();
        for block in blocks {
            let is_added = self.follows_frames()
                && !self.mitres.reach_into(Interval::new(block[0].distance, block[LANES - 1].distance))
                && add_block(simd, self.path, &self.alignment, Some(self.hard_cos), block, rings);
            if !is_added {
                self.add_one_by_one(block, rings);
            }
        }
        self.add_one_by_one(rest, rings);
    }

    /// As `square_ring` for each station.
    pub fn square_rings(&self, stations: &[Station]) -> Rings {
        let mut rings = Rings::with_capacity(stations.len());
        for block in stations.chunks(LANES) {
            let is_added = block.as_array().is_some_and(|block| {
                self.follows_frames()
                    && dispatch!(best_level(), simd => add_block(simd, self.path, &self.alignment, None, block, &mut rings))
            });
            if !is_added {
                block.iter().for_each(|station| rings.push(self.square_ring(station.span as usize, station.distance)));
            }
        }
        rings
    }

    /// Whether the rings that no mitre is near follow from the path's frames alone.
    #[inline(always)]
    fn follows_frames(&self) -> bool {
        let rests_rigidly = self.path.heights.is_some() && self.alignment.drawn_width.is_none();
        !rests_rigidly && self.alignment.upright.is_none() && !self.path.has_hidden_lanes()
    }

    #[inline(never)]
    pub(super) fn add_one_by_one(&self, stations: &[Station], rings: &mut Rings) {
        for &Station { distance, span } in stations {
            let own = &self.path.spans[span as usize];
            if own.continuity() == Continuity::Kink && own.start == distance {
                let (arriving, leaving) = self.kink(span as usize);
                rings.push(arriving);
                if let Some(leaving) = leaving {
                    rings.push(leaving);
                }
            } else {
                rings.push(self.ring(span as usize, distance));
            }
        }
    }

    /// What `keep` takes from the ring that arrives at each station.
    pub fn map_arriving_rings<T>(&self, stations: &[Station], keep: impl Fn(&Ring) -> T) -> Vec<T> {
        /// Few enough for their rings to stay in the fastest cache.
        const BATCH: usize = 128;
        let mut kept = Vec::with_capacity(stations.len());
        for batch in stations.chunks(BATCH) {
            let mut rings = Rings::with_capacity(batch.len());
            self.add(batch, &mut rings);
            kept.extend(rings.iter().filter(|ring| !ring.is(Ring::DETACHED)).map(&keep));
        }
        kept
    }

    /// A section that stretches with the width is draped point by point later. Any other rests rigidly on the ground.
    #[inline(always)]
    fn frame(&self, span: usize, distance: f64) -> Frame {
        let frame = self.path.frame(span, distance);
        match &self.path.heights {
            Some(heights) if self.alignment.drawn_width.is_none() => heights.settled(
                frame,
                distance,
                self.alignment.sideways_at(self.path, distance),
                self.section_size.footprint,
            ),
            _ => frame,
        }
    }

    #[inline(always)]
    pub fn ring(&self, span: usize, distance: f64) -> Ring {
        let mut frame = self.frame(span, distance);
        if !self.leans() {
            return self.aligned(&frame, None, distance);
        }
        let Easing { lean, slant, roll, twist } = self.mitres.easing(self.path.spans[span].start, distance);
        frame.up = rolled(frame.up, frame.forward, roll);
        frame.twist += twist;
        let lean = (lean != Vec3A::ZERO).then_some(lean);
        self.upright(self.aligned(&frame, lean, distance), slant)
    }

    #[inline(always)]
    fn upright(&self, ring: Ring, slant: f32) -> Ring {
        self.alignment.upright.map_or(ring, |lift| ring.upright(self.path.vertical, lift, slant))
    }

    /// A ring with no lean, whatever mitres are near.
    pub fn square_ring(&self, span: usize, distance: f64) -> Ring {
        self.upright(self.aligned(&self.frame(span, distance), None, distance), 0.0)
    }

    /// From the path to a ring's origin.
    #[inline]
    pub fn alignment_offset(&self, ring: &Ring) -> Vec3A {
        if self.alignment.offset == Vec2::ZERO && self.alignment.across == 0.0 && !self.path.has_hidden_lanes() {
            return Vec3A::ZERO;
        }
        let ([right, up], _) = ring.square_axes();
        let x = self.alignment.sideways_at(self.path, ring.distance);
        right.normalize() * x + up.normalize() * self.alignment.offset.y
    }

    /// The ring that arrives at the kink where `span` starts and, unless both spans share it, the ring that leaves.
    pub fn kink(&self, span: usize) -> (Ring, Option<Ring>) {
        let after = &self.path.spans[span];
        let before = self.path.span_before(span);
        let arrival = self.path.spans[before].end();
        let frame = self.frame(before, arrival);
        let cos = frame.forward.dot(after.forward(End::Start));
        if cos >= self.hard_cos {
            // A slight kink may lie in the zone of a mitre.
            let easing = if self.mitres.has_one_at(after.start) {
                Easing::default()
            } else {
                self.mitres.easing(after.start, after.start)
            };
            return (shared(self.mitred(frame, span, easing), frame.forward, after.forward(End::Start)), None);
        }
        let own = self.ring(span, after.start);
        if cos < MITRE_LIMIT {
            return (self.ring(before, arrival), Some(Ring { flags: own.flags | Ring::DETACHED | Ring::OPENS, ..own }));
        }
        let arriving = self.mitred(frame, span, Easing::default());
        let flags = arriving.flags | Ring::DETACHED;
        (arriving, Some(Ring { forward: own.forward, flow: own.flow, lead: -arriving.lead, flags, ..arriving }))
    }

    /// The ring in the plane that bisects the kink where `span` starts, given the frame that arrives there.
    #[inline(always)]
    fn mitred(&self, mut frame: Frame, span: usize, easing: Easing) -> Ring {
        let after = &self.path.spans[span];
        let legs = [frame.forward, after.forward(End::Start)];
        frame.up = rolled(frame.up, frame.forward, 0.5 * after.kink_roll + easing.roll);
        let ring = self.aligned(&frame, Some(legs[1] / (1.0 + legs[0].dot(legs[1])) + easing.lean), after.start);
        match self.alignment.upright {
            Some(_) if can_be_upright(legs[1], self.path.vertical) => {
                self.upright(ring, slant(legs, self.path.vertical) + easing.slant)
            }
            _ => ring,
        }
    }

    /// `lean` slides each point back along the path by its dot product with the point's offset.
    #[inline(always)]
    fn aligned(&self, frame: &Frame, lean: Option<Vec3A>, distance: f64) -> Ring {
        let Frame { forward, up, twist, size, width, shift, .. } = *frame;
        let share = self.alignment.share_of_shift();
        let right = frame.right();
        let offset = self.alignment.offset + Vec2::X * (self.alignment.across * width.value + share * shift.value);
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
        let flow = if twist == 0.0 && size.rate == 0.0 && width.rate == 0.0 && shift.rate == 0.0 {
            [Vec2::ZERO; 3]
        } else {
            let drift = offset.perp() * twist + Vec2::X * (self.alignment.across * width.rate + share * shift.rate);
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
