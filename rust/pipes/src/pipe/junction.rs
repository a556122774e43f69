//! Where one pipe joins another. The host draws the junction, and the branch starts at its mouth.

use glam::{Affine3A, Vec3, Vec3A};
use splineworks_layers::{Profile, Sweep};
use splineworks_mesh::{Attachments, Branch, Joint, PlacementKind, scale_of};
use splineworks_path::{End, Interval, Path, Result, SegmentedPath, Warnings};

use super::fitter::{Fitter, Occupied, facing};
use super::fittings::{FLANGE, Fitting, GeneratedModel, SLEEVE, reducer_length};
use super::tolerances::MIN_LENGTH;
use super::{Pipe, Tube};

/// The cosine of 15 degrees: a branch closer than this to its host would lie inside it for a long way.
const ALONG_COS: f32 = 0.966;
/// The cosine of 75 degrees: a branch that leans more is a wye.
const TEE_COS: f32 = 0.26;
/// In metres. A host's direction is sampled this far to each side of a joint, since it may have a kink there.
const TANGENT_STEP: f64 = 1e-6;

/// The part of a junction that leads to one branch: a neck, a reducer if the radii differ, and a mouth.
struct Arm<'a> {
    branch: &'a Branch,
    size: ArmSize,
}

/// Distances are from the joint.
struct ArmSize {
    /// Where the neck ends.
    neck: f32,
    neck_radius: f32,
    /// Where the reducer ends, and the arm has the branch's radius. With no reducer this equals `neck`.
    reduced: f32,
    mouth: f32,
    /// How far from the joint the host's own mouths must be, backward and forward.
    clearances: [f32; 2],
}

struct Junction<'a> {
    distance: f64,
    joint: Joint,
    arms: Vec<Arm<'a>>,
}

/// What is left of a pipe once its ends have been cut back for its hosts' junctions.
pub(super) struct JoinedEnds {
    pub extent: Interval,
    pub is_joined: [bool; 2],
}

/// How a path sets out from one of its ends.
struct Departure {
    direction: Vec3,
    /// The path's size attribute, which scales the radius.
    size: f32,
}

impl Departure {
    fn new(path: &Path, end: End) -> Self {
        let frame = path.frame_at(path.range().at(end));
        Self { direction: Vec3::from(end.pick(frame.forward, -frame.forward)), size: frame.size() }
    }
}

impl ArmSize {
    /// None if the branch runs along the host.
    fn new(joint: &Joint, direction: Vec3, radius: f32) -> Option<Self> {
        let cosines = joint.ways.map(|way| way.map_or(0.0, |way| way.dot(direction).max(0.0)));
        let cos = cosines[0].max(cosines[1]);
        // How far along one pipe a ring of radius `own` must be to clear one of radius `other`.
        let clear = |own: f32, other: f32, cos: f32| (other + own * cos) / (1.0 - cos * cos).sqrt();
        let is_reduced = (radius / joint.radius - 1.0).abs() > 0.01;
        let neck_radius = joint.radius.min(1.35 * radius);
        let neck = clear(SLEEVE * neck_radius, SLEEVE * joint.radius, cos) + 0.3 * neck_radius;
        let reduced = neck + if is_reduced { reducer_length(neck_radius, radius) } else { 0.0 };
        let mouth = (reduced + 0.6 * radius).max(clear(FLANGE * radius, FLANGE * joint.radius, cos) + 0.45 * radius);
        let clearances =
            cosines.map(|cos| clear(FLANGE * joint.radius, FLANGE * joint.radius, cos) + 0.45 * joint.radius);
        (cos < ALONG_COS && mouth.is_finite()).then_some(Self { neck, neck_radius, reduced, mouth, clearances })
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
        let Departure { direction, size } = Departure::new(path, end);
        let radius = self.tube(&mut Warnings::default()).ok()?.radius * size * scale_of(to_host);
        (radius > MIN_LENGTH).then_some(Branch {
            point,
            strand,
            direction: to_host.transform_vector3(direction).try_normalize()?,
            radius,
        })
    }

