@tool
extends RefCounted
## A press that was left to the editor, and may turn out to be its selection box.

const Pointer := preload("pointer.gd")
const Spline := preload("../spline.gd")

## Anything smaller was a click.
const LEAST_PIXELS := 8.0

var corner: Vector2

var _transforms := _of_selection()


func _init(pressed: Pointer) -> void:
	corner = pressed.screen


## The points inside it. There are none if the drag was of the editor's own move or rotate handles.
func points(spline: Node3D, released: Pointer) -> PackedInt32Array:
	var inside := PackedInt32Array()
	var box := Rect2(corner, Vector2.ZERO).expand(released.screen)
	if box.size.length() < LEAST_PIXELS or _transforms != _of_selection():
		return inside
	var positions := spline.global_transform * Spline.positions(spline)
	for index in positions.size():
		var is_seen := not released.camera.is_position_behind(positions[index])
		if is_seen and box.has_point(released.camera.unproject_position(positions[index])):
			inside.append(index)
	return inside


static func _of_selection() -> Array[Transform3D]:
	var transforms: Array[Transform3D] = []
	for node in EditorInterface.get_selection().get_selected_nodes():
		if node is Node3D:
			transforms.append((node as Node3D).transform)
	return transforms
