//! Input of every kind for the fuzz tests, with absurd numbers among the ordinary ones.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine3A, Vec2, Vec3, Vec3A};
use splineworks_layers::{CurveType, Layer, LayerKind, Outline, Placing, Style, UvMode, UvRules};
use splineworks_mesh::{Asset, Axis, Finish, MaterialId, Options, Pose, RawSurface, Rect, Template, TrimFractions};
use splineworks_path::{Attribute, ControlPoints, CornerStyle, FrameMode, Interval, Limits};
use splineworks_pipes::{Collider, EndPiece, Fitting, FittingStyle, Kit, Pipe, SolidRole, Solids};

use splineworks_testkit::kits::Modeller;
use splineworks_testkit::random::between;
use splineworks_testkit::support::*;

/// Each case has its own share of absurd numbers, so that some get far and some are refused early.
pub struct Wild<'a> {
    pub rng: &'a mut Rng,
    rate: f32,
}

impl<'a> Wild<'a> {
    pub fn new(rng: &'a mut Rng) -> Self {
        Self { rate: [0.005, 0.03, 0.15][rng.usize(..3)], rng }
    }

    pub fn float(&mut self, low: f32, high: f32) -> f32 {
        if self.rng.f32() > self.rate {
            let value = between(self.rng, low, high);
            return if self.rng.u8(..4) == 0 { value.round().clamp(low, high) } else { value };
        }
        let size = match self.rng.u8(..12) {
            0 => [f32::NAN, f32::INFINITY, f32::MAX, 1e-42][self.rng.usize(..4)],
            1 | 2 => 0.0,
            _ => 10f32.powf(between(self.rng, -7.0, 7.0)),
        };
        if self.rng.u8(..5) == 0 { -size } else { size }
    }

    pub fn number(&mut self, low: f32, high: f32) -> f64 {
        self.float(low, high).into()
    }