    /// Where the pipe passes a control point, which a rounded corner cuts off. In a bundle, the strand nearest to
    /// `towards` is chosen.
    pub fn joint(&self, path: &Path, point: usize, towards: Vec3) -> Option<Joint> {
        let tube = self.tube(&mut Warnings::default()).ok()?;
        let distance = path.point_distance(point)?;
        let joints = (0..tube.strands.len()).map(|strand| joint(path, &tube, distance, strand));
        joints.min_by(|a, b| a.position.distance(towards).total_cmp(&b.position.distance(towards)))
    }
}

fn joint(path: &Path, tube: &Tube, distance: f64, strand: usize) -> Joint {
    // Rounding in the distance must not move a branch when some other part of its host moves.
    const GRID: f64 = (1 << 24) as f64;
    let snapped = |vector: glam::DVec3| ((vector * GRID).round() / GRID).as_vec3() + 0.0;
    let frame = path.frame_at(distance);
    let offset = tube.strands[strand];
    let direction = |sign: f64| {
        let beside = distance + sign * TANGENT_STEP;
        let is_on_path = path.closed || path.range().contains(beside);
        is_on_path.then(|| snapped(path.frame_at(beside).forward.as_dvec3() * sign))
    };
    let position = snapped(frame.position + (frame.right() * offset.x + frame.up * offset.y).as_dvec3());
    Joint {
        position,
        strand,
        radius: (tube.radius * frame.size()).max(MIN_LENGTH),
        ways: [direction(-1.0), direction(1.0)],
    }
}

impl Fitter<'_, '_> {
    /// Makes room for the junctions where this pipe's own ends meet their hosts.
    pub(super) fn join(&mut self, attachments: &Attachments) -> JoinedEnds {
        let mut extent = self.path.range();
        let mut is_joined = [false; 2];
        for end in End::BOTH {
            let Some(joint) = attachments.hosts[end] else { continue };
            let Departure { direction, size } = Departure::new(self.path, end);
            let point = end.index_in(&self.path.anchors);
            let Some(arm) = ArmSize::new(&joint, direction, self.tube.radius * size) else {
                self.planner.warnings.at(
                    point,
                    "the branch runs along its host, so there is no junction. Turn it at least 15 degrees away.",
                );
                continue;
            };
            let reach = f64::from(arm.mouth + self.connector_half_length(self.tube.radius * size));
            let straight = end.pick(self.path.straights.first(), self.path.straights.last());
            if straight.is_some_and(|straight| straight.length() < arm.mouth.into()) {
                self.planner
                    .warnings
                    .at(point, "the branch bends or ends inside its junction. Move the next point further away.");
            }
            self.occupied.push(Occupied { strand: None, range: Interval::around(extent.at(end), reach) });
            *extent.at_mut(end) -= end.outward() * f64::from(arm.reduced);
            is_joined[end] = true;
        }
        JoinedEnds { extent, is_joined }
    }

