//! Ray casts against the fixed parts of a scene.

use godot::classes::{
    BoxShape3D, Engine, PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D, PhysicsServer3D,
    PhysicsShapeQueryParameters3D, ProjectSettings,
};
use godot::prelude::*;
use splineworks_path::Bounds;

use crate::adapters;
use crate::convert::vector3;
use crate::internal::GENERATED;
use crate::quiet::quietly;

/// Past this many things in the way of one ray, it counts as a miss.
const MAX_SKIPS: usize = 16;

pub struct Hit {
    pub position: Vector3,
    pub normal: Vector3,
    /// It is the collision of a spline.
    pub is_spline: bool,
}

/// A spline's place in the world.
pub struct World<'a> {
    pub node: Gd<Node3D>,
    pub placement: Transform3D,
    /// Whether a body that was made for the node with this id counts as scenery.
    pub is_scenery: &'a dyn Fn(InstanceId) -> bool,
}

pub struct Rays<'a> {
    /// Their colliders are passed through.
    pub terrains: Vec<Gd<Node>>,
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

/// The space that a node is in, if it can be queried now. Physics on its own thread allows that only in a physics frame.
pub fn space_of(node: &Gd<Node3D>) -> Option<Gd<PhysicsDirectSpaceState3D>> {
    let is_threaded =
        || ProjectSettings::singleton().get_setting_with_override("physics/3d/run_on_separate_thread").booleanize();
    if !node.is_inside_tree() || (!Engine::singleton().is_in_physics_frame() && is_threaded()) {
        return None;
    }
    // An engine built without navigation runs some of that frame's deferred calls after the space has closed.
    quietly(|| node.get_world_3d()?.get_direct_space_state())
}

impl World<'_> {
    pub fn has_as_scenery(&self, collider: &Variant) -> bool {
        is_scenery(collider, self, &[])
    }
}

/// Moving bodies are not scenery.
fn is_scenery(collider: &Variant, world: &World, terrains: &[Gd<Node>]) -> bool {
    let Ok(collider) = collider.try_to::<Gd<Node>>() else { return true };
    let moves = ["RigidBody3D", "AnimatableBody3D", "CharacterBody3D", "PhysicalBone3D", "SoftBody3D"]
        .iter()
        .any(|&class| collider.is_class(class));
    let spline = collider.get_parent().filter(|_| collider.has_meta(GENERATED));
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

    /// Whether any scenery is in a box, besides bodies that are nothing but height maps. Those join the `terrains`.
    pub fn may_hit_in(&mut self, bounds: Bounds) -> bool {
        let (mut shape, mut query) = (BoxShape3D::new_gd(), PhysicsShapeQueryParameters3D::new_gd());
        shape.set_size(vector3(bounds.size() + 0.1));
        // Physics on its own thread has no such shape until it is asked something.
        PhysicsServer3D::singleton().shape_get_type(shape.get_rid());
        query.set_shape(&shape);
        query.set_transform(Transform3D::new(Basis::IDENTITY, vector3(bounds.min.midpoint(bounds.max))));
        query.set_collision_mask(self.query.get_collision_mask());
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

    /// Whether any scenery between two points faces the first.
    pub fn meets_front_face(&mut self, from: Vector3, to: Vector3) -> bool {
        self.query.set_hit_back_faces(false);
        let hit = self.cast(from, to);
        self.query.set_hit_back_faces(true);
        hit.is_some()
    }

    /// The first scenery between two points in world space.
    pub fn cast(&mut self, from: Vector3, to: Vector3) -> Option<Hit> {
        self.query.set_from(from);
        self.query.set_to(to);
        for _ in 0..MAX_SKIPS {
            let hit = self.space.intersect_ray(&self.query);
            let body: Rid = hit.get(&self.rid_key)?.to();
            if self.accepted.is_none_or(|(last, _)| last != body) {
                let collider = hit.get_or_nil("collider");
                let is_spline = collider.try_to::<Gd<Object>>().is_ok_and(|collider| collider.has_meta(GENERATED));
                self.accepted = is_scenery(&collider, self.world, &self.terrains).then_some((body, is_spline));
            }
            if let Some((_, is_spline)) = self.accepted {
                let (position, normal) = (hit.at(&self.position_key).to(), hit.at(&self.normal_key).to());
                return Some(Hit { position, normal, is_spline });
            }
            self.skipped.push(body);
            self.query.set_exclude(&self.skipped);
        }
        None
    }
}
