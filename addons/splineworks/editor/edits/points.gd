@tool
extends RefCounted
## Reads and writes control points' overrides, whether the points are child nodes or arrays.

const EditedScene := preload("../edited_scene.gd")
const SceneSelection := preload("../scene_selection.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")

const CANNOT_OVERRIDE := (
	"A point with a script or a class of its own cannot hold this. "
	+ "Make it a SplinePoint with Change Type."
)
## In metres. Keeps a distance at the very end of a path inside its first or last leg.
const END_MARGIN := 1e-4


## Why the points cannot be edited here. Empty if they can.
static func why_cannot_edit(spline: Node3D) -> String:
	var path := Spline.source_path(spline)
	if path != null:
		return 'The path comes from "%s". Edit that, or clear Source Path.' % path.name
	for node: Node in [spline] + Spline.nodes(spline):
		var problem := EditedScene.why_cannot_change(node)
		if not problem.is_empty():
			return problem
	return ""


## The value that applies at a point: its own, or else the spline's. Index -1 gives the spline's.
static func effective_value(spline: Node3D, index: int, property: StringName) -> Variant:
	if index < 0:
		return spline.get(property)
	var value: Variant = Spline.point_value(spline, index, property)
	var inherits: bool = property in [&"width", &"corner_radius"] and value < 0.0
	return spline.get(property) if inherits and property in spline else value


## Whether the point has this override, or can be given it without losing anything.
static func can_override(spline: Node3D, index: int, property: StringName) -> bool:
	var nodes := Spline.nodes(spline)
	if not nodes.is_empty():
		return nodes[index] is SplinePoint or SplinePoint._can_replace(nodes[index])
	# Users mostly want one radius for all corners, until they fill in the array themselves.
	return property != &"corner_radius" or len(spline.get(&"point_corner_radii")) > 0


## Sets `values`, keyed by point index. Null clears an override. False if a point cannot hold its
## value.
static func set_overrides(
	step: Step, spline: Node3D, property: StringName, values: Dictionary[int, Variant]
) -> bool:
	var before := Spline.nodes(spline)
	var selected := SceneSelection.as_set()
	if before.is_empty():
		return Spline.set_point_values(spline, property, values)
	for index in values:
		step.watch(before[index])
	if not Spline.set_point_values(spline, property, values):
		return false
	# A SplinePoint that has replaced a selected plain node is selected in its place.
	var after := Spline.nodes(spline)
	for index in values:
		if after[index] != before[index] and before[index] in selected:
			EditorInterface.get_selection().add_node(after[index])
	return true


## Sets a property on every point, from one value for each. False if a point cannot hold its value.
static func set_all(step: Step, spline: Node3D, property: StringName, values: Array) -> bool:
	var by_index: Dictionary[int, Variant] = {}
	for index in values.size():
		by_index[index] = values[index]
	return set_overrides(step, spline, property, by_index)


## Whether deleting the point would lose more than a position: a fitting, children or a junction.
static func is_in_use(node: Node3D) -> bool:
	var point := node as SplinePoint
	if point != null and (point.fitting != SplinePoint.FITTING_NONE or point.fitting_model):
		return true
	if node.get_child_count() > 0 or not SplinePoint._is_bare(node):
		return true
	return not Spline.ending_in(node).is_empty()


## The index for a new point at a distance along the path.
static func index_at(spline: Node3D, distance: float) -> int:
	var distances := Spline.distances(spline)
	var length := Spline.length(spline)
	if not Spline.is_closed(spline):
		# A branch has legs before its first point and after its last.
		return distances.bsearch(clampf(distance, END_MARGIN, length - END_MARGIN))
	var before := 0
	for index in distances.size():
		var behind := fposmod(distance - distances[index], length)
		if behind < fposmod(distance - distances[before], length):
			before = index
	return before + 1
