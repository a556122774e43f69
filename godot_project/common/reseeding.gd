extends Node3D
## Space fills the room another way.

@onready var _fill: PipeFill = $Fill


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_select"):
		_fill.seed += 1
