@tool
extends "mode.gd"
## Two clicks route a pipe round the obstacles between them. A joined end needs no click.

const Branching := preload("../branching.gd")
const Reroute := preload("../../edits/reroute.gd")
const Surfaces := preload("../surfaces.gd")
const Widgets := preload("../../widgets.gd")

## The start of the library's warning about a failed search.
const FAILURE := "No route was found"
## In metres. Physics cannot tell which side of a concave collider an end is on, if it lies exactly
## on the surface.
const SURFACE_OFFSET := 0.001
## Two legs are in line if the cosine of the angle between them is above this: under a degree.
const STRAIGHT_COSINE := 0.9999

var _pipe: PipeSpline:
	get:
		return spline
var _surfaces: Surfaces
var _first := Vector3.INF
var _hovered := Vector3.INF


func enter() -> void:
	_surfaces = Surfaces.new(spline)
	super()


func move(pointer: Pointer) -> void:
	var anchor := _anchor()
	var level := anchor if anchor.is_finite() else spline.global_position
	var hit := _surfaces.cast_from(pointer)
	_hovered = pointer.on_plane(level)
	if hit != null:
		_hovered = pointer.snap_on(hit.position, hit.normal) + hit.normal * SURFACE_OFFSET


func press(pointer: Pointer) -> bool:
	move(pointer)
	if not _hovered.is_finite():
		return true
	if not _anchor().is_finite():
		_first = _hovered
		return true
	var from := _first if _first.is_finite() else _hovered
	var route := _pipe.find_route(
		_search_end(Spline.START, from), _search_end(Spline.END, _hovered)
	)
	if route.is_empty():
		_report_failure()
	else:
		var step := Step.new(spline)
		Reroute.apply(step, spline, _without_redundant_ends(route))
		step.commit("Route Pipe")
	_first = Vector3.INF
	return true


func draw(painter: OverlayPainter) -> void:
	var anchor := _anchor()
	if anchor.is_finite() and _hovered.is_finite():
		painter.line_3d(anchor, _hovered, OverlayPainter.ACTIVE)
	painter.dot(painter.project(anchor), OverlayPainter.ACTIVE)
	painter.dot(painter.project(_hovered), OverlayPainter.KNOB)


func hint() -> String:
	var step := "Click where the pipe starts."
	if Junctions.is_joined(spline, Spline.START) and Junctions.is_joined(spline, Spline.END):
		step = "Click to route between the two junctions."
	elif Junctions.is_joined(spline, Spline.START) or _first.is_finite():
		step = "Click where the pipe ends."
	return step + "  Ctrl toggles the grid." + HOW_TO_END


## The global place of an end that is already settled, or Vector3.INF.
func _anchor() -> Vector3:
	for end in Spline.ENDS:
		if Junctions.is_joined(spline, end):
			return spline.to_global(Junctions.position(spline, end))
	return _first


## Where the search starts or ends, in the spline's space. For an end on a pipe that is a
## little way out from the junction, or the route could run along its host.
func _search_end(end: int, clicked: Vector3) -> Vector3:
	var point := Junctions.host_point(spline, end)
	var junction := Junctions.position(spline, end)
	if point == null:
		return junction if junction.is_finite() else spline.to_local(clicked)
	var positions := Spline.positions(spline)
	if end == Spline.END:
		positions.reverse()
	for position in positions:
		if position.distance_to(junction) > _pipe.radius:
			return (
				junction
				+ junction.direction_to(position) * Branching.first_leg_length(point, spline)
			)
	return spline.to_local(Branching.first_point(point, spline))


## Drops the point on a socket, and the one beside a junction where the route runs straight on.
func _without_redundant_ends(route: PackedVector3Array) -> PackedVector3Array:
	for end in Spline.ENDS:
		var junction := Junctions.position(spline, end)
		var index := 0 if end == Spline.START else route.size() - 1
		if Junctions.socket(spline, end) != null:
			route.remove_at(index)
			continue
		if not junction.is_finite() or route.size() <= 2:
			continue
		var lead := route[index]
		var next := route[1] if end == Spline.START else route[-2]
		if junction.direction_to(lead).dot(lead.direction_to(next)) > STRAIGHT_COSINE:
			route.remove_at(index)
	return route


func _report_failure() -> void:
	for warning in _pipe.get_warnings():
		if warning.begins_with(FAILURE):
			Widgets.warn(warning)
