//! Decides which tiles there are, and the distances between which each lies.

use splineworks_path::{End, Interval, MITRE_LIMIT, Problem, Result, Warnings, margin, problem};

use super::models::{TileModel, TileModels};
use super::slots::{self, MIN_RUN, Spacing};
use super::{LayerContext, TilesLayer};

const MAX_TILES: usize = 500_000;
/// A fraction of a run's length, added so that rounding does not lose a tile that fits exactly.
const RUN_ROUNDING: f64 = 1e-6;

#[derive(Clone, Copy)]
pub(super) struct Tile<'a> {
    /// Seeds the tile's choice of model, and its jitter.
    pub index: usize,
    pub model: &'a TileModel<'a>,
    /// The distances that the tile takes up. A post's slot has no length.
    pub slot: Interval,
    /// The model is stretched to the slot.
    pub fills_slot: bool,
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
}

impl<'a> TileLayout<'a> {
    pub fn new(
        layer: &'a TilesLayer,
        models: &'a TileModels<'a>,
        context: &'a LayerContext<'a>,
        joints: &'a [f64],
    ) -> Self {
        Self { layer, models, context, joints, tiles: Vec::new() }
    }

    /// In order along the path.
    pub fn tiles(mut self, warnings: &mut Warnings) -> Result<Vec<Tile<'a>>> {
        if !self.models.picks.is_empty() {
            self.lay_parts(warnings)?;
        }
        self.lay_gaps();
        Ok(self.tiles)
    }

    fn lay_parts(&mut self, warnings: &mut Warnings) -> Result<()> {
        let LayerContext { path, extent, reach, .. } = *self.context;
        let nominal = self.nominal_length()?;
        let parts: Vec<Interval> = reach.without(&self.context.gaps()).collect();
        let goes_round = path.closed
            && parts
                .first()
                .zip(parts.last())
                .is_some_and(|(first, last)| first.start <= 0.0 && last.end >= path.length());
        for part in &parts {
            let range = part.clamped_to(extent);
            if range.start == range.end {
                continue;
            }
            let is_at_seam = [range.start <= 0.0, range.end >= path.length()].map(|is_at_end| is_at_end && goes_round);
            let continues = End::BOTH.map(|end| part.at(end) != range.at(end) || (is_at_seam[end] && parts.len() > 1));
            let before = self.tiles.len();
            self.lay_part(range, continues, nominal)?;
            // The next segment, or the start of a loop, has this post.
            if self.layer.is_posts() && !continues[End::End] && !is_at_seam[End::End] {
                self.push(Interval::point(range.end), self.models.ends[End::End].as_ref());
            }
            if self.tiles.len() == before && !continues[End::Start] {
                warnings.warn("the path is shorter than one tile. Switch on compress_to_fit to get one.");
            }
        }
        Ok(())
    }

    fn lay_gaps(&mut self) {
        let LayerContext { path, extent, .. } = *self.context;
        if let Some(model) = &self.models.gap {
            let is_open = |slot: &Interval| self.context.junction_gaps.iter().any(|gap| gap.overlaps(*slot));
            let is_covered = |slot: &Interval| !is_open(slot) && extent.contains_half_open(path.wrap(slot.middle()));
            let gates = path.hidden_legs(self.context.mask).filter(is_covered).zip(self.tiles.len()..);
            self.tiles.extend(gates.map(|(slot, index)| Tile {
                index,
                model,
                slot,
                fills_slot: model.template.stretches,
            }));
            self.tiles.sort_by(|a, b| a.middle().total_cmp(&b.middle()));
        }
    }

    /// The length of a usual tile. Fails if that would make too many tiles.
    fn nominal_length(&self) -> Result<f64> {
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

    /// Lays a part that has no gap, as one run or as one from each joint to the next.
    fn lay_part(&mut self, part: Interval, continues: [bool; 2], nominal: f64) -> Result<()> {
        let layer = self.layer;
        let path = self.context.path;
        let spacing = match (layer.keep_size && !layer.is_posts(), continues[End::End]) {
            (false, _) => Spacing::Fitted,
            (true, false) => Spacing::Packed,
            (true, true) => Spacing::Spread,
        };
        let joints = self.joints;
        let within = |run: Interval| {
            let first = joints.partition_point(|&joint| joint <= run.start);
            &joints[first..joints.partition_point(|&joint| joint < run.end)]
        };
        let mut breaks = vec![part.start];
        for &joint in within(part) {
            // A tile that was bent round a reversal would be split and left open.
            let is_reversal = layer.own_line && path.kink_cos(path.span_at(joint)) < MITRE_LIMIT;
            let shortest = match self.context.has_posts() || is_reversal {
                true => margin(path, joint),
                false if layer.keep_lengths && spacing == Spacing::Fitted => MIN_RUN * nominal,
                false => continue,
            };
            if (joint - breaks[breaks.len() - 1]).min(part.end - joint) > shortest {
                breaks.push(joint);
            }
        }
        breaks.push(part.end);
        for run in breaks.array_windows().map(|&[start, end]| Interval::new(start, end)) {
            let is_end = |end: End| run.at(end) == part.at(end) && !continues[end];
            let ends = End::BOTH.map(|end| if is_end(end) { self.models.ends[end].as_ref() } else { None });
            if layer.is_posts() {
                let posts =
                    slots::slots(run, &[], nominal, spacing).into_iter().map(|slot| Interval::point(slot.start));
                self.lay_evenly(posts.collect(), [ends[End::Start], None]);
            } else if layer.keep_lengths {
                self.lay_own_lengths(run, ends, spacing);
            } else {
                self.lay_evenly(slots::slots(run, within(run), nominal, spacing), ends);
            }
            if self.tiles.len() > MAX_TILES {
                return Err(Problem::new(format!(
                    "its templates and corners make more tiles than the limit of {MAX_TILES}."
                )));
            }
        }
        Ok(())
    }

    fn lay_evenly(&mut self, slots: Vec<Interval>, ends: Ends<'a>) {
        self.tiles.reserve(slots.len());
        for (place, &slot) in slots.iter().enumerate() {
            let first = if place == 0 { ends[End::Start] } else { None };
            let last = if place + 1 == slots.len() { ends[End::End] } else { None };
            self.push(slot, first.or(last));
        }
    }

    /// Picks models until the run is full. To fit the run exactly, all are scaled alike.
    fn lay_own_lengths(&mut self, run: Interval, mut ends: Ends<'a>, spacing: Spacing) {
        let room = run.length() * (1.0 + RUN_ROUNDING);
        let seed = self.layer.seed(self.context);
        let total = |ends: &Ends| ends.iter().flatten().map(|model| model.metres()).sum::<f64>();
        for end in [End::End, End::Start] {
            let fits = spacing == Spacing::Fitted || total(&ends) <= room;
            if !fits {
                ends[end] = None;
            }
        }
        let mut models = Vec::from_iter(ends[End::Start]);
        let mut used = total(&ends);
        let first_pick = models.len();
        while self.tiles.len() + models.len() <= MAX_TILES {
            let next = self.models.pick(seed, self.tiles.len() + models.len());
            let fits = match spacing {
                // Short end pieces alone would be stretched further than all are squeezed with one more.
                Spacing::Fitted if models.len() == first_pick => used * (used + next.metres()) < room * room,
                Spacing::Fitted => used + 0.5 * next.metres() <= room,
                Spacing::Spread if used == 0.0 => true,
                Spacing::Packed | Spacing::Spread => used + next.metres() <= room,
            };
            if !fits {
                break;
            }
            models.push(next);
            used += next.metres();
        }
        let scale = if spacing == Spacing::Packed { 1.0 } else { run.length() / used };
        let mut start = run.start;
        for model in models.into_iter().chain(ends[End::End]) {
            let end = start + model.metres() * scale;
            self.push(Interval::new(start, end), Some(model));
            start = end;
        }
    }

    /// With no model given, one is picked.
    fn push(&mut self, slot: Interval, model: Option<&'a TileModel<'a>>) {
        let index = self.tiles.len();
        let model = model.unwrap_or_else(|| self.models.pick(self.layer.seed(self.context), index));
        self.tiles.push(Tile { index, model, slot, fills_slot: self.layer.fills_slots() && model.template.stretches });
    }
}
