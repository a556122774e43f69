@tool
extends RefCounted
## Reads a spline's control points, whether they are child nodes or its `points` array.

## The array beside `points` that stands for each property of a `SplinePoint`.
const ARRAYS: Dictionary[StringName, StringName] = {
	&"width": &"point_widths",
	&"bank": &"point_banks",
	&"size": &"point_sizes",
	&"conform": &"point_conforms",
	&"corner_radius": &"point_corner_radii",
	&"color": &"point_colors",
	&"sharp": &"point_sharps",
	&"handle_in": &"point_handles_in",
	&"handle_out": &"point_handles_out",
}
## What a point without an override has.
const DEFAULTS: Dictionary[StringName, Variant] = {
	&"width": -1.0,
	&"bank": 0.0,
	&"size": 1.0,
	&"conform": 1.0,
	&"corner_radius": -1.0,
	&"color": Color.WHITE,
	&"sharp": 0,
	&"handle_in": Vector3.ZERO,
	&"handle_out": Vector3.ZERO,
}


static func is_spline(object: Object) -> bool:
	return object is PipeSpline or object is MeshSpline


## The spline that a node is, or is a control point of.
static func spline_of(node: Node) -> Node3D:
	if is_spline(node):
		return node
	var parent := node.get_parent()
	return parent if node is Node3D and is_spline(parent) and node in nodes(parent) else null


static func nodes(spline: Node3D) -> Array[Node3D]:
	return spline._get_control_nodes()


## In the spline's space.
static func positions(spline: Node3D) -> PackedVector3Array:
	return spline._get_point_positions()


static func uses_array(spline: Node3D) -> bool:
	return not spline.points.is_empty() and nodes(spline).is_empty()


## Why the points cannot be edited here. Empty if they can.
static func obstacle(spline: Node3D) -> String:
	if spline.source_path != null:
		return (
			'The path comes from "%s". Edit that, or clear Source Path.' % spline.source_path.name
		)
	var root := EditorInterface.get_edited_scene_root()
	for node in nodes(spline):
		if node.owner != root:
			return "The points belong to another scene or to a script. Edit them there."
	return ""


## A point's own value for one of DEFAULTS.
static func override(spline: Node3D, index: int, property: StringName) -> Variant:
	var children := nodes(spline)
	if not children.is_empty():
		if children[index] is SplinePoint:
			return children[index].get(property)
	elif has_array(spline, property) and index < spline.get(ARRAYS[property]).size():
		return spline.get(ARRAYS[property])[index]
	return DEFAULTS[property]


## The value that applies at a point: its own, or else the spline's.
static func effective(spline: Node3D, index: int, property: StringName) -> Variant:
	var value: Variant = override(spline, index, property)
	var inherits: bool = property in [&"width", &"corner_radius"] and value < 0.0
	inherits = inherits and property in spline
	return spline.get(property) if inherits else value


## Whether the point has this override, or can be given it without losing anything.
static func can_override(spline: Node3D, index: int, property: StringName) -> bool:
	var children := nodes(spline)
	if children.is_empty():
		# One radius for all corners is the usual wish.
		return has_array(spline, property) if property == &"corner_radius" else spline is MeshSpline
	return children[index] is SplinePoint or is_plain(children[index])


## Whether a node is nothing but a point.
static func is_plain(node: Node3D) -> bool:
	var is_bare := node.get_script() == null and node.scene_file_path.is_empty()
	return is_bare and node.get_class() in ["Node3D", "Marker3D", "SplinePoint"]


## Whether the spline has one of ARRAYS, and anything in it.
static func has_array(spline: Node3D, property: StringName) -> bool:
	return ARRAYS[property] in spline and not spline.get(ARRAYS[property]).is_empty()


## A copy of one of ARRAYS, with exactly one value for each point.
static func full_array(spline: Node3D, property: StringName) -> Variant:
	var values: Variant = spline.get(ARRAYS[property]).slice(0, spline.points.size())
	while values.size() < spline.points.size():
		values.append(DEFAULTS[property])
	return values


## For each point, the mask of the layers that are hidden from it to the next.
static func hidden_layers(spline: Node3D) -> PackedInt32Array:
	var masks := PackedInt32Array()
	for node in nodes(spline):
		masks.append(node.hidden_layers if node is SplinePoint else 0)
	if uses_array(spline):
		masks = spline.point_hidden_layers.duplicate() if spline is MeshSpline else masks
		masks.resize(spline.points.size())
	return masks


## The index for a new point at a distance along the path.
static func index_at(spline: Node3D, distance: float) -> int:
	var distances: PackedFloat64Array = spline._get_point_distances()
	var length: float = spline.get_length()
	if not spline.closed:
		# A branch has legs before its first point and after its last.
		return distances.bsearch(clampf(distance, 1e-4, length - 1e-4))
	var before := 0
	for index in distances.size():
		var behind := fposmod(distance - distances[index], length)
		if behind < fposmod(distance - distances[before], length):
			before = index
	return before + 1
