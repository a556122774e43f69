@tool
extends RefCounted
## Decides which handles a spline shows, and where.

const Bundle := preload("bundle.gd")
const Handle := preload("handle.gd")
const Junctions := preload("junctions.gd")
const Points := preload("points.gd")

## A corner that turns by less than this many radians has no handle.
const SLIGHTEST_TURN := 0.05


## The handles of one point, or with an index of -1 those of the whole spline.
static func of(spline: Node3D, index: int) -> Array[Handle]:
	var handles: Array[Handle] = []
	var distances: PackedFloat64Array = spline._get_point_distances()
	if spline.get_length() == 0.0 or index >= distances.size():
		return handles
	var midway := _midway(spline, distances, index)
	if spline is PipeSpline:
		handles.append(_radius(spline, midway))
	elif index >= 0 and Points.can_override(spline, index, &"width"):
		handles.append(_width(spline, index, distances[index], 1.0))
		handles.append(_width(spline, index, distances[index], -1.0))
		handles.append(_bank(spline, index, distances[index]))
	else:
		handles.append(_width(spline, -1, midway, 1.0))
		handles.append(_width(spline, -1, midway, -1.0))
	var corner := _corner(spline, index)
	if corner != null:
		handles.append(corner)
	var space := spline.global_transform
	for handle in handles:
		handle.root = space * handle.root
		handle.tip = space * handle.tip
		handle.outward = space.basis * handle.outward
		handle.travel = space.basis * handle.travel
	return handles


## The middle of the leg after a point, or of the last leg. A branch's first is before any point.
static func _midway(spline: Node3D, distances: PackedFloat64Array, index: int) -> float:
	var stops := distances.duplicate()
	if Junctions.is_joined(spline, 0) and (stops.is_empty() or stops[0] > 0.0):
		stops.insert(0, 0.0)
		index += 1
	if stops.size() < 2 or Junctions.is_joined(spline, 1):
		stops.append(spline.get_length())
	var leg := clampi(index, 0, stops.size() - 2)
	return (stops[leg] + stops[leg + 1]) / 2.0


static func _radius(spline: Node3D, distance: float) -> Handle:
	var frame: Transform3D = spline.sample(distance)
	var handle := _new("Radius", spline, -1, &"radius")
	_place(handle, Bundle.middle(spline, frame), Bundle.face(spline, frame), 1.0)
	handle.minimum = 0.001
	handle.step = 0.01
	return handle


static func _width(spline: Node3D, index: int, distance: float, side: float) -> Handle:
	var frame: Transform3D = spline.sample(distance)
	var handle := _new("Width", spline, index, &"width")
	_place(handle, frame.origin, frame.basis.x * side, 0.5)
	handle.tip = spline.sample_across(distance, 0.5 + side / 2.0)
	handle.minimum = 0.01
	handle.step = 0.5
	return handle


## A mast that is pushed over sideways.
static func _bank(spline: Node3D, index: int, distance: float) -> Handle:
	var frame: Transform3D = spline.sample(distance)
	var handle := _new("Bank", spline, index, &"bank")
	var height := maxf(spline.sample_width(distance) / 2.0, 0.25)
	handle.root = frame.origin
	handle.outward = frame.basis.y
	handle.tip = frame.origin + frame.basis.y * height
	handle.travel = -frame.basis.x * height
	handle.minimum = -INF
	handle.step = deg_to_rad(5.0)
	return handle


## It sits where the bend starts. The whole spline's is at its first corner.
static func _corner(spline: Node3D, index: int) -> Handle:
	if not _has_round_corners(spline) or spline.source_path != null:
		return null
	var course := Junctions.course(spline)
	if spline.closed:
		course[0] = course[-2]
		course[-1] = course[1]
	var at := index + 1 if index >= 0 else (1 if Junctions.is_joined(spline, 0) else 2)
	if at + 1 >= course.size() or not (course[at - 1] + course[at + 1]).is_finite():
		return null
	var back := course[at].direction_to(course[at - 1])
	var turn := PI - back.angle_to(course[at + 1] - course[at])
	if back == Vector3.ZERO or turn < SLIGHTEST_TURN or turn > PI - SLIGHTEST_TURN:
		return null
	var is_own := index >= 0 and Points.can_override(spline, index, &"corner_radius")
	var label := "Corner Radius" if is_own else "Radius of All Corners"
	var handle := _new(label, spline, index if is_own else -1, &"corner_radius")
	var is_bezier: bool = (
		spline is PipeSpline
		and spline.corner_style == PipeSpline.CORNER_BEZIER
		and spline.parallel_count == 1
	)
	_place(handle, course[at], back, 1.0 if is_bezier else tan(turn / 2.0))
	if spline is PipeSpline and spline.parallel_count > 1:
		# The radius is the innermost pipe's, so the path's own is greater.
		var frame: Transform3D = spline.sample(spline._get_point_distances()[at - 1])
		var inward := (back + course[at].direction_to(course[at + 1])).normalized()
		var extra := absf(Bundle.row(spline, frame).dot(inward)) * Bundle.half_width(spline)
		handle.tip += handle.travel * extra
	return handle


static func _has_round_corners(spline: Node3D) -> bool:
	if spline is not PipeSpline:
		return spline.curve_type == MeshSpline.CURVE_ROUNDED
	var hangs: bool = spline.sag > 0.0 or spline.rest_length > 0.0
	return (
		not hangs and (spline.parallel_count > 1 or spline.corner_style != PipeSpline.CORNER_MITRE)
	)


static func _new(label: String, spline: Node3D, index: int, property: StringName) -> Handle:
	var handle := Handle.new()
	handle.label = label
	handle.index = index
	handle.property = property
	handle.value = spline.get(property) if index < 0 else Points.effective(spline, index, property)
	return handle


static func _place(handle: Handle, root: Vector3, outward: Vector3, rate: float) -> void:
	handle.root = root
	handle.outward = outward
	handle.travel = outward * rate
	handle.tip = root + handle.travel * handle.value
