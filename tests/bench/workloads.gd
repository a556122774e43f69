extends RefCounted
## The inputs that the speed figures are measured on.


static func stairs(count: int) -> PackedVector3Array:
	var points := PackedVector3Array([Vector3.ZERO])
	for step in count - 1:
		points.append(points[-1] + [Vector3.RIGHT, Vector3.UP, Vector3.FORWARD][step % 3] * 2)
	return points


static func pipe() -> PipeSpline:
	var spline := PipeSpline.new()
	spline.connectors_enabled = false
	for position in stairs(200):
		var point := Node3D.new()
		point.position = position
		spline.add_child(point)
	return spline


static func circle(radius: float, sides: int) -> PackedVector2Array:
	return range(sides).map(func(side): return Vector2.from_angle(TAU * side / sides) * radius)


static func rail_profile() -> PackedVector2Array:
	var right := [[0.07, 0], [0.07, 0.02], [0.01, 0.04], [0.01, 0.11], [0.04, 0.12], [0.04, 0.16]]
	var polygon := PackedVector2Array(right.map(func(point): return Vector2(point[0], point[1])))
	for index in range(5, -1, -1):
		polygon.append(polygon[index] * Vector2(-1, 1))
	return polygon


static func helix(count: int) -> PackedVector3Array:
	return range(count).map(
		func(i): return Vector3(10 * cos(0.11 * i), 0.02 * i, 10 * sin(0.11 * i))
	)
