@tool
extends Node
## Keeps the editor from crashing when the addon's folder is deleted while it runs.
##
## Godot then unloads the library at once, whatever objects still need it, and compiles every loaded
## script again.

const NewerEngine := preload("newer_engine.gd")

const NAME := "SplineworksRemovalGuard"
const RECOVERY := "user://splineworks_recovery"
const NOTICE := (
	"Splineworks was removed, so the open scenes were closed. Reload the project. "
	+ "Copies of the scenes, with any unsaved changes, are in %s"
)

var _addon := (get_script() as Script).resource_path.get_base_dir().get_base_dir()
var _scripts := _find_scripts(_addon)


## Adds the guard to the editor, once. It outlives the plugin, since people disable an addon before
## they delete it.
static func install() -> void:
	var editor := EditorInterface.get_base_control()
	if not editor.has_node(NAME):
		editor.add_child(new())


## A folder for backups of scenes, named after the present time.
static func recovery_folder() -> String:
	return RECOVERY.path_join(Time.get_datetime_string_from_system().validate_filename())


func _init() -> void:
	name = NAME
	GDExtensionManager.extension_unloading.connect(_on_extension_unloading)


func _on_extension_unloading(extension: GDExtension) -> void:
	if extension != GDExtensionManager.get_extension(_addon.path_join("splineworks.gdextension")):
		return
	var plugin := _addon.path_join("plugin.cfg")
	if EditorInterface.is_plugin_enabled(plugin):
		EditorInterface.set_plugin_enabled(plugin, false)
	EditorInterface.inspect_object(null)
	_close_scenes()
	# The compiler crashes on scripts whose files have gone, but passes over those with no path.
	for path in _scripts:
		if ResourceLoader.has_cached(path):
			ResourceLoader.get_cached_ref(path).resource_path = ""
	queue_free()


# Saves copies, not the scenes' own files: those may have changed too, as on switching branches.
func _close_scenes() -> void:
	var roots := NewerEngine.open_scene_roots()
	if roots.is_empty():
		return
	var folder := recovery_folder()
	DirAccess.make_dir_recursive_absolute(folder)
	for index in roots.size():
		var copy := PackedScene.new()
		if copy.pack(roots[index]) == OK:
			var file := "%d_%s.tscn" % [index + 1, roots[index].name]
			ResourceSaver.save(copy, folder.path_join(file.validate_filename()))
	for tab in EditorInterface.get_open_scenes().size():
		NewerEngine.close_scene()
	push_warning(NOTICE % ProjectSettings.globalize_path(folder))


static func _find_scripts(folder: String) -> PackedStringArray:
	var paths := PackedStringArray()
	for file in DirAccess.get_files_at(folder):
		if file.get_extension() == "gd":
			paths.append(folder.path_join(file))
	for inner in DirAccess.get_directories_at(folder):
		paths.append_array(_find_scripts(folder.path_join(inner)))
	return paths
