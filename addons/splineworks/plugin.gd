@tool
extends EditorPlugin
## The Splineworks entry in Project Settings > Plugins. It names none of the library's classes, so
## that it still loads where the library does not.

const MissingLibrary := preload("editor/missing_library/guard.gd")

## The viewport's tools and their toolbar. Both are null without the library.
var tools: Node:
	get:
		return _viewport.get(&"tools") if _viewport else null
var toolbar: Control:
	get:
		return _viewport.get(&"toolbar") if _viewport else null

var _viewport: EditorPlugin


func _init() -> void:
	if not ClassDB.class_exists(&"PipeSpline"):
		add_child(MissingLibrary.new())
		return
	var folder: String = get_script().resource_path.get_base_dir()
	add_child(load(folder.path_join("editor/inspectors.gd")).new())
	_viewport = load(folder.path_join("editor/viewport/plugin.gd")).new()
	add_child(_viewport)
