@tool
extends RefCounted
## Draws marks and labels of a constant size on screen, over one 3D viewport.

const PATH := Color(0.1, 0.62, 1.0)
const ACTIVE := Color(1.0, 0.65, 0.2)
const DANGER := Color(1.0, 0.35, 0.35)
const KNOB := Color(0.55, 1.0, 0.55)
const TANGENT := Color(0.95, 0.6, 1.0)
const OUTLINE := Color(0.05, 0.07, 0.1, 0.9)

# Sizes in pixels, before the editor's scale.
const DOT_RADIUS := 5.5
const KNOB_HALF_SIZE := 4.0
const RING_RADIUS := 12.0
const BORDER := 2.0
const LABEL_GAP := 16.0
const HINT_MARGIN := 14.0
const TEXT_PADDING := 5.0

var camera: Camera3D

var _overlay: Control
var _font: Font
var _font_size: int
var _scale := EditorInterface.get_editor_scale()


func _init(overlay: Control, view: Camera3D) -> void:
	_overlay = overlay
	camera = view
	_font = overlay.get_theme_font(&"font", &"Label")
	_font_size = overlay.get_theme_font_size(&"font_size", &"Label")


## A global position in pixels. Behind the camera it is Vector2.INF, which the other methods skip.
func project(position: Vector3) -> Vector2:
	if not position.is_finite() or camera.is_position_behind(position):
		return Vector2.INF
	return camera.unproject_position(position)


func dot(at: Vector2, color: Color) -> void:
	if at.is_finite():
		_overlay.draw_circle(at, (DOT_RADIUS + BORDER) * _scale, OUTLINE, true, -1.0, true)
		_overlay.draw_circle(at, DOT_RADIUS * _scale, color, true, -1.0, true)


func knob(at: Vector2, color: Color) -> void:
	if at.is_finite():
		var square := Rect2(at, Vector2.ZERO)
		_overlay.draw_rect(square.grow((KNOB_HALF_SIZE + BORDER) * _scale), OUTLINE)
		_overlay.draw_rect(square.grow(KNOB_HALF_SIZE * _scale), color)


func diamond(at: Vector2, color: Color) -> void:
	if at.is_finite():
		_overlay.draw_set_transform(at, PI / 4.0)
		knob(Vector2.ZERO, color)
		_overlay.draw_set_transform(Vector2.ZERO)


## Marks a place that something will snap to.
func ring(at: Vector2, color: Color) -> void:
	if at.is_finite():
		_overlay.draw_circle(at, RING_RADIUS * _scale, OUTLINE, false, 5.0 * _scale, true)
		_overlay.draw_circle(at, RING_RADIUS * _scale, color, false, 2.0 * _scale, true)


func line(from: Vector2, to: Vector2, color: Color, width := 1.0) -> void:
	if from.is_finite() and to.is_finite():
		_overlay.draw_line(from, to, color, width * _scale, true)


## A line in the scene, cut short where it passes behind the camera.
func line_3d(from: Vector3, to: Vector3, color: Color, width := 1.0) -> void:
	var forward := -camera.global_basis.z
	var near := Plane(forward, camera.global_position + forward * camera.near * 2.0)
	var crossing: Variant = near.intersects_segment(from, to)
	if crossing != null:
		from = from if near.is_point_over(from) else to
		to = crossing
	line(project(from), project(to), color, width)


## Previews a leg that a click would add.
func new_leg(from: Vector3, to: Vector3) -> void:
	line_3d(from, to, OUTLINE, 4.0)
	line_3d(from, to, ACTIVE, 2.0)


## Text beside a mark, on the side that has room.
func label(at: Vector2, text: String) -> void:
	if not at.is_finite():
		return
	var width := _size_of(text).x
	var gap := LABEL_GAP * _scale
	var has_room := at.x + gap + width < _overlay.size.x
	_write(at + Vector2(gap if has_room else -gap - width, -gap), text)


## A line of help along the bottom.
func hint(text: String) -> void:
	var left := maxf(0.0, (_overlay.size.x - _size_of(text).x) / 2.0)
	_write(Vector2(left, _overlay.size.y - HINT_MARGIN * _scale), text)


func _size_of(text: String) -> Vector2:
	return _font.get_string_size(text, HORIZONTAL_ALIGNMENT_LEFT, -1, _font_size)


## Draws text on a dark background, so that it can be read over any surface.
func _write(at: Vector2, text: String) -> void:
	var plate := Rect2(at + Vector2.UP * _font.get_ascent(_font_size), _size_of(text))
	if not text.is_empty():
		var padding := TEXT_PADDING * _scale
		_overlay.draw_rect(plate.grow_individual(padding, 0, padding, 0), OUTLINE)
		_overlay.draw_string(_font, at, text, HORIZONTAL_ALIGNMENT_LEFT, -1, _font_size)
