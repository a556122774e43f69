@tool
extends Node
## Follows the selection, carries out commands, and hands the viewport's input to the current mode.

signal spline_changed(spline: Node3D)
## Emitted with the network whose lanes are to be shown, or null.
signal lanes_requested(network: SplineNetwork)
## Something that the toolbar shows has changed.
signal state_changed
signal overlay_changed
## A command that opens a menu was run.
signal menu_requested(key: StringName)

const Actions := preload("actions.gd")
const Commands := preload("commands.gd")
const Junctions := preload("../edits/junctions.gd")
const Mode := preload("modes/mode.gd")
const Networks := preload("../network/networks.gd")
const Overlay := preload("../network/overlay.gd")
const OverlayPainter := preload("overlay_painter.gd")
const Pointer := preload("pointer.gd")
const Points := preload("../edits/points.gd")
const Selection := preload("selection.gd")
const Shortcuts := preload("../shortcuts.gd")
const Spline := preload("../spline.gd")
const Starter := preload("starter.gd")
const Widgets := preload("../widgets.gd")

const MODES: Dictionary[StringName, GDScript] = {
	&"select": preload("modes/select.gd"),
	&"draw": preload("modes/draw.gd"),
	&"insert": preload("modes/insert.gd"),
	&"delete": preload("modes/delete.gd"),
	&"split": preload("modes/split.gd"),
	&"join": preload("modes/join.gd"),
	&"route": preload("modes/route.gd"),
	&"branch": preload("modes/branch.gd"),
}
const FOR_PIPES: Array[StringName] = [&"route", &"right_angles", &"branch"]
## The hint that suggests making a network.
const NETWORK_HINT := "%s meets %s. %s puts them under a network, for junctions."
const VIEWPORT_COUNT := 4
## A right button that is held for longer is looking around, not clicking.
const CLICK_MSEC := 300
## A mouse that moves by more pixels than this with a button held is looking around, not clicking.
const CLICK_PIXELS := 2.0

## The selected spline, or that of the selected points.
var spline: Node3D
var selection: Selection
var mode_name := &"select"
var mode: Mode
## Why the spline's points cannot be edited. Empty if they can.
var edit_problem := ""
## The commands that are toggles, and whether each is on.
var options: Dictionary[StringName, bool] = {
	right_angles = false, slide = false, tangents = false, lanes = false
}
var right_angles: bool:
	get:
		return options.right_angles
	set(value):
		options.right_angles = value

## The second of two selected splines.
var _second_spline: Node3D
var _overlay := Overlay.new()
var _is_pressed := false
var _right_press_msec := 0
var _cameras: Array[Camera3D] = []
## All that the overlay's projection depended on when it was last redrawn. Only ever compared.
var _views: Array = []
var _commands := Commands.all()


func _enter_tree() -> void:
	for index in VIEWPORT_COUNT:
		_cameras.append(EditorInterface.get_editor_viewport_3d(index).get_camera_3d())
	EditorInterface.get_selection().selection_changed.connect(_follow_selection)
	var history := EditorInterface.get_editor_undo_redo()
	history.version_changed.connect(_follow_selection, CONNECT_DEFERRED)
	history.history_changed.connect(_follow_selection, CONNECT_DEFERRED)
	_follow_selection.call_deferred()


func _exit_tree() -> void:
	_set_spline(null)
	_overlay.follow(null, null)
	_cameras.clear()
	EditorInterface.get_selection().selection_changed.disconnect(_follow_selection)
	var history := EditorInterface.get_editor_undo_redo()
	history.version_changed.disconnect(_follow_selection)
	history.history_changed.disconnect(_follow_selection)


# The editor does not redraw overlays when a camera or the spline moves.
func _process(_delta: float) -> void:
	if not _is_active() and not _shows_junctions():
		return
	var subject: Node3D = spline if _is_active() else _overlay.network
	var views: Array = [subject.global_transform]
	for camera in _cameras:
		views.append_array([camera.global_transform, camera.size, camera.fov, camera.projection])
	if views != _views:
		_views = views
		overlay_changed.emit()


func set_mode(key: StringName) -> void:
	if mode != null:
		mode.cancel()
	_is_pressed = false
	mode_name = key
	mode = null
	if spline != null:
		mode = MODES[key].new()
		mode.selection = selection
		mode.options = options
		mode.ended.connect(_switch_mode, CONNECT_DEFERRED)
		mode.enter()
	_emit_state()


