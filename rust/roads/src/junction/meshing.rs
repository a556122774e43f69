//! Puts a junction's paving, corners and paint into one chunk.

use glam::{DVec2, DVec3, Vec2, Vec3};
use splineworks_mesh::{Chunk, Fingerprint, Finish, Instances, MaterialId, Mesh, Plan};
use splineworks_path::{ControlPoints, End, Interval, Side};

use super::corners::Corner;
use super::outline::Kerb;
use super::paving::{self, Paving};
use super::{Blade, Junction, JunctionShape, fingerprint};
use crate::flat::{self, at_height};
use crate::road::{Mouth, Road, Roadside, Tiling};

/// The metres that a junction's collision runs on under its roads', whose corners the physics engine may round.
const OVERLAP: f32 = 0.005;
/// The sizes of lightmap texel that are taken, in metres.
const TEXEL_SIZES: Interval = Interval::new(1e-3, 1e3);
/// A mouth's normal that points up less than this is a wall's, and is not for the paving.
const LEAST_NORMAL_Y: f32 = 0.3;
/// A kerb's steps are at most this fraction of it, so that two roadsides which each end halfway have a point to end at.
const MAX_STEP_FRACTION: f64 = 0.51;
/// The cosine of 45 degrees: two arms that turn less are one road.
const IN_LINE_COS: f64 = 0.7;
/// Metres. A taller roadside is a wall, and does not turn into a road that has none.
const MAX_TURNING_HEIGHT: f32 = 2.5;
/// A kerb that is shorter than this many metres is not divided.
const LEAST_STEP: f64 = 0.1;

#[derive(Default)]
pub struct JunctionMesh {
    pub chunk: Chunk,
    pub instances: Instances,
    pub blades: Vec<Blade>,
    /// It has no kerbs, since they could not be made.
    pub is_plain: bool,
}

/// A kerb in space.
struct PlacedKerb<'a> {
    kerb: &'a Kerb,
    points: Vec<Vec3>,
    corner: Corner,
}

/// Where islands get their verges and pavements from: one side of the main road.
struct IslandTemplate<'a> {
    road: &'a Road,
    distance: f64,
    mouth: Mouth<'a>,
    /// A kerb that starts from the right of that mouth, looking into the junction.
    start: Corner,
}

impl<'a> IslandTemplate<'a> {
    fn of(junction: &'a Junction) -> Self {
        let road = junction.main_road();
        let distance =
            junction.parts.iter().find(|part| part.road.key == road.key).map_or(0.0, |part| part.extent.start);
        let mouth = road.mouth(distance, false);
        let inward = level(road.section(distance).forward());
        let edge = mouth.top[mouth.top.len() - 1].position;
        Self { road, distance, mouth, start: Corner::new(&[edge, edge + inward], [inward; 2]) }
    }
}

struct Mesher<'a> {
    junction: &'a Junction,
    shape: &'a JunctionShape,
    mouths: Vec<Mouth<'a>>,
    made: JunctionMesh,
}

fn level(direction: DVec2) -> Vec3 {
    at_height(direction, 0.0).as_vec3()
}

impl Junction {
    /// Its fingerprint, and its mesh unless one with that fingerprint `is_known`.
    pub fn make(&self, is_known: impl Fn(Fingerprint) -> bool) -> (Fingerprint, Option<JunctionMesh>) {
        // A mouth is cut at most once, and not at all if its fingerprint and the junction's are both known.
        let mut mouths = Vec::with_capacity(self.arms.len());
        let mut fingerprints = Vec::with_capacity(self.arms.len());
        for arm in &self.arms {
            let mut mouth = None;
            let make = || fingerprint::of_mouth(mouth.insert(arm.road.mouth(arm.section.distance, arm.leaves_forward)));
            fingerprints.push(arm.road.mouth_fingerprints.get_or_make(arm.section.distance, arm.leaves_forward, make));
            mouths.push(mouth);
        }
        let fingerprint = self.fingerprint(&fingerprints);
        if is_known(fingerprint) {
            return (fingerprint, None);
        }
        if self.roads().all(|road| road.source.is_off) {
            return (fingerprint, Some(JunctionMesh::default()));
        }
        let mouths = self.arms.iter().zip(mouths).map(|(arm, mouth)| self.own_part_of(arm, mouth));
        (fingerprint, Some(self.mesh(mouths.collect())))
    }

