//! Where a span starts: as a catenary, or dropped from above if that would run through something.

use std::f64::consts::PI;

use glam::{DQuat, DVec3, Vec3};
use splineworks_mesh::Recipe;
use splineworks_path::{ControlPoints, Limits, Warnings};

use super::contacts::Search;
use super::links::length_of;
use super::span::Span;
use super::{CableRules, Obstacle};
use crate::Pipe;

/// Metres. A link is about this long, unless the span is short or thick.
const USUAL_LINK: f64 = 0.15;
const FEWEST_USUAL_LINKS: f64 = 12.0;
/// In radii. Shorter links could bend tighter than the cable is thick.
const MIN_LINK: f64 = 4.0;
const MAX_LINKS: f64 = 128.0;
/// Metres. A catenary needs its ends apart.
const MIN_CHORD: f32 = 1e-3;
/// A dropped span lands for this many ticks, is paid out for twice as long, and lands again.
const LANDING_TICKS: i32 = 120;
/// Slack that is paid out stiff and slippery lies in broad curves, and not in ripples.
const PAYING_STIFFNESS: f64 = 0.35;
const PAYING_FRICTION: f64 = 0.1;

impl Span {
    pub fn hung(pins: [DVec3; 2], length: f64, rules: &CableRules, obstacles: &[Obstacle]) -> Self {
        let links = link_count(length, rules.radius);
        let hanging = catenary(pins, length, rules.gravity, links);
        let mut best = (faults(&hanging, rules, obstacles), None);
        if best.0 > 0 {
            for arch in arches(pins, length, rules, links) {
                let count = faults(&arch, rules, obstacles);
                if count < best.0 {
                    best = (count, Some(arch));
                }
                if count == 0 {
                    break;
                }
            }
        }
        let Some(arch) = best.1 else { return Self::new(hanging, length) };
        let first_length = length_of(&arch).min(length);
        let mut span = Self::new(arch, first_length);
        let landing = rules.calmed();
        let paying =
            CableRules { stiffness: rules.stiffness.max(PAYING_STIFFNESS), friction: PAYING_FRICTION, ..landing };
        for tick in -LANDING_TICKS..3 * LANDING_TICKS {
            let paid = (0.5 * f64::from(tick) / f64::from(LANDING_TICKS)).clamp(0.0, 1.0);
            span.length = first_length + (length - first_length) * paid;
            span.tick(pins, if paid > 0.0 && paid < 1.0 { &paying } else { &landing }, obstacles);
        }
        span.wake();
        span
    }

    /// False if the new length needs over twice or under half as many links.
    pub fn set_length(&mut self, length: f64, radius: f64) -> bool {
        self.length = length;
        let (wanted, links) = (link_count(length, radius), self.particles.len() - 1);
        wanted <= 2 * links && links <= 2 * wanted
    }
}

fn link_count(length: f64, radius: f64) -> usize {
    let link = USUAL_LINK.min(length / FEWEST_USUAL_LINKS).max(MIN_LINK * radius);
    (length / link).ceil().clamp(3.0, MAX_LINKS) as usize
}

/// Zero if the particles are clear of the obstacles.
pub(super) fn faults(particles: &[DVec3], rules: &CableRules, obstacles: &[Obstacle]) -> usize {
    let (search, mut contacts) = (Search { particles, radius: rules.radius as f32, margin: 0.0 }, Vec::new());
    search.find(obstacles, &mut contacts);
    let deep = contacts.iter().filter(|contact| contact.depth(particles) > 0.4 * rules.radius);
    deep.count() + obstacles.iter().filter(|obstacle| search.dives_into(obstacle)).count()
}

fn catenary([start, end]: [DVec3; 2], length: f64, gravity: DVec3, links: usize) -> Vec<DVec3> {
    let chord = Some((end - start).as_vec3()).filter(|chord| chord.length() > MIN_CHORD).unwrap_or(Vec3::X * MIN_CHORD);
    let points = ControlPoints { gravity: gravity.as_vec3(), ..ControlPoints::through([Vec3::ZERO, chord]) };
    let path =
        Pipe { rest_length: length, ..Pipe::default() }.measure(&points, &Limits::default(), &mut Warnings::default());
    let inner = (1..links).map(|particle| particle as f64 / links as f64).map(|fraction| match &path {
        Ok(path) => start + path.frame_at(fraction * path.length()).position,
        Err(_) => start.lerp(end, fraction),
    });
    [start].into_iter().chain(inner).chain([end]).collect()
}

/// The chord, then ever higher arches over it, and then arches that lean each way, as to get round the edge of a table. Each bows
/// a little to one side, so that slack snakes and does not pile up.
fn arches([start, end]: [DVec3; 2], length: f64, rules: &CableRules, links: usize) -> impl Iterator<Item = Vec<DVec3>> {
    let up = -rules.gravity.normalize_or(DVec3::NEG_Y);
    let side = (end - start).cross(up).normalize_or(up.any_orthonormal_vector());
    let wobble = side * rules.radius;
    let higher = std::iter::successors(Some(2.0 * rules.radius), |height| Some(1.3 * height));
    let heights = higher.take_while(move |&height| height < 0.5 * length);
    let leaning = (0..8).flat_map(move |eighth| {
        let way = DQuat::from_axis_angle(up, f64::from(eighth) * 0.25 * PI) * side;
        [(way + 0.6 * up).normalize(), way]
    });
    let leaning = heights.clone().flat_map(move |height| leaning.clone().map(move |way| way * height));
    let arch = move |rise: DVec3| -> Vec<DVec3> {
        let at = |particle: usize| {
            let t = particle as f64 / links as f64;
            start.lerp(end, t) + (rise + wobble * (1.0 + 0.5 * (5.0 * PI * t).sin())) * (4.0 * t * (1.0 - t))
        };
        (0..links).map(at).chain([end]).collect()
    };
    let upright = [0.0].into_iter().chain(heights).map(move |height| arch(up * height));
    upright.chain(leaning.map(arch).filter(move |arch| length_of(arch) < length))
}
