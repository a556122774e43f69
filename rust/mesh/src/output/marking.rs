//! Gives pieces the colour of the path, and their distance along the spline.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec4};

use super::plan::Planner;
use crate::kernels::{Bent, DistanceMap, Piece};
use crate::mesh::VertexAttributes;
use crate::models::Model;

impl Planner<'_> {
    pub(super) fn has_marks(&self) -> bool {
        self.options.write_distance || !self.path.colors.is_empty()
    }

    /// A model that is not bent, at about this distance.
    pub fn rigid(&self, model: &Arc<Model>, transform: Affine3A, distance: f64) -> Piece {
        let mut bent = Bent::rigid(model.clone(), transform);
        if self.has_marks() || self.rig.is_some() {
            let frame = self.path.frame_at(distance);
            let ahead = (transform.translation - frame.position.as_vec3a()).dot(frame.forward);
            bent.distances = DistanceMap {
                at_origin: distance + f64::from(ahead),
                per_z: transform.z_axis.dot(frame.forward).into(),
            };
        }
        Piece::Bent(bent)
    }

    /// Gives the mark for each distance of a piece. On a loop, the piece goes on the lap that holds its `middle`.
    pub(super) fn marker(&self, middle: f64) -> impl FnMut(f64) -> VertexAttributes {
        let (path, total, mut color_at) = (self.path, self.position.total, self.path.color_finder());
        let laps = if path.closed && !path.range().contains(middle) { path.wrap(middle) - middle } else { 0.0 };
        // Distances that are not written must not make a chunk differ.
        let (offset, metres) =
            (self.position.on_spline.start - path.cuts.range.start, f64::from(u8::from(self.options.write_distance)));
        let scale = glam::DVec2::new(metres, metres / total);
        move |distance| {
            let color = color_at(distance + laps).clamp(Vec4::ZERO, Vec4::ONE) * 255.0 + 0.5;
            let along: Vec2 = (scale * (distance + laps + offset).max(0.0).min(total)).as_vec2();
            VertexAttributes { color: color.as_ivec4().to_array().map(|channel| channel as u8), along }
        }
    }

    pub(super) fn mark(&self, piece: &mut Piece) {
        match piece {
            Piece::Swept(band) => {
                let distances = band.rings().iter().map(|ring| ring.distance);
                band.marks = Some((band.range.start, Arc::new(distances.map(self.marker(0.0)).collect())));
            }
            Piece::Bent(bent) => {
                let slices = bent.model.slices.len();
                let marker = self.marker(bent.distance(0).midpoint(bent.distance(slices - 1)));
                bent.marks = Some(Arc::new((0..slices).map(|slice| bent.distance(slice)).map(marker).collect()));
            }
            Piece::Plain(mesh) => {
                let vertices = &mut Arc::make_mut(mesh).vertices;
                let sum: f64 = vertices.iter().map(|vertex| f64::from(vertex.mark.along.x)).sum();
                // Rounding must not take a cap at the end of a loop round to its start.
                let mut marker = self.marker(sum / vertices.len() as f64 * (1.0 - 1e-6));
                vertices
                    .iter_mut()
                    .for_each(|vertex| vertex.mark = marker(vertex.mark.along.x.into()).over(vertex.mark.color));
            }
        }
    }
}
