@tool
extends RefCounted
## The bake of one spline, or of a manager's batches.
##
## Its files are written first, and the scene changes only if all were.

const Assets := preload("assets.gd")
const Files := preload("files.gd")
const Link := preload("link.gd")
const Merge := preload("merge.gd")
const Spline := preload("../spline.gd")

## The random bytes in a bake's id: enough that two bakes never get the same one.
const ID_BYTES := 8

var spline: Node3D
## For a manager, the splines to batch.
var members: Array[MeshInstance3D] = []
## Its keys are the splines that batches draw. All the jobs of one bake share it.
var batched := {}

## The spline's next `Link.RECORD` metadata.
var _record: Dictionary
## The nodes that the spline has just baked, outside the tree.
var _fresh: Node3D
## The files of the previous bake, for undo.
var _before: Files
var _after: Files


func _init(source: Node3D) -> void:
	spline = source


## Whether the spline drew nothing. Valid only after write().
func is_empty() -> bool:
	var has_batches := spline is SplineManager or spline in batched
	return _fresh == null or (_fresh.get_child_count() == 0 and not has_batches)


## Saves the bake under a folder. `pause` is awaited between files, and returns false to stop.
## Returns an error message, which is empty on success.
func write(parent_folder: String, pause: Callable) -> String:
	_fresh = _bake()
	if is_empty():
		return "There is nothing to bake. %s" % " ".join(Spline.warnings(spline))
	_record = _next_record(parent_folder)
	_before = Files.new(_record.id, _record.folder, _record.scene)
	_after = Files.new(_record.id, _record.folder, _record.scene)
	_before.read(_record.files)
	var assets := Assets.new(_after)
	var parts := Merge.generated_under(_fresh)
	for index in parts.size():
		if not await pause.call(float(index) / parts.size()):
			break
		parts[index].owner = null
		assets.store(parts[index])
	for part in Merge.generated_under(_fresh):
		part.set_meta(Merge.PART, String(part.name))
	_record.files = _after.names()
	return _after.problem


## Puts the files back as they were.
func abandon() -> void:
	if _before:
		_before.restore()
	if _fresh:
		_fresh.free()


## Adds the scene's changes to the open undo action.
func record() -> void:
	var undo := EditorInterface.get_editor_undo_redo()
	var merge := Merge.new(Link.scene_of(spline))
	var parent := Link.parent_for(spline)
	var bake := Link.bake_of(spline)
	var source := {id = _record.id, spline = String(spline.name)}
	undo.add_do_method(_after, "restore")
	undo.add_undo_method(_before, "restore")
	if bake:
		merge.update_children(bake, _fresh)
		merge.change_meta(bake, Link.SOURCE, source)
		# A bake that the user has moved stays where it is, unless that is inside a spline.
		var is_inside := Link.outermost_spline(bake) != bake
		if is_inside and bake.get_parent() != parent:
			merge.move(bake, parent)
		var placement := _placement(parent)
		for property in placement:
			if is_inside or bake.get_parent() == parent or property in ["visible", "process_mode"]:
				merge.change(bake, property, placement[property])
		_fresh.free()
	else:
		_fresh.set_meta(Link.SOURCE, source)
		_prepare_new(_fresh, parent)
		var outermost := Link.outermost_spline(spline)
		merge.add(_fresh, parent, null if parent == outermost else outermost)
	merge.change_meta(spline, Link.RECORD, _record)
	if spline is not SplineManager:
		merge.change(spline, "baked", true)


func _bake() -> Node3D:
	var manager := spline as SplineManager
	if manager != null:
		if not manager.batched:
			members.clear()
		return manager._bake_batches(members, batched)
	var fresh := Spline.bake(spline)
	if spline in batched:
		SplineManager._remove_chunks(fresh)
	return fresh


## The properties that give a child of `parent` the spline's global transform, visibility and
## process mode.
func _placement(parent: Node) -> Dictionary[String, Variant]:
	var transform := Transform3D.IDENTITY
	var is_visible := true
	var is_top_level := false
	var mode := Node.PROCESS_MODE_INHERIT
	var node: Node = spline
	while node != parent:
		var placed := node as Node3D
		if placed != null and not is_top_level:
			transform = placed.transform * transform
		is_top_level = is_top_level or placed == null or placed.top_level
		is_visible = is_visible and (placed == null or placed.visible)
		if mode == Node.PROCESS_MODE_INHERIT:
			mode = node.process_mode
		node = node.get_parent()
	return {
		top_level = is_top_level, transform = transform, visible = is_visible, process_mode = mode
	}


func _prepare_new(bake: Node3D, parent: Node) -> void:
	bake.set_display_folded(true)
	var placement := _placement(parent)
	for property in placement:
		bake.set(property, placement[property])
	if Spline.is_spline(parent):
		# Otherwise the bake would count as a control point.
		bake.add_to_group("spline_ignore", true)


func _next_record(parent_folder: String) -> Dictionary:
	var scene_path := Link.scene_of(spline).scene_file_path
	var next := Link.record_of(spline).duplicate()
	if not Link.owns_files(spline) or str(next.folder).get_base_dir() != parent_folder:
		next.id = Crypto.new().generate_random_bytes(ID_BYTES).hex_encode()
		next.folder = _unused_folder(parent_folder, scene_path.get_file().get_basename())
		next.files = PackedStringArray()
	next.scene = scene_path
	return next


func _unused_folder(parent_folder: String, scene_name: String) -> String:
	var stem := ("%s_%s" % [scene_name, String(spline.name).to_snake_case()]).trim_prefix("_")
	var first := parent_folder.path_join(stem.validate_filename())
	var folder := first
	var number := 1
	while DirAccess.dir_exists_absolute(folder) and not DirAccess.get_files_at(folder).is_empty():
		number += 1
		folder = "%s_%d" % [first, number]
	return folder
