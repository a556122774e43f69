//! Fills planned surfaces into the engine's own buffers, and hands them to an `ArrayMesh`.

pub mod spares;
mod stream;

use std::sync::{LazyLock, Mutex};

use godot::classes::mesh::{ArrayFormat, ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, ClassDb, DisplayServer, RenderingServer};
use godot::init::GdextBuild;
use godot::obj::IndexEnum;
use godot::prelude::*;
use splineworks_mesh::{Buffers, Chunk, FORMAT_VERSION, Layout, MaterialId, Skin, Surface, Vertex};
use splineworks_path::Bounds;

pub use stream::Stream;

use crate::{convert, settings, workers};

/// The engine pads a flat box by this much itself, but only on its array path.
const MIN_THICKNESS: f32 = 1e-5;

/// The bits of a format that say what each custom array holds.
const CUSTOM_FORMATS: u64 = 0xFFF << 13;

/// Whether the renderer is the dummy one. A headless run has that, but still names the project's own driver.
static IS_HEADLESS: LazyLock<bool> = LazyLock::new(|| {
    DisplayServer::singleton().get_name() == "headless"
        || RenderingServer::singleton().get_current_rendering_driver_name() == "dummy"
});

/// A surface whose buffers are in the engine's own format.
pub struct Filled {
    material: MaterialId,
    pub layout: Layout,
    bytes: Buffers<PackedByteArray>,
    pub bounds: Bounds,
    skin: Skin,
    /// Each level's error and indices.
    lods: Vec<(f32, PackedByteArray)>,
}

/// The surfaces of each chunk.
pub fn fill(chunks: &[&Chunk]) -> Vec<Vec<Filled>> {
    let mut filled: Vec<Vec<Filled>> =
        chunks.iter().map(|chunk| chunk.surfaces.iter().map(Filled::allocate).collect()).collect();
    let lent = filled.iter_mut().flatten().map(|Filled { bytes, .. }| Buffers {
        vertices: bytes.vertices.as_mut_slice(),
        attributes: bytes.attributes.as_mut_slice(),
        indices: bytes.indices.as_mut_slice(),
    });
    let bounds =
        splineworks_mesh::fill(chunks.iter().flat_map(|chunk| &chunk.surfaces).zip(lent).collect(), &workers::POOL);
    filled.iter_mut().flatten().zip(bounds).for_each(|(surface, bounds)| surface.bounds = bounds);
    filled
}

pub fn mesh_of(chunk: &Chunk) -> Gd<ArrayMesh> {
    let mut mesh = ArrayMesh::new_gd();
    upload(&mut mesh, &fill(&[chunk])[0]);
    mesh
}

/// As `mesh_of`, but its buffers are not kept to be filled again.
pub fn lasting_mesh_of(chunk: &Chunk) -> Gd<ArrayMesh> {
    let mesh = mesh_of(chunk);
    spares::forget(mesh.instance_id());
    mesh
}

/// Replaces all of the mesh's surfaces. The caller decides when to emit `changed`.
pub fn upload(mesh: &mut Gd<ArrayMesh>, surfaces: &[Filled]) {
    // Unlike the real renderers, the headless one has no lock on its table of meshes.
    static HEADLESS_TABLE: Mutex<()> = Mutex::new(());
    let _one_at_a_time = IS_HEADLESS.then(|| workers::locked(&HEADLESS_TABLE));
    if takes_packed_bytes() {
        forget_triangles(mesh);
        let packed: VarArray = surfaces.iter().map(|surface| surface.packed().to_variant()).collect();
        mesh.set("_surfaces", &packed.to_variant());
        let buffers =
            surfaces.iter().flat_map(|Filled { bytes, .. }| [&bytes.vertices, &bytes.attributes, &bytes.indices]);
        return spares::keep(mesh.instance_id(), buffers);
    }
    mesh.set_block_signals(true);
    mesh.clear_surfaces();
    for (surface, index) in surfaces.iter().zip(0..) {
        mesh.add_surface_from_arrays_ex(PrimitiveType::TRIANGLES, &surface.arrays())
            .lods(&surface.lod_indices())
            .flags(ArrayFormat::from_ord(surface.layout.format() & CUSTOM_FORMATS))
            .done();
        mesh.surface_set_material(index, convert::material(surface.material).as_ref());
    }
    mesh.set_block_signals(false);
}

/// Before Godot 4.5, setting `_surfaces` keeps the triangles that picking and `get_faces()` use. Removing a
/// surface drops them.
fn forget_triangles(mesh: &mut Gd<ArrayMesh>) {
    static IS_NEEDED: LazyLock<bool> = LazyLock::new(|| GdextBuild::before_api("4.5"));
    if *IS_NEEDED && mesh.get_surface_count() > 0 {
        mesh.set_block_signals(true);
        mesh.surface_remove(0);
        mesh.set_block_signals(false);
    }
}

fn takes_packed_bytes() -> bool {
    static ENGINE_VERSION: LazyLock<i64> = LazyLock::new(|| {
        ClassDb::singleton().class_get_integer_constant("RenderingServer", "ARRAY_FLAG_FORMAT_CURRENT_VERSION")
    });
    !settings::use_surface_arrays() && *ENGINE_VERSION as u64 == FORMAT_VERSION
}

