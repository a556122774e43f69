//! Fills a junction's kerbs and mouths with a top and an underside: its paving, or its roof.

use glam::{Vec2, Vec3};
use splineworks_mesh::Mesh;
use splineworks_path::Side;

use super::{IslandTemplate, Mesher, PlacedKerb, level};
use crate::flat;
use crate::junction::heights::Heights;
use crate::junction::outline::Kerb;
use crate::junction::paving::{self, Paving};
use crate::road::Mouth;

/// A mouth's normal that points up less than this is a wall's, and is not for the paving.
const LEAST_NORMAL_Y: f32 = 0.3;
/// The cosine of 45 degrees: two arms that turn less are one road.
const IN_LINE_COS: f64 = 0.7;

impl Mesher<'_> {
    /// With all that turns its corners. It adds nothing if the loops cross.
    pub(super) fn add_slab(
        &mut self,
        loops: &[Vec<PlacedKerb>],
        heights: &Heights,
        template: Option<&IslandTemplate>,
    ) -> Option<()> {
        let tops = self.edges(
            loops,
            |placed| placed.points.clone(),
            |mouth| mouth.top.iter().map(|vertex| vertex.position).collect(),
        );
        let paving = Paving::new(&tops, heights)?;
        // Zero leaves a normal as the triangles make it.
        let unset = |placed: &PlacedKerb| vec![Vec3::ZERO; placed.points.len()];
        let normals = self.edges(loops, unset, |mouth| mouth.top.iter().map(|vertex| vertex.normal).collect());
        self.add_top(&paving, normals.concat().into_iter().enumerate().filter(|(_, normal)| normal.y > LEAST_NORMAL_Y));
        self.add_floor(loops, paving, template);
        for placed in loops.iter().flatten() {
            match (placed.kerb.arms, template) {
                (Some(arms), _) => self.add_corner(placed, arms),
                (None, Some(template)) => self.add_island(placed, template),
                (None, None) => {}
            }
        }
        Some(())
    }

    /// `normals` take the place of those that the triangles give, at some vertices.
    pub(super) fn add_top(&mut self, paving: &Paving, normals: impl Iterator<Item = (usize, Vec3)>) {
        let layer = &self.slab.layer;
        let mut mesh = paving.mesh(layer.texture_length.recip() as f32);
        for (index, normal) in normals {
            paving::set_normal(&mut mesh.vertices[index], normal);
        }
        let is_mapped = layer.junction_material.is_some() && self.map_along(&mut mesh).is_some();
        mesh.repair_if_needed(layer.flat_shading);
        self.add(layer.junction_material.filter(|_| !is_mapped).unwrap_or(layer.top_material), mesh, self.body);
    }

    /// Where a road only runs on into another, and their lines are in their texture, lays that along the paving too.
    fn map_along(&self, mesh: &mut Mesh) -> Option<()> {
        let [first, second] = &self.junction.arms[..] else { return None };
        let kerbs: Vec<&Kerb> = self.junction.shape().outline.all_kerbs().collect();
        let is_in_line = first.outward().dot(second.outward()) < -IN_LINE_COS && kerbs.len() == 2;
        if !is_in_line
            || self.junction.is_roundabout()
            || self.junction.roads().any(|road| road.markings.is_some() || road.is_track())
        {
            return None;
        }
        let right = usize::from(kerbs[1].arms? == [0, 1]);
        let (top, forward) = (&self.mouths[0].top, (second.outward() - first.outward()).normalize());
        let [left_u, right_u] = [top[0].uv.x, top[top.len() - 1].uv.x];
        let per_metre = self.slab.layer.texture_length.recip();
        for vertex in &mut mesh.vertices {
            let point = flat::on_map(vertex.position);
            let gap = |kerb: &Kerb| {
                kerb.points
                    .array_windows()
                    .map(|&side| flat::nearest(point, side).distance(point))
                    .fold(f64::MAX, f64::min)
            };
            let [to_left, to_right] = [gap(kerbs[1 - right]), gap(kerbs[right])];
            let across = (to_left / (to_left + to_right).max(f64::MIN_POSITIVE)) as f32;
            vertex.uv = Vec2::new(
                left_u + (right_u - left_u) * across,
                ((first.section.centre() - point).dot(forward) * per_metre) as f32,
            );
            vertex.aim_tangent([level(flat::right_of(forward)) * (right_u - left_u).signum(), level(-forward)]);
        }
        Some(())
    }

    /// For each loop, a value for every point of its kerbs and mouths, in the order of the paving's points.
    fn edges(
        &self,
        loops: &[Vec<PlacedKerb>],
        of_kerb: impl Fn(&PlacedKerb) -> Vec<Vec3>,
        of_mouth: impl Fn(&Mouth) -> Vec<Vec3>,
    ) -> Vec<Vec<Vec3>> {
        let with_next_mouth = |placed: &PlacedKerb| {
            let mut points = of_kerb(placed).split_off(1);
            if let Some([_, next]) = placed.kerb.arms {
                points.pop();
                points.extend(of_mouth(&self.mouths[next]));
            }
            points
        };
        loops.iter().map(|kerbs| kerbs.iter().flat_map(with_next_mouth).collect()).collect()
    }

    /// The top's triangles again, facing down.
    fn add_floor(&mut self, loops: &[Vec<PlacedKerb>], mut paving: Paving, template: Option<&IslandTemplate>) {
        let mut mouths = self.mouths.iter().chain(template.map(|template| &template.mouth));
        let Some(material) = mouths.find_map(|mouth| Some(mouth.floor.as_ref()?.material)) else { return };
        let under = |mouth: &Mouth| match &mouth.floor {
            Some(floor) => floor.positions.clone(),
            None => mouth.top.iter().map(|vertex| vertex.position).collect(),
        };
        let along_kerb = |placed: &PlacedKerb| match (placed.kerb.arms, template) {
            (Some([from, to]), _) => placed
                .corner
                .trace([self.mouths[from].floor_edge(Side::Right), self.mouths[to].floor_edge(Side::Left)])
                .collect(),
            (None, Some(IslandTemplate { mouth, start, .. })) => {
                placed.corner.trace([placed.corner.moved_from(start, mouth.floor_edge(Side::Right)); 2]).collect()
            }
            (None, None) => placed.points.clone(),
        };
        let edge = self.edges(loops, along_kerb, under).concat();
        let depth = edge.iter().zip(&paving.positions).map(|(floor, top)| top.y - floor.y).fold(0.0, f32::max);
        for position in &mut paving.positions {
            position.y -= depth;
        }
        paving.positions[..edge.len()].copy_from_slice(&edge);
        for triangle in &mut paving.triangles {
            triangle.swap(1, 2);
        }
        let mut mesh = paving.mesh(self.slab.layer.texture_length.recip() as f32);
        mesh.repair_if_needed(false);
        self.add(material, mesh, self.body);
    }
}
