//! How long a junction's arms are. A branch is told where its arm ends from the host and itself alone, so that no branch
//! depends on another.

use glam::{Affine3A, Vec3, Vec3A};
use splineworks_mesh::{Branch, Joint, Landing, Mouth, scale_of};
use splineworks_path::{End, Path, SegmentedPath, Warnings};

use crate::pieces::{Measured, Target, angle_between};
use crate::pipe::fittings::{FLANGE, Fitting, SLEEVE, reducer_length};
use crate::pipe::tolerances::MIN_LENGTH;
use crate::pipe::{Pipe, Tube};

/// The cosine of 15 degrees: a branch closer than this to its host would lie inside it for a long way.
const ALONG_COS: f32 = 0.966;
/// The cosine of 75 degrees: a branch that leans more is a wye.
pub(super) const TEE_COS: f32 = 0.26;
/// In metres. A host's direction is sampled this far to each side of a joint, since it may have a kink there.
const TANGENT_STEP: f64 = 1e-6;
/// Radii that differ by less than this fraction need no reducer.
const SAME_RADIUS: f32 = 0.01;
/// In radians, 25 degrees: a branch that is further from a model's port does not leave by it.
const MAX_PORT_ANGLE: f32 = 0.44;

/// The arm of a generated junction: a neck, a reducer if the radii differ, and a sleeve. Distances are from the joint.
#[derive(Clone, Copy)]
pub(super) struct ArmSize {
    /// Where the neck ends, if there is a reducer.
    pub neck: f32,
    pub neck_radius: f32,
    /// Where the reducer ends. With none this equals `neck`.
    pub reduced: f32,
    pub mouth: f32,
    /// How far from the joint the host's own mouths must be, backward and forward.
    pub clearances: [f32; 2],
}

impl ArmSize {
    /// None if the branch runs along the host.
    pub fn new(host: &Tube, joint: &Joint, &Branch { direction, radius, ref section, .. }: &Branch) -> Option<Self> {
        let cosines = joint.ways.map(|way| way.map_or(0.0, |way| way.dot(direction).max(0.0)));
        let cos = cosines[0].max(cosines[1]);
        // How far along one pipe a ring of radius `own` must be to clear one of radius `other`.
        let clear = |own: f32, other: f32, cos: f32| (other + own * cos) / (1.0 - cos * cos).sqrt();
        let is_reduced = host.section.is_round && section.is_round && (radius / joint.radius - 1.0).abs() > SAME_RADIUS;
        let neck_radius = if is_reduced { joint.radius.min(1.35 * radius) } else { radius };
        let neck = clear(SLEEVE * neck_radius, SLEEVE * joint.radius, cos) + 0.3 * neck_radius;
        let reduced = neck + if is_reduced { reducer_length(neck_radius, radius) } else { 0.0 };
        // A duct's flange stands out far less, for its size, than a pipe's.
        let flange = if host.section.is_round { FLANGE } else { SLEEVE };
        let mouth = (reduced + 0.6 * radius).max(clear(flange * radius, flange * joint.radius, cos) + 0.45 * radius);
        let widest = flange * joint.radius.max(neck_radius);
        let corner_cos = joint.ways[0].zip(joint.ways[1]).map_or(-1.0, |(back, ahead)| back.dot(ahead).min(ALONG_COS));
        let round_corner = flange * joint.radius * ((1.0 + corner_cos).max(0.0) / (1.0 - corner_cos)).sqrt();
        let clearances =
            cosines.map(|cos| clear(flange * joint.radius, widest, cos).max(round_corner) + 0.45 * joint.radius);
        (cos < ALONG_COS && mouth.is_finite()).then_some(Self { neck, neck_radius, reduced, mouth, clearances })
    }

    pub fn is_reduced(&self) -> bool {
        self.reduced > self.neck
    }
}

/// The host's ways, and then the branches.
pub(super) fn targets<'a>(joint: &Joint, branches: impl IntoIterator<Item = &'a Branch>) -> Vec<Target> {
    let ways = joint.ways.into_iter().flatten().map(|direction| Target { direction, radius: 1.0, is_host: true });
    let branch =
        |branch: &Branch| Target { direction: branch.direction, radius: branch.radius / joint.radius, is_host: false };
    ways.chain(branches.into_iter().map(branch)).collect()
}

/// How long the reducer between two radii is: the kit's, or a generated one. Zero if they need none.
pub(super) fn reducer_room(tube: &Tube, radii @ [from, to]: [f32; 2]) -> f32 {
    match tube.pieces.reducer_for(radii) {
        Some(bar) => bar.length * from.max(to),
        None if (to / from - 1.0).abs() > SAME_RADIUS => reducer_length(from, to),
        None => 0.0,
    }
}

/// The kit's model for a joint with these branches.
pub(super) fn kind_of(joint: &Joint, first: &Branch, count: usize) -> Fitting {
    let lean = joint.ways.into_iter().flatten().map(|way| way.dot(first.direction).abs()).fold(0.0, f32::max);
    match count {
        2.. => Fitting::Cross,
        _ if lean < TEE_COS => Fitting::Tee,
        _ => Fitting::Wye,
    }
}