    fn mesh<'a>(&'a self, mouths: Vec<Mouth<'a>>) -> JunctionMesh {
        let mut mesher = Mesher { junction: self, shape: self.shape(), mouths, made: JunctionMesh::default() };
        if mesher.add_whole().is_none() {
            mesher.add_plain();
        }
        let mut made = mesher.made;
        self.trackwork().add_to(&mut made);
        self.set_attributes(&mut made.chunk);
        let finishes = || self.roads().map(|road| road.source.options.finish);
        let sizes = finishes().filter_map(|finish| finish.texel_size).filter(|size| size.is_finite());
        let texel_size = sizes.reduce(f64::min).map(|size| TEXEL_SIZES.clamp(size));
        made.chunk.finish = Finish { texel_size, lods: finishes().any(|finish| finish.lods) };
        for arm in &self.arms {
            made.chunk.extend_collision(arm.section.middle.as_vec3(), level(arm.outward()), OVERLAP);
        }
        made
    }

    /// The back of the pavement along each kerb, with the arms at its ends. An island has none.
    pub(crate) fn back_edges(&self) -> Vec<(Option<[usize; 2]>, Vec<DVec3>)> {
        let mouths = self.arms.iter().map(|arm| self.own_part_of(arm, None)).collect();
        let mesher = Mesher { junction: self, shape: self.shape(), mouths, made: JunctionMesh::default() };
        let back = |arm: usize, is_leaving: bool| {
            let arm = &self.arms[arm];
            arm.road.back_point(arm.section.distance, arm.leaves_forward == is_leaving).as_vec3()
        };
        let traced = |kerb: &Kerb| {
            let corner = mesher.place(kerb).corner;
            let ends = kerb.arms.map(|[from, to]| [back(from, false), back(to, true)]).unwrap_or_else(|| {
                let IslandTemplate { road, distance, start, .. } = IslandTemplate::of(self);
                [corner.moved_from(&start, road.back_point(distance, true).as_vec3()); 2]
            });
            (kerb.arms, corner.trace(ends).map(|point| point.as_dvec3()).collect())
        };
        if self.shape().outline.kerbs.is_some() {
            return self.shape().outline.all_kerbs().map(traced).collect();
        }
        let count = self.arms.len();
        (0..count).map(|arm| (Some([(arm + 1) % count, arm]), Vec::new())).collect()
    }

    fn body(&self) -> Option<u8> {
        self.main_road().deck_body().or_else(|| self.roads().find_map(Road::deck_body))
    }
}

impl<'a> Mesher<'a> {
    fn add(&mut self, material: MaterialId, mesh: Mesh, body: Option<u8>) {
        self.made.chunk.add(material, mesh.into(), body);
    }

    /// `normals` take the place of those that the triangles give, at some vertices.
    fn add_top(&mut self, paving: &Paving, normals: impl Iterator<Item = (usize, Vec3)>) {
        let layer = &self.junction.main_road().deck.layer;
        let mut mesh = paving.mesh(layer.texture_length.recip() as f32);
        for (index, normal) in normals {
            paving::set_normal(&mut mesh.vertices[index], normal);
        }
        let is_mapped = layer.junction_material.is_some() && self.map_along(&mut mesh).is_some();
        mesh.repair_if_needed(layer.flat_shading);
        self.add(
            layer.junction_material.filter(|_| !is_mapped).unwrap_or(layer.top_material),
            mesh,
            self.junction.body(),
        );
    }