    /// The junction of branches that share a point and a strand. None if they all run along the pipe.
    fn junction<'b>(&self, branches: &'b [Branch]) -> Option<Junction<'b>> {
        let Branch { point, strand, .. } = branches[0];
        if strand >= self.tube.strands.len() {
            return None;
        }
        let distance = self.path.point_distance(point)?;
        let joint = joint(self.path, self.tube, distance, strand);
        let arms: Vec<_> = branches
            .iter()
            .filter_map(|branch| Some(Arm { branch, size: ArmSize::new(&joint, branch.direction, branch.radius)? }))
            .collect();
        (!arms.is_empty()).then_some(Junction { distance, joint, arms })
    }

    /// The end of the pipe that these branches' junction is on, if any.
    pub(super) fn junction_end(&self, branches: &[Branch]) -> Option<End> {
        let ways = self.junction(branches)?.joint.ways;
        End::BOTH.into_iter().find(|&end| ways[end].is_none())
    }

    pub(super) fn add_junction(&mut self, branches: &[Branch]) -> Result<()> {
        let Some(Junction { distance, joint, arms }) = self.junction(branches) else { return Ok(()) };
        let first = Vec3A::from(arms[0].branch.direction);
        let reach = |end: End| arms.iter().map(|arm| f64::from(arm.size.clearances[end])).fold(0.0, f64::max);
        let range = Interval::from_fn(|end| distance + end.outward() * reach(end));
        let margin = f64::from(self.connector_half_length(joint.radius));
        self.occupied.push(Occupied { strand: Some(joint.strand), range: range.grown(margin) });
        if !self.shows(distance) {
            return Ok(());
        }

        let centre = Vec3A::from(joint.position);
        let forward = self.path.frame_at(distance).forward;
        let lean = forward.dot(first);
        let (template, kind) = if arms.len() > 1 {
            (1, Fitting::Cross)
        } else if lean.abs() < TEE_COS {
            (0, Fitting::Tee)
        } else {
            (2, Fitting::Wye)
        };
        self.add_placement(PlacementKind::Junction, facing(centre, forward, first), distance, template);
        let is_generated = self.pipe.kit.model(kind).is_none();
        if is_generated {
            self.add_run(&joint, distance, range)?;
        } else if let Some(model) = self.fitting(kind, joint.radius) {
            self.add(&model, facing(centre, if lean < -TEE_COS { -forward } else { forward }, first), distance, true)?;
        }
        for Arm { branch, size: arm } in arms {
            let at = |along: f32| {
                facing(centre + Vec3A::from(branch.direction) * along, branch.direction.into(), Vec3A::ZERO)
            };
            let is_reduced = arm.reduced > arm.neck;
            if is_reduced {
                let reducer = if self.pipe.kit.model(Fitting::Reducer).is_some() {
                    self.fitting(Fitting::Reducer, arm.neck_radius)
                } else {
                    Some(self.generated(GeneratedModel::Fitting(Fitting::Reducer), arm.neck_radius, branch.radius))
                };
                if let Some(reducer) = reducer {
                    self.add(&reducer, at(arm.neck), distance, true)?;
                }
            }
            if is_generated {
                let neck_length = if is_reduced { arm.neck } else { arm.mouth };
                self.add_stretched(GeneratedModel::Sleeve, arm.neck_radius, at(0.0), neck_length, distance)?;
                if is_reduced {
                    let length = arm.mouth - arm.reduced;
                    self.add_stretched(GeneratedModel::Sleeve, branch.radius, at(arm.reduced), length, distance)?;
                }
                self.add_mouth(at(arm.mouth), branch.radius, distance)?;
            }
        }
        Ok(())
    }

    /// Adds the junction's run: the sleeve that follows the host.
    fn add_run(&mut self, joint: &Joint, distance: f64, range: Interval) -> Result<()> {
        let length = self.path.length();
        let strand = self.tube.strands[joint.strand];
        let sleeve =
            Profile::round(SLEEVE * self.tube.radius, (0.97 * self.tube.radius).max(self.tube.bore), self.tube.sides);
        // On a closed path, the sleeve may cross the seam.
        let laps: &[f64] = if self.path.closed { &[0.0, -length, length] } else { &[0.0] };
        for &lap in laps {
            let extent = range.shifted(lap).clamped_to(self.path.range());
            if extent.has_length() {
                Sweep { extent, overhangs: true, ..self.sweep(&sleeve, self.body_material(), strand) }
                    .plan(self.planner)?;
            }
        }
        for end in range.ends().into_iter().filter(|end| self.path.closed || (0.0..length).contains(end)) {
            self.add_mouth(self.frame(end, strand), self.tube.radius, distance)?;
        }
        // At an end of the host, a ball closes the open side.
        if joint.ways.contains(&None) {
            self.add(
                &self.generated(GeneratedModel::Ball, self.tube.radius, 0.0),
                self.frame(distance, strand),
                distance,
                true,
            )?;
        }
        Ok(())
    }

    fn add_mouth(&mut self, frame: Affine3A, radius: f32, distance: f64) -> Result<()> {
        let Some(connector) = self.connector(radius) else { return Ok(()) };
        self.add(&connector, frame, distance, false)
    }
}
