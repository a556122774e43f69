@tool
extends "mode.gd"
## A click on a point removes it.

var _hovered := -1


func enter() -> void:
	# Deleting the selected point would otherwise end the mode.
	select_only(spline)


func move(pointer: Pointer) -> void:
	_hovered = pointer.point_of(spline)


func press(pointer: Pointer) -> bool:
	move(pointer)
	if _hovered >= 0:
		Edits.remove(spline, _hovered)
		_hovered = -1
	return true


func draw(ink: Ink) -> void:
	ink.dot(ink.project(position_of(_hovered)), Ink.DANGER)


func hint() -> String:
	return "Click a point to delete it.  Esc or right-click ends."
