@tool
extends RefCounted
## Converts a Path3D or CSGPolygon3D to a spline as one undo step, and keeps the original.

const Copies := preload("../style/copies.gd")
const FromCsg := preload("from_csg.gd")
const Presets := preload("../presets.gd")
const Spline := preload("../spline.gd")


## Returns null if the polygon cannot be converted.
static func convert_csg(csg: CSGPolygon3D) -> MeshSpline:
	if not FromCsg.why_cannot_convert(csg).is_empty():
		return null
	var spline := FromCsg.spline_for(csg)
	var undo := _begin_adding(spline, csg.get_parent(), csg)
	undo.add_do_method(csg.get_parent(), "move_child", spline, csg.get_index() + 1)
	var switched_off := {use_collision = false, visible = false}
	if csg.get_children().any(_may_show):
		# Hiding the polygon would hide the user's nodes under it.
		switched_off = {use_collision = false, layers = 0}
	for property: String in switched_off:
		undo.add_do_property(csg, property, switched_off[property])
		undo.add_undo_property(csg, property, csg.get(property))
	undo.commit_action()
	return spline


static func path_to_pipe(path: Path3D) -> PipeSpline:
	return _follow(path, PipeSpline.new())


static func path_to_mesh_spline(path: Path3D) -> MeshSpline:
	var spline := MeshSpline.new()
	spline.style = Copies.copy_if_preset(Presets.get_preset("styles/road.tres"))
	return _follow(path, spline)


static func _follow(path: Path3D, spline: MeshInstance3D) -> MeshInstance3D:
	spline.name = spline.get_class()
	Spline.set_source_path(spline, path)
	_begin_adding(spline, path, path).commit_action()
	return spline


static func _begin_adding(spline: Node3D, parent: Node, source: Node) -> EditorUndoRedoManager:
	var undo := EditorInterface.get_editor_undo_redo()
	var selection := EditorInterface.get_selection()
	undo.create_action("Convert to %s" % spline.get_class(), UndoRedo.MERGE_DISABLE, source)
	undo.add_do_method(parent, "add_child", spline, true)
	for node: Node in [spline] + spline.get_children():
		undo.add_do_method(node, "set_owner", EditorInterface.get_edited_scene_root())
	undo.add_do_reference(spline)
	undo.add_do_method(selection, "clear")
	undo.add_do_method(selection, "add_node", spline)
	undo.add_undo_method(selection, "clear")
	undo.add_undo_method(selection, "add_node", source)
	undo.add_undo_method(parent, "remove_child", spline)
	return undo


## Whether a child of the polygon may draw something. A Path3D with no children does not.
static func _may_show(node: Node) -> bool:
	return node.owner != null and not (node is Path3D and node.get_child_count() == 0)
