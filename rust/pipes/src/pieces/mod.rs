//! An artist's pipe pieces: where their *ports* are, what kind each is, and how each is fitted to its place.
//!
//! A port is an end at which a piece meets another. `welded` joins a model's triangles, `ends` finds its open and flat
//! ends, and `ports` picks the ports among those and measures the pipe behind them. A [`PieceSet`] then holds each piece at
//! a radius of 1, as a `Bar`, a `Bend` or a `Hub`.

mod bar;
mod bend;
mod ends;
mod hub;
mod ports;
mod set;
pub(crate) mod warp;
pub(crate) mod welded;

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Mat3, Vec3};
use splineworks_mesh::{Asset, Content, Template, shared_cache};
use splineworks_path::{Problem, Result};

pub(crate) use bar::{Bar, choose};
pub(crate) use bend::{Bend, Turn};
pub(crate) use hub::{HubFit, Target};
pub use ports::Port;
pub(crate) use set::PieceSet;

/// In radians, about a degree: ports that turn by less are in line.
const IN_LINE: f32 = 0.02;
/// In radians, about 170 degrees: the axes of an elbow that turns further meet too far away to be a corner.
const MAX_TURN: f32 = 2.97;
/// Radii that differ by less than this fraction are the same.
const SAME_RADIUS: f32 = 0.03;
/// In radii: how far a port's axis may pass from where the others meet.
const MAX_MISS: f32 = 0.1;
/// In radii: how far a cap may reach from its axis, unless its port is marked.
const MAX_CAP: f32 = 2.5;
/// Every way of turning a junction is tried, and those grow as the factorial.
const MAX_PORTS: usize = 6;
const ADVICE: &str =
    "Save it as a scene with a Marker3D named Port1, Port2 and so on in the middle of each end, with -Z pointing out.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceKind {
    Straight,
    Elbow,
    /// Any piece with three ports.
    Tee,
    /// Any piece with more.
    Cross,
    Reducer,
    Cap,
}

/// What a model has been found to be, in its asset's space.
#[derive(Clone, Debug)]
pub struct Measured {
    /// Or why it cannot be used.
    pub kind: Result<PieceKind>,
    /// The widest first. A tee's branch is last.
    pub ports: Vec<Port>,
}

impl Measured {
    pub fn of(asset: &Asset) -> Arc<Self> {
        shared_cache::get_or_make("measured piece", asset.fingerprint(), || (Arc::new(Self::afresh(asset)), 0))
    }

    pub fn of_template(template: &Template) -> Arc<Self> {
        match &template.asset {
            Ok(asset) => Self::of(asset),
            Err(problem) => Arc::new(Self { kind: Err(problem.clone()), ports: Vec::new() }),
        }
    }

    /// As `of`, with no cache.
    pub fn afresh(asset: &Asset) -> Self {
        let mut ports = ports::find(asset);
        if let Some(branch) = (0..ports.len()).find(|&port| ports.len() == 3 && is_branch(&ports, port)) {
            ports[branch..].rotate_left(1);
        }
        Self { kind: kind_of(asset, &ports), ports }
    }

    /// Of the widest port.
    pub fn radius(&self) -> f32 {
        self.ports.iter().map(|port| port.radius).fold(0.0, f32::max)
    }

    /// In radians: an elbow's turn, or the least angle between two ports of a junction. Otherwise zero.
    pub fn angle(&self) -> f32 {
        let between = |[a, b]: [&Port; 2]| angle_between(a.outward, b.outward);
        match self.kind {
            Ok(PieceKind::Elbow) => PI - between([&self.ports[0], &self.ports[1]]),
            Ok(PieceKind::Tee | PieceKind::Cross) => pairs(&self.ports).map(between).fold(PI, f32::min),
            _ => 0.0,
        }
    }

    /// The two ports that a pipe can run straight through, if there are such.
    pub(crate) fn run(&self) -> Option<[&Port; 2]> {
        pairs(&self.ports).find(|&[a, b]| are_opposite(a, b) && a.miss(b.position) < MAX_MISS * a.radius)
    }
}

