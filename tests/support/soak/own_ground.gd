@tool
extends RefCounted
## What the user's own ground must be, in memory and on disk. Only sculpting and Delete Sources
## change it.

## By each shape's id.
var in_memory := {}
## By each ground's file, or by its scene's file and its id there.
var on_disk := {}


## The heights of a shape that is new to it are those on disk.
func heights_of(shape: HeightMapShape3D) -> PackedFloat32Array:
	if shape.get_instance_id() not in in_memory:
		in_memory[shape.get_instance_id()] = on_disk.get(shape.resource_path, PackedFloat32Array())
	return in_memory[shape.get_instance_id()]


## Opening a scene reads its built-in shapes again, even if other tabs still hold them.
func reload(scene_path: String) -> void:
	for id in in_memory.keys().filter(is_instance_id_valid):
		if instance_from_id(id).resource_path.begins_with(scene_path):
			in_memory.erase(id)


## Does or undoes one step's changes, each `[shape id, before, after]`. A bed leaves alone any cell
## that has been written since.
func apply(changes: Array, is_bed: bool, is_undo := false) -> void:
	for change in changes:
		var from: PackedFloat32Array = change[2 if is_undo else 1]
		var to: PackedFloat32Array = change[1 if is_undo else 2]
		var heights: PackedFloat32Array = in_memory.get(change[0], from).duplicate()
		for cell in heights.size():
			if heights[cell] == from[cell] or not is_bed:
				heights[cell] = to[cell]
		in_memory[change[0]] = heights


## Takes some steps' beds out, and returns the changes that put them back.
func lift(steps: Array) -> Array:
	var before := in_memory.duplicate()
	for place in range(steps.size() - 1, -1, -1):
		apply(steps[place], true, true)
	var lifted := before.keys().filter(func(id): return before[id] != in_memory[id])
	return lifted.map(func(id): return [id, in_memory[id], before[id]])


## Takes in what a save has written: its scene, and any file of ground that was changed in memory.
## Returns the paths of those that are not the user's ground.
func follow_save(files: Array, saved_scene: String) -> Array:
	var found := read(files)
	var wrong := []
	for path: String in found:
		var is_written := path.begins_with(saved_scene) or "::" not in path
		var is_its := func(id): return _is_at(id, path) and found[path] == in_memory[id]
		if found[path] != on_disk.get(path) and not (is_written and in_memory.keys().any(is_its)):
			wrong.append(path)
	on_disk = found
	return wrong


func is_on_disk(files: Array) -> bool:
	on_disk.sort()
	return var_to_bytes(read(files)) == var_to_bytes(on_disk)


## Every height map that some files hold, by its path.
static func read(files: Array) -> Dictionary:
	var found := {}
	for file: String in files:
		var loaded := ResourceLoader.load(file, "", ResourceLoader.CACHE_MODE_IGNORE)
		if loaded is HeightMapShape3D:
			found[file] = loaded.map_data
			continue
		for value in loaded._bundled.variants:
			if value is HeightMapShape3D and value.is_built_in():
				found["%s::%s" % [file, value.resource_scene_unique_id]] = value.map_data
	found.sort()
	return found


static func _is_at(id: int, path: String) -> bool:
	var shape := instance_from_id(id) as Resource
	return shape != null and (shape.resource_path == path or "::" in path and shape.is_built_in())
