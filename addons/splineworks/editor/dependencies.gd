@tool
extends RefCounted
## Which files the project has, and which of them its saved scenes and resources need.

## The scenes that refer to each file. Cached for one process frame, `_frame`.
static var _users: Dictionary[String, Array] = {}
static var _frame := -1


## The files in a folder and its subfolders whose type is accepted.
static func files_under(folder: EditorFileSystemDirectory, accepts: Callable) -> Array[String]:
	var found: Array[String] = []
	if folder == null:
		return found
	for index in folder.get_file_count():
		if accepts.call(folder.get_file_type(index)):
			found.append(folder.get_file_path(index))
	for index in folder.get_subdir_count():
		found.append_array(files_under(folder.get_subdir(index), accepts))
	return found


## The set of files that a file needs, directly or not. They are added to `found`.
static func of(path: String, found := {}) -> Dictionary:
	if FileAccess.file_exists(path):
		for needed in _direct_dependencies(path):
			if needed not in found:
				found[needed] = true
				of(needed, found)
	return found


## Whether a scene other than `scene_path` refers to a file, as a copy made by Save As does. Scenes
## in `own_folder` do not count.
static func is_used_elsewhere(path: String, scene_path: String, own_folder := "") -> bool:
	if _frame != Engine.get_process_frames():
		_frame = Engine.get_process_frames()
		_users.clear()
		_find_users(EditorInterface.get_resource_filesystem().get_filesystem())
	for user: String in _users.get(path, []):
		if user != scene_path and user.get_base_dir() != own_folder:
			return true
	return false


static func _find_users(folder: EditorFileSystemDirectory) -> void:
	for index in folder.get_file_count():
		var scene := folder.get_file_path(index)
		if folder.get_file_type(index) == "PackedScene" and FileAccess.file_exists(scene):
			for needed in _direct_dependencies(scene):
				var users: Array = _users.get_or_add(needed, [])
				users.append(scene)
	for index in folder.get_subdir_count():
		_find_users(folder.get_subdir(index))


## A file's direct dependencies. The engine lists each as a path, or as a UID followed by a path
## that may be out of date.
static func _direct_dependencies(path: String) -> PackedStringArray:
	var paths := PackedStringArray()
	for entry in ResourceLoader.get_dependencies(path):
		var id := ResourceUID.text_to_id(entry.get_slice("::", 0))
		if id != ResourceUID.INVALID_ID and ResourceUID.has_id(id):
			paths.append(ResourceUID.get_id_path(id))
		else:
			paths.append("res://" + entry.get_slice("res://", 1))
	return paths
