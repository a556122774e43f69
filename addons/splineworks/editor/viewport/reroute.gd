@tool
extends RefCounted
## Replaces a pipe's control points with a route, as one undo step.

const Edits := preload("edits.gd")
const Junctions := preload("junctions.gd")
const Points := preload("points.gd")


## The route is in the pipe's space.
static func apply(pipe: PipeSpline, route: PackedVector3Array) -> void:
	var history := Edits.begin("Route Pipe", pipe)
	if Points.uses_array(pipe):
		Edits.change(pipe, &"points", route)
	else:
		_replace_nodes(pipe, route)
	# These would add legs that the search has not tried.
	Edits.change(pipe, &"closed", false)
	Edits.change(pipe, &"start_direction", Vector3.ZERO)
	Edits.change(pipe, &"end_direction", Vector3.ZERO)
	history.commit_action()


static func _replace_nodes(pipe: PipeSpline, route: PackedVector3Array) -> void:
	var history := EditorInterface.get_editor_undo_redo()
	var kept: Array[Node3D] = []
	for point in Points.nodes(pipe):
		if _is_in_use(point):
			kept.append(point)
		else:
			history.add_do_method(pipe, &"remove_child", point)
			history.add_undo_reference(point)
	var places := _places(pipe, route, kept.size())
	var settled := _settle(pipe, kept, places)
	var number := 0
	for index in places.size():
		var point: Node3D = settled.get(index)
		if point == null and places[index] not in route:
			continue
		number += 1
		if point != null:
			var place := pipe.to_global(places[index]) if point.top_level else places[index]
			Edits.change(point, &"position", place)
			history.add_do_method(pipe, &"move_child", point, -1)
		else:
			point = Edits.new_point(places[index], number)
			history.add_do_method(pipe, &"add_child", point, true)
			history.add_do_property(point, &"owner", EditorInterface.get_edited_scene_root())
			history.add_do_reference(point)
			history.add_undo_method(pipe, &"remove_child", point)
	# Only now, as the new points must give their names back first.
	for point in Points.nodes(pipe):
		if point not in kept:
			history.add_undo_method(pipe, &"add_child", point, true)
			history.add_undo_property(point, &"owner", point.owner)
	for child in pipe.get_children():
		history.add_undo_method(pipe, &"move_child", child, child.get_index())


## Whether more than a position would be lost with the point.
static func _is_in_use(point: Node3D) -> bool:
	if point is SplinePoint and (point.fitting != SplinePoint.FITTING_NONE or point.fitting_model):
		return true
	return (
		point.get_child_count() > 0
		or not Points.is_plain(point)
		or not Junctions.pipes_ending_in(point).is_empty()
	)


## The route's points, and at least `count` in all with the stops between them, clear of corners.
static func _places(pipe: PipeSpline, route: PackedVector3Array, count: int) -> PackedVector3Array:
	var spacing := maxf(pipe.corner_radius + 6.0 * pipe.radius, 0.01)
	var places := PackedVector3Array()
	while places.size() < maxi(count, 1):
		places = [route[0]]
		for leg in route.size() - 1:
			var parts := int(route[leg].distance_to(route[leg + 1]) / spacing)
			for part in range(1, parts):
				places.append(route[leg].lerp(route[leg + 1], float(part) / parts))
			places.append(route[leg + 1])
		spacing /= 2.0
	return places


## Gives each point the nearest place that is still free, by its index.
static func _settle(
	pipe: PipeSpline, points: Array[Node3D], places: PackedVector3Array
) -> Dictionary[int, Node3D]:
	var settled: Dictionary[int, Node3D] = {}
	for point in points:
		var from := pipe.to_local(point.global_position)
		var best := -1
		for index in places.size():
			var is_nearer := from.distance_to(places[index]) < from.distance_to(places[best])
			if index not in settled and (best < 0 or is_nearer):
				best = index
		settled[best] = point
	return settled
