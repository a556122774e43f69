//! The splines of a scene, as a terrain needs them.

use std::rc::Rc;

use glam::{Vec2, Vec3Swizzles};
use godot::prelude::*;
use splineworks_roads::Junctions;
use splineworks_scheduler::Event;
use splineworks_terrain::{Grid, Strip, Work};

use crate::control::world_transform;
use crate::convert::affine;
use crate::schedule;
use crate::spline::{Reading, Spline, Styled};

/// How far a curve and its width may stray from the box of its points, and still hear of a change of the ground.
const STRAY: f32 = 100.0;

/// How a terrain finds its splines.
pub struct Class {
    pub find_spline: fn(InstanceId) -> Option<Rc<Spline>>,
    /// Those of a network, as they are now.
    pub junctions: fn(InstanceId) -> Option<Junctions>,
}

/// Equal for as long as a spline is unchanged.
pub type State = (InstanceId, Reading, Option<Transform3D>);

/// Those of a class in the same viewport, or outside the tree beneath the same root.
fn splines(node: &Gd<Node3D>, class: &Class, name: &str) -> Vec<Rc<Spline>> {
    let viewport = node.get_viewport();
    let top = || std::iter::successors(Some(node.clone().upcast::<Node>()), |node| node.get_parent()).last();
    let root = viewport.clone().map(Gd::upcast).or_else(top);
    let nodes = root.iter().flat_map(|root| {
        root.find_children_ex("*")
            .type_(name)
            .owned(false)
            .done()
            .iter_shared()
            .chain([root.clone()])
            .collect::<Vec<_>>()
    });
    let nodes =
        nodes.filter(|node| node.is_class(name) && node.get_viewport() == viewport && !node.is_queued_for_deletion());
    nodes.filter_map(|node| (class.find_spline)(node.instance_id())).collect()
}

/// The splines that have ground layers.
pub struct Shapers {
    class: &'static Class,
    splines: Vec<Rc<Spline>>,
}

impl Shapers {
    pub fn find(node: &Gd<Node3D>, class: &'static Class) -> Self {
        let mut splines = splines(node, class, "MeshSpline");
        splines.retain(|spline| spline.input().kind().shapes_ground());
        Self { class, splines }
    }

    /// Leaves only those of some nodes.
    pub fn among(mut self, nodes: &[InstanceId]) -> Self {
        self.splines.retain(|spline| nodes.contains(&spline.id));
        self
    }

    pub fn states(&self) -> Vec<State> {
        let state = |spline: &Rc<Spline>| {
            (spline.id, spline.input().reading.clone(), spline.node().map(|node| world_transform(&node)))
        };
        self.splines.iter().map(state).collect()
    }

    /// Has those that lie on the ground look at it again now.
    pub fn probe(&self) {
        self.splines.iter().for_each(|spline| spline.probe_now());
    }

    /// None while any is waiting for the world, and so is not yet where it will be.
    pub fn works(&self, grid: &Grid) -> Option<Vec<Work>> {
        let from_world = grid.to_world.inverse();
        let (mut works, mut networks) = (Vec::new(), Vec::new());
        for spline in &self.splines {
            let (spline_path, input) = (spline.spline_path(), spline.reader.input());
            let Some((node, kind)) = spline.node().zip(input.kind_as::<Styled>()) else { continue };
            if input.is_provisional() && kind.style.terrain.is_some() {
                return None;
            }
            let (to_grid, trim) = (from_world * affine(world_transform(&node)), input.reading.settings.options.trim);
            let openings = spline.junctions().openings;
            networks.extend(spline.find_network().filter(|network| !networks.contains(network)));
            works.push(Work::Strip(Strip { spline_path, style: kind.style.clone(), to_grid, trim, openings }));
        }
        let junctions = |network: InstanceId| {
            let node = Gd::<Node3D>::try_from_instance_id(network).ok()?;
            Some(Work::Junctions((self.class.junctions)(network)?, from_world * affine(world_transform(&node))))
        };
        works.extend(networks.into_iter().filter_map(junctions));
        Some(works)
    }
}

/// Has what rests on the world look at it again, within a box of X and Z or anywhere.
pub fn tell_resting(node: &Gd<Node3D>, class: &Class, changed: Option<[Vec2; 2]>) {
    for spline in ["MeshSpline", "PipeSpline"].into_iter().flat_map(|name| splines(node, class, name)) {
        let input = spline.reader.input();
        let Some(placement) = input.reading.placement.filter(|_| input.kind().rests_on_world()) else { continue };
        let is_near = |[low, high]: [Vec2; 2]| {
            let places =
                input.reading.points.positions.iter().map(|&point| affine(placement).transform_point3(point).xz());
            let [least, most] = places.fold([Vec2::MAX, Vec2::MIN], |[least, most], at| [least.min(at), most.max(at)]);
            (least - STRAY).cmple(high).all() && (most + STRAY).cmpge(low).all()
        };
        if changed.is_none_or(is_near) {
            schedule::tell(spline.id, Event::WorldIsNew);
        }
    }
}
