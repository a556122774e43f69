@tool
extends RefCounted
## Reverses a spline's direction of travel, and keeps its shape.

const Lanes := preload("../lanes/lanes.gd")
const Points := preload("points.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")

const OPPOSITES: Dictionary[StringName, StringName] = {
	&"handle_in": &"handle_out", &"handle_out": &"handle_in"
}


## False if a point cannot hold its new values.
static func reverse(step: Step, spline: Node3D) -> bool:
	if spline is MeshSpline and not Lanes.mirror(step, spline):
		return false
	var reversed: Dictionary[StringName, Array] = {}
	for property in Spline.point_properties(spline):
		reversed[property] = Spline.point_values(spline, OPPOSITES.get(property, property))
		reversed[property].reverse()
	# Subtracting, unlike negating, never gives -0.0, which the scene would save as a change.
	reversed[&"bank"] = reversed[&"bank"].map(func(bank: float) -> float: return 0.0 - bank)
	if spline is MeshSpline:
		# A mask belongs to the leg after its point, which is now the leg before it.
		for mask in Spline.LEG_MASKS:
			reversed[mask] = reversed[mask].slice(1) + reversed[mask].slice(0, 1)
	_reverse_order(spline)
	Spline.swap_ends(spline)
	if spline is PipeSpline:
		_swap_pipe_ends(spline)
	for property in reversed:
		if not Points.set_all(step, spline, property, reversed[property]):
			return false
	return true


static func _reverse_order(spline: Node3D) -> void:
	if Spline.uses_array(spline):
		var positions := Spline.positions(spline)
		positions.reverse()
		Spline.set_array(spline, positions)
		return
	var points := Spline.nodes(spline)
	var children := spline.get_children()
	for index in points.size():
		children[points[index].get_index()] = points[-1 - index]
	for slot in children.size():
		spline.move_child(children[slot], slot)


static func _swap_pipe_ends(pipe: PipeSpline) -> void:
	var cap := pipe.cap_start
	pipe.cap_start = pipe.cap_end
	pipe.cap_end = cap
	var piece := pipe.start_piece
	pipe.start_piece = pipe.end_piece
	pipe.end_piece = piece
	pipe.parallel_angle = 0.0 - pipe.parallel_angle
