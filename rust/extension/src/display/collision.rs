//! A spline's static collision.

use godot::classes::{ConcavePolygonShape3D, PhysicsMaterial, PhysicsServer3D, StaticBody3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use splineworks_mesh::{Chunk, CollisionBatch};
use splineworks_path::Id;

use crate::internal::InternalChild;
use crate::sources::Surface;
use crate::workers::POOL;
use crate::{convert, physics};

const SURFACE_NAME: &str = "surface_name";
/// The faces of this many chunks are worth waking threads for.
const MANY_CHUNKS: usize = 16;

#[derive(Clone, Default, PartialEq)]
pub struct BodySettings {
    pub layer: u32,
    pub mask: u32,
    pub material: Option<Gd<PhysicsMaterial>>,
    /// The surfaces of the bodies from number 1 on.
    pub surfaces: Vec<Surface>,
}

impl BodySettings {
    /// A body's surface, with the node's settings wherever it has none of its own.
    pub fn surface(&self, number: u8) -> Surface {
        let own = number.checked_sub(1).and_then(|index| self.surfaces.get(usize::from(index)));
        let Surface { name, material, layers } = own.cloned().unwrap_or_default();
        let material = material.or_else(|| self.material.clone());
        Surface { name, material, layers: layers.or(Some([self.layer, self.mask])) }
    }

    pub fn apply(&self, number: u8, body: &mut Gd<StaticBody3D>) {
        let Surface { name, material, layers } = self.surface(number);
        let [layer, mask] = layers.unwrap_or_default();
        body.set_collision_layer(layer);
        body.set_collision_mask(mask);
        body.set_physics_material_override(material.as_ref());
        body.set_meta(SURFACE_NAME, &if name.is_empty() { Variant::nil() } else { name.to_variant() });
    }
}

/// The numbers of the bodies whose bits are set.
pub fn numbers(bodies: u64) -> impl Iterator<Item = u8> {
    (0..(u64::BITS - bodies.leading_zeros()) as u8).filter(move |number| bodies >> number & 1 == 1)
}

pub fn name(number: u8) -> String {
    if number == 0 { "Collision".into() } else { format!("Collision{number}") }
}

/// The triangles of one shape of a chunk.
pub struct ChunkFaces {
    chunk: Id,
    body: u8,
    faces: PackedVector3Array,
}

impl ChunkFaces {
    pub fn new(id: Id, chunk: &Chunk, batch: &CollisionBatch) -> Self {
        Self { chunk: id, body: batch.body, faces: convert::packed_vector3s(&chunk.overlapping_collision_faces(batch)) }
    }

    /// The faces that some chunks have in one body.
    pub fn of_all<'a>(chunks: impl Iterator<Item = (&'a Id, &'a Chunk)>, body: u8) -> Vec<Self> {
        let chunks: Vec<_> = chunks.filter(|(_, chunk)| chunk.collides_in(body)).collect();
        let is_many = chunks.len() >= MANY_CHUNKS;
        let all = POOL.map(chunks, is_many, |(&id, chunk)| (id, chunk.overlapping_collision_faces(&chunk.whole(body))));
        all.into_iter().map(|(chunk, faces)| Self { chunk, body, faces: convert::packed_vector3s(&faces) }).collect()
    }

    pub fn to_shape(&self) -> Gd<ConcavePolygonShape3D> {
        let mut shape = ConcavePolygonShape3D::new_gd();
        shape.set_faces(&self.faces);
        shape
    }
}

/// An owner's only shape, unless a script holds it too and so expects it to stay as it is.
fn unshared_shape(body: &Gd<StaticBody3D>, owner: u32) -> Option<Gd<ConcavePolygonShape3D>> {
    const OWNER_AND_THIS: i32 = 2;
    let shape = (body.shape_owner_get_shape_count(owner) == 1).then(|| body.shape_owner_get_shape(owner, 0))?;
    shape.filter(|shape| shape.get_reference_count() <= OWNER_AND_THIS).map(Gd::cast)
}

/// Jolt works a body's shape out again for each change while it is in a space, so with this many it is taken out.
const MANY_CHANGES: usize = 16;

/// The body of one surface, with shapes for each chunk. Jolt smooths the edges between one body's shapes, but
/// would trip whatever slides from one body to the next.
pub struct Body {
    pub node: InternalChild<StaticBody3D>,
    number: u8,
    /// The owner of each chunk's shapes.
    owners: FxHashMap<Id, u32>,
}

impl Body {
    /// Adds the body's node to `unattached`.
    pub fn new(number: u8, unattached: &mut Vec<InstanceId>) -> Self {
        let node = InternalChild::new(StaticBody3D::new_alloc(), &name(number));
        unattached.push(node.id());
        Self { node, number, owners: FxHashMap::default() }
    }

    /// Removes the shapes of some chunks, and adds the faces that belong to this body.
    pub fn change(&mut self, removed: &[Id], added: &[ChunkFaces]) {
        let Some(mut body) = self.node.get() else { return };
        let removed: Vec<u32> = removed.iter().rev().filter_map(|chunk| self.owners.remove(chunk)).collect();
        let added: Vec<&ChunkFaces> = added.iter().filter(|shape| shape.body == self.number).collect();
        if added.is_empty() && removed.is_empty() {
            return;
        }
        let (mut server, rid, itself) = (PhysicsServer3D::singleton(), body.get_rid(), body.clone());
        let space = (added.len() + removed.len() >= MANY_CHANGES).then(|| server.body_get_space(rid));
        if space.is_some() {
            server.body_set_space(rid, Rid::Invalid);
        }
        // Shapes are refilled where they can be, since the engine visits every owner for each that it removes.
        let (mut spares, mut removed): (Vec<u32>, _) =
            removed.into_iter().partition(|&owner| unshared_shape(&body, owner).is_some());
        let mut shapeless = Vec::new();
        for shape in added {
            if !self.owners.contains_key(&shape.chunk)
                && let Some(owner) = spares.pop()
            {
                self.owners.insert(shape.chunk, owner);
                if let Some(mut spare) = unshared_shape(&body, owner) {
                    spare.set_faces(&shape.faces);
                    continue;
                }
            }
            shapeless.push(shape);
        }
        removed.append(&mut spares);
        // Owners are numbered in the order of their shapes, and to remove one moves all that come after it.
        removed.sort_unstable();
        removed.into_iter().rev().for_each(|owner| body.remove_shape_owner(owner));
        for shape in shapeless {
            let owner = *self.owners.entry(shape.chunk).or_insert_with(|| body.create_shape_owner(&itself));
            body.shape_owner_add_shape(owner, &shape.to_shape());
        }
        if let Some(space) = space {
            server.body_set_space(rid, space);
        }
        physics::reveal_new_shapes(body.upcast_ref());
    }
}

/// The body is only freed later, so it is emptied at once. Left to itself, the engine would remove the first
/// shape again and again, moving all the others each time.
impl Drop for Body {
    fn drop(&mut self) {
        let Some(mut body) = self.node.get() else { return };
        BodySettings::default().apply(0, &mut body);
        let (mut server, rid) = (PhysicsServer3D::singleton(), body.get_rid());
        server.body_set_space(rid, Rid::Invalid);
        (0..server.body_get_shape_count(rid)).rev().for_each(|shape| server.body_remove_shape(rid, shape));
    }
}
