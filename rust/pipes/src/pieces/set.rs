//! A kit's pieces, sorted by kind.

use std::sync::Arc;

use splineworks_mesh::{Asset, Content, MaterialId, Mesh, Template, face_normal, shared_cache};
use splineworks_path::{Elbows, Problem, Warnings};

use super::hub::Hub;
use super::{Bar, Bend, HubFit, Measured, PieceKind, Port, SAME_RADIUS, Target};

/// Straights whose lengths differ by less than this fraction can stand in for each other.
const SAME_LENGTH: f32 = 1e-3;
/// In radians: elbows whose turns differ by less are alike, and the first is used.
const SAME_TURN: f32 = 0.01;
/// In radii. A shorter straight is a collar, and fills no run while there are others.
const LEAST_STRAIGHT: f32 = 1.0;
/// In radii. Nor does one that reaches further from its axis, as with a stand or a handwheel.
const MAX_PLAIN: f32 = 2.1;

#[derive(Debug, Default)]
pub(crate) struct PieceSet {
    /// In groups that are as long as each other, the longest first.
    pub straights: Vec<Vec<Bar>>,
    pub bends: Vec<Bend>,
    /// With the fewest ports first.
    hubs: Vec<Hub>,
    reducers: Vec<Bar>,
    pub cap: Option<Bar>,
    /// The index of a straight that is named as a valve.
    pub valve: Option<usize>,
    /// A port of its plainest straight, or else of its first piece, and the material of most of that piece. Generated parts take after
    /// these.
    pub sample: Option<(Port, MaterialId)>,
    /// Why some pieces are left out.
    pub warnings: Warnings,
}

impl PieceSet {
    pub fn of(templates: &[Template]) -> Arc<Self> {
        shared_cache::get_or_make("piece set", templates.fingerprint(), || {
            let assets = templates.iter().filter_map(|template| template.asset.as_ref().ok());
            (Arc::new(Self::new(templates)), assets.map(|asset| asset.triangle_count()).sum())
        })
    }

    fn new(templates: &[Template]) -> Self {
        let mut set = Self::default();
        let (mut straights, mut samples) = (Vec::new(), Vec::new());
        for (index, template) in templates.iter().enumerate().filter(|(_, template)| template.weight != 0.0) {
            let measured = Measured::of_template(template);
            let (kind, asset) = match (&measured.kind, &template.asset) {
                _ if !(template.weight > 0.0 && template.weight.is_finite()) => {
                    set.warnings
                        .add(Problem::new("its weight must be finite, and not negative.").within(&template.name));
                    continue;
                }
                (Ok(kind), Ok(asset)) => (*kind, asset),
                (Err(problem), _) | (_, Err(problem)) => {
                    set.warnings.add(problem.clone().within(&template.name));
                    continue;
                }
            };
            let ports = &measured.ports;
            let bar = || Bar::new(index, template, asset, &ports[0], ports.get(1));
            match kind {
                PieceKind::Straight if template.name.to_lowercase().contains("valve") => {
                    set.valve.get_or_insert(index);
                    continue;
                }
                PieceKind::Straight => straights.push(bar()),
                PieceKind::Reducer => {
                    let reducer = bar();
                    if reducer.weight != 1.0 || !reducer.has_stand() {
                        set.reducers.push(reducer);
                    }
                }
                PieceKind::Cap => _ = set.cap.get_or_insert_with(bar),
                PieceKind::Elbow => {
                    if set.bends.iter().all(|known| (known.turn.angle - measured.angle()).abs() > SAME_TURN) {
                        set.bends.extend(Bend::new(index, asset, ports));
                    }
                }
                PieceKind::Tee | PieceKind::Cross => set.hubs.extend(Hub::new(asset, ports, measured.radius())),
            }
            let is_run = |far: &Port| far.position.distance(ports[0].position) >= LEAST_STRAIGHT * far.radius;
            let plainness =
                if kind == PieceKind::Straight && is_run(&ports[1]) { asset.triangle_count() } else { usize::MAX };
            samples.push((plainness, ports[0], main_material(asset)));
        }
        set.hubs.sort_by_key(Hub::port_count);
        set.straights = in_groups(straights);
        set.sample = samples.into_iter().min_by_key(|sample| sample.0).map(|(_, port, material)| (port, material));
        set
    }