impl Filled {
    fn allocate(surface: &Surface) -> Self {
        let Surface { material, layout, .. } = *surface;
        let Buffers { vertices, attributes, indices } = layout.byte_sizes();
        let [vertices, attributes, indices] = [vertices, attributes, indices].map(spares::take);
        let bytes = Buffers { vertices, attributes, indices };
        let lods = surface.lods.iter().map(|lod| (lod.error, layout.encode_triangles(&lod.triangles).into())).collect();
        Self { material, layout, bytes, bounds: Bounds::EMPTY, skin: surface.skin.clone(), lods }
    }

    fn packed(&self) -> VarDictionary {
        let mut surface = vdict! {
            "format" => self.layout.format() as i64,
            "primitive" => PrimitiveType::TRIANGLES.ord(),
            "vertex_data" => &self.bytes.vertices,
            "vertex_count" => self.layout.vertices as i64,
            "attribute_data" => &self.bytes.attributes,
            "index_data" => &self.bytes.indices,
            "index_count" => 3 * self.layout.triangles as i64,
            "aabb" => aabb(&self.bounds),
        };
        if !self.skin.vertices.is_empty() {
            let format = self.layout.format() | ArrayFormat::BONES.ord() | ArrayFormat::WEIGHTS.ord();
            let boxes: VarArray = self.skin.bounds.iter().map(|bounds| aabb(bounds).to_variant()).collect();
            surface.set("format", format as i64);
            surface.set("skin_data", &PackedByteArray::from(bytemuck::cast_slice(&self.skin.vertices)));
            surface.set("bone_aabbs", &boxes);
        }
        if let Some(material) = convert::material(self.material) {
            surface.set("material", &material);
        }
        if !self.lods.is_empty() {
            let lods = self.lods.iter().flat_map(|(error, indices)| [error.to_variant(), indices.to_variant()]);
            surface.set("lods", &lods.collect::<VarArray>());
        }
        surface
    }

    fn lod_indices(&self) -> VarDictionary {
        let level = |(error, bytes): &(f32, PackedByteArray)| {
            (error.to_variant(), indices(&self.layout.decode_triangles(bytes.as_slice())))
        };
        self.lods.iter().map(level).collect()
    }

    fn arrays(&self) -> VarArray {
        let Buffers { vertices, attributes, indices } = &self.bytes;
        let mesh = self.layout.decode(Buffers {
            vertices: vertices.as_slice(),
            attributes: attributes.as_slice(),
            indices: indices.as_slice(),
        });
        let vectors = |get: fn(&Vertex) -> glam::Vec3| {
            mesh.vertices.iter().map(get).map(convert::vector3).collect::<PackedVector3Array>().to_variant()
        };
        let uvs = |get: fn(&Vertex) -> glam::Vec2| {
            mesh.vertices.iter().map(get).map(convert::vector2).collect::<PackedVector2Array>().to_variant()
        };
        let tangents: PackedFloat32Array =
            mesh.vertices.iter().flat_map(|vertex| vertex.tangent.extend(vertex.handedness).to_array()).collect();

        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
        let mut set = |kind: ArrayType, array: Variant| arrays.set(kind.to_index(), &array);
        set(ArrayType::VERTEX, vectors(|vertex| vertex.position));
        set(ArrayType::NORMAL, vectors(|vertex| vertex.normal));
        set(ArrayType::TANGENT, tangents.to_variant());
        set(ArrayType::TEX_UV, uvs(|vertex| vertex.uv));
        set(ArrayType::INDEX, self::indices(&mesh.triangles));
        if self.layout.has_uv2 {
            set(ArrayType::TEX_UV2, uvs(|vertex| vertex.uv2));
        }
        if self.layout.has_colors {
            let colors = mesh
                .vertices
                .iter()
                .map(|vertex| vertex.attributes.color)
                .map(|[r, g, b, a]| Color::from_rgba8(r, g, b, a));
            set(ArrayType::COLOR, colors.collect::<PackedColorArray>().to_variant());
        }
        if self.layout.has_distances {
            let distances: PackedFloat32Array =
                mesh.vertices.iter().flat_map(|vertex| vertex.attributes.along.to_array()).collect();
            set(ArrayType::CUSTOM0, distances.to_variant());
        }
        if !self.skin.vertices.is_empty() {
            let half = |first: usize| self.skin.vertices.iter().flat_map(move |vertex| &vertex[first..first + 4]);
            set(ArrayType::BONES, half(0).map(|&bone| i32::from(bone)).collect::<PackedInt32Array>().to_variant());
            let weights = half(4).map(|&weight| f32::from(weight) / f32::from(u16::MAX));
            set(ArrayType::WEIGHTS, weights.collect::<PackedFloat32Array>().to_variant());
        }
        arrays
    }
}

/// The engine takes a box of size -1 for an empty one.
fn aabb(bounds: &Bounds) -> Aabb {
    if *bounds == Bounds::EMPTY {
        return Aabb::new(Vector3::ZERO, -Vector3::ONE);
    }
    Aabb::new(convert::vector3(bounds.min), convert::vector3(bounds.size().max(glam::Vec3A::splat(MIN_THICKNESS))))
}

fn indices(triangles: &[[u32; 3]]) -> Variant {
    triangles.as_flattened().iter().map(|&index| index as i32).collect::<PackedInt32Array>().to_variant()
}
