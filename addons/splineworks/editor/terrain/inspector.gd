@tool
extends EditorInspectorPlugin
## Puts buttons above a SplineTerrain's properties, and offers one to a terrain that has none.

const Permanence := preload("permanence.gd")
const SceneSelection := preload("../scene_selection.gd")
const Step := preload("../history/step.gd")
const Widgets := preload("../widgets.gd")


func _can_handle(object: Object) -> bool:
	return object is SplineTerrain or object is Node and _lacks_spline_terrain(object)


func _parse_begin(object: Object) -> void:
	var entries: Array[Array] = []
	if object is SplineTerrain:
		entries.append(["Apply", "Shape the ground now.", _apply])
		entries.append(["Restore", "Give the ground back, until a spline changes.", _restore])
		entries.append(
			["Forget Base", "Write the stamps into your own ground, so that they stay.", _forget]
		)
	else:
		entries.append(
			["Shape to Splines", "Add a SplineTerrain, for styles with a Ground layer.", _add]
		)
	add_custom_control(Widgets.actions(object, entries))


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
	_call_with_undo("Shape Ground", terrain, &"apply", _reshaping(terrain))


static func _restore(terrain: SplineTerrain) -> void:
	_call_with_undo("Restore Ground", terrain, &"restore", _reshaping(terrain))


static func _forget(terrain: SplineTerrain) -> void:
	if terrain._has_lost_base():
		_call_with_undo("Forget Base", terrain, &"forget_base", &"_recall_lost_base")
		return
	var step := Step.new()
	step.finish("Forget Base", Permanence.keep_stamps(step, terrain, []))


## The method that leaves the ground stamped or not, as it is now.
static func _reshaping(terrain: SplineTerrain) -> StringName:
	return &"apply" if terrain._is_shaped() else &"restore"


static func _call_with_undo(
	action: String, terrain: SplineTerrain, method: StringName, undo: StringName
) -> void:
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action(action, UndoRedo.MERGE_DISABLE, terrain)
	history.add_do_method(terrain, method)
	history.add_undo_method(terrain, undo)
	history.commit_action()
