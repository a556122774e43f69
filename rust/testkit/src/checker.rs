//! The one checker that sees every test's output.

use std::collections::HashMap;

use glam::{DVec3, Vec3};
use splineworks_mesh::{Buffers, Mesh, Plan, Surface, Vertex, Workers, fill};
use splineworks_path::Bounds;

pub static WORKERS: Workers = Workers::new(3);

/// A plan's output, decoded from its packed bytes and found sound.
pub struct Built {
    pub plan: Plan,
    pub mesh: Mesh,
    pub volume: f64,
    pub area: f64,
}

impl Built {
    pub fn positions(&self) -> impl Iterator<Item = Vec3> {
        self.mesh.vertices.iter().map(|vertex| vertex.position)
    }

    pub fn face_normals(&self) -> impl Iterator<Item = DVec3> {
        self.mesh.triangles.iter().map(|&triangle| face(&self.mesh.corners(triangle)).normalize())
    }

    pub fn warnings(&self) -> Vec<String> {
        self.plan.warnings.iter().map(ToString::to_string).collect()
    }

    #[track_caller]
    pub fn assert_warns(&self, text: &str) {
        assert!(self.warnings().iter().any(|warning| warning.contains(text)), "no {text:?} in {:?}", self.warnings());
    }

    #[track_caller]
    pub fn assert_refused(&self, text: &str) {
        self.assert_warns(text);
        assert!(self.mesh.triangles.is_empty(), "there is a mesh despite {text:?}");
    }

    /// Every edge is met by one running the other way, and the solid is not inside out.
    #[track_caller]
    pub fn watertight(self) -> Self {
        assert_eq!(self.open_edges(), 0, "the mesh has open edges");
        assert!(self.volume > 0.0, "the volume is {}", self.volume);
        self
    }

    pub fn open_edges(&self) -> usize {
        let mut balance: HashMap<[[u32; 3]; 2], i32> = HashMap::new();
        for &triangle in &self.mesh.triangles {
            let [a, b, c] =
                self.mesh.corners(triangle).map(|corner| (corner.position + 0.0).to_array().map(f32::to_bits));
            for [from, to] in [[a, b], [b, c], [c, a]] {
                *balance.entry([from.min(to), from.max(to)]).or_default() += if from < to { 1 } else { -1 };
            }
        }
        balance.values().filter(|&&count| count != 0).count()
    }
}

#[track_caller]
pub fn check(plan: Plan) -> Built {
    let built = decode(plan);
    for &triangle in &built.mesh.triangles {
        check_triangle(&built.mesh.corners(triangle));
    }
    built
}

/// Checks only what holds for any input at all: finite numbers, and kernels that match their reference.
#[track_caller]
pub fn decode(mut plan: Plan) -> Built {
    plan.chunks.iter_mut().for_each(|chunk| chunk.finish(&WORKERS));
    let mut mesh = Mesh::default();
    plan.chunks.iter().flat_map(|chunk| &chunk.surfaces).for_each(|surface| mesh.append(&decode_surface(surface)));
    let origin = mesh.vertices.first().map_or(DVec3::ZERO, |vertex| vertex.position.as_dvec3());
    let (mut volume, mut area) = (0.0, 0.0);
    for corners in mesh.triangles.iter().map(|&triangle| mesh.corners(triangle)) {
        volume += face(&corners).dot(corners[0].position.as_dvec3() - origin) / 6.0;
        area += face(&corners).length() / 2.0;
    }
    Built { plan, mesh, volume, area }
}

#[track_caller]
pub fn unpack(surface: &Surface) -> (Mesh, Bounds) {
    let sizes = surface.layout.byte_sizes();
    let [mut vertices, mut attributes, mut indices] =
        [sizes.vertices, sizes.attributes, sizes.indices].map(|size| vec![0xAA; size]);
    let bounds = fill(
        vec![(surface, Buffers { vertices: &mut vertices, attributes: &mut attributes, indices: &mut indices })],
        &WORKERS,
    )[0];
    let mesh = surface.layout.decode(Buffers { vertices: &vertices, attributes: &attributes, indices: &indices });
    for packed in &mesh.vertices {
        assert!(packed.position.is_finite() && packed.uv.is_finite() && packed.uv2.is_finite(), "{packed:?}");
        assert!(packed.position.cmpge(bounds.min.into()).all() && packed.position.cmple(bounds.max.into()).all());
    }
    (mesh, bounds)
}

/// The packed surface, held against the plain reference.
#[track_caller]
pub fn decode_surface(surface: &Surface) -> Mesh {
    let (mesh, plain) = (unpack(surface).0, surface.plain_mesh());
    assert_eq!(mesh.triangles, plain.triangles);
    for (packed, plain) in mesh.vertices.iter().zip(&plain.vertices) {
        assert_eq!((packed.position, packed.handedness), (plain.position, plain.handedness));
        assert_eq!(packed.attributes.color, plain.attributes.color);
        assert!(
            !surface.layout.has_distances || packed.attributes.along == plain.attributes.along,
            "{packed:?} {plain:?}"
        );
        assert!(packed.uv.abs_diff_eq(plain.uv, 1e-5 * (1.0 + plain.uv.length())), "{packed:?} {plain:?}");
        assert!(
            packed.normal.dot(plain.normal) > 0.9999 && packed.tangent.dot(plain.tangent) > 0.9999,
            "{packed:?} {plain:?}"
        );
    }
    mesh
}

fn face(corners: &[Vertex; 3]) -> DVec3 {
    let [a, b, c] = corners.map(|corner| corner.position.as_dvec3());
    (c - a).cross(b - a)
}

#[track_caller]
fn check_triangle(corners: &[Vertex; 3]) {
    let (face, [a, b, c]) = (face(corners), corners.map(|corner| corner.position.as_dvec3()));
    assert!(face.length() > 1e-9 * (b - a).length() * (c - a).length(), "collapsed: {corners:?}");
    let sum = |get: fn(&Vertex) -> Vec3| corners.iter().map(get).sum::<Vec3>().as_dvec3();
    assert!(face.dot(sum(|corner| corner.normal)) > 0.0, "wound against its normals: {corners:?}");
    assert!(corners.iter().all(|corner| corner.normal.dot(corner.tangent).abs() < 0.1), "skew tangent: {corners:?}");

    let [uv_b, uv_c] = [1, 2].map(|corner| (corners[corner].uv - corners[0].uv).as_dvec2());
    let uv_area = uv_b.perp_dot(uv_c);
    if uv_area.abs() > 1e-4 * uv_b.length() * uv_c.length() {
        let along_u = ((b - a) * uv_c.y - (c - a) * uv_b.y) / uv_area;
        let along_v = ((c - a) * uv_b.x - (b - a) * uv_c.x) / uv_area;
        assert!(along_u.dot(sum(|corner| corner.tangent)) > 0.0, "tangent against U: {corners:?}");
        let handedness = -face.cross(along_u).dot(along_v).signum() as f32;
        assert!(corners.iter().all(|corner| corner.handedness == handedness), "binormal against -V: {corners:?}");
    }
}
