@tool
extends RefCounted
## Where the next click of the Draw tool would put points. Positions are global.

const Ink := preload("ink.gd")
const Pointer := preload("pointer.gd")
const Spline := preload("../spline.gd")
const Surfaces := preload("surfaces.gd")
const Target := preload("target.gd")
const Targets := preload("targets.gd")

const SHORTEST_LEG := 0.001

## One, or at right angles to a target up to three.
var places := PackedVector3Array()
## The other spline that the last is on, or null.
var target: Target

var _spline: Node3D
var _surfaces: Surfaces
var _targets: Targets


func _init(spline: Node3D) -> void:
	_spline = spline


func lift() -> void:
	places = []
	target = null


## The leg starts at `from`, which follows `before`. Either may be Vector3.INF.
func aim(pointer: Pointer, from: Vector3, before: Vector3, right_angles: bool) -> void:
	if _surfaces == null:
		_surfaces = Surfaces.new(_spline)
		_targets = Targets.new(_spline)
	var back := from.direction_to(before) if before.is_finite() else Vector3.ZERO
	var is_square := right_angles and from.is_finite()
	target = _targets.seen(pointer, _surfaces) if not pointer.shift else null
	# A first leg would otherwise cling to the pipe that it leaves.
	if target != null and not before.is_finite() and target.spline.is_ancestor_of(_spline):
		target = null
	if target != null:
		if from.is_finite():
			target.square_to(from, pointer)
		places = _corners(from, back) if is_square else PackedVector3Array()
		places.append(target.position)
	elif is_square:
		places = [_square_leg(pointer, from, back)]
	else:
		places = [_surfaces.under(pointer, from if from.is_finite() else _spline.global_position)]
	if not places[-1].is_finite() or places[-1].distance_to(from) < SHORTEST_LEG:
		lift()


## `end` is the spline's that grows: 0 or 1.
func draw(ink: Ink, from: Vector3, end: int) -> void:
	var last := from
	for place in places:
		if last.is_finite():
			ink.new_leg(last, place)
		last = place
	ink.dot(ink.project(from), Ink.ACTIVE)
	if places.is_empty():
		return
	ink.dot(ink.project(last), Ink.KNOB)
	if target != null:
		target.draw(ink, _spline, end)
	elif from.is_finite():
		ink.label(ink.project(last), "%.2f m" % from.distance_to(last))


## Along whichever of the spline's axes passes nearest the mouse, as far as the first surface.
func _square_leg(pointer: Pointer, from: Vector3, back: Vector3) -> Vector3:
	var best := Vector3.INF
	var least := INF
	for index in 3:
		var axis := _spline.global_basis[index].normalized()
		var reached := from + axis * pointer.along(from, axis)
		var pixels := pointer.pixels_to(reached)
		if pixels < least and from.direction_to(reached).dot(back) < 0.99:
			least = pixels
			best = pointer.on_line(from, axis)
	if not best.is_finite() or best.is_equal_approx(from):
		return Vector3.INF
	# Starting past a surface that the pipe already touches lets the next click go through it.
	var way := from.direction_to(best)
	var margin := way * _surfaces.stand_off(way)
	var hit := _surfaces.cast(from + margin * 1.1, best + margin * 1.2)
	return best if hit.is_empty() else hit.position - margin


## The turns on the way to the target along the spline's axes. It arrives across a pipe's side, or
## in line with its end, and a leg too short for a bend is left out.
func _corners(from: Vector3, back: Vector3) -> PackedVector3Array:
	var along := target.spline.global_basis * Spline.sample(target.spline, target.distance).basis.z
	var legs: Array[Vector3] = []
	for index in 3:
		var leg := (target.position - from).project(_spline.global_basis[index])
		if leg.length() > 2.0 * Target.outer_radius(_spline, false):
			legs.append(leg)
	var lateness := func(leg: Vector3) -> float:
		var alignment := absf(leg.normalized().dot(along.normalized()))
		return 2.0 * float(leg.normalized().dot(back) > 0.99) + alignment * signf(target.end + 0.5)
	legs.sort_custom(
		func(a: Vector3, b: Vector3) -> bool: return lateness.call(a) < lateness.call(b)
	)
	var corners := PackedVector3Array()
	for leg: Vector3 in legs.slice(0, -1):
		corners.append((corners[-1] if corners else from) + leg)
	return corners
