//! Unrolls a band: each smooth strip of its section becomes one long box.

use std::sync::Arc;

use glam::{Vec2, Vec3A};
use splineworks_path::Ring;

use crate::kernels::{Band, Unwrap};

pub(super) struct Unrolled {
    band: Band,
    /// For each strip, how far round it each of its columns is.
    strips: Vec<Vec<f32>>,
}

impl Unrolled {
    pub fn new(band: Band) -> Self {
        let squares =
            |ring: &Ring| Vec2::new(Vec3A::from(ring.x).length_squared(), Vec3A::from(ring.y).length_squared());
        let scale = band.rings().iter().step_by(8).map(squares).fold(Vec2::ZERO, Vec2::max).map(f32::sqrt);
        let position = |column: u32| band.section.columns[column as usize].position * scale;
        let measure = |edges: &[u32]| {
            let onward = edges.iter().scan(0.0, |around, &edge| {
                *around += position(edge).distance(position(edge + 1));
                Some(*around)
            });
            [0.0].into_iter().chain(onward).collect()
        };
        Self { strips: band.section.edges.chunk_by(|a, b| a + 1 == *b).map(measure).collect(), band }
    }

    fn length(&self) -> f64 {
        self.band.rings()[self.band.range.len() - 1].distance - self.band.rings()[0].distance
    }

    pub fn sizes(&self) -> impl Iterator<Item = Vec2> {
        self.strips.iter().map(|strip| Vec2::new(self.length() as f32, strip[strip.len() - 1]))
    }

    /// Parts of about this length. A hard edge ends one, so that light does not bleed round it.
    pub fn parted(self, length: f32) -> Vec<Self> {
        let (rings, mut parts, mut first) = (self.band.rings(), Vec::new(), 0);
        for last in 0..rings.len() {
            let ends = rings.get(last + 1).is_none_or(|next| next.is(Ring::DETACHED));
            // After an even number of rows, the diagonals go on as they did.
            if ends || ((last - first) % 2 == 0 && rings[last].distance - rings[first].distance > length.into()) {
                parts.extend(
                    (first < last)
                        .then(|| Self { band: self.band.between([first, last]), strips: self.strips.clone() }),
                );
                first = last + usize::from(ends);
            }
        }
        parts
    }

    /// Given a place in an image for each strip.
    pub fn placed(mut self, places: &[[Vec2; 2]], image: Vec2) -> Band {
        let place = |(strip, &[corner, size]): (&Vec<f32>, &[Vec2; 2])| {
            let scale = size.y / strip[strip.len() - 1].max(f32::MIN_POSITIVE);
            strip.iter().map(|around| (corner + Vec2::Y * (around * scale)) / image).collect::<Vec<_>>()
        };
        let (columns, start) =
            (self.strips.iter().zip(places).flat_map(place).collect(), self.band.rings()[0].distance);
        let per_metre = f64::from(places[0][1].x / image.x) / self.length().max(1e-12);
        self.band.unwrap = Some(Arc::new(Unwrap { columns, start, per_metre }));
        self.band
    }
}
