//! A spline that is edited, as a host would keep one.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use splineworks_layers::Style;
use splineworks_mesh::{Attachments, Build, Chunk, Options, Plan, Recipe};
use splineworks_path::{ControlPoints, Division, Id, SegmentedPath};

use crate::checker::WORKERS;
use crate::roads::hills;

pub fn independent(chunk_length: f64) -> Options {
    Options { division: Division { chunk_length, is_independent: true }, ..Options::default() }
}

#[derive(Clone)]
pub struct Live {
    pub recipe: Arc<dyn Recipe>,
    pub options: Options,
    pub attachments: Attachments,
    /// With one, the spline lies on hills.
    pub draped: Option<Style>,
    pub air: SegmentedPath,
    pub spline_path: SegmentedPath,
    pub build: Build,
    pub chunks: Vec<(Id, Chunk)>,
}

impl Live {
    pub fn new(recipe: impl Recipe + 'static, options: Options) -> Self {
        let (attachments, draped, air, spline_path, build, chunks) = Default::default();
        Self { recipe: Arc::new(recipe), options, attachments, draped, air, spline_path, build, chunks }
    }

    /// The same spline with no history.
    pub fn fresh(&self, points: &ControlPoints) -> Self {
        let (air, spline_path, build, chunks) = Default::default();
        let mut fresh = Self { air, spline_path, build, chunks, ..self.clone() };
        fresh.show(points);
        fresh
    }

    /// Returns how many chunks were made again.
    pub fn show(&mut self, points: &ControlPoints) -> usize {
        let Options { division, limits, .. } = self.options;
        self.air.update(points.clone().into(), |warnings| self.recipe.rules(points, warnings), division, &limits);
        match &self.draped {
            None => self.spline_path = self.air.clone(),
            Some(style) => assert!(self.spline_path.probe(
                &self.air,
                |path| style.probe_count(path),
                |path| {
                    let rise = |&probe: &Vec3| 0.3 * hills(probe) - probe.y;
                    style.drape(path, |grid, _| {
                        Some((Vec3::Y, grid.probes(glam::Affine3A::IDENTITY).iter().map(rise).collect()))
                    })
                }
            )),
        }
        let update = self.build.update(&self.spline_path, &self.recipe, &self.attachments, &self.options, &WORKERS);
        let made = update.new_chunks.len();
        let mut known: HashMap<Id, Chunk> = self.chunks.drain(..).chain(update.new_chunks).collect();
        self.chunks = update.chunk_ids.into_iter().map(|id| (id, known.remove(&id).unwrap())).collect();
        made
    }

    pub fn plan(&self) -> Plan {
        let mut plan = Plan::default();
        plan.chunks = self.chunks.iter().map(|(_, chunk)| chunk.clone()).collect();
        plan.placements = self.build.placements().collect();
        plan.warnings = self.spline_path.warnings();
        plan.warnings.extend(&self.build.problems());
        plan
    }

    #[track_caller]
    pub fn assert_same(&self, other: &Self) {
        let [ours, theirs] = [self.plan(), other.plan()];
        let prints = |plan: &Plan| plan.chunks.iter().map(Chunk::fingerprint).collect::<Vec<_>>();
        assert_eq!(prints(&ours), prints(&theirs));
        // How far a refused plan got depends on what was kept, and so does the least number that it gives.
        let causes = |plan: &Plan| {
            let text = format!("{:?}", plan.warnings);
            if text.contains("needs at least") { text.replace(|it: char| it.is_ascii_digit(), "") } else { text }
        };
        assert_eq!((&ours.placements, causes(&ours)), (&theirs.placements, causes(&theirs)));
        assert_eq!(self.spline_path.length(), other.spline_path.length());
    }

    /// As the engine would draw them.
    pub fn skinned(&self, bones: &[Affine3A]) -> Vec<Vec3> {
        let mut positions = Vec::new();
        for surface in &self.chunks[0].1.surfaces {
            assert_eq!(surface.skin.vertices.len(), surface.layout.vertices);
            positions.extend(surface.plain_mesh().vertices.iter().zip(&surface.skin.vertices).map(|(vertex, skin)| {
                let moved = |slot: usize| {
                    bones[usize::from(skin[slot])].transform_point3(vertex.position) * f32::from(skin[4 + slot])
                };
                (0..4).map(moved).sum::<Vec3>() / 65535.0
            }));
        }
        positions
    }
}
