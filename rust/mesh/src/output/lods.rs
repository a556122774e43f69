//! Coarser index lists over a surface's vertices. Every piece keeps its borders, so no cracks open.

use super::chunk::Surface;
use crate::kernels::{Bent, Piece};
use crate::simplify::{Lod, simplified};
use crate::workers::Workers;

/// How far each level may stray, in metres.
const TOLERANCES: [f32; 6] = [0.002, 0.008, 0.032, 0.128, 0.5, 2.0];
/// Metres. The error that the full mesh counts as, so that every level's is above zero.
const FULL_MESH_ERROR: f32 = 1e-6;
/// Each level reports at least this many times the error of the one before, so that no two have the same.
const MIN_ERROR_GROWTH: f32 = 1.01;
/// A surface with more triangles than this is worth waking threads for.
const MANY_TRIANGLES: usize = 5000;
/// A level is kept if it has at most this fraction of the triangles of the one before.
const MAX_KEPT_FRACTION: f64 = 0.75;
/// The coarsest level draws all that is far away, which is most of a scene, so a smaller saving is worth having.
const MAX_COARSEST_FRACTION: f64 = 0.85;

/// One piece's levels.
enum Levels<'a> {
    Own([Lod; TOLERANCES.len()]),
    /// A rigid model's are made once for all its copies. This one has a scale.
    Shared(&'a Bent, f32),
}

impl Piece {
    /// None unless it is a copy of a model that is not bent.
    fn shared_levels(&self) -> Option<Levels<'_>> {
        let Self::Bent(bent) = self else { return None };
        let axes = bent.rigid_transform()?.matrix3;
        let scales = [axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| axis.length());
        Some(Levels::Shared(bent, scales.into_iter().fold(0.0, f32::max)))
    }

    fn levels(&self) -> Levels<'_> {
        self.shared_levels().unwrap_or_else(|| match self {
            Self::Swept(band) if !band.is_faceted => {
                Levels::Own(TOLERANCES.map(|tolerance| band.thinned(tolerance.min(band.max_stray))))
            }
            _ => {
                let mesh = self.mesh();
                Levels::Own(TOLERANCES.map(|tolerance| simplified(&mesh, tolerance, false)))
            }
        })
    }
}

impl Levels<'_> {
    /// With its error in metres.
    fn at(&self, level: usize) -> (&Lod, f32) {
        match self {
            Self::Own(levels) => (&levels[level], levels[level].error),
            Self::Shared(bent, scale) => {
                let lod = bent.model.simplified(TOLERANCES[level] / scale);
                (lod, lod.error * scale)
            }
        }
    }
}

pub(super) fn of(surface: &Surface, workers: &Workers) -> Vec<Lod> {
    let own = surface.pieces.iter().filter(|piece| piece.shared_levels().is_none());
    let is_many = own.map(|piece| piece.counts().triangles).sum::<usize>() > MANY_TRIANGLES;
    let by_piece = workers.map(surface.pieces.iter().collect(), is_many, Piece::levels);
    let mut lods: Vec<Lod> = Vec::new();
    for level in 0..TOLERANCES.len() {
        let (finer_error, finer_count) =
            lods.last().map_or((FULL_MESH_ERROR, surface.layout.triangles), |lod| (lod.error, lod.triangles.len()));
        let count: usize = by_piece.iter().map(|levels| levels.at(level).0.triangles.len()).sum();
        let max_fraction = if level + 1 == TOLERANCES.len() { MAX_COARSEST_FRACTION } else { MAX_KEPT_FRACTION };
        if count == 0 || count as f64 > max_fraction * finer_count as f64 {
            continue;
        }
        let mut lod = Lod { error: MIN_ERROR_GROWTH * finer_error, triangles: Vec::with_capacity(count) };
        let mut first = 0;
        for (piece, levels) in surface.pieces.iter().zip(&by_piece) {
            let (own, error) = levels.at(level);
            lod.error = lod.error.max(error);
            let triangles = match levels {
                Levels::Own(_) => &own.triangles,
                Levels::Shared(bent, _) => &bent.oriented_triangles(&own.triangles),
            };
            lod.triangles.extend(triangles.iter().map(|triangle| triangle.map(|index| index + first)));
            first += piece.counts().vertices as u32;
        }
        lods.push(lod);
    }
    lods
}
