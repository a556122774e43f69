@tool
extends EditorPlugin
## The Splineworks entry in Project Settings > Plugins.

const Inspectors := preload("editor/inspectors.gd")


func _init() -> void:
	add_child(Inspectors.new())
