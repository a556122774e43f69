@tool
extends RefCounted
## What PipeSpline and MeshSpline share, with types. They have no base class of their own, so this
## is the one script that calls them unchecked. Positions are in the spline's space.

@warning_ignore_start("unsafe_method_access", "unsafe_property_access")


static func is_spline(object: Object) -> bool:
	return object is PipeSpline or object is MeshSpline


## Whether it is baked, and deleted afterwards: a spline, or a network with its junctions.
static func is_source(object: Object) -> bool:
	return is_spline(object) or object is SplineNetwork


## The spline that a node is, or is a control point of.
static func of(node: Node) -> Node3D:
	if is_spline(node):
		return node
	var parent := node.get_parent()
	return parent if node is Node3D and is_spline(parent) and node in nodes(parent) else null


## Those of the edited scene, in tree order.
static func all() -> Array[Node3D]:
	var splines: Array[Node3D] = []
	var root := EditorInterface.get_edited_scene_root()
	if root != null:
		splines.assign(([root] + root.find_children("*", "MeshInstance3D")).filter(is_spline))
	return splines


## The pipes whose `end_point` is this node or one beneath it.
static func ending_in(node: Node) -> Array[PipeSpline]:
	var pipes: Array[PipeSpline] = []
	for spline in all():
		var point: Node = spline.end_point if spline is PipeSpline else null
		if point != null and (point == node or node.is_ancestor_of(point)):
			pipes.append(spline)
	return pipes


## Empty unless the control points are children.
static func nodes(spline: Node3D) -> Array[Node3D]:
	return spline._get_control_nodes()


static func positions(spline: Node3D) -> PackedVector3Array:
	return spline._get_point_positions()


static func count(spline: Node3D) -> int:
	return spline.get_point_count()


static func distances(spline: Node3D) -> PackedFloat64Array:
	return spline._get_point_distances()


## In and out. They are zero where the legs are straight.
static func automatic_handles(spline: Node3D, index: int) -> PackedVector3Array:
	return spline._get_automatic_handles(index)


static func uses_array(spline: Node3D) -> bool:
	return not spline.points.is_empty() and nodes(spline).is_empty()


static func set_array(spline: Node3D, points: PackedVector3Array) -> void:
	spline.points = points


static func source_path(spline: Node3D) -> Path3D:
	return spline.source_path


static func set_source_path(spline: Node3D, path: Path3D) -> void:
	spline.source_path = path


static func is_closed(spline: Node3D) -> bool:
	return spline.closed


static func set_closed(spline: Node3D, closed: bool) -> void:
	spline.closed = closed


## Exchanges the directions and trims of the two ends.
static func swap_ends(spline: Node3D) -> void:
	var start_direction: Vector3 = spline.start_direction
	spline.start_direction = Vector3.ZERO - spline.end_direction
	spline.end_direction = Vector3.ZERO - start_direction
	var trim_start: float = spline.trim_start
	spline.trim_start = 1.0 - spline.trim_end
	spline.trim_end = 1.0 - trim_start


static func add_point(spline: Node3D, position: Vector3, index: int) -> void:
	spline.add_point(position, index)


static func move_point(spline: Node3D, index: int, position: Vector3) -> void:
	spline.set_point_position(index, position)


## A child would be freed, so this is for arrays.
static func remove_point(spline: Node3D, index: int) -> void:
	spline.remove_point(index)


## Adds a child at the end, which belongs to the edited scene.
static func append_node(spline: Node3D, position: Vector3) -> SplinePoint:
	return spline._append_point_node(position, EditorInterface.get_edited_scene_root())


## Turns the arrays into children, for what only a node can do.
static func make_nodes(spline: Node3D) -> void:
	spline._make_point_nodes(EditorInterface.get_edited_scene_root())


static func clear_arrays(spline: Node3D) -> void:
	spline._clear_point_arrays()


## Those of a `SplinePoint` that the spline also has an array for.
static func point_properties(spline: Node3D) -> Array[StringName]:
	return spline._get_point_properties()


## A point's own value for a property of `SplinePoint`, whether the points are children or arrays.
static func point_value(spline: Node3D, index: int, property: StringName) -> Variant:
	return spline._get_point_value(property, index)


static func point_values(spline: Node3D, property: StringName) -> Array:
	return spline._get_point_values(property)


## By the points' indices. Frees no node. False if one of the points cannot hold its value.
static func set_point_values(spline: Node3D, property: StringName, values: Dictionary) -> bool:
	return spline._set_point_values(property, values)


## Tells of each change that an edit of points makes beyond the spline's own nodes.
static func relinked(spline: Node3D) -> Signal:
	return spline._relinked


## Frees no node. Returns what went wrong, or nothing.
static func split(spline: Node3D, distance: float) -> String:
	return spline._split_for_undo(distance)


## Frees no node. Returns what went wrong, or nothing.
static func join(spline: Node3D, other: Node3D) -> String:
	return spline._join_for_undo(other)


static func length(spline: Node3D) -> float:
	return spline.get_length()


static func sample(spline: Node3D, distance: float) -> Transform3D:
	return spline.sample(distance)


static func closest_distance(spline: Node3D, position: Vector3) -> float:
	return spline.get_closest_distance(position)


## Pairs of ends.
static func centre_lines(spline: Node3D) -> PackedVector3Array:
	return spline._get_centre_lines()


static func preview_lines(spline: Node3D) -> PackedVector3Array:
	return spline._get_preview_lines()


static func warnings(spline: Node3D) -> PackedStringArray:
	return spline.get_warnings()


static func warning_points(spline: Node3D) -> PackedInt32Array:
	return spline._get_warning_points()


static func rebuilt(spline: Node3D) -> Signal:
	return spline.rebuilt


static func rebuild(spline: Node3D) -> void:
	spline.rebuild()


## A network's splines have bakes of their own.
static func bake(source: Node3D) -> Node3D:
	return source._bake_junctions() if source is SplineNetwork else source.bake()


static func is_baked(spline: Node3D) -> bool:
	return spline.baked


static func set_baked(spline: Node3D, baked: bool) -> void:
	spline.baked = baked
