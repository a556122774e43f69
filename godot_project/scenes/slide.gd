extends Node3D
## Sends a snake round a loop. The model is straight: a SplineDeform bends it, and its slide moves.

const SPEED: float = 2.1

@onready var _snake: MeshSpline = $Snake
@onready var _body: SplineDeform = _snake.style.layers[0]


func _process(delta: float) -> void:
	_body.slide = fposmod(_body.slide + SPEED * delta / _snake.get_length(), 1.0)
