//! The resources that a snapshot was read from.

use godot::classes::Material;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use splineworks_geometry::{MaterialId, Warnings};

use crate::convert;

/// The resources that a snapshot depends on, and what was wrong with them.
#[derive(Default)]
pub struct Sources {
    /// Each object, and the signal of it that outdates the snapshot.
    watched: Vec<(InstanceId, &'static str)>,
    /// Kept alive for as long as the snapshot.
    resources: Vec<Gd<Resource>>,
    pub warnings: Warnings,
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

    pub fn material(&mut self, material: Option<&Gd<Material>>) -> MaterialId {
        self.resources.extend(material.cloned().map(Gd::upcast));
        convert::material_id(material)
    }
}
