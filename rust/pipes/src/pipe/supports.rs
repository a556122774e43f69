//! Brackets along straights. The pipe lists rays, the caller casts them, and each bracket stands on its nearest hit.

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec3A};
use splineworks_mesh::PlacementKind;
use splineworks_path::{Footing, Interval, Path, Probed, Problem, RayCaster, Result, Warnings, any_up, problem};

use super::connectors::{self, Connectors};
use super::fitter::{Fitter, FittingModel, facing};
use super::fittings::{Fitting, GeneratedModel};
use super::{Pipe, Tube};

const MAX_SUPPORTS: f64 = 100_000.0;
/// In pipe radii, how far a bracket keeps from a control point, where a valve or a junction may be.
const CLEARANCE: f64 = 4.5;
/// In pipe radii, from a pipe's centre to the bar that a bundle rests on.
const BAR_DROP: f32 = 1.6;
/// A later ray wins only if its hit is nearer by this factor, so that rounding does not settle a tie.
const CLEARLY_NEARER: f32 = 0.999;

/// A place for a bracket, and the start and end of each ray to try, best first.
pub struct SupportSite {
    distance: f64,
    pub rays: [[Vec3; 2]; 4],
}

impl SupportSite {
    /// Picks the nearest of `hits`, which holds the position and the normal that each ray found.
    pub fn footing(&self, hits: [Option<[Vec3; 2]>; 4]) -> Option<Footing> {
        let mut nearest = None;
        let mut nearest_gap = 0.0;
        for (hit, [from, _]) in hits.into_iter().zip(self.rays) {
            let Some([position, _]) = hit else { continue };
            let gap = position.distance(from);
            if nearest.is_none() || gap < CLEARLY_NEARER * nearest_gap {
                nearest = hit;
                nearest_gap = gap;
            }
        }
        let [position, normal] = nearest?;
        Some(Footing { distance: self.distance, position, normal: normal.try_normalize()? })
    }
}

impl Pipe {
    /// Finds the surfaces that the brackets stand on. None if `to_world` is flat.
    pub fn find_footings(&self, path: &Arc<Path>, to_world: Affine3A, world: &mut impl RayCaster) -> Option<Probed> {
        let to_local = Some(to_world.inverse()).filter(|inverse| inverse.is_finite())?;
        let mut cast = |[from, to]: [Vec3; 2]| {
            let hit = world.cast(to_world.transform_point3(from), to_world.transform_point3(to))?;
            Some([to_local.transform_point3(hit.position), to_world.matrix3.transpose() * hit.normal])
        };
        let mut probed = Probed::new(path.clone());
        match self.support_sites(path, to_local) {
            Ok(sites) => {
                probed.footings = sites.iter().filter_map(|site| site.footing(site.rays.map(&mut cast))).collect();
                probed.probes = sites.iter().map(|site| site.rays.len()).sum();
            }
            Err(refusal) => probed.warnings.add(refusal),
        }
        Some(probed)
    }

    /// `world` turns the world's axes into the pipe's space.
    pub fn support_sites(&self, path: &Path, world: Affine3A) -> Result<Vec<SupportSite>> {
        let tube = self.tube(&mut Warnings::default())?;
        let spacing = problem::positive("support_spacing", self.support_spacing)?;
        let reach = problem::positive("support_reach", self.support_reach)? as f32 + tube.radius;
        if path.length() / spacing > MAX_SUPPORTS {
            return Err(Problem::new(format!(
                "support_spacing is {spacing}, which makes over {MAX_SUPPORTS} supports."
            )));
        }
        let radius = f64::from(tube.radius);
        let clearance = CLEARANCE * radius;
        let mut obstacles = path.anchors.clone();
        if self.connectors_enabled && self.connector_spacing > path.length() / MAX_SUPPORTS {
            obstacles.extend(connectors::distances(path, tube.reach().into(), radius, self.connector_spacing));
            obstacles.sort_by(f64::total_cmp);
        }
        let mut distances = Vec::new();
        for Interval { start, end } in path.own_straights() {
            let count = ((end - start) / spacing).round();
            let even = (0..count as usize).map(|site| start + (end - start) * (site as f64 + 0.5) / count);
            let nudged =
                even.map(|distance| match obstacles.get(obstacles.partition_point(|&at| at <= distance - clearance)) {
                    Some(&at) if at < distance + clearance => at + clearance.copysign(distance - at),
                    _ => distance,
                });
            distances.extend(nudged.filter(|distance| (start + radius..end - radius).contains(distance)));
        }
        distances.dedup_by(|next, kept| *next - *kept < radius);
        Ok(distances
            .into_iter()
            .filter(|&distance| path.cuts.owns(distance))
            .map(|distance| site(path, &tube, distance, reach, world))
            .collect())
    }
}

