@tool
extends Node
## With Right Angles on, keeps pipes square as the sockets and junctions at their ends are moved.
##
## The editor makes those moves, and its undo steps cannot be added to. So each adjustment is
## remembered, and is taken back or made again when the pipe's ends return to where they were.

const Edits := preload("../edits/edits.gd")
const Junctions := preload("../edits/junctions.gd")
const Points := preload("../edits/points.gd")
const Spline := preload("../spline.gd")
const Squaring := preload("../edits/squaring.gd")
const Step := preload("../history/step.gd")

## The most adjustments that are remembered.
const MAX_ADJUSTMENTS := 200

var options: Dictionary[StringName, bool] = {}

## Each pipe that has a `start_point` or an `end_point`, and what its ends were last seen at.
var _seen: Dictionary[PipeSpline, Ends] = {}
var _adjustments: Array[Adjustment] = []
## Those since the last undo step, which a drag is still adding to.
var _open: Dictionary[PipeSpline, Adjustment] = {}


func _enter_tree() -> void:
	var history := EditorInterface.get_editor_undo_redo()
	history.history_changed.connect(_on_commit, CONNECT_DEFERRED)
	history.version_changed.connect(_on_undo, CONNECT_DEFERRED)
	EditorInterface.get_selection().selection_changed.connect(_find_pipes)


func _exit_tree() -> void:
	var history := EditorInterface.get_editor_undo_redo()
	history.history_changed.disconnect(_on_commit)
	history.version_changed.disconnect(_on_undo)
	EditorInterface.get_selection().selection_changed.disconnect(_find_pipes)


func _process(_delta: float) -> void:
	if options.right_angles:
		_follow_all(true)


func _on_commit() -> void:
	_follow_all(options.right_angles)
	var finished := _open.values()
	_open.clear()
	for adjustment: Adjustment in finished:
		if is_instance_valid(adjustment.pipe) and adjustment.pipe.is_inside_tree():
			_add_doglegs(adjustment)
	_find_pipes()


func _on_undo() -> void:
	_follow_all(false)
	_open.clear()
	_find_pipes()


func _find_pipes() -> void:
	if not _open.is_empty() or not is_inside_tree():
		return
	_seen.clear()
	for spline in Spline.all():
		var pipe := spline as PipeSpline
		if pipe != null and (pipe.start_point != null or pipe.end_point != null):
			_seen[pipe] = Ends.new(pipe)


func _follow_all(may_adjust: bool) -> void:
	for pipe: PipeSpline in ([] + _seen.keys()).filter(is_instance_valid):
		if not pipe.is_inside_tree():
			continue
		var before := _seen[pipe]
		var now := Ends.new(pipe)
		_seen[pipe] = now
		if now.nodes == before.nodes and not now.is_at(before) and not _replay(pipe, now):
			if may_adjust and Points.why_cannot_edit(pipe).is_empty():
				_adjust(pipe, before, now)


## Takes back or makes again the adjustment that belongs with these ends, if there is one.
func _replay(pipe: PipeSpline, now: Ends) -> bool:
	var points := Spline.positions(pipe)
	for index in range(_adjustments.size() - 1, -1, -1):
		var known := _adjustments[index]
		if not is_same(known.pipe, pipe):
			continue
		for side in 2:
			if now.is_at(known.ends[side]) and points == known.points[1 - side]:
				_move_points(pipe, known.points[side])
				return true
	return false


func _adjust(pipe: PipeSpline, before: Ends, now: Ends) -> void:
	if pipe not in _open or _open[pipe].points[0].size() != Spline.count(pipe):
		_open[pipe] = Adjustment.new(pipe, before)
		_adjustments = _adjustments.slice(-MAX_ADJUSTMENTS)
		_adjustments.append(_open[pipe])
	var adjustment := _open[pipe]
	var padded := adjustment.padded()
	for end in Spline.ENDS:
		var index := 0 if end == Spline.START else padded.size() - 1
		if now.nodes[end] == null:
			continue
		var delta := Squaring.free_part(padded, [index], now.places[end] - padded[index])
		var places := Squaring.followers(padded, [index], delta)
		for point in places:
			padded[point + 1] = places[point]
		padded[index] += delta
	_move_points(pipe, padded.slice(1, -1))
	adjustment.ends[1] = now
	adjustment.points[1] = Spline.positions(pipe)


## Where no leg could take up a move, the one beside the end that moved gets corners of its own.
static func _add_doglegs(adjustment: Adjustment) -> void:
	var pipe := adjustment.pipe
	var before := adjustment.padded()
	var step: Step = null
	for end in Spline.ENDS:
		var now := Junctions.positions_with_ends(pipe)
		var leg := now.slice(0, 2) if end == Spline.START else now.slice(-2)
		var old_leg := before[1] - before[0] if end == Spline.START else before[-1] - before[-2]
		var axis := Squaring.axis_of(old_leg)
		if axis < 0 or not old_leg.is_finite():
			continue
		var corners := Squaring.dogleg(leg[0], leg[1], axis, 2.0 * pipe._get_tube_radius())
		var first := 0 if end == Spline.START else Spline.count(pipe)
		for index in corners.size():
			step = step if step != null else Step.new(pipe)
			Edits.insert(step, pipe, first + index, corners[index])
	if step != null:
		step.commit("Keep Pipe Square")


static func _move_points(pipe: PipeSpline, places: PackedVector3Array) -> void:
	var points := Spline.positions(pipe)
	for index in places.size():
		if places[index] != points[index]:
			Spline.move_point(pipe, index, places[index])


## The nodes that a pipe's start and end are fixed to, and their places in its space.
class Ends:
	var nodes: Array = [null, null]
	var places: PackedVector3Array = [Vector3.INF, Vector3.INF]

	func _init(pipe: PipeSpline) -> void:
		for end in Spline.ENDS:
			var node := Junctions.end_node(pipe, end)
			if node != null:
				nodes[end] = node.get_instance_id()
				places[end] = pipe.to_local(node.global_position)

	func is_at(other: Ends) -> bool:
		return (
			places[0].is_equal_approx(other.places[0])
			and places[1].is_equal_approx(other.places[1])
		)


## A pipe's ends and points, before and after.
class Adjustment:
	var pipe: PipeSpline
	var ends: Array[Ends] = []
	var points: Array[PackedVector3Array] = []

	func _init(of: PipeSpline, before: Ends) -> void:
		pipe = of
		ends = [before, before]
		points = [Spline.positions(of), Spline.positions(of)]

	## The points before, between the ends.
	func padded() -> PackedVector3Array:
		return ends[0].places.slice(0, 1) + points[0] + ends[0].places.slice(1)
