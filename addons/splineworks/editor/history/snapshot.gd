@tool
extends RefCounted
## The state of some nodes and resources on one side of an undo step, which can be restored.

const SceneSelection := preload("../scene_selection.gd")

## A cache of each class's stored property names.
static var _stored: Dictionary[String, Array] = {}

## Each parent's children, in order.
var children: Dictionary[Node, Array] = {}
## The name and owner of every node in `children`.
var identities: Dictionary[Node, Identity] = {}
## Each object's stored properties.
var values: Dictionary[Object, Dictionary] = {}
## The nodes that restore() removes, because they exist only on the other side of the step.
var absent: Array[Node] = []
## The nodes that restore() selects. Empty leaves the editor's selection alone.
var selection := EditorInterface.get_selection().get_selected_nodes()


func capture_children(parent: Node) -> void:
	if parent not in children:
		children[parent] = parent.get_children()
		for child: Node in children[parent]:
			identities[child] = Identity.new(child)


func capture_tree(top: Node) -> void:
	capture_children(top)
	for child in top.get_children():
		capture_tree(child)


func capture_values(object: Object) -> void:
	if object not in values:
		values[object] = {}
		for property: String in _properties_of(object.get_class()):
			values[object][property] = object.get(property)


func restore() -> void:
	if _valid(children.keys()).any(_needs_reparenting):
		var selected := EditorInterface.get_selection().get_selected_nodes()
		SceneSelection.run_deselected(_apply, selection if selection else selected)
		return
	_apply()
	if not selection.is_empty():
		SceneSelection.select(selection)


## Whether restoring would move a node to `parent` from another parent.
func _needs_reparenting(parent: Node) -> bool:
	var is_elsewhere := func(child: Node) -> bool: return child.get_parent() not in [null, parent]
	return _valid(children[parent]).any(is_elsewhere)


func _apply() -> void:
	var owners := _detach_misplaced()
	for node: Node in _valid(identities.keys()):
		node.name = identities[node].name
		owners[node] = identities[node].owner
	for parent: Node in _valid(children.keys()):
		_arrange(parent, _valid(children[parent]))
	for node in owners:
		if is_instance_valid(owners[node]) and (owners[node] as Node).is_ancestor_of(node):
			node.owner = owners[node]
	for object: Object in _valid(values.keys()):
		for property: String in values[object]:
			object.set(property, values[object][property])


## Removes every node that is under the wrong parent, before any is added, so that names cannot
## clash. Returns the owners of the removed nodes, which removal clears.
func _detach_misplaced() -> Dictionary[Node, Variant]:
	var misplaced := _valid(absent)
	for parent: Node in _valid(children.keys()):
		for child: Node in _valid(children[parent]):
			if child.get_parent() != parent:
				misplaced.append(child)
	var owners: Dictionary[Node, Variant] = {}
	for top: Node in misplaced:
		for node: Node in [top] + top.find_children("*"):
			owners[node] = node.owner
	for top: Node in misplaced:
		if top.get_parent() != null:
			top.get_parent().remove_child(top)
	return owners


static func _arrange(parent: Node, wanted: Array) -> void:
	for index in wanted.size():
		var child: Node = wanted[index]
		if child.get_parent() == null:
			parent.add_child(child, true)
		if child.get_index() != index:
			parent.move_child(child, index)


## The objects that have not been freed, in an untyped array.
static func _valid(objects: Array) -> Array:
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
