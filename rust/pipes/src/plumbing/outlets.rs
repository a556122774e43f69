//! Connects the outlets: the places where the user has asked for a pipe.

use glam::Vec3;
use rustc_hash::FxHashSet;
use splineworks_path::{Bounds, Warnings};

use super::ports::Port;
use super::random::Random;
use super::routes::Route;
use super::{ATTEMPTS, Filler, MAX_PIPES, checked_radius};
use crate::solids::{Solid, SolidRole};

/// In metres. An outlet with no target runs straight on to a surface that is this near.
const STRAIGHT_REACH: f32 = 3.0;
/// The steps that the router may try between two outlets, and from an outlet to each random port.
const STEPS_TO_TARGET: usize = 1_000_000;
const STEPS_TO_SURFACE: usize = 15_000;

/// A place that must have a pipe.
#[derive(Clone, Debug, PartialEq)]
pub struct Outlet {
    pub name: String,
    pub position: Vec3,
    pub facing: Vec3,
    /// Zero means the fill's largest radius.
    pub radius: f64,
    pub has_kit: bool,
    /// The index of the outlet that this one's pipe goes to. With none, the pipe goes to a surface.
    pub target: Option<usize>,
}

/// A pipe that an outlet asks for.
struct Connection {
    outlet: usize,
    /// The outlet's port, and its target's if it has one. None if either cannot have a port.
    ports: Option<Vec<Port>>,
    radius: f32,
}

impl Filler<'_> {
    /// Returns how many pipes the outlets ask for, whether or not those could be laid.
    pub(super) fn connect_outlets(&mut self, warnings: &mut Warnings) -> usize {
        let outlets = &self.rules.outlets[..self.rules.outlets.len().min(MAX_PIPES)];
        let connections = self.connections(outlets, warnings);
        // Each port is reserved until its turn, so that no earlier pipe blocks it.
        let reserved: Vec<Vec<Solid>> = connections.iter().map(|connection| self.port_boxes(connection)).collect();
        for solid in reserved.iter().flatten() {
            self.room.add(solid.clone());
        }
        for (connection, reserved) in connections.iter().zip(&reserved) {
            for solid in reserved {
                self.room.remove(solid);
            }
            let outlet = &outlets[connection.outlet];
            let mut random = Random::new(!self.rules.seed, connection.outlet);
            let kit = if outlet.has_kit { self.rules.kits + connection.outlet } else { random.below(self.rules.kits) };
            if !self.connect(connection, kit, &mut random) {
                warnings.warn(format!(
                    "{} has no pipe: it is outside the box, or there is no room for one there.",
                    outlet.name
                ));
            }
        }
        connections.len()
    }

    /// Pairs outlets with their targets. No outlet gets more than one pipe.
    fn connections(&self, outlets: &[Outlet], warnings: &mut Warnings) -> Vec<Connection> {
        // Outlets with a target go first, so that the target has not yet been given a pipe of its own.
        let mut order: Vec<usize> = (0..outlets.len()).collect();
        order.sort_by_key(|&index| outlets[index].target.is_none());
        let mut joined = FxHashSet::default();
        let mut connections = Vec::new();
        for index in order {
            if !joined.insert(index) {
                continue;
            }
            let outlet = &outlets[index];
            let target = outlet.target.filter(|target| *target < outlets.len() && !joined.contains(target));
            joined.extend(target);
            let asked = if outlet.radius == 0.0 { (self.radii[0] / self.rules.bulk).into() } else { outlet.radius };
            let radius = match checked_radius(&format!("The radius of {}", outlet.name), asked, warnings) {
                Ok(radius) => radius * self.rules.bulk,
                Err(refusal) => {
                    warnings.add(refusal);
                    connections.push(Connection { outlet: index, ports: None, radius: 0.0 });
                    continue;
                }
            };
            let port = |end: usize| {
                let Outlet { position, facing, .. } = outlets[end];
                if position.is_finite() { self.outlet_port(position.into(), facing.into(), radius) } else { None }
            };
            let ports = [index].into_iter().chain(target).map(port).collect();
            connections.push(Connection { outlet: index, ports, radius });
        }
        connections
    }

    fn port_boxes(&self, connection: &Connection) -> Vec<Solid> {
        let bounds = |port: &Port| Bounds::around(port.position, port.tip(), self.free_half_width(connection.radius));
        connection.ports.iter().flatten().map(|port| Solid::block(bounds(port), SolidRole::Obstacle)).collect()
    }

    /// Returns whether the pipe was laid.
    fn connect(&mut self, connection: &Connection, kit: usize, random: &mut Random) -> bool {
        let Some(ports) = &connection.ports else { return false };
        let route = match ports[..] {
            [from, to] => self.route([from, to], connection.radius, &[], STEPS_TO_TARGET),
            _ => self.route_to_surface(ports[0], connection.radius, random),
        };
        let Some(route) = route else { return false };
        self.lay(&route, kit, random, false)
    }

    /// Straight ahead if a surface is near. Otherwise the tidiest route to a few random ports, sought ever further off.
    fn route_to_surface(&self, start: Port, radius: f32, random: &mut Random) -> Option<Route> {
        if let Some(route) = self.straight(start, radius)
            && route.length() < STRAIGHT_REACH
        {
            return Some(route);
        }
        let untidiness = |route: &Route| route.turns.len() as f32 + self.mean_wall_distance(route);
        for attempt in 0..ATTEMPTS {
            let near = Bounds::around(start.position, start.position, 3.0 + attempt as f32);
            let mut routes = Vec::new();
            for _ in 0..4 {
                if let Some(end) = self.random_port(random, near, radius, attempt > ATTEMPTS / 2) {
                    routes.extend(self.route([start, end], radius, &[], STEPS_TO_SURFACE));
                }
            }
            if !routes.is_empty() {
                return routes.into_iter().min_by(|a, b| untidiness(a).total_cmp(&untidiness(b)));
            }
        }
        None
    }
}
