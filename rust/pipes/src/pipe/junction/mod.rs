//! Where one pipe joins another. The host draws the junction, and the tubes stop at its mouths.
//!
//! A junction is one of the kit's measured pieces, or else its named `tee`, `cross` or `wye`, or else a generated casting.

mod arms;
mod brushes;
mod casting;

use arms::{ArmSize, TEE_COS};
use casting::{Casting, Spout};
use glam::{Affine3A, Vec3, Vec3A};
use splineworks_mesh::{Attachments, Branch, Joint, Landing, Mouth, PlacementKind};
use splineworks_path::{End, Interval, Result};

use super::fitter::{Break, Fitter, Occupied, facing};
use super::fittings::{Fitting, GeneratedModel};
use super::models::FittingModel;
use super::tolerances::MIN_FEATURE;
use crate::pieces::HubFit;
use crate::pieces::warp::snapped;

/// The most branches that one junction has. A casting's work grows with the square of their number.
const MAX_BRANCHES: usize = 12;
/// A junction takes at least this fraction of its arm out of the path, even on the outside of a bundle's corner.
const LEAST_ARM: f64 = 0.05;

#[derive(Clone, Copy)]
struct Arm<'a> {
    branch: &'a Branch,
    size: ArmSize,
    mouth: Mouth,
}

enum Body<'a> {
    Piece(HubFit<'a>),
    Model,
    Casting,
}

pub(super) struct Junction<'a> {
    distance: f64,
    joint: Joint,
    arms: Vec<Arm<'a>>,
    kind: Fitting,
    body: Body<'a>,
    /// Between the host's mouths.
    range: Interval,
}

