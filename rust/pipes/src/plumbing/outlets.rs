//! The places that must be connected.

use glam::{Vec3, Vec3A};
use rustc_hash::FxHashSet;
use splineworks_path::{Bounds, Warnings};

use super::ports::Port;
use super::random::Random;
use super::{ATTEMPTS, MAX_PIPES, Plumber, checked_radius};
use crate::route::{Solid, SolidRole};

/// A lone outlet runs straight on to a surface that is this near.
const STRAIGHT_REACH: f32 = 3.0;

/// A place that must have a pipe.
#[derive(Clone, Debug, PartialEq)]
pub struct Outlet {
    pub name: String,
    pub position: Vec3,
    pub facing: Vec3,
    /// Zero is the fill's largest.
    pub radius: f64,
    pub has_kit: bool,
    /// The number of the outlet that its pipe goes to. With none it goes to a surface.
    pub target: Option<usize>,
}

impl Plumber<'_> {
    /// Returns how many pipes they ask for.
    pub(super) fn connect_outlets(&mut self, warnings: &mut Warnings) -> usize {
        let (outlets, mut joined) =
            (&self.rules.outlets[..self.rules.outlets.len().min(MAX_PIPES)], FxHashSet::default());
        // Those with a target first, so that it is not taken for one on its own.
        let mut order: Vec<usize> = (0..outlets.len()).collect();
        order.sort_by_key(|&number| outlets[number].target.is_none());
        let mut jobs = Vec::new();
        for (number, outlet) in order.into_iter().map(|number| (number, &outlets[number])) {
            let target =
                outlet.target.filter(|&target| target < outlets.len() && target != number && !joined.contains(&target));
            if !joined.insert(number) {
                continue;
            }
            joined.extend(target);
            let asked = if outlet.radius == 0.0 { self.radii[0].into() } else { outlet.radius };
            let radius = checked_radius(&format!("The radius of {}", outlet.name), asked, warnings)
                .map_err(|it| warnings.add(it));
            let port = |outlet: &Outlet| {
                self.outlet_port(
                    Some(outlet.position.into()).filter(|at: &Vec3A| at.is_finite())?,
                    outlet.facing.into(),
                    radius.ok()?,
                )
            };
            let ports: Option<Vec<Port>> = [number].into_iter().chain(target).map(|end| port(&outlets[end])).collect();
            jobs.push((number, ports, radius.unwrap_or_default()));
        }
        // No pipe may block an outlet that is still to come.
        let guards: Vec<Vec<Solid>> = (jobs.iter())
            .map(|(_, ports, radius)| {
                let guard = |port: &Port| Bounds::around(port.position, port.tip(), self.room_for(*radius));
                ports.iter().flatten().map(|port| Solid::block(guard(port), SolidRole::Obstacle)).collect()
            })
            .collect();
        guards.iter().flatten().for_each(|guard| self.room.add(guard.clone()));
        for ((number, ports, radius), guards) in jobs.iter().zip(&guards) {
            guards.iter().for_each(|guard| self.room.remove(guard));
            let mut random = Random::new(!self.rules.seed, *number);
            let kit = if outlets[*number].has_kit { self.rules.kits + number } else { random.below(self.rules.kits) };
            if !ports.as_ref().is_some_and(|ports| self.connect(ports, *radius, kit, &mut random)) {
                warnings.say(format!(
                    "{} has no pipe: it is outside the box, or there is no room for one there.",
                    outlets[*number].name
                ));
            }
        }
        jobs.len()
    }

    fn connect(&mut self, ports: &[Port], radius: f32, kit: usize, random: &mut Random) -> bool {
        let course = match *ports {
            [from, to] => self.route([from, to], radius, &[], 1_000_000),
            _ => self.straight(ports[0], radius).filter(|course| course.length() < STRAIGHT_REACH).or_else(|| {
                (0..ATTEMPTS).find_map(|attempt| {
                    let near = Bounds::around(ports[0].position, ports[0].position, 3.0 + attempt as f32);
                    let ends = (0..4).filter_map(|_| self.random_port(random, near, radius, attempt > ATTEMPTS / 2));
                    let courses = ends.filter_map(|end| self.route([ports[0], end], radius, &[], 15_000));
                    courses.min_by(|a, b| {
                        (a.turns.len() as f32 + self.exposure(a)).total_cmp(&(b.turns.len() as f32 + self.exposure(b)))
                    })
                })
            }),
        };
        course.is_some_and(|course| self.lay(&course, kit, random, false))
    }
}
