@tool
extends RefCounted
## Typed access to the members that PipeSpline and MeshSpline share.
##
## They have no common base class, so this is the one script that calls them unchecked. Positions
## are in the spline's space.

@warning_ignore_start("unsafe_method_access", "unsafe_property_access")

## The values of every `end` argument in the editor's scripts.
const START := 0
const END := 1
const NO_END := -1
const ENDS: Array[int] = [START, END]
## The properties of `SplinePoint` that belong to the leg after it.
const LEG_MASKS: Array[StringName] = [&"hidden_layers", &"hidden_lanes"]
## For each end, the property of a pipe that names the node it is fixed to.
const END_POINTS: Array[StringName] = [&"start_point", &"end_point"]


static func is_spline(object: Object) -> bool:
	return object is PipeSpline or object is MeshSpline


## Whether the object can be baked: a spline, or a network with its junctions.
static func is_bakeable(object: Object) -> bool:
	return is_spline(object) or object is SplineNetwork


## The spline that a node is, or is a control point of.
static func of(node: Node) -> Node3D:
	if is_spline(node):
		return node
	var parent := node.get_parent()
	return parent if node is Node3D and is_spline(parent) and node in nodes(parent) else null


## The edited scene's splines, in tree order.
static func all() -> Array[Node3D]:
	var splines: Array[Node3D] = []
	var root := EditorInterface.get_edited_scene_root()
	if root != null:
		splines.assign(([root] + root.find_children("*", "MeshInstance3D")).filter(is_spline))
	return splines


## The pipes whose `start_point` or `end_point` is this node or one beneath it.
static func ending_in(node: Node) -> Array[PipeSpline]:
	var pipes: Array[PipeSpline] = []
	for spline in all():
		if spline is PipeSpline and not ends_in(spline, node).is_empty():
			pipes.append(spline)
	return pipes


## Which of a pipe's `END_POINTS` are this node or one beneath it.
static func ends_in(pipe: PipeSpline, node: Node) -> Array[StringName]:
	var is_within := func(property: StringName) -> bool:
		var point: Node = pipe.get(property)
		return point != null and (point == node or node.is_ancestor_of(point))
	return END_POINTS.filter(is_within)


## The control points' nodes. Empty unless the points are children.
static func nodes(spline: Node3D) -> Array[Node3D]:
	return spline._get_control_nodes()


static func positions(spline: Node3D) -> PackedVector3Array:
	return spline._get_point_positions()


static func count(spline: Node3D) -> int:
	return spline.get_point_count()


## The index of the control point at one end.
static func end_index(spline: Node3D, end: int) -> int:
	return 0 if end == START else count(spline) - 1


## The distance along the path of one end.
static func end_distance(spline: Node3D, end: int) -> float:
	return 0.0 if end == START else length(spline)


## The node that stores a point: the point's own, or the spline if its points are arrays.
static func point_holder(spline: Node3D, index: int) -> Node3D:
	var points := nodes(spline)
	return spline if points.is_empty() else points[index]


## The distance along the path of each control point.
static func distances(spline: Node3D) -> PackedFloat64Array:
	return spline._get_point_distances()


## A point's automatic in and out handles, in that order. They are zero on straight legs.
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


## Only for points in arrays: a child point would be freed, which undo could not reverse.
static func remove_point(spline: Node3D, index: int) -> void:
	spline.remove_point(index)


## Adds a child at the end, which belongs to the edited scene.
static func append_node(spline: Node3D, position: Vector3) -> SplinePoint:
	return spline._append_point_node(position, EditorInterface.get_edited_scene_root())


## Turns points in arrays into children, which a junction needs.
static func make_nodes(spline: Node3D) -> void:
	spline._make_point_nodes(EditorInterface.get_edited_scene_root())


static func clear_arrays(spline: Node3D) -> void:
	spline._clear_point_arrays()


## The properties of `SplinePoint` that the spline also has an array for.
static func point_properties(spline: Node3D) -> Array[StringName]:
	return spline._get_point_properties()


## A point's own value for a property of `SplinePoint`, whether the points are children or arrays.
static func point_value(spline: Node3D, index: int, property: StringName) -> Variant:
	return spline._get_point_value(property, index)


static func point_values(spline: Node3D, property: StringName) -> Array:
	return spline._get_point_values(property)


## Sets `values`, keyed by point index, and frees no node. False if a point cannot hold its value.
static func set_point_values(spline: Node3D, property: StringName, values: Dictionary) -> bool:
	return spline._set_point_values(property, values)


## Emitted with a change and its undo whenever an edit of points alters something outside the
## spline, such as a signal connection.
static func relinked(spline: Node3D) -> Signal:
	return spline._relinked


## Splits the spline without freeing any node, for undo. Returns an error message, or empty.
static func split(spline: Node3D, distance: float) -> String:
	return spline._split_for_undo(distance)


## Joins the splines without freeing any node, for undo. Returns an error message, or empty.
static func join(spline: Node3D, other: Node3D) -> String:
	return spline._join_for_undo(other)


static func length(spline: Node3D) -> float:
	return spline.get_length()


static func sample(spline: Node3D, distance: float) -> Transform3D:
	return spline.sample(distance)


static func closest_distance(spline: Node3D, position: Vector3) -> float:
	return spline.get_closest_distance(position)


## The path as line segments, two vertices for each.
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


## For a network this bakes only the junctions, since its splines have bakes of their own.
static func bake(source: Node3D) -> Node3D:
	return source._bake_junctions() if source is SplineNetwork else source.bake()


static func is_baked(spline: Node3D) -> bool:
	return spline.baked


static func set_baked(spline: Node3D, baked: bool) -> void:
	spline.baked = baked


static func lightmap_signature(spline: Node3D) -> PackedFloat64Array:
	return spline._get_lightmap_signature()


## `signature` is that of the mesh that its lightmap was baked for, or null if it has no lightmap.
static func set_baked_lightmap(spline: Node3D, signature: Variant) -> void:
	spline._set_baked_lightmap(signature)
