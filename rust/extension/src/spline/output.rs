//! What a spline shows: a mesh and a collision shape for each chunk, refilled in place.

use godot::classes::{ArrayMesh, Engine, MeshInstance3D};
use godot::prelude::*;
use splineworks_geometry::Shown;

use super::appearance::{Appearance, Look};
use super::collision::{Body, BodySettings};
use super::copies::Instances;
use super::hidden::Hidden;
use super::job::Built;
use super::slot::Slot;
use crate::surfaces;

#[derive(Default)]
pub struct Output {
    slots: Vec<Slot>,
    pub appearance: Appearance,
    /// What the hidden instances were last given.
    look: Look,
    body: Option<Body>,
    batches: Instances,
    has_loose_children: bool,
}

impl Output {
    /// A lightmap is dropped if the mesh is replaced after it attaches, so this is done early, once.
    pub fn assign_mesh(&mut self, node: &mut Gd<MeshInstance3D>) {
        self.resize(self.slots.len().max(1));
        let mesh = &self.slots[0].mesh;
        if node.get_mesh().is_none_or(|assigned| assigned.instance_id() != mesh.instance_id()) {
            node.set_mesh(mesh);
        }
    }

    pub fn resize(&mut self, count: usize) {
        for mut slot in self.slots.drain(count.min(self.slots.len())..) {
            surfaces::upload(&mut slot.mesh, &[]);
        }
        for index in self.slots.len()..count {
            let mesh = ArrayMesh::new_gd();
            let instance = (index > 0).then(|| {
                let mut instance = MeshInstance3D::new_alloc();
                instance.set_mesh(&mesh);
                self.look.apply(&instance);
                Hidden::new(instance, &format!("Chunk{index}"))
            });
            self.has_loose_children |= index > 0;
            self.slots.push(Slot::new(mesh, instance));
        }
    }

    pub fn shown(&self) -> Vec<Shown> {
        self.slots.iter().map(|slot| slot.shown).collect()
    }

    /// Draws a build. Its collision, and what the engine works out from a changed mesh, are left to the caller.
    pub fn show(
        &mut self,
        node: &mut Gd<MeshInstance3D>,
        built: &mut Built,
        body: &BodySettings,
        min_chunks: usize,
        streams: bool,
    ) {
        let (chunks, batches) = (built.chunk_count.max(min_chunks), &built.plan.batches);
        self.appearance.remember_overrides(node);
        self.resize(chunks);
        self.assign_mesh(node);
        self.has_loose_children |= !batches.is_empty() || (built.has_collision && self.body.is_none());
        self.batches.show(batches, &self.look);
        self.body = built.has_collision.then(|| {
            let mut kept = self.body.take().unwrap_or_else(Body::new);
            kept.node.get().iter_mut().for_each(|node| body.apply(node));
            kept.set_chunk_count(chunks);
            kept
        });
        for change in built.changes.drain(..) {
            self.slots[change.slot].show(change, streams);
        }
    }

    pub fn update_collision(&mut self) {
        let mut is_changed = false;
        for (index, slot) in self.slots.iter_mut().enumerate() {
            if let Some((chunk, body)) = slot.unsolid.take().zip(self.body.as_ref()) {
                body.set_shape(index, &chunk);
                is_changed = true;
            }
        }
        self.body.iter().filter(|_| is_changed).for_each(Body::show_to_rays);
    }

    /// The meshes that must emit `changed`, which `announced` must follow.
    pub fn announce(&mut self, can_wait: bool) -> Vec<Gd<ArrayMesh>> {
        self.slots.iter_mut().filter_map(|slot| slot.announce(can_wait)).collect()
    }

    pub fn end_streams(&mut self) {
        self.slots.iter_mut().for_each(Slot::end_stream);
    }

    /// Instances learn how many surfaces a mesh has only from its `changed` signal.
    pub fn announced(&mut self, node: &mut Gd<MeshInstance3D>) {
        self.appearance.restore_overrides(node);
        if self.has_instances() && node.get_surface_override_material_count() > 0 {
            self.instances().for_each(|mut instance| self.look.apply_overrides(&mut instance));
        }
    }

    pub fn body_rid(&self) -> Option<Rid> {
        Some(self.body.as_ref()?.node.get()?.get_rid())
    }

    pub fn has_instances(&self) -> bool {
        self.slots.len() > 1 || !self.batches.nodes().is_empty()
    }

    fn instances(&self) -> impl Iterator<Item = Gd<MeshInstance3D>> {
        self.slots.iter().filter_map(|slot| slot.instance.as_ref()?.get())
    }

    /// Brings the hidden children into the tree, looking as the spline does.
    pub fn settle_children(&mut self, node: &Gd<MeshInstance3D>) {
        if self.has_instances() {
            let look = self.appearance.read(node);
            if self.look != look {
                self.instances().for_each(|instance| look.apply(&instance));
                self.batches.nodes().iter().filter_map(Hidden::get).for_each(|batch| look.apply(&batch));
                self.look = look;
            }
        }
        if std::mem::take(&mut self.has_loose_children) {
            for slot in &self.slots {
                slot.instance.iter().for_each(|instance| instance.attach(node));
            }
            self.body.iter().for_each(|body| body.node.attach(node));
            self.batches.nodes().iter().for_each(|batch| batch.attach(node));
        }
        if Engine::singleton().is_editor_hint() {
            self.own_instances(node);
        }
    }

    /// The editor picks, lightmaps and exports only nodes that have an owner. But a scene saves
    /// whatever its root owns, so a spline that is a root owns nothing.
    pub fn own_instances(&self, node: &Gd<MeshInstance3D>) {
        let is_root = node.get_owner().is_none() || !node.get_scene_file_path().is_empty();
        let owner = (!is_root).then(|| node.clone().upcast::<Node>());
        for mut instance in
            self.instances().filter(|instance| instance.get_parent().is_some() && instance.get_owner() != owner)
        {
            instance.set_owner(owner.as_ref());
            instance.update_gizmos();
        }
    }

    /// Vertices and triangles.
    pub fn counts(&self) -> (usize, usize) {
        self.slots
            .iter()
            .fold((0, 0), |(vertices, triangles), slot| (vertices + slot.vertices, triangles + slot.shown.triangles))
    }

    pub fn meshes(&self) -> Vec<Gd<ArrayMesh>> {
        self.slots.iter().filter(|slot| slot.shown.triangles > 0).map(|slot| slot.mesh.clone()).collect()
    }
}
