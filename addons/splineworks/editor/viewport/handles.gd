@tool
extends RefCounted
## Decides which handles a spline shows, and where.

const Bundle := preload("bundle.gd")
const Handle := preload("handle.gd")
const Junctions := preload("../edits/junctions.gd")
const Points := preload("../edits/points.gd")
const Spline := preload("../spline.gd")
const Tangent := preload("tangent.gd")

## A corner that turns by less than this many radians has no handle.
const MIN_TURN := 0.05
## On a straight leg, an automatic Bezier handle is drawn a third of the way along.
const LEG_PER_HANDLE := 3.0

# The smallest values that a drag can give, and its steps when snapping, in metres.
const MIN_RADIUS := 0.001
const RADIUS_STEP := 0.01
const MIN_WIDTH := 0.01
const WIDTH_STEP := 0.5

const BANK_STEP_DEGREES := 5.0
## In metres. Keeps the bank handle of a narrow strip long enough to drag.
const MIN_BANK_HEIGHT := 0.25


## The handles of one point, or with an index of -1 those of the whole spline.
static func of(spline: Node3D, index: int, all_tangents := false) -> Array[Handle]:
	var handles: Array[Handle] = []
	var distances := Spline.distances(spline)
	if Spline.length(spline) == 0.0 or index >= distances.size():
		return handles
	var midway := _midway(spline, distances, index)
	if spline is PipeSpline:
		if (spline as PipeSpline).profile == null:
			handles.append(_radius(spline, midway))
	elif index >= 0 and Points.can_override(spline, index, &"width"):
		handles.append(_width(spline, index, distances[index], 1.0))
		handles.append(_width(spline, index, distances[index], -1.0))
		handles.append(_bank(spline, index, distances[index]))
	else:
		handles.append(_width(spline, -1, midway, 1.0))
		handles.append(_width(spline, -1, midway, -1.0))
	var tangents := _tangents(spline, index, all_tangents)
	# A corner handle and a tangent would overlap on the same leg.
	var corner := _corner(spline, index) if tangents.is_empty() else null
	if corner != null:
		handles.append(corner)
	var space := spline.global_transform
	for handle in handles:
		handle.root = space * handle.root
		handle.tip = space * handle.tip
		handle.outward = space.basis * handle.outward
		handle.travel = space.basis * handle.travel
	return handles + tangents


## A point's tangent handles, in global space. Straight legs have them only if `always`.
static func _tangents(spline: Node3D, index: int, always: bool) -> Array[Handle]:
	var tangents: Array[Handle] = []
	if index < 0:
		return tangents
	var automatic := Spline.automatic_handles(spline, index)
	var overrides := PackedVector3Array()
	for property in Tangent.PROPERTIES:
		overrides.append(Spline.point_value(spline, index, property) as Vector3)
	var is_straight := (overrides + automatic).count(Vector3.ZERO) == 4
	# This runs in every frame of a drag, so the slower check comes last.
	if (is_straight and not always) or not Points.can_override(spline, index, &"handle_in"):
		return tangents
	var positions := _padded_positions(spline)
	var position := positions[index + 1]
	var neighbours: PackedVector3Array = [positions[index], positions[index + 2]]
	var offsets := PackedVector3Array()
	for side in 2:
		var leg := neighbours[side] - position
		if not leg.is_finite():
			offsets.append(Vector3.ZERO)
		elif overrides[side] != Vector3.ZERO:
			offsets.append(Spline.point_holder(spline, index).global_basis * overrides[side])
		elif automatic[side] != Vector3.ZERO:
			offsets.append(spline.global_basis * automatic[side])
		else:
			offsets.append(spline.global_basis * (leg / LEG_PER_HANDLE))
	for side in 2:
		if offsets[side] != Vector3.ZERO:
			var tangent := Tangent.new()
			tangent.label = "Tangent"
			tangent.index = index
			tangent.property = Tangent.PROPERTIES[side]
			tangent.is_automatic = overrides[side] == Vector3.ZERO
			tangent.root = spline.to_global(position)
			tangent.outward = offsets[side]
			tangent.tip = tangent.root + offsets[side]
			tangent.opposite = offsets[1 - side]
			tangents.append(tangent)
	return tangents


## The points, with the neighbour before the first and after the last, or Vector3.INF for none.
## Point `index` is therefore at `index + 1`.
static func _padded_positions(spline: Node3D) -> PackedVector3Array:
	var positions := Junctions.positions_with_ends(spline)
	if Spline.is_closed(spline):
		positions[0] = positions[-2]
		positions[-1] = positions[1]
	return positions


