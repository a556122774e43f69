//! Elbows, and how one is bent to another turn.

use std::sync::Arc;

use glam::{Affine3A, DVec3, Mat3, Vec3};
use splineworks_mesh::{Asset, Content, Seam, content, shared_cache};
use splineworks_path::{Elbow, End};

use super::warp::{snapped, warped};
use super::{Port, angle_between, meeting_point};

/// In radii: an elbow that is this near to a turn is used as it is.
const FITS: f32 = 3e-4;
/// In radii: an elbow whose centre line bends more tightly has a crease inside, and so is a mitre.
const LEAST_ROUND: f32 = 0.95;
/// In radii: a stub is never squeezed shorter, so that no triangle collapses.
const LEAST_STUB: f32 = 0.01;

/// A centre line that comes along -Z to a corner at the origin, and turns towards +X. Lengths are in radii.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn {
    /// In radians.
    pub angle: f32,
    /// Zero for a mitre.
    pub radius: f32,
    /// From the corner to each end.
    pub arms: [f32; 2],
    /// The pipe's radius at each end.
    pub sizes: [f32; 2],
}

content!(Turn { angle, radius, arms, sizes });

/// An elbow with a radius of 1, which lies along its `turn`.
#[derive(Debug)]
pub(crate) struct Bend {
    /// Among the kit's pieces.
    pub index: usize,
    asset: Arc<Asset>,
    pub turn: Turn,
    necks: [f32; 2],
    seams: [Seam; 2],
}

impl Turn {
    fn tan_half(&self) -> f32 {
        (0.5 * self.angle).tan()
    }

    /// From the corner to each end of the arc.
    fn setback(&self) -> f32 {
        self.radius * self.tan_half()
    }

    /// Mirrors a point in the plane that halves the turn.
    fn mirrored(&self, point: DVec3) -> DVec3 {
        point.reflect(self.halving_normal())
    }

    fn halving_normal(&self) -> DVec3 {
        let (sin, cos) = (0.5 * f64::from(self.angle)).sin_cos();
        DVec3::new(sin, 0.0, -cos)
    }
}

impl Bend {
    pub fn new(index: usize, asset: &Asset, ports: &[Port]) -> Option<Self> {
        let (corner, [entry, exit]) = (meeting_point(ports)?, [&ports[0], &ports[1]]);
        let inward = exit.outward.reject_from_normalized(entry.outward).try_normalize()?;
        let axes = Mat3::from_cols(inward, entry.outward.cross(inward), entry.outward).transpose();
        let to_own = Affine3A::from_mat3(axes / entry.radius) * Affine3A::from_translation(-corner);
        let asset = asset.map(|mesh| mesh.transformed(to_own));
        let mut turn = Turn {
            angle: angle_between(-entry.outward, exit.outward),
            radius: 0.0,
            arms: [entry, exit].map(|port| (port.position - corner).dot(port.outward) / entry.radius),
            sizes: [1.0; 2],
        };
        let necks = [entry, exit].map(|port| port.neck / entry.radius);
        let longest_setback = (turn.arms[0] - necks[0]).min(turn.arms[1] - necks[1]);
        let radius = (corner_cut(&asset, &turn) / ((0.5 * turn.angle).cos().recip() - 1.0))
            .min(longest_setback / turn.tan_half());
        if radius >= LEAST_ROUND {
            turn.radius = radius;
        }
        let seams = [entry, exit].map(|port| Seam { corner: axes * port.seam.corner, ..port.seam });
        Some(Self { index, asset: Arc::new(asset), turn, necks, seams })
    }

    pub fn is_mitre(&self) -> bool {
        self.turn.radius == 0.0
    }

    /// The straight lengths at its ends, as `Elbow::stub` counts them.
    pub fn stubs(&self) -> [f32; 2] {
        let bend = if self.is_mitre() { self.turn.tan_half() } else { self.turn.setback() };
        self.turn.arms.map(|arm| (arm - bend).max(0.0))
    }

    /// Its centre line on a pipe of this radius.
    pub fn elbow(&self, radius: f32) -> Elbow {
        let [first, second] = self.stubs();
        let mitre_reach = if self.is_mitre() { radius } else { 0.0 };
        Elbow {
            turn: self.turn.angle,
            radius: self.turn.radius * radius,
            stub: first.max(second) * radius,
            mitre_reach,
        }
    }

    /// Whether it can take a turn's shape and not fold.
    pub fn can_make(&self, turn: &Turn) -> bool {
        let size = turn.sizes[0].max(turn.sizes[1]);
        if self.is_mitre() {
            turn.radius == 0.0 && turn.arms.iter().all(|&arm| arm > size * turn.tan_half())
        } else {
            turn.radius >= LEAST_ROUND * size - FITS
        }
    }

