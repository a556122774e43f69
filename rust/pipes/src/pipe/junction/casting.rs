//! A generated junction: one closed casting, with a sleeve for each pipe and their bores open to each other.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};
use splineworks_mesh::{Asset, Content, MaterialId, PipeSection, content, shared_cache};
use splineworks_path::End;

use super::brushes::{Brush, Cut, surface};
use crate::pieces::angle_between;
use crate::pipe::fitter::facing;
use crate::pipe::fittings::{SLEEVE, Texture};
use crate::pipe::tube::{fitting_radius, sleeve};

/// In radians: a host that turns by less runs straight on.
const STRAIGHT: f32 = 1e-3;
/// On a curved host, the sleeve's end runs straight for this fraction of the way to the joint.
const STRAIGHT_END: f32 = 0.35;

/// The end of one sleeve. Lengths are in the host's radii, from the joint.
#[derive(Clone)]
pub(super) struct Spout {
    pub position: Vec3,
    pub outward: Vec3,
    /// The section's y axis.
    pub up: Vec3,
    pub radius: f32,
    pub section: Arc<PipeSection>,
}

content!(Spout { position, outward, up, radius, section });

/// The host runs along -Z at the origin.
pub(super) struct Casting {
    /// Backward and forward. A host that ends here has only one.
    pub run: [Option<Spout>; 2],
    pub branches: Vec<Spout>,
    /// The host's, in metres.
    pub radius: f32,
    pub texture: Texture,
}

content!(Casting { run, branches, radius, texture });

impl Casting {
    /// In metres.
    pub fn asset(&self) -> Arc<Asset> {
        shared_cache::get_or_make("casting", self.fingerprint(), || {
            let mut brushes = Vec::new();
            self.add_run(&mut brushes);
            for spout in &self.branches {
                let ends = [
                    Cut { point: Vec3::ZERO, outward: -spout.outward },
                    Cut { point: spout.position, outward: spout.outward },
                ];
                add_leg(
                    &mut brushes,
                    spout,
                    facing(Vec3::ZERO.into(), spout.outward.into(), spout.up.into()),
                    ends,
                    [0.0; 2],
                );
            }
            let mesh = self.texture.applied(surface(&brushes), self.radius);
            let triangles = mesh.triangles.len();
            (Arc::new(Asset::from_meshes(vec![(MaterialId::default(), mesh)])), triangles)
        })
    }

    /// The host's sleeve: straight legs with mitres between. Where the host ends, it runs on past the joint and is closed.
    fn add_run(&self, brushes: &mut Vec<Brush>) {
        let Some(spout) = self.run.iter().flatten().next() else { return };
        let side = |end: End| match &self.run[end] {
            Some(own) if angle_between(own.position, own.outward) < STRAIGHT => vec![own.position],
            Some(own) => vec![own.position, own.position - own.outward * STRAIGHT_END * own.position.length()],
            None => vec![-spout.outward * self.blind_depth(spout)],
        };
        let mut corners = side(End::Start);
        let middle = corners.len();
        corners.push(Vec3::ZERO);
        corners.extend(side(End::End).into_iter().rev());
        if angle_between(-corners[middle - 1], corners[middle + 1]) < STRAIGHT {
            corners.remove(middle);
        }

        let directions: Vec<Vec3> = corners.array_windows().map(|[from, to]| (to - from).normalize()).collect();
        let mitre =
            |corner: usize| (directions[corner.max(1) - 1] + directions[corner.min(directions.len() - 1)]).normalize();
        let wall = (SLEEVE - 1.0) * fitting_radius(&spout.section);
        let mut frame = facing(corners[0].into(), directions[0].into(), spout.up.into());
        for (leg, &direction) in directions.iter().enumerate() {
            let turn = glam::Quat::from_rotation_arc(-Vec3::from(frame.z_axis), direction);
            frame = facing(corners[leg].into(), direction.into(), turn * frame.y_axis);
            let ends = [
                Cut { point: corners[leg], outward: -mitre(leg) },
                Cut { point: corners[leg + 1], outward: mitre(leg + 1) },
            ];
            let is_blind = [
                leg == 0 && self.run[End::Start].is_none(),
                leg + 1 == directions.len() && self.run[End::End].is_none(),
            ];
            add_leg(brushes, spout, frame, ends, is_blind.map(|is_blind| if is_blind { wall } else { 0.0 }));
        }
    }

    /// How far past the joint a host that ends there must run, to hold its branches.
    fn blind_depth(&self, host: &Spout) -> f32 {
        let reach = |branch: &Spout| {
            let frame = facing(Vec3::ZERO.into(), branch.outward.into(), branch.up.into());
            let corners = sleeve(&branch.section).into_iter().map(|corner| frame.transform_vector3(corner.extend(0.0)));
            corners.map(|corner| -branch.radius * corner.dot(host.outward)).fold(0.0, f32::max)
        };
        let wall = (SLEEVE - 1.0) * fitting_radius(&host.section);
        self.branches.iter().map(reach).fold(2.0 * wall, f32::max) + wall
    }
}

/// Adds a sleeve and its voids, which stop short of each end by its `walls`.
fn add_leg(
    brushes: &mut Vec<Brush>,
    Spout { radius, section, .. }: &Spout,
    frame: Affine3A,
    ends: [Cut; 2],
    walls: [f32; 2],
) {
    let scaled = |outline: &[Vec2]| outline.iter().map(|corner| corner * radius).collect();
    brushes.push(Brush::new(scaled(&sleeve(section)), frame, ends, section.is_round, false));
    let inner_ends = End::BOTH.map(|end| Cut { point: ends[end].point - ends[end].outward * walls[end], ..ends[end] });
    for void in &section.voids {
        brushes.push(Brush::new(scaled(void), frame, inner_ends, section.is_round, true));
    }
}
