//! Junction pieces, and how one is turned and eased to meet the pipes at a joint.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DQuat, Mat3, Vec3};
use splineworks_mesh::{Asset, Content, ContentHasher, Seam, shared_cache};

use super::warp::{snapped, warped};
use super::{Port, SAME_RADIUS, angle_between, meeting_point};

/// In radians, 20 degrees: the furthest that an arm is bent to meet its pipe.
const MAX_BEND: f32 = 0.35;
/// In radii: a port that is this near to its place is left as it is.
const FITS: f32 = 3e-4;
/// The sine below which two directions are too nearly in line to fix a roll.
const IN_LINE_SIN: f32 = 0.2;
/// What a reducer on an arm, and lying upside down, count against a way of turning a hub. They only settle ties.
const COST_OF_REDUCING: f32 = 0.01;
const COST_OF_INVERTING: f32 = 0.002;
/// At least this fraction of an arm takes up its bend.
const LEAST_BENT: f32 = 0.2;

/// A piece with three or more ports, whose axes meet at the origin. The widest has a radius of 1.
#[derive(Debug)]
pub(crate) struct Hub {
    asset: Arc<Asset>,
    ports: Vec<Port>,
}

/// A pipe that leaves a joint.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub direction: Vec3,
    /// In the host's radii.
    pub radius: f32,
    /// The host needs a port of its own size. A branch may have a reducer.
    pub is_host: bool,
}

/// A hub, turned to face some targets.
#[derive(Clone)]
pub(crate) struct HubFit<'a> {
    hub: &'a Hub,
    pub rotation: Mat3,
    /// The port for each target, and then the spare ones.
    order: Vec<usize>,
    pub cost: f32,
}

impl Hub {
    pub fn new(asset: &Asset, ports: &[Port], radius: f32) -> Option<Self> {
        let to_own =
            Affine3A::from_scale(Vec3::splat(radius.recip())) * Affine3A::from_translation(-meeting_point(ports)?);
        let scaled = |port: &Port| Port {
            position: to_own.transform_point3(port.position),
            radius: port.radius / radius,
            neck: port.neck / radius,
            ..*port
        };
        Some(Self {
            asset: Arc::new(asset.map(|mesh| mesh.transformed(to_own))),
            ports: ports.iter().map(scaled).collect(),
        })
    }

    pub fn port_count(&self) -> usize {
        self.ports.len()
    }

    /// To its furthest port.
    pub fn reach(&self) -> f32 {
        self.ports.iter().map(|port| port.position.length()).fold(0.0, f32::max)
    }

    /// The best of all ways to give each target a port.
    pub fn fit(&self, targets: &[Target]) -> Option<HubFit<'_>> {
        let mut best = None;
        if targets.len() <= self.ports.len() {
            self.try_orders(targets, &mut (0..self.ports.len()).collect(), 0, &mut best);
        }
        best
    }

    /// Tries each order of the ports that keeps the first `fixed`.
    fn try_orders<'a>(
        &'a self,
        targets: &[Target],
        order: &mut Vec<usize>,
        fixed: usize,
        best: &mut Option<HubFit<'a>>,
    ) {
        if fixed == targets.len() {
            if let Some((rotation, cost)) = self.turned(targets, order)
                && best.as_ref().is_none_or(|best| cost < best.cost)
            {
                *best = Some(HubFit { hub: self, rotation, order: order.clone(), cost });
            }
            return;
        }
        for next in fixed..order.len() {
            order.swap(fixed, next);
            self.try_orders(targets, order, fixed + 1, best);
            order.swap(fixed, next);
        }
    }

    /// The rotation that gives the first target its port exactly, and what is wrong with the rest.
    fn turned(&self, targets: &[Target], order: &[usize]) -> Option<(Mat3, f32)> {
        let port = |target: usize| &self.ports[order[target]];
        let aside = |target: &Target| target.direction.cross(targets[0].direction).length();
        let second = (1..targets.len()).max_by(|&a, &b| aside(&targets[a]).total_cmp(&aside(&targets[b])))?;
        let rotation = axes(targets[0].direction, targets[second].direction)?
            * axes(port(0).outward, port(second).outward)?.transpose();
        let mut cost = COST_OF_INVERTING * (1.0 - rotation.y_axis.y);
        for (index, target) in targets.iter().enumerate() {
            let bend = angle_between(rotation * port(index).outward, target.direction);
            let misfit = (port(index).radius / target.radius).ln().abs();
            if bend > MAX_BEND || (target.is_host && misfit > SAME_RADIUS) {
                return None;
            }
            cost += bend + COST_OF_REDUCING * misfit;
        }
        Some((rotation, cost))
    }

    /// How far along an arm the other arms reach into it.
    fn crotch(&self, arm: &Port) -> f32 {
        let reach = |other: &Port| {
            let sin = arm.outward.cross(other.outward).length();
            if sin < IN_LINE_SIN {
                0.0
            } else {
                (other.radius + arm.radius * arm.outward.dot(other.outward).max(0.0)) / sin
            }
        };
        self.ports.iter().map(reach).fold(0.0, f32::max)
    }
}

