@tool
extends EditorInspectorPlugin
## Puts the bake buttons above a spline's or a network's properties.

const BakePanel := preload("panel.gd")
const Progress := preload("../manager/progress.gd")
const Spline := preload("../spline.gd")

var progress: Progress


func _can_handle(object: Object) -> bool:
	return Spline.is_bakeable(object)


func _parse_begin(object: Object) -> void:
	add_custom_control(BakePanel.new(object, progress))
