@tool
extends EditorPlugin
## What the addon's entry needs of the viewport's plugin. It names none of the library's classes.

var tools: Node
var toolbar: Control


## Returns whether the event was used.
func take_input(_camera: Camera3D, _event: InputEvent) -> bool:
	return false


func draw_over(_overlay: Control) -> void:
	pass
