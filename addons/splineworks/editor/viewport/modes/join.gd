@tool
extends "mode.gd"
## A click on another spline joins it to this one, by their nearest ends.

const Reshaping := preload("../../edits/reshaping.gd")
const Target := preload("../target.gd")
const Targets := preload("../targets.gd")

var _targets: Targets
var _target: Target
var _is_pressed := false


func follow_scene() -> void:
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


func draw(ink: Ink) -> void:
	if _target == null or not _target.spline.is_inside_tree():
		return
	var ends := Reshaping.nearest_ends(spline, _target.spline)
	var objection := Reshaping.objection(spline, _target.spline, ends)
	if objection.is_empty():
		var from := Reshaping.end_position(spline, ends.own)
		var to := Reshaping.end_position(_target.spline, ends.other)
		ink.new_leg(from, to)
		ink.ring(ink.project(from), Ink.KNOB)
		ink.ring(ink.project(to), Ink.KNOB)
	var text := "Join " + _target.spline.name if objection.is_empty() else objection
	ink.label(ink.project(_target.position), text)


func hint() -> String:
	return "Click the spline to join." + HOW_TO_END
