@tool
extends RefCounted
## One undo step. Name what may change, change it directly, then commit or cancel. A node that is
## taken out of the tree must not be freed: the step takes it.

const SceneSelection := preload("../scene_selection.gd")
const Snapshot := preload("snapshot.gd")
const Spline := preload("../spline.gd")

var _before := Snapshot.new()
var _removed: Array = []
var _selected_after: Array[Node] = []


func _init(spline: Node3D = null) -> void:
	(Engine.get_main_loop() as SceneTree).node_removed.connect(_on_node_removed)
	if spline != null:
		include(spline)


## A spline's properties, its place and that of all beneath it, and what rides on it or ends at it.
func include(spline: Node3D) -> void:
	var root := EditorInterface.get_edited_scene_root()
	if spline != root:
		watch_children(spline.get_parent())
	_before.take_tree(spline)
	watch(spline)
	for pipe in Spline.ending_in(spline):
		watch(pipe)
	for follower in root.find_children("*", "SplineFollower"):
		watch(follower)


## An object's properties.
func watch(object: Object) -> void:
	_before.take_values(object)


## The properties of a node and of all beneath it.
func watch_all(node: Node) -> void:
	watch(node)
	for child in node.get_children():
		watch_all(child)


## Which children a node has.
func watch_children(parent: Node) -> void:
	_before.take_children(parent)


## Runs `work` that gives many nodes other parents, and returns what it does.
func move_nodes(work: Callable, selected_after: Node) -> Variant:
	_selected_after = [selected_after]
	return SceneSelection.empty_during(work, _selected_after)


## It adds nothing to the history if nothing has changed.
func commit(action: String) -> void:
	var after := _compare()
	if after.children.is_empty() and after.values.is_empty():
		return
	var subjects := after.values.keys()
	var is_of_resources := after.children.is_empty() and subjects.all(_is_resource)
	var context: Object = (
		subjects[0] if is_of_resources else EditorInterface.get_edited_scene_root()
	)
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action(action, UndoRedo.MERGE_DISABLE, context)
	history.add_do_method(after, &"restore")
	history.add_undo_method(_before, &"restore")
	for node in _before.absent:
		history.add_do_reference(node)
	for node in after.absent:
		history.add_undo_reference(node)
	history.commit_action(false)


func cancel() -> void:
	_compare()
	_before.restore()
	for node in _before.absent:
		node.queue_free()


## Returns the state now. Both keep only what differs.
func _compare() -> Snapshot:
	var after := Snapshot.new()
	for object in _before.values:
		after.take_values(object)
	for parent in _before.children:
		after.take_children(parent)
	for node: Node in after.labels.keys():
		if node not in _before.labels:
			_before.absent.append(node)
			after.take_tree(node)
	for node in _before.labels:
		if node.get_parent() == null:
			after.absent.append(node)
	# One that came and went within the step is in neither state.
	for node: Node in _removed.filter(is_instance_valid):
		if node is SplinePoint and node.get_parent() == null and node not in _before.labels:
			node.queue_free()
	_drop_equal(_before.children, after.children)
	_drop_equal(_before.labels, after.labels)
	for object in after.values:
		_drop_equal(_before.values[object], after.values[object])
	_drop_equal(_before.values, after.values)
	if not _selected_after.is_empty():
		after.selection = _selected_after.duplicate()
	if _before.selection == after.selection:
		_before.selection.clear()
		after.selection.clear()
	return after


func _on_node_removed(node: Node) -> void:
	_removed.append(node)


static func _drop_equal(ours: Dictionary, theirs: Dictionary) -> void:
	for key: Variant in ours.keys():
		if key in theirs and typeof(ours[key]) == typeof(theirs[key]) and ours[key] == theirs[key]:
			ours.erase(key)
			theirs.erase(key)


static func _is_resource(object: Object) -> bool:
	return object is Resource
