//! Incremental rebuilding of a spline's mesh.
//!
//! A segment whose inputs are unchanged is not planned again. Where a segment is planned again, a chunk whose plan is
//! unchanged is not filled again.

use std::sync::Arc;

use glam::Affine3A;
use splineworks_path::limits::check_scenes;
use splineworks_path::{ControlPoints, Id, Path, Problem, Result, Segment, SegmentedPath, Warnings, realign};

use crate::attachments::{Attachments, Slide};
use crate::cache::{Cache, Content, Fingerprint};
use crate::output::{Chunk, Extent, Instances, MAX_SLIDE, Options, Placement, Plan, Planner, Position, Rig};
use crate::recipe::Recipe;
use crate::workers::Workers;

/// Fingerprinting more chunks than this is worth waking threads for.
const MANY_CHUNKS: usize = 64;

/// All that the plan of a segment depends on, besides the recipe, the options and its extents.
#[derive(Clone, Default, PartialEq)]
struct Inputs {
    geometry: Id,
    next: Option<Id>,
    has_previous: bool,
    /// No earlier segment has a chunk. A host may draw the spline's first chunk differently from the rest.
    is_first: bool,
    attachments: Option<Arc<Attachments>>,
    /// None unless vertices store their distance along the spline.
    distances: Option<WrittenDistances>,
}

/// What the distances in a segment's vertices depend on.
#[derive(Clone, Copy, PartialEq)]
struct WrittenDistances {
    segment_start: f64,
    spline_length: f64,
}

#[derive(Clone, Copy)]
struct ShownChunk {
    id: Id,
    /// None for a spline's only chunk, which changes with nearly every edit.
    fingerprint: Option<Fingerprint>,
}

struct PlannedChunk {
    /// An index into `Build::segments`.
    segment: usize,
    chunk: Chunk,
}

/// The result of planning the changed segments.
struct Planned {
    chunks: Vec<PlannedChunk>,
    /// The chunks that the changed and the removed segments had before.
    replaced: Vec<ShownChunk>,
    /// Of all the segments.
    collision_triangles: usize,
}

/// What is kept of one segment's plan.
#[derive(Clone, Default)]
struct SegmentBuild {
    inputs: Inputs,
    extents: Vec<Extent>,
    chunks: Vec<ShownChunk>,
    instances: Option<Id>,
    placements: Arc<Vec<Placement>>,
    problems: Warnings,
    rig: Option<Arc<Rig>>,
    triangles: usize,
    scenes: usize,
    collision_triangles: usize,
    bodies: u64,
    /// The distance along the spline at which the segment starts.
    start: f64,
    /// Added to a distance on the segment's path, gives the distance from the segment's start.
    offset: f64,
    /// The spline's index for the first point of the segment's window.
    first_point: isize,
}

/// What a spline shows, kept from one edit to the next.
#[derive(Clone, Default)]
pub struct Build {
    planned_by: Option<(Fingerprint, Options)>,
    segments: Vec<SegmentBuild>,
    /// The control points of the rest pose, if there is a rig.
    rest: Option<Arc<ControlPoints>>,
    /// The path that the rig has been posed on since.
    posed_on: Option<Arc<Path>>,
    point_count: usize,
    refusal: Option<Problem>,
}

/// The ids of all that a build shows, in order along the path, and the contents of those that are new. A host
/// has its own kind of `Drawn` chunk, with the buffers filled.
pub struct Update<Drawn = Chunk> {
    pub chunk_ids: Vec<Id>,
    pub new_chunks: Vec<(Id, Drawn)>,
    /// For chunks that are drawn as before, but collide in other bodies. Only their solids count.
    pub new_collision: Vec<(Id, Chunk)>,
    /// The ids of the instances.
    pub instance_ids: Vec<Id>,
    pub new_instances: Vec<(Id, Instances)>,
    /// A bit for each body that has collision.
    pub bodies: u64,
}

impl<Drawn> Default for Update<Drawn> {
    fn default() -> Self {
        let (chunk_ids, new_chunks, new_collision, instance_ids, new_instances, bodies) = Default::default();
        Self { chunk_ids, new_chunks, new_collision, instance_ids, new_instances, bodies }
    }
}

impl Update {
    /// `fill` is given all the new chunks, and returns one for each.
    pub fn filled<Drawn>(self, fill: impl FnOnce(Vec<Chunk>) -> Vec<Drawn>) -> Update<Drawn> {
        let Self { chunk_ids, new_chunks, new_collision, instance_ids, new_instances, bodies } = self;
        let (ids, chunks): (Vec<Id>, _) = new_chunks.into_iter().unzip();
        let new_chunks = ids.into_iter().zip(fill(chunks)).collect();
        Update { chunk_ids, new_chunks, new_collision, instance_ids, new_instances, bodies }
    }

