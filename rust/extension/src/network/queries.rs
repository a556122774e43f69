//! What scripts and followers may ask of a network.

use std::rc::Rc;
use std::sync::Arc;

use godot::classes::Path3D;
use godot::prelude::*;
use splineworks_path::{Polyline, Problem, Result};
use splineworks_roads::{JunctionView, NetworkBuild, NetworkRules, NetworkWarning, RoadNetwork, SwitchPosition};
use splineworks_traffic::{Lanes, Traffic};

use super::Network;
use super::reading::source_of;
use crate::convert::{lane_curve, lane_numbers, object, vec3, vector3};
use crate::display;
use crate::schedule;
use crate::spline::Spline;
use crate::workers::POOL;

/// The metadata that says what an import left out.
pub const IMPORT_WARNINGS: &str = "import_warnings";

impl Network {
    pub fn views(&self) -> Vec<JunctionView> {
        self.read_all();
        self.reading.borrow().road_network.views().collect()
    }

    pub fn junctions(&self) -> Array<VarDictionary> {
        let arm = |splineworks_roads::ArmView { road, distance, direction }| {
            vdict! { "spline" => &object::<Node3D>(road).to_variant(), "distance" => distance, "direction" => vector3(direction.as_vec3()) }
        };
        let junction = |view: &JunctionView| {
            let arms: Array<VarDictionary> = view.arms.iter().copied().map(arm).collect();
            let kind = ["road", "turnout", "diamond", "level_crossing"][view.kind as usize];
            vdict! { "position" => vector3(view.position.as_vec3()), "kind" => kind, "arms" => &arms, "mesh" => view.mesh as i64 }
        };
        self.views().iter().map(junction).collect()
    }

    pub fn find_junction(&self, position: Vector3) -> Option<usize> {
        self.read_all();
        self.reading.borrow().road_network.view_at(vec3(position).as_dvec3())
    }

    pub fn blocks(&self) -> Array<PackedVector3Array> {
        self.read_all();
        let blocks = self.reading.borrow().road_network.blocks();
        blocks
            .iter()
            .map(|block| block.iter().map(|point| vector3(point.as_vec3())).collect::<PackedVector3Array>())
            .collect()
    }

    /// How a turnout lies for each arm, and until it is set.
    fn turnout(&self, junction: i64) -> Result<(Vec<Option<SwitchPosition>>, SwitchPosition)> {
        self.read_all();
        let view = usize::try_from(junction).ok().and_then(|number| self.reading.borrow().road_network.view(number));
        let turnout = view.and_then(|view| Some((view.lies, view.usual?)));
        turnout.ok_or_else(|| Problem::new(format!("junction {junction} is not a turnout.")))
    }

    pub fn switch(&self, junction: i64) -> Result<i64> {
        let (lies, usual) = self.turnout(junction)?;
        let arm_of = |lie: SwitchPosition| lies.iter().position(|&own| own == Some(lie));
        Ok(self.traffic.borrow().setting(usual).and_then(arm_of).or_else(|| arm_of(usual)).unwrap_or(0) as i64)
    }

    pub fn set_switch(&self, junction: i64, arm: i64) -> Result<()> {
        let lies = self.turnout(junction)?.0;
        let branches: Vec<usize> = (0..lies.len()).filter(|&arm| lies[arm].is_some()).collect();
        let lie = usize::try_from(arm).ok().and_then(|arm| *lies.get(arm)?);
        let lie = lie.ok_or_else(|| {
            Problem::new(format!("arm {arm} is not a branch of that turnout. Those are {branches:?}."))
        })?;
        self.traffic.borrow_mut().set_switch(lie);
        self.swing_blades();
        Ok(())
    }

    pub fn swing_blades(&self) {
        if self.traffic.borrow_mut().take_thrown() {
            self.blades.follow(&self.traffic.borrow());
        }
    }

    pub fn warnings(&self) -> PackedStringArray {
        self.read_all();
        let imported = self
            .node()
            .filter(|node| node.has_meta(IMPORT_WARNINGS))
            .and_then(|node| node.get_meta(IMPORT_WARNINGS).try_to().ok());
        let mut warnings = self.describe_warnings();
        warnings.extend(self.misplaced_bans());
        warnings.extend_array(&imported.unwrap_or_default());
        warnings
    }

    pub fn describe_warnings(&self) -> PackedStringArray {
        const NAMED: usize = 8;
        let describe = |NetworkWarning { roads, problem }| {
            let mut names: Vec<String> =
                roads.iter().filter_map(|&road| Some(object::<Node>(road)?.get_name().to_string())).collect();
            names.sort();
            let others = if names.len() > NAMED { format!(" and {} more", names.len() - NAMED) } else { String::new() };
            names.truncate(NAMED);
            GString::from(&problem.within(&(names.join(", ") + &others)).to_string())
        };
        self.reading
            .borrow()
            .road_network
            .warnings_by_road()
            .into_iter()
            .chain(self.builds.build.borrow().warnings_by_road())
            .map(describe)
            .collect()
    }

