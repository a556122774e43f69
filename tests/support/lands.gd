extends RefCounted
## Short ways to set up terrain, and roads that shape it.

const Splines := preload("res://tests/support/splines.gd")
const WINDING: Array[Vector3] = [
	Vector3(-50, 2, -30), Vector3(-20, 0, 10), Vector3(15, 3, -15), Vector3(50, -1, 25)
]


## Hills 5 m high. Adding zero leaves no minus zero, which a text scene would lose.
static func hills(x: float, z: float) -> float:
	return 5.0 * sin(x / 17.0) * cos(z / 23.0) + 0.0


## Row by row, for a map that is centred on the origin.
static func heights(side: int, height: Callable = hills) -> PackedFloat32Array:
	var all := PackedFloat32Array()
	for z in side:
		for x in side:
			all.append(height.call(x - (side >> 1), z - (side >> 1)))
	return all


## A body, with a child "Map".
static func body(side := 129, height: Callable = hills) -> StaticBody3D:
	var map := CollisionShape3D.new()
	map.name = "Map"
	map.shape = HeightMapShape3D.new()
	map.shape.map_width = side
	map.shape.map_depth = side
	map.shape.map_data = heights(side, height)
	var made := StaticBody3D.new()
	made.add_child(map)
	return made


static func keeper(target: Node) -> SplineTerrain:
	var made := SplineTerrain.new()
	made.target = target
	return made


static func road(points: Array = WINDING, values := {}) -> MeshSpline:
	var ground := SplineGround.new()
	for property in values:
		ground.set(property, values[property])
	var made := Splines.styled([SplineRoad.new(), ground], points)
	made.width = 8
	return made


## With children "Body", "Keeper" and "Road".
static func level(height: Callable = hills) -> Node3D:
	var root := Node3D.new()
	var ground := body(129, height)
	var children := {Body = ground, Keeper = keeper(ground.get_child(0)), Road = road()}
	for child_name in children:
		children[child_name].name = child_name
		root.add_child(children[child_name])
	return root


## NaN if there is no ground.
static func height_of(terrain: Node, at: Vector3) -> float:
	var hit := SplineTerrain._cast(terrain, at + Vector3.UP * 200, at + Vector3.DOWN * 200)
	return hit[0].y if hit else NAN


## The least and the most that the ground is below a road. `ground` gives its height at a place.
static func depths(under: MeshSpline, ground: Callable) -> Vector2:
	var extremes := Vector2(INF, -INF)
	var faces := under.mesh.get_faces()
	for first in range(0, faces.size(), 3):
		for weights in [Vector3(1, 0, 0), Vector3(0.2, 0.3, 0.5), Vector3(0.1, 0.8, 0.1)]:
			var corners := Basis(faces[first], faces[first + 1], faces[first + 2])
			var point: Vector3 = under.global_transform * (corners * weights)
			var depth: float = point.y - ground.call(point)
			extremes = Vector2(minf(extremes.x, depth), maxf(extremes.y, depth))
	return extremes
