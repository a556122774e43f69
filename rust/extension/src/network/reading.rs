//! Reads the roads and markers that have changed into the network.

use std::rc::Rc;

use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use splineworks_mesh::Attachments;
use splineworks_path::limits::MAX_BODIES;
use splineworks_roads::{ArmName, ArmRef, Junctions, Marker, NetworkRules, RoadNetwork, RoadSource};
use splineworks_scheduler::Event;

use super::Network;
use crate::control::relative_transform;
use crate::convert::affine;
use crate::schedule;
use crate::sources::Surface;
use crate::spline::{Settings, Spline, Styled};
use crate::workers::POOL;

/// How a network reads its node.
pub struct Class {
    /// Its rules, and whether it updates by itself and is baked.
    pub settings: fn(&Gd<Node3D>) -> (NetworkRules, [bool; 2]),
    pub markers: fn(&Gd<Node3D>) -> Vec<(InstanceId, Marker)>,
    /// Returns the marker's banned turns, as they are afterwards.
    pub tell_marker: fn(InstanceId, MarkerResult) -> Option<Vec<[ArmRef; 2]>>,
    pub find_spline: fn(InstanceId) -> Option<Rc<Spline>>,
}

/// What came of a marker.
pub struct MarkerResult {
    /// Its junction's position, or why it has none.
    pub place: Result<glam::DVec3, &'static str>,
    pub arms: Option<Vec<ArmName>>,
}

struct Member {
    /// They keep its materials and models alive.
    settings: Rc<Settings>,
    is_threaded: bool,
    is_provisional: bool,
}

#[derive(Default)]
pub(super) struct Reading {
    pub road_network: RoadNetwork,
    members: FxHashMap<InstanceId, Member>,
    markers: Vec<Marker>,
    /// In the same order.
    marker_nodes: Vec<InstanceId>,
    /// The network has been updated since the markers were told of it.
    have_markers_changed: bool,
    /// Those of its bodies, from body 1 on.
    pub surfaces: Vec<Surface>,
    /// The roads whose meshes may not have caught up.
    pub woken: FxHashSet<InstanceId>,
}

impl Reading {
    pub fn is_lightmapped(&self) -> bool {
        self.members.values().any(|member| member.settings.options.finish.texel_size.is_some())
    }

    pub fn is_threaded(&self) -> bool {
        self.members.values().any(|member| member.is_threaded)
    }

    pub fn is_provisional(&self) -> bool {
        self.members.values().any(|member| member.is_provisional)
    }

    /// For each of a road's bodies, the number of one that is like it. Past the limit, that is the last.
    fn bodies(&mut self, settings: &Settings) -> Vec<u8> {
        let number = |own: usize| {
            let surface = settings.body.surface(own as u8);
            let known = self.surfaces.iter().position(|known| *known == surface);
            self.surfaces.extend((known.is_none() && self.surfaces.len() + 1 < MAX_BODIES).then_some(surface));
            known.map_or(self.surfaces.len(), |index| index + 1) as u8
        };
        (0..=settings.body.surfaces.len()).filter(|_| settings.options.collision).map(number).collect()
    }
}

/// None unless it is a road. Its bodies are still to be numbered.
pub(super) fn source_of(spline: &Spline, space: &Gd<Node3D>) -> Option<RoadSource> {
    let input = spline.input();
    let style = input.kind_as::<Styled>().filter(|kind| kind.is_road)?.style.clone();
    let (spline_path, node) = (spline.spline_path(), spline.node().filter(|_| space.is_instance_valid())?);
    let (options, transform) = (input.reading.settings.options, affine(relative_transform(&node, space)));
    Some(RoadSource { spline_path, style, transform, options, bodies: Vec::new(), is_off: spline.is_off() })
}

impl Network {
    /// Every `MeshSpline` that has no nearer network, in tree order.
    pub fn splines(&self) -> Vec<Rc<Spline>> {
        let Some(node) = self.node() else { return Vec::new() };
        let nodes = node.find_children_ex("*").type_("MeshSpline").owned(false).done();
        let splines = nodes.iter_shared().filter_map(|node| (self.class.find_spline)(node.instance_id()));
        splines.filter(|spline| spline.find_network() == Some(self.id)).collect()
    }

