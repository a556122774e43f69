//! Reads the colliders round a node once, so that searches run on plain data.

use glam::{Affine3A, Vec3};
use godot::classes::physics_server_3d::{BodyState, ShapeType};
use godot::classes::{CollisionObject3D, PhysicsServer3D};
use godot::prelude::*;
use rustc_hash::FxHashSet;
use splineworks_path::{Problem, Result};
use splineworks_pipes::{Collider, SolidRole, Solids};

use crate::convert::{affine, vec3, vec3s, vector3};
use crate::physics::{box_query, shape_owners, space_of};

/// Adds the shapes of the bodies on `mask` that `counts` picks, by their colliders, in the node's space.
pub fn add_bodies(
    solids: &mut Solids,
    node: &Gd<Node3D>,
    mask: u32,
    counts: impl Fn(Rid, &Variant) -> bool,
) -> Result<()> {
    let (to_world, region) = (node.get_global_transform(), solids.region());
    let bodies = bodies_near(node, to_world * Aabb::new(vector3(region.min), vector3(region.size())), mask)?;
    let to_own = Some(affine(to_world).inverse()).filter(|to_own| to_own.is_finite());
    let to_own = to_own.ok_or_else(|| Problem::new("the node's scale is zero."))?;
    for body in bodies.iter().filter(|body| counts(body.rid, &body.collider)) {
        let placed = to_own * body.transform();
        for (shape, transform) in body.shapes() {
            add_shape(solids, shape, placed * transform, SolidRole::Surface)?;
        }
    }
    Ok(())
}

pub(super) struct Body {
    pub rid: Rid,
    pub collider: Variant,
}

/// The bodies in a box of the world, and some that are near it.
pub(super) fn bodies_near(node: &Gd<Node3D>, around: Aabb, mask: u32) -> Result<Vec<Body>> {
    let mut space = space_of(node).ok_or_else(|| {
        Problem::new("the node must be in the tree, and with physics on its own thread the search must be made in a physics frame.")
    })?;
    let (mut query, mut seen, mut bodies) = (box_query(2.0 * around.size, mask), Array::new(), Vec::new());
    // Jolt overlooks triangles that face away from the middle of the box. Each faces some corner of the region.
    for corner in (0..8).map(|corner| around.get_corner(corner)) {
        query.set_transform(Transform3D::new(Basis::IDENTITY, corner));
        while let Some(hit) = space.intersect_shape_ex(&query).max_results(1).done().front() {
            let (rid, collider): (Rid, _) = (hit.at("rid").to(), hit.get_or_nil("collider"));
            seen.push(rid);
            query.set_exclude(&seen);
            if !collider.try_to::<Gd<Object>>().is_ok_and(|object| object.is_class("SoftBody3D")) {
                bodies.push(Body { rid, collider });
            }
        }
    }
    Ok(bodies)
}

impl Body {
    pub fn transform(&self) -> Affine3A {
        affine(PhysicsServer3D::singleton().body_get_state(self.rid, BodyState::TRANSFORM).try_to().unwrap_or_default())
    }

    /// Those that are enabled, each with its transform in the body.
    pub fn shapes(&self) -> Vec<(Rid, Affine3A)> {
        let server = PhysicsServer3D::singleton();
        // Only a body's node can say which of its shapes are disabled.
        let mut disabled = FxHashSet::default();
        if let Ok(node) = self.collider.try_to::<Gd<CollisionObject3D>>() {
            for owner in shape_owners(&node).filter(|&owner| node.is_shape_owner_disabled(owner)) {
                let shapes = 0..node.shape_owner_get_shape_count(owner);
                disabled.extend(shapes.map(|shape| node.shape_owner_get_shape_index(owner, shape)));
            }
        }
        let enabled = (0..server.body_get_shape_count(self.rid)).filter(|shape| !disabled.contains(shape));
        let read =
            |shape| (server.body_get_shape(self.rid, shape), affine(server.body_get_shape_transform(self.rid, shape)));
        enabled.map(read).collect()
    }
}

pub fn add_shape(solids: &mut Solids, shape: Rid, transform: Affine3A, role: SolidRole) -> Result<()> {
    read_shape(shape, |collider| solids.add(collider, transform, role))
}

/// `add` is not called for a kind of shape that has no surface.
pub(super) fn read_shape(shape: Rid, mut add: impl FnMut(Collider) -> Result<()>) -> Result<()> {
    let server = PhysicsServer3D::singleton();
    let (kind, data) = (server.shape_get_type(shape), server.shape_get_data(shape));
    let entry = |name: &str| data.try_to::<VarDictionary>().map(|entries| entries.get_or_nil(name)).unwrap_or_default();
    let number = |value: &Variant| value.try_to_relaxed::<f32>().unwrap_or_default();
    let points = |value: &Variant| vec3s(&value.try_to().unwrap_or_default());
    match kind {
        ShapeType::BOX => add(Collider::Box { half_size: data.try_to().map_or(Vec3::ZERO, vec3) }),
        ShapeType::SPHERE => {
            add(Collider::Round { radius: number(&data), half_height: number(&data), is_rounded: true })
        }
        ShapeType::CAPSULE | ShapeType::CYLINDER => {
            let (radius, half_height) = (number(&entry("radius")), 0.5 * number(&entry("height")));
            add(Collider::Round { radius, half_height, is_rounded: kind == ShapeType::CAPSULE })
        }
        ShapeType::CONVEX_POLYGON => add(Collider::Hull(&points(&data))),
        ShapeType::CONCAVE_POLYGON => add(Collider::Triangles(&points(&entry("faces")))),
        ShapeType::HEIGHTMAP => {
            let heights: PackedFloat32Array = entry("heights").try_to().unwrap_or_default();
            add(Collider::Heights { width: number(&entry("width")) as usize, heights: heights.as_slice() })
        }
        ShapeType::WORLD_BOUNDARY => data
            .try_to()
            .map_or(Ok(()), |Plane { normal, d }| add(Collider::Ground { normal: vec3(normal), distance: d })),
        _ => Ok(()),
    }
}