/// Unlike the arc cosine, this is exact for small angles too.
pub(crate) fn angle_between(a: Vec3, b: Vec3) -> f32 {
    a.cross(b).length().atan2(a.dot(b))
}

fn pairs(ports: &[Port]) -> impl Iterator<Item = [&Port; 2]> {
    (0..ports.len()).flat_map(move |second| ports[..second].iter().map(move |first| [first, &ports[second]]))
}

fn are_opposite(a: &Port, b: &Port) -> bool {
    angle_between(a.outward, -b.outward) < IN_LINE
}

fn is_branch(three: &[Port], port: usize) -> bool {
    are_opposite(&three[(port + 1) % 3], &three[(port + 2) % 3])
}

/// Where the ports' axes meet, by least squares. None unless that is behind each port, and near to its axis.
fn meeting_point(ports: &[Port]) -> Option<Vec3> {
    let origin = ports[0].position;
    let (mut matrix, mut sum) = (Mat3::ZERO, Vec3::ZERO);
    for &Port { position, outward, .. } in ports {
        let across = Mat3::IDENTITY - Mat3::from_cols(outward * outward.x, outward * outward.y, outward * outward.z);
        matrix += across;
        sum += across * (position - origin);
    }
    let point = origin + (matrix.as_dmat3().inverse() * sum.as_dvec3()).as_vec3();
    let meets =
        |port: &Port| port.miss(point) < MAX_MISS * port.radius && (port.position - point).dot(port.outward) > 0.0;
    ports.iter().all(meets).then_some(point)
}

fn is_round_about(asset: &Asset, port: &Port) -> bool {
    let mut vertices = asset.parts.iter().flat_map(|part| &part.model.mesh.vertices);
    !asset.port_markers.is_empty() || vertices.all(|vertex| port.miss(vertex.position) < MAX_CAP * port.radius)
}

fn kind_of(asset: &Asset, ports: &[Port]) -> Result<PieceKind> {
    let refusal = |cause: &str| Err(Problem::new(cause.to_owned()));
    let is_same_size = |a: &Port, b: &Port| (a.radius / b.radius - 1.0).abs() < SAME_RADIUS;
    match ports {
        [] => refusal(&format!("it has no open or flat end. {ADVICE}")),
        [only] if is_round_about(asset, only) => Ok(PieceKind::Cap),
        [_] => refusal(&format!("only one end was found, and it is too wide to be a cap. {ADVICE}")),
        [a, b] if are_opposite(a, b) => {
            if (a.position - b.position).dot(a.outward) < MAX_MISS * a.radius {
                refusal(&format!("its two ends face each other, or have nothing between them. {ADVICE}"))
            } else if !is_same_size(a, b) && a.miss(b.position) < a.radius {
                Ok(PieceKind::Reducer)
            } else if a.miss(b.position) < MAX_MISS * a.radius {
                Ok(PieceKind::Straight)
            } else {
                refusal(
                    "its two ends are parallel, but not in line. Add an elbow in its place: two of those make any offset.",
                )
            }
        }
        [a, b] if angle_between(a.outward, -b.outward) > MAX_TURN => {
            refusal("it turns back on itself. Add an elbow in its place: two of those make a U-bend.")
        }
        _ if ports.len() > MAX_PORTS => refusal(&format!("it seems to have {} ends. {ADVICE}", ports.len())),
        _ if meeting_point(ports).is_none() => {
            refusal(&format!("the axes of its {} ends do not meet. {ADVICE}", ports.len()))
        }
        [a, b] if is_same_size(a, b) => Ok(PieceKind::Elbow),
        [_, _] => refusal("it both turns and narrows. Add an elbow and a reducer in its place."),
        [_, _, _] => Ok(PieceKind::Tee),
        _ => Ok(PieceKind::Cross),
    }
}
