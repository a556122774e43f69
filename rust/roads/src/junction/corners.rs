//! Carries what lines one road round a kerb, into what lines the next.

use crate::flat::eased;
use glam::{Mat3A, Vec2, Vec3, Vec3A};
use splineworks_mesh::{MaterialId, Mesh, Vertex, quad};
use splineworks_path::End;

use crate::road::{Roadside, RoadsideStrip};

/// A place on a kerb. Its axes are outward, up and backward.
#[derive(Clone, Copy)]
struct Station {
    origin: Vec3A,
    /// Level and upright, with the outward one lengthened in a mitre.
    axes: Mat3A,
    /// Leaning with the kerb's slope.
    shading: Mat3A,
    /// How far outward anything can stand before the turn folds it.
    room: f32,
    distance: f32,
    /// How far what is on the kerb has blended here, from the first road's to the second's.
    fraction: f32,
}

/// How one column of a strip is shaded, in a station's leaning axes.
#[derive(Clone, Copy)]
struct Look {
    normal: Vec3A,
    tangent: Vec3A,
    u: f32,
}

pub(super) struct Corner {
    stations: Vec<Station>,
}

/// Takes a piece of mesh, and the body that it collides in.
pub(super) type Sink<'a> = dyn FnMut(MaterialId, Mesh, Option<u8>) + 'a;

fn level(direction: Vec3A) -> Vec3A {
    direction.with_y(0.0).normalize_or(Vec3A::X)
}

impl Corner {
    /// `headings` are the level directions in which the kerb starts and ends.
    pub fn new(points: &[Vec3], headings: [Vec3; 2]) -> Self {
        let (last, mut distance) = (points.len() - 1, 0.0);
        let step = |index: usize| Vec3A::from(points[index + 1] - points[index]);
        let length: f32 = (0..last).map(|index| step(index).length()).sum();
        let station = |(index, &origin): (usize, &Vec3)| {
            let [before, after] = [step(index.max(1) - 1), step(index.min(last - 1))];
            let end = End::BOTH.into_iter().find(|end| end.index_in(points) == index);
            let forward = end.map_or_else(|| level(level(before) + level(after)), |end| headings[end].into());
            let mitre = if end.is_some() { 1.0 } else { forward.dot(level(after)).max(0.5).recip() };
            let slope = (before.y + after.y) / (before.with_y(0.0).length() + after.with_y(0.0).length()).max(1e-3);
            let (outward, back) = (forward.cross(Vec3A::Y), -(forward + Vec3A::Y * slope).normalize());
            distance += if index > 0 { before.length() } else { 0.0 };
            Station {
                origin: origin.into(),
                axes: Mat3A::from_cols(outward * mitre, Vec3A::Y, -forward),
                shading: Mat3A::from_cols(outward, back.cross(outward), back),
                room: f32::MAX,
                distance,
                fraction: eased((distance / length.max(1e-6)).into()) as f32,
            }
        };
        let mut stations: Vec<Station> = points.iter().enumerate().map(station).collect();
        for index in 0..last {
            let (along, length) = step(index).with_y(0.0).normalize_and_length();
            let closing = (stations[index].axes.x_axis - stations[index + 1].axes.x_axis).dot(along);
            for station in stations[index..=index + 1].iter_mut().filter(|_| closing > 1e-6) {
                station.room = station.room.min(0.98 * length / closing);
            }
        }
        Self { stations }
    }

    /// The station that halves it.
    pub fn middle(&self) -> usize {
        self.stations.partition_point(|station| station.fraction < 0.499).clamp(1, (self.last() - 1).max(1))
    }

    pub fn last(&self) -> usize {
        self.stations.len() - 1
    }

    fn at(&self, end: End) -> &Station {
        &self.stations[end.index_in(&self.stations)]
    }

    /// Where a point that is in one place at the start and in another at the end is at each station.
    pub fn track(&self, ends: [Vec3; 2]) -> impl Iterator<Item = Vec3> {
        let [from, to] = End::BOTH.map(|end| self.at(end).local(ends[end]));
        let inner =
            self.stations[1..self.last()].iter().map(move |station| station.placed(from.lerp(to, station.fraction)));
        [ends[End::Start]].into_iter().chain(inner).chain([ends[End::End]])
    }

    /// Joins the roadside at the start to the one at the end, strip by strip.
    pub fn blend(&self, [from, to]: [&Roadside; 2], sink: &mut Sink) {
        for strips in from.strips.iter().zip(&to.strips).map(<[&RoadsideStrip; 2]>::from) {
            let Some(material) = strips[0].material.or(strips[1].material) else { continue };
            let count = strips[0].vertices.len().max(strips[1].vertices.len());
            let mut vertices = Vec::with_capacity(count * self.stations.len());
            for column in 0..count {
                let ends =
                    strips.map(|it| &it.vertices[(column * (it.vertices.len() - 1) + (count - 1) / 2) / (count - 1)]);
                // A strip that tapers to nothing keeps its shading.
                let owners = End::BOTH.map(|end| if strips[end].material.is_some() { end } else { end.opposite() });
                let looks = owners.map(|end| self.at(end).look(ends[end]));
                let positions = self.track(ends.map(|end| end.position));
                shade(&mut vertices, self.stations.iter().zip(positions), looks, strips[0].v_per_metre);
            }
            sink(material, joined(vertices, count, from.is_flat), from.body.or(to.body));
        }
    }

