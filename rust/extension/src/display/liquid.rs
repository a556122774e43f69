//! Shows how full one spline is, in a liquid material that many share.
//!
//! The Compatibility renderer has instance uniforms for only 256 nodes. So a spline draws with a copy of the material instead,
//! which only the renderer is told of, and which is therefore never saved.

use std::collections::BTreeMap;

use godot::classes::{Material, MeshInstance3D, RenderingServer, ShaderMaterial};
use godot::prelude::*;

use crate::sources::is_liquid;

/// The property by which a spline has its own level. The engine is not given it, since any such value takes one of the 256.
pub const FILL: &str = "instance_shader_parameters/fill";
/// The size of the shader's array.
const MAX_CURRENTS: usize = 32;

/// Liquid between two distances.
#[derive(Clone, Copy, PartialEq)]
pub struct Current {
    pub from: f64,
    pub to: f64,
    pub speed: f64,
}

#[derive(Default)]
pub struct Liquid {
    pub fill: Option<f32>,
    /// By their source.
    pub currents: BTreeMap<InstanceId, Vec<Current>>,
    /// Each shared material, and the spline's copy.
    copies: Vec<[Gd<ShaderMaterial>; 2]>,
}

impl Liquid {
    pub fn is_set(&self) -> bool {
        self.fill.is_some() || !self.currents.is_empty()
    }

    /// The level, unless a liquid has taken it.
    pub fn fill_for_engine(&self) -> Option<f32> {
        self.fill.filter(|_| self.copies.is_empty())
    }

    /// Whether `draw` has anything to do.
    pub fn is_used(&self) -> bool {
        self.is_set() || !self.copies.is_empty()
    }

    pub fn draw(&mut self, instances: impl Iterator<Item = Gd<MeshInstance3D>>) {
        let (mut server, spare) = (RenderingServer::singleton(), std::mem::take(&mut self.copies));
        for instance in instances {
            let mut drawn_with = |shared: Option<Gd<Material>>, otherwise: Option<Gd<Material>>| {
                let copy = shared.filter(|_| self.is_set()).and_then(|shared| self.copy_of(shared, &spare));
                copy.map(Gd::upcast).or(otherwise).map_or(Rid::Invalid, |material| material.get_rid())
            };
            let (rid, whole) = (instance.get_instance(), instance.get_material_override());
            server.instance_geometry_set_material_override(rid, drawn_with(whole.clone(), whole));
            let surfaces = instance.get_mesh().map_or(0, |mesh| mesh.get_surface_count());
            for surface in 0..surfaces.min(instance.get_surface_override_material_count()) {
                let own = instance.get_surface_override_material(surface);
                server.instance_set_surface_override_material(
                    rid,
                    surface,
                    drawn_with(instance.get_active_material(surface), own),
                );
            }
        }
    }

    /// Gives a plain node copies of its own, which are saved with it.
    pub fn bake(&self, instance: &mut Gd<MeshInstance3D>) {
        let Some(fill) = self.fill else { return };
        let mut level = Self { fill: Some(fill), ..Self::default() };
        let mut copy_of = |shared: Option<Gd<Material>>| level.copy_of(shared?, &[]);
        if let Some(copy) = copy_of(instance.get_material_override()) {
            return instance.set_material_override(&copy);
        }
        for surface in 0..instance.get_surface_override_material_count() {
            if let Some(copy) = copy_of(instance.get_active_material(surface)) {
                instance.set_surface_override_material(surface, &copy);
            }
        }
    }

    /// None if the material is no liquid.
    fn copy_of(&mut self, shared: Gd<Material>, spare: &[[Gd<ShaderMaterial>; 2]]) -> Option<Gd<ShaderMaterial>> {
        let shared = shared.try_cast::<ShaderMaterial>().ok()?;
        if let Some([_, copy]) = self.copies.iter().find(|[known, _]| *known == shared) {
            return Some(copy.clone());
        }
        let mut copy = match spare.iter().find(|[known, _]| *known == shared) {
            Some([_, copy]) => copy.clone(),
            None if is_liquid(&shared) => shared.duplicate_resource(),
            None => return None,
        };
        copy.set_shader_parameter(
            "fill",
            &self.fill.map_or_else(|| shared.get_shader_parameter("fill"), |fill| fill.to_variant()),
        );
        let all = self.currents.values().flatten().take(MAX_CURRENTS);
        let currents: PackedVector3Array =
            all.map(|it| Vector3::new(it.from as f32, it.to as f32, it.speed as f32)).collect();
        let count = if self.currents.is_empty() { -1 } else { currents.len() as i32 };
        copy.set_shader_parameter("current_count", &count.to_variant());
        copy.set_shader_parameter("currents", &currents.to_variant());
        self.copies.push([shared, copy.clone()]);
        Some(copy)
    }
}
