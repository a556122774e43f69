//! Passes what is set on a spline as a `GeometryInstance3D` on to its internal instances.

use godot::classes::{GeometryInstance3D, Material, MeshInstance3D};
use godot::prelude::*;

const SHARED_PROPERTIES: [&str; 17] = [
    "layers",
    "sorting_offset",
    "sorting_use_aabb_center",
    "material_override",
    "material_overlay",
    "transparency",
    "cast_shadow",
    "extra_cull_margin",
    "lod_bias",
    "ignore_occlusion_culling",
    "gi_mode",
    "gi_lightmap_texel_scale",
    "visibility_range_begin",
    "visibility_range_begin_margin",
    "visibility_range_end",
    "visibility_range_end_margin",
    "visibility_range_fade_mode",
];
pub const UNIFORM_PREFIX: &str = "instance_shader_parameters/";
const OVERRIDE_PREFIX: &str = "surface_material_override/";
const MAX_SURFACES: usize = 256;

#[derive(Clone, Default)]
pub struct Appearance {
    /// The engine forgets the override of a surface that does not exist yet, or for a while.
    surface_overrides: Vec<Option<Gd<Material>>>,
    /// By property name. The engine can list only those that a loaded shader declares.
    uniforms: Vec<(StringName, Variant)>,
    pub is_restyled: bool,
}

impl Appearance {
    /// Notes a property that is being set, and says whether other instances need it.
    pub fn note(&mut self, property: &StringName, value: &Variant) -> bool {
        let name = property.to_string();
        if let Some(surface) = name.strip_prefix(OVERRIDE_PREFIX).and_then(|index| index.parse().ok()) {
            self.remember_override(surface, value.try_to().ok());
        } else if name.starts_with(UNIFORM_PREFIX) {
            self.uniforms.retain(|(known, _)| known != property);
            self.uniforms.push((property.clone(), value.clone()));
        } else if !SHARED_PROPERTIES.contains(&name.as_str()) {
            return false;
        }
        self.is_restyled = true;
        true
    }

    fn remember_override(&mut self, surface: usize, material: Option<Gd<Material>>) {
        if (self.surface_overrides.len()..MAX_SURFACES).contains(&surface) && material.is_some() {
            self.surface_overrides.resize(surface + 1, None);
        }
        if let Some(slot) = self.surface_overrides.get_mut(surface) {
            *slot = material;
        }
    }

    pub fn remember_overrides(&mut self, node: &Gd<MeshInstance3D>) {
        for surface in 0..node.get_surface_override_material_count() {
            self.remember_override(surface as usize, node.get_surface_override_material(surface));
        }
    }

    pub fn restore_overrides(&self, node: &mut Gd<MeshInstance3D>) {
        for (material, surface) in self.surface_overrides.iter().zip(0..node.get_surface_override_material_count()) {
            node.set_surface_override_material(surface, material.as_ref());
        }
    }

    /// Everything about how `node` draws, to compare and to apply.
    pub fn read(&self, node: &Gd<MeshInstance3D>) -> DrawSettings {
        let materials = node
            .get_mesh()
            .map(|mesh| (0..mesh.get_surface_count()).map(|surface| mesh.surface_get_material(surface)).collect());
        self.read_for(node, materials.unwrap_or_default())
    }

    /// None if it could not be drawn so together with other splines.
    pub fn read_shared(&self, node: &Gd<MeshInstance3D>) -> Option<DrawSettings> {
        let has_range = node.get_visibility_range_begin() > 0.0 || node.get_visibility_range_end() > 0.0;
        let is_own = has_range
            || node.get_transparency() > 0.0
            || !self.uniforms.is_empty()
            || self.surface_overrides.iter().any(Option::is_some);
        (!is_own).then(|| self.read_for(node, Vec::new()))
    }

    /// How `node` would draw if its own mesh had these materials.
    pub fn read_for(&self, node: &Gd<MeshInstance3D>, materials: Vec<Option<Gd<Material>>>) -> DrawSettings {
        let shared = SHARED_PROPERTIES.iter().map(|&name| (StringName::from(name), node.get(name)));
        let properties = shared.chain(self.uniforms.iter().cloned()).collect();
        let pairs = materials.into_iter().zip(&self.surface_overrides);
        let overrides = pairs.filter_map(|(replaced, material)| Some((replaced, material.clone()?))).collect();
        DrawSettings { properties, overrides }
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct DrawSettings {
    properties: Vec<(StringName, Variant)>,
    /// Chunks number their surfaces differently, so an override goes by the material that it replaces.
    overrides: Vec<(Option<Gd<Material>>, Gd<Material>)>,
}

impl DrawSettings {
    pub fn apply(&self, instance: &Gd<impl Inherits<GeometryInstance3D>>) {
        let mut instance = instance.clone().upcast();
        for (name, value) in &self.properties {
            match name.to_string().strip_prefix(UNIFORM_PREFIX) {
                Some(uniform) => instance.set_instance_shader_parameter(uniform, value),
                None => instance.set(name, value),
            }
        }
        if let Ok(mut instance) = instance.try_cast() {
            self.apply_overrides(&mut instance);
        }
    }

    pub fn apply_overrides(&self, instance: &mut Gd<MeshInstance3D>) {
        let Some(mesh) = instance.get_mesh() else { return };
        for surface in 0..instance.get_surface_override_material_count().min(mesh.get_surface_count()) {
            let replaced = self.overrides.iter().find(|(replaced, _)| *replaced == mesh.surface_get_material(surface));
            instance.set_surface_override_material(surface, replaced.map(|(_, material)| material));
        }
    }
}
