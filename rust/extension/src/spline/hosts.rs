//! Where a pipe joins others. A branch's path depends on its hosts' paths, and never the other way round.

use std::collections::HashSet;
use std::rc::{Rc, Weak};

use glam::{Affine3A, Vec3};
use godot::prelude::*;
use splineworks_geometry::{ControlPoints, Joint, Problem, Result, Warnings};

use super::{Spline, Surroundings, relative_transform};
use crate::convert::affine;
use crate::nodes::PipeSpline;

/// Reading a pipe reads all that it depends on, so this bounds the time and the depth of the stack.
const MAX_UPSTREAM: usize = 200;

/// One end of a pipe, on its host.
#[derive(Clone, PartialEq)]
pub struct Joined {
    pub host: InstanceId,
    /// The index in the host's course.
    pub point: usize,
    /// In the branch's space.
    pub joint: Joint,
    pub to_host: Affine3A,
}

#[derive(Clone, Default, PartialEq)]
pub struct Joints {
    pub ends: [Option<Joined>; 2],
    /// How many points were put before and after the pipe's own.
    pub added: [usize; 2],
    pub warnings: Warnings,
}

pub fn pipe_above(point: &Gd<Node>) -> Option<Gd<PipeSpline>> {
    point.get_parent()?.try_cast().ok()
}

/// The points that a pipe starts and ends at, if they are children of pipes.
fn links(pipe: &Gd<PipeSpline>) -> [Option<(Gd<Node>, Gd<PipeSpline>)>; 2] {
    let end_point = pipe.bind().end_point.get().map(Gd::upcast);
    [pipe.get_parent(), end_point].map(|point| point.and_then(|point| Some((point.clone(), pipe_above(&point)?))))
}

/// Only `end_point` can close a circle. Every such link on a circle is refused, whichever pipe is read first.
fn check_upstream(branch: InstanceId, host: Gd<PipeSpline>, is_end: bool) -> Result<()> {
    let (mut seen, mut pending) = (HashSet::new(), vec![host]);
    while let Some(pipe) = pending.pop() {
        if is_end && pipe.instance_id() == branch {
            return Err(Problem::new(
                "end_point is on a pipe that depends on this one, in a circle, so it is ignored.",
            ));
        }
        if seen.insert(pipe.instance_id()) {
            pending.extend(links(&pipe).into_iter().flatten().map(|(_, host)| host));
        }
        if seen.len() > MAX_UPSTREAM {
            return Err(Problem::new(format!(
                "This branch depends on more than {MAX_UPSTREAM} other pipes, so it is not joined."
            )));
        }
    }
    Ok(())
}

fn root_of(node: Gd<Node>) -> Option<Gd<Node>> {
    std::iter::successors(Some(node), |node| node.get_parent()).last()
}

impl Spline {
    pub(super) fn may_have_hosts(&self, surroundings: &Surroundings) -> bool {
        surroundings.end_point.is_set() || self.node().get_parent().as_ref().and_then(pipe_above).is_some()
    }

    /// Adds the joints to the pipe's own course.
    pub(super) fn join(&self, course: &mut ControlPoints, radius: f32) -> Joints {
        let (pipe, mut joints, mut hosts) = (self.node().cast::<PipeSpline>(), Joints::default(), Vec::new());
        let [start, end] = links(&pipe);
        let end = end.filter(|(point, _)| {
            point.is_inside_tree() && pipe.is_inside_tree() || root_of(point.clone()) == root_of(pipe.clone().upcast())
        });

        // A branch with no points of its own heads for its other end.
        let places =
            [&end, &start].map(|other| other.as_ref().and_then(|(point, _)| point.clone().try_cast::<Node3D>().ok()));
        let places =
            places.map(|place| place.map(|place| affine(relative_transform(&place, &pipe)).translation.into()));
        let towards = [course.positions.first().copied().or(places[0]), course.positions.last().copied().or(places[1])];
        for (index, link) in [start, end].into_iter().enumerate() {
            let Some((point, host)) = link else { continue };
            // Even a refused host must say when it changes, since that may break the circle.
            let spline = PipeSpline::spline_of(&host);
            spline.add_branch(&self.me);
            if let Err(problem) = check_upstream(pipe.instance_id(), host.clone(), index == 1) {
                joints.warnings.add(problem);
                continue;
            }

            hosts.push(Rc::downgrade(&spline));
            joints.ends[index] =
                spline.joint(&point, affine(relative_transform(&pipe, &host)), towards[index].unwrap_or_default());
        }
        self.hosts.replace(hosts);
        if joints.ends[1].is_none() && joints.warnings.is_empty() && pipe.bind().end_point.is_set() {
            joints
                .warnings
                .say("end_point was deleted, or is not a control point of a pipe that has a path, so it is ignored.");
        }
        if course.closed && joints.ends != [None, None] {
            joints.ends = [None, None];
            joints.warnings.say("A closed pipe has no ends, so it joins no other.");
        }
        for (end, joined) in joints.ends.iter().enumerate().filter_map(|(end, joined)| Some((end, joined.as_ref()?))) {
            joints.added[end] =
                usize::from(course.reach_to(end, joined.joint.position, joined.joint.radius.max(radius)));
        }
        joints
    }

    fn joint(&self, point: &Gd<Node>, to_host: Affine3A, towards: Vec3) -> Option<Joined> {
        let shape = self.shape();
        let own = self.control_points.borrow().nodes().position(|node| node.instance_id() == point.instance_id());
        let point = own.filter(|_| shape.input.from_children)? + shape.input.joints.added[0];
        let (pipe, path) = (shape.input.snapshot.pipe()?.0, shape.in_the_air.measured().path.clone()?);
        let joint = pipe.joint(&path, point, to_host.transform_point3(towards))?.transformed(to_host.inverse());
        (joint.position.is_finite() && joint.radius.is_finite()).then(|| Joined {
            host: self.node().instance_id(),
            point,
            joint,
            to_host,
        })
    }

    pub(super) fn add_branch(&self, branch: &Weak<Self>) {
        let mut branches = self.branches.borrow_mut();
        if !branches.iter().any(|known| known.ptr_eq(branch)) {
            branches.push(branch.clone());
            drop(branches);
            self.pipework_changed();
        }
    }

    /// Tells hosts that their junctions may have changed.
    pub(super) fn tell_hosts(&self) {
        let hosts = self.hosts.borrow().clone();
        hosts.iter().filter_map(Weak::upgrade).for_each(|host| host.pipework_changed());
    }

    pub(super) fn live_branches(&self) -> Vec<Rc<Self>> {
        let mut branches = self.branches.borrow_mut();
        branches.retain(|branch| branch.upgrade().is_some_and(|branch| branch.exists()));
        branches.iter().filter_map(Weak::upgrade).collect()
    }
}
