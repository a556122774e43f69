//! Makes a network of ordinary splines from a map file.

mod assembly;
mod markers;
mod options;
mod probing;
mod style_cache;

use std::sync::Arc;

use assembly::Assembly;
use godot::classes::FileAccess;
use godot::classes::file_access::ModeFlags;
use godot::prelude::*;
use options::Options;
use probing::Probing;
use splineworks_maps::{MAX_BYTES, Map, Watch};
use splineworks_path::{Problem, Result};

use crate::nodes::SplineNetwork;
use crate::properties::Settings;
use crate::workers::{BACKGROUND, Pending};

const PART_BYTES: u64 = 1 << 22;

/// Reads roads and railways from OpenStreetMap, GeoJSON and GPX files.
#[derive(GodotClass)]
#[class(tool, no_init, base = RefCounted)]
struct SplineImporter {
    watch: Arc<Watch>,
    progress: Progress,
}

/// How far an import for the editor has got.
enum Progress {
    Reading(Pending<Option<Result<Map>>>, Options),
    Probing(Box<Map>, Probing, Options),
    Raising(Pending<Option<Result<Map>>>, Options),
    Assembling(Box<Assembly>),
    /// None once the network has been taken.
    Done(Option<Gd<SplineNetwork>>),
    Failed(Problem),
}

#[godot_api]
impl SplineImporter {
    /// A new network, outside the tree, with a `MeshSpline` for each street. Null, with an error that names the cause,
    /// if the file cannot be read.
    ///
    /// The options are `roads`, `railways` (both true), `paths` (false), `origin` (latitude and longitude),
    /// `left_hand_traffic` (as the map says), `collision` (false), `rules` (a `SplineMapRules`), `style` (for every
    /// road) and `terrain` (a node that gives heights). An `origin` that is an array is exact, and a `Vector2` is good
    /// to half a metre. The default is the map's middle, and the network keeps it as metadata.
    #[func]
    fn load_file(path: GString, #[opt(default = Settings::default())] options: Settings) -> Option<Gd<SplineNetwork>> {
        let import = || {
            let (options, bytes) = (Options::read(&options.0, &path)?, bytes_of(&path)?);
            let mut map = splineworks_maps::read(&path.to_string(), &bytes, &options.rules, &Watch::default())?;
            drop(bytes);
            let mut probing = options.terrain.map(|terrain| Probing::new(&map, terrain));
            let ground = probing
                .as_mut()
                .and_then(|probing| std::iter::repeat_with(|| probing.advance()).find_map(Result::transpose));
            map.raise(ground.transpose()?.as_deref(), &Watch::default())?;
            let mut assembly = Assembly::new(map, options);
            Ok(std::iter::repeat_with(|| assembly.advance()).find_map(|network| network))
        };
        import()
            .map_err(|problem: Problem| godot_error!("{}", problem.within(&format!("Cannot import {path}"))))
            .ok()?
    }

    #[func]
    fn _begin(path: GString, options: VarDictionary) -> Gd<Self> {
        let (watch, name) = (Arc::<Watch>::default(), path.to_string());
        let progress = Options::read(&options, &path).and_then(|options| {
            let (bytes, rules, watch) = (bytes_of(&path)?, options.rules.clone(), watch.clone());
            let map = Pending::start(&BACKGROUND, move || Some(splineworks_maps::read(&name, &bytes, &rules, &watch)));
            Ok(Progress::Reading(map, options))
        });
        Gd::from_object(Self { watch, progress: progress.unwrap_or_else(Progress::Failed) })
    }

    /// Returns the fraction that is done, which is 1 only when it is over.
    #[func]
    fn _advance(&mut self) -> f32 {
        self.progress = match std::mem::replace(&mut self.progress, Progress::Done(None)) {
            Progress::Reading(pending, options) if pending.is_done() => match (outcome(pending), options.terrain) {
                (Ok(map), Some(terrain)) => {
                    let probing = Probing::new(&map, terrain);
                    Progress::Probing(map.into(), probing, options)
                }
                (Ok(map), None) => start_raising(map, None, options, self.watch.clone()),
                (Err(problem), _) => Progress::Failed(problem),
            },
            Progress::Probing(map, mut probing, options) => match probing.advance() {
                Ok(None) => Progress::Probing(map, probing, options),
                Ok(ground) => start_raising(*map, ground, options, self.watch.clone()),
                Err(problem) => Progress::Failed(problem),
            },
            Progress::Raising(pending, options) if pending.is_done() => outcome(pending)
                .map_or_else(Progress::Failed, |map| Progress::Assembling(Assembly::new(map, options).into())),
            Progress::Assembling(mut assembly) => match assembly.advance() {
                None => {
                    assembly.join_some();
                    Progress::Assembling(assembly)
                }
                network => Progress::Done(network),
            },
            waiting => waiting,
        };
        match &self.progress {
            Progress::Reading(..) => 0.4 * self.watch.fraction(),
            Progress::Probing(..) => 0.4,
            Progress::Raising(..) => 0.45,
            Progress::Assembling(assembly) => 0.5 + 0.49 * assembly.fraction(),
            Progress::Done(_) | Progress::Failed(_) => 1.0,
        }
    }

    /// The network, or why there is none.
    #[func]
    fn _take(&mut self) -> Variant {
        match &mut self.progress {
            Progress::Done(network) => network.take().to_variant(),
            Progress::Failed(problem) => problem.to_string().to_variant(),
            _ => Variant::nil(),
        }
    }
}

impl Drop for SplineImporter {
    fn drop(&mut self) {
        self.watch.cancel();
    }
}

fn start_raising(mut map: Map, ground: Option<Vec<f64>>, options: Options, watch: Arc<Watch>) -> Progress {
    Progress::Raising(
        Pending::start(&BACKGROUND, move || Some(map.raise(ground.as_deref(), &watch).map(|()| map))),
        options,
    )
}

fn outcome(pending: Pending<Option<Result<Map>>>) -> Result<Map> {
    pending.take().unwrap_or_else(|| Err(Problem::new("it could not be read.")))
}

fn bytes_of(path: &GString) -> Result<Vec<u8>> {
    let Some(mut file) = FileAccess::open(path, ModeFlags::READ) else {
        let cause = godot::global::error_string(FileAccess::get_open_error().ord().into());
        return Err(Problem::new(format!("it cannot be opened ({cause}).")));
    };
    let length = file.get_length();
    if length > MAX_BYTES as u64 {
        return Err(Problem::new(format!("it has over {MAX_BYTES} bytes. Cut out a smaller area.")));
    }
    // In parts, since the engine's own buffer cannot go to another thread, and two whole copies would double the peak.
    let mut bytes = Vec::with_capacity(length as usize);
    for _ in 0..length.div_ceil(PART_BYTES) {
        bytes.extend_from_slice(file.get_buffer(PART_BYTES as i64).as_slice());
    }
    Ok(bytes)
}
