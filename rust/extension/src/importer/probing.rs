//! Asks a terrain for the ground under a map, a little at a time.

use glam::Vec3;
use godot::prelude::*;
use splineworks_maps::Map;
use splineworks_path::{Problem, Result};

use crate::world::GroundSource;

const PROBES_AT_ONCE: usize = 20_000;

pub struct Probing {
    terrain: InstanceId,
    probes: Vec<Vec3>,
    heights: Vec<f64>,
}

impl Probing {
    pub fn new(map: &Map, terrain: InstanceId) -> Self {
        Self { terrain, probes: map.probes().map(|probe| probe.as_vec3()).collect(), heights: Vec::new() }
    }

    /// Returns the heights once it has them all.
    pub fn advance(&mut self) -> Result<Option<Vec<f64>>> {
        let no_heights = || {
            Problem::new(
                "the terrain gives no heights under it. Check the origin, and that it is a terrain or has get_height.",
            )
        };
        let rest = &self.probes[self.heights.len()..];
        let terrain = Gd::try_from_instance_id(self.terrain).map_err(|_| no_heights())?;
        let heights =
            GroundSource::heights_of(&terrain, &rest[..rest.len().min(PROBES_AT_ONCE)], true).ok_or_else(no_heights)?;
        self.heights.extend(heights.into_iter().map(f64::from));
        if self.heights.len() < self.probes.len() {
            return Ok(None);
        }
        self.heights
            .iter()
            .any(|height| height.is_finite())
            .then(|| Some(std::mem::take(&mut self.heights)))
            .ok_or_else(no_heights)
    }
}
