//! The height of the ground under a survey's probes.

use std::sync::Arc;

use glam::{Vec3, Vec3A};
use godot::classes::Engine;
use godot::prelude::*;
use splineworks_layers::Style;
use splineworks_path::{Bounds, Path, ProbeGrid, Probed, Problem, Result, Scenery, pass_under_roofs};
use splineworks_terrain::Heights;

use super::rays::{Rays, World};
use crate::adapters::{self, EngineTerrain};
use crate::convert::{affine, object, vector3};
use crate::properties::NodeRef;
use crate::{schedule, stamps};

/// The physics is asked once what lies under this many probes.
const PROBES_PER_BATCH: usize = 1024;
/// A ray exactly along an edge between two of the ground's triangles can slip through, so a miss is tried again this far away.
const NUDGE: Vec3 = Vec3::new(1e-3, 0.0, 6e-4);
/// How far from a surface a ray starts, so as not to meet it. In metres.
const SKIN: f32 = 0.05;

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
    /// A `SplineTerrain` stands for its target.
    fn of(node: &Gd<Node>) -> Option<Self> {
        let node = if node.is_class("SplineTerrain") { target_of(node)? } else { node.clone() };
        let method = |object: Gd<Object>| object.has_method("get_height").then_some(Self::Method(object));
        method(node.clone().upcast())
            .or_else(|| Some(Self::Terrain(node.clone(), adapters::open(&node)?)))
            .or_else(|| method(node.get("data").try_to().ok()?))
    }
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
        let mut probed = Probed::new(path.clone());
        if self.check().is_ok()
            && let Ok(survey) = style.survey(path, &mut probed.warnings).map_err(|refusal| probed.warnings.add(refusal))
        {
            let mut rises = |sees_base: bool| {
                let (up, rises) = self.rises(world?, &survey, sees_base)?;
                probed.heights.extend(rises.iter().map(|rise| rise.to_bits()));
                Some((up, rises))
            };
            if style.has_piers() {
                let (up, rises) = rises(false)?;
                probed.path = Arc::new(survey.with_floor(path, up, &rises));
            }
            if style.terrain.is_some() {
                // A path that was draped on its own stamp would sink a little further each time.
                let (up, rises) = rises(style.shapes_ground())?;
                probed.path = Arc::new(survey.drape(&probed.path, up, &rises, &mut probed.warnings));
            }
            probed.probes = survey.probes.len();
        }
        Some(probed)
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

    /// The world's up in the node's space, and how far along it the ground is from each probe.
    fn rises(&self, world: &World, survey: &ProbeGrid, sees_base: bool) -> Option<(Vec3, Vec<f32>)> {
        let to_world = affine(world.placement);
        let up = to_world.inverse().transform_vector3(Vec3::Y);
        let (unit_up, scale) = (up.try_normalize()?, up.length());
        let probes: Vec<Vec3> =
            survey.probes.iter().map(|&probe| to_world.transform_point3a(probe.into()).into()).collect();
        let heights = match self {
            Self::Physics { mask, reach } => cast(world, &probes, survey.column_count(), *mask, *reach, sees_base)?,
            Self::Node(terrain) => Self::heights_of(&terrain.get().filter(is_ready)?, &probes, sees_base)?,
        };
        Some((unit_up, heights.into_iter().zip(probes).map(|(height, probe)| (height - probe.y) * scale).collect()))
    }
}

fn read_heights(terrain: Box<dyn EngineTerrain>, probes: &[Vec3], sees_base: bool) -> Vec<f32> {
    if sees_base {
        stamps::read_own(&*terrain, |own| Heights::new(own).at_each(probes))
    } else {
        Heights::new(&*stamps::shaped(terrain)).at_each(probes)
    }
}

/// Height maps are read, which is far quicker than rays. So is any terrain that is being reshaped, since its collision
/// may be a frame behind and always has the stamps.
fn cast(world: &World, probes: &[Vec3], columns: usize, mask: u32, reach: f32, sees_base: bool) -> Option<Vec<f32>> {
    let mut rays = Rays::new(world, mask)?;
    let open = |node: &Gd<Node>| adapters::open(node)?.ok().filter(|terrain| terrain.collision_layer() & mask != 0);
    rays.terrains.extend(shaped_targets(&world.node).into_iter().filter(|target| open(target).is_some()));
    let needs_rays = |batch: &[Vec3]| {
        let mut bounds = Bounds::EMPTY;
        batch.iter().for_each(|&probe| bounds.include(probe.into()));
        // Jolt overlooks triangles that face away from the middle of the box, so that is where the rays start.
        let bounds =
            Bounds { min: bounds.min - Vec3A::Y * reach, max: bounds.max + Vec3A::Y * (3.0 * reach + bounds.size().y) };
        !bounds.size().is_finite() || rays.may_hit_in(bounds)
    };
    let batches: Vec<bool> = probes.chunks(PROBES_PER_BATCH).map(needs_rays).collect();

    let mut heights = vec![f32::NAN; probes.len()];
    for terrain in rays.terrains.iter().filter_map(open) {
        let found = read_heights(terrain, probes, sees_base);
        for ((height, probe), highest) in found.into_iter().zip(probes).zip(&mut heights) {
            if (height - probe.y).abs() <= reach {
                *highest = highest.max(height);
            }
        }
    }
    if !batches.contains(&true) && !heights.iter().any(|height| height.is_nan()) {
        return Some(heights);
    }
    let terrain = heights.clone();
    let mut cast = |from: Vector3| rays.cast(from + Vector3::UP * reach, from + Vector3::DOWN * reach);
    for (index, (height, probe)) in heights.iter_mut().zip(probes.iter().copied().map(vector3)).enumerate() {
        if batches[index / PROBES_PER_BATCH] || height.is_nan() {
            let hit = cast(probe).or_else(|| if height.is_nan() { cast(probe + vector3(NUDGE)) } else { None });
            *height = height.max(hit.map_or(f32::NAN, |hit| hit.position.y));
        }
    }
    pass_under_roofs(probes, columns, &mut heights, &mut Surroundings { rays, probes, terrain, reach });
    Some(heights)
}

struct Surroundings<'a> {
    rays: Rays<'a>,
    probes: &'a [Vec3],
    /// The height of the height maps at each probe. Rays pass through those, and no floor is beneath one.
    terrain: Vec<f32>,
    reach: f32,
}

impl Scenery for Surroundings<'_> {
    fn floor_below(&mut self, probe: usize, ceiling: f32) -> f32 {
        let (place, terrain) = (self.probes[probe], self.terrain[probe]);
        let bottom = (place.y - self.reach).max(terrain);
        if bottom >= ceiling {
            return terrain;
        }
        let mut cast = |at: Vec3| self.rays.cast(vector3(at.with_y(ceiling)), vector3(at.with_y(bottom)));
        cast(place).or_else(|| cast(place + NUDGE)).map_or(terrain, |hit| hit.position.y)
    }

    fn is_open(&mut self, from: Vec3, to: Vec3) -> bool {
        self.rays.cast(vector3(from), vector3(to)).is_none()
    }

    fn is_roof(&mut self, floor: Vec3, top: f32) -> bool {
        let (low, high) = (vector3(floor + Vec3::Y * SKIN), vector3(floor.with_y(top + SKIN)));
        self.rays.meets_front_face(low, high) || self.rays.cast(high, low).is_some_and(|hit| hit.is_spline)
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
