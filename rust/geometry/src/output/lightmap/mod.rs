//! Gives a chunk a second set of UVs, in which no two triangles overlap.

mod charts;

use glam::{UVec2, Vec2};

use charts::Chart;

use crate::mesh::Mesh;

/// Texels round each chart, so that filtering does not reach its neighbours.
const PADDING: u32 = 2;
/// Texels are made larger until the image fits this, where padding allows.
const MAX_SIZE: u32 = 8192;

/// Rewrites the meshes, which share one image, and returns that image's size in texels.
pub(crate) fn unwrap(meshes: &mut [Mesh], mut texel_size: f32) -> UVec2 {
    let area: f32 = meshes.iter().map(Mesh::area).sum();
    let reach = (0.5 * area.sqrt()).max(16.0 * texel_size);
    let charts: Vec<Vec<Chart>> = meshes.iter().map(|mesh| charts::of(mesh, reach)).collect();
    let sizes: Vec<Vec2> = charts.iter().flatten().map(|chart| chart.size).collect();
    let longest = sizes.iter().map(|size| size.max_element()).fold(0.0, f32::max);
    texel_size = texel_size.max(longest / (MAX_SIZE - 2 * PADDING) as f32);
    let (corners, image) = loop {
        let (corners, image) = pack(sizes.iter().map(|&size| texels(size, texel_size) + 2 * PADDING).collect());
        if image.max_element() <= MAX_SIZE || texel_size >= longest {
            break (corners, image);
        }
        texel_size *= 1.25;
    };

    let mut corners = corners.into_iter();
    for (mesh, charts) in meshes.iter_mut().zip(&charts) {
        let mut unwrapped = Mesh { has_colors: mesh.has_colors, ..Mesh::default() };
        for (chart, corner) in charts.iter().zip(&mut corners) {
            // Each chart is stretched to whole texels, so that even the smallest has one.
            let scale = texels(chart.size, texel_size).as_vec2() / chart.size.max(Vec2::splat(f32::MIN_POSITIVE));
            for (triangle, flat) in &chart.triangles {
                let mut vertices = mesh.corners(*triangle);
                for (vertex, &point) in vertices.iter_mut().zip(flat) {
                    vertex.uv2 = ((corner + PADDING).as_vec2() + point * scale) / image.as_vec2();
                }
                unwrapped.push(vertices);
            }
        }
        unwrapped.weld();
        *mesh = unwrapped;
    }
    image
}

fn texels(size: Vec2, texel_size: f32) -> UVec2 {
    (size / texel_size).ceil().as_uvec2().max(UVec2::ONE)
}

/// Lays boxes on shelves, tallest first. Returns the corner of each, and the size of the whole.
fn pack(boxes: Vec<UVec2>) -> (Vec<UVec2>, UVec2) {
    let area: u64 = boxes.iter().map(|size| size.as_u64vec2().element_product()).sum();
    let width = boxes.iter().map(|size| size.x).fold(area.isqrt() as u32, u32::max);
    let mut order: Vec<usize> = (0..boxes.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse((boxes[index].y, boxes[index].x)));
    let (mut corners, mut next, mut whole) = (vec![UVec2::ZERO; boxes.len()], UVec2::ZERO, UVec2::ONE);
    for index in order {
        if next.x + boxes[index].x > width {
            next = UVec2::new(0, whole.y);
        }
        corners[index] = next;
        whole = whole.max(next + boxes[index]);
        next.x += boxes[index].x;
    }
    (corners, whole)
}
