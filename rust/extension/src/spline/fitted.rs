//! What a pipe's points, branches and surroundings add to it. None of it moves the path.

use std::sync::Arc;

use splineworks_geometry::{Attachments, Branch, Inline};

use super::shape::Shape;
use super::{Sources, Spline};
use crate::convert::vec3;

#[derive(Default)]
pub struct Fitted {
    pub attachments: Arc<Attachments>,
    pub sources: Sources,
}

impl Spline {
    pub(super) fn fitted(&self, shape: &Shape) -> Fitted {
        let (input, mut sources) = (&shape.input, Sources::default());
        if input.snapshot.pipe().is_none() {
            return Fitted::default();
        }
        let points = if input.from_children { self.control_points.borrow().with_fittings() } else { Vec::new() };
        let inlines = points.into_iter().filter_map(|(index, point, basis)| {
            let model = point.bind().inline_model(&mut sources)?;
            Some(Inline {
                point: index + input.joints.added[0],
                model,
                up: vec3(basis.col_b()),
                back: vec3(basis.col_c()),
            })
        });
        let attachments = Attachments {
            inlines: inlines.collect(),
            branches: self.branches_now(),
            hosts: input.joints.ends.each_ref().map(|joined| Some(joined.as_ref()?.joint)),
            footings: if input.snapshot.rests_on_world() { self.measured(shape).footings.clone() } else { Vec::new() },
        };
        Fitted { attachments: Arc::new(attachments), sources }
    }

    fn branches_now(&self) -> Vec<Branch> {
        let mut branches = Vec::new();
        for branch in self.live_branches() {
            let shape = branch.shape();
            let Some(((pipe, _), path)) = shape.input.snapshot.pipe().zip(shape.in_the_air.measured().path.clone())
            else {
                continue;
            };
            for (end, joined) in shape.input.joints.ends.iter().enumerate() {
                let joined = joined.as_ref().filter(|joined| self.is_node(joined.host));
                branches.extend(joined.and_then(|joined| {
                    Branch::of(pipe, &path, end, (joined.point, joined.joint.strand), joined.to_host)
                }));
            }
        }
        // The order in which branches came to be known must not show in the mesh.
        let order = |branch: &Branch| {
            (branch.point, branch.strand, (-branch.direction).to_array().map(f32::to_bits), branch.radius.to_bits())
        };
        branches.sort_by_key(order);
        branches
    }
}
