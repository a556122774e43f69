//! Absurd input to every entry point, which must give a valid mesh or say why not. `cargo xtask fuzz` runs these for long.

use std::sync::Arc;

use crate::wild::Wild;
use glam::{Affine3A, DVec3, Vec2, Vec3};
use splineworks_layers::{
    Anchor, AreaLayer, DeformLayer, Graph, GraphPoint, GroundLayer, GroundMode, Lane, LaneKind, MarkingsLayer, Order,
    Outline, RoadLayer, Style, SweepLayer, TileMode, TilesLayer,
};
use splineworks_mesh::{Attachments, Build, Chunk, Inline, InlineModel, MaterialId, Options, Plan, Recipe, Workers};
use splineworks_path::{ControlPoints, End, Mount, Path, Terrain, Warnings};
use splineworks_pipes::{Cable, FillRules, Form, Obstacle, Outlet, Pipe, RouteRules, Router};
use splineworks_roads::{JunctionRules, NetworkRules, RoadSource};
use splineworks_terrain::{Heights, StoredBase};
use splineworks_testkit::checker::unpack;
use splineworks_testkit::land::{Land, Site, grounded, hills, stored_base};
use splineworks_testkit::live::Live;
use splineworks_testkit::random::{for_seeds, for_seeds_and};
use splineworks_testkit::streets::{Streets, marker, source, with_paint, with_pavements};
use splineworks_testkit::support::*;
use splineworks_traffic::{DriverParameters, Lanes, Traffic};

