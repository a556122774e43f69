@tool
extends Control
## A road's lanes from above. Click one to select it, drag it to move it, and drag its right edge to
## resize it.

signal selection_changed

const Lanes := preload("lanes.gd")
const Step := preload("../history/step.gd")

const COLORS: Array[Color] = [
	Color("43464c"), Color("3d5578"), Color("8a4a3e"), Color("5e6066"), Color("4f7345")
]
## In pixels, before the editor's scale.
const HEIGHT := 72.0
const EDGE_REACH := 5.0
const ARROW := 7.0
## In metres.
const WIDTH_STEP := 0.05
const MIN_WIDTH := 0.25
## The strip leaves room for the road to grow by this factor in one drag.
const SPARE_ROOM := 1.08

var selected := -1

var _spline: MeshSpline
var _scale := EditorInterface.get_editor_scale()
## The lane that is being dragged, or resized if there is a step.
var _held := -1
var _resizing: Step
var _pixels_per_metre := 1.0


func _init(spline: MeshSpline = null) -> void:
	_spline = spline
	custom_minimum_size.y = HEIGHT * _scale
	clip_contents = true
	tooltip_text = "Drag a lane to move it, or its right edge to resize it."


func _exit_tree() -> void:
	if _resizing != null:
		_resizing.cancel()
		_resizing = null


func _draw() -> void:
	if not is_instance_valid(_spline):
		return
	var lanes := _spline._get_lanes()
	var edges := lane_edges()
	var font := get_theme_default_font()
	var font_size := roundi(0.75 * get_theme_default_font_size())
	for index in lanes.size():
		var lane := lanes[index] if lanes[index] != null else SplineLane.new()
		var area := Rect2(edges[index], 0.0, edges[index + 1] - edges[index], size.y)
		draw_rect(area.grow_side(SIDE_RIGHT, -_scale), COLORS[Lanes.kind_of(lane)])
		var middle := Vector2(area.get_center().x, 0.4 * size.y)
		if lane.kind == SplineLane.KIND_DRIVING:
			_draw_arrows(lane, middle)
		else:
			var letter := Lanes.KIND_NAMES[Lanes.kind_of(lane)].left(1)
			var at := Vector2(area.position.x, middle.y + 0.4 * font_size)
			draw_string(font, at, letter, HORIZONTAL_ALIGNMENT_CENTER, area.size.x, font_size)
		var foot := Vector2(area.position.x, size.y - EDGE_REACH * _scale)
		var metres := String.num(lane.width, 2).trim_suffix(".0")
		draw_string(font, foot, metres, HORIZONTAL_ALIGNMENT_CENTER, area.size.x, font_size)
		if index == selected:
			var accent := get_theme_color(&"accent_color", &"Editor")
			draw_rect(area.grow(-_scale), accent, false, 2.0 * _scale)


func _gui_input(event: InputEvent) -> void:
	if not is_instance_valid(_spline) or _spline.lanes.is_empty():
		return
	var button := event as InputEventMouseButton
	if button != null and button.button_index == MOUSE_BUTTON_LEFT:
		if button.pressed:
			_press(button.position.x)
		else:
			_release(button.position.x)
	elif event is InputEventMouseMotion:
		_move((event as InputEventMouseMotion).position.x)
	queue_redraw()


## The left edge of each lane and the right edge of the last, in pixels.
func lane_edges() -> PackedFloat32Array:
	var edges := PackedFloat32Array([0.0])
	for lane in _spline._get_lanes():
		var width := lane.width if lane != null and is_finite(lane.width) else Lanes.WIDTHS[0]
		edges.append(edges[-1] + maxf(width, MIN_WIDTH))
	if _resizing == null:
		_pixels_per_metre = size.x / maxf(SPARE_ROOM * edges[-1], MIN_WIDTH)
	for index in edges.size():
		edges[index] *= _pixels_per_metre
	return edges


func _press(x: float) -> void:
	_held = _lane_at(x)
	var resized := _edge_at(x)
	if resized >= 0:
		_held = resized
		_resizing = Step.new()
		_resizing.watch(_spline.lanes[_held])
	selected = _held
	selection_changed.emit()


func _move(x: float) -> void:
	if _resizing != null:
		var width := (x - lane_edges()[_held]) / _pixels_per_metre
		_spline.lanes[_held].width = maxf(snappedf(width, WIDTH_STEP), MIN_WIDTH)
	elif _held >= 0:
		mouse_default_cursor_shape = CURSOR_DRAG
	else:
		mouse_default_cursor_shape = CURSOR_HSIZE if _edge_at(x) >= 0 else CURSOR_ARROW


func _release(x: float) -> void:
	if _resizing != null:
		_resizing.commit("Resize Lane")
	elif _held >= 0 and _lane_at(x) != _held:
		selected = _lane_at(x)
		Lanes.move(_spline, _held, selected)
		selection_changed.emit()
	_held = -1
	_resizing = null


func _lane_at(x: float) -> int:
	return clampi(lane_edges().bsearch(x) - 1, 0, _spline.lanes.size() - 1)


## The lane whose right edge is there, or -1.
func _edge_at(x: float) -> int:
	var edges := lane_edges()
	for lane in _spline.lanes.size():
		if absf(edges[lane + 1] - x) < EDGE_REACH * _scale and _spline.lanes[lane] != null:
			return lane
	return -1


func _draw_arrows(lane: SplineLane, middle: Vector2) -> void:
	var ahead := (Vector2.DOWN if lane.backward else Vector2.UP) * ARROW * _scale
	var tips: Dictionary[int, Vector2] = {
		SplineLane.TURN_LEFT: ahead.orthogonal(),
		SplineLane.TURN_STRAIGHT: 1.6 * ahead,
		SplineLane.TURN_RIGHT: -ahead.orthogonal(),
	}
	draw_line(middle - 1.6 * ahead, middle, Color.WHITE, _scale, true)
	for turn in tips:
		if (lane.turns if lane.turns != 0 else SplineLane.TURN_STRAIGHT) & turn:
			var tip := middle + tips[turn]
			var back := -0.5 * ARROW * _scale * tips[turn].normalized()
			draw_line(middle, tip, Color.WHITE, _scale, true)
			var head := [tip + back + back.orthogonal(), tip, tip + back - back.orthogonal()]
			draw_polyline(head, Color.WHITE, _scale, true)
