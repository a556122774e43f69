//! Fills planned surfaces into buffers that the caller lends.

use fearless_simd::Level;

use super::chunk::Surface;
use crate::bounds::Bounds;
use crate::kernels::{Buffers, Piece};
use crate::simd::best_level;
use crate::workers::Workers;

/// Below this many vertices in all, one thread is done before others would have woken.
const LARGE: usize = 100_000;
/// The vertices in one thread's share of a long sweep.
const SHARE: usize = 16_000;

/// Fills each surface's buffers, sized by its layout, and returns each surface's bounds.
pub fn fill(jobs: Vec<(&Surface, Buffers<&mut [u8]>)>, workers: &Workers) -> Vec<Bounds> {
    fill_at(best_level(), jobs, workers)
}

fn fill_at(level: Level, jobs: Vec<(&Surface, Buffers<&mut [u8]>)>, workers: &Workers) -> Vec<Bounds> {
    let mut all_bounds = vec![Bounds::EMPTY; jobs.len()];
    let is_large = jobs.iter().map(|(surface, _)| surface.layout.vertices).sum::<usize>() >= LARGE;
    let mut tasks = Vec::with_capacity(jobs.iter().map(|(surface, _)| surface.pieces.len()).sum());
    for (index, (surface, buffers)) in jobs.into_iter().enumerate() {
        let mut rest = surface.layout.target(buffers);
        let mut add = |piece: Piece| tasks.push((index, rest.take(piece.counts()), piece));
        for piece in &surface.pieces {
            match piece {
                Piece::Swept(band) if is_large => band.parts(SHARE).map(Piece::Swept).for_each(&mut add),
                _ => add(piece.clone()),
            }
        }
    }
    for (index, bounds) in
        workers.map(tasks, is_large, |(index, mut target, piece)| (index, piece.fill(level, &mut target)))
    {
        all_bounds[index] = all_bounds[index].union(bounds);
    }
    all_bounds
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::{Attachments, Attribute, ControlPoints, CornerStyle, Options, Pipe, Recipe, Warnings};

    /// The other tests hold the widest vectors against the plain reference.
    #[test]
    fn narrower_processors_write_the_same_bytes() {
        let mut levels = vec![Level::baseline()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(
            [best_level().as_sse4_2().map(Level::Sse4_2), best_level().as_avx2().map(Level::Avx2)]
                .into_iter()
                .flatten(),
        );

        let positions = vec![Vec3::ZERO, Vec3::X * 3.0, Vec3::splat(3.0), Vec3::Y * 5.0];
        let tapering = vec![1.0, 0.5, 1.0, 2.0];
        for (sides, corner_style, sizes) in [
            (3, CornerStyle::Mitre, Vec::new()),
            (16, CornerStyle::Bezier, Vec::new()),
            (7, CornerStyle::Arc, tapering),
        ] {
            let (pipe, options) = (Pipe { sides, corner_style, ..Pipe::default() }, Options::default());
            let points = ControlPoints::through(positions.clone()).with(Attribute::Size, sizes);
            let path = pipe.measure(&points, &options.limits, &mut Warnings::default()).unwrap();
            let surface = &pipe.plan(&path, &Attachments::default(), &options).chunks[0].surfaces[0];
            let output = |level| {
                let sizes = surface.layout.byte_sizes();
                let mut bytes = [sizes.vertices, sizes.attributes, sizes.indices].map(|size| vec![0; size]);
                let [vertices, attributes, indices] = bytes.each_mut().map(Vec::as_mut_slice);
                let bounds =
                    fill_at(level, vec![(surface, Buffers { vertices, attributes, indices })], &Workers::new(1));
                (bytes, bounds)
            };
            for &level in &levels {
                assert!(output(level) == output(best_level()), "{level:?} with {sides} sides");
            }
        }
    }
}
