@tool
extends RefCounted
## Splitting and joining, within a step that includes the spline. Each returns what went wrong,
## or nothing. An `end` is 0 for a spline's start and 1 for its end.

const Junctions := preload("junctions.gd")
const Points := preload("points.gd")
const Reversing := preload("reversing.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")

const STRAIGHT_LEGS: Array[int] = [MeshSpline.CURVE_ROUNDED, MeshSpline.CURVE_LINEAR]


static func split(step: Step, spline: Node3D, distance: float) -> String:
	if spline == EditorInterface.get_edited_scene_root():
		return "The scene's root cannot have a sibling. Put it under another node first."
	if not spline.scene_file_path.is_empty() or not _is_in_scene(spline):
		return "Split this spline in its own scene."
	step.watch_all(spline)
	if Junctions.is_joined(spline, 0):
		# The rest of a branch goes under its host.
		step.watch_children(Spline.of(spline.get_parent()))
	return step.move_nodes(Spline.split.bind(spline, distance), spline)


## In global space.
static func end_position(spline: Node3D, end: int) -> Vector3:
	return spline.to_global(Spline.sample(spline, end * Spline.length(spline)).origin)


## The two free ends that are nearest each other, or (-1, -1) if one of the splines has none.
static func nearest_ends(spline: Node3D, other: Node3D) -> Vector2i:
	var best := Vector2i(-1, -1)
	var least := INF
	for ends: Vector2i in [Vector2i(1, 0), Vector2i(0, 1), Vector2i(1, 1), Vector2i(0, 0)]:
		var gap := end_position(spline, ends.x).distance_to(end_position(other, ends.y))
		if _is_free(spline, ends.x) and _is_free(other, ends.y) and gap < least:
			least = gap
			best = ends
	return best


## Why these ends cannot be joined. Empty if they can.
static func objection(spline: Node3D, other: Node3D, ends: Vector2i) -> String:
	if spline.get_class() != other.get_class():
		return "Only splines of the same class can be joined."
	if ends.x < 0 or not (_is_free(spline, ends.x) and _is_free(other, ends.y)):
		return "Both splines need a free end."
	if ends.x == ends.y and Junctions.has_joint(spline) and Junctions.has_joint(other):
		return "One would have to be reversed, and both join other pipes."
	if Junctions.depends_on(spline, other) or Junctions.depends_on(other, spline):
		return "One of the two hangs on the other."
	if not (_is_in_scene(spline) and _is_in_scene(other) and other.scene_file_path.is_empty()):
		return "A spline from another scene is joined in that scene."
	return Points.obstacle(other)


## The spline takes the other's points and keeps its direction. If that would part a pipe from its
## junction, the other takes its points instead.
static func join(step: Step, spline: Node3D, other: Node3D, ends: Vector2i) -> String:
	var problem := objection(spline, other, ends)
	if not problem.is_empty():
		return problem
	step.include(other)
	step.watch_all(spline)
	step.watch_all(other)
	if Junctions.is_joined(other, 0) or Junctions.is_joined(spline, 1):
		return _append(step, other, spline, Vector2i(ends.y, ends.x))
	return _append(step, spline, other, ends)


static func _append(step: Step, first: Node3D, second: Node3D, ends: Vector2i) -> String:
	if ends.x == 0 and not Reversing.reverse(step, first):
		return Points.NOT_PLAIN
	if ends.y == 1 and not Reversing.reverse(step, second):
		return Points.NOT_PLAIN
	var seams: Array[Vector3] = [end_position(first, 1), end_position(second, 0)]
	var is_steered := _is_steered(first, Spline.count(first) - 1) or _is_steered(second, 0)
	var problem: String = step.move_nodes(Spline.join.bind(first, second), first)
	var styled := first as MeshSpline
	if not is_steered and (styled == null or styled.curve_type in STRAIGHT_LEGS):
		_relax(step, first, seams)
	if problem.is_empty() and ends.x == 0 and not Junctions.has_joint(first):
		Reversing.reverse(step, first)
	return problem


static func _is_steered(spline: Node3D, index: int) -> bool:
	for side: StringName in [&"handle_in", &"handle_out"]:
		if index >= 0 and index < Spline.count(spline) and Spline.point_value(spline, index, side):
			return true
	return false


## A script's join moves nothing, so it leaves hard corners and a curved bridge. Straight legs are
## meant to meet as if they had been drawn so.
static func _relax(step: Step, spline: Node3D, seams: Array[Vector3]) -> void:
	var positions := spline.global_transform * Spline.positions(spline)
	for index in positions.size():
		if seams.any(func(seam: Vector3) -> bool: return seam.distance_to(positions[index]) < 0.01):
			for property: StringName in [&"sharp", &"corner_radius", &"handle_in", &"handle_out"]:
				Points.set_overrides(step, spline, property, {index: null})


static func _is_free(spline: Node3D, end: int) -> bool:
	var has_ends := Spline.length(spline) > 0.0 and not Spline.is_closed(spline)
	return has_ends and not Junctions.is_joined(spline, end)


static func _is_in_scene(spline: Node3D) -> bool:
	return EditorInterface.get_edited_scene_root() in [spline, spline.owner]
