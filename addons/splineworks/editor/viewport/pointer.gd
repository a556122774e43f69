@tool
extends RefCounted
## The mouse in a 3D viewport, and what it points at. Positions are global.

const Points := preload("points.gd")

## How near the mouse must be to hit something, in pixels.
const REACH := 10.0
## The grid in versions of Godot that keep their snap settings to themselves.
const FALLBACK_GRID := 1.0
## A view that looks down less steeply than this sine is a side view.
const SIDE_VIEW := 0.15

var camera: Camera3D
var screen: Vector2
var origin: Vector3
var direction: Vector3
var shift: bool
## The grid step, or zero when not snapping.
var grid := 0.0


func _init(view: Camera3D, event: InputEventMouse) -> void:
	camera = view
	screen = event.position
	origin = camera.project_ray_origin(screen)
	direction = camera.project_ray_normal(screen)
	shift = event.shift_pressed
	var editor: Object = EditorInterface
	if editor.has_method(&"is_node_3d_snap_enabled"):
		# The editor's answer is already flipped by a Ctrl key that is held.
		var is_on: bool = editor.call(&"is_node_3d_snap_enabled") != Input.is_key_pressed(KEY_CTRL)
		if is_on != event.is_command_or_control_pressed():
			grid = editor.call(&"get_node_3d_translate_snap")
	elif event.is_command_or_control_pressed():
		grid = FALLBACK_GRID


static func reach() -> float:
	return REACH * EditorInterface.get_editor_scale()


func pixels_to(position: Vector3) -> float:
	if camera.is_position_behind(position):
		return INF
	return camera.unproject_position(position).distance_to(screen)


## How far along a line, in lengths of `axis`, the mouse is. Zero if the line is seen end on.
func along(start: Vector3, axis: Vector3) -> float:
	var across := axis.slide(direction)
	if across.length_squared() <= 1e-5 * axis.length_squared():
		return 0.0
	return (origin - start).dot(across) / across.length_squared()


## The index of the control point under the mouse, or -1.
func point_of(spline: Node3D) -> int:
	var positions := spline.global_transform * Points.positions(spline)
	var nearest := -1
	var least := reach()
	for index in positions.size():
		var pixels := pixels_to(positions[index])
		if pixels < least:
			least = pixels
			nearest = index
	return nearest


## The place on the path under the mouse, or Vector3.INF.
func on_path(spline: Node3D) -> Vector3:
	var lines: PackedVector3Array = spline.global_transform * spline._get_centre_lines()
	var nearest := Vector3.INF
	var least := reach()
	for index in range(0, lines.size(), 2):
		var leg := lines[index + 1] - lines[index]
		var position := lines[index] + leg * clampf(along(lines[index], leg), 0.0, 1.0)
		var pixels := pixels_to(position)
		if pixels < least:
			least = pixels
			nearest = position
	return nearest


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