impl Pipe {
    /// Describes an end of `spline_path` as a branch of a host's point and strand, in the host's space.
    pub fn branch(
        &self,
        spline_path: &SegmentedPath,
        end: End,
        (point, strand): (usize, usize),
        to_host: Affine3A,
    ) -> Option<Branch> {
        let (path, _) = spline_path.locate(spline_path.range().at(end))?;
        let frame = path.frame_at(path.range().at(end));
        let Tube { radius, mut section, .. } = self.tube(&mut Warnings::default()).ok()?;
        let radius = radius * frame.size() * scale_of(to_host);
        // A section is seen looking away from the joint.
        if (end == End::End) != (to_host.matrix3.determinant() < 0.0) {
            let mirrored = std::sync::Arc::make_mut(&mut section);
            for outline in mirrored.voids.iter_mut().chain([&mut mirrored.outside]) {
                outline.iter_mut().for_each(|corner| corner.x = -corner.x);
                outline[1..].reverse();
            }
        }
        let direction =
            to_host.transform_vector3(Vec3::from(end.pick(frame.forward, -frame.forward))).try_normalize()?;
        let up = to_host.transform_vector3(frame.up.into()).try_normalize()?;
        (radius > MIN_LENGTH).then_some(Branch { point, beyond: 0.0, strand, direction, up, radius, section })
    }

    /// Where the pipe passes a distance. In a bundle, the strand nearest to `towards` is chosen.
    pub fn joint_at(&self, path: &Path, distance: f64, towards: Vec3) -> Option<Joint> {
        let tube = self.tube(&mut Warnings::default()).ok()?;
        let joints = (0..tube.strands.len()).map(|strand| self.joint_on(path, &tube, distance, strand));
        joints.min_by(|a, b| a.position.distance(towards).total_cmp(&b.position.distance(towards)))
    }

    pub(in crate::pipe) fn joint_on(&self, path: &Path, tube: &Tube, distance: f64, strand: usize) -> Joint {
        let in_row = joint(path, tube, distance, strand);
        let Some(lay) = self.lay(tube, path) else { return in_row };
        let frame = path.frame_at(distance);
        let position = frame.position.as_vec3a() + lay.offset(strand, distance, [frame.right(), frame.up]);
        Joint { position: position.into(), ..in_row }
    }

    /// How a branch meets this pipe. Both are given in one space, which may be the branch's.
    pub fn landing(&self, joint: &Joint, branch: &Branch) -> Landing {
        let mouth = self.tube(&mut Warnings::default()).ok().and_then(|tube| self.mouth(&tube, joint, branch));
        mouth.map_or(Landing::Alongside, Landing::Junction)
    }

    /// None if the branch runs along the host.
    pub(super) fn mouth(&self, tube: &Tube, joint: &Joint, branch: &Branch) -> Option<Mouth> {
        let size = ArmSize::new(tube, joint, branch)?;
        let targets = targets(joint, [branch]);
        if let Some(fit) = tube.pieces.hub_for(&targets, usize::MAX) {
            let arm = targets.len() - 1;
            let distance =
                fit.arm(arm) * joint.radius + reducer_room(tube, [fit.radius(arm) * joint.radius, branch.radius]);
            return Some(Mouth { distance, reach: distance, seam: Some(fit.seam(arm)) });
        }
        let kind = kind_of(joint, branch, 1);
        let distance = match self.kit.model(kind) {
            Some(_) => {
                self.model_port(kind, joint, branch).map_or(size.reduced, |port| port + size.reduced - size.neck)
            }
            None if size.is_reduced() => {
                size.mouth.max(size.neck + reducer_room(tube, [size.neck_radius, branch.radius]))
            }
            None => size.mouth,
        };
        let connector = self.connector_on(tube, &branch.section, branch.radius).and_then(Result::ok);
        Some(Mouth {
            distance,
            reach: distance.max(size.mouth) + connector.map_or(0.0, |model| 0.5 * model.length()),
            seam: None,
        })
    }

    /// How far from the joint a branch meets the port of one of the kit's named models. None if that has no such port.
    pub(super) fn model_port(&self, kind: Fitting, joint: &Joint, branch: &Branch) -> Option<f32> {
        let template = self.kit.model(kind)?;
        let scale = (template.scale * f64::from(joint.radius) / self.kit.reference_radius) as f32;
        let lean = joint.ways.into_iter().flatten().map(|way| way.dot(branch.direction).abs()).fold(0.0, f32::max);
        let direction = Vec3::new(0.0, (1.0 - lean * lean).max(0.0).sqrt(), -lean);
        let measured = Measured::of_template(template);
        let port = measured.ports.iter().find(|port| angle_between(port.outward, direction) < MAX_PORT_ANGLE)?;
        // A branch that leans starts far enough in to leave no gap.
        let overlap = port.radius * angle_between(port.outward, direction).tan();
        Some((port.position.dot(direction) - overlap) * scale)
            .filter(|distance| *distance > 0.0 && distance.is_finite())
    }
}

fn joint(path: &Path, tube: &Tube, distance: f64, strand: usize) -> Joint {
    // Rounding in the distance must not move a branch when some other part of its host moves.
    const GRID: f64 = (1 << 24) as f64;
    let snapped = |vector: glam::DVec3| ((vector * GRID).round() / GRID).as_vec3() + 0.0;
    let frame = path.frame_at(distance);
    let direction = |sign: f64| {
        let beside = distance + sign * TANGENT_STEP;
        let is_on_path = path.closed || path.range().contains(beside);
        is_on_path.then(|| snapped(path.frame_at(beside).forward.as_dvec3() * sign))
    };
    let ways = [direction(-1.0), direction(1.0)];
    let mut offset = frame.right() * tube.strands[strand].x + frame.up * tube.strands[strand].y;
    if let [Some(back), Some(ahead)] = ways.map(|way| way.map(Vec3A::from)) {
        // At a sharp corner, each strand turns in the plane of the mitre.
        let mitre = (ahead - back).normalize_or(frame.forward);
        offset -= frame.forward * (offset.dot(mitre) / frame.forward.dot(mitre).max(0.1));
    }
    Joint {
        position: snapped(frame.position + offset.as_dvec3()),
        strand,
        radius: (tube.radius * frame.size()).max(MIN_LENGTH),
        ways,
    }
}
