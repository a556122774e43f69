//! What a pipe's ends are fixed to: other pipes, or *sockets*, which are any other nodes.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use godot::classes::MeshInstance3D;
use godot::prelude::*;
use splineworks_mesh::{Branch, Landing};
use splineworks_path::{Attribute, ControlPoints, End, Warnings};
use splineworks_scheduler::Host;

use super::PipeKind;
use crate::control::{TEE_GROUP, relative_transform};
use crate::convert::{affine, vec3};
use crate::properties::NodeRef;
use crate::schedule;
use crate::spline::{Input, Joined, Joints, PointSource, Spline};

pub(super) const END_POINTS: [&str; 2] = ["start_point", "end_point"];
/// The cosine of about 8 degrees: a duct that leaves its host this steeply has no level to go by.
const UPRIGHT_COS: f32 = 0.99;

/// A node at which a pipe starts or ends.
struct Anchor {
    node: Gd<Node3D>,
    /// The node's parent, if that is a pipe.
    host: Option<Host>,
    /// It is `start_point` or `end_point`, and not just the pipe's parent.
    is_named: bool,
}

impl Anchor {
    fn new(node: Gd<Node3D>, is_named: bool) -> Self {
        let pipe = node.get_parent().filter(|parent| parent.is_class("PipeSpline"));
        // Parents alone cannot close a circle.
        let host = pipe.map(|pipe| Host {
            spline: schedule::key(pipe.instance_id()),
            point: schedule::key(node.instance_id()),
            is_optional: is_named,
        });
        Self { node, host, is_named }
    }

    /// The pipe whose control point or tee it is.
    fn host_spline(&self) -> Option<std::rc::Rc<Spline>> {
        let host = schedule::find::<Spline>(schedule::id(self.host?.spline))?;
        let is_point = host.reader.children().index_of(self.node.instance_id()).is_some();
        (is_point || self.node.is_in_group(TEE_GROUP)).then_some(host)
    }
}

/// A node that has been taken out of the pipe's tree, as by deleting it in the editor, does not count.
pub(super) fn in_reach(pipe: &Gd<MeshInstance3D>, node: &NodeRef<Node3D>) -> Option<Gd<Node3D>> {
    let root = |node: Gd<Node>| std::iter::successors(Some(node), |node| node.get_parent()).last();
    node.get().filter(|node| {
        node.is_inside_tree() && pipe.is_inside_tree() || root(node.clone().upcast()) == root(pipe.clone().upcast())
    })
}

fn anchors(pipe: &Gd<MeshInstance3D>, end_points: &[NodeRef<Node3D>; 2]) -> [Option<Anchor>; 2] {
    let [start, end] = end_points.each_ref().map(|node| Some(Anchor::new(in_reach(pipe, node)?, true)));
    let parent = || Some(Anchor::new(pipe.get_parent()?.try_cast().ok()?, false)).filter(|above| above.host.is_some());
    [start.or_else(parent), end]
}

pub fn hosts(pipe: &Gd<MeshInstance3D>, end_points: &[NodeRef<Node3D>; 2]) -> Vec<Host> {
    anchors(pipe, end_points).into_iter().flatten().filter_map(|anchor| anchor.host).collect()
}

impl PipeKind {
    /// Adds the joints and the sockets to the pipe's own points.
    pub(super) fn join(
        &self,
        node: &Gd<MeshInstance3D>,
        refused: &[Host],
        points: &mut Arc<ControlPoints>,
        warnings: &mut Warnings,
    ) -> Joints {
        let anchors = anchors(node, &self.end_points);
        let place = |end: End| Some(affine(relative_transform(&anchors[end].as_ref()?.node, node)));
        let mut joints = Joints::default();
        for end in End::BOTH {
            let anchor = anchors[end].as_ref();
            if anchor.and_then(|anchor| anchor.host).is_some_and(|host| refused.contains(&host)) {
                let name = END_POINTS[end];
                warnings.warn(format!("{name} is on a pipe that depends on this one, in a circle, so it is ignored."));
                continue;
            }
            let is_named = anchor.is_some_and(|anchor| anchor.is_named);
            if let Some((anchor, host)) = anchor.zip(anchor.and_then(Anchor::host_spline)) {
                // A branch with no points of its own heads for its other end.
                let own = end.pick(points.positions.first(), points.positions.last()).copied();
                let towards = own.or_else(|| Some(place(end.opposite())?.translation.into())).unwrap_or_default();
                joints.ends[end] = joint(node, &host, &anchor.node, towards);
            } else if is_named {
                joints.sockets[end] = place(end).filter(Affine3A::is_finite);
            }
            if self.end_points[end].is_set() && !(is_named && joints.is_fixed(end)) {
                let name = END_POINTS[end];
                warnings.warn(format!("{name} was deleted, or is on a pipe that has no path, so it is ignored."));
            }
        }
        if points.closed && End::BOTH.iter().any(|&end| joints.is_fixed(end)) {
            warnings.warn("A closed pipe has no ends, so it joins no other.");
            return Joints::default();
        }
        for end in End::BOTH {
            if joints.is_fixed(end) {
                joints.added[end] = usize::from(self.reach_end(Arc::make_mut(points), &joints, end));
            }
        }
        if let Some(Joined { joint, .. }) = &joints.ends[End::Start]
            && self.pipe.profile.is_some()
            && let [first, second, ..] = points.positions[..]
            && (second - first).normalize_or_zero().y.abs() > UPRIGHT_COS
            && points.start_up == Vec3::ZERO
        {
            Arc::make_mut(points).start_up = joint.ways.into_iter().flatten().next().unwrap_or_default();
        }
        joints
    }

