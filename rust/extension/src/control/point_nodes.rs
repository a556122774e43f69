//! Makes the nodes of control points, and puts a `SplinePoint` in the place of a plain node with nothing lost.

use godot::classes::object::ConnectFlags;
use godot::classes::{ClassDb, Engine};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use rustc_hash::FxHashMap;

use super::{SplinePoint, relative_transform, world_transform};

/// What becomes of the nodes that an edit has no place for.
#[derive(Clone, Copy, PartialEq)]
pub enum Leftovers {
    Free,
    /// For the editor, whose history takes them.
    Keep,
}

impl Leftovers {
    pub fn remove(self, mut node: Gd<Node>) {
        if self == Self::Free {
            node.queue_free();
        }
        if let Some(mut parent) = node.get_parent() {
            parent.remove_child(&node);
        }
    }
}

/// Adds a `SplinePoint` after a spline's other children. None if a handler freed either, or the spline was busy with its
/// children, which the engine reports.
pub fn add_point(
    spline: &Gd<Node3D>,
    number: usize,
    transform: Transform3D,
    owner: Option<Gd<Node>>,
) -> Option<Gd<Node3D>> {
    let mut point = SplinePoint::new_alloc().upcast::<Node3D>();
    // The engine's search for a free name counts up from the number given.
    point.set_name(&format!("Point{number}"));
    point.set_transform(transform);
    spline.clone().add_child_ex(&point).force_readable_name(true).done();
    if !point.is_instance_valid() || !spline.is_instance_valid() {
        return None;
    }
    if point.get_parent().is_none() {
        point.free();
        return None;
    }
    let owner = owner.filter(|owner| owner.is_instance_valid() && owner.is_ancestor_of(&point));
    point.set_owner(owner.as_ref());
    Some(point)
}

pub fn has_fitting(node: &Gd<Node3D>) -> bool {
    node.clone().try_cast::<SplinePoint>().is_ok_and(|point| point.bind().has_fitting())
}

/// Gives a node another parent, and leaves it where it is.
pub fn move_under(mut node: Gd<Node>, parent: &Gd<impl Inherits<Node>>) {
    let parent = &parent.clone().upcast::<Node>();
    let placed = node.clone().try_cast::<Node3D>().ok().filter(|node| !node.is_set_as_top_level());
    let space = parent.clone().try_cast::<Node3D>().ok();
    let seen = |node: &Gd<Node3D>| {
        space.as_ref().map_or_else(|| world_transform(node), |space| relative_transform(node, space))
    };
    let (transform, name) = (placed.as_ref().map(seen), node.get_name());
    node.reparent_ex(parent).keep_global_transform(false).done();
    // A handler of its leaving or entering the tree may have freed either.
    if !node.is_instance_valid() || !parent.is_instance_valid() {
        return;
    }
    if let (Some(mut placed), Some(transform)) = (placed, transform) {
        placed.set_transform(transform);
    }
    if node.get_name() != name {
        // The engine's search for a free name counts up from the number given.
        let stem = name.to_string().trim_end_matches(|letter: char| letter.is_ascii_digit()).to_owned();
        node.set_name(&format!("{stem}{}", parent.get_child_count()));
    }
}

/// Whether a `SplinePoint` can be all that this node is.
pub fn is_replaceable(node: &Gd<Node3D>) -> bool {
    ["Node3D", "Marker3D", "SplinePoint"].iter().any(|&class| node.get_class() == class)
        && node.get("script").is_nil()
        && node.get_scene_file_path().is_empty()
}

/// Whether the user has made nothing more of a node than a control point.
pub fn is_bare(node: &Gd<Node3D>) -> bool {
    is_replaceable(node)
        && !node.is_unique_name_in_owner()
        && node.get_editor_description().is_empty()
        && !node.get_groups().iter_shared().any(|group| !group.begins_with("_") && group != "spline_point")
        && node.get_meta_list().iter_shared().all(|name| name.begins_with("_"))
        && !Connection::all_of(node).iter().any(Connection::is_lasting)
}

