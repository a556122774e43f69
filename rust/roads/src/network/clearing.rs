//! Works out how much of two roads a contact takes, by walking along each until a kerb has room.

use std::f64::consts::TAU;

use crate::flat::{self, eased, on_map};
use glam::DVec2;
use splineworks_path::{End, Id, Interval, Problem, Result};

use super::meeting::{HEADROOM, Pair, Seed};
use crate::junction::{Approach, CROSSING_ROOM, Contact, KerbRadii, Touch};
use crate::road::{RoadSection, nearest_on};

/// Mouths lie a whole number of these from the meeting.
const STEP: f64 = 0.25;
const MAX_OVERLAP: f64 = 300.0;
/// The straight length that every arm gets before its kerbs turn, where there is room.
const LEAST_APRON: f64 = 1.0;
/// Metres of apron for each metre that an edge must rise or fall to meet the other road, and the most of those.
const EASING_PER_RISE: f64 = 25.0;
const MAX_EASING: f64 = 10.0;
/// The cosine of 45 degrees: ends that turn less from one to the other are one road.
const IN_LINE: f64 = 0.7;
/// Half the metres of road that a neck between two verges starts from.
const NECK_HALF_LENGTH: f64 = 0.5;

/// What a road must get clear of.
struct Obstacles<'a> {
    pair: &'a Pair<'a>,
    seed: Seed,
    bridge: &'a [DVec2],
    /// A roundabout's centre and radius.
    disc: Option<(DVec2, f64)>,
}

