//! A path with many corners.

use glam::Vec3;
use splineworks_path::ControlPoints;

pub fn stairs(count: usize) -> ControlPoints {
    let corners = (0..count)
        .map(|point| 2.0 * Vec3::new(point.div_ceil(3) as f32, ((point + 1) / 3) as f32, -((point / 3) as f32)));
    ControlPoints::through(corners.collect::<Vec<_>>())
}
