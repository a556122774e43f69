@tool
extends RefCounted
## Draws a knob on each junction of the selected network. Clicking one overrides that junction.

const Networks := preload("networks.gd")
const OverlayPainter := preload("../viewport/overlay_painter.gd")
const Pointer := preload("../viewport/pointer.gd")

## In pixels. Knobs float above the road, clear of the control points that roads end at.
const LIFT := Vector2(0.0, -26.0)

## The network that the selection is in, or null.
var network: SplineNetwork
## A road that the selected road meets while it is in no network, or null.
var touching_road: Node3D

var _marker: SplineJunction
var _junctions: Array[Dictionary] = []
var _positions := PackedVector3Array()
var _is_stale := true
var _hovered := -1
var _is_pressed := false


## Call when the selection changes. `spline` is the selected spline, or that of the selected point.
func follow(selected: Node, spline: Node3D) -> void:
	var is_part := spline is MeshSpline or selected is SplineNetwork or selected is SplineJunction
	if is_instance_valid(network):
		network.rebuilt.disconnect(_mark_stale)
	network = Networks.of(selected) if is_part else null
	if network != null:
		network.rebuilt.connect(_mark_stale)
	_mark_stale()
	_marker = selected as SplineJunction
	var roads := Networks.roads_meeting(spline)
	touching_road = roads[0] if not roads.is_empty() else null


func is_shown() -> bool:
	return is_instance_valid(network) and network.is_inside_tree() and network.is_visible_in_tree()


## Returns whether the event was used.
func handle_input(camera: Camera3D, event: InputEventMouse) -> bool:
	var button := event as InputEventMouseButton
	if button == null and event.button_mask != 0:
		return _is_pressed
	_hover(camera, event.position)
	if button == null or button.button_index != MOUSE_BUTTON_LEFT:
		return false
	var was_pressed := _is_pressed
	_is_pressed = button.pressed and not button.alt_pressed and _hovered >= 0
	# The selection changes only on release, since that can change the editor's layout.
	if was_pressed and _hovered >= 0:
		Networks.override_junction(network, _hovered)
	return was_pressed or _is_pressed


func draw(painter: OverlayPainter) -> void:
	_refresh_if_stale()
	var has_marker := is_instance_valid(_marker) and Networks.of(_marker) == network
	var chosen := Networks.junction_of(_marker, _positions) if has_marker else -1
	for index in _positions.size():
		var foot := painter.project(network.to_global(_positions[index]))
		var color := OverlayPainter.KNOB
		if index == _hovered:
			color = Color.WHITE
		elif index == chosen:
			color = OverlayPainter.ACTIVE
		if foot.is_finite():
			painter.line(foot, foot + _lift(), color)
			painter.diamond(foot + _lift(), color)
		if index == _hovered and index != chosen:
			painter.label(foot + _lift(), "Override this junction")
	if chosen >= 0:
		_number_arms(painter, _junctions[chosen].arms)


## Labels each arm with the index that `banned_turns` knows it by.
func _number_arms(painter: OverlayPainter, arms: Array) -> void:
	for index in arms.size():
		if not is_instance_valid(arms[index].spline):
			continue
		var road: MeshSpline = arms[index].spline
		if road.is_inside_tree():
			var mouth := road.to_global(road.sample(arms[index].distance).origin)
			painter.label(painter.project(mouth), "Arm %d" % index)


func _hover(camera: Camera3D, mouse: Vector2) -> void:
	_refresh_if_stale()
	_hovered = -1
	var min_distance := Pointer.pick_radius()
	for index in _positions.size():
		var position := network.to_global(_positions[index])
		var pixels := (camera.unproject_position(position) + _lift()).distance_to(mouse)
		if pixels < min_distance and not camera.is_position_behind(position):
			min_distance = pixels
			_hovered = index


func _refresh_if_stale() -> void:
	if _is_stale:
		_is_stale = false
		_junctions = network.get_junctions()
		_positions = Networks.positions_of(_junctions)


func _mark_stale() -> void:
	_is_stale = true


static func _lift() -> Vector2:
	return LIFT * EditorInterface.get_editor_scale()
