//! Linear blend skinning: bones along a path, by which the host bends a mesh that was built once.

use std::ops::Range;

use glam::{Affine3A, Mat3A, Vec3A};
use splineworks_path::{Attribute, Bounds, Interval, Path, step_at};

use super::attributes::JUST_SHORT;
use super::plan::Placement;
use crate::attachments::{Attachments, Slide};
use crate::kernels::{Bent, Frames, Piece};
use crate::mesh::Mesh;

/// The furthest that a model can slide either way, in lengths of its path.
pub const MAX_SLIDE: f64 = 100.0;
/// A floor under the scale of a cross-section, so that its frame can be inverted.
pub const MIN_SECTION_SCALE: f32 = 1e-4;

const MAX_BONES: usize = 1024;
/// The fewest steps from bone to bone along a path.
const MIN_STEPS: f64 = 12.0;
/// Radians. The most that the path turns from one bone to the next.
const STEP_TURN: f64 = 0.15;
/// How far a bone may turn from its neighbour, compared with the rest pose. The mesh then strays from a new build by
/// a fortieth of their distance.
const MAX_BEND: f32 = 0.2;
/// The cosine of 20 degrees. Bones cannot make a mitre.
const SMOOTH_COS: f32 = 0.94;
/// The most that a pose may lengthen or shorten the path between two landmarks, as a ratio.
const MAX_STRETCH: f64 = 1.5;
/// Metres. Landmarks that are closer together are one.
const SAME_LANDMARK: f64 = 1e-6;
/// Metres. Looking this far inside two landmarks finds the spans between them, and not their neighbours.
const INSIDE_SPAN: f64 = 1e-7;

/// Where a distance on the rest path lies on a posed one.
struct Mapped {
    distance: f64,
    /// The posed length for each unit of rest length there.
    stretch: f64,
}

#[derive(Clone, Debug)]
struct Bone {
    distance: f64,
    /// An index into `Rig::slides`. None for a bone that stays in place on the path.
    slide: Option<usize>,
    /// The bone carries one model that does not bend, and has no neighbours.
    is_rigid: bool,
    /// The bone starts a row, so the one before it in the list is not its neighbour.
    is_first: bool,
    /// The inverse bind pose.
    from_rest: Affine3A,
}

/// A surface's part of a rig.
#[derive(Clone, Debug, Default)]
pub struct Skin {
    /// For each vertex, four bones and then their weights.
    pub vertices: Vec<[u16; 8]>,
    /// The bounds of the vertices that each bone moves.
    pub bounds: Vec<Bounds>,
}

#[derive(Clone, Debug)]
pub struct Rig {
    rest: Path,
    landmarks: Vec<f64>,
    bones: Vec<Bone>,
    /// The bones of the whole path, once a piece needs them.
    main_row: Option<Range<usize>>,
    /// The bones of the layer that is being bound, if it slides.
    sliding_row: Option<Range<usize>>,
    /// The layers that have bones of their own, and their slides at rest.
    slides: Vec<Slide>,
    /// How far any vertex is from the path.
    reach: f32,
}

/// The distances that correspond from one pose to another: the path's ends, its points and the ends of its corners.
fn landmarks(path: &Path) -> Vec<f64> {
    let inner = path.anchors.iter().copied().chain(path.straights.iter().flat_map(|straight| straight.ends()));
    let mut landmarks: Vec<f64> =
        inner.map(|distance| path.range().clamp(distance)).chain(path.range().ends()).collect();
    landmarks.sort_by(f64::total_cmp);
    landmarks.dedup_by(|next, kept| *next - *kept < SAME_LANDMARK);
    landmarks
}

fn is_smooth(path: &Path) -> bool {
    path.kinks_sharper_than(SMOOTH_COS).next().is_none()
}

/// The path's frame, scaled by the section's size. Past the ends of an open path it carries straight on.
/// `near` is the span from which to search, and is updated.
#[inline(always)]
fn frame(path: &Path, near: &mut usize, distance: f64) -> Affine3A {
    let on_path = path.wrap(distance);
    let frame = path.frame(path.span_near(near, on_path), on_path);
    let size = frame.size().max(MIN_SECTION_SCALE);
    let overrun = if path.closed { 0.0 } else { distance - on_path };
    let position = frame.position.as_vec3a() + frame.forward * overrun as f32;
    Affine3A::from_cols(frame.right() * size, frame.up * size, -frame.forward, position)
}