    /// The model for a turn.
    pub fn made_for(&self, turn: &Turn) -> Arc<Asset> {
        let own = &self.turn;
        let is_near = |[a, b]: [f32; 2], [c, d]: [f32; 2]| (a - c).abs().max((b - d).abs()) < FITS;
        if (turn.angle - own.angle).abs() * (own.arms[1] + 1.0) < FITS
            && is_near(turn.arms, own.arms)
            && is_near(turn.sizes, own.sizes)
            && (turn.setback() - own.setback()).abs() < 10.0 * FITS
        {
            return self.asset.clone();
        }
        let turn = Turn {
            angle: snapped(4.0 * turn.angle) / 4.0,
            radius: snapped(turn.radius),
            arms: turn.arms.map(snapped),
            sizes: turn.sizes.map(snapped),
        };
        shared_cache::get_or_make("bent piece", (self.asset.fingerprint(), turn).fingerprint(), || {
            (Arc::new(warped(&self.asset, |point| self.carried(point, &turn))), self.asset.triangle_count())
        })
    }

    /// How its ends are turned when it is made for a turn.
    pub fn seams(&self, turn: &Turn) -> [Seam; 2] {
        let [entry, exit] = self.seams;
        [entry, Seam { corner: Mat3::from_rotation_y(self.turn.angle - turn.angle) * exit.corner, ..exit }]
    }

    /// The second half is mirrored into the place of the first, so that one rule serves both.
    fn carried(&self, point: DVec3, to: &Turn) -> DVec3 {
        if point.dot(self.turn.halving_normal()) > 0.0 {
            to.mirrored(self.carried_in_half(self.turn.mirrored(point), to, End::End))
        } else {
            self.carried_in_half(point, to, End::Start)
        }
    }

    fn carried_in_half(&self, DVec3 { x, y, z }: DVec3, to: &Turn, half: End) -> DVec3 {
        let wide = |turn: &Turn| [turn.angle, turn.radius, turn.arms[half], turn.tan_half()].map(f64::from);
        let ([angle, radius, arm, tan], [new_angle, new_radius, new_arm, new_tan]) = (wide(&self.turn), wide(to));
        let end_size = f64::from(to.sizes[half]);
        let size_at = |progress: f64| end_size + 0.5 * progress * f64::from(to.sizes[half.opposite()] - to.sizes[half]);
        if !self.is_mitre() && z < radius * tan {
            let (along, across) = (radius * tan - z, radius - x);
            let progress = along.atan2(across) / (0.5 * angle);
            let size = size_at(progress);
            let from_centre = new_radius - (radius - along.hypot(across)) * size;
            let (sin, cos) = (progress * 0.5 * new_angle).sin_cos();
            return DVec3::new(new_radius - from_centre * cos, y * size, new_radius * new_tan - from_centre * sin);
        }
        // A stub, or one leg of a mitre, is stretched between where it starts and its flange.
        let (start, new_start) =
            if self.is_mitre() { (x * tan, x * size_at(1.0) * new_tan) } else { (radius * tan, new_radius * new_tan) };
        let room = new_arm - if self.is_mitre() { size_at(1.0) * new_tan } else { new_start };
        let neck = f64::from(self.necks[half]);
        let squeeze = if neck > 0.0 { (room.max(LEAST_STUB.into()) / neck).min(1.0) } else { 1.0 };
        let from_end = arm - z;
        if from_end <= neck || arm - neck - start < f64::from(FITS) {
            return DVec3::new(x * end_size, y * end_size, new_arm - from_end * squeeze);
        }
        let progress = (from_end - neck) / (arm - neck - start);
        let size = if self.is_mitre() { size_at(progress) } else { end_size };
        let flange = new_arm - neck * squeeze;
        DVec3::new(x * size, y * size, flange + (new_start - flange) * progress)
    }
}

/// How far inside the corner the middle of the pipe is, where it crosses the plane that halves the turn.
fn corner_cut(asset: &Asset, turn: &Turn) -> f32 {
    let normal = turn.halving_normal().as_vec3();
    let inward = Vec3::new(-normal.z, 0.0, normal.x);
    let (mut nearest, mut furthest) = (f32::MAX, f32::MIN);
    for mesh in asset.parts.iter().map(|part| &part.model.mesh) {
        for [a, b, c] in mesh.triangles.iter().map(|&triangle| mesh.positions(triangle)) {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let (before, after) = (from.dot(normal), to.dot(normal));
                if (before < 0.0) != (after < 0.0) {
                    let depth = from.lerp(to, before / (before - after)).dot(inward);
                    (nearest, furthest) = (nearest.min(depth), furthest.max(depth));
                }
            }
        }
    }
    nearest.midpoint(furthest)
}
