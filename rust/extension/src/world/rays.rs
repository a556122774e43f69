//! Ray casts against the fixed parts of a scene.

use glam::Vec3;
use godot::classes::{PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D};
use godot::prelude::*;
use splineworks_path::{Bounds, Hit, RayCaster};
use splineworks_terrain::Heights;

use super::LastGround;
use crate::adapters::{self, EngineTerrain};
use crate::convert::{vec3, vector3};
use crate::internal::GENERATED;
use crate::physics::{box_query, space_of};
use crate::stamps;

/// Past this many things in the way of one ray, it counts as a miss.
const MAX_SKIPS: usize = 16;
/// Added to the size of a box query, so that a flat box has some volume. In metres.
const BOX_MARGIN: f32 = 0.1;
const MOVING_BODIES: [&str; 5] = ["RigidBody3D", "AnimatableBody3D", "CharacterBody3D", "PhysicalBone3D", "SoftBody3D"];

/// A spline's place in the world.
pub struct World<'a> {
    pub node: Gd<Node3D>,
    pub placement: Transform3D,
    /// Whether a body that was made for the node with this id counts as scenery.
    pub is_scenery: &'a dyn Fn(InstanceId) -> bool,
    /// Is told what the spline rests on.
    pub last_ground: &'a LastGround,
}

pub struct Rays<'a> {
    /// Their colliders are passed through.
    terrains: Vec<Gd<Node>>,
    /// Terrains are read without their stamps.
    sees_base: bool,
    world: &'a World<'a>,
    space: Gd<PhysicsDirectSpaceState3D>,
    query: Gd<PhysicsRayQueryParameters3D>,
    skipped: Array<Rid>,
    /// The body that was last hit, and whether it is a spline's.
    accepted: Option<(Rid, bool)>,
    rid_key: Variant,
    position_key: Variant,
    normal_key: Variant,
}

impl World<'_> {
    pub fn has_as_scenery(&self, collider: &Variant) -> bool {
        is_scenery(collider, self, &[])
    }
}

/// Moving bodies are not scenery.
fn is_scenery(collider: &Variant, world: &World, terrains: &[Gd<Node>]) -> bool {
    let Ok(collider) = collider.try_to::<Gd<Node>>() else { return true };
    let moves = MOVING_BODIES.iter().any(|&class| collider.is_class(class));
    let spline = if collider.has_meta(GENERATED) { collider.get_parent() } else { None };
    let is_terrain = terrains.iter().any(|terrain| adapters::is_body_of(&collider, terrain));
    !moves && !is_terrain && spline.is_none_or(|spline| (world.is_scenery)(spline.instance_id()))
}

impl<'a> Rays<'a> {
    pub fn new(world: &'a World, mask: u32) -> Option<Self> {
        let mut query = PhysicsRayQueryParameters3D::new_gd();
        query.set_collision_mask(mask);
        let [rid_key, position_key, normal_key] = ["rid", "position", "normal"].map(|key| key.to_variant());
        Some(Self {
            terrains: Vec::new(),
            sees_base: false,
            world,
            space: space_of(&world.node)?,
            query,
            skipped: Array::new(),
            accepted: None,
            rid_key,
            position_key,
            normal_key,
        })
    }

    /// The `shaped` terrains are read, since their collision may be a frame behind and always has the stamps.
    pub fn over_terrains(world: &'a World, mask: u32, mut shaped: Vec<Gd<Node>>, sees_base: bool) -> Option<Self> {
        shaped.retain(|terrain| open_on(mask, terrain).is_some());
        Some(Self { terrains: shaped, sees_base, ..Self::new(world, mask)? })
    }
}

fn open_on(mask: u32, terrain: &Gd<Node>) -> Option<Box<dyn EngineTerrain>> {
    adapters::open(terrain)?.ok().filter(|terrain| terrain.collision_layer() & mask != 0)
}

pub fn read_heights(terrain: Box<dyn EngineTerrain>, probes: &[Vec3], sees_base: bool) -> Vec<f32> {
    if sees_base {
        stamps::read_own(&*terrain, |own| Heights::new(own).at_each(probes))
    } else {
        Heights::new(&*stamps::shaped(terrain)).at_each(probes)
    }
}

impl RayCaster for Rays<'_> {
    fn terrain_heights(&mut self, probes: &[Vec3]) -> Vec<Vec<f32>> {
        let mut all = Vec::new();
        for node in &self.terrains {
            let Some(terrain) = open_on(self.query.get_collision_mask(), node) else { continue };
            let heights = read_heights(terrain, probes, self.sees_base);
            if heights.iter().any(|height| height.is_finite()) {
                self.world.last_ground.rest_on(node);
            }
            all.push(heights);
        }
        all
    }

    fn may_hit_in(&mut self, bounds: Bounds) -> bool {
        let mut query = box_query(vector3(bounds.size() + BOX_MARGIN), self.query.get_collision_mask());
        query.set_transform(Transform3D::new(Basis::IDENTITY, vector3(bounds.min.midpoint(bounds.max))));
        for _ in 0..MAX_SKIPS {
            query.set_exclude(&self.skipped);
            let Some(hit) = self.space.intersect_shape_ex(&query).max_results(1).done().front() else { return false };
            let collider = hit.get_or_nil("collider");
            if is_scenery(&collider, self.world, &self.terrains) {
                let Some(maps) = collider.try_to().ok().and_then(|body| adapters::height_maps_of(&body)) else { break };
                self.terrains.extend(maps);
            }
            self.skipped.push(hit.at(&self.rid_key).to::<Rid>());
            self.query.set_exclude(&self.skipped);
        }
        true
    }

    fn meets_front_face(&mut self, from: Vec3, to: Vec3) -> bool {
        self.query.set_hit_back_faces(false);
        let hit = self.cast(from, to);
        self.query.set_hit_back_faces(true);
        hit.is_some()
    }

    fn cast(&mut self, from: Vec3, to: Vec3) -> Option<Hit> {
        self.query.set_from(vector3(from));
        self.query.set_to(vector3(to));
        for _ in 0..MAX_SKIPS {
            let hit = self.space.intersect_ray(&self.query);
            let body: Rid = hit.get(&self.rid_key)?.to();
            if self.accepted.is_none_or(|(last, _)| last != body) {
                let collider = hit.get_or_nil("collider");
                let is_spline = collider.try_to::<Gd<Object>>().is_ok_and(|collider| collider.has_meta(GENERATED));
                self.accepted = is_scenery(&collider, self.world, &self.terrains).then_some((body, is_spline));
                if self.accepted.is_some()
                    && let Ok(collider) = collider.try_to::<Gd<Object>>()
                {
                    self.world.last_ground.rest_on(&collider);
                }
            }
            if let Some((_, is_spline)) = self.accepted {
                let [position, normal] = [&self.position_key, &self.normal_key].map(|key| vec3(hit.at(key).to()));
                return Some(Hit { position, normal, is_spline });
            }
            self.skipped.push(body);
            self.query.set_exclude(&self.skipped);
        }
        None
    }
}
