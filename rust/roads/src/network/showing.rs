//! The meshes of a network's junctions, a chunk for each. As on a spline, one that comes out the same is kept.

use std::sync::Arc;

use splineworks_mesh::{Cache, Fingerprint, Update, Workers};
use splineworks_path::{Id, Problem, realign};

use super::Trouble;
use crate::junction::{Blade, Junction, Made};

/// With this many junctions to make, threads are worth waking.
const MANY: usize = 32;

/// A network's junctions at one moment. They can be built on any thread.
pub struct Junctions(pub Vec<(Id, Arc<Junction>)>);

#[derive(Clone, Default)]
struct JunctionBuild {
    id: Id,
    junction: Option<Arc<Junction>>,
    fingerprint: Fingerprint,
    body_fingerprint: Fingerprint,
    chunk: Id,
    instances: Option<Id>,
    bodies: u64,
    is_plain: bool,
    blades: Vec<Blade>,
}

impl JunctionBuild {
    /// Adds its chunk and its instances to the update.
    fn new(fingerprint: Fingerprint, Made { chunk, instances, blades, is_plain }: Made, update: &mut Update) -> Self {
        let mut build =
            Self { fingerprint, chunk: Id::unique(), bodies: chunk.bodies(), is_plain, blades, ..Self::default() };
        update.new_chunks.push((build.chunk, chunk));
        if !instances.is_empty() {
            update.new_instances.push((*build.instances.insert(Id::unique()), instances));
        }
        build
    }
}

#[derive(Clone, Default)]
pub struct NetworkBuild(Vec<JunctionBuild>);

impl NetworkBuild {
    pub fn update(&mut self, Junctions(junctions): &Junctions, workers: &Workers) -> Update {
        let (ids, mut new, mut old) = (junctions.iter().map(|each| each.0).collect::<Vec<_>>(), Vec::new(), Vec::new());
        let unused = realign(
            &mut self.0,
            |shown| shown.id,
            &ids,
            |index, spare| {
                new.push(index);
                old.extend(spare);
                JunctionBuild::default()
            },
        );
        let mut kept = Cache::default();
        kept.extend(old.into_iter().chain(unused).map(|it| (it.fingerprint, it)));
        let make = |index: usize| {
            let junction = &junctions[index].1;
            let has_same_bodies = |kept: &JunctionBuild| kept.body_fingerprint == junction.body_fingerprint();
            (index, junction.make(|fingerprint| kept.get(fingerprint).is_some_and(has_same_bodies)))
        };
        let (is_many, mut update) = (new.len() > MANY, Update::default());
        for (index, (fingerprint, made)) in workers.map(new, is_many, make) {
            let (id, junction) = &junctions[index];
            let shown = match (kept.take(fingerprint), made) {
                (Some(shown), None) => shown,
                (Some(shown), Some(Made { chunk, .. })) => {
                    let bodies = chunk.bodies();
                    update.new_collision.push((shown.chunk, chunk));
                    JunctionBuild { bodies, ..shown }
                }
                (None, made) => JunctionBuild::new(fingerprint, made.unwrap_or_default(), &mut update),
            };
            self.0[index] = JunctionBuild {
                id: *id,
                junction: Some(junction.clone()),
                body_fingerprint: junction.body_fingerprint(),
                ..shown
            };
        }
        update.finish(workers);
        update.chunk_ids = self.0.iter().map(|shown| shown.chunk).collect();
        update.copy_ids = self.0.iter().filter_map(|shown| shown.instances).collect();
        update.bodies = self.0.iter().fold(0, |bodies, shown| bodies | shown.bodies);
        update
    }

    /// Those of each junction that has any, with an id that changes when they do.
    pub fn blades(&self) -> impl Iterator<Item = (Id, &[Blade])> {
        self.0.iter().filter(|shown| !shown.blades.is_empty()).map(|shown| (shown.chunk, &shown.blades[..]))
    }

    pub fn troubles(&self) -> impl Iterator<Item = Trouble> {
        self.0.iter().filter(|shown| shown.is_plain).flat_map(|shown| &shown.junction).map(|junction| {
            let [x, y, z] = junction.centre.round().as_ivec3().to_array();
            let cause = format!(
                "one runs over another as they leave their junction at ({x}, {y}, {z}), so it is a plain patch. Move them apart."
            );
            Trouble::new(junction.roads().map(|road| road.key), Problem::new(cause))
        })
    }
}
