//! Which children are control points, and where they are.

use std::collections::BTreeSet;
use std::sync::Arc;

use godot::classes::MeshInstance3D;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use splineworks_path::ControlPoints;

use super::{SplinePoint, Watch, differ, relative_transform};
use crate::convert::vec3;

/// A child in `spline_point` is always a control point, and one in `spline_ignore` never is.
const GROUPS: [&str; 2] = ["spline_point", "spline_ignore"];

/// A child in this group is no control point: it marks where a branch is teed into its pipe.
pub const TEE_GROUP: &str = "spline_tee";

/// Nodes that draw, light, collide, sound, film or follow. Splines are among those that draw.
const NON_POINT_CLASSES: [&str; 18] = [
    "VisualInstance3D",
    "Path3D",
    "PathFollow3D",
    "RemoteTransform3D",
    "CollisionObject3D",
    "CollisionShape3D",
    "CollisionPolygon3D",
    "RayCast3D",
    "ShapeCast3D",
    "GridMap",
    "NavigationRegion3D",
    "AudioStreamPlayer3D",
    "AudioListener3D",
    "Camera3D",
    "SplineManager",
    "SplineNetwork",
    "SplineJunction",
    "PipeFlow",
];

struct Child {
    node: Gd<Node3D>,
    point: Option<Gd<SplinePoint>>,
    /// An instanced scene, a tee, or one of `NON_POINT_CLASSES`.
    has_role: bool,
    is_top_level: bool,
    /// Its number, if it is a control point.
    index: Option<usize>,
    /// Where it was when last read.
    transform: Transform3D,
    watch: Option<Watch>,
}

impl Child {
    /// None for a follower, which comes and goes without the children being listed again.
    fn new(node: Gd<Node3D>) -> Option<Self> {
        let point = node.clone().try_cast::<SplinePoint>().ok();
        if point.is_none() && node.is_class("SplineFollower") {
            return None;
        }
        let has_role = !node.get_scene_file_path().is_empty()
            || node.is_in_group(TEE_GROUP)
            || NON_POINT_CLASSES.iter().any(|&class| node.is_class(class));
        let is_top_level = node.is_set_as_top_level();
        Some(Self { node, point, has_role, is_top_level, index: None, transform: Transform3D::IDENTITY, watch: None })
    }

    /// A `SplinePoint` reports its own moves at once. Others must be watched, and asked.
    fn is_silent(&self) -> bool {
        self.index.is_some() && (self.point.is_none() || self.is_top_level)
    }

    fn current_transform(&self, parent: &Gd<MeshInstance3D>) -> Transform3D {
        if self.is_top_level { relative_transform(&self.node, parent) } else { self.node.get_transform() }
    }
}

/// A control point that has a fitting.
pub struct FittedPoint {
    pub index: usize,
    pub node: Gd<SplinePoint>,
    pub basis: Basis,
}

#[derive(Default)]
pub struct Children {
    all: Vec<Child>,
    /// Each child's index in `all`.
    places: FxHashMap<InstanceId, usize>,
    /// The control points, in order.
    nodes: Vec<Gd<Node3D>>,
    /// The places of the control points that have fittings.
    with_fittings: BTreeSet<usize>,
    points: Arc<ControlPoints>,
    wants_ups: bool,
    /// How many nodes of the tree were in each group when the points were picked. None outside the tree.
    group_sizes: Option<[i32; 2]>,
    has_silent: bool,
    has_unwatched: bool,
    needs_listing: bool,
    needs_reading: bool,
    /// The nodes under the children that were listed last.
    grandchildren: Vec<InstanceId>,
    /// The watchers of children that have left. To drop one emits signals, so the caller does it.
    retired: Vec<Watch>,
}

impl Children {
    /// Call after children were added, removed or reordered.
    pub fn list(&mut self, parent: &Gd<MeshInstance3D>) {
        let nodes = parent.get_children();
        // Most edits leave the first children as they were, and to compare ids is quicker than to fetch the nodes.
        let untyped = nodes.clone().upcast_any_array();
        let ids = untyped.iter_shared().map(|node| node.object_id_unchecked());
        let same = ids.zip(&self.all).take_while(|(id, child)| *id == Some(child.node.instance_id_unchecked())).count();
        let was_patched = std::mem::take(&mut self.needs_listing);
        if same == nodes.len() && same == self.all.len() && !was_patched {
            return;
        }
        let mut known: FxHashMap<_, _> =
            self.all.drain(same..).map(|child| (child.node.instance_id_unchecked(), child)).collect();
        for id in known.keys() {
            self.places.remove(id);
        }
        let child = |node: Gd<Node>| known.remove(&node.instance_id()).or_else(|| Child::new(node.try_cast().ok()?));
        self.all.extend((same..nodes.len()).map(|index| nodes.at(index)).filter_map(child));
        self.retired.extend(known.into_values().filter_map(|child| child.watch));
        for (child, place) in self.all[same..].iter().zip(same..) {
            self.places.insert(child.node.instance_id_unchecked(), place);
            if child.node.get_child_count() > 0 {
                self.grandchildren.extend(child.node.get_children().iter_shared().map(|node| node.instance_id()));
            }
        }
        self.pick(parent);
    }

