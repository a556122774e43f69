//! One model bent along the path.

use glam::Vec2;
use splineworks_mesh::{MAX_SLIDE, Planner, Template, content};
use splineworks_path::{End, Interval, Result};

use super::bender::{Bender, BentPart, Fit};
use super::{LayerContext, LayerKind};

#[derive(Clone, Debug)]
pub struct DeformLayer {
    pub template: Template,
    /// A fraction of the path's length.
    pub slide: f64,
}

content!(DeformLayer { template, slide });

impl LayerKind for DeformLayer {
    fn plan(&self, context: &LayerContext, planner: &mut Planner) -> Result<()> {
        let path = context.path;
        let covered = context.extent;
        let (asset, scale) = self.template.checked()?;
        let length = self.template.own_length()?;
        self.template.check_axis(&mut planner.warnings);
        // Each chunk that is laid out alone has a model of its own, which slides into the next.
        let has_seams = path.cuts.seams != [false; 2];
        let (slide, lap) = match context.slide.map_or(self.slide, |slide| slide.fraction) {
            slide if has_seams => (slide.fract(), covered.length()),
            slide if path.closed => (slide.rem_euclid(1.0), path.length()),
            slide => (slide, path.length()),
        };
        let fit = Fit {
            bounds: asset.bounds,
            middle: covered.middle() + planner.warnings.clamp("slide", slide, -MAX_SLIDE, MAX_SLIDE)? * lap,
            stretch: covered.length() / length,
            pivot: Vec2::ZERO,
            scale: Vec2::new(if context.mirrored { -scale } else { scale }, scale),
            to_width: false,
            is_whole: asset.parts.len() == 1,
            jitter: None,
        };
        let half_size = asset.bounds.min.abs().max(asset.bounds.max.abs()).truncate() * scale;
        let mut bender = Bender::new(context, half_size, &[], planner)?;

        let extent = fit.extent();
        let mut visible = planner.within_segment(planner.visible);
        let is_untrimmed = !planner.is_trimmed(End::Start) && !planner.is_trimmed(End::End);
        for end in End::BOTH.into_iter().filter(|&end| is_untrimmed && !path.cuts.seams[end]) {
            *visible.at_mut(end) = Interval::EVERYTHING.at(end);
        }
        let gaps = context.gaps();
        let edges =
            gaps.iter().chain([&visible]).flat_map(|range| range.ends()).filter(|distance| distance.is_finite());
        let mut split_at: Vec<f64> = planner.cuts(path.cuts.range).chain(edges).collect();
        split_at.sort_by(f64::total_cmp);
        split_at.dedup();
        if path.closed {
            if planner.cuts(path.cuts.range).count() > 0 {
                split_at.push(0.0);
            }
            let laps = (extent.start / path.length()).floor() as i32..=(extent.end / path.length()).floor() as i32;
            split_at = laps
                .flat_map(|lap| split_at.iter().map(move |distance| distance + f64::from(lap) * path.length()))
                .collect();
        }
        // The model of the neighbouring chunk slides in over the seam.
        let arrives = slide != 0.0 && context.reach.at(End::ahead(slide < 0.0)).is_infinite();
        let fits =
            [Some(fit), arrives.then(|| Fit { middle: fit.middle - lap.copysign(slide), ..fit })].into_iter().flatten();
        // A trim or a gap would slide along with the model that it had cut.
        let bones = match (&mut planner.rig, context.slide) {
            (Some(rig), Some(slide)) if split_at.is_empty() => Some(rig.start_sliding(slide, extent)),
            _ => None,
        };
        for (part, fit) in fits.flat_map(|fit| asset.parts.iter().map(move |part| (part, fit))) {
            let extent = fit.extent();
            let longest_step = f64::from(part.model.longest_step) * fit.stretch;
            let cuts = match &bones {
                Some(bones) if longest_step > bones[1] - bones[0] => bones[1..bones.len() - 1].to_vec(),
                None if longest_step > bender.finest_step(extent) => bender.stations_in(extent),
                _ => Vec::new(),
            };
            for BentPart { middle, bent } in bender.bend(&part.model, &fit, &cuts, &split_at, &planner.budget(1))? {
                let middle = if path.closed { path.wrap(middle) } else { middle };
                let is_hidden =
                    gaps.get(gaps.partition_point(|gap| gap.end < middle)).is_some_and(|gap| gap.start < middle);
                if visible.contains(middle) && !is_hidden {
                    planner.add(
                        planner.chunk_at(middle),
                        part.material,
                        bent.into_repaired_piece(),
                        context.collide,
                    )?;
                }
            }
        }
        if let Some(rig) = &mut planner.rig {
            rig.stop_sliding();
        }
        bender.report(&mut planner.warnings);
        Ok(())
    }
}
