//! The Godot side of Splineworks: nodes, resources, and the hand-over of meshes. It computes no geometry.

mod adapters;
#[cfg(target_os = "linux")]
mod allocator;
mod announced;
mod builds;
mod connections;
mod control;
mod convert;
mod display;
mod editor;
mod entry;
mod filling;
mod help;
mod importer;
mod inspected;
mod internal;
mod mesher;
mod models;
mod network;
mod nodes;
mod physics;
mod pipes;
mod properties;
mod quiet;
mod resources;
mod saves;
mod schedule;
mod settings;
mod slider;
mod sources;
mod spline;
mod stamps;
mod surfaces;
mod terrain;
mod workers;
mod world;

use godot::init::InitStage;
use godot::prelude::*;

struct Splineworks;

// SAFETY: the trait asks that scripts and the engine respect Rust's rules for the objects that
// they share with us. Splines are used from one thread at a time, as all nodes are.
#[gdextension]
unsafe impl ExtensionLibrary for Splineworks {
    fn on_stage_init(stage: InitStage) {
        match stage {
            InitStage::Scene => {
                settings::register();
                nodes::frame_loop::start();
                saves::watch_saves();
            }
            InitStage::Editor => help::name_keyword_properties(),
            _ => {}
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            workers::stop();
            nodes::frame_loop::stop();
            saves::stop_watching_saves();
            models::forget_all();
            resources::paints::forget_all();
            surfaces::spares::forget_all();
        }
    }
}