struct Connection {
    signal: Signal,
    listener: Callable,
    flags: u32,
}

impl Connection {
    /// Those that the user has made from a node's signals, and to its methods. The editor makes many of its own.
    fn all_of(node: &Gd<Node3D>) -> Vec<Self> {
        let mut entries = Vec::new();
        for signal in node.get_signal_list().iter_shared() {
            entries.extend(node.get_signal_connection_list(&signal.at("name").to_string()).iter_shared());
        }
        entries.extend(node.get_incoming_connections().iter_shared());
        let mut all: Vec<Self> = Vec::new();
        for entry in entries {
            let (signal, listener): (Signal, Callable) = (entry.at("signal").to(), entry.at("callable").to());
            // A connection from the node to itself is listed twice.
            let is_known = all.iter().any(|known| known.signal == signal && known.listener == listener);
            let connection = Self { signal, listener, flags: entry.at("flags").to() };
            if connection.is_users() && !is_known {
                all.push(connection);
            }
        }
        all
    }

    /// In the editor, a connection lasts only if the scene saves it.
    fn is_lasting(&self) -> bool {
        self.flags & ConnectFlags::PERSIST.ord() as u32 != 0 || !Engine::singleton().is_editor_hint()
    }

    fn is_users(&self) -> bool {
        let is_scripted = |object: Gd<Object>| object.is_class("Script") || object.get_script().is_some();
        self.is_lasting() || self.listener.object().is_some_and(is_scripted)
    }

    /// This connection, with `new` at each end that was `old`.
    fn moved(&self, old: InstanceId, new: &Gd<Node3D>) -> Self {
        let (mut signal, mut listener) = (self.signal.clone(), self.listener.clone());
        if signal.object_id() == Some(old) {
            signal = Signal::from_object_signal(new, &signal.name());
        }
        if listener.object_id() == Some(old)
            && let Some(method) = listener.method_name()
        {
            let bound = listener.get_bound_arguments();
            let unbound = listener.to_variant().call("get_unbound_arguments_count", &[]).to::<u32>() as usize;
            listener = Callable::from_object_method(new, &method).bindv(&bound);
            if unbound > 0 {
                listener = listener.unbind(unbound);
            }
        }
        Self { signal, listener, flags: self.flags }
    }

    /// The calls that make it and that break it.
    fn calls(&self) -> Option<(Callable, Callable)> {
        let (source, name) = (self.signal.object()?, self.signal.name());
        Some((
            Callable::from_object_method(&source, "connect").bind(vslice![name, self.listener, self.flags]),
            Callable::from_object_method(&source, "disconnect").bind(vslice![name, self.listener]),
        ))
    }
}

/// The control points that one edit of a spline replaces.
///
/// The editor's history compares the spline's own nodes before and after. What is changed elsewhere it cannot foresee, so
/// the signal `_relinked` gives it each such change and the call that undoes it.
pub struct Replacements {
    /// The points' parent.
    spline: Gd<Node3D>,
    /// The spline on which the edit was called. After a split it is not the parent of all the points.
    edited: Gd<Node3D>,
    leftovers: Leftovers,
    /// By the node that each has taken over from.
    successors: FxHashMap<InstanceId, Successor>,
    removed: Vec<Gd<Node3D>>,
}

struct Successor {
    point: Gd<Node3D>,
    /// The old node is still there, beneath the point, and only pipes that ended at it need the point.
    has_old_beneath: bool,
}

impl Replacements {
    pub fn new(spline: &Gd<Node3D>, edited: &Gd<Node3D>, leftovers: Leftovers) -> Self {
        let (spline, edited) = (spline.clone(), edited.clone());
        Self { spline, edited, leftovers, successors: FxHashMap::default(), removed: Vec::new() }
    }

