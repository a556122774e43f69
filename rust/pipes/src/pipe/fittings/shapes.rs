//! The generated fittings, drawn for a pipe of radius 1 that runs towards -Z. On a duct, what goes round the
//! pipe follows the duct's outline, at the same distance from it.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use glam::{Affine3A, Vec2, Vec3};
use splineworks_mesh::{Asset, MaterialId, Mesh, box_uv};

use super::lathe::{lathe, lofted, radial_array};
use super::{FLANGE, Fitting, FittingStyle, GeneratedModel, Pattern, SLEEVE, reducer_length};
use crate::pipe::tube::{fitting_radius, offset, reach_towards};

type Outline = Vec<[f32; 2]>;

/// On a duct, a radius below this is a fraction of the way out from the middle, and not a distance from the wall.
const NEAR_WALL: f32 = 0.9;

/// In radii, how far a valve's wheel comes down as it shuts.
const SHUT_DROP: f32 = 0.55;

impl Pattern {
    pub(super) fn make(&self, part: GeneratedModel) -> Asset {
        let body = |mesh| vec![(MaterialId::default(), mesh)];
        let unit = self.radius * fitting_radius(&self.section);
        let meshes = match part {
            GeneratedModel::Fitting(Fitting::Connector) => body(self.connector()),
            GeneratedModel::Fitting(Fitting::BlindFlange) => body(self.blind_flange()),
            GeneratedModel::Fitting(Fitting::WallPlate) => body(self.wall_plate()),
            GeneratedModel::Fitting(Fitting::Valve) => self.valve(0.0),
            GeneratedModel::ShutValve => self.valve(SHUT_DROP),
            GeneratedModel::Fitting(Fitting::Gauge) => self.gauge(),
            GeneratedModel::Fitting(Fitting::Reducer) => body(self.reducer()),
            GeneratedModel::Fitting(Fitting::Clamp) => body(self.clamp()),
            GeneratedModel::Fitting(Fitting::SupportArm) => body(block(Vec3::new(0.56, 0.56, self.measure / unit))),
            GeneratedModel::Fitting(Fitting::SupportPlate | Fitting::Pole) => body(support_plate()),
            GeneratedModel::Sleeve => body(self.bored(&[[1.0, -self.measure / unit], [1.0, 0.0]])),
            GeneratedModel::Lid => body(self.around(&[[0.0, 0.0], [1.0, 0.0]])),
            // These are cast to fit their branches.
            GeneratedModel::Fitting(Fitting::Tee | Fitting::Cross | Fitting::Wye) => Vec::new(),
        };
        Asset::from_meshes(
            meshes.into_iter().map(|(material, mesh)| (material, self.texture.applied(mesh, unit))).collect(),
        )
    }

    /// A duct's outline, in the units that its fittings are drawn in.
    fn duct_outline(&self) -> Vec<Vec2> {
        self.section.outside.iter().map(|corner| corner / fitting_radius(&self.section)).collect()
    }

    /// Carries an outline round the pipe.
    fn around(&self, outline: &[[f32; 2]]) -> Mesh {
        if self.section.is_round {
            return lathe(outline, self.section.outside.len());
        }
        let wall = self.duct_outline();
        let middle = wall.iter().sum::<Vec2>() / wall.len() as f32;
        lofted(outline, |radius| match radius {
            NEAR_WALL.. => offset(&wall, radius - 1.0),
            _ => wall.iter().map(|&corner| middle.lerp(corner, radius)).collect(),
        })
    }

    /// The inner radius, or zero if the pipe is solid. A duct's is that of its outside.
    fn bore(&self) -> f32 {
        let inner = |void: &Vec<Vec2>| if self.section.is_round { void[0].length() } else { 1.0 };
        self.section.voids.first().map_or(0.0, inner)
    }

