//! A host with its branches, built as the extension builds them, and checks on the whole.

use glam::{Affine3A, Vec3};
use splineworks_mesh::{Attachments, Mesh, Options, PlacementKind};
use splineworks_path::{Attribute, ControlPoints, End};
use splineworks_pipes::Pipe;
use splineworks_testkit::checker::{Built, check};
use splineworks_testkit::support::*;

/// A straight branch from a host's point, to an offset from that.
pub type Spur<'a> = (&'a Pipe, usize, Vec3);

/// The host first.
pub fn joined(host: &Pipe, points: &ControlPoints, spurs: &[Spur]) -> Vec<Built> {
    let (mut points, options) = (points.clone(), Options::default());
    for &(_, point, _) in spurs {
        points.set(Attribute::Branched, point, 1.0);
    }
    let path = host.path(&points);
    let (mut attachments, mut all) = (Attachments::default(), Vec::new());
    for &(pipe, point, offset) in spurs {
        let joint =
            host.joint_at(&path, path.point_distance(point).unwrap(), points.positions[point] + offset).unwrap();
        let own = ControlPoints::through([joint.position, joint.position + offset]);
        let branch = pipe
            .branch(&pipe.spline_path(&own, &options), End::Start, (point, joint.strand), Affine3A::IDENTITY)
            .unwrap();
        let landings = [Some(host.landing(&joint, &branch)), None];
        all.push(check(pipe.plan(&pipe.path(&own), &Attachments { landings, ..Attachments::default() }, &options)));
        attachments.branches.push(branch);
    }
    all.insert(0, check(host.plan(&path, &attachments, &options)));
    all
}

pub fn merged(parts: &[Built]) -> Mesh {
    let mut mesh = Mesh::default();
    parts.iter().for_each(|part| mesh.append(&part.mesh));
    mesh
}

/// The distance and the template of each placement of a kind.
pub fn placed(built: &Built, kind: PlacementKind) -> Vec<(f64, i64)> {
    let own = built.plan.placements.iter().filter(|placement| placement.kind == kind);
    own.map(|placement| (placement.distance, placement.template)).collect()
}

/// How many triangles a line passes through.
pub fn hits(mesh: &Mesh, from: Vec3, to: Vec3) -> usize {
    let crosses = |&&triangle: &&[u32; 3]| {
        let [a, b, c] = mesh.positions(triangle).map(|corner| (corner - from).as_dvec3());
        let (line, normal) = ((to - from).as_dvec3(), (b - a).cross(c - a));
        let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| from.cross(to).dot(line));
        let is_inside = sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0);
        is_inside && (0.0..1.0).contains(&(normal.dot(a) / normal.dot(line)))
    };
    mesh.triangles.iter().filter(crosses).count()
}

/// The furthest that a corner on a bare edge is from one on another piece's. Corners closer than `weld` are one.
pub fn widest_gap(mesh: &Mesh, weld: f32) -> f32 {
    let mut points: Vec<Vec3> = Vec::new();
    let mut index_of = |position: Vec3| {
        points.iter().position(|point| point.distance(position) < weld).unwrap_or_else(|| {
            points.push(position);
            points.len() - 1
        })
    };
    let indices: Vec<usize> = mesh.vertices.iter().map(|vertex| index_of(vertex.position)).collect();
    let mut balance = std::collections::HashMap::<[usize; 2], i32>::new();
    for [a, b, c] in mesh.triangles.iter().map(|triangle| triangle.map(|index| indices[index as usize])) {
        for [from, to] in [[a, b], [b, c], [c, a]].into_iter().filter(|[from, to]| from != to) {
            *balance.entry([from.min(to), from.max(to)]).or_default() += if from < to { 1 } else { -1 };
        }
    }
    let bare: Vec<usize> = balance.iter().filter(|(_, count)| **count != 0).flat_map(|(ends, _)| *ends).collect();
    let nearest = |&own: &usize| {
        bare.iter()
            .filter(|&&other| other != own)
            .map(|&other| points[own].distance(points[other]))
            .fold(f32::MAX, f32::min)
    };
    bare.iter().map(nearest).fold(0.0, f32::max)
}
