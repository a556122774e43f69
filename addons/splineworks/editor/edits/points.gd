@tool
extends RefCounted
## What each control point sets, whether the points are child nodes or arrays.

const SceneSelection := preload("../scene_selection.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")

## For each property of a `SplinePoint`, its array and the value that sets nothing.
const OVERRIDES: Dictionary[StringName, Array] = {
	&"width": [&"point_widths", -1.0],
	&"bank": [&"point_banks", 0.0],
	&"size": [&"point_sizes", 1.0],
	&"conform": [&"point_conforms", 1.0],
	&"corner_radius": [&"point_corner_radii", -1.0],
	&"color": [&"point_colors", Color.WHITE],
	&"sharp": [&"point_sharps", false],
	&"handle_in": [&"point_handles_in", Vector3.ZERO],
	&"handle_out": [&"point_handles_out", Vector3.ZERO],
	&"hidden_layers": [&"point_hidden_layers", 0],
}
const KEPT_ON_PROMOTION: Array[StringName] = [
	&"name",
	&"top_level",
	&"transform",
	&"visible",
	&"unique_name_in_owner",
	&"editor_description",
	&"gizmo_extents",
]
const NOT_PLAIN := (
	"A point with a script, a signal or a class of its own cannot hold this. "
	+ "Make it a SplinePoint with Change Type."
)


## Why the points cannot be edited here. Empty if they can.
static func obstacle(spline: Node3D) -> String:
	var path := Spline.source_path(spline)
	if path != null:
		return 'The path comes from "%s". Edit that, or clear Source Path.' % path.name
	var root := EditorInterface.get_edited_scene_root()
	for node in Spline.nodes(spline):
		if node.owner != root:
			return "The points belong to another scene or to a script. Edit them there."
	return ""


## A point's own value for one of OVERRIDES.
static func override(spline: Node3D, index: int, property: StringName) -> Variant:
	var nodes := Spline.nodes(spline)
	if not nodes.is_empty():
		return _of_node(nodes[index], property)
	return _of_array(_array(spline, property), index, property)


## Every point's.
static func overrides(spline: Node3D, property: StringName) -> Array:
	var values := []
	for node in Spline.nodes(spline):
		values.append(_of_node(node, property))
	if values.is_empty():
		var array: Variant = _array(spline, property)
		for index in Spline.count(spline):
			values.append(_of_array(array, index, property))
	return values


## The value that applies at a point: its own, or else the spline's. An index of -1 has none.
static func effective(spline: Node3D, index: int, property: StringName) -> Variant:
	if index < 0:
		return spline.get(property)
	var value: Variant = override(spline, index, property)
	var inherits: bool = property in [&"width", &"corner_radius"] and value < 0.0
	return spline.get(property) if inherits and property in spline else value


## Whether the point has this override, or can be given it without losing anything.
static func can_override(spline: Node3D, index: int, property: StringName) -> bool:
	var nodes := Spline.nodes(spline)
	if not nodes.is_empty():
		return nodes[index] is SplinePoint or is_plain(nodes[index])
	# One radius for all corners is the usual wish.
	return property != &"corner_radius" or len(_array(spline, property)) > 0


## Sets values by their points' indices. False if one of the points cannot hold its own.
static func set_overrides(
	step: Step, spline: Node3D, property: StringName, values: Dictionary[int, Variant]
) -> bool:
	var nodes := Spline.nodes(spline)
	if nodes.is_empty():
		_set_in_array(spline, property, values)
		return true
	var selected := SceneSelection.as_set()
	for index in values:
		var node := nodes[index]
		if _of_node(node, property) == values[index]:
			continue
		if node is not SplinePoint:
			if not is_plain(node):
				return false
			node = _promote(node, node in selected)
		step.watch(node)
		node.set(property, values[index])
	return true


## The same, with a value for every point.
static func set_all(step: Step, spline: Node3D, property: StringName, values: Array) -> bool:
	var by_index: Dictionary[int, Variant] = {}
	for index in values.size():
		by_index[index] = values[index]
	return set_overrides(step, spline, property, by_index)


