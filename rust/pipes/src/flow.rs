//! Liquid that spreads along the stretches of a trace at one speed. There is no pressure.

use rustc_hash::FxHashMap;
use splineworks_path::Interval;

use crate::graph::{PipeKey, Place, Stretch};

/// Metres. Liquid that is this near to a place has reached it.
const REACHED: f64 = 1e-4;

/// A part of a pipe that holds liquid, which runs from `from` to `to`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wet {
    pub from: f64,
    pub to: f64,
}

impl Wet {
    pub fn range(self) -> Interval {
        Interval::new(self.from, self.to).ordered()
    }
}

/// A stretch that fills from its start, or drains from there.
#[derive(Clone, Copy)]
struct Reach {
    pipe: PipeKey,
    whole: Wet,
    /// The reading of `Flow::pumped` at which it starts to.
    start: f64,
    is_draining: bool,
}

impl Reach {
    fn end(&self) -> f64 {
        self.start + self.whole.range().length()
    }

    fn wet(&self, pumped: f64) -> Option<Wet> {
        let Wet { from, to } = self.whole;
        let front = if pumped >= self.end() { to } else { from + (pumped - self.start).max(0.0).copysign(to - from) };
        let wet = if self.is_draining { Wet { from: front, to } } else { Wet { from, to: front } };
        (wet.from != wet.to).then_some(wet)
    }
}

#[derive(Default)]
pub struct Flow {
    /// In metres, how far the liquid has moved in all.
    pumped: f64,
    by_pipe: FxHashMap<PipeKey, Vec<Reach>>,
    /// Those that have yet to fill or drain.
    changing: Vec<Reach>,
}

impl Flow {
    /// Goes on along a new trace. What is wet and still fed stays wet, and the rest drains.
    pub fn reroute(&mut self, stretches: &[Stretch]) {
        let mut by_pipe = FxHashMap::<_, Vec<Reach>>::default();
        for &Stretch { pipe, from, to, inlet, .. } in stretches {
            let arrival = inlet.map_or(self.pumped, |inlet| arrival(&by_pipe, inlet).unwrap_or(self.pumped));
            let whole = Wet { from, to };
            let start =
                if arrival > self.pumped + REACHED { arrival } else { self.pumped - self.wet_length(pipe, whole) };
            by_pipe.entry(pipe).or_default().push(Reach { pipe, whole, start, is_draining: false });
        }
        for &pipe in self.by_pipe.keys() {
            let fed = by_pipe.get(&pipe).into_iter().flatten().filter_map(|reach| reach.wet(self.pumped));
            let fed = Interval::merged(fed.map(|wet| wet.range().grown(REACHED)).collect());
            for wet in self.wet(pipe) {
                for Interval { start, end } in wet.range().without(&fed) {
                    let whole =
                        if wet.from < wet.to { Wet { from: start, to: end } } else { Wet { from: end, to: start } };
                    by_pipe.entry(pipe).or_default().push(Reach { pipe, whole, start: self.pumped, is_draining: true });
                }
            }
        }
        self.changing = by_pipe.values().flatten().copied().filter(|reach| reach.end() > self.pumped).collect();
        self.by_pipe = by_pipe;
    }

    /// How far along a stretch the liquid runs unbroken from its start.
    fn wet_length(&self, pipe: PipeKey, whole: Wet) -> f64 {
        let ranges = Interval::merged(self.wet(pipe).map(|wet| wet.range().grown(REACHED)).collect());
        let Some(range) = ranges.into_iter().find(|range| range.contains(whole.from)) else { return 0.0 };
        let length = if whole.from < whole.to { range.end - whole.from } else { whole.from - range.start };
        (length - REACHED).clamp(0.0, whole.range().length() + REACHED)
    }

    /// Moves the liquid on, and returns the pipes in which that shows. They may repeat.
    pub fn advance(&mut self, metres: f64) -> Vec<PipeKey> {
        self.pumped += metres;
        let pumped = self.pumped;
        let changed = self.changing.iter().filter(|reach| reach.start < pumped).map(|reach| reach.pipe).collect();
        self.changing.retain(|reach| reach.end() > pumped);
        changed
    }

    pub fn wet(&self, pipe: PipeKey) -> impl Iterator<Item = Wet> {
        self.by_pipe.get(&pipe).into_iter().flatten().filter_map(|reach| reach.wet(self.pumped))
    }
}

/// The reading at which liquid gets to a place.
fn arrival(by_pipe: &FxHashMap<PipeKey, Vec<Reach>>, place: Place) -> Option<f64> {
    let feeding =
        by_pipe.get(&place.pipe)?.iter().filter(|reach| reach.whole.range().grown(REACHED).contains(place.distance));
    feeding.map(|reach| reach.start + (place.distance - reach.whole.from).abs()).min_by(f64::total_cmp)
}
