//! The surfaces that a pipe's brackets stand on.

use godot::prelude::*;
use splineworks_geometry::{Footing, Path, Pipe, Result};

use super::rays::Rays;
use crate::convert::{affine, vec3, vector3};

/// None if the world cannot be asked yet.
pub fn footings(
    pipe: &Pipe,
    path: &Path,
    node: &Gd<Node3D>,
    placement: Transform3D,
    mask: u32,
) -> Option<Result<Vec<Footing>>> {
    let (to_world, mut rays) = (affine(placement), Rays::new(node, mask)?);
    let to_local = Some(to_world.inverse()).filter(|inverse| inverse.is_finite())?;
    let mut cast = |ray: [glam::Vec3; 2]| {
        let [from, to] = ray.map(|end| vector3(to_world.transform_point3(end)));
        let hit = rays.cast(from, to)?;
        Some([to_local.transform_point3(vec3(hit.position)), to_world.matrix3.transpose() * vec3(hit.normal)])
    };
    let sites = pipe.support_sites(path, to_local);
    Some(sites.map(|sites| sites.iter().filter_map(|site| site.footing(site.rays.map(&mut cast))).collect()))
}
