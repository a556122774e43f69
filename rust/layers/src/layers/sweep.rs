//! A profile drawn along the path.

use splineworks_mesh::{MaterialId, Planner, content};
use splineworks_path::{End, Result, Warnings, can_be_upright};

use super::{LayerContext, LayerKind, Role};
use crate::profile::{Matched, Outline, Profile, SectionStyle};
use crate::sweep::{Graph, Shaping, Sweep, UvRules};

#[derive(Clone, Debug)]
pub struct SweepLayer {
    pub outline: Outline,
    /// What the outline has turned into at the layer's end.
    pub end_outline: Option<Outline>,
    /// Along the layer, for the profile's x and its y.
    pub scales: [Graph; 2],
    /// In turns.
    pub twist: Graph,
    /// In a network, the layer stays out of other roads.
    pub keep_clear: bool,
    /// Edges sharper than this are hard, round the profile and along the path.
    pub smooth_degrees: f64,
    pub material: MaterialId,
    pub caps: [bool; 2],
    pub flat_shading: bool,
    pub flip_faces: bool,
    /// The profile's up, and the layer's offset, stay vertical.
    pub upright: bool,
    pub uv: UvRules,
}

content!(SweepLayer {
    outline,
    end_outline,
    scales,
    twist,
    keep_clear,
    smooth_degrees,
    material,
    caps,
    flat_shading,
    flip_faces,
    upright,
    uv
});

impl SweepLayer {
    pub fn new(outline: Outline) -> Self {
        Self {
            outline,
            end_outline: None,
            scales: Default::default(),
            twist: Graph::default(),
            keep_clear: true,
            smooth_degrees: 30.0,
            material: MaterialId::default(),
            caps: [true; 2],
            flat_shading: false,
            flip_faces: false,
            upright: false,
            uv: UvRules::default(),
        }
    }

    pub(super) fn sweep(&self, context: &LayerContext, warnings: &mut Warnings) -> Result<Sweep> {
        self.uv.check()?;
        let hard_cos = warnings.clamp("smooth_degrees", self.smooth_degrees, 0.0, 180.0)?.to_radians().cos() as f32;
        let profile = Profile::new(&self.outline)?;
        let v = self.uv.v(context.path, context.extent, profile.perimeter());
        let style = SectionStyle {
            material: self.material,
            uv: self.uv,
            v,
            hard_cos,
            mirror: context.mirrored,
            flip: self.flip_faces,
        };
        let mut alignment = context.alignment;
        if self.upright {
            alignment.upright = Some(std::mem::take(&mut alignment.offset.y));
            let path = context.path;
            if let Some(span) = path
                .spans
                .iter()
                .find(|span| End::BOTH.iter().any(|&end| !can_be_upright(span.forward(end), path.vertical)))
            {
                warnings.at(
                    path.point_near(span.start),
                    "the path is too steep to stay upright, so the profile leans with it there.",
                );
            }
        }
        let shape = match &self.end_outline {
            Some(outline) => {
                let last = Profile::new(outline).map_err(|problem| problem.within("end_profile"))?;
                Matched::new(&profile, &last)?.shape(&style, context.extent)
            }
            None => profile.shape(&style),
        };
        let mut sweep = context.sweep(shape, hard_cos);
        // A junction has no place along the layer, so it cannot carry a shaped one on.
        sweep.mouths.are_open &= !self.is_indivisible();
        Ok(Sweep { alignment, shaping: self.shaping(context)?, caps: self.caps, flat: self.flat_shading, ..sweep })
    }

    fn has_graphs(&self) -> bool {
        !(self.twist.is_empty() && self.scales.iter().all(Graph::is_empty))
    }

    fn shaping(&self, context: &LayerContext) -> Result<Option<Shaping>> {
        self.scales[0].check("scale_x")?;
        self.scales[1].check("scale_y")?;
        self.twist.check("twist")?;
        Ok(self.has_graphs().then(|| Shaping {
            range: context.extent,
            scales: self.scales.clone(),
            twist: self.twist.clone(),
            is_mirrored: context.mirrored,
        }))
    }
}

impl LayerKind for SweepLayer {
    fn plan(&self, context: &LayerContext, planner: &mut Planner) -> Result<()> {
        self.sweep(context, &mut planner.warnings)?.plan(planner)
    }

    fn role(&self) -> Role<'_> {
        Role::Sweep(self)
    }

    fn is_indivisible(&self) -> bool {
        self.has_graphs() || self.end_outline.is_some()
    }
}