    /// Mostly zero, which is off.
    pub fn zero_or_up_to(&mut self, high: f32) -> f64 {
        if self.rng.u8(..3) == 0 { self.number(0.0, high) } else { 0.0 }
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub fn vector(&mut self, reach: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| if self.rng.u8(..4) == 0 { 0.0 } else { self.float(-reach, reach) }))
    }

    pub fn rare_vector(&mut self, reach: f32) -> Vec3 {
        if self.rng.u8(..4) == 0 { self.vector(reach) } else { Vec3::ZERO }
    }

    pub fn list<T>(&mut self, most: usize, item: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..self.rng.usize(..=most)).map(|_| item(self)).collect()
    }

    pub fn course(&mut self) -> ControlPoints {
        let (origin, scale) = (self.rare_vector(10.0), self.float(0.9, 1.1));
        let mut positions = self.list(7, |wild| origin + wild.vector(6.0) * scale);
        if positions.len() > 2 && self.rng.u8(..4) == 0 {
            positions.push(self.pick(&positions) + self.rare_vector(1e-4));
        }
        let counts = [3, 6].map(|odds| if self.rng.u8(..odds) == 0 { positions.len() } else { 0 });
        ControlPoints {
            cable: None,
            hidden_lanes: (0..counts[0]).map(|_| self.rng.u32(..16) & self.rng.u32(..16)).collect(),
            values: Attribute::ALL.map(|_| (0..counts[0]).map(|_| self.float(-1.0, 3.0)).collect()),
            ups: (0..counts[0]).map(|_| self.vector(1.0)).collect(),
            hidden: (0..counts[0]).map(|_| self.rng.u32(..4) / 2).collect(),
            handles: (0..counts[1]).map(|_| [self.vector(3.0), self.rare_vector(3.0)]).collect(),
            is_curve3d: counts[1] > 0 && self.rng.bool(),
            colors: (0..counts[0]).map(|_| self.vector(1.0).extend(1.0)).collect(),
            closed: self.rng.u8(..3) == 0,
            start_direction: self.rare_vector(1.0),
            end_direction: self.rare_vector(1.0),
            start_up: self.rare_vector(1.0),
            gravity: self.rare_vector(1.0),
            positions,
        }
    }

    pub fn options(&mut self) -> Options {
        let finish = Finish {
            texel_size: (self.rng.u8(..12) == 0).then(|| self.number(0.05, 1.0)),
            lods: self.rng.u8(..12) == 0,
        };
        Options {
            limits: Limits { points: 1000, triangles: 40_000, ..Limits::default() },
            trim: TrimFractions { start: self.zero_or_up_to(0.5), end: self.zero_or_up_to(0.5) },
            division: chunks(self.zero_or_up_to(9.0)),
            collision: self.rng.u8(..8) == 0,
            collision_tolerance: self.zero_or_up_to(0.05),
            animated: self.rng.bool(),
            write_distance: self.rng.u8(..4) == 0,
            finish,
        }
    }

    pub fn add_colliders(&mut self, solids: &mut Solids) {
        self.colliders(|collider, placed| _ = solids.add(collider, placed, SolidRole::Surface));
    }

    pub fn colliders(&mut self, mut add: impl FnMut(Collider, Affine3A)) {
        for _ in 0..self.rng.usize(..8) {
            let (points, heights) =
                (self.list(9, |wild| wild.vector(4.0)), self.list(12, |wild| wild.float(-1.0, 1.0)));
            let collider = match self.rng.u8(..7) {
                0 => Collider::Round {
                    radius: self.float(0.1, 2.0),
                    half_height: self.float(0.1, 3.0),
                    is_rounded: self.rng.bool(),
                },
                1 => Collider::Hull(&points),
                2 => Collider::Triangles(&points),
                3 => Collider::Heights { width: self.rng.usize(..4), heights: &heights },
                4 => Collider::Ground { normal: self.vector(1.0), distance: self.float(-6.0, -1.0) },
                _ => Collider::Box { half_size: self.vector(3.0) },
            };
            let placed =
                Affine3A::from_translation(self.vector(6.0)) * Affine3A::from_scale(Vec3::ONE + self.rare_vector(2.0));
            add(collider, placed);
        }
    }

    pub fn uv(&mut self) -> UvRules {
        UvRules {
            mode: self.pick(&[UvMode::TrueScale, UvMode::Normalized, UvMode::FitAround]),
            is_swapped: self.rng.bool(),
            region: (self.rng.u8(..5) == 0)
                .then(|| Rect { corner: self.vector(1.0).truncate(), size: self.vector(1.5).abs().truncate() }),
            scale: self.vector(2.0).truncate(),
            offset: self.rare_vector(1.0).truncate(),
        }
    }

    pub fn template(&mut self) -> Template {
        let surface = |wild: &mut Self| {
            let count = wild.rng.usize(..10);
            let mut each = |reach| {
                (0..if wild.rng.u8(..3) > 0 { count } else { 0 }).map(|_| wild.vector(reach)).collect::<Vec<_>>()
            };
            let (normals, tangents, uvs) = (each(1.0), each(1.0), each(2.0));
            RawSurface {
                positions: (0..count).map(|_| wild.vector(1.0)).collect(),
                normals,
                tangents: tangents.iter().map(|tangent| tangent.extend(tangent.x)).collect(),
                uvs: uvs.iter().map(|uv| uv.truncate()).collect(),
                colors: vec![[9; 4]; wild.pick(&[0, 0, 2, count])],
                indices: wild.list(24, |wild| wild.float(0.0, count as f32 - 1.0 + f32::from(count == 0)) as u32),
                transform: Affine3A::from_scale(Vec3::ONE - 2.0 * wild.rare_vector(1.0)),
                material: MaterialId(wild.rng.u64(..3)),
            }
        };
        let surfaces = [surface(self), surface(self)];
        let axis = self.pick(&[Axis::PlusZ, Axis::MinusX, Axis::PlusY]);
        let pose = Pose { axis, pivot: self.rare_vector(1.0), roll: self.zero_or_up_to(3.0) as f32 };
        Template {
            scale: self.number(0.3, 2.0),
            weight: self.number(0.0, 2.0),
            length: self.zero_or_up_to(2.0),
            source: self.rng.u64(..2),
            stretches: self.rng.u8(..5) > 0,
            pose,
            ..Template::new("model", Asset::new(&surfaces, pose).map(Arc::new))
        }
    }

    pub fn rare_template(&mut self) -> Option<Template> {
        (self.rng.u8(..4) == 0).then(|| self.template())
    }

    /// Real pieces, some of them damaged or marked, and now and then a heap of triangles.
    fn pieces(&mut self) -> Vec<Template> {
        let modeller = Modeller {
            sides: self.rng.usize(3..7),
            bend_radius: self.float(0.5, 3.0),
            arm: self.float(0.5, 3.0),
            ..Modeller::random(self.rng)
        };
        let mut pieces = modeller.pieces();
        pieces.extend([modeller.elbow(self.float(0.0, 3.2)), modeller.straight(self.float(0.0, 9.0))]);
        pieces.retain(|_| self.rng.u8(..3) > 0);
        let mut templates = Vec::from_iter(self.rare_template());
        for mut piece in pieces {
            let corner = self.rng.usize(..piece.triangles.len().max(1));
            if let Some(corner) = piece.triangles.get_mut(corner) {
                *corner += self.rare_vector(1.0);
            }
            let mut template = piece.template(Affine3A::from_scale(Vec3::ONE + self.rare_vector(1.0)));
            if self.rng.u8(..12) == 0 {
                let port_markers = self.list(4, |wild| {
                    Affine3A::from_cols(Vec3A::X, Vec3A::Y, wild.vector(1.0).into(), wild.vector(3.0).into())
                });
                template.asset = template.asset.map(|asset| Arc::new(Asset { port_markers, ..asset.map(|mesh| mesh) }));
            }
            templates.push(Template { weight: self.number(0.5, 2.0), stretches: self.rng.u8(..5) > 0, ..template });
        }
        templates
    }

    pub fn outline(&mut self) -> Outline {
        let star = |wild: &mut Self, size: f32| {
            let count = wild.rng.usize(..9);
            let corner = |step: usize| {
                Vec2::from_angle(std::f32::consts::TAU * step as f32 / count as f32) * wild.float(0.5, 1.0) * size
            };
            (0..count).map(corner).collect()
        };
        let polygon = star(self, 0.5);
        Outline { polygon, holes: self.list(1, |wild| star(wild, 0.1)), is_open: self.rng.u8(..4) == 0 }
    }

    pub fn pipe(&mut self) -> Pipe {
        let fittings = [
            Fitting::Connector,
            Fitting::WallPlate,
            Fitting::Tee,
            Fitting::Wye,
            Fitting::Reducer,
            Fitting::Clamp,
            Fitting::SupportArm,
            Fitting::Pole,
        ];
        let kit = Kit {
            style: self.pick(&[FittingStyle::Flanged, FittingStyle::Soldered, FittingStyle::Moulded]),
            models: self.list(2, |wild| (wild.pick(&fittings), wild.template())),
            reference_radius: self.number(0.1, 1.0),
            is_live: self.rng.u8(..6) == 0,
            pieces: if self.rng.u8(..3) == 0 { self.pieces() } else { Vec::new() },
            ..Kit::default()
        };
        Pipe {
            radius: self.number(0.02, 0.6),
            sides: self.float(3.0, 8.0) as i64,
            profile: (self.rng.u8(..4) == 0).then(|| self.outline()),
            smooth_degrees: self.number(0.0, 90.0),
            wall_thickness: self.zero_or_up_to(0.1),
            caps: [self.rng.bool(), self.rng.bool()],
            corner_style: self.pick(&[CornerStyle::Bezier, CornerStyle::Arc, CornerStyle::Mitre]),
            corner_radius: self.number(0.0, 2.0),
            corner_steps: self.float(1.0, 5.0) as i64,
            connectors_enabled: self.rng.u8(..3) == 0,
            connector: self.rare_template(),
            connector_spacing: self.zero_or_up_to(4.0),
            end_pieces: [(); 2]
                .map(|()| self.pick(&[EndPiece::Open, EndPiece::Open, EndPiece::BlindFlange, EndPiece::WallPlate])),
            kit,
            support_spacing: self.zero_or_up_to(4.0),
            support_reach: self.number(0.5, 3.0),
            parallel_count: 1 + self.zero_or_up_to(3.0) as i32 as i64,
            parallel_spacing: self.number(0.1, 1.0),
            parallel_angle: self.zero_or_up_to(6.0),
            parallel_jitter: self.zero_or_up_to(1.0),
            parallel_twist: self.zero_or_up_to(1.0),
            seed: self.rng.i64(..),
            stiffness: self.zero_or_up_to(1.0),
            damping: self.zero_or_up_to(1.0),
            sag: self.zero_or_up_to(1.0),
            rest_length: self.zero_or_up_to(50.0) * f64::from(self.rng.u8(..2)),
            uv: self.uv(),
            ..Pipe::default()
        }
    }

    pub fn styled(&mut self, kind: impl LayerKind + 'static) -> Style {
        let placing = Placing {
            other_side: false,
            offset: self.rare_vector(3.0).truncate(),
            across: 0.5 + self.zero_or_up_to(1.0) as f32,
            mirror: self.rng.u8(..4) == 0,
            ratios: Interval::new(self.zero_or_up_to(0.5), 1.0 - self.zero_or_up_to(0.5)),
            collide: true,
            body: self.rng.u8(..2),
        };
        Style {
            is_track: false,
            joins: Vec::new(),
            lanes: Vec::new(),
            lane_counts: [1, 1],
            layers: vec![Layer { placing, ..Layer::new(kind) }],
            width: self.number(0.5, 5.0),
            curve_type: self.pick(&[CurveType::CatmullRom, CurveType::Rounded, CurveType::Linear, CurveType::Smooth]),
            corner_radius: self.number(0.0, 3.0),
            frame_mode: self.pick(&[FrameMode::Level, FrameMode::Transport, FrameMode::PointUp]),
            sag: if self.rng.u8(..6) == 0 { self.number(0.0, 0.5) } else { 0.0 },
            auto_bank: self.zero_or_up_to(1.0),
            tolerance: self.number(0.02, 0.3),
            simplify_degrees: self.number(0.0, 30.0),
            max_segment_length: self.zero_or_up_to(3.0),
            terrain: None,
        }
    }
}
