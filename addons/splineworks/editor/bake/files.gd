@tool
extends RefCounted
## The files of one bake. Each holds an owner tag, and only tagged files are replaced or removed.

const Dependencies := preload("../dependencies.gd")

## The metadata key of the owner tag.
const OWNER_TAG := &"_bake_file"
## The first four bytes of a binary resource file: plain, and compressed.
const RESOURCE_MAGIC: Array[String] = ["RSRC", "RSCC"]

## The first error message, or empty.
var problem := ""
## The bytes of each file, by path, with every file after those that it needs.
var contents := {}

var _id: String
var _folder: String
var _scene_path: String


func _init(id: String, folder: String, scene_path: String) -> void:
	_id = id
	_folder = folder
	_scene_path = scene_path


## Remembers files as they are now, so that restore() can bring them back.
func read(names: PackedStringArray) -> void:
	for file in names:
		var path := _folder.path_join(file)
		if _is_ours(path):
			contents[path] = FileAccess.get_file_as_bytes(path)


func names() -> PackedStringArray:
	return contents.keys().map(func(path: String) -> String: return path.get_file())


## Saves a resource, and returns the one that the editor holds for that file.
func save(resource: Resource, stem: String) -> Resource:
	if not problem.is_empty():
		return resource
	var path := _unused_path(stem, resource)
	resource.set_meta(OWNER_TAG, _owner_tag(path))
	var error := _make_folder()
	if error == OK:
		error = _write_resource(resource, path)
	var saved := _reload(path) if error == OK else null
	if saved == null:
		problem = "Could not save %s: %s." % [path, error_string(error if error else FAILED)]
		return resource
	contents[path] = FileAccess.get_file_as_bytes(path)
	return saved


## Makes the folder hold these files, and none of the bake's others.
func restore() -> void:
	for path: String in contents:
		var exists := FileAccess.file_exists(path)
		if exists and (FileAccess.get_file_as_bytes(path) == contents[path] or not _is_ours(path)):
			continue
		if _make_folder() == OK and _write_bytes(contents[path], path):
			EditorInterface.get_resource_filesystem().update_file(path)
			_reload(path)
		else:
			push_error("Could not restore %s. Bake again." % path)
	remove_all_but(names())
	_scan_if_new_folder()


## Deletes the bake's files that are not in `kept`. Spares those that the scene on disk still needs,
## since the user may close it without saving, and those that other scenes need.
func remove_all_but(kept: PackedStringArray) -> void:
	if not DirAccess.dir_exists_absolute(_folder):
		return
	var stale: Array[String] = []
	for file in DirAccess.get_files_at(_folder):
		if file not in kept and _is_ours(_folder.path_join(file)):
			stale.append(_folder.path_join(file))
	if stale.is_empty():
		return
	var needed := Dependencies.of(_scene_path)
	for path in stale:
		if Dependencies.is_used_elsewhere(path, _scene_path, _folder):
			needed[path] = true
			Dependencies.of(path, needed)
	for path in stale:
		if path not in needed and DirAccess.remove_absolute(path) == OK:
			EditorInterface.get_resource_filesystem().update_file(path)


## The editor takes no notice of files in a folder that it has not scanned.
func _scan_if_new_folder() -> void:
	var project := EditorInterface.get_resource_filesystem()
	if contents and not project.is_scanning() and project.get_filesystem_path(_folder) == null:
		project.scan()


func _unused_path(stem: String, resource: Resource) -> String:
	var extension := "scn" if resource is PackedScene else "res"
	var path := _folder.path_join("%s.%s" % [stem, extension])
	var number := 1
	while not _is_available(path, resource):
		number += 1
		path = _folder.path_join("%s_%d.%s" % [stem, number, extension])
	return path


## A loaded resource can be refilled from its file, but cannot change its class.
func _is_available(path: String, resource: Resource) -> bool:
	var cached := ResourceLoader.get_cached_ref(path)
	if path in contents or (cached and cached.get_class() != resource.get_class()):
		return false
	return not FileAccess.file_exists(path) or _is_ours(path)


## The file name is part of the tag, so that a copy made by the user does not count as the bake's.
func _owner_tag(path: String) -> String:
	return "%s/%s" % [_id, path.get_file()]


func _is_ours(path: String) -> bool:
	var file := FileAccess.open(path, FileAccess.READ)
	if file == null or path.get_extension() not in ["res", "scn"]:
		return false
	if file.get_buffer(4).get_string_from_ascii() not in RESOURCE_MAGIC:
		return false
	var resource := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	return resource != null and resource.get_meta(OWNER_TAG, "") == _owner_tag(path)


## Checks for a file in the way first, which the engine would only report as an error of its own.
func _make_folder() -> Error:
	var folder := _folder
	while not DirAccess.dir_exists_absolute(folder):
		if FileAccess.file_exists(folder):
			return ERR_ALREADY_EXISTS
		folder = folder.get_base_dir()
	return DirAccess.make_dir_recursive_absolute(_folder)


## The editor saves by renaming a temporary file, and does not say when that last step fails.
func _write_resource(resource: Resource, path: String) -> Error:
	if DirAccess.dir_exists_absolute(path):
		return ERR_ALREADY_EXISTS
	if FileAccess.file_exists(path) and FileAccess.open(path, FileAccess.READ_WRITE) == null:
		return ERR_FILE_NO_PERMISSION
	return ResourceSaver.save(resource, path, ResourceSaver.FLAG_COMPRESS)


func _write_bytes(bytes: PackedByteArray, path: String) -> bool:
	var file := FileAccess.open(path, FileAccess.WRITE)
	return file != null and file.store_buffer(bytes)


func _reload(path: String) -> Resource:
	# The next file may refer to this one before the editor has noticed it.
	var uid := ResourceLoader.get_resource_uid(path)
	if uid != ResourceUID.INVALID_ID and not ResourceUID.has_id(uid):
		ResourceUID.add_id(uid, path)
	var cached := ResourceLoader.get_cached_ref(path)
	if cached is MultiMesh:
		# A MultiMesh refuses a new format while it has instances.
		(cached as MultiMesh).instance_count = 0
	return ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_REPLACE)
