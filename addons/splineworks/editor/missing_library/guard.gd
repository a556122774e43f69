@tool
extends Node
## Protects scenes while the library is missing: warns, keeps backups, and repairs what is saved.

const LinkSaver := preload("link_saver.gd")
const RemovalGuard := preload("../removal_guard.gd")
const SceneRepair := preload("scene_repair.gd")

const NOTICE := """Splineworks has no library that loads on this machine (%s, %s).
Splines show as missing nodes. Get a copy of the addon that supports this platform.

Until then, saving a scene keeps its splines' settings, but not a link to a node that you
rename or move. Each scene is copied before it is first saved, into
%s"""

var _folder := RemovalGuard.recovery_folder()
var _saver := LinkSaver.new()
## The instance ids of the scene roots that have been repaired.
var _repaired: Dictionary[int, bool] = {}


func _enter_tree() -> void:
	ResourceSaver.add_resource_format_saver(_saver, true)
	_saver.saving.connect(_back_up)
	get_tree().node_added.connect(_on_node_added)
	_repair_current_scene.call_deferred()
	_warn.call_deferred()


func _exit_tree() -> void:
	get_tree().node_added.disconnect(_on_node_added)
	_saver.saving.disconnect(_back_up)
	ResourceSaver.remove_resource_format_saver(_saver)


func _warn() -> void:
	var platform := [OS.get_name(), Engine.get_architecture_name()]
	var text := NOTICE % (platform + [ProjectSettings.globalize_path(_folder)])
	push_warning(text)
	var dialog := AcceptDialog.new()
	dialog.title = "Splineworks Is Not Loaded"
	dialog.dialog_text = text
	# The editor may have a dialog of its own open as it starts.
	dialog.exclusive = false
	EditorInterface.popup_dialog_centered(dialog)
	dialog.confirmed.connect(dialog.queue_free)
	dialog.canceled.connect(dialog.queue_free)


# Unlike scene_changed, node_added is emitted for each tab that the editor restores as it starts.
func _on_node_added(node: Node) -> void:
	if node == EditorInterface.get_edited_scene_root():
		_repair_current_scene()


func _repair_current_scene() -> void:
	var root := EditorInterface.get_edited_scene_root()
	if root == null or root.scene_file_path.is_empty() or root.get_instance_id() in _repaired:
		return
	_repaired[root.get_instance_id()] = true
	var scene: PackedScene = load(root.scene_file_path)
	if scene:
		_saver.links.append_array(SceneRepair.repair(root, scene.get_state()))


func _back_up(path: String) -> void:
	var copy := _folder.path_join(path.trim_prefix("res://"))
	var is_the_users := path.begins_with("res://") and not path.begins_with("res://.godot")
	if is_the_users and FileAccess.file_exists(path) and not FileAccess.file_exists(copy):
		DirAccess.make_dir_recursive_absolute(copy.get_base_dir())
		DirAccess.copy_absolute(path, copy)
