@tool
extends Node
## Gives a spline from the Create Node dialog a first shape.

const Branching := preload("branching.gd")
const Edits := preload("edits.gd")
const Junctions := preload("junctions.gd")
const Points := preload("points.gd")

const PIPE: Array[Vector3] = [Vector3.ZERO, Vector3(2, 0, 0), Vector3(2, 0, -2)]
const CURVE: Array[Vector3] = [Vector3.ZERO, Vector3(2, 0, -8), Vector3(8, 0, -14)]
const STYLE := "../../presets/styles/road.tres"


func _ready() -> void:
	# Only the Scene dock can tell a created node from one that is loaded, pasted or scripted.
	for dock in EditorInterface.get_base_control().find_children("*", "SceneTreeDock", true, false):
		if dock.has_signal(&"node_created"):
			dock.connect(&"node_created", _on_node_created)


# The dock's undo step takes the spline away and brings it back whole, so this needs none.
func _on_node_created(node: Node) -> void:
	if not Points.is_spline(node) or not Points.positions(node).is_empty():
		return
	if node is MeshSpline and node.style == null:
		node.style = _copy_of_style()
	var positions := PIPE if node is PipeSpline else CURVE
	var host_point := Junctions.host_point(node, 0)
	if host_point != null:
		positions = [node.to_local(Branching.first_point(host_point, node))]
	for index in positions.size():
		var point := Edits.new_point(positions[index], index + 1)
		# A redo gives only the spline its owner back.
		point.tree_entered.connect(_adopt.bind(point))
		node.add_child(point, true)


func _copy_of_style() -> SplineStyle:
	var folder: String = get_script().resource_path.get_base_dir()
	var preset: SplineStyle = load(folder.path_join(STYLE).simplify_path())
	var layers: Array[Resource] = []
	for layer in preset.layers:
		layers.append(layer.duplicate())
	var style := SplineStyle.new()
	style.layers = layers
	return style


static func _adopt(point: Node) -> void:
	var root := EditorInterface.get_edited_scene_root()
	if point.owner == null and root != null and root.is_ancestor_of(point):
		point.owner = root
