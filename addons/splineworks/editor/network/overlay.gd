@tool
extends RefCounted
## Draws a knob on each junction of the selected network. Clicking one overrides that junction.

const Ink := preload("../viewport/ink.gd")
const Networks := preload("networks.gd")
const Pointer := preload("../viewport/pointer.gd")

## In pixels. Knobs float above the road, clear of the control points that roads end at.
const LIFT := Vector2(0.0, -26.0)

## The network that the selection is in, or null.
var network: SplineNetwork
## A road that the selected road meets while it is in no network, or null.
var met: Node3D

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
		network.rebuilt.disconnect(_outdate)
	network = Networks.of(selected) if is_part else null
	if network != null:
		network.rebuilt.connect(_outdate)
	_outdate()
	_marker = selected as SplineJunction
	var roads := Networks.meeting(spline)
	met = roads[0] if not roads.is_empty() else null


func is_shown() -> bool:
	return is_instance_valid(network) and network.is_inside_tree() and network.is_visible_in_tree()


## Returns whether the event was used.
func take_input(camera: Camera3D, event: InputEventMouse) -> bool:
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
		Networks.override(network, _hovered)
	return was_pressed or _is_pressed


func draw(ink: Ink) -> void:
	_catch_up()
	var has_marker := is_instance_valid(_marker) and Networks.of(_marker) == network
	var chosen := Networks.junction_of(_marker, _positions) if has_marker else -1
	for index in _positions.size():
		var foot := ink.project(network.to_global(_positions[index]))
		var color := Ink.KNOB
		if index == _hovered:
			color = Color.WHITE
		elif index == chosen:
			color = Ink.ACTIVE
		if foot.is_finite():
			ink.line(foot, foot + _lift(), color)
			ink.diamond(foot + _lift(), color)
		if index == _hovered and index != chosen:
			ink.label(foot + _lift(), "Override this junction")
	if chosen >= 0:
		_number_arms(ink, _junctions[chosen].arms)


## Labels each arm with the index that `banned_turns` knows it by.
func _number_arms(ink: Ink, arms: Array) -> void:
	for index in arms.size():
		if not is_instance_valid(arms[index].spline):
			continue
		var road: MeshSpline = arms[index].spline
		if road.is_inside_tree():
			var mouth := road.to_global(road.sample(arms[index].distance).origin)
			ink.label(ink.project(mouth), "Arm %d" % index)


func _hover(camera: Camera3D, mouse: Vector2) -> void:
	_catch_up()
	_hovered = -1
	var least := Pointer.reach()
	for index in _positions.size():
		var position := network.to_global(_positions[index])
		var pixels := (camera.unproject_position(position) + _lift()).distance_to(mouse)
		if pixels < least and not camera.is_position_behind(position):
			least = pixels
			_hovered = index


func _catch_up() -> void:
	if _is_stale:
		_is_stale = false
		_junctions = network.get_junctions()
		_positions = Networks.positions_of(_junctions)


func _outdate() -> void:
	_is_stale = true


static func _lift() -> Vector2:
	return LIFT * EditorInterface.get_editor_scale()
