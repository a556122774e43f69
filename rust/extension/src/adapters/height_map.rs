//! A `CollisionShape3D` with a `HeightMapShape3D`.

use glam::{Affine3A, IVec2, Vec3};
use godot::classes::resource_saver::SaverFlags;
use godot::classes::{CollisionObject3D, CollisionShape3D, HeightMapShape3D, PhysicsServer3D, ResourceSaver};
use godot::global::Error;
use godot::prelude::*;
use splineworks_path::Result;
use splineworks_terrain::{Cells, Grid, HEIGHTS, Map, TerrainAdapter, TerrainAdapterMut, pixels};

use super::{EngineTerrain, Upload, lacks, to_terrain_node};
use crate::control::world_transform;
use crate::convert::affine;

pub struct HeightMap {
    collider: InstanceId,
    pub shape: Gd<HeightMapShape3D>,
    /// It shares the shape's memory until either is written to.
    pub heights: PackedFloat32Array,
    pub size: IVec2,
    grid: Grid,
    collision_layer: u32,
    is_written: bool,
}

/// Where a shape's collider is, in cells from its first vertex.
fn middle(size: IVec2) -> Vec3 {
    0.5 * Vec3::new((size.x - 1) as f32, 0.0, (size.y - 1) as f32)
}

impl HeightMap {
    pub fn open(collider: &Gd<CollisionShape3D>) -> Result<Self> {
        let shape = collider.get_shape().and_then(|shape| shape.try_cast::<HeightMapShape3D>().ok());
        let shape = shape.ok_or_else(|| lacks("HeightMapShape3D"))?;
        let (size, heights) = (IVec2::new(shape.get_map_width(), shape.get_map_depth()), shape.get_map_data());
        if heights.len() as i64 != size.as_i64vec2().element_product() {
            return Err(lacks("map_data"));
        }
        let corner = Affine3A::from_translation(-middle(size));
        let grid = Grid::new(affine(world_transform(collider)) * corner, [IVec2::ZERO, size - 1])?;
        let body = collider.get_parent().and_then(|body| body.try_cast::<CollisionObject3D>().ok());
        let collision_layer =
            if collider.is_disabled() { 0 } else { body.map_or(0, |body| body.get_collision_layer()) };
        Ok(Self { collider: collider.instance_id(), shape, heights, size, grid, collision_layer, is_written: false })
    }

    /// The heights of another shape of the same size, in this one's place.
    pub fn with_shape(&self, shape: Gd<HeightMapShape3D>) -> Self {
        Self { heights: shape.get_map_data(), shape, is_written: false, ..*self }
    }

    /// Other heights of the same size. Its shape is a blank, so that they can never reach the user's.
    pub fn with_heights(&self, heights: PackedFloat32Array) -> Self {
        Self { heights, shape: HeightMapShape3D::new_gd(), is_written: false, ..*self }
    }

    /// A copy with a new shape, which gets the heights at the next upload.
    pub fn copy(&self) -> Self {
        let shape = Self::blank_shape(&self.shape, self.size);
        Self { heights: self.heights.clone(), shape, is_written: true, ..*self }
    }

    /// A flat shape with another's settings.
    pub fn blank_shape(like: &Gd<HeightMapShape3D>, size: IVec2) -> Gd<HeightMapShape3D> {
        let mut shape = HeightMapShape3D::new_gd();
        shape.set_margin(like.get_margin());
        shape.set_custom_solver_bias(like.get_custom_solver_bias());
        shape.set_map_width(size.x);
        shape.set_map_depth(size.y);
        shape
    }
}

impl TerrainAdapter for HeightMap {
    fn grid(&self) -> Grid {
        self.grid
    }

    fn read(&self, map: Map, tile: IVec2) -> Option<Cells> {
        if map == HEIGHTS { pixels::read_heights(self.heights.as_slice(), self.size, tile) } else { None }
    }
}

impl TerrainAdapterMut for HeightMap {
    fn write(&mut self, _map: Map, tile: IVec2, cells: &Cells) {
        pixels::write_heights(self.heights.as_mut_slice(), self.size, tile, cells);
        self.is_written = true;
    }
}

impl EngineTerrain for HeightMap {
    fn node(&self) -> InstanceId {
        self.collider
    }

    /// Colliders that share a shape each get a shaped copy of their own.
    fn key(&self) -> InstanceId {
        self.collider
    }

    fn edit_signal(&self) -> (InstanceId, &'static str) {
        (self.shape.instance_id(), "changed")
    }

    fn has_same_images(&self, other: &dyn EngineTerrain) -> bool {
        other.as_height_map().is_some_and(|other| self.shape == other.shape && self.size == other.size)
    }

    /// Compares addresses: the heights are copied on write, so an edit of the shape always moves them.
    fn was_edited_into(&self, later: &dyn EngineTerrain) -> bool {
        later.as_height_map().is_some_and(|later| !std::ptr::eq(self.heights.as_slice(), later.heights.as_slice()))
    }

    fn collision_layer(&self) -> u32 {
        self.collision_layer
    }

    fn to_grid(&self, node: &Gd<Node3D>, scale: Vec3) -> Affine3A {
        Affine3A::from_scale(scale)
            * Affine3A::from_translation(middle(self.size))
            * to_terrain_node(node, self.collider)
    }

    fn take_upload(&mut self, _nodes: Vec<InstanceId>) -> Upload {
        if !std::mem::take(&mut self.is_written) {
            return Box::new(|| {});
        }
        let (mut shape, heights) = (self.shape.clone(), self.heights.clone());
        Box::new(move || {
            // While the physics shares the shape's old heights, the shape would copy them before overwriting them.
            let stand_in = vdict! {
                "width" => 2,
                "depth" => 2,
                "heights" => &PackedFloat32Array::from([0.0; 4]),
                "min_height" => 0.0,
                "max_height" => 0.0,
            };
            PhysicsServer3D::singleton().shape_set_data(shape.get_rid(), &stand_in.to_variant());
            shape.set_map_data(&heights);
        })
    }

    fn mark_unsaved(&mut self) {
        super::mark_unsaved(self.shape.clone().upcast());
    }

    fn save(&self) -> bool {
        self.shape.is_built_in()
            || ResourceSaver::singleton().save_ex(&self.shape).flags(SaverFlags::COMPRESS).done() == Error::OK
    }
}