## Makes a spline in one of the palette's looks, and starts to draw it.
func start(look: String) -> void:
	Starter.create(look)
	_switch_mode(&"draw")


## Does what a toolbar button or its shortcut asks.
func run(key: StringName) -> void:
	if not is_available(key):
		return
	if not why_disabled(key).is_empty():
		Widgets.warn(why_disabled(key))
	elif key in [&"palette", &"layers"]:
		menu_requested.emit(key)
	elif key in options:
		options[key] = not options[key]
	elif not _run_at_once(key):
		set_mode(key)
	_emit_state()


## Whether a command applies to the selected spline, and so has its button shown.
func is_available(key: StringName) -> bool:
	if key == &"palette":
		return true
	if not is_instance_valid(spline):
		return false
	if key in [&"network", &"lanes"]:
		return spline is MeshSpline and _overlay.is_shown() == (key == &"lanes")
	var pipe := spline as PipeSpline
	if key == &"settle":
		return pipe != null and (pipe.sag > 0.0 or pipe.rest_length > 0.0)
	return key != &"layers" if pipe != null else key not in FOR_PIPES


## Why a command cannot be used now. Empty if it can.
func why_disabled(key: StringName) -> String:
	match key:
		&"palette":
			return "" if EditorInterface.get_edited_scene_root() else "Make or open a scene first."
		&"network":
			return "" if Networks.can_move(spline) else "It cannot be moved from here."
		&"lanes":
			return ""
	return _why_cannot_edit_points(key)


func _why_cannot_edit_points(key: StringName) -> String:
	if not edit_problem.is_empty():
		return edit_problem
	if key in [&"sharp", &"automatic", &"layers"] and selection.indices.is_empty():
		return "Select some points first."
	if key in [&"close", &"reverse"] and Junctions.has_junction(spline):
		return "A pipe that joins another cannot be closed or reversed."
	return ""


func is_on(key: StringName) -> bool:
	match key:
		&"close":
			return Spline.is_closed(spline)
		&"sharp":
			return Actions.are_sharp(selection)
	return options.get(key, key == mode_name)


## Returns whether the event was used.
func handle_input(camera: Camera3D, event: InputEvent) -> bool:
	if event is InputEventKey:
		return event.is_pressed() and _handle_key(event)
	if event is not InputEventMouse or not (_is_active() or _shows_junctions()):
		return false
	overlay_changed.emit()
	var is_taken := false
	if _shows_junctions() and not _is_pressed:
		is_taken = _overlay.handle_input(camera, event)
	if is_taken or not _is_active():
		return is_taken
	if event is InputEventMouseButton:
		return _handle_button(event, Pointer.new(camera, event))
	var motion := event as InputEventMouseMotion
	if _is_pressed or motion.button_mask == 0:
		mode.move(Pointer.new(camera, motion))
	elif motion.relative.length() > CLICK_PIXELS:
		_right_press_msec = 0
	return _is_pressed


func draw_over(overlay: Control) -> void:
	for camera in _cameras:
		if not overlay.get_parent().is_ancestor_of(camera):
			continue
		var painter := OverlayPainter.new(overlay, camera)
		if _shows_junctions():
			_overlay.draw(painter)
		if _is_active():
			mode.draw(painter)
		if is_instance_valid(spline) and not _hint().is_empty():
			painter.hint(_hint())


func _hint() -> String:
	var hint := mode.hint() if edit_problem.is_empty() else edit_problem
	if hint.is_empty() and is_instance_valid(_overlay.touching_road):
		return (
			NETWORK_HINT
			% [spline.name, _overlay.touching_road.name, Shortcuts.keys(_commands, &"network")]
		)
	return hint


func _shows_junctions() -> bool:
	return _overlay.is_shown() and mode_name == &"select"


