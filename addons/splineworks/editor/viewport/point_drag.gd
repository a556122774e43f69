@tool
extends RefCounted
## Moves some points together, by the one that the mouse holds. Positions are global.

const Edits := preload("../edits/edits.gd")
const Junctions := preload("../edits/junctions.gd")
const OverlayPainter := preload("overlay_painter.gd")
const Pointer := preload("pointer.gd")
const SceneSelection := preload("../scene_selection.gd")
const Sockets := preload("sockets.gd")
const Spline := preload("../spline.gd")
const Squaring := preload("../edits/squaring.gd")
const Step := preload("../history/step.gd")
const Surfaces := preload("surfaces.gd")
const Target := preload("target.gd")
const Targets := preload("targets.gd")
const Turnouts := preload("../network/turnouts.gd")

## A point within this many metres of the ground counts as lying on it.
const ON_GROUND_TOLERANCE := 0.05

var _spline: Node3D
var _step: Step
var _held: int
var _starts: Dictionary[int, Vector3] = {}
## Whether each of the other points started on the ground, and so stays on it while sliding.
var _grounded: Dictionary[int, bool] = {}
var _surfaces: Surfaces
var _slides: bool
## Where the held point was when Shift was last pressed or let go, and the mouse then.
var _anchor: Vector3
var _pressed: Pointer
## Which end is held, if it is a free end and is dragged alone. Only then can it snap to a spline.
var _end := Spline.NO_END
var _targets: Targets
var _target: Target
var _sockets: Sockets
var _socket: Node3D
## If the pipe is to stay square, its points and ends as they were, in its own space.
var _square := PackedVector3Array()


func _init(
	spline: Node3D,
	indices: PackedInt32Array,
	held: int,
	pressed: Pointer,
	options: Dictionary[StringName, bool]
) -> void:
	_spline = spline
	_step = Step.new(spline)
	_surfaces = Surfaces.new(spline)
	_held = held
	_pressed = pressed
	_slides = options.slide
	if options.right_angles and spline is PipeSpline:
		_square = Junctions.positions_with_ends(spline)
	var positions := spline.global_transform * Spline.positions(spline)
	_anchor = positions[held]
	for index in indices:
		_starts[index] = positions[index]
		if _slides and index != held:
			var ground := _surfaces.grounded(positions[index])
			_grounded[index] = ground.distance_to(positions[index]) < ON_GROUND_TOLERANCE
	if indices.size() != 1 or Spline.is_closed(spline):
		return
	for end in Spline.ENDS:
		if held == Spline.end_index(spline, end) and not Junctions.is_joined(spline, end):
			_end = end
			_targets = Targets.new(spline)
			_sockets = Sockets.new(spline)


func move(pointer: Pointer) -> void:
	if pointer.shift != _pressed.shift:
		_anchor = _spline.to_global(Spline.positions(_spline)[_held])
		_pressed = pointer
	var grab_offset := pointer.camera.unproject_position(_anchor) - _pressed.screen
	var place := _place(pointer.shifted(grab_offset))
	if not place.is_finite():
		return
	if not _square.is_empty():
		Edits.move(_step, _spline, _square_places(_spline.to_local(place)))
		return
	var places: Dictionary[int, Vector3] = {}
	for index in _starts:
		var moved := _starts[index] + place - _starts[_held] if index != _held else place
		var is_sliding: bool = _grounded.get(index, false) and not pointer.shift
		var lowered := _surfaces.grounded(moved) if is_sliding else moved
		places[index] = _spline.to_local(lowered if lowered.is_finite() else moved)
	Edits.move(_step, _spline, places)


func draw(painter: OverlayPainter) -> void:
	if _socket != null:
		Sockets.draw(painter, _socket)
	elif _target != null:
		_target.draw(painter, _spline, _end)


## Returns whether the points keep their indices, which they do unless the pipe has been joined.
func commit() -> bool:
	Turnouts.align(_step, _spline, [_held])
	var is_joining := _socket != null or (_target != null and _target.makes_tee(_spline))
	if is_joining:
		SceneSelection.select([_spline])
	var problem := ""
	if _socket != null:
		Junctions.attach(_step, _spline, _end, _socket)
	elif is_joining or (_target != null and _spline is MeshSpline):
		problem = _target.meet(_step, _spline, _end)
	_step.finish("Move Spline Point", problem)
	return not is_joining


func cancel() -> void:
	_step.cancel()


## Every point's position when the held one is taken as near to a place as it can go.
func _square_places(place: Vector3) -> Dictionary[int, Vector3]:
	var moved := PackedInt32Array(_starts.keys().map(func(index: int) -> int: return index + 1))
	var delta := place - _square[_held + 1]
	if _socket == null and _target == null:
		delta = Squaring.free_part(_square, moved, delta)
	var places := Squaring.followers(_square, moved, delta)
	for index in Spline.count(_spline):
		if index not in places:
			places[index] = _square[index + 1] + (delta if index in _starts else Vector3.ZERO)
	return places


func _place(pointer: Pointer) -> Vector3:
	_target = null
	_socket = null
	if pointer.shift:
		return pointer.on_line(_anchor, Vector3.UP)
	if _targets != null:
		_socket = _sockets.under(pointer, _surfaces)
		if _socket != null:
			return _socket.global_position
		_target = _targets.visible_under(pointer, _surfaces)
	# A pipe's own branches move with it.
	if _target != null and Junctions.depends_on(_target.spline, _spline):
		_target = null
	if _target != null:
		return _target.position
	return _surfaces.under(pointer, _anchor) if _slides else pointer.on_plane(_anchor)
