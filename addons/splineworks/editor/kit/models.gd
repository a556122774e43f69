@tool
extends RefCounted
## Finds the models among files and folders that are dragged from the FileSystem dock, and puts them
## in kits.

const Copies := preload("../style/copies.gd")
const Dependencies := preload("../dependencies.gd")
const Presets := preload("../presets.gd")
const Step := preload("../history/step.gd")
const Widgets := preload("../widgets.gd")

const TYPES: Array[StringName] = [&"Mesh", &"PackedScene", &"SplineTemplate"]
const LEFT_OUT := "No pipe ends were found on %s. Drop one on the kit to see why."


## The paths of the models in a drag's data, with those of any folder and its subfolders.
static func dragged(data: Variant) -> PackedStringArray:
	var files := EditorInterface.get_resource_filesystem()
	var found := PackedStringArray()
	for path: String in (data as Dictionary).get("files", []) if data is Dictionary else []:
		if path.ends_with("/"):
			found.append_array(Dependencies.files_under(files.get_filesystem_path(path), _is_model))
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


## Models that are no pipe pieces are left out and named, unless that would leave none.
static func kit_of(paths: PackedStringArray) -> PipeKit:
	var kit := PipeKit.new()
	kit.pieces = _with([], paths)
	var measured := kit.get_pieces()
	var usable: Array[Resource] = []
	var others := PackedStringArray()
	for index in measured.size():
		if measured[index].kind == "unknown":
			others.append(kit.pieces[index].resource_path.get_file())
		else:
			usable.append(kit.pieces[index])
	if not usable.is_empty() and not others.is_empty():
		kit.pieces = usable
		Widgets.warn(LEFT_OUT % ", ".join(others))
	return kit


## Saves a new kit or style beside its models, and returns its path. Empty if it could not be saved.
static func save_look(look: Resource, paths: PackedStringArray) -> String:
	var folder := paths[0].get_base_dir()
	var title := folder.get_file() if not folder.get_file().is_empty() else "kit"
	if look is SplineStyle:
		title = paths[0].get_file().get_basename()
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
