@tool
extends RefCounted
## A snap target: a place on a spline's path at which another spline can end or branch.

const Copies := preload("../style/copies.gd")
const Junctions := preload("../edits/junctions.gd")
const Networks := preload("../network/networks.gd")
const OverlayPainter := preload("overlay_painter.gd")
const Pointer := preload("pointer.gd")
const Points := preload("../edits/points.gd")
const Reshaping := preload("../edits/reshaping.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")

## The properties that two pipes must share to be merged into one.
const MERGE_PROPERTIES: Array[StringName] = [
	&"kit", &"material", &"radius", &"profile", &"parallel_count", &"sag"
]
## A target snaps to a control point within this many picking radii, or radii of the pipe.
const POINT_SNAP_PICK_RADII := 1.5
const POINT_SNAP_PIPE_RADII := 3.0
## A target snaps to the foot of a perpendicular within this many picking radii.
const PERPENDICULAR_SNAP_PICK_RADII := 2.0

var spline: Node3D
## In global space.
var position: Vector3
## Along the spline's path.
var distance: float
## The control point that is there, or -1.
var index := -1
## The spline's end that is there, if any.
var end := Spline.NO_END


func _init(on: Node3D, place: Vector3, pointer: Pointer) -> void:
	spline = on
	distance = Spline.closest_distance(on, on.to_local(place))
	var distances := Spline.distances(on)
	# A junction needs room, so beside a pipe's corner it goes into the corner.
	var junction_room := outer_radius(on, false) * POINT_SNAP_PIPE_RADII
	var min_distance := maxf(pointer.pick_radius_at(place) * POINT_SNAP_PICK_RADII, junction_room)
	for point in distances.size():
		if absf(distances[point] - distance) < min_distance:
			min_distance = absf(distances[point] - distance)
			index = point
	_go_to(distances[index] if index >= 0 else distance)
	if index >= 0 and not Spline.is_closed(on):
		if is_equal_approx(0.0, distance):
			end = Spline.START
		elif is_equal_approx(Spline.length(on), distance):
			end = Spline.END


## How far from the centre line the mouse is still on the spline.
static func outer_radius(of: Node3D, whole_width: bool) -> float:
	var scale := of.global_basis.x.length()
	if of is PipeSpline:
		return (of as PipeSpline)._get_tube_radius() * scale
	return (of as MeshSpline).width * scale / 2.0 if whole_width else 0.0


## Slides along the path to where a leg from a position meets it at right angles, if that is near.
func snap_perpendicular(from: Vector3, pointer: Pointer) -> void:
	var foot := Spline.closest_distance(spline, spline.to_local(from))
	var tolerance := pointer.pick_radius_at(position) * PERPENDICULAR_SNAP_PICK_RADII
	if index < 0 and absf(foot - distance) < tolerance:
		_go_to(foot)


## Marks the target, and says what will happen if the `own_end` of `other` is put here.
func draw(painter: OverlayPainter, other: Node3D, own_end: int) -> void:
	var text := "Snap to %s"
	if _merges(other, own_end):
		text = "Join %s"
	elif makes_tee(other):
		text = "Tee into %s" + (", whose points become nodes" if Spline.uses_array(spline) else "")
	elif other is MeshSpline and Networks.of(other) and Networks.of(other) == Networks.of(spline):
		text = "Meet %s"
	painter.ring(painter.project(position), OverlayPainter.KNOB)
	painter.label(painter.project(position), text % spline.name)


## Whether a pipe that ends here gets a junction.
func makes_tee(other: Node3D) -> bool:
	var root := EditorInterface.get_edited_scene_root()
	if other is not PipeSpline or other.owner != root or root not in [spline, spline.owner]:
		return false
	return Points.why_cannot_edit(spline).is_empty() and not Junctions.depends_on(spline, other)


## Connects `other` to the target's spline, once its `own_end` has a point here. Returns an error
## message, which is empty on success.
func meet(step: Step, other: Node3D, own_end: int) -> String:
	Networks.share_join_id(other, spline)
	if _merges(other, own_end):
		return Reshaping.join(step, other, spline, Reshaping.EndPair.new(own_end, end))
	if makes_tee(other):
		Junctions.attach(step, other, own_end, Junctions.point_for(step, spline, index, distance))
	return ""


## Two pipes become one only if nothing of the second would be lost.
func _merges(other: Node3D, own_end: int) -> bool:
	if end == Spline.NO_END or other is not PipeSpline or spline.get_script() != null:
		return false
	var is_alike := MERGE_PROPERTIES.all(
		func(key: StringName) -> bool: return Copies.are_alike(spline.get(key), other.get(key))
	)
	var ends := Reshaping.EndPair.new(own_end, end)
	return is_alike and Reshaping.why_cannot_join(other, spline, ends).is_empty()


func _go_to(next: float) -> void:
	distance = next
	position = spline.to_global(Spline.sample(spline, next).origin)