    /// A sleeve over a pipe that has each radius at its z, with the pipe's bore through it.
    fn bored(&self, pipe: &[[f32; 2]]) -> Mesh {
        let outside = pipe.iter().map(|&[radius, z]| [SLEEVE * radius, z]);
        let inside = pipe.iter().rev().map(|&[radius, z]| [self.bore() * radius, z]);
        let mut outline: Outline = inside.clone().next_back().into_iter().chain(outside).collect();
        outline.extend(inside.take(if self.bore() > 0.0 { pipe.len() } else { 1 }));
        self.around(&outline)
    }

    /// Moves a part that stands on a round pipe's top up to a duct's.
    fn on_top(&self, mesh: Mesh) -> Mesh {
        moved(mesh, Vec3::Y * (reach_towards(&self.section, Vec2::Y) / fitting_radius(&self.section) - 1.0))
    }

    /// A ring round the pipe. Its outside is given from the middle to one end, and mirrored.
    fn ring(&self, half: &[[f32; 2]]) -> Mesh {
        let inner = if self.section.is_round { (0.5 + 0.5 * self.bore()).max(0.94) } else { 0.99 };
        let mut outline = mirrored(&[half, &[[inner, half[half.len() - 1][1]]]].concat());
        outline.push(outline[0]);
        self.around(&outline)
    }

    /// Nuts on a circle. On a pipe with few sides, only the corners have room for them.
    fn bolts(&self, most: usize, radius: f32, reach: [f32; 2]) -> Mesh {
        let (nut, sides) = (cylinder(0.14, reach, 6), self.section.outside.len());
        if !self.section.is_round {
            let corners = offset(&self.duct_outline(), radius - 1.0).into_iter().step_by(sides.div_ceil(most));
            return joined(corners.map(|corner| moved(nut.clone(), corner.extend(0.0))));
        }
        let (count, phase) = if sides < 10 { (sides, 0.0) } else { (most, 0.5) };
        radial_array(&nut, count, radius, phase)
    }

    fn connector(&self) -> Mesh {
        match self.style {
            FittingStyle::Flanged => {
                let plates = [[1.46, 0.025], [FLANGE, 0.025], [FLANGE, 0.17], [1.55, 0.22], [1.14, 0.22], [1.07, 0.4]];
                joined([self.ring(&plates), self.bolts(8, 1.34, [-0.34, 0.34])])
            }
            FittingStyle::Soldered => {
                self.ring(&[[1.17, 0.4], [1.27, 0.48], [1.29, 0.58], [1.27, 0.68], [1.17, 0.76], [1.15, 0.9]])
            }
            FittingStyle::Moulded => {
                self.ring(&[[1.5, 0.3], [1.3, 0.34], [1.3, 0.5], [1.45, 0.54], [1.45, 0.74], [1.25, 0.78], [1.1, 1.3]])
            }
        }
    }

    fn blind_flange(&self) -> Mesh {
        let lid: &[[f32; 2]] = match self.style {
            FittingStyle::Flanged => {
                &[[0.0, -0.5], [0.45, -0.48], [0.8, -0.42], [1.07, -0.33], [1.07, -0.1], [0.0, -0.1]]
            }
            FittingStyle::Soldered => &[[0.0, -1.15], [0.55, -1.12], [0.9, -1.04], [1.1, -0.89], [0.0, -0.89]],
            FittingStyle::Moulded => &[[0.0, -1.6], [0.7, -1.6], [0.95, -1.5], [1.08, -1.29], [0.0, -1.29]],
        };
        joined([self.connector(), self.around(lid)])
    }

