@tool
extends EditorInspectorPlugin
## Shows a kit's pieces above the array that holds them.

const KitPanel := preload("panel.gd")


func _can_handle(object: Object) -> bool:
	return object is PipeKit


func _parse_begin(object: Object) -> void:
	add_custom_control(KitPanel.new(object))
