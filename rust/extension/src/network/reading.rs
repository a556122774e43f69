//! Reads the roads and markers that have changed into the network.

use std::rc::Rc;

use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use splineworks_path::limits::MAX_BODIES;
use splineworks_roads::{Junctions, Marker, RoadKey, RoadNetwork, RoadSource};
use splineworks_scheduler::Event;

use super::{Network, SplineJunction};
use crate::control::{descendants, differ, relative_transform, world_transform};
use crate::convert::affine;
use crate::display::BodySettings;
use crate::schedule;
use crate::sources::Surface;
use crate::spline::{MeshKind, Settings, Spline, network_above};
use crate::workers::POOL;

struct Member {
    /// They keep its materials and models alive.
    settings: Rc<Settings>,
    is_road: bool,
    is_threaded: bool,
    is_provisional: bool,
}

#[derive(Default)]
pub(super) struct Reading {
    pub road_network: RoadNetwork,
    members: FxHashMap<InstanceId, Member>,
    /// The members whose points can move with no report until later in the frame. A query polls only these.
    silent_members: FxHashSet<InstanceId>,
    /// Where the network and its members' parents were in the world. Their moves are reported late too. None
    /// if members were read with the parent in different places.
    parents: FxHashMap<InstanceId, Option<Transform3D>>,
    markers: Vec<Marker>,
    /// In the same order as `markers`.
    marker_nodes: Vec<InstanceId>,
    /// The network has been updated since the markers were told of it.
    are_markers_behind: bool,
    /// Those of its bodies, from body 1 on.
    pub surfaces: Vec<Surface>,
}

impl Reading {
    fn roads(&self) -> impl Iterator<Item = &Member> {
        self.members.values().filter(|member| member.is_road)
    }

    pub fn is_lightmapped(&self) -> bool {
        self.roads().any(|member| member.settings.options.finish.texel_size.is_some())
    }

    pub fn is_threaded(&self) -> bool {
        self.roads().any(|member| member.is_threaded)
    }

    pub fn is_provisional(&self) -> bool {
        self.roads().any(|member| member.is_provisional)
    }

    /// For each of a road's bodies, the number of the network's body that is like it. Past the limit, that is the last.
    fn number_bodies(&mut self, body: &BodySettings) -> Vec<u8> {
        let number = |own: usize| {
            let surface = body.surface(own as u8);
            if let Some(index) = self.surfaces.iter().position(|known| *known == surface) {
                return index as u8 + 1;
            }
            if self.surfaces.len() + 1 < MAX_BODIES {
                self.surfaces.push(surface);
            }
            self.surfaces.len() as u8
        };
        (0..=body.surfaces.len()).map(number).collect()
    }

    fn note_parent(&mut self, parent: &Gd<Node3D>) {
        let now = world_transform(parent);
        let known = self.parents.entry(parent.instance_id()).or_insert(Some(now));
        if known.is_some_and(|known| differ(known, now)) {
            *known = None;
        }
    }

    /// The members that may have moved without a report.
    fn unreported(&mut self) -> Vec<InstanceId> {
        let has_moved = |(&parent, &was): (&InstanceId, &Option<Transform3D>)| {
            let parent = Gd::<Node3D>::try_from_instance_id(parent).ok();
            parent.zip(was).is_none_or(|(parent, was)| differ(world_transform(&parent), was))
        };
        if self.parents.iter().any(has_moved) {
            self.parents.clear();
            self.members.keys().copied().collect()
        } else {
            self.silent_members.iter().copied().collect()
        }
    }
}

/// None unless it is a `MeshSpline`. `bodies` is left empty, for the caller to fill.
pub(super) fn source_of(spline: &Spline, space: &Gd<Node3D>) -> Option<RoadSource> {
    let input = spline.input();
    let kind = input.kind_as::<MeshKind>()?;
    let (style, is_road) = (kind.style.clone(), kind.is_road);
    let spline_path = spline.spline_path();
    // Draping can run a script that frees either node.
    let node = spline.node()?;
    if !space.is_instance_valid() {
        return None;
    }
    let transform = affine(relative_transform(&node, space));
    let options = input.reading.settings.options;
    let tie_breaker = node.get_name().hash_u32();
    Some(RoadSource {
        spline_path,
        style,
        is_road,
        transform,
        options,
        bodies: Vec::new(),
        is_off: spline.is_off(),
        tie_breaker,
    })
}

impl Network {
    /// Every `MeshSpline` that has no nearer network, in tree order.
    pub fn splines(&self) -> Vec<Rc<Spline>> {
        let Some(node) = self.node() else { return Vec::new() };
        let nodes = descendants(&node, "MeshSpline");
        let splines = nodes.iter_shared().filter_map(|node| schedule::find(node.instance_id()));
        splines.filter(|spline: &Rc<Spline>| spline.find_network() == Some(self.id)).collect()
    }

    /// As they are now, for a terrain to be stamped with.
    pub fn junction_shapes(&self) -> Junctions {
        self.read_all();
        self.reading.borrow().road_network.junctions()
    }

    pub fn has_road(&self, road: InstanceId) -> bool {
        self.reading.borrow().members.get(&road).is_some_and(|member| member.is_road)
    }

    /// Takes in the changes that have been reported.
    pub(super) fn read_reported(&self) {
        if schedule::ask(|scheduler| scheduler.is_stale(schedule::key(self.id))) {
            self.send(Event::NetworkAsked { polls: false });
        }
    }

