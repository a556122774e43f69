@tool
extends ResourceFormatSaver
## Marks the NodePaths that are node references in a scene, just before Godot's own saver runs.
##
## A MissingNode cannot say which its references are, and an unmarked one loads as null.

signal saving(path: String)

## SceneState's FLAG_PATH_PROPERTY_IS_NODE, which is set on the index of a property's name.
const IS_LINK := 1 << 30
## How many integers of a packed node come before its property count.
const NODE_HEADER := 5
## The offset of a packed node's class name index, which is out of range for an instanced node.
const TYPE := 2

## The names of the properties to mark.
var links := PackedStringArray()


func _recognize(resource: Resource) -> bool:
	return resource is PackedScene


func _get_recognized_extensions(resource: Resource) -> PackedStringArray:
	return ["tscn", "scn"] if resource is PackedScene else []


func _save(resource: Resource, path: String, _flags: int) -> Error:
	saving.emit(path)
	var packed: Dictionary = resource.get(&"_bundled")
	var nodes: PackedInt32Array = packed.nodes
	var names: PackedStringArray = packed.names
	var at := 0
	for node: int in packed.node_count:
		var type := nodes[at + TYPE]
		var is_missing := type >= names.size() or not ClassDB.class_exists(names[type])
		var property_count := nodes[at + NODE_HEADER]
		at += NODE_HEADER + 1
		# Each property is two integers: the index of its name, and the index of its value.
		for property in property_count:
			var is_path: bool = packed.variants[nodes[at + 1]] is NodePath
			if is_missing and is_path and names[nodes[at] & ~IS_LINK] in links:
				nodes[at] |= IS_LINK
			at += 2
		var group_count := nodes[at]
		at += 1 + group_count
	packed.nodes = nodes
	resource.set(&"_bundled", packed)
	# Godot then goes on to the next saver.
	return ERR_SKIP
