@tool
extends Node
## Gives a new spline a first shape, where the user is looking, for the first click to replace.

const Branching := preload("branching.gd")
const FillActions := preload("../fill/actions.gd")
const Junctions := preload("../edits/junctions.gd")
const Looks := preload("../style/looks.gd")
const Points := preload("../edits/points.gd")
const Presets := preload("../presets.gd")
const SceneSelection := preload("../scene_selection.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")
const Surfaces := preload("surfaces.gd")

const PIPE: PackedVector3Array = [Vector3.ZERO, Vector3(2, 0, 0), Vector3(2, 0, -2)]
const CURVE: PackedVector3Array = [Vector3.ZERO, Vector3(2, 0, -8), Vector3(8, 0, -14)]
## A wider spline needs a larger curve.
const CURVE_WIDTH := 7.0
## How far ahead a spline starts when the view has nothing in its middle.
const REACH := 10.0

## The points that each new spline was given, by its id.
static var _given: Dictionary[int, PackedVector3Array] = {}


func _ready() -> void:
	# Only the Scene dock can tell a created node from one that is loaded, pasted or scripted.
	for dock in EditorInterface.get_base_control().find_children("*", "SceneTreeDock", true, false):
		if dock.has_signal(&"node_created"):
			dock.connect(&"node_created", _on_node_created)


## Adds and selects a spline in one of the palette's looks, as one undo step.
static func create(look: String) -> void:
	var spline := Looks.spline(look)
	var parent := _parent_for_new()
	var step := Step.new()
	step.watch_children(parent)
	parent.add_child(spline, true)
	spline.owner = EditorInterface.get_edited_scene_root()
	spline.global_transform = Transform3D(Basis.IDENTITY, _place_in_view(spline))
	_give(spline, _shape_for(spline))
	SceneSelection.select([spline])
	step.commit("Create " + spline.get_class())


static func is_untouched(spline: Node3D) -> bool:
	var nodes := Spline.nodes(spline)
	if spline.get_instance_id() not in _given:
		return false
	var is_as_given := _given[spline.get_instance_id()] == Spline.positions(spline)
	return (
		is_as_given and nodes.size() == spline.get_child_count() and not nodes.any(Points.is_in_use)
	)


## Takes the starter points away. A free spline's pivot goes to a global position.
static func clear(spline: Node3D, pivot: Vector3) -> void:
	for point in Spline.nodes(spline):
		spline.remove_child(point)
	if not Junctions.has_joint(spline) and spline != EditorInterface.get_edited_scene_root():
		spline.global_position = pivot


# The dock's undo step takes the spline away and brings it back whole, so this needs none.
func _on_node_created(node: Node) -> void:
	if node is PipeFill:
		FillActions.start(node)
	if not Spline.is_spline(node) or Spline.count(node) > 0:
		return
	var spline: Node3D = node
	if spline is MeshSpline and (spline as MeshSpline).style == null:
		(spline as MeshSpline).style = Looks.style(
			Presets.addon_folder() + "presets/styles/road.tres"
		)
	var positions := _shape_for(spline)
	var host_point := Junctions.host_point(spline, 0)
	if host_point != null:
		positions = [spline.to_local(Branching.first_point(host_point, spline))]
	elif spline.owner != null and not _is_near_middle(spline.global_position):
		spline.global_position = _place_in_view(spline)
	_give(spline, positions)
	for point in spline.get_children():
		# A redo gives only the spline its owner back.
		point.tree_entered.connect(_adopt.bind(point))


static func _shape_for(spline: Node3D) -> PackedVector3Array:
	if spline is PipeSpline:
		return PIPE
	var size := maxf(1.0, (spline as MeshSpline).width / CURVE_WIDTH)
	return Transform3D.IDENTITY.scaled(Vector3.ONE * size) * CURVE


static func _give(spline: Node3D, positions: PackedVector3Array) -> void:
	for position in positions:
		Spline.append_node(spline, position)
	_given[spline.get_instance_id()] = positions


## Beside the selected spline, or in the selected group. Anything else may be scaled, or scenery.
static func _parent_for_new() -> Node:
	var root := EditorInterface.get_edited_scene_root()
	var nodes := EditorInterface.get_selection().get_selected_nodes()
	var node: Node = nodes[0] if nodes.size() == 1 else root
	while node != root:
		var is_group := node.get_class() in ["Node3D", "SplineManager", "SplineNetwork"]
		is_group = is_group and Spline.of(node) == null
		if is_group and node.owner == root and node.scene_file_path.is_empty():
			break
		node = node.get_parent()
	return node


static func _camera() -> Camera3D:
	return EditorInterface.get_editor_viewport_3d().get_camera_3d()


static func _is_near_middle(position: Vector3) -> bool:
	var view := _camera().get_viewport().get_visible_rect()
	if not _camera().is_position_in_frustum(position):
		return false
	return _camera().unproject_position(position).distance_to(view.get_center()) < view.size.y / 4.0


static func _place_in_view(spline: Node3D) -> Vector3:
	var from := _camera().global_position
	var forward := -_camera().global_basis.z
	var surfaces := Surfaces.new(spline)
	var hit := surfaces.cast(from, from + forward * _camera().far)
	if not hit.is_empty():
		return surfaces.resting(hit.position, hit.normal)
	var level: Variant = Plane.PLANE_XZ.intersects_segment(from, from + forward * REACH * 20.0)
	return level if level != null else from + forward * REACH


static func _adopt(point: Node) -> void:
	var root := EditorInterface.get_edited_scene_root()
	if point.owner == null and root != null and root.is_ancestor_of(point):
		point.owner = root
