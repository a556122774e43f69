@tool
extends RefCounted
## Moves some points together, by the one that the mouse holds. Positions are global.

const Edits := preload("../edits/edits.gd")
const Ink := preload("ink.gd")
const Junctions := preload("../edits/junctions.gd")
const Pointer := preload("pointer.gd")
const SceneSelection := preload("../scene_selection.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")
const Surfaces := preload("surfaces.gd")
const Target := preload("target.gd")
const Targets := preload("targets.gd")
const Turnouts := preload("../network/turnouts.gd")

## A point that is this near its ground lies on it.
const RESTING := 0.05

var _spline: Node3D
var _step: Step
var _held: int
var _starts: Dictionary[int, Vector3] = {}
## Those of the other points that stay on the ground while sliding.
var _grounded: Dictionary[int, bool] = {}
var _surfaces: Surfaces
var _slides: bool
## Where the held point was when Shift was last pressed or let go, and the mouse then.
var _anchor: Vector3
var _pressed: Pointer
## The free end that is held alone, as 0 or 1, or else -1.
var _end := -1
var _targets: Targets
var _target: Target


func _init(
	spline: Node3D, indices: PackedInt32Array, held: int, pressed: Pointer, slides: bool
) -> void:
	_spline = spline
	_step = Step.new(spline)
	_surfaces = Surfaces.new(spline)
	_held = held
	_pressed = pressed
	_slides = slides
	var positions := spline.global_transform * Spline.positions(spline)
	_anchor = positions[held]
	for index in indices:
		_starts[index] = positions[index]
		if slides and index != held:
			_grounded[index] = (
				_surfaces.grounded(positions[index]).distance_to(positions[index]) < RESTING
			)
	for end in 2 if indices.size() == 1 and not Spline.is_closed(spline) else 0:
		if held == end * (positions.size() - 1) and not Junctions.is_joined(spline, end):
			_end = end
			_targets = Targets.new(spline)


func move(pointer: Pointer) -> void:
	if pointer.shift != _pressed.shift:
		_anchor = _spline.to_global(Spline.positions(_spline)[_held])
		_pressed = pointer
	var place := _place(
		pointer.shifted(pointer.camera.unproject_position(_anchor) - _pressed.screen)
	)
	if not place.is_finite():
		return
	var places: Dictionary[int, Vector3] = {}
	for index in _starts:
		var moved := _starts[index] + place - _starts[_held] if index != _held else place
		var is_sliding: bool = _grounded.get(index, false) and not pointer.shift
		var lowered := _surfaces.grounded(moved) if is_sliding else moved
		places[index] = _spline.to_local(lowered if lowered.is_finite() else moved)
	Edits.move(_step, _spline, places)


func draw(ink: Ink) -> void:
	if _target != null:
		_target.draw(ink, _spline, _end)


## Returns whether the points are still the same ones, as they are unless a pipe has joined another.
func commit() -> bool:
	Turnouts.align(_step, _spline, [_held])
	var is_joining := _target != null and _target.tees(_spline)
	if is_joining:
		SceneSelection.select([_spline])
	var meets := is_joining or _target != null and _spline is MeshSpline
	_step.finish("Move Spline Point", _target.meet(_step, _spline, _end) if meets else "")
	return not is_joining


func cancel() -> void:
	_step.cancel()


func _place(pointer: Pointer) -> Vector3:
	_target = null
	if pointer.shift:
		return pointer.on_line(_anchor, Vector3.UP)
	if _targets != null:
		_target = _targets.seen(pointer, _surfaces)
	# A pipe's own branches move with it.
	if _target != null and Junctions.depends_on(_target.spline, _spline):
		_target = null
	if _target != null:
		return _target.position
	return _surfaces.under(pointer, _anchor) if _slides else pointer.on_plane(_anchor)
