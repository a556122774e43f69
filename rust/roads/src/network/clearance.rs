//! Grows a seed into a contact. It marches along each road until a ball of the kerb's radius fits against both edges
//! without touching the other road, which says how much must be trimmed.

use std::f64::consts::PI;

use glam::DVec2;
use splineworks_path::{End, Id, Interval, Problem, Result, Side};

use super::meeting::{HEADROOM, RoadPair, Seed};
use crate::flat::{self, LineSegment, eased, on_map};
use crate::junction::{Approach, CROSSING_ROOM, Contact, JunctionRules, KerbRadii, MarkerRules, Touch};
use crate::road::{RoadSection, nearest_on};

/// Mouths lie a whole number of these from the meeting. In metres, as are all the lengths here.
const STEP: f64 = 0.25;
const MAX_OVERLAP: f64 = 300.0;
/// The straight length that every arm gets before its kerbs turn, where there is room.
const LEAST_APRON: f64 = 1.0;
/// Metres of apron for each metre that an edge must rise or fall to meet the other road, and the most of those.
const EASING_PER_RISE: f64 = 25.0;
const MAX_EASING: f64 = 10.0;
/// The cosine of 45 degrees: ends that turn less from one to the other are one road.
const IN_LINE_COS: f64 = 0.7;
/// The sine of 17 degrees. An end that meets a road at less may overshoot no further than it could at this angle.
const LEAST_OVERSHOOT_SIN: f64 = 0.3;
/// The grade at which the other road may climb away and still count as being at the same level.
const STEEPEST_GRADE: f64 = 0.3;
/// A ball is shrunk by this, so that it may rest against an edge.
const BALL_TOLERANCE: f64 = 1e-3;

/// A footpath or a driveway is at most this half-width, and this fraction of its street's, and meets it at 30 degrees or more.
const MAX_ACCESS_HALF_WIDTH: f64 = 1.76;
const MAX_ACCESS_FRACTION: f64 = 0.6;
const LEAST_ACCESS_SIN: f64 = 0.5;
/// Its own mesh starts about this far under the back of the pavement.
const ACCESS_OVERLAP: f64 = 0.4;

/// Half-widths that differ by less than this need no taper.
const SAME_WIDTH: f64 = 0.005;
/// A taper's length: a base, and more for each metre that an edge moves out, up to a limit.
const TAPER_BASE: f64 = 4.0;
const TAPER_PER_WIDENING: f64 = 6.0;
const MAX_TAPER: f64 = 40.0;
const TAPER_STEPS: u32 = 12;
/// The length in which lanes merge or open, where two ends have different counts.
const LANE_BLEND: f64 = 6.0;
/// A filler's sides stay this far inside the road's, so that rounding cannot make them stick out.
const FILLER_INSET: f64 = 0.002;
/// A bridge reaches this far into both roads, so that rounding leaves no slit.
const BRIDGE_OVERLAP: f64 = 0.01;
/// How far an elbow's chords may stray from its arc.
const ELBOW_SAG: f64 = 0.005;
/// Half the metres of road that a neck between two verges starts from.
const NECK_HALF_LENGTH: f64 = 0.5;

#[derive(Clone, Copy)]
struct Disc {
    centre: DVec2,
    radius: f64,
}

/// What a road must get clear of.
struct Obstacles<'a> {
    pair: &'a RoadPair<'a>,
    seed: Seed,
    bridge: &'a [DVec2],
    roundabout: Option<Disc>,
}

