//! The beds under an area and round its edge.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};
use splineworks_layers::{Formation, Grading, GroundMode, Infill};
use splineworks_path::Result;

use super::StampCache;
use crate::bed::{self, Bed, Corner, Face};

/// In metres. At its edge the ground is no further below an area.
const EDGE_DEPTH: f32 = 0.05;
/// How many metres deeper the ground gets for each metre in from the edge, until it has its depth.
const SHELVING: f32 = 0.5;
/// Beds are kept small, since each tile tests all of every bed that is near. The first is in cells.
const BED_WIDTH: f32 = 16.0;
const SIDES_PER_BED: usize = 8;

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
    let corners: Vec<Corner> =
        area.positions.iter().zip(&area.nearest).map(|(&at, nearest)| corner(at, nearest.inset)).collect();
    if !corners.iter().all(|corner| corner.is_finite()) {
        return Ok(());
    }
    let grading = Grading { mode: GroundMode::CutAndFill, ..formation.grading };
    // A bank is meant to show through the water.
    let headroom = if bank > 0.0 { f32::INFINITY } else { 0.8 * depth(0.0) };
    lay_floor(
        area.triangles.iter().map(|triangle| triangle.map(|index| corners[index as usize])),
        grading,
        headroom,
        cache,
    )?;

    let count = area.rim_count;
    let shoulder = formation.shoulder.max(cache.grid.cell().length());
    let rim = |index: usize| area.positions[index % count];
    let outside = |side: usize, end: usize| {
        corner(rim(end) + (rim(side + 1) - rim(side)).cross(area.above).normalize_or_zero() * shoulder, 0.0)
    };
    // Each side has a shoulder of its own, and a wedge joins that to the next.
    let shoulders: Vec<[Corner; 5]> = (0..count)
        .map(|side| {
            [
                corners[side],
                outside(side, side),
                outside(side, side + 1),
                corners[(side + 1) % count],
                outside(side + 1, side + 1),
            ]
        })
        .collect();
    for corners in shoulders.chunks(SIDES_PER_BED).map(<[_]>::as_flattened) {
        cache.add(bed::fingerprint(corners, &grading, ()), |grid| {
            let mut bed = Bed::new(corners.to_vec(), grading, grid);
            for first in (0..corners.len()).step_by(5) {
                bed.add_quad([first, first + 1, first + 2, first + 3], f32::INFINITY);
                bed.faces
                    .push(Face { corners: [3, 2, 4].map(|corner| first as u32 + corner), headroom: f32::INFINITY });
                bed.add_rim(first + 1, first + 2);
                bed.add_rim(first + 2, first + 4);
            }
            bed
        })?;
    }
    Ok(())
}

fn lay_floor(
    triangles: impl Iterator<Item = [Corner; 3]>,
    grading: Grading,
    headroom: f32,
    cache: &mut StampCache,
) -> Result<()> {
    let width = BED_WIDTH * cache.grid.cell().max_element();
    let mut patches: BTreeMap<[i32; 2], Vec<Corner>> = BTreeMap::new();
    for triangle in triangles {
        let middle = (triangle.iter().sum::<Corner>() / (3.0 * width)).floor();
        patches.entry([middle.x as i32, middle.z as i32]).or_default().extend(triangle);
    }
    // No slope starts from these.
    let grading = Grading { reach: 0.0, ..grading };
    for corners in patches.into_values() {
        cache.add(bed::fingerprint(&corners, &grading, headroom.to_bits()), |grid| {
            let faces = (0..corners.len() as u32)
                .step_by(3)
                .map(|first| Face { corners: [first, first + 1, first + 2], headroom });
            Bed { faces: faces.collect(), ..Bed::new(corners, grading, grid) }
        })?;
    }
    Ok(())
}
