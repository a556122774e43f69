extends RefCounted
## Short ways to set up networks in tests.

const Splines := preload("res://tests/support/splines.gd")
## Two roads of 100 m by 8 that cross, with kerbs of 4 m.
const CROSSROADS_AREA := 1536.0 + 4.0 * (16.0 - 4.0 * PI)


static func road(points: Array, width := 8.0, preset := "") -> MeshSpline:
	var made := Splines.road(points)
	made.width = width
	if preset:
		made.style = load("res://addons/splineworks/presets/styles/%s.tres" % preset)
	return made


static func network(roads: Array) -> SplineNetwork:
	var made := SplineNetwork.new()
	for each in roads:
		made.add_child(each, true)
	return made


## The first road runs along X, and the second along Z.
static func crossroads(preset := "", values := {}) -> SplineNetwork:
	var roads := [Vector3.RIGHT, Vector3.BACK].map(
		func(axis): return road([Vector3.ZERO - axis * 50, axis * 50], 8.0, preset)
	)
	for each in roads:
		for property in values:
			each.set(property, values[property])
	return network(roads)


## The main track runs along X, and a branch leaves it at the origin for +Z.
static func turnout() -> SplineNetwork:
	var branch := road([Vector3.ZERO, Vector3(11, 0, 0), Vector3(101, 0, 10)], 4.0, "railway")
	branch.curve_type = MeshSpline.CURVE_ROUNDED
	branch.corner_radius = 190
	return network([road([Vector3(-100, 0, 0), Vector3(100, 0, 0)], 4.0, "railway"), branch])


## Streets that cross, 80 m apart.
static func grid(count: int, preset := "street") -> SplineNetwork:
	var roads := []
	for line in count:
		for axis in [Vector3.RIGHT, Vector3.BACK]:
			var start: Vector3 = (Vector3(1, 0, 1) - axis) * 80 * line
			roads.append(road([start - axis * 40, start + axis * (80 * count - 40)], 8.0, preset))
	return network(roads)


## Those of the junctions and the roads, which must not be transformed.
static func meshes(of: SplineNetwork) -> Array:
	var all := [] + of.get_junction_meshes()
	for spline in of.get_splines():
		all.append_array(spline.get_chunk_meshes())
	return all


static func arms(of: SplineNetwork) -> Array:
	return of.get_junctions().map(func(junction): return junction.arms.size())


static func marker(position: Vector3, values: Dictionary) -> SplineJunction:
	var made := SplineJunction.new()
	made.position = position
	for property in values:
		made.set(property, values[property])
	return made
