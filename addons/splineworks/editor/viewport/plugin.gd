@tool
extends EditorPlugin
## Adds the gizmos, the toolbar and the tools to the 3D viewport.

const RemovalGuard := preload("../removal_guard.gd")
const GizmoPlugin := preload("gizmo_plugin.gd")
const Starter := preload("starter.gd")
const Toolbar := preload("toolbar.gd")
const Tools := preload("tools.gd")

var tools := Tools.new()
var toolbar: Toolbar

var _gizmos: GizmoPlugin


func _init() -> void:
	add_child(Starter.new())
	add_child(tools)
	tools.overlay_changed.connect(update_overlays)


func _enter_tree() -> void:
	RemovalGuard.post()
	toolbar = Toolbar.new(tools)
	add_control_to_container(CONTAINER_SPATIAL_EDITOR_MENU, toolbar)
	# Ahead of the Mesh menu, which comes and goes as the spline or a point is selected.
	toolbar.get_parent().move_child(toolbar, 0)
	_gizmos = GizmoPlugin.new()
	tools.spline_changed.connect(_gizmos.highlight)
	add_node_3d_gizmo_plugin(_gizmos)
	_gizmos.renew_open_scene()


func _exit_tree() -> void:
	remove_control_from_container(CONTAINER_SPATIAL_EDITOR_MENU, toolbar)
	toolbar.free()
	tools.spline_changed.disconnect(_gizmos.highlight)
	remove_node_3d_gizmo_plugin(_gizmos)
	_gizmos.renew_open_scene()
	_gizmos = null
	update_overlays()
