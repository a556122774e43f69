//! The splines of a scene, as a terrain needs them.

use std::rc::Rc;

use glam::{Vec2, Vec3};
use godot::prelude::*;
use splineworks_scheduler::{Event, Key, Scheduler};
use splineworks_terrain::{Earthwork, Grid, Strip, is_on_other_storey, may_lie_over};

use crate::adapters::EngineTerrain;
use crate::control::{ancestors, descendants, world_transform};
use crate::convert::affine;
use crate::network::Network;
use crate::schedule;
use crate::spline::{MeshKind, Reading, Spline};
use crate::world::{GroundSource, shaped_targets};

/// Equal for as long as a spline is unchanged.
#[derive(PartialEq)]
pub struct SplineState {
    spline: InstanceId,
    reading: Reading,
    placement: Option<Transform3D>,
}

/// Those of one of the scheduler's lists that are in the same viewport as a node.
fn in_viewport(node: &Gd<Node3D>, list: fn(&Scheduler) -> Vec<Key>) -> Vec<Rc<Spline>> {
    let viewport = node.get_viewport();
    let mut splines: Vec<Rc<Spline>> = schedule::find_all(|scheduler| list(scheduler));
    splines.retain(|spline| spline.node().is_some_and(|node| node.get_viewport() == viewport));
    splines
}

/// Outside the tree nothing reports where a spline is, so they are looked for beneath the same root.
fn beneath_root(node: &Gd<Node3D>) -> Vec<Rc<Spline>> {
    let root = ancestors(node).last().unwrap_or_else(|| node.clone().upcast());
    let nodes = descendants(&root, "MeshSpline");
    nodes.iter_shared().chain([root]).filter_map(|node| schedule::find(node.instance_id())).collect()
}

fn points_in_world(spline: &Spline) -> Vec<Vec3> {
    let Some(to_world) = spline.node().map(|node| affine(world_transform(&node))) else { return Vec::new() };
    spline.reader.input().reading.points.positions.iter().map(|&point| to_world.transform_point3(point)).collect()
}

/// The splines whose ground layers shape one terrain.
pub struct ShapingSplines(Vec<Rc<Spline>>);

impl ShapingSplines {
    pub fn find(node: &Gd<Node3D>, terrain: &dyn EngineTerrain) -> Self {
        let is_in_tree = node.is_inside_tree();
        let mut splines = if is_in_tree { in_viewport(node, Scheduler::ground_shapers) } else { beneath_root(node) };
        let mut others = shaped_targets(node);
        others.retain(|other| other.instance_id() != terrain.node());
        splines.retain(|spline| {
            spline.node().is_some_and(|node| !node.is_queued_for_deletion()) && spline.input().kind().shapes_ground()
        });
        if !others.is_empty()
            && let Ok(target) = Gd::try_from_instance_id(terrain.node())
        {
            splines.retain(|spline| {
                let points = points_in_world(spline);
                let heights = |ground: &Gd<Node>| GroundSource::heights_of(ground, &points, true).unwrap_or_default();
                !is_on_other_storey(&points, &heights(&target), &others.iter().map(heights).collect::<Vec<_>>())
            });
        }
        Self(splines)
    }

    /// Leaves only those of some nodes.
    pub fn among(mut self, nodes: &[InstanceId]) -> Self {
        self.0.retain(|spline| nodes.contains(&spline.id));
        self
    }

    pub fn states(&self) -> Vec<SplineState> {
        let state = |spline: &Rc<Spline>| SplineState {
            spline: spline.id,
            reading: spline.input().reading.clone(),
            placement: spline.node().map(|node| world_transform(&node)),
        };
        self.0.iter().map(state).collect()
    }

    /// Has those that lie on the ground look at it again now.
    pub fn probe(&self) {
        self.0.iter().for_each(|spline| spline.probe_now());
    }

    /// None while any is waiting for the world, and so is not yet where it will be.
    pub fn works(&self, terrain: &dyn EngineTerrain, grid: Grid) -> Option<Vec<Earthwork>> {
        let mut works = Vec::new();
        let mut networks: Vec<Rc<Network>> = Vec::new();
        for spline in &self.0 {
            let spline_path = spline.spline_path();
            let input = spline.reader.input();
            let Some(kind) = input.kind_as::<MeshKind>() else { continue };
            if input.is_provisional() && kind.style.terrain.is_some() {
                return None;
            }
            if let Some(network) = spline.find_network().and_then(schedule::find::<Network>)
                && networks.iter().all(|known| known.id != network.id)
            {
                // This also brings its roads' junctions up to date.
                let junctions = network.junction_shapes();
                let to_grid = network.node().map(|node| terrain.to_grid(&node, grid.scale));
                works.extend(to_grid.map(|to_grid| Earthwork::Junctions(junctions, to_grid)));
                networks.push(network);
            }
            let Some(node) = spline.node() else { continue };
            let attachments = spline.network_attachments();
            works.push(Earthwork::Strip(Strip {
                spline_path,
                style: kind.style.clone(),
                to_grid: terrain.to_grid(&node.upcast(), grid.scale),
                trim: input.reading.settings.options.trim,
                junction_gaps: attachments.junction_gaps,
                roofed_gaps: attachments.passing.roofed,
            }));
        }
        Some(works)
    }
}

/// Has what rests on the world look at it again, within a box of X and Z or anywhere.
pub fn redrape_splines(node: &Gd<Node3D>, changed: Option<[Vec2; 2]>) {
    for spline in in_viewport(node, Scheduler::resting_splines) {
        if changed.is_none_or(|changed| may_lie_over(&points_in_world(&spline), changed)) {
            schedule::send(spline.id, Event::WorldIsNew);
        }
    }
}