    pub fn is_empty(&self) -> bool {
        self.sample.is_none()
    }

    /// Their centre lines on a pipe of this radius, in the order of `bends`.
    pub fn elbows(&self, radius: f32) -> Elbows {
        Elbows::new(self.bends.iter().map(|bend| bend.elbow(radius)))
    }

    /// In radii, how much of each leg the nearest elbow takes at a right angle. None if there is no elbow.
    pub fn right_angle_reach(&self) -> Option<f32> {
        let (index, _) = self.elbows(1.0).nearest(std::f32::consts::FRAC_PI_2)?;
        let elbow = self.bends[index].elbow(1.0);
        Some(elbow.radius + elbow.mitre_reach + elbow.stub)
    }

    /// In radii, how far its straights reach from their centre line along either axis.
    pub fn outer_radius(&self) -> f32 {
        self.straights.iter().flatten().map(Bar::outer_radius).fold(1.0, f32::max)
    }

    /// In radii, the longest arm of a junction with the longest reducer on it.
    pub fn junction_reach(&self) -> f32 {
        /// About what a generated arm or reducer takes.
        const GENERATED: f32 = 1.5;
        let arm = self.hubs.iter().map(Hub::reach).fold(GENERATED, f32::max);
        arm + self.reducers.iter().map(|bar| bar.length).fold(GENERATED, f32::max)
    }

    /// The junction that best suits some pipes, of those with the fewest ports. It has no more than `spare` left over.
    pub fn hub_for(&self, targets: &[Target], spare: usize) -> Option<HubFit<'_>> {
        let alike = self.hubs.chunk_by(|a, b| a.port_count() == b.port_count());
        let mut small_enough = alike.take_while(|hubs| hubs[0].port_count().saturating_sub(targets.len()) <= spare);
        small_enough
            .find_map(|hubs| hubs.iter().filter_map(|hub| hub.fit(targets)).min_by(|a, b| a.cost.total_cmp(&b.cost)))
    }

    /// The reducer that needs the least change to join two radii. None if they are the same.
    pub fn reducer_for(&self, [a, b]: [f32; 2]) -> Option<&Bar> {
        let ratio = a.min(b) / a.max(b);
        let misfit = |bar: &Bar| (bar.far_radius / ratio).ln().abs();
        self.reducers.iter().min_by(|a, b| misfit(a).total_cmp(&misfit(b))).filter(|_| ratio < 1.0 - SAME_RADIUS)
    }
}

/// That of the part with the greatest area.
fn main_material(asset: &Asset) -> MaterialId {
    let area = |mesh: &Mesh| {
        mesh.triangles.iter().map(|&triangle| face_normal(mesh.positions(triangle)).length()).sum::<f32>()
    };
    let largest = asset.parts.iter().max_by(|a, b| area(&a.model.mesh).total_cmp(&area(&b.model.mesh)));
    largest.map(|part| part.material).unwrap_or_default()
}

/// Of straights that are as long, only the plainest is used, unless their weights have been set.
fn in_groups(mut straights: Vec<Bar>) -> Vec<Vec<Bar>> {
    let is_plain = |bar: &Bar| bar.weight != 1.0 || (bar.length >= LEAST_STRAIGHT && bar.outer_radius() < MAX_PLAIN);
    if straights.iter().any(is_plain) {
        straights.retain(is_plain);
    }
    straights.sort_by(|a, b| b.length.total_cmp(&a.length));
    let mut groups: Vec<Vec<Bar>> = Vec::new();
    for bar in straights {
        let is_alike =
            |first: &Bar| first.length - bar.length < SAME_LENGTH * bar.length && first.stretches == bar.stretches;
        match groups.iter_mut().find(|group| is_alike(&group[0])) {
            Some(group) => group.push(bar),
            None => groups.push(vec![bar]),
        }
    }
    for group in &mut groups {
        group.sort_by_key(|bar| (bar.asset.triangle_count(), bar.index));
        if group.iter().all(|bar| bar.weight == 1.0) {
            group.truncate(1);
        }
    }
    groups
}
