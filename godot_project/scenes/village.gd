extends Node3D
## Adds houses, trees and traffic to the splines. Space takes the driver's seat.

const HOUSE: PackedScene = preload("res://common/props/house.tscn")
const FIR: PackedScene = preload("res://common/props/fir.tscn")
const CAR: PackedScene = preload("res://common/car_body.tscn")
const ENGINE: PackedScene = preload("res://common/props/engine.tscn")
const WAGON: PackedScene = preload("res://common/props/log_wagon.tscn")
const PAINTS: Array[Color] = [Color("b8352c"), Color("2f62a8"), Color("d9a92e")]
## Nothing is built or planted between the camera and the level crossing.
const FOREGROUND: Rect2 = Rect2(-27, -20, 55, 68)

var _random: RandomNumberGenerator = RandomNumberGenerator.new()
var _houses: PackedVector3Array = []
var _seat: Camera3D = Camera3D.new()

@onready var _terrain: SplineTerrain = $Terrain
@onready var _streets: Array[MeshSpline] = [
	$Network/HighStreet, $Network/Crescent, $Network/WestEnd, $Network/FarmLane
]
@onready var _splines: Array[Node] = find_children("*", "MeshSpline")


func _ready() -> void:
	_random.seed = 4
	# Props stand on the shaped ground, so it cannot wait for the end of the frame.
	_terrain.apply()
	for street: MeshSpline in _streets:
		_build_houses(street)
	_plant_trees()
	_add_traffic()


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_accept"):
		var next: Camera3D = $Camera if _seat.current else _seat
		next.make_current()


func _build_houses(street: MeshSpline) -> void:
	for distance: int in int(street.get_length()):
		var frame: Transform3D = street.sample(distance)
		for side: float in [-1.0, 1.0]:
			var outward: Vector3 = (frame.basis.x * side).slide(Vector3.UP).normalized()
			var at: Vector3 = _on_ground(frame.origin + outward * 10.0)
			var tilt: float = _on_ground(at + outward * 4.0).y - at.y
			if absf(at.y - frame.origin.y) < 1.2 and absf(tilt) < 0.5 and _is_free(at, 9.5, 12.0):
				var house: Node3D = _place(HOUSE, self)
				house.transform = Transform3D(Basis.looking_at(-outward), at)
				_paint(house, ["Walls"], Color.from_hsv(_random.randf() * 0.15, 0.25, 0.78))
				_houses.append(at)


func _plant_trees() -> void:
	var woods: FastNoiseLite = FastNoiseLite.new()
	woods.frequency = 0.02
	var trees: Array[Transform3D] = []
	for attempt: int in 2200:
		var at: Vector3 = Vector3(_random.randf_range(-170, 130), 0, _random.randf_range(-180, 110))
		at = _on_ground(at)
		var steep: bool = _on_ground(at + Vector3(1, 0, 1)).distance_to(at) > 1.55
		var wooded: bool = woods.get_noise_2d(at.x, at.z) > (-0.1 if at.y > 2.0 else 0.2)
		if wooded and not steep and _is_free(at, 9.0, 7.0):
			trees.append(Transform3D(Basis.IDENTITY * _random.randf_range(1.3, 2.3), at))
	# A node for each tree would take thousands of draw calls.
	var fir: Node3D = _place(FIR, self)
	for part: MeshInstance3D in fir.get_children():
		var copies: MultiMeshInstance3D = MultiMeshInstance3D.new()
		copies.multimesh = MultiMesh.new()
		copies.multimesh.transform_format = MultiMesh.TRANSFORM_3D
		copies.multimesh.mesh = part.mesh
		copies.multimesh.instance_count = trees.size()
		for index: int in trees.size():
			copies.multimesh.set_instance_transform(index, trees[index] * part.transform)
		add_child(copies)
	fir.free()


func _add_traffic() -> void:
	var railway: MeshSpline = $Network/Railway
	var head: float = railway.get_closest_distance(Vector3(38.5, 0, 0))
	for index: int in 6:
		var wagon: SplineFollower = _ride(
			railway, head - 4.8 * index, 5.0, WAGON if index else ENGINE
		)
		wagon.spacing = 4.8
		wagon.wheelbase = 2.6
		wagon.offset.y = 0.5
	for index: int in 8:
		var street: MeshSpline = _streets[index % 2]
		var car: SplineFollower = _ride(street, 22.0 + 13.0 * index, 8.0, CAR)
		car.offset.y = 0.55
		_paint(car.get_child(0), ["Body", "Roof"], PAINTS[index % PAINTS.size()])
		if index == 0:
			_seat.position = Vector3(0, 0.85, -0.7)
			car.add_child(_seat)


func _ride(spline: MeshSpline, distance: float, speed: float, model: PackedScene) -> SplineFollower:
	var follower: SplineFollower = SplineFollower.new()
	follower.distance = fposmod(distance, spline.get_length())
	follower.speed = speed
	# The models face +Z, and a follower -Z.
	_place(model, follower).rotate_y(PI)
	spline.add_child(follower)
	return follower


func _place(scene: PackedScene, parent: Node) -> Node3D:
	var prop: Node3D = scene.instantiate()
	parent.add_child(prop)
	return prop


func _paint(model: Node, parts: Array[String], color: Color) -> void:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.albedo_color = color
	for part: String in parts:
		(model.get_node(part) as MeshInstance3D).material_override = material


func _on_ground(at: Vector3) -> Vector3:
	return Vector3(at.x, _terrain.get_ground_height(at), at.z)


func _is_free(at: Vector3, from_splines: float, from_houses: float) -> bool:
	for house: Vector3 in _houses:
		if house.distance_to(at) < from_houses:
			return false
	for spline: MeshSpline in _splines:
		if spline.sample(spline.get_closest_distance(at)).origin.distance_to(at) < from_splines:
			return false
	for marker: Node in $Network.get_children():
		var circle: SplineJunction = marker as SplineJunction
		if (
			circle
			and circle.position.distance_to(at) < circle.roundabout_radius + from_splines - 3.0
		):
			return false
	return not FOREGROUND.has_point(Vector2(at.x, at.z))
