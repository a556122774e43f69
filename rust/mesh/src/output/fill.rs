//! Fills planned surfaces into buffers that the caller lends.

use fearless_simd::Level;
use splineworks_path::Bounds;
use splineworks_path::wide::best_level;

use super::chunk::Surface;
use crate::kernels::{Buffers, Piece};
use crate::workers::Workers;

/// Below this many plain vertices in all, one thread is done before others would have woken.
const MANY_VERTICES: usize = 64_000;
/// A draped vertex takes as long to fill as this many plain ones.
const DRAPED_COST: usize = 2;
/// A long sweep is split into tasks of about this many vertices.
const TASK_VERTICES: usize = 8_000;

/// Fills each surface's buffers, sized by its layout, and returns each surface's bounds.
pub fn fill(jobs: Vec<(&Surface, Buffers<&mut [u8]>)>, workers: &Workers) -> Vec<Bounds> {
    fill_at(best_level(), jobs, workers)
}

/// [`fill`] with the vector instructions of a given level. All levels write the same bytes.
pub fn fill_at(level: Level, jobs: Vec<(&Surface, Buffers<&mut [u8]>)>, workers: &Workers) -> Vec<Bounds> {
    let mut all_bounds = vec![Bounds::EMPTY; jobs.len()];
    let is_large = jobs.iter().flat_map(|(surface, _)| &surface.pieces).map(cost).sum::<usize>() >= MANY_VERTICES;
    let mut tasks = Vec::with_capacity(jobs.iter().map(|(surface, _)| surface.pieces.len()).sum());
    for (index, (surface, buffers)) in jobs.into_iter().enumerate() {
        let mut rest = surface.layout.target(buffers);
        let mut add = |piece: Piece| tasks.push((index, rest.take(piece.counts()), piece));
        for piece in &surface.pieces {
            match piece {
                Piece::Swept(band) if is_large => {
                    for part in band.parts(TASK_VERTICES) {
                        add(Piece::Swept(part));
                    }
                }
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

/// In plain vertices.
fn cost(piece: &Piece) -> usize {
    match piece {
        Piece::Swept(band) if band.lifts.is_some() => DRAPED_COST * band.counts().vertices,
        _ => piece.counts().vertices,
    }
}
