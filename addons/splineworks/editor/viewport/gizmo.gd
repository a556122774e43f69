@tool
extends EditorNode3DGizmo
## Shows a spline's path, direction, points and warnings, and its preview.

const Look := preload("gizmo_look.gd")
const Spline := preload("../spline.gd")

const MAX_ARROWS := 24
## How long after the last rebuild the slow, full redraw waits, so that a drag does not pay for it.
const REDRAW_DELAY_SECONDS := 0.25
## In metres. Keeps the arrows on a thin pipe visible.
const MIN_ARROW_SIZE := 0.05
## The size of an arrow on a strip, as a fraction of the strip's width.
const ARROW_WIDTH_FRACTION := 0.1
## A direction whose Y is larger than this is too near vertical to be crossed with UP.
const NEARLY_VERTICAL := 0.99
## How many segments to each side are searched for a straight on which to put an arrow.
const ARROW_SEARCH_SEGMENTS := 4

var look: Look
## Whether the spline or one of its points is selected.
var is_highlighted := false
## The vertices that are drawn now, by material.
var shown: Dictionary[Material, PackedVector3Array] = {}

var _redraw_timer: SceneTreeTimer


func _redraw() -> void:
	add_collision_segments(paint())


## Draws at once and returns the centre lines. update_gizmos() would also have the engine rebuild
## the mesh's picking data, which costs many times more than the mesh does.
func paint() -> PackedVector3Array:
	clear()
	shown.clear()
	var spline := get_node_3d()
	var lines := Spline.centre_lines(spline)
	_add(Mesh.PRIMITIVE_LINES, Spline.preview_lines(spline), look.preview)
	if is_highlighted:
		var positions := Spline.positions(spline)
		_add(Mesh.PRIMITIVE_LINES, lines + _arrows(lines, positions.size()), look.path)
		_add(Mesh.PRIMITIVE_POINTS, positions, look.point)
		_add(Mesh.PRIMITIVE_POINTS, _warning_positions(), look.warning)
	elif not _has_mesh():
		_add(Mesh.PRIMITIVE_LINES, lines, look.idle_path)
	return lines


func on_rebuilt() -> void:
	var spline := get_node_3d()
	if not spline.is_inside_tree():
		return
	paint()
	if _redraw_timer == null:
		_redraw_timer = spline.get_tree().create_timer(REDRAW_DELAY_SECONDS)
		_redraw_timer.timeout.connect(_on_redraw_timeout)
	_redraw_timer.time_left = REDRAW_DELAY_SECONDS


func _on_redraw_timeout() -> void:
	_redraw_timer = null
	# Only a full redraw makes the new path clickable. A mesh that changes asks for its own.
	if _has_mesh():
		_redraw()
	else:
		get_node_3d().update_gizmos()


func _has_mesh() -> bool:
	var mesh := (get_node_3d() as MeshInstance3D).mesh
	return mesh != null and mesh.get_surface_count() > 0


func _add(primitive: Mesh.PrimitiveType, vertices: PackedVector3Array, material: Material) -> void:
	if vertices.is_empty():
		return
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = vertices
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(primitive, arrays)
	add_mesh(mesh, material)
	shown[material] = vertices


func _warning_positions() -> PackedVector3Array:
	var marks := PackedVector3Array()
	var indices := Spline.warning_points(get_node_3d())
	if not indices.is_empty():
		var positions := Spline.positions(get_node_3d())
		for index in indices:
			if index < positions.size() and positions[index].is_finite():
				marks.append(positions[index])
	return marks


## Line segments for about one arrowhead on each leg. They are placed from `lines`, because each
## call of sample() would check every point for a move.
func _arrows(lines: PackedVector3Array, point_count: int) -> PackedVector3Array:
	var arrow_lines := PackedVector3Array()
	var spline := get_node_3d()
	var pipe := spline as PipeSpline
	var size: float
	if pipe != null:
		size = maxf(pipe.radius, MIN_ARROW_SIZE)
	else:
		size = (spline as MeshSpline).width * ARROW_WIDTH_FRACTION
	var segments := lines.size() >> 1
	var count := mini(clampi(point_count - 1, 1, MAX_ARROWS), segments)
	for arrow in count:
		var first := 2 * _longest_near(lines, int((arrow + 0.5) * segments / count))
		var middle := (lines[first] + lines[first + 1]) / 2.0
		var forward := lines[first].direction_to(lines[first + 1])
		var side := forward.cross(Vector3.UP if absf(forward.y) < NEARLY_VERTICAL else Vector3.BACK)
		side = side.normalized() * size
		var tip := middle + forward * size
		var tail := middle - forward * size
		arrow_lines.append_array([tail - side, tip, tail + side, tip])
		if spline is PipeSpline:
			var up := side.cross(forward)
			arrow_lines.append_array([tail - up, tip, tail + up, tip])
	return arrow_lines


## A nearby segment that is over twice as long as `segment`, or else `segment` itself. This moves an
## arrow off a corner, which is made of many short segments.
static func _longest_near(lines: PackedVector3Array, segment: int) -> int:
	var best := segment
	var longest := 2.0 * lines[2 * segment].distance_to(lines[2 * segment + 1])
	var from := maxi(segment - ARROW_SEARCH_SEGMENTS, 0)
	var to := mini(segment + ARROW_SEARCH_SEGMENTS + 1, lines.size() >> 1)
	for other in range(from, to):
		var length := lines[2 * other].distance_to(lines[2 * other + 1])
		if length > longest:
			longest = length
			best = other
	return best
