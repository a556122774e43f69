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
    /// Where the liquid comes from. None at the source.
    pub inlet: Option<Place>,
}

/// An end, a joint, a shut valve or the source.
#[derive(Clone, Copy)]
struct Stop {
    distance: f64,
    is_shut: bool,
    travelled: f64,
    inlet: Option<Place>,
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
            all.map(|(distance, is_shut)| Stop { distance, is_shut, travelled: f64::INFINITY, inlet: None }).collect();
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
                let Stop { distance: from, travelled, inlet, .. } = *stop;
                let new = Stretch { pipe: self.pipe, from, to: meeting, travelled, inlet };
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

/// The bits of a stop's `travelled`, which sort as that does since it is not negative, then its pipe's number and its own.
#[derive(Default)]
struct Queue(BinaryHeap<Reverse<(u64, usize, usize)>>);

impl Queue {
    /// Takes a way to a stop, if it is the shortest so far.
    fn offer(&mut self, pipe: &mut Reached, (number, index): (usize, usize), travelled: f64, inlet: Option<Place>) {
        let stop = &mut pipe.stops[index];
        if travelled < stop.travelled {
            (stop.travelled, stop.inlet) = (travelled, inlet);
            self.0.push(Reverse((travelled.to_bits(), number, index)));
        }
    }
}

/// Every stretch that can be reached from a source, the nearest first. `describe` gives None for a pipe with no path.
pub fn trace(source: Place, mut describe: impl FnMut(PipeKey) -> Option<Conduit>) -> Vec<Stretch> {
    let Some(conduit) = describe(source.pipe) else { return Vec::new() };
    let mut pipes = vec![Reached::new(source.pipe, conduit, Some(source.distance))];
    let mut numbers = FxHashMap::from_iter([(source.pipe, Some(0))]);
    let mut queue = Queue::default();
    let first = pipes[0].stop_at(source.distance);
    queue.offer(&mut pipes[0], (0, first), 0.0, None);
    let mut joined = Vec::new();
    while let Some(Reverse((bits, number, index))) = queue.0.pop() {
        let pipe = &mut pipes[number];
        let (Stop { distance, is_shut, travelled, .. }, last) = (pipe.stops[index], pipe.stops.len() - 1);
        if is_shut || travelled.to_bits() != bits {
            continue;
        }
        let here = Some(Place { pipe: pipe.pipe, distance });
        for next in index.checked_sub(1).into_iter().chain((index < last).then_some(index + 1)) {
            let there = Place { pipe: pipe.pipe, distance: pipe.stops[next].distance };
            queue.offer(pipe, (number, next), travelled + (there.distance - distance).abs(), Some(there));
        }
        if pipe.conduit.is_closed && (index == 0 || index == last) {
            // A valve on the seam is at both ends.
            if pipe.stops[last - index].is_shut {
                pipe.stops[index].is_shut = true;
                continue;
            }
            queue.offer(pipe, (number, last - index), travelled, here);
        }
        let joints = &pipe.conduit.joints[pipe.conduit.joints.partition_point(|joint| joint.0 < distance)..];
        joined.extend(joints.iter().take_while(|joint| joint.0 - distance < SAME_PLACE).map(|joint| joint.1));
        for place in joined.drain(..) {
            let other = *numbers.entry(place.pipe).or_insert_with(|| {
                pipes.push(Reached::new(place.pipe, describe(place.pipe)?, None));
                Some(pipes.len() - 1)
            });
            if let Some(other) = other {
                let stop = pipes[other].stop_at(place.distance);
                queue.offer(&mut pipes[other], (other, stop), travelled, here);
            }
        }
    }
    let mut stretches = Vec::with_capacity(pipes.len());
    pipes.iter().for_each(|pipe| pipe.add_stretches(&mut stretches));
    stretches.sort_by(|a, b| a.travelled.total_cmp(&b.travelled));
    stretches
}
