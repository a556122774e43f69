//! Where a cable meets its obstacles.
//!
//! Contacts are found on the B-spline that is drawn, and not on the particles, so a cable of few links lies exactly on an edge.
//! They are speculative: each is a plane that is found before a move and holds after it, so nothing passes through a thin wall.

use glam::{DVec3, Vec3};
use splineworks_path::Bounds;

use super::obstacle::{Convex, Obstacle};
use crate::solids::Separation;

/// The halvings that find where a piece comes nearest to a solid.
const BISECTIONS: usize = 7;
const MAX_STEPS: f32 = 8.0;
/// In radii.
const NEGLIGIBLE_DIP: f32 = 0.02;
/// In radii: how far behind a triangle a cable still counts as in front.
const SKIN: f32 = 0.5;
/// From a pin that is inside a collider, a cable must get clear at this slope.
const EXIT_SLOPE: f32 = 0.4;
/// The cosine between a cable and a surface's normal above which it runs through that surface, and does not lie on it.
const PIERCING_COS: f32 = 0.5;
/// The least sum of squared weights. Beside a pin, a full correction would fling the one free particle.
const MIN_LEVERAGE: f64 = 0.15;

/// A point of the drawn curve that must stay in front of a plane.
pub(super) struct Contact {
    /// The first of the three particles that make the point.
    first: usize,
    weights: [f64; 3],
    normal: DVec3,
    offset: f64,
    pub obstacle: usize,
    /// How far it has been pushed in this tick.
    pub pushed: f64,
    /// It runs through the surface, so no push would free it.
    pub is_piercing: bool,
}

impl Contact {
    fn point(&self, particles: &[DVec3]) -> DVec3 {
        (0..3).map(|index| particles[self.first + index] * self.weights[index]).sum()
    }

    pub fn depth(&self, particles: &[DVec3]) -> f64 {
        self.offset - self.normal.dot(self.point(particles))
    }

    fn shift(&self, particles: &mut [DVec3], by: DVec3) {
        let last = particles.len() - 1;
        let free = || (self.first..).zip(self.weights).filter(|&(particle, _)| particle != 0 && particle != last);
        let leverage = free().map(|(_, weight)| weight * weight).sum::<f64>().max(MIN_LEVERAGE);
        for (particle, weight) in free() {
            particles[particle] += by * (weight / leverage);
        }
    }

    pub fn push_out(&mut self, particles: &mut [DVec3]) {
        let depth = self.depth(particles);
        if depth > 0.0 {
            self.shift(particles, self.normal * depth);
            self.pushed += depth;
        }
    }

    /// Coulomb friction: takes back as much of the slip as the push allows.
    pub fn rub(&self, particles: &mut [DVec3], before: &[DVec3], surface_move: DVec3, friction: f64) {
        if self.pushed > 0.0 {
            let slip = (self.point(particles) - self.point(before) - surface_move).reject_from_normalized(self.normal);
            self.shift(particles, -slip.clamp_length_max(friction * self.pushed));
        }
    }
}

/// One parabola of the B-spline, in an obstacle's space.
struct Piece {
    corners: [Vec3; 3],
    /// How far from the middle particle towards its neighbours the piece reaches: half way, or all the way to a pin.
    reach: [f32; 2],
}

/// A place on a piece, as one solid sees it.
#[derive(Clone, Copy)]
struct Probe {
    t: f32,
    position: Vec3,
    separation: Separation,
    /// The cosine between the piece and the normal: negative while it approaches.
    slope: f32,
}

impl Piece {
    fn weights(&self, t: f32) -> [f32; 3] {
        let [back, ahead] = [self.reach[0] * (1.0 - t) * (1.0 - t), self.reach[1] * t * t];
        [back, 1.0 - back - ahead, ahead]
    }

    fn probe(&self, t: f32, solid: Convex, skin: f32) -> Probe {
        let ([a, b, c], [back, _, ahead]) = (self.corners, self.weights(t));
        let position = b + (a - b) * back + (c - b) * ahead;
        let tangent = (b - a) * (self.reach[0] * (1.0 - t)) + (c - b) * (self.reach[1] * t);
        let separation = solid.separation(position, skin);
        Probe { t, position, separation, slope: separation.normal.dot(tangent.normalize_or_zero()) }
    }

    /// The nearest place between one that approaches and one that leaves.
    fn nearest_between(&self, mut ends: [Probe; 2], solid: Convex, skin: f32) -> Probe {
        for _ in 0..BISECTIONS {
            let middle = self.probe(ends[0].t.midpoint(ends[1].t), solid, skin);
            ends[usize::from(middle.slope > 0.0)] = middle;
        }
        ends[usize::from(ends[1].separation.distance < ends[0].separation.distance)]
    }
}