fn site(path: &Path, tube: &Tube, distance: f64, reach: f32, world: Affine3A) -> SupportSite {
    let frame = path.frame_at(distance);
    let outermost = tube.strands[0];
    let spread = frame.right() * outermost.x + frame.up * outermost.y;
    let is_across = |axis: &Vec3A| axis.cross(frame.forward).length() > 0.3;
    let world_up = [world.y_axis, world.z_axis]
        .map(Vec3A::normalize_or_zero)
        .into_iter()
        .find(is_across)
        .unwrap_or(any_up(frame.forward));
    let up = spread
        .cross(frame.forward)
        .try_normalize()
        .unwrap_or(world_up.reject_from_normalized(frame.forward).normalize());
    let up = up * up.dot(world_up).signum();
    let centre = frame.position.as_vec3a();
    let rays = [-up, up, frame.forward.cross(up), up.cross(frame.forward)].map(|direction| {
        let from = centre + direction * direction.dot(spread).abs();
        [from.into(), (from + direction * reach).into()]
    });
    SupportSite { distance, rays }
}

impl Fitter<'_, '_> {
    /// Adds a bracket at each footing, unless another fitting is in the way.
    pub(super) fn add_supports(&mut self, footings: &[Footing], connectors: &Connectors) -> Result<()> {
        let Connectors { distances, half_length } = connectors;
        let clamp = self.fitting(Fitting::Clamp, self.tube.radius);
        let plate = self.fitting(Fitting::SupportPlate, self.tube.radius);
        let (Some(clamp), Some(plate)) = (clamp, plate) else { return Ok(()) };
        let reach = f64::from(0.5 * clamp.length() + 0.3 * self.tube.radius);
        for footing in footings {
            let next = distances.get(distances.partition_point(|&at| at < footing.distance - reach - half_length));
            if self.shows(footing.distance)
                && self.is_free(None, footing.distance, reach)
                && next.is_none_or(|&at| at > footing.distance + reach + half_length)
            {
                self.add_support(footing, &clamp, &plate)?;
            }
        }
        Ok(())
    }

    fn add_support(&mut self, footing: &Footing, clamp: &FittingModel, plate: &FittingModel) -> Result<()> {
        let distance = footing.distance;
        let frame = self.path.frame_at(distance);
        let centre = frame.position.as_vec3a();
        let forward = frame.forward;
        let radius = self.tube.radius * frame.size();
        let ground = Vec3A::from(footing.position);
        let normal = Vec3A::from(footing.normal);
        let sized = Affine3A::from_scale(Vec3::splat(frame.size()));
        let Some(outward) = (ground - centre).reject_from_normalized(forward).try_normalize() else { return Ok(()) };
        let spread = frame.right() * self.tube.strands[0].x + frame.up * self.tube.strands[0].y;
        let side = spread.normalize_or_zero();
        // A bundle rests on a bar, which runs on into a surface at its side, or else stands on a leg at each end.
        let is_cantilever = side.dot(outward).abs() > 0.7;
        let down = if is_cantilever { side.cross(forward) * -side.cross(forward).y.signum() } else { outward };
        self.add_placement(PlacementKind::Support, facing(centre, forward, -outward), distance, 0);
        for &strand in &self.tube.strands {
            self.add(clamp, facing(self.frame(distance, strand).translation, forward, -down) * sized, distance, false)?;
        }
        let ends = [-1.0, 1.0].map(|end| centre + down * BAR_DROP * radius + (spread + side * 1.2 * radius) * end);
        let mut bars = Vec::new();
        let legs = if spread == Vec3A::ZERO {
            vec![centre + outward * 1.1 * radius]
        } else if is_cantilever {
            vec![ends[usize::from(side.dot(outward) < 0.0)]]
        } else {
            bars.push(ends);
            ends.map(|end| end.move_towards(ends[0].midpoint(ends[1]), 0.5 * radius)).to_vec()
        };
        for from in legs {
            let length = (ground - from).dot(normal) / outward.dot(normal).min(-0.2);
            if length > 0.01 * radius {
                bars.push([from, from + outward * length]);
            }
            self.add(plate, facing(from + outward * length, -normal, forward) * sized, distance, false)?;
        }
        for [from, to] in bars {
            let (direction, length) = (to - from).normalize_and_length();
            self.add_stretched(
                GeneratedModel::Fitting(Fitting::SupportArm),
                radius,
                facing(from, direction, forward),
                length,
                distance,
            )?;
        }
        Ok(())
    }
}
