@tool
extends "mode.gd"
## Selects and drags points, and drags handles. Other clicks are left to the editor.

const Handle := preload("../handle.gd")
const Handles := preload("../handles.gd")
const LiveEdit := preload("../live_edit.gd")

## A press that wanders by fewer pixels than this is a click.
const DRAG_THRESHOLD := 4.0

var _hovered_point := -1
var _hovered_handle := -1

var _pressed: Pointer
## The handle being dragged, as it was when pressed. Null when a point is.
var _handle: Handle
var _start: Vector3
var _edit: LiveEdit


func move(pointer: Pointer) -> void:
	if _pressed == null:
		_hover(pointer)
	elif _edit != null or pointer.screen.distance_to(_pressed.screen) >= DRAG_THRESHOLD:
		if _handle != null:
			_drag_handle(pointer)
		else:
			_drag_point(pointer)


func press(pointer: Pointer) -> bool:
	_hover(pointer)
	_handle = null
	if _hovered_handle >= 0:
		_handle = Handles.of(spline, selected)[_hovered_handle]
	elif _hovered_point < 0:
		return false
	elif Points.uses_array(spline):
		selected = _hovered_point
	elif pointer.shift:
		_toggle_selection(Points.nodes(spline)[_hovered_point])
		return true
	else:
		selected = _hovered_point
		select_only(Points.nodes(spline)[selected])
	if _handle == null and _is_locked(selected):
		return true
	_pressed = pointer
	_start = position_of(selected)
	return true


func release() -> void:
	if _edit != null:
		_edit.commit("Move Spline Point" if _handle == null else "Set " + _handle.label)
	_edit = null
	_pressed = null


func cancel() -> void:
	if _edit != null:
		_edit.cancel()
	_edit = null
	_pressed = null


func draw(ink: Ink) -> void:
	var handles := Handles.of(spline, selected)
	for index in handles.size():
		var at := handles[index].on_screen(ink.camera)
		ink.line(ink.project(handles[index].root), at, Ink.KNOB)
		ink.knob(at, Color.WHITE if index == _hovered_handle else Ink.KNOB)
		if index == _hovered_handle:
			ink.label(at, handles[index].describe())
	if _hovered_point >= 0:
		ink.dot(ink.project(position_of(_hovered_point)), Color.WHITE)
	ink.dot(ink.project(position_of(selected)), Ink.ACTIVE)


func hint() -> String:
	if _edit == null:
		return ""
	var lift := "Shift moves up and down.  " if _handle == null else ""
	return lift + "Ctrl toggles snapping.  Esc or right-click cancels."


func _hover(pointer: Pointer) -> void:
	_hovered_point = pointer.point_of(spline)
	_hovered_handle = -1
	var least := Pointer.reach()
	if _hovered_point >= 0:
		least = pointer.pixels_to(position_of(_hovered_point))
	var handles := Handles.of(spline, selected)
	for index in handles.size():
		var pixels := handles[index].on_screen(pointer.camera).distance_to(pointer.screen)
		if pixels < least:
			least = pixels
			_hovered_handle = index
			_hovered_point = -1


func _drag_handle(pointer: Pointer) -> void:
	if _edit == null:
		_edit = LiveEdit.new(spline, _handle.index, _handle.property)
	var from := _pressed.along(_handle.tip, _handle.travel)
	var value := _handle.value + pointer.along(_handle.tip, _handle.travel) - from
	_edit.show(
		maxf(snappedf(value, _handle.step if pointer.grid > 0.0 else 0.001), _handle.minimum)
	)


func _drag_point(pointer: Pointer) -> void:
	if _edit == null:
		_edit = LiveEdit.new(spline, selected, &"position")
	if pointer.shift != _pressed.shift:
		_start = position_of(selected)
		_pressed = pointer
	var position := (
		pointer.on_line(_start, Vector3.UP) if pointer.shift else pointer.on_plane(_start)
	)
	if position.is_finite():
		_edit.show(spline.to_local(position))


func _is_locked(index: int) -> bool:
	var node := spline if Points.uses_array(spline) else Points.nodes(spline)[index]
	return node.has_meta(&"_edit_lock_")


func _toggle_selection(node: Node3D) -> void:
	var selection := EditorInterface.get_selection()
	if node in selection.get_selected_nodes():
		selection.remove_node(node)
	else:
		selection.remove_node(spline)
		selection.add_node(node)
