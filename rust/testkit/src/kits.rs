//! Modular pipe kits as an artist might save them: in any pose and units, and with any kind of end.

use std::f32::consts::{FRAC_PI_2, TAU};

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec2, Vec3};
use splineworks_mesh::{Axis, Branch, MaterialId, RawSurface, Template};
use splineworks_path::End;
use splineworks_pipes::{Kit, PieceKind, Pipe};

use crate::models::template_of;
use crate::random::between;
use crate::support::*;

/// The material of every piece.
pub const PAINT: MaterialId = MaterialId(7);
/// In radii.
const FLANGE_RADIUS: f32 = 1.4;
const FLANGE_DEPTH: f32 = 0.25;
const BORE: f32 = 0.8;
pub const REDUCED: f32 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wall {
    Open,
    Capped,
    Hollow,
}

/// What a kit's pieces have in common. Lengths are in radii.
#[derive(Clone, Copy, Debug)]
pub struct Modeller {
    pub sides: usize,
    /// Of the first corner, from the side.
    pub phase: f32,
    pub wall: Wall,
    pub is_flanged: bool,
    pub bend_radius: f32,
    /// The straight length at each end of an elbow.
    pub stub: f32,
    /// From a junction's middle to each port.
    pub arm: f32,
}

/// A model with a radius of 1, and what it should be measured as.
#[derive(Clone)]
pub struct Piece {
    pub kind: PieceKind,
    pub triangles: Vec<Vec3>,
    /// The position of each, and the direction out of it.
    pub ports: Vec<[Vec3; 2]>,
}

impl Default for Modeller {
    fn default() -> Self {
        Self { sides: 8, phase: 0.0, wall: Wall::Open, is_flanged: false, bend_radius: 2.0, stub: 0.5, arm: 2.5 }
    }
}

impl Modeller {
    pub fn random(rng: &mut Rng) -> Self {
        let (sides, is_flanged) = ([4, 5, 6, 8, 8, 12, 16, 24, 32][rng.usize(..9)], rng.bool());
        Self {
            sides,
            phase: if rng.bool() { 0.0 } else { 0.5 * TAU / sides as f32 },
            wall: [Wall::Open, Wall::Capped, Wall::Hollow][rng.usize(..3)],
            is_flanged,
            bend_radius: between(rng, 1.5, 4.0),
            stub: if is_flanged || rng.bool() { between(rng, 0.4, 1.5) } else { 0.0 },
            arm: between(rng, 2.0, 4.0),
        }
    }

    /// An end's outline, from the inside round to the pipe's wall. Each corner is a depth and a radius.
    fn end(&self, radius: f32) -> Vec<Vec2> {
        let inside = match self.wall {
            Wall::Open if self.is_flanged => vec![[0.0, 1.0]],
            Wall::Open => vec![],
            Wall::Capped => vec![[0.0, 0.0]],
            Wall::Hollow => vec![[0.0, BORE]],
        };
        let flange = [[0.0, FLANGE_RADIUS], [FLANGE_DEPTH, FLANGE_RADIUS], [FLANGE_DEPTH, 1.0]];
        let outside = if self.is_flanged { &flange[..] } else { &[[0.0, 1.0]] };
        inside.iter().chain(outside).map(|&corner| Vec2::from(corner) * radius).collect()
    }

    /// The outline of a length of pipe, with rings at some depths between its ends.
    fn outline(&self, length: f32, radii: [f32; 2], rings: &[f32]) -> Vec<Vec2> {
        let mut outline = self.end(radii[0]);
        outline.extend(rings.iter().map(|&depth| Vec2::new(depth, 1.0)));
        outline.extend(self.end(radii[1]).iter().rev().map(|corner| Vec2::new(length - corner.x, corner.y)));
        if self.wall == Wall::Hollow {
            outline.extend(rings.iter().rev().map(|&depth| Vec2::new(depth, BORE)));
            outline.push(outline[0]);
        }
        outline.dedup_by(|a, b| a.distance(*b) < 1e-5);
        outline
    }

    /// `frame` gives the frame at a depth, which runs along its -Z.
    fn lathe(&self, outline: &[Vec2], frame: impl Fn(f32) -> Affine3A) -> Vec<Vec3> {
        let point = |corner: Vec2, side: usize| {
            let around = Vec2::from_angle(self.phase + TAU * (side % self.sides) as f32 / self.sides as f32);
            frame(corner.x).transform_point3((around * corner.y).extend(0.0))
        };
        let quad = |&[from, to]: &[Vec2; 2], side: usize| {
            let [a, b, c, d] = [point(from, side), point(from, side + 1), point(to, side + 1), point(to, side)];
            [a, b, c, a, c, d]
        };
        outline.array_windows().flat_map(|pair| (0..self.sides).flat_map(move |side| quad(pair, side))).collect()
    }

    fn bar(&self, kind: PieceKind, length: f32, outline: &[Vec2]) -> Piece {
        let triangles = self.lathe(outline, |depth| Affine3A::from_translation(Vec3::NEG_Z * depth));
        let ports = [[Vec3::ZERO, Vec3::Z], [Vec3::NEG_Z * length, Vec3::NEG_Z]];
        Piece { kind, triangles, ports: ports[..if kind == PieceKind::Cap { 1 } else { 2 }].to_vec() }
    }