fn axes(first: Vec3, second: Vec3) -> Option<Mat3> {
    let normal = first.cross(second);
    (normal.length() > IN_LINE_SIN).then(|| Mat3::from_cols(first, normal.normalize().cross(first), normal.normalize()))
}

impl HubFit<'_> {
    fn port(&self, target: usize) -> &Port {
        &self.hub.ports[self.order[target]]
    }

    /// From the joint to a target's port.
    pub fn arm(&self, target: usize) -> f32 {
        self.port(target).position.dot(self.port(target).outward)
    }

    pub fn radius(&self, target: usize) -> f32 {
        self.port(target).radius
    }

    pub fn seam(&self, target: usize) -> Seam {
        let seam = self.port(target).seam;
        Seam { corner: self.rotation * seam.corner, ..seam }
    }

    pub fn outward(&self, target: usize) -> Vec3 {
        self.rotation * self.port(target).outward
    }

    pub fn port_count(&self) -> usize {
        self.order.len()
    }

    /// The model, with each target's port eased to a position and a direction. Those are from the joint, and turned as the
    /// targets are.
    pub fn made_for(&self, mouths: &[(Vec3, Vec3)]) -> Arc<Asset> {
        let mut hasher = ContentHasher::default();
        let mut moves = Vec::new();
        for (target, &(position, outward)) in mouths.iter().enumerate() {
            let port = self.port(target);
            let [position, outward] = [position, outward].map(|vector| self.rotation.transpose() * vector);
            if position.distance(port.position).max(outward.distance(port.outward)) > FITS {
                let [position, outward] = [position, outward].map(|vector| vector.map(snapped));
                (self.order[target], [position, outward]).write(&mut hasher);
                let turn =
                    DQuat::from_rotation_arc(port.outward.as_dvec3().normalize(), outward.as_dvec3().normalize());
                let moved = DAffine3::from_rotation_translation(turn, position.as_dvec3());
                moves.push((self.order[target], moved * DAffine3::from_translation(-port.position.as_dvec3())));
            }
        }
        let Hub { asset, ports } = self.hub;
        if moves.is_empty() {
            return asset.clone();
        }
        asset.write(&mut hasher);
        let eased = |point: glam::DVec3| {
            let along = |port: &Port| point.dot(port.outward.as_dvec3());
            let share = |&index: &usize| along(&ports[index]) / f64::from(ports[index].position.length());
            let own = (0..ports.len()).max_by(|a, b| share(a).total_cmp(&share(b)));
            let Some((port, moved)) = moves.iter().find(|(port, _)| Some(*port) == own) else { return point };
            let port = &ports[*port];
            let flange = port.position.length() - port.neck;
            let start = self.hub.crotch(port).min((1.0 - LEAST_BENT) * flange);
            let weight = (along(port) - f64::from(start)) / f64::from(flange - start);
            point.lerp(moved.transform_point3(point), weight.clamp(0.0, 1.0))
        };
        shared_cache::get_or_make("eased hub", hasher.finish(), || {
            (Arc::new(warped(asset, eased)), asset.triangle_count())
        })
    }
}
