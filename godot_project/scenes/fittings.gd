extends Node3D
## Every generated fitting, in each style. Space shows how a texture lies on them.

const CHECKER: Material = preload("res://common/materials/checker.tres")


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_select"):
		for pipe: PipeSpline in find_children("*", "PipeSpline"):
			pipe.material = null if pipe.material else CHECKER
