//! The models that a layer's tiles can have, and which each gets.

use std::sync::Arc;

use glam::Vec3A;
use splineworks_mesh::{Asset, Template};
use splineworks_path::random::chance;
use splineworks_path::{Bounds, Problem, Result, Warnings};

use super::guess::{TileShape, shaft_length};
use super::{Order, TileMode, TilesLayer};

/// The `template` of the placements of tiles that are not picked from the layer's list.
const START_INDEX: i64 = -1;
const END_INDEX: i64 = -2;
const GAP_INDEX: i64 = -3;
const CORNER_INDEX: i64 = -4;

/// A template that has been checked.
#[derive(Clone, Copy)]
pub(super) struct TileModel<'a> {
    pub template: &'a Template,
    /// The `template` of this model's placements.
    pub index: i64,
    /// A live scene may have no mesh.
    pub asset: Option<&'a Arc<Asset>>,
    pub bounds: Bounds,
    pub scale: f32,
    /// The length of path that the model fills, in its own units.
    pub length: f64,
}

impl<'a> TileModel<'a> {
    fn new(template: &'a Template, index: i64, mode: TileMode, needs_length: bool) -> Result<Self> {
        let (asset, scale) = if mode == TileMode::Scenes {
            template.checked_live()?
        } else {
            template.checked().map(|(asset, scale)| (Some(asset), scale))?
        };
        let length = if needs_length { template.own_length()? } else { 1.0 };
        let bounds = asset.map_or(Bounds { min: Vec3A::ZERO, max: Vec3A::ZERO }, |asset| asset.bounds);
        Ok(Self { template, index, asset, bounds, scale, length })
    }

    /// A pillar takes up only the length of its shaft, so that the walls beside it leave no slit above its plinth.
    fn by_its_shaft(self) -> Self {
        match self.asset {
            Some(asset) if self.template.length == 0.0 && TileShape::of(self.template) == TileShape::Post => {
                Self { length: shaft_length(asset).into(), ..self }
            }
            _ => self,
        }
    }

    pub fn metres(&self) -> f64 {
        self.length * f64::from(self.scale)
    }
}

pub(super) struct TileModels<'a> {
    /// The models to choose from. Empty only if the layer has nothing but a gap template.
    pub picks: Vec<TileModel<'a>>,
    /// Running totals of their weights.
    totals: Vec<f64>,
    /// The indices of those that have any weight.
    pattern: Vec<usize>,
    pub ends: [Option<TileModel<'a>>; 2],
    pub gap: Option<TileModel<'a>>,
    pub corner: Option<TileModel<'a>>,
}

impl<'a> TileModels<'a> {
    pub fn new(layer: &'a TilesLayer, warnings: &mut Warnings, refusals: &mut Warnings) -> Result<Self> {
        let needs_length = layer.fills_slots() || layer.is_spaced_by_models();
        let mut usable = |template: &'a Template, index, needs_length| {
            if needs_length && !layer.stretch_to_width {
                template.check_axis(warnings);
            }
            match TileModel::new(template, index, layer.mode, needs_length) {
                Ok(model) => Some(model),
                Err(refusal) => {
                    refusals.add(refusal);
                    None
                }
            }
        };
        let picks: Vec<_> = layer
            .templates
            .iter()
            .zip(0..)
            .filter_map(|(template, index)| usable(template, index, needs_length))
            .map(|model| if layer.order == Order::Sequence && needs_length { model.by_its_shaft() } else { model })
            .collect();
        let ends = [(&layer.start_template, START_INDEX), (&layer.end_template, END_INDEX)]
            .map(|(template, index)| usable(template.as_ref()?, index, needs_length));
        let gap = layer.gap_template.as_ref().and_then(|template| usable(template, GAP_INDEX, true));
        let corner = layer.corner_template.as_ref().and_then(|template| usable(template, CORNER_INDEX, false));
        if picks.is_empty() && (gap.is_none() || !layer.templates.is_empty()) {
            return Err(Problem::new(if layer.templates.is_empty() {
                "it has no templates."
            } else {
                "none of its templates can be used."
            }));
        }
        let mut totals = Vec::with_capacity(picks.len());
        for TileModel { template, .. } in &picks {
            let weight = warnings.clamp(&format!("{}: weight", template.name), template.weight, 0.0, 1e9)?;
            totals.push(totals.last().unwrap_or(&0.0) + weight);
        }
        if totals.last() == Some(&0.0) {
            return Err(Problem::new("the weight of every template is zero, so none can be picked."));
        }
        let pattern = (0..picks.len()).filter(|&index| picks[index].template.weight > 0.0).collect();
        Ok(Self { picks, totals, pattern, ends, gap, corner })
    }

    /// A weighted random choice that depends only on the seed and the tile. A template of weight zero is never picked.
    pub fn pick(&self, seed: u64, tile: usize) -> &TileModel<'a> {
        if let [only] = &self.picks[..] {
            return only;
        }
        let total = self.totals[self.totals.len() - 1];
        let chance = chance([seed, tile as u64, 0]);
        &self.picks[self.totals.partition_point(|&sum| sum <= chance * total && sum < total)]
    }

    pub fn in_sequence(&self, step: usize) -> &TileModel<'a> {
        &self.picks[self.pattern[step % self.pattern.len()]]
    }

    /// The picks that have any weight, in order.
    pub fn pattern(&self) -> impl Iterator<Item = &TileModel<'a>> {
        self.pattern.iter().map(|&index| &self.picks[index])
    }

    /// All but the corner piece, which is not bent as they are.
    pub fn in_use(&self) -> impl Iterator<Item = &TileModel<'a>> {
        self.pattern().chain(self.ends.iter().flatten()).chain(&self.gap)
    }
}
