//! Makes a network of ordinary splines from a map file.

mod assembly;
mod markers;
mod options;
mod style_cache;

use std::sync::Arc;

use assembly::Assembly;
use godot::classes::FileAccess;
use godot::classes::file_access::ModeFlags;
use godot::prelude::*;
use options::Options;
use splineworks_maps::{MAX_BYTES, Map, Watch};
use splineworks_path::{Problem, Result};

use crate::nodes::SplineNetwork;
use crate::properties::Settings;
use crate::workers::Pending;

/// Reads roads and railways from OpenStreetMap, GeoJSON and GPX files.
#[derive(GodotClass)]
#[class(tool, no_init, base = RefCounted)]
struct SplineImporter {
    watch: Arc<Watch>,
    stage: ImportProgress,
}

/// How far an import for the editor has got.
enum ImportProgress {
    Reading(Pending<Option<Result<Map>>>, Options),
    Assembling(Box<Assembly>),
    Over(Result<Option<Gd<SplineNetwork>>>),
}

#[godot_api]
impl SplineImporter {
    /// A new network, outside the tree, with a `MeshSpline` for each street. Null, with an error that names the cause,
    /// if the file cannot be read.
    ///
    /// The options are `roads`, `railways` (both true), `paths` (false), `origin` (latitude and longitude),
    /// `left_hand_traffic`, `rules` (a `SplineMapRules`), `style` (for every road) and `terrain` (a node that gives heights).
    #[func]
    fn load_file(path: GString, #[opt(default = Settings::default())] options: Settings) -> Option<Gd<SplineNetwork>> {
        let import = || {
            let (options, bytes) = (Options::read(&options.0, &path)?, bytes_of(&path)?);
            let map = splineworks_maps::read(&path.to_string(), &bytes, &options.rules, &Watch::default())?;
            let mut assembly = Assembly::new(map, options)?;
            Ok(std::iter::repeat_with(|| assembly.advance()).find_map(|network| network))
        };
        import()
            .map_err(|problem: Problem| godot_error!("{}", problem.within(&format!("Cannot import {path}"))))
            .ok()?
    }

    #[func]
    fn _begin(path: GString, options: VarDictionary) -> Gd<Self> {
        let (watch, name) = (Arc::<Watch>::default(), path.to_string());
        let stage = Options::read(&options, &path).and_then(|options| {
            let (bytes, rules, watch) = (bytes_of(&path)?, options.rules.clone(), watch.clone());
            Ok(ImportProgress::Reading(
                Pending::start(move || Some(splineworks_maps::read(&name, &bytes, &rules, &watch))),
                options,
            ))
        });
        Gd::from_object(Self { watch, stage: stage.unwrap_or_else(|problem| ImportProgress::Over(Err(problem))) })
    }

    /// Returns the fraction that is done, which is 1 only when it is over.
    #[func]
    fn _advance(&mut self) -> f32 {
        self.stage = match std::mem::replace(&mut self.stage, ImportProgress::Over(Ok(None))) {
            ImportProgress::Reading(pending, options) if pending.is_done() => {
                let map = pending.take().unwrap_or_else(|| Err(Problem::new("it could not be read.")));
                let assembly = map.and_then(|map| Assembly::new(map, options));
                assembly.map_or_else(
                    |problem| ImportProgress::Over(Err(problem)),
                    |it| ImportProgress::Assembling(it.into()),
                )
            }
            ImportProgress::Assembling(mut assembly) => {
                assembly.advance().map_or(ImportProgress::Assembling(assembly), |it| ImportProgress::Over(Ok(Some(it))))
            }
            waiting => waiting,
        };
        match &self.stage {
            ImportProgress::Reading(..) => 0.5 * self.watch.fraction(),
            ImportProgress::Assembling(assembly) => 0.5 + 0.49 * assembly.fraction(),
            ImportProgress::Over(_) => 1.0,
        }
    }

    /// The network, or why there is none.
    #[func]
    fn _take(&mut self) -> Variant {
        match &mut self.stage {
            ImportProgress::Over(Ok(network)) => network.take().to_variant(),
            ImportProgress::Over(Err(problem)) => problem.to_string().to_variant(),
            _ => Variant::nil(),
        }
    }
}

impl Drop for SplineImporter {
    fn drop(&mut self) {
        self.watch.cancel();
    }
}

fn bytes_of(path: &GString) -> Result<Vec<u8>> {
    let missing = || {
        Problem::new(format!(
            "it cannot be opened ({}).",
            godot::global::error_string(FileAccess::get_open_error().ord().into())
        ))
    };
    let mut file = FileAccess::open(path, ModeFlags::READ).ok_or_else(missing)?;
    match file.get_length() {
        length if length > MAX_BYTES as u64 => {
            Err(Problem::new(format!("it has over {MAX_BYTES} bytes. Cut out a smaller area.")))
        }
        length => Ok(file.get_buffer(length as i64).to_vec()),
    }
}
