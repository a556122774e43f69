//! Short ways to state a network of roads, and to look at its surface.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use splineworks_layers::{Lane, LaneKind, Layer, MarkingsLayer, Outline, Placing, RoadLayer, Style, SweepLayer};
use splineworks_mesh::{Build, Chunk, MaterialId, Options, Plan, Recipe};
use splineworks_path::ControlPoints;
use splineworks_roads::{JunctionRules, Marker, NetworkBuild, NetworkRules, RoadNetwork, RoadSource};
use splineworks_traffic::Lanes;

use crate::checker::{Built, WORKERS, check};
use crate::support::*;

pub const PAINT: MaterialId = MaterialId(7);

pub const PAVING: MaterialId = MaterialId(8);

pub const MEDIAN: MaterialId = MaterialId(9);
pub const ROOF: MaterialId = MaterialId(10);

pub fn lane(kind: LaneKind, width: f64) -> Lane {
    Lane { kind, width, ..Lane::default() }
}

pub fn with_lanes(mut style: Style, lanes: &[Lane]) -> Style {
    style.set_lanes(lanes.iter().copied(), &mut Default::default());
    style
}

pub fn decked(width: f64, deck: RoadLayer) -> Style {
    Style { width, layers: vec![Layer::new(deck)], ..Style::default() }
}

pub fn flat(width: f64) -> Style {
    decked(width, RoadLayer::default())
}

pub fn slab(width: f64) -> Style {
    decked(width, RoadLayer { thickness: 0.3, ..RoadLayer::default() })
}

/// With pavements 2 m wide and 0.15 m high.
pub fn with_pavements(mut style: Style) -> Style {
    let polygon = vec![Vec2::ZERO, Vec2::new(2.0, 0.0), Vec2::new(2.0, 0.15), Vec2::new(0.0, 0.15)];
    let pavement = SweepLayer { material: PAVING, ..SweepLayer::new(Outline { polygon, ..Outline::default() }) };
    let placing = Placing { across: 1.0, mirror: true, ..Placing::default() };
    style.layers.push(Layer { placing, mask: 2, ..Layer::new(pavement) });
    style
}

/// With a roof 0.5 m thick, whose top is 5.5 m up.
pub fn with_roof(mut style: Style) -> Style {
    let roof = RoadLayer { thickness: 0.5, top_material: ROOF, ..RoadLayer::default() };
    let placing = Placing { offset: Vec2::Y * 5.5, ..Placing::default() };
    style.layers.push(Layer { placing, ..Layer::new(roof) });
    style
}

pub fn with_paint(mut style: Style, markings: MarkingsLayer) -> Style {
    style.layers.push(Layer::new(MarkingsLayer { material: PAINT, ..markings }));
    style
}

pub fn source(style: Style, course: &ControlPoints, options: Options) -> RoadSource {
    let spline_path = Arc::new(style.spline_path(course, &options));
    RoadSource {
        is_road: true,
        spline_path,
        style: Arc::new(style),
        transform: Affine3A::IDENTITY,
        options,
        bodies: Vec::new(),
        is_off: false,
        tie_breaker: 0,
    }
}

pub fn road(style: Style, points: &[[f32; 3]]) -> RoadSource {
    source(style, &course(points), Options::default())
}

/// Two roads of 100 m that cross at the origin: the first runs along X, and the second along Z.
pub fn crossroads(style: impl Fn() -> Style) -> Streets {
    Streets::of(vec![road(style(), &[[-50., 0., 0.], [50., 0., 0.]]), road(style(), &[[0., 0., -50.], [0., 0., 50.]])])
}

pub fn marker(position: [f64; 3], rules: JunctionRules) -> Marker {
    Marker { name: "Marker".into(), position: position.into(), reach: 20.0, rules }
}

#[derive(Clone, Default)]
pub struct Streets {
    pub roads: Vec<RoadSource>,
    pub rules: NetworkRules,
    pub markers: Vec<Marker>,
}

impl Streets {
    pub fn of(roads: Vec<RoadSource>) -> Self {
        Self { roads, ..Self::default() }
    }

    pub fn marked(self, position: [f64; 3], rules: JunctionRules) -> Self {
        Self { markers: vec![marker(position, rules)], ..self }
    }

