//! Where one pipe joins another. The host draws the junction, and the branch starts at its mouth.

use glam::{Affine3A, Vec3, Vec3A};
use splineworks_layers::{Profile, Sweep};
use splineworks_mesh::{Attachments, Branch, Joint, PlacementKind, scale_of};
use splineworks_path::{End, Interval, Path, Result, SegmentedPath, Warnings};

use super::fitter::{Fitter, facing};
use super::fittings::{FLANGE, Fitting, GeneratedModel, SLEEVE, reducer_length};
use super::{Pipe, Tube};

/// The cosine of 15 degrees: a branch closer than this to its host would lie inside it for a long way.
const ALONG: f32 = 0.966;
/// The cosine of 75 degrees: a branch that leans more is a wye.
const SQUARE: f32 = 0.26;

/// The distances from a joint to the parts of one branch's arm.
struct Arm {
    /// The arm has `neck_radius` this far, and then the branch's from `reduced`.
    neck: f32,
    neck_radius: f32,
    reduced: f32,
    mouth: f32,
    /// How far the host's mouths must be, backward and forward.
    clearances: [f32; 2],
}

struct Junction<'a> {
    distance: f64,
    joint: Joint,
    arms: Vec<(&'a Branch, Arm)>,
}

impl Arm {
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
        (cos < ALONG && mouth.is_finite()).then_some(Self { neck, neck_radius, reduced, mouth, clearances })
    }
}

impl Pipe {
    /// The branch that leaves an end of `spline_path` for a host's point. `to_host` takes it into the host's space.
    pub fn branch(
        &self,
        spline_path: &SegmentedPath,
        end: End,
        (point, strand): (usize, usize),
        to_host: Affine3A,
    ) -> Option<Branch> {
        let (direction, size) = leaving(spline_path.locate(spline_path.range().at(end))?.0, end);
        let radius = self.tube(&mut Warnings::default()).ok()?.radius * size * scale_of(to_host);
        (radius > 1e-6).then_some(Branch {
            point,
            strand,
            direction: to_host.transform_vector3(direction).try_normalize()?,
            radius,
        })
    }
}

/// The direction from an end into the path, and the size there.
fn leaving(path: &Path, end: End) -> (Vec3, f32) {
    let frame = path.frame_at(path.range().at(end));
    (Vec3::from(end.pick(frame.forward, -frame.forward)), frame.size())
}

impl Pipe {
    /// Where the pipe really runs past a control point. In a bundle, that is the pipe nearest to `towards`.
    pub fn joint(&self, path: &Path, point: usize, towards: Vec3) -> Option<Joint> {
        let (tube, distance) = (self.tube(&mut Warnings::default()).ok()?, path.point_distance(point)?);
        let joints = (0..tube.strands.len()).map(|strand| joint(path, &tube, distance, strand));
        joints.min_by(|a, b| a.position.distance(towards).total_cmp(&b.position.distance(towards)))
    }
}

fn joint(path: &Path, tube: &Tube, distance: f64, strand: usize) -> Joint {
    // Rounding in the distance must not move a branch when some other part of its host moves.
    const GRID: f64 = (1 << 24) as f64;
    let snapped = |vector: glam::DVec3| ((vector * GRID).round() / GRID).as_vec3() + 0.0;
    let (frame, step, offset) = (path.frame_at(distance), 1e-6, tube.strands[strand]);
    let way = |sign: f64| {
        let is_on_path = path.closed || path.range().contains(distance + sign * step);
        is_on_path.then(|| snapped(path.frame_at(distance + sign * step).forward.as_dvec3() * sign))
    };
    let position = snapped(frame.position + (frame.right() * offset.x + frame.up * offset.y).as_dvec3());
    Joint { position, strand, radius: (tube.radius * frame.size()).max(1e-6), ways: [way(-1.0), way(1.0)] }
}

impl Fitter<'_, '_> {
    /// Makes room for the junctions that the pipe's own ends meet. Returns the stretch that is left, and which ends they are.
    pub(super) fn join(&mut self, attachments: &Attachments) -> (Interval, [bool; 2]) {
        let (mut extent, mut is_joined) = (self.path.range(), [false; 2]);
        for end in End::BOTH {
            let Some(joint) = attachments.hosts[end] else { continue };
            let ((direction, size), point) = (leaving(self.path, end), end.index_in(&self.path.anchors));
            let Some(arm) = Arm::new(&joint, direction, self.tube.radius * size) else {
                self.planner.warnings.at(
                    point,
                    "the branch runs along its host, so there is no junction. Turn it at least 15 degrees away.",
                );
                continue;
            };
            let taken = f64::from(arm.mouth + self.collar(self.tube.radius * size));
            let straight = end.pick(self.path.straights.first(), self.path.straights.last());
            if straight.is_some_and(|straight| straight.length() < arm.mouth.into()) {
                self.planner
                    .warnings
                    .at(point, "the branch bends or ends inside its junction. Move the next point further away.");
            }
            self.taken.push((None, Interval::around(extent.at(end), taken)));
            *extent.at_mut(end) -= end.outward() * f64::from(arm.reduced);
            is_joined[end] = true;
        }
        (extent, is_joined)
    }

