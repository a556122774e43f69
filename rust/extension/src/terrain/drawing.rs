//! Shows a height map that draws nothing itself.

use std::cell::RefCell;

use godot::classes::{Material, MeshInstance3D};
use godot::prelude::*;
use splineworks_path::Problem;
use splineworks_scheduler::Publish;
use splineworks_terrain::TerrainMesher;

use crate::adapters::EngineTerrain;
use crate::convert::{material_id, transform};
use crate::display::{BodySettings, Display, FilledChunk, Pace};
use crate::internal::{self, InternalChild};
use crate::settings;
use crate::workers::POOL;

struct DrawnGround {
    holder: InternalChild<MeshInstance3D>,
    display: Display,
    mesher: TerrainMesher,
    problem: Option<Problem>,
}

#[derive(Default)]
pub struct Drawing(RefCell<Option<DrawnGround>>);

impl Drawing {
    pub fn show(&self, parent: &Gd<Node3D>, subject: Option<(Box<dyn EngineTerrain>, Gd<Material>)>) {
        let old = self.0.take().filter(|shown| shown.holder.get().is_some());
        let Some((terrain, material)) = subject else { return };
        let mut shown = old.unwrap_or_else(|| {
            let holder = InternalChild::new(MeshInstance3D::new_alloc(), "Ground");
            DrawnGround { holder, display: Display::default(), mesher: TerrainMesher::default(), problem: None }
        });
        let Some(mut holder) = shown.holder.get() else { return };
        let update = shown.mesher.update(&*terrain, material_id(Some(&material)), &settings::limits(), &POOL);
        shown.problem = update.as_ref().err().cloned();
        holder.set_as_top_level(true);
        holder.set_transform(transform(terrain.grid().to_world));
        shown.display.show(
            &mut holder,
            update.unwrap_or_default().filled(FilledChunk::of_all),
            &BodySettings::default(),
            1,
            Pace::AtOnce,
        );
        shown.display.publish(&mut holder, Publish::All);
        shown.display.attach(&holder);
        self.0.replace(Some(shown));
        internal::attach(holder.instance_id(), parent.instance_id_unchecked());
    }

    pub fn problem(&self) -> Option<Problem> {
        self.0.borrow().as_ref()?.problem.clone()
    }

    pub fn release(&self) {
        self.0.take();
    }
}