## The distance to the middle of the leg after a point, or of the last leg. A branch also has a leg
## before its first point.
static func _midway(spline: Node3D, distances: PackedFloat64Array, index: int) -> float:
	var stops := distances.duplicate()
	if Junctions.is_joined(spline, Spline.START) and (stops.is_empty() or stops[0] > 0.0):
		stops.insert(0, 0.0)
		index += 1
	if stops.size() < 2 or Junctions.is_joined(spline, Spline.END):
		stops.append(Spline.length(spline))
	var leg := clampi(index, 0, stops.size() - 2)
	return (stops[leg] + stops[leg + 1]) / 2.0


static func _radius(spline: PipeSpline, distance: float) -> Handle:
	var frame := spline.sample(distance)
	var handle := _new("Radius", spline, -1, &"radius")
	_place(handle, Bundle.middle(spline, frame), Bundle.row_normal(spline, frame), 1.0)
	handle.minimum = MIN_RADIUS
	handle.grid = RADIUS_STEP
	return handle


static func _width(spline: MeshSpline, index: int, distance: float, side: float) -> Handle:
	var frame := spline.sample(distance)
	var handle := _new("Width", spline, index, &"width")
	_place(handle, frame.origin, frame.basis.x * side, 0.5)
	handle.tip = spline.sample_across(distance, 0.5 + side / 2.0)
	handle.minimum = MIN_WIDTH
	handle.grid = WIDTH_STEP
	return handle


## The bank handle stands up from the path, and is dragged sideways.
static func _bank(spline: MeshSpline, index: int, distance: float) -> Handle:
	var frame := spline.sample(distance)
	var handle := _new("Bank", spline, index, &"bank")
	var height := maxf(spline.sample_width(distance) / 2.0, MIN_BANK_HEIGHT)
	handle.root = frame.origin
	handle.outward = frame.basis.y
	handle.tip = frame.origin + frame.basis.y * height
	handle.travel = -frame.basis.x * height
	handle.minimum = -INF
	handle.grid = deg_to_rad(BANK_STEP_DEGREES)
	return handle


## The corner radius handle, placed where the bend starts, or null. With an index of -1 it is at the
## spline's first corner.
static func _corner(spline: Node3D, index: int) -> Handle:
	if not _has_round_corners(spline) or Spline.source_path(spline) != null:
		return null
	var positions := _padded_positions(spline)
	var corner_index := index
	if index < 0:
		# A branch's first point is a corner already, since a leg leads to it.
		corner_index = 0 if Junctions.is_joined(spline, Spline.START) else 1
	var at := corner_index + 1
	if at + 1 >= positions.size() or not (positions[at - 1] + positions[at + 1]).is_finite():
		return null
	var back := positions[at].direction_to(positions[at - 1])
	var turn := PI - back.angle_to(positions[at + 1] - positions[at])
	if back == Vector3.ZERO or turn < MIN_TURN or turn > PI - MIN_TURN:
		return null
	if spline is PipeSpline and (spline as PipeSpline)._is_branched(corner_index):
		return null
	var is_own := index >= 0 and Points.can_override(spline, index, &"corner_radius")
	var label := "Corner Radius" if is_own else "Radius of All Corners"
	var handle := _new(label, spline, index if is_own else -1, &"corner_radius")
	var pipe := spline as PipeSpline
	var is_bundle := pipe != null and pipe.parallel_count > 1
	var is_bezier := (
		pipe != null and pipe.corner_style == PipeSpline.CORNER_BEZIER and not is_bundle
	)
	_place(handle, positions[at], back, 1.0 if is_bezier else tan(turn / 2.0))
	if is_bundle:
		# The radius is the innermost pipe's, so the path's own is greater.
		var frame := pipe.sample(Spline.distances(pipe)[corner_index])
		var inward := (back + positions[at].direction_to(positions[at + 1])).normalized()
		var extra := absf(Bundle.row_direction(pipe, frame).dot(inward)) * Bundle.half_width(pipe)
		handle.tip += handle.travel * extra
	return handle


static func _has_round_corners(spline: Node3D) -> bool:
	var pipe := spline as PipeSpline
	if pipe == null:
		return (spline as MeshSpline).curve_type == MeshSpline.CURVE_ROUNDED
	var hangs := pipe.sag > 0.0 or pipe.rest_length > 0.0
	if hangs or pipe._has_elbows():
		return false
	return pipe.parallel_count > 1 or pipe.corner_style != PipeSpline.CORNER_MITRE


static func _new(label: String, spline: Node3D, index: int, property: StringName) -> Handle:
	var handle := Handle.new()
	handle.label = label
	handle.index = index
	handle.property = property
	handle.value = Points.effective_value(spline, index, property)
	return handle


## `rate` is how many metres the knob moves for each unit of the value.
static func _place(handle: Handle, root: Vector3, outward: Vector3, rate: float) -> void:
	handle.root = root
	handle.outward = outward
	handle.travel = outward * rate
	handle.tip = root + handle.travel * handle.value
