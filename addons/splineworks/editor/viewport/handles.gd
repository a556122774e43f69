@tool
extends RefCounted
## Decides which handles a spline shows, and where.

const Handle := preload("handle.gd")
const Points := preload("points.gd")

## A corner that turns by less than this many radians has no handle.
const SLIGHTEST_TURN := 0.05


## The handles of one point, or with an index of -1 those of the whole spline.
static func of(spline: Node3D, index: int) -> Array[Handle]:
	var handles: Array[Handle] = []
	var distances: PackedFloat64Array = spline._get_point_distances()
	if distances.size() < 2 or index >= distances.size():
		return handles
	var leg := clampi(index, 0, distances.size() - 2)
	var midway := (distances[leg] + distances[leg + 1]) / 2.0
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


static func _radius(spline: Node3D, distance: float) -> Handle:
	var frame: Transform3D = spline.sample(distance)
	var handle := _new("Radius", spline, -1, &"radius")
	_place(handle, frame.origin, frame.basis.y, 1.0)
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
	var is_bezier: bool = spline is PipeSpline and spline.corner_style == PipeSpline.CORNER_BEZIER
	var is_arc: bool = (
		spline.corner_style == PipeSpline.CORNER_ARC
		if spline is PipeSpline
		else spline.curve_type == MeshSpline.CURVE_ROUNDED
	)
	var positions := Points.positions(spline)
	var at := index if index >= 0 else 1
	var is_end: bool = not spline.closed and (at == 0 or at == positions.size() - 1)
	if is_end or not (is_bezier or is_arc) or spline.source_path != null:
		return null
	var back := positions[at].direction_to(positions[at - 1])
	var turn := PI - back.angle_to(positions[(at + 1) % positions.size()] - positions[at])
	if turn < SLIGHTEST_TURN or turn > PI - SLIGHTEST_TURN:
		return null
	var is_own := index >= 0 and Points.can_override(spline, index, &"corner_radius")
	var label := "Corner Radius" if is_own else "Radius of All Corners"
	var handle := _new(label, spline, index if is_own else -1, &"corner_radius")
	_place(handle, positions[at], back, tan(turn / 2.0) if is_arc else 1.0)
	return handle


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
