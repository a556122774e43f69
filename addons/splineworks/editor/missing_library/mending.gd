@tool
extends RefCounted
## Gives a scene's missing nodes what Godot left out of them, and so would not save again.
##
## A MissingNode holds only what is set while it is being made. That leaves out resources of missing
## classes, links to nodes, which are set last, and what a scene overrides in an instance. And
## it has none of the missing class's signals to connect.

## The one property of a spline that is a path, and not a link.
const PLAIN_PATH := &"skeleton"


## Returns the names of the properties that are links. They are held as paths.
static func mend(root: Node, state: SceneState) -> PackedStringArray:
	var links := PackedStringArray()
	for index in state.get_node_count():
		var node := root.get_node_or_null(state.get_node_path(index)) as MissingNode
		for property in state.get_node_property_count(index) if node else 0:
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