/// What a search for contacts needs of a cable.
pub(super) struct Search<'a> {
    pub particles: &'a [DVec3],
    pub radius: f32,
    /// How far any particle may move before the next search.
    pub margin: f32,
}

impl Search<'_> {
    pub fn find(&self, obstacles: &[Obstacle], contacts: &mut Vec<Contact>) {
        contacts.clear();
        if obstacles.is_empty() {
            return;
        }
        let bounds = bounds_of(self.particles).grown(self.radius + self.margin);
        for (number, obstacle) in obstacles.iter().enumerate().filter(|(_, each)| each.bounds.touches(&bounds)) {
            self.find_on(number, obstacle, contacts);
        }
    }

    fn find_on(&self, number: usize, obstacle: &Obstacle, contacts: &mut Vec<Contact>) {
        let Self { particles, radius, margin } = *self;
        let own = |particle: usize| obstacle.to_own.transform_point3(particles[particle]).as_vec3();
        let (last, skin) = (particles.len() - 1, SKIN * radius);
        let pins = [0, last].map(|pin| (own(pin), self.height_of_pin(obstacle, own(pin))));
        for first in 0..last - 1 {
            let reach = [first == 0, first + 2 == last].map(|is_pin| if is_pin { 1.0 } else { 0.5 });
            let piece = Piece { corners: [0, 1, 2].map(|corner| own(first + corner)), reach };
            let [a, b, c] = piece.corners;
            let near = (a.distance(b) * reach[0]).max(c.distance(b) * reach[1]) + radius + margin;
            // Each step is straight to within a sixth of the radius, and so comes nearest to a convex solid only once.
            let steps = (0.75 * (a - 2.0 * b + c).length() / radius).sqrt().ceil().clamp(2.0, MAX_STEPS) as u32;
            let mut add = |Probe { t, position, separation: Separation { distance, normal }, slope }: Probe| {
                let from_pins = pins.iter().map(|&(pin, height)| height + EXIT_SLOPE * pin.distance(position));
                let clearance = from_pins.fold(radius, f32::min);
                if distance < clearance + margin {
                    let world_normal = obstacle.pose.transform_vector3(normal.as_dvec3());
                    let mut contact = Contact {
                        first,
                        weights: piece.weights(t).map(f64::from),
                        normal: world_normal,
                        offset: 0.0,
                        obstacle: number,
                        pushed: 0.0,
                        is_piercing: distance.abs() <= skin && slope.abs() > PIERCING_COS,
                    };
                    contact.weights[1] = 1.0 - contact.weights[0] - contact.weights[2];
                    contact.offset = world_normal.dot(contact.point(particles)) + f64::from(clearance - distance);
                    contacts.push(contact);
                }
            };
            obstacle.visit_near(b, near, |solid| {
                let middle = piece.probe(0.5, solid, skin);
                if middle.separation.distance > near + 0.5 * middle.position.distance(b) {
                    return;
                }
                let mut from = piece.probe(0.0, solid, skin);
                for step in 1..=steps {
                    let to =
                        if 2 * step == steps { middle } else { piece.probe(step as f32 / steps as f32, solid, skin) };
                    if first > 0 || step > 1 {
                        add(from);
                    }
                    // A dip between the two is at most as deep as the gentler slope makes it.
                    let dip = (-from.slope).min(to.slope) * from.position.distance(to.position);
                    if dip > NEGLIGIBLE_DIP * radius && from.separation.distance.min(to.separation.distance) < near {
                        add(piece.nearest_between([from, to], solid, skin));
                    }
                    from = to;
                }
            });
        }
    }

    /// How far a pin is outside an obstacle, up to the radius.
    fn height_of_pin(&self, obstacle: &Obstacle, pin: Vec3) -> f32 {
        let mut height = self.radius;
        obstacle.visit_near(pin, self.radius, |solid| {
            height = height.min(solid.separation(pin, SKIN * self.radius).distance);
        });
        height
    }

    /// Whether the cable sets off from a pin on a surface into that surface.
    pub fn dives_into(&self, obstacle: &Obstacle) -> bool {
        let last = self.particles.len() - 1;
        let mut dives = false;
        for pair in [[0, 1], [last, last - 1]] {
            let [pin, next] = pair.map(|particle| obstacle.to_own.transform_point3(self.particles[particle]).as_vec3());
            obstacle.visit_near(pin, self.radius, |solid| {
                let Separation { distance, normal } = solid.separation(pin, SKIN * self.radius);
                dives |= distance.abs() < SKIN * self.radius && (next - pin).dot(normal) < -SKIN * self.radius;
            });
        }
        dives
    }
}

pub(super) fn bounds_of(particles: &[DVec3]) -> Bounds {
    let mut bounds = Bounds::EMPTY;
    for particle in particles {
        bounds.include(particle.as_vec3a());
    }
    bounds
}
