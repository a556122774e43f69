//! The resources that a snapshot was read from.

use godot::classes::{Material, PhysicsMaterial, ShaderMaterial};
use godot::prelude::*;
use splineworks_mesh::MaterialId;
use splineworks_path::Warnings;
use splineworks_path::limits::MAX_BODIES;

use crate::connections::Connection;
use crate::convert;
use crate::slider::Slider;
use crate::workers::locked;

/// What a layer's collision is made of.
#[derive(Clone, Default, PartialEq)]
pub struct Surface {
    pub name: GString,
    pub material: Option<Gd<PhysicsMaterial>>,
    /// Its collision layer and mask, if those are not its node's.
    pub layers: Option<[u32; 2]>,
}

struct WatchedSlider {
    layer: usize,
    slider: Slider,
    edits_when_read: u64,
}

/// The resources that a snapshot depends on, and what was wrong with them.
#[derive(Default)]
pub struct Sources {
    /// Those that outdate the snapshot.
    pub signals: Vec<Connection>,
    sliders: Vec<WatchedSlider>,
    /// Kept alive for as long as the snapshot.
    resources: Vec<Gd<Resource>>,
    pub warnings: Warnings,
    /// The surfaces of the layers that collide in bodies of their own, from body 1 on.
    pub surfaces: Vec<Surface>,
    /// There is no node to hold instances or live scenes.
    pub merges_everything: bool,
    /// One of the materials is a liquid, which needs the vertices' distances.
    pub has_liquid: bool,
}

/// Whether a material's shader is the liquid preset's, or was made from that.
pub fn is_liquid(material: &ShaderMaterial) -> bool {
    material.get_shader().is_some_and(|shader| shader.get_code().contains("uniform int current_count"))
}

impl Sources {
    /// The spline updates when this resource changes.
    pub fn watch(&mut self, resource: &Gd<impl Inherits<Resource>>) {
        let resource = resource.clone().upcast();
        self.watch_signal(resource.instance_id(), "changed");
        self.resources.push(resource);
    }

    pub fn watch_signal(&mut self, object: InstanceId, signal: &'static str) {
        self.connect(Connection { source: object, signal, method: "_source_changed" });
    }

    pub fn watch_slider(&mut self, layer: &Gd<Resource>, number: usize, slider: &Slider) {
        self.connect(Connection { source: layer.instance_id(), signal: "changed", method: "_slider_changed" });
        self.resources.push(layer.clone());
        let edits_when_read = locked(slider).edits;
        self.sliders.push(WatchedSlider { layer: number, slider: slider.clone(), edits_when_read });
    }

    /// Whether the change that a layer is announcing is its slide, and no more.
    pub fn has_only_slid(&self) -> bool {
        self.sliders.iter().any(|watched| locked(&watched.slider).is_moving)
            && self.sliders.iter().all(|watched| locked(&watched.slider).edits == watched.edits_when_read)
    }

    /// The number and the current slide of each layer that has one.
    pub fn slides(&self) -> Vec<splineworks_mesh::Slide> {
        self.sliders
            .iter()
            .map(|watched| splineworks_mesh::Slide { layer: watched.layer, fraction: locked(&watched.slider).slide })
            .collect()
    }

    fn connect(&mut self, connection: Connection) {
        if !self.signals.contains(&connection) {
            self.signals.push(connection);
        }
    }

    /// The number of the body that has this surface. Layers that set none share body 0.
    pub fn body(&mut self, surface: Surface) -> u8 {
        match self.surfaces.iter().position(|known| *known == surface) {
            _ if surface.name.is_empty() && surface.material.is_none() => 0,
            Some(index) => index as u8 + 1,
            None if self.surfaces.len() + 1 < MAX_BODIES => {
                self.surfaces.push(surface);
                self.surfaces.len() as u8
            }
            None => {
                self.warnings
                    .warn(format!("A spline may have {} surfaces. The rest collide with no name.", MAX_BODIES - 1));
                0
            }
        }
    }

    pub fn material(&mut self, material: Option<&Gd<Material>>) -> MaterialId {
        self.resources.extend(material.cloned().map(Gd::upcast));
        self.has_liquid |=
            material.and_then(|it| it.clone().try_cast::<ShaderMaterial>().ok()).is_some_and(|it| is_liquid(&it));
        convert::material_id(material)
    }
}
