@tool
extends RefCounted
## Prepares the points that this scene adds to a spline of another scene for changes in that scene.

const EditedScene := preload("../edited_scene.gd")
const Spline := preload("../spline.gd")

## Metadata by which the library keeps such a point in its place.
const FOLLOWS := &"_splineworks_follows"


## `before` are the children that `parent` had before the edit.
static func mark(parent: Node, before: Array) -> void:
	if not Spline.is_spline(parent) or not parent.is_inside_tree() or before.is_empty():
		return
	var old := {}
	for child: Node in before:
		old[child] = true
	var added := parent.get_children().filter(
		func(child: Node) -> bool: return child is SplinePoint and child not in old
	)
	if added.is_empty() or not [before[0], before[-1]].any(_shows_other_scene.bind(parent)):
		return
	var scene := EditedScene.root().scene_file_path.get_file().get_basename().to_pascal_case()
	for point: Node in added:
		if not point.has_meta(FOLLOWS):
			point.set_meta(FOLLOWS, true)
			# The other scene would give its next point the same name.
			point.name = "%s_%s" % [point.name, scene if scene else "Added"]


static func _shows_other_scene(child: Node, parent: Node) -> bool:
	return child.has_meta(FOLLOWS) or EditedScene.source_of(parent, child.name, child.owner) != ""
