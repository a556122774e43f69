@tool
extends RefCounted
## The state of some nodes and resources on one side of an undo step, which can be restored.

const SceneSelection := preload("../scene_selection.gd")

## A cache of each class's stored property names.
static var _stored: Dictionary[String, Array] = {}

## Each parent's children, in order.
var children: Dictionary[Node, Array] = {}
## The name and owner of every node in `children`.
var labels: Dictionary[Node, Identity] = {}
## Each object's stored properties.
var values: Dictionary[Object, Dictionary] = {}
## The nodes that restore() removes, because they exist only on the other side of the step.
var absent: Array[Node] = []
## The nodes that restore() selects. Empty leaves the editor's selection alone.
var selection := EditorInterface.get_selection().get_selected_nodes()


func take_children(parent: Node) -> void:
	if parent not in children:
		children[parent] = parent.get_children()
		for child: Node in children[parent]:
			labels[child] = Identity.new(child)


func take_tree(top: Node) -> void:
	take_children(top)
	for child in top.get_children():
		take_tree(child)


func take_values(object: Object) -> void:
	if object not in values:
		values[object] = {}
		for property: String in _properties_of(object.get_class()):
			values[object][property] = object.get(property)


func restore() -> void:
	if _living(children.keys()).any(_takes_from_another):
		var selected := EditorInterface.get_selection().get_selected_nodes()
		SceneSelection.empty_during(_put_back, selection if selection else selected)
		return
	_put_back()
	if not selection.is_empty():
		SceneSelection.select(selection)


## Whether restoring would move a node to `parent` from another parent.
func _takes_from_another(parent: Node) -> bool:
	var is_elsewhere := func(child: Node) -> bool: return child.get_parent() not in [null, parent]
	return _living(children[parent]).any(is_elsewhere)


func _put_back() -> void:
	var owners := _detach_strays()
	for node: Node in _living(labels.keys()):
		node.name = labels[node].name
		owners[node] = labels[node].owner
	for parent: Node in _living(children.keys()):
		_arrange(parent, _living(children[parent]))
	for node in owners:
		if is_instance_valid(owners[node]) and (owners[node] as Node).is_ancestor_of(node):
			node.owner = owners[node]
	for object: Object in _living(values.keys()):
		for property: String in values[object]:
			object.set(property, values[object][property])


## Removes every node that is under the wrong parent, before any is added, so that names cannot
## clash. Returns the owners of the removed nodes, which removal clears.
func _detach_strays() -> Dictionary[Node, Variant]:
	var strays := _living(absent)
	for parent: Node in _living(children.keys()):
		for child: Node in _living(children[parent]):
			if child.get_parent() != parent:
				strays.append(child)
	var owners: Dictionary[Node, Variant] = {}
	for stray: Node in strays:
		for node: Node in [stray] + stray.find_children("*"):
			owners[node] = node.owner
	for stray: Node in strays:
		if stray.get_parent() != null:
			stray.get_parent().remove_child(stray)
	return owners


static func _arrange(parent: Node, wanted: Array) -> void:
	for index in wanted.size():
		var child: Node = wanted[index]
		if child.get_parent() == null:
			parent.add_child(child, true)
		if child.get_index() != index:
			parent.move_child(child, index)


## The objects that have not been freed, in an untyped array.
static func _living(objects: Array) -> Array:
	return ([] + objects).filter(is_instance_valid)


## The stored properties of a native class. No tool changes a script's own variables.
static func _properties_of(type: String) -> Array:
	if type not in _stored:
		_stored[type] = []
		for property in ClassDB.class_get_property_list(type):
			if property.usage & PROPERTY_USAGE_STORAGE and property.name != "mesh":
				_stored[type].append(property.name)
	return _stored[type]


## A node's name and owner, which the engine may change when the node changes parent.
class Identity:
	var name: StringName
	var owner: Node

	func _init(node: Node) -> void:
		name = node.name
		owner = node.owner

	func equals(other: Identity) -> bool:
		return name == other.name and owner == other.owner
