//! The constraints between a cable's particles. The first particle and the last are pinned.

use glam::DVec3;

/// In links: the greatest second difference of three particles, which is a turn of 74 degrees. The drawn curve then bends no
/// tighter than half a link.
const MAX_BEND: f64 = 1.2;
/// In links: a greater correction at once would make a taut cable flutter.
const MAX_CORRECTION: f64 = 0.25;
/// Keeps the system solvable when the cable is straight.
const MIN_COMPLIANCE: f64 = 1e-4;

/// Straightens each joint, and opens those that are folded. Returns how much shorter than its links the drawn curve is.
pub(super) fn bend(particles: &mut [DVec3], link: f64, stiffness: f64) -> f64 {
    let last = particles.len() - 1;
    let (relief, limit) = (stiffness / (1.0 + 6.0 * stiffness), MAX_BEND * link);
    let mut sum = 0.0;
    for joint in 1..last {
        let bend = particles[joint - 1] - 2.0 * particles[joint] + particles[joint + 1];
        let squared = bend.length_squared();
        let excess = if squared > limit * limit { (1.0 - limit / squared.sqrt()) / 6.0 } else { 0.0 };
        let correction = bend * relief.max(excess);
        particles[joint] += 2.0 * correction;
        if joint > 1 {
            particles[joint - 1] -= correction;
        }
        if joint + 1 < last {
            particles[joint + 1] -= correction;
        }
        sum += squared.min(limit * limit);
    }
    sum / (11.0 * link)
}

/// Long range attachments (Kim, Chentanez and Müller, 2012): no particle is further from a pin than the links between them.
pub(super) fn tether(particles: &mut [DVec3], link: f64) {
    let [start, inner @ .., end] = particles else { return };
    let links = inner.len() + 1;
    for (particle, number) in inner.iter_mut().zip(1..) {
        for (pin, count) in [(*start, number), (*end, links - number)] {
            *particle = pin + (*particle - pin).clamp_length_max(link * count as f64);
        }
    }
}

/// One link in the tridiagonal system.
#[derive(Clone, Copy)]
pub(super) struct Row {
    direction: DVec3,
    /// Its stretch, and then its Lagrange multiplier.
    value: f64,
    /// Its coupling to the next link, after elimination.
    upper: f64,
}

/// One step of fast projection (Goldenthal and others, 2007): solves for all the links' lengths at once, by the Thomas algorithm.
/// Returns the strain that there was, as a root mean square.
pub(super) fn stretch(particles: &mut [DVec3], link: f64, rows: &mut Vec<Row>) -> f64 {
    rows.clear();
    rows.extend(particles.array_windows().map(|&[from, to]| {
        let length = from.distance(to);
        Row { direction: (to - from) * length.max(f64::MIN_POSITIVE).recip(), value: length - link, upper: 0.0 }
    }));
    let last = rows.len() - 1;
    let strain = (rows.iter().map(|row| row.value * row.value).sum::<f64>() / rows.len() as f64).sqrt() / link;
    // As in Levenberg's method, this damps the step by just enough to keep it short.
    let compliance = MIN_COMPLIANCE + strain / MAX_CORRECTION;
    let (mut lower, mut before) = (0.0, Row { direction: DVec3::ZERO, value: 0.0, upper: 0.0 });
    for index in 0..=last {
        let coupling = rows.get(index + 1).map_or(0.0, |next| next.direction.dot(rows[index].direction));
        let free_ends = if index == 0 || index == last { 1.0 } else { 2.0 };
        let pivot = (free_ends + compliance - lower * before.upper).recip();
        let row = &mut rows[index];
        (row.upper, row.value) = (coupling * pivot, (row.value + lower * before.value) * pivot);
        (lower, before) = (coupling, *row);
    }
    let (mut multiplier, mut pull_ahead) = (0.0, DVec3::ZERO);
    for (index, row) in rows.iter().enumerate().rev() {
        multiplier = row.value + row.upper * multiplier;
        let pull = row.direction * multiplier;
        if index < last {
            particles[index + 1] += pull_ahead - pull;
        }
        pull_ahead = pull;
    }
    strain
}

pub(super) fn length_of(particles: &[DVec3]) -> f64 {
    particles.array_windows().map(|&[from, to]| from.distance(to)).sum()
}