    /// Where a road only runs on into another, and their lines are in their texture, lays that along the paving too.
    fn map_along(&self, mesh: &mut Mesh) -> Option<()> {
        let [first, second] = &self.junction.arms[..] else { return None };
        let kerbs: Vec<&Kerb> = self.shape.outline.all_kerbs().collect();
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
        let per_metre = self.junction.main_road().deck.layer.texture_length.recip();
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

    fn add_plain(&mut self) {
        if let Some(paving) = Paving::plain(&self.shape.outline.plain, &self.shape.heights) {
            self.add_top(&paving, std::iter::empty());
        }
        self.made.is_plain = true;
    }

    /// The paving, kerbs and paint. It adds nothing if the kerbs or the paving cannot be made.
    fn add_whole(&mut self) -> Option<()> {
        let loops = self.shape.outline.kerbs.as_ref()?.iter().filter(|kerbs| !kerbs.is_empty());
        let loops: Vec<Vec<PlacedKerb>> =
            loops.map(|kerbs| kerbs.iter().map(|kerb| self.place(kerb)).collect()).collect();
        let tops = self.edges(
            &loops,
            |placed| placed.points.clone(),
            |mouth| mouth.top.iter().map(|vertex| vertex.position).collect(),
        );
        let paving = Paving::new(&tops, &self.shape.heights)?;
        // Zero leaves a normal as the triangles make it.
        let unset = |placed: &PlacedKerb| vec![Vec3::ZERO; placed.points.len()];
        let normals = self.edges(&loops, unset, |mouth| mouth.top.iter().map(|vertex| vertex.normal).collect());
        self.add_top(&paving, normals.concat().into_iter().enumerate().filter(|(_, normal)| normal.y > LEAST_NORMAL_Y));

        let template =
            loops.iter().flatten().any(|placed| placed.kerb.arms.is_none()).then(|| IslandTemplate::of(self.junction));
        self.add_floor(&loops, paving, template.as_ref());
        for placed in loops.iter().flatten() {
            match (placed.kerb.arms, &template) {
                (Some(arms), _) => self.add_corner(placed, arms),
                (None, Some(template)) => self.add_island(placed, template),
                (None, None) => {}
            }
        }
        for (material, mesh) in self.junction.paint() {
            self.add(material, mesh, None);
        }
        Some(())
    }

    fn place<'k>(&self, kerb: &'k Kerb) -> PlacedKerb<'k> {
        let heights = &self.shape.heights;
        let arms = &self.junction.arms;
        let length: f64 = kerb.points.array_windows().map(|[from, to]| from.distance(*to)).sum();
        let on_the_map = flat::divided(&kerb.points, heights.spacing.min((MAX_STEP_FRACTION * length).max(LEAST_STEP)));
        let mut points: Vec<Vec3> = on_the_map.iter().map(|&point| heights.at(point).as_vec3()).collect();
        let last = points.len() - 1;
        let mut headings = [level(flat::heading([on_the_map[0], on_the_map[1]])); 2];
        if let Some([from, to]) = kerb.arms {
            // The ends are the roads' own vertices, so that they meet bit for bit.
            points[0] = self.mouths[from].top[self.mouths[from].top.len() - 1].position;
            points[last] = self.mouths[to].top[0].position;
            headings = [level(-arms[from].outward()), level(arms[to].outward())];
        }
        let mut corner = Corner::new(&points, headings);
        for obstacle in &self.junction.fillers.obstacles {
            corner.keep_off(obstacle);
        }
        PlacedKerb { kerb, corner, points }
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
        let mut mesh = paving.mesh(self.junction.main_road().deck.layer.texture_length.recip() as f32);
        mesh.repair_if_needed(false);
        self.add(material, mesh, self.junction.body());
    }

    fn add_corner(&mut self, PlacedKerb { corner, points, .. }: &PlacedKerb, [from, to]: [usize; 2]) {
        let first = &self.mouths[from];
        let second = &self.mouths[to];
        let chunk = &mut self.made.chunk;
        let sink = &mut |material, piece, body| chunk.add(material, piece, body);
        corner.blend([&first.verges[Side::Right], &second.verges[Side::Left]], sink);

        let roadsides = Matching::new(&first.roadsides[Side::Right], &second.roadsides[Side::Left], Roadside::is_like);
        for &pair in &roadsides.pairs {
            corner.blend(pair, sink);
        }
        for end in End::BOTH {
            for roadside in &roadsides.alone[end] {
                let is_wall = roadside.height() > MAX_TURNING_HEIGHT;
                let until = if is_wall { end.pick(0, corner.last()) } else { roadsides.last_frame(end, corner) };
                corner.run_out(roadside, end, until, sink);
            }
        }

        let roads = [from, to].map(|arm| &*self.junction.arms[arm].road);
        let name = |end: End, tiling: &Tiling| &roads[end].source.style.layers[tiling.roadside_layer.layer].name;
        let are_alike = |a: &Tiling, b: &Tiling| name(End::Start, a) == name(End::End, b);
        let tilings = Matching::new(&first.tilings[Side::Right], &second.tilings[Side::Left], are_alike);
        for pair in &tilings.pairs {
            // They keep with the rail that they carry, which blends from its place beside one road to its place beside the other.
            let reaches = pair.map(|tiling| tiling.offset.x * tiling.roadside_layer.side.pick(-1.0, 1.0));
            let line: Vec<Vec3> =
                corner.trace(End::BOTH.map(|end| corner.outside(end, reaches[end] - reaches[End::Start]))).collect();
            self.made.add_tiles(
                roads[End::Start],
                pair[End::Start],
                if reaches[0] == reaches[1] { points } else { &line },
                false,
            );
        }
        for end in End::BOTH {
            let until = tilings.last_frame(end, corner);
            for tiling in &tilings.alone[end] {
                self.made.add_tiles(roads[end], tiling, end.pick(&points[..=until], &points[until..]), false);
            }
        }
    }

    fn add_island(
        &mut self,
        PlacedKerb { corner, points, .. }: &PlacedKerb,
        IslandTemplate { road, mouth, start, .. }: &IslandTemplate,
    ) {
        let chunk = &mut self.made.chunk;
        for roadside in [&mouth.verges[Side::Right]].into_iter().chain(&mouth.roadsides[Side::Right]) {
            corner.encircle(roadside, start, &mut |material, piece, body| chunk.add(material, piece, body));
        }
        for tiling in &mouth.tilings[Side::Right] {
            self.made.add_tiles(road, tiling, points, true);
        }
    }
}

