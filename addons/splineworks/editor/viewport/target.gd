@tool
extends RefCounted
## A place on a spline's path, drawn to its points and ends, at which another can end or branch.

const Copies := preload("../style/copies.gd")
const Ink := preload("ink.gd")
const Junctions := preload("../edits/junctions.gd")
const Networks := preload("../network/networks.gd")
const Pointer := preload("pointer.gd")
const Points := preload("../edits/points.gd")
const Reshaping := preload("../edits/reshaping.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")

const LOOK: Array[StringName] = [&"kit", &"material", &"radius", &"parallel_count", &"sag"]

var spline: Node3D
## In global space.
var position: Vector3
var distance: float
## The control point that is there, or -1.
var index := -1
## 0 or 1 at the spline's start or end, and otherwise -1.
var end := -1


func _init(on: Node3D, place: Vector3, pointer: Pointer) -> void:
	spline = on
	distance = Spline.closest_distance(on, on.to_local(place))
	var distances := Spline.distances(on)
	# A junction needs room, so beside a pipe's corner it goes into the corner.
	var least := maxf(pointer.reach_at(place) * 1.5, outer_radius(on, false) * 3.0)
	for point in distances.size():
		if absf(distances[point] - distance) < least:
			least = absf(distances[point] - distance)
			index = point
	_go_to(distances[index] if index >= 0 else distance)
	if index >= 0 and not Spline.is_closed(on):
		end = [0.0, Spline.length(on)].find_custom(is_equal_approx.bind(distance))


## How far from the centre line the mouse is still on the spline.
static func outer_radius(of: Node3D, whole_width: bool) -> float:
	var scale := of.global_basis.x.length()
	if of is PipeSpline:
		return (of as PipeSpline).radius * scale
	return (of as MeshSpline).width * scale / 2.0 if whole_width else 0.0


## Slides along the path to where a leg from a position meets it squarely, if that is near.
func square_to(from: Vector3, pointer: Pointer) -> void:
	var foot := Spline.closest_distance(spline, spline.to_local(from))
	if index < 0 and absf(foot - distance) < pointer.reach_at(position) * 2.0:
		_go_to(foot)


## With what will happen when the `own_end` of `other` is put here.
func draw(ink: Ink, other: Node3D, own_end: int) -> void:
	var text := "Snap to %s"
	if _merges(other, own_end):
		text = "Join %s"
	elif tees(other):
		text = "Tee into %s" + (", whose points become nodes" if Spline.uses_array(spline) else "")
	elif other is MeshSpline and Networks.of(other) and Networks.of(other) == Networks.of(spline):
		text = "Meet %s"
	ink.ring(ink.project(position), Ink.KNOB)
	ink.label(ink.project(position), text % spline.name)


## Whether a pipe that ends here gets a junction.
func tees(other: Node3D) -> bool:
	var root := EditorInterface.get_edited_scene_root()
	if other is not PipeSpline or other.owner != root or root not in [spline, spline.owner]:
		return false
	return Points.obstacle(spline).is_empty() and not Junctions.depends_on(spline, other)


## Joins the two, once the `own_end` of `other` has a point here. Returns what went wrong.
func meet(step: Step, other: Node3D, own_end: int) -> String:
	Networks.let_meet(other, spline)
	if _merges(other, own_end):
		return Reshaping.join(step, other, spline, Vector2i(own_end, end))
	if tees(other):
		Junctions.attach(step, other, own_end, Junctions.point_for(step, spline, index, distance))
	return ""


## Two pipes become one only if nothing of the second would be lost.
func _merges(other: Node3D, own_end: int) -> bool:
	if end < 0 or other is not PipeSpline or spline.get_script() != null:
		return false
	var is_alike := LOOK.all(
		func(key: StringName) -> bool: return Copies.are_alike(spline.get(key), other.get(key))
	)
	return is_alike and Reshaping.objection(other, spline, Vector2i(own_end, end)).is_empty()


func _go_to(next: float) -> void:
	distance = next
	position = spline.to_global(Spline.sample(spline, next).origin)
