@tool
extends RefCounted
## Wraps the APIs added after Godot 4.4. Typed calls would not parse there, so these are unchecked.

@warning_ignore_start("unsafe_method_access")

## The grid step in metres before 4.6, where the editor's snap settings cannot be read.
const FALLBACK_GRID := 1.0

static var _has_4_5: bool = Engine.get_version_info().hex >= 0x040500
static var _has_4_6: bool = Engine.get_version_info().hex >= 0x040600
static var _snap_button: Button


## The step of the 3D grid, or zero when not snapping. Ctrl toggles it.
static func grid(is_ctrl_pressed: bool) -> float:
	if not _has_4_6:
		return FALLBACK_GRID if is_ctrl_pressed else 0.0
	var editor: Object = EditorInterface
	return (
		editor.get_node_3d_translate_snap()
		if snap_button().button_pressed != is_ctrl_pressed
		else 0.0
	)


## The toolbar's Use Snap button. The editor's own answer is flipped by Ctrl, and stays so if a
## dialog takes the key's release, as after Ctrl+S.
static func snap_button() -> Button:
	if not is_instance_valid(_snap_button):
		var settings: Object = EditorInterface.get_editor_settings()
		var toggle: Shortcut = settings.get_shortcut("spatial_editor/snap")
		for button: Button in EditorInterface.get_editor_main_screen().find_children(
			"*", "Button", true, false
		):
			if button.shortcut == toggle:
				_snap_button = button
	return _snap_button


## The user's binding, or the default. Before 4.6 it is a setting, and not in the Shortcuts tab.
static func shortcut(path: String, default: Shortcut) -> Shortcut:
	var settings: Object = EditorInterface.get_editor_settings()
	if _has_4_6:
		settings.add_shortcut(path, default)
		return settings.get_shortcut(path)
	if not settings.has_setting(path):
		settings.set_setting(path, default)
	return settings.get_setting(path)


## The index of the first triangle that a segment hits, or -1. `faces` is `mesh.get_faces()`.
static func first_face(mesh: Mesh, faces: PackedVector3Array, from: Vector3, to: Vector3) -> int:
	if _has_4_5:
		var triangles: Object = mesh.generate_triangle_mesh()
		return triangles.intersect_segment(from, to).get("face_index", -1)
	var nearest := -1
	for first in range(0, faces.size(), 3):
		var hit: Variant = Geometry3D.segment_intersects_triangle(
			from, to, faces[first], faces[first + 1], faces[first + 2]
		)
		if hit != null:
			to = hit
			nearest = first / 3
	return nearest


## The roots of all open scenes. Empty in 4.4, which has no API to list or close them.
static func open_scene_roots() -> Array:
	var editor: Object = EditorInterface
	return editor.get_open_scene_roots().filter(is_instance_valid) if _has_4_5 else []


## Whether the editor would write a resource at the next save. Always false before 4.6.
static func is_edited(resource: Resource) -> bool:
	var editor: Object = EditorInterface
	return _has_4_6 and editor.is_object_edited(resource)


static func mark_unedited(resource: Resource) -> void:
	var editor: Object = EditorInterface
	editor.set_object_edited(resource, false)


static func close_scene() -> void:
	var editor: Object = EditorInterface
	editor.close_scene()
