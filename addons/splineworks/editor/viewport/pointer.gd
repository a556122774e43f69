@tool
extends RefCounted
## The mouse in a 3D viewport, and what it points at. Positions are global.

const NewerEngine := preload("../newer_engine.gd")
const Spline := preload("../spline.gd")

## How near the mouse must be to hit something, in pixels.
const PICK_PIXELS := 10.0
## A view is a side view if the sine of its pitch is below this: about 9 degrees.
const SIDE_VIEW := 0.15
## A line is seen end on if the squared sine of its angle to the ray is below this.
const END_ON := 1e-5

var camera: Camera3D
var screen: Vector2
var origin: Vector3
var direction: Vector3
var shift: bool
## The grid step, or zero when not snapping.
var grid: float

var _event: InputEventMouse


func _init(view: Camera3D, event: InputEventMouse) -> void:
	_event = event
	camera = view
	screen = event.position
	origin = camera.project_ray_origin(screen)
	direction = camera.project_ray_normal(screen)
	shift = event.shift_pressed
	grid = NewerEngine.grid(event.is_command_or_control_pressed())


static func pick_radius() -> float:
	return PICK_PIXELS * EditorInterface.get_editor_scale()


## The picking radius in metres, at the depth of a position.
func pick_radius_at(position: Vector3) -> float:
	var away := maxf((camera.global_position - position).dot(camera.global_basis.z), camera.near)
	var beside := camera.project_position(screen + Vector2.RIGHT * pick_radius(), away)
	return beside.distance_to(camera.project_position(screen, away))


## A Pointer some pixels away from this one, so that a knob grabbed off its centre does not jump.
func shifted(pixels: Vector2) -> Variant:
	var event: InputEventMouse = _event.duplicate()
	event.position += pixels
	return new(camera, event)


func depth(position: Vector3) -> float:
	return (position - origin).dot(direction)


func pixels_to(position: Vector3) -> float:
	if camera.is_position_behind(position):
		return INF
	return camera.unproject_position(position).distance_to(screen)


## How far along a line, in lengths of `axis`, the mouse is. Zero if the line is seen end on.
func along(start: Vector3, axis: Vector3) -> float:
	var across := axis.slide(direction)
	if across.length_squared() <= END_ON * axis.length_squared():
		return 0.0
	return (origin - start).dot(across) / across.length_squared()


## The index of the control point under the mouse, or -1.
func point_of(spline: Node3D) -> int:
	var positions := spline.global_transform * Spline.positions(spline)
	var nearest := -1
	var min_distance := pick_radius()
	for index in positions.size():
		var pixels := pixels_to(positions[index])
		if pixels < min_distance:
			min_distance = pixels
			nearest = index
	return nearest


## The place on the path under the mouse, or Vector3.INF.
func on_path(spline: Node3D) -> Vector3:
	return on_lines(spline.global_transform * Spline.centre_lines(spline))


## The position under the mouse on line segments, given as pairs of vertices, or Vector3.INF. A
## segment is also hit from `outer_radius` metres away.
func on_lines(lines: PackedVector3Array, outer_radius := 0.0) -> Vector3:
	var nearest := Vector3.INF
	var min_distance := INF
	for index in range(0, lines.size(), 2):
		var leg := lines[index + 1] - lines[index]
		var position := lines[index] + leg * clampf(along(lines[index], leg), 0.0, 1.0)
		var pixels := pixels_to(position)
		if pixels < min_distance:
			min_distance = pixels
			nearest = position
	if min_distance == INF:
		return Vector3.INF
	if min_distance < pick_radius():
		return nearest
	var metres := min_distance / pick_radius() * pick_radius_at(nearest)
	return nearest if metres < outer_radius else Vector3.INF


## The snapped place under the mouse that is level with `anchor`, or Vector3.INF. Side views use
## the upright plane that faces them.
func on_plane(anchor: Vector3) -> Vector3:
	var normal := Vector3.UP
	var facing := camera.global_basis.z
	if absf(facing.y) < SIDE_VIEW:
		normal = Vector3.RIGHT if absf(facing.x) > absf(facing.z) else Vector3.BACK
	var hit: Variant = Plane(normal, anchor).intersects_ray(origin, direction)
	if hit == null or origin.distance_to(hit) > camera.far:
		return Vector3.INF
	return snap_on(hit, normal)


## The snapped place nearest the mouse on a line along a unit axis.
func on_line(start: Vector3, axis: Vector3) -> Vector3:
	var offset := start.dot(axis)
	return start + axis * (snappedf(offset + along(start, axis), grid) - offset)


## Snaps a position to the grid without leaving its plane.
func snap_on(position: Vector3, normal: Vector3) -> Vector3:
	var result := position.snappedf(grid)
	var free_axis := normal.abs().max_axis_index()
	result[free_axis] -= (result - position).dot(normal) / normal[free_axis]
	return result