impl<'a> Fitter<'a, '_> {
    /// Makes room for the junctions where this pipe's own ends meet their hosts.
    pub(super) fn land(&mut self, attachments: &Attachments) {
        for end in End::BOTH {
            let (point, at) = (end.index_in(&self.path.anchors), self.path.range().at(end));
            let mouth = match attachments.landings[end] {
                Some(Landing::Junction(mouth)) => mouth,
                Some(Landing::Alongside) => {
                    let cause =
                        "the branch runs along its host, so there is no junction. Turn it at least 15 degrees away.";
                    self.planner.warnings.at(point, cause);
                    continue;
                }
                Some(Landing::Socket) | None => continue,
            };
            let straight = end.pick(self.path.straights.first(), self.path.straights.last());
            if straight.is_some_and(|straight| straight.length() < mouth.distance.into()) {
                self.planner
                    .warnings
                    .at(point, "the branch bends or ends inside its junction. Move the next point further away.");
            }
            self.occupied.push(Occupied { strand: None, range: Interval::around(at, mouth.reach.into()) });
            self.breaks.push(Break {
                strand: None,
                range: Interval::around(at, mouth.distance.into()),
                seams: [mouth.seam; 2],
            });
        }
    }

    /// Finds the junctions of the pipe's branches, and makes room for them.
    pub(super) fn find_junctions(&mut self, attachments: &'a Attachments) -> Vec<Junction<'a>> {
        let mut junctions = Vec::new();
        for branches in
            attachments.branches.chunk_by(|a, b| (a.point, a.beyond, a.strand) == (b.point, b.beyond, b.strand))
        {
            if branches.len() > MAX_BRANCHES {
                let cause = "over 12 branches meet here, so the rest have no junction. Spread them over more points.";
                self.planner.warnings.at(branches[0].point, cause);
            }
            junctions.extend(self.junction(&branches[..branches.len().min(MAX_BRANCHES)]));
        }
        junctions
    }

    /// The junction of branches that share a point and a strand. None if they all run along the pipe.
    fn junction(&mut self, branches: &'a [Branch]) -> Option<Junction<'a>> {
        let Branch { point, beyond, strand, .. } = branches[0];
        self.tube.strands.get(strand)?;
        let distance = self.path.wrap(self.path.point_distance(point)? + beyond);
        let joint = self.pipe.joint_on(self.path, self.tube, distance, strand);
        let arm = |branch| {
            Some(Arm {
                branch,
                size: ArmSize::new(self.tube, &joint, branch)?,
                mouth: self.pipe.mouth(self.tube, &joint, branch)?,
            })
        };
        let arms: Vec<Arm> = branches.iter().filter_map(arm).collect();
        let kind = arms::kind_of(&joint, arms.first()?.branch, arms.len());
        let targets = arms::targets(&joint, arms.iter().map(|arm| arm.branch));

        let mut lengths = End::BOTH.map(|end| arms.iter().map(|arm| arm.size.clearances[end]).fold(0.0, f32::max));
        let (mut seams, mut is_cut) = ([None; 2], true);
        // Where a pipe ends at its one branch, a tee has its third port capped.
        let body = if let Some(fit) = self.tube.pieces.hub_for(&targets, usize::from(targets.len() == 2)) {
            for (target, end) in End::BOTH.into_iter().filter(|&end| joint.ways[end].is_some()).enumerate() {
                (lengths[end], seams[end]) = (fit.arm(target) * joint.radius, Some(fit.seam(target)));
            }
            Body::Piece(fit)
        } else if self.pipe.kit.model(kind).is_some() {
            let ports = self.fitting(kind, joint.radius).and_then(|model| model.ports_in_line());
            is_cut = ports.is_some();
            if let Some([back, ahead]) = ports {
                lengths = if self.model_faces_back(distance, arms[0].branch) { [ahead, back] } else { [back, ahead] };
            }
            Body::Model
        } else {
            Body::Casting
        };

        // In a bundle, a strand's own corner is not level with the path's.
        let aside = joint.position - self.path.frame_at(distance).position.as_vec3();
        let reach = |end: End| {
            let (own, shift) = (f64::from(lengths[end]), joint.ways[end].map_or(0.0, |way| aside.dot(way)));
            (own + f64::from(shift)).max(LEAST_ARM * own)
        };
        let range = Interval::from_fn(|end| distance + end.outward() * reach(end));
        let margin = f64::from(self.connector_half_length(joint.radius));
        self.occupied.push(Occupied { strand: Some(strand), range: range.grown(margin) });
        if is_cut {
            self.breaks.push(Break { strand: Some(strand), range, seams });
        }
        Some(Junction { distance, joint, arms, kind, body, range })
    }

    /// A wye's branch leaves between its up and its forward axis.
    fn model_faces_back(&self, distance: f64, first: &Branch) -> bool {
        self.path.frame_at(distance).forward.dot(first.direction.into()) < -TEE_COS
    }

    pub(super) fn add_junction(&mut self, junction @ &Junction { distance, joint, kind, .. }: &Junction) -> Result<()> {
        if !self.shows(distance) {
            return Ok(());
        }
        let (centre, forward, first) =
            (Vec3A::from(joint.position), self.path.frame_at(distance).forward, junction.arms[0].branch);
        let template = [Fitting::Tee, Fitting::Cross, Fitting::Wye].iter().take_while(|&&other| other != kind).count();
        self.add_placement(
            PlacementKind::Junction,
            facing(centre, forward, first.direction.into()),
            distance,
            template as i64,
        );
        match &junction.body {
            Body::Piece(fit) => self.add_hub(junction, fit),
            Body::Casting => self.add_casting(junction),
            Body::Model => {
                let Some(model) = self.fitting(kind, joint.radius) else { return Ok(()) };
                let forward = if self.model_faces_back(distance, first) { -forward } else { forward };
                self.add(&model, facing(centre, forward, first.direction.into()), distance, true)?;
                for arm in &junction.arms {
                    let port = self.pipe.model_port(kind, &joint, arm.branch).unwrap_or(arm.size.neck);
                    self.add_arm(junction, arm, port, arm.size.neck_radius)?;
                }
                Ok(())
            }
        }
    }

    /// The host's frame at one of its mouths. Past the end of an open path, that carries straight on.
    fn mouth_frame(&self, junction: &Junction, end: End) -> Affine3A {
        let distance = junction.range.at(end);
        let overrun = if self.path.closed { 0.0 } else { distance - self.path.range().clamp(distance) };
        let mut frame = self.strand_frame(distance, junction.joint.strand);
        frame.translation -= frame.z_axis.normalize_or_zero() * overrun as f32;
        frame
    }

    /// The position of one of the host's mouths from the joint, in its radii, and the direction out of it.
    fn host_mouth(&self, junction: &Junction, end: End) -> (Vec3, Vec3) {
        let frame = self.mouth_frame(junction, end);
        let way = junction.joint.ways[end].unwrap_or(Vec3::Z);
        let outward = Vec3::from(frame.z_axis * -end.outward() as f32).normalize_or(way);
        ((Vec3::from(frame.translation) - junction.joint.position) / junction.joint.radius, outward)
    }

    fn add_hub(&mut self, junction @ Junction { joint, arms, distance, .. }: &Junction, fit: &HubFit) -> Result<()> {
        let ways = End::BOTH.into_iter().filter(|&end| joint.ways[end].is_some());
        let mut mouths: Vec<(Vec3, Vec3)> = ways.map(|end| self.host_mouth(junction, end)).collect();
        for arm in arms {
            let radius = fit.radius(mouths.len()) * joint.radius;
            let port =
                (arm.mouth.distance - arms::reducer_room(self.tube, [radius, arm.branch.radius])).max(joint.radius);
            let seam = Some(fit.seam(mouths.len()));
            mouths.push((arm.branch.direction * port / joint.radius, arm.branch.direction));
            self.add_arm(junction, &Arm { mouth: Mouth { seam, ..arm.mouth }, ..*arm }, port, radius)?;
        }
        let transform = Affine3A::from_mat3_translation(fit.rotation * joint.radius, joint.position);
        self.add(&FittingModel::merged(fit.made_for(&mouths)), transform, *distance, true)?;
        for spare in mouths.len()..fit.port_count() {
            let outward = fit.outward(spare);
            let frame =
                facing((joint.position + outward * fit.arm(spare) * joint.radius).into(), outward.into(), Vec3A::Y);
            self.add_cap(frame, fit.radius(spare) * joint.radius, Some(fit.seam(spare)), *distance)?;
        }
        Ok(())
    }

    fn add_casting(&mut self, junction @ Junction { joint, arms, distance, range, .. }: &Junction) -> Result<()> {
        let on_path = self.path.frame_at(*distance);
        let frame = facing(joint.position.into(), on_path.forward, on_path.up);
        let local = |vector: Vec3| (frame.matrix3.transpose() * vector).map(snapped);
        let host = |end: End| {
            let (position, outward) = self.host_mouth(junction, end);
            let up = self.path.frame_at(range.at(end)).up.into();
            let section = self.tube.section.clone();
            Spout { position: local(position), outward: local(outward), up: local(up), radius: 1.0, section }
        };
        let neck =
            |Arm { size, mouth, .. }: &Arm| if size.is_reduced() { size.neck } else { mouth.distance.max(size.neck) };
        let spout = |arm @ Arm { branch, size, .. }: &Arm| Spout {
            position: local(branch.direction) * snapped(neck(arm) / joint.radius),
            outward: local(branch.direction),
            up: local(branch.up),
            radius: snapped(size.neck_radius / joint.radius).max(MIN_FEATURE as f32),
            section: branch.section.clone(),
        };
        let run = End::BOTH.map(|end| joint.ways[end].map(|_| host(end)));
        let casting = Casting {
            run,
            branches: arms.iter().map(spout).collect(),
            radius: joint.radius,
            texture: self.pipe.texture(self.tube),
        };
        self.add(&FittingModel::merged(casting.asset()), frame, *distance, true)?;

        for end in End::BOTH.into_iter().filter(|&end| joint.ways[end].is_some()) {
            if let Some(connector) = self.connector(self.tube.radius) {
                self.add(&connector, self.mouth_frame(junction, end), *distance, false)?;
            }
        }
        for arm @ Arm { branch, mouth, .. } in arms {
            self.add_arm(junction, arm, neck(arm), arm.size.neck_radius)?;
            if let Some(Ok(connector)) = self.pipe.connector_on(self.tube, &branch.section, branch.radius) {
                self.add(&connector, arm_frame(joint, branch, mouth.distance), *distance, false)?;
            }
        }
        Ok(())
    }

    /// Joins a port of some radius, at a distance from the joint, to its branch: by a reducer, a sleeve, both or neither.
    fn add_arm(
        &mut self,
        Junction { joint, distance, .. }: &Junction,
        Arm { branch, mouth, .. }: &Arm,
        port: f32,
        radius: f32,
    ) -> Result<()> {
        let radii = [radius, branch.radius];
        let is_round = self.tube.section.is_round && branch.section.is_round;
        let mut length = if is_round { arms::reducer_room(self.tube, radii) } else { 0.0 };
        let frame = arm_frame(joint, branch, port);
        let room = mouth.distance - port;
        // A kit with no reducer has its shortest straight tapered.
        let tapered = self.tube.pieces.straights.last().map(|alike| &alike[0]);
        let tapered = tapered.filter(|_| length > 0.0 && self.pipe.kit.model(Fitting::Reducer).is_none());
        if let Some(bar) = self.tube.pieces.reducer_for(radii).or(tapered).filter(|_| room > 0.0) {
            return self.add_reducer(bar, frame, room, radii, mouth.seam, *distance);
        }
        if length > 0.0 {
            let reducer = match self.pipe.kit.model(Fitting::Reducer) {
                Some(_) => self.fitting(Fitting::Reducer, radius),
                None => Some(self.pipe.generated(
                    self.tube,
                    &branch.section,
                    GeneratedModel::Fitting(Fitting::Reducer),
                    radius,
                    branch.radius,
                )),
            };
            if let Some(reducer) = reducer {
                self.add(&reducer, frame, *distance, true)?;
                length = length.min(reducer.length());
            }
        }
        if room - length > MIN_FEATURE as f32 * radius
            && let Some(sleeve) = self.stretched(&branch.section, GeneratedModel::Sleeve, branch.radius, room - length)
        {
            self.add(&sleeve, arm_frame(joint, branch, port + length), *distance, true)?;
        }
        Ok(())
    }
}

/// A branch's frame at a distance from the joint.
fn arm_frame(joint: &Joint, branch: &Branch, distance: f32) -> Affine3A {
    facing((joint.position + branch.direction * distance).into(), branch.direction.into(), branch.up.into())
}
