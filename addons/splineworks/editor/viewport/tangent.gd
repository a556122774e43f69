@tool
extends "handle.gd"
## A knob that sets one of a point's two Bezier handles.
##
## Unless the point is sharp, the other handle is kept opposite.

const PROPERTIES: Array[StringName] = [&"handle_in", &"handle_out"]

## The global offset from the point to its other handle.
var opposite: Vector3
var is_automatic := false


func describe() -> String:
	return label + (", automatic" if is_automatic else " %.2f m" % root.distance_to(tip))


func draw(painter: OverlayPainter, color: Color) -> void:
	var at := on_screen(painter.camera)
	painter.line(painter.project(root), at, OverlayPainter.TANGENT, 1.0 if is_automatic else 2.0)
	painter.diamond(at, OverlayPainter.TANGENT if color == OverlayPainter.KNOB else color)


func drag(step: Step, spline: Node3D, pressed: Pointer, pointer: Pointer) -> void:
	var aimed: Pointer = pointer.shifted(pressed.camera.unproject_position(tip) - pressed.screen)
	var place := aimed.on_line(tip, Vector3.UP) if pointer.shift else aimed.on_plane(tip)
	if not place.is_finite() or place.is_equal_approx(root):
		return
	var to_point_space := Spline.point_holder(spline, index).global_basis.inverse()
	Edits.set_override(step, spline, [index], property, to_point_space * (place - root))
	if not Spline.point_value(spline, index, &"sharp") and opposite != Vector3.ZERO:
		var other := PROPERTIES[1 - PROPERTIES.find(property)]
		var mirrored := to_point_space * place.direction_to(root) * opposite.length()
		Edits.set_override(step, spline, [index], other, mirrored)
