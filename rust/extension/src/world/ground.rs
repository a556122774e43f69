//! The height of the ground under a survey's probes.

use std::sync::Arc;

use glam::Vec3;
use godot::classes::{Engine, Script};
use godot::prelude::*;
use splineworks_geometry::{Path, Probed, Problem, Result, Style};

use super::rays::{Rays, World};
use crate::convert::{affine, vector3};
use crate::properties::NodeRef;

#[derive(Clone)]
pub enum GroundSource {
    /// Rays reach `reach` metres above and below the path.
    Physics {
        mask: u32,
        reach: f32,
    },
    Node(NodeRef<Node>),
}

impl GroundSource {
    /// Why there can be no answers, if there is a reason that the user should fix.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Physics { reach, .. } if !(*reach > 0.0 && *reach <= 1e6) => Err(Problem::new(format!(
                "terrain_reach is {reach}; it must be positive, up to 1000000. The path's own height is used."
            ))),
            Self::Physics { .. } => Ok(()),
            Self::Node(node) => {
                let cause = match node.get() {
                    Some(node) if is_asleep(&node) => "has a script that does not run in the editor (add @tool to it)",
                    Some(node) if height_giver(&node).is_some() || !is_ready(&node) => return Ok(()),
                    Some(_) => "has no get_height(global_position) method, and is not a Terrain3D",
                    None if node.was_freed() => "was freed",
                    None => "is not set",
                };
                Err(Problem::new(format!("terrain_node {cause}, so the path's own height is used.")))
            }
        }
    }

    /// A path as it lies on the ground. None if the world cannot be asked yet.
    pub fn drape(&self, style: &Style, path: &Arc<Path>, world: Option<&World>) -> Option<Probed> {
        let mut probed = Probed::new(path.clone());
        if self.check().is_ok()
            && let Ok(survey) = style.survey(path, &mut probed.warnings).map_err(|refusal| probed.warnings.add(refusal))
        {
            let (up, rises) = self.rises(world?, &survey.probes)?;
            probed.path = Arc::new(survey.drape(path, up, &rises, &mut probed.warnings));
            probed.probes = rises.len();
            probed.heights = rises.into_iter().map(f32::to_bits).collect();
        }
        Some(probed)
    }

    /// The world's up in the node's space, and how far along it the ground is from each probe.
    fn rises(&self, world: &World, probes: &[Vec3]) -> Option<(Vec3, Vec<f32>)> {
        let to_world = affine(world.placement);
        let up = to_world.inverse().transform_vector3(Vec3::Y);
        let (unit_up, scale) = (up.try_normalize()?, up.length());
        let rises = |height: &mut dyn FnMut(Vector3) -> f32| {
            let in_world = probes.iter().map(|&probe| vector3(to_world.transform_point3(probe)));
            Some((unit_up, in_world.map(|probe| (height(probe) - probe.y) * scale).collect()))
        };
        match self {
            Self::Physics { mask, reach } => {
                let mut rays = Rays::new(world, *mask)?;
                let mut cast = |from: Vector3| rays.cast(from + Vector3::UP * *reach, from + Vector3::DOWN * *reach);
                // A ray exactly along an edge between two of the ground's triangles can slip through.
                rises(&mut |probe| {
                    cast(probe)
                        .or_else(|| cast(probe + Vector3::new(1e-3, 0.0, 6e-4)))
                        .map_or(f32::NAN, |hit| hit.position.y)
                })
            }
            Self::Node(terrain) => {
                let giver = height_giver(&terrain.get().filter(is_ready)?)?;
                let get_height = Callable::from_object_method(&giver, "get_height");
                // One failed call has printed its error, and thousands more would say nothing new.
                let mut works = true;
                rises(&mut |probe| {
                    let height = (works && get_height.is_valid())
                        .then(|| get_height.call(&[probe.to_variant()]))
                        .and_then(|height| height.try_to_relaxed().ok());
                    works = height.is_some();
                    height.unwrap_or(f32::NAN)
                })
            }
        }
    }
}

/// Terrain often makes its heights in `_ready`.
fn is_ready(node: &Gd<Node>) -> bool {
    node.is_node_ready() || !node.is_inside_tree()
}

/// The editor lists the methods of a script that is no tool, but does not run them.
fn is_asleep(node: &Gd<Node>) -> bool {
    let script = height_giver(node).and_then(|giver| giver.get_script());
    let has_it = |script: &Gd<Script>| {
        script
            .get_script_method_list()
            .iter_shared()
            .any(|method| method.get_or_nil("name").to_string() == "get_height")
    };
    Engine::singleton().is_editor_hint() && script.is_some_and(|script| !script.is_tool() && has_it(&script))
}

/// A Terrain3D node keeps `get_height` on its `data`.
fn height_giver(node: &Gd<Node>) -> Option<Gd<Object>> {
    [Some(node.clone().upcast()), node.get("data").try_to::<Gd<Object>>().ok()]
        .into_iter()
        .flatten()
        .find(|object| object.has_method("get_height"))
}
