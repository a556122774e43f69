//! Puts a junction's paving, corners and paint into one chunk.

use crate::flat::{self, at_height};
use glam::{DVec2, Vec3};
use splineworks_mesh::{Chunk, Fingerprint, Finish, Instances, MaterialId, Mesh, Plan};
use splineworks_path::{ControlPoints, End, Side};

use super::corners::Corner;
use super::outline::Kerb;
use super::paving::{self, Paving};
use super::{Blade, Junction, Shape};
use crate::road::{Mouth, Road, Roadside, Tiling};

/// How far a junction's collision runs on under its roads', whose corners the physics engine may round.
const OVERLAP: f32 = 0.005;

#[derive(Default)]
pub struct Made {
    pub chunk: Chunk,
    pub instances: Instances,
    pub blades: Vec<Blade>,
    /// It has no kerbs, since they could not be made.
    pub is_plain: bool,
}

/// A kerb in space.
struct Built<'a> {
    kerb: &'a Kerb,
    points: Vec<Vec3>,
    corner: Corner,
}

/// What islands are lined as: one side of the greatest road.
struct Model<'a> {
    road: &'a Road,
    mouth: Mouth<'a>,
    /// A kerb that starts from the right of that mouth, looking into the junction.
    start: Corner,
}

impl<'a> Model<'a> {
    fn of(junction: &'a Junction) -> Self {
        let road = junction.main_road();
        let distance =
            junction.parts.iter().find(|part| part.road.key == road.key).map_or(0.0, |part| part.extent.start);
        let (mouth, inward) = (road.mouth(distance, false), level(road.section(distance).forward()));
        let edge = mouth.top[mouth.top.len() - 1].position;
        Self { road, mouth, start: Corner::new(&[edge, edge + inward], [inward; 2]) }
    }
}

struct Mesher<'a> {
    junction: &'a Junction,
    shape: &'a Shape,
    mouths: Vec<Mouth<'a>>,
    made: Made,
}

fn level(direction: DVec2) -> Vec3 {
    at_height(direction, 0.0).as_vec3()
}

impl Junction {
    /// Its fingerprint, and its mesh unless one with that fingerprint `is_known`.
    pub fn make(&self, is_known: impl Fn(Fingerprint) -> bool) -> (Fingerprint, Option<Made>) {
        let mouths: Vec<_> =
            self.arms.iter().map(|arm| arm.road.mouth(arm.section.distance, arm.leaves_forward)).collect();
        let (fingerprint, is_off) = (self.fingerprint(&mouths), self.roads().all(|road| road.source.is_off));
        (fingerprint, (!is_known(fingerprint)).then(|| if is_off { Made::default() } else { self.mesh(mouths) }))
    }

    fn mesh<'a>(&'a self, mouths: Vec<Mouth<'a>>) -> Made {
        let mut mesher = Mesher { junction: self, shape: self.shape(), mouths, made: Made::default() };
        if mesher.add_whole().is_none() {
            mesher.add_plain();
        }
        let mut made = mesher.made;
        self.trackwork().add_to(&mut made);
        let finishes = || self.roads().map(|road| road.source.options.finish);
        let sizes = finishes().filter_map(|finish| finish.texel_size).filter(|size| size.is_finite());
        let texel_size = sizes.reduce(f64::min).map(|size| size.clamp(1e-3, 1e3));
        made.chunk.finish = Finish { texel_size, lods: finishes().any(|finish| finish.lods), strips: false };
        for arm in &self.arms {
            made.chunk.reach_out(arm.section.middle.as_vec3(), level(arm.outward()), OVERLAP);
        }
        made
    }

    fn body(&self) -> Option<u8> {
        let roads = [self.main_road()].into_iter().chain(self.roads());
        { roads }.find_map(|road| road.body(road.deck.placing.body, road.deck.placing.collide))
    }
}

impl<'a> Mesher<'a> {
    fn add(&mut self, material: MaterialId, mesh: Mesh, body: Option<u8>) {
        self.made.chunk.add(material, mesh.into(), body);
    }

    fn add_top(&mut self, paving: &Paving, normals: impl Iterator<Item = (usize, Vec3)>) {
        let layer = &self.junction.main_road().deck.layer;
        let mut mesh = paving.mesh(layer.texture_length.recip() as f32);
        normals.for_each(|(index, normal)| paving::face(&mut mesh.vertices[index], normal));
        mesh.mend_if_needed(layer.flat_shading);
        self.add(layer.junction_material.unwrap_or(layer.top_material), mesh, self.junction.body());
    }