/// What the two roads of a corner have beside them.
struct Matching<'a, T> {
    /// Those that are alike, and so run on into each other.
    pairs: Vec<[&'a T; 2]>,
    /// What is left at each end.
    alone: [Vec<&'a T>; 2],
}

impl<'a, T> Matching<'a, T> {
    fn new(at_start: &'a [T], at_end: &'a [T], are_alike: impl Fn(&T, &T) -> bool) -> Self {
        let mut pairs = Vec::new();
        let mut alone = [Vec::new(), at_end.iter().collect()];
        for item in at_start {
            match alone[End::End].iter().position(|other| are_alike(item, other)) {
                Some(other) => pairs.push([item, alone[End::End].remove(other)]),
                None => alone[End::Start].push(item),
            }
        }
        Self { pairs, alone }
    }

    /// What only one road has goes all the way round the corner, or halfway if the other road has things of its own.
    fn last_frame(&self, from: End, corner: &Corner) -> usize {
        if self.alone[from.opposite()].is_empty() { from.pick(corner.last(), 0) } else { corner.middle() }
    }
}

impl JunctionMesh {
    fn add_tiles(&mut self, road: &Road, Tiling { roadside_layer, offset }: &Tiling, kerb: &[Vec3], closed: bool) {
        let mut points = ControlPoints { closed, ..ControlPoints::through(kerb) };
        // The outside is on a kerb's right.
        if roadside_layer.side == Side::Left {
            points.positions.reverse();
        }
        let layer = (roadside_layer.layer, roadside_layer.mirrored);
        self.absorb(road, road.source.style.plan_sweep_along(layer, &points, *offset, &road.source.options));
    }

    /// Takes in what a layer of a road has planned.
    pub(super) fn absorb(&mut self, road: &Road, mut plan: Plan) {
        for chunk in plan.chunks {
            self.chunk.absorb(chunk, |body| road.body(body, true).unwrap_or(0));
        }
        self.instances.batches.append(&mut plan.instances.batches);
        self.instances.scenes.append(&mut plan.instances.scenes);
    }
}
