//! Unrolls a band: each smooth strip of its section becomes one long box.

use std::sync::Arc;

use glam::{Vec2, Vec3A};
use splineworks_path::Ring;

use crate::kernels::{Band, Rect, Unwrap};

/// Metres. Keeps a band of no length from dividing by zero.
const MIN_LENGTH: f64 = 1e-12;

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
            let mut distances = Vec::with_capacity(edges.len() + 1);
            let mut around = 0.0;
            distances.push(around);
            for &edge in edges {
                around += position(edge).distance(position(edge + 1));
                distances.push(around);
            }
            distances
        };
        Self { strips: band.section.edges.chunk_by(|a, b| a + 1 == *b).map(measure).collect(), band }
    }

    fn length(&self) -> f64 {
        self.band.rings()[self.band.range.len() - 1].distance - self.band.rings()[0].distance
    }

    pub fn sizes(&self) -> impl Iterator<Item = Vec2> {
        self.strips.iter().map(|strip| Vec2::new(self.length() as f32, strip[strip.len() - 1]))
    }

    /// Splits the band into parts of about this length. A hard edge ends a part, so that light does not bleed round it.
    pub fn split(self, length: f32) -> Vec<Self> {
        let rings = self.band.rings();
        let mut parts = Vec::new();
        let mut first = 0;
        for last in 0..rings.len() {
            let ends = rings.get(last + 1).is_none_or(|next| next.is(Ring::DETACHED));
            // After an even number of rows, the diagonals go on as they did.
            if ends || ((last - first) % 2 == 0 && rings[last].distance - rings[first].distance > length.into()) {
                if first < last {
                    parts.push(Self { band: self.band.between([first, last]), strips: self.strips.clone() });
                }
                first = last + usize::from(ends);
            }
        }
        parts
    }

    /// The band with UV2s, given a place in an image for each strip.
    pub fn placed(mut self, places: &[Rect], image: Vec2) -> Band {
        let place = |(strip, &Rect { corner, size }): (&Vec<f32>, &Rect)| {
            let scale = size.y / strip[strip.len() - 1].max(f32::MIN_POSITIVE);
            strip.iter().map(|around| (corner + Vec2::Y * (around * scale)) / image).collect::<Vec<_>>()
        };
        let columns = self.strips.iter().zip(places).flat_map(place).collect();
        let start = self.band.rings()[0].distance;
        let per_metre = f64::from(places[0].size.x / image.x) / self.length().max(MIN_LENGTH);
        self.band.unwrap = Some(Arc::new(Unwrap { columns, start, per_metre }));
        self.band
    }
}
