//! Gives generated fittings the texture density of their pipe, and keeps them in its strip of a trim sheet.

use glam::Vec2;
use rustc_hash::FxHashMap;
use splineworks_layers::{UvMode, UvRules};
use splineworks_mesh::{Mesh, Rect, content};

use crate::pieces::welded::Groups;

/// A part with fewer repeats round it than this, such as a bolt, is too small to show a seam.
const LEAST_TILED: f32 = 0.5;

#[derive(Clone, Copy)]
pub(in crate::pipe) struct Texture {
    /// Repeats in a metre, around and along.
    rates: Vec2,
    /// What goes all the way round has whole repeats.
    is_seamless: bool,
    strip: Option<Rect>,
    is_swapped: bool,
}

content!(Texture { rates, is_seamless, strip, is_swapped });

/// The box round the UVs of one connected patch.
#[derive(Clone, Copy)]
struct Island {
    low: Vec2,
    high: Vec2,
    /// It meets itself at a seam.
    wraps: bool,
}

impl Texture {
    pub fn new(uv: &UvRules, perimeter: f32) -> Self {
        // A normalized texture has no density, since it is stretched over the whole pipe.
        let rates = if uv.mode == UvMode::Normalized && uv.region.is_none() { Vec2::ONE } else { uv.rates(perimeter) };
        let rates = Vec2::select(rates.cmpeq(Vec2::ZERO), Vec2::ONE, rates.abs());
        Self { rates, is_seamless: uv.mode == UvMode::FitAround, strip: uv.strip(), is_swapped: uv.is_swapped }
    }

    /// Scales a mesh whose UVs are in its own units, with U around, and lays the texture on it.
    pub fn applied(&self, mut mesh: Mesh, scale: f32) -> Mesh {
        for vertex in &mut mesh.vertices {
            vertex.position *= scale;
            vertex.uv *= scale * self.rates;
        }
        if self.is_seamless || self.strip.is_some() {
            for (island, vertex) in islands(&mesh).into_iter().zip(&mut mesh.vertices) {
                vertex.uv = self.fitted(vertex.uv, island);
            }
        }
        if self.is_swapped {
            mesh.vertices.iter_mut().for_each(|vertex| *vertex = vertex.with_swapped_uv());
        }
        mesh
    }

    fn fitted(&self, uv: Vec2, Island { low, high, wraps }: Island) -> Vec2 {
        let size = high - low;
        let Some(strip) = self.strip else {
            return if wraps && size.x > LEAST_TILED { uv * Vec2::new(size.x.round() / size.x, 1.0) } else { uv };
        };
        let room = strip.size.with_y(if strip.size.y < 1.0 { strip.size.y } else { f32::INFINITY });
        let shrink = (room / size).min(Vec2::ONE);
        // What goes round a pipe is only squeezed round it, and keeps its density along.
        let shrink = if wraps { shrink } else { Vec2::splat(shrink.min_element()) };
        strip.corner + (uv - low) * shrink
    }
}

/// Each vertex's island.
fn islands(mesh: &Mesh) -> Vec<Island> {
    let count = mesh.vertices.len();
    let bits = |index: usize| (mesh.vertices[index].position + 0.0).to_array().map(f32::to_bits);
    let mut groups = Groups::new(count);
    for &[a, b, c] in &mesh.triangles {
        groups.join(a, b);
        groups.join(a, c);
    }
    // A hard edge parts vertices, but not their texture.
    let mut known = FxHashMap::default();
    for (index, vertex) in mesh.vertices.iter().enumerate() {
        let texel = (vertex.uv * 4096.0).round().as_ivec2();
        groups.join(index as u32, *known.entry((bits(index), texel)).or_insert(index as u32));
    }
    let mut islands = vec![Island { low: Vec2::INFINITY, high: Vec2::NEG_INFINITY, wraps: false }; count];
    let mut first_u = FxHashMap::default();
    for (index, vertex) in mesh.vertices.iter().enumerate() {
        let root = groups.root(index as u32);
        let island = &mut islands[root as usize];
        (island.low, island.high) = (island.low.min(vertex.uv), island.high.max(vertex.uv));
        island.wraps |= (*first_u.entry((root, bits(index))).or_insert(vertex.uv.x) - vertex.uv.x).abs() > 1e-3;
    }
    (0..count as u32).map(|index| islands[groups.root(index) as usize]).collect()
}