    /// Takes in every change, even a move that will only be reported later in the frame.
    pub fn read_all(&self) {
        self.send(Event::NetworkAsked { polls: true });
        self.tell_markers();
    }

    /// Reads the roads that have changed, and gives each road the junctions that it now has. Returns those whose
    /// junctions differ.
    pub(super) fn join_roads(&self, changed: Vec<RoadKey>, polls: bool) -> Option<Vec<RoadKey>> {
        let node = self.node()?;
        let dirty = schedule::with_dirty_flags(self.id, std::mem::take);
        let mut roads: FxHashSet<InstanceId> = changed.into_iter().map(schedule::id).collect();
        if dirty.everything {
            self.reading.take();
        }
        // Outside the tree, nothing reports what comes or goes beneath a child.
        let lists_all = dirty.everything || dirty.children || (polls && !node.is_inside_tree());
        if lists_all {
            let splines = self.splines();
            roads.extend(splines.iter().map(|spline| spline.id).chain(self.reading.borrow().members.keys().copied()));
        } else if polls {
            roads.extend(self.reading.borrow_mut().unreported());
        }
        if !roads.is_empty() {
            self.reading.borrow_mut().note_parent(&node);
        }
        let changes: Vec<_> = roads.iter().filter_map(|&road| self.read_road(road, &node)).collect();
        let mut looks = self.looks.take();
        roads.iter().filter(|_| node.is_instance_valid()).for_each(|&road| looks.read(schedule::key(road), &node));
        self.looks.set(looks);
        if lists_all || dirty.settings {
            self.read_markers(&self.node()?);
        }

        let mut reading = self.reading.borrow_mut();
        let Reading { road_network, markers, are_markers_behind, .. } = &mut *reading;
        let with_new_gaps = road_network.update(self.settings.get().rules, markers, changes, &POOL);
        let has_read_roads = !roads.is_empty();
        *are_markers_behind |= lists_all || dirty.settings || has_read_roads;
        roads.extend(with_new_gaps.iter().copied().map(schedule::id));
        for road in roads.into_iter().filter(|&road| schedule::network_of(road) == Some(self.id)) {
            if let Some(spline) = schedule::find::<Spline>(road) {
                spline.set_network_attachments(road_network.attachments(schedule::key(road)));
            }
        }
        drop(reading);
        if has_read_roads {
            self.tell_switches();
        }
        Some(with_new_gaps)
    }

    fn read_markers(&self, node: &Gd<Node3D>) {
        let all = descendants(node, "SplineJunction");
        let own = all.iter_shared().filter(|it| network_above(it) == Some(self.id));
        let (nodes, markers) =
            own.map(|marker| (marker.instance_id(), SplineJunction::read(&marker.cast(), node))).unzip();
        let mut reading = self.reading.borrow_mut();
        reading.marker_nodes = nodes;
        reading.markers = markers;
    }

    /// Each road that enters the tree has the network read. Markers hear only of queries and builds, so that they do not
    /// name their bans after a junction that a script has half made.
    pub(super) fn tell_markers(&self) {
        let mut reading = self.reading.borrow_mut();
        if reading.marker_nodes.is_empty() || !std::mem::take(&mut reading.are_markers_behind) {
            return;
        }
        let is_settled = !reading.is_provisional();
        let Reading { road_network, markers, marker_nodes, .. } = &mut *reading;
        for (index, (marker, &node)) in markers.iter_mut().zip(&*marker_nodes).enumerate() {
            let has_bans = !marker.rules.banned_turns.is_empty();
            let arms = if has_bans && is_settled { road_network.marked_arms(index) } else { None };
            if let Ok(node) = Gd::<SplineJunction>::try_from_instance_id(node) {
                marker.rules.banned_turns = node.bind().set_junction(road_network.marked_place(index), arms);
            }
        }
    }

    /// Has the markers take in every change that has been reported.
    pub(super) fn update_markers(&self) {
        self.read_reported();
        self.tell_markers();
    }

    /// A road's new source, or with no source its removal. None if the network is to keep what it has.
    fn read_road(&self, id: InstanceId, node: &Gd<Node3D>) -> Option<(RoadKey, Option<RoadSource>)> {
        let spline = schedule::find::<Spline>(id).filter(|spline| spline.find_network() == Some(self.id));
        let source = spline.as_ref().and_then(|spline| source_of(spline, node));
        let mut reading = self.reading.borrow_mut();
        reading.silent_members.remove(&id);
        let Some((spline, mut source)) = spline.zip(source) else {
            return reading.members.remove(&id).map(|_| (schedule::key(id), None));
        };
        if spline.reader.needs_polling() {
            reading.silent_members.insert(id);
        }
        if let Some(parent) = spline.node()?.get_parent().and_then(|parent| parent.try_cast::<Node3D>().ok()) {
            reading.note_parent(&parent);
        }
        let input = spline.reader.input();
        let is_provisional = input.is_provisional();
        // Until the ground answers, the old road is the better stand-in.
        if is_provisional && reading.members.get(&id).is_some_and(|known| !known.is_provisional) {
            return None;
        }
        if source.is_road && source.options.collision {
            source.bodies = reading.number_bodies(&input.reading.body);
        }
        let settings = input.reading.settings.clone();
        reading.members.insert(
            id,
            Member { settings, is_road: source.is_road, is_threaded: spline.is_threaded(), is_provisional },
        );
        Some((schedule::key(id), Some(source)))
    }
}
