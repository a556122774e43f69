//! What the editor's tools ask of a spline.

use godot::classes::Engine;
use godot::prelude::*;
use splineworks_geometry::Lines;

use super::Spline;
use crate::convert::packed_vector3s;
use crate::nodes::SplineManager;

fn packed(lines: Option<Lines>) -> PackedVector3Array {
    packed_vector3s(lines.unwrap_or_default().as_flattened())
}

impl Spline {
    pub(super) fn previews(&self) -> bool {
        let ancestors = || std::iter::successors(self.node().get_parent(), |node| node.get_parent());
        let previews_all =
            |node: Gd<Node>| node.try_cast::<SplineManager>().is_ok_and(|manager| manager.bind().preview_only);
        Engine::singleton().is_editor_hint() && (self.switches.get().preview_only || ancestors().any(previews_all))
    }

    pub fn control_nodes(&self) -> Array<Gd<Node3D>> {
        let from_children = self.shape().input.from_children;
        self.control_points.borrow().nodes().filter(|_| from_children).cloned().collect()
    }

    pub fn point_positions(&self) -> PackedVector3Array {
        let input = &self.shape().input;
        packed_vector3s(&input.course.positions[input.own_points()])
    }

    pub fn point_distances(&self) -> PackedFloat64Array {
        self.path()
            .map(|path| self.shape().input.own_points().map_while(|point| path.point_distance(point)).collect())
            .unwrap_or_default()
    }

    pub fn warning_points(&self) -> PackedInt32Array {
        let shape = self.shape();
        self.problems(&shape)
            .iter()
            .flat_map(|problem| &problem.points)
            .filter_map(|&point| Some(shape.input.own_point(point)? as i32))
            .collect()
    }

    pub fn centre_lines(&self) -> PackedVector3Array {
        packed(self.path().map(|path| path.centre_lines()))
    }

    pub fn preview_lines(&self) -> PackedVector3Array {
        packed(
            self.path()
                .filter(|_| self.previews())
                .and_then(|path| self.shape().input.snapshot.recipe.preview(&path).ok()),
        )
    }
}
