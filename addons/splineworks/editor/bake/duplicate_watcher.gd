@tool
extends Node
## Makes a duplicated or pasted spline live if it came without its bake, or it would draw nothing.

const Link := preload("link.gd")
const Spline := preload("../spline.gd")

var _added: Array = []


func _enter_tree() -> void:
	get_tree().node_added.connect(_on_node_added)


func _exit_tree() -> void:
	get_tree().node_added.disconnect(_on_node_added)


func _on_node_added(node: Node) -> void:
	# The nodes of a scene that is being opened have owners already, and are left as they were saved.
	if node.has_meta(Link.RECORD) and node.owner == null and Spline.is_bakeable(node):
		if _added.is_empty():
			_make_live.call_deferred()
		_added.append(node)


# Needs no undo step: the Scene dock's own step removes and restores the whole duplicate.
func _make_live() -> void:
	var root := EditorInterface.get_edited_scene_root()
	for spline: Node3D in _added.filter(is_instance_valid):
		if root != null and spline.owner == root and Link.is_copy_without_bake(spline):
			spline.remove_meta(Link.RECORD)
			Spline.set_baked(spline, false)
	_added.clear()
