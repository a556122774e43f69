//! Spreads one source's liquid through the pipes that are joined to it, and has them show it.

use godot::prelude::*;
use splineworks_pipes::{Flow, PipeKey, Place, Wet};

use super::graph::{Valves, stretches};
use crate::display::Current;
use crate::schedule;
use crate::spline::{Inputs, Spline};

/// Metres. Liquid that reaches an end is shown this far past it, so that it fills the fittings there.
const PAST_THE_END: f64 = 1.0;

#[derive(Default)]
pub struct Flowing {
    flow: Flow,
    /// All that have been joined to the source, in order. Those that its liquid has not reached are shown dry.
    pipes: Vec<PipeKey>,
    seen_edits: u64,
    speed: f64,
}

impl Flowing {
    /// Whether the pipes have changed since the last call.
    pub fn is_outdated(&mut self) -> bool {
        schedule::ask(|scheduler| scheduler.has_edits(&self.pipes, &mut self.seen_edits))
    }

    pub fn reroute(&mut self, owner: InstanceId, source: Option<Place>) {
        let mut inputs = Inputs::default();
        let mut traced = |valves| source.map(|source| stretches(source, valves, &mut inputs)).unwrap_or_default();
        self.flow.reroute(&traced(Valves::AsSet));
        self.pipes.extend(traced(Valves::AllOpen).iter().map(|stretch| stretch.pipe).chain(source.map(|it| it.pipe)));
        self.pipes.retain(|&pipe| schedule::id(pipe).lookup_validity());
        self.pipes.sort_unstable();
        self.pipes.dedup();
        // Reading the pipes counts as editing them.
        self.is_outdated();
        self.show(owner, &self.pipes);
    }

    pub fn advance(&mut self, owner: InstanceId, speed: f64, seconds: f64) {
        let changed = self.flow.advance(speed * seconds);
        let has_new_speed = std::mem::replace(&mut self.speed, speed) != speed;
        self.show(owner, if has_new_speed { &self.pipes } else { &changed });
    }

    pub fn is_wet(&self, pipe: InstanceId, distance: f64) -> bool {
        self.flow.wet(schedule::key(pipe)).any(|wet| wet.range().contains(distance))
    }

    /// Leaves the pipes as they were without it.
    pub fn release(&mut self, owner: InstanceId) {
        for pipe in std::mem::take(self).pipes.into_iter().map(schedule::id).filter_map(schedule::find::<Spline>) {
            pipe.show_liquid(owner, None);
        }
    }

    fn show(&self, owner: InstanceId, pipes: &[PipeKey]) {
        for pipe in pipes.iter().copied().map(schedule::id).filter_map(schedule::find::<Spline>) {
            let length = pipe.reader.input().undraped.get().length();
            let shown = |distance: f64| match distance {
                ..=0.0 => -PAST_THE_END,
                _ if distance >= length => length + PAST_THE_END,
                _ => distance,
            };
            let current = |Wet { from, to }| Current { from: shown(from), to: shown(to), speed: self.speed };
            pipe.show_liquid(owner, Some(self.flow.wet(schedule::key(pipe.id)).map(current).collect()));
        }
    }
}
