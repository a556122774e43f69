@tool
extends RefCounted
## Chooses the direction in which a branch leaves its host, when the user has not drawn one.

const Bundle := preload("bundle.gd")
const Spline := preload("../spline.gd")
const Surfaces := preload("surfaces.gd")

## How far to each side of a point the path is sampled to find its bend, in metres.
const SAMPLE_OFFSET := 0.02
## The straight pipe that a junction needs, in radii of the thicker pipe.
const JUNCTION_RADII := 6.0
## A component of a unit vector that is smaller than this is rounding noise.
const EPSILON := 0.001
## Two branches that leave a point within this many radians of each other would overlap.
const MIN_BRANCH_ANGLE := PI / 4.0


## How long a first leg must be to hold the junction and a corner.
static func first_leg_length(point: Node3D, branch: PipeSpline) -> float:
	var radius := maxf(
		branch._get_tube_radius(), (point.get_parent() as PipeSpline)._get_tube_radius()
	)
	return JUNCTION_RADII * radius + branch._get_corner_reach() + branch.route_clearance


## The global end of a first leg that is perpendicular to the host, and if possible unobstructed.
static func first_point(point: Node3D, branch: PipeSpline) -> Vector3:
	var host: PipeSpline = point.get_parent()
	var distances := Spline.distances(host)
	var index := Spline.nodes(host).find(point)
	var length := first_leg_length(point, branch)
	if index >= distances.size():
		return point.global_position + Vector3.UP * length
	var start := host.to_global(Bundle.middle(host, host.sample(distances[index])))
	var directions := _perpendiculars(host, distances[index])
	var surfaces := Surfaces.new(host)
	for direction in directions:
		var end := start + host.global_basis * direction * length
		if not _is_taken(point, start.direction_to(end)) and surfaces.cast(start, end) == null:
			return end
	return start + host.global_basis * directions[0] * length


## The four directions perpendicular to the host, in its space, with the best first.
static func _perpendiculars(host: PipeSpline, distance: float) -> Array[Vector3]:
	var frame := host.sample(distance)
	var before := host.sample(distance - SAMPLE_OFFSET).basis.z
	var after := host.sample(distance + SAMPLE_OFFSET).basis.z
	var direction := Bundle.row_normal(host, frame)
	# Only the axis of a bend is perpendicular to both of its legs.
	if host.parallel_count == 1 and before.cross(after).length() > EPSILON:
		direction = before.cross(after).normalized()
	if (host.global_basis * direction).y < -EPSILON:
		direction = -direction
	var outward := direction.cross(before + after).normalized()
	if outward.dot(after - before) > 0.0:
		outward = -outward
	return [direction, -direction, outward, -outward]


## Whether a branch already leaves the point in about this global direction.
static func _is_taken(point: Node3D, direction: Vector3) -> bool:
	for pipe: PipeSpline in point.find_children("*", "PipeSpline", false, false):
		if pipe.get_length() > 0.0:
			var leaving := pipe.sample(SAMPLE_OFFSET).origin - pipe.sample(0.0).origin
			if (pipe.global_basis * leaving).angle_to(direction) < MIN_BRANCH_ANGLE:
				return true
	return false
