@tool
extends RefCounted
## Works out where the next click of the Draw tool would put points. Positions are global.

const OverlayPainter := preload("overlay_painter.gd")
const Pointer := preload("pointer.gd")
const Spline := preload("../spline.gd")
const Surfaces := preload("surfaces.gd")
const Target := preload("target.gd")
const Targets := preload("targets.gd")

## In metres. A click nearer than this to the last point adds nothing.
const MIN_LEG_LENGTH := 0.001
## A leg runs back along the previous one if the cosine between them is above this: about 8 degrees.
const BACKTRACK_COSINE := 0.99
## The ray that looks for a wall starts and ends this many stand-offs past the leg's two ends.
const RAY_START_MARGIN := 1.1
const RAY_END_MARGIN := 1.2
## Outweighs any alignment, which is at most 1, so that a leg that runs backwards comes last.
const BACKTRACK_PENALTY := 2.0

## The positions to add: one, or up to three when drawing at right angles to a target.
var places := PackedVector3Array()
## The place on another spline where the last position lies, or null.
var target: Target

var _spline: Node3D
var _surfaces: Surfaces
var _targets: Targets


func _init(spline: Node3D) -> void:
	_spline = spline


func clear() -> void:
	places = []
	target = null


## Updates `places` and `target` for a leg that starts at `from`. `before` is the point before that.
## Either may be Vector3.INF.
func aim(pointer: Pointer, from: Vector3, before: Vector3, right_angles: bool) -> void:
	if _surfaces == null:
		_surfaces = Surfaces.new(_spline)
		_targets = Targets.new(_spline)
	var back := from.direction_to(before) if before.is_finite() else Vector3.ZERO
	var is_axis_aligned := right_angles and from.is_finite()
	target = _targets.visible_under(pointer, _surfaces) if not pointer.shift else null
	# A first leg would otherwise cling to the pipe that it leaves.
	if target != null and not before.is_finite() and target.spline.is_ancestor_of(_spline):
		target = null
	if target != null:
		if from.is_finite():
			target.snap_perpendicular(from, pointer)
		places = _corners(from, back) if is_axis_aligned else PackedVector3Array()
		places.append(target.position)
	elif is_axis_aligned:
		places = [_axis_aligned_leg(pointer, from, back)]
	else:
		places = [_surfaces.under(pointer, from if from.is_finite() else _spline.global_position)]
	if not places[-1].is_finite() or places[-1].distance_to(from) < MIN_LEG_LENGTH:
		clear()


## `end` is the end of the spline that is being drawn.
func draw(painter: OverlayPainter, from: Vector3, end: int) -> void:
	var last := from
	for place in places:
		if last.is_finite():
			painter.new_leg(last, place)
		last = place
	painter.dot(painter.project(from), OverlayPainter.ACTIVE)
	if places.is_empty():
		return
	painter.dot(painter.project(last), OverlayPainter.KNOB)
	if target != null:
		target.draw(painter, _spline, end)
	elif from.is_finite():
		painter.label(painter.project(last), "%.2f m" % from.distance_to(last))


## The end of a leg along whichever of the spline's axes passes nearest the mouse. It stops at the
## first surface.
func _axis_aligned_leg(pointer: Pointer, from: Vector3, back: Vector3) -> Vector3:
	var best := Vector3.INF
	var min_distance := INF
	for index in 3:
		var axis := _spline.global_basis[index].normalized()
		var reached := from + axis * pointer.along(from, axis)
		var pixels := pointer.pixels_to(reached)
		if pixels < min_distance and from.direction_to(reached).dot(back) < BACKTRACK_COSINE:
			min_distance = pixels
			best = pointer.on_line(from, axis)
	if not best.is_finite() or best.is_equal_approx(from):
		return Vector3.INF
	# Starting past a surface that the pipe already touches lets the next click go through it.
	var direction := from.direction_to(best)
	var margin := direction * _surfaces.surface_offset(direction)
	var hit := _surfaces.cast(from + margin * RAY_START_MARGIN, best + margin * RAY_END_MARGIN)
	return best if hit == null else hit.position - margin


## The corners on the way to the target along the spline's axes. The last leg arrives across a
## pipe's side, or in line with its end. A leg too short for a bend is left out.
func _corners(from: Vector3, back: Vector3) -> PackedVector3Array:
	var along := target.spline.global_basis * Spline.sample(target.spline, target.distance).basis.z
	var legs: Array[Vector3] = []
	for index in 3:
		var leg := (target.position - from).project(_spline.global_basis[index])
		if leg.length() > 2.0 * Target.outer_radius(_spline, false):
			legs.append(leg)
	var comes_first := func(a: Vector3, b: Vector3) -> bool:
		return _leg_order(a, back, along) < _leg_order(b, back, along)
	legs.sort_custom(comes_first)
	var corners := PackedVector3Array()
	var corner := from
	for leg: Vector3 in legs.slice(0, -1):
		corner += leg
		corners.append(corner)
	return corners


## A sort key: legs with higher keys are drawn later. `along` is the direction of the target's path.
func _leg_order(leg: Vector3, back: Vector3, along: Vector3) -> float:
	var alignment := absf(leg.normalized().dot(along.normalized()))
	var order := -alignment if target.end == Spline.NO_END else alignment
	if leg.normalized().dot(back) > BACKTRACK_COSINE:
		order += BACKTRACK_PENALTY
	return order
