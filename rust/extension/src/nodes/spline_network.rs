use std::cell::OnceCell;
use std::rc::Rc;

use godot::classes::notify::Node3DNotification;
use godot::classes::{ArrayMesh, Curve3D, MeshInstance3D};
use godot::prelude::*;
use splineworks_roads::NetworkRules;
use splineworks_scheduler::Moment;
use splineworks_traffic::Lanes;

use super::find_spline;
use crate::convert::{lane_curve, lane_numbers, object, packed_vector3s, vec3};
use crate::display::gather;
use crate::inspected::inspected;
use crate::network::{self, Network, Settings};
use crate::properties::List;
use crate::schedule;

inspected! {
    /// Joins the roads beneath it wherever they cross or meet, and knows their lanes.
    ///
    /// A road is a `MeshSpline` whose style has a `SplineRoad` layer, and track is one whose style says so. Junctions take their materials, collision,
    /// lightmap, detail and threading from their roads. Positions are in this node's space.
    pub struct SplineNetwork: Node3D {
        /// An end that stops this near to another road's edge is joined to it. What overshoots the far edge by less is
        /// dropped.
        #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
        snap_distance: f64 = 1.0,
        /// The radius of the kerbs between roads. It is less in a sharp fork, and never less than a pavement's width.
        #[export(range = (0.0, 30.0, 0.01, or_greater, suffix = "m"))]
        kerb_radius: f64 = 4.0,
        /// Traffic drives on the left.
        #[export]
        left_hand_traffic: bool = false,
        /// Drives through several junctions that are banned as a whole, though each of their turns is legal. Each is a line
        /// along the roads, which starts before its first junction and ends after its last. After changing the array in place
        /// from a script, assign it again.
        #[export]
        banned_routes: List<PackedVector3Array> = List::default(),
        /// Shows any change to the junctions in the same frame. When off, they are built on entering the tree and by
        /// `rebuild()`.
        #[export_group(name = "Building")]
        #[export]
        auto_update: bool = true,
        /// A bake keeps each lane as a `Path3D`, with the metadata `next_lanes` and `priority_lanes`.
        #[export]
        bake_lanes: bool = false,
        /// A bake stands in for the junctions, so they have no mesh or collision. The lanes still work.
        #[export]
        baked: bool = false,
    }

    state {
        // A node has no id while it is being constructed, so this is made on first use.
        network: OnceCell<Rc<Network>>,
    }

    api {
        /// Emitted after each build of the junctions.
        #[signal]
        fn rebuilt();

        /// The lane has no light.
        #[constant]
        const LIGHT_NONE: i32 = 0;
        /// Its traffic waits.
        #[constant]
        const LIGHT_RED: i32 = 1;
        /// Its traffic stops if it can.
        #[constant]
        const LIGHT_AMBER: i32 = 2;
        /// Its traffic may go.
        #[constant]
        const LIGHT_GREEN: i32 = 3;

        /// Builds every `MeshSpline` beneath it, and every junction, now. It works outside the tree too.
        #[func(gd_self)]
        fn rebuild(this: Gd<Self>) {
            Self::network_of(&this).rebuild();
        }

        /// The junctions and every spline's `bake()`, in place under one node that has this node's transform and
        /// owns them all. It is outside the tree: add it or free it.
        #[func(gd_self)]
        fn bake(this: Gd<Self>) -> Gd<Node3D> {
            let (root, space) = (Self::_bake_junctions(this.clone()), this.clone().upcast());
            for spline in Self::network_of(&this).splines() {
                if let Some(node) = spline.node() {
                    gather(&root, &space, node.upcast(), || spline.bake());
                }
            }
            root
        }

        /// What could not be joined, and why. The editor shows the same beside the node. An imported network also says what was left out.
        #[func(gd_self)]
        fn get_warnings(this: Gd<Self>) -> PackedStringArray {
            Self::network_of(&this).warnings()
        }

        /// Every `MeshSpline` beneath this node that has no nearer network, in tree order.
        #[func(gd_self)]
        fn get_splines(this: Gd<Self>) -> Array<Gd<MeshInstance3D>> {
            Self::network_of(&this).splines().iter().filter_map(|spline| spline.node()).collect()
        }

        /// Each junction's `position`, `kind` ("road", "turnout", "diamond" or "level_crossing"), the number of its
        /// `mesh`, and its `arms`, clockwise from -Z. An arm has a `spline`, the
        /// `distance` on it at which its own mesh starts, and the `direction` in which it leaves.
        #[func(gd_self)]
        fn get_junctions(this: Gd<Self>) -> Array<VarDictionary> {
            Self::network_of(&this).junctions()
        }

        /// The number in `get_junctions()` of the junction that a place is on, or -1.
        #[func(gd_self)]
        fn find_junction(this: Gd<Self>, position: Vector3) -> i64 {
            if !position.is_finite() {
                godot_error!("find_junction: the position {position} is not finite (NaN or infinity).");
            }
            Self::network_of(&this).find_junction(position).map_or(-1, |number| number as i64)
        }

        /// The outline of each piece of land that roads enclose, along the back of their pavements. Give one to a closed
        /// `MeshSpline` with a linear curve and a `SplineArea`, to fill it.
        #[func(gd_self)]
        fn get_blocks(this: Gd<Self>) -> Array<PackedVector3Array> {
            Self::network_of(&this).blocks()
        }

        /// Sets a turnout for one of its two branches. Both numbers are as in `get_junctions()`. If a train is passing, the
        /// blades wait for it.
        #[func(gd_self)]
        fn set_switch(this: Gd<Self>, junction: i64, arm: i64) {
            Self::network_of(&this).set_switch(junction, arm).unwrap_or_else(|problem| godot_error!("set_switch: {problem}"));
        }

        /// The arm that a turnout is set for: at first, the track that runs through. -1, with an error, if it is no turnout.
        #[func(gd_self)]
        fn get_switch(this: Gd<Self>, junction: i64) -> i64 {
            Self::network_of(&this).switch(junction).map_err(|problem| godot_error!("get_switch: {problem}")).unwrap_or(-1)
        }

        /// The mesh of each junction in the last build, in the order of `get_junctions()`. Turnouts that are close
        /// together share one.
        #[func]
        fn get_junction_meshes(&self) -> Array<Gd<ArrayMesh>> {
            self.network().display.summary().meshes.iter().cloned().collect()
        }

        /// The number of lanes, on the roads and through the junctions. Any edit numbers them again.
        #[func(gd_self)]
        fn get_lane_count(this: Gd<Self>) -> i64 {
            Self::network_of(&this).lanes(true).count() as i64
        }

        /// The middle of a lane, in the direction of its traffic.
        #[func(gd_self)]
        fn get_lane_curve(this: Gd<Self>, lane: i64) -> Option<Gd<Curve3D>> {
            Self::of_lane(&this, "get_lane_curve", lane, |lanes, lane| Some(lane_curve(lanes.line(lane))))
        }

        /// The lanes that start where this one ends. There are none only at the end of a one-way road.
        #[func(gd_self)]
        fn get_next_lanes(this: Gd<Self>, lane: i64) -> PackedInt32Array {
            Self::of_lane(&this, "get_next_lanes", lane, |lanes, lane| lane_numbers(lanes.next(lane).iter().copied()))
        }

        /// The lanes that cross or join this one in a junction, and that its traffic gives way to.
        #[func(gd_self)]
        fn get_priority_lanes(this: Gd<Self>, lane: i64) -> PackedInt32Array {
            Self::of_lane(&this, "get_priority_lanes", lane, |lanes, lane| lane_numbers(lanes.yields_to(lane)))
        }

        /// What the light shows for a lane that crosses a junction or leads into one: one of the `LIGHT_` constants.
        #[func(gd_self)]
        fn get_light(this: Gd<Self>, lane: i64) -> i64 {
            let phase = Self::of_lane(&this, "get_light", lane, Lanes::phase);
            phase.map_or(0, |phase| 1 + phase.light(Self::network_of(&this).clock()) as i64)
        }

        /// The lane that is nearest to a position, or -1 if there are none.
        #[func(gd_self)]
        fn find_lane(this: Gd<Self>, position: Vector3) -> i64 {
            Self::network_of(&this).lanes(false).nearest(vec3(position).as_dvec3()).map_or(-1, |lane| lane as i64)
        }

        /// The shortest legal drive between the places on the lanes that are nearest to two positions, or null if
        /// there is none. A position on a road's centre line may use either side. It goes by rail if `from` is nearest to track.
        #[func(gd_self)]
        fn find_route(this: Gd<Self>, from: Vector3, to: Vector3) -> Option<Gd<Curve3D>> {
            let route = Self::network_of(&this).lanes(true).route(vec3(from).as_dvec3(), vec3(to).as_dvec3());
            route.as_ref().map(lane_curve)
        }

        #[func(gd_self)]
        pub fn _bake_junctions(this: Gd<Self>) -> Gd<Node3D> {
            let lanes = this.bind().bake_lanes;
            Self::network_of(&this).bake_junctions(lanes)
        }

        #[func(gd_self)]
        fn _get_lane_lines(this: Gd<Self>) -> PackedVector3Array {
            packed_vector3s(Self::network_of(&this).lanes(false).arrows().as_flattened())
        }

        #[func]
        fn _find_meeting(splines: Array<Gd<Node3D>>) -> Array<Gd<Node3D>> {
            let splines: Vec<_> = splines.iter_shared().filter_map(|node| find_spline(node.instance_id())).collect();
            network::meeting(&splines).into_iter().filter_map(object).collect()
        }

        // For benchmarks: does now what the end of this frame would.
        #[func(gd_self)]
        fn _update_spline(this: Gd<Self>) {
            schedule::wake(this.instance_id(), Moment::EndOfFrame);
        }
    }
}

