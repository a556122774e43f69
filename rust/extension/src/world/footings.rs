//! The surfaces that a pipe's brackets stand on.

use std::sync::Arc;

use splineworks_path::{Path, Probed};
use splineworks_pipes::Pipe;

use super::rays::{Rays, World};
use crate::convert::{affine, vec3, vector3};

/// None if the world cannot be asked yet.
pub fn footings(pipe: &Pipe, path: &Arc<Path>, world: &World, mask: u32) -> Option<Probed> {
    let (to_world, mut rays) = (affine(world.placement), Rays::new(world, mask)?);
    let to_local = Some(to_world.inverse()).filter(|inverse| inverse.is_finite())?;
    let mut cast = |ray: [glam::Vec3; 2]| {
        let [from, to] = ray.map(|end| vector3(to_world.transform_point3(end)));
        let hit = rays.cast(from, to)?;
        Some([to_local.transform_point3(vec3(hit.position)), to_world.matrix3.transpose() * vec3(hit.normal)])
    };
    let mut probed = Probed::new(path.clone());
    let sites = pipe.support_sites(path, to_local).map_err(|refusal| probed.warnings.add(refusal)).unwrap_or_default();
    probed.footings = sites.iter().filter_map(|site| site.footing(site.rays.map(&mut cast))).collect();
    probed.probes = sites.iter().map(|site| site.rays.len()).sum();
    Some(probed)
}
