//! Absurd input to every entry point, which must give a valid mesh or say why not. `cargo xtask fuzz` runs these for long.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine3A, DVec3, Vec2, Vec3};
use splineworks_geometry::*;

use crate::checker::unpack;
use crate::land::{Land, Site, grounded, hills};
use crate::live::Live;
use crate::random::{between, for_seeds};
use crate::streets::{Streets, marker, source, with_paint, with_pavements};
use crate::support::*;

/// Each case has its own share of absurd numbers, so that some get far and some are refused early.
struct Wild<'a> {
    rng: &'a mut Rng,
    rate: f32,
}

impl<'a> Wild<'a> {
    fn new(rng: &'a mut Rng) -> Self {
        Self { rate: [0.005, 0.03, 0.15][rng.usize(..3)], rng }
    }

    fn float(&mut self, low: f32, high: f32) -> f32 {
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

    fn number(&mut self, low: f32, high: f32) -> f64 {
        self.float(low, high).into()
    }

    /// Mostly zero, which is off.
    fn option(&mut self, high: f32) -> f64 {
        if self.rng.u8(..3) == 0 { self.number(0.0, high) } else { 0.0 }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn vector(&mut self, reach: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| if self.rng.u8(..4) == 0 { 0.0 } else { self.float(-reach, reach) }))
    }

    fn rare_vector(&mut self, reach: f32) -> Vec3 {
        if self.rng.u8(..4) == 0 { self.vector(reach) } else { Vec3::ZERO }
    }

