//! Where a pipe joins others.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use godot::classes::MeshInstance3D;
use godot::prelude::*;
use splineworks_mesh::Branch;
use splineworks_path::{ControlPoints, End, Warnings};
use splineworks_scheduler::Host;

use super::PipeKind;
use crate::control::relative_transform;
use crate::convert::affine;
use crate::schedule;
use crate::spline::{Joined, Joints, PointSource, Spline};

/// A child of another pipe, at which a pipe starts or ends.
struct Anchor {
    point: Gd<Node3D>,
    pipe: Gd<Node3D>,
    host: Host,
}

fn anchors(pipe: &Gd<MeshInstance3D>, end_point: Option<Gd<Node3D>>) -> [Option<Anchor>; 2] {
    let anchor = |point: Gd<Node>, is_optional| {
        let pipe = point.get_parent().filter(|parent| parent.is_class("PipeSpline"))?;
        let host = Host { spline: schedule::key(pipe.instance_id()), is_optional };
        Some(Anchor { point: point.try_cast().ok()?, pipe: pipe.cast(), host })
    };
    let root = |node: Gd<Node>| std::iter::successors(Some(node), |node| node.get_parent()).last();
    let is_in_reach = |point: &Gd<Node>| {
        point.is_inside_tree() && pipe.is_inside_tree() || root(point.clone()) == root(pipe.clone().upcast())
    };
    // Only `end_point` can close a circle.
    [
        pipe.get_parent().and_then(|point| anchor(point, false)),
        end_point.map(Gd::upcast).filter(is_in_reach).and_then(|point| anchor(point, true)),
    ]
}

pub fn hosts(pipe: &Gd<MeshInstance3D>, end_point: Option<Gd<Node3D>>) -> Vec<Host> {
    anchors(pipe, end_point).into_iter().flatten().map(|anchor| anchor.host).collect()
}

impl PipeKind {
    /// Adds the joints to the pipe's own points.
    pub(super) fn join(
        &self,
        node: &Gd<MeshInstance3D>,
        refused: &[Host],
        points: &mut Arc<ControlPoints>,
        warnings: &mut Warnings,
    ) -> Joints {
        let anchors = anchors(node, self.end_point.get());
        let mut joints = Joints::default();
        for end in End::BOTH {
            let Some(anchor) = &anchors[end] else { continue };
            // A branch with no points of its own heads for its other end.
            let other_end =
                || Some(affine(relative_transform(&anchors[end.opposite()].as_ref()?.point, node)).translation.into());
            let towards = end.pick(points.positions.first(), points.positions.last()).copied().or_else(other_end);
            if !refused.contains(&anchor.host)
                && let Some(host) = schedule::find::<Spline>(anchor.pipe.instance_id())
            {
                let to_host = affine(relative_transform(node, &anchor.pipe));
                joints.ends[end] = joint(&host, anchor.point.instance_id(), to_host, towards.unwrap_or_default());
            }
        }
        if !refused.is_empty() {
            warnings.warn("end_point is on a pipe that depends on this one, in a circle, so it is ignored.");
        } else if joints.ends[End::End].is_none() && self.end_point.is_set() {
            warnings
                .warn("end_point was deleted, or is not a control point of a pipe that has a path, so it is ignored.");
        }
        if points.closed && joints.ends != [None, None] {
            joints.ends = [None, None];
            warnings.warn("A closed pipe has no ends, so it joins no other.");
        }
        for end in End::BOTH {
            let Some(Joined { joint, .. }) = joints.ends[end] else { continue };
            let near = joint.radius.max(self.pipe.radius as f32);
            joints.added[end] = usize::from(Arc::make_mut(points).reach_to(end, joint.position, near));
        }
        joints
    }
}

fn joint(host: &Spline, point: InstanceId, to_host: Affine3A, towards: Vec3) -> Option<Joined> {
    let input = host.reader.input();
    if input.reading.source != PointSource::Children {
        return None;
    }
    let point = host.reader.children().index_of(point)? + input.reading.joints.added[End::Start];
    let (path, on_path) = input.undraped.get().locate_point(point)?;
    let joint = input.kind_as::<PipeKind>()?.pipe.joint(path, on_path, to_host.transform_point3(towards))?;
    let joint = joint.transformed(to_host.inverse());
    (joint.position.is_finite() && joint.radius.is_finite()).then_some(Joined { host: host.id, point, joint, to_host })
}

/// The pipes that join a host, as they were last read.
pub(super) fn branches(host: &Spline) -> Vec<Branch> {
    let mut branches = Vec::new();
    for input in host.branches().iter().map(|branch| branch.reader.input()) {
        let Some(PipeKind { pipe, .. }) = input.kind_as() else { continue };
        for end in End::BOTH {
            let Some(Joined { host: id, point, joint, to_host }) = input.reading.joints.ends[end] else { continue };
            if id == host.id {
                branches.extend(pipe.branch(input.undraped.get(), end, (point, joint.strand), to_host));
            }
        }
    }
    // The order in which branches came to be known must not show in the mesh.
    branches.sort_by_key(|branch| {
        (branch.point, branch.strand, (-branch.direction).to_array().map(f32::to_bits), branch.radius.to_bits())
    });
    branches
}
