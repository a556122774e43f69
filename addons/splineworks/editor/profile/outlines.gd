@tool
extends RefCounted
## A working copy of a profile's polygon and holes.

## The number of samples along each side of the grid that is searched for room for a hole.
const HOLE_SAMPLES := 32
## The fewest points that enclose an area, and that make a line.
const MIN_CLOSED_POINTS := 3
const MIN_OPEN_POINTS := 2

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


## Whether the polygon has too few points to be swept.
func is_unfinished() -> bool:
	return rings[0].size() < (MIN_CLOSED_POINTS if closed else MIN_OPEN_POINTS)


func has(point: Address) -> bool:
	return point != null and point.ring < shown_count() and point.index < rings[point.ring].size()


## The bounding box of the points and of the origin, which is where the path runs.
func bounds() -> Rect2:
	var box := Rect2()
	for ring in shown_count():
		for corner in rings[ring]:
			if corner.is_finite():
				box = box.expand(corner)
	return box


## The nearest point within `max_distance` metres, or null.
func nearest_point(to: Vector2, max_distance: float) -> Address:
	var nearest: Address = null
	for ring in shown_count():
		for index in rings[ring].size():
			if rings[ring][index].distance_to(to) < max_distance:
				max_distance = rings[ring][index].distance_to(to)
				nearest = Address.new(ring, index)
	return nearest


## The address that a point would get on the nearest edge within `max_distance` metres, or null.
func nearest_edge(to: Vector2, max_distance: float) -> Address:
	var nearest: Address = null
	for ring in shown_count():
		var corners := rings[ring]
		for index in edge_count(ring):
			var next := corners[(index + 1) % corners.size()]
			var foot := Geometry2D.get_closest_point_to_segment(to, corners[index], next)
			if foot.distance_to(to) < max_distance:
				max_distance = foot.distance_to(to)
				nearest = Address.new(ring, index + 1)
	return nearest


## Where a point that is on no edge belongs: an open profile grows at its nearer end.
func place_for(position: Vector2) -> Address:
	var polygon := rings[0]
	if is_unfinished():
		return Address.new(0, polygon.size())
	if closed:
		return nearest_edge(position, INF)
	var at_start := position.distance_to(polygon[0]) < position.distance_to(polygon[-1])
	return Address.new(0, 0 if at_start else polygon.size())


## Removes a point, or its whole hole if that would be left with no area.
func remove(point: Address) -> void:
	if point.ring > 0 and rings[point.ring].size() <= MIN_CLOSED_POINTS:
		rings.remove_at(point.ring)
	else:
		rings[point.ring].remove_at(point.index)


## Adds a square hole where the profile is thickest. False if there is no room.
func add_hole() -> bool:
	var box := bounds()
	var centre := Vector2.ZERO
	var room := 0.0
	for x in range(1, HOLE_SAMPLES):
		for y in range(1, HOLE_SAMPLES):
			var sample := box.position + box.size * Vector2(x, y) / HOLE_SAMPLES
			if _is_solid(sample) and nearest_edge(sample, room) == null:
				room = _distance_to_edge(sample)
				centre = sample
	if room == 0.0:
		return false
	var hole := PackedVector2Array()
	for corner: Vector2 in [Vector2(-1, -1), Vector2(1, -1), Vector2(1, 1), Vector2(-1, 1)]:
		hole.append(centre + corner * room / 2.0)
	rings.append(hole)
	return true


## Whether a position is inside the polygon and outside every hole.
func _is_solid(position: Vector2) -> bool:
	for hole: PackedVector2Array in rings.slice(1):
		if Geometry2D.is_point_in_polygon(position, hole):
			return false
	return Geometry2D.is_point_in_polygon(position, rings[0])


func _distance_to_edge(position: Vector2) -> float:
	var edge := nearest_edge(position, INF)
	var corners := rings[edge.ring]
	var from := corners[edge.index - 1]
	var to := corners[edge.index % corners.size()]
	return Geometry2D.get_closest_point_to_segment(position, from, to).distance_to(position)


## Identifies the point `rings[ring][index]`.
class Address:
	var ring: int
	var index: int

	func _init(ring_index: int, point_index: int) -> void:
		ring = ring_index
		index = point_index