    /// Decides which children are control points.
    fn pick(&mut self, parent: &Gd<MeshInstance3D>) {
        // Most scenes use neither group, and the tree can say so for all children at once.
        self.group_sizes = group_sizes(parent);
        let is_used = |group: usize| self.group_sizes.is_none_or(|sizes| sizes[group] > 0);
        let [forced, ignored] = [0, 1].map(|group| is_used(group).then(|| StringName::from(GROUPS[group])));
        let mut count = 0;
        for child in &mut self.all {
            let is_in = |group: &Option<StringName>| group.as_ref().is_some_and(|group| child.node.is_in_group(group));
            child.index = (!is_in(&ignored) && (!child.has_role || is_in(&forced))).then_some(count);
            if child.index.is_some() {
                if self.nodes.get(count).map(Gd::instance_id_unchecked) != Some(child.node.instance_id_unchecked()) {
                    self.nodes.truncate(count);
                    self.nodes.push(child.node.clone());
                }
                count += 1;
            }
        }
        self.nodes.truncate(count);
        self.has_silent = self.all.iter().any(Child::is_silent);
        (self.has_unwatched, self.needs_reading) = (self.has_silent, true);
    }

    /// The control points that have moved without saying so.
    pub fn silent_moves(&self, parent: &Gd<MeshInstance3D>) -> Vec<InstanceId> {
        if !self.has_silent || self.needs_listing || self.needs_reading {
            return Vec::new();
        }
        let silent = self.all.iter().filter(|child| child.is_silent());
        let moved = silent.filter(|child| differ(child.current_transform(parent), child.transform));
        moved.map(|child| child.node.instance_id_unchecked()).collect()
    }

    pub fn needs_polling(&self) -> bool {
        self.has_silent
    }

    /// Makes the next reading a whole one, of points that start as `blank`.
    pub fn reset(&mut self, blank: &ControlPoints, wants_ups: bool) {
        (self.points, self.wants_ups, self.needs_reading) = (Arc::new(blank.clone()), wants_ups, true);
        // The engine does not report a change of a node's groups.
        self.group_sizes = None;
    }

    /// Reads the `changed` children again, or all if the list has changed.
    pub fn read(
        &mut self,
        parent: &Gd<MeshInstance3D>,
        changed: impl Iterator<Item = InstanceId>,
    ) -> Arc<ControlPoints> {
        if self.needs_listing {
            self.list(parent);
        }
        if !self.all.is_empty() && (self.group_sizes.is_none() || self.group_sizes != group_sizes(parent)) {
            self.pick(parent);
        }
        if std::mem::take(&mut self.needs_reading) {
            let (count, old) = (self.nodes.len(), &*self.points);
            let ups = vec![glam::Vec3::Y; if self.wants_ups { count } else { 0 }];
            self.points = Arc::new(ControlPoints { ups, ..old.with_positions(vec![glam::Vec3::ZERO; count]) });
            self.with_fittings.clear();
            self.read_places(parent, 0..self.all.len());
        } else {
            let places: Vec<usize> = changed.filter_map(|id| self.places.get(&id).copied()).collect();
            if !places.is_empty() {
                self.read_places(parent, places);
            }
        }
        self.points.clone()
    }

    fn read_places(&mut self, parent: &Gd<MeshInstance3D>, places: impl IntoIterator<Item = usize>) {
        let points = Arc::make_mut(&mut self.points);
        for place in places {
            let child = &mut self.all[place];
            let Some(index) = child.index else { continue };
            child.transform = child.current_transform(parent);
            if let Some(point) = child.point.as_ref().map(Gd::bind) {
                points.set_point(index, &point.point(child.transform));
                if point.has_fitting() {
                    self.with_fittings.insert(place);
                } else {
                    self.with_fittings.remove(&place);
                }
            } else {
                points.positions[index] = vec3(child.transform.origin);
                if let Some(up) = points.ups.get_mut(index) {
                    *up = vec3(child.transform.basis.col_b());
                }
            }
        }
    }

    /// Notes a control point that was just added or removed, so that many such calls need one listing.
    pub fn patch(&mut self, index: usize, added: Option<Gd<Node3D>>) {
        self.needs_listing = true;
        match added {
            Some(node) => self.nodes.insert(index.min(self.nodes.len()), node),
            None if index < self.nodes.len() => _ = self.nodes.remove(index),
            None => {}
        }
    }

    /// Returns the watchers that are still to be attached, each with its parent.
    pub fn watch(&mut self, spline: InstanceId) -> Vec<[InstanceId; 2]> {
        if !std::mem::take(&mut self.has_unwatched) {
            return Vec::new();
        }
        let mut unattached = Vec::new();
        for child in self.all.iter_mut().filter(|child| child.is_silent() && child.watch.is_none()) {
            unattached.push(child.watch.insert(Watch::new(child.node.instance_id_unchecked(), spline)).ids());
        }
        unattached
    }

    /// What listing has left for the caller, who must hold no borrow: grandchildren to look at, and watchers to drop.
    pub fn take_leftovers(&mut self) -> (Vec<InstanceId>, Vec<Watch>) {
        (std::mem::take(&mut self.grandchildren), std::mem::take(&mut self.retired))
    }

    pub fn with_fittings(&self) -> Vec<FittedPoint> {
        let children = self.with_fittings.iter().filter_map(|&place| self.all.get(place));
        let fitted = |child: &Child| {
            Some(FittedPoint { index: child.index?, node: child.point.clone()?, basis: child.transform.basis })
        };
        children.filter(|child| child.node.is_instance_valid()).filter_map(fitted).collect()
    }

    pub fn index_of(&self, node: InstanceId) -> Option<usize> {
        self.all[*self.places.get(&node)?].index
    }

    pub fn nodes(&self) -> &[Gd<Node3D>] {
        &self.nodes
    }
}

fn group_sizes(node: &Gd<MeshInstance3D>) -> Option<[i32; 2]> {
    node.get_tree_or_null().map(|tree| GROUPS.map(|group| tree.get_node_count_in_group(group)))
}
