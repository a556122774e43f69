@tool
extends RefCounted
## Works out legs along a pipe's axes, for drawing with Right Angles. Positions are global.

const Junctions := preload("../edits/junctions.gd")
const Pointer := preload("pointer.gd")
const Sockets := preload("sockets.gd")
const Spline := preload("../spline.gd")
const Surfaces := preload("surfaces.gd")
const Target := preload("target.gd")

## Two legs are in line if the cosine between them is above this: about 8 degrees.
const IN_LINE_COSINE := 0.99
## In metres. A point this near to a surface is on it.
const TOUCHING := 0.005
## The ray that looks for a wall ends this many stand-offs past the leg.
const RAY_END_MARGIN := 1.2
## Outweighs any alignment, which is at most 1, so that a leg that runs backwards comes last.
const BACKTRACK_PENALTY := 2.0

var _pipe: PipeSpline
var _surfaces: Surfaces
var _end: Vector3
## Where the pipe can first turn: back from a face that it ends on, or out from a socket.
var _corner: Vector3
## The direction back along the pipe, or zero.
var _back := Vector3.ZERO
var _is_on_socket := false


## The pipe ends at `end`. `before` is the point before that, or Vector3.INF.
func _init(pipe: PipeSpline, surfaces: Surfaces, end: Vector3, before: Vector3) -> void:
	_pipe = pipe
	_surfaces = surfaces
	_end = end
	_corner = end
	if before.is_finite():
		_back = end.direction_to(before)
		var stand_off := surfaces.surface_offset(_back)
		var face := surfaces.cast(end + _back * TOUCHING, end - _back * TOUCHING)
		if face != null and end.distance_to(before) > 2.0 * stand_off:
			_corner = end + _back * stand_off
	for side in Spline.ENDS:
		var socket := Junctions.socket(pipe, side)
		if socket != null and socket.global_position.distance_to(end) < TOUCHING:
			_is_on_socket = true
			_back = -Sockets.outward(socket)
			_corner = end - _back * _lead()


## Where the pipe's end must be moved to before some `places` are added, or Vector3.INF to stay.
func moved_end(places: PackedVector3Array) -> Vector3:
	var runs_on := _end.direction_to(places[0]).dot(-_back) > IN_LINE_COSINE
	return Vector3.INF if _corner == _end or _is_on_socket or runs_on else _corner


## One leg along whichever axis passes nearest the mouse, which stops at the first surface. If that
## would miss the face under the mouse and run on past it, the legs that end on that face.
func towards(pointer: Pointer) -> PackedVector3Array:
	var reached := _nearest_on_axis(pointer)
	if not reached.is_finite() or reached.is_equal_approx(_corner):
		return []
	var direction := _corner.direction_to(reached)
	var stand_off := direction * _surfaces.surface_offset(direction)
	# Starting past a surface that the pipe already ends on lets the next click go through it.
	var start := _end if direction.dot(-_back) > IN_LINE_COSINE else _corner
	var wall := _surfaces.cast(start + direction * TOUCHING, reached + stand_off * RAY_END_MARGIN)
	if wall != null and not wall.is_back_face:
		return [wall.position]
	var face := _surfaces.cast_from(pointer)
	if face != null:
		var plane := Plane(face.normal, face.position)
		if plane.distance_to(_end) > TOUCHING and not plane.is_point_over(reached):
			return into(pointer.snap_on(face.position, face.normal), face.normal)
	return [reached]


## The legs that arrive at a place head on, against the direction `outward`.
func into(place: Vector3, outward: Vector3) -> PackedVector3Array:
	var last_corner := place + outward * maxf((_corner - place).dot(outward), _lead())
	var order := func(direction: Vector3) -> float: return -direction.dot(outward)
	var places := _corners(last_corner, order)
	if places.is_empty() and last_corner.distance_to(_corner) < _min_leg():
		return _without_straight_points([_corner, place])
	return _without_straight_points(
		PackedVector3Array([_corner]) + places + PackedVector3Array([last_corner, place])
	)


## The legs to another pipe. The last arrives across its side, or in line with its end.
func onto(target: Target) -> PackedVector3Array:
	var along := target.spline.global_basis * Spline.sample(target.spline, target.distance).basis.z
	var order := func(direction: Vector3) -> float:
		var alignment := absf(direction.dot(along.normalized()))
		return -alignment if target.end == Spline.NO_END else alignment
	var places := PackedVector3Array([_corner]) + _corners(target.position, order)
	places.append(target.position)
	return _without_straight_points(places)


## The length of a leg beside a socket or a face. The way back from it has room for two corners.
func _lead() -> float:
	return 2.0 * (_pipe._get_corner_reach() + _pipe._get_tube_radius()) * _scale()


func _min_leg() -> float:
	return 2.0 * _pipe._get_tube_radius() * _scale()


func _scale() -> float:
	return _pipe.global_basis.x.length()


func _nearest_on_axis(pointer: Pointer) -> Vector3:
	if _is_on_socket:
		var place := pointer.on_line(_end, -_back)
		return place if (place - _corner).dot(_back) < 0.0 else _corner - _back * _min_leg()
	var best := Vector3.INF
	var min_distance := INF
	for index in 3:
		var axis := _pipe.global_basis[index].normalized()
		var reached := _corner + axis * pointer.along(_corner, axis)
		var pixels := pointer.pixels_to(reached)
		if pixels < min_distance and _corner.direction_to(reached).dot(_back) < IN_LINE_COSINE:
			min_distance = pixels
			best = pointer.on_line(_corner, axis)
	return best


## The corners on the way to a place. `order` gives a leg's direction a higher number the later it
## should come. A leg too short for a bend is left out.
func _corners(place: Vector3, order: Callable) -> PackedVector3Array:
	var legs: Array[Vector3] = []
	for index in 3:
		var leg := (place - _corner).project(_pipe.global_basis[index])
		if leg.length() > _min_leg():
			legs.append(leg)
	var key := func(leg: Vector3) -> float:
		var runs_back := leg.normalized().dot(_back) > IN_LINE_COSINE
		return order.call(leg.normalized()) + (BACKTRACK_PENALTY if runs_back else 0.0)
	legs.sort_custom(func(a: Vector3, b: Vector3) -> bool: return key.call(a) < key.call(b))
	var corners := PackedVector3Array()
	var corner := _corner
	for leg: Vector3 in legs.slice(0, -1):
		corner += leg
		corners.append(corner)
	return corners


## `places` start at the first corner, which is a new point only beside a socket.
func _without_straight_points(places: PackedVector3Array) -> PackedVector3Array:
	var kept := places.slice(1)
	if _is_on_socket and places[0].direction_to(places[1]).dot(-_back) < IN_LINE_COSINE:
		kept.insert(0, places[0])
	return kept