/// How many steps suit a length of a path, if it turns this much.
fn steps(length: f64, longest: f64, turn: f64) -> usize {
    (length / longest).max(turn / STEP_TURN).ceil().clamp(1.0, MAX_BONES as f64) as usize
}

impl Rig {
    /// None for a path that bones cannot follow: one that is draped, varies in width, has kinks or has too many points.
    pub(super) fn new(path: &Path) -> Option<Self> {
        let is_plain =
            path.heights.is_none() && path.floor.is_none() && path.channels[Attribute::Width].distances().count() == 0;
        let landmarks = landmarks(path);
        if landmarks.len() >= MAX_BONES || !is_plain || !is_smooth(path) {
            return None;
        }
        Some(Self {
            rest: path.clone(),
            landmarks,
            bones: Vec::new(),
            main_row: None,
            sliding_row: None,
            slides: Vec::new(),
            reach: 0.0,
        })
    }

    fn main_row(&mut self) -> Range<usize> {
        if let Some(row) = &self.main_row {
            return row.clone();
        }
        let path = &self.rest;
        let mut distances = Vec::new();
        for &[from, to] in self.landmarks.array_windows() {
            let spans = &path.spans[path.span_at(from + INSIDE_SPAN)..=path.span_at(to - INSIDE_SPAN)];
            let count =
                steps(to - from, Self::longest_step(path), spans.iter().map(|span| f64::from(span.peak_turn())).sum());
            distances.extend((0..count).map(|step| from + (to - from) * step as f64 / count as f64));
        }
        distances.push(path.length());
        let row = self.add_row(&distances, None);
        self.main_row.insert(row).clone()
    }

    /// The most that a mesh may go between its rings, if it is to bend.
    pub(super) fn longest_step(path: &Path) -> f64 {
        path.length() / MIN_STEPS.max(3.0 * path.anchors.len() as f64)
    }

    fn add_row(&mut self, distances: &[f64], slide: Option<usize>) -> Range<usize> {
        self.bones.extend(distances.iter().enumerate().map(|(index, &distance)| {
            let from_rest = frame(&self.rest, &mut 0, distance).inverse();
            Bone { distance, slide, is_rigid: distances.len() == 1, is_first: index == 0, from_rest }
        }));
        self.bones.len() - distances.len()..self.bones.len()
    }

    /// Adds a row of bones over `range` that slides with a layer, and returns their distances. Pieces are bound to
    /// that row until `stop_sliding`.
    pub fn start_sliding(&mut self, slide: Slide, range: Interval) -> Vec<f64> {
        let bend = self.rest.spans.iter().map(|span| f64::from(span.peak_turn()) / span.length).fold(0.0, f64::max);
        let count = steps(range.length(), range.length() / MIN_STEPS, bend * range.length()).min(MAX_BONES / 4);
        let distances: Vec<f64> = (0..=count).map(|step| range.after_steps(step as f64, count as f64)).collect();
        self.sliding_row = Some(self.add_row(&distances, Some(self.slides.len())));
        self.slides.push(slide);
        distances
    }

    pub fn stop_sliding(&mut self) {
        self.sliding_row = None;
    }

    /// Weights each vertex to the two bones around it. The piece's distances must still be those of its own path.
    pub(super) fn bind(&mut self, piece: &Piece, skin: &mut Skin) {
        let Mesh { vertices, .. } = &*piece.mesh();
        let distances = || vertices.iter().map(|vertex| f64::from(vertex.attributes.along.x));
        let middle = distances().sum::<f64>() / vertices.len() as f64;
        let inner = middle * JUST_SHORT;
        let laps = if self.sliding_row.is_none() && self.rest.closed { self.rest.wrap(inner) - inner } else { 0.0 };
        let row = match piece {
            Piece::Bent(Bent { frames: Frames::Rigid(_), .. }) => self.add_row(&[middle + laps], None),
            _ => self.sliding_row.clone().unwrap_or_else(|| self.main_row()),
        };
        skin.bounds.resize(self.bones.len(), Bounds::EMPTY);
        for (vertex, distance) in vertices.iter().zip(distances()) {
            let (pair, fraction) = step_at(&self.bones[row.clone()], |bone| bone.distance, distance + laps);
            let pair = pair.map(|bone| row.start + bone);
            let weight = (fraction * f64::from(u16::MAX)) as u16;
            skin.vertices.push([pair[0] as u16, pair[1] as u16, 0, 0, u16::MAX - weight, weight, 0, 0]);
            for &bone in &pair {
                skin.bounds[bone].include(vertex.position.into());
            }
            let from_path = self.bones[pair[0]].from_rest.transform_point3(vertex.position).truncate();
            self.reach = self.reach.max(if row.len() > 1 { from_path.length() } else { 0.0 });
        }
    }

