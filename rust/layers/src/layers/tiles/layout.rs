//! Decides which tiles there are, and the distances between which each lies.

use splineworks_mesh::ClearingKind;
use splineworks_path::{End, Interval, Problem, Result, Warnings, problem};

use super::models::{TileModel, TileModels};
use super::runs::{self, Run};
use super::slots::{self, Spacing};
use super::{LayerContext, Order, TilesLayer};

const MAX_TILES: usize = 500_000;
/// A fraction of a run's length, added so that rounding does not lose a tile that fits exactly.
const RUN_ROUNDING: f64 = 1e-6;
/// Across a wide road, a gate is stretched by at most this much.
const MAX_GATE_STRETCH: f64 = 1.5;

#[derive(Clone, Copy)]
pub(super) struct Tile<'a> {
    /// Seeds the tile's choice of model, and its jitter.
    pub index: usize,
    pub model: &'a TileModel<'a>,
    /// The distances that the tile takes up. A post's slot has no length.
    pub slot: Interval,
    /// The model is stretched to the slot.
    pub fills_slot: bool,
    /// It is never bent, as a gate across a corner is not.
    pub is_straight: bool,
}

impl Tile<'_> {
    pub fn middle(&self) -> f64 {
        self.slot.middle()
    }

    pub fn is_post(&self) -> bool {
        self.slot.start == self.slot.end
    }
}

/// The models that a run must start and end with.
type Ends<'a> = [Option<&'a TileModel<'a>>; 2];

pub(super) struct TileLayout<'a> {
    layer: &'a TilesLayer,
    models: &'a TileModels<'a>,
    context: &'a LayerContext<'a>,
    /// The distances at which tiles should meet, in order.
    joints: &'a [f64],
    tiles: Vec<Tile<'a>>,
    /// How many models have been picked since the sequence began.
    step: usize,
}

impl<'a> TileLayout<'a> {
    pub fn new(
        layer: &'a TilesLayer,
        models: &'a TileModels<'a>,
        context: &'a LayerContext<'a>,
        joints: &'a [f64],
    ) -> Self {
        Self { layer, models, context, joints, tiles: Vec::new(), step: 0 }
    }

