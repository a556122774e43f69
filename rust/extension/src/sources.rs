//! The resources that a snapshot was read from.

use godot::classes::object::ConnectFlags;
use godot::classes::{Material, PhysicsMaterial};
use godot::prelude::*;
use splineworks_mesh::MaterialId;
use splineworks_path::Warnings;
use splineworks_path::limits::MAX_BODIES;

use crate::convert;
use crate::slider::Slider;

/// What a layer's collision is made of.
#[derive(Clone, Default, PartialEq)]
pub struct Surface {
    pub name: GString,
    pub material: Option<Gd<PhysicsMaterial>>,
    /// Its collision layer and mask, if those are not its node's.
    pub layers: Option<[u32; 2]>,
}

/// The resources that a snapshot depends on, and what was wrong with them.
#[derive(Default)]
pub struct Sources {
    /// Each object, the signal of it that outdates the snapshot, and the spline's method for that.
    watched: Vec<(InstanceId, [&'static str; 2])>,
    /// Each with the number of its layer, and its count of edits when it was read.
    sliders: Vec<(usize, Slider, u64)>,
    /// Kept alive for as long as the snapshot.
    resources: Vec<Gd<Resource>>,
    pub warnings: Warnings,
    /// Those of the layers that collide in bodies of their own, from body 1 on.
    pub surfaces: Vec<Surface>,
    /// There is no node to hold instances or live scenes.
    pub merges_everything: bool,
}

impl Sources {
    /// The spline updates when this resource changes.
    pub fn watch(&mut self, resource: &Gd<impl Inherits<Resource>>) {
        let resource = resource.clone().upcast();
        self.watch_signal(resource.instance_id(), "changed");
        self.resources.push(resource);
    }

    pub fn watch_signal(&mut self, object: InstanceId, signal: &'static str) {
        self.connect((object, [signal, "_source_changed"]));
    }

    pub fn watch_slider(&mut self, layer: &Gd<Resource>, number: usize, slider: &Slider) {
        self.connect((layer.instance_id(), ["changed", "_slider_changed"]));
        self.resources.push(layer.clone());
        self.sliders.push((number, slider.clone(), slider.get().edits));
    }

    /// Whether the change that a layer is announcing is its slide, and no more.
    pub fn has_only_slid(&self) -> bool {
        self.sliders.iter().any(|(_, slider, _)| slider.get().is_moving)
            && self.sliders.iter().all(|(_, slider, edits)| slider.get().edits == *edits)
    }

    /// As they are now.
    pub fn slides(&self) -> Vec<(usize, f64)> {
        self.sliders.iter().map(|(layer, slider, _)| (*layer, slider.get().slide)).collect()
    }

    fn connect(&mut self, source: (InstanceId, [&'static str; 2])) {
        if !self.watched.contains(&source) {
            self.watched.push(source);
        }
    }

    /// Connects a spline to these sources in place of those `before`.
    pub fn take_over_from(&self, before: &Self, spline: &Gd<impl Inherits<Object>>) {
        if self.watched == before.watched {
            return;
        }
        let listener = |method| Callable::from_object_method(&spline.clone().upcast(), method);
        let only_in = |ours: &Self, theirs: &Self| {
            let sources = ours.watched.iter().filter(|source| !theirs.watched.contains(source));
            sources
                .filter_map(|&(id, signal)| Some((Gd::<Object>::try_from_instance_id(id).ok()?, signal)))
                .collect::<Vec<_>>()
        };
        only_in(before, self)
            .into_iter()
            .for_each(|(mut source, [signal, method])| source.disconnect(signal, &listener(method)));
        // Connections are counted, because the settings and the points may use the same resource.
        for (mut source, [signal, method]) in only_in(self, before) {
            source.connect_flags(signal, &listener(method), ConnectFlags::REFERENCE_COUNTED);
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
                    .say(format!("A spline may have {} surfaces. The rest collide with no name.", MAX_BODIES - 1));
                0
            }
        }
    }

    pub fn material(&mut self, material: Option<&Gd<Material>>) -> MaterialId {
        self.resources.extend(material.cloned().map(Gd::upcast));
        convert::material_id(material)
    }
}
