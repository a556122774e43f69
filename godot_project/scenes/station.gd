extends Node3D
## A station's throat: tracks that were only drawn from each other. Space throws the first turnout.

const CAR: PackedScene = preload("res://common/car_body.tscn")
const CARRIAGE: PackedScene = preload("res://common/carriage.tscn")
const FIR: PackedScene = preload("res://common/props/fir.tscn")
const HOUSE: PackedScene = preload("res://common/props/house.tscn")
const CARRIAGES: int = 4
const COUPLING: float = 12.6
const THROAT: Vector3 = Vector3(-102, 0, 0)

@onready var _network: SplineNetwork = $Network
@onready var _main: MeshSpline = $Network/Main
@onready var _road: MeshSpline = $Network/StationRoad


func _ready() -> void:
	_throw()
	var front: float = _main.get_closest_distance(Vector3(-20, 0, 0))
	for index: int in CARRIAGES:
		_add_vehicle(_main, CARRIAGE.instantiate() as Node3D, front - index * COUPLING, 11.0)
	for index: int in 3:
		var body: Node3D = CAR.instantiate()
		# The model faces +Z, and a follower -Z.
		body.transform = Transform3D(Basis(Vector3.UP, PI), Vector3.UP * 0.55)
		_add_vehicle(_road, body, 25.0 + 32.0 * index, 8.0)
	_add_scenery()


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_accept"):
		_throw()


func _throw() -> void:
	var junctions: Array[Dictionary] = _network.get_junctions()
	for index: int in junctions.size():
		var place: Vector3 = junctions[index].position
		if junctions[index].kind == "turnout" and place.distance_to(THROAT) < 1.0:
			# Clockwise from -Z, the two branches are the first arms.
			_network.set_switch(index, 1 - _network.get_switch(index))


func _add_vehicle(on: MeshSpline, body: Node3D, distance: float, speed: float) -> void:
	var follower: SplineFollower = SplineFollower.new()
	follower.distance = distance
	follower.speed = speed
	follower.wheelbase = 8.0 if on == _main else 2.5
	follower.spacing = COUPLING if on == _main else 6.5
	follower.add_child(body)
	on.add_child(follower)


func _add_scenery() -> void:
	var random: RandomNumberGenerator = RandomNumberGenerator.new()
	random.seed = 2
	for index: int in 160:
		var is_house: bool = index < 7
		var prop: Node3D = (HOUSE if is_house else FIR).instantiate()
		var depth: float = random.randf_range(32.0, 110.0) * (1.0 if index % 3 == 0 else -1.0)
		prop.position = Vector3(random.randf_range(-85.0, 130.0), 0, depth)
		if is_house:
			prop.position = Vector3(-70 + 19 * index, 0, -20)
		add_child(prop)