    pub fn attachments(&self, road: InstanceId) -> Attachments {
        self.read(false);
        self.reading.borrow().road_network.attachments(schedule::key(road))
    }

    pub fn surfaces(&self) -> Junctions {
        self.read(true);
        self.reading.borrow().road_network.junctions()
    }

    pub fn has_road(&self, road: InstanceId) -> bool {
        self.reading.borrow().members.contains_key(&road)
    }

    /// Takes in the changes that have been reported. With `polls` it asks every road, and so sees the moves that
    /// are reported only later in the frame.
    pub(super) fn read(&self, polls: bool) {
        let is_needed = polls || schedule::mark_dirty(self.id, |dirty| dirty.is_any);
        // A terrain's script may ask about the network while a road is being laid on it.
        let Some(node) = self.node().filter(|_| is_needed && !self.is_reading.replace(true)) else { return };
        let mut dirty = schedule::mark_dirty(self.id, std::mem::take);
        let lists = dirty.children || polls && !node.is_inside_tree();
        if lists || polls {
            dirty.points.extend(self.reading.borrow().members.keys());
            dirty.points.extend(lists.then(|| self.splines()).into_iter().flatten().map(|spline| spline.id));
        }
        let changes: Vec<_> = dirty.points.into_iter().filter_map(|road| self.read_road(road, &node)).collect();
        self.is_reading.set(false);
        let Some(node) = self.node() else { return };

        let (rules, switches) = (self.class.settings)(&node);
        let markers = (lists || dirty.settings).then(|| (self.class.markers)(&node));
        let mut reading = self.reading.borrow_mut();
        if let Some(markers) = markers {
            (reading.marker_nodes, reading.markers) = markers.into_iter().unzip();
        }
        reading.have_markers_changed = true;
        let Reading { road_network, markers: known, woken, .. } = &mut *reading;
        let moved: Vec<InstanceId> =
            road_network.update(rules, known, changes, &POOL).into_iter().map(schedule::id).collect();
        woken.extend(&moved);
        drop(reading);
        self.set_switches(switches);
        moved.into_iter().for_each(|road| schedule::tell(road, Event::Edited));
        if polls {
            self.tell_markers();
        }
    }

    /// Each road that enters the tree has the network read. Markers hear only of queries and builds, so that they do not
    /// name their bans after a junction that a script has half made.
    pub(super) fn tell_markers(&self) {
        let mut reading = self.reading.borrow_mut();
        if reading.marker_nodes.is_empty() || !std::mem::take(&mut reading.have_markers_changed) {
            return;
        }
        let is_settled = !reading.is_provisional();
        let Reading { road_network, markers, marker_nodes, .. } = &mut *reading;
        for (index, (marker, &node)) in markers.iter_mut().zip(&*marker_nodes).enumerate() {
            let has_bans = !marker.rules.banned_turns.is_empty();
            let arms = if has_bans && is_settled { road_network.marked_arms(index) } else { None };
            if let Some(turns) =
                (self.class.tell_marker)(node, MarkerResult { place: road_network.marked_place(index), arms })
            {
                marker.rules.banned_turns = turns;
            }
        }
    }

    /// Has the markers take in every change that has been reported.
    pub fn update_markers(&self) {
        self.read(false);
        self.tell_markers();
    }

    /// None if the network is to keep what it has.
    fn read_road(&self, id: InstanceId, node: &Gd<Node3D>) -> Option<(u64, Option<RoadSource>)> {
        let spline = (self.class.find_spline)(id).filter(|spline| spline.find_network() == Some(self.id));
        let source = spline.as_ref().and_then(|spline| source_of(spline, node));
        let mut reading = self.reading.borrow_mut();
        let Some((spline, source)) = spline.zip(source) else {
            return reading.members.remove(&id).map(|_| (schedule::key(id), None));
        };
        let input = spline.reader.input();
        // Until the ground answers, the old road is the better stand-in.
        if input.is_provisional() && reading.members.get(&id).is_some_and(|known| !known.is_provisional) {
            return None;
        }
        let (settings, is_provisional) = (input.reading.settings.clone(), input.is_provisional());
        let bodies = reading.bodies(&settings);
        reading.members.insert(id, Member { settings, is_threaded: spline.is_threaded(), is_provisional });
        reading.woken.insert(id);
        Some((schedule::key(id), Some(RoadSource { bodies, ..source })))
    }
}
