//! Reads a Mesh or a PackedScene into plain surfaces.

use glam::{Affine3A, Vec4};
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Material, Mesh, MeshInstance3D, PackedScene};
use godot::obj::IndexEnum;
use godot::prelude::*;
use splineworks_mesh::RawSurface;
use splineworks_path::Problem;

use crate::convert;

#[derive(Default)]
pub struct RawModel {
    pub surfaces: Vec<RawSurface>,
    /// The transforms of a scene's `Marker3D`s whose names start with "Port".
    pub ports: Vec<Affine3A>,
    /// Kept alive for the ids in `surfaces`.
    pub materials: Vec<Gd<Material>>,
    /// A change to any of these makes the model stale.
    pub meshes: Vec<Gd<Mesh>>,
    /// Why some or all of the source is missing.
    pub omission: Option<Problem>,
    /// Why the source cannot be a live scene.
    pub not_live: Option<Problem>,
}

impl RawModel {
    pub fn of(source: &Gd<Resource>) -> Self {
        let mut model = Self::default();
        if let Ok(mesh) = source.clone().try_cast::<Mesh>() {
            model.add_mesh(mesh, Affine3A::IDENTITY, |_| None);
        } else if let Ok(scene) = source.clone().try_cast::<PackedScene>() {
            if scene.can_instantiate()
                && let Some(root) = scene.instantiate()
            {
                model.add_node(&root, Affine3A::IDENTITY);
                root.free();
            } else {
                model.not_live = Some(Problem::new("the scene is empty."));
            }
        } else {
            model.omission =
                Some(Problem::new(format!("it is a {}, and must be a Mesh or a PackedScene.", source.get_class())));
            model.not_live = model.omission.clone();
        }
        model
    }

    fn add_node(&mut self, node: &Gd<Node>, mut transform: Affine3A) {
        if let Ok(spatial) = node.clone().try_cast::<Node3D>() {
            if !spatial.is_visible() {
                return;
            }
            transform *= convert::affine(spatial.get_transform());
        }
        if node.is_class("PipeSpline") || node.is_class("MeshSpline") {
            self.omission = Some(Problem::new(format!(
                "the scene contains a spline ({}), which is left out so that no spline can contain itself. Bake it first.",
                node.get_name()
            )));
            self.not_live = self.omission.clone();
        } else if let Ok(instance) = node.clone().try_cast::<MeshInstance3D>()
            && let Some(mesh) = instance.get_mesh()
        {
            self.add_mesh(mesh, transform, |surface| instance.get_active_material(surface));
        } else if is_port(node) {
            self.ports.push(transform);
        }
        node.get_children().iter_shared().for_each(|child| self.add_node(&child, transform));
    }

    fn add_mesh(&mut self, mesh: Gd<Mesh>, transform: Affine3A, overriding: impl Fn(i32) -> Option<Gd<Material>>) {
        if mesh.is_class("PlaceholderMesh") {
            self.omission = Some(Problem::new(
                "its mesh was stripped by the export, so it has no shape or collision. Set its file to Keep in the export's Resources tab.",
            ));
        }
        for surface in 0..mesh.get_surface_count() {
            let primitive = primitive(&mesh, surface);
            if ![PrimitiveType::TRIANGLES, PrimitiveType::TRIANGLE_STRIP].contains(&primitive) {
                self.omission = Some(Problem::new("its lines or points are left out; only triangles can be used."));
                continue;
            }
            let material = overriding(surface).or_else(|| mesh.surface_get_material(surface));
            let mut raw = raw_surface(&mesh.surface_get_arrays(surface));
            if primitive == PrimitiveType::TRIANGLE_STRIP {
                raw.unroll_strip();
            }
            self.surfaces.push(RawSurface { transform, material: convert::material_id(material.as_ref()), ..raw });
            self.materials.extend(material);
        }
        self.meshes.push(mesh);
    }
}

/// A modelling program's empty is imported as a plain `Node3D`.
fn is_port(node: &Gd<Node>) -> bool {
    let name = node.get_name().to_string();
    let Some(rest) = name.strip_prefix("Port") else { return false };
    let is_empty = node.get_class() == "Node3D" && node.get_child_count() == 0;
    node.is_class("Marker3D") || (is_empty && !rest.starts_with(char::is_lowercase))
}

fn primitive(mesh: &Gd<Mesh>, surface: i32) -> PrimitiveType {
    match mesh.clone().try_cast::<ArrayMesh>() {
        Ok(mesh) => mesh.surface_get_primitive_type(surface),
        // Other meshes do not tell scripts, but the renderer knows.
        Err(mesh) => {
            let stored = godot::classes::RenderingServer::singleton().mesh_get_surface(mesh.get_rid(), surface);
            stored.get("primitive").and_then(|primitive| primitive.try_to().ok()).unwrap_or(PrimitiveType::TRIANGLES)
        }
    }
}

fn raw_surface(arrays: &VarArray) -> RawSurface {
    fn list<T: FromGodot + Default>(arrays: &VarArray, kind: ArrayType) -> T {
        arrays.get(kind.to_index()).and_then(|array| array.try_to().ok()).unwrap_or_default()
    }
    let tangents: PackedFloat32Array = list(arrays, ArrayType::TANGENT);
    let colors: PackedColorArray = list(arrays, ArrayType::COLOR);
    let indices: PackedInt32Array = list(arrays, ArrayType::INDEX);
    let to_bytes = |color: &Color| [color.r8(), color.g8(), color.b8(), color.a8()];
    RawSurface {
        positions: convert::vec3s(&list(arrays, ArrayType::VERTEX)),
        normals: convert::vec3s(&list(arrays, ArrayType::NORMAL)),
        tangents: tangents.as_slice().chunks_exact(4).map(Vec4::from_slice).collect(),
        uvs: convert::vec2s(&list(arrays, ArrayType::TEX_UV)),
        colors: colors.as_slice().iter().map(to_bytes).collect(),
        indices: indices.as_slice().iter().map(|&index| index as u32).collect(),
        ..RawSurface::default()
    }
}