impl Pair<'_> {
    pub fn contact(&self, seed: Seed) -> Result<Contact> {
        let sections = [0, 1].map(|road| self.roads[road].section(seed.distances[road]));
        let (halves, cos) = (
            sections.map(|section| section.half_width()),
            sections[0].forward().dot(sections[1].forward()).abs().min(1.0),
        );
        let sin = (1.0 - cos * cos).sqrt();
        let ends = [0, 1].map(|own| {
            let overshoot =
                if self.are_tracks() { self.snap + STEP } else { (halves[1 - own] + self.snap) / sin.max(0.3) };
            let road = self.roads[own];
            let left = road.range.ends().map(|end| (end - seed.distances[own]).abs());
            let end = if left[End::End] < left[End::Start] { End::End } else { End::Start };
            (!road.is_loop && seed.touch != Touch::Graze && left[end] < overshoot).then_some(end)
        });
        let centre = match ends {
            [None, Some(_)] => sections[0].middle,
            [Some(_), None] => sections[1].middle,
            _ => sections[0].middle.midpoint(sections[1].middle),
        };
        let site = self.sites.iter().find(|site| site.position.distance(centre) <= site.reach);
        let rules = site.map_or(self.usual, |site| &site.rules).clone().between(self.roads);

        // The way that each ending road runs from here.
        let outward = [0, 1].map(|own| ends[own].map(|end| sections[own].forward() * -end.outward()));
        let ways = outward[0].zip(outward[1]).filter(|_| seed.touch == Touch::Meeting);
        let is_in_line = ways.is_some_and(|(a, b)| a.dot(b) < -IN_LINE);
        let (bridge, mut taper) =
            (bridge(&sections, ends).filter(|_| seed.touch == Touch::Meeting).unwrap_or_default(), Vec::new());
        let bridge = if seed.is_at_verges { self.bridge_over_verges(seed) } else { bridge };
        let blends = [0, 1].map(|own| if is_in_line { self.blend_length(own, halves, ends) } else { 0.0 });
        for own in (0..2).filter(|&own| blends[own] > 0.0 && halves[own] < halves[1 - own] - 0.005) {
            let length = blends[own] * if ends[own] == Some(End::Start) { 1.0 } else { -1.0 };
            taper.extend(self.taper(own, seed.distances[own], length, halves[1 - own]));
        }

        let KerbRadii { least, best } = rules.radii(self.roads[0].reach.max(self.roads[1].reach));
        let disc = site.map(|site| (on_map(site.position), rules.roundabout_radius)).filter(|disc| disc.1 > 0.0);
        // A sharp fork would need a long way for the whole radius.
        let fitting = if disc.is_some() { best } else { (1.5 * best * sin / (1.0 + cos)).clamp(least, best) };
        let obstacles = Obstacles { pair: self, seed, bridge: &bridge, disc };
        let approach = |own: usize| {
            let clear = |way: End, from: f64, radius: f64| match ends[own] {
                Some(end) if end == way => Ok(Interval::EVERYTHING.at(way)),
                _ => obstacles.clear(own, from, way.outward(), radius),
            };
            let (distance, blend) = (seed.distances[own], blends[own].max(STEP));
            let needs =
                Interval::new(clear(End::Start, distance - blend, least)?, clear(End::End, distance + blend, least)?);
            let wants = Interval::new(clear(End::Start, needs.start, fitting)?, clear(End::End, needs.end, fitting)?);
            let has_crossing =
                rules.crossings && !is_in_line && self.roads[own].markings.is_some_and(|it| it.crossings);
            // Track keeps its own grade.
            let easing = if self.roads[own].is_track() { 0.0 } else { self.easing(own, &sections) };
            let apron = easing.max(if has_crossing { CROSSING_ROOM } else { LEAST_APRON });
            Ok(Approach { road: self.roads[own].key, distance, end: ends[own], needs, wants, apron })
        };
        Ok(Contact {
            id: Id::unique(),
            approaches: [approach(0)?, approach(1)?],
            touch: seed.touch,
            centre,
            elbow: ways.map(|(a, b)| elbow(&sections, [a, b])).unwrap_or_default(),
            bridge,
            taper,
            size: halves[0] + halves[1],
            rules: site.map(|site| (site.rules.clone(), site.position)),
        })
    }

    /// A neck of paving from one road to the other. It joins their outlines, so that a kerb turns back on each side of it.
    fn bridge_over_verges(&self, seed: Seed) -> Vec<DVec2> {
        let mut corners = Vec::new();
        for (road, distance) in self.roads.iter().zip(seed.distances) {
            for by in [-NECK_HALF_LENGTH, NECK_HALF_LENGTH] {
                let section = road.section(distance + by);
                corners.extend(section.widened(0.5 * section.half_width()));
            }
        }
        flat::hull(corners)
    }

    /// How far along a road its width and lanes take to become those of the one that it runs on from.
    fn blend_length(&self, own: usize, halves: [f64; 2], ends: [Option<End>; 2]) -> f64 {
        let [lanes, mut others] = [own, 1 - own].map(|road| self.roads[road].lanes);
        if ends[0] == ends[1] {
            others.reverse();
        }
        let widening = halves[1 - own] - halves[own];
        let length = if widening > 0.005 { (4.0 + 6.0 * widening).min(40.0) } else { 0.0 };
        (length.max(if lanes == others { 0.0 } else { 6.0 }).min(0.5 * self.roads[own].length()) / STEP).round() * STEP
    }

    fn taper(&self, own: usize, start: f64, length: f64, half_width: f64) -> Vec<Vec<DVec2>> {
        const STEPS: u32 = 12;
        let section = |step: u32| {
            let fraction = f64::from(step) / f64::from(STEPS);
            let section = self.roads[own].section(start + length * fraction);
            section.widened(half_width + (section.half_width() - 0.002 - half_width) * eased(fraction))
        };
        (0..STEPS).map(|step| flat::hull([section(step), section(step + 1)].into_iter().flatten())).collect()
    }

    /// The apron that a road needs to roll into the other's slope and reach its height.
    fn easing(&self, own: usize, sections: &[RoadSection; 2]) -> f64 {
        let ([section, other], slopes) =
            ([sections[own], sections[1 - own]], self.roads[1 - own].slopes(sections[1 - own].distance));
        let gradient = other.forward() * slopes.x + other.right() * slopes.y;
        let mismatch = DVec2::new(gradient.dot(section.forward()), gradient.dot(section.right()))
            - self.roads[own].slopes(section.distance);
        let height = |road: usize| sections[road].middle.y + self.roads[road].rail_height();
        let along = section.forward().dot(other.forward()).abs();
        let rise = section.half_width() * (mismatch.y.abs() + along * mismatch.x.abs())
            + (height(own) - height(1 - own)).abs();
        ((EASING_PER_RISE * rise).min(MAX_EASING) / STEP).round() * STEP
    }
}

