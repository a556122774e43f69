//! Sets the vertex attributes of pieces: the colour of the path, and the distance along the spline.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::chunk::{Chunk, Surface};
use super::plan::Planner;
use crate::kernels::{Bent, DistanceMap, Piece, RingAttributes};
use crate::mesh::{Mesh, VertexAttributes};
use crate::models::Model;

/// Scales a piece's mean distance down a little, or rounding could take a cap at the end of a loop round to its start.
pub(super) const JUST_SHORT: f64 = 1.0 - 1e-6;

impl Planner<'_> {
    pub(super) fn writes_attributes(&self) -> bool {
        self.options.write_distance || !self.path.colors.is_empty()
    }

    /// A piece for a model that is not bent, and stands at about `distance` along the path.
    pub fn rigid(&self, model: &Arc<Model>, transform: Affine3A, distance: f64) -> Piece {
        let mut bent = Bent { berth: self.berth, ..Bent::rigid(model.clone(), transform) };
        if self.writes_attributes() || self.rig.is_some() {
            let frame = self.path.frame_at(distance);
            let ahead = (transform.translation - frame.position.as_vec3a()).dot(frame.forward);
            bent.distances = DistanceMap {
                at_origin: distance + f64::from(ahead),
                per_z: transform.z_axis.dot(frame.forward).into(),
            };
        }
        Piece::Bent(bent)
    }

    /// A function from a piece's distances to attributes. On a loop, the piece goes on the lap that holds its `middle`.
    pub(super) fn attribute_finder(&self, middle: f64) -> impl FnMut(f64) -> VertexAttributes {
        let path = self.path;
        let total = self.position.total;
        let mut color_at = self.path.color_finder();
        let laps = if path.closed && !path.range().contains(middle) { path.wrap(middle) - middle } else { 0.0 };
        // Distances that are not written must not make a chunk differ.
        let offset = self.position.on_spline.start - path.cuts.range.start;
        let metres = f64::from(u8::from(self.options.write_distance));
        let scale = glam::DVec2::new(metres, metres / total);
        move |distance| {
            let color = color_at(distance + laps).clamp(Vec4::ZERO, Vec4::ONE) * 255.0 + 0.5;
            let along: Vec2 = (scale * (distance + laps + offset).max(0.0).min(total)).as_vec2();
            VertexAttributes { color: color.as_ivec4().to_array().map(|channel| channel as u8), along }
        }
    }

    pub(super) fn set_attributes(&self, piece: &mut Piece) {
        match piece {
            Piece::Swept(band) => {
                let distances = band.rings().iter().map(|ring| ring.distance);
                let values = Arc::new(distances.map(self.attribute_finder(0.0)).collect());
                band.attributes = Some(RingAttributes { first_ring: band.range.start, values });
            }
            Piece::Bent(bent) => {
                let slices = bent.model.slices.len();
                let attributes_at = self.attribute_finder(bent.distance(0).midpoint(bent.distance(slices - 1)));
                bent.attributes =
                    Some(Arc::new((0..slices).map(|slice| bent.distance(slice)).map(attributes_at).collect()));
            }
            Piece::Plain(mesh) => {
                let vertices = &mut Arc::make_mut(mesh).vertices;
                let sum: f64 = vertices.iter().map(|vertex| f64::from(vertex.attributes.along.x)).sum();
                let mut attributes_at = self.attribute_finder(sum / vertices.len() as f64 * JUST_SHORT);
                for vertex in vertices {
                    vertex.attributes = attributes_at(vertex.attributes.along.x.into()).tinted(vertex.attributes.color);
                }
            }
        }
    }
}

impl Chunk {
    /// Gives each vertex the attributes of its place, for a chunk that lies along no one path.
    pub fn set_attributes(&mut self, has_distances: bool, at: impl Fn(Vec3) -> VertexAttributes) {
        for surface in &mut self.surfaces {
            let pieces = std::mem::replace(surface, Surface::new(surface.material)).pieces;
            surface.layout.has_distances = has_distances;
            for piece in pieces {
                let mut mesh = Mesh::clone(&piece.mesh());
                for vertex in &mut mesh.vertices {
                    vertex.attributes = at(vertex.position).tinted(vertex.attributes.color);
                }
                mesh.has_colors |= mesh.vertices.iter().any(|vertex| vertex.attributes.color != [u8::MAX; 4]);
                surface.push(mesh.into());
            }
        }
    }
}
