@tool
extends ResourceFormatSaver
## Sees each scene just before Godot's own saver does, and marks the paths in it that are links.
## A missing node cannot say which those are, and a path that is not marked loads as nothing.

signal saving(path: String)

## SceneState's flag on a property's name.
const IS_LINK := 1 << 30
## The numbers of a packed node that come before the count of its properties.
const NODE_HEADER := 5
## Which of those is its class. That of a node from another scene is out of range.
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
		at += NODE_HEADER + 1
		for property in nodes[at - 1]:
			var is_path: bool = packed.variants[nodes[at + 1]] is NodePath
			if is_missing and is_path and names[nodes[at] & ~IS_LINK] in links:
				nodes[at] |= IS_LINK
			at += 2
		# Its groups.
		at += 1 + nodes[at]
	packed.nodes = nodes
	resource.set(&"_bundled", packed)
	# Godot then goes on to the next saver.
	return ERR_SKIP