## Runs a command at once if it can. False if the command is a mode, which needs a click first.
func _run_at_once(key: StringName) -> bool:
	var point := selection.single()
	match key:
		&"split" when point >= 0 and point < Spline.distances(spline).size():
			Actions.split(spline, Spline.distances(spline)[point])
			selection.indices = []
		&"join" when is_instance_valid(_second_spline):
			Actions.join(spline, _second_spline)
		&"branch" when point >= 0:
			Actions.branch(spline, point)
			_switch_mode(&"draw")
		&"sharp":
			Actions.toggle_sharp(selection)
		&"automatic":
			Actions.reset_tangents(selection)
		&"drop":
			Actions.drop(selection)
		&"settle":
			Actions.settle(spline as PipeSpline)
			selection.indices = []
		&"close":
			Actions.toggle_closed(spline)
		&"reverse":
			Actions.reverse(selection)
		&"network":
			Networks.gather(spline)
			_follow_selection()
		_:
			return false
	return true


func _is_active() -> bool:
	var is_there := is_instance_valid(spline) and spline.is_inside_tree()
	return is_there and edit_problem.is_empty() and spline.is_visible_in_tree()


func _handle_key(event: InputEventKey) -> bool:
	if event.keycode == KEY_ESCAPE and _is_active() and (_is_pressed or mode_name != &"select"):
		_escape()
		return true
	if _is_pressed:
		# An undo in the middle of a drag would pull the point away from under it.
		return event.keycode not in [KEY_CTRL, KEY_META, KEY_SHIFT]
	# For points in an array the selected node is the spline, which the editor would delete whole.
	if event.keycode == KEY_DELETE and _has_selected_array_points():
		Actions.remove(spline, selection.indices)
		selection.choose([])
		return true
	var key := Shortcuts.command_for(_commands, event)
	var is_flying := Input.mouse_mode == Input.MOUSE_MODE_CAPTURED
	if key.is_empty() or is_flying or not is_available(key):
		return false
	if not event.echo:
		run(key)
	return true


func _has_selected_array_points() -> bool:
	return _is_active() and Spline.uses_array(spline) and not selection.indices.is_empty()


func _handle_button(event: InputEventMouseButton, pointer: Pointer) -> bool:
	var was_pressed := _is_pressed
	if event.button_index == MOUSE_BUTTON_LEFT:
		# Alt and the left button orbit in some navigation schemes.
		if event.pressed and not event.alt_pressed:
			_is_pressed = mode.press(pointer)
		else:
			_is_pressed = false
		if not event.pressed:
			mode.release(pointer)
			_emit_state()
	elif event.button_index == MOUSE_BUTTON_RIGHT:
		var now := Time.get_ticks_msec()
		if was_pressed or (not event.pressed and now - _right_press_msec < CLICK_MSEC):
			_escape()
		_right_press_msec = now if event.pressed else 0
	return was_pressed or _is_pressed


func _escape() -> void:
	mode.on_escape()
	_switch_mode(&"select")


## Switches mode on whichever spline an action has just selected, and selects any `points`.
func _switch_mode(next_mode: StringName, points := PackedInt32Array()) -> void:
	_follow_selection()
	set_mode(next_mode)
	if spline != null and not points.is_empty():
		selection.choose(points)
		_emit_state()


func _follow_selection() -> void:
	if not is_inside_tree():
		return
	var nodes := EditorInterface.get_selection().get_selected_nodes()
	var found := Spline.of(nodes[0]) if not nodes.is_empty() else null
	_second_spline = nodes[1] if nodes.size() == 2 and nodes.all(Spline.is_spline) else null
	for node in nodes:
		if node not in [found, _second_spline] and node.get_parent() != found:
			found = null
	if not is_same(found, spline):
		_set_spline(found)
	if spline != null:
		edit_problem = Points.why_cannot_edit(spline)
		selection.follow()
		mode.on_scene_changed()
	_overlay.follow(nodes[0] if not nodes.is_empty() else null, spline)
	_emit_state()


func _set_spline(next: Node3D) -> void:
	if is_instance_valid(spline):
		Spline.rebuilt(spline).disconnect(_on_rebuilt)
	spline = next
	selection = Selection.new(next) if next != null else null
	edit_problem = ""
	if spline != null:
		Spline.rebuilt(spline).connect(_on_rebuilt)
	set_mode(&"select")
	spline_changed.emit(spline)


func _emit_state() -> void:
	var shows_lanes := _overlay.is_shown() and (spline == null or options.lanes)
	lanes_requested.emit(_overlay.network if shows_lanes else null)
	state_changed.emit()
	overlay_changed.emit()


func _on_rebuilt() -> void:
	overlay_changed.emit()