impl Wild<'_> {
    fn measured(&mut self, recipe: &impl Recipe) -> Option<(Path, Options)> {
        let (course, options) = (self.course(), self.options());
        let path = recipe
            .measure(&course, &options.limits, &mut Warnings::default())
            .inspect_err(|refusal| assert!(!refusal.cause.is_empty()))
            .ok()?;
        self.query(&path);
        let near = self.rng.bool().then(|| (self.number(0.0, 30.0), self.number(0.0, 9.0)));
        let spline_path = recipe.spline_path(&course, &options);
        assert!(
            (0.0..=spline_path.length()).contains(&spline_path.closest_distance(DVec3::from(self.vector(9.0)), near))
        );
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
                offset: self.zero_or_up_to(1.0),
                spacing: self.number(0.5, 3.0).max(path.length() / 5000.0),
                level_across: self.rng.bool(),
                smoothing: self.zero_or_up_to(9.0),
                max_slope: self.zero_or_up_to(1.5),
                bridge_length: self.zero_or_up_to(9.0),
            };
            let draped = Style { terrain: Some(terrain), ..styled.clone() };
            let Ok(survey) = draped.survey(&path, &mut Warnings::default()) else { return };
            let rises: Vec<f32> = survey
                .probes(glam::Affine3A::IDENTITY)
                .iter()
                .map(|probe| (0.4 * probe.x).sin() - probe.y + self.float(0.0, 0.01))
                .collect();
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
        plan.instances
            .batches
            .iter()
            .flat_map(|batch| &batch.transforms)
            .chain(plan.instances.scenes.iter().map(|scene| &scene.transform))
            .all(|transform| (transform.matrix3 * transform.matrix3.transpose()).is_finite() && transform.is_finite()),
        "the engine squares a light's axes"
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
    // In this one, a junction has a cluster of corners that lie on each other's edges.
    for_seeds_and(&[60747], |rng| {
        let mut wild = Wild::new(rng);
        let pipe = wild.pipe();
        let Some((path, options)) = wild.measured(&pipe) else { return };
        let branch = |wild: &mut Wild| {
            let (other, place) =
                (if wild.rng.bool() { pipe.clone() } else { wild.pipe() }, (wild.rng.usize(..4), wild.rng.usize(..2)));
            let own = other.spline_path(&ControlPoints::through([Vec3::ZERO, wild.vector(5.0)]), &options);
            other.branch(
                &own,
                End::BOTH[wild.rng.usize(..2)],
                place,
                Affine3A::from_scale(Vec3::ONE + wild.rare_vector(2.0)),
            )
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
            landings: End::BOTH.map(|end| {
                let joint = pipe
                    .joint_at(&path, path.point_distance(end.pick(2, 1))?, wild.vector(4.0))
                    .filter(|_| wild.rng.u8(..4) == 0 && !path.is_closed())?;
                Some(pipe.landing(&joint, &branch(&mut wild)?))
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
        let graph = |wild: &mut Wild| {
            let point = |wild: &mut Wild| GraphPoint {
                at: wild.number(0.0, 1.0),
                value: wild.number(-0.5, 2.0),
                slopes: [wild.number(-3.0, 3.0); 2],
            };
            let mut points = if wild.rng.u8(..4) == 0 { wild.list(3, point) } else { Vec::new() };
            points.sort_by(|a, b| a.at.total_cmp(&b.at));
            Graph { points }
        };
        let sweep = SweepLayer {
            end_outline: (wild.rng.u8(..3) == 0).then(|| Outline { polygon: star(&mut wild, 1.0), ..outline.clone() }),
            scales: [graph(&mut wild), graph(&mut wild)],
            twist: graph(&mut wild),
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
            crown: wild.zero_or_up_to(0.3),
            width_subdivisions: wild.float(0.0, 3.0) as i64,
            thickness: wild.zero_or_up_to(1.0),
            skirt_depth: wild.zero_or_up_to(1.0),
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
fn areas() {
    for_seeds(|rng| {
        let mut wild = Wild::new(rng);
        let area = AreaLayer {
            thickness: wild.zero_or_up_to(1.0),
            texture_length: wild.number(1.0, 5.0),
            ..AreaLayer::default()
        };
        let styled = wild.styled(area);
        wild.build(&styled);
    });
}

#[test]
fn models() {
    // In these, a part of a model has only one slice.
    for_seeds_and(&[2741, 6428], |rng| {
        let mut wild = Wild::new(rng);
        let styled = if wild.rng.u8(..3) == 0 {
            let deform = DeformLayer { template: wild.template(), slide: wild.zero_or_up_to(2.0) };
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
                tile_length: wild.zero_or_up_to(3.0),
                keep_size: wild.rng.bool(),
                stretch_to_width: wild.rng.bool(),
                keep_origin: wild.rng.bool(),
                upright: wild.rng.bool(),
                reach_ground: wild.rng.bool(),
                jitter_position: wild.rare_vector(1.0),
                jitter_rotation: wild.rare_vector(3.0),
                jitter_scale: wild.zero_or_up_to(0.9) as f32,
                order: wild.pick(&[Order::Random, Order::Sequence]),
                count: wild.zero_or_up_to(30.0) as i64,
                corner_template: match wild.rng.u8(..3) {
                    0 => {
                        Some(splineworks_testkit::models::wall_corner([0.3, 1.0], [1.0, 0.7], 90.0, Affine3A::IDENTITY))
                    }
                    _ => wild.rare_template(),
                },
                keep_clear: true,
            };
            wild.styled(tiles)
        };
        wild.build(&styled);
    });
}

#[test]
fn cables() {
    // In this one, a `uv_scale` of almost zero round the cable overflows the rate along it.
    for_seeds_and(&[5401], |rng| {
        let mut wild = Wild::new(rng);
        let (pipe, mut points) =
            (Pipe { simulated: true, ..wild.pipe() }, ControlPoints { closed: false, ..wild.course() });
        let rules = pipe.cable_rules(wild.vector(9.0).into(), pipe.radius, &mut Warnings::default());
        let (Ok(rules), Ok(lengths)) = (rules, pipe.span_lengths(&points, Affine3A::IDENTITY)) else { return };
        let mut pins: Vec<DVec3> = points.positions.iter().map(|point| point.as_dvec3()).collect();
        let (region, velocity, mut obstacles) =
            (Cable::reach(&pins, &lengths, &rules), wild.rare_vector(3.0), Vec::new());
        wild.colliders(|collider, placed| {
            let form = Form::new(collider, placed.matrix3.diagonal().into(), region).ok();
            let pose = Affine3A::from_translation(placed.translation.into());
            obstacles.extend(form.and_then(|form| Obstacle::new(form.into(), pose, velocity)));
        });
        let mut cable = Cable::hung(&pins, &lengths, rules, &obstacles);
        for _ in 0..4 {
            pins[0] += DVec3::from(Some(wild.vector(0.3)).filter(|by| by.length() < 9.0).unwrap_or_default());
            cable.advance(wild.number(0.0, 0.05), &pins, &obstacles);
        }
        let shape = cable.shape(glam::DAffine3::IDENTITY);
        assert!(shape.spans.iter().flatten().all(|point| point.is_finite()));
        points.cable = Some(shape.into());
        let options = wild.options();
        check_valid(pipe.plan_with(&points, &options), &options);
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
            has_diagonals: wild.rng.u8(..4) == 0,
            min_straight: wild.zero_or_up_to(2.0),
            fall: wild.zero_or_up_to(0.05),
            directions: [(); 2].map(|()| wild.rare_vector(1.0)),
        };
        let Ok(router) = Router::new(&pipe, from, to, &rules) else { return };
        let (spline_path, mut solids) = (other.spline_path(&wild.course(), &wild.options()), router.solids());
        _ = router.avoid(&mut solids, &other, &spline_path, Affine3A::from_scale(Vec3::ONE + wild.rare_vector(2.0)));
        wild.add_colliders(&mut solids);
        if let Ok(route) = router.find(&solids.into()) {
            assert_eq!([route[0], route[route.len() - 1]], [from, to]);
            let is_on_axis =
                |leg: &[Vec3]| (leg[1] - leg[0]).abs().cmpgt(Vec3::splat(3e-5)).bitmask().count_ones() <= 1;
            assert!(
                rules.has_diagonals
                    || rules.fall > 0.0
                    || rules.directions != [Vec3::ZERO; 2]
                    || route.windows(2).all(is_on_axis),
                "{route:?}"
            );
        }
    });
}

#[test]
fn fills() {
    for_seeds(|rng| {
        let mut wild = Wild::new(rng);
        let outlets = wild.list(3, |wild| Outlet {
            name: String::new(),
            position: wild.vector(3.0),
            facing: wild.vector(1.0),
            radius: wild.zero_or_up_to(0.2),
            has_kit: wild.rng.bool(),
            target: wild.rng.bool().then(|| wild.rng.usize(..4)),
        });
        let rules = FillRules {
            size: wild.vector(9.0).abs(),
            seed: wild.rng.u64(..),
            count: wild.number(0.0, 6.0) as i64,
            radii: wild.list(3, |wild| wild.float(0.02, 0.2)),
            kits: wild.rng.usize(..3),
            bulk: wild.float(0.0, 2.0),
            clearance: wild.float(0.0, 0.2),
            outlets,
        };
        let Ok(mut solids) = rules.solids() else { return };
        wild.add_colliders(&mut solids);
        let runs = rules.fill(solids, |_| true).runs;
        assert!(runs.iter().flat_map(|run| run.positions()).all(Vec3::is_finite));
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
        let [first, second] = recipes.each_ref().map(|recipe| recipe.original_path(wild.course().into(), &options));
        let Ok(first) = first else { return };
        let turned = Affine3A::from_scale(Vec3::ONE + wild.rare_vector(2.0));
        let joined = second.and_then(|second| first.join(second, turned));
        let parts = first.split(wild.number(0.0, 9.0)).into_iter().flatten();
        for reshaped in parts.chain(joined).chain(first.extend(wild.vector(9.0))) {
            assert_eq!(reshaped.points.positions.len(), reshaped.sources.len());
            let mut spline_path = splineworks_path::SegmentedPath::default();
            let rules = |warnings: &mut _| recipes[0].rules(&reshaped.points, warnings);
            spline_path.update(reshaped.points.clone().into(), rules, options.division, &options.limits);
            match spline_path.beziers(0.01) {
                Ok(beziers) => {
                    assert!(beziers.iter().all(|point| point.position.is_finite() && point.handles[0].is_finite()))
                }
                Err(problem) => assert!(problem.cause.contains("rolls or bends so much"), "{problem:?}"),
            }
            let distance = spline_path.travel(0.0, wild.number(-50.0, 50.0), wild.rng.bool(), |_| {});
            let mount = Mount { across: 0.2, offset: Vec2::ONE, wheelbase: 2.0 };
            assert!(spline_path.ride(distance, &mount).is_some_and(|frame| frame.is_finite()));
        }
    });
}

#[test]
fn networks() {
    // A route that needs a change of lane where there is no bay, a tangle of lanes, and a deck far longer than its path.
    for_seeds_and(&[578, 788, 6451], |rng| {
        let mut wild = Wild::new(rng);
        let road = |wild: &mut Wild| {
            let deck = RoadLayer {
                cross_section: wild.list(1, |wild| wild.list(4, |wild| wild.vector(1.2))).concat(),
                crown: wild.zero_or_up_to(0.2),
                thickness: wild.zero_or_up_to(0.5),
                skirt_depth: wild.zero_or_up_to(0.5),
                bottom_material: wild.rng.bool().then_some(MaterialId(1)),
                ..RoadLayer::default()
            };
            let markings = MarkingsLayer {
                line_width: wild.number(0.05, 0.3),
                dash_length: wild.number(0.5, 3.0),
                dash_gap: wild.zero_or_up_to(3.0),
                edge_lines: wild.rng.bool(),
                crossings: wild.rng.bool(),
                ..MarkingsLayer::default()
            };
            let mut style = with_paint(with_pavements(wild.styled(deck)), markings);
            style.lane_counts = [(); 2].map(|()| wild.float(0.0, 3.0) as i64);
            let lane = |wild: &mut Wild| Lane {
                kind: wild.pick(&[LaneKind::Driving, LaneKind::Driving, LaneKind::Median, LaneKind::Shoulder]),
                width: wild.number(0.5, 4.0),
                backward: wild.rng.bool(),
                turns: wild.rng.u8(..16),
                speed_limit: wild.zero_or_up_to(20.0),
                material: wild.pick(&[Default::default(), splineworks_testkit::streets::MEDIAN]),
                height: wild.zero_or_up_to(0.3),
            };
            if wild.rng.bool() {
                style.set_lanes(wild.list(6, lane).into_iter(), &mut Default::default());
            }
            style.joins = (0..3).filter(|_| wild.rng.u8(..6) == 0).collect();
            if wild.rng.u8(..3) == 0 {
                style = Style { layers: splineworks_testkit::railways::railway().layers, is_track: true, ..style };
            }
            let mut course = wild.course();
            course.positions.iter_mut().for_each(|position| *position *= Vec3::new(6.0, 0.2, 6.0));
            if wild.rng.bool() {
                course.hidden_lanes = course.positions.iter().map(|_| wild.rng.u32(..64) & wild.rng.u32(..)).collect();
            }
            let transform = Affine3A::from_scale(Vec3::ONE + wild.rare_vector(2.0));
            RoadSource { transform, is_road: wild.rng.u8(..6) > 0, ..source(style, &course, wild.options()) }
        };
        let override_at = |wild: &mut Wild| {
            let (kerb_radius, roundabout_radius) = (wild.number(-1.0, 9.0), wild.zero_or_up_to(20.0));
            let rules = JunctionRules { kerb_radius, roundabout_radius, ..JunctionRules::default() };
            marker(wild.vector(30.0).as_dvec3().into(), rules)
        };
        let rules = NetworkRules {
            snap_distance: wild.number(0.0, 3.0),
            kerb_radius: wild.number(0.0, 9.0),
            keeps_left: wild.rng.bool(),
        };
        let streets = Streets { roads: wild.list(4, road), markers: wild.list(2, override_at), rules };
        let road_network = streets.road_network();
        for (road, key) in streets.roads.iter().zip(0..) {
            let recipe: Arc<dyn Recipe> = road.style.clone();
            Build::default().update(
                &road.spline_path,
                &recipe,
                &road_network.attachments(key),
                &road.options,
                &Workers::new(1),
            );
        }
        streets.junction_chunks().iter().flat_map(|chunk| &chunk.surfaces).for_each(|surface| _ = unpack(surface));
        let (lanes, mut traffic) = (Arc::new(Lanes::new(&road_network)), Traffic::default());
        assert!((0..lanes.count()).all(|lane| lanes.line(lane).length().is_finite()));
        let [from, to] = [(); 2].map(|()| wild.vector(30.0).as_dvec3());
        assert!(lanes.route(from, to).is_none_or(|route| route.length().is_finite()));
        traffic.use_lanes(&lanes);
        let [speed, wheelbase, spacing] = [(); 3].map(|()| wild.rng.f64() * 50.0);
        let parameters = DriverParameters { speed: speed - 20.0, wheelbase, spacing, loops: true };
        traffic.add(0, [from, DVec3::X], parameters, None);
        traffic.set_goal(0, wild.rng.bool().then_some(to));
        (0..20).for_each(|_| _ = traffic.step(0, parameters, wild.rng.f64()));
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
        if site.try_stamp(&Streets::of(wild.list(3, road))).is_err() {
            assert!(site.land == own);
        }
        let hit = Heights::new(&site.covered.beneath(&site.land)).cast(wild.vector(90.0), wild.vector(90.0));
        assert!(hit.is_none_or(|hit| hit[1].is_finite()));
        let mut bytes = stored_base(&own, &site.land);
        assert!(*site.restore() == own);
        let index = wild.rng.usize(..bytes.len().min(60));
        bytes[index] = wild.rng.u8(..);
        StoredBase::from_bytes(&bytes).into_iter().for_each(|base| base.recover(&mut site.land, 0.0));
    });
}
