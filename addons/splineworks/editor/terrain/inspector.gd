@tool
extends EditorInspectorPlugin
## Puts buttons above a SplineTerrain's properties, and offers one to a terrain that has none.

const SceneSelection := preload("../scene_selection.gd")
const Step := preload("../history/step.gd")
const Widgets := preload("../widgets.gd")


func _can_handle(object: Object) -> bool:
	return object is SplineTerrain or object is Node and _lacks_keeper(object)


func _parse_begin(object: Object) -> void:
	var entries: Array[Array] = []
	if object is SplineTerrain:
		entries.append(["Apply", "Shape the ground now.", _apply])
		entries.append(["Restore", "Give the ground back, until a spline changes.", _restore])
		entries.append(
			["Forget Base", "Keep the ground as it is now, even without its splines.", _forget]
		)
	else:
		entries.append(
			["Shape to Splines", "Add a SplineTerrain, for styles with a Ground layer.", _keep]
		)
	add_custom_control(Widgets.actions(object, entries))


static func _lacks_keeper(node: Node) -> bool:
	var root := EditorInterface.get_edited_scene_root()
	if root == null or not SplineTerrain._is_terrain(node):
		return false
	var keeps := func(keeper: SplineTerrain) -> bool: return keeper.target == node
	return not root.find_children("*", "SplineTerrain").any(keeps)


static func _keep(terrain: Node) -> void:
	var root := EditorInterface.get_edited_scene_root()
	var step := Step.new()
	step.watch_children(root)
	var keeper := SplineTerrain.new()
	keeper.target = terrain
	root.add_child(keeper, true)
	keeper.owner = root
	SceneSelection.select([keeper])
	step.commit("Add SplineTerrain")


static func _apply(keeper: SplineTerrain) -> void:
	_commit(_begin("Shape Ground", keeper, &"apply"), keeper)


static func _restore(keeper: SplineTerrain) -> void:
	_commit(_begin("Restore Ground", keeper, &"restore"), keeper)


static func _forget(keeper: SplineTerrain) -> void:
	var history := _begin("Forget Base", keeper, &"forget_base")
	history.add_undo_method(keeper, &"restore")
	history.add_undo_method(keeper, &"_set_base", keeper._get_base())
	history.add_undo_method(keeper, &"_set_seal", keeper._get_seal())
	_commit(history, keeper)


static func _begin(
	action: String, keeper: SplineTerrain, method: StringName
) -> EditorUndoRedoManager:
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action(action, UndoRedo.MERGE_DISABLE, keeper)
	history.add_do_method(keeper, method)
	return history


## Its undo ends with the ground stamped or not, as it is now.
static func _commit(history: EditorUndoRedoManager, keeper: SplineTerrain) -> void:
	history.add_undo_method(keeper, &"restore" if keeper._get_seal() == null else &"apply")
	history.commit_action()
