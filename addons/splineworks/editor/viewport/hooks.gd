@tool
extends EditorPlugin
## The interface through which plugin.gd calls the viewport's plugin.
##
## It names none of the library's classes, so that plugin.gd still loads without the library.

var tools: Node
var toolbar: Control


## Returns whether the event was used.
func handle_input(_camera: Camera3D, _event: InputEvent) -> bool:
	return false


func draw_over(_overlay: Control) -> void:
	pass
