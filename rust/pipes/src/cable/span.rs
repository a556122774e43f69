//! A cable from one pin to the next: a row of particles, moved by position-based dynamics.

use glam::DVec3;

use super::contacts::{Contact, Search};
use super::links::{self, Row};
use super::{CableRules, Obstacle, TICK};

/// The most rounds of the constraints in a tick. One is enough until the cable is jerked.
const MAX_ROUNDS: usize = 8;
/// Another round follows a strain above this.
const STRAIN_TOLERANCE: f64 = 0.003;
/// The links lengthen this slowly to make up for bends. If they kept pace with a tremor, they would feed it.
const SHORTFALL_RATE: f64 = 0.02;
const YIELD_STRAIN: f64 = 0.002;
/// The fraction of what it has given that it takes back in a tick.
const WINDING_RATE: f64 = 0.005;
/// Metres. A span that stays this near to where it was for `STILL_TICKS` is at rest.
const STILL_DISTANCE: f64 = 0.002;
const STILL_TICKS: u32 = 120;
/// After this many ticks against obstacles, ever more trembling counts as rest.
const PATIENCE_TICKS: f64 = 720.0;

pub(super) struct Span {
    /// The first and the last are the pins.
    pub particles: Vec<DVec3>,
    /// Where each was a tick ago.
    before: Vec<DVec3>,
    /// Of the drawn curve.
    pub length: f64,
    /// How much shorter than the links the drawn curve is.
    shortfall: f64,
    /// How much it has stretched, to get round obstacles.
    give: f64,
    /// Its obstacles leave it no way, as when a pin is deep in one. It ignores them until a pin moves.
    is_trapped: bool,
    /// Where the particles were `still_ticks` ago.
    snapshot: Vec<DVec3>,
    still_ticks: u32,
    /// How long it has been touching obstacles since it was disturbed.
    touching_ticks: u32,
    pub contacts: Vec<Contact>,
    rows: Vec<Row>,
    moves: Vec<DVec3>,
}

impl Span {
    /// At rest, on three particles or more.
    pub fn new(particles: Vec<DVec3>, length: f64) -> Self {
        Self {
            before: particles.clone(),
            snapshot: particles.clone(),
            particles,
            length,
            shortfall: 0.0,
            give: 0.0,
            is_trapped: false,
            still_ticks: 0,
            touching_ticks: 0,
            contacts: Vec::new(),
            rows: Vec::new(),
            moves: Vec::new(),
        }
    }

    pub fn pins(&self) -> [DVec3; 2] {
        [self.particles[0], self.particles[self.particles.len() - 1]]
    }

    pub fn is_asleep(&self) -> bool {
        self.still_ticks >= STILL_TICKS
    }

    pub fn wake(&mut self) {
        (self.still_ticks, self.touching_ticks) = (0, 0);
    }

    pub fn tick(&mut self, pins: [DVec3; 2], rules: &CableRules, obstacles: &[Obstacle]) {
        self.is_trapped &= (0..2).all(|end| pins[end].distance(self.pins()[end]) < super::PIN_ROUNDING);
        if self.give > self.length + pins[0].distance(pins[1]) {
            let last = self.particles.len() - 1;
            let chord = (0..=last).map(|particle| pins[0].lerp(pins[1], particle as f64 / last as f64));
            *self = Self { is_trapped: true, ..Self::new(chord.collect(), self.length) };
        }
        let obstacles = if self.is_trapped { &[] } else { obstacles };
        let links = (self.particles.len() - 1) as f64;
        // Pulled past its length, it stretches.
        let link = (self.length + self.shortfall + self.give).max(pins[0].distance(pins[1])) / links;
        let pin_moves = [0, 1].map(|end| pins[end] - self.pins()[end]);
        let furthest = self.plan_moves(pin_moves, rules);
        let margin = 2.0 * furthest + 0.5 * rules.radius;
        self.find_contacts(rules.radius, margin, obstacles);

        let Self { particles, before, contacts, moves, rows, .. } = self;
        before.copy_from_slice(particles);
        for (particle, &by) in particles.iter_mut().zip(&*moves) {
            *particle += by;
        }
        let last = particles.len() - 1;
        (particles[0], particles[last]) = (pins[0], pins[1]);
        // A beam that is this stiff bends under its own weight over a length of `stiffness`.
        let stiffness = rules.stiffness.powi(3) * rules.gravity.length() * TICK * TICK / link.powi(4);
        self.shortfall += SHORTFALL_RATE * (links::bend(particles, link, stiffness) - self.shortfall);
        for round in 0..MAX_ROUNDS {
            let is_done = links::stretch(particles, link, rows) < STRAIN_TOLERANCE;
            if !is_done && round == 0 {
                links::tether(particles, link);
            }
            contacts.iter_mut().for_each(|contact| contact.push_out(particles));
            if is_done {
                break;
            }
        }
        if !obstacles.is_empty() {
            self.hold(margin, rules.friction, obstacles);
        }
        self.yield_to_tension(link * links);
        self.note_stillness();
    }

