//! Decides which tiles there are, and the distances between which each lies.

use splineworks_path::{MITRE_LIMIT, Problem, Result, Warnings, margin, problem, without};

use super::kinds::{Kinds, TileModel};
use super::slots::{self, Spacing};
use super::{LayerContext, TilesLayer};

const MAX_TILES: usize = 500_000;

#[derive(Clone, Copy)]
pub(super) struct Tile<'a> {
    /// What its pick and jitter go by.
    pub index: usize,
    pub kind: &'a TileModel<'a>,
    /// A post's has no length.
    pub slot: [f64; 2],
    /// It is stretched to its slot.
    pub fills_slot: bool,
}

impl Tile<'_> {
    pub fn middle(&self) -> f64 {
        self.slot[0].midpoint(self.slot[1])
    }

    pub fn is_post(&self) -> bool {
        self.slot[0] == self.slot[1]
    }
}

/// The models that a run must start and end with.
type Ends<'a> = [Option<&'a TileModel<'a>>; 2];

pub(super) struct Laying<'a> {
    layer: &'a TilesLayer,
    kinds: &'a Kinds<'a>,
    context: &'a LayerContext<'a>,
    /// The distances at which tiles should meet, in order.
    joints: &'a [f64],
    tiles: Vec<Tile<'a>>,
}

impl<'a> Laying<'a> {
    pub fn new(layer: &'a TilesLayer, kinds: &'a Kinds<'a>, context: &'a LayerContext<'a>, joints: &'a [f64]) -> Self {
        Self { layer, kinds, context, joints, tiles: Vec::new() }
    }