    pub fn road_network(&self) -> RoadNetwork {
        let mut road_network = RoadNetwork::default();
        road_network.update(
            self.rules,
            &self.markers,
            (0..).zip(self.roads.iter().cloned().map(Some)).collect(),
            &WORKERS,
        );
        road_network
    }

    pub fn lanes(&self) -> Lanes {
        Lanes::new(&self.road_network())
    }

    /// How many arms each junction has.
    pub fn arms(&self) -> Vec<usize> {
        self.road_network().views().map(|junction| junction.arms.len()).collect()
    }

    pub fn warnings_by_road(&self) -> Vec<String> {
        let (road_network, mut build) = (self.road_network(), NetworkBuild::default());
        build.update(&road_network.junctions(), &WORKERS, |chunk| chunk);
        road_network
            .warnings_by_road()
            .into_iter()
            .chain(build.warnings_by_road())
            .map(|it| format!("{:?} {}", it.roads, it.problem))
            .collect()
    }

    pub fn junction_chunks(&self) -> Vec<Chunk> {
        let update = NetworkBuild::default().update(&self.road_network().junctions(), &WORKERS, |chunk| chunk);
        update.new_chunks.into_iter().map(|(_, chunk)| chunk).collect()
    }

    /// The surfaces of one material, of the roads and the junctions. The roads must not be transformed.
    #[track_caller]
    pub fn built(&self, material: MaterialId) -> Built {
        let (road_network, mut plan) = (self.road_network(), Plan::default());
        plan.chunks = self.junction_chunks();
        for (road, key) in self.roads.iter().zip(0..) {
            let recipe: Arc<dyn Recipe> = road.style.clone();
            let update = Build::default().update(
                &road.spline_path,
                &recipe,
                &road_network.attachments(key),
                &road.options,
                &WORKERS,
            );
            plan.chunks.extend(update.new_chunks.into_iter().map(|(_, chunk)| chunk));
        }
        plan.chunks.iter_mut().for_each(|chunk| chunk.surfaces.retain(|surface| surface.material == material));
        check(plan)
    }

    #[track_caller]
    pub fn decks(&self) -> Built {
        self.built(MaterialId::default())
    }
}

/// The faces of a mesh that look up, sorted by where they are.
pub struct Tops(HashMap<[i32; 2], Vec<[DVec3; 3]>>);

fn cell(point: DVec2) -> [i32; 2] {
    (point / 4.0).floor().as_ivec2().to_array()
}

impl Tops {
    pub fn of(built: &Built) -> Self {
        let mut cells = HashMap::<_, Vec<_>>::new();
        for (&triangle, _) in built.mesh.triangles.iter().zip(built.face_normals()).filter(|(_, normal)| normal.y > 0.5)
        {
            let corners = built.mesh.positions(triangle).map(Vec3::as_dvec3);
            let [low, high] =
                [DVec3::min, DVec3::max].map(|pick| cell(pick(pick(corners[0], corners[1]), corners[2]).xz()));
            for key in (low[0]..=high[0]).flat_map(|x| (low[1]..=high[1]).map(move |z| [x, z])) {
                cells.entry(key).or_default().push(corners);
            }
        }
        Self(cells)
    }

    /// The height of each face above or below a point. One on an edge may count twice.
    pub fn heights(&self, point: DVec3) -> Vec<f64> {
        let height = |[a, b, c]: &[DVec3; 3]| {
            let weights = [[b, c], [c, a], [a, b]].map(|[from, to]| (*to - *from).xz().perp_dot((point - *from).xz()));
            let weights = DVec3::from(weights) / weights.iter().sum::<f64>();
            (weights.min_element() >= -1e-6).then(|| weights.dot(DVec3::new(a.y, b.y, c.y)))
        };
        self.0.get(&cell(point.xz())).into_iter().flatten().filter_map(height).collect()
    }

    pub fn covers(&self, x: f64, z: f64) -> bool {
        !self.heights(DVec3::new(x, 0.0, z)).is_empty()
    }

    /// A place where one face lies just over another.
    pub fn overlap(&self) -> Option<DVec3> {
        let inside = self.0.values().flatten().map(|[a, b, c]| *a * 0.31 + *b * 0.33 + *c * 0.36);
        { inside }
            .find(|&point| self.heights(point).iter().filter(|&&height| (height - point.y).abs() < 0.25).count() > 1)
    }
}