impl RoadPair<'_> {
    pub fn contact(&self, seed: Seed) -> Result<Contact> {
        let sections = [0, 1].map(|own| self.roads[own].section(seed.distances[own]));
        let half_widths = sections.map(|section| section.half_width());
        let cos = sections[0].forward().dot(sections[1].forward()).abs().min(1.0);
        let sin = (1.0 - cos * cos).sqrt();
        let ends = [0, 1].map(|own| self.end_at(seed, own, half_widths[1 - own], sin));
        let centre = match ends {
            [None, Some(_)] => sections[0].middle,
            [Some(_), None] => sections[1].middle,
            _ => sections[0].middle.midpoint(sections[1].middle),
        };
        let site = self.sites.iter().find(|site| site.position.distance(centre) <= site.reach);
        let rules = site.map_or(self.usual, |site| &site.rules).clone().suited_to(self.roads);

        let crosses_pavement = |&host: &usize| {
            let (minor, is_square) = (self.roads[1 - host], sin > LEAST_ACCESS_SIN);
            let is_narrow = half_widths[1 - host] < MAX_ACCESS_HALF_WIDTH.min(MAX_ACCESS_FRACTION * half_widths[host]);
            let is_plain = rules.roundabout_radius == 0.0 && seed.touch == Touch::Meeting && ends[host].is_none();
            is_narrow
                && is_square
                && is_plain
                && !minor.is_track()
                && !minor.is_one_way()
                && self.roads[host].has_pavement()
        };
        let pavement = (0..2).find(crosses_pavement);

        let mut bridge = Vec::new();
        let mut elbow = Vec::new();
        let mut is_in_line = false;
        if seed.touch == Touch::Meeting {
            bridge = bridge_between(&sections, ends).unwrap_or_default();
            if let [Some(first), Some(second)] = ends {
                let directions = [sections[0].forward() * -first.outward(), sections[1].forward() * -second.outward()];
                is_in_line = directions[0].dot(directions[1]) < -IN_LINE_COS;
                elbow = elbow_between(&sections, directions);
            }
        } else if seed.is_at_verges {
            bridge = self.bridge_over_verges(seed);
        }
        let widenings = [0, 1].map(|own| widening(&sections[own], &sections[1 - own]));
        let blends =
            [0, 1].map(|own| if is_in_line { self.blend_length(own, seed, widenings[own], ends) } else { 0.0 });
        let mut taper = Vec::new();
        for own in 0..2 {
            if blends[own] > 0.0 && half_widths[own] < half_widths[1 - own] - SAME_WIDTH {
                let length = if ends[own] == Some(End::Start) { blends[own] } else { -blends[own] };
                taper.extend(self.taper(own, seed.distances[own], length, widenings[own]));
            }
        }

        // At a pavement or a track, only the verges turn the corner.
        let verges = self.roads[0].verge_width.max(self.roads[1].verge_width);
        let KerbRadii { least, best } = match pavement {
            Some(host) => JunctionRules { kerb_radius: 0.0, ..rules.clone() }
                .radii(verges.max(self.roads[host].reach - ACCESS_OVERLAP)),
            None if self.roads.iter().any(|road| road.is_track()) => rules.radii(verges),
            None => rules.radii(self.roads[0].reach.max(self.roads[1].reach)),
        };
        let roundabout = match site {
            Some(site) if rules.roundabout_radius > 0.0 => {
                Some(Disc { centre: on_map(site.position), radius: rules.roundabout_radius })
            }
            _ => None,
        };
        // A sharp fork would need a long way for the whole radius, so that shrinks with the tangent of half the angle.
        let fitting = if roundabout.is_some() { best } else { (1.5 * best * sin / (1.0 + cos)).clamp(least, best) };
        let obstacles = Obstacles { pair: self, seed, bridge: &bridge, roundabout };
        let approach = |own: usize| -> Result<Approach> {
            let road = self.roads[own];
            let distance = seed.distances[own];
            let needs = obstacles.cleared(own, ends[own], Interval::around(distance, blends[own].max(STEP)), least)?;
            let wants = obstacles.cleared(own, ends[own], needs, fitting)?;
            let has_crossing = rules.crossings && !is_in_line && road.markings.is_some_and(|paint| paint.crossings);
            // Track keeps its own grade.
            let easing = if road.is_track() { 0.0 } else { self.easing(own, &sections) };
            let apron = if pavement.is_some() {
                0.0
            } else {
                easing.max(if has_crossing { CROSSING_ROOM } else { LEAST_APRON })
            };
            Ok(Approach { road: road.key, distance, end: ends[own], needs, wants, apron })
        };
        Ok(Contact {
            id: Id::unique(),
            approaches: [approach(0)?, approach(1)?],
            touch: seed.touch,
            centre,
            pavement,
            elbow,
            bridge,
            taper,
            size: half_widths[0] + half_widths[1],
            marker: site.map(|site| MarkerRules { rules: site.rules.clone(), position: site.position }),
        })
    }

    /// The end of a road that is at a seed, if it runs on no further than the far side of the other road.
    fn end_at(&self, seed: Seed, own: usize, other_half_width: f64, sin: f64) -> Option<End> {
        let road = self.roads[own];
        if road.is_loop || seed.touch == Touch::Graze {
            return None;
        }
        let overshoot = if self.are_tracks() {
            self.snap + STEP
        } else {
            (other_half_width + self.snap) / sin.max(LEAST_OVERSHOOT_SIN)
        };
        let remaining = road.range.ends().map(|end| (end - seed.distances[own]).abs());
        let nearer = if remaining[End::End] < remaining[End::Start] { End::End } else { End::Start };
        (remaining[nearer] < overshoot).then_some(nearer)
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
        splineworks_path::convex_hull(corners)
    }

    /// How far along a road its width and lanes take to become those of the one that it runs on from.
    fn blend_length(&self, own: usize, seed: Seed, [left, right]: [f64; 2], ends: [Option<End>; 2]) -> f64 {
        let lanes = |road: usize| self.roads[road].lane_counts(self.roads[road].hidden_lanes(seed.distances[road]));
        let mut other_lanes = lanes(1 - own);
        if ends[0] == ends[1] {
            other_lanes.reverse();
        }
        let widening = left.max(right);
        let for_width =
            if widening > SAME_WIDTH { (TAPER_BASE + TAPER_PER_WIDENING * widening).min(MAX_TAPER) } else { 0.0 };
        let for_lanes = if lanes(own) == other_lanes { 0.0 } else { LANE_BLEND };
        whole_steps(for_width.max(for_lanes).min(0.5 * self.roads[own].length()))
    }

    /// Convex pieces that narrow to the road's own width from one that is wider on each side, over a signed `length`.
    fn taper(&self, own: usize, start: f64, length: f64, widening: [f64; 2]) -> Vec<Vec<DVec2>> {
        let across = |step: u32| {
            let fraction = f64::from(step) / f64::from(TAPER_STEPS);
            let section = self.roads[own].section(start + length * fraction);
            Side::BOTH.map(|side| {
                let wide = self.roads[own].section(start).half_width() + widening[side];
                section.widened(wide + (section.half_width() - FILLER_INSET - wide) * eased(fraction))[side]
            })
        };
        (0..TAPER_STEPS)
            .map(|step| splineworks_path::convex_hull([across(step), across(step + 1)].into_iter().flatten()))
            .collect()
    }

    /// The apron that a road needs to roll into the other's slope and reach its height.
    fn easing(&self, own: usize, sections: &[RoadSection; 2]) -> f64 {
        let section = sections[own];
        let other = sections[1 - own];
        let other_slopes = self.roads[1 - own].slopes(other.distance);
        let gradient = other.forward() * other_slopes.x + other.right() * other_slopes.y;
        let mismatch = DVec2::new(gradient.dot(section.forward()), gradient.dot(section.right()))
            - self.roads[own].slopes(section.distance);
        let height = |road: usize| sections[road].middle.y + self.roads[road].rail_height();
        let along = section.forward().dot(other.forward()).abs();
        let rise = section.half_width() * (mismatch.y.abs() + along * mismatch.x.abs())
            + (height(own) - height(1 - own)).abs();
        whole_steps((EASING_PER_RISE * rise).min(MAX_EASING))
    }
}

