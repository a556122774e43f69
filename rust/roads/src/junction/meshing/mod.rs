//! Puts a junction's paving, corners, roof and paint into one chunk.

mod roof;
mod sides;
mod slab;

use glam::{DVec2, DVec3, Vec3};
use splineworks_layers::Deck;
use splineworks_mesh::{Chunk, Fingerprint, Finish, Instances, MaterialId, Mesh, Plan};
use splineworks_path::{Side, Warnings};

use super::corners::Corner;
use super::outline::Kerb;
use super::paving::Paving;
use super::{Blade, Junction, JunctionShape, fingerprint};
use crate::flat::{self, at_height};
use crate::road::{Mouth, Road};

/// The metres that a junction's collision runs on under its roads', whose corners the physics engine may round.
const OVERLAP: f32 = 0.005;
/// A kerb's steps are at most this fraction of it, so that two roadsides which each end halfway have a point to end at.
const MAX_STEP_FRACTION: f64 = 0.51;
/// A kerb that is shorter than this many metres is not divided.
const LEAST_STEP: f64 = 0.1;

#[derive(Default)]
pub struct JunctionMesh {
    pub chunk: Chunk,
    pub instances: Instances,
    pub blades: Vec<Blade>,
    /// One of its roads runs over another at a mouth, or it has no kerbs since they could not be made.
    pub has_overlap: bool,
}

/// A kerb in space.
#[derive(Clone)]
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
        let edge = mouth.edge(Side::Right);
        Self { road, distance, mouth, start: Corner::new(&[edge, edge + inward], [inward; 2]) }
    }
}

struct Mesher<'a> {
    junction: &'a Junction,
    /// The main road's deck, or its roof.
    slab: &'a Deck,
    body: Option<u8>,
    /// Of that slab, on each arm.
    mouths: Vec<Mouth<'a>>,
    made: &'a mut JunctionMesh,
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
        let mut made = JunctionMesh { has_overlap: self.shape().outline.has_buried_arm(), ..JunctionMesh::default() };
        let road = self.main_road();
        let body = road.body_of(&road.deck).or_else(|| self.roads().find_map(|road| road.body_of(&road.deck)));
        let mut mesher = Mesher { junction: self, slab: &road.deck, body, mouths, made: &mut made };
        if mesher.add_whole().is_none() {
            mesher.add_plain();
        }
        self.trackwork().add_to(&mut made);
        self.set_attributes(&mut made.chunk);
        let finishes = || self.roads().map(|road| road.source.options.finish);
        let checked = |finish: Finish| Finish::checked_texel_size(finish.texel_size?, &mut Warnings::default()).ok();
        let texel_size = finishes().filter_map(checked).reduce(f64::min);
        made.chunk.finish = Finish { texel_size, lods: finishes().any(|finish| finish.lods) };
        for arm in &self.arms {
            made.chunk.extend_collision(arm.section.middle.as_vec3(), level(arm.outward()), OVERLAP);
        }
        made
    }

    /// The back of the pavement along each kerb, with the arms at its ends. An island has none.
    pub(crate) fn back_edges(&self) -> Vec<(Option<[usize; 2]>, Vec<DVec3>)> {
        let mouths: Vec<Mouth> = self.arms.iter().map(|arm| self.own_part_of(arm, None)).collect();
        let back = |arm: usize, is_leaving: bool| {
            let arm = &self.arms[arm];
            arm.road.back_point(arm.section.distance, arm.leaves_forward == is_leaving).as_vec3()
        };
        let traced = |kerb: &Kerb| {
            let corner = self.place(kerb, &mouths).corner;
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

    fn place<'k>(&self, kerb: &'k Kerb, mouths: &[Mouth]) -> PlacedKerb<'k> {
        let heights = &self.shape().heights;
        let arms = &self.arms;
        let length: f64 = kerb.points.array_windows().map(|[from, to]| from.distance(*to)).sum();
        let on_the_map = flat::divided(&kerb.points, heights.spacing.min((MAX_STEP_FRACTION * length).max(LEAST_STEP)));
        let mut points: Vec<Vec3> = on_the_map.iter().map(|&point| heights.at(point).as_vec3()).collect();
        let last = points.len() - 1;
        let mut headings = [level(flat::heading([on_the_map[0], on_the_map[1]])); 2];
        if let Some([from, to]) = kerb.arms {
            // The ends are the roads' own vertices, so that they meet bit for bit.
            points[0] = mouths[from].edge(Side::Right);
            points[last] = mouths[to].edge(Side::Left);
            headings = [level(-arms[from].outward()), level(arms[to].outward())];
        }
        let mut corner = Corner::new(&points, headings);
        for obstacle in &self.fillers.obstacles {
            corner.keep_off(obstacle);
        }
        PlacedKerb { kerb, corner, points }
    }
}

impl Mesher<'_> {
    fn add(&mut self, material: MaterialId, mesh: Mesh, body: Option<u8>) {
        self.made.chunk.add(material, mesh.into(), body);
    }

    fn add_plain(&mut self) {
        let JunctionShape { outline, heights } = self.junction.shape();
        if let Some(paving) = Paving::plain(&outline.plain, heights) {
            self.add_top(&paving, std::iter::empty());
        }
        self.made.has_overlap = true;
    }

    /// The paving, kerbs and paint. It adds nothing if the kerbs or the paving cannot be made.
    fn add_whole(&mut self) -> Option<()> {
        let loops = self.junction.shape().outline.kerbs.as_ref()?.iter().filter(|kerbs| !kerbs.is_empty());
        let loops: Vec<Vec<PlacedKerb>> =
            loops.map(|kerbs| kerbs.iter().map(|kerb| self.junction.place(kerb, &self.mouths)).collect()).collect();
        let has_island = loops.iter().flatten().any(|placed| placed.kerb.arms.is_none());
        let template = has_island.then(|| IslandTemplate::of(self.junction));
        self.add_slab(&loops, &self.junction.shape().heights, template.as_ref())?;
        self.add_roof(&loops, template);
        for (material, mesh) in self.junction.paint() {
            self.add(material, mesh, None);
        }
        Some(())
    }
}

impl JunctionMesh {
    /// Takes in what a layer of a road has planned.
    pub(super) fn absorb(&mut self, road: &Road, mut plan: Plan) {
        for chunk in plan.chunks {
            self.chunk.absorb(chunk, |body| road.body(body, true).unwrap_or(0));
        }
        self.instances.batches.append(&mut plan.instances.batches);
        self.instances.scenes.append(&mut plan.instances.scenes);
    }
}
