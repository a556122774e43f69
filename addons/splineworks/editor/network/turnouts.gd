@tool
extends RefCounted
## Aligns the end of a railway track with the track that it lies on, so that they form a turnout.

const Edits := preload("../edits/edits.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")

## An end within this many metres of another track's centre line is on that track.
const ON_TRACK_TOLERANCE := 0.05
## The length of an end's handle, as a fraction of its leg.
const HANDLE_FRACTION := 0.4


static func is_track(spline: Node3D) -> bool:
	var style: SplineStyle = (spline as MeshSpline).style if spline is MeshSpline else null
	return style != null and style._is_track()


## Gives an aligned handle to each end that is on other track, if the end or its neighbour is among
## the `moved` points.
static func align(step: Step, spline: Node3D, moved: PackedInt32Array) -> void:
	if not is_track(spline) or Spline.count(spline) < 2 or Spline.is_closed(spline):
		return
	for end in Spline.ENDS:
		var index := Spline.end_index(spline, end)
		var neighbour := index + 1 if end == Spline.START else index - 1
		if index not in moved and neighbour not in moved:
			continue
		var positions := spline.global_transform * Spline.positions(spline)
		var leg := positions[neighbour] - positions[index]
		var tangent := _tangent_at(positions[index], spline)
		if tangent == Vector3.ZERO:
			continue
		if tangent.dot(leg) < 0.0:
			tangent = -tangent
		var to_local := Spline.point_holder(spline, index).global_basis.inverse()
		var property := &"handle_out" if end == Spline.START else &"handle_in"
		Edits.set_override(
			step, spline, [index], property, to_local * (tangent * HANDLE_FRACTION * leg.length())
		)


## The direction of any track but `own` that passes through a global position, or zero.
static func _tangent_at(place: Vector3, own: Node3D) -> Vector3:
	for other in Spline.all():
		if other == own or not is_track(other) or Spline.length(other) == 0.0:
			continue
		var distance := Spline.closest_distance(other, other.to_local(place))
		var frame := other.global_transform * Spline.sample(other, distance)
		if frame.origin.distance_to(place) < ON_TRACK_TOLERANCE:
			return frame.basis.z.normalized()
	return Vector3.ZERO
