@tool
extends RefCounted
## Tracks a mouse press that was left to the editor, and may become a box selection.

const Pointer := preload("pointer.gd")
const Spline := preload("../spline.gd")

## A box with a shorter diagonal than this was a click.
const MIN_PIXELS := 8.0

var corner: Vector2

## The selected nodes' transforms at the press. If they change, the drag was not a box.
var _transforms := _selected_transforms()


func _init(pressed: Pointer) -> void:
	corner = pressed.screen


## The indices of the points inside the box. Empty if the drag was on the editor's transform gizmo.
func points(spline: Node3D, released: Pointer) -> PackedInt32Array:
	var inside := PackedInt32Array()
	var box := Rect2(corner, Vector2.ZERO).expand(released.screen)
	if box.size.length() < MIN_PIXELS or _transforms != _selected_transforms():
		return inside
	var positions := spline.global_transform * Spline.positions(spline)
	for index in positions.size():
		var is_seen := not released.camera.is_position_behind(positions[index])
		if is_seen and box.has_point(released.camera.unproject_position(positions[index])):
			inside.append(index)
	return inside


static func _selected_transforms() -> Array[Transform3D]:
	var transforms: Array[Transform3D] = []
	for node in EditorInterface.get_selection().get_selected_nodes():
		if node is Node3D:
			transforms.append((node as Node3D).transform)
	return transforms
