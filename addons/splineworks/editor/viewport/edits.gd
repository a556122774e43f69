@tool
extends RefCounted
## Changes to the list of points. Each is one undo step, made only of engine calls, so that the
## history outlives the plugin.

const Junctions := preload("junctions.gd")
const Points := preload("points.gd")

const BLENDED: Array[StringName] = [&"width", &"bank", &"size", &"conform", &"color"]
const OPPOSITES: Dictionary[StringName, StringName] = {
	&"handle_in": &"handle_out", &"handle_out": &"handle_in"
}


## Adds a point at a position in the spline's space. It takes after its neighbours.
static func insert(spline: Node3D, index: int, position: Vector3) -> void:
	var history := begin("Add Spline Point", spline)
	var overrides := _blend_neighbours(spline, index, position)
	var masks := Points.hidden_layers(spline)
	var is_between: bool = index > 0 and (index < masks.size() or spline.closed)
	masks.insert(index, masks[index - 1] if is_between else 0)
	if Points.uses_array(spline):
		var points: PackedVector3Array = spline.points.duplicate()
		points.insert(index, position)
		change(spline, &"points", points)
		for property in _arrays_in_use(spline):
			var values: Variant = Points.full_array(spline, property)
			values.insert(index, overrides.get(property, Points.DEFAULTS[property]))
			change(spline, Points.ARRAYS[property], values)
		_change_masks(spline, masks)
	else:
		var nodes := Points.nodes(spline)
		var point := new_point(position, nodes.size() + 1)
		for property in overrides:
			point.set(property, overrides[property])
		point.hidden_layers = masks[index]
		history.add_do_method(spline, &"add_child", point, true)
		if not nodes.is_empty():
			var neighbour := nodes[mini(index, nodes.size() - 1)]
			point.basis = neighbour.basis
			var slot := neighbour.get_index() + int(index == nodes.size())
			history.add_do_method(spline, &"move_child", point, slot)
		history.add_do_property(point, &"owner", EditorInterface.get_edited_scene_root())
		history.add_do_reference(point)
		history.add_undo_method(spline, &"remove_child", point)
	history.commit_action()


static func remove(spline: Node3D, index: int) -> void:
	var history := begin("Delete Spline Point", spline)
	if Points.uses_array(spline):
		var points: PackedVector3Array = spline.points.duplicate()
		points.remove_at(index)
		change(spline, &"points", points)
		for property in _arrays_in_use(spline):
			var values: Variant = Points.full_array(spline, property)
			values.remove_at(index)
			change(spline, Points.ARRAYS[property], values)
		var masks := Points.hidden_layers(spline)
		masks.remove_at(index)
		_change_masks(spline, masks)
	else:
		var point := Points.nodes(spline)[index]
		history.add_do_method(spline, &"remove_child", point)
		history.add_undo_method(spline, &"add_child", point, true)
		history.add_undo_method(spline, &"move_child", point, point.get_index())
		# Leaving the tree makes a whole branch forget its owner.
		for node: Node in [point] + point.find_children("*"):
			history.add_undo_property(node, &"owner", node.owner)
		history.add_undo_reference(point)
		# A scene cannot be saved with a link to a node outside it.
		for pipe in Junctions.pipes_ending_in(point):
			change(pipe, &"end_point", null)
	history.commit_action()


static func toggle_closed(spline: Node3D) -> void:
	var history := begin("Open Spline" if spline.closed else "Close Spline", spline)
	change(spline, &"closed", not spline.closed)
	history.commit_action()


## Turns the direction of travel round and keeps the shape.
static func reverse(spline: Node3D) -> void:
	var history := begin("Reverse Spline", spline)
	if Points.uses_array(spline):
		_reverse_arrays(spline)
	else:
		_reverse_nodes(spline)
	_reverse_masks(spline)
	change(spline, &"start_direction", Vector3.ZERO - spline.end_direction)
	change(spline, &"end_direction", Vector3.ZERO - spline.start_direction)
	change(spline, &"trim_start", 1.0 - spline.trim_end)
	change(spline, &"trim_end", 1.0 - spline.trim_start)
	if spline is PipeSpline:
		change(spline, &"cap_start", spline.cap_end)
		change(spline, &"cap_end", spline.cap_start)
		change(spline, &"start_piece", spline.end_piece)
		change(spline, &"end_piece", spline.start_piece)
		change(spline, &"parallel_angle", 0.0 - spline.parallel_angle)
	history.commit_action()


