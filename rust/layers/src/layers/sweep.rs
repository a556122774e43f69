//! A profile drawn along the path.

use splineworks_mesh::{MaterialId, Planner, content};
use splineworks_path::{End, Result, Warnings, can_be_upright};

use super::{LayerContext, LayerKind, Role};
use crate::profile::{Outline, Profile, SectionStyle};
use crate::sweep::{Sweep, UvRules};

#[derive(Clone, Debug)]
pub struct SweepLayer {
    pub outline: Outline,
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

content!(SweepLayer { outline, smooth_degrees, material, caps, flat_shading, flip_faces, upright, uv });

impl SweepLayer {
    pub fn new(outline: Outline) -> Self {
        Self {
            outline,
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
        let shape = profile.shape(&style);
        Ok(Sweep { alignment, caps: self.caps, flat: self.flat_shading, ..context.sweep(shape, hard_cos) })
    }
}

impl LayerKind for SweepLayer {
    fn plan(&self, context: &LayerContext, planner: &mut Planner) -> Result<()> {
        self.sweep(context, &mut planner.warnings)?.plan(planner)
    }

    fn role(&self) -> Role<'_> {
        Role::Sweep(self)
    }
}