    /// Takes one end of the points to its joint or its socket. True if that adds a point.
    fn reach_end(&self, points: &mut ControlPoints, joints: &Joints, end: End) -> bool {
        let radius = self.pipe.radius as f32;
        if let Some(Joined { joint, .. }) = &joints.ends[end] {
            return points.reach_to(end, joint.position, joint.radius.max(radius));
        }
        let Some(socket) = joints.sockets[end] else { return false };
        match end {
            End::Start => points.start_direction = Vec3::from(-socket.z_axis).normalize_or_zero(),
            End::End => points.end_direction = Vec3::from(socket.z_axis).normalize_or_zero(),
        }
        if end == End::Start && points.start_up == Vec3::ZERO {
            points.start_up = socket.y_axis.into();
        }
        points.reach_to(end, socket.translation.into(), radius)
    }

    /// What each end of the pipe meets.
    pub(super) fn landings(&self, input: &Input) -> [Option<Landing>; 2] {
        let joints = &input.reading.joints;
        End::BOTH.map(|end| {
            let Some(Joined { host, point, joint, .. }) = joints.ends[end] else {
                return joints.sockets[end].map(|_| Landing::Socket);
            };
            let branch = self.pipe.branch(input.undraped.get(), end, (point, joint.strand), Affine3A::IDENTITY)?;
            let host = schedule::find::<Spline>(host)?.reader.input();
            Some(host.kind_as::<Self>()?.pipe.landing(&joint, &branch))
        })
    }
}

/// Marks the control points that have branches.
pub(super) fn mark_branched(host: &Spline, joints: &Joints, points: &mut Arc<ControlPoints>) {
    for point in schedule::branch_points(host.id) {
        if let Some(index) = host.reader.children().index_of(point) {
            Arc::make_mut(points).set(Attribute::Branched, index + joints.added[End::Start], 1.0);
        }
    }
}

fn joint(branch: &Gd<MeshInstance3D>, host: &Spline, anchor: &Gd<Node3D>, towards: Vec3) -> Option<Joined> {
    let (input, host_node) = (host.reader.input(), host.node()?);
    let spline_path = input.undraped.get();
    let (point, beyond) = match host.reader.children().index_of(anchor.instance_id()) {
        Some(_) if input.reading.source != PointSource::Children => return None,
        Some(index) => (index + input.reading.joints.added[End::Start], 0.0),
        None => {
            let place = Some(vec3(relative_transform(anchor, &host_node).origin)).filter(|place| place.is_finite())?;
            spline_path.point_before(spline_path.closest_distance(place.as_dvec3(), None))?
        }
    };
    let to_host = affine(relative_transform(branch, &host_node));
    let (path, on_path) = spline_path.locate_point(point)?;
    let along = path.wrap(path.point_distance(on_path)? + beyond);
    let joint = input.kind_as::<PipeKind>()?.pipe.joint_at(path, along, to_host.transform_point3(towards))?;
    let joint = joint.transformed(to_host.inverse());
    let distance = spline_path.wrap(spline_path.point_distance(point)? + beyond);
    (joint.position.is_finite() && joint.radius.is_finite()).then_some(Joined {
        host: host.id,
        point,
        beyond,
        distance,
        joint,
        to_host,
    })
}

/// The pipes that join a host, as they were last read.
pub(super) fn branches(host: &Spline) -> Vec<Branch> {
    let mut branches = Vec::new();
    for input in host.branches().iter().map(|branch| branch.reader.input()) {
        let Some(PipeKind { pipe, .. }) = input.kind_as() else { continue };
        for end in End::BOTH {
            let Some(Joined { host: id, point, beyond, joint, to_host, .. }) = input.reading.joints.ends[end] else {
                continue;
            };
            if id == host.id {
                let branch = pipe.branch(input.undraped.get(), end, (point, joint.strand), to_host);
                branches.extend(branch.map(|branch| Branch { beyond, ..branch }));
            }
        }
    }
    // The order in which branches came to be known must not show in the mesh.
    branches.sort_by_key(|branch| {
        (
            branch.point,
            branch.beyond.to_bits(),
            branch.strand,
            (-branch.direction).to_array().map(f32::to_bits),
            branch.radius.to_bits(),
        )
    });
    branches
}
