@tool
extends EditorPlugin
## Registers the inspector plugins, the PipeFill gizmo and the map import dialog.

const BakeActions := preload("bake/actions.gd")
const BakeInspector := preload("bake/inspector.gd")
const ConvertInspector := preload("convert/inspector.gd")
const DuplicateWatcher := preload("bake/duplicate_watcher.gd")
const FillGizmo := preload("fill/box_gizmo.gd")
const FillInspector := preload("fill/inspector.gd")
const ImportDialog := preload("import/dialog.gd")
const KitInspector := preload("kit/inspector.gd")
const LayerDefaults := preload("style/layer_defaults.gd")
const Lightmaps := preload("bake/lightmaps.gd")
const ManagerInspector := preload("manager/inspector.gd")
const PointInspector := preload("point/inspector.gd")
const PresetGuard := preload("preset_guard.gd")
const ProfileInspector := preload("profile/inspector.gd")
const Progress := preload("manager/progress.gd")
const Shortcuts := preload("shortcuts.gd")
const StyleInspector := preload("style/inspector.gd")
const StylePanel := preload("style/panel.gd")
const TerrainInspector := preload("terrain/inspector.gd")

const IMPORT_ITEM := "Import Map as Splines..."
const HISTORY_SIGNALS: Array[StringName] = [&"history_changed", &"version_changed"]

var _inspectors: Array[EditorInspectorPlugin] = []
var _progress: Progress
var _fill_gizmo: FillGizmo


func _init() -> void:
	add_child(DuplicateWatcher.new())
	add_child(Lightmaps.new())


func _enter_tree() -> void:
	_progress = Progress.new()
	# Under the base control, dialogs get the editor's theme.
	EditorInterface.get_base_control().add_child(_progress)
	var importer := ImportDialog.new()
	importer.progress = _progress
	_progress.add_child(importer)
	add_tool_menu_item(IMPORT_ITEM, importer.open)
	var bake := BakeInspector.new()
	var manager := ManagerInspector.new()
	bake.progress = _progress
	manager.progress = _progress
	_inspectors = [
		bake, manager, ConvertInspector.new(), ProfileInspector.new(), FillInspector.new()
	]
	_inspectors.append_array([PointInspector.new(), StyleInspector.new(), TerrainInspector.new()])
	_inspectors.append(KitInspector.new())
	for inspector in _inspectors:
		add_inspector_plugin(inspector)
	_fill_gizmo = FillGizmo.new()
	add_node_3d_gizmo_plugin(_fill_gizmo)
	for event: StringName in HISTORY_SIGNALS:
		EditorInterface.get_editor_undo_redo().connect(event, _refresh_fills)
	Shortcuts.register(StylePanel.commands())
	add_undo_redo_inspector_hook_callback(LayerDefaults.on_inspector_edit)
	add_undo_redo_inspector_hook_callback(PresetGuard.on_inspector_edit)
	# The editor signals only the plugin that it loaded itself.
	if get_parent() is EditorPlugin:
		(get_parent() as EditorPlugin).scene_saved.connect(_scene_saved)


func _exit_tree() -> void:
	if get_parent() is EditorPlugin:
		(get_parent() as EditorPlugin).scene_saved.disconnect(_scene_saved)
	for inspector in _inspectors:
		remove_inspector_plugin(inspector)
	_inspectors.clear()
	remove_node_3d_gizmo_plugin(_fill_gizmo)
	for event: StringName in HISTORY_SIGNALS:
		EditorInterface.get_editor_undo_redo().disconnect(event, _refresh_fills)
	remove_undo_redo_inspector_hook_callback(LayerDefaults.on_inspector_edit)
	remove_undo_redo_inspector_hook_callback(PresetGuard.on_inspector_edit)
	remove_tool_menu_item(IMPORT_ITEM)
	_progress.cancel()
	_progress.queue_free()
	# Panels that are on show would outlive the plugin.
	var inspected := EditorInterface.get_inspector().get_edited_object()
	if inspected:
		inspected.notify_property_list_changed()


## Has each PipeFill check its room again, since any undo step may have moved a wall.
func _refresh_fills() -> void:
	get_tree().call_group(&"_splineworks_fills", &"_look_again")


func _scene_saved(path: String) -> void:
	var scene := EditorInterface.get_edited_scene_root()
	if scene and scene.scene_file_path == path:
		BakeActions.remove_stale_files(scene)
