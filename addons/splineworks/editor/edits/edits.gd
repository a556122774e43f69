@tool
extends RefCounted
## Inserts, moves and removes control points, within a step that includes the spline.

const Points := preload("points.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")

## The properties that a new point interpolates from its neighbours.
const BLENDED: Array[StringName] = [&"width", &"bank", &"size", &"conform", &"color"]
## In metres. Keeps a point between two coincident neighbours from dividing by zero.
const MIN_SPAN := 1e-6


## Adds a point at a position in the spline's space, with values taken from its neighbours.
static func insert(step: Step, spline: Node3D, index: int, position: Vector3) -> void:
	if Spline.count(spline) == 0:
		Spline.append_node(spline, position)
		return
	var overrides := _blend_neighbours(spline, index, position)
	# The last point has no leg, so its mask is the one for new legs at either end.
	var before := posmod(index - 1, Spline.count(spline))
	for mask in Spline.LEG_MASKS:
		overrides[mask] = Spline.point_value(spline, before, mask)
	var nodes := Spline.nodes(spline)
	Spline.add_point(spline, position, index)
	if not nodes.is_empty():
		Spline.nodes(spline)[index].basis = nodes[mini(index, nodes.size() - 1)].basis
	for property in overrides:
		Points.set_overrides(step, spline, property, {index: overrides[property]})


static func move(step: Step, spline: Node3D, positions: Dictionary[int, Vector3]) -> void:
	var nodes := Spline.nodes(spline)
	for index in positions:
		if not nodes.is_empty():
			step.watch(nodes[index])
		Spline.move_point(spline, index, positions[index])


## `indices` must be in ascending order.
static func remove(step: Step, spline: Node3D, indices: PackedInt32Array) -> void:
	var nodes := Spline.nodes(spline)
	var last_masks: Dictionary[StringName, int] = {}
	for mask in Spline.LEG_MASKS:
		last_masks[mask] = Spline.point_value(spline, Spline.count(spline) - 1, mask)
	for place in range(indices.size() - 1, -1, -1):
		if nodes.is_empty():
			Spline.remove_point(spline, indices[place])
		else:
			remove_node(nodes[indices[place]])
	# The last point's mask is the one for new legs, so it passes to the new last point.
	if Spline.count(spline) > 0 and not Spline.is_closed(spline):
		for mask in last_masks:
			Points.set_overrides(step, spline, mask, {Spline.count(spline) - 1: last_masks[mask]})


static func remove_node(node: Node) -> void:
	# A scene cannot be saved with a link to a node outside it.
	for pipe in Spline.ending_in(node):
		for property in Spline.ends_in(pipe, node):
			pipe.set(property, null)
	node.get_parent().remove_child(node)


## Gives each of the points the same value. False if one cannot hold it.
static func set_override(
	step: Step, spline: Node3D, indices: PackedInt32Array, property: StringName, value: Variant
) -> bool:
	var values: Dictionary[int, Variant] = {}
	for index in indices:
		values[index] = value
	return Points.set_overrides(step, spline, property, values)


static func _blend_neighbours(
	spline: Node3D, index: int, position: Vector3
) -> Dictionary[StringName, Variant]:
	var overrides: Dictionary[StringName, Variant] = {}
	var positions := Spline.positions(spline)
	var count := positions.size()
	var is_closed := Spline.is_closed(spline)
	var before := posmod(index - 1, count) if is_closed else maxi(index - 1, 0)
	var after := index % count if is_closed else mini(index, count - 1)
	var behind := position.distance_to(positions[before])
	var weight := behind / maxf(behind + position.distance_to(positions[after]), MIN_SPAN)
	for property in BLENDED:
		overrides[property] = Spline.point_value(spline, before, property)
		if overrides[property] != Spline.point_value(spline, after, property):
			var from: Variant = Points.effective_value(spline, before, property)
			overrides[property] = lerp(
				from, Points.effective_value(spline, after, property), weight
			)
	return overrides
