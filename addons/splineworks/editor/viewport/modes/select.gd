@tool
extends "mode.gd"
## Selects and drags points, and drags handles. Other clicks are left to the editor.

const Box := preload("../box.gd")
const Handle := preload("../handle.gd")
const Handles := preload("../handles.gd")
const PointDrag := preload("../point_drag.gd")

## A press that wanders by fewer pixels than this is a click.
const DRAG_THRESHOLD := 4.0

var _hovered_point := -1
var _hovered_handle := -1

## The mouse when it was pressed on a point or a handle, or null.
var _pressed: Pointer
## The handle that is held, as it was when pressed, and the step that its drag makes.
var _handle: Handle
var _step: Step
var _drag: PointDrag
var _box: Box


func enter() -> void:
	pass


func move(pointer: Pointer) -> void:
	if _pressed == null:
		_hover(pointer)
		return
	if _step == null and _drag == null:
		if pointer.screen.distance_to(_pressed.screen) < DRAG_THRESHOLD:
			return
		_begin_drag()
	if _step != null:
		_handle.drag(_step, spline, _pressed, pointer)
	elif _drag != null:
		_drag.move(pointer)


# The selection changes only on release, since that can change the editor's layout.
func press(pointer: Pointer) -> bool:
	_hover(pointer)
	var is_taken := _hovered_handle >= 0 or _hovered_point >= 0
	_handle = _handles()[_hovered_handle] if _hovered_handle >= 0 else null
	_pressed = pointer if is_taken else null
	_box = Box.new(pointer) if not is_taken else null
	return is_taken


func release(pointer: Pointer) -> void:
	if _step != null:
		_step.commit("Set " + _handle.label)
	elif _drag != null:
		var moved := _held_points()
		selection.choose(moved if _drag.commit() else PackedInt32Array())
	elif _pressed != null and _handle == null and _pressed.shift:
		selection.toggle(_hovered_point)
	elif _pressed != null and _handle == null:
		selection.choose([_hovered_point])
	elif _box != null:
		_select_box(pointer)
	_clear_drag()


func cancel() -> void:
	if _step != null:
		_step.cancel()
	if _drag != null:
		_drag.cancel()
	_clear_drag()


func on_scene_changed() -> void:
	if _pressed == null:
		_hovered_point = -1
		_hovered_handle = -1


func draw(painter: OverlayPainter) -> void:
	var handles := _handles()
	for index in handles.size():
		handles[index].draw(
			painter, Color.WHITE if index == _hovered_handle else OverlayPainter.KNOB
		)
	painter.dot(painter.project(position_of(_hovered_point)), Color.WHITE)
	var positions := spline.global_transform * Spline.positions(spline)
	var active := _held_points() if _drag != null else selection.indices
	for index in active:
		if index < positions.size():
			painter.dot(painter.project(positions[index]), OverlayPainter.ACTIVE)
	if _hovered_handle >= 0 and _hovered_handle < handles.size():
		var hovered := handles[_hovered_handle]
		painter.label(hovered.on_screen(painter.camera), hovered.describe())
	if _drag != null:
		_drag.draw(painter)


func hint() -> String:
	if _step == null and _drag == null:
		return ""
	var text := "Ctrl toggles the grid.  Esc cancels."
	# A tangent has no line of travel, and so moves freely like a point.
	if _drag != null or _handle.travel == Vector3.ZERO:
		return "Shift moves up and down.  " + text
	return text


func _handles() -> Array[Handle]:
	if selection.indices.size() > 1:
		return []
	return Handles.of(spline, selected, options.tangents)


func _hover(pointer: Pointer) -> void:
	_hovered_point = pointer.point_of(spline)
	_hovered_handle = -1
	var min_distance := Pointer.pick_radius()
	if _hovered_point >= 0:
		min_distance = pointer.pixels_to(position_of(_hovered_point))
	var handles := _handles()
	for index in handles.size():
		var pixels := handles[index].on_screen(pointer.camera).distance_to(pointer.screen)
		if pixels < min_distance:
			min_distance = pixels
			_hovered_handle = index
			_hovered_point = -1


## The points that a drag moves: the whole selection if the hovered point is in it, or else that
## one.
func _held_points() -> PackedInt32Array:
	return selection.indices if _hovered_point in selection.indices else [_hovered_point]


func _begin_drag() -> void:
	if _handle != null:
		_step = Step.new(spline)
		return
	var indices := selection.unlocked(_held_points())
	if _hovered_point in indices:
		_drag = PointDrag.new(spline, indices, _hovered_point, _pressed, options)


## Selects the points in the box. Deferred, so that it overrides the editor's own box selection.
func _select_box(pointer: Pointer) -> void:
	var points := _box.points(spline, pointer)
	if points.is_empty():
		if pointer.screen == _box.corner and not pointer.shift and Spline.uses_array(spline):
			selection.indices = []
		return
	if pointer.shift:
		for index in selection.indices:
			if index not in points:
				points.append(index)
	SceneSelection.select.call_deferred([spline])
	ended.emit(&"select", points)


func _clear_drag() -> void:
	_pressed = null
	_step = null
	_drag = null
	_box = null
