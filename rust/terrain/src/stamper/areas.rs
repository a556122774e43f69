//! The bed under an area.

use glam::{Affine3A, Vec3};
use splineworks_layers::{Formation, Grading, GroundMode, Infill};
use splineworks_path::Result;

use super::StampCache;
use crate::bed::{self, Bed, Face};

/// In metres. At its edge the ground is no further below an area.
const EDGE_DEPTH: f32 = 0.05;
/// How many metres deeper the ground gets for each metre in from the edge, until it has its depth.
const SHELVING: f32 = 0.5;

/// `offset` is the area's height above its path. Where the ground is deep enough, its edge stays at the path's height, so
/// that water ends in its bank.
pub(super) fn lay(
    area: &Infill,
    offset: f32,
    formation: &Formation,
    to_grid: Affine3A,
    cache: &mut StampCache,
) -> Result<()> {
    let fill = if formation.grading.mode == GroundMode::CutAndFill { 1.0 } else { 0.0 };
    let bank = (-offset).min(formation.sink - EDGE_DEPTH).max(0.0);
    let depth = |inset: f32| formation.sink.min(EDGE_DEPTH + SHELVING * inset) - bank;
    let corner = |at: Vec3, inset: f32| (to_grid.transform_point3(at) - Vec3::Y * depth(inset)).extend(fill);
    let mut corners: Vec<_> =
        area.positions.iter().zip(&area.nearest).map(|(&at, nearest)| corner(at, nearest.inset)).collect();
    let (rim, count) = (&area.positions[..area.rim_count], area.rim_count);
    let shoulder = formation.shoulder.max(cache.grid.cell().length());
    let beside =
        |side: usize| (rim[(side + 1) % count] - rim[side % count]).cross(area.above).normalize_or_zero() * shoulder;
    // Each side has a shoulder of its own, and a wedge joins that to the next.
    for side in 0..count {
        corners.extend([side, (side + 1) % count].map(|end| corner(rim[end] + beside(side), 0.0)));
    }
    if !corners.iter().all(|corner| corner.is_finite()) {
        return Ok(());
    }
    // A bank is meant to show through the water.
    let headroom = if bank > 0.0 { f32::INFINITY } else { 0.8 * depth(0.0) };
    let grading = Grading { mode: GroundMode::CutAndFill, ..formation.grading };
    cache.add(bed::fingerprint(&corners, &grading, ()), |grid| {
        let mut bed = Bed::new(corners, grading, grid);
        bed.faces.extend(area.triangles.iter().map(|&corners| Face { corners, headroom }));
        let outer = |side: usize| area.positions.len() + 2 * (side % count);
        for side in 0..count {
            let next = (side + 1) % count;
            bed.add_quad([side, outer(side), outer(side) + 1, next], f32::INFINITY);
            bed.faces.push(Face {
                corners: [next, outer(side) + 1, outer(next)].map(|corner| corner as u32),
                headroom: f32::INFINITY,
            });
            bed.add_rim(outer(side), outer(side) + 1);
            bed.add_rim(outer(side) + 1, outer(next));
        }
        bed
    })
}