    fn wall_plate(&self) -> Mesh {
        let face: &[[f32; 2]] = match self.style {
            FittingStyle::Flanged => &[[2.2, 0.0], [2.2, 0.16], [2.12, 0.24], [1.3, 0.24], [1.16, 0.45], [1.16, 0.9]],
            FittingStyle::Soldered => &[[2.4, 0.0], [2.4, 0.1], [2.2, 0.32], [1.8, 0.52], [1.25, 0.62], [1.2, 0.8]],
            FittingStyle::Moulded => {
                &[[2.6, 0.0], [2.6, 0.3], [2.4, 0.45], [1.7, 0.45], [1.7, 1.2], [1.4, 1.3], [1.1, 2.4]]
            }
        };
        let inner = [[0.97, face[face.len() - 1][1]], [0.97, 0.0], face[0]];
        let plate = self.around(&[face, &inner].concat());
        if self.style == FittingStyle::Flanged { joined([plate, self.bolts(6, 1.75, [0.1, 0.38])]) } else { plate }
    }

    fn valve(&self, drop: f32) -> Vec<(MaterialId, Mesh)> {
        let body = self.ring(&[[1.42, 0.25], [1.36, 0.7], [1.22, 1.1], [1.1, 1.4], [1.08, 1.9]]);
        let ends = [-1.9, 1.9].map(|z| moved(self.connector(), Vec3::Z * z));
        let bonnet = [
            [0.0, 0.9],
            [0.85, 0.9],
            [0.8, 1.75],
            [1.15, 1.75],
            [1.15, 2.1],
            [0.7, 2.1],
            [0.62, 2.45],
            [0.38, 2.7],
            [0.34, 3.15],
            [0.14, 3.15],
            [0.14, 3.9],
            [0.0, 3.9],
        ];
        let top = joined([
            lathe(&bonnet, self.sides),
            radial_array(&cylinder(0.11, [1.66, 2.22], 6), 6, 0.95, 0.5),
            cylinder(0.22, [3.88, 4.08], 6),
        ]);
        let rim: Outline = (0..=12)
            .map(|step| Vec2::from_angle(PI + TAU * (step % 12) as f32 / 12.0))
            .map(|turn| [1.45 + 0.16 * turn.x, 3.8 + 0.16 * turn.y])
            .collect();
        let spoke = cylinder(0.09, [-0.6, 0.6], 8).transformed(Affine3A::from_rotation_x(FRAC_PI_2 - 0.1));
        let wheel = joined([
            lathe(&rim, self.sides.max(20)),
            radial_array(&moved(spoke, Vec3::Z * 3.75), 5, 0.8, 0.0),
            cylinder(0.34, [3.5, 3.89], 12),
        ]);
        let wheel = wheel.transformed(Affine3A::from_translation(Vec3::NEG_Z * drop) * Affine3A::from_rotation_z(drop));
        let [top, wheel] = [top, wheel].map(|part| self.on_top(upright(part)));
        vec![(MaterialId::default(), joined([body, joined(ends), top])), (self.palette.wheel, wheel)]
    }

    /// A gauge has a dial on each side, so that one can be read wherever the pipe runs.
    fn gauge(&self) -> Vec<(MaterialId, Mesh)> {
        const HEIGHT: f32 = 3.3;
        let stem = self.on_top(upright(joined([
            cylinder(0.42, [0.9, 1.45], 12),
            cylinder(0.18, [1.4, 2.2], 10),
            cylinder(0.34, [1.65, 1.95], 6),
        ])));
        let case = lathe(
            &mirrored(&[[1.24, 0.26], [1.3, 0.28], [1.3, 0.38], [1.25, 0.43], [1.14, 0.43], [1.12, 0.3], [0.0, 0.3]]),
            24,
        );
        let turned = |mesh: Mesh, angle: f32| mesh.transformed(Affine3A::from_rotation_z(angle));
        let tick = |step: u8| {
            let length = if step.is_multiple_of(2) { 0.24 } else { 0.13 };
            turned(
                moved(block(Vec3::new(0.05, length, 0.01)), Vec3::new(0.0, 1.0 - 0.5 * length, 0.325)),
                (f32::from(step) - 5.0) * 0.15 * PI,
            )
        };
        let needle = turned(moved(block(Vec3::new(0.06, 1.05, 0.01)), Vec3::new(0.0, 0.3, 0.35)), -0.6);
        let marks = joined((0..=10).map(tick).chain([needle, cylinder(0.12, [0.31, 0.37], 10)]));
        let on_stem = |mesh: Mesh, turn: f32| {
            self.on_top(
                mesh.transformed(Affine3A::from_translation(Vec3::Y * HEIGHT) * Affine3A::from_rotation_y(turn)),
            )
        };
        let both_sides = |mesh: Mesh| joined([on_stem(mesh.clone(), FRAC_PI_2), on_stem(mesh, -FRAC_PI_2)]);
        vec![
            (MaterialId::default(), joined([self.ring(&[[1.16, 0.62], [1.08, 0.7]]), stem, on_stem(case, FRAC_PI_2)])),
            (self.palette.dial, both_sides(cylinder(1.12, [0.29, 0.32], 24))),
            (self.palette.ink, both_sides(marks)),
        ]
    }

