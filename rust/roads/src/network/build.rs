//! The meshes of a network's junctions, a chunk for each.
//!
//! After an edit they are exactly those of a fresh build. A junction whose inputs are the same is not meshed again, and
//! one that comes out the same keeps its chunk, so that the host need not upload it again.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use splineworks_mesh::{Cache, Chunk, Fingerprint, Instances, Update, Workers};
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
    has_overlap: bool,
    blades: Vec<Blade>,
    blades_id: Id,
}

/// A junction that has just been meshed.
struct Meshed<Drawn> {
    build: JunctionBuild,
    chunk: Stage<Drawn>,
    instances: Instances,
}

enum Stage<Drawn> {
    /// The host may have a chunk that is drawn the same.
    Planned(Chunk),
    Drawn(Drawn),
}

#[derive(Clone, Default)]
pub struct NetworkBuild(Vec<JunctionBuild>);

impl NetworkBuild {
    /// `fill` is given each new chunk on the thread that made it, while its vertices are still in the cache.
    pub fn update<Drawn: Send>(
        &mut self,
        Junctions(junctions): &Junctions,
        workers: &Workers,
        fill: impl Fn(Chunk) -> Drawn + Sync,
    ) -> Update<Drawn> {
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

        let draw = |mut chunk: Chunk| {
            chunk.finish(workers);
            fill(chunk)
        };
        let spare_looks: FxHashSet<_> = spare_builds.iter().map(|(_, build)| build.chunk.drawn).collect();
        let stage = |mesh: JunctionMesh| {
            let (build, JunctionMesh { chunk, instances, .. }) = (JunctionBuild::of(&mesh), mesh);
            let is_known = spare_looks.contains(&build.chunk.drawn);
            Meshed { build, instances, chunk: if is_known { Stage::Planned(chunk) } else { Stage::Drawn(draw(chunk)) } }
        };
        let make = |index: usize| {
            let (input_fingerprint, mesh) = junctions[index].1.make(|fingerprint| spare_builds.has(fingerprint));
            (index, input_fingerprint, mesh.map(stage))
        };
        let mut meshed = Vec::new();
        for (index, input_fingerprint, made) in workers.map(missing.clone(), missing.len() > MANY_JUNCTIONS, make) {
            match spare_builds.take(input_fingerprint) {
                Some(build) => self.0[index] = build,
                None => meshed.push((index, input_fingerprint, made.unwrap_or_else(|| stage(JunctionMesh::default())))),
            }
        }

        let mut spare_chunks = Cache::default();
        spare_chunks.extend(spare_builds.iter().map(|(_, build)| (build.chunk.drawn, build.chunk)));
        let mut update = Update::default();
        for (index, input_fingerprint, Meshed { mut build, chunk, instances }) in meshed {
            let spare = spare_chunks.take(build.chunk.drawn);
            let id = spare.map_or_else(Id::unique, |spare| spare.id);
            match (chunk, spare) {
                (Stage::Drawn(drawn), _) => update.new_chunks.push((id, drawn)),
                (Stage::Planned(chunk), None) => update.new_chunks.push((id, draw(chunk))),
                (Stage::Planned(chunk), Some(spare)) if spare.collision != build.chunk.collision => {
                    update.new_collision.push((id, chunk));
                }
                (Stage::Planned(_), Some(_)) => {}
            }
            update.new_instances.extend(build.instances.map(|id| (id, instances)));
            (build.chunk.id, build.input_fingerprint) = (id, input_fingerprint);
            self.0[index] = build;
        }
        for index in missing {
            let (id, junction) = &junctions[index];
            self.0[index].id = *id;
            self.0[index].junction = Some(junction.clone());
        }

        update.chunk_ids = self.0.iter().map(|build| build.chunk.id).collect();
        update.instance_ids = self.0.iter().filter_map(|build| build.instances).collect();
        update.bodies = self.0.iter().fold(0, |bodies, build| bodies | build.bodies);
        update
    }

    /// In the order of their chunks.
    pub fn junctions(&self) -> impl Iterator<Item = &Junction> {
        self.0.iter().filter_map(|build| build.junction.as_deref())
    }

    /// The blades of each junction that has any, with an id that changes when they do.
    pub fn blades(&self) -> impl Iterator<Item = (Id, &[Blade])> {
        self.0.iter().filter(|build| !build.blades.is_empty()).map(|build| (build.blades_id, &build.blades[..]))
    }

    pub fn warnings_by_road(&self) -> impl Iterator<Item = NetworkWarning> {
        self.0.iter().filter(|build| build.has_overlap).flat_map(|build| &build.junction).map(|junction| {
            let [x, y, z] = junction.centre.round().as_ivec3().to_array();
            let cause = format!(
                "one runs over another as they leave their junction at ({x}, {y}, {z}), so its surface is uneven there. Move them apart."
            );
            NetworkWarning::new(junction.roads().map(|road| road.key), Problem::new(cause))
        })
    }
}

impl JunctionBuild {
    /// Its chunk has no id yet.
    fn of(JunctionMesh { chunk, instances, blades, has_overlap }: &JunctionMesh) -> Self {
        Self {
            chunk: ShownChunk {
                id: Id::default(),
                drawn: chunk.drawn_fingerprint(),
                collision: chunk.collision_fingerprint(),
            },
            instances: (!instances.is_empty()).then(Id::unique),
            bodies: chunk.bodies(),
            has_overlap: *has_overlap,
            blades: blades.clone(),
            blades_id: Id::unique(),
            ..Self::default()
        }
    }
}
