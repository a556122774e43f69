@tool
extends EditorNode3DGizmoPlugin
## Gives splines and networks their gizmos, and makes plain points selectable by a click or a box.

const Gizmo := preload("gizmo.gd")
const LanesGizmo := preload("../network/lanes_gizmo.gd")
const Look := preload("gizmo_look.gd")
const Spline := preload("../spline.gd")

## In metres. The editor picks a gizmo by its segments, so a plain point gets a tiny one.
const PICK_HALF_LENGTH := 0.01

var _look := Look.new()
var _highlighted: Node3D
var _showing_lanes: Node3D


func _get_gizmo_name() -> String:
	return "Splineworks"


func _create_gizmo(node: Node3D) -> EditorNode3DGizmo:
	if node is SplineNetwork:
		var lanes := LanesGizmo.new()
		lanes.material = _look.lanes
		lanes.is_shown = is_same(node, _showing_lanes)
		(node as SplineNetwork).rebuilt.connect(lanes.on_rebuilt)
		return lanes
	if not Spline.is_spline(node):
		return EditorNode3DGizmo.new() if _is_plain_point(node) else null
	var gizmo := Gizmo.new()
	gizmo.look = _look
	gizmo.is_highlighted = is_same(node, _highlighted)
	Spline.rebuilt(node).connect(gizmo.on_rebuilt)
	return gizmo


# Called only for plain points. It draws nothing, since their spline's gizmo draws them.
func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	gizmo.add_collision_segments([Vector3.DOWN * PICK_HALF_LENGTH, Vector3.UP * PICK_HALF_LENGTH])


## Shows the path and points of one spline, or with null of none.
func highlight(spline: Node3D) -> void:
	for node: Variant in [_highlighted, spline]:
		if not is_instance_valid(node):
			continue
		for gizmo: Node3DGizmo in (node as Node3D).get_gizmos():
			if gizmo is Gizmo:
				(gizmo as Gizmo).is_highlighted = node == spline
				(gizmo as Gizmo)._redraw()
	_highlighted = spline


## Shows the lanes of one network, or with null of none.
func show_lanes(network: SplineNetwork) -> void:
	for node: Variant in [_showing_lanes, network]:
		if not is_instance_valid(node):
			continue
		for gizmo: Node3DGizmo in (node as Node3D).get_gizmos():
			if gizmo is LanesGizmo:
				(gizmo as LanesGizmo).is_shown = node == network
	_showing_lanes = network


## The editor creates gizmos only as nodes enter the tree, so those already in it must ask again.
func recreate_gizmos() -> void:
	var root := EditorInterface.get_edited_scene_root()
	if root == null:
		return
	for node: Node in [root] + root.find_children("*", "Node3D"):
		if Spline.is_bakeable(node) or node is PipeFill or _is_plain_point(node):
			(node as Node3D).clear_gizmos()
			(node as Node3D).update_gizmos()


static func _is_plain_point(node: Node) -> bool:
	return node.get_class() == "Node3D" and Spline.is_spline(node.get_parent())