    fn reducer(&self) -> Mesh {
        let far = self.measure / self.radius;
        let length = reducer_length(1.0, far);
        // The radius follows a smoothstep.
        let eased = (0..=6).map(|step| step as f32 / 6.0).map(|fraction| {
            [far + (1.0 - far) * fraction * fraction * (3.0 - 2.0 * fraction), length * (fraction - 1.0)]
        });
        self.bored(&eased.collect::<Outline>())
    }

    /// A duct's is a plain strap, since it cannot turn to face its bracket.
    fn clamp(&self) -> Mesh {
        if !self.section.is_round {
            return self.ring(&[[1.14, 0.3]]);
        }
        let ears = [-1.0, 1.0].map(|side| {
            let ear = joined([block(Vec3::new(0.5, 0.2, 0.56)), upright(cylinder(0.14, [-0.24, 0.24], 6))]);
            moved(ear, Vec3::X * side * 1.3)
        });
        joined([self.ring(&[[1.14, 0.3]]), joined(ears), moved(block(Vec3::new(0.76, 0.44, 0.68)), Vec3::NEG_Y * 1.2)])
    }
}

fn support_plate() -> Mesh {
    let plate = moved(block(Vec3::new(1.7, 1.7, 0.14)), Vec3::Z * 0.07);
    joined([
        plate,
        radial_array(&cylinder(0.14, [0.1, 0.27], 6), 4, 0.82, 0.5),
        moved(block(Vec3::new(0.76, 0.76, 0.4)), Vec3::Z * 0.3),
    ])
}

fn mirrored(half: &[[f32; 2]]) -> Outline {
    half.iter().rev().map(|&[radius, z]| [radius, -z]).chain(half.iter().copied()).collect()
}

fn cylinder(radius: f32, [from, to]: [f32; 2], sides: usize) -> Mesh {
    lathe(&[[0.0, from], [radius, from], [radius, to], [0.0, to]], sides)
}

fn block(size: Vec3) -> Mesh {
    let mut mesh = cylinder(0.5f32.sqrt(), [-0.5, 0.5], 4)
        .transformed(Affine3A::from_scale(size) * Affine3A::from_rotation_z(FRAC_PI_4));
    for vertex in &mut mesh.vertices {
        vertex.uv = box_uv(vertex.position, vertex.normal);
    }
    mesh.derive_tangents();
    mesh
}

fn moved(mesh: Mesh, offset: Vec3) -> Mesh {
    mesh.transformed(Affine3A::from_translation(offset))
}

/// Rotates +Z to +Y.
fn upright(mesh: Mesh) -> Mesh {
    mesh.transformed(Affine3A::from_rotation_x(-FRAC_PI_2))
}

fn joined(parts: impl IntoIterator<Item = Mesh>) -> Mesh {
    let mut mesh = Mesh::default();
    for part in parts {
        mesh.append(&part);
    }
    mesh
}
