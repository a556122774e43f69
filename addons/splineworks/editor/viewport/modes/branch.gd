@tool
extends "on_path.gd"
## A click on a pipe starts to draw a branch from there.


func _init() -> void:
	_label = "Branch"


func hint() -> String:
	return "Click where the branch starts." + HOW_TO_END


func _act() -> void:
	Actions.branch(spline, _target.index, _target.distance)
	ended.emit(&"draw", PackedInt32Array())