    /// Carries the roadside at one `end` as far as a station, and caps it there.
    pub fn run_out(&self, roadside: &Roadside, end: End, until: usize, sink: &mut Sink) {
        let own = self.at(end);
        let stations = if end == End::Start { &self.stations[..=until] } else { &self.stations[until..] };
        let moved =
            |at: Vec3, station: &Station| if std::ptr::eq(station, own) { at } else { station.placed(own.local(at)) };
        for (strip, material) in roadside.strips.iter().filter_map(|strip| Some((strip, strip.material?))) {
            let mut vertices = Vec::with_capacity(strip.vertices.len() * stations.len());
            for vertex in &strip.vertices {
                let places = stations.iter().map(|station| (station, moved(vertex.position, station)));
                shade(&mut vertices, places, [own.look(vertex); 2], strip.v_per_metre);
            }
            sink(material, joined(vertices, strip.vertices.len(), roadside.is_flat), roadside.body);
        }
        if let Some((material, mut cap)) = roadside.cap.clone() {
            // It must face away from the mouth.
            let faces_ahead = cap.vertices.first().is_some_and(|it| own.axes.z_axis.dot(it.normal.into()) < 0.0);
            let flips = (faces_ahead != (end == End::Start)) != roadside.is_inside_out;
            cap.triangles.iter_mut().filter(|_| flips).for_each(|triangle| triangle.swap(1, 2));
            cap.vertices.iter_mut().for_each(|vertex| vertex.position = moved(vertex.position, &self.stations[until]));
            cap.mend(true);
            sink(material, cap, roadside.body);
        }
    }

    /// Carries a roadside round an island. It was cut at the start of the corner `mouth`.
    pub fn encircle(&self, roadside: &Roadside, mouth: &Self, sink: &mut Sink) {
        let (turn, mut moved) = (self.stations[0].shading * mouth.stations[0].shading.transpose(), roadside.clone());
        for vertex in moved.strips.iter_mut().flat_map(|strip| &mut strip.vertices) {
            let [normal, tangent] = [vertex.normal, vertex.tangent].map(|direction| turn * direction);
            *vertex = Vertex { position: self.moved_from(mouth, vertex.position), normal, tangent, ..*vertex };
        }
        self.blend([&moved; 2], sink);
    }

    /// A point at the start of another corner, as it would be at the start of this one.
    pub fn moved_from(&self, mouth: &Self, position: Vec3) -> Vec3 {
        self.stations[0].placed(mouth.stations[0].local(position))
    }
}

impl Station {
    fn local(&self, position: Vec3) -> Vec3A {
        self.axes.transpose() * (Vec3A::from(position) - self.origin)
    }

    #[inline]
    fn placed(&self, local: Vec3A) -> Vec3 {
        (self.origin + self.axes * local.min(Vec3A::new(self.room, f32::MAX, f32::MAX))).into()
    }

    fn look(&self, vertex: &Vertex) -> Look {
        let [normal, tangent] = [vertex.normal, vertex.tangent].map(|it| self.shading.transpose() * Vec3A::from(it));
        Look { normal, tangent, u: vertex.uv.x }
    }
}

/// Adds one column's vertices. U keeps the start's direction, since the two roads may run opposite ways.
fn shade<'a>(
    vertices: &mut Vec<Vertex>,
    places: impl Iterator<Item = (&'a Station, Vec3)>,
    [from, to]: [Look; 2],
    v_per_metre: f32,
) {
    let handedness = if from.normal.cross(from.tangent).z < 0.0 { -1.0 } else { 1.0 };
    let blends = !from.normal.abs_diff_eq(to.normal, 1e-4);
    vertices.extend(places.map(|(station, position)| {
        let (mut normal, mut tangent) = (from.normal, from.tangent);
        if blends {
            normal = normal.lerp(to.normal, station.fraction).normalize_or(normal);
            tangent = tangent.reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
        }
        let uv = Vec2::new(from.u, station.distance * v_per_metre);
        let vertex = Vertex::new(position, (station.shading * normal).into(), uv);
        Vertex { tangent: (station.shading * tangent).into(), handedness, ..vertex }
    }));
}

/// Puts faces between columns of vertices, each of which runs the whole way along.
fn joined(vertices: Vec<Vertex>, columns: usize, is_flat: bool) -> Mesh {
    let (rows, mut triangles) = (vertices.len() / columns, Vec::with_capacity(vertices.len()));
    for first in (0..columns - 1).map(|column| column * rows) {
        let (own, next) = vertices[first..].split_at(rows);
        if own.iter().zip(next).any(|(a, b)| a.position != b.position) {
            let quads = (first as u32..).zip((first + rows) as u32..).take(rows - 1).enumerate();
            quads.for_each(|(row, (a, b))| triangles.extend(quad([a, b, a + 1, b + 1], row)));
        }
    }
    let mut mesh = Mesh { vertices, triangles, has_colors: false };
    mesh.mend_if_needed(is_flat);
    mesh
}
