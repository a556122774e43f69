@tool
extends "mode.gd"
## The base of the modes that act once, at a place on the spline's own path.

const Target := preload("../target.gd")

var _label := ""
var _target: Target
var _is_pressed := false


func move(pointer: Pointer) -> void:
	var point := pointer.point_of(spline)
	var lines := spline.global_transform * Spline.centre_lines(spline)
	var place := position_of(point)
	if point < 0:
		place = pointer.on_lines(lines, Target.outer_radius(spline, true))
	_target = null
	if place.is_finite() and not lines.is_empty():
		_target = Target.new(spline, place, pointer)


func press(_pointer: Pointer) -> bool:
	_is_pressed = true
	return true


func release(pointer: Pointer) -> void:
	move(pointer)
	if _is_pressed and _target != null:
		_act()
	_is_pressed = false


func draw(painter: OverlayPainter) -> void:
	if _target != null:
		painter.ring(painter.project(_target.position), OverlayPainter.KNOB)
		painter.label(painter.project(_target.position), _label)


## Override this to act on `_target`.
func _act() -> void:
	pass
