//! The pipe: a sweep or a row of pieces, with fittings, or a *bundle* of parallel ones, each of which is a *strand*.

mod connectors;
mod elbows;
mod fitter;
mod fittings;
mod junction;
mod models;
mod poles;
mod runs;
mod strands;
mod supports;
mod tolerances;
mod tube;
mod tubing;

use std::f32::consts::FRAC_PI_2;

use glam::Affine3A;
use splineworks_layers::{Outline, UvMode, UvRules, unit_circle};
use splineworks_mesh::{Attachments, MaterialId, Planner, Recipe, Template, content};
use splineworks_path::{
    Accuracy, Alignment, ControlPoints, CornerStyle, Corners, CurveKind, End, FrameMode, Lines, MAX_SIZE, Path,
    PathRules, Result, Slack, Warnings,
};

use fitter::Fitter;
pub use fittings::{Fitting, FittingStyle, Kit, Palette};
use tolerances::{MIN_LENGTH, MIN_RADIUS};
use tube::Tube;

const MAX_SIDES: f64 = 256.0;
const MAX_CORNER_STEPS: f64 = 128.0;
/// In radii, how far along the pipe a junction or a valve may reach from its point.
const FITTING_REACH: f64 = 16.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EndPiece {
    #[default]
    Open,
    BlindFlange,
    WallPlate,
}

content!(enum EndPiece);

#[derive(Clone, Debug, PartialEq)]
pub struct Pipe {
    pub radius: f64,
    pub sides: i64,
    /// A duct's, in place of the circle.
    pub profile: Option<Outline>,
    /// The profile's corners that are sharper than this are shaded as edges.
    pub smooth_degrees: f64,
    pub wall_thickness: f64,
    pub caps: [bool; 2],
    pub material: MaterialId,
    pub corner_style: CornerStyle,
    pub corner_radius: f64,
    pub corner_steps: i64,
    pub connectors_enabled: bool,
    /// Overrides the kit's connector, and is not scaled to the radius.
    pub connector: Option<Template>,
    /// Zero puts connectors only at the ends of straights.
    pub connector_spacing: f64,
    pub end_pieces: [EndPiece; 2],
    pub kit: Kit,
    pub support_spacing: f64,
    pub support_reach: f64,
    pub parallel_count: i64,
    pub parallel_spacing: f64,
    /// Turns the row of parallel pipes from right towards up.
    pub parallel_angle: f64,
    /// From 0 to 1, how far each strand strays from its place and its slack.
    pub parallel_jitter: f64,
    /// In turns a metre. Any but zero winds the strands into a rope.
    pub parallel_twist: f64,
    pub seed: i64,
    /// Above zero, the pipe hangs between its points like a cable.
    pub sag: f64,
    /// Above zero, the pipe hangs with this length, and `sag` is ignored.
    pub rest_length: f64,
    /// It hangs, and its points may come with the shape of a `Cable`.
    pub simulated: bool,
    pub stiffness: f64,
    pub damping: f64,
    pub uv: UvRules,
}

content!(Pipe {
    radius,
    sides,
    profile,
    smooth_degrees,
    wall_thickness,
    caps,
    material,
    corner_style,
    corner_radius,
    corner_steps,
    connectors_enabled,
    connector,
    connector_spacing,
    end_pieces,
    kit,
    support_spacing,
    support_reach,
    parallel_count,
    parallel_spacing,
    parallel_angle,
    parallel_jitter,
    parallel_twist,
    seed,
    sag,
    rest_length,
    simulated,
    stiffness,
    damping,
    uv
});

impl Default for Pipe {
    fn default() -> Self {
        Self {
            radius: 0.1,
            sides: 16,
            profile: None,
            smooth_degrees: 30.0,
            wall_thickness: 0.0,
            caps: [true; 2],
            material: MaterialId::default(),
            corner_style: CornerStyle::Bezier,
            corner_radius: 0.3,
            corner_steps: 8,
            connectors_enabled: true,
            connector: None,
            connector_spacing: 0.0,
            end_pieces: [EndPiece::Open; 2],
            kit: Kit::default(),
            support_spacing: 0.0,
            support_reach: 2.0,
            parallel_count: 1,
            parallel_spacing: 0.35,
            parallel_angle: 0.0,
            parallel_jitter: 0.0,
            parallel_twist: 0.0,
            seed: 0,
            sag: 0.0,
            rest_length: 0.0,
            simulated: false,
            stiffness: 0.15,
            damping: 0.15,
            uv: UvRules::default(),
        }
    }
}

