//! The height of the ground under a survey's probes.

use std::sync::Arc;

use glam::Vec3;
use godot::classes::Engine;
use godot::prelude::*;
use splineworks_layers::Style;
use splineworks_path::{Path, Probed, Problem, Result, ground_heights};

use super::rays::{Rays, World, read_heights};
use crate::adapters::{self, EngineTerrain};
use crate::convert::{affine, object, vector3};
use crate::properties::NodeRef;
use crate::schedule;

#[derive(Clone)]
pub enum GroundSource {
    /// Rays reach `reach` metres above and below the path.
    Physics {
        mask: u32,
        reach: f32,
    },
    Node(NodeRef<Node>),
}

/// How a `terrain_node` gives its heights.
enum HeightSource {
    Terrain(Gd<Node>, Result<Box<dyn EngineTerrain>>),
    Method(Gd<Object>),
}

impl HeightSource {
    fn of(node: &Gd<Node>) -> Option<Self> {
        let node = ground_of(node)?;
        let method = |object: Gd<Object>| object.has_method("get_height").then_some(Self::Method(object));
        method(node.clone().upcast())
            .or_else(|| Some(Self::Terrain(node.clone(), adapters::open(&node)?)))
            .or_else(|| method(node.get("data").try_to().ok()?))
    }
}

/// A `SplineTerrain` stands for its target.
fn ground_of(node: &Gd<Node>) -> Option<Gd<Node>> {
    if node.is_class("SplineTerrain") { target_of(node) } else { Some(node.clone()) }
}

fn target_of(spline_terrain: &Gd<Node>) -> Option<Gd<Node>> {
    spline_terrain.get("target").try_to().ok()
}

/// The targets of the `SplineTerrain`s, as far as they are in the same viewport as a node.
pub fn shaped_targets(node: &Gd<Node3D>) -> Vec<Gd<Node>> {
    let terrains = schedule::ask(|scheduler| scheduler.terrains()).into_iter().filter_map(object);
    let targets = terrains.filter_map(|terrain| target_of(&terrain));
    targets.filter(|target| target.is_inside_tree() && target.get_viewport() == node.get_viewport()).collect()
}

impl GroundSource {
    /// Why there can be no answers, if there is a reason that the user should fix.
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Physics { reach, .. } if !(*reach > 0.0 && *reach <= 1e6) => Err(Problem::new(format!(
                "terrain_reach is {reach}; it must be positive, up to 1000000. The path's own height is used."
            ))),
            Self::Physics { .. } => Ok(()),
            Self::Node(terrain) => {
                let cause = match terrain.get().map(|node| (is_ready(&node), HeightSource::of(&node))) {
                    Some((_, Some(HeightSource::Method(source)))) if cannot_run_in_editor(&source) => {
                        "has a script that does not run in the editor (add @tool to it)".into()
                    }
                    Some((true, Some(HeightSource::Terrain(node, Err(problem))))) if is_ready(&node) => problem.cause,
                    Some((true, None)) => {
                        "has no get_height(global_position) method, and is no Terrain3D, HTerrain or height map".into()
                    }
                    Some(_) => return Ok(()),
                    None if terrain.was_freed() => "was freed".into(),
                    None => "is not set".into(),
                };
                Err(Problem::new(format!("terrain_node {cause}, so the path's own height is used.")))
            }
        }
    }

    /// Drapes a path on the ground, and finds the floor under its piers. None if the world cannot be asked yet.
    pub fn drape(&self, style: &Style, path: &Arc<Path>, world: Option<&World>) -> Option<Probed> {
        if self.check().is_err() {
            return Some(Probed::new(path.clone()));
        }
        style.drape(path, |grid, sees_base| {
            grid.rises(affine(world?.placement), |probes| match self {
                Self::Physics { mask, reach } => {
                    let mut rays = Rays::over_terrains(world?, *mask, shaped_targets(&world?.node), sees_base)?;
                    Some(ground_heights(&mut rays, probes, grid.column_count(), *reach))
                }
                Self::Node(terrain) => {
                    let terrain = terrain.get().filter(is_ready)?;
                    world?.last_ground.rest_on(&ground_of(&terrain)?);
                    Self::heights_of(&terrain, probes, sees_base)
                }
            })
        })
    }

    /// The height of a terrain, or with `sees_base` of the user's own ground, under places in the world. None if it gives no heights.
    pub fn heights_of(terrain: &Gd<Node>, probes: &[Vec3], sees_base: bool) -> Option<Vec<f32>> {
        match HeightSource::of(terrain)? {
            HeightSource::Terrain(node, Ok(terrain)) if is_ready(&node) => {
                Some(read_heights(terrain, probes, sees_base))
            }
            HeightSource::Method(source) if !cannot_run_in_editor(&source) => Some(call_get_height(&source, probes)),
            _ => None,
        }
    }
}

fn call_get_height(source: &Gd<Object>, probes: &[Vec3]) -> Vec<f32> {
    let get_height = Callable::from_object_method(source, "get_height");
    // One failed call has printed its error, and thousands more would say nothing new.
    let answers = probes.iter().map_while(|&probe| {
        get_height.is_valid().then(|| get_height.call(&[vector3(probe).to_variant()]))?.try_to_relaxed().ok()
    });
    answers.chain(std::iter::repeat(f32::NAN)).take(probes.len()).collect()
}

/// Terrain often makes its heights in `_ready`.
fn is_ready(node: &Gd<Node>) -> bool {
    node.is_node_ready() || !node.is_inside_tree()
}

/// The editor lists the methods of a script that is no tool, but does not run them.
fn cannot_run_in_editor(source: &Gd<Object>) -> bool {
    if !Engine::singleton().is_editor_hint() {
        return false;
    }
    let Some(script) = source.get_script() else { return false };
    let is_get_height = |method: VarDictionary| method.get_or_nil("name").to_string() == "get_height";
    !script.is_tool() && script.get_script_method_list().iter_shared().any(is_get_height)
}
