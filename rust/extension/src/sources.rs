//! The resources that a snapshot was read from.

use godot::classes::object::ConnectFlags;
use godot::classes::{Material, PhysicsMaterial};
use godot::prelude::*;
use splineworks_geometry::{MAX_BODIES, MaterialId, Warnings};

use crate::convert;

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
    /// Each object, and the signal of it that outdates the snapshot.
    watched: Vec<(InstanceId, &'static str)>,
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
        let source = (object, signal);
        if !self.watched.contains(&source) {
            self.watched.push(source);
        }
    }

    /// Connects a spline to these sources in place of those `before`.
    pub fn take_over_from(&self, before: &Self, spline: &Gd<impl Inherits<Object>>) {
        if self.watched == before.watched {
            return;
        }
        let listener = Callable::from_object_method(&spline.clone().upcast(), "_source_changed");
        let only_in = |ours: &Self, theirs: &Self| {
            let sources = ours.watched.iter().filter(|source| !theirs.watched.contains(source));
            sources
                .filter_map(|&(id, signal)| Some((Gd::<Object>::try_from_instance_id(id).ok()?, signal)))
                .collect::<Vec<_>>()
        };
        only_in(before, self).into_iter().for_each(|(mut source, signal)| source.disconnect(signal, &listener));
        // Connections are counted, because the settings and the points may use the same resource.
        for (mut source, signal) in only_in(self, before) {
            source.connect_flags(signal, &listener, ConnectFlags::REFERENCE_COUNTED);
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
