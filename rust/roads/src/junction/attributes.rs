//! A junction's vertex colours and distances, which are those of the roads that it takes the place of.

use glam::{DVec2, Vec4};
use splineworks_mesh::{Chunk, ContentHasher, VertexAttributes};

use super::{Junction, TrimmedRoad};
use crate::flat::on_map;
use crate::road::Road;

/// Metres. A road's weight falls with the square of its distance, plus this.
const BLEND: f64 = 0.3;

impl Road {
    fn color(&self, distance: f64) -> Vec4 {
        let located = self.source.spline_path.locate(self.wrap(distance));
        located.map_or(Vec4::ONE, |(path, on_path)| path.color_finder()(on_path))
    }
}

impl Junction {
    fn has_attributes(&self) -> bool {
        self.roads().any(|road| road.source.options.write_distance || road.has_colors)
    }

    pub(super) fn hash_attributes(&self, hasher: &mut ContentHasher) {
        for part in self.parts.iter().filter(|_| self.has_attributes()) {
            let (road, steps) = (&part.road, part.extent.length().ceil().max(1.0));
            let colors = (0..=steps as u32).map(|step| road.color(part.extent.after_steps(step.into(), steps)));
            hasher.add_numbers(&Vec::from_iter(colors));
            hasher.add(&(road.source.options.write_distance, road.source.spline_path.length().to_bits()));
        }
    }

    /// Colours blend by inverse distance. Each vertex has the distance of the nearest road.
    pub(super) fn set_attributes(&self, chunk: &mut Chunk) {
        if !self.has_attributes() {
            return;
        }
        let has_distances = self.roads().any(|road| road.source.options.write_distance);
        let lines = Vec::from_iter(self.parts.iter().map(TrimmedRoad::deck_line));
        chunk.set_attributes(has_distances, |position| {
            let (mut sum, mut weights, mut nearest) = (Vec4::ZERO, 0.0, (0.0, DVec2::ZERO));
            for (part, line) in self.parts.iter().zip(&lines) {
                let near = line.nearest(on_map(position));
                let gap = (near.centre().distance(on_map(position)) - near.half_width()).max(0.0);
                let weight = (gap + BLEND).powi(-2) as f32;
                (sum, weights) = (sum + part.road.color(near.distance) * weight, weights + weight);
                if has_distances && weight > nearest.0 {
                    let distance = part.road.wrap(near.distance);
                    nearest = (weight, DVec2::new(distance, distance / part.road.source.spline_path.length()));
                }
            }
            let color = (sum / weights).clamp(Vec4::ZERO, Vec4::ONE) * 255.0 + 0.5;
            VertexAttributes {
                color: color.as_ivec4().to_array().map(|channel| channel as u8),
                along: nearest.1.as_vec2(),
            }
        });
    }
}
