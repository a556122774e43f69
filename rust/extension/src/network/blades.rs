//! Shows the blades of a network's turnouts, and swings them.

use std::cell::RefCell;

use godot::classes::{MeshInstance3D, Tween};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use splineworks_path::Id;
use splineworks_roads::{Blade, NetworkBuild};
use splineworks_traffic::Traffic;

use crate::convert::vector3;
use crate::internal::{self, InternalChild};
use crate::surfaces;

const SWING_SECONDS: f64 = 0.4;

struct BladeNode {
    blade: Blade,
    node: InternalChild<MeshInstance3D>,
    angle: f32,
    swing: Option<Gd<Tween>>,
}

/// By the junction that they are in.
#[derive(Default)]
pub struct Blades(RefCell<FxHashMap<Id, Vec<BladeNode>>>);

fn angle(blade: &Blade, traffic: &Traffic) -> f32 {
    if blade.closed_for.contains(&traffic.lie(blade.usual).unwrap_or(blade.usual)) { 0.0 } else { blade.open_angle }
}

pub fn node_of(blade: &Blade, traffic: &Traffic) -> Gd<MeshInstance3D> {
    let mut node = MeshInstance3D::new_alloc();
    node.set_mesh(&surfaces::mesh_of(&blade.chunk));
    node.set_position(vector3(blade.heel));
    node.set_rotation(Vector3::UP * angle(blade, traffic));
    node
}

fn named(node: Gd<MeshInstance3D>) -> InternalChild<MeshInstance3D> {
    let name = format!("Blade{}", node.instance_id());
    InternalChild::new(node, &name)
}

impl Blades {
    pub fn show(&self, build: &NetworkBuild, traffic: &Traffic) {
        let mut old = self.0.take();
        let shown = |blade: &Blade| BladeNode {
            node: named(node_of(blade, traffic)),
            blade: blade.clone(),
            angle: angle(blade, traffic),
            swing: None,
        };
        let junction =
            |(id, blades): (Id, &[Blade])| (id, old.remove(&id).unwrap_or_else(|| blades.iter().map(shown).collect()));
        self.0.replace(build.blades().map(junction).collect());
    }

    pub fn attach(&self, parent: InstanceId) {
        let nodes: Vec<InstanceId> = self.0.borrow().values().flatten().map(|shown| shown.node.id()).collect();
        nodes.into_iter().for_each(|node| internal::attach(node, parent));
    }

    pub fn follow(&self, traffic: &Traffic) {
        for shown in self.0.borrow_mut().values_mut().flatten() {
            let angle = angle(&shown.blade, traffic);
            let Some(mut node) = shown.node.get() else { continue };
            if shown.angle == angle {
                continue;
            }
            shown.angle = angle;
            if let Some(swing) = &mut shown.swing {
                swing.kill();
            }
            shown.swing = if node.is_inside_tree() { node.create_tween() } else { None };
            match &mut shown.swing {
                Some(swing) => _ = swing.tween_property(&node, "rotation:y", &angle.to_variant(), SWING_SECONDS),
                None => node.set_rotation(Vector3::UP * angle),
            }
        }
    }

    pub fn release(&self) {
        self.0.take();
    }
}