impl SplineNetwork {
    fn settings(&self) -> Settings {
        let Self { snap_distance, kerb_radius, left_hand_traffic, auto_update, baked, .. } = *self;
        let rules = NetworkRules { snap_distance, kerb_radius, keeps_left: left_hand_traffic };
        Settings { rules, auto_update, baked }
    }

    fn network(&self) -> Rc<Network> {
        self.network.get_or_init(|| Network::new(self.base().instance_id(), self.settings())).clone()
    }

    pub fn network_of(this: &Gd<Self>) -> Rc<Network> {
        this.bind().network()
    }

    fn of_lane<R: Default>(this: &Gd<Self>, method: &str, lane: i64, ask: impl FnOnce(&Lanes, usize) -> R) -> R {
        let lanes = Self::network_of(this).lanes(false);
        if !(0..lanes.count() as i64).contains(&lane) {
            godot_error!("{method}: there is no lane {lane}. The network has {}.", lanes.count());
            return R::default();
        }
        ask(&lanes, lane as usize)
    }

    fn edited(&mut self, property: &str, differs: bool) {
        if property == "banned_routes" {
            self.network().set_banned_routes(&self.banned_routes.0);
        }
        if differs {
            self.network().set_settings(self.settings());
        }
    }
}

#[godot_api]
impl INode3D for SplineNetwork {
    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::INTERNAL_PROCESS {
            let (network, node) = (self.network(), self.base().clone());
            let _allows_calls_back = self.base_mut();
            network.tick(node.get_process_delta_time(), super::obstacles::around(&node));
        } else if Network::NOTIFICATIONS.contains(&what) {
            let network = self.network();
            let _allows_calls_back = self.base_mut();
            network.notify(what);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.network().describe_warnings()
    }
}
