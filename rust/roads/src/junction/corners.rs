//! Sweeps one road's verges and pavements round a kerb, and blends their profiles into those of the next road.

use glam::{Mat3A, Vec2, Vec3, Vec3A};
use splineworks_mesh::{MaterialId, Mesh, Vertex, quad};
use splineworks_path::End;

use crate::flat::{self, eased, on_map};
use crate::road::{Roadside, RoadsideStrip, Strip};

/// The cosine of 60 degrees. A mitre is at most twice as deep as the profile is wide.
const LEAST_MITRE_COS: f32 = 0.5;
/// Lengths that are divided by are at least these many metres: the run of a slope, and a whole kerb.
const LEAST_RUN: f32 = 1e-3;
const LEAST_LENGTH: f32 = 1e-6;
/// Outward axes that converge by less than this in each metre are parallel.
const LEAST_CONVERGENCE: f32 = 1e-6;
/// A profile reaches at most this fraction of the way to where two frames cross, so that no face collapses.
const ROOM_FRACTION: f32 = 0.98;
/// The metres of room that an obstacle always leaves, for the same reason.
const LEAST_ROOM: f32 = 0.01;
/// A point of a profile stays as it is at an end until it has blended this many metres. A verge that tapers to nothing
/// would otherwise end in slivers, which rounding can turn over or lay on the paving.
const LEAST_BLEND: f32 = 1e-3;
/// Just under a half, so that rounding cannot pass over the frame that is exactly halfway.
const HALFWAY: f32 = 0.499;
/// Unit normals that differ by no more than this need no blending.
const SAME_NORMAL: f32 = 1e-4;

/// A frame of the sweep along a kerb. Its axes are outward, up and backward.
#[derive(Clone, Copy)]
struct KerbFrame {
    origin: Vec3A,
    /// Level and upright, with the outward one lengthened in a mitre.
    axes: Mat3A,
    /// The axes for shading, which lean with the kerb's slope.
    leaning: Mat3A,
    /// How far outward anything can stand before the turn folds it, or it lies on another road.
    room: f32,
    distance: f32,
    /// How far the profile has blended here, from the first road's to the second's.
    fraction: f32,
}

/// How one column of a strip is shaded, in a frame's leaning axes.
#[derive(Clone, Copy)]
struct Shading {
    normal: Vec3A,
    tangent: Vec3A,
    u: f32,
}

pub(super) struct Corner {
    frames: Vec<KerbFrame>,
}

/// Takes a piece of mesh, and the body that it collides in.
pub(super) type Sink<'a> = dyn FnMut(MaterialId, Mesh, Option<u8>) + 'a;

fn level(direction: Vec3A) -> Vec3A {
    direction.with_y(0.0).normalize_or(Vec3A::X)
}

/// A point of a profile, at a fraction of the way from one road's to the other's.
#[inline]
fn blended(from: Vec3A, to: Vec3A, fraction: f32) -> Vec3A {
    let (nearer, fraction_away) = if fraction < 0.5 { (from, fraction) } else { (to, 1.0 - fraction) };
    let whole = from.distance(to);
    // A point that hardly moves at all is no taper, and would only gain a step halfway.
    if whole > 2.0 * LEAST_BLEND && whole * fraction_away < LEAST_BLEND { nearer } else { from.lerp(to, fraction) }
}

impl Corner {
    /// `headings` are the level directions in which the kerb starts and ends.
    pub fn new(points: &[Vec3], headings: [Vec3; 2]) -> Self {
        let last = points.len() - 1;
        let step = |index: usize| Vec3A::from(points[index + 1] - points[index]);
        let run = |step: Vec3A| step.with_y(0.0).length();
        let length: f32 = (0..last).map(|index| step(index).length()).sum();
        let mut distance = 0.0;
        let mut frames = Vec::with_capacity(points.len());
        for (index, &origin) in points.iter().enumerate() {
            let before = step(index.max(1) - 1);
            let after = step(index.min(last - 1));
            let (forward, mitre) = if index == 0 {
                (headings[End::Start].into(), 1.0)
            } else if index == last {
                (headings[End::End].into(), 1.0)
            } else {
                let bisector = level(level(before) + level(after));
                (bisector, bisector.dot(level(after)).max(LEAST_MITRE_COS).recip())
            };
            let slope = (before.y + after.y) / (run(before) + run(after)).max(LEAST_RUN);
            let outward = forward.cross(Vec3A::Y);
            let back = -(forward + Vec3A::Y * slope).normalize();
            if index > 0 {
                distance += before.length();
            }
            frames.push(KerbFrame {
                origin: origin.into(),
                axes: Mat3A::from_cols(outward * mitre, Vec3A::Y, -forward),
                leaning: Mat3A::from_cols(outward, back.cross(outward), back),
                room: f32::MAX,
                distance,
                fraction: eased((distance / length.max(LEAST_LENGTH)).into()) as f32,
            });
        }
        for index in 0..last {
            let (along, length) = step(index).with_y(0.0).normalize_and_length();
            let convergence = (frames[index].axes.x_axis - frames[index + 1].axes.x_axis).dot(along);
            if convergence > LEAST_CONVERGENCE {
                for frame in &mut frames[index..=index + 1] {
                    frame.room = frame.room.min(ROOM_FRACTION * length / convergence);
                }
            }
        }
        Self { frames }
    }