static func new_point(position: Vector3, number: int) -> SplinePoint:
	var point := SplinePoint.new()
	point.name = "Point%d" % number
	point.position = position
	return point


static func begin(action: String, spline: Node3D) -> EditorUndoRedoManager:
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action(action, UndoRedo.MERGE_DISABLE, spline)
	return history


static func change(object: Object, property: StringName, value: Variant) -> void:
	var history := EditorInterface.get_editor_undo_redo()
	history.add_do_property(object, property, value)
	history.add_undo_property(object, property, object.get(property))


static func _reverse_arrays(spline: Node3D) -> void:
	var points: PackedVector3Array = spline.points.duplicate()
	points.reverse()
	change(spline, &"points", points)
	for property in Points.ARRAYS:
		var source: StringName = OPPOSITES.get(property, property)
		if not Points.has_array(spline, property) and not Points.has_array(spline, source):
			continue
		var values: Variant = Points.full_array(spline, source)
		values.reverse()
		if property == &"bank":
			for index: int in values.size():
				values[index] = 0.0 - values[index]
		change(spline, Points.ARRAYS[property], values)


static func _reverse_nodes(spline: Node3D) -> void:
	var history := EditorInterface.get_editor_undo_redo()
	var points := Points.nodes(spline)
	var before := spline.get_children()
	var after := spline.get_children()
	for index in points.size():
		after[points[index].get_index()] = points[-1 - index]
		if points[index] is SplinePoint:
			change(points[index], &"bank", 0.0 - points[index].bank)
			for handle in OPPOSITES:
				change(points[index], handle, points[index].get(OPPOSITES[handle]))
	for slot in before.size():
		history.add_do_method(spline, &"move_child", after[slot], slot)
		history.add_undo_method(spline, &"move_child", before[slot], slot)


## A mask belongs to the leg after its point, which is now the leg before it.
static func _reverse_masks(spline: Node3D) -> void:
	var masks := Points.hidden_layers(spline)
	if masks.count(0) == masks.size():
		return
	masks = masks.slice(-1) + masks.slice(0, -1)
	var nodes := Points.nodes(spline)
	for index in nodes.size():
		if nodes[index] is SplinePoint:
			change(nodes[index], &"hidden_layers", masks[index])
	if nodes.is_empty():
		masks.reverse()
		_change_masks(spline, masks)


static func _change_masks(spline: Node3D, masks: PackedInt32Array) -> void:
	if spline is MeshSpline and not spline.point_hidden_layers.is_empty():
		change(spline, &"point_hidden_layers", masks)


static func _blend_neighbours(
	spline: Node3D, index: int, position: Vector3
) -> Dictionary[StringName, Variant]:
	var overrides: Dictionary[StringName, Variant] = {}
	var positions := Points.positions(spline)
	var count := positions.size()
	if count == 0:
		return overrides
	var before := posmod(index - 1, count) if spline.closed else maxi(index - 1, 0)
	var after := index % count if spline.closed else mini(index, count - 1)
	var behind := position.distance_to(positions[before])
	var weight := behind / maxf(behind + position.distance_to(positions[after]), 1e-6)
	for property in BLENDED:
		overrides[property] = Points.override(spline, before, property)
		if overrides[property] != Points.override(spline, after, property):
			var from: Variant = Points.effective(spline, before, property)
			overrides[property] = lerp(from, Points.effective(spline, after, property), weight)
	return overrides


static func _arrays_in_use(spline: Node3D) -> Array[StringName]:
	var properties: Array[StringName] = []
	for property in Points.ARRAYS:
		if Points.has_array(spline, property):
			properties.append(property)
	return properties