    pub fn straight(&self, length: f32) -> Piece {
        self.bar(PieceKind::Straight, length, &self.outline(length, [1.0; 2], &[]))
    }

    pub fn reducer(&self) -> Piece {
        self.bar(PieceKind::Reducer, 3.0, &self.outline(3.0, [1.0, REDUCED], &[]))
    }

    /// A bevelled sleeve, 1.2 radii long, for the end of a pipe.
    pub fn socket(&self) -> Vec<Vec3> {
        let outline = [[0.9, 1.0], [0.0, 1.0], [0.0, 1.14], [0.06, 1.2], [1.08, 1.2], [1.2, 1.0]].map(Vec2::from);
        self.bar(PieceKind::Straight, 1.2, &outline).triangles
    }

    /// A dome.
    pub fn cap(&self) -> Piece {
        let mut outline = self.end(1.0);
        outline.extend([[0.8, 1.0], [1.3, 0.7], [1.5, 0.0]].map(Vec2::from));
        if self.wall == Wall::Hollow {
            outline.extend([Vec2::new(1.2, 0.0), Vec2::new(0.8, BORE), outline[0]]);
        }
        self.bar(PieceKind::Cap, 0.0, &outline)
    }

    pub fn elbow(&self, turn: f32) -> Piece {
        let arc = turn * self.bend_radius;
        let frame = |depth: f32| {
            let on_arc = (depth - self.stub).min(arc).max(0.0);
            Affine3A::from_translation(Vec3::X * self.bend_radius)
                * Affine3A::from_rotation_y(-on_arc / self.bend_radius)
                * Affine3A::from_translation(Vec3::new(-self.bend_radius, 0.0, on_arc + self.stub - depth))
        };
        let (length, rings) =
            (arc + 2.0 * self.stub, [0, 1, 2, 3, 4, 5, 6].map(|step| self.stub + arc * step as f32 / 6.0));
        let port = |depth: f32, way: f32| [frame(depth).translation.into(), Vec3::from(frame(depth).z_axis) * way];
        Piece {
            kind: PieceKind::Elbow,
            triangles: self.lathe(&self.outline(length, [1.0; 2], &rings), frame),
            ports: vec![port(0.0, 1.0), port(length, -1.0)],
        }
    }

    /// Arms that are pushed into each other, as artists often leave them.
    pub fn junction(&self, directions: &[Vec3]) -> Piece {
        let mut outline = self.end(1.0);
        outline.push(Vec2::new(self.arm, 1.0));
        if self.wall == Wall::Hollow {
            outline.insert(0, Vec2::new(self.arm, BORE));
        }
        let arm = |&direction: &Vec3| {
            let up = if direction.y.abs() > 0.9 { Vec3::Z } else { Vec3::Y };
            let axes = glam::Mat3::from_cols(up.cross(direction), up, direction);
            self.lathe(&outline, |depth| Affine3A::from_mat3_translation(axes, direction * (self.arm - depth)))
        };
        Piece {
            kind: if directions.len() == 3 { PieceKind::Tee } else { PieceKind::Cross },
            triangles: directions.iter().flat_map(arm).collect(),
            ports: directions.iter().map(|&direction| [direction * self.arm, direction]).collect(),
        }
    }

    /// A straight of 10 radii, one of 4, a right-angled elbow, a tee, a cross, a reducer and a cap.
    pub fn pieces(&self) -> Vec<Piece> {
        let ways = [Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X];
        let (tee, cross) = (self.junction(&ways[..3]), self.junction(&ways));
        vec![self.straight(10.0), self.straight(4.0), self.elbow(FRAC_PI_2), tee, cross, self.reducer(), self.cap()]
    }

    pub fn pipe(&self) -> Pipe {
        kit_pipe(self.pieces().iter().map(|piece| piece.template(Affine3A::IDENTITY)).collect())
    }
}

impl Piece {
    pub fn template(&self, transform: Affine3A) -> Template {
        let surface =
            RawSurface { positions: self.triangles.clone(), transform, material: PAINT, ..RawSurface::default() };
        template_of(&[surface], Axis::MinusZ)
    }
}

pub fn kit_pipe(pieces: Vec<Template>) -> Pipe {
    Pipe { kit: Kit { pieces, ..Kit::default() }, ..Pipe::default() }
}

/// Any turn, and an origin up to 20 radii away.
pub fn random_pose(rng: &mut Rng, radius: f32) -> Affine3A {
    let mut vector = || Vec3::from([(); 3].map(|()| between(rng, -1.0, 1.0)));
    let turn = Quat::from_scaled_axis(4.0 * vector());
    Affine3A::from_scale_rotation_translation(Vec3::splat(radius), turn, 20.0 * radius * vector())
}

/// A straight pipe as a branch of a host's point.
pub fn branch_of(pipe: &Pipe, point: usize, direction: Vec3) -> Branch {
    let path = pipe.spline_path(&course(&[[0.0; 3], (100.0 * direction).into()]), &Default::default());
    pipe.branch(&path, End::Start, (point, 0), Affine3A::IDENTITY).unwrap()
}
