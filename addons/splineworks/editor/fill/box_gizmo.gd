@tool
extends EditorNode3DGizmoPlugin
## Draws a PipeFill's box, with a handle on each side. Dragging one leaves the others in place.

const OverlayPainter := preload("../viewport/overlay_painter.gd")

const SIDES: PackedVector3Array = [
	Vector3.RIGHT, Vector3.LEFT, Vector3.UP, Vector3.DOWN, Vector3.BACK, Vector3.FORWARD
]
## The step of a dragged size, and the smallest size, in metres.
const SNAP := 0.05
## The length, in metres, of the segments that stand for the mouse's ray and a handle's axis.
const FAR := 4096.0


func _init() -> void:
	create_material("box", OverlayPainter.PATH)
	create_handle_material("handles")


func _get_gizmo_name() -> String:
	return "PipeFill"


func _has_gizmo(node: Node3D) -> bool:
	return node is PipeFill


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	var size := (gizmo.get_node_3d() as PipeFill).size
	var box := AABB(-size / 2, size)
	var lines := PackedVector3Array()
	# A corner's index has one bit for each axis, so an edge joins indices that differ in one bit.
	for corner in 8:
		for bit: int in [1, 2, 4]:
			if corner & bit == 0:
				lines.append_array([box.get_endpoint(corner), box.get_endpoint(corner | bit)])
	gizmo.add_lines(lines, get_material("box", gizmo))
	gizmo.add_collision_segments(lines)
	var handles := Transform3D.IDENTITY.scaled(size / 2) * SIDES
	gizmo.add_handles(handles, get_material("handles", gizmo), [])


func _get_handle_name(_gizmo: EditorNode3DGizmo, _side: int, _secondary: bool) -> String:
	return "Size"


func _get_handle_value(gizmo: EditorNode3DGizmo, _side: int, _secondary: bool) -> Variant:
	var fill := gizmo.get_node_3d() as PipeFill
	return AABB(fill.position, fill.size)


func _set_handle(
	gizmo: EditorNode3DGizmo, side: int, _secondary: bool, camera: Camera3D, at: Vector2
) -> void:
	var fill := gizmo.get_node_3d() as PipeFill
	var ray_origin := camera.project_ray_origin(at)
	var far := ray_origin + camera.project_ray_normal(at) * FAR
	var direction := SIDES[side]
	var nearest := Geometry3D.get_closest_points_between_segments(
		-direction * FAR, direction * FAR, fill.to_local(ray_origin), fill.to_local(far)
	)
	var length := fill.size.dot(direction.abs())
	var growth := maxf(snappedf(nearest[0].dot(direction) + length / 2, SNAP), SNAP) - length
	fill.size += direction.abs() * growth
	fill.position += fill.basis * direction * growth / 2


func _commit_handle(
	gizmo: EditorNode3DGizmo, _side: int, _secondary: bool, restore: Variant, cancel: bool
) -> void:
	var fill := gizmo.get_node_3d() as PipeFill
	var before: AABB = restore
	if cancel:
		fill.position = before.position
		fill.size = before.size
		return
	var history := EditorInterface.get_editor_undo_redo()
	history.create_action("Resize PipeFill", UndoRedo.MERGE_DISABLE, fill)
	history.add_do_property(fill, &"position", fill.position)
	history.add_do_property(fill, &"size", fill.size)
	history.add_undo_property(fill, &"position", before.position)
	history.add_undo_property(fill, &"size", before.size)
	history.commit_action(false)
