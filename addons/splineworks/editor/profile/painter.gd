@tool
extends RefCounted
## Draws a profile on its grid, in the editor theme's colours.

const Outlines := preload("outlines.gd")
const View := preload("view.gd")
const CELLS_PER_MAJOR_LINE := 5
const MAJOR_LINE_OPACITY := 0.14
const MINOR_LINE_OPACITY := 0.05
const AXIS_OPACITY := 0.6
## How much of the accent colour is mixed into the background inside a closed profile.
const FILL_TINT := 0.3

# Sizes in pixels, before the editor's scale.
const POINT_RADIUS := 2.5
const HIGHLIGHT_RADIUS := 4.5
const OUTLINE_WIDTH := 1.5
const TICK_LENGTH := 6.0
const FONT_SIZE := 12.0
const HEADING_POSITION := Vector2(8, 18)

var _canvas: Control
var _view: View
var _scale := EditorInterface.get_editor_scale()


func _init(canvas: Control, view: View) -> void:
	_canvas = canvas
	_view = view


func paint(outlines: Outlines, highlighted: Outlines.Address) -> void:
	_canvas.draw_rect(Rect2(Vector2.ZERO, _view.size), _background())
	var triangles := _cap_triangles(outlines)
	var solid := _background().lerp(_color("accent_color"), FILL_TINT)
	for first in range(0, triangles.size(), 3):
		_canvas.draw_primitive(_pixels(triangles.slice(first, first + 3)), [solid], [])
	_grid()
	for ring in outlines.shown_count():
		_outline(outlines, ring)
	for ring in outlines.shown_count():
		for corner in _pixels(outlines.rings[ring]):
			_handle(corner, POINT_RADIUS, _color("font_color"))
	_scale_bar()
	if outlines.has(highlighted):
		var corner := outlines.rings[highlighted.ring][highlighted.index]
		_handle(_view.to_pixels(corner), HIGHLIGHT_RADIUS, _color("warning_color"))
		_heading("%s, %s m" % [String.num(corner.x, 4), String.num(corner.y, 4)])
	elif outlines.is_unfinished():
		_heading("Click to add points")
	elif outlines.closed and triangles.is_empty():
		_heading("The outline crosses itself or a hole", "error_color")


## The vertices of the triangles that cap a sweep. Empty if the outline is open or crosses itself.
func _cap_triangles(outlines: Outlines) -> PackedVector2Array:
	if not outlines.closed:
		return PackedVector2Array()
	return SplineProfile._fill(outlines.rings[0], outlines.rings.slice(1))


func _grid() -> void:
	var step := _view.grid_step()
	var low := _view.to_metres(Vector2(0, _view.size.y)) / step
	var high := _view.to_metres(Vector2(_view.size.x, 0)) / step
	for axis: int in [Vector2.AXIS_X, Vector2.AXIS_Y]:
		for line in range(ceili(low[axis]), floori(high[axis]) + 1):
			var from := Vector2.ZERO
			var to := _view.size
			from[axis] = roundf(_view.to_pixels(Vector2.ONE * line * step)[axis])
			to[axis] = from[axis]
			var is_major := line % CELLS_PER_MAJOR_LINE == 0
			var opacity := MAJOR_LINE_OPACITY if is_major else MINOR_LINE_OPACITY
			var color := Color(_color("font_color"), opacity)
			if line == 0:
				var color_name := "axis_y_color" if axis == Vector2.AXIS_X else "axis_x_color"
				color = Color(_color(color_name), AXIS_OPACITY)
			_canvas.draw_line(from, to, color)


func _outline(outlines: Outlines, ring: int) -> void:
	var corners := _pixels(outlines.rings[ring])
	var color := _color("accent_color")
	for index in outlines.edge_count(ring):
		var from := corners[index]
		var to := corners[(index + 1) % corners.size()]
		_canvas.draw_line(from, to, color, OUTLINE_WIDTH * _scale, true)
		if not outlines.closed:
			# A tick marks the side that is drawn.
			var middle := (from + to) / 2.0
			var facing := from.direction_to(to).orthogonal()
			_canvas.draw_line(middle, middle + facing * TICK_LENGTH * _scale, color, _scale, true)


func _handle(pixel: Vector2, radius: float, color: Color) -> void:
	_canvas.draw_circle(pixel, radius * _scale, color, true, -1.0, true)


func _scale_bar() -> void:
	var metres := _view.grid_step() * CELLS_PER_MAJOR_LINE
	var start := Vector2(8.0 * _scale, _view.size.y - 6.0 * _scale)
	var end := start + Vector2(metres * _view.pixels_per_metre, 0)
	_canvas.draw_line(start, end, _color("font_color"), 2.0 * _scale)
	var label := "%d m" % roundi(metres)
	# Just under 1, since a bar of one metre may be rounded down.
	if metres < 0.999:
		label = "%s mm" % String.num(metres * 1000.0, 2).trim_suffix(".0")
	_text(start + Vector2(0, -5.0 * _scale), label, "font_color")


func _heading(text: String, color_name := "font_color") -> void:
	_text(HEADING_POSITION * _scale, text, color_name)


func _text(pixel: Vector2, text: String, color_name: String) -> void:
	var font := _canvas.get_theme_font("font", "Label")
	var font_size := roundi(FONT_SIZE * _scale)
	_canvas.draw_string(
		font, pixel, text, HORIZONTAL_ALIGNMENT_LEFT, -1, font_size, _color(color_name)
	)


func _pixels(ring: PackedVector2Array) -> PackedVector2Array:
	var pixels := PackedVector2Array()
	for corner in ring:
		pixels.append(_view.to_pixels(corner))
	return pixels


func _background() -> Color:
	return Color(_color("base_color").darkened(0.25), 1.0)


func _color(color_name: String) -> Color:
	return EditorInterface.get_editor_theme().get_color(color_name, "Editor")
