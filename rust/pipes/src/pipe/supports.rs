//! Brackets along straights. The pipe lists rays, the caller casts them, and each bracket stands on its nearest hit.

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec3A};
use splineworks_mesh::PlacementKind;
use splineworks_path::{Footing, Interval, Path, Probed, Problem, RayCaster, Result, Warnings, any_up, problem};

use super::connectors::{self, Connectors};
use super::fitter::{Fitter, facing};
use super::fittings::{Fitting, GeneratedModel};
use super::models::FittingModel;
use super::tube::reach_towards;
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
            }
            Err(refusal) => probed.warnings.add(refusal),
        }
        Some(probed)
    }

    /// `world` turns the world's axes into the pipe's space.
    pub fn support_sites(&self, path: &Path, world: Affine3A) -> Result<Vec<SupportSite>> {
        let tube = self.tube(&mut Warnings::default())?;
        let distances = self.support_distances(path, &tube)?;
        let reach = problem::positive("support_reach", self.support_reach)? as f32 + tube.radius;
        Ok(distances.into_iter().map(|distance| site(path, &tube, distance, reach, world)).collect())
    }

    /// Where brackets stand if they find a surface, in order.
    fn support_distances(&self, path: &Path, tube: &Tube) -> Result<Vec<f64>> {
        let spacing = problem::positive("support_spacing", self.support_spacing)?;
        if path.length() / spacing > MAX_SUPPORTS {
            return Err(Problem::new(format!(
                "support_spacing is {spacing}, which makes over {MAX_SUPPORTS} supports."
            )));
        }
        let radius = f64::from(tube.radius);
        let clearance = CLEARANCE * radius;
        let mut obstacles = path.anchors.clone();
        if self.connectors_enabled && self.connector_spacing > path.length() / MAX_SUPPORTS {
            obstacles.extend(connectors::distances(path, None, tube.reach().into(), radius, self.connector_spacing));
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
        distances.retain(|&distance| path.cuts.owns(distance));
        Ok(distances)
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
        let reach = f64::from(0.5 * clamp.length() + 0.3 * self.tube.fitting_radius());
        // Every site has its place in a lightmap, so that what a ray finds changes no other part of that.
        let sites = self.pipe.support_distances(self.path, self.tube).unwrap_or_default();
        let arm = self.stretched(
            &self.tube.section,
            GeneratedModel::Fitting(Fitting::SupportArm),
            self.tube.radius,
            4.0 * self.tube.radius,
        );
        let sample = || {
            let models = std::iter::repeat_n(&clamp, self.tube.strands.len()).chain([&plate]).chain(&arm);
            let parts = |model: &FittingModel| {
                Vec::from_iter(
                    model.asset.iter().flat_map(|asset| &asset.parts).map(|part| (part.model.clone(), model.transform)),
                )
            };
            models.flat_map(parts).collect()
        };
        let berths: Vec<_> =
            sites.iter().map(|&site| self.planner.reserve_berth(self.planner.chunk_at(site), sample)).collect();
        for footing in footings {
            let site = sites.binary_search_by(|site| site.total_cmp(&footing.distance));
            self.planner.berth = site.ok().and_then(|site| berths[site]);
            let next = distances.get(distances.partition_point(|&at| at < footing.distance - reach - half_length));
            if self.shows(footing.distance)
                && self.is_free(None, footing.distance, reach)
                && next.is_none_or(|&at| at > footing.distance + reach + half_length)
            {
                self.add_support(footing, &clamp, &plate)?;
            }
        }
        self.planner.berth = None;
        Ok(())
    }

    fn add_support(&mut self, footing: &Footing, clamp: &FittingModel, plate: &FittingModel) -> Result<()> {
        let distance = footing.distance;
        let frame = self.path.frame_at(distance);
        let centre = frame.position.as_vec3a();
        let forward = frame.forward;
        let radius = self.tube.fitting_radius() * frame.size();
        // How much further a duct reaches in a direction than a round pipe with the same fittings would.
        let bulk = |direction: Vec3A| {
            let across = glam::Vec2::new(direction.dot(frame.right()), direction.dot(frame.up));
            reach_towards(&self.tube.section, across) * self.tube.radius * frame.size() - radius
        };
        let ground = Vec3A::from(footing.position);
        let normal = Vec3A::from(footing.normal);
        let sized = Affine3A::from_scale(Vec3::splat(frame.size()));
        let Some(outward) = (ground - centre).reject_from_normalized(forward).try_normalize() else { return Ok(()) };
        let spread = frame.right() * self.tube.strands[0].x + frame.up * self.tube.strands[0].y;
        let side = spread.normalize_or_zero();
        // A bundle rests on a bar, which runs on into a surface at its side, or else stands on a leg at each end.
        let is_cantilever = side.dot(outward).abs() > 0.7;
        let down = if is_cantilever { side.cross(forward) * -side.cross(forward).y.signum() } else { outward };
        let (below, beside, beneath) = (bulk(down), bulk(side), bulk(outward));
        let up = if self.tube.section.is_round { -down } else { frame.up };
        self.add_placement(PlacementKind::Support, facing(centre, forward, -outward), distance, 0);
        for strand in 0..self.tube.strands.len() {
            self.add(
                clamp,
                facing(self.strand_frame(distance, strand).translation, forward, up) * sized,
                distance,
                false,
            )?;
        }
        let ends = [-1.0, 1.0]
            .map(|end| centre + down * (BAR_DROP * radius + below) + (spread + side * (1.2 * radius + beside)) * end);
        let mut bars = Vec::new();
        let legs = if spread == Vec3A::ZERO {
            vec![centre + outward * (1.1 * radius + beneath)]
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
            let part = GeneratedModel::Fitting(Fitting::SupportArm);
            if let Some(arm) = self.stretched(&self.tube.section, part, self.tube.radius * frame.size(), length) {
                self.add(&arm, facing(from, direction, forward), distance, false)?;
            }
        }
        Ok(())
    }
}