    /// With `polls`, it looks for moves that have not been reported yet.
    pub fn lanes(&self, polls: bool) -> Arc<Lanes> {
        if polls {
            self.read_all();
        } else {
            self.read_reported();
        }
        let (road_network, mut known) = (&self.reading.borrow().road_network, self.lanes.borrow_mut());
        if known.0 != Some(road_network.version()) {
            let lanes = known.1.updated(road_network).banning(&self.banned_routes.borrow());
            *known = (Some(road_network.version()), Arc::new(lanes));
        }
        known.1.clone()
    }

    pub fn set_banned_routes(&self, routes: &Array<PackedVector3Array>) {
        let line = |route: PackedVector3Array| {
            Polyline::new(
                route.as_slice().iter().filter(|point| point.is_finite()).map(|&point| vec3(point).as_dvec3()),
            )
        };
        self.banned_routes.replace(routes.iter_shared().map(line).filter(|line| line.points.len() > 1).collect());
        self.lanes.borrow_mut().0 = None;
    }

    fn misplaced_bans(&self) -> Vec<GString> {
        let (road_network, routes) = (&self.reading.borrow().road_network, self.banned_routes.borrow());
        let ends = routes.iter().flat_map(|line| [line.at(0.0), line.end()]);
        let describe = |end| {
            GString::from(&format!("The banned route that ends at {end:.1} bans nothing, since that is in a junction."))
        };
        ends.filter(|&end| road_network.view_at(end).is_some()).map(describe).collect()
    }

    /// `work` must not call the engine.
    pub fn with_traffic<R>(&self, work: impl FnOnce(&mut Traffic) -> R) -> R {
        let (lanes, mut traffic) = (self.lanes(false), self.traffic.borrow_mut());
        traffic.use_lanes(&lanes);
        work(&mut traffic)
    }

    /// Has the node call `tick` in each frame from now on. The editor's lights stand still.
    pub fn start_clock(&self) {
        if let Some(mut node) = self.node().filter(|_| !godot::classes::Engine::singleton().is_editor_hint()) {
            node.set_process_internal(true);
        }
    }

    /// Moves the lights on, and tells the drivers what is in their way.
    pub fn tick(&self, seconds: f64, obstacles: Vec<glam::DVec3>) {
        let mut traffic = self.traffic.borrow_mut();
        traffic.clock += seconds;
        traffic.set_obstacles(obstacles);
        let clock = traffic.clock;
        drop(traffic);
        self.lights.follow(clock);
    }

    pub fn clock(&self) -> f64 {
        self.traffic.borrow().clock
    }

    /// Returns the goal that it had.
    pub fn forget_driver(&self, follower: InstanceId) -> Option<glam::DVec3> {
        let (mut traffic, key) = (self.traffic.borrow_mut(), schedule::key(follower));
        let goal = traffic.goal(key);
        traffic.remove(key);
        goal
    }

    /// The junctions as plain nodes in the network's space, and with `lanes` a path for each lane.
    pub fn bake_junctions(&self, lanes: bool) -> Gd<Node3D> {
        self.read_all();
        let Some((holder, node)) = self.holder().zip(self.node()) else { return Node3D::new_alloc() };
        let mut build = NetworkBuild::default();
        let built = build.update(&self.reading.borrow().road_network.junctions(), &POOL, display::FilledChunk::of);
        let mut root = display::bake(&holder, built, &self.body_settings(), &self.display.appearance(&holder));
        root.set_name(&format!("{}Baked", node.get_name()));
        root.set_transform(node.get_transform());
        for (number, blade) in build.blades().flat_map(|junction| junction.1).enumerate() {
            let mut blade = super::blades::node_of(blade, &self.traffic.borrow());
            blade.set_name(&format!("Blade{number}"));
            root.add_child(&blade);
            blade.set_owner(&root);
        }
        if lanes {
            let (lanes, mut group) = (self.lanes(false), Node3D::new_alloc());
            group.set_name("Lanes");
            root.add_child(&group);
            group.set_owner(&root);
            for lane in 0..lanes.count() {
                let mut path = Path3D::new_alloc();
                path.set_name(&format!("Lane{lane}"));
                path.set_curve(&lane_curve(lanes.line(lane)));
                path.set_meta("next_lanes", &lane_numbers(lanes.next(lane).iter().copied()).to_variant());
                path.set_meta("priority_lanes", &lane_numbers(lanes.yields_to(lane)).to_variant());
                group.add_child(&path);
                path.set_owner(&root);
            }
        }
        root
    }
}

/// Those of some splines that a network would join to the first, however indirectly.
pub fn meeting(splines: &[Rc<Spline>]) -> Vec<u64> {
    let Some((first, space)) = splines.first().and_then(|first| Some((first.id, first.node()?.get_parent_node_3d()?)))
    else {
        return Vec::new();
    };
    let road = |spline: &Rc<Spline>| {
        Some((schedule::key(spline.id), Some(source_of(spline, &space).filter(|source| source.is_road)?)))
    };
    // The editor asks whenever a spline is selected, and most have nothing to be compared with.
    let roads: Vec<_> = road(&splines[0]).map(|_| splines.iter().filter_map(road).collect()).unwrap_or_default();
    let (mut road_network, roads) = (RoadNetwork::default(), if roads.len() > 1 { roads } else { Vec::new() });
    road_network.update(NetworkRules::default(), &[], roads, &POOL);
    road_network.joined_to(schedule::key(first))
}