    fn list<T>(&mut self, most: usize, item: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..self.rng.usize(..=most)).map(|_| item(self)).collect()
    }

    fn course(&mut self) -> ControlPoints {
        let (origin, scale) = (self.rare_vector(10.0), self.float(0.9, 1.1));
        let mut positions = self.list(7, |wild| origin + wild.vector(6.0) * scale);
        if positions.len() > 2 && self.rng.u8(..4) == 0 {
            positions.push(self.pick(&positions) + self.rare_vector(1e-4));
        }
        let counts = [3, 6].map(|odds| if self.rng.u8(..odds) == 0 { positions.len() } else { 0 });
        ControlPoints {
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

    fn options(&mut self) -> Options {
        let finish = Finish {
            texel_size: (self.rng.u8(..12) == 0).then(|| self.number(0.05, 1.0)),
            lods: self.rng.u8(..12) == 0,
            strips: self.rng.bool(),
        };
        Options {
            limits: Limits { points: 1000, triangles: 40_000, ..Limits::default() },
            trim: [self.option(0.5), self.option(0.5)],
            division: chunks(self.option(9.0)),
            collision: self.rng.u8(..8) == 0,
            collision_tolerance: self.option(0.05),
            animated: self.rng.bool(),
            write_distance: self.rng.u8(..4) == 0,
            finish,
        }
    }

    fn uv(&mut self) -> UvRules {
        UvRules {
            normalized: self.rng.bool(),
            scale: self.vector(2.0).truncate(),
            offset: self.rare_vector(1.0).truncate(),
        }
    }

    fn template(&mut self) -> Template {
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
        Template {
            scale: self.number(0.3, 2.0),
            weight: self.number(0.0, 2.0),
            length: self.option(2.0),
            source: self.rng.u64(..2),
            ..Template::new("model", Asset::new(&surfaces, axis).map(Arc::new))
        }
    }

    fn rare_template(&mut self) -> Option<Template> {
        (self.rng.u8(..4) == 0).then(|| self.template())
    }

    fn pipe(&mut self) -> Pipe {
        let fittings = [
            Fitting::Connector,
            Fitting::WallPlate,
            Fitting::Tee,
            Fitting::Wye,
            Fitting::Reducer,
            Fitting::Clamp,
            Fitting::SupportArm,
        ];
        let kit = Kit {
            style: self.pick(&[FittingStyle::Flanged, FittingStyle::Soldered, FittingStyle::Moulded]),
            models: self.list(2, |wild| (wild.pick(&fittings), wild.template())),
            reference_radius: self.number(0.1, 1.0),
            is_live: self.rng.u8(..6) == 0,
            ..Kit::default()
        };
        Pipe {
            radius: self.number(0.02, 0.6),
            sides: self.float(3.0, 8.0) as i64,
            wall_thickness: self.option(0.1),
            caps: [self.rng.bool(), self.rng.bool()],
            corner_style: self.pick(&[CornerStyle::Bezier, CornerStyle::Arc, CornerStyle::Mitre]),
            corner_radius: self.number(0.0, 2.0),
            corner_steps: self.float(1.0, 5.0) as i64,
            connectors_enabled: self.rng.u8(..3) == 0,
            connector: self.rare_template(),
            connector_spacing: self.option(4.0),
            end_pieces: [(); 2]
                .map(|()| self.pick(&[EndPiece::Open, EndPiece::Open, EndPiece::BlindFlange, EndPiece::WallPlate])),
            kit,
            support_spacing: self.option(4.0),
            support_reach: self.number(0.5, 3.0),
            parallel_count: 1 + self.option(3.0) as i32 as i64,
            parallel_spacing: self.number(0.1, 1.0),
            parallel_angle: self.option(6.0),
            sag: self.option(1.0),
            rest_length: self.option(50.0) * f64::from(self.rng.u8(..2)),
            uv: self.uv(),
            ..Pipe::default()
        }
    }

    fn styled(&mut self, kind: impl LayerKind + 'static) -> Style {
        let placing = Placing {
            other_side: false,
            offset: self.rare_vector(3.0).truncate(),
            across: 0.5 + self.option(1.0) as f32,
            mirror: self.rng.u8(..4) == 0,
            ratios: [self.option(0.5), 1.0 - self.option(0.5)],
            collide: true,
            body: self.rng.u8(..2),
        };
        Style {
            is_track: false,
            joins: Vec::new(),
            lanes: [1, 1],
            layers: vec![Layer { placing, ..Layer::new(kind) }],
            width: self.number(0.5, 5.0),
            curve_type: self.pick(&[CurveType::CatmullRom, CurveType::Rounded, CurveType::Linear, CurveType::Smooth]),
            corner_radius: self.number(0.0, 3.0),
            frame_mode: self.pick(&[FrameMode::Level, FrameMode::Transport, FrameMode::PointUp]),
            auto_bank: self.option(1.0),
            tolerance: self.number(0.02, 0.3),
            simplify_degrees: self.number(0.0, 30.0),
            max_segment_length: self.option(3.0),
            terrain: None,
        }
    }

    fn measured(&mut self, recipe: &impl Recipe) -> Option<(Path, Options)> {
        let (course, options) = (self.course(), self.options());
        let path = recipe
            .measure(&course, &options.limits, &mut Warnings::default())
            .inspect_err(|refusal| assert!(!refusal.cause.is_empty()))
            .ok()?;
        self.query(&path);
        let near = self.rng.bool().then(|| (self.number(0.0, 30.0), self.number(0.0, 9.0)));
        let chain = recipe.chain(&course, &options);
        assert!((0.0..=chain.length()).contains(&chain.closest_distance(DVec3::from(self.vector(9.0)), near)));
        Some((path, options))
    }

    fn query(&mut self, path: &Path) {
        let (distance, across) = (self.number(-5.0, 40.0), self.float(0.0, 1.0));
        let frame = path.frame_at(distance).transform();
        assert!(frame.is_finite() && (frame.matrix3.determinant() - 1.0).abs() < 0.01, "{frame:?}");
        assert!(across.abs() > 1e6 || path.point_across(distance, across).is_finite());
    }

    fn build(&mut self, styled: &Style) {
        let Some((mut path, options)) = self.measured(styled) else { return };
        if self.rng.u8(..3) == 0 {
            let terrain = Terrain {
                offset: self.option(1.0),
                spacing: self.number(0.5, 3.0).max(path.length() / 5000.0),
                level_across: self.rng.bool(),
                smoothing: self.option(9.0),
                max_slope: self.option(1.5),
                bridge_length: self.option(9.0),
            };
            let draped = Style { terrain: Some(terrain), ..styled.clone() };
            let Ok(survey) = draped.survey(&path, &mut Warnings::default()) else { return };
            let rises: Vec<f32> =
                survey.probes.iter().map(|probe| (0.4 * probe.x).sin() - probe.y + self.float(0.0, 0.01)).collect();
            let up = self.rare_vector(1.0).normalize_or(Vec3::Y);
            path = survey.drape(&survey.with_floor(&path, up, &rises), up, &rises, &mut Warnings::default());
            self.query(&path);
        }
        assert!(styled.preview(&path).unwrap_or_default().as_flattened().iter().all(|end| end.is_finite()));
        check_valid(styled.plan_along(&path, &options), &options);
    }
}

fn check_valid(mut plan: Plan, options: &Options) {
    let workers = Workers::new(1);
    assert!(plan.chunks.iter().map(Chunk::triangle_count).sum::<usize>() <= options.limits.triangles);
    assert!(plan.placements.iter().all(|placement| placement.transform.is_finite() && placement.distance.is_finite()));
    assert!(
        plan.copies
            .batches
            .iter()
            .flat_map(|batch| &batch.transforms)
            .chain(plan.copies.scenes.iter().map(|scene| &scene.transform))
            .all(Affine3A::is_finite)
    );
    for chunk in &mut plan.chunks {
        chunk.finish(&workers);
        assert!(chunk.collision_faces(&chunk.whole(0)).iter().all(|corner| corner.is_finite()));
        for surface in &chunk.surfaces {
            let (mesh, bounds) = unpack(surface);
            let lists = surface.lods.iter().map(|lod| &lod.triangles).chain([&mesh.triangles]);
            assert!(
                lists
                    .flat_map(|triangles| triangles.as_flattened())
                    .all(|&index| (index as usize) < mesh.vertices.len())
            );
            assert!(bounds.size().is_finite() && surface.lods.iter().all(|lod| lod.error.is_finite()));
        }
    }
    workers.stop();
}

#[test]
fn pipes() {
    for_seeds(|rng| {
        let mut wild = Wild::new(rng);
        let pipe = wild.pipe();
        let Some((path, options)) = wild.measured(&pipe) else { return };
        let branch = |wild: &mut Wild| {
            Some(Branch {
                point: wild.rng.usize(..4),
                strand: wild.rng.usize(..2),
                direction: wild.vector(1.0).try_normalize()?,
                radius: Some(wild.float(0.02, 0.6)).filter(|radius| (1e-6..1e12).contains(radius))?,
            })
        };
        let inline = |wild: &mut Wild| {
            let model = wild
                .rare_template()
                .map_or([InlineModel::Valve, InlineModel::Gauge][wild.rng.usize(..2)].clone(), |template| {
                    InlineModel::Own { template, is_live: wild.rng.bool() }
                });
            Inline { point: wild.rng.usize(..9), model, up: wild.vector(1.0), back: wild.vector(1.0) }
        };
        let sites =
            pipe.support_sites(&path, Affine3A::from_scale(Vec3::ONE + wild.rare_vector(2.0))).unwrap_or_default();
        let mut hit = |[from, to]: [Vec3; 2]| {
            wild.rng.bool().then(|| [from.lerp(to, wild.rng.f32()), from - to + wild.rare_vector(2.0)])
        };
        let attachments = Attachments {
            footings: sites.iter().filter_map(|site| site.footing(site.rays.map(&mut hit))).collect(),
            hosts: [0, 1].map(|end| {
                pipe.joint(&path, 2 - end, wild.vector(4.0)).filter(|_| wild.rng.u8(..4) == 0 && !path.is_closed())
            }),
            branches: wild.list(2, branch).into_iter().flatten().collect(),
            inlines: wild.list(1, inline),
            ..Attachments::default()
        };
        check_valid(pipe.plan(&path, &attachments, &options), &options);
    });
}

#[test]
fn profiles() {
    for_seeds(|rng| {
        let mut wild = Wild::new(rng);
        let star = |wild: &mut Wild, size: f32| {
            let count = wild.rng.usize(1..9);
            (0..count)
                .map(|point| {
                    Vec2::from_angle(std::f32::consts::TAU * point as f32 / count as f32) * wild.float(0.5 * size, size)
                })
                .collect::<Vec<_>>()
        };
        let polygon =
            if wild.rng.u8(..5) == 0 { wild.list(7, |wild| wild.vector(2.0).truncate()) } else { star(&mut wild, 1.0) };
        let outline = Outline { polygon, holes: wild.list(1, |wild| star(wild, 0.3)), is_open: wild.rng.u8(..4) == 0 };
        let sweep = SweepLayer {
            smooth_degrees: wild.number(0.0, 180.0),
            flat_shading: wild.rng.u8(..4) == 0,
            flip_faces: wild.rng.bool(),
            upright: wild.rng.bool(),
            uv: wild.uv(),
            ..SweepLayer::new(outline)
        };
        let styled = wild.styled(sweep);
        wild.build(&styled);
    });
}

#[test]
fn roads() {
    for_seeds(|rng| {
        let mut wild = Wild::new(rng);
        let road = RoadLayer {
            cross_section: if wild.rng.bool() { Vec::new() } else { wild.list(5, |wild| wild.vector(1.0)) },
            crown: wild.option(0.3),
            width_subdivisions: wild.float(0.0, 3.0) as i64,
            thickness: wild.option(1.0),
            skirt_depth: wild.option(1.0),
            texture_length: wild.number(1.0, 5.0),
            bottom_material: wild.rng.bool().then_some(MaterialId(1)),
            flat_shading: wild.rng.u8(..4) == 0,
            ..RoadLayer::default()
        };
        let styled = wild.styled(road);
        wild.build(&styled);
    });
}

#[test]
fn models() {
    for_seeds(|rng| {
        let mut wild = Wild::new(rng);
        let styled = if wild.rng.u8(..3) == 0 {
            let deform = DeformLayer { template: wild.template(), slide: wild.option(2.0) };
            wild.styled(deform)
        } else {
            let tiles = TilesLayer {
                templates: wild.list(3, Wild::template),
                start_template: wild.rare_template(),
                end_template: wild.rare_template(),
                gap_template: wild.rare_template(),
                anchor: wild.pick(&[Anchor::Middle, Anchor::Middle, Anchor::Joints]),
                keep_lengths: wild.rng.bool(),
                own_line: wild.rng.bool(),
                mode: wild.pick(&[
                    TileMode::Bend,
                    TileMode::Bend,
                    TileMode::Rigid,
                    TileMode::MultiMesh,
                    TileMode::Scenes,
                ]),
                seed: wild.rng.i64(..),
                tile_length: wild.option(3.0),
                keep_size: wild.rng.bool(),
                stretch_to_width: wild.rng.bool(),
                keep_origin: wild.rng.bool(),
                upright: wild.rng.bool(),
                reach_ground: wild.rng.bool(),
                jitter_position: wild.rare_vector(1.0),
                jitter_rotation: wild.rare_vector(3.0),
                jitter_scale: wild.option(0.9) as f32,
            };
            wild.styled(tiles)
        };
        wild.build(&styled);
    });
}

#[test]
fn routes() {
    for_seeds(|rng| {
        let mut wild = Wild::new(rng);

        let (pipe, other, from, to) = (wild.pipe(), wild.pipe(), wild.vector(6.0), wild.vector(6.0));
        let rules = RouteRules {
            clearance: wild.number(0.0, 0.5),
            step: wild.number(1.0, 4.0),
            hugs_surfaces: wild.rng.bool(),
        };
        let Ok(mut router) = Router::new(&pipe, from, to, &rules) else { return };
        let chain = other.chain(&wild.course(), &wild.options());
        router.avoid(&other, &chain, Affine3A::from_scale(Vec3::ONE + wild.rare_vector(2.0)));
        let blocks = wild.list(6, |wild| (wild.vector(6.0), wild.vector(3.0).abs()));
        let is_free = |bounds: Bounds| {
            blocks.iter().all(|&(middle, half)| {
                !(bounds.min.cmplt((middle + half).into()) & bounds.max.cmpgt((middle - half).into())).all()
            })
        };
        if let Ok(route) = router.find(is_free, |_| false) {
            assert_eq!([route[0], route[route.len() - 1]], [from, to]);
            assert!(
                route
                    .windows(2)
                    .all(|leg| (leg[1] - leg[0]).abs().cmpgt(Vec3::splat(3e-5)).bitmask().count_ones() <= 1),
                "{route:?}"
            );
        }
    });
}

#[test]
fn edits() {
    for_seeds(|rng| {
        let mut wild = Wild::new(rng);
        let mut options = wild.options();
        options.division.is_independent = true;
        let mut live = match wild.rng.bool() {
            true => Live::new(wild.pipe(), options),
            false => Live::new(wild.styled(RoadLayer { thickness: 0.2, ..RoadLayer::default() }), options),
        };
        let mut points = wild.course();
        live.show(&points);
        points.positions.iter_mut().skip(wild.rng.usize(..6)).take(1).for_each(|point| *point = wild.vector(9.0));
        live.show(&points);
        live.assert_same(&live.fresh(&points));
        check_valid(live.plan(), &options);
    });
}

#[test]
fn reshaping() {
    for_seeds(|rng| {
        let mut wild = Wild::new(rng);
        let mut options = wild.options();
        options.division.is_independent = wild.rng.bool();
        let recipes: [Box<dyn Recipe>; 2] = [(); 2].map(|()| match wild.rng.bool() {
            true => Box::new(wild.pipe()) as Box<dyn Recipe>,
            false => Box::new(wild.styled(RoadLayer::default())),
        });
        let [first, second] = recipes.each_ref().map(|recipe| Course::new(wild.course().into(), &**recipe, &options));
        let Ok(first) = first else { return };
        let turned = Affine3A::from_scale(Vec3::ONE + wild.rare_vector(2.0));
        let joined = second.and_then(|second| first.join(second, turned));
        let parts = first.split(wild.number(0.0, 9.0)).into_iter().flatten();
        for reshaped in parts.chain(joined).chain(first.extend(wild.vector(9.0))) {
            assert_eq!(reshaped.points.positions.len(), reshaped.sources.len());
            let mut chain = splineworks_geometry::Chain::default();
            let rules = |warnings: &mut _| recipes[0].rules(&reshaped.points, warnings);
            chain.update(reshaped.points.clone().into(), rules, options.division, &options.limits);
            assert!(chain.beziers(0.01).iter().all(|point| point.position.is_finite() && point.handles[0].is_finite()));
            let distance = chain.travel(0.0, wild.number(-50.0, 50.0), wild.rng.bool(), |_| {});
            let mount = Mount { across: 0.2, offset: Vec2::ONE, wheelbase: 2.0 };
            assert!(chain.ride(distance, &mount).is_some_and(|frame| frame.is_finite()));
        }
    });
}

#[test]
fn networks() {
    for_seeds(|rng| {
        let mut wild = Wild::new(rng);
        let road = |wild: &mut Wild| {
            let deck = RoadLayer {
                cross_section: wild.list(1, |wild| wild.list(4, |wild| wild.vector(1.2))).concat(),
                crown: wild.option(0.2),
                thickness: wild.option(0.5),
                skirt_depth: wild.option(0.5),
                bottom_material: wild.rng.bool().then_some(MaterialId(1)),
                ..RoadLayer::default()
            };
            let markings = MarkingsLayer {
                line_width: wild.number(0.05, 0.3),
                dash_length: wild.number(0.5, 3.0),
                dash_gap: wild.option(3.0),
                edge_lines: wild.rng.bool(),
                crossings: wild.rng.bool(),
                ..MarkingsLayer::default()
            };
            let mut style = with_paint(with_pavements(wild.styled(deck)), markings);
            style.lanes = [(); 2].map(|()| wild.float(0.0, 3.0) as i64);
            style.joins = (0..3).filter(|_| wild.rng.u8(..6) == 0).collect();
            if wild.rng.u8(..3) == 0 {
                style = Style { layers: crate::railways::railway().layers, is_track: true, ..style };
            }
            let mut course = wild.course();
            course.positions.iter_mut().for_each(|position| *position *= Vec3::new(6.0, 0.2, 6.0));
            let transform = Affine3A::from_scale(Vec3::ONE + wild.rare_vector(2.0));
            RoadSource { transform, ..source(style, &course, wild.options()) }
        };
        let override_at = |wild: &mut Wild| {
            let (kerb_radius, roundabout_radius) = (wild.number(-1.0, 9.0), wild.option(20.0));
            let rules = JunctionRules { kerb_radius, roundabout_radius, ..JunctionRules::default() };
            marker(wild.vector(30.0).as_dvec3().into(), rules)
        };
        let rules = TownRules {
            snap_distance: wild.number(0.0, 3.0),
            kerb_radius: wild.number(0.0, 9.0),
            keeps_left: wild.rng.bool(),
        };
        let streets = Streets { roads: wild.list(4, road), markers: wild.list(2, override_at), rules };
        let town = streets.town();
        for (road, key) in streets.roads.iter().zip(0..) {
            let recipe: Arc<dyn Recipe> = road.style.clone();
            Build::default().update(&road.chain, &recipe, &town.attachments(key), &road.options, &Workers::new(1));
        }
        streets.junction_chunks().iter().flat_map(|chunk| &chunk.surfaces).for_each(|surface| _ = unpack(surface));
        let (lanes, mut traffic) = (Arc::new(Lanes::new(&town)), Traffic::default());
        assert!((0..lanes.count()).all(|lane| lanes.line(lane).length().is_finite()));
        let [from, to] = [(); 2].map(|()| wild.vector(30.0).as_dvec3());
        assert!(lanes.route(from, to).is_none_or(|route| route.length().is_finite()));
        traffic.use_lanes(&lanes);
        let [speed, wheelbase, spacing] = [(); 3].map(|()| wild.rng.f64() * 50.0);
        let habits = Habits { speed: speed - 20.0, wheelbase, spacing, loops: true };
        traffic.add(0, [from, DVec3::X], habits, None);
        traffic.set_goal(0, wild.rng.bool().then_some(to));
        (0..20).for_each(|_| _ = traffic.step(0, habits, wild.rng.f64()));
        assert!(traffic.frame(0, 2.0).is_none_or(|frame| frame.is_finite()));
    });
}

#[test]
fn earthworks() {
    for_seeds(|rng| {
        let mut wild = Wild::new(rng);
        let road = |wild: &mut Wild| {
            let ground = GroundLayer {
                mode: wild.pick(&[GroundMode::CutAndFill, GroundMode::Bridge, GroundMode::Tunnel]),
                shoulder: wild.number(0.0, 3.0),
                depth: wild.number(0.0, 0.5),
                cut_slope: wild.number(0.1, 1.5),
                fill_slope: wild.number(0.1, 1.5),
                slope_reach: wild.number(1.0, 20.0),
                cross_section: wild.list(4, |wild| wild.vector(2.0).truncate()),
                tunnel_height: wild.number(0.0, 9.0),
                texture: wild.float(-1.0, 9.0) as i64,
                clear_foliage: wild.rng.bool(),
            };
            let (style, mut course) = (grounded(wild.styled(RoadLayer::default()), ground), wild.course());
            course.positions.iter_mut().for_each(|position| *position *= Vec3::new(6.0, 0.5, 6.0));
            let transform = Affine3A::from_scale(Vec3::ONE + wild.rare_vector(2.0));
            RoadSource { transform, ..source(style, &course, wild.options()) }
        };
        let own = Land::new(wild.pick(&[0.01, 0.7, 1.0, 1.0, 4.0, 900.0]), hills);
        let mut site = Site::on(own.clone());
        if site.try_stamp(&Streets::of(wild.list(3, road)), false).is_err() {
            assert!(site.land == own);
        }
        let mut heights = Heights::new(&site.land, Some(&site.base));
        assert!(heights.cast(wild.vector(90.0), wild.vector(90.0)).is_none_or(|hit| hit[1].is_finite()));
        let mut bytes = site.base.to_bytes();
        assert!(*site.restore() == own);
        let index = wild.rng.usize(..bytes.len().min(60));
        bytes[index] = wild.rng.u8(..);
        Base::from_bytes(&bytes).into_iter().for_each(|base| _ = Site { base, ..Site::on(own.clone()) }.restore());
    });
}
