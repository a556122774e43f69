@tool
extends Node
## Follows the selection, and hands the viewport's input to the current mode.

signal spline_changed(spline: Node3D)
## Something that the toolbar shows has changed.
signal state_changed
signal overlay_changed

const Branching := preload("branching.gd")
const Edits := preload("edits.gd")
const Ink := preload("ink.gd")
const Junctions := preload("junctions.gd")
const Mode := preload("modes/mode.gd")
const Pointer := preload("pointer.gd")
const Points := preload("points.gd")

## Each has a toolbar button, with the icon "tool_<key>.svg".
const MODES: Dictionary[StringName, Dictionary] = {
	&"select": {script = preload("modes/select.gd"), tip = "Select and drag points and handles"},
	&"draw": {script = preload("modes/draw.gd"), tip = "Draw: add points at either end"},
	&"insert": {script = preload("modes/insert.gd"), tip = "Insert points on the path"},
	&"delete": {script = preload("modes/delete.gd"), tip = "Delete points"},
	&"route": {script = preload("modes/route.gd"), tip = "Route: find a way between two clicks"},
}
const VIEWPORT_COUNT := 4
## A right button that is held for longer is looking around, not clicking.
const CLICK_MSEC := 300

## The selected spline, or that of the selected points.
var spline: Node3D
var mode_name := &"select"
var mode: Mode
## Why the spline's points cannot be edited. Empty if they can.
var obstacle := ""
var right_angles := false

var _is_pressed := false
var _right_press_msec := 0
var _cameras: Array[Camera3D] = []
var _views: Array = []


func _enter_tree() -> void:
	for index in VIEWPORT_COUNT:
		_cameras.append(EditorInterface.get_editor_viewport_3d(index).get_camera_3d())
	EditorInterface.get_selection().selection_changed.connect(_follow_selection)
	var history := EditorInterface.get_editor_undo_redo()
	history.version_changed.connect(_follow_selection, CONNECT_DEFERRED)
	history.history_changed.connect(_follow_selection, CONNECT_DEFERRED)
	_follow_selection.call_deferred()


func _exit_tree() -> void:
	_use(null)
	_cameras.clear()
	EditorInterface.get_selection().selection_changed.disconnect(_follow_selection)
	var history := EditorInterface.get_editor_undo_redo()
	history.version_changed.disconnect(_follow_selection)
	history.history_changed.disconnect(_follow_selection)


# The editor does not redraw overlays when a camera or the spline moves.
func _process(_delta: float) -> void:
	if not _is_active():
		return
	var views: Array = [spline.global_transform]
	for camera in _cameras:
		views.append_array([camera.global_transform, camera.size, camera.fov, camera.projection])
	if views != _views:
		_views = views
		overlay_changed.emit()


func set_mode(key: StringName) -> void:
	var selected := -1
	if mode != null:
		mode.cancel()
		selected = mode.selected
	_is_pressed = false
	mode_name = key
	mode = null
	if spline != null:
		mode = MODES[key].script.new()
		mode.spline = spline
		mode.selected = selected
		mode.enter()
	_announce()


func toggle_closed() -> void:
	Edits.toggle_closed(spline)


func reverse() -> void:
	Edits.reverse(spline)


## Adds a branch at the selected point, and starts to draw it.
func branch() -> void:
	Mode.select_only(Branching.add(Points.nodes(spline)[mode.selected]))
	_follow_selection()
	set_mode(&"draw")


## Why a toolbar button cannot be used now. Empty if it can.
func objection(key: StringName) -> String:
	if not obstacle.is_empty():
		return obstacle
	if key == &"branch" and Points.uses_array(spline):
		return "A branch starts at a child node, and this pipe has only its Points array."
	if key == &"branch" and mode.selected < 0:
		return "Branch: select the point that it starts at."
	var is_joined := Junctions.is_joined(spline, 0) or Junctions.is_joined(spline, 1)
	if key in [&"close", &"reverse"] and is_joined:
		return "A pipe that joins another cannot be closed or reversed."
	return ""