    /// A cable that is too short to get round an obstacle would fight it for ever. It gives at once, and winds in again slowly.
    fn yield_to_tension(&mut self, wanted: f64) {
        let is_held = self.contacts.iter().any(|contact| contact.pushed > 0.0);
        let excess = if is_held { links::length_of(&self.particles) - wanted } else { 0.0 };
        if excess > YIELD_STRAIN * wanted {
            self.give += excess - YIELD_STRAIN * wanted;
        } else if excess < 0.5 * YIELD_STRAIN * wanted {
            self.give = (self.give * (1.0 - WINDING_RATE) - WINDING_RATE * YIELD_STRAIN * wanted).max(0.0);
        }
    }

    /// Verlet integration. Returns the longest move.
    fn plan_moves(&mut self, pin_moves: [DVec3; 2], rules: &CableRules) -> f64 {
        let (kept, fall) = (1.0 - rules.drag * TICK, rules.gravity * (TICK * TICK));
        let per_link = (pin_moves[1] - pin_moves[0]) / (self.particles.len() - 1) as f64;
        let mut furthest = pin_moves[0].length_squared().max(pin_moves[1].length_squared());
        // Damping is relative to the pins, so that a cable on a vehicle does not trail behind it.
        let mut carried = pin_moves[0];
        self.moves.clear();
        self.moves.extend(self.particles.iter().zip(&self.before).map(|(&now, &before)| {
            let by = carried + (now - before - carried) * kept + fall;
            carried += per_link;
            furthest = furthest.max(by.length_squared());
            by
        }));
        furthest.sqrt()
    }

    /// What has been pushed into the cable moves it at once, so that it gains no speed from that.
    fn find_contacts(&mut self, radius: f64, margin: f64, obstacles: &[Obstacle]) {
        let search = Search { particles: &self.particles, radius: radius as f32, margin: margin as f32 };
        search.find(obstacles, &mut self.contacts);
        self.contacts.retain(|contact| !contact.is_piercing);
        for contact in &mut self.contacts {
            contact.push_out(&mut self.particles);
            contact.pushed = 0.0;
        }
    }

    /// Friction, and the last word for the contacts. No particle may go further than they were searched for.
    fn hold(&mut self, margin: f64, friction: f64, obstacles: &[Obstacle]) {
        let Self { particles, before, contacts, .. } = self;
        for (particle, &before) in particles.iter_mut().zip(&*before) {
            *particle = before + (*particle - before).clamp_length_max(margin);
        }
        for contact in contacts.iter() {
            contact.rub(particles, before, obstacles[contact.obstacle].velocity * TICK, friction);
        }
        for _ in 0..2 {
            contacts.iter_mut().for_each(|contact| contact.push_out(particles));
        }
    }

    fn note_stillness(&mut self) {
        self.touching_ticks += u32::from(self.contacts.iter().any(|contact| contact.pushed > 0.0));
        let allowed = STILL_DISTANCE * (f64::from(self.touching_ticks) / PATIENCE_TICKS).powi(2).max(1.0);
        let strays = |(now, &then): (&DVec3, &DVec3)| now.distance_squared(then) > allowed * allowed;
        self.still_ticks += 1;
        if self.particles.iter().zip(&self.snapshot).any(strays) {
            self.snapshot.copy_from_slice(&self.particles);
            self.still_ticks = 0;
        }
    }
}
