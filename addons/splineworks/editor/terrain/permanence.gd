@tool
extends RefCounted
## Writes splines' stamps into the user's own terrain for good, within an undo step.

const Dependencies := preload("../dependencies.gd")
const EditedScene := preload("../edited_scene.gd")
const NewerEngine := preload("../newer_engine.gd")
const Step := preload("../history/step.gd")

## Stops the recursion in a style that contains itself.
const MAX_NESTING := 16
const NOT_WRITTEN := "The ground is shared, and its copy could not be written to %s."


## The edited scene's SplineTerrains, but only one for each target.
static func terrains() -> Array[SplineTerrain]:
	var by_target: Dictionary[Node, SplineTerrain] = {}
	var root := EditedScene.root()
	for node: Node in [root] + root.find_children("*", "SplineTerrain"):
		var terrain := node as SplineTerrain
		if terrain != null and terrain.target != null and terrain._is_shaped():
			by_target[terrain.target] = terrain
	var found: Array[SplineTerrain] = []
	found.assign(by_target.values())
	return found


## Makes the stamps of `splines` permanent, or all current stamps if none is given. Returns an error
## message, which is empty on success.
static func keep_stamps(step: Step, terrain: SplineTerrain, splines: Array[Node3D]) -> String:
	var stamp := terrain._permanent_stamp(splines)
	if not stamp.is_valid():
		return ""
	var collider := terrain.target as CollisionShape3D
	if collider != null and not _has_shape_to_itself(collider):
		var problem := _give_own_shape(step, collider)
		if not problem.is_empty():
			return problem
	stamp.call(true)
	step.record_change(stamp.bind(true), stamp.bind(false))
	return ""


## Whether a style has a ground layer, at any depth.
static func shapes_ground(style: SplineStyle, depth := 0) -> bool:
	if style == null or depth >= MAX_NESTING:
		return false
	for layer: Resource in style.layers:
		if layer is SplineGround or (layer is SplineStyle and shapes_ground(layer, depth + 1)):
			return true
	return false


## Stamps in a shared shape would show in other scenes or instances, or would not be saved.
static func _has_shape_to_itself(collider: CollisionShape3D) -> bool:
	return EditedScene.why_cannot_change(collider.shape).is_empty() and _is_only_user(collider)


static func _is_only_user(collider: CollisionShape3D) -> bool:
	for root: Node in [EditedScene.root()] + NewerEngine.open_scene_roots():
		for other: CollisionShape3D in root.find_children("*", "CollisionShape3D"):
			if other != collider and other.shape == collider.shape:
				return false
	var path := collider.shape.resource_path
	return not Dependencies.is_used_elsewhere(path, EditedScene.root().scene_file_path)


## Gives the collider a copy of its shape. If the shape is a file, the copy is saved beside it.
static func _give_own_shape(step: Step, collider: CollisionShape3D) -> String:
	var reason := EditedScene.why_cannot_change(collider)
	if not reason.is_empty():
		return "The ground cannot keep the stamps. " + reason
	var copy: Shape3D = collider.shape.duplicate()
	if not collider.shape.is_built_in():
		var path := _unused_path(collider.shape.resource_path)
		if ResourceSaver.save(copy, path) != OK:
			return NOT_WRITTEN % path
		copy.take_over_path(path)
		EditorInterface.get_editor_toaster().push_toast(
			"The ground was shared, so this scene now has its own in %s." % path
		)
	step.watch(collider)
	collider.shape = copy
	return ""


static func _unused_path(beside: String) -> String:
	var number := 2
	while FileAccess.file_exists(_numbered(beside, number)):
		number += 1
	return _numbered(beside, number)


static func _numbered(path: String, number: int) -> String:
	return "%s_%d.%s" % [path.get_basename(), number, path.get_extension()]