## Returns whether the event was used.
func take_input(camera: Camera3D, event: InputEvent) -> bool:
	if not _is_active():
		return false
	if event is InputEventKey:
		return event.pressed and _take_key(event.keycode)
	if event is not InputEventMouse:
		return false
	mode.right_angles = right_angles and spline is PipeSpline
	overlay_changed.emit()
	if event is InputEventMouseButton:
		return _take_button(event, Pointer.new(camera, event))
	if event is InputEventMouseMotion and (_is_pressed or event.button_mask == 0):
		mode.move(Pointer.new(camera, event))
	elif event is InputEventMouseMotion and event.relative.length() > 2.0:
		_right_press_msec = 0
	return _is_pressed


func draw_over(overlay: Control) -> void:
	for camera in _cameras:
		if is_instance_valid(spline) and overlay.get_parent().is_ancestor_of(camera):
			var ink := Ink.new(overlay, camera)
			if _is_active():
				mode.draw(ink)
			var hint := mode.hint() if obstacle.is_empty() else obstacle
			if not hint.is_empty():
				ink.hint(hint)


func _is_active() -> bool:
	var is_there := is_instance_valid(spline) and spline.is_inside_tree()
	return is_there and obstacle.is_empty() and spline.is_visible_in_tree()


func _take_key(key: Key) -> bool:
	if key == KEY_ESCAPE and (_is_pressed or mode_name != &"select"):
		set_mode(&"select")
		return true
	# The editor would delete the whole spline, as that is the selected node.
	var is_element := Points.uses_array(spline) and mode.position_of(mode.selected).is_finite()
	if key == KEY_DELETE and is_element and mode_name == &"select" and not _is_pressed:
		Edits.remove(spline, mode.selected)
		mode.selected = -1
		return true
	# An undo in the middle of a drag would pull the point away from under it.
	return _is_pressed and key not in [KEY_CTRL, KEY_META, KEY_SHIFT]


func _take_button(event: InputEventMouseButton, pointer: Pointer) -> bool:
	var was_pressed := _is_pressed
	if event.button_index == MOUSE_BUTTON_LEFT:
		# Alt and the left button orbit in some navigation schemes.
		_is_pressed = event.pressed and not event.alt_pressed and mode.press(pointer)
		if was_pressed and not event.pressed:
			mode.release()
	elif event.button_index == MOUSE_BUTTON_RIGHT:
		var now := Time.get_ticks_msec()
		if was_pressed or (not event.pressed and now - _right_press_msec < CLICK_MSEC):
			set_mode(&"select")
		_right_press_msec = now if event.pressed else 0
	return was_pressed or _is_pressed


func _follow_selection() -> void:
	if not is_inside_tree():
		return
	var nodes := EditorInterface.get_selection().get_selected_nodes()
	var found := Points.spline_of(nodes[0]) if not nodes.is_empty() else null
	for node in nodes:
		if node != found and node.get_parent() != found:
			found = null
	if not is_same(found, spline):
		_use(found)
	if spline != null:
		obstacle = Points.obstacle(spline)
		if not Points.uses_array(spline):
			var is_one := nodes.size() == 1 and nodes[0] is Node3D
			mode.selected = Points.nodes(spline).find(nodes[0]) if is_one else -1
	_announce()


func _use(next: Node3D) -> void:
	if is_instance_valid(spline):
		spline.rebuilt.disconnect(_on_rebuilt)
	if mode != null:
		mode.selected = -1
	spline = next
	obstacle = ""
	if spline != null:
		spline.rebuilt.connect(_on_rebuilt)
	set_mode(&"select")
	spline_changed.emit(spline)


func _announce() -> void:
	state_changed.emit()
	overlay_changed.emit()


func _on_rebuilt() -> void:
	overlay_changed.emit()