impl Recipe for Pipe {
    fn rules(&self, points: &ControlPoints, warnings: &mut Warnings) -> Result<PathRules> {
        let steps = self.steps(warnings)?;
        let (strands, _) = self.strands(warnings)?;
        let radius = warnings.clamp("corner_radius", self.corner_radius, 0.0, MAX_SIZE)?;
        let sag = warnings.clamp("sag", self.sag, 0.0, Slack::MAX_SAG)?;
        let rest_length = warnings.clamp("rest_length", self.rest_length, 0.0, MAX_SIZE)?;
        let own_radius = self.checked_radius().unwrap_or(MIN_RADIUS);
        let pieces = (!self.kit.pieces.is_empty()).then(|| self.kit.piece_set()).filter(|pieces| !pieces.is_empty());
        let curve = match (sag, rest_length) {
            (0.0, 0.0) if !self.simulated => {
                let mut corners = Corners {
                    style: self.corner_style,
                    radius,
                    steps: Some(steps),
                    spread: strands[0],
                    ..Corners::SHARP
                };
                if let Some(pieces) = pieces.as_ref().filter(|pieces| !pieces.bends.is_empty()) {
                    corners.elbows = pieces.elbows(own_radius as f32);
                    corners.style = CornerStyle::Arc;
                    // This sets only the length of the leg that an end direction adds.
                    corners.radius = self.corner_reach();
                }
                CurveKind::Legs(corners)
            }
            (sag, 0.0) => CurveKind::Hanging(Slack::Sag(sag), 2 * steps),
            (_, length) => CurveKind::Hanging(Slack::Length(length), 2 * steps),
        };
        if self.hangs() && points.is_curve3d {
            warnings.warn("sag, rest_length and simulated are ignored, because source_path gives the curve.");
        }
        Ok(PathRules {
            curve,
            frames: match self.duct() {
                None => FrameMode::Transport,
                // A tray has a top, and a box may lie on any side.
                Some(outline) if tube::has_open_side(outline) => FrameMode::Level,
                Some(_) => FrameMode::Square,
            },
            width: 2.0 * (own_radius as f32 + strands[0].length()).max(MIN_LENGTH),
            is_round: strands.len() == 1 && self.duct().is_none(),
            lanes: Default::default(),
            auto_bank: 0.0,
            triangles_per_step: 2 * self.sides(warnings)? * strands.len(),
            reach: FITTING_REACH * own_radius,
            is_indivisible: self.simulated || self.is_loose(),
            // A bundle's corners depend on its roll, which any bank can change. Straights are fitted to their whole run.
            looks_ahead: self.uv.mode == UvMode::Normalized
                || strands.len() > 1
                || self.duct().is_some()
                || pieces.is_some(),
        })
    }

    fn add_to(&self, planner: &mut Planner, attachments: &Attachments) -> Result<()> {
        let path = planner.path;
        let tube = self.tube(&mut planner.warnings)?;
        self.uv.check()?;
        let mut fitter = Fitter {
            pipe: self,
            path,
            tube: &tube,
            lay: self.lay(&tube, path),
            planner,
            occupied: Vec::new(),
            breaks: Vec::new(),
            flanges: Default::default(),
        };
        // Fittings give way to those that were placed before them. The tubes are drawn first, so that their material is the
        // mesh's first surface.
        fitter.land(attachments);
        let junctions = fitter.find_junctions(attachments);
        fitter.break_at_valves(attachments);
        let runs = fitter.add_tubing(attachments)?;
        for junction in &junctions {
            fitter.add_junction(junction)?;
        }
        for end in End::BOTH.into_iter().filter(|&end| !path.closed && !path.cuts.seams[end]) {
            fitter.add_end(end, self.end_pieces[end])?;
        }
        for inline in &attachments.inlines {
            fitter.add_inline(inline)?;
        }
        fitter.add_poles(attachments)?;
        let connectors = fitter.add_connectors(runs.as_deref())?;
        if self.support_spacing > 0.0 || !attachments.footings.is_empty() {
            let flanges = std::mem::take(&mut fitter.flanges);
            fitter.add_supports(&attachments.footings, &connectors.with(flanges))?;
        }
        planner.placements.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        Ok(())
    }

    fn probe_count(&self, path: &Path) -> usize {
        let sites = self.support_sites(path, Affine3A::IDENTITY).unwrap_or_default();
        sites.iter().map(|site| site.rays.len()).sum()
    }

    /// The sides of the pipe and its rings.
    fn preview(&self, path: &Path) -> Result<Lines> {
        let tube = self.tube(&mut Warnings::default())?;
        let outline: Vec<_> = unit_circle(4).map(|point| point * tube.reach()).collect();
        path.wireframe(&outline, Alignment::default(), &self.accuracy(&tube))
    }
}

impl Pipe {
    pub fn hangs(&self) -> bool {
        self.sag > 0.0 || self.rest_length > 0.0 || self.simulated
    }

    /// From the centre line to the outside of the bundle.
    pub fn reach(&self) -> Result<f32> {
        Ok(self.tube(&mut Warnings::default())?.reach())
    }

    /// Whether its corners are its kit's.
    pub fn has_elbows(&self) -> bool {
        !self.kit.piece_set().bends.is_empty()
    }

    /// How much of each leg a right-angled corner takes.
    pub fn corner_reach(&self) -> f64 {
        match self.kit.piece_set().right_angle_reach() {
            Some(reach) => f64::from(reach) * self.radius,
            None if self.corner_style == CornerStyle::Mitre => 0.0,
            None => self.corner_radius,
        }
    }

    /// Free curves are drawn about as finely as corners are.
    pub(crate) fn accuracy(&self, tube: &Tube) -> Accuracy {
        let max_turn = FRAC_PI_2 / self.corner_steps.clamp(1, MAX_CORNER_STEPS as i64) as f32;
        Accuracy { tolerance: tube.radius * (0.5 * max_turn).min(0.1), max_turn, max_length: 0.0 }
    }

    fn steps(&self, warnings: &mut Warnings) -> Result<usize> {
        Ok(warnings.clamp("corner_steps", self.corner_steps as f64, 1.0, MAX_CORNER_STEPS)? as usize)
    }

    fn sides(&self, warnings: &mut Warnings) -> Result<usize> {
        Ok(warnings.clamp("sides", self.sides as f64, 3.0, MAX_SIDES)? as usize)
    }
}
