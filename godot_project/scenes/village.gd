extends Node3D
## Streets that were only drawn across each other, with traffic. Space takes the driver's seat.

const CAR: PackedScene = preload("res://common/car_body.tscn")
const FIR: PackedScene = preload("res://common/props/fir.tscn")
const HOUSE: PackedScene = preload("res://common/props/house.tscn")
const CAR_SPACING: float = 45.0
const PLOT: float = 12.5
## From the edge of a street to the middle of a house.
const SETBACK: float = 8.0
const TREE_TRIES: int = 700

var _random: RandomNumberGenerator = RandomNumberGenerator.new()
var _houses: PackedVector3Array = []

@onready var _roads: SplineNetwork = $Roads
@onready var _hills: StaticBody3D = $Hills
@onready var _overhead: Camera3D = $Camera
@onready var _seat: Camera3D = $Seat


func _ready() -> void:
	_random.seed = 4
	var cars: Array[SplineFollower] = []
	for road: MeshSpline in _roads.get_splines():
		if road.is_in_group("built_up"):
			_build_along(road)
		var length: float = road.get_length() if road.lanes_forward > 0 else 0.0
		for index: int in int(length / CAR_SPACING):
			cars.append(_add_car(road, (index + 0.5) * CAR_SPACING))
	_plant_trees()
	_seat.reparent(cars[2], false)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_accept"):
		(_overhead if _seat.current else _seat).make_current()


func _add_car(road: MeshSpline, distance: float) -> SplineFollower:
	var car: SplineFollower = SplineFollower.new()
	car.distance = distance
	car.speed = _random.randf_range(8.0, 12.0) * (1.0 if _random.randf() < 0.5 else -1.0)
	car.wheelbase = 2.5
	var body: Node3D = CAR.instantiate()
	# The model faces +Z, and a follower -Z.
	body.transform = Transform3D(Basis(Vector3.UP, PI), Vector3.UP * 0.55)
	_paint(body, ["Body", "Roof"], Color.from_hsv(_random.randf(), 0.65, 0.7))
	car.add_child(body)
	road.add_child(car)
	return car


func _build_along(road: MeshSpline) -> void:
	for plot: int in int(road.get_length() / PLOT):
		var frame: Transform3D = road.sample((plot + 0.5) * PLOT)
		for side: float in [-1.0, 1.0]:
			var outward: Vector3 = (frame.basis.x * side).slide(Vector3.UP).normalized()
			var at: Vector3 = _grounded(frame.origin + outward * (road.width / 2.0 + SETBACK))
			if _is_clear(at, SETBACK + 1.0) and _random.randf() < 0.85:
				var house: Node3D = HOUSE.instantiate()
				house.transform = Transform3D(Basis.looking_at(-outward), at)
				var tint: Color = Color.from_hsv(
					_random.randf() * 0.17, _random.randf() * 0.35, 0.88
				)
				_paint(house, ["Walls"], tint)
				add_child(house)
				_houses.append(at)


func _plant_trees() -> void:
	var woods: FastNoiseLite = FastNoiseLite.new()
	for attempt: int in TREE_TRIES:
		var at: Vector3 = Vector3(_random.randf_range(-170, 170), 0, _random.randf_range(-170, 90))
		at = _grounded(at)
		if woods.get_noise_2d(at.x * 2.0, at.z * 2.0) > 0.0 and _is_clear(at, 9.0):
			var tree: Node3D = FIR.instantiate()
			tree.position = at
			tree.scale = Vector3.ONE * _random.randf_range(1.5, 2.4)
			add_child(tree)


## Of the lanes by a gap, and of the houses.
func _is_clear(at: Vector3, gap: float) -> bool:
	for house: Vector3 in _houses:
		if house.distance_to(at) < 10.5:
			return false
	var lane: Curve3D = _roads.get_lane_curve(_roads.find_lane(at))
	return lane.get_closest_point(at).distance_to(at) > gap


func _grounded(at: Vector3) -> Vector3:
	return Vector3(at.x, _hills.call("get_height", at), at.z)


func _paint(model: Node3D, parts: Array[String], color: Color) -> void:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.albedo_color = color
	for part: String in parts:
		(model.get_node(part) as MeshInstance3D).material_override = material
