@tool
extends EditorNode3DGizmo
## Draws a network's lanes, with arrows.

var material: Material
var is_shown := false:
	set(value):
		if value != is_shown:
			is_shown = value
			_redraw()


func _redraw() -> void:
	clear()
	var network := get_node_3d() as SplineNetwork
	if not is_shown or network == null:
		return
	var lines := network._get_lane_lines()
	if not lines.is_empty():
		add_lines(lines, material)


func on_rebuilt() -> void:
	if is_shown:
		_redraw()
