@tool
extends "mode.gd"
## A click on the path adds a point there.

var _on_path := Vector3.INF


func move(pointer: Pointer) -> void:
	_on_path = pointer.on_path(spline) if pointer.point_of(spline) < 0 else Vector3.INF


func press(pointer: Pointer) -> bool:
	move(pointer)
	if _on_path.is_finite():
		var position := spline.to_local(_on_path)
		var index := Points.index_at(spline, Spline.closest_distance(spline, position))
		var step := Step.new(spline)
		Edits.insert(step, spline, index, position)
		step.commit("Add Spline Point")
		_on_path = Vector3.INF
	return true


func draw(painter: OverlayPainter) -> void:
	painter.dot(painter.project(_on_path), OverlayPainter.KNOB)
	painter.label(painter.project(_on_path), "Insert")


func hint() -> String:
	return "Click the path to insert a point." + HOW_TO_END