    /// Of branches that share a point and a strand. None if they all run along the pipe.
    fn junction<'b>(&self, branches: &'b [Branch]) -> Option<Junction<'b>> {
        let Branch { point, strand, .. } = branches[0];
        let distance = self.path.point_distance(point).filter(|_| strand < self.tube.strands.len())?;
        let joint = joint(self.path, self.tube, distance, strand);
        let arms: Vec<_> = branches
            .iter()
            .filter_map(|branch| Some((branch, Arm::new(&joint, branch.direction, branch.radius)?)))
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
        let (strand, first) = (joint.strand, Vec3A::from(arms[0].0.direction));
        let reach = |end: End| arms.iter().map(|(_, arm)| f64::from(arm.clearances[end])).fold(0.0, f64::max);
        let stretch = Interval::from_fn(|end| distance + end.outward() * reach(end));
        let collar = f64::from(self.collar(joint.radius));
        self.taken.push((Some(strand), stretch.grown(collar)));
        if !self.shows(distance) {
            return Ok(());
        }

        let (centre, forward) = (Vec3A::from(joint.position), self.path.frame_at(distance).forward);
        let lean = forward.dot(first);
        let (template, kind) = if arms.len() > 1 {
            (1, Fitting::Cross)
        } else if lean.abs() < SQUARE {
            (0, Fitting::Tee)
        } else {
            (2, Fitting::Wye)
        };
        self.note(PlacementKind::Junction, facing(centre, forward, first), distance, template);
        let is_generated = self.pipe.kit.model(kind).is_none();
        if is_generated {
            self.add_run(&joint, distance, stretch)?;
        } else if let Some(model) = self.fitting(kind, joint.radius) {
            self.add(&model, facing(centre, if lean < -SQUARE { -forward } else { forward }, first), distance, true)?;
        }
        for (branch, arm) in arms {
            let at = |along: f32| {
                facing(centre + Vec3A::from(branch.direction) * along, branch.direction.into(), Vec3A::ZERO)
            };
            let is_reduced = arm.reduced > arm.neck;
            if is_reduced {
                let generated =
                    || self.generated(GeneratedModel::Fitting(Fitting::Reducer), arm.neck_radius, branch.radius);
                let reducer = if self.pipe.kit.model(Fitting::Reducer).is_some() {
                    self.fitting(Fitting::Reducer, arm.neck_radius)
                } else {
                    Some(generated())
                };
                reducer.iter().try_for_each(|reducer| self.add(reducer, at(arm.neck), distance, true))?;
            }
            if is_generated {
                let sleeves = [
                    (arm.neck_radius, [0.0, if is_reduced { arm.neck } else { arm.mouth }]),
                    (branch.radius, [arm.reduced, arm.mouth]),
                ];
                for (radius, [from, to]) in sleeves.into_iter().take(1 + usize::from(is_reduced)) {
                    self.add_stretched(GeneratedModel::Sleeve, radius, at(from), to - from, distance)?;
                }
                self.add_mouth(at(arm.mouth), branch.radius, distance)?;
            }
        }
        Ok(())
    }

    /// The part of a junction that follows its host.
    fn add_run(&mut self, joint: &Joint, distance: f64, stretch: Interval) -> Result<()> {
        let (length, strand) = (self.path.length(), self.tube.strands[joint.strand]);
        let sleeve =
            Profile::round(SLEEVE * self.tube.radius, (0.97 * self.tube.radius).max(self.tube.bore), self.tube.sides);
        for lap in [0.0, -length, length].into_iter().take(if self.path.closed { 3 } else { 1 }) {
            let extent = stretch.shifted(lap).clamped_to(self.path.range());
            if extent.has_length() {
                Sweep { extent, overhangs: true, ..self.sweep(&sleeve, self.body_material(), strand) }
                    .plan(self.planner)?;
            }
        }
        for end in stretch.ends().into_iter().filter(|end| self.path.closed || (0.0..length).contains(end)) {
            self.add_mouth(self.frame(end, strand), self.tube.radius, distance)?;
        }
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
        let connector = self.pipe.connectors_enabled.then(|| self.fitting(Fitting::Connector, radius)).flatten();
        connector.map_or(Ok(()), |connector| self.add(&connector, frame, distance, false))
    }
}