    /// Runs [`Chunk::finish`] on each new chunk.
    pub fn finish(&mut self, workers: &Workers) {
        let is_costly = self.new_chunks.iter().any(|(_, chunk)| chunk.is_unfinished());
        workers.map(self.new_chunks.iter_mut().collect(), is_costly, |(_, chunk)| chunk.finish(workers));
    }
}

impl Build {
    /// Brings the build up to date. The result shows the same as a fresh build would, whatever came before.
    pub fn update(
        &mut self,
        spline_path: &SegmentedPath,
        recipe: &Arc<dyn Recipe>,
        attachments: &Attachments,
        options: &Options,
        workers: &Workers,
    ) -> Update {
        let mut update = Update::default();
        let Planned { chunks: planned, replaced, collision_triangles } =
            match self.plan(spline_path, recipe, attachments, options, &mut update) {
                Ok(planned) => planned,
                Err(refusal) => {
                    *self = Self { refusal: Some(refusal), ..Self::default() };
                    return Update::default();
                }
            };
        if let Err(refusal) = options.limits.check_collision(collision_triangles) {
            *self = Self::default();
            let update =
                self.update(spline_path, recipe, attachments, &Options { collision: false, ..*options }, workers);
            self.refusal = Some(refusal);
            return update;
        }
        self.rest = if self.rig().is_some() { Some(spline_path.points.clone()) } else { None };
        let is_many = planned.len() > MANY_CHUNKS;
        let is_alone = self.segments.len() == 1 && planned.len() == 1;
        let fingerprints =
            workers.map(planned.iter().collect(), is_many, |each| (!is_alone).then(|| each.chunk.fingerprint()));

        let mut shown = Cache::default();
        shown.extend(replaced.into_iter().filter_map(|chunk| Some((chunk.fingerprint?, chunk.id))));
        for (PlannedChunk { segment, chunk }, fingerprint) in planned.into_iter().zip(fingerprints) {
            let built = &mut self.segments[segment];
            // A chunk is reused only at the same place among those of its segment.
            let place = (built.inputs.is_first, built.chunks.len());
            let fingerprint = fingerprint.map(|contents| (contents, place).fingerprint());
            let reused = match fingerprint {
                Some(fingerprint) => shown.take(fingerprint),
                None => None,
            };
            let id = reused.unwrap_or_else(Id::unique);
            if reused.is_none() {
                update.new_chunks.push((id, chunk));
            }
            built.chunks.push(ShownChunk { id, fingerprint });
        }
        update.finish(workers);

        update.chunk_ids.reserve(self.segments.len());
        for built in &self.segments {
            for chunk in &built.chunks {
                update.chunk_ids.push(chunk.id);
            }
            if let Some(id) = built.instances {
                update.instance_ids.push(id);
            }
            update.bodies |= built.bodies;
        }
        update
    }

    /// Plans the segments whose inputs have changed.
    fn plan(
        &mut self,
        spline_path: &SegmentedPath,
        recipe: &Arc<dyn Recipe>,
        attachments: &Attachments,
        options: &Options,
        update: &mut Update,
    ) -> Result<Planned> {
        let planned_by = Some((recipe.fingerprint(), *options));
        let is_same_recipe = self.planned_by == planned_by && self.posed_on.is_none();
        self.planned_by = planned_by;
        self.posed_on = None;
        self.point_count = spline_path.point_count();
        self.refusal = None;
        let mut segments: Vec<&Segment> = spline_path.segments.iter().collect();
        segments.retain(|segment| !segment.is_empty());
        let ids: Vec<Id> = segments.iter().map(|segment| segment.id).collect();
        let unused =
            realign(&mut self.segments, |built| built.inputs.geometry, &ids, |_, spare| spare.unwrap_or_default());
        let mut discarded: Vec<_> = unused.into_iter().flat_map(|built| built.chunks).collect();

        let mut planned = Vec::new();
        let mut triangles = 0;
        let mut collision_triangles = 0;
        let mut scenes = 0;
        let mut is_first = true;
        let total = spline_path.length();
        let is_loop = spline_path.is_closed() && spline_path.segments.len() > 1;
        let is_bare = *attachments == Attachments::default();
        for (index, (built, segment)) in self.segments.iter_mut().zip(&segments).enumerate() {
            let has_previous = index > 0 || is_loop;
            let next = segments.get(if is_loop { (index + 1) % segments.len() } else { index + 1 });
            let position = Position {
                on_spline: segment.range(),
                total,
                seams: [has_previous.then_some(segment.margin), next.map(|next| next.margin)],
            };
            let has_attachments = !is_bare || segment.id != segment.source;
            let attachments = has_attachments.then(|| Arc::new(attachments.within(spline_path, segment)));
            let attachments = attachments.filter(|own| **own != Attachments::default());
            let distances = options
                .write_distance
                .then_some(WrittenDistances { segment_start: segment.start, spline_length: total });
            let inputs = Inputs {
                geometry: segment.id,
                next: next.map(|next| next.id),
                has_previous,
                is_first,
                attachments,
                distances,
            };
            let is_unmoved =
                |extent: &Extent| position.extent(extent.fractions, segment.path().cuts.range) == extent.distances;
            if is_same_recipe && built.inputs == inputs && built.extents.iter().all(is_unmoved) {
                is_first &= built.chunks.is_empty();
            } else {
                let next_path = next.map(|next| &**next.path());
                let own = inputs.attachments.clone().unwrap_or_default();
                let mut plan =
                    Planner::run(segment.path(), next_path, position, options, |planner| recipe.add_to(planner, &own));
                is_first &= plan.chunks.is_empty();
                let chunks = std::mem::take(&mut plan.chunks);
                let collision_triangles = chunks.iter().map(Chunk::collision_triangle_count).sum();
                let bodies = chunks.iter().fold(0, |bodies, chunk| bodies | chunk.bodies());
                planned.extend(chunks.into_iter().map(|chunk| PlannedChunk { segment: index, chunk }));
                let new = SegmentBuild {
                    collision_triangles,
                    bodies,
                    offset: -segment.path().cuts.range.start,
                    ..SegmentBuild::new(inputs, plan, update)
                };
                discarded.append(&mut std::mem::replace(built, new).chunks);
            }
            built.start = segment.start;
            built.first_point = segment.window.start;
            triangles += built.triangles;
            collision_triangles += built.collision_triangles;
            scenes += built.scenes;
            if segments.len() > 1 {
                options.limits.check_triangles(triangles as f64)?;
                check_scenes(scenes)?;
            }
        }
        Ok(Planned { chunks: planned, replaced: discarded, collision_triangles })
    }

