@tool
extends RefCounted
## Restores what Godot leaves out of a scene's MissingNodes, so that saving does not lose it.
##
## A MissingNode records only what is set while it is being created. That leaves out resources of
## missing classes, node references, which are set last, and a scene's overrides in an instance. It
## also has none of the missing class's signals to connect.

## The one property of a spline that is a plain NodePath, and not a node reference.
const PLAIN_PATH := &"skeleton"


## Returns the names of the properties that are node references, which a MissingNode holds as paths.
static func repair(root: Node, state: SceneState) -> PackedStringArray:
	var links := PackedStringArray()
	for index in state.get_node_count():
		var node := root.get_node_or_null(state.get_node_path(index)) as MissingNode
		if node == null:
			continue
		for property in state.get_node_property_count(index):
			var name := state.get_node_property_name(index, property)
			var value: Variant = state.get_node_property_value(index, property)
			if name in node:
				continue
			node.recording_properties = true
			node.set(name, value)
			node.recording_properties = false
			if value is NodePath and name != PLAIN_PATH:
				links.append(name)
	for index in state.get_connection_count():
		_reconnect(root, state, index)
	return links


static func _reconnect(root: Node, state: SceneState, index: int) -> void:
	var source := root.get_node_or_null(state.get_connection_source(index)) as MissingNode
	var target := root.get_node_or_null(state.get_connection_target(index))
	if source == null or target == null:
		return
	var name := state.get_connection_signal(index)
	var callable := Callable(target, state.get_connection_method(index))
	if not state.get_connection_binds(index).is_empty():
		callable = callable.bindv(state.get_connection_binds(index))
	if state.get_connection_unbinds(index) > 0:
		callable = callable.unbind(state.get_connection_unbinds(index))
	if not source.has_signal(name):
		source.add_user_signal(name)
	if not source.is_connected(name, callable):
		source.connect(name, callable, state.get_connection_flags(index) | CONNECT_PERSIST)
