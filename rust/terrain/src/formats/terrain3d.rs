//! The regions, control map and foliage of the Terrain3D addon.

use glam::{Affine3A, IVec2, Mat3, Vec3, Vec3Swizzles, Vec4};
use rustc_hash::FxHashSet;
use splineworks_path::{Problem, Result};

use crate::adapter::{Grid, HEIGHTS, Map, Plant, TILE, TileBox, Treatment};

/// The addon's number for the map of textures and holes.
pub const CONTROL: Map = 1;
pub const HOLE: u32 = 1 << 2;

/// The shader chooses the texture, by the slope.
const AUTO_TEXTURE: u32 = 1;
/// The bits at which the control map's blend, overlay texture and base texture start.
const BLEND: u32 = 14;
const OVERLAY: u32 = 22;
const BASE: u32 = 27;
const TEXTURE_MASK: u32 = 31;
const PAINT: u32 = u32::MAX << BLEND | AUTO_TEXTURE;
/// The vertices along the side of one batch of foliage.
const BATCH: i32 = 32;

/// The versions whose calls are known. They differ in how collision and foliage are rebuilt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Version {
    V1_0,
    V1_1,
}

impl Version {
    pub fn parse(version: &str) -> Result<Self> {
        match version.split('.').collect::<Vec<_>>()[..] {
            ["1", "0", ..] => Ok(Self::V1_0),
            ["1", "1", ..] => Ok(Self::V1_1),
            _ => Err(Problem::new(format!("is Terrain3D {version}, and only 1.0 and 1.1 are known"))),
        }
    }
}

pub fn treat(map: Map, cell: u32, Treatment { texture, paint, is_hole, .. }: Treatment) -> u32 {
    if map == HEIGHTS {
        return cell;
    }
    let texture = u32::from(texture);
    let is_automatic = cell & AUTO_TEXTURE != 0;
    let is_mostly_overlay = (cell >> BLEND) as u8 > 127;
    let strongest = (if is_mostly_overlay { cell >> OVERLAY } else { cell >> BASE }) & TEXTURE_MASK;
    let blended = |base: u32, blend: u8| cell & !PAINT | base << BASE | texture << OVERLAY | u32::from(blend) << BLEND;
    let painted = match paint {
        0 => cell,
        // Nothing can be blended with a texture that only the shader knows.
        ..128 if is_automatic => cell,
        ..=254 if !is_automatic => blended(strongest, paint),
        _ => blended(texture, 0),
    };
    if is_hole { painted | HOLE } else { painted }
}

pub fn bit_fields(map: Map) -> &'static [u32] {
    if map == CONTROL { &[PAINT, HOLE, !(PAINT | HOLE)] } else { &[u32::MAX] }
}

/// Where a terrain's square regions are.
pub struct RegionLayout {
    /// Of the regions that are not deleted.
    pub locations: FxHashSet<IVec2>,
    /// The vertices along a region's side.
    pub size: i32,
    /// The metres between vertices.
    pub spacing: f32,
}

/// Where the addon keeps a tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileAddress {
    /// The location of its region.
    pub region: IVec2,
    /// Its first vertex, within the region.
    pub first: IVec2,
    /// Its batch of foliage, within the region. Other tiles share that.
    pub batch: IVec2,
}

impl RegionLayout {
    pub fn grid(&self) -> Result<Grid> {
        let first = self.locations.iter().copied().reduce(IVec2::min).ok_or_else(|| Problem::new("has no regions"))?;
        let last = self.locations.iter().copied().fold(first, IVec2::max);
        let ends = [first * self.size, (last + 1) * self.size - 1];
        Grid::new(Affine3A::from_scale(Vec3::new(self.spacing, 1.0, self.spacing)), ends)
    }

    pub fn locate(&self, tile: IVec2) -> TileAddress {
        let vertex = tile * TILE as i32;
        let first = vertex.rem_euclid(IVec2::splat(self.size));
        TileAddress { region: vertex.div_euclid(IVec2::splat(self.size)), first, batch: first / BATCH }
    }

    pub fn tiles_of(&self, region: IVec2) -> TileBox {
        TileBox::inside(region * self.size, (region + 1) * self.size)
    }

    /// Packs an instance into a plant. Scenes saved by 0.2.0 hold this layout.
    pub fn plant(&self, region: IVec2, Instance { mesh, transform, color }: Instance) -> Plant {
        let origin = transform.translation;
        let mut numbers = [0.0; 16];
        numbers[..2].copy_from_slice(&[origin.x, origin.z]);
        numbers[2..11].copy_from_slice(&transform.matrix3.transpose().to_cols_array());
        numbers[11..15].copy_from_slice(&color.to_array());
        let mut rest = numbers.map(f32::to_bits);
        rest[15] = mesh as u32;
        Plant { place: origin.xz() / self.spacing + (region * self.size).as_vec2(), height: origin.y, rest }
    }
}

/// One piece of foliage, as a region stores it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    pub mesh: i32,
    /// In the region's space.
    pub transform: Affine3A,
    pub color: Vec4,
}

impl Instance {
    pub fn of(plant: &Plant) -> Self {
        let [x, z, rows @ .., red, green, blue, alpha, _] = plant.rest.map(f32::from_bits);
        let basis = Mat3::from_cols_array(&rows).transpose();
        Self {
            mesh: plant.rest[15] as i32,
            transform: Affine3A::from_mat3_translation(basis, Vec3::new(x, plant.height, z)),
            color: Vec4::new(red, green, blue, alpha),
        }
    }
}
