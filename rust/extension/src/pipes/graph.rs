//! What a pipe is connected to, and where liquid can get to from it.

use godot::prelude::*;
use splineworks_path::{End, Problem, Result};
use splineworks_pipes::{Conduit, Place, Stretch};

use super::PipeKind;
use super::joints::in_reach;
use crate::schedule;
use crate::spline::{Dependencies, Input, Inputs, PointSource, Spline};

/// Metres. A distance may be this far past a pipe's end, for rounding.
const PAST_THE_END: f64 = 1e-4;

/// The distance if it is on the pipe.
pub(super) fn checked_distance(name: &str, distance: f64, input: &Input) -> Result<f64> {
    let path = input.undraped.get();
    if path.is_empty() {
        return Err(Problem::new("the pipe has no path yet."));
    }
    if !path.range().grown(PAST_THE_END).contains(distance) {
        return Err(Problem::new(format!(
            "{name} is {distance}, which is not between 0 and the length of {}.",
            path.length()
        )));
    }
    Ok(path.range().clamp(distance))
}

/// Each distance at which a pipe joins its hosts or its branches, and the place on that pipe.
pub(super) fn joints(spline: &Spline, input: &Input, inputs: &mut Inputs) -> Vec<(f64, Place)> {
    let branches = schedule::ask(|scheduler| scheduler.branches(schedule::key(spline.id)));
    let mut joints = Vec::with_capacity(branches.len() + 2);
    for (end, joined) in End::BOTH.into_iter().zip(&input.reading.joints.ends) {
        let on_host =
            joined.as_ref().map(|joined| Place { pipe: schedule::key(joined.host), distance: joined.distance });
        joints.extend(on_host.map(|place| (input.undraped.get().range().at(end), place)));
    }
    for branch in branches.into_iter().filter_map(|branch| inputs.find(schedule::id(branch))) {
        let theirs = branch.reader.input();
        let path = theirs.undraped.get();
        for (end, joined) in End::BOTH.into_iter().zip(&theirs.reading.joints.ends) {
            let joined = joined.as_ref().filter(|joined| joined.host == spline.id && !path.is_empty());
            let place = Place { pipe: schedule::key(branch.id), distance: path.range().at(end) };
            joints.extend(joined.map(|joined| (joined.distance, place)));
        }
    }
    joints
}

fn node_of(pipe: u64) -> Variant {
    schedule::find::<Spline>(schedule::id(pipe)).and_then(|spline| spline.node()).to_variant()
}

pub fn connections(spline: &Spline) -> Array<VarDictionary> {
    let input = spline.input();
    let (Some(kind), Some(node)) = (input.kind_as::<PipeKind>(), spline.node()) else { return Array::new() };
    if input.undraped.get().is_empty() {
        return Array::new();
    }
    let mut all = Vec::new();
    for (distance, other) in joints(spline, &input, &mut Inputs::default()) {
        all.push((
            distance,
            vdict! { "distance" => distance, "pipe" => &node_of(other.pipe), "other_distance" => other.distance },
        ));
    }
    for end in End::BOTH.into_iter().filter(|&end| input.reading.joints.sockets[end].is_some()) {
        let (distance, socket) = (input.undraped.get().range().at(end), in_reach(&node, &kind.end_points[end]));
        all.push((distance, vdict! { "distance" => distance, "socket" => &socket.to_variant() }));
    }
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    all.into_iter().map(|(_, connection)| connection).collect()
}

fn shut_valves(spline: &Spline, input: &Input) -> Vec<f64> {
    if input.reading.source != PointSource::Children {
        return Vec::new();
    }
    let shut = spline.reader.children().with_fittings().into_iter().filter(|point| point.node.bind().is_shut());
    shut.filter_map(|point| input.undraped.get().point_distance(input.own_points().start + point.index)).collect()
}

/// Whether a trace stops at the valves that are shut.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Valves {
    AsSet,
    AllOpen,
}

pub(super) fn stretches(source: Place, valves: Valves, inputs: &mut Inputs) -> Vec<Stretch> {
    splineworks_pipes::trace(source, |key| {
        let pipe = inputs.find(schedule::id(key))?;
        let input = pipe.reader.input();
        let path = Some(input.undraped.get()).filter(|path| !path.is_empty())?;
        Some(Conduit {
            length: path.length(),
            is_closed: path.is_closed(),
            shut_valves: if valves == Valves::AsSet { shut_valves(&pipe, &input) } else { Vec::new() },
            joints: joints(&pipe, &input, inputs),
        })
    })
}

/// A pipe's last trace. Making its dictionaries is most of the work, and a game may ask in every frame.
pub struct LastTrace {
    distance: f64,
    dependencies: Dependencies,
    /// Read-only, since they are handed out again.
    stretches: Array<VarDictionary>,
}

pub fn trace(spline: &Spline, distance: f64) -> Result<Array<VarDictionary>> {
    let mut inputs = Inputs::default();
    let input = inputs.of(spline);
    let distance = checked_distance("distance", distance, &input)?;
    let Some(kind) = input.kind_as::<PipeKind>() else { return Ok(Array::new()) };
    let mut last = kind.kept.last_trace.take().filter(|last| last.distance == distance);
    last.take_if(|last| !last.dependencies.are_unchanged());
    let last = last.unwrap_or_else(|| trace_anew(spline, distance));
    let stretches = last.stretches.duplicate_shallow();
    kind.kept.last_trace.set(Some(last));
    Ok(stretches)
}

fn trace_anew(spline: &Spline, distance: f64) -> LastTrace {
    let mut inputs = Inputs::default();
    let stretches = stretches(Place { pipe: schedule::key(spline.id), distance }, Valves::AsSet, &mut inputs);
    let keys = ["pipe", "from", "to", "travelled"].map(|key| key.to_variant());
    let described = stretches.iter().map(|stretch| {
        let pipe = inputs.find(schedule::id(stretch.pipe)).and_then(|pipe| pipe.node());
        let values =
            [pipe.to_variant(), stretch.from.to_variant(), stretch.to.to_variant(), stretch.travelled.to_variant()];
        let mut entry = VarDictionary::new();
        for (key, value) in keys.iter().zip(&values) {
            entry.set(key, value);
        }
        entry.into_read_only()
    });
    let stretches = described.collect();
    LastTrace { distance, dependencies: inputs.into_dependencies(), stretches }
}
