//! What a spline shows, and the one rule by which it is kept: a chunk whose inputs are unchanged stays.
//!
//! A segment with the same inputs is not planned again. Of one that is, a chunk with the same plan is not filled again.

use std::sync::Arc;

use glam::Affine3A;
use splineworks_path::limits::check_scenes;
use splineworks_path::{ControlPoints, Id, Path, Problem, Result, Segment, SegmentedPath, Warnings, realign};

use crate::attachments::Attachments;
use crate::cache::{Cache, Content, Fingerprint};
use crate::output::{Chunk, Extent, Instances, Options, Placement, Plan, Planner, Position, Rig};
use crate::recipe::Recipe;
use crate::workers::Workers;

/// With this many chunks, sharing them out is worth waking threads for.
const MANY_CHUNKS: usize = 64;

/// All that the plan of a segment depends on, besides the recipe, the options and its extents.
#[derive(Clone, Default, PartialEq)]
struct Inputs {
    geometry: Id,
    next: Option<Id>,
    has_previous: bool,
    /// No chunk comes before it. A host may draw its first chunk another way than the rest.
    is_first: bool,
    attachments: Option<Arc<Attachments>>,
    /// None unless its vertices are to say how far along the spline they are.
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

/// What planning the changed segments has given.
struct Planned {
    /// Each with the index of its segment.
    chunks: Vec<(usize, Chunk)>,
    /// The chunks that those segments had.
    replaced: Vec<ShownChunk>,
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
    /// Where it starts on the spline, and what takes a distance on its path to one from there.
    start: f64,
    offset: f64,
    /// The spline's number for the first point of its window.
    first_point: isize,
}

#[derive(Clone, Default)]
pub struct Build {
    planned_by: Option<(Fingerprint, Options)>,
    parts: Vec<SegmentBuild>,
    /// Those that it was built from, if it has a rig.
    rest: Option<Arc<ControlPoints>>,
    /// The path that the rig has been posed on since.
    posed_on: Option<Arc<Path>>,
    point_count: usize,
    refusal: Option<Problem>,
}

/// The ids of all that a build shows, in order along the path, and what the new ones stand for.
#[derive(Default)]
pub struct Update {
    pub chunk_ids: Vec<Id>,
    pub new_chunks: Vec<(Id, Chunk)>,
    /// For chunks that are drawn as before, but collide in other bodies. Only their solids count.
    pub new_collision: Vec<(Id, Chunk)>,
    pub copy_ids: Vec<Id>,
    pub new_instances: Vec<(Id, Instances)>,
    /// A bit for each body that has collision.
    pub bodies: u64,
}

impl Update {
    pub fn finish(&mut self, workers: &Workers) {
        let is_costly = self.new_chunks.iter().any(|(_, chunk)| chunk.is_unfinished());
        workers.map(self.new_chunks.iter_mut().collect(), is_costly, |(_, chunk)| chunk.finish(workers));
    }
}

impl Build {
    /// Whatever this build was before, it ends up showing the same.
    pub fn update(
        &mut self,
        spline_path: &SegmentedPath,
        recipe: &Arc<dyn Recipe>,
        attachments: &Attachments,
        options: &Options,
        workers: &Workers,
    ) -> Update {
        let mut update = Update::default();
        let Planned { chunks: planned, replaced } =
            match self.plan(spline_path, recipe, attachments, options, &mut update) {
                Ok(planned) => planned,
                Err(refusal) => {
                    *self = Self { refusal: Some(refusal), ..Self::default() };
                    return Update::default();
                }
            };
        if let Err(refusal) =
            options.limits.check_collision(self.parts.iter().map(|part| part.collision_triangles).sum())
        {
            *self = Self::default();
            let update =
                self.update(spline_path, recipe, attachments, &Options { collision: false, ..*options }, workers);
            self.refusal = Some(refusal);
            return update;
        }
        self.rest = self.rig().map(|_| spline_path.points.clone());
        let is_many = planned.len() > MANY_CHUNKS;
        let is_alone = self.parts.len() == 1 && planned.len() == 1;
        let fingerprints =
            workers.map(planned.iter().collect(), is_many, |(_, chunk)| (!is_alone).then(|| chunk.fingerprint()));

        let mut shown = Cache::default();
        shown.extend(replaced.into_iter().filter_map(|chunk| Some((chunk.fingerprint?, chunk.id))));
        for ((part, chunk), fingerprint) in planned.into_iter().zip(fingerprints) {
            let part = &mut self.parts[part];
            // A chunk keeps its place among those of its segment.
            let place = (part.inputs.is_first, part.chunks.len());
            let fingerprint = fingerprint.map(|contents| (contents, place).fingerprint());
            let id = fingerprint.and_then(|fingerprint| shown.take(fingerprint)).unwrap_or_else(|| {
                let id = Id::unique();
                update.new_chunks.push((id, chunk));
                id
            });
            part.chunks.push(ShownChunk { id, fingerprint });
        }
        update.finish(workers);

        update.chunk_ids.reserve(self.parts.len());
        for part in &self.parts {
            update.chunk_ids.extend(part.chunks.iter().map(|chunk| chunk.id));
            update.copy_ids.extend(part.instances);
            update.bodies |= part.bodies;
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
        (self.planned_by, self.posed_on) = (planned_by, None);
        (self.point_count, self.refusal) = (spline_path.point_count(), None);
        let segments: Vec<&Segment> = spline_path.segments.iter().filter(|segment| !segment.is_empty()).collect();
        let ids: Vec<Id> = segments.iter().map(|segment| segment.id).collect();
        let unused = realign(&mut self.parts, |part| part.inputs.geometry, &ids, |_, spare| spare.unwrap_or_default());
        let mut discarded: Vec<_> = unused.into_iter().flat_map(|part| part.chunks).collect();

        let (mut planned, mut triangles, mut scenes, mut is_first) = (Vec::new(), 0, 0, true);
        let (total, is_loop) = (spline_path.length(), spline_path.is_closed() && spline_path.segments.len() > 1);
        let is_bare = *attachments == Attachments::default();
        for (index, (part, segment)) in self.parts.iter_mut().zip(&segments).enumerate() {
            let (next, has_previous) =
                (segments.get(index + 1).or(segments.first().filter(|_| is_loop)), index > 0 || is_loop);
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
            let holds =
                |extent: &Extent| position.extent(extent.fractions, segment.path().cuts.range) == extent.distances;
            if is_same_recipe && part.inputs == inputs && part.extents.iter().all(holds) {
                is_first &= part.chunks.is_empty();
            } else {
                let paths = (&**segment.path(), next.map(|next| &**next.path()));
                let own = inputs.attachments.clone().unwrap_or_default();
                let mut plan = Planner::run(paths, position, options, |planner| recipe.add_to(planner, &own));
                is_first &= plan.chunks.is_empty();
                let chunks = std::mem::take(&mut plan.chunks);
                let collision_triangles = chunks.iter().map(Chunk::collision_triangle_count).sum();
                let bodies = chunks.iter().fold(0, |bodies, chunk| bodies | chunk.bodies());
                planned.extend(chunks.into_iter().map(|chunk| (index, chunk)));
                let new = SegmentBuild {
                    collision_triangles,
                    bodies,
                    offset: -segment.path().cuts.range.start,
                    ..SegmentBuild::new(inputs, plan, update)
                };
                discarded.append(&mut std::mem::replace(part, new).chunks);
            }
            (part.start, part.first_point) = (segment.start, segment.window.start);
            (triangles, scenes) = (triangles + part.triangles, scenes + part.scenes);
            if segments.len() > 1 {
                options.limits.check_triangles(triangles as f64)?;
                check_scenes(scenes)?;
            }
        }
        Ok(Planned { chunks: planned, replaced: discarded })
    }

    fn rig(&self) -> Option<&Rig> {
        self.parts.first().and_then(|part| part.rig.as_deref())
    }

    /// The bones that make what it shows stand for a build of this segmented path, with the same recipe and options. None if
    /// it must be updated instead.
    pub fn pose(&mut self, spline_path: &SegmentedPath, attachments: &Attachments) -> Option<Vec<Affine3A>> {
        let ([segment], rig) = (&spline_path.segments[..], self.rig()?) else { return None };
        let (own, rest) = (attachments.within(spline_path, segment), self.parts[0].inputs.attachments.as_deref());
        let rest_slides = rest.map_or(&[][..], |rest| &rest.slides);
        let follows =
            |slide: &(usize, f64)| rest_slides.contains(slide) || rig.can_slide(slide.0) && slide.1.abs() < 100.0;
        let is_alike = own.slides.iter().all(follows)
            && own.is_same_but_for_slides(rest.unwrap_or(&Attachments::default()))
            && self.rest.as_ref()?.is_same_but_for_shape(&spline_path.points);
        let pose = is_alike.then(|| rig.pose(segment.path(), &own.slides))??;
        self.posed_on = Some(segment.path().clone());
        Some(pose)
    }

    /// In order along each segment.
    pub fn placements(&self) -> impl Iterator<Item = Placement> {
        self.parts.iter().flat_map(move |part| {
            let offset = part.start + part.offset;
            part.placements.iter().map(move |&placement| match part.rig.as_ref().zip(self.posed_on.as_ref()) {
                Some((rig, path)) => rig.carry(path, placement),
                None => Placement { distance: placement.distance + offset, ..placement },
            })
        })
    }

    /// What was refused, then what was repaired.
    pub fn problems(&self) -> Warnings {
        let mut problems = Warnings::default();
        self.refusal.iter().for_each(|refusal| problems.add(refusal.clone()));
        for part in &self.parts {
            let number =
                |point: usize| Some((point as isize + part.first_point).rem_euclid(self.point_count as isize) as usize);
            problems.extend_renumbered(&part.problems, number);
        }
        problems
    }
}

impl SegmentBuild {
    fn new(inputs: Inputs, plan: Plan, update: &mut Update) -> Self {
        let Plan { placements, instances, warnings, refusals: mut problems, triangles, extents, rig, .. } = plan;
        problems.extend(&warnings);
        let (scenes, id) = (instances.scenes.len(), (!instances.is_empty()).then(Id::unique));
        update.new_instances.extend(id.map(|id| (id, instances)));
        Self {
            inputs,
            extents,
            instances: id,
            placements: Arc::new(placements),
            problems,
            rig: rig.map(Arc::new),
            triangles,
            scenes,
            ..Self::default()
        }
    }
}
