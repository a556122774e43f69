@tool
extends "insert.gd"
## A click adds a point at one end. Clicking a free end carries on from that one.

const Surfaces := preload("../surfaces.gd")

const SHORTEST_LEG := 0.001

var _surfaces: Surfaces
var _at_start := false
var _hovered_end := -1
var _next := Vector3.INF


func enter() -> void:
	_surfaces = Surfaces.new(spline)
	_choose_end(selected)
	# Undoing the selected point would otherwise end the mode.
	select_only(spline)


func move(pointer: Pointer) -> void:
	var point := pointer.point_of(spline)
	_hovered_end = point if point == 0 or point == _count() - 1 else -1
	_on_path = pointer.on_path(spline) if point < 0 else Vector3.INF
	_next = Vector3.INF
	if _hovered_end < 0 and not _on_path.is_finite():
		_next = _square_leg(pointer) if right_angles and _end().is_finite() else _free_leg(pointer)
		if _next.distance_to(_end()) < SHORTEST_LEG:
			_next = Vector3.INF


func press(pointer: Pointer) -> bool:
	move(pointer)
	if _hovered_end >= 0:
		_choose_end(_hovered_end)
	elif _next.is_finite():
		Edits.insert(spline, 0 if _at_start else _count(), spline.to_local(_next))
		_next = Vector3.INF
	else:
		super(pointer)
	return true


func draw(ink: Ink) -> void:
	super(ink)
	var end := _end()
	if _next.is_finite() and end.is_finite():
		ink.leg(end, _next, Ink.OUTLINE, 4.0)
		ink.leg(end, _next, Ink.ACTIVE, 2.0)
		ink.label(ink.project(_next), "%.2f m" % end.distance_to(_next))
		if spline.closed:
			ink.leg(_next, position_of(_other_index()), Ink.ACTIVE)
	ink.dot(ink.project(end), Ink.ACTIVE)
	ink.dot(ink.project(_next), Ink.KNOB)
	if _hovered_end == _other_index() and _count() > 1:
		var other := position_of(_hovered_end)
		ink.dot(ink.project(other), Ink.KNOB)
		ink.label(ink.project(other), "Draw from this end")


func hint() -> String:
	return "Click to add a point.  Ctrl toggles snapping.  Esc or right-click ends."


func _count() -> int:
	return Points.positions(spline).size()


## A joined end stays where it is, so the pipe grows at the other.
func _choose_end(point: int) -> void:
	if Junctions.is_joined(spline, 0):
		_at_start = false
	else:
		_at_start = Junctions.is_joined(spline, 1) or (point == 0 and _count() > 1)


## The end that drawing can move to, or -1.
func _other_index() -> int:
	if Junctions.is_joined(spline, 0) or Junctions.is_joined(spline, 1):
		return -1
	return _count() - 1 if _at_start else 0


## The point or junction that is drawn from, or with `inward` one of those before it.
func _end(inward := 0) -> Vector3:
	var course := Junctions.course(spline)
	var index := 1 + inward if _at_start else course.size() - 2 - inward
	if index < 0 or index >= course.size() or not course[index].is_finite():
		return Vector3.INF
	return spline.to_global(course[index])


func _stand_off() -> float:
	return spline.radius * spline.global_basis.y.length() if spline is PipeSpline else 0.0


func _free_leg(pointer: Pointer) -> Vector3:
	var end := _end()
	return _surfaces.under(
		pointer, end if end.is_finite() else spline.global_position, _stand_off()
	)


## Along whichever of the spline's axes passes nearest the mouse, as far as the first surface.
func _square_leg(pointer: Pointer) -> Vector3:
	var end := _end()
	var back := end.direction_to(_end(1)) if _end(1).is_finite() else Vector3.ZERO
	var best := Vector3.INF
	var least := INF
	for index in 3:
		var axis := spline.global_basis[index].normalized()
		var reached := end + axis * pointer.along(end, axis)
		var pixels := pointer.pixels_to(reached)
		if pixels < least and end.direction_to(reached).dot(back) < 0.99:
			least = pixels
			best = pointer.on_line(end, axis)
	if not best.is_finite() or best.is_equal_approx(end):
		return Vector3.INF
	# Starting past a surface that the pipe already touches lets the next click go through it.
	var margin := end.direction_to(best) * _stand_off()
	var hit := _surfaces.cast(end + margin * 1.1, best + margin * 1.2)
	return best if hit.is_empty() else hit.position - margin