impl Obstacles<'_> {
    /// The first distance on a road, from one onward, at which balls of a radius fit against both its edges.
    fn clear(&self, own: usize, from: f64, way: f64, radius: f64) -> Result<f64> {
        let (road, start) = (self.pair.roads[own], self.seed.distances[own]);
        let is_over = |distance: f64| match road.is_loop {
            true => (distance - start).abs() > road.length(),
            false => !road.range.contains_half_open(distance),
        };
        let is_blocked = |distance: f64| {
            !is_over(distance)
                && (road.uncuttable_at(distance).is_some() || self.blocks(own, &road.section(distance), radius))
        };
        let mut distance = from;
        if !is_blocked(distance) {
            return Ok(distance);
        }
        for stride in [8.0 * STEP, 2.0 * STEP, STEP] {
            while is_blocked(distance + way * stride) {
                distance += way * stride;
                if (distance - start).abs() > MAX_OVERLAP {
                    let cause = format!("they lie on each other for over {MAX_OVERLAP} m, so they are not joined.");
                    return Err(Problem::new(cause));
                }
            }
        }
        Ok(distance + way * STEP)
    }

    fn blocks(&self, own: usize, section: &RoadSection, radius: f64) -> bool {
        let (balls, reach) = (section.widened(section.half_width() + radius), radius - 1e-3);
        let hits = |shape: &[DVec2]| {
            balls.iter().any(|&ball| flat::is_near(shape, ball, reach)) || flat::touches(shape, section.segment())
        };
        let on_disc = |(centre, size): (DVec2, f64)| flat::nearest(centre, balls).distance(centre) < size + radius;
        let mut is_blocked = self.disc.is_some_and(on_disc);
        let (other, seeds) = (self.pair.roads[1 - own], self.seed.distances);
        let is_other_pass =
            |distance: f64| other.between(seeds[1 - own], distance).abs() < other.between(seeds[own], distance).abs();
        // A road that meets itself is in the way only as far as halfway round.
        if self.pair.is_one_road() && (self.seed.touch == Touch::DeadEnd || is_other_pass(section.distance)) {
            return is_blocked;
        }
        is_blocked |= hits(self.bridge);
        other.steps_near(
            section.centre(),
            if is_blocked { 0.0 } else { section.half_width() + 2.0 * radius },
            |step| {
                let near = nearest_on(step, section.centre());
                let is_level = (near.middle.y - section.middle.y).abs()
                    < HEADROOM + 0.3 * near.centre().distance(section.centre());
                is_blocked = is_blocked
                    || is_level
                        && (!self.pair.is_one_road() || is_other_pass(near.distance))
                        && hits(&step[0].quad_to(&step[1]));
            },
        );
        is_blocked
    }
}

/// What joins an end to the road that it stops short of.
fn bridge(sections: &[RoadSection; 2], ends: [Option<End>; 2]) -> Option<Vec<DVec2>> {
    let own = ends.iter().position(Option::is_some)?;
    let [tip, other] = [sections[own], sections[1 - own]];
    let far = match ends[1 - own] {
        Some(_) => other.segment(),
        None => {
            // It must not stick out of the far side.
            let half_width = tip.half_width().min(other.half_width() / tip.right().dot(other.right()).abs());
            tip.widened(half_width).map(|edge| edge + other.centre() - tip.centre())
        }
    };
    // It reaches a hair into both, so that rounding leaves no slit.
    let hair = |segment: [DVec2; 2], section: &RoadSection| {
        let inward = flat::heading(segment) * 0.002;
        [-0.01, 0.01].map(|by| [segment[0] + inward, segment[1] - inward].map(|edge| edge + section.forward() * by))
    };
    let far = hair(far, if ends[1 - own].is_some() { &other } else { &tip });
    Some(flat::hull([hair(tip.segment(), &tip), far].into_iter().flatten().flatten()))
}

/// The wedge between two ends on the outside of their bend. They run from it in the directions `ways`.
fn elbow(sections: &[RoadSection; 2], ways: [DVec2; 2]) -> Vec<DVec2> {
    let [first, second] = if ways[0].perp_dot(ways[1]) > 0.0 { [1, 0] } else { [0, 1] };
    let (start, halves) = (ways[first].perp(), [first, second].map(|own| sections[own].half_width()));
    let angle = start.angle_to(flat::right_of(ways[second])).abs().min(0.5 * TAU);
    let rim = flat::arc_fractions(halves[0].max(halves[1]), angle, 0.005).map(|fraction| {
        let centre = sections[first].centre().lerp(sections[second].centre(), fraction);
        centre + DVec2::from_angle(angle * fraction).rotate(start) * (halves[0] + (halves[1] - halves[0]) * fraction)
    });
    flat::hull(rim.chain(sections.iter().map(RoadSection::centre)))
}
