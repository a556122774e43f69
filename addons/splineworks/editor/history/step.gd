@tool
extends RefCounted
## One undo step. Name what may change, change it directly, then commit or cancel. A node that is
## taken out of the tree must not be freed: the step takes it.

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


## A spline's properties, its place and that of all beneath it, and what rides on it or ends at it.
func include(spline: Node3D) -> void:
	var root := EditorInterface.get_edited_scene_root()
	if spline != root:
		watch_children(spline.get_parent())
	_before.take_tree(spline)
	watch(spline)
	if Spline.is_spline(spline) and not Spline.relinked(spline).is_connected(note):
		Spline.relinked(spline).connect(note)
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


## Takes in a change that watching cannot show, and which has been made already.
func note(change: Callable, undo: Callable) -> void:
	_redo.calls.append(change)
	_undo.calls.push_front(undo)


## Returns whether the step stands. One that the scene could not save is taken back, with the
## reason. It adds nothing to the history if nothing has changed.
func commit(action: String) -> bool:
	var after := _compare()
	var obstacle := Saving.obstacle(_before, after)
	if not obstacle.is_empty():
		_take_back()
		Widgets.warn(obstacle)
		return false
	if after.children.is_empty() and after.values.is_empty() and _redo.calls.is_empty():
		return true
	for object in after.values:
		PresetGuard.detach(object)
	var subjects := after.values.keys()
	var is_of_resources: bool = (
		after.children.is_empty() and subjects and subjects.all(_is_resource)
	)
	var context: Object = (
		subjects[0] if is_of_resources else EditorInterface.get_edited_scene_root()
	)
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


## Commits it, or if there is a problem takes it back and says so. Returns whether it stands.
func finish(action: String, problem: String) -> bool:
	if problem.is_empty():
		return commit(action)
	cancel()
	Widgets.warn(problem)
	return false


func cancel() -> void:
	_compare()
	_take_back()


func _take_back() -> void:
	_undo.run()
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
			_give_to_scene(node)
			after.labels[node] = Snapshot.label_of(node)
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


## A new point takes its neighbours' owner. If that is an instance, nothing would save it.
func _give_to_scene(added: Node) -> void:
	for node: Node in [added] + added.find_children("*"):
		var is_of_an_outer_scene := node.owner != null and node.owner.is_ancestor_of(added)
		if is_of_an_outer_scene and node not in _before.labels:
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


class Calls:
	var calls: Array[Callable] = []

	func run() -> void:
		for each in calls:
			if each.is_valid():
				each.call()
