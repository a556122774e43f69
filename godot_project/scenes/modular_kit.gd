extends Node3D
## Pipes that are assembled from the eight models on the floor, and a duct. Space slides the pump,
## and the pipe's end follows its socket.

const SLIDE: Vector3 = Vector3(0, 0, 1.2)
const SECONDS: float = 1.0

@onready var _pump: Node3D = $Pump
@onready var _last_corner: Node3D = $Main/Point9
@onready var _home: Vector3 = _pump.position


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_select"):
		var place: Vector3 = _home + SLIDE if _pump.position == _home else _home
		var tween: Tween = create_tween().set_parallel()
		tween.tween_property(_pump, ^"position", place, SECONDS)
		tween.tween_property(_last_corner, ^"position:z", place.z, SECONDS)
