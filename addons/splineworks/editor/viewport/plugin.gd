@tool
extends "hooks.gd"
## Adds the gizmos, the toolbar and the tools to the 3D viewport.

const Commands := preload("commands.gd")
const GizmoPlugin := preload("gizmo_plugin.gd")
const RemovalGuard := preload("../removal_guard.gd")
const Shortcuts := preload("../shortcuts.gd")
const SquareKeeper := preload("square_keeper.gd")
const Starter := preload("starter.gd")
const Toolbar := preload("toolbar.gd")
const Tools := preload("tools.gd")

var _tools := Tools.new()
var _gizmos: GizmoPlugin
var _controls: Array[Control] = []


func _init() -> void:
	tools = _tools
	add_child(Starter.new())
	add_child(_tools)
	var keeper := SquareKeeper.new()
	keeper.options = _tools.options
	add_child(keeper)
	_tools.overlay_changed.connect(update_overlays)


func _enter_tree() -> void:
	RemovalGuard.install()
	var bar := Toolbar.new(_tools)
	toolbar = bar
	_controls = [bar.buttons[&"palette"], bar]
	for index in _controls.size():
		add_control_to_container(CONTAINER_SPATIAL_EDITOR_MENU, _controls[index])
		# Ahead of the Mesh menu, which comes and goes as the spline or a point is selected.
		_controls[index].get_parent().move_child(_controls[index], index)
	Shortcuts.register(Commands.all())
	_gizmos = GizmoPlugin.new()
	_tools.spline_changed.connect(_gizmos.highlight)
	_tools.lanes_requested.connect(_gizmos.show_lanes)
	add_node_3d_gizmo_plugin(_gizmos)
	_gizmos.recreate_gizmos()


func _exit_tree() -> void:
	for control in _controls:
		remove_control_from_container(CONTAINER_SPATIAL_EDITOR_MENU, control)
		control.free()
	_tools.spline_changed.disconnect(_gizmos.highlight)
	_tools.lanes_requested.disconnect(_gizmos.show_lanes)
	remove_node_3d_gizmo_plugin(_gizmos)
	_gizmos.recreate_gizmos()
	_gizmos = null
	update_overlays()


func handle_input(camera: Camera3D, event: InputEvent) -> bool:
	return _tools.handle_input(camera, event)


func draw_over(overlay: Control) -> void:
	_tools.draw_over(overlay)
