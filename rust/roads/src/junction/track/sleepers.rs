//! The sleepers in a junction. Where tracks run close together, one long sleeper lies under them all.

use crate::flat::{self, on_map};
use glam::{Affine3A, DVec3, Vec3, Vec3A};
use splineworks_mesh::Mesh;

use super::{Course, Station, Trackwork};
use crate::junction::Made;

/// The cosine of 35 degrees. Tracks that cross at a wider angle each keep their own.
const SHARED: f64 = 0.82;
const LEAST_SPACING: f64 = 0.2;
const MAX_TRIANGLES: usize = 2_000_000;
/// Sleepers that lie across each other must not have their tops in one plane.
const STAGGER: f64 = 0.002;

impl Trackwork {
    pub(super) fn add_sleepers(&self, made: &mut Made) {
        // The longest lays those that it shares.
        let mut order: Vec<&Course> = self.courses.iter().collect();
        order.sort_by_key(|course| std::cmp::Reverse(course.stations.len()));
        let mut triangles = 0;
        for (rank, course) in order.iter().enumerate() {
            let Some((layer, tiles)) = course.road.source.style.sleepers() else { continue };
            let Some(Ok((asset, scale))) = tiles.templates.first().map(|template| template.checked()) else { continue };
            let (size, range) = ((asset.bounds.max - asset.bounds.min) * scale, course.range());
            let spacing = if tiles.tile_length > 0.0 { tiles.tile_length } else { size.z.into() };
            let count = (range.length() / spacing.max(LEAST_SPACING)).round();
            let middle = asset.bounds.min.midpoint(asset.bounds.max).with_y(asset.bounds.min.y);
            let fit = Affine3A::from_scale(Vec3::splat(scale))
                * Affine3A::from_translation(-middle.with_y(if tiles.keep_origin { 0.0 } else { middle.y }).to_vec3());
            for station in (0..count as u32).map(|step| course.at(range.after_steps(f64::from(step) + 0.5, count))) {
                let Some(tracks) = tracks_over(&order, rank, station, size.x.into()) else { continue };
                triangles += tracks.len() * asset.triangle_count();
                if triangles > MAX_TRIANGLES {
                    return;
                }
                let back = (course.at(station.distance - 0.5).centre - course.at(station.distance + 0.5).centre)
                    .normalize_or(DVec3::Z);
                let up = back.cross(station.right).normalize_or(DVec3::Y);
                let origin = station.centre + up * (f64::from(layer.placing.offset.y) - STAGGER * (rank % 4) as f64);
                let [right, up, back, origin] = [up.cross(back), up, back, origin].map(|axis| axis.as_vec3a());
                let frame = Affine3A::from_cols(right, up, back, origin);
                for part in &asset.parts {
                    let mesh = spread(part.model.mesh.clone().transformed(fit), &tracks).transformed(frame);
                    made.chunk.add(part.material, mesh.into(), None);
                }
            }
        }
    }
}

/// How far to the right each track on one sleeper is, in order. None if an earlier course lays that sleeper.
fn tracks_over(order: &[&Course], own: usize, station: Station, length: f64) -> Option<Vec<f32>> {
    let (centre, right) = (on_map(station.centre), on_map(station.right));
    let line = [centre - 4.0 * length * right, centre + 4.0 * length * right];
    let mut tracks = vec![(0.0, own)];
    for (rank, course) in order.iter().enumerate().filter(|(rank, _)| *rank != own) {
        let beside = course.steps(0.0).filter(|step| flat::heading(step.0).perp_dot(right).abs() > SHARED);
        tracks.extend(
            beside.filter_map(|step| flat::crossing(line, step.0)).map(|it| (length * (8.0 * it.first - 4.0), rank)),
        );
    }
    tracks.sort_by(|a, b| a.0.total_cmp(&b.0));
    let shared = tracks.chunk_by(|a, b| b.0 - a.0 < length).find(|group| group.iter().any(|track| track.1 == own))?;
    shared.iter().all(|track| track.1 >= own).then(|| shared.iter().map(|track| track.0 as f32).collect())
}

/// What crosses the middle of the model is lengthened to lie under every track. What does not, each track gets.
fn spread(mut mesh: Mesh, tracks: &[f32]) -> Mesh {
    let is_across = |triangle: &[u32; 3]| {
        let corners = mesh.positions(*triangle);
        corners.iter().any(|corner| corner.x <= 0.0) && corners.iter().any(|corner| corner.x >= 0.0)
    };
    if mesh.triangles.iter().any(is_across) {
        let ends = [tracks[0], tracks[tracks.len() - 1]];
        mesh.vertices.iter_mut().for_each(|vertex| vertex.position.x += ends[usize::from(vertex.position.x > 0.0)]);
        return mesh;
    }
    let mut all = Mesh::default();
    for (&aside, number) in tracks.iter().zip(0u8..=u8::MAX) {
        let shift = Vec3A::new(aside, -(STAGGER as f32) * f32::from(number), 0.0);
        all.append(&mesh.clone().transformed(Affine3A::from_translation(shift.into())));
    }
    all
}
