@tool
extends EditorInspectorPlugin
## Puts buttons above a SplineTerrain's properties, and offers one to a terrain that has none.

const PermanentStamps := preload("permanence.gd")
const SceneSelection := preload("../scene_selection.gd")
const Step := preload("../history/step.gd")
const Widgets := preload("../widgets.gd")


func _can_handle(object: Object) -> bool:
	return object is SplineTerrain or (object is Node and _lacks_spline_terrain(object))


func _parse_begin(object: Object) -> void:
	var row := HFlowContainer.new()
	var add := func(text: String, tooltip: String, action: Callable) -> void:
		row.add_child(Widgets.action_button(text, tooltip, action.bind(object)))
	if object is SplineTerrain:
		add.call("Apply", "Shape the ground now.", _apply)
		add.call("Restore", "Give the ground back, until a spline changes.", _restore)
		add.call(
			"Forget Base", "Write the stamps into your own ground, so that they stay.", _forget
		)
	else:
		add.call("Shape to Splines", "Add a SplineTerrain, for styles with a Ground layer.", _add)
	add_custom_control(row)


static func _lacks_spline_terrain(node: Node) -> bool:
	var root := EditorInterface.get_edited_scene_root()
	if root == null or not SplineTerrain._is_terrain(node):
		return false
	var shapes_it := func(terrain: SplineTerrain) -> bool: return terrain.target == node
	return not root.find_children("*", "SplineTerrain").any(shapes_it)


static func _add(target: Node) -> void:
	var root := EditorInterface.get_edited_scene_root()
	var step := Step.new()
	step.watch_children(root)
	var terrain := SplineTerrain.new()
	terrain.target = target
	root.add_child(terrain, true)
	terrain.owner = root
	SceneSelection.select([terrain])
	step.commit("Add SplineTerrain")


static func _apply(terrain: SplineTerrain) -> void:
	_call_with_undo("Shape Ground", terrain, &"apply", _undo_method(terrain))


static func _restore(terrain: SplineTerrain) -> void:
	_call_with_undo("Restore Ground", terrain, &"restore", _undo_method(terrain))


static func _forget(terrain: SplineTerrain) -> void:
	if terrain._has_lost_base():
		_call_with_undo("Forget Base", terrain, &"forget_base", &"_recall_lost_base")
		return
	var step := Step.new()
	step.finish("Forget Base", PermanentStamps.keep_stamps(step, terrain, []))


## The terrain's method that returns the ground to its present state, stamped or not.
static func _undo_method(terrain: SplineTerrain) -> StringName:
	return &"apply" if terrain._is_shaped() else &"restore"


static func _call_with_undo(
	action: String, terrain: SplineTerrain, method: StringName, undo: StringName
) -> void:
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action(action, UndoRedo.MERGE_DISABLE, terrain)
	history.add_do_method(terrain, method)
	history.add_undo_method(terrain, undo)
	history.commit_action()