    fn rig(&self) -> Option<&Rig> {
        self.segments.first().and_then(|built| built.rig.as_deref())
    }

    /// Bone transforms that bend the mesh already built onto `spline_path`, given the same recipe and options. None if
    /// bones cannot show the change, and the build must be updated instead.
    pub fn pose(&mut self, spline_path: &SegmentedPath, attachments: &Attachments) -> Option<Vec<Affine3A>> {
        let [segment] = &spline_path.segments[..] else { return None };
        let rig = self.rig()?;
        let own = attachments.within(spline_path, segment);
        let rest = self.segments[0].inputs.attachments.as_deref();
        let rest_slides = rest.map_or(&[][..], |rest| &rest.slides);
        let can_follow = |slide: &Slide| {
            rest_slides.contains(slide) || rig.can_slide(slide.layer) && slide.fraction.abs() < MAX_SLIDE
        };
        let is_alike = own.slides.iter().all(can_follow)
            && own.is_same_but_for_slides(rest.unwrap_or(&Attachments::default()))
            && self.rest.as_ref()?.is_same_but_for_shape(&spline_path.points);
        if !is_alike {
            return None;
        }
        let pose = rig.pose(segment.path(), &own)?;
        self.posed_on = Some(segment.path().clone());
        Some(pose)
    }

    /// In order along each segment.
    pub fn placements(&self) -> impl Iterator<Item = Placement> {
        self.segments.iter().flat_map(move |built| {
            let offset = built.start + built.offset;
            built.placements.iter().map(move |&placement| match built.rig.as_ref().zip(self.posed_on.as_ref()) {
                Some((rig, path)) => rig.carry(path, placement),
                None => Placement { distance: placement.distance + offset, ..placement },
            })
        })
    }

    /// What was refused, then what was repaired.
    pub fn problems(&self) -> Warnings {
        let mut problems = Warnings::default();
        if let Some(refusal) = &self.refusal {
            problems.add(refusal.clone());
        }
        for built in &self.segments {
            let number = |point: usize| {
                Some((point as isize + built.first_point).rem_euclid(self.point_count as isize) as usize)
            };
            problems.extend_renumbered(&built.problems, number);
        }
        problems
    }
}

impl SegmentBuild {
    fn new(inputs: Inputs, plan: Plan, update: &mut Update) -> Self {
        let Plan { placements, instances, warnings, refusals: mut problems, triangles, extents, rig, .. } = plan;
        problems.extend(&warnings);
        let scenes = instances.scenes.len();
        let mut instances_id = None;
        if !instances.is_empty() {
            let id = Id::unique();
            update.new_instances.push((id, instances));
            instances_id = Some(id);
        }
        Self {
            inputs,
            extents,
            instances: instances_id,
            placements: Arc::new(placements),
            problems,
            rig: rig.map(Arc::new),
            triangles,
            scenes,
            ..Self::default()
        }
    }
}
