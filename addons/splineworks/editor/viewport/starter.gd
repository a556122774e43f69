@tool
extends Node
## Gives a new spline placeholder points where the user is looking, which the first click replaces.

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
const LOOP: PackedVector3Array = [
	Vector3.ZERO, Vector3(0, 0, -6), Vector3(8, 0, -6), Vector3(8, 0, 0)
]
## The widest spline that `CURVE` suits, in metres. It is scaled up for wider ones.
const CURVE_WIDTH := 7.0
## How many metres ahead of the camera a spline starts when there is nothing in the middle of the
## view.
const FALLBACK_DISTANCE := 10.0
## In metres. A spline starts on the ground plane only if the view meets that within this distance.
const GROUND_PLANE_REACH := 200.0
## A position is near the middle of the view within this fraction of the view's height.
const MIDDLE_FRACTION := 0.25

## The placeholder points that each new spline was given, by its instance id.
static var _placeholders: Dictionary[int, PackedVector3Array] = {}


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
	_add_placeholders(spline, _shape_for(spline))
	SceneSelection.select([spline])
	step.commit("Create " + spline.get_class())


## Whether the spline still has only its placeholder points, unchanged.
static func is_untouched(spline: Node3D) -> bool:
	var id := spline.get_instance_id()
	if id not in _placeholders or _placeholders[id] != Spline.positions(spline):
		return false
	var nodes := Spline.nodes(spline)
	return nodes.size() == spline.get_child_count() and not nodes.any(Points.is_in_use)


## Removes the placeholder points, and moves a spline with no junction to the global position
## `pivot`.
static func clear(spline: Node3D, pivot: Vector3) -> void:
	for point in Spline.nodes(spline):
		spline.remove_child(point)
	if not Junctions.has_junction(spline) and spline != EditorInterface.get_edited_scene_root():
		spline.global_position = pivot


# Needs no undo step: the Scene dock's own step removes and restores the whole spline.
func _on_node_created(node: Node) -> void:
	if node is PipeFill:
		FillActions.set_defaults(node)
	if not Spline.is_spline(node) or Spline.count(node) > 0:
		return
	var spline: Node3D = node
	if spline is MeshSpline and (spline as MeshSpline).style == null:
		(spline as MeshSpline).style = Looks.style(
			Presets.addon_folder() + "presets/styles/road.tres"
		)
	var positions := _shape_for(spline)
	var host_point := Junctions.host_point(spline, Spline.START)
	if host_point != null:
		positions = [spline.to_local(Branching.first_point(host_point, spline))]
	elif spline.owner != null and not _is_near_middle(spline.global_position):
		spline.global_position = _place_in_view(spline)
	_add_placeholders(spline, positions)
	for point in spline.get_children():
		# A redo gives only the spline its owner back.
		point.tree_entered.connect(_restore_owner.bind(point))


static func _shape_for(spline: Node3D) -> PackedVector3Array:
	if spline is PipeSpline:
		return PIPE
	if (spline as MeshSpline).closed:
		return LOOP
	var size := maxf(1.0, (spline as MeshSpline).width / CURVE_WIDTH)
	return Transform3D.IDENTITY.scaled(Vector3.ONE * size) * CURVE


static func _add_placeholders(spline: Node3D, positions: PackedVector3Array) -> void:
	for position in positions:
		Spline.append_node(spline, position)
	_placeholders[spline.get_instance_id()] = positions


## The nearest grouping node at or above the selection, or else the root. Any other node may be
## scaled, or be scenery.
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
	var pixels := _camera().unproject_position(position).distance_to(view.get_center())
	return pixels < view.size.y * MIDDLE_FRACTION


static func _place_in_view(spline: Node3D) -> Vector3:
	var from := _camera().global_position
	var forward := -_camera().global_basis.z
	var surfaces := Surfaces.new(spline)
	var hit := surfaces.cast(from, from + forward * _camera().far)
	if hit != null:
		return surfaces.resting(hit.position, hit.normal)
	var level: Variant = Plane.PLANE_XZ.intersects_segment(
		from, from + forward * GROUND_PLANE_REACH
	)
	return level if level != null else from + forward * FALLBACK_DISTANCE


static func _restore_owner(point: Node) -> void:
	var root := EditorInterface.get_edited_scene_root()
	if point.owner == null and root != null and root.is_ancestor_of(point):
		point.owner = root