    /// Puts a `SplinePoint` in the place of each plain node, among the spline's children and in `nodes`.
    ///
    /// The engine sorts all of a node's children again whenever an index or count is read after one was added or removed.
    /// So the indices are read first, and the order is set last.
    pub fn promote(&mut self, nodes: &mut [Gd<Node3D>]) {
        let mut plain: Vec<_> = nodes.iter_mut().filter(|node| !node.is_class("SplinePoint")).collect();
        plain.sort_by_key(|node| node.get_index());
        let indices: Vec<_> = plain.iter().map(|node| node.get_index()).collect();
        let first_number = self.spline.get_child_count() as usize + 1;

        // All are added before any old node leaves, so that none takes a name that another will need.
        let mut added = Vec::new();
        for (number, (old, index)) in (first_number..).zip(plain.into_iter().zip(indices)) {
            if old.is_instance_valid()
                && self.spline.is_instance_valid()
                && let Some(point) =
                    add_point(&self.spline, number, relative_transform(old, &self.spline), old.get_owner())
            {
                added.push((std::mem::replace(old, point.clone()), point, index));
            }
        }
        for (old, point, _) in &added {
            if old.is_instance_valid() && point.is_instance_valid() {
                self.replace(old.clone(), point.clone());
            }
        }
        for (_, point, index) in added {
            if point.is_instance_valid() && self.spline.is_instance_valid() {
                self.spline.move_child(&point, index);
            }
        }
    }

    /// Gives `point` the name of `old` and all that it has. A node that is not replaceable goes beneath the point.
    fn replace(&mut self, old: Gd<Node3D>, mut point: Gd<Node3D>) {
        let (name, is_unique) = (old.get_name(), old.is_unique_name_in_owner());
        let is_replaced = is_replaceable(&old);
        if is_replaced {
            copy_properties(&old, &mut point);
            self.move_connections(&old, &point);
        }
        self.hand_over(old, &point, is_replaced);
        point.set_name(&GString::from(&name));
        point.set_unique_name_in_owner(is_unique && is_replaced);
    }

    /// Where two splines are joined, one point stands for two. The other goes beneath it, unless it is bare.
    pub fn merge(&mut self, old: Gd<Node3D>, point: &Gd<Node3D>) {
        if has_fitting(&old) {
            for name in ["fitting", "fitting_model", "fitting_live"] {
                point.clone().set(name, &old.get(name));
            }
        }
        let is_replaced = is_bare(&old);
        self.hand_over(old, point, is_replaced);
    }

    fn hand_over(&mut self, old: Gd<Node3D>, point: &Gd<Node3D>, is_replaced: bool) {
        self.successors.insert(old.instance_id(), Successor { point: point.clone(), has_old_beneath: !is_replaced });
        for child in old.get_children().iter_shared() {
            move_under(child, point);
        }
        if is_replaced {
            // References to it are still to be found, and those to a node that is being freed read as null.
            Leftovers::Keep.remove(old.clone().upcast());
            self.removed.push(old);
        } else {
            move_under(old.upcast(), point);
        }
    }

    fn move_connections(&mut self, old: &Gd<Node3D>, point: &Gd<Node3D>) {
        for connection in Connection::all_of(old) {
            if let Some((connect, disconnect)) = connection.calls() {
                self.relink(disconnect, connect);
            }
            if let Some((connect, disconnect)) = connection.moved(old.instance_id(), point).calls() {
                self.relink(connect, disconnect);
            }
        }
    }

    fn relink(&mut self, change: Callable, undo: Callable) {
        change.call(&[]);
        if self.edited.is_instance_valid() {
            self.edited.emit_signal("_relinked", vslice![change, undo]);
        }
    }

