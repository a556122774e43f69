//! The meshes of a network's junctions, a chunk for each.
//!
//! After an edit they are exactly those of a fresh build. A junction whose inputs are the same is not meshed again, and
//! one that comes out the same keeps its chunk, so that the host need not upload it again.

use std::sync::Arc;

use splineworks_mesh::{Cache, Fingerprint, Update, Workers};
use splineworks_path::{Id, Problem, realign};

use super::Trouble;
use crate::junction::{Blade, Junction, JunctionMesh};

/// With this many junctions to mesh, threads are worth waking.
const MANY_JUNCTIONS: usize = 32;

/// A network's junctions at one moment. They can be built on any thread.
pub struct Junctions(pub Vec<(Id, Arc<Junction>)>);

#[derive(Clone, Default)]
struct JunctionBuild {
    id: Id,
    junction: Option<Arc<Junction>>,
    /// Of what it was made from.
    input_fingerprint: Fingerprint,
    chunk_fingerprint: Fingerprint,
    chunk: Id,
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
            (index, input_fingerprint, made.map(|made| (made.chunk.fingerprint(), made)))
        };
        let mut meshed = Vec::new();
        for (index, input_fingerprint, made) in workers.map(missing.clone(), missing.len() > MANY_JUNCTIONS, make) {
            match spare_builds.take(input_fingerprint) {
                Some(build) => self.0[index] = build,
                None => meshed.push((index, input_fingerprint, made.unwrap_or_default())),
            }
        }

        let mut spare_chunks = Cache::default();
        spare_chunks.extend(spare_builds.iter().map(|(_, build)| (build.chunk_fingerprint, build.chunk)));
        let mut update = Update::default();
        for (index, input_fingerprint, (chunk_fingerprint, made)) in meshed {
            let build = JunctionBuild::new(made, spare_chunks.take(chunk_fingerprint), &mut update);
            self.0[index] = JunctionBuild { input_fingerprint, chunk_fingerprint, ..build };
        }
        for index in missing {
            let (id, junction) = &junctions[index];
            self.0[index].id = *id;
            self.0[index].junction = Some(junction.clone());
        }

        update.finish(workers);
        update.chunk_ids = self.0.iter().map(|build| build.chunk).collect();
        update.copy_ids = self.0.iter().filter_map(|build| build.instances).collect();
        update.bodies = self.0.iter().fold(0, |bodies, build| bodies | build.bodies);
        update
    }

    /// The blades of each junction that has any, with an id that changes when they do.
    pub fn blades(&self) -> impl Iterator<Item = (Id, &[Blade])> {
        self.0.iter().filter(|build| !build.blades.is_empty()).map(|build| (build.blades_id, &build.blades[..]))
    }

    pub fn troubles(&self) -> impl Iterator<Item = Trouble> {
        self.0.iter().filter(|build| build.is_plain).flat_map(|build| &build.junction).map(|junction| {
            let [x, y, z] = junction.centre.round().as_ivec3().to_array();
            let cause = format!(
                "one runs over another as they leave their junction at ({x}, {y}, {z}), so it is a plain patch. Move them apart."
            );
            Trouble::new(junction.roads().map(|road| road.key), Problem::new(cause))
        })
    }
}

impl JunctionBuild {
    /// Adds to `update` what the host lacks. It may have the `same_chunk` already.
    fn new(
        JunctionMesh { chunk, instances, blades, is_plain }: JunctionMesh,
        same_chunk: Option<Id>,
        update: &mut Update,
    ) -> Self {
        let mut build = Self { bodies: chunk.bodies(), is_plain, blades, blades_id: Id::unique(), ..Self::default() };
        build.chunk = same_chunk.unwrap_or_else(Id::unique);
        if same_chunk.is_none() {
            update.new_chunks.push((build.chunk, chunk));
        }
        if !instances.is_empty() {
            let id = Id::unique();
            build.instances = Some(id);
            update.new_instances.push((id, instances));
        }
        build
    }
}
