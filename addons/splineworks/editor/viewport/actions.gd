@tool
extends RefCounted
## What the buttons and clicks do to a spline and its selected points, each as one undo step.

const Copies := preload("../style/copies.gd")
const Edits := preload("../edits/edits.gd")
const Junctions := preload("../edits/junctions.gd")
const LayerReversal := preload("../style/layer_reversal.gd")
const Masks := preload("../edits/masks.gd")
const Points := preload("../edits/points.gd")
const Reshaping := preload("../edits/reshaping.gd")
const Reversing := preload("../edits/reversing.gd")
const SceneSelection := preload("../scene_selection.gd")
const Selection := preload("selection.gd")
const Spline := preload("../spline.gd")
const Step := preload("../history/step.gd")
const Surfaces := preload("surfaces.gd")

const OWN_STYLE := "The spline now has its own copy of the style, to keep its layers in place."


## Commits a step that sets overrides, or cancels it with a warning if a point could not hold one.
static func finish_overrides(step: Step, action: String, were_set: bool) -> bool:
	return step.finish(action, "" if were_set else Points.CANNOT_OVERRIDE)


static func remove(spline: Node3D, indices: PackedInt32Array) -> void:
	var step := Step.new(spline)
	Edits.remove(step, spline, indices)
	step.commit("Delete Spline Point")


static func split(spline: Node3D, distance: float) -> bool:
	var step := Step.new(spline)
	return step.finish("Split Spline", Reshaping.split(step, spline, distance))


static func join(spline: Node3D, other: Node3D) -> bool:
	var step := Step.new(spline)
	var ends := Reshaping.nearest_ends(spline, other)
	return step.finish("Join Splines", Reshaping.join(step, spline, other, ends))


## Adds and selects a branch at the host's point `index`, or with -1 at `distance` along the host.
static func branch(host: PipeSpline, index: int, distance := 0.0) -> void:
	var step := Step.new(host)
	SceneSelection.select([Junctions.add_branch(Junctions.point_for(step, host, index, distance))])
	step.commit("Add Branch")


static func toggle_closed(spline: Node3D) -> void:
	var step := Step.new(spline)
	Spline.set_closed(spline, not Spline.is_closed(spline))
	step.commit("Close Spline" if Spline.is_closed(spline) else "Open Spline")


static func reverse(selection: Selection) -> void:
	var step := Step.new(selection.spline)
	var styled := selection.spline as MeshSpline
	var style := styled.style if styled != null else null
	var was_shared := style != null and Copies.is_shared(style)
	if style != null:
		styled.style = LayerReversal.reversed(style, Masks.hidden(styled))
	if not finish_overrides(step, "Reverse Spline", Reversing.reverse(step, selection.spline)):
		return
	if was_shared and styled.style != style:
		EditorInterface.get_editor_toaster().push_toast(OWN_STYLE)
	if Spline.uses_array(selection.spline):
		var last := Spline.count(selection.spline) - 1
		selection.choose(Array(selection.indices).map(func(index: int) -> int: return last - index))


static func are_sharp(selection: Selection) -> bool:
	if selection.indices.is_empty():
		return false
	var sharps := Spline.point_values(selection.spline, &"sharp")
	var is_sharp := func(index: int) -> bool: return sharps[index]
	return not sharps.is_empty() and Array(selection.indices).all(is_sharp)


## Also clears the points' tangents, which would otherwise keep the old shape.
static func toggle_sharp(selection: Selection) -> void:
	var values: Dictionary[StringName, Variant] = {sharp = not are_sharp(selection)}
	values.merge({handle_in = Vector3.ZERO, handle_out = Vector3.ZERO})
	_set_overrides(selection, values, "Make Points Sharp" if values.sharp else "Make Points Smooth")


static func reset_tangents(selection: Selection) -> void:
	_set_overrides(
		selection, {handle_in = Vector3.ZERO, handle_out = Vector3.ZERO}, "Reset Tangents"
	)


static func drop(selection: Selection) -> void:
	var spline := selection.spline
	var positions := spline.global_transform * Spline.positions(spline)
	var chosen := selection.indices
	if chosen.is_empty():
		chosen = PackedInt32Array(range(positions.size()))
	var surfaces := Surfaces.new(spline)
	var places: Dictionary[int, Vector3] = {}
	for index in selection.unlocked(chosen):
		var place := surfaces.grounded(positions[index])
		if place.is_finite():
			places[index] = spline.to_local(place)
	var step := Step.new(spline)
	Edits.move(step, spline, places)
	step.finish("Drop Spline Points", "" if places else "There is no ground for the points.")


static func settle(cable: PipeSpline) -> void:
	var step := Step.new(cable)
	step.watch_all(cable)
	var problem := cable._settle_for_undo(Surfaces.new(cable).faces_in)
	step.finish("Settle Cable", problem)


static func _set_overrides(
	selection: Selection, values: Dictionary[StringName, Variant], action: String
) -> void:
	var step := Step.new(selection.spline)
	var were_set := true
	for property in values:
		were_set = Edits.set_override(
			step, selection.spline, selection.indices, property, values[property]
		)
		if not were_set:
			break
	finish_overrides(step, action, were_set)