    pub(super) fn is_too_large(&self) -> bool {
        self.bones.len() > MAX_BONES
    }

    /// The piecewise linear map from distances at rest to those on `path`, landmark to landmark. None if the landmarks
    /// differ in number, or any step between two is stretched too far.
    fn mapping(&self, path: &Path) -> Option<impl Fn(f64) -> Mapped> {
        let old = &self.landmarks;
        let new = landmarks(path);
        let stretch = move |new: &[f64], step: usize| (new[step + 1] - new[step]) / (old[step + 1] - old[step]);
        let is_slight = |step| (MAX_STRETCH.recip()..=MAX_STRETCH).contains(&stretch(&new, step));
        if new.len() != old.len() || !(0..old.len() - 1).all(is_slight) {
            return None;
        }
        Some(move |distance: f64| {
            let step = old.partition_point(|&landmark| landmark <= distance).clamp(1, old.len() - 1) - 1;
            let stretch = stretch(&new, step);
            Mapped { distance: new[step] + (distance - old[step]) * stretch, stretch }
        })
    }

    /// The transform of each bone from rest onto `path`. None if that would fold or visibly distort the mesh.
    pub(crate) fn pose(&self, path: &Path, attachments: &Attachments) -> Option<Vec<Affine3A>> {
        let onto = self.mapping(path)?;
        if !is_smooth(path) {
            return None;
        }
        let stretch = path.length() / self.rest.length();
        let shift =
            |rest: &Slide| (attachments.slide_of(rest.layer).unwrap_or(*rest).fraction - rest.fraction) * path.length();
        let shifts: Vec<f64> = self.slides.iter().map(shift).collect();
        let mut pose = Vec::<Affine3A>::with_capacity(self.bones.len());
        let mut previous_frame = Affine3A::IDENTITY;
        let mut previous_unstretched = Mat3A::ZERO;
        let mut span = 0;
        for bone in &self.bones {
            let Mapped { distance, stretch } = match bone.slide {
                Some(slide) => Mapped { distance: bone.distance * stretch + shifts[slide], stretch },
                None => onto(bone.distance),
            };
            let mut frame = frame(path, &mut span, distance);
            let unstretched = frame.matrix3 * bone.from_rest.matrix3;
            let turn = frame.z_axis - previous_frame.z_axis;
            let step = frame.translation - previous_frame.translation;
            let size = frame.x_axis.length_squared();
            // The inside of the turn must not fold over, and neighbouring bones must not turn too far apart.
            let is_sound = (self.reach * self.reach * size) * turn.length_squared() < 0.6 * step.length_squared()
                && squared_size(unstretched - previous_unstretched)
                    < 2.0 / 3.0 * MAX_BEND * MAX_BEND * squared_size(unstretched);
            if !(bone.is_first || is_sound) || !frame.is_finite() {
                return None;
            }
            previous_frame = frame;
            previous_unstretched = unstretched;
            frame.matrix3.z_axis *= if bone.is_rigid { 1.0 } else { stretch as f32 };
            pose.push(frame * bone.from_rest);
        }
        Some(pose)
    }

    pub(crate) fn can_slide(&self, layer: usize) -> bool {
        self.slides.iter().any(|slide| slide.layer == layer)
    }

    /// A placement as it lies on a path that the rig has been posed on.
    pub(crate) fn carry(&self, path: &Path, placement: Placement) -> Placement {
        let distance = self.mapping(path).map_or(placement.distance, |onto| onto(placement.distance).distance);
        let transform = frame(path, &mut 0, distance)
            * frame(&self.rest, &mut 0, placement.distance).inverse()
            * placement.transform;
        Placement { distance, transform, ..placement }
    }

    pub(crate) fn bone_count(&self) -> usize {
        self.bones.len()
    }
}

/// The squared Frobenius norm.
fn squared_size(matrix: Mat3A) -> f32 {
    [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec3A::length_squared).iter().sum()
}
