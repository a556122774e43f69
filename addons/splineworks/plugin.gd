@tool
extends EditorPlugin
## The addon's entry point, listed in Project Settings > Plugins.
##
## It names none of the library's classes, so that it still loads where the library does not.

const MissingLibrary := preload("editor/missing_library/guard.gd")
const ViewportHooks := preload("editor/viewport/hooks.gd")

## The viewport's tools and their toolbar. Both are null without the library.
var tools: Node:
	get:
		return _viewport.tools if _viewport else null
var toolbar: Control:
	get:
		return _viewport.toolbar if _viewport else null

var _viewport: ViewportHooks
var _preset_guard: GDScript


func _init() -> void:
	if not ClassDB.class_exists(&"PipeSpline"):
		add_child(MissingLibrary.new())
		return
	var folder := (get_script() as Script).resource_path.get_base_dir()
	add_child((load(folder.path_join("editor/inspectors.gd")) as GDScript).new())
	_viewport = (load(folder.path_join("editor/viewport/plugin.gd")) as GDScript).new()
	add_child(_viewport)
	_preset_guard = load(folder.path_join("editor/preset_guard.gd"))


func _enter_tree() -> void:
	# Points are of any class, so the tools follow the selection instead of using _handles().
	# A child plugin must not ask for this: the editor would go on calling it after it is freed.
	if tools:
		set_input_event_forwarding_always_enabled()
		set_force_draw_over_forwarding_enabled()


func _apply_changes() -> void:
	if _preset_guard:
		_preset_guard.call(&"check_presets")


func _forward_3d_gui_input(camera: Camera3D, event: InputEvent) -> int:
	var is_taken := _viewport.handle_input(camera, event)
	return AFTER_GUI_INPUT_STOP if is_taken else AFTER_GUI_INPUT_PASS


func _forward_3d_force_draw_over_viewport(overlay: Control) -> void:
	_viewport.draw_over(overlay)
