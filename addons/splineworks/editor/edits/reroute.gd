@tool
extends RefCounted
## Replaces a pipe's control points with a route.

const Points := preload("points.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")

## The straight pipe that a junction or fitting needs beside a corner, in pipe radii.
const CLEARANCE_RADII := 6.0
## In metres. Keeps the number of candidate positions finite for a pipe with no radius.
const MIN_SPACING := 0.01


## The route is in the pipe's space.
static func apply(step: Step, pipe: PipeSpline, route: PackedVector3Array) -> void:
	if Spline.uses_array(pipe):
		Spline.clear_arrays(pipe)
		pipe.points = route
	else:
		_replace_nodes(step, pipe, route)
	# This would add a leg that the search has not tried.
	pipe.closed = false


## Points that are in use, as by a branch, are moved onto the route. The rest are replaced.
static func _replace_nodes(step: Step, pipe: PipeSpline, route: PackedVector3Array) -> void:
	var kept: Array[Node3D] = []
	for point in Spline.nodes(pipe):
		if Points.is_in_use(point):
			kept.append(point)
		else:
			pipe.remove_child(point)
	if route.is_empty():
		return
	var places := _candidate_positions(pipe, route, kept.size())
	var assigned := _assign_nearest(pipe, kept, places)
	for index in places.size():
		if index in assigned:
			step.watch(assigned[index])
			assigned[index].global_position = pipe.to_global(places[index])
			pipe.move_child(assigned[index], -1)
		elif places[index] in route:
			Spline.append_node(pipe, places[index])


## At least `count` positions for points: the route's corners, and evenly spaced ones between them.
static func _candidate_positions(
	pipe: PipeSpline, route: PackedVector3Array, count: int
) -> PackedVector3Array:
	var spacing := maxf(
		pipe._get_corner_reach() + CLEARANCE_RADII * pipe._get_tube_radius(), MIN_SPACING
	)
	var places := PackedVector3Array()
	while places.is_empty() or (places.size() < count and route.size() > 1):
		places = [route[0]]
		for leg in route.size() - 1:
			var parts := int(route[leg].distance_to(route[leg + 1]) / spacing)
			for part in range(1, parts):
				places.append(route[leg].lerp(route[leg + 1], float(part) / parts))
			places.append(route[leg + 1])
		spacing /= 2.0
	return places


## Gives each point the nearest position that is still free. The keys are indices into `places`.
static func _assign_nearest(
	pipe: PipeSpline, points: Array[Node3D], places: PackedVector3Array
) -> Dictionary[int, Node3D]:
	var assigned: Dictionary[int, Node3D] = {}
	for point in points:
		var from := pipe.to_local(point.global_position)
		var best := -1
		for index in places.size():
			var is_nearer := from.distance_to(places[index]) < from.distance_to(places[best])
			if index not in assigned and (best < 0 or is_nearer):
				best = index
		if best >= 0:
			assigned[best] = point
	return assigned
