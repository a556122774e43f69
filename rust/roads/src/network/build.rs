//! The meshes of a network's junctions, a chunk for each.
//!
//! After an edit they are exactly those of a fresh build. A junction whose inputs are the same is not meshed again, and
//! one that comes out the same keeps its chunk, so that the host need not upload it again.

use std::sync::Arc;

use splineworks_mesh::{Cache, Chunk, Fingerprint, Update, Workers};
use splineworks_path::{Id, Problem, realign};

use super::NetworkWarning;
use crate::junction::{Blade, Junction, JunctionMesh};

/// With this many junctions to mesh, threads are worth waking.
const MANY_JUNCTIONS: usize = 32;

/// A network's junctions at one moment. They can be built on any thread.
pub struct Junctions(pub Vec<(Id, Arc<Junction>)>);

#[derive(Clone, Copy, Default)]
struct ShownChunk {
    id: Id,
    drawn: Fingerprint,
    collision: Fingerprint,
}

#[derive(Clone, Default)]
struct JunctionBuild {
    id: Id,
    junction: Option<Arc<Junction>>,
    /// Of what it was made from.
    input_fingerprint: Fingerprint,
    chunk: ShownChunk,
    instances: Option<Id>,
    /// A bit for each body that it collides in.
    bodies: u64,
    is_plain: bool,
    blades: Vec<Blade>,
    blades_id: Id,
}

#[derive(Clone, Default)]
pub struct NetworkBuild(Vec<JunctionBuild>);

impl NetworkBuild {
    pub fn update(&mut self, Junctions(junctions): &Junctions, workers: &Workers) -> Update {
        let ids: Vec<Id> = junctions.iter().map(|&(id, _)| id).collect();
        let mut missing = Vec::new();
        let mut retired = Vec::new();
        let placeholder = |index, replaced: Option<JunctionBuild>| {
            missing.push(index);
            retired.extend(replaced);
            JunctionBuild::default()
        };
        let unused = realign(&mut self.0, |build| build.id, &ids, placeholder);
        let mut spare_builds = Cache::default();
        spare_builds.extend(retired.into_iter().chain(unused).map(|build| (build.input_fingerprint, build)));

        let make = |index: usize| {
            let (input_fingerprint, made) = junctions[index].1.make(|fingerprint| spare_builds.has(fingerprint));
            (index, input_fingerprint, made.map(|made| (ShownChunk::of(&made.chunk), made)))
        };
        let mut meshed = Vec::new();
        for (index, input_fingerprint, made) in workers.map(missing.clone(), missing.len() > MANY_JUNCTIONS, make) {
            match spare_builds.take(input_fingerprint) {
                Some(build) => self.0[index] = build,
                None => meshed.push((index, input_fingerprint, made.unwrap_or_default())),
            }
        }

        let mut spare_chunks = Cache::default();
        spare_chunks.extend(spare_builds.iter().map(|(_, build)| (build.chunk.drawn, build.chunk)));
        let mut update = Update::default();
        for (index, input_fingerprint, (mut chunk, made)) in meshed {
            let spare = spare_chunks.take(chunk.drawn);
            chunk.id = spare.map_or_else(Id::unique, |spare| spare.id);
            self.0[index] = JunctionBuild { input_fingerprint, ..JunctionBuild::new(made, chunk, spare, &mut update) };
        }
        for index in missing {
            let (id, junction) = &junctions[index];
            self.0[index].id = *id;
            self.0[index].junction = Some(junction.clone());
        }

        update.finish(workers);
        update.chunk_ids = self.0.iter().map(|build| build.chunk.id).collect();
        update.instance_ids = self.0.iter().filter_map(|build| build.instances).collect();
        update.bodies = self.0.iter().fold(0, |bodies, build| bodies | build.bodies);
        update
    }

    /// The blades of each junction that has any, with an id that changes when they do.
    pub fn blades(&self) -> impl Iterator<Item = (Id, &[Blade])> {
        self.0.iter().filter(|build| !build.blades.is_empty()).map(|build| (build.blades_id, &build.blades[..]))
    }

    pub fn warnings_by_road(&self) -> impl Iterator<Item = NetworkWarning> {
        self.0.iter().filter(|build| build.is_plain).flat_map(|build| &build.junction).map(|junction| {
            let [x, y, z] = junction.centre.round().as_ivec3().to_array();
            let cause = format!(
                "one runs over another as they leave their junction at ({x}, {y}, {z}), so it is a plain patch. Move them apart."
            );
            NetworkWarning::new(junction.roads().map(|road| road.key), Problem::new(cause))
        })
    }
}

impl ShownChunk {
    /// It has no id yet.
    fn of(chunk: &Chunk) -> Self {
        Self { id: Id::default(), drawn: chunk.drawn_fingerprint(), collision: chunk.collision_fingerprint() }
    }
}

impl JunctionBuild {
    /// Adds to `update` what the host lacks. It may have a `spare` chunk that is drawn the same.
    fn new(mesh: JunctionMesh, shown: ShownChunk, spare: Option<ShownChunk>, update: &mut Update) -> Self {
        let JunctionMesh { chunk, instances, blades, is_plain } = mesh;
        let mut build =
            Self { chunk: shown, bodies: chunk.bodies(), is_plain, blades, blades_id: Id::unique(), ..Self::default() };
        match spare {
            None => update.new_chunks.push((shown.id, chunk)),
            Some(spare) if spare.collision != shown.collision => update.new_collision.push((shown.id, chunk)),
            Some(_) => {}
        }
        if !instances.is_empty() {
            let id = Id::unique();
            build.instances = Some(id);
            update.new_instances.push((id, instances));
        }
        build
    }
}