    /// Points what referred to the old nodes at the new: `pipes` that ended there, and the variables of the scene's scripts.
    pub fn finish(mut self, pipes: impl IntoIterator<Item = Gd<Node>>) {
        if self.successors.is_empty() || !self.spline.is_instance_valid() {
            return;
        }
        for pipe in pipes.into_iter().filter(Gd::is_instance_valid) {
            for name in ["start_point", "end_point"] {
                let end = pipe.get(name);
                if let Some(successor) = end.object_id().and_then(|old| self.successors.get(&old)) {
                    self.set(&pipe, name, end, successor.point.to_variant());
                }
            }
        }
        let spline = self.spline.clone().upcast::<Node>();
        let scene = spline.get_owner().or_else(|| spline.get_parent()).unwrap_or(spline);
        let is_scripted = |node: &Gd<Node>| node.is_instance_valid() && node.get_script().is_some();
        for node in scene.find_children_ex("*").owned(false).done().iter_shared().chain([scene]).filter(is_scripted) {
            for name in node_variables(&node) {
                let old = node.get(&name);
                if let Some(new) = self.updated(&old) {
                    self.set(&node, &name, old, new);
                }
            }
        }
    }

    /// A node, or an array of them, with successors in the place of those that are gone. None if it has none of those.
    fn updated(&self, value: &Variant) -> Option<Variant> {
        let successor = |item: &Variant| {
            let successor = self.successors.get(&item.object_id_unchecked()?)?;
            (!successor.has_old_beneath).then(|| successor.point.to_variant())
        };
        let Ok(items) = value.try_to::<AnyArray>() else { return successor(value) };
        let mut copy = None;
        for (index, item) in items.iter_shared().enumerate() {
            if let Some(point) = successor(&item) {
                copy.get_or_insert_with(|| value.call("duplicate", &[])).call("set", vslice![index as i64, point]);
            }
        }
        copy
    }

    fn set(&mut self, node: &Gd<Node>, property: &str, old: Variant, new: Variant) {
        let set = Callable::from_object_method(node, "set");
        self.relink(set.bind(vslice![property, new]), set.bind(vslice![property, old]));
    }
}

impl Drop for Replacements {
    fn drop(&mut self) {
        for node in self.removed.drain(..).filter(Gd::is_instance_valid) {
            self.leftovers.remove(node.upcast());
        }
    }
}

/// The variables of a node's script that can hold nodes.
fn node_variables(node: &Gd<Node>) -> Vec<String> {
    let can_hold_nodes = |property: &VarDictionary| {
        let kind = VariantType::from_ord(property.at("type").to());
        has_usage(property, PropertyUsageFlags::SCRIPT_VARIABLE)
            && [VariantType::NIL, VariantType::OBJECT, VariantType::ARRAY].contains(&kind)
    };
    let properties = node.get_property_list();
    properties.iter_shared().filter(can_hold_nodes).map(|property| property.at("name").to_string()).collect()
}

pub fn has_usage(property: &VarDictionary, usage: PropertyUsageFlags) -> bool {
    property.at("usage").to::<i64>() as u64 & usage.ord() != 0
}

/// All that a scene would save of a node, but for its name.
fn copy_properties(from: &Gd<Node3D>, to: &mut Gd<Node3D>) {
    for property in ClassDb::singleton().class_get_property_list(&StringName::from(&from.get_class())).iter_shared() {
        let name = property.at("name").to_string();
        if has_usage(&property, PropertyUsageFlags::STORAGE) && name != "unique_name_in_owner" {
            to.set(&name, &from.get(&name));
        }
    }
    // Setting `top_level` has moved it.
    to.set_transform(from.get_transform());
    for name in from.get_meta_list().iter_shared() {
        to.set_meta(&name, &from.get_meta(&name));
    }
    copy_groups(from, to);
}

/// Leaves out the engine's and the addon's own groups, whose names start with an underscore.
pub fn copy_groups<T: Inherits<Node>>(from: &Gd<T>, to: &mut Gd<T>) {
    for group in from.upcast_ref::<Node>().get_groups().iter_shared().filter(|group| !group.begins_with("_")) {
        to.upcast_mut::<Node>().add_to_group_ex(&group).persistent(true).done();
    }
}
