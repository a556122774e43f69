@tool
extends "mode.gd"
## A click on a point removes it.

var _hovered := -1


func move(pointer: Pointer) -> void:
	_hovered = pointer.point_of(spline)


func press(pointer: Pointer) -> bool:
	move(pointer)
	if _hovered >= 0:
		Actions.remove(spline, [_hovered])
		_hovered = -1
	return true


func draw(painter: OverlayPainter) -> void:
	painter.dot(painter.project(position_of(_hovered)), OverlayPainter.DANGER)


func hint() -> String:
	return "Click a point to delete it." + HOW_TO_END