    fn add_plain(&mut self) {
        if let Some(paving) = Paving::plain(&self.shape.outline.plain, &self.shape.heights) {
            self.add_top(&paving, std::iter::empty());
        }
        self.made.is_plain = true;
    }

    /// Adds nothing if it fails.
    fn add_whole(&mut self) -> Option<()> {
        let loops = self.shape.outline.kerbs.as_ref()?.iter().filter(|kerbs| !kerbs.is_empty());
        let loops: Vec<Vec<Built>> = loops.map(|kerbs| kerbs.iter().map(|kerb| self.build(kerb)).collect()).collect();
        let tops =
            self.edges(&loops, |built| built.points.clone(), |mouth| mouth.top.iter().map(|it| it.position).collect());
        let paving = Paving::new(&tops, &self.shape.heights)?;
        // Zero leaves a normal as the triangles make it.
        let unset = |built: &Built| vec![Vec3::ZERO; built.points.len()];
        let normals = self.edges(&loops, unset, |mouth| mouth.top.iter().map(|vertex| vertex.normal).collect());
        self.add_top(&paving, normals.concat().into_iter().enumerate().filter(|(_, normal)| normal.y > 0.3));

        let model = loops.iter().flatten().any(|built| built.kerb.arms.is_none()).then(|| Model::of(self.junction));
        self.add_floor(&loops, paving, model.as_ref());
        for built in loops.iter().flatten() {
            match built.kerb.arms {
                Some(arms) => self.add_corner(built, arms),
                None => model.iter().for_each(|model| self.add_island(built, model)),
            }
        }
        for (material, mesh) in self.junction.paint() {
            self.add(material, mesh, None);
        }
        Some(())
    }

