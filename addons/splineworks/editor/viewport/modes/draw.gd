@tool
extends "insert.gd"
## A click adds a point at one end, or ends the spline on another spline or a socket.
##
## Clicking the other free end continues from there.

const Pen := preload("../pen.gd")
const Starter := preload("../starter.gd")
const Turnouts := preload("../../network/turnouts.gd")

var _pen: Pen
var _keeps_starter := false
var _at_start := false
var _hovered_end := -1
## Whether the last click joined the pipe to another, which ends drawing on release.
var _has_joined := false


func enter() -> void:
	_keeps_starter = selected >= 0
	_choose_end(selected)
	on_scene_changed()
	super()


func on_scene_changed() -> void:
	_pen = Pen.new(spline)


func move(pointer: Pointer) -> void:
	_hovered_end = -1
	_on_path = Vector3.INF
	if not _replaces_starter():
		var point := pointer.point_of(spline)
		if point < 0:
			_on_path = pointer.on_path(spline)
		elif point == 0 or point == Spline.count(spline) - 1:
			_hovered_end = point
	_pen.clear()
	if _hovered_end < 0 and not _on_path.is_finite():
		_pen.aim(pointer, _end(), _end(1), options.right_angles and spline is PipeSpline)


func press(pointer: Pointer) -> bool:
	move(pointer)
	if _hovered_end >= 0:
		_choose_end(_hovered_end)
	elif not _pen.places.is_empty():
		_add_places()
	else:
		super(pointer)
	return true


func release(_pointer: Pointer) -> void:
	if _has_joined:
		ended.emit(&"select", PackedInt32Array())


## Removes a branch that was added but never drawn.
func on_escape() -> void:
	var is_bare := spline.get_child_count() == 0 and Spline.count(spline) == 0
	if (
		is_bare
		and Junctions.is_joined(spline, Spline.START)
		and not Junctions.is_joined(spline, Spline.END)
	):
		var step := Step.new(spline)
		SceneSelection.select([spline.get_parent()])
		Edits.remove_node(spline)
		step.commit("Remove Branch")


func draw(painter: OverlayPainter) -> void:
	super(painter)
	_pen.draw(painter, _end(), _growing_end())
	if Spline.is_closed(spline) and not _pen.places.is_empty():
		painter.line_3d(_pen.places[-1], position_of(_other_index()), OverlayPainter.ACTIVE)
	if _hovered_end == _other_index() and Spline.count(spline) > 1:
		var other := position_of(_hovered_end)
		painter.dot(painter.project(other), OverlayPainter.KNOB)
		painter.label(painter.project(other), "Draw from this end")


func hint() -> String:
	if _replaces_starter() and not Junctions.has_junction(spline):
		return "Click where the spline starts.  Esc keeps this shape."
	return "Click to add a point.  Ctrl toggles the grid.  Shift ignores targets.  Esc ends."


func _add_places() -> void:
	var step := Step.new(spline)
	var end := _growing_end()
	var is_first := not _end().is_finite()
	if _replaces_starter():
		Starter.clear(spline, _pen.places[0])
	if _pen.moved_end.is_finite():
		Edits.move(step, spline, {Spline.end_index(spline, end): spline.to_local(_pen.moved_end)})
	for place in _pen.places:
		var index := 0 if end == Spline.START else Spline.count(spline)
		Edits.insert(step, spline, index, spline.to_local(place))
	Turnouts.align(step, spline, [Spline.end_index(spline, end)])
	var problem := ""
	var is_free_end := not Spline.is_closed(spline) and not Junctions.is_joined(spline, end)
	if _pen.socket != null and is_free_end:
		Junctions.attach(step, spline, end, _pen.socket)
		_has_joined = not is_first
		_choose_end(-1)
	elif _pen.target != null and is_free_end:
		problem = _pen.target.meet(step, spline, end)
		_has_joined = problem.is_empty() and not is_first and spline is PipeSpline
	step.finish("Add Spline Point", problem)
	_pen.clear()


## Whether the next click replaces the starter points.
func _replaces_starter() -> bool:
	return not _keeps_starter and Starter.is_untouched(spline)


## The end at which the next point goes.
func _growing_end() -> int:
	return Spline.START if _at_start or not _end().is_finite() else Spline.END


## A joined end stays where it is, so the pipe grows at the other.
func _choose_end(point: int) -> void:
	if Junctions.is_joined(spline, Spline.START):
		_at_start = false
	else:
		_at_start = (
			Junctions.is_joined(spline, Spline.END) or (point == 0 and Spline.count(spline) > 1)
		)


## The index of the point at the end that is not being drawn from, or -1 if the pipe has a junction.
func _other_index() -> int:
	if Junctions.has_junction(spline):
		return -1
	return Spline.count(spline) - 1 if _at_start else 0


## The global position of the point or junction that is drawn from, or of the one `inward` points
## before it. Vector3.INF if there is none.
func _end(inward := 0) -> Vector3:
	var positions := Junctions.positions_with_ends(spline)
	if _replaces_starter():
		positions = [positions[0], positions[-1]]
	var index := 1 + inward if _at_start else positions.size() - 2 - inward
	if index < 0 or index >= positions.size() or not positions[index].is_finite():
		return Vector3.INF
	return spline.to_global(positions[index])
