//! What the editor's tools ask of a spline.

use godot::prelude::*;
use splineworks_path::{Course, Warnings};

use super::input::Reading;
use super::{PointSource, Spline};
use crate::convert::packed_vector3s;

impl Spline {
    pub fn control_nodes(&self) -> Array<Gd<Node3D>> {
        if self.has_child_points() { self.reader.children().nodes().iter().cloned().collect() } else { Array::new() }
    }

    pub(super) fn has_child_points(&self) -> bool {
        self.input().reading.source == PointSource::Children
    }

    pub fn point_positions(&self) -> PackedVector3Array {
        let input = self.input();
        packed_vector3s(&input.reading.points.positions[input.own_points()])
    }

    pub fn point_distances(&self) -> PackedFloat64Array {
        let input = self.input();
        let spline_path = self.spline_path_of(&input);
        input.own_points().map_while(|point| spline_path.point_distance(point)).collect()
    }

    /// In and out. They are zero where the curve has none.
    pub fn automatic_handles(&self, point: usize) -> PackedVector3Array {
        let input = self.input();
        let Reading { points, settings, .. } = &input.reading;
        let rules = input.kind().recipe().rules(points, &mut Warnings::default());
        let handles = rules.and_then(|rules| Course::automatic_handles(points, &rules, &settings.options.limits));
        let own = input.own_points().nth(point).and_then(|point| handles.ok()?.get(point).copied());
        packed_vector3s(&own.unwrap_or_default())
    }

    pub fn warning_points(&self) -> PackedInt32Array {
        let input = self.input();
        let problems = self.problems(&input);
        problems
            .iter()
            .flat_map(|problem| &problem.points)
            .filter_map(|&point| Some(input.own_point(point)? as i32))
            .collect()
    }

    pub fn centre_lines(&self) -> PackedVector3Array {
        packed_vector3s(self.spline_path().centre_lines().as_flattened())
    }

    pub fn preview_lines(&self) -> PackedVector3Array {
        let lines = self.previews().then(|| self.reader.input().kind().recipe().preview_all(&self.spline_path()));
        packed_vector3s(lines.unwrap_or_default().as_flattened())
    }
}