    fn build(&self, kerb: &'a Kerb) -> Built<'a> {
        let (heights, arms) = (&self.shape.heights, &self.junction.arms);
        // Two roadside layers that each end halfway need a place to do so.
        let length: f64 = kerb.points.array_windows().map(|[from, to]| from.distance(*to)).sum();
        let on_the_map = flat::divided(&kerb.points, heights.spacing.min((0.51 * length).max(0.1)));
        let mut points: Vec<Vec3> = on_the_map.iter().map(|&point| heights.at(point).as_vec3()).collect();
        let last = points.len() - 1;
        let mut headings = [level(flat::heading([on_the_map[0], on_the_map[1]])); 2];
        if let Some([from, to]) = kerb.arms {
            points[0] = self.mouths[from].top[self.mouths[from].top.len() - 1].position;
            points[last] = self.mouths[to].top[0].position;
            headings = [level(-arms[from].outward()), level(arms[to].outward())];
        }
        Built { kerb, corner: Corner::new(&points, headings), points }
    }

    /// For each loop, something for every point of its kerbs and mouths.
    fn edges(
        &self,
        loops: &[Vec<Built>],
        of_kerb: impl Fn(&Built) -> Vec<Vec3>,
        of_mouth: impl Fn(&Mouth) -> Vec<Vec3>,
    ) -> Vec<Vec<Vec3>> {
        let with_next_mouth = |built: &Built| {
            let mut points = of_kerb(built).split_off(1);
            if let Some([_, next]) = built.kerb.arms {
                points.pop();
                points.extend(of_mouth(&self.mouths[next]));
            }
            points
        };
        loops.iter().map(|kerbs| kerbs.iter().flat_map(with_next_mouth).collect()).collect()
    }

    /// The top's triangles again, facing down.
    fn add_floor(&mut self, loops: &[Vec<Built>], mut paving: Paving, model: Option<&Model>) {
        let mut mouths = self.mouths.iter().chain(model.map(|model| &model.mouth));
        let Some(material) = mouths.find_map(|mouth| Some(mouth.floor.as_ref()?.0)) else { return };
        let under = |mouth: &Mouth| match &mouth.floor {
            Some((_, floor)) => floor.clone(),
            None => mouth.top.iter().map(|vertex| vertex.position).collect(),
        };
        let inner_edge = |mouth: &Mouth, side: Side| mouth.verges[side].strips[2].vertices[0].position;
        let along_kerb = |built: &Built| match (built.kerb.arms, model) {
            (Some([from, to]), _) => built
                .corner
                .track([inner_edge(&self.mouths[from], Side::Right), inner_edge(&self.mouths[to], Side::Left)])
                .collect(),
            (None, Some(Model { mouth, start, .. })) => {
                built.corner.track([built.corner.moved_from(start, inner_edge(mouth, Side::Right)); 2]).collect()
            }
            (None, None) => built.points.clone(),
        };
        let edge = self.edges(loops, along_kerb, under).concat();
        let depth = edge.iter().zip(&paving.positions).map(|(floor, top)| top.y - floor.y).fold(0.0, f32::max);
        paving.positions.iter_mut().for_each(|position| position.y -= depth);
        paving.positions[..edge.len()].copy_from_slice(&edge);
        paving.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        let mut mesh = paving.mesh(self.junction.main_road().deck.layer.texture_length.recip() as f32);
        mesh.mend_if_needed(false);
        self.add(material, mesh, self.junction.body());
    }

    fn add_corner(&mut self, Built { corner, points, .. }: &Built, [from, to]: [usize; 2]) {
        let (chunk, first, second) = (&mut self.made.chunk, &self.mouths[from], &self.mouths[to]);
        let sink = &mut |material, mesh: Mesh, body| chunk.add(material, mesh.into(), body);
        corner.blend([&first.verges[Side::Right], &second.verges[Side::Left]], sink);
        let (pairs, alone) = paired([&first.roadsides[Side::Right], &second.roadsides[Side::Left]], Roadside::is_like);
        pairs.into_iter().for_each(|pair| corner.blend(pair, sink));
        // What the next road lacks goes all the way round, unless that road has things of its own.
        let until = |end: End, is_shared: bool| if is_shared { corner.middle() } else { end.pick(corner.last(), 0) };
        for end in End::BOTH {
            let until = until(end, !alone[end.opposite()].is_empty());
            alone[end].iter().for_each(|roadside| corner.run_out(roadside, end, until, sink));
        }

        let roads = [from, to].map(|arm| &*self.junction.arms[arm].road);
        let name = |end: End, tiling: &Tiling| &roads[end].source.style.layers[tiling.roadside_layer.layer].name;
        let (pairs, alone) = paired([&first.tilings[Side::Right], &second.tilings[Side::Left]], |a, b| {
            name(End::Start, a) == name(End::End, b)
        });
        pairs.iter().for_each(|pair| self.made.add_tiles(roads[End::Start], pair[End::Start], points, false));
        for end in End::BOTH {
            let until = until(end, !alone[end.opposite()].is_empty());
            let points = if end == End::Start { &points[..=until] } else { &points[until..] };
            alone[end].iter().for_each(|tiling| self.made.add_tiles(roads[end], tiling, points, false));
        }
    }

    fn add_island(&mut self, Built { corner, points, .. }: &Built, Model { road, mouth, start }: &Model) {
        let chunk = &mut self.made.chunk;
        for roadside in [&mouth.verges[Side::Right]].into_iter().chain(&mouth.roadsides[Side::Right]) {
            corner.encircle(roadside, start, &mut |material, mesh, body| chunk.add(material, mesh.into(), body));
        }
        mouth.tilings[Side::Right].iter().for_each(|tiling| self.made.add_tiles(road, tiling, points, true));
    }
}

/// Those of two lists that are alike, and what is left of each.
fn paired<T>([first, second]: [&Vec<T>; 2], are_alike: impl Fn(&T, &T) -> bool) -> (Vec<[&T; 2]>, [Vec<&T>; 2]) {
    let (mut pairs, mut alone) = (Vec::new(), [Vec::new(), second.iter().collect()]);
    for item in first {
        match alone[1].iter().position(|other| are_alike(item, other)) {
            Some(other) => pairs.push([item, alone[1].remove(other)]),
            None => alone[0].push(item),
        }
    }
    (pairs, alone)
}

impl Made {
    fn add_tiles(&mut self, road: &Road, Tiling { roadside_layer, offset }: &Tiling, kerb: &[Vec3], closed: bool) {
        let mut points = ControlPoints { closed, ..ControlPoints::through(kerb) };
        // The outside is on a kerb's right.
        if roadside_layer.side == Side::Left {
            points.positions.reverse();
        }
        self.absorb(
            road,
            road.source.style.plan_sweep_along(
                (roadside_layer.layer, roadside_layer.mirrored),
                &points,
                *offset,
                &road.source.options,
            ),
        );
    }

    pub(super) fn absorb(&mut self, road: &Road, mut plan: Plan) {
        plan.chunks.into_iter().for_each(|chunk| self.chunk.absorb(chunk, |body| road.body(body, true).unwrap_or(0)));
        self.instances.batches.append(&mut plan.instances.batches);
        self.instances.scenes.append(&mut plan.instances.scenes);
    }
}
