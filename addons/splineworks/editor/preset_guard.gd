@tool
extends RefCounted
## Keeps edits out of the addon's preset files, where an update of the addon would lose them.
##
## The editor writes any changed resource to its file, so a preset that is edited through a scene is
## embedded in that scene instead.

const Copies := preload("style/copies.gd")
const EditedScene := preload("edited_scene.gd")
const NewerEngine := preload("newer_engine.gd")
const Presets := preload("presets.gd")
const Widgets := preload("widgets.gd")

const FOREIGN := "This is a preset that only another scene uses. Edit it there, or make it unique."


## An undo hook of the inspector, called while `object` still has the old value.
static func on_inspector_edit(
	history: EditorUndoRedoManager, object: Object, property: String, _value: Variant
) -> void:
	if not detach(object):
		history.add_do_property(object, property, object.get(property))
		Widgets.warn(FOREIGN)


## Call before a save, to keep the editor from writing any preset. The editor marks a freshly loaded
## file's subresources as edited, and a script may have changed a preset with no undo step.
static func check_presets(folder := Presets.addon_folder() + "presets") -> void:
	for inner in DirAccess.get_directories_at(folder):
		check_presets(folder.path_join(inner))
	for file in DirAccess.get_files_at(folder):
		var path := folder.path_join(file)
		if file.get_extension() != "tres" or not ResourceLoader.has_cached(path):
			continue
		var preset := load(path)
		var edited := _with_subresources(preset).filter(NewerEngine.is_edited)
		if edited.is_empty():
			continue
		var on_disk := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
		if Copies.are_alike(preset, on_disk):
			edited.map(NewerEngine.mark_unedited)
		else:
			edited.map(detach)


## Call when an object is edited, to embed it in the scene if it is a preset. False if the scene
## uses the preset but cannot save it. A preset that the scene does not use was opened on purpose,
## and is left as it is.
static func detach(object: Object) -> bool:
	if object is not Resource or not Presets.is_preset(object) or EditedScene.root() == null:
		return true
	var holders: Dictionary[Object, bool] = {object: true}
	var is_used := false
	var is_saved := false
	for node: Node in [EditedScene.root()] + EditedScene.root().find_children("*"):
		if _refers_to_preset(node, holders):
			is_used = true
			is_saved = is_saved or _is_own(node)
	if not is_saved:
		return not is_used
	for holder in holders:
		if holders[holder] and holder is Resource:
			_embed(holder)
	EditorInterface.mark_scene_as_unsaved()
	return true


## Whether `value` refers to the preset, directly or not. `holders` caches the answer for each
## object visited, and starts with the preset itself.
static func _refers_to_preset(value: Variant, holders: Dictionary[Object, bool]) -> bool:
	var parts: Array = value if value is Array else []
	if value is Object and is_instance_valid(value):
		if value in holders:
			return holders[value]
		holders[value] = false
		parts = _parts_of(value)
	var found := false
	for part: Variant in parts:
		found = _refers_to_preset(part, holders) or found
	if found and value is Object:
		holders[value] = true
	return found


static func _parts_of(object: Object) -> Array:
	var parts := []
	for property in object.get_property_list():
		if property.usage & PROPERTY_USAGE_STORAGE and property.type in [TYPE_OBJECT, TYPE_ARRAY]:
			var part: Variant = object.get(property.name)
			if part is Array or (part is Resource and part is not Mesh):
				parts.append(part)
	return parts


## A resource, and those inside it that have no files of their own.
static func _with_subresources(resource: Resource) -> Array:
	var found := [resource]
	var waiting := _parts_of(resource)
	for part: Variant in waiting:
		if part is Array:
			waiting.append_array(part)
		elif part is Resource and (part as Resource).is_built_in() and part not in found:
			found.append(part)
			waiting.append_array(_parts_of(part))
	return found


## Whether the node is defined in the edited scene. What it has from another scene is not saved
## here.
static func _is_own(node: Node) -> bool:
	return node == EditedScene.root() or EditedScene.why_cannot_remove(node).is_empty()


static func _embed(resource: Resource) -> void:
	if Presets.is_preset(resource):
		resource.resource_path = ""
	else:
		# Setting any property marks the user's resource as edited, so that its file is saved
		# again, with the preset embedded.
		resource.set(&"resource_name", resource.resource_name)
