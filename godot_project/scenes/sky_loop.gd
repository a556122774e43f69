extends Node3D
## Runs cars round a track whose points' own rotations say which way is up.

const SPEED: float = 16.0
const GAP: float = 44.0

var _distance: float = 0.0

@onready var _track: MeshSpline = $Track
@onready var _cars: Array[Node] = $Cars.get_children()


func _process(delta: float) -> void:
	_distance += SPEED * delta
	for index: int in _cars.size():
		var car: Node3D = _cars[index]
		var distance: float = _distance - index * GAP
		var frame: Transform3D = _track.sample(distance)
		frame.origin = _track.sample_across(distance, 0.72 if index % 2 == 0 else 0.28)
		car.transform = frame.translated_local(Vector3.UP * 0.55).rotated_local(Vector3.UP, PI)