    /// Narrows all that is swept along it, where that would reach an obstacle.
    pub fn keep_off(&mut self, obstacle: &Strip) {
        for index in 0..self.last() {
            let step = [index, index + 1].map(|frame| on_map(Vec3::from(self.frames[frame].origin)));
            let gap = flat::gap(obstacle, step) as f32;
            for frame in &mut self.frames[index..=index + 1] {
                let mitre = frame.axes.x_axis.length();
                frame.room = frame.room.min((gap / mitre).max(LEAST_ROOM));
            }
        }
    }

    /// The index of the frame that halves it.
    pub fn middle(&self) -> usize {
        self.frames.partition_point(|frame| frame.fraction < HALFWAY).clamp(1, (self.last() - 1).max(1))
    }

    pub fn last(&self) -> usize {
        self.frames.len() - 1
    }

    fn at(&self, end: End) -> &KerbFrame {
        &self.frames[end.index_in(&self.frames)]
    }

    /// The place that is some metres outside one of its ends.
    pub fn outside(&self, end: End, metres: f32) -> Vec3 {
        (self.at(end).origin + self.at(end).axes.x_axis * metres).into()
    }

    /// The path of one point of the profile, at each frame, given where it is at both ends.
    pub fn trace(&self, ends: [Vec3; 2]) -> impl Iterator<Item = Vec3> {
        let [from, to] = End::BOTH.map(|end| self.at(end).local(ends[end]));
        let inner =
            self.frames[1..self.last()].iter().map(move |frame| frame.placed(blended(from, to, frame.fraction)));
        [ends[End::Start]].into_iter().chain(inner).chain([ends[End::End]])
    }

    /// Joins the roadside at the start to the one at the end, strip by strip.
    pub fn blend(&self, [from, to]: [&Roadside; 2], sink: &mut Sink) {
        for strips in from.strips.iter().zip(&to.strips).map(<[&RoadsideStrip; 2]>::from) {
            let Some(material) = strips[0].material.or(strips[1].material) else { continue };
            let count = strips[0].vertices.len().max(strips[1].vertices.len());
            let mut vertices = Vec::with_capacity(count * self.frames.len());
            for column in 0..count {
                // A strip with fewer columns repeats some, so this takes the nearest.
                let ends = strips.map(|RoadsideStrip { vertices, .. }| {
                    &vertices[(column * (vertices.len() - 1) + (count - 1) / 2) / (count - 1)]
                });
                // A strip that tapers to nothing keeps its shading.
                let owners = End::BOTH.map(|end| if strips[end].material.is_some() { end } else { end.opposite() });
                let shadings = owners.map(|end| self.at(end).shading_of(ends[end]));
                let positions = self.trace(ends.map(|end| end.position));
                shade(&mut vertices, self.frames.iter().zip(positions), shadings, strips[0].v_per_metre);
            }
            sink(material, joined(vertices, count, from.is_flat), from.body.or(to.body));
        }
    }

