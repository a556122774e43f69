//! Cuts a mesh across its length, so that it can bend there.

use crate::mesh::{Mesh, Vertex, VertexAttributes};

/// A fraction of the mesh's greatest |z|. An edge is not cut this near to its end, where rounding in the source has put
/// a vertex just off a plane.
const ON_PLANE: f32 = 1e-5;

/// The planes, of a sorted list, that lie strictly between two depths.
fn between(planes: &[f32], low: f32, high: f32) -> &[f32] {
    let first = planes.partition_point(|&plane| plane <= low);
    &planes[first..planes.partition_point(|&plane| plane < high).max(first)]
}

/// How many triangles `cut` will make at most.
pub fn triangles_after(mesh: &Mesh, planes: &[f32]) -> usize {
    let depths = mesh
        .triangles
        .iter()
        .map(|&triangle| glam::Vec3::from(triangle.map(|index| mesh.vertices[index as usize].position.z)));
    depths.map(|depths| 1 + 2 * between(planes, depths.min_element(), depths.max_element()).len()).sum()
}

/// Splits every triangle at each of the sorted z `planes`. An edge is always cut from its lower
/// end, so the triangles on both sides of it get the same points and no crack opens.
pub fn cut(mesh: &Mesh, planes: &[f32]) -> Mesh {
    let mut result = Mesh { has_colors: mesh.has_colors, ..Mesh::default() };
    // The points between a triangle's lowest and highest corner: on its long edge, and on the two by the middle corner.
    let mut long = Vec::new();
    let mut bent = Vec::new();
    let near = ON_PLANE * mesh.vertices.iter().map(|vertex| vertex.position.z.abs()).fold(0.0, f32::max);
    for &triangle in &mesh.triangles {
        let corners = mesh.corners(triangle);
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| corners[a].position.z.total_cmp(&corners[b].position.z));
        let [low, middle, high] = order.map(|corner| corners[corner]);
        let crossings = |from: Vertex, to: Vertex| {
            between(planes, from.position.z + near, to.position.z - near).iter().map(move |&z| crossing(&from, &to, z))
        };
        long.clear();
        long.extend(crossings(low, high));
        if long.is_empty() {
            result.push(corners);
            continue;
        }
        bent.clear();
        bent.extend(crossings(low, middle).chain([middle]).chain(crossings(middle, high)));

        let is_in_order = order[1] == (order[0] + 1) % 3;
        let mut push = |[a, b, c]: [Vertex; 3]| result.push(if is_in_order { [a, b, c] } else { [a, c, b] });
        push([low, bent[0], long[0]]);
        let mut long = &long[..];
        let mut bent = &bent[..];
        while long.len() + bent.len() > 2 {
            let advances_bent = long.len() == 1 || (bent.len() > 1 && bent[1].position.z <= long[1].position.z);
            push([long[0], bent[0], if advances_bent { bent[1] } else { long[1] }]);
            if advances_bent { bent = &bent[1..] } else { long = &long[1..] }
        }
        push([long[0], bent[0], high]);
    }
    result.weld();
    result
}

fn crossing(from: &Vertex, to: &Vertex, z: f32) -> Vertex {
    let fraction = (z - from.position.z) / (to.position.z - from.position.z);
    let channel = |index: usize| {
        (f32::from(from.attributes.color[index]) * (1.0 - fraction) + f32::from(to.attributes.color[index]) * fraction)
            .round() as u8
    };
    let normal = (from.normal + (to.normal - from.normal) * fraction).normalize_or(from.normal);
    let tangent = (from.tangent + (to.tangent - from.tangent) * fraction).reject_from_normalized(normal);
    Vertex {
        position: (from.position + (to.position - from.position) * fraction).with_z(z),
        normal,
        tangent: tangent.normalize_or(from.tangent),
        uv: from.uv + (to.uv - from.uv) * fraction,
        attributes: VertexAttributes { color: std::array::from_fn(channel), ..from.attributes },
        ..*from
    }
}