    /// In order along the path.
    pub fn tiles(mut self, warnings: &mut Warnings) -> Result<Vec<Tile<'a>>> {
        if !self.kinds.picks.is_empty() {
            self.lay_parts(warnings)?;
        }
        self.lay_gaps();
        Ok(self.tiles)
    }

    fn lay_parts(&mut self, warnings: &mut Warnings) -> Result<()> {
        let (LayerContext { path, extent, reach, .. }, nominal) = (*self.context, self.nominal_length()?);
        let parts: Vec<[f64; 2]> = without(reach, &self.context.gaps()).collect();
        let goes_round = path.closed
            && parts.first().zip(parts.last()).is_some_and(|(first, last)| first[0] <= 0.0 && last[1] >= path.length());
        for part in &parts {
            let range = part.map(|end| end.clamp(extent[0], extent[1]));
            if range[0] == range[1] {
                continue;
            }
            let is_at_seam = [range[0] <= 0.0, range[1] >= path.length()].map(|is_at_end| is_at_end && goes_round);
            let continues = [0, 1].map(|end| part[end] != range[end] || (is_at_seam[end] && parts.len() > 1));
            let before = self.tiles.len();
            self.lay_part(range, continues, nominal)?;
            // The next segment, or the start of a loop, has this post.
            if self.layer.is_posts() && !continues[1] && !is_at_seam[1] {
                self.push([range[1]; 2], self.kinds.ends[1].as_ref());
            }
            if self.tiles.len() == before && !continues[0] {
                warnings.say("the path is shorter than one tile. Switch on compress_to_fit to get one.");
            }
        }
        Ok(())
    }

    fn lay_gaps(&mut self) {
        let LayerContext { path, extent, .. } = *self.context;
        if let Some(kind) = &self.kinds.gap {
            let is_open =
                |slot: &[f64; 2]| self.context.openings.iter().any(|gap| gap[0] < slot[1] && slot[0] < gap[1]);
            let is_covered = |slot: &[f64; 2]| {
                !is_open(slot) && (extent[0]..extent[1]).contains(&path.wrap(slot[0].midpoint(slot[1])))
            };
            let gates = path.hidden_legs(self.context.mask).filter(is_covered).zip(self.tiles.len()..);
            self.tiles.extend(gates.map(|(slot, index)| Tile { index, kind, slot, fills_slot: true }));
            self.tiles.sort_by(|a, b| a.middle().total_cmp(&b.middle()));
        }
    }

    /// The length of a usual tile, if there are not too many of those.
    fn nominal_length(&self) -> Result<f64> {
        let first = &self.kinds.picks[0];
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
    fn lay_part(&mut self, [from, to]: [f64; 2], continues: [bool; 2], nominal: f64) -> Result<()> {
        let (layer, path) = (self.layer, self.context.path);
        let spacing = match (layer.keep_size && !layer.is_posts(), continues[1]) {
            (false, _) => Spacing::Fitted,
            (true, false) => Spacing::Packed,
            (true, true) => Spacing::Spread,
        };
        let joints = self.joints;
        let within = |[from, to]: [f64; 2]| {
            &joints[joints.partition_point(|&joint| joint <= from)..joints.partition_point(|&joint| joint < to)]
        };
        let mut breaks = vec![from];
        for &joint in within([from, to]) {
            // A tile that was bent round a reversal would be parted and left open.
            let is_reversal = layer.own_line && path.kink_cos(path.span_at(joint)) < MITRE_LIMIT;
            let shortest = match self.context.has_posts() || is_reversal {
                true => margin(path, joint),
                false if layer.keep_lengths && spacing == Spacing::Fitted => 0.4 * nominal,
                false => continue,
            };
            breaks.extend(((joint - breaks[breaks.len() - 1]).min(to - joint) > shortest).then_some(joint));
        }
        breaks.push(to);
        for &run in breaks.array_windows() {
            let is_end = [run[0] == from && !continues[0], run[1] == to && !continues[1]];
            let ends = [0, 1].map(|end| self.kinds.ends[end].as_ref().filter(|_| is_end[end]));
            if layer.is_posts() {
                let posts = slots::slots(run, &[], nominal, spacing).into_iter().map(|slot| [slot[0]; 2]);
                self.lay_evenly(posts.collect(), [ends[0], None]);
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

    fn lay_evenly(&mut self, slots: Vec<[f64; 2]>, ends: Ends<'a>) {
        for (place, &slot) in slots.iter().enumerate() {
            self.push(slot, ends[0].filter(|_| place == 0).or(ends[1].filter(|_| place + 1 == slots.len())));
        }
    }

    /// Takes picks until the run is full. To fit it exactly, all are scaled alike.
    fn lay_own_lengths(&mut self, [from, to]: [f64; 2], mut ends: Ends<'a>, spacing: Spacing) {
        let (room, seed) = ((to - from) * (1.0 + 1e-6), self.layer.seed(self.context));
        let total = |ends: &Ends| ends.iter().flatten().map(|kind| kind.metres()).sum::<f64>();
        for end in [1, 0] {
            ends[end] = ends[end].filter(|_| spacing == Spacing::Fitted || total(&ends) <= room);
        }
        let (mut kinds, mut used) = (Vec::from_iter(ends[0]), total(&ends));
        let first_pick = kinds.len();
        while self.tiles.len() + kinds.len() <= MAX_TILES {
            let next = self.kinds.pick(seed, self.tiles.len() + kinds.len());
            let fits = match spacing {
                // Short end pieces alone would be stretched further than all are squeezed with one more.
                Spacing::Fitted if kinds.len() == first_pick => used * (used + next.metres()) < room * room,
                Spacing::Fitted => used + 0.5 * next.metres() <= room,
                Spacing::Spread if used == 0.0 => true,
                Spacing::Packed | Spacing::Spread => used + next.metres() <= room,
            };
            if !fits {
                break;
            }
            kinds.push(next);
            used += next.metres();
        }
        let (scale, mut start) = (if spacing == Spacing::Packed { 1.0 } else { (to - from) / used }, from);
        for kind in kinds.into_iter().chain(ends[1]) {
            let end = start + kind.metres() * scale;
            self.push([std::mem::replace(&mut start, end), end], Some(kind));
        }
    }

    /// With no model given, one is picked.
    fn push(&mut self, slot: [f64; 2], kind: Option<&'a TileModel<'a>>) {
        let index = self.tiles.len();
        let kind = kind.unwrap_or_else(|| self.kinds.pick(self.layer.seed(self.context), index));
        self.tiles.push(Tile { index, kind, slot, fills_slot: self.layer.fills_slots() });
    }
}
