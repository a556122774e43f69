@tool
extends RefCounted
## A working copy of a profile's polygon and holes. A point is addressed as (outline, index).

const NONE := Vector2i(-1, -1)

## The polygon, then the holes.
var rings: Array[PackedVector2Array] = []
var closed: bool


func _init(profile: SplineProfile) -> void:
	closed = profile.closed
	rings.append(profile.polygon.duplicate())
	for hole: PackedVector2Array in profile.holes:
		rings.append(hole.duplicate())


func holes() -> Array[PackedVector2Array]:
	var copies: Array[PackedVector2Array] = []
	for ring: PackedVector2Array in rings.slice(1):
		copies.append(ring.duplicate())
	return copies


func write_to(profile: SplineProfile) -> void:
	profile.polygon = rings[0].duplicate()
	profile.holes = holes()


## An open profile keeps its holes but does not use them.
func shown_count() -> int:
	return rings.size() if closed else 1


func edge_count(ring: int) -> int:
	var count := rings[ring].size()
	return count if closed and count > 2 else maxi(count - 1, 0)


func has(point: Vector2i) -> bool:
	return point != NONE and point.x < shown_count() and point.y < rings[point.x].size()


## Includes the origin, which is where the path runs.
func bounds() -> Rect2:
	var box := Rect2()
	for ring in shown_count():
		for corner in rings[ring]:
			if corner.is_finite():
				box = box.expand(corner)
	return box


func nearest_point(to: Vector2, reach: float) -> Vector2i:
	var nearest := NONE
	for ring in shown_count():
		for index in rings[ring].size():
			if rings[ring][index].distance_to(to) < reach:
				reach = rings[ring][index].distance_to(to)
				nearest = Vector2i(ring, index)
	return nearest


## The address that a point would get if it were added to the nearest edge.
func nearest_edge(to: Vector2, reach: float) -> Vector2i:
	var nearest := NONE
	for ring in shown_count():
		var corners := rings[ring]
		for index in edge_count(ring):
			var next := corners[(index + 1) % corners.size()]
			var foot := Geometry2D.get_closest_point_to_segment(to, corners[index], next)
			if foot.distance_to(to) < reach:
				reach = foot.distance_to(to)
				nearest = Vector2i(ring, index + 1)
	return nearest


## Where a point that is on no edge belongs: an open profile grows at its nearer end.
func place_for(position: Vector2) -> Vector2i:
	var polygon := rings[0]
	if polygon.size() < (3 if closed else 2):
		return Vector2i(0, polygon.size())
	if closed:
		return nearest_edge(position, INF)
	var at_start := position.distance_to(polygon[0]) < position.distance_to(polygon[-1])
	return Vector2i(0, 0 if at_start else polygon.size())


## A hole that would be left with no area goes as a whole.
func remove(point: Vector2i) -> void:
	if point.x > 0 and rings[point.x].size() <= 3:
		rings.remove_at(point.x)
	else:
		rings[point.x].remove_at(point.y)


## Adds a square hole where the profile is thickest. False if there is no room.
func add_hole() -> bool:
	const SAMPLES := 32
	var box := bounds()
	var centre := Vector2.ZERO
	var room := 0.0
	for x in range(1, SAMPLES):
		for y in range(1, SAMPLES):
			var sample := box.position + box.size * Vector2(x, y) / SAMPLES
			if _is_solid(sample) and nearest_edge(sample, room) == NONE:
				room = _distance_to_edge(sample)
				centre = sample
	if room == 0.0:
		return false
	var hole := PackedVector2Array()
	for corner: Vector2 in [Vector2(-1, -1), Vector2(1, -1), Vector2(1, 1), Vector2(-1, 1)]:
		hole.append(centre + corner * room / 2.0)
	rings.append(hole)
	return true


func _is_solid(position: Vector2) -> bool:
	for ring in rings.size():
		if Geometry2D.is_point_in_polygon(position, rings[ring]) != (ring == 0):
			return false
	return true


func _distance_to_edge(position: Vector2) -> float:
	var edge := nearest_edge(position, INF)
	var corners := rings[edge.x]
	var from := corners[edge.y - 1]
	var to := corners[edge.y % corners.size()]
	return Geometry2D.get_closest_point_to_segment(position, from, to).distance_to(position)
