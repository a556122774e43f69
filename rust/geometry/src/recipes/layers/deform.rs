//! One model bent along the path.

use glam::Vec2;

use super::{LayerContext, LayerKind};
use crate::kernels::Piece;
use crate::models::Template;
use crate::output::Planner;
use crate::problem::Result;
use crate::recipes::bender::{Bender, Fit};

#[derive(Clone, Debug)]
pub struct DeformLayer {
    pub template: Template,
    /// A fraction of the path's length.
    pub slide: f64,
}

impl LayerKind for DeformLayer {
    fn plan(&self, context: &LayerContext, planner: &mut Planner) -> Result<()> {
        let (path, [from, to]) = (context.path, context.extent);
        let ((asset, scale), length) = (self.template.checked()?, self.template.own_length()?);
        let slide = if path.closed { self.slide.rem_euclid(1.0) } else { self.slide };
        let fit = Fit {
            bounds: asset.bounds,
            middle: 0.5 * (from + to) + planner.warnings.clamp("slide", slide, -100.0, 100.0)? * path.length(),
            stretch: (to - from) / length,
            pivot: Vec2::ZERO,
            scale: Vec2::new(if context.mirrored { -scale } else { scale }, scale),
            to_width: false,
            upright: false,
            jitter: None,
        };
        let half_size = asset.bounds.min.abs().max(asset.bounds.max.abs()).truncate() * scale;
        let mut bender = Bender::new(context, half_size, &planner.budget(1))?;

        let (extent, visible) = (fit.extent(), planner.visible);
        let trims = visible.into_iter().filter(|_| visible != [0.0, path.length()]);
        let mut partings: Vec<f64> = planner.cuts().chain(trims).collect();
        if path.closed {
            partings.extend((planner.cuts().count() > 0).then_some(0.0));
            let laps = (extent[0] / path.length()).floor() as i32..=(extent[1] / path.length()).floor() as i32;
            partings = laps
                .flat_map(|lap| partings.iter().map(move |distance| distance + f64::from(lap) * path.length()))
                .collect();
        }
        let is_visible =
            |distance: f64| visible == [0.0, path.length()] || (visible[0]..=visible[1]).contains(&distance);
        for part in &asset.parts {
            let is_coarse = f64::from(part.model.longest_step) * fit.stretch > bender.finest_step(extent);
            let cuts = if is_coarse { bender.stations_in(extent) } else { Vec::new() };
            for (middle, bent) in bender.bend(&part.model, &fit, &cuts, &partings, &planner.budget(1))? {
                let middle = if path.closed { path.wrap(middle) } else { middle };
                if is_visible(middle) {
                    planner.add(planner.chunk_at(middle), part.material, Piece::Bent(bent), context.collide)?;
                }
            }
        }
        bender.report(&mut planner.warnings);
        Ok(())
    }
}
