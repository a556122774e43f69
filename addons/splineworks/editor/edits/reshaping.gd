@tool
extends RefCounted
## Splits and joins splines, within a step that includes the spline.

const Junctions := preload("junctions.gd")
const Points := preload("points.gd")
const Reversing := preload("reversing.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")

const STRAIGHT_LEGS: Array[int] = [MeshSpline.CURVE_ROUNDED, MeshSpline.CURVE_LINEAR]
## In metres. A point this near to one of the joined ends is the point at the seam.
const SEAM_TOLERANCE := 0.01


## Returns an error message, which is empty on success.
static func split(step: Step, spline: Node3D, distance: float) -> String:
	if spline == EditorInterface.get_edited_scene_root():
		return "The scene's root cannot have a sibling. Put it under another node first."
	if not spline.scene_file_path.is_empty() or not _is_in_scene(spline):
		return "Split this spline in its own scene."
	step.watch_all(spline)
	if Junctions.is_joined(spline, Spline.START):
		# The rest of a branch goes under its host.
		step.watch_children(Spline.of(spline.get_parent()))
	return step.move_nodes(Spline.split.bind(spline, distance), spline)


## In global space.
static func end_position(spline: Node3D, end: int) -> Vector3:
	return spline.to_global(Spline.sample(spline, Spline.end_distance(spline, end)).origin)


## The two free ends that are nearest each other, or null if one of the splines has none.
static func nearest_ends(spline: Node3D, other: Node3D) -> EndPair:
	# The pairs that need no reversing come first, so that they win a tie.
	var candidates: Array[EndPair] = [
		EndPair.new(Spline.END, Spline.START),
		EndPair.new(Spline.START, Spline.END),
		EndPair.new(Spline.END, Spline.END),
		EndPair.new(Spline.START, Spline.START),
	]
	var best: EndPair = null
	var min_distance := INF
	for ends in candidates:
		var gap := end_position(spline, ends.own).distance_to(end_position(other, ends.other))
		if _is_free(spline, ends.own) and _is_free(other, ends.other) and gap < min_distance:
			min_distance = gap
			best = ends
	return best


## Why these ends cannot be joined. Empty if they can.
static func why_cannot_join(spline: Node3D, other: Node3D, ends: EndPair) -> String:
	if spline.get_class() != other.get_class():
		return "Only splines of the same class can be joined."
	if ends == null or not (_is_free(spline, ends.own) and _is_free(other, ends.other)):
		return "Both splines need a free end."
	if ends.own == ends.other and Junctions.has_junction(spline) and Junctions.has_junction(other):
		return "One would have to be reversed, and both join other pipes."
	if Junctions.depends_on(spline, other) or Junctions.depends_on(other, spline):
		return "One of the two hangs on the other."
	if not (_is_in_scene(spline) and _is_in_scene(other) and other.scene_file_path.is_empty()):
		return "A spline from another scene is joined in that scene."
	return Points.why_cannot_edit(other)


## `spline` takes the points of `other` and keeps its direction. If that would detach a pipe from
## its junction, `other` takes the points instead. Returns an error message, which is empty on
## success.
static func join(step: Step, spline: Node3D, other: Node3D, ends: EndPair) -> String:
	var problem := why_cannot_join(spline, other, ends)
	if not problem.is_empty():
		return problem
	step.include(other)
	step.watch_all(spline)
	step.watch_all(other)
	if Junctions.is_joined(other, Spline.START) or Junctions.is_joined(spline, Spline.END):
		return _append(step, other, spline, EndPair.new(ends.other, ends.own))
	return _append(step, spline, other, ends)


static func _append(step: Step, first: Node3D, second: Node3D, ends: EndPair) -> String:
	if ends.own == Spline.START and not Reversing.reverse(step, first):
		return Points.CANNOT_OVERRIDE
	if ends.other == Spline.END and not Reversing.reverse(step, second):
		return Points.CANNOT_OVERRIDE
	var seams: Array[Vector3] = [
		end_position(first, Spline.END), end_position(second, Spline.START)
	]
	var has_handles := _has_handles(first, Spline.count(first) - 1) or _has_handles(second, 0)
	var problem: String = step.move_nodes(Spline.join.bind(first, second), first)
	var styled := first as MeshSpline
	if not has_handles and (styled == null or styled.curve_type in STRAIGHT_LEGS):
		_clear_seam_overrides(step, first, seams)
	if problem.is_empty() and ends.own == Spline.START and not Junctions.has_junction(first):
		Reversing.reverse(step, first)
	return problem


static func _has_handles(spline: Node3D, index: int) -> bool:
	for side: StringName in [&"handle_in", &"handle_out"]:
		if index >= 0 and index < Spline.count(spline) and Spline.point_value(spline, index, side):
			return true
	return false


## Clears the overrides of the points at a seam. The library's join keeps both shapes exactly, which
## leaves hard corners and a curved bridge, but straight legs should meet as if drawn in one go.
static func _clear_seam_overrides(step: Step, spline: Node3D, seams: Array[Vector3]) -> void:
	var positions := spline.global_transform * Spline.positions(spline)
	for index in positions.size():
		if not _is_at_seam(positions[index], seams):
			continue
		for property: StringName in [&"sharp", &"corner_radius", &"handle_in", &"handle_out"]:
			Points.set_overrides(step, spline, property, {index: null})


static func _is_at_seam(position: Vector3, seams: Array[Vector3]) -> bool:
	for seam in seams:
		if seam.distance_to(position) < SEAM_TOLERANCE:
			return true
	return false


static func _is_free(spline: Node3D, end: int) -> bool:
	var has_ends := Spline.length(spline) > 0.0 and not Spline.is_closed(spline)
	return has_ends and not Junctions.is_joined(spline, end)


static func _is_in_scene(spline: Node3D) -> bool:
	return EditorInterface.get_edited_scene_root() in [spline, spline.owner]


## The ends at which two splines are joined. Each is `Spline.START` or `Spline.END`.
class EndPair:
	var own: int
	var other: int

	func _init(own_end: int, other_end: int) -> void:
		own = own_end
		other = other_end