/// How far a wider road stands out from one that runs on from it, on the left and the right of that.
fn widening(own: &RoadSection, other: &RoadSection) -> [f64; 2] {
    let each = (other.half_width() - own.half_width()).max(0.0);
    let aside = (other.centre() - own.centre()).dot(own.right()).clamp(-each, each);
    [each - aside, each + aside]
}

fn whole_steps(length: f64) -> f64 {
    (length / STEP).round() * STEP
}

impl Obstacles<'_> {
    /// A range of a road, grown until balls of a radius fit at both its ends. Where the road ends, it is infinite.
    fn cleared(&self, own: usize, road_end: Option<End>, range: Interval, radius: f64) -> Result<Interval> {
        let clear = |end: End| {
            if road_end == Some(end) {
                Ok(Interval::EVERYTHING.at(end))
            } else {
                self.march(own, range.at(end), end.outward(), radius)
            }
        };
        Ok(Interval::new(clear(End::Start)?, clear(End::End)?))
    }

    /// The first distance on a road, from one onward, at which balls of a radius fit against both its edges.
    fn march(&self, own: usize, from: f64, sign: f64, radius: f64) -> Result<f64> {
        let road = self.pair.roads[own];
        let start = self.seed.distances[own];
        let is_blocked = |distance: f64| {
            let is_past_end = if road.is_loop {
                (distance - start).abs() > road.length()
            } else {
                !road.range.contains_half_open(distance)
            };
            !is_past_end
                && (road.uncuttable_at(distance).is_some() || self.blocks(own, &road.section(distance), radius))
        };
        if !is_blocked(from) {
            return Ok(from);
        }
        let mut distance = from;
        for stride in [8.0 * STEP, 2.0 * STEP, STEP] {
            while is_blocked(distance + sign * stride) {
                distance += sign * stride;
                if (distance - start).abs() > MAX_OVERLAP {
                    let cause = format!("they lie on each other for over {MAX_OVERLAP} m, so they are not joined.");
                    return Err(Problem::new(cause));
                }
            }
        }
        Ok(distance + sign * STEP)
    }

    /// Whether anything lies on a cross-section, or on the ball beside either of its edges.
    fn blocks(&self, own: usize, section: &RoadSection, radius: f64) -> bool {
        let balls = section.widened(section.half_width() + radius);
        if let Some(disc) = self.roundabout
            && flat::nearest(disc.centre, balls).distance(disc.centre) < disc.radius + radius
        {
            return true;
        }
        let other = self.pair.roads[1 - own];
        let seeds = self.seed.distances;
        // A road that meets itself is in the way only as far as halfway round.
        let is_other_pass =
            |distance: f64| other.between(seeds[1 - own], distance).abs() < other.between(seeds[own], distance).abs();
        if self.pair.is_one_road() && (self.seed.touch == Touch::DeadEnd || is_other_pass(section.distance)) {
            return false;
        }
        let hits = |shape: &[DVec2]| {
            balls.iter().any(|&ball| flat::is_near(shape, ball, radius - BALL_TOLERANCE))
                || flat::touches(shape, section.segment())
        };
        if hits(self.bridge) {
            return true;
        }
        let mut is_blocked = false;
        other.steps_near(section.centre(), section.half_width() + 2.0 * radius, |step| {
            if is_blocked {
                return;
            }
            let near = nearest_on(step, section.centre());
            let headroom = HEADROOM + STEEPEST_GRADE * near.centre().distance(section.centre());
            is_blocked = (near.middle.y - section.middle.y).abs() < headroom
                && (!self.pair.is_one_road() || is_other_pass(near.distance))
                && hits(&step[0].quad_to(&step[1]));
        });
        is_blocked
    }
}

