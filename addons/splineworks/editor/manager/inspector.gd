@tool
extends EditorInspectorPlugin
## Puts the totals and buttons above a SplineManager's properties.

const ManagerPanel := preload("panel.gd")
const Progress := preload("progress.gd")

var progress: Progress


func _can_handle(object: Object) -> bool:
	return object is SplineManager


func _parse_begin(object: Object) -> void:
	add_custom_control(ManagerPanel.new(object, progress))
