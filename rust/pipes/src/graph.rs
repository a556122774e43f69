//! Where liquid can get to through joined pipes: Dijkstra's algorithm over their joints and shut valves.
//!
//! A pipe is described only when it is reached, so a trace costs the same however many other pipes there are.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

/// Metres. Places on a pipe that are nearer to each other are one.
const SAME_PLACE: f64 = 1e-5;

/// The host's name for a pipe.
pub type PipeKey = u64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub pipe: PipeKey,
    pub distance: f64,
}

/// All that a trace needs of one pipe.
#[derive(Clone, Debug, Default)]
pub struct Conduit {
    pub length: f64,
    pub is_closed: bool,
    pub shut_valves: Vec<f64>,
    /// Each distance at which it joins another pipe, and the place on that one.
    pub joints: Vec<(f64, Place)>,
}

/// A part of a pipe that liquid fills from one end. `to` is less than `from` where it runs backwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub pipe: PipeKey,
    pub from: f64,
    pub to: f64,
    /// The shortest way from the source to `from`.
    pub travelled: f64,
}

/// An end, a joint, a shut valve or the source.
#[derive(Clone, Copy)]
struct Stop {
    distance: f64,
    is_shut: bool,
    travelled: f64,
}

struct Reached {
    pipe: PipeKey,
    conduit: Conduit,
    /// In order.
    stops: Vec<Stop>,
}

impl Reached {
    fn new(pipe: PipeKey, mut conduit: Conduit, source: Option<f64>) -> Self {
        conduit.joints.sort_by(|a, b| a.0.total_cmp(&b.0));
        let open = [0.0, conduit.length].into_iter().chain(source).chain(conduit.joints.iter().map(|joint| joint.0));
        let all = open.map(|distance| (distance, false)).chain(conduit.shut_valves.iter().map(|&valve| (valve, true)));
        let mut stops: Vec<Stop> =
            all.map(|(distance, is_shut)| Stop { distance, is_shut, travelled: f64::INFINITY }).collect();
        stops.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        stops.dedup_by(|next, kept| {
            let is_same = next.distance - kept.distance < SAME_PLACE;
            kept.is_shut |= is_same && next.is_shut;
            is_same
        });
        Self { pipe, conduit, stops }
    }

    fn stop_at(&self, distance: f64) -> usize {
        self.stops.partition_point(|stop| stop.distance <= distance - SAME_PLACE).min(self.stops.len() - 1)
    }

    /// Liquid that enters a leg from both ends meets itself inside it.
    fn add_stretches(&self, stretches: &mut Vec<Stretch>) {
        let first = stretches.len();
        let leaves = |stop: &Stop| if stop.is_shut { f64::INFINITY } else { stop.travelled };
        for [back, ahead] in
            self.stops.array_windows().filter(|[back, ahead]| leaves(back).min(leaves(ahead)).is_finite())
        {
            let middle = back.distance.midpoint(ahead.distance) + 0.5 * (leaves(ahead) - leaves(back));
            let meeting = match middle {
                middle if middle < back.distance + SAME_PLACE => back.distance,
                middle if middle > ahead.distance - SAME_PLACE => ahead.distance,
                middle => middle,
            };
            for stop in [back, ahead].into_iter().filter(|stop| stop.distance != meeting) {
                let new = Stretch { pipe: self.pipe, from: stop.distance, to: meeting, travelled: stop.travelled };
                match stretches[first..].last_mut() {
                    Some(last) if last.leads_into(&new) => last.to = new.to,
                    Some(last) if new.leads_into(last) => *last = Stretch { to: last.to, ..new },
                    _ => stretches.push(new),
                }
            }
        }
    }
}

impl Stretch {
    fn leads_into(&self, next: &Self) -> bool {
        let arrival = self.travelled + (self.to - self.from).abs();
        self.to == next.from && (arrival - next.travelled).abs() < SAME_PLACE
    }
}

/// Every stretch that can be reached from a source, the nearest first. `describe` gives None for a pipe with no path.
pub fn trace(source: Place, mut describe: impl FnMut(PipeKey) -> Option<Conduit>) -> Vec<Stretch> {
    let Some(conduit) = describe(source.pipe) else { return Vec::new() };
    let mut pipes = vec![Reached::new(source.pipe, conduit, Some(source.distance))];
    let mut numbers = FxHashMap::from_iter([(source.pipe, Some(0))]);
    // The bits of a length that is not negative sort as the length does.
    let mut queue = BinaryHeap::from([Reverse((0, 0, pipes[0].stop_at(source.distance)))]);
    let mut joined = Vec::new();
    while let Some(Reverse((bits, number, index))) = queue.pop() {
        let (travelled, Reached { conduit, stops, .. }) = (f64::from_bits(bits), &mut pipes[number]);
        if stops[index].travelled <= travelled {
            continue;
        }
        stops[index].travelled = travelled;
        let (Stop { distance, is_shut, .. }, last) = (stops[index], stops.len() - 1);
        if is_shut {
            continue;
        }
        for next in index.checked_sub(1).into_iter().chain((index < last).then_some(index + 1)) {
            queue.push(Reverse(((travelled + (stops[next].distance - distance).abs()).to_bits(), number, next)));
        }
        if conduit.is_closed && (index == 0 || index == last) {
            // A valve on the seam is at both ends.
            let is_seam_shut = stops[0].is_shut || stops[last].is_shut;
            stops[index].is_shut = is_seam_shut;
            if is_seam_shut {
                continue;
            }
            queue.push(Reverse((bits, number, last - index)));
        }
        let here = &conduit.joints[conduit.joints.partition_point(|joint| joint.0 < distance)..];
        joined.extend(here.iter().take_while(|joint| joint.0 - distance < SAME_PLACE).map(|joint| joint.1));
        for place in joined.drain(..) {
            let other = *numbers.entry(place.pipe).or_insert_with(|| {
                pipes.push(Reached::new(place.pipe, describe(place.pipe)?, None));
                Some(pipes.len() - 1)
            });
            queue.extend(other.map(|other| Reverse((bits, other, pipes[other].stop_at(place.distance)))));
        }
    }
    let mut stretches = Vec::with_capacity(pipes.len());
    pipes.iter().for_each(|pipe| pipe.add_stretches(&mut stretches));
    stretches.sort_by(|a, b| a.travelled.total_cmp(&b.travelled));
    stretches
}