/// What joins an end to the road that it stops short of. None if neither road ends.
fn bridge_between(sections: &[RoadSection; 2], ends: [Option<End>; 2]) -> Option<Vec<DVec2>> {
    let own = ends.iter().position(Option::is_some)?;
    let tip = sections[own];
    let other = sections[1 - own];
    let thickened = |segment: LineSegment, forward: DVec2| {
        let inward = flat::heading(segment) * FILLER_INSET;
        let narrowed = [segment[0] + inward, segment[1] - inward];
        [-BRIDGE_OVERLAP, BRIDGE_OVERLAP].map(|by| narrowed.map(|edge| edge + forward * by))
    };
    let near = thickened(tip.segment(), tip.forward());
    let far = if ends[1 - own].is_some() {
        thickened(other.segment(), other.forward())
    } else {
        // It must not stick out of the far side.
        let half_width = tip.half_width().min(other.half_width() / tip.right().dot(other.right()).abs());
        thickened(tip.widened(half_width).map(|edge| edge + other.centre() - tip.centre()), tip.forward())
    };
    Some(splineworks_path::convex_hull([near, far].into_iter().flatten().flatten()))
}

/// The wedge between two ends on the outside of their bend, as in a round line join. The roads run from it in
/// `directions`.
fn elbow_between(sections: &[RoadSection; 2], directions: [DVec2; 2]) -> Vec<DVec2> {
    let [first, second] = if directions[0].perp_dot(directions[1]) > 0.0 { [1, 0] } else { [0, 1] };
    let start = directions[first].perp();
    let angle = start.angle_to(flat::right_of(directions[second])).abs().min(PI);
    let [from_radius, to_radius] = [first, second].map(|own| sections[own].half_width());
    let rim = flat::arc_fractions(from_radius.max(to_radius), angle, ELBOW_SAG).map(|fraction| {
        let centre = sections[first].centre().lerp(sections[second].centre(), fraction);
        let radius = from_radius + (to_radius - from_radius) * fraction;
        centre + DVec2::from_angle(angle * fraction).rotate(start) * radius
    });
    splineworks_path::convex_hull(rim.chain(sections.iter().map(RoadSection::centre)))
}