    /// Carries the roadside at one `end` as far as a frame, and caps it there.
    pub fn run_out(&self, roadside: &Roadside, end: End, until: usize, sink: &mut Sink) {
        let own = self.at(end);
        let frames = if end == End::Start { &self.frames[..=until] } else { &self.frames[until..] };
        // The points at the mouth are left as they are, to meet the road bit for bit.
        let moved =
            |at: Vec3, frame: &KerbFrame| if std::ptr::eq(frame, own) { at } else { frame.placed(own.local(at)) };
        for (strip, material) in
            roadside.strips.iter().filter_map(|strip| Some((strip, strip.material?))).filter(|_| frames.len() > 1)
        {
            let mut vertices = Vec::with_capacity(strip.vertices.len() * frames.len());
            for vertex in &strip.vertices {
                let places = frames.iter().map(|frame| (frame, moved(vertex.position, frame)));
                shade(&mut vertices, places, [own.shading_of(vertex); 2], strip.v_per_metre);
            }
            sink(material, joined(vertices, strip.vertices.len(), roadside.is_flat), roadside.body);
        }
        if let Some((material, mut cap)) = roadside.cap.clone() {
            // It must face away from the mouth.
            let faces_ahead = cap.vertices.first().is_some_and(|first| own.axes.z_axis.dot(first.normal.into()) < 0.0);
            if (faces_ahead != (end == End::Start)) != roadside.is_inside_out {
                for triangle in &mut cap.triangles {
                    triangle.swap(1, 2);
                }
            }
            for vertex in &mut cap.vertices {
                vertex.position = moved(vertex.position, &self.frames[until]);
            }
            cap.repair(true);
            sink(material, cap, roadside.body);
        }
    }

    /// Carries a roadside round an island. It was cut at the start of the corner `mouth`.
    pub fn encircle(&self, roadside: &Roadside, mouth: &Self, sink: &mut Sink) {
        let turn = self.frames[0].leaning * mouth.frames[0].leaning.transpose();
        let mut moved = roadside.clone();
        for vertex in moved.strips.iter_mut().flat_map(|strip| &mut strip.vertices) {
            let [normal, tangent] = [vertex.normal, vertex.tangent].map(|direction| turn * direction);
            *vertex = Vertex { position: self.moved_from(mouth, vertex.position), normal, tangent, ..*vertex };
        }
        self.blend([&moved; 2], sink);
    }

    /// A point at the start of another corner, as it would be at the start of this one.
    pub fn moved_from(&self, mouth: &Self, position: Vec3) -> Vec3 {
        self.frames[0].placed(mouth.frames[0].local(position))
    }
}

impl KerbFrame {
    fn local(&self, position: Vec3) -> Vec3A {
        self.axes.transpose() * (Vec3A::from(position) - self.origin)
    }

    #[inline]
    fn placed(&self, local: Vec3A) -> Vec3 {
        (self.origin + self.axes * local.min(Vec3A::new(self.room, f32::MAX, f32::MAX))).into()
    }

    fn shading_of(&self, vertex: &Vertex) -> Shading {
        let [normal, tangent] =
            [vertex.normal, vertex.tangent].map(|axis| self.leaning.transpose() * Vec3A::from(axis));
        Shading { normal, tangent, u: vertex.uv.x }
    }
}

/// Adds one column's vertices. U keeps the start's direction, since the two roads may run opposite ways.
fn shade<'a>(
    vertices: &mut Vec<Vertex>,
    places: impl Iterator<Item = (&'a KerbFrame, Vec3)>,
    [from, to]: [Shading; 2],
    v_per_metre: f32,
) {
    let handedness = if from.normal.cross(from.tangent).z < 0.0 { -1.0 } else { 1.0 };
    let blends = !from.normal.abs_diff_eq(to.normal, SAME_NORMAL);
    vertices.extend(places.map(|(frame, position)| {
        let Shading { mut normal, mut tangent, .. } = from;
        if blends {
            normal = normal.lerp(to.normal, frame.fraction).normalize_or(normal);
            tangent = tangent.reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
        }
        let uv = Vec2::new(from.u, frame.distance * v_per_metre);
        let vertex = Vertex::new(position, (frame.leaning * normal).into(), uv);
        Vertex { tangent: (frame.leaning * tangent).into(), handedness, ..vertex }
    }));
}

/// Puts faces between columns of vertices, each of which runs the whole way along.
fn joined(vertices: Vec<Vertex>, columns: usize, is_flat: bool) -> Mesh {
    let rows = vertices.len() / columns;
    let mut triangles = Vec::with_capacity(2 * vertices.len());
    for first in (0..columns - 1).map(|column| column * rows) {
        let (own, next) = vertices[first..].split_at(rows);
        // Two columns in one place are a hard edge, with no faces between.
        if own.iter().zip(next).any(|(a, b)| a.position != b.position) {
            for row in 0..rows - 1 {
                let [a, b] = [first + row, first + rows + row].map(|index| index as u32);
                triangles.extend(quad([a, b, a + 1, b + 1], row));
            }
        }
    }
    let mut mesh = Mesh { vertices, triangles, has_colors: false };
    mesh.repair_if_needed(is_flat);
    mesh
}
