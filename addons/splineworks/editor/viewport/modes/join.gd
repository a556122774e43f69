@tool
extends "mode.gd"
## A click on another spline joins it to this one, by their nearest ends.

const Reshaping := preload("../../edits/reshaping.gd")
const Target := preload("../target.gd")
const Targets := preload("../targets.gd")

var _targets: Targets
var _target: Target
var _is_pressed := false


func on_scene_changed() -> void:
	_targets = null
	_target = null


func move(pointer: Pointer) -> void:
	if _targets == null:
		_targets = Targets.new(spline)
	_target = _targets.under(pointer, true)


func press(_pointer: Pointer) -> bool:
	_is_pressed = true
	return true


func release(pointer: Pointer) -> void:
	move(pointer)
	if _is_pressed and _target != null and Actions.join(spline, _target.spline):
		ended.emit(&"select", PackedInt32Array())
	_is_pressed = false


func draw(painter: OverlayPainter) -> void:
	if _target == null or not _target.spline.is_inside_tree():
		return
	var ends := Reshaping.nearest_ends(spline, _target.spline)
	var problem := Reshaping.why_cannot_join(spline, _target.spline, ends)
	if problem.is_empty():
		var from := Reshaping.end_position(spline, ends.own)
		var to := Reshaping.end_position(_target.spline, ends.other)
		painter.new_leg(from, to)
		painter.ring(painter.project(from), OverlayPainter.KNOB)
		painter.ring(painter.project(to), OverlayPainter.KNOB)
	var text := "Join " + _target.spline.name if problem.is_empty() else problem
	painter.label(painter.project(_target.position), text)


func hint() -> String:
	return "Click the spline to join." + HOW_TO_END
