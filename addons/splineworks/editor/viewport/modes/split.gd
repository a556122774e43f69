@tool
extends "on_path.gd"
## A click on the path cuts the spline in two there.


func _init() -> void:
	_label = "Split"


func hint() -> String:
	return "Click where to split the spline." + HOW_TO_END


func _act() -> void:
	if Actions.split(spline, _target.distance):
		ended.emit(&"select", PackedInt32Array())
