//! The pipe: a round sweep with connectors.

mod connectors;
mod flange;
mod lathe;

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Vec3};

use crate::bend::{Bent, Template};
use crate::course::Course;
use crate::layout::{Accuracy, Seat};
use crate::limits::{Budget, Limits};
use crate::output::{MaterialId, Options, Piece, Placement, PlacementKind, Plan, Planner};
use crate::path::{CornerStyle, Corners, Earlier, FrameMode, Path, PathRules, Shape};
use crate::preview::Lines;
use crate::problem::{self, MAX_SIZE, Result, Warnings};
use crate::profile::{Look, Profile, unit_circle};
use crate::sweep::{Sweep, UvRules};

const MAX_SIDES: f64 = 256.0;
const MAX_CORNER_STEPS: f64 = 128.0;
/// The cosine of 20 degrees: a sharper mitre is shaded as an edge.
const HARD_MITRE: f32 = 0.94;

#[derive(Clone, Debug, PartialEq)]
pub struct Pipe {
    pub radius: f64,
    pub sides: i64,
    pub wall_thickness: f64,
    pub caps: [bool; 2],
    pub material: MaterialId,
    pub corner_style: CornerStyle,
    pub corner_radius: f64,
    pub corner_steps: i64,
    pub connectors_enabled: bool,
    /// Without one, a flange is made to fit.
    pub connector: Option<Template>,
    pub uv: UvRules,
}

impl Default for Pipe {
    fn default() -> Self {
        Self {
            radius: 0.1,
            sides: 16,
            wall_thickness: 0.0,
            caps: [true; 2],
            material: MaterialId::default(),
            corner_style: CornerStyle::Bezier,
            corner_radius: 0.3,
            corner_steps: 8,
            connectors_enabled: true,
            connector: None,
            uv: UvRules::default(),
        }
    }
}

/// The tube's settings, repaired.
struct Tube {
    radius: f32,
    bore: f32,
    sides: usize,
}

impl Pipe {
    pub fn measure(&self, course: &Course, limits: &Limits, warnings: &mut Warnings) -> Result<Path> {
        self.measure_after(course, None, limits, warnings)
    }

    /// The same path, sooner if an equal pipe has measured a course that starts the same.
    pub fn measure_after(
        &self,
        course: &Course,
        earlier: Option<Earlier>,
        limits: &Limits,
        warnings: &mut Warnings,
    ) -> Result<Path> {
        let corners = Corners {
            style: self.corner_style,
            radius: warnings.clamp("corner_radius", self.corner_radius, 0.0, MAX_SIZE)?,
            steps: Some(self.steps(warnings)?),
        };
        let rules = PathRules { shape: Shape::Legs(corners), frames: FrameMode::Transport, width: 1.0, auto_bank: 0.0 };
        Path::measure(course, earlier, &rules, &Budget::new(*limits, 2 * self.sides(warnings)?), warnings)
    }

    pub fn plan(&self, path: &Path, options: &Options) -> Plan {
        Planner::run(path.length(), options, |planner| {
            let tube = self.tube(&mut planner.warnings)?;
            self.sweep(path, &tube, planner)?;
            if self.connectors_enabled {
                self.add_connectors(path, &tube, planner)?;
            }
            Ok(())
        })
    }

    /// The sides of the pipe and its rings.
    pub fn preview(&self, path: &Path) -> Result<Lines> {
        let mut ignored = Warnings::default();
        let tube = self.tube(&mut ignored)?;
        let outline: Vec<_> = unit_circle(4).map(|point| point * tube.radius).collect();
        path.wireframe(&outline, Seat::default(), &self.accuracy(&tube, &mut ignored)?)
    }

    /// Free curves are drawn about as finely as corners are.
    fn accuracy(&self, tube: &Tube, warnings: &mut Warnings) -> Result<Accuracy> {
        let max_turn = FRAC_PI_2 / self.steps(warnings)? as f32;
        Ok(Accuracy { tolerance: tube.radius * (0.5 * max_turn).min(0.1), max_turn, max_length: 0.0 })
    }

    fn steps(&self, warnings: &mut Warnings) -> Result<usize> {
        Ok(warnings.clamp("corner_steps", self.corner_steps as f64, 1.0, MAX_CORNER_STEPS)? as usize)
    }

    fn sides(&self, warnings: &mut Warnings) -> Result<usize> {
        Ok(warnings.clamp("sides", self.sides as f64, 3.0, MAX_SIDES)? as usize)
    }

    fn tube(&self, warnings: &mut Warnings) -> Result<Tube> {
        let radius = problem::positive("radius", self.radius)?;
        let wall = warnings.clamp("wall_thickness", self.wall_thickness, 0.0, MAX_SIZE)?;
        let has_bore = wall < radius * 0.999;
        if !has_bore {
            warnings.say(format!("wall_thickness ({wall}) leaves no bore in a radius of {radius}; the pipe is solid."));
        }
        let bore = if wall > 0.0 && has_bore { radius - wall.max(1e-3 * radius) } else { 0.0 };
        Ok(Tube { radius: radius as f32, bore: bore as f32, sides: self.sides(warnings)? })
    }

    fn sweep(&self, path: &Path, tube: &Tube, planner: &mut Planner) -> Result<()> {
        self.uv.check()?;
        let extent = [0.0, path.length()];
        let look = Look {
            material: self.material,
            uv: self.uv,
            v: self.uv.v(path, extent),
            hard_cos: -1.0,
            mirror: false,
            flip: false,
        };
        let accuracy = self.accuracy(tube, &mut planner.warnings)?;
        Sweep {
            path,
            shape: Profile::round(tube.radius, tube.bore, tube.sides).shape(&look),
            seat: Seat::default(),
            extent,
            accuracy,
            hard_cos: HARD_MITRE,
            caps: self.caps,
            flat: false,
            collide: true,
        }
        .plan(planner)
    }

    fn add_connectors(&self, path: &Path, tube: &Tube, planner: &mut Planner) -> Result<()> {
        let (asset, scale) = match self.connector.as_ref().map(Template::checked) {
            None => (flange::flange(tube.radius, tube.bore, tube.sides), 1.0),
            Some(Ok((asset, scale))) => (asset.clone(), scale),
            Some(Err(problem)) => {
                planner.refusals.add(problem);
                return Ok(());
            }
        };
        let mut distances = connectors::distances(path, tube.radius.into(), (asset.bounds.size().z * scale).into());
        distances.retain(|distance| (planner.visible[0]..=planner.visible[1]).contains(distance));
        planner.budget(asset.triangle_count()).check(distances.len() as f64)?;
        for distance in distances {
            let frame = path.frame_at(distance);
            if frame.size() < 1e-3 {
                continue;
            }
            let transform = frame.transform() * Affine3A::from_scale(Vec3::splat(frame.size()));
            planner.placements.push(Placement { kind: PlacementKind::Connector, transform, distance, template: 0 });
            for part in &asset.parts {
                let material = if part.material == MaterialId::default() { self.material } else { part.material };
                let bent = Bent::rigid(part.model.clone(), transform * Affine3A::from_scale(Vec3::splat(scale)));
                planner.add(planner.chunk_at(distance), material, Piece::Bent(bent), false)?;
            }
        }
        Ok(())
    }
}