    /// In order along the path. `corners` are the ranges that corner pieces take.
    pub fn tiles(mut self, corners: &[Interval], warnings: &mut Warnings) -> Result<Vec<Tile<'a>>> {
        if !self.models.picks.is_empty() {
            self.lay_runs(corners, warnings)?;
        }
        if self.layer.is_sparse() {
            self.leave_junctions();
        }
        self.lay_gaps();
        Ok(self.tiles)
    }

    /// Moves each tile that is in a junction to the mouth that it is nearer to.
    fn leave_junctions(&mut self) {
        let LayerContext { junction_gaps, reach, .. } = *self.context;
        self.tiles.retain_mut(|tile| {
            let distance = tile.middle();
            let next = junction_gaps.get(junction_gaps.partition_point(|gap| gap.end < distance));
            let Some(gap) = next.filter(|gap| gap.start < distance) else { return true };
            let mouth = if distance - gap.start < gap.end - distance { gap.start } else { gap.end };
            tile.slot = tile.slot.shifted(mouth - distance);
            reach.contains(mouth)
        });
    }

    fn lay_runs(&mut self, corners: &[Interval], warnings: &mut Warnings) -> Result<()> {
        let layer = self.layer;
        let count = warnings.clamp("count", layer.count as f64, 0.0, MAX_TILES as f64)? as usize;
        let nominal = if count > 0 { self.context.extent.length() / count as f64 } else { self.nominal_length()? };
        let mut runs = runs::runs(layer, self.context, self.joints, corners, nominal);
        let mut shares = Vec::new();
        if count > 0 {
            let mut last_posts = runs.iter().filter(|run| run.has_last_post).count();
            if last_posts >= count {
                runs.iter_mut().for_each(|run| run.has_last_post = false);
                last_posts = 0;
            }
            let least = if layer.fills_slots() { runs.len() } else { 0 };
            if count < least {
                warnings.warn(format!(
                    "count is {count}, but each of its {least} legs needs a tile, so there are {least}."
                ));
            }
            shares = runs::shares(&runs, count.max(least) - last_posts);
        } else if layer.order == Order::Sequence && self.is_one_loop(&runs) {
            shares = runs::shares(&runs, self.whole_patterns(nominal));
        }
        for (index, run) in runs.iter().enumerate() {
            let before = self.tiles.len();
            let share = shares.get(index).copied();
            if run.follows_corner {
                self.step = 0;
            }
            if share != Some(0) {
                self.lay_run(run, share, nominal);
            }
            if run.has_last_post {
                self.push(Interval::point(run.range.end), self.end_model(run, End::End));
            }
            if self.tiles.len() == before && run.is_free == [true; 2] && share.is_none() {
                warnings.warn("the path is shorter than one tile. Switch on compress_to_fit to get one.");
            }
            if self.tiles.len() > MAX_TILES {
                return Err(Problem::new(format!(
                    "its templates and corners make more tiles than the limit of {MAX_TILES}."
                )));
            }
        }
        Ok(())
    }

    /// Whether the runs are fitted right round a loop, with no other model among the picks.
    fn is_one_loop(&self, runs: &[Run]) -> bool {
        let path = self.context.path;
        let is_fitted = |run: &Run| run.spacing == Spacing::Fitted;
        path.closed
            && self.models.ends.iter().all(Option::is_none)
            && runs.first().zip(runs.last()).is_some_and(|(first, last)| {
                is_fitted(first) && Interval::new(first.range.start, last.range.end) == path.range()
            })
            && runs.array_windows().all(|[run, next]| run.range.end == next.range.start)
    }

    /// How many tiles make the whole number of patterns that comes nearest to the layer's length.
    fn whole_patterns(&self, nominal: f64) -> usize {
        let length = |model: &TileModel| if self.layer.keeps_lengths() { model.metres() } else { nominal };
        let pattern: f64 = self.models.pattern().map(length).sum();
        let tiles = slots::count(self.context.extent, pattern, Spacing::Fitted) * self.models.pattern().count() as f64;
        (tiles as usize).min(MAX_TILES + 1)
    }

    fn lay_gaps(&mut self) {
        let LayerContext { path, extent, .. } = *self.context;
        if let Some(model) = &self.models.gap {
            let is_open = |slot: &Interval| self.context.junction_gaps.iter().any(|gap| gap.overlaps(*slot));
            let is_covered = |slot: &Interval| !is_open(slot) && extent.contains_half_open(path.wrap(slot.middle()));
            let fits_gate = |range: Interval| range.length() <= MAX_GATE_STRETCH * model.metres();
            let gateways = self.context.clearings.iter().filter(|clearing| match clearing.kind {
                ClearingKind::Gateway => true,
                ClearingKind::Gap => fits_gate(clearing.range),
                ClearingKind::Span => false,
            });
            let mut slots: Vec<Interval> = path.hidden_legs(self.context.mask).collect();
            let gateways = gateways.map(|clearing| clearing.range).filter(|&range| {
                let is_inside = path.closed || (path.range().start < range.start && range.end < path.range().end);
                is_inside && path.range().contains(range.middle()) && !slots.iter().any(|slot| slot.overlaps(range))
            });
            slots.extend(gateways.collect::<Vec<_>>());
            let corners: Vec<f64> = path.corners().collect();
            let gates = slots.into_iter().filter(is_covered).zip(self.tiles.len()..);
            self.tiles.extend(gates.map(|(slot, index)| Tile {
                index,
                model,
                slot,
                fills_slot: model.template.stretches,
                is_straight: !runs::within(&corners, slot).is_empty(),
            }));
            self.tiles.sort_by(|a, b| a.middle().total_cmp(&b.middle()));
        }
    }

    /// The length of a usual tile. Fails if that would make too many tiles.
    pub fn nominal_length(&self) -> Result<f64> {
        let first = &self.models.picks[0];
        let (nominal, source) = match self.layer.is_spaced_by_models() {
            true => (first.metres(), format!("the length of {}", first.template.name)),
            false => (problem::positive("tile_length", self.layer.tile_length)?, "tile_length".into()),
        };
        match slots::count(self.context.extent, nominal, Spacing::Fitted) {
            count if count > MAX_TILES as f64 => Err(Problem::new(format!(
                "{source} is {nominal}, which makes {count} tiles, over the limit of {MAX_TILES}."
            ))),
            _ => Ok(nominal),
        }
    }

    /// A tunnel goes on through a junction that has a roof, and so has no portal there.
    fn end_model(&self, run: &Run, end: End) -> Option<&'a TileModel<'a>> {
        let is_roofed = self.context.roofed.iter().any(|gap| gap.contains(run.range.at(end)));
        if run.is_free[end] && !is_roofed { self.models.ends[end].as_ref() } else { None }
    }

    /// With no `count`, there are as many tiles as suit the run.
    fn lay_run(&mut self, run: &Run, count: Option<usize>, nominal: f64) {
        let Run { range, spacing, .. } = *run;
        let ends = End::BOTH.map(|end| self.end_model(run, end));
        let nominal = count.map_or(nominal, |count| range.length() / count as f64);
        if self.layer.is_posts() {
            let posts = slots::slots(range, &[], nominal, spacing).into_iter().map(|slot| Interval::point(slot.start));
            self.lay_evenly(posts.collect(), [ends[End::Start], None]);
        } else if self.layer.keeps_lengths() {
            let models = self.choose_for(run, ends, count);
            self.lay_own_lengths(run, &models);
        } else {
            self.lay_evenly(slots::slots(range, runs::within(self.joints, range), nominal, spacing), ends);
        }
    }

    fn lay_evenly(&mut self, slots: Vec<Interval>, ends: Ends<'a>) {
        self.tiles.reserve(slots.len());
        for (place, &slot) in slots.iter().enumerate() {
            let first = if place == 0 { ends[End::Start] } else { None };
            let last = if place + 1 == slots.len() { ends[End::End] } else { None };
            self.push(slot, first.or(last));
        }
    }

    /// Picks models until the run is full, or has its `count`.
    fn choose_for(&mut self, run: &Run, mut ends: Ends<'a>, count: Option<usize>) -> Vec<&'a TileModel<'a>> {
        let room = run.range.length() * (1.0 + RUN_ROUNDING);
        let total = |ends: &Ends| ends.iter().flatten().map(|model| model.metres()).sum::<f64>();
        for end in [End::End, End::Start] {
            let is_too_many = count.is_some_and(|count| ends.iter().flatten().count() > count);
            if is_too_many || (run.spacing != Spacing::Fitted && total(&ends) > room) {
                ends[end] = None;
            }
        }
        let mut models = Vec::from_iter(ends[End::Start]);
        let mut used = total(&ends);
        let first_pick = models.len();
        while self.tiles.len() + models.len() <= MAX_TILES {
            let next = self.pick(self.tiles.len() + models.len());
            let fits = match (count, run.spacing) {
                (Some(count), _) => models.len() + usize::from(ends[End::End].is_some()) < count,
                // Short end pieces alone would be stretched further than all are squeezed with one more.
                (_, Spacing::Fitted) if models.len() == first_pick => used * (used + next.metres()) < room * room,
                (_, Spacing::Fitted) => used + 0.5 * next.metres() <= room,
                (_, Spacing::Spread) if used == 0.0 => true,
                (_, Spacing::Packed | Spacing::Spread) => used + next.metres() <= room,
            };
            if !fits {
                break;
            }
            models.push(next);
            used += next.metres();
            self.step += 1;
        }
        models.extend(ends[End::End]);
        models
    }

    /// To fit the run exactly, all that stretch are scaled alike.
    fn lay_own_lengths(&mut self, run: &Run, models: &[&'a TileModel<'a>]) {
        let length = run.range.length();
        let used: f64 = models.iter().map(|model| model.metres()).sum();
        let fixed: f64 = models.iter().filter(|model| !model.template.stretches).map(|model| model.metres()).sum();
        let (fixed_scale, scale) = if run.spacing == Spacing::Packed {
            (1.0, 1.0)
        } else if self.layer.fills_slots() && fixed < used.min(length) {
            (1.0, (length - fixed) / (used - fixed))
        } else {
            (length / used, length / used)
        };
        let mut start = run.range.start;
        for &model in models {
            let end = start + model.metres() * if model.template.stretches { scale } else { fixed_scale };
            self.push(Interval::new(start, end), Some(model));
            start = end;
        }
    }

    /// The next model, for the tile with this index.
    fn pick(&self, index: usize) -> &'a TileModel<'a> {
        match self.layer.order {
            Order::Random => self.models.pick(self.layer.seed(self.context), index),
            Order::Sequence => self.models.in_sequence(self.step),
        }
    }

    /// With no model given, one is picked.
    fn push(&mut self, slot: Interval, given: Option<&'a TileModel<'a>>) {
        let index = self.tiles.len();
        let model = given.unwrap_or_else(|| self.pick(index));
        self.step += usize::from(given.is_none());
        let fills_slot = self.layer.fills_slots() && model.template.stretches;
        self.tiles.push(Tile { index, model, slot, fills_slot, is_straight: false });
    }
}
