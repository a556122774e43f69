@tool
extends RefCounted
## Says which changes the edited scene can save.
##
## For nodes that are inherited or instanced from other scenes, Godot saves only changed properties
## and added children.

const IN_INSTANCE := (
	'"%s" belongs to another scene or to a script. '
	+ "Edit it there, or turn on Editable Children."
)
const INHERITED := '"%s" comes from %s, so this scene could not save that change. Make it there.'
const EMBEDDED_ELSEWHERE := '"%s" is part of %s. Edit it there, or make it unique.'

## The scene that each root inherits, or null, by the root's instance id.
static var _bases: Dictionary[int, PackedScene] = {}


static func root() -> Node:
	return EditorInterface.get_edited_scene_root()


## Why a change to a node's or a resource's properties would be lost. Empty if it would be saved.
static func why_cannot_change(object: Object) -> String:
	if object is Node:
		return "" if _is_saved_with_scene(object) else IN_INSTANCE % (object as Node).name
	var resource: Resource = object
	var file := resource.resource_path.get_slice("::", 0)
	if not resource.is_built_in() or file.is_empty() or _is_resource_file(file):
		return ""
	if root() != null and file == root().scene_file_path:
		return ""
	var title := resource.resource_name if resource.resource_name else resource.get_class()
	return EMBEDDED_ELSEWHERE % [title, file.get_file()]


## The path of the scene that a child is inherited or instanced from, or empty if it is the edited
## scene's own. Only the latter can be removed, renamed or moved. The child may have left `parent`.
static func source_of(parent: Node, child_name: StringName, child_owner: Node) -> String:
	if child_owner == null:
		return ""
	if child_owner != root():
		return child_owner.scene_file_path
	var path := str(root().get_path_to(parent)).path_join(child_name).simplify_path()
	if root().get_instance_id() in _bases and not _has_node(_bases[root().get_instance_id()], path):
		return ""
	# Only packing reveals the base scene. Packing is slow, but the cache is not enough to refuse an
	# edit, because the user may have used Clear Inheritance since.
	var packed := PackedScene.new()
	var base := packed.get_state().get_node_instance(0) if packed.pack(root()) == OK else null
	_bases[root().get_instance_id()] = base
	return base.resource_path if _has_node(base, path) else ""


## Why a node cannot be removed, renamed or moved in the tree. Empty if it can.
static func why_cannot_remove(node: Node) -> String:
	var source := source_of(node.get_parent(), node.name, node.owner)
	return INHERITED % [node.name, source.get_file()] if source else ""


static func _is_saved_with_scene(node: Node) -> bool:
	while node != root():
		if node == null or node.owner == null:
			return false
		if node.owner != root() and not root().is_editable_instance(node.owner):
			return false
		node = node.get_parent()
	return true


static func _is_resource_file(path: String) -> bool:
	return path.get_extension() in ["tres", "res"]


static func _has_node(scene: PackedScene, path: String) -> bool:
	while scene != null:
		var state := scene.get_state()
		for index in state.get_node_count():
			if str(state.get_node_path(index)).simplify_path() == path:
				return true
		scene = state.get_node_instance(0)
	return false
