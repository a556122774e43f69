@tool
extends RefCounted
## Lays an end of track along the track that it stands on, so that they make a turnout.

const Edits := preload("../edits/edits.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")

const ON_TRACK := 0.05
## The length of an end's handle, as a share of its leg.
const REACH := 0.4


static func is_track(spline: Node3D) -> bool:
	var style: SplineStyle = (spline as MeshSpline).style if spline is MeshSpline else null
	return style != null and style._is_track()


## Gives a handle to each end that is on other track, if it or its neighbour is among `moved`.
static func align(step: Step, spline: Node3D, moved: PackedInt32Array) -> void:
	var count := Spline.count(spline)
	if not is_track(spline) or count < 2 or Spline.is_closed(spline):
		return
	for end in 2:
		var index := end * (count - 1)
		var beside := absi(index - 1)
		if index not in moved and beside not in moved:
			continue
		var places := spline.global_transform * Spline.positions(spline)
		var leg := places[beside] - places[index]
		var along := _tangent_at(places[index], spline)
		if along != Vector3.ZERO:
			var nodes := Spline.nodes(spline)
			var to_own := (spline if nodes.is_empty() else nodes[index]).global_basis.inverse()
			var handle := along * (1.0 if along.dot(leg) >= 0.0 else -1.0) * REACH * leg.length()
			var property := &"handle_out" if end == 0 else &"handle_in"
			Edits.fill(step, spline, [index], property, to_own * handle)


## That of other track at a global position, or zero.
static func _tangent_at(place: Vector3, own: Node3D) -> Vector3:
	for other in Spline.all():
		if other == own or not is_track(other) or Spline.length(other) == 0.0:
			continue
		var distance := Spline.closest_distance(other, other.to_local(place))
		var frame := other.global_transform * Spline.sample(other, distance)
		if frame.origin.distance_to(place) < ON_TRACK:
			return frame.basis.z.normalized()
	return Vector3.ZERO
