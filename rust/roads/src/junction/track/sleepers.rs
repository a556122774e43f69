//! The sleepers in a junction. Where tracks run close together, one long sleeper lies under them all.

use glam::{Affine3A, DVec3, Vec3, Vec3A};
use splineworks_mesh::Mesh;

use super::{CentreLine, TrackStation, Trackwork};
use crate::flat::{self, on_map};
use crate::junction::JunctionMesh;

/// The cosine of 35 degrees. Tracks that cross at a wider angle each keep their own.
const SHARED_COS: f64 = 0.82;
/// Other tracks are looked for within this many sleepers' lengths, on each side.
const SEARCH_LENGTHS: f64 = 4.0;
/// The fewest metres from one sleeper to the next.
const LEAST_SPACING: f64 = 0.2;
const MAX_TRIANGLES: usize = 2_000_000;
/// Sleepers that lie across each other would z-fight, so each track's are this many metres lower, in a few levels.
const STAGGER: f64 = 0.002;
const STAGGER_LEVELS: usize = 4;

/// A track that crosses the line of a sleeper.
struct TrackOver {
    /// How far to the right it is.
    aside: f64,
    /// Its place in the order in which tracks lay their sleepers.
    rank: usize,
}

impl Trackwork {
    pub(super) fn add_sleepers(&self, made: &mut JunctionMesh) {
        // The longest track lays the sleepers that it shares with others.
        let mut order: Vec<&CentreLine> = self.centre_lines.iter().collect();
        order.sort_by_key(|line| std::cmp::Reverse(line.stations.len()));
        let mut triangles = 0;
        for (rank, line) in order.iter().enumerate() {
            let Some((layer, tiles)) = line.road.source.style.sleepers() else { continue };
            let Some(Ok((asset, scale))) = tiles.templates.first().map(|template| template.checked()) else { continue };
            let size = (asset.bounds.max - asset.bounds.min) * scale;
            let range = line.range();
            let spacing = if tiles.tile_length > 0.0 { tiles.tile_length } else { size.z.into() };
            let count = (range.length() / spacing.max(LEAST_SPACING)).round();
            let middle = asset.bounds.min.midpoint(asset.bounds.max);
            let pivot = middle.with_y(if tiles.keep_origin { 0.0 } else { asset.bounds.min.y });
            let fit = Affine3A::from_scale(Vec3::splat(scale)) * Affine3A::from_translation(-pivot.to_vec3());
            let lift = f64::from(layer.placing.offset.y) - STAGGER * (rank % STAGGER_LEVELS) as f64;
            for station in (0..count as u32).map(|step| line.at(range.after_steps(f64::from(step) + 0.5, count))) {
                let Some(tracks) = tracks_over(&order, rank, station, size.x.into()) else { continue };
                triangles += tracks.len() * asset.triangle_count();
                if triangles > MAX_TRIANGLES {
                    return;
                }
                let frame = frame_at(line, station, lift);
                for part in &asset.parts {
                    let mesh = spread(part.model.mesh.clone().transformed(fit), &tracks).transformed(frame);
                    made.chunk.add(part.material, mesh.into(), None);
                }
            }
        }
    }
}

/// Its axes are right, up and back.
fn frame_at(line: &CentreLine, station: TrackStation, lift: f64) -> Affine3A {
    let [behind, ahead] = [-0.5, 0.5].map(|by| line.at(station.distance + by).centre);
    let back = (behind - ahead).normalize_or(DVec3::Z);
    let up = back.cross(station.right).normalize_or(DVec3::Y);
    let origin = station.centre + up * lift;
    Affine3A::from_cols(up.cross(back).as_vec3a(), up.as_vec3a(), back.as_vec3a(), origin.as_vec3a())
}

/// How far to the right each track on one sleeper is, in order. None if an earlier centre line lays that sleeper.
fn tracks_over(order: &[&CentreLine], own: usize, station: TrackStation, length: f64) -> Option<Vec<f32>> {
    let centre = on_map(station.centre);
    let right = on_map(station.right);
    let across = [centre - SEARCH_LENGTHS * length * right, centre + SEARCH_LENGTHS * length * right];
    let mut tracks = vec![TrackOver { aside: 0.0, rank: own }];
    for (rank, line) in order.iter().enumerate().filter(|&(rank, _)| rank != own) {
        for step in line.steps(0.0) {
            if flat::heading(step.segment).perp_dot(right).abs() > SHARED_COS
                && let Some(crossing) = flat::crossing(across, step.segment)
            {
                tracks
                    .push(TrackOver { aside: length * (2.0 * SEARCH_LENGTHS * crossing.first - SEARCH_LENGTHS), rank });
            }
        }
    }
    tracks.sort_by(|a, b| a.aside.total_cmp(&b.aside));
    let mut groups = tracks.chunk_by(|a, b| b.aside - a.aside < length);
    let sharing = groups.find(|group| group.iter().any(|track| track.rank == own))?;
    sharing.iter().all(|track| track.rank >= own).then(|| sharing.iter().map(|track| track.aside as f32).collect())
}

/// A mesh that crosses the middle of the model is lengthened to lie under every track. Any other, such as the clips
/// for the rails, is copied for each track.
fn spread(mut mesh: Mesh, tracks: &[f32]) -> Mesh {
    let is_across = |triangle: &[u32; 3]| {
        let corners = mesh.positions(*triangle);
        corners.iter().any(|corner| corner.x <= 0.0) && corners.iter().any(|corner| corner.x >= 0.0)
    };
    if mesh.triangles.iter().any(is_across) {
        let ends = [tracks[0], tracks[tracks.len() - 1]];
        for vertex in &mut mesh.vertices {
            vertex.position.x += ends[usize::from(vertex.position.x > 0.0)];
        }
        return mesh;
    }
    let mut all = Mesh::default();
    for (&aside, number) in tracks.iter().zip(0u8..=u8::MAX) {
        let shift = Vec3A::new(aside, -(STAGGER as f32) * f32::from(number), 0.0);
        all.append(&mesh.clone().transformed(Affine3A::from_translation(shift.into())));
    }
    all
}
