//! What a pipe is connected to, and where liquid can get to from it.

use std::rc::Rc;

use godot::prelude::*;
use splineworks_path::{End, Problem, Result};
use splineworks_pipes::{Conduit, Place};

use super::PipeKind;
use super::joints::in_reach;
use crate::schedule;
use crate::spline::{Input, PointSource, Spline};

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

/// Each distance at which a pipe joins its hosts or its branches, and the place on that pipe. `input_of` reads a branch.
pub(super) fn joints(
    spline: &Spline,
    input: &Input,
    mut input_of: impl FnMut(&Spline) -> Rc<Input>,
) -> Vec<(f64, Place)> {
    let mut joints = Vec::new();
    for (end, joined) in End::BOTH.into_iter().zip(&input.reading.joints.ends) {
        let on_host =
            joined.as_ref().map(|joined| Place { pipe: schedule::key(joined.host), distance: joined.distance });
        joints.extend(on_host.map(|place| (input.undraped.get().range().at(end), place)));
    }
    for branch in spline.branches() {
        let theirs = input_of(&branch);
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
    for (distance, other) in joints(spline, &input, Spline::input) {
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

pub fn trace(spline: &Spline, distance: f64) -> Result<Array<VarDictionary>> {
    let source =
        Place { pipe: schedule::key(spline.id), distance: checked_distance("distance", distance, &spline.input())? };
    let mut inputs = rustc_hash::FxHashMap::default();
    let mut input_of = |pipe: &Spline| inputs.entry(pipe.id).or_insert_with(|| pipe.input()).clone();
    let stretches = splineworks_pipes::trace(source, |key| {
        let pipe = schedule::find::<Spline>(schedule::id(key))?;
        let input = input_of(&pipe);
        let path = Some(input.undraped.get()).filter(|path| !path.is_empty())?;
        let (length, is_closed) = (path.length(), path.is_closed());
        Some(Conduit {
            length,
            is_closed,
            shut_valves: shut_valves(&pipe, &input),
            joints: joints(&pipe, &input, &mut input_of),
        })
    });
    let keys = ["pipe", "from", "to", "travelled"].map(|key| key.to_variant());
    let described = stretches.iter().map(|stretch| {
        let values =
            [node_of(stretch.pipe), stretch.from.to_variant(), stretch.to.to_variant(), stretch.travelled.to_variant()];
        let mut entry = VarDictionary::new();
        for (key, value) in keys.iter().zip(&values) {
            entry.set(key, value);
        }
        entry
    });
    Ok(described.collect())
}
