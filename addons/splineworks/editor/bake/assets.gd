@tool
extends RefCounted
## Moves the resources of a fresh bake into its files, with copies of whatever needs the addon.

const Dependencies := preload("../dependencies.gd")
const Files := preload("files.gd")
const Presets := preload("../presets.gd")

var _files: Files
var _addon_folder := Presets.addon_folder()
## The resource that the bake uses in place of each one visited so far.
var _replacements := {}


func _init(files: Files) -> void:
	_files = files


static func stored_properties(object: Object) -> Array[String]:
	var names: Array[String] = []
	for property in object.get_property_list():
		if property.usage & PROPERTY_USAGE_STORAGE and property.name != "script":
			names.append(property.name)
	return names


## Saves the resources of one node of the bake. A scene instance is instantiated again with the
## editor's edit state, so that it is saved as an instance.
func store(node: Node) -> void:
	if node.scene_file_path.is_empty():
		_replace_resources(node, String(node.name).to_snake_case())
		return
	var scene: PackedScene = _replacement_for(load(node.scene_file_path), "scene")
	var instance: Node3D = scene.instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE)
	var node_name := node.name
	instance.transform = (node as Node3D).transform
	node.add_sibling(instance)
	node.free()
	instance.name = node_name


## `stem` is the file name for resources that have none. If it is empty, they stay embedded.
func _replace_resources(object: Object, stem: String) -> void:
	for property in stored_properties(object):
		var value: Variant = object.get(property)
		var replaced: Variant = _replaced(value, stem)
		if replaced != value:
			object.set(property, replaced)


func _replaced(value: Variant, stem: String) -> Variant:
	if value is Resource:
		return _replacement_for(value, stem)
	if value is Array:
		var items := (value as Array).duplicate()
		items.assign(items.map(_replaced.bind(stem)))
		return items
	if value is Dictionary:
		var entries := (value as Dictionary).duplicate()
		for key: Variant in entries:
			entries[key] = _replaced(entries[key], stem)
		return entries
	return value


func _replacement_for(resource: Resource, stem: String) -> Resource:
	if resource in _replacements:
		return _replacements[resource]
	# Entered before copying, so that a resource that refers to itself does not recurse.
	_replacements[resource] = resource
	var is_file := not resource.resource_path.is_empty() and "::" not in resource.resource_path
	if resource is Script or (is_file and not _needs_addon(resource.resource_path)):
		return resource
	var copy := _copy(resource)
	if is_file:
		stem = resource.resource_path.get_file().get_basename()
		if resource is Shader:
			stem += "_shader"
	elif resource is Material:
		stem = "material"
	elif resource is PhysicsMaterial:
		stem = "physics_material"
	_replacements[resource] = copy if stem.is_empty() else _files.save(copy, stem)
	return _replacements[resource]


func _needs_addon(path: String) -> bool:
	for needed: String in [path] + Dependencies.of(path).keys():
		if needed.begins_with(_addon_folder):
			return true
	return false


func _copy(resource: Resource) -> Resource:
	if resource is PackedScene:
		return _copy_scene(resource)
	if resource is CompressedTexture2D:
		# Its pixels are in the import cache, which only its source file fills.
		return ImageTexture.create_from_image((resource as Texture2D).get_image())
	var copy := resource.duplicate()
	if copy is ArrayMesh:
		# Setting the surfaces as a whole would upload them again.
		var mesh: ArrayMesh = copy
		for surface in mesh.get_surface_count():
			mesh.surface_set_material(surface, _replaced(mesh.surface_get_material(surface), ""))
	elif copy is MultiMesh:
		(copy as MultiMesh).mesh = _replaced((resource as MultiMesh).mesh, "model")
	elif copy is not Image:
		_replace_resources(copy, "")
	return copy


## Nested scenes are flattened, so that the copy refers to none of them.
func _copy_scene(scene: PackedScene) -> PackedScene:
	var root := scene.instantiate()
	for node: Node in [root] + root.find_children("*"):
		node.scene_file_path = ""
		_replace_resources(node, "")
		if node != root:
			node.owner = root
	var copy := PackedScene.new()
	copy.pack(root)
	root.free()
	return copy
