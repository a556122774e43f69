@tool
extends RefCounted
## Builds one undo step by comparing snapshots from before and after an edit.
##
## Watch what may change, change it directly, then commit or cancel. Do not free a node that is
## taken out of the tree: the step takes ownership of it.

const AddedPoints := preload("added_points.gd")
const PresetGuard := preload("../preset_guard.gd")
const Saving := preload("saving.gd")
const SceneSelection := preload("../scene_selection.gd")
const Snapshot := preload("snapshot.gd")
const Spline := preload("../spline.gd")
const Widgets := preload("../widgets.gd")

var _before := Snapshot.new()
var _redo := Calls.new()
var _undo := Calls.new()
var _removed: Array = []
var _selected_after: Array[Node] = []


func _init(spline: Node3D = null) -> void:
	(Engine.get_main_loop() as SceneTree).node_removed.connect(_on_node_removed)
	if spline != null:
		include(spline)


## Watches all that an edit of a spline can change: its properties, its siblings, its descendants,
## the pipes that end at it, and followers.
func include(spline: Node3D) -> void:
	var root := EditorInterface.get_edited_scene_root()
	if spline != root:
		watch_children(spline.get_parent())
	_before.capture_tree(spline)
	watch(spline)
	if Spline.is_spline(spline) and not Spline.relinked(spline).is_connected(record_change):
		Spline.relinked(spline).connect(record_change)
	for pipe in Spline.ending_in(spline):
		watch(pipe)
	for follower in root.find_children("*", "SplineFollower"):
		watch(follower)


## Watches an object's properties.
func watch(object: Object) -> void:
	_before.capture_values(object)


## Watches the properties of a node and of all its descendants.
func watch_all(node: Node) -> void:
	watch(node)
	for child in node.get_children():
		watch_all(child)


## Watches which children a node has, and their order, names and owners.
func watch_children(parent: Node) -> void:
	_before.capture_children(parent)


## Runs `work`, which reparents many nodes, with the selection cleared for speed. Returns its
## result.
func move_nodes(work: Callable, selected_after: Node) -> Variant:
	_selected_after = [selected_after]
	return SceneSelection.run_deselected(work, _selected_after)


## Records a change that has been made already, and that snapshots cannot see.
func record_change(change: Callable, undo: Callable) -> void:
	_redo.calls.append(change)
	_undo.calls.push_front(undo)


## Adds the step to the history, unless nothing has changed. If the scene could not save the change,
## it is rolled back with a warning, and the result is false.
func commit(action: String) -> bool:
	var after := _compare()
	var problem := Saving.why_cannot_save(_before, after)
	if not problem.is_empty():
		_roll_back()
		Widgets.warn(problem)
		return false
	if after.children.is_empty() and after.values.is_empty() and _redo.calls.is_empty():
		return true
	for object in after.values:
		PresetGuard.detach(object)
	# The context decides whether the step goes in the scene's history or the global one.
	var context: Object = EditorInterface.get_edited_scene_root()
	var changed := after.values.keys()
	if after.children.is_empty() and not changed.is_empty() and changed.all(_is_resource):
		context = changed[0]
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action(action, UndoRedo.MERGE_DISABLE, context)
	history.add_do_method(after, &"restore")
	history.add_do_method(_redo, &"run")
	history.add_undo_method(_undo, &"run")
	history.add_undo_method(_before, &"restore")
	for node in _before.absent:
		history.add_do_reference(node)
	for node in after.absent:
		history.add_undo_reference(node)
	history.commit_action(false)
	return true


## Commits if `problem` is empty, and otherwise cancels and shows it. True if the step was
## committed.
func finish(action: String, problem: String) -> bool:
	if problem.is_empty():
		return commit(action)
	cancel()
	Widgets.warn(problem)
	return false


func cancel() -> void:
	_compare()
	_roll_back()


func _roll_back() -> void:
	_undo.run()
	_before.restore()
	for node in _before.absent:
		node.queue_free()


## Returns a snapshot of the present. It and `_before` are reduced to what differs between them.
func _compare() -> Snapshot:
	var after := Snapshot.new()
	for object in _before.values:
		after.capture_values(object)
	for parent in _before.children:
		AddedPoints.mark(parent, _before.children[parent])
		after.capture_children(parent)
	for node: Node in after.identities.keys():
		if node not in _before.identities:
			_before.absent.append(node)
			_set_scene_as_owner(node)
			after.identities[node] = Snapshot.Identity.new(node)
			after.capture_tree(node)
	for node in _before.identities:
		if node.get_parent() == null:
			after.absent.append(node)
	# A point that was added and removed within the step is in neither snapshot, and would leak.
	for node: Node in _removed.filter(is_instance_valid):
		if node is SplinePoint and node.get_parent() == null and node not in _before.identities:
			node.queue_free()
	_drop_equal(_before.children, after.children)
	for node: Node in _before.identities.keys():
		if node in after.identities and _before.identities[node].equals(after.identities[node]):
			_before.identities.erase(node)
			after.identities.erase(node)
	for object in after.values:
		_drop_equal(_before.values[object], after.values[object])
	_drop_equal(_before.values, after.values)
	if not _selected_after.is_empty():
		after.selection = _selected_after.duplicate()
	if _before.selection == after.selection:
		_before.selection.clear()
		after.selection.clear()
	return after


## Makes the edited scene own added nodes. A new point takes its neighbours' owner, and would not be
## saved if that is an instance.
func _set_scene_as_owner(added: Node) -> void:
	for node: Node in [added] + added.find_children("*"):
		var is_of_an_outer_scene := node.owner != null and node.owner.is_ancestor_of(added)
		if is_of_an_outer_scene and node not in _before.identities:
			node.owner = EditorInterface.get_edited_scene_root()


func _on_node_removed(node: Node) -> void:
	_removed.append(node)


static func _drop_equal(ours: Dictionary, theirs: Dictionary) -> void:
	for key: Variant in ours.keys():
		if key in theirs and typeof(ours[key]) == typeof(theirs[key]) and ours[key] == theirs[key]:
			ours.erase(key)
			theirs.erase(key)


static func _is_resource(object: Object) -> bool:
	return object is Resource


## A list of callables that the history can run as one method.
class Calls:
	var calls: Array[Callable] = []

	func run() -> void:
		for each in calls:
			if each.is_valid():
				each.call()
