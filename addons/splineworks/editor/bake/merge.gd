@tool
extends RefCounted
## Adds to the open undo action the changes that update a bake, keeping its nodes and the user's.

const Assets := preload("assets.gd")
## Metadata on each node that a bake generated: its original name, which survives a rename.
const PART := &"_bake_part"

var _undo := EditorInterface.get_editor_undo_redo()
var _scene: Node


func _init(scene: Node) -> void:
	_scene = scene


## The generated descendants of a fresh bake's node: all except those inside scene instances.
static func generated_under(node: Node) -> Array[Node]:
	var made: Array[Node] = []
	if node.scene_file_path.is_empty():
		for child in node.get_children():
			made.append(child)
			made.append_array(generated_under(child))
	return made


func change(object: Object, property: String, value: Variant) -> void:
	var old: Variant = object.get(property)
	if typeof(old) != typeof(value) or old != value:
		_undo.add_do_property(object, property, value)
		_undo.add_undo_property(object, property, old)


func change_meta(node: Node, key: StringName, value: Variant) -> void:
	_undo.add_do_method(node, "set_meta", key, value)
	if node.has_meta(key):
		_undo.add_undo_method(node, "set_meta", key, node.get_meta(key))
	else:
		_undo.add_undo_method(node, "remove_meta", key)


func add(node: Node, parent: Node, after: Node = null) -> void:
	if after:
		_undo.add_do_method(after, "add_sibling", node, true)
	else:
		_undo.add_do_method(parent, "add_child", node, true)
	for part: Node in [node] + generated_under(node):
		_undo.add_do_method(part, "set_owner", _scene)
	_undo.add_do_reference(node)
	_undo.add_undo_method(parent, "remove_child", node)


## Reparents a node, which keeps its local transform.
func move(node: Node, parent: Node) -> void:
	_undo.add_do_method(node, "reparent", parent, false)
	_undo.add_do_property(node, "name", node.name)
	_undo.add_undo_method(node, "reparent", node.get_parent(), false)
	_undo.add_undo_method(node.get_parent(), "move_child", node, node.get_index())
	_undo.add_undo_property(node, "name", node.name)


## Takes from `fresh` the nodes that `old` lacks. The caller frees the rest.
func update_children(old: Node3D, fresh: Node) -> void:
	var parts := _parts_of(old)
	var missing: Array[Node] = []
	for child in fresh.get_children():
		var part: Node = parts.get(String(child.name))
		if part and _kind(part) == _kind(child):
			parts.erase(String(child.name))
			_update(part, child)
		else:
			missing.append(child)
	# A stale node must give up its name before its successor comes, and get it back after.
	for part: Node in parts.values():
		_record_removal(part, old)
	for child in missing:
		fresh.remove_child(child)
		add(child, old)
	for part: Node in parts.values():
		_record_undo_of_removal(part, old)


func _update(part: Node, fresh: Node) -> void:
	if not fresh.scene_file_path.is_empty():
		change(part, "transform", (fresh as Node3D).transform)
		return
	for property in Assets.stored_properties(fresh):
		change(part, property, fresh.get(property))
	if part is Node3D:
		update_children(part, fresh)


## The user's nodes under a stale part move up, and stay where they are in the world.
func _record_removal(part: Node, parent: Node3D) -> void:
	for user_node in _user_nodes_under(part):
		_undo.add_do_method(user_node, "reparent", parent)
		_undo.add_do_property(user_node, "name", user_node.name)
	_undo.add_do_method(parent, "remove_child", part)


func _record_undo_of_removal(part: Node, parent: Node3D) -> void:
	_undo.add_undo_method(parent, "add_child", part, true)
	_undo.add_undo_method(parent, "move_child", part, part.get_index())
	_undo.add_undo_reference(part)
	for user_node in _user_nodes_under(part):
		_undo.add_undo_method(user_node, "reparent", user_node.get_parent())
		_undo.add_undo_property(user_node, "name", user_node.name)
		if user_node is Node3D:
			_undo.add_undo_property(user_node, "transform", (user_node as Node3D).transform)
	for node in _owned(part):
		_undo.add_undo_method(node, "set_owner", _scene)


func _user_nodes_under(part: Node) -> Array[Node]:
	var user_nodes: Array[Node] = []
	var parts := _parts_of(part).values()
	for child in part.get_children():
		if child in parts or child.owner != _scene:
			user_nodes.append_array(_user_nodes_under(child))
		else:
			user_nodes.append(child)
	return user_nodes


func _owned(top: Node) -> Array[Node]:
	var nodes := top.find_children("*")
	nodes.push_front(top)
	return nodes.filter(func(node: Node) -> bool: return node.owner == _scene)


## The generated children, by their original names. A user's duplicate of one has the same metadata,
## but loses to it by coming later or having another name.
func _parts_of(parent: Node) -> Dictionary:
	var parts := {}
	for child in parent.get_children():
		var given: String = child.get_meta(PART, "")
		if not given.is_empty() and (given not in parts or given == child.name):
			parts[given] = child
	return parts


func _kind(node: Node) -> String:
	return node.get_class() + node.scene_file_path