## Whether a node is nothing but a point.
static func is_plain(node: Node3D) -> bool:
	var connections := node.get_incoming_connections()
	for event in node.get_signal_list():
		connections.append_array(node.get_signal_connection_list(event.name))
	if connections.any(func(link: Dictionary) -> bool: return link.flags & CONNECT_PERSIST != 0):
		return false
	var is_bare := node.get_script() == null and node.scene_file_path.is_empty()
	return is_bare and node.get_class() in ["Node3D", "Marker3D", "SplinePoint"]


## Whether more than a place would be lost with the point.
static func is_in_use(node: Node3D) -> bool:
	var point := node as SplinePoint
	if point != null and (point.fitting != SplinePoint.FITTING_NONE or point.fitting_model):
		return true
	return node.get_child_count() > 0 or not is_plain(node) or not Spline.ending_in(node).is_empty()


## The index for a new point at a distance along the path.
static func index_at(spline: Node3D, distance: float) -> int:
	var distances := Spline.distances(spline)
	var length := Spline.length(spline)
	if not Spline.is_closed(spline):
		# A branch has legs before its first point and after its last.
		return distances.bsearch(clampf(distance, 1e-4, length - 1e-4))
	var before := 0
	for index in distances.size():
		var behind := fposmod(distance - distances[index], length)
		if behind < fposmod(distance - distances[before], length):
			before = index
	return before + 1


## Adds a child at the end, which belongs to the edited scene.
static func append_node(spline: Node3D, position: Vector3) -> SplinePoint:
	var point := SplinePoint.new()
	point.name = "Point%d" % (spline.get_child_count() + 1)
	point.position = position
	spline.add_child(point, true)
	point.owner = EditorInterface.get_edited_scene_root()
	return point


## Turns the arrays into children, for what only a node can do.
static func make_nodes(step: Step, spline: Node3D) -> void:
	var values: Dictionary[StringName, Array] = {}
	var positions := Spline.positions(spline)
	for property in OVERRIDES:
		values[property] = overrides(spline, property)
	clear_arrays(spline)
	# A lone child was no point while there was an array.
	for marker in Spline.nodes(spline):
		marker.add_to_group(&"spline_ignore", true)
	for position in positions:
		append_node(spline, position)
	for property in OVERRIDES:
		set_all(step, spline, property, values[property])


static func clear_arrays(spline: Node3D) -> void:
	Spline.set_array(spline, [])
	for property in OVERRIDES:
		_store(spline, property, [])


static func _of_node(node: Node3D, property: StringName) -> Variant:
	return node.get(property) if node is SplinePoint else OVERRIDES[property][1]


static func _of_array(array: Variant, index: int, property: StringName) -> Variant:
	var unset: Variant = OVERRIDES[property][1]
	return type_convert(array[index], typeof(unset)) if index < len(array) else unset


static func _array(spline: Node3D, property: StringName) -> Variant:
	return spline.get(OVERRIDES[property][0]) if OVERRIDES[property][0] in spline else []


static func _store(spline: Node3D, property: StringName, values: Array) -> void:
	spline.set(OVERRIDES[property][0], type_convert(values, typeof(_array(spline, property))))


## An array that sets nothing stays empty.
static func _set_in_array(
	spline: Node3D, property: StringName, values: Dictionary[int, Variant]
) -> void:
	var array: Variant = _array(spline, property)
	var differs := func(index: int) -> bool:
		return _of_array(array, index, property) != values[index]
	if values.keys().any(differs):
		var all := overrides(spline, property)
		for index in values:
			all[index] = values[index]
		_store(spline, property, all)


## Puts a `SplinePoint` in the place of a plain node.
static func _promote(old: Node3D, was_selected: bool) -> SplinePoint:
	var point := SplinePoint.new()
	old.add_sibling(point)
	point.owner = old.owner
	for pipe in Spline.ending_in(old):
		if pipe.end_point == old:
			pipe.end_point = point
	for child in old.get_children():
		child.reparent(point, false)
	old.get_parent().remove_child(old)
	for property in KEPT_ON_PROMOTION:
		if property in old:
			point.set(property, old.get(property))
	for key in old.get_meta_list():
		point.set_meta(key, old.get_meta(key))
	for group in old.get_groups():
		if not group.begins_with("_"):
			point.add_to_group(group, true)
	if was_selected:
		EditorInterface.get_selection().add_node(point)
	return point
