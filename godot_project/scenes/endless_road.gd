extends Node3D
## A road with no end. Its chunks are independent, so an edit at either end moves nothing in sight.

const STEP: float = 20.0
## The camera sees less far than either of these, by a few chunks.
const AHEAD: float = 520.0
const BEHIND: float = 240.0

var _bends: FastNoiseLite = FastNoiseLite.new()
var _laid: int = 0

@onready var _road: MeshSpline = $Road
@onready var _car: SplineFollower = $Road/Car
@onready var _ground: Node3D = $Ground


func _ready() -> void:
	while _laid * STEP < BEHIND + AHEAD:
		_lay()
	_car.distance = BEHIND


func _process(delta: float) -> void:
	if _road.get_length() - _car.distance < AHEAD:
		_lay()
	if _car.distance > BEHIND:
		_road.remove_point(0)  # The car keeps its place: its distance shrinks.

	var steering: float = Input.get_axis(&"ui_left", &"ui_right")
	var throttle: float = Input.get_axis(&"ui_down", &"ui_up")
	_car.across = clampf(_car.across + 0.8 * steering * delta, 0.15, 0.85)
	_car.speed = clampf(_car.speed + 15.0 * throttle * delta, 0.0, 70.0)
	_ground.position = _car.position


func _lay() -> void:
	_road.add_point(Vector3(110.0 * _bends.get_noise_1d(_laid * 6.0), 0.0, -STEP * _laid))
	_laid += 1
