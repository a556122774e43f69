@tool
extends RefCounted
## Finds the models among files and folders that are dragged from the FileSystem dock, and puts them
## in kits.

const Copies := preload("../style/copies.gd")
const Presets := preload("../presets.gd")
const Step := preload("../history/step.gd")
const Widgets := preload("../widgets.gd")

const TYPES: Array[StringName] = [&"Mesh", &"PackedScene", &"SplineTemplate"]


## The paths of the models in a drag's data, with those of any folder and its subfolders.
static func dragged(data: Variant) -> PackedStringArray:
	var files := EditorInterface.get_resource_filesystem()
	var found := PackedStringArray()
	for path: String in (data as Dictionary).get("files", []) if data is Dictionary else []:
		if path.ends_with("/"):
			_collect(files.get_filesystem_path(path), found)
		elif _is_model(files.get_file_type(path)):
			found.append(path)
	return found


## Adds those that the kit does not have yet, as one undo step.
static func add(kit: PipeKit, paths: PackedStringArray) -> void:
	var step := Step.new()
	step.watch(kit)
	kit.pieces = _with(kit.pieces, paths)
	step.commit("Add Pipe Pieces")


static func remove(kit: PipeKit, index: int) -> void:
	var step := Step.new()
	step.watch(kit)
	var pieces := kit.pieces.duplicate()
	pieces.remove_at(index)
	kit.pieces = pieces
	step.commit("Remove Pipe Piece")


static func kit_of(paths: PackedStringArray) -> PipeKit:
	var kit := PipeKit.new()
	kit.pieces = _with([], paths)
	return kit


## Saves a new kit or style beside its models, and returns its path. Empty if it could not be saved.
static func save_look(look: Resource, paths: PackedStringArray) -> String:
	var folder := paths[0].get_base_dir()
	var title := folder.get_file() if not folder.get_file().is_empty() else "kit"
	if paths[0].begins_with(Presets.addon_folder()):
		folder = "res://"
	var path := folder.path_join(title + ".tres")
	var number := 1
	while FileAccess.file_exists(path):
		if Copies.are_alike(load(path), look):
			return path
		number += 1
		path = folder.path_join("%s_%d.tres" % [title, number])
	var error := ResourceSaver.save(look, path)
	if error != OK:
		Widgets.warn("%s could not be saved: %s." % [path, error_string(error)])
		return ""
	return path


static func _with(pieces: Array[Resource], paths: PackedStringArray) -> Array[Resource]:
	var all: Array[Resource] = pieces.duplicate()
	for path in paths:
		var model := load(path)
		if model != null and model not in all:
			all.append(model)
	return all


static func _is_model(type: StringName) -> bool:
	var is_a := func(base: StringName) -> bool: return ClassDB.is_parent_class(type, base)
	return ClassDB.class_exists(type) and TYPES.any(is_a)


static func _collect(folder: EditorFileSystemDirectory, found: PackedStringArray) -> void:
	if folder == null:
		return
	for index in folder.get_file_count():
		if _is_model(folder.get_file_type(index)):
			found.append(folder.get_file_path(index))
	for index in folder.get_subdir_count():
		_collect(folder.get_subdir(index), found)
