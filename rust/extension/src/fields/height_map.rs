//! A `CollisionShape3D` with a `HeightMapShape3D`.

use glam::{Affine3A, IVec2, Vec3};
use godot::classes::{CollisionObject3D, CollisionShape3D, HeightMapShape3D};
use godot::prelude::*;
use splineworks_geometry::{Cells, Field, Grid, Map, Result, TILE};

use super::picture::rows;
use super::{Adapter, lacks};
use crate::control::world_transform;
use crate::convert::affine;

pub struct HeightMap {
    shape: Gd<HeightMapShape3D>,
    /// The shape's own until the first write. The shape copies what it is given, so later writes copy nothing.
    heights: PackedFloat32Array,
    size: IVec2,
    grid: Grid,
    collision_layer: u32,
    is_written: bool,
}

impl HeightMap {
    pub fn open(collider: &Gd<CollisionShape3D>) -> Result<Self> {
        let shape = collider.get_shape().and_then(|shape| shape.try_cast::<HeightMapShape3D>().ok());
        let shape = shape.ok_or_else(|| lacks("HeightMapShape3D"))?;
        let (size, heights) = (IVec2::new(shape.get_map_width(), shape.get_map_depth()), shape.get_map_data());
        if heights.len() as i64 != size.as_i64vec2().element_product() {
            return Err(lacks("map_data"));
        }
        let corner = Affine3A::from_translation(-0.5 * Vec3::new((size.x - 1) as f32, 0.0, (size.y - 1) as f32));
        let grid = Grid::new(affine(world_transform(collider)) * corner, [IVec2::ZERO, size - 1])?;
        let body = collider.get_parent().and_then(|body| body.try_cast::<CollisionObject3D>().ok());
        let collision_layer = body.filter(|_| !collider.is_disabled()).map_or(0, |body| body.get_collision_layer());
        Ok(Self { shape, heights, size, grid, collision_layer, is_written: false })
    }
}

impl Field for HeightMap {
    fn grid(&self) -> Grid {
        self.grid
    }

    fn read(&self, map: Map, tile: IVec2) -> Option<Cells> {
        let (heights, mut cells) = (bytemuck::cast_slice(self.heights.as_slice()), [f32::NAN.to_bits(); _]);
        let mut rows = rows(self.size, tile * TILE as i32, TILE).peekable();
        rows.peek().filter(|_| map == splineworks_geometry::HEIGHTS)?;
        rows.for_each(|[cell, vertex, count]| {
            cells[cell..cell + count].copy_from_slice(&heights[vertex..vertex + count])
        });
        Some(cells)
    }

    fn write(&mut self, _map: Map, tile: IVec2, cells: &Cells) {
        let heights: &mut [u32] = bytemuck::cast_slice_mut(self.heights.as_mut_slice());
        for [cell, vertex, count] in rows(self.size, tile * TILE as i32, TILE) {
            heights[vertex..vertex + count].copy_from_slice(&cells[cell..cell + count]);
        }
        self.is_written = true;
    }
}

impl Adapter for HeightMap {
    fn data(&self) -> (InstanceId, &'static str) {
        (self.saved(), "changed")
    }

    fn saved(&self) -> InstanceId {
        self.shape.instance_id()
    }

    fn size(&self) -> [u32; 2] {
        self.size.as_uvec2().into()
    }

    fn announces_every_edit(&self) -> bool {
        true
    }

    fn collision_layer(&self) -> u32 {
        self.collision_layer
    }

    fn reread(&mut self) {
        let size = IVec2::new(self.shape.get_map_width(), self.shape.get_map_depth());
        (self.heights, self.size, self.grid.ends[1]) = (self.shape.get_map_data(), size, size - 1);
    }

    fn upload(&mut self) {
        // Only a property that is set by name makes the editor save a resource's own file.
        if std::mem::take(&mut self.is_written) {
            self.shape.set("map_data", &self.heights.to_variant());
        }
    }
}
