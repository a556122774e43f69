//! Closes the ends of a sweep.

use glam::Vec2;
use splineworks_mesh::{Mesh, Planner, Vertex, VertexAttributes};
use splineworks_path::{End, Result, Ring, Rings};

use super::drape::Drape;
use super::{Cap, Sweep};

impl Sweep {
    /// Caps the outer ends as `caps` says. The ends at a reversal of the path are always capped.
    pub(super) fn add_caps(&self, planner: &mut Planner, rings: &Rings, caps: [bool; 2], drape: &Drape) -> Result<()> {
        let mut first = 0;
        let reversals = rings.breaks(0..rings.len()).iter().copied().filter(|&ring| rings[ring].is(Ring::OPENS));
        for next in reversals.chain([rings.len()]) {
            let solid = &rings[first..next];
            let last = solid.len() - 1;
            let is_outer = [first == 0, next == rings.len()];
            for end in End::BOTH.into_iter().filter(|&end| caps[end] || !is_outer[end]) {
                let ring = &solid[end.index_in(solid)];
                let neighbour = &solid[end.pick(1.min(last), last.saturating_sub(1))];
                self.add_cap(planner, ring, end, 0.5 * (ring.distance + neighbour.distance), drape)?;
            }
            first = next;
        }
        Ok(())
    }

    /// Adds a cap to the chunk that holds the distance `within`.
    pub(super) fn add_cap(
        &self,
        planner: &mut Planner,
        ring: &Ring,
        end: End,
        within: f64,
        drape: &Drape,
    ) -> Result<()> {
        let Some(cap) = &self.shape.cap else { return Ok(()) };
        planner.add(planner.chunk_at(within), cap.material, self.cap_mesh(cap, ring, end, drape).into(), self.collide)
    }

    pub(super) fn cap_mesh(&self, cap: &Cap, ring: &Ring, end: End, drape: &Drape) -> Mesh {
        let ([right, up], _) = ring.square_axes();
        let is_end = end == End::End;
        let mut mesh = Mesh { triangles: self.shape.cap_triangles_at(cap, ring.distance).into(), ..Mesh::default() };
        if is_end {
            for triangle in &mut mesh.triangles {
                triangle.swap(1, 2);
            }
        }
        // Seen from outside, U runs to the right and V downward.
        let uv_scale = cap.uv_scale * Vec2::new(if is_end { -right.length() } else { right.length() }, -up.length());
        let turns_clockwise = cap.triangles.first().is_some_and(|triangle| {
            let [a, b, c] = triangle.map(|point| self.shape.points[point as usize]);
            (b - a).perp_dot(c - a) < 0.0
        });
        let normal =
            ring.x.cross(ring.y).normalize_or(ring.forward) * if turns_clockwise == is_end { -1.0 } else { 1.0 };
        let mut shared =
            Vertex { attributes: VertexAttributes::at(ring.distance), ..Vertex::new(ring.origin, normal, Vec2::ZERO) };
        shared.aim_tangent([ring.x * uv_scale.x.signum(), ring.y * uv_scale.y.signum()]);
        let vertex = |point: Vec2| Vertex {
            position: drape.position(ring, point).into(),
            uv: point * uv_scale + cap.uv_offset,
            ..shared
        };
        mesh.vertices =
            (0..self.shape.points.len()).map(|point| vertex(self.shape.point_at(point, ring.distance))).collect();
        if ring.is(Ring::PINCHED) || drape.is_active() || self.is_shaped() {
            mesh.repair(true);
        }
        mesh
    }
}
