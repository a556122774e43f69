@tool
extends RefCounted
## Works out where the next click of the Draw tool would put points. Positions are global.

const OverlayPainter := preload("overlay_painter.gd")
const Pointer := preload("pointer.gd")
const Sockets := preload("sockets.gd")
const SquareLegs := preload("square_legs.gd")
const Surfaces := preload("surfaces.gd")
const Target := preload("target.gd")
const Targets := preload("targets.gd")

## In metres. A click nearer than this to the last point adds nothing.
const MIN_LEG_LENGTH := 0.001

## The positions to add: one, or several when drawing at right angles.
var places := PackedVector3Array()
## The place on another spline where the last position lies, or null.
var target: Target
## The socket where the last position lies, or null.
var socket: Node3D
## Where the spline's end must first be moved to, or Vector3.INF.
var moved_end := Vector3.INF

var _spline: Node3D
var _surfaces: Surfaces
var _targets: Targets
var _sockets: Sockets


func _init(spline: Node3D) -> void:
	_spline = spline


func clear() -> void:
	places = []
	target = null
	socket = null
	moved_end = Vector3.INF


## Updates `places` and `target` for a leg that starts at `from`. `before` is the point before that.
## Either may be Vector3.INF.
func aim(pointer: Pointer, from: Vector3, before: Vector3, right_angles: bool) -> void:
	if _surfaces == null:
		_surfaces = Surfaces.new(_spline)
		_targets = Targets.new(_spline)
		_sockets = Sockets.new(_spline)
	clear()
	if not pointer.shift:
		socket = _sockets.under(pointer, _surfaces)
		target = _targets.visible_under(pointer, _surfaces) if socket == null else null
	# A first leg would otherwise cling to the pipe that it leaves.
	if target != null and not before.is_finite() and target.spline.is_ancestor_of(_spline):
		target = null
	if target != null and from.is_finite():
		target.snap_perpendicular(from, pointer)
	if right_angles and from.is_finite():
		_aim_square(pointer, SquareLegs.new(_spline, _surfaces, from, before))
	elif socket != null:
		places = [socket.global_position]
	elif target != null:
		places = [target.position]
	else:
		places = [_surfaces.under(pointer, from if from.is_finite() else _spline.global_position)]
	if (
		places.is_empty()
		or not places[-1].is_finite()
		or places[-1].distance_to(from) < MIN_LEG_LENGTH
	):
		clear()


## `end` is the end of the spline that is being drawn.
func draw(painter: OverlayPainter, from: Vector3, end: int) -> void:
	var last := moved_end if moved_end.is_finite() else from
	for place in places:
		if last.is_finite():
			painter.new_leg(last, place)
		last = place
	painter.dot(painter.project(from), OverlayPainter.ACTIVE)
	if places.is_empty():
		return
	painter.dot(painter.project(last), OverlayPainter.KNOB)
	if socket != null:
		Sockets.draw(painter, socket)
	elif target != null:
		target.draw(painter, _spline, end)
	elif from.is_finite():
		painter.label(painter.project(last), "%.2f m" % from.distance_to(last))


func _aim_square(pointer: Pointer, legs: SquareLegs) -> void:
	if socket != null:
		places = legs.into(socket.global_position, Sockets.outward(socket))
	else:
		places = legs.onto(target) if target != null else legs.towards(pointer)
	if not places.is_empty():
		moved_end = legs.moved_end(places)
