@tool
extends Control
## Edits a profile with the mouse. Splines follow a drag live, and its release is one undo step.

const Outlines := preload("outlines.gd")
const Painter := preload("painter.gd")
const PresetGuard := preload("../preset_guard.gd")
const View := preload("view.gd")
## How near the mouse must be to pick a point or an edge.
const PICK_PIXELS := 8.0
const ZOOM_STEP := 1.2
## In pixels, before the editor's scale.
const MIN_HEIGHT := 240.0

var snap := true
var view := View.new()

var _profile: SplineProfile
var _painter := Painter.new(self, view)
## The point that is hovered or dragged, or null.
var _point: Outlines.Address
## The profile when the drag began, or null between drags.
var _before: Outlines
var _action := ""
var _pressed_at := Vector2.INF


func _init(profile: SplineProfile) -> void:
	_profile = profile
	_profile.changed.connect(queue_redraw)
	custom_minimum_size.y = MIN_HEIGHT * EditorInterface.get_editor_scale()
	clip_contents = true
	focus_mode = FOCUS_CLICK
	resized.connect(fit)
	mouse_exited.connect(_hover.bind(Vector2.INF))


func _exit_tree() -> void:
	_cancel_drag()


func _draw() -> void:
	_painter.paint(Outlines.new(_profile), _point)


func _gui_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion:
		_mouse_moved(event)
	elif event is InputEventMouseButton:
		_mouse_button(event)
	elif event.is_action_pressed("ui_cancel") and _before:
		_cancel_drag()
		accept_event()


func fit() -> void:
	view.size = size
	view.fit(Outlines.new(_profile).bounds())
	queue_redraw()


func add_hole() -> void:
	var outlines := Outlines.new(_profile)
	if outlines.closed and outlines.add_hole():
		_commit("Add Profile Hole", Outlines.new(_profile), outlines)


func _mouse_button(event: InputEventMouseButton) -> void:
	match event.button_index:
		MOUSE_BUTTON_WHEEL_UP, MOUSE_BUTTON_WHEEL_DOWN:
			# The plain wheel scrolls the inspector.
			if not event.is_command_or_control_pressed():
				return
			if event.pressed:
				var closer := event.button_index == MOUSE_BUTTON_WHEEL_UP
				view.zoom(ZOOM_STEP if closer else 1.0 / ZOOM_STEP, event.position)
		MOUSE_BUTTON_LEFT:
			if event.pressed:
				_begin_drag(event)
			else:
				_end_drag()
		MOUSE_BUTTON_RIGHT when event.pressed:
			if _before:
				_cancel_drag()
			else:
				_remove_point(event.position)
	accept_event()
	queue_redraw()


func _mouse_moved(event: InputEventMouseMotion) -> void:
	if _before:
		_drag(event)
	elif event.button_mask & MOUSE_BUTTON_MASK_MIDDLE:
		view.centre -= event.relative * View.FLIP_Y / view.pixels_per_metre
		queue_redraw()
	else:
		_hover(event.position)


func _hover(pixel: Vector2) -> void:
	if not _before:
		_point = Outlines.new(_profile).nearest_point(view.to_metres(pixel), _pick_radius())
		queue_redraw()


## A stray click in open space adds nothing, unless the outline is unfinished.
func _begin_drag(event: InputEventMouseButton) -> void:
	var outlines := Outlines.new(_profile)
	var metres := view.to_metres(event.position)
	_pressed_at = event.position
	_point = outlines.nearest_point(metres, _pick_radius())
	if _point != null:
		_action = "Move Profile Point"
		_before = outlines
		return
	_point = outlines.nearest_edge(metres, _pick_radius())
	if _point == null and (event.double_click or outlines.is_unfinished()):
		_point = outlines.place_for(metres)
	if _point != null:
		_action = "Add Profile Point"
		_before = Outlines.new(_profile)
		outlines.rings[_point.ring].insert(_point.index, _snapped(event))
		outlines.write_to(_profile)


func _drag(event: InputEventMouseMotion) -> void:
	# A shaky click must not snap a point that is off the grid.
	if event.position.distance_to(_pressed_at) < PICK_PIXELS / 2.0:
		return
	_pressed_at = Vector2.INF
	var outlines := Outlines.new(_profile)
	if outlines.has(_point) and outlines.rings[_point.ring][_point.index] != _snapped(event):
		outlines.rings[_point.ring][_point.index] = _snapped(event)
		outlines.write_to(_profile)


func _end_drag() -> void:
	var before := _before
	var after := Outlines.new(_profile)
	_before = null
	if before and before.rings != after.rings:
		_commit(_action, before, after)


func _cancel_drag() -> void:
	if _before:
		_before.write_to(_profile)
		_before = null
		_point = null


func _remove_point(pixel: Vector2) -> void:
	var outlines := Outlines.new(_profile)
	var point := outlines.nearest_point(view.to_metres(pixel), _pick_radius())
	if point != null:
		outlines.remove(point)
		_point = null
		_commit("Remove Profile Point", Outlines.new(_profile), outlines)


func _commit(action: String, before: Outlines, after: Outlines) -> void:
	PresetGuard.detach(_profile)
	var undo := EditorInterface.get_editor_undo_redo()
	undo.create_action(action, UndoRedo.MERGE_DISABLE, _profile)
	undo.add_do_property(_profile, "polygon", after.rings[0])
	undo.add_do_property(_profile, "holes", after.holes())
	undo.add_undo_property(_profile, "polygon", before.rings[0])
	undo.add_undo_property(_profile, "holes", before.holes())
	undo.commit_action()


## The mouse's position in metres. Ctrl inverts the Snap button.
func _snapped(event: InputEventMouse) -> Vector2:
	var metres := view.to_metres(event.position)
	var snaps := snap != event.is_command_or_control_pressed()
	return metres.snappedf(view.grid_step()) if snaps else metres


func _pick_radius() -> float:
	return PICK_PIXELS * EditorInterface.get_editor_scale() / view.pixels_per_metre
